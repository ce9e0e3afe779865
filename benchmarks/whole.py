"""The group ``whole``: the programs of `benchmarks.programs`, each library in a process of its own."""

import importlib
import os
import pickle
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .programs import PROGRAMS, mismatches
from .tables import heading, row, verdict

OURS = "gpulinalg.numpy"
WARM_RUNS = 3
#: Each table's title, and the geometric mean of its gains over CuPy that is aimed for.
TARGETS = {"Whole program, warm": 3, "First run, empty caches": 1.3, "First run, built ahead": 1}


class Runs(NamedTuple):
    #: Milliseconds from host inputs to host results. The first includes the import.
    times: list[float]
    results: list[dict[str, np.ndarray]]

    @property
    def warm(self):
        return statistics.median(self.times[-WARM_RUNS:])


def run_here(module, program, size, count):
    inputs, runs = program.inputs(size), Runs([], [])
    for number in range(count):
        if module == OURS and number:  # the second run waits for the kernels that the first earned
            sys.modules["gpulinalg"].set_options(compile="wait" if number == 1 else "background")
        start = time.perf_counter()
        results = program.run(importlib.import_module(module), *inputs)
        results = {name: x if module == "numpy" else x.get() for name, x in results.items()}
        runs.times.append(1e3 * (time.perf_counter() - start))
        runs.results.append({name: np.asarray(x) for name, x in results.items()})
    return runs


def with_cache(folder, *arguments):
    """Return what ``python -m`` prints, when its kernels are cached in `folder`."""
    names = "GPULINALG_CACHE_DIR", "CUPY_CACHE_DIR", "CUDA_CACHE_PATH"
    environment = os.environ | dict.fromkeys(names, str(folder))
    command = [sys.executable, "-m", *map(str, arguments)]
    return subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout


def run_apart(module, program, size, count, cache):
    return Runs(
        *pickle.loads(with_cache(cache, __name__, module, PROGRAMS.index(program), size, count))
    )


def measure(program, built, wrong):
    """Return our time, CuPy's and NumPy's for each of the tables."""
    with tempfile.TemporaryDirectory() as root:
        shutil.copytree(built, Path(root, "ahead"))
        host, their_cold, theirs, our_cold, ours = (
            run_apart(module, program, program.size, count, Path(root, cache))
            for module, count, cache in [
                ("numpy", 1, ""),
                ("cupy", 1, "theirs"),
                ("cupy", 1 + WARM_RUNS, "theirs"),
                (OURS, 1, "empty"),
                (OURS, 2 + WARM_RUNS, "ahead"),
            ]
        )
    found = our_cold.results + ours.results
    names = {name for results in found for name in mismatches(results, host.results[0])}
    wrong += [f"{program.name}: {name}" for name in sorted(names)]
    times = [
        (ours.warm, theirs.warm, host.times[0]),
        (our_cold.times[0], their_cold.times[0], host.times[0]),
        (ours.times[0], theirs.times[0], host.times[0]),
    ]
    print(program.name, np.round(times).tolist(), file=sys.stderr)  # the tables come minutes later
    return times


def tables(wrong):
    with tempfile.TemporaryDirectory() as built:
        with_cache(built, "gpulinalg")
        measured = [measure(program, built, wrong) for program in PROGRAMS]
    gains = []
    for title, times in zip(TARGETS, zip(*measured, strict=True), strict=True):
        heading(title, "gpulinalg", "CuPy", "NumPy", "Gain")
        gains.append([theirs / ours for ours, theirs, _ in times])
        for program, cells, gain in zip(PROGRAMS, times, gains[-1], strict=True):
            row(f"{program.name}, {program.size:,} {program.unit}", *cells, gain)
    heading("Gain over CuPy", "Least", "Median", "Geometric mean", "Target")
    for (title, target), found in zip(TARGETS.items(), gains, strict=True):
        mean = verdict(1, [statistics.geometric_mean(found)], target)
        row(title, min(found), statistics.median(found), *mean)


if __name__ == "__main__":
    number, size, count = map(int, sys.argv[2:])
    pickle.dump(tuple(run_here(sys.argv[1], PROGRAMS[number], size, count)), sys.stdout.buffer)
