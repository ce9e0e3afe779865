"""SciPy's linear algebra: band systems beside SciPy itself, and the rest beside the peers' own."""

import importlib

import numpy as np
import scipy.linalg

import gpulinalg as gl

from .cases import Case
from .libraries import NUMPY, OURS
from .linalg import decomposed

#: The systems, their unknowns, the diagonals on each side, and how many times SciPy's speed to reach.
BANDS = [(10**5, 256, 1, 100), (10**4, 256, 2, None), (1, 10**6, 1, None), (1, 10**4, 100, None)]


def band_times(count, n, side, wrong):
    """Return our seconds and SciPy's for a stack of band systems, and note it if they disagree."""
    rng = np.random.default_rng(0)
    ab, b = rng.uniform(-1, 1, (count, 2 * side + 1, n)), rng.normal(size=(count, n, 1))
    ab[:, side] += 2 * side + 2
    found = {}

    def work(la, ab, b):
        found[la] = la.solve_banded((side, side), ab, b)
        return found[la]

    ours = OURS.time(work, gl.scipy.linalg, OURS.give(ab), OURS.give(b))[1]
    theirs = min(NUMPY.once(work, scipy.linalg, ab, b) for _ in range(2))
    if not np.allclose(found[gl.scipy.linalg].get(), found[scipy.linalg], 0, 1e-13):
        wrong.append(f"{count} band systems of {n} unknowns")
    return [ours, theirs]


def own(xp):
    """Return the ``scipy.linalg`` that goes with a library, or None for the peers, which have little."""
    name = {"numpy": "scipy.linalg", "gpulinalg.numpy": "gpulinalg.scipy.linalg"}.get(xp.__name__)
    return name and importlib.import_module(name)


def case(name, label, shapes, ours, peers, **more):
    """Time `ours` on SciPy's namespace, and `peers` on their ``linalg``. Neither checks for NaN."""

    def work(xp, *arrays):
        la = own(xp)
        return ours(la, *arrays) if la else peers(xp, *arrays)

    return Case(f"scipy.linalg.{name}, {label}", work, shapes, 0.9, "float64", **more)


CASES = [
    case(
        "svd",
        "(4096, 1024)",
        [(4096, 1024)],
        lambda la, a: la.svd(a, False, check_finite=False),
        lambda xp, a: xp.linalg.svd(a, False),
        residual=decomposed,
    ),
    case(
        "qr",
        "4096²",
        [(4096, 4096)],
        lambda la, a: la.qr(a, check_finite=False),
        lambda xp, a: xp.linalg.qr(a),
        residual=decomposed,
    ),
    case(
        "pinv",
        "(4096, 1024)",
        [(4096, 1024)],
        lambda la, a: la.pinv(a, check_finite=False),
        lambda xp, a: xp.linalg.pinv(a),
        tolerance=1e-11,
    ),
    case(
        "norm",
        "2^27",
        [(2**27,)],
        lambda la, a: la.norm(a, check_finite=False),
        lambda xp, a: xp.linalg.norm(a),
        traffic=1,
    ),
]
