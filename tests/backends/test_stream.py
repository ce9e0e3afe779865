"""The queue, and the work that waits for the compiler while the program goes on."""

import random
import threading

import numpy as np
import pytest

import gpulinalg as gl
from gpulinalg._backends import backend
from gpulinalg._lazy.state import engine
from tests.kernel_choice import as_shipped, compiles_finishing
from tests.lazy.test_interrupts import WRITES, ending, endings, interrupt_at, start
from tests.support import assert_values, counted, sample

pytestmark = pytest.mark.only("simulator", "cuda")
xp = gl.numpy


def recurrence(library, x):
    for n in range(1, len(x)):
        x[n] += 0.5 * x[:n].max() - x[n - 1]
    return x


def test_small_statements_share_launches():
    x = gl.give_cuda(sample(200))
    with counted(as_shipped) as change:
        gl.synchronize(recurrence(xp, x))
    assert change.launches < 40 and change.compile_waits == 0
    assert_values(x.get(), recurrence(np, sample(200)))


def test_ops_chosen_at_random_compile_nothing():
    def work(library, x):
        rng, results = random.Random(0), []
        for _ in range(300):
            y = x
            for name in rng.choices("add subtract multiply maximum minimum copysign".split(), k=8):
                y = getattr(library, name)(y, rng.choice((x, 0.5)))
            results.append(y[::99].tolist())
        return results

    with counted(as_shipped) as change:
        assert work(xp, gl.give_cuda(sample(1000))) == work(np, sample(1000))
    assert (change.compiles, change.compile_waits) == (0, 0)


def own_kernels_started(monkeypatch):
    background, started = backend()._builds._background, []
    real = background.start

    def start(unit):
        started.extend([unit] * ("general.cuh" not in unit.source))
        return real(unit)

    monkeypatch.setattr(background, "start", start)
    return started


def test_only_large_or_repeated_work_earns_a_kernel(monkeypatch):
    started, x = own_kernels_started(monkeypatch), gl.give_cuda(sample(3000))
    with as_shipped():
        for _ in range(20):
            gl.synchronize(xp.floor(x) * x - xp.ceil(x))
        assert not started
        for _ in range(200):
            gl.synchronize(xp.floor(x) * x - xp.ceil(x))
        assert len(started) == 1
        monkeypatch.setattr("gpulinalg._backends.cuda.builds.EARNING_WORK", 1.2e6)
        gl.synchronize(xp.ceil(x[:, None] * x[:50]) / xp.floor(x[:50]))
        assert len(started) == 2


def test_much_work_waits_for_its_own_kernel(monkeypatch):
    monkeypatch.setattr("gpulinalg._backends.cuda.builds.WAITING_WORK", 5e6)
    x = gl.give_cuda(sample(3000))
    with counted(lambda: compiles_finishing("never")) as change:
        for _ in range(9):
            gl.synchronize(x * x - 1)
    assert change.compile_waits == 1


def test_the_kernels_of_one_call_compile_side_by_side():
    host = sample(9000, "i2")
    with compiles_finishing("never"), pytest.MonkeyPatch.context() as patch:
        started, before = own_kernels_started(patch), gl.stats()
        result = xp.sort(gl.give_cuda(host)).cumsum(dtype="i2")
        assert len(started) >= 3 and gl.stats().compile_waits == before.compile_waits
        assert_values(result.get(), np.sort(host).cumsum(dtype="i2"))


def test_with_no_general_kernel_yet_a_statement_takes_its_own(monkeypatch):
    with compiles_finishing("never"):
        background = backend()._builds._background
        real = background.start
        background.start = lambda unit: (future := real(unit), setattr(future, "chance", 0))[0]
        monkeypatch.setattr(
            "gpulinalg._backends.cuda.builds.as_completed",
            lambda futures: iter([setattr(futures[0], "is_done", True)]),
        )
        assert_values(recurrence(xp, gl.give_cuda(sample(9))).get(), recurrence(np, sample(9)))
        assert not backend()._builds.general(0)
        monkeypatch.undo()


def test_wait_compiles_before_the_first_use():
    x = gl.give_cuda(sample(3000))
    with compiles_finishing("never"), gl.options(compile="wait"):
        gl.synchronize(x / 3)
        assert not any(build.work for build in backend()._builds._builds.values())


def test_benchmark_times_no_general_kernel():
    x, works = gl.give_cuda(sample(3000)), []

    def work():
        works.append(sum(build.work for build in backend()._builds._builds.values()))
        return x / 7

    with compiles_finishing("never"):
        gl.benchmark(work, repeat=3)
    assert works[0] == 0 < works[1] == works[-1]


@pytest.fixture
def broken_compiler(monkeypatch):
    """Programs' own kernels fail to compile, in other processes and in this one."""
    from gpulinalg._backends.cuda import nvrtc

    background = backend()._builds._background
    for future in list(background._futures.values()):
        future.result()  # or one of an earlier test could fail, and be reported
    monkeypatch.setattr(background._compiler, "cached", lambda unit: None)
    monkeypatch.setattr(background, "_futures", {})
    monkeypatch.setattr(background, "_has_warned", False)
    monkeypatch.setattr(background, "_in_process", lambda *_: (b"", "out of luck"))
    monkeypatch.setattr(nvrtc, "compile_source", lambda *_: (b"", "out of luck"))
    monkeypatch.setattr(engine, "plans", {})
    monkeypatch.setattr(engine, "launchers", {})
    kept = {
        unit: x for unit, x in backend()._builds._builds.items() if "general.cuh" in unit.source
    }
    monkeypatch.setattr(backend()._builds, "_builds", kept)
    return monkeypatch


