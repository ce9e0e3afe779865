"""``python -m benchmarks [GROUP ...]``: times gpulinalg beside its peers and checks each result.

Needs a GPU, CuPy, PyTorch and, for the expressions, JAX. It prints Markdown tables, in milliseconds.
The group ``whole`` by itself needs only the GPU, and compares with CuPy if that is installed.
"""

import argparse
import contextlib
import functools
import importlib
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import gpulinalg as gl

from . import (
    cases,
    direct,
    first_run,
    functions,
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
from .tables import figure, heading, row, verdict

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


def least_memory(work, arrays):
    """Return the memory that `work` needs, to a tenth, in sizes of its inputs and result."""
    result = work(OURS.xp, *arrays)
    given = sum(x.nbytes for x in arrays)
    size = given + result.nbytes
    del result
    for tenths in itertools.count(10):
        limit = gl.stats().bytes_in_use - given + tenths * size // 10
        with contextlib.suppress(MemoryError), gl.options(memory_limit=limit):
            OURS.once(work, OURS.xp, *arrays)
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
        """Return each library's (first, warm) milliseconds, and check our result in float64."""
        hosts, times = inputs_of(case), []
        for library in contestants:
            work = functools.partial(
                (library.name == "PyTorch" and case.torch) or case.work, library.xp
            )
            if library.name == "jax.jit":
                work = sys.modules["jax"].jit(work)
            arrays = [library.give(host) for host in hosts]
            times.append([1e3 * seconds for seconds in library.time(work, *arrays)])
            if library is OURS and case.residual:
                self.check_residual(case, hosts, work(*arrays))
            elif library is OURS:
                result = work(*arrays)
            elif library is self.cupy and not case.residual:
                xp = library.xp
                wide = (
                    x.astype(np.result_type(x.dtype, "f8")) if x.dtype.kind in "fc" else x
                    for x in arrays
                )
                expected = case.summary(xp, case.work(xp, *wide))
                result = case.summary(xp, xp.asarray(result))
                error = abs(result - expected).max() / abs(expected).max()
                if not error <= (case.tolerance or (1e-12 if case.dtype == "float64" else 1e-5)):
                    self.wrong.append(f"{case.name}: relative error {error}")
                del expected, result
            del arrays
            library.release()
        return times

    def check_residual(self, case, hosts, results):
        """Compare with LAPACK's residual: on the first matrices of a stack, else on all of it."""
        part = slice(2000) if hosts[0].ndim > 2 else slice(None)
        xp, hosts = self.cupy.xp, [host[part] for host in hosts]
        errors = []
        for found in (results, case.work(np, *hosts)):
            found = [xp.asarray(x)[part] for x in (found if isinstance(found, tuple) else [found])]
            errors.append(float(case.residual(xp, *map(xp.asarray, hosts), *found)))
        if not errors[0] <= 10 * errors[1]:
            self.wrong.append(f"{case.name}: residual {errors[0]}, and LAPACK's is {errors[1]}")

    def floor(self, case, hosts):
        return case.traffic and 1e3 * case.traffic * hosts[0].nbytes / self.copy_rate

    def table(self, title, group, extra=(), peers=None):
        contestants = [OURS, *(peers or self.peers), *extra]
        heading(title, *(library.name for library in contestants), "Floor", "Gain", "Target")
        for case in group:
            warm = [pair[1] for pair in self.measure(case, contestants)]
            floor = self.floor(case, inputs_of(case))
            row(case.name, *warm, floor, *verdict(warm[0], warm[1:3], case.target))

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
                taken, floor = 1e3 * OURS.time(call)[1], self.floor(case, hosts)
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
        firsts = sweep.first_calls()
        heading("Stack, at n =", *map(str, sweep.SIDES), "Longest first call")
        for name, dtype in itertools.product(sweep.ROUTINES, sweep.DTYPES):
            short, long, counts = zip(
                *(sweep.gains(self.peers, name, dtype, n) for n in sweep.SIDES), strict=True
            )
            cells = (
                figure(gain) + f" ({count:,})" * (count != sweep.LONG)
                for gain, count in zip(long, counts, strict=True)
            )
            first = max(firsts[name, dtype, n] for n in sweep.SIDES)
            row(f"{name}, {dtype}, short", *short, 1e3 * first)
            row(f"{name}, {dtype}, long", *cells, None)
            for peer in self.peers:
                peer.release()

    def kernels(self):
        heading(
            "User's kernel, 2^27",
            *(
                f"{name} {what}"
                for what in ("TB/s", "first call")
                for name in ("gpulinalg", "PyCUDA")
            ),
            "Sooner by",
            "Target",
        )
        for name, traffic, *contestants in kernels.contests(self.wrong):
            firsts, warms = zip(*(OURS.time(call) for call in contestants), strict=True)
            if warms[0] >= warms[1]:
                name += " (bandwidth MISSED)"
            rates = (traffic / warm / 1e12 for warm in warms)
            row(name, *rates, *(1e3 * x for x in firsts), *verdict(firsts[0], firsts[1:], 4))

    def sparse(self):
        heading("CG on a Poisson problem", "gpulinalg", "CuPy", "Gain", "Target")
        for side, target in ((2000, 1.3), (100, 2)):
            times = [1e3 * x for x in sparse.poisson_times(side, self.cupy, self.wrong)]
            row(f"{side**2:,} unknowns", *times, *verdict(times[0], times[1:], target))

    def direct(self):
        from cupyx.scipy import sparse as theirs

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
            runs = [library.once(example.main, example.GPU_SIZE) for _ in range(3)]
            times.append(1e3 * statistics.median(runs))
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
            small = [host[: len(host) // 8] for host in inputs_of(case)]
            small = [x % len(small[0]) if x.dtype.kind == "i" else x for x in small]
            times = []
            for copies in (1, 10):
                arrays = [gl.numpy.concatenate([gl.give_cuda(host)] * copies) for host in small]
                times.append(OURS.time(case.work, OURS.xp, *arrays)[1])
            row(case.name, times[1] / times[0], least_memory(case.work, arrays))

    def programs(self):
        contestants = [OURS, *self.peers]
        heading(
            "Program, first run / warm", *(library.name for library in contestants), "Warm gain"
        )
        for case in cases.PROGRAMS:
            times = self.measure(case, contestants)
            gain, _ = verdict(times[0][1], [warm for _, warm in times[1:]], None)
            row(case.name, *(f"{first:.0f} / {warm:.1f}" for first, warm in times), gain)

    def whole(self):
        self.wrong += whole.table()

    def first(self):
        self.wrong += first_run.table()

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
            host = random_values("float64")[: nbytes // 8]
            up, down = [], []
            for library in contestants:
                up.append(1e3 * library.time(library.give, host)[1])
                array = library.give(host)
                down.append(1e3 * library.time(lambda x, get=library.get: get(x).shape, array)[1])
                if library is OURS and not np.array_equal(library.get(array), host):
                    self.wrong.append(f"a round trip of {label}")
            for name, times, target in zip(
                ("to the device", "to a new host array"),
                (up, down),
                targets or (None, None),
                strict=True,
            ):
                row(f"{label} {name}", *times, *verdict(times[0], times[1:], target))

    def host(self):
        """Time Python's side, on arrays too small for the device to matter."""
        contestants = [OURS, *self.peers]
        heading("Host time, µs a call", *(library.name for library in contestants))
        calls = {
            "a + b": lambda a: a + a,
            "a += 1": lambda a: a.__iadd__(1),
            "a.sum(axis=0)": lambda a: a.sum(axis=0),
            "a @ b": lambda a: a @ a,
            "a[1:] * 2": lambda a: a[1:] * 2,
        }
        for name, call in calls.items():

            def many(a, call=call):
                for _ in range(1000):
                    result = call(a)
                return result

            host = np.zeros((32, 32), "f4")
            with gl.options(lazy=False):
                row(
                    name,
                    *(1e3 * library.time(many, library.give(host))[1] for library in contestants),
                )

        heading("Start-up and steadiness", "gpulinalg")
        x, compiles = gl.ones_cuda(1000, "f4"), []
        for ufunc in (np.cbrt, np.arctan, np.log1p, np.tan, np.sinh):
            for work in (lambda f=ufunc: f(x) * 3, lambda f=ufunc: f(x).sum()):
                with gl.options(compile="wait"):
                    compiles.append(1e3 * OURS.once(work))
        row(
            "a new kernel, median / worst of 10",
            f"{statistics.median(compiles):.0f} / {max(compiles):.0f}",
        )
        code = "import numpy, timeit; print(timeit.timeit('import gpulinalg', number=1))"
        imports = [float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(3)]
        row("import gpulinalg, after NumPy", 1e3 * statistics.median(imports))
        tenths = []
        for _ in range(11):
            start = time.perf_counter()
            for _ in range(10_000):
                x = x + 1
            gl.synchronize(x)
            tenths.append(1e3 * (time.perf_counter() - start))
        row(
            "each 10,000 of 100,000 chained ops, least / most",
            f"{min(tenths[1:]):.1f} / {max(tenths[1:]):.1f}",
        )


# Programs come first, so that their first runs find no kernel compiled, and the profiler last.
GROUPS = [
    "programs",
    "whole",
    "first",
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
    with tempfile.TemporaryDirectory() as caches:
        os.environ.update(GPULINALG_BACKEND="cuda", XLA_PYTHON_CLIENT_PREALLOCATE="false")
        for name in (
            "GPULINALG_CACHE_DIR",
            "CUPY_CACHE_DIR",
            "CUDA_CACHE_PATH",
            "PYCUDA_CACHE_DIR",
        ):
            os.environ[name] = tempfile.mkdtemp(dir=caches)
        if groups == ["whole"]:  # `Bench` needs both peers
            print(f"{gl.device_cuda()}; NumPy {np.__version__}")
            wrong = whole.table()
        else:
            bench = Bench()
            for group in groups:
                if group == "scipy":  # the device bounds it, so the host has cores to spare
                    for name, module in (("direct", direct), ("iterative", iterative)):
                        if name in groups:
                            module.host_peers()
                getattr(bench, group)()
            wrong = bench.wrong
    sys.exit(f"WRONG RESULTS: {'; '.join(wrong)}" if wrong else 0)


if __name__ == "__main__":
    main()
