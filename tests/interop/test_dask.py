"""Device arrays as Dask's chunks, under the threaded scheduler and on a cluster."""

import configparser
import os
import pickle
from importlib.metadata import entry_points

import numpy as np
import pytest

import gpulinalg as gl
from gpulinalg.interop import _dask
from tests.support import BACKEND, ROOT, counted, quiet, run_python, sample

not_simulated = pytest.mark.only("cpu", "cuda")


@pytest.fixture(scope="module")
def da():
    with quiet():  # it imports whichever array libraries are installed
        import dask.array
        from dask.sizeof import sizeof

    _dask.register(sizeof)  # for a checkout that is not installed
    gl.set_options(host_fallback="raise")
    with dask.config.set(scheduler="threads", num_workers=3):
        yield dask.array
    gl.set_options(host_fallback="warn")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The environment in which a new process finds the entry points, as it does after pip."""
    if entry_points(group="dask.sizeof", name="gpulinalg"):
        return {}
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    info = tmp_path_factory.mktemp("site") / "gpulinalg-0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: gpulinalg\nVersion: 0\n")
    lines = setup["options.entry_points"]["dask.sizeof"]
    (info / "entry_points.txt").write_text(f"[dask.sizeof]{lines}\n")
    paths = [str(info.parent), str(ROOT), os.environ.get("PYTHONPATH")]
    return {"PYTHONPATH": os.pathsep.join(filter(None, paths))}


def compare_chunked(da, code, checks=0):
    """Compare with NumPy. The host may see `checks` bytes, of indices' ranges and of hashes."""
    a, b = sample((60, 16)), sample((16, 24), seed=1)
    hosts = {"a": a, "b": b, "tall": a, "gaps": np.where(a > 1.5, np.nan, a)}
    chunks = {"a": (20, 8), "b": 8, "tall": (20, 16), "gaps": (20, 8)}
    chunked = {k: da.from_array(v, chunks[k]).map_blocks(gl.give_cuda) for k, v in hosts.items()}
    wanted = eval(code.replace(".rechunk(7)", ""), {"np": np, "put": np.array, **hosts})
    with counted() as change:
        result = eval(code, {"np": np, "put": gl.give_cuda, **chunked}).compute()
    assert isinstance(result, gl.Array)
    assert change.bytes_to_host <= checks
    assert not result._contents.shared
    np.testing.assert_allclose(result.get(), wanted, rtol=1e-11, atol=1e-11, strict=True)


def test_chunks_stay_on_the_device(da):
    from distributed.protocol import deserialize, serialize
    from distributed.protocol.pickle import dumps, loads

    compare_chunked(da, "np.concatenate([a, a * 2]).dot(b).sum(axis=0)")
    x = gl.give_cuda(sample((6, 5)))
    np.testing.assert_array_equal(deserialize(*serialize(x * 2)).get(), x.get() * 2)
    # A worker reports each result's type, which on a GPU is a class made at run time.
    assert issubclass(loads(dumps(type(x))), gl.Array)


#: With the bytes that may reach the host. One chunk has 1280.
ON_GPU_TOO = {
    "np.sin(a) * 2 + a": 0,
    "a[3:50:2, ::-1].rechunk(7)": 0,
    "np.stack([a, a])": 0,
    "a @ b": 0,
    "np.einsum('ij,jk->ik', a, b)": 0,
    "a.mean(axis=0)": 0,
    "a.max()": 0,
    "a.argmax(axis=0)": 400,
    "np.nanstd(gaps)": 0,
}
# These add nothing of the GPU's own but the time to compile their kernels.
REDUCTIONS = "sum prod mean var std min max argmin argmax".split()
OTHERS = {
    "(a - a.mean(axis=0)) / a.std()": 0,
    "np.where(a > 0, a, 0).astype('f4').T.reshape(16, 6, 10)": 0,
    "a[5, 5]": 0,
    "a[[1, 40, 3]]": 32,
    "a[a[:, 0] > 0]": 24,
    "a.cumsum(axis=0)": 0,
    "(a + 1j * a).var(ddof=1)": 0,
    "a @ b[:, 0]": 0,
    "np.tensordot(a, a, 2)": 0,
    "np.einsum('ij,jk,lk->il', a, b, b, optimize=True)": 0,
    "a + put(np.ones(16))": 32,
    "put(np.ones(60)) @ a": 32,
    **{
        f"np.{prefix}{name}({array}, axis={axis})": 400 * ("arg" in name)
        for prefix, array in [("", "a"), ("nan", "gaps")]
        for name in REDUCTIONS
        for axis in (None, 0, 1)
    },
}
CASES = ON_GPU_TOO if BACKEND == "cuda" else ON_GPU_TOO | OTHERS


