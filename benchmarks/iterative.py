"""Multigrid beside pyamg and plain `cg`, and vibration modes beside SciPy's."""

import functools

import numpy as np
import scipy.sparse.linalg

import gpulinalg as gl

from .libraries import OURS
from .slow_peers import Outcome, Peer
from .structures import elasticity, poisson
from .tables import heading, row, verdict

TOLERANCE, MODES = 1e-8, 10
POISSON, SOLID, PLATE = (2000, 2000), (46, 46, 46), (316, 316)


def _system(shape):
    """Return the matrix, a right side, and the rigid-body modes of a solid."""
    a, _, modes = elasticity(shape) if shape == SOLID else (poisson(shape), None, None)
    return a, np.random.default_rng(0).normal(size=a.shape[0]), modes


def _pyamg(shape):
    import pyamg

    a, b, modes = _system(shape)
    a = a if modes is None else a.tobsr((3, 3))
    return lambda: pyamg.smoothed_aggregation_solver(a, modes).solve(b, tol=TOLERANCE, accel="cg")


def _scipy_modes():
    """Its factor has the ordering that suits a symmetric matrix, which `eigsh` would not choose."""
    k, m, _ = elasticity(PLATE)

    def work():
        options = {"SymmetricMode": True}
        factor = scipy.sparse.linalg.splu(k.tocsc(), "MMD_AT_PLUS_A", 0, options=options)
        inverse = scipy.sparse.linalg.LinearOperator(k.shape, factor.solve, dtype=float)
        return scipy.sparse.linalg.eigsh(k, MODES, m, sigma=0, OPinv=inverse)[0]

    return work


@functools.cache
def host_peers():
    return {POISSON: Peer(_pyamg, POISSON), SOLID: Peer(_pyamg, SOLID), PLATE: Peer(_scipy_modes)}


def _cg_seconds(name, a, b, preconditioner, wrong):
    matrix, found = gl.give_cuda(a), []

    def work(b):
        found[:] = gl.scipy.sparse.linalg.cg(matrix, b, rtol=TOLERANCE, M=preconditioner(matrix))
        return found[0]

    seconds = OURS.time(work, gl.give_cuda(b))[1]
    if not np.linalg.norm(a @ found[0].get() - b) <= 1.1 * TOLERANCE * np.linalg.norm(b):
        wrong.append(name)
    return seconds


def _row(name, ours, peer, theirs, target):
    row(name, 1e3 * ours, peer, theirs.cell, *verdict(ours, [theirs.seconds], target))


def _multigrid_rows(name, shape, wrong):
    a, b, modes = _system(shape)
    name = f"cg with multigrid, {name}, {len(b):,} unknowns"
    given = None if modes is None else gl.give_cuda(modes)
    theirs = host_peers()[shape].outcome()
    ours = _cg_seconds(name, a, b, lambda matrix: gl.solvers.multigrid(matrix, given), wrong)
    _row(name, ours, "pyamg", theirs, 10)
    if modes is None:
        plain = Outcome(_cg_seconds(name, a, b, lambda _: None, wrong), None)
        _row("the same, beside no preconditioner", ours, "our plain cg", plain, 2)


def _modes_rows(wrong):
    (k, m, _), found = elasticity(PLATE), []
    name = f"{MODES} modes by eigsh, {k.shape[0]:,} unknowns"

    def work(k, m):
        found[:] = gl.scipy.sparse.linalg.eigsh(k, MODES, m, sigma=0)
        return found[1]

    theirs = host_peers()[PLATE].outcome()
    # Other plates earn the kernels, and push this pattern out of those that are remembered.
    with gl.options(compile="wait"):
        for fewer in range(1, 5):
            work(*map(gl.give_cuda, elasticity((PLATE[0] // fewer - 1,) * 2)[:2]))
    first, again = OURS.time(work, gl.give_cuda(k), gl.give_cuda(m))
    values, vectors = (x.get() for x in found)
    is_solved = abs(k @ vectors - m @ vectors * values).max() <= 1e-11 * abs(vectors).max()
    if not is_solved or not (theirs.is_stopped or np.allclose(values, theirs.result, 1e-8, 0)):
        wrong.append(name)
    _row(f"{name}, ordering included", first, "SciPy", theirs, 3)
    _row(f"{name}, the same pattern again", again, "SciPy", theirs, None)


def table(wrong):
    """Print the milliseconds, set-up included, and note each result that is not right."""
    heading("Iterative solvers", "gpulinalg", "Peer", "Its time", "Gain", "Target")
    _multigrid_rows("Poisson", POISSON, wrong)
    _multigrid_rows("3-D elasticity", SOLID, wrong)
    _modes_rows(wrong)
