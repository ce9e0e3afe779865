"""The group ``first``: each whole program once, in a new process, timed from before the import."""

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

import numpy as np

from .programs import PROGRAMS, mismatches
from .tables import heading, row, verdict

CACHES = ("GPULINALG_CACHE_DIR", "CUPY_CACHE_DIR", "CUDA_CACHE_PATH")
OURS = "gpulinalg.numpy"


def with_cache(folder, *arguments):
    environment = os.environ | dict.fromkeys(CACHES, str(folder))
    command = [sys.executable, "-m", *arguments]
    return subprocess.run(command, env=environment, check=True, capture_output=True).stdout


def run_here(module, number):
    program = PROGRAMS[number]
    inputs = program.inputs(program.size)
    start = time.perf_counter()
    results = program.run(importlib.import_module(module), *inputs)
    results = {name: x if module == "numpy" else x.get() for name, x in results.items()}
    return 1e3 * (time.perf_counter() - start), {k: np.asarray(x) for k, x in results.items()}


def table():
    """Print the times, and return a line for each program whose results we get wrong."""
    columns = (
        "CuPy, empty cache",
        "CuPy, full cache",
        "gpulinalg, empty cache",
        "gpulinalg, built ahead",
    )
    heading("First run", "NumPy", *columns)
    failures, empty, ahead = [], [], []
    with tempfile.TemporaryDirectory() as root:
        with_cache(built := Path(root, "built"), "gpulinalg")
        for number, program in enumerate(PROGRAMS):
            theirs, ours, copy = (Path(root, f"{name}{number}") for name in "abc")
            shutil.copytree(built, copy)
            runs = [("numpy", root), ("cupy", theirs), ("cupy", theirs), (OURS, ours), (OURS, copy)]
            times, results = zip(
                *(pickle.loads(with_cache(cache, __name__, x, str(number))) for x, cache in runs),
                strict=True,
            )
            wrong = {name for found in results[3:] for name in mismatches(found, results[0])}
            failures += [f"{program.name}, first run: {name}" for name in wrong]
            empty.append(times[1] / times[3])
            ahead.append(times[2] / times[4])
            row(program.name, *times)
    heading("Gain on a first run", "Least", "Median", "Geometric mean", "Target")
    for name, gains, target in [
        ("Both caches empty", empty, 1.3),
        ("Built ahead, and CuPy's cache full", ahead, 1),
    ]:
        mean = verdict(1, [statistics.geometric_mean(gains)], target)
        row(name, min(gains), statistics.median(gains), *mean)
    return failures


if __name__ == "__main__":
    pickle.dump(run_here(sys.argv[1], int(sys.argv[2])), sys.stdout.buffer)
