"""Memory that runs out, threads, Ctrl-C, forks and kernels that fault."""

import gc
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

import gpulinalg as gl
from gpulinalg._lazy.policy import HARD_DEPTH
from tests.support import BACKEND, assert_same, memory_within, run_python, sample

in_a_process = pytest.mark.only("cpu", "cuda")
MIB = 1 << 20


@pytest.mark.parametrize("shape", [(1 << 48,), (1 << 24,) * 2, (1 << 40,) * 2])
@pytest.mark.parametrize("name", ["empty", "zeros"])
def test_an_absurd_shape_is_refused_as_numpy_refuses_it(name, shape):
    with pytest.raises((MemoryError, ValueError)) as theirs:
        getattr(np, name)(shape)
    with pytest.raises(MemoryError if issubclass(theirs.type, MemoryError) else ValueError):
        getattr(gl.numpy, name)(shape)


@pytest.mark.only("simulator", "cuda")
def test_a_full_device_is_survived():
    x, size = gl.ones_cuda(9) * 2, gl.device_cuda().memory + 1
    with pytest.raises(MemoryError, match=f"cannot allocate {size:,} bytes: arrays hold .* free"):
        gl.empty_cuda(size, "u1")
    assert x.sum() == 18


@pytest.mark.only("simulator")
def test_cached_blocks_are_released_to_make_room(simulated_device, monkeypatch):
    gl.synchronize(gl.empty_cuda(2 * MIB, "u1"))
    [gl.empty_cuda(MIB, "u1") for _ in range(40)]
    monkeypatch.setattr(simulated_device, "memory", simulated_device.held)
    assert gl.ones_cuda(30 * MIB, "u1")[-1] == 1


@pytest.mark.only("simulator")
def test_cached_blocks_make_room_for_a_vendors_plan(simulated_device, monkeypatch):
    x = gl.give_cuda(sample(1009, "c16"))
    [gl.empty_cuda(MIB, "u1") for _ in range(40)]
    monkeypatch.setattr(simulated_device, "memory", simulated_device.held + MIB)
    gl.synchronize(gl.numpy.fft.fft(x))
    assert simulated_device.memory - simulated_device.held > 39 * MIB


@pytest.mark.only("simulator")
def test_mapped_memory_takes_no_room_on_the_device(simulated_device, monkeypatch):
    mapped = gl.mapped_empty(simulated_device.held + 20 * MIB, "u1")
    gl.synchronize(gl.empty_cuda(2 * MIB + 1, "u1"))
    monkeypatch.setattr("gpulinalg._backends.cuda.memory._CHECKED", MIB)
    monkeypatch.setattr(simulated_device, "memory", simulated_device.held + 4 * MIB)
    assert gl.empty_cuda(3 * MIB, "u1").nbytes < mapped[0].nbytes


@pytest.mark.only("cuda")
@pytest.mark.alone
def test_a_device_full_of_cached_blocks_serves_a_large_array():
    kept, held = gl.arange_cuda(1000) * 2, []
    for size in (1 << 30, MIB):
        with pytest.raises(MemoryError, match=f"cannot allocate {size:,} bytes"):
            while True:
                held.append(gl.empty_cuda(size, "u1"))
        if size > MIB:
            del held[-4:]
    held = [x for x in held if x.nbytes > MIB]
    x = sample((67, 67))
    assert np.allclose(gl.numpy.fft.fft(gl.solve_cuda(x, x)).get(), np.fft.fft(np.eye(67)))
    assert gl.ones_cuda(3 << 30, "u1").sum() == 3 << 30
    assert_same(kept, np.arange(1000) * 2)


WORK = {
    "sort": lambda xp, a: xp.sort(a, axis=None),
    "mask": lambda xp, a: a[a > 0],
    "cumsum": lambda xp, a: a.T.cumsum(),
    "solve": lambda xp, a: xp.linalg.solve(a + 99 * xp.eye(80), a),
    "svd": lambda xp, a: xp.linalg.svdvals(a),
    "fft": lambda xp, a: xp.fft.fft2(a),
    "overlap": lambda xp, a: xp.add(a, a.T[::-1], out=a),
}


