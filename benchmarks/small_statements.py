"""The group ``queue``: a small statement's time in the queue, with a launch of its own, and in NumPy.

`SMALL_ELEMENTS` belongs where "always" and "never" cross. Plans keep it, so each gets a process.
"""

import subprocess
import sys

import numpy as np

import gpulinalg as gl
from gpulinalg._codegen import kernel

from .libraries import NUMPY, OURS
from .tables import heading, row

SIZES = (4, 40, 256, 1024, 2048, 4096, 8192)
ROUNDS = 500


def smooth(a, b):
    for _ in range(ROUNDS):
        b[1:-1] = 0.25 * (a[:-2] + 2 * a[1:-1] + a[2:])
        a[1:-1] = 0.25 * (b[:-2] + 2 * b[1:-1] + b[2:])
    return a


def microseconds(library):
    for size in SIZES:
        hosts = np.random.default_rng(0).random((2, size))
        found = library.get(smooth(*map(library.give, hosts.copy())))
        assert np.array_equal(found, smooth(*hosts.copy())), f"wrong at {size} elements"
        yield 1e6 * library.time(smooth, *map(library.give, hosts))[1] / (2 * ROUNDS)


def with_limit(limit):
    return map(float, subprocess.check_output([sys.executable, "-m", __name__, str(limit)]).split())


def table():
    heading("A stencil statement, µs", "gpulinalg", "Always queued", "Never queued", "NumPy")
    columns = list(microseconds(OURS)), with_limit(max(SIZES)), with_limit(0), microseconds(NUMPY)
    for size, *times in zip(SIZES, *columns, strict=True):
        row(f"{size:,} elements", *times)


if __name__ == "__main__":
    kernel.SMALL_ELEMENTS = int(sys.argv[1])
    gl.set_options(compile="wait")
    print(*microseconds(OURS))