@pytest.fixture
def general_kernel():
    with as_shipped():
        assert backend()._builds.general(0)


def test_a_failed_compile_is_reported_once_and_the_program_goes_on(general_kernel, broken_compiler):
    broken_compiler.setattr("gpulinalg._backends.cuda.builds.EARNING_WORK", 0)
    broken_compiler.setattr("gpulinalg._backends.cuda.builds.WAITING_WORK", 3e6)
    host = sample(3000)
    x = gl.give_cuda(host)
    with as_shipped(), pytest.warns(RuntimeWarning, match="out of luck") as caught:
        found = [((x * x).get(), (x - 1).get()) for _ in range(6)]
    assert len(caught) == 1
    for square, less in found:  # only now, as a check would swallow another thread's warning
        assert_values(square, host * host), assert_values(less, host - 1)


def test_a_kernel_with_no_general_form_raises_until_it_compiles(general_kernel, broken_compiler):
    broken_compiler.setattr("gpulinalg._backends.cuda.backend.assemble", lambda *_: None)
    x = gl.give_cuda(sample(9, "f2"))
    with as_shipped(), pytest.warns(RuntimeWarning, match="out of luck"):
        x += 1
        for _ in range(2):
            with pytest.raises(gl.CompileError, match="out of luck"):
                x.get()
        broken_compiler.undo()
    assert_values(x.get(), sample(9, "f2") + 1)


@pytest.mark.parametrize("when", ["never", "at random"])
def test_memory_is_not_reused_out_of_order(when):
    def work(library):
        total = library.zeros(300_000)
        for n in range(12):
            ramp = library.array(np.arange(300_000.0 + 999 * n)[: 99 if n % 2 else None]) * n
            total[:99] += ramp[:99].astype("i2").cumsum()
        return total

    with compiles_finishing(when):
        assert_values(work(xp).get()[:99], work(np)[:99])


def test_the_code_memory_is_used_again_when_it_is_full(monkeypatch):
    monkeypatch.setattr("gpulinalg._backends.cuda.stream.CODE_BYTES", 0)
    with as_shipped():
        assert_values(recurrence(xp, gl.give_cuda(sample(60))).get(), recurrence(np, sample(60)))


def test_nothing_is_held_back_on_memory_that_other_code_can_address():
    def launches_left():
        before = gl.stats().launches
        gl.synchronize(x)
        return gl.stats().launches - before

    x, y = gl.give_cuda(sample(9)), gl.give_cuda(sample(9))
    with compiles_finishing("never"):
        x[1:] += 1
        x[0] = 2
        assert x.__cuda_array_interface__ and launches_left() == 0
        for line in (
            "x += 1",
            "x[[1, 2]] = 0",
            "z = x * y",
            "z = x.cumsum()",
            "x.sort()",
            "np.cumsum(y, out=x)",
        ):
            exec(line, {"x": x, "y": y, "np": xp})
            assert launches_left() == 0, line


@pytest.mark.only("cuda")
@pytest.mark.parametrize("library", ["pycuda", "cupy", "torch"])
def test_other_libraries_see_queued_writes(library):
    module = pytest.importorskip(library)
    if library == "pycuda":
        from pycuda.gpuarray import GPUArray

    read = {
        "pycuda": lambda x: GPUArray(x.shape, x.dtype, gpudata=x.gpudata).get,
        "cupy": lambda x: module.asarray(x).get,
        "torch": lambda x: (lambda tensor: lambda: tensor.cpu().numpy())(module.from_dlpack(x)),
    }[library]
    with as_shipped():
        x, expected = recurrence(xp, gl.give_cuda(sample(9))), recurrence(np, sample(9))
        values = read(x)
        assert_values(values(), expected)
        recurrence(xp, x)
        assert_values(values(), recurrence(np, expected))


def test_threads_share_the_queue():
    results = {}

    def work(n):
        results[n] = recurrence(xp, gl.give_cuda(sample(40, seed=n))).get()

    threads = [threading.Thread(target=work, args=(n,)) for n in range(4)]
    [thread.start() for thread in threads], [thread.join() for thread in threads]
    for n in range(4):
        assert_values(results[n], recurrence(np, sample(40, seed=n)))


@pytest.mark.only("simulator")
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("write", [WRITES[0], WRITES[2], WRITES[9]])
def test_ctrl_c_at_every_point_repeats_and_loses_no_queued_statement(write):
    readers = "w[0] += 1; w[1:3] += w[0]; y = x * w; w[2:5] += 1; w[3] += 1"
    allowed, code = endings(write, readers), compile(f"{write}; x.get()", "<write>", "exec")
    with as_shipped():
        exec(code, start(xp, readers))
        for point in range(10_000):
            names = start(xp, readers)
            is_interrupted = interrupt_at(point, code, names)
            assert ending(names) in allowed, point
            if not is_interrupted:
                break