@not_simulated
@pytest.mark.parametrize("code", CASES)
def test_results_are_numpys(da, code):
    compare_chunked(da, code, CASES[code])


@not_simulated
def test_tall_qr_and_svd(da):
    a = sample((600, 40))
    tall = da.from_array(a, (200, 40)).map_blocks(gl.give_cuda)
    with counted() as change:
        factors = da.compute(*da.linalg.qr(tall), *da.linalg.svd(tall))
    assert all(isinstance(x, gl.Array) for x in factors)
    assert change.bytes_to_host < 100  # whether the SVD converged
    q, r, u, s, vh = map(gl.get_cuda, factors)
    for ours, wanted in [
        (q @ r, a),
        (q.T @ q, np.eye(40)),
        (abs(r), abs(np.linalg.qr(a, "r"))),
        (u * s @ vh, a),
        (s, np.linalg.svdvals(a)),
    ]:
        np.testing.assert_allclose(ours, wanted, atol=1e-11)


def is_pending(array):
    return array._contents.address is None


@not_simulated
def test_no_task_is_given_pending_work(da):
    from dask import delayed

    made = delayed(lambda x: {"parts": (x * 2, [x * 2])})(delayed(gl.give_cuda)([1.0] * 9))
    seen = delayed(lambda d: [is_pending(d["parts"][0]), is_pending(d["parts"][1][0])])(made)
    assert seen.compute() == [False, False]


@not_simulated
def test_measuring_computes_an_array_and_frees_its_inputs(da):
    from dask.sizeof import sizeof

    x = gl.give_cuda(sample(1000))
    y = x * 2
    del x
    assert is_pending(y)
    assert sizeof(y) == 8000
    assert not is_pending(y) and not y._contents.operands
    assert sizeof(gl.broadcast_to_cuda(y, (50, 1000))) == 8000
    assert sizeof(y[:0]) == 0


@not_simulated
def test_tokens_follow_the_contents(da):
    from dask.tokenize import tokenize

    a = sample((30, 20))
    x = gl.give_cuda(a)
    with counted() as change:
        token = tokenize(x, ensure_deterministic=True)
    assert change.bytes_to_host == 16
    assert token == tokenize(gl.give_cuda(a)) == tokenize(pickle.loads(pickle.dumps(x)))
    others = [a[::-1], -a, a.reshape(20, 30), a.view("i8"), a[:0], a[:, :0]]
    tokens = [token, *(tokenize(gl.give_cuda(other)) for other in others)]
    x[7, 7] = np.nextafter(a[7, 7], 9)
    assert len({*tokens, tokenize(x)}) == len(tokens) + 1


@pytest.mark.only("cpu")
@pytest.mark.parametrize("dtype", ["?", "f2", "c8", "c16", [("a", "u1"), ("b", "f4", 2)]])
def test_any_array_has_a_token(da, dtype):
    from dask.tokenize import tokenize

    x = gl.give_cuda(np.arange(12).reshape(3, 4).astype(dtype))
    for view in (x.T, x[::-1, 1], x[0, ::2], x[1, 1], gl.broadcast_to_cuda(x[1, 1], 5)):
        assert tokenize(view) == tokenize(gl.give_cuda(view.get())) != tokenize(x)


@pytest.mark.only("cpu")
def test_a_scalar_takes_an_assignment_through_its_own_mask():
    n = gl.give_cuda([1.0, -3.0]).sum()
    before = n + 0
    n[n > 0] = 5
    assert n == -2
    n[n < 0] = np.nan
    assert np.isnan(float(n)) and before == -2
    with pytest.raises(TypeError):
        n[...] = 1


