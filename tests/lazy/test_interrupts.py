"""A write that Ctrl-C or a full device stops has happened whole or not at all, and harms nothing."""

import itertools
import signal
import sys
import threading

import numpy as np
import pytest

import gpulinalg as gl
from gpulinalg._backends.futures import Future, as_completed
from tests.support import memory_within

WRITES = [
    "x += 1",
    "x[1:] = 7",
    "x[1:] += x[:-1]",
    "x[...] = x[::-1] * 2",
    "x[3] = w[4]",
    "x[:2] = [8, 9]",
    "x[w > 12] = -x[w > 12]",
    "x[m] += 5",
    "x[[0, 2]] = 9",
    "np.add.at(x, [0, 0, 2], 3)",
    "np.divmod(w, 3, out=(x, w))",
    "np.add(x, w, out=x, where=m)",
    "np.cumsum(w, out=x)",
    "x[::-1].sort()",
]
# What is pending when the write comes.
READERS = [
    "y = x * 2 + 1",
    "y = x[:, None] * w",
    "y = (x * w).sum()",
    "w += x; y = w - x",
]
# The interrupts that land in a finalizer.
pytestmark = pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")


def start(library, readers):
    names = {"np": library, "x": library.array([*range(8)]), "w": library.array([*range(10, 18)])}
    names["m"] = library.array([True, False] * 4)
    exec(readers, names)
    return names


def ending(names):
    """Return every array's values, after a further write that must not reach the pending ones."""
    written = names["x"].tolist()
    names["x"][1:] = 0
    return written, *[names[name].tolist() for name in "xwmy"]


def endings(write, readers):
    """Return NumPy's values without the write, and with it."""
    without, with_it = start(np, readers), start(np, readers)
    exec(write, with_it)
    return ending(without), ending(with_it)


def in_the_driver(frame):
    """The simulator is Python, where the real driver runs no signal handler."""
    return frame and ("simulator" in frame.f_code.co_filename or in_the_driver(frame.f_back))


def interrupt_at(point, code, names):
    """Run code with Ctrl-C at the nth place where Python could raise it. Say whether it got there."""
    events, handling = itertools.count(), np.geterr()

    def profile(frame, event, _):
        if event in ("call", "c_return") and not in_the_driver(frame) and next(events) == point:
            raise KeyboardInterrupt

    try:
        sys.setprofile(profile)
        exec(code, names)
    except KeyboardInterrupt:
        pass
    finally:
        sys.setprofile(None)
    assert np.geterr() == handling, point
    return next(events) > point


@pytest.mark.only("cpu")
@pytest.mark.parametrize("readers", READERS)
@pytest.mark.parametrize("write", WRITES)
def test_ctrl_c_at_every_point_of_a_write(write, readers):
    without, with_it = endings(write, readers)
    code = compile(f"{write}; x.get()", "<write>", "exec")
    for _ in range(2):  # so that planning, which changes no array, is not among the points
        exec(code, start(gl.numpy, readers))
    for point in itertools.count():
        names = start(gl.numpy, readers)
        if not interrupt_at(point, code, names):
            break
        assert ending(names) in (without, with_it), point
        if point % 16 == 0:  # or upkeep that is stopped every time grows as fast as `point`
            exec(code, start(gl.numpy, readers))
    assert point > 3
    assert ending(names) == with_it


@pytest.mark.only("cpu")
@pytest.mark.parametrize(
    "line",
    ["np.arange(0.5, len(x))", "np.diff(x)", "x * 1e300j", "np.fft.fft(x)", "np.linalg.inv(a @ a)"],
)
def test_ctrl_c_leaves_numpys_error_handling_alone(line):
    code = compile(f"({line}).get()", "<line>", "exec")
    names = {"np": gl.numpy, "a": gl.eye_cuda(40)}
    for point in itertools.count():
        # A function is traced at its second call on a new shape.
        names["x"] = gl.give_cuda(np.ones(point + 9, "f4"))
        exec(code, names)
        if not interrupt_at(point, code, names):
            break
    assert point > 3


@pytest.mark.only("cpu", "cuda")
@pytest.mark.parametrize("write", WRITES)
def test_a_signal_at_any_moment_of_a_write(write):
    code = compile(f"{write}; x.get()", "<write>", "exec")
    is_armed, stopped = False, 0

    def interrupt(*_):
        if is_armed:  # a signal may reach Python after its timer was stopped
            raise KeyboardInterrupt

    handler = signal.signal(signal.SIGALRM, interrupt)
    try:
        for readers in READERS:
            allowed = endings(write, readers)
            exec(code, start(gl.numpy, readers))
            for delay in np.geomspace(2e-6, 2e-3, 100):
                names = start(gl.numpy, readers)
                try:
                    is_armed = True
                    signal.setitimer(signal.ITIMER_REAL, delay)
                    exec(code, names)
                    is_armed = False
                except KeyboardInterrupt:
                    is_armed, stopped = False, stopped + 1
                signal.setitimer(signal.ITIMER_REAL, 0)
                assert ending(names) in allowed
    finally:
        signal.signal(signal.SIGALRM, handler)
    assert stopped


@pytest.mark.parametrize("room", range(0, 400_000, 50_000))
@pytest.mark.parametrize("name", ["divmod", "modf", "frexp"])
def test_two_outputs_are_written_together_or_not_at_all(name, room):
    host = np.arange(9000) / 4
    before = [host, host.astype("i4" if name == "frexp" else "f8")]
    x, w = map(gl.give_cuda, before)
    pending = [x * j + w for j in range(3)]
    inputs = (3,) * (name == "divmod")
    try:
        with memory_within(room):
            getattr(gl.numpy, name)(x, *inputs, out=(x, w))
        expected = getattr(np, name)(host, *inputs)
    except MemoryError:
        expected = before
    assert np.array_equal([x.get(), w.get()], expected)
    assert np.array_equal(pending[2].get(), 2 * before[0] + before[1])


@pytest.mark.only("simulator", "cuda")
def test_ctrl_c_in_a_large_transfer_leaves_its_threads_working():
    host = np.arange(2.0**20)
    names = {"gl": gl, "x": gl.give_cuda(host)}
    code = compile("gl.give_cuda(x.get())", "<line>", "exec")
    for point in itertools.count():
        was_stopped = interrupt_at(point, code, names)
        assert np.array_equal(names["x"].get(), host), point
        if not was_stopped:
            break
    assert point > 20


def test_ctrl_c_never_keeps_a_result_from_its_future():
    code = compile("future.done(); next(as_completed([future, ready]))", "<line>", "exec")
    (ready := Future()).set_result(1)
    for point in itertools.count():
        future = Future()
        was_stopped = interrupt_at(point, code, {"as_completed": as_completed} | locals())
        threading.Timer(0.001, future.set_result, [2]).start()
        assert sorted(x.result() for x in as_completed([future, ready])) == [1, 2]
        if not was_stopped:
            break
    assert point > 3
