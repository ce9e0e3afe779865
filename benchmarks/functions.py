"""Timed work for indexing, sorting, products, random numbers and the FFT."""

import numpy as np

from .cases import Case

ROWS = 2**24


def indices(bound):
    """Turn the last input into random indices."""
    return lambda *arrays: (
        *arrays[:-1],
        np.random.default_rng(0).integers(0, bound, arrays[-1].shape),
    )


def add_at(xp, values, index):
    total = xp.zeros_like(values)
    xp.add.at(total, index, values)
    return total


def normals(dtype):
    # Seeding is timed on neither side.
    generators = {}

    def work(xp, _):
        if xp.__name__ == "cupy":  # its older interface is the faster one
            return xp.random.standard_normal(2**26, dtype=dtype)
        generators[xp] = generators.get(xp) or xp.random.default_rng(0)
        return generators[xp].standard_normal(2**26, dtype=dtype)

    return Case(
        f"random normals, {dtype}, 2^26",
        work,
        [(1,)],
        0.9,
        tolerance=2e-3,
        torch=lambda xp, _: xp.randn(2**26, dtype=getattr(xp, dtype), device="cuda"),
        summary=lambda xp, x: xp.stack([(x**power).mean(dtype="f8") for power in (1, 2, 3, 4)]),
    )


INDEXED = [(ROWS, 3), (ROWS,)]

FUNCTIONS = [
    Case("gather 2^24 rows of 3", lambda xp, a, i: a[i], INDEXED, 0.9, prepare=indices(ROWS)),
    Case(
        "the same, computing the indices",
        lambda xp, a, i: a[i + 0],
        INDEXED,
        0.95,
        prepare=indices(ROWS),
    ),
    Case(
        "add.at, 2^24 rows of 3",
        add_at,
        INDEXED,
        0.9,
        prepare=indices(ROWS),
        torch=lambda xp, values, index: xp.zeros_like(values).index_add_(0, index, values),
    ),
    Case(
        "mask over 2^26",
        lambda xp, a, m: a[m],
        [(2**26,)] * 2,
        0.9,
        prepare=lambda a, b: (a, b < 0.5),
    ),
    Case("concatenate 4 of 2^24", lambda xp, *x: xp.concatenate(x), [(ROWS,)] * 4, 0.9, traffic=8),
    Case(
        "bincount, 2^26 in 1,000 bins",
        lambda xp, i: xp.bincount(i),
        [(2**26,)],
        0.9,
        prepare=indices(1000),
    ),
    Case(
        "bincount, 2^26 in 10^6 bins",
        lambda xp, i: xp.bincount(i),
        [(2**26,)],
        0.9,
        prepare=indices(10**6),
    ),
    Case(
        "einsum nij,nj->ni, 2^23 of 3x3",
        lambda xp, a, b: xp.einsum("nij,nj->ni", a, b),
        [(2**23, 3, 3), (2**23, 3)],
        0.9,
        traffic=15 / 9,
    ),
    Case(
        "cross, 2^24",
        lambda xp, a, b: xp.cross(a, b),
        [(ROWS, 3)] * 2,
        0.9,
        traffic=3,
        torch=lambda xp, a, b: xp.linalg.cross(a, b),
    ),
    normals("float32"),
    normals("float64"),
    Case(
        "fft2, complex64, 4096²",
        lambda xp, a: xp.fft.fft2(a),
        [(4096, 8192)],
        0.9,
        prepare=lambda a: [(a - 0.5).view("c8")],
    ),
    Case(
        "sort, 2^26",
        lambda xp, a: xp.sort(a),
        [(2**26,)],
        0.95,
        torch=lambda xp, a: xp.sort(a).values,
    ),
    Case(
        "argsort, 2^26",
        lambda xp, a: xp.argsort(a),
        [(2**26,)],
        0.95,
        torch=lambda xp, a: xp.argsort(a, stable=True),
    ),
    Case(
        "sort rows, (2^16, 1000)",
        lambda xp, a: xp.sort(a),
        [(2**16, 1000)],
        0.95,
        torch=lambda xp, a: xp.sort(a).values,
    ),
]

#: The cases whose inputs can be made longer along their first axis.
SCALING = {
    c.name
    for c in FUNCTIONS
    if not c.name.startswith(("random", "fft", "the same", "bincount, 2^26 in 10^6"))
}
