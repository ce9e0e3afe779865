"""The CPU backend's blocks, regions, threads and routines."""

import os
import signal
import time
from typing import get_args

import numpy as np
import pytest

import gpulinalg as gl
from gpulinalg._backends.cpu import runner, threads
from gpulinalg._lazy.state import engine
from gpulinalg.numpy._statistics.quantiles import Method
from tests.support import assert_same, memory_within, run_python, sample

pytestmark = pytest.mark.only("cpu")

# a is (37, 53), b is (53, 37) in Fortran order, v has 53 elements and p is (400, 3).
WORK = """
    a * b.T + v, a + b.T.copy().T.T, a[::-2, 1:] - v[:0:-1], np.where(a > 0, a, v).astype("f4")
    a.sum(), a.sum(0), a.sum(1), b.sum(0), p.sum(0), (a[:, None] * a).sum((0, 2)), (a > 9).any(), abs(a).prod(0)
    a.max(0), a.argmax(), b.argmax(), a.argmin(0), a[::-1].argmax(0), p.argmax(), (a * 0).argmax(), np.where(a > 2, np.nan, a).argmin(1)
    a.var(), a.var(0), b.std(0), p.var(), (a + 2.0**40).var(), a - a.max(1, keepdims=True), a / abs(a).sum(0)
    np.roll(a, 5, 1) + np.roll(a, (-3, 60), (0, 1)), (a * np.roll(a, 1, 0)).sum(), np.roll(a, 7, 0).sum(1), np.roll(a, 7, 1).argmax(1)
    [np.pad(a * 2, [(3, 40), (1, 2)], mode)[::-1, ::2] for mode in ("constant", "edge", "wrap", "reflect", "symmetric")]
    np.concatenate([a, b.T[:5], v[None]]) * 2, np.tile(v, 9), np.diff(a, prepend=0), np.pad(np.arange(999), 2, "edge")
    c = np.pad(a, 1); c - c.max(1, keepdims=True), np.lib.stride_tricks.sliding_window_view(np.pad(p[:, 0], 4), 5).sum(1)
    c, d = a.copy(), b.T.copy(); e = c * 1; c[...] = d; d[...] = e; c[1:] += a[:-1]; c[0] += a.sum(0); c, d
    c = np.zeros(7); np.add.at(c, (p[:, 0] % 7).astype(int), p[:, 1]); c, a[::-1][[3, 0] * 9], a[a > 0], np.cumsum(a, 0)
"""


@pytest.fixture
def small_blocks(monkeypatch):
    for name, value in {
        "BLOCK": 96,
        "_LEAST_TERMS": 4,
        "_TILE": 8,
        "_THREADED_WORK": 0,
        "_REGION_WORK": 0,
    }.items():
        monkeypatch.setattr(runner, name, value)
    engine.launchers.clear()
    yield
    engine.launchers.clear()


@pytest.mark.parametrize("line", WORK.strip().splitlines(), ids=lambda line: line.strip()[:30])
def test_work_in_many_blocks_is_numpys(line, small_blocks):
    rng, (*statements, last), results = np.random.default_rng(1), line.strip().split("; "), []
    hosts = {
        name: rng.integers(-3, 4, shape) * 1.0
        for name, shape in {"a": (37, 53), "b": (37, 53), "v": 53, "p": (400, 3)}.items()
    }
    hosts["b"] = hosts["b"].T
    for library in (np, gl.numpy, gl.numpy):
        names = {name: library.array(x) for name, x in hosts.items()} | {"np": library}
        exec("\n".join(statements), names)
        results.append([np.asarray(x) for x in eval(last, names)])
    for wanted, first, second in zip(*results, strict=True):
        np.testing.assert_allclose(first, wanted, 1e-9 if "2.0**40" in line else 0, strict=True)
        np.testing.assert_array_equal(second, first)


def test_the_number_of_threads_changes_no_bit():
    code = """
        import threading, zlib, gpulinalg.numpy as np
        x = np.sin(np.arange(3_000_000.0)).reshape(3000, -1)
        results = x.sum(), x.var(0), np.exp(x).sum(1), np.sort(x), np.cumsum(x, 1)
        print(threading.active_count(), [zlib.crc32(r.tobytes()) for r in results])
    """
    one, two = (
        run_python(code, GPULINALG_BACKEND="cpu", OMP_NUM_THREADS=n).stdout.split(" ", 1)
        for n in "12"
    )
    assert one[1] == two[1] and (one[0], two[0]) == ("1", str(min(len(os.sched_getaffinity(0)), 2)))


