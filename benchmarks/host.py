"""The group ``host``: Python's time for small calls, the import, and the compiler's time."""

import statistics
import subprocess
import sys
import tempfile
import time

import numpy as np

import gpulinalg as gl

from .libraries import OURS
from .tables import heading, row, verdict
from .whole import with_cache

CALLS = {
    "a + b": lambda a: a + a,
    "a += 1": lambda a: a.__iadd__(1),
    "a.sum(axis=0)": lambda a: a.sum(axis=0),
    "a @ b": lambda a: a @ a,
    "a[1:] * 2": lambda a: a[1:] * 2,
}


def repeated(call, a):
    for _ in range(1000):
        result = call(a)
    return result


def calls(peers, wrong):
    """The arrays are too small for the device to matter, and each call launches."""
    contestants, host = [OURS, *peers], np.arange(1024, dtype="f4").reshape(32, 32) % 7
    heading("Host time, µs a call", *(library.name for library in contestants), "Gain")
    for name, call in CALLS.items():
        with gl.options(lazy=False):
            times = [1e3 * x.time(repeated, call, x.give(host))[1] for x in contestants]
            if not np.array_equal(repeated(call, OURS.give(host)).get(), repeated(call, +host)):
                wrong.append(name)
        row(name, *times, verdict(times[0], times[1:], None)[0])


def first_calls():
    """Yield the milliseconds of calls that each wait for a new kernel."""
    x = gl.ones_cuda(1000, "f4")
    with gl.options(compile="wait"):
        gl.synchronize(x + 1)  # loads the compiler
        for ufunc in (np.cbrt, np.arctan, np.log1p, np.tan, np.sinh):
            yield 1e3 * OURS.once(lambda f=ufunc: f(x) * 3)
            yield 1e3 * OURS.once(lambda f=ufunc: f(x).sum())


def start_up(wrong):
    heading("Start-up and steadiness", "gpulinalg")
    with tempfile.TemporaryDirectory() as cache:
        compiles = list(map(float, with_cache(cache, __name__).split()))
    row("a new kernel, median of 10", statistics.median(compiles))
    row("the slowest of them", max(compiles))
    code = "import numpy, timeit; print(timeit.timeit('import gpulinalg', number=1))"
    imports = [float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(3)]
    row("import gpulinalg, after NumPy", 1e3 * statistics.median(imports))
    x, tenths = gl.zeros_cuda(1000, "f4"), []
    for _ in range(11):
        start = time.perf_counter()
        for _ in range(10_000):
            x = x + 1
        gl.synchronize(x)
        tenths.append(1e3 * (time.perf_counter() - start))
    if (x != 110_000).any():
        wrong.append("chained ops")
    row("the quickest 10,000 of 100,000 chained ops", min(tenths[1:]))
    row("the slowest 10,000", max(tenths[1:]))


if __name__ == "__main__":
    gl.set_options(compile="wait")  # so that nothing is built ahead meanwhile
    print(*first_calls())