@pytest.mark.parametrize("name", WORK)
def test_memory_may_run_out_at_any_point_of_a_function(name):
    host = sample((80, 80))
    a = gl.give_cuda(host)
    pending, failures = a + 1, 0
    while True:
        try:
            with memory_within(failures * host.nbytes // 2):
                gl.synchronize(result := WORK[name](gl.numpy, a))
            break
        except MemoryError:
            failures += 1
            assert_same(a, host)
    assert failures
    assert_same(pending, host + 1)
    np.testing.assert_allclose(result.get(), WORK[name](np, host), atol=1e-9)


def mixed(xp, shared, pending, number):
    own = shared + number
    own[1:] += own[:-1]
    own[own > 5] = 1
    return xp.sort((own @ pending).sum(axis=0) + xp.cumsum(pending, axis=1)[number])


def test_eight_threads_agree_with_numpy():
    host = sample((50, 50), "i4").astype("f8")
    shared, total = gl.give_cuda(host), gl.zeros_cuda(50)

    def work(pending, number):
        result = mixed(gl.numpy, shared, pending, number)
        total.__iadd__(result)
        return result

    interval, expected = sys.getswitchinterval(), np.zeros(50)
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            for turn in range(10):
                results = list(pool.map(work, [shared * turn - 1] * 8, range(8)))
                for number, result in enumerate(results):
                    assert_same(result, wanted := mixed(np, host, host * turn - 1, number))
                    expected += wanted
    finally:
        sys.setswitchinterval(interval)
    assert_same(total, expected)


ENDINGS = {
    "first use on a thread that ends": """
        kept = []
        run(lambda: kept.append(gl.ones_cuda((99, 99)) @ gl.ones_cuda(99))).join()
        assert kept[0].sum() == 99 * 99
    """,
    "arrays freed on another thread": """
        kept = [gl.give_cuda([1.0] * n) for n in range(99)]
        run(kept.clear).join()
        assert gl.stats().bytes_in_use == 0 and gl.ones_cuda(9).sum() == 9
    """,
    "live and pending arrays": """
        x = gl.ones_cuda(9)
        y, cycle, mapped = x + 1, [x], gl.mapped_empty(9)
        cycle.append(cycle)
    """,
    "a large transfer at exit": """
        import atexit, numpy as np
        def round_trip(host=np.arange(2.0**20)):
            assert np.array_equal(gl.give_cuda(host).get(), host)
        round_trip()
        atexit.register(round_trip)
    """,
    "a busy daemon thread": """
        def spin(x=gl.ones_cuda((1000, 1000))):
            while True:
                # NumPy's own BLAS hangs or crashes if it is at work when the process ends.
                square = x * x if gl.device_cuda().backend == "cpu" else x @ x
                gl.give_cuda((square * 0 + 1).get())
                is_busy.set()
        is_busy = threading.Event()
        run(spin, daemon=True)
        assert is_busy.wait(60)
    """,
}


@in_a_process
@pytest.mark.parametrize("name", ENDINGS)
def test_a_process_ends_quietly(name):
    start = """
        import threading, gpulinalg as gl
        def run(target, **how):
            (thread := threading.Thread(target=target, **how)).start()
            return thread
    """
    assert run_python(start + ENDINGS[name]).stderr == ""


@in_a_process
def test_ctrl_c_at_any_moment_leaves_arrays_usable():
    code = """
        import itertools, signal, numpy as np, gpulinalg as gl
        host = np.arange(2.0**21)
        large, count = gl.give_cuda(host), gl.zeros_cuda(999)
        pending = (count + 1) * 3

        def loop():
            count.__iadd__(1)
            (count * 2 + count[::-1]).sum().item()

        def transfer():
            gl.give_cuda(-large.get())

        signal.signal(signal.SIGALRM, signal.default_int_handler)
        loop(), transfer()
        for work, delay in itertools.product((loop, transfer), np.geomspace(1e-5, 2e-2, 40)):
            try:
                signal.setitimer(signal.ITIMER_REAL, delay, 0.1)  # one in a finalizer is lost
                while True:
                    work()
            except KeyboardInterrupt:
                signal.setitimer(signal.ITIMER_REAL, 0)
            fresh = gl.zeros_cuda(host.size)
            assert np.array_equal(large.get(), host) and not fresh.any()
            assert count.min() == count.max()
        print(pending.min(), pending.max(), count[0] > 0)
    """
    assert run_python(code).stdout == "3.0 3.0 True\n"


FORK = """
    import multiprocessing, os, sys, threading, warnings, gpulinalg as gl
    from gpulinalg._backends.base import lock
    warnings.simplefilter("ignore", DeprecationWarning)  # of forking with threads
    x = gl.ones_cuda(3)
    x.sum().item()
    holder = threading.Thread(target=lambda: (lock.__enter__(), forked.wait(), lock.__exit__()))
    forked = threading.Event()
    holder.start()
    if not os.fork():
        try:
            print(x.sum())
        except RuntimeError as error:
            print(error)
        sys.exit()
    forked.set()
    status = os.wait()[1]
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        print(status, x.sum(), pool.apply(gl.sum_cuda, [x * 2]))
"""


@in_a_process
def test_a_fork_works_or_names_spawn_and_spawn_works():
    result = run_python(FORK)
    child, parent = result.stdout.splitlines()
    assert "spawn" in child if BACKEND == "cuda" else child == "3.0"
    assert (parent, result.stderr) == ("0 3.0 6.0", "")


@pytest.mark.only("cuda")
def test_after_a_kernel_faults_each_call_says_why():
    code = """
        import gpulinalg as gl
        x = gl.ones_cuda((99, 99))
        calls = [x.get, lambda: x @ x, lambda: (x + 1).sum().item(), gl.synchronize,
                 lambda: gl.give_cuda([1]), lambda: gl.solve_cuda(x, x), lambda: gl.cbrt_cuda(x).get()]
        gl.RawKernel("__global__ void stray(double* x) { x[1LL << 45] = 1; }", "stray")(x, block=1)
        for call in calls:
            try:
                call()
            except RuntimeError as error:
                print(error)
    """
    result = run_python(code)
    lines = result.stdout.splitlines()
    assert len(lines) == 7 and len(set(lines)) == 1 and result.stderr == ""
    assert all(part in lines[0] for part in ("context is lost", "outside its memory", "'stray'"))


@pytest.mark.only("simulator")
def test_a_vendor_librarys_error_is_traced_to_the_lost_context(monkeypatch):
    from cuda.bindings import driver
    from nvmath.bindings import cublas

    x = gl.ones_cuda((99, 99))
    fault = SimpleNamespace(name="CUDA_ERROR_ASSERT")
    with monkeypatch.context() as patch:
        patch.setattr("gpulinalg._backends.cuda.errors.health.refusal", None)
        patch.setattr(cublas, "gemm_ex_64", lambda *args: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            x @ x
        patch.setattr(driver, "cuCtxSynchronize", lambda: (fault,))
        for call in (lambda: x @ x, x.get):
            with pytest.raises(RuntimeError, match="context is lost, because an assert failed"):
                call()


@pytest.mark.only("cuda")
def test_a_wrong_device_number_is_named():
    result = run_python("import gpulinalg as gl; gl.device_cuda()", False, GPULINALG_DEVICE="9x")
    assert "GPULINALG_DEVICE must be" in result.stderr and "'9x'" in result.stderr


@in_a_process
def test_a_long_run_leaves_memory_flat():
    """Each round is 20 operations, and a GPU does a million of them."""
    x, index = gl.give_cuda(sample((40, 40))), gl.arange_cuda(40)[::-1]

    def in_use_after(rounds):
        for n in range(rounds):
            y = gl.tanh_cuda(x * (n % 97) + x.T)[n % 7 :]
            y[0] += y.sum(axis=0) / 99
            x[...] = gl.where_cuda(x > 0, x, -x)[index] * 0.5 + (y.T @ y).max() * 1e-3
        gl.synchronize()
        gc.collect()
        return gl.stats().bytes_in_use - y.base.nbytes, sys.getallocatedblocks()

    rounds = 50_000 if BACKEND == "cuda" else 2000
    (device, host), (later_device, later_host) = in_use_after(500), in_use_after(rounds)
    assert later_device == device and later_host - host < 1000


@pytest.mark.parametrize("between", ["", "b.tolist()"])
@pytest.mark.parametrize("write", ["b[::-1] = 0", "b[::-1] = a * 2", "b[[0, 5]] = 9", "b.sort()"])
def test_a_waiting_write_keeps_an_input_that_is_stored_after_it_was_made(between, write):
    results = []
    for library in (np, gl.numpy):
        names = {"a": library.array(np.linspace(1, -1, 140_000))}
        exec(f"b = 3 * a; a[...] = b + 1\n{between}\n{write}", names)
        results.append([np.asarray(names[name]) for name in "ab"])
    np.testing.assert_array_equal(*results)


@pytest.mark.parametrize("body", ["x = x * 0.5 + 1", "x = (x + x * x) * 0.25", "x += x; x *= 0.5"])
def test_a_loop_over_an_outer_product_keeps_a_short_chain(body):
    found = []
    for xp in (gl.numpy, np):
        names = {"x": xp.array(sample((40, 1))) * xp.array(sample(50)) / 4}
        for _ in range(100):
            exec(body, names)
            assert xp is np or names["x"]._contents.depth <= 2 * HARD_DEPTH
        found.append(names["x"])
    assert_same(*found)


def test_a_stencil_visits_each_array_of_a_recurrence_once():
    found = []
    for xp in (gl.numpy, np):
        terms = [xp.array(sample(99)) / 3, xp.array(sample(99)) / 7]
        for number in range(50):
            terms.append([xp.add, xp.subtract, xp.maximum][number % 3](*terms[-2:]))
        found.append(terms[-1][1:] + terms[-1][:-1])
    assert_same(*found)
