"""``python -m benchmarks [GROUP ...]``: times gpulinalg beside its peers and checks each result.

Needs a GPU, CuPy, PyTorch, JAX and pyamg. It prints Markdown tables, in milliseconds, which
`benchmarks.publish` puts into the manual.
"""

import argparse
import contextlib
import functools
import importlib
import itertools
import math
import os
import sys
from pathlib import Path

import numpy as np

import gpulinalg as gl

from . import (
    cases,
    direct,
    functions,
    host,
    iterative,
    kernels,
    libraries,
    linalg,
    scientific,
    scipy_linalg,
    small_statements,
    sparse,
    special,
    split_matmul,
    sweep,
    whole,
)
from .libraries import OURS
from .tables import heading, row, verdict

GIB = 2**30
# A row is profiled if it takes this many times its floor.
FAR = 1.3


@functools.cache
def random_values(dtype):
    values = np.random.default_rng(0).random(
        2**27 + 2**20, "float64" if dtype == "float64" else "f4"
    )
    return values.astype(dtype, copy=False)


def inputs_of(case):
    values = random_values(case.dtype)
    arrays = [
        values[1009 * number :][: np.prod(shape)].reshape(shape)
        for number, shape in enumerate(case.shapes)
    ]
    return case.prepare(*arrays)


def work_of(case, library):
    work = functools.partial((library.name == "PyTorch" and case.torch) or case.work, library.xp)
    return sys.modules["jax"].jit(work) if library.name == "jax.jit" else work


def least_memory(work, arrays):
    """Return the memory that `work` needs, to a tenth, in sizes of its inputs and result."""
    result = work(OURS.xp, *arrays)
    given = sum(x.nbytes for x in arrays)
    size = given + result.nbytes
    del result
    for tenths in itertools.count(10):
        limit = gl.stats().bytes_in_use - given + tenths * size // 10
        with contextlib.suppress(MemoryError), gl.options(memory_limit=limit):
            gl.synchronize(work(OURS.xp, *arrays))
            return tenths / 10


