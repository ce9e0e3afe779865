"""Multigrid beside pyamg and plain `cg`, and vibration modes beside SciPy's."""

import multiprocessing
import time

import numpy as np
import scipy.sparse.linalg

import gpulinalg as gl

from .libraries import OURS
from .structures import elasticity, poisson
from .tables import heading, row, verdict

TOLERANCE, MODES = 1e-8, 10
# A peer is stopped after this many seconds, which are then a lower bound on its time.
PATIENCE = 60.0


def _pyamg(a, b, modes, unknowns):
    import pyamg

    matrix = a.tobsr((unknowns, unknowns)) if unknowns > 1 else a
    start = time.perf_counter()
    pyamg.smoothed_aggregation_solver(matrix, modes).solve(b, tol=TOLERANCE, accel="cg")
    return time.perf_counter() - start


def _scipy_modes(k, m):
    """Its factor has the ordering that suits a symmetric matrix, which `eigsh` would not choose."""
    start = time.perf_counter()
    factor = scipy.sparse.linalg.splu(
        k.tocsc(), "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True}
    )
    inverse = scipy.sparse.linalg.LinearOperator(k.shape, factor.solve, dtype=float)
    values = scipy.sparse.linalg.eigsh(k, MODES, m, sigma=0, OPinv=inverse)[0]
    return time.perf_counter() - start, values


def _peer(function, *args):
    """Run it once in a process of its own, and return None if that takes too long."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        try:
            return pool.apply_async(function, args).get(PATIENCE + 15)  # starting takes time too
        except multiprocessing.TimeoutError:
            return None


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
    if theirs is None:
        peer, theirs = f"{peer}, stopped", PATIENCE
    row(name, 1e3 * ours, peer, 1e3 * theirs, *verdict(ours, [theirs], target))


def _multigrid_rows(name, a, modes, unknowns, wrong):
    b, given = np.random.default_rng(0).normal(size=a.shape[0]), modes
    if modes is not None:
        given = gl.give_cuda(modes)
    ours = _cg_seconds(name, a, b, lambda matrix: gl.solvers.multigrid(matrix, given), wrong)
    _row(name, ours, "pyamg", _peer(_pyamg, a, b, modes, unknowns), 10)
    if modes is None:
        _row(name, ours, "our plain cg", _cg_seconds(name, a, b, lambda _: None, wrong), 2)


def _modes_row(name, k, m, wrong):
    found = []

    def work(k, m):
        found[:] = gl.scipy.sparse.linalg.eigsh(k, MODES, m, sigma=0)
        return found[1]

    ours, peer = OURS.time(work, gl.give_cuda(k), gl.give_cuda(m))[1], _peer(_scipy_modes, k, m)
    values, vectors = (x.get() for x in found)
    is_solved = abs(k @ vectors - m @ vectors * values).max() <= 1e-11 * abs(vectors).max()
    if not is_solved or (peer and not np.allclose(values, peer[1], 1e-8, 0)):
        wrong.append(name)
    _row(f"{name}, pattern seen before", ours, "SciPy", peer and peer[0], 3)


def table(wrong, poisson_side=2000, solid_side=46, plate_side=316):
    """Print the milliseconds, set-up included, and note each result that is not right."""
    heading("Iterative solvers", "gpulinalg", "Peer", "Its time", "Gain", "Target")
    a = poisson((poisson_side,) * 2)
    _multigrid_rows(f"cg with multigrid, Poisson {poisson_side}²", a, None, 1, wrong)
    k, _, modes = elasticity((solid_side,) * 3)
    _multigrid_rows(f"cg with multigrid, 3-D elasticity, {len(modes):,}", k, modes, 3, wrong)
    k, m, modes = elasticity((plate_side,) * 2)
    _modes_row(f"{MODES} modes by eigsh, {len(modes):,} unknowns", k, m, wrong)
