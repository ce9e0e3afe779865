"""Whole programs in everyday NumPy, written with no thought for a GPU or for how gpulinalg works.

Each takes the library as `np` and host inputs, and returns a dict of that library's arrays. None is
chaotic over its run, so rounding differences stay small. Do not tune them to suit a library.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from . import fields, learning, numerics, simulation

#: Of each result's largest value. Integers must be equal.
TOLERANCE = 1e-7


@dataclass(frozen=True)
class Program:
    name: str
    run: Callable
    #: Takes a random generator and a size, and returns the arguments of `run` after `np`.
    prepare: Callable
    #: What the size counts. The number of steps mostly follows from it.
    unit: str
    size: int
    tiny_size: int

    def inputs(self, size):
        return self.prepare(np.random.default_rng(0), size)


PROGRAMS = [
    Program("Cavity flow", fields.cavity, fields.cavity_inputs, "points a side", 81, 6),
    Program("Gray-Scott", fields.gray_scott, fields.gray_scott_inputs, "cells a side", 384, 8),
    Program("Molecular dynamics", simulation.argon, simulation.argon_inputs, "atoms", 512, 27),
    Program("Ising model", simulation.ising, simulation.ising_inputs, "spins a side", 1024, 8),
    Program("American put", simulation.put, simulation.put_inputs, "paths", 500_000, 200),
    Program("k-means", learning.kmeans, learning.kmeans_inputs, "points", 100_000, 60),
    Program("Neural network", learning.train, learning.train_inputs, "samples", 12_800, 40),
    Program("Viterbi", learning.viterbi, learning.viterbi_inputs, "observations", 10_000, 8),
    Program("Arnoldi", numerics.arnoldi, numerics.arnoldi_inputs, "unknowns", 3000, 24),
    Program("Mandelbrot", numerics.mandelbrot, numerics.mandelbrot_inputs, "columns", 1600, 16),
]


def mismatches(found, expected):
    """Return the names of the results, all host arrays, that differ from NumPy's."""

    def agree(ours, theirs):
        if (ours.shape, ours.dtype) != (theirs.shape, theirs.dtype):
            return False
        if theirs.dtype.kind not in "fc":
            return np.array_equal(ours, theirs)
        return abs(ours - theirs).max() <= TOLERANCE * abs(theirs).max()

    return [name for name, theirs in expected.items() if not agree(found[name], theirs)]