class Bench:
    def __init__(self):
        self.peers = [libraries.cupy(), libraries.torch()]
        self.cupy = cupy = self.peers[0]
        self.wrong = []
        source, target = cupy.xp.ones((2, GIB), "u1")
        self.copy_rate = 2 * GIB / cupy.time(target.data.copy_from_device, source.data, GIB)[1]
        print(f"{gl.device_cuda()}; copy rate {self.copy_rate / 1e12:.2f} TB/s")
        print(
            ", ".join(f"{p.name} {p.xp.__version__}" for p in self.peers), f"NumPy {np.__version__}"
        )

    def measure(self, case, contestants):
        """Return each library's warm milliseconds, and check our result."""
        hosts = inputs_of(case)
        given = {library: [library.give(x) for x in hosts] for library in contestants}
        calls = [functools.partial(x.once, work_of(case, x), *given[x]) for x in contestants]
        for call in calls:
            call()
        times, arrays = libraries.medians(calls), given[OURS]
        del given, calls, call
        for library in contestants:
            library.release()
        if case.residual:
            self.check_residual(case, hosts, case.work(OURS.xp, *arrays))
        else:
            self.check(case, arrays, case.work(OURS.xp, *arrays))
        self.cupy.release()
        return [1e3 * x for x in times]

    def check(self, case, arrays, result):
        """Compare with CuPy's result in float64."""
        xp = self.cupy.xp
        wide = (
            x.astype(np.result_type(x.dtype, "f8")) if x.dtype.kind in "fc" else x
            for x in map(xp.asarray, arrays)
        )
        expected = case.summary(xp, case.work(xp, *wide))
        error = abs(case.summary(xp, xp.asarray(result)) - expected).max() / abs(expected).max()
        if not error <= (case.tolerance or (1e-12 if case.dtype == "float64" else 1e-5)):
            self.wrong.append(f"{case.name}: relative error {error}")

    def check_residual(self, case, hosts, results):
        """Compare with LAPACK's residual: on the first matrices of a stack, else on all of it."""
        part = slice(2000) if hosts[0].ndim > 2 else slice(None)
        xp, hosts = self.cupy.xp, [x[part] for x in hosts]
        errors = []
        for found in (results, case.work(np, *hosts)):
            found = [xp.asarray(x)[part] for x in (found if isinstance(found, tuple) else [found])]
            errors.append(float(case.residual(xp, *map(xp.asarray, hosts), *found)))
        if not errors[0] <= 10 * errors[1]:
            self.wrong.append(f"{case.name}: residual {errors[0]}, and LAPACK's is {errors[1]}")

    def floor(self, case):
        nbytes = math.prod(case.shapes[0]) * np.dtype(case.dtype).itemsize
        return case.traffic and 1e3 * case.traffic * nbytes / self.copy_rate

    def table(self, title, group, extra=(), peers=None):
        contestants = [OURS, *(peers or self.peers), *extra]
        heading(title, *(library.name for library in contestants), "Floor", "Gain", "Target")
        for case in group:
            warm = self.measure(case, contestants)
            row(case.name, *warm, self.floor(case), *verdict(warm[0], warm[1:3], case.target))

    def single(self):
        self.table("Single operation", cases.SINGLE)

    def awkward(self):
        self.table("Awkward size", cases.AWKWARD)

    def expressions(self):
        self.table("Expression", cases.EXPRESSIONS, [libraries.jax()])

    def functions(self):
        self.table("Function", functions.FUNCTIONS)

    def linalg(self):
        self.table("Linear algebra", linalg.CASES)

    def profile(self):
        """Part the time of each row that is far from its floor into the device's and the host's."""
        from torch.profiler import ProfilerActivity, profile

        heading("Far from its floor", "Time", "On the device", "Floor", "Kernels")
        far = []
        for case in [*cases.SINGLE, *cases.EXPRESSIONS, *linalg.CASES]:
            if case.target and case.traffic:
                hosts = inputs_of(case)
                call = functools.partial(case.work, OURS.xp, *map(gl.give_cuda, hosts))
                taken, floor = 1e3 * OURS.time(call)[1], self.floor(case)
                far += [(case.name, call, taken, floor)] * (taken > FAR * floor)
        # Once the profiler has run, every launch is slower.
        for name, call, taken, floor in far:
            with profile(activities=[ProfilerActivity.CUDA], acc_events=True) as trace:
                for _ in range(10):
                    OURS.once(call)
            events = [e for e in trace.events() if e.device_type.name == "CUDA"]
            busy = sum(e.device_time for e in events) / 1e4
            kernels = sum(not e.name.startswith("Mem") for e in events)
            row(name, taken, busy, floor, kernels / 10)

    def sweep(self):
        sweep.table(self.peers, self.wrong)

    def kernels(self):
        heading("User's kernel, 2^27", "gpulinalg", "PyCUDA", "Gain", "Target")
        for name, *contestants in kernels.contests(self.wrong):
            firsts, warms = 1e3 * np.transpose([OURS.time(call) for call in contestants])
            row(name, *warms, *verdict(warms[0], warms[1:], 1))
            row(f"{name}, first call", *firsts, *verdict(firsts[0], firsts[1:], 4))

    def sparse(self):
        heading("CG on a Poisson problem", "gpulinalg", "CuPy", "Gain", "Target")
        for side, target in ((2000, 1.3), (100, 2)):
            times = [1e3 * x for x in sparse.poisson_times(side, self.cupy, self.wrong)]
            row(f"{side**2:,} unknowns", *times, *verdict(times[0], times[1:], target))

    def direct(self):
        from cupyx.scipy import sparse as theirs

        direct.wait_for_peers()
        direct.products(self.wrong, self.cupy, theirs)
        direct.solves(self.wrong)
        direct.loops(self.wrong)

    def iterative(self):
        iterative.table(self.wrong)

    def scipy(self):
        self.table("SciPy", [*scipy_linalg.CASES, *special.SPECIAL, *scientific.SCIENTIFIC])
        self.table("SciPy, where PyTorch has none", special.BESIDE_CUPY, peers=[self.cupy])
        heading("Band systems", "gpulinalg", "SciPy", "Gain", "Target")
        for count, n, side, target in scipy_linalg.BANDS:
            times = [1e3 * x for x in scipy_linalg.band_times(count, n, side, self.wrong)]
            name = f"{count:,} of {n:,} unknowns, {2 * side + 1} diagonals"
            row(name, *times, *verdict(times[0], times[1:], target))

    def split(self):
        heading("float32 product", "Split", "Full", "Split's error", "Full's", "Gain", "Target")
        for side, distribution, target in split_matmul.PRODUCTS:
            times, errors = split_matmul.product_times(side, distribution, self.wrong)
            cells = (*(1e3 * x for x in times), *(f"{x:.1e}" for x in errors))
            row(f"{side}², {distribution}", *cells, *verdict(times[0], times[1:], target))

    def examples(self):
        heading("Example", "gpulinalg", "CuPy", "Gain", "Target")
        for path in sorted(Path(__file__).parent.parent.glob("examples/*.py")):
            self.example(path.stem)

    def example(self, name):
        example, times, results = importlib.import_module(f"examples.{name}"), [], []
        for library in (OURS, self.cupy):
            example.np = library.xp
            results.append({k: library.get(v) for k, v in example.main(example.GPU_SIZE).items()})
            times.append(1e3 * library.time(example.main, example.GPU_SIZE)[1])
            library.release()
        for key, expected in results[1].items():
            if not np.allclose(results[0][key], expected, 0, 1e-6 * np.nanmax(abs(expected)), True):
                self.wrong.append(f"{name}: {key}")
        row(name, *times, *verdict(times[0], times[1:], 2))

    def growth(self):
        """Ten times the data should take about ten times the time and the memory."""
        heading("At ten times the size", "Time grows by", "Memory, in inputs and outputs")
        for case in functions.FUNCTIONS:
            if case.name not in functions.SCALING:
                continue
            small = [x[: len(x) // 8] for x in inputs_of(case)]
            small = [x % len(small[0]) if x.dtype.kind == "i" else x for x in small]
            times = []
            for copies in (1, 10):
                arrays = [gl.numpy.concatenate([gl.give_cuda(x)] * copies) for x in small]
                times.append(OURS.time(case.work, OURS.xp, *arrays)[1])
            row(case.name, times[1] / times[0], least_memory(case.work, arrays))
            self.check(case, arrays, case.work(OURS.xp, *arrays))
            self.cupy.release()

    def programs(self):
        self.table("Time loop", cases.PROGRAMS)

    def whole(self):
        whole.tables(self.wrong)

    def queue(self):
        small_statements.table()

    def transfers(self):
        contestants = [OURS, *self.peers]
        heading("Transfer", *(library.name for library in contestants), "Gain", "Target")
        for label, nbytes, targets in [
            ("1 GiB", GIB, (4, 5)),
            ("16 MiB", 2**24, ()),
            ("8 KiB", 2**13, ()),
        ]:
            data = random_values("float64")[: nbytes // 8]
            up, down = [], []
            for library in contestants:
                up.append(1e3 * library.time(library.give, data)[1])
                array = library.give(data)
                down.append(1e3 * library.time(lambda x, get=library.get: get(x).shape, array)[1])
                if library is OURS and not np.array_equal(library.get(array), data):
                    self.wrong.append(f"a round trip of {label}")
            for name, times, target in zip(
                ("to the device", "to a new host array"),
                (up, down),
                targets or (None, None),
                strict=True,
            ):
                row(f"{label} {name}", *times, *verdict(times[0], times[1:], target))

    def host(self):
        host.calls(self.peers, self.wrong)
        host.start_up(self.wrong)


# The profiler comes last, as it slows every later launch.
GROUPS = [
    "whole",
    "programs",
    "queue",
    "single",
    "awkward",
    "expressions",
    "functions",
    "examples",
    "growth",
    "linalg",
    "sweep",
    "kernels",
    "sparse",
    "scipy",
    "split",
    "direct",
    "iterative",
    "transfers",
    "host",
    "profile",
]


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"any of {', '.join(GROUPS)}")
    groups = parser.parse_args().groups or GROUPS
    if not set(groups) <= set(GROUPS):
        parser.error(f"the groups are {', '.join(GROUPS)}")
    os.environ.update(GPULINALG_BACKEND="cuda", XLA_PYTHON_CLIENT_PREALLOCATE="false")
    bench = Bench()
    for group in groups:
        getattr(bench, group)()
    sys.exit(f"WRONG RESULTS: {'; '.join(bench.wrong)}" if bench.wrong else 0)


if __name__ == "__main__":
    main()