def test_threads_work_after_a_fork_and_at_exit():
    code = """
        import atexit, os, warnings, gpulinalg.numpy as np
        total = lambda: print(float(np.sqrt(np.ones(2**21)).sum()), flush=True)
        total(); atexit.register(total); warnings.simplefilter("ignore")
        if not os.fork():
            total(); os._exit(0)
        os.wait()
    """
    assert run_python(code, GPULINALG_BACKEND="cpu").stdout.split() == ["2097152.0"] * 3


def test_no_task_outlives_a_failure():
    running, finished = set(), []

    def task(number):
        running.add(number)
        time.sleep(0.02 * (number != 2))
        running.remove(number)
        finished.append(1 / (number - 2))

    with pytest.raises(ZeroDivisionError):
        threads.run_all([lambda n=n: task(n) for n in range(6)])
    count = len(finished)
    time.sleep(0.05)
    assert not running and len(finished) == count


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_a_signal_during_a_large_write_repeats_no_block():
    x, stopped, is_armed = gl.zeros_cuda(2**20), 0, False

    def interrupt(*_):
        if is_armed:
            raise KeyboardInterrupt

    handler = signal.signal(signal.SIGALRM, interrupt)
    try:
        for delay in np.geomspace(2e-5, 3e-3, 40):
            try:
                is_armed = True
                signal.setitimer(signal.ITIMER_REAL, delay)
                x[1:] += 1
                gl.synchronize(x)
                is_armed = False
            except KeyboardInterrupt:
                is_armed, stopped = False, stopped + 1
            signal.setitimer(signal.ITIMER_REAL, 0)
            assert np.ptp(x.get()[1:]) == 0
    finally:
        signal.signal(signal.SIGALRM, handler)
    assert stopped


def test_the_quick_sorts_are_stable():
    values = np.tile([0.0, -0.0, np.nan, -np.nan, 1, -0.0], 200).reshape(2, -1)
    assert gl.sort_cuda(values).tobytes() == np.sort(values, kind="stable").tobytes()
    for keys in (
        sample(999, "i4") % 5,
        np.arange(999, dtype="u8") % 7 + (2**64 - 9),
        sample(999, "i8"),
    ):
        assert gl.argsort_cuda(keys).tolist() == keys.argsort(kind="stable").tolist()


def test_a_routines_result_is_counted_and_limited():
    x = gl.ones_cuda((300, 1))
    gl.synchronize(x)
    with memory_within(100_000), pytest.raises(MemoryError):
        x @ x.T
    assert_same(x.T[::-1] @ x[::-1], np.array([[300.0]]))


@pytest.mark.parametrize("method", get_args(Method))
@pytest.mark.parametrize("length", [1024, 2501])
def test_quantiles_of_long_rows_need_only_a_partition(method, length):
    a, q = sample((3, length)), [0, 1e-4, 0.25, 1 / 3, 0.5, 0.9999, 1]
    a[1, 7] = np.nan
    for x in (a, np.asfortranarray(a), (a[::2] * 999).astype("i2")):
        found = gl.quantile_cuda(x, q, 1, method=method)
        np.testing.assert_allclose(found.get(), np.quantile(x, q, 1, method=method), 1e-13)
        assert_same(gl.median_cuda(x, 1), np.median(x, 1))


@pytest.mark.parametrize("dtype", ["?", "i1", "f4", "c8"])
@pytest.mark.parametrize("format", ["csr", "csc"])
def test_scipys_assembly_is_the_gpus(dtype, format, request):
    rng = np.random.default_rng(0)
    triplets = rng.integers(-1, 2, 900).astype(dtype), rng.integers([[7], [40]], size=(2, 900))

    def assembled():
        a = gl.scipy.sparse.coo_array(triplets, (9, 41)).asformat(format)
        return [x.get() for x in (a.indptr, a.indices, a.data)]

    found = assembled()
    request.getfixturevalue("gpu_routes")
    for ours, theirs in zip(found, assembled(), strict=True):
        np.testing.assert_array_equal(ours, theirs, strict=True)