@pytest.mark.only("cpu")
@pytest.mark.parametrize(
    ("imports", "first_meeting"),
    [
        ("gpulinalg, dask.array", "d + x"),
        ("dask.array, gpulinalg", "x * d"),
        ("gpulinalg, dask.array", "numpy.concatenate([d, x])"),
    ],
)
def test_no_extra_import_is_needed(installed, imports, first_meeting):
    code = f"""
        import numpy, {imports}
        from dask.sizeof import sizeof

        d, x = dask.array.ones(500), gpulinalg.ones_cuda(500)
        result = {first_meeting}
        assert isinstance(result, dask.array.Array)
        assert isinstance(result.compute(), gpulinalg.Array)
        assert sizeof(x) == 4000
    """
    assert not run_python(code, **installed).stderr


@pytest.mark.only("cpu")
def test_dask_is_not_imported_unasked(installed):
    code = """
        import sys, numpy, gpulinalg
        x = gpulinalg.ones_cuda(3)
        x.__array_ufunc__(numpy.add, "__call__", x, x)
        assert not {"dask", "gpulinalg.interop._dask"} & set(sys.modules)
    """
    run_python(code, **installed)


CLUSTER = """
import os, signal

import dask, dask.array as da, numpy as np
from distributed import Client, Event, LocalCluster, Queue, futures_of, wait

import gpulinalg as gl

WAIT = 120  # only so that a fault cannot hang the suite


def held(dask_worker):
    chunks = [x for x in dask_worker.data.values() if isinstance(x, gl.Array)]
    assert all(x._contents.address is not None for x in chunks)
    return len(chunks), gl.device_cuda().backend, gl.stats().bytes_to_host


def stalled(chunk):
    Queue("running").put(os.getpid())
    assert Event("resume").wait(WAIT)
    return chunk


def check(result):
    assert isinstance(result, gl.Array)
    np.testing.assert_allclose(result.get(), 4 * a.T @ a, rtol=1e-11)


a = np.random.default_rng(0).random((800, 40))
dask.config.set({"distributed.diagnostics.nvml": False, "distributed.worker.profile.enabled": False})
with (
    LocalCluster(
        n_workers=2,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        local_directory=os.environ["SCRATCH"],
        memory_limit=0,
    ) as cluster,
    Client(cluster) as client,
):
    client.wait_for_workers(2, WAIT)
    client.run(gl.set_options, host_fallback="raise")
    pids = client.run(os.getpid)

    # Each worker makes half of the chunks, so the product needs some to travel.
    halves = [
        (da.from_array(half, (100, 40)).map_blocks(gl.give_cuda) * 2).persist(
            workers=[worker], allow_other_workers=True
        )
        for half, worker in zip(np.split(a, 2), pids)
    ]
    wait(halves, WAIT)
    counts, backends, downloads = zip(*client.run(held).values())
    assert sum(counts) >= 8 and downloads == (0, 0)
    assert set(backends) == {gl.device_cuda().backend}
    keys = [future.key for future in futures_of(halves)]
    sizes = client.nbytes(keys, summary=False)
    assert sum(sizes.values()) == a.nbytes, sizes
    x = da.concatenate(halves).rechunk((160, 40), method="tasks")
    check(client.compute(x.T @ x).result(WAIT))

    y = x.map_blocks(stalled, meta=x._meta)
    running, future = Queue("running"), client.compute(y.T @ y)
    victim = running.get(WAIT)
    assert victim in pids.values() and not future.done()
    os.kill(victim, signal.SIGKILL)
    Event("resume").set()
    check(future.result(WAIT))
"""


@not_simulated
def test_a_cluster_of_two_processes_survives_losing_one(installed, tmp_path):
    run_python(CLUSTER, SCRATCH=str(tmp_path), **installed)


@not_simulated
def test_a_fit_of_four_times_the_memory_limit(installed):
    code = "import runpy; runpy.run_path('examples/dask/least_squares.py')"
    report = run_python(code, **installed).stdout
    print(report)
    assert "peak" in report
