"""The group ``whole``: the programs of `benchmarks.programs` under NumPy, CuPy and gpulinalg."""

import importlib.util
import statistics
import time

import numpy as np

import gpulinalg as gl

from . import libraries
from .libraries import NUMPY, OURS
from .programs import PROGRAMS, mismatches
from .tables import heading, row, verdict

MEAN_TARGET, LEAST_TARGET = 3, 0.95
WARM_RUNS = 3


def run(library, program, inputs):
    """Return the milliseconds from host inputs to host results, and those results."""
    start = time.perf_counter()
    results = {name: library.get(x) for name, x in program.run(library.xp, *inputs).items()}
    return 1e3 * (time.perf_counter() - start), results


def measure(library, program, inputs, expected):
    """Return the first time, the best warm one, and the results that were wrong in any run."""
    times, wrong = [], set()
    # The second run waits for the kernels that the first one earned.
    for compiling in ["background", "wait", *["background"] * WARM_RUNS]:
        with gl.options(compile=compiling):
            taken, results = run(library, program, inputs)
        times.append(taken)
        wrong.update(mismatches(results, expected))
    library.release()
    return times[0], min(times[2:]), sorted(wrong)


def installed_peers():
    return [libraries.cupy()] if importlib.util.find_spec("cupy") else []


def table(programs=PROGRAMS):
    """Print the times, and return a line for each program whose results we get wrong."""
    peers = installed_peers()
    contestants = [*peers, OURS]
    for library in contestants:  # so that the first program does not pay for starting the device
        library.get(library.give(np.zeros(1)))
    heading(
        "Whole program",
        "NumPy",
        *(f"{library.name} {which}" for library in contestants for which in ("first", "warm")),
        *["Gain"] * len(peers),
        "Matches NumPy",
    )
    gains, failures = [], []
    for program in programs:
        inputs = program.inputs(program.size)
        taken, expected = run(NUMPY, program, inputs)
        cells, warms, notes = [taken], [], []
        for library in contestants:
            first, warm, wrong = measure(library, program, inputs, expected)
            cells += [first, warm]
            warms.append(warm)
            if library is OURS:
                notes.insert(0, f"NO: {', '.join(wrong)}" if wrong else "yes")
                failures += [f"{program.name}: {', '.join(wrong)}"] * bool(wrong)
            elif wrong:
                notes.append(f"({library.name} differs: {', '.join(wrong)})")
        if peers:
            gains.append(warms[0] / warms[-1])
            cells.append(gains[-1])
        row(f"{program.name}, {program.size:,} {program.unit}", *cells, " ".join(notes))
    if gains:
        heading("Whole programs, warm", "Gain", "Target")
        row("Geometric mean", *verdict(1, [statistics.geometric_mean(gains)], MEAN_TARGET))
        row("Median", statistics.median(gains), None)
        row("Least", *verdict(1, gains, LEAST_TARGET))
    return failures
