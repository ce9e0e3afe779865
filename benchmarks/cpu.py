"""``python -m benchmarks.cpu [GROUP ...]``: the CPU backend beside NumPy and SciPy, checked.

It needs no GPU. The rows are those of the GPU's tables, scaled down to 10^6 to 10^7 elements.
"""

import argparse
import functools
import os
import re
import statistics
import sys
import time
import tracemalloc
from dataclasses import replace

import numpy as np
import scipy.sparse.linalg

import gpulinalg as gl

from . import cases, functions, structures
from .cases import Case
from .programs import PROGRAMS, mismatches
from .tables import heading, row, verdict

COUNT = 2**22


def scaled(case):
    """Divide the long sides, so that the case has a sixteenth of the elements."""

    def smaller(shape):
        long = [n > 1000 for n in shape]
        factor = 4 if sum(long) == 2 or shape[0] in (8191, 8192) else 1 if shape == (10**6,) else 16
        return tuple(n // factor if is_long else n for n, is_long in zip(shape, long, strict=True))

    shapes = list(map(smaller, case.shapes))
    name = re.sub(r"2\^(\d+)", lambda match: f"2^{int(match[1]) - 4}", case.name)
    name = re.sub(r"(819\d|6000|4096)", lambda match: str(int(match[1]) // 4), name)
    return replace(case, name=name.replace("50,000,000", "3,125,000"), shapes=shapes)


def in_double(case):
    """Return NumPy's call that does the same work, where we promise more than its default."""
    name, axis = case.name.partition(",")[0], re.search(r"axis (\d)", case.name)
    axis = axis and int(axis[1])
    is_short = case.shapes[0][-1] == 3 and axis == 1
    if name in ("sum", "var", "cumsum") and not is_short:
        return lambda xp, a: getattr(xp, name)(a, axis, "f8").astype(a.dtype, copy=False)
    return (lambda xp, a: xp.argsort(a, kind="stable")) if name == "argsort" else case.work


def draws(name, *arguments):
    return Case(
        ", ".join([name, *arguments[1:], "2^22"]),
        lambda xp, _: getattr(xp.random.default_rng(0), name)(*arguments),
        [(1,)],
        None,
        tolerance=1e-2,
        summary=lambda xp, x: xp.stack([(x**power).mean(dtype="f8") for power in (1, 2, 3, 4)]),
    )


def operations():
    for case in map(scaled, [*cases.SINGLE, *cases.AWKWARD, *functions.FUNCTIONS]):
        if case.shapes[0] == (functions.ROWS // 16, 3) and len(case.shapes[-1]) == 1:
            case = replace(case, prepare=functions.indices(functions.ROWS // 16))
        if not case.name.startswith("random"):
            yield case
    yield Case(
        "convolve, 2^22 with 31",
        lambda xp, a, b: xp.convolve(a, b),
        [(COUNT,), (31,)],
        None,
        "float64",
    )
    yield Case("median, 2^22", lambda xp, a: xp.median(a), [(COUNT,)], None, "float64")
    yield Case(
        "searchsorted, 2^20 in 2^20",
        lambda xp, a, b: xp.searchsorted(a, b),
        [(2**20,)] * 2,
        None,
        prepare=lambda a, b: (np.sort(a), b),
    )


def best_times(*calls, seconds=0.4):
    """Return each call's least time in ms. They take turns, so that all meet the same machine."""
    times, start = [[] for _ in calls], time.perf_counter()
    while len(times[0]) < 3 or time.perf_counter() - start < seconds:
        for call, taken in zip(calls, times, strict=True):
            before = time.perf_counter()
            call()
            taken.append(1e3 * (time.perf_counter() - before))
    return [min(taken) for taken in times]


def peak_memory(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def computed(result):
    gl.synchronize(result)
    return result


class Table:
    def __init__(self, title, wrong, only, *more):
        heading(title, "gpulinalg", "NumPy", "Share", *more)
        self.shares, self.wrong, self.only = [], wrong, re.compile(only).search

    def add(self, name, ours, theirs, is_right, *more):
        self.wrong += [name] * (not is_right)
        times = best_times(ours, theirs)
        self.shares.append(times[1] / times[0])
        row(name, *times, self.shares[-1], *more)

    def case(self, case, with_memory=False):
        if not self.only(case.name):
            return
        rng = np.random.default_rng(0)
        hosts = case.prepare(*(rng.random(shape).astype(case.dtype) for shape in case.shapes))
        arrays = [gl.give_cuda(host) for host in hosts]
        ours, theirs = (
            lambda: computed(case.work(gl.numpy, *arrays)),
            functools.partial(in_double(case), np, *hosts),
        )
        wide = [x.astype(np.result_type(x, "f8")) if x.dtype.kind in "fc" else x for x in hosts]
        wanted, found = (case.summary(np, x) for x in (in_double(case)(np, *wide), ours().get()))
        allowed = case.tolerance or (1e-12 if case.dtype == "float64" else 1e-5)
        is_right = abs(found - wanted).max() <= allowed * abs(wanted).max()
        self.add(
            case.name,
            ours,
            theirs,
            is_right,
            *[peak_memory(ours) / peak_memory(theirs)] if with_memory else (),
        )

    def close(self, mean, least=None):
        if self.shares:
            heading("", "Share", "Target")
            row("Geometric mean", *verdict(1, [statistics.geometric_mean(self.shares)], mean))
            row("Median", statistics.median(self.shares), None)
            row("Least", *verdict(1, self.shares, least))


def sparse_rows(table):
    plate, cube = structures.elasticity((200, 200)).stiffness, structures.poisson((100, 100, 100))
    rng = np.random.default_rng(0)
    rows = rng.integers(10**5, size=2 * 10**6)
    triplets = rng.random(len(rows)), rows, rows + rng.integers(20, size=len(rows))
    for name, work, hosts in [
        ("sparse a @ x, 7 a row", lambda sp, a, x: a @ x, (cube, rng.random(10**6))),
        (
            "sparse a @ x, 8 columns",
            lambda sp, a, x: a @ x,
            (plate, rng.random((plate.shape[0], 8))),
        ),
        ("sparse a @ a", lambda sp, a: a @ a, [plate]),
        ("sparse assembly", lambda sp, v, i, j: sp.coo_array((v, (i, j))).tocsr(), triplets),
        (
            "cg, 30 steps on 100³",
            lambda sp, a, b: sp.linalg.cg(a, b, maxiter=30)[0],
            (cube, np.ones(10**6)),
        ),
        (
            "spsolve, 2-D elasticity, same pattern",
            lambda sp, a, b: sp.linalg.spsolve(a, b),
            (plate, np.ones(plate.shape[0])),
        ),
    ]:
        if table.only(name):
            arrays = [gl.give_cuda(host) for host in hosts]

            def ours(work=work, arrays=arrays):
                result = work(gl.scipy.sparse, *arrays)
                gl.synchronize(getattr(result, "_data", result))
                return result

            theirs = functools.partial(work, scipy.sparse, *hosts)
            wanted = theirs()
            table.add(
                name, ours, theirs, abs(ours().get() - wanted).max() <= 1e-7 * abs(wanted).max()
            )


def single(wrong, only):
    table = Table("Operation, ms", wrong, only)
    for case in operations():
        table.case(case)
    sparse_rows(table)
    table.close(1, 0.5)


def random(wrong, only):
    table = Table("Random draws, ms", wrong, only)
    for case in (
        draws("random", COUNT),
        draws("standard_normal", COUNT),
        draws("standard_normal", COUNT, "f4"),
    ):
        table.case(case)
    table.close(None, 0.3)


def expressions(wrong, only):
    table = Table("Expression, ms", wrong, only, "Peak memory, of NumPy's")
    for case in cases.EXPRESSIONS:
        table.case(scaled(case), True)
    table.close(2)


def whole(wrong, only):
    table = Table("Whole program, ms", wrong, only)
    for program in (x for x in PROGRAMS if table.only(x.name)):
        size = program.size
        inputs = program.inputs(size)

        def run(xp, program=program, inputs=inputs):
            return {name: np.asarray(x) for name, x in program.run(xp, *inputs).items()}

        ours, theirs = functools.partial(run, gl.numpy), functools.partial(run, np)
        table.add(
            f"{program.name}, {size:,} {program.unit}",
            ours,
            theirs,
            not mismatches(ours(), theirs()),
        )
    table.close(1, 0.5)


def main():
    groups = {group.__name__: group for group in (single, random, expressions, whole)}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.cpu", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"any of {', '.join(groups)}")
    parser.add_argument("--only", default="", help="a regular expression for the rows")
    given, wrong = parser.parse_args(), []
    if not set(given.groups) <= set(groups):
        parser.error(f"the groups are {', '.join(groups)}")
    os.environ["GPULINALG_BACKEND"] = "cpu"
    device = gl.device_cuda()
    print(
        f"{device}, compiled: {device.compiled}; NumPy {np.__version__}, SciPy {scipy.__version__}"
    )
    for name in given.groups or groups:
        groups[name](wrong, given.only)
    sys.exit(f"WRONG RESULTS: {'; '.join(wrong)}" if wrong else 0)


if __name__ == "__main__":
    main()
