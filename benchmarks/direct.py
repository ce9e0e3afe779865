"""Assembly, sparse products and direct solves, beside SciPy and CuPy. All in float64."""

import functools
import itertools
import multiprocessing
import time

import numpy as np
import scipy.sparse
import scipy.sparse.linalg

import gpulinalg as gl
from examples.sparse import topology

from . import structures
from .libraries import OURS
from .tables import heading, row, verdict

#: A peer is stopped after this long, which is then given as its time.
PATIENCE = 60


def patiently(jobs):
    """Run each job once in a process of its own, all at once. Each returns its seconds and result."""
    with multiprocessing.get_context("spawn").Pool(len(jobs)) as pool:
        started, deadline = (
            [pool.apply_async(job) for job in jobs],
            time.monotonic() + PATIENCE + 15,
        )
        for job in started:
            job.wait(max(deadline - time.monotonic(), 0))
        return [job.get() if job.ready() else (PATIENCE, None) for job in started]


def system(name, side):
    a = (
        structures.poisson((side,) * 3)
        if name == "Poisson"
        else structures.elasticity((side,) * 2)[0]
    )
    return a, np.cos(np.arange(a.shape[0]))


def scipy_solve(name, side, ordering):
    a, b = system(name, side)
    a, start = a.tocsc(), time.perf_counter()
    options = {"SymmetricMode": ordering != "COLAMD"}
    scipy.sparse.linalg.splu(a, ordering, options=options).solve(b)
    return time.perf_counter() - start, None


def cupy_solve(name, side):
    import cupy
    from cupyx.scipy import sparse
    from cupyx.scipy.sparse.linalg import spsolve

    spsolve(sparse.identity(9, format="csr"), cupy.ones(9))  # loads its libraries
    a, b = system(name, side)
    a, b, start = sparse.csr_matrix(a), cupy.asarray(b), time.perf_counter()
    spsolve(a, b).get()
    return time.perf_counter() - start, None


def force_density(np, sparse, spsolve, side):
    """Yield the nodes of a net whose force densities are adjusted until its forces are equal."""
    number = np.arange(side * side).reshape(side, side)
    start = np.concatenate([number[:-1].ravel(), number[:, :-1].ravel()])
    end = np.concatenate([number[1:].ravel(), number[:, 1:].ravel()])
    places = np.tile(np.arange(len(start)), 2), np.concatenate([start, end])
    C = sparse.coo_matrix((np.repeat(np.array([-1.0, 1]), len(start)), places)).tocsc()
    x, y = (axis.ravel() / (side - 1) for axis in np.indices((side, side)))
    nodes, is_held = (
        np.column_stack([x, y, (2 * x - 1) * (2 * y - 1) / 4]),
        (x % 1 == 0) | (y % 1 == 0),
    )
    free, held = np.flatnonzero(~is_held), np.flatnonzero(is_held)
    Cf, Ch, q = C[:, free], C[:, held], np.ones(len(start))
    while True:
        Q = sparse.diags(q)
        nodes[free] = spsolve(Cf.T * Q * Cf, -(Cf.T * Q * Ch * nodes[held]))
        q = 1 / np.sqrt(((C * nodes) ** 2).sum(1))
        yield nodes


def five_rounds(name, size, is_ours):
    """Return the seconds of five rounds after the first, and the last one's result."""
    xp, package = (gl.numpy, gl.scipy) if is_ours else (np, scipy)
    if name == "force density":
        rounds = force_density(xp, package.sparse, package.sparse.linalg.spsolve, *size)
    else:
        topology.np, topology.sparse, topology.linalg = xp, package.sparse, package.sparse.linalg
        rounds = (density for _, density in topology.rounds(*size))
    np.asarray(next(rounds))
    start = time.perf_counter()
    result = np.asarray(next(itertools.islice(rounds, 4, None)))
    return time.perf_counter() - start, result


def solves(wrong, sides=(40, 316), with_cupy=True):
    heading("spsolve, ms", "gpulinalg", "SciPy", "CuPy", "Gain", "Target")
    for name, side, target in zip(("Poisson", "elasticity"), sides, (8, 2), strict=True):
        jobs = [functools.partial(scipy_solve, name, side, x) for x in ("MMD_AT_PLUS_A", "COLAMD")]
        jobs += [functools.partial(cupy_solve, name, side)] * with_cupy
        first, second, *cupy = (1e3 * seconds for seconds, _ in patiently(jobs))
        peers = [min(first, second), *cupy]
        with gl.options(compile="wait"):  # as for CuPy, another problem loads the libraries
            gl.synchronize(
                gl.scipy.sparse.linalg.spsolve(*map(gl.give_cuda, system(name, side - 1)))
            )
        host, b = system(name, side)
        for label, scale, wanted in (("ordering included", 1, target), ("new values", 1.5, 30)):
            a, right = gl.give_cuda(host * scale), gl.give_cuda(b)
            gl.synchronize()
            start = time.perf_counter()
            gl.synchronize(x := gl.scipy.sparse.linalg.spsolve(a, right))
            seconds, x = time.perf_counter() - start, x.get()
            if not abs(scale * (host @ x) - b).max() <= 1e-14 * abs(host).max() * abs(x).max():
                wrong.append(f"spsolve of {name}")
            cells = 1e3 * seconds, peers[0], (cupy or [None])[0]
            row(f"{name}, {len(b):,} unknowns, {label}", *cells, *verdict(cells[0], peers, wanted))


def loops(wrong, sizes=((500,), (600, 200))):
    heading("Five rounds after the first, ms", "gpulinalg", "SciPy", "Gain", "Target")
    work = list(zip(("force density", "topology optimisation"), sizes, strict=True))
    theirs = patiently([functools.partial(five_rounds, *x, False) for x in work])
    for (name, size), (bound, wanted) in zip(work, theirs, strict=True):
        seconds, found = five_rounds(name, size, True)
        if wanted is None or not np.allclose(found, wanted, 0, 1e-6):
            wrong.append(f"{name}{' could not be checked' * (wanted is None)}")
        row(f"{name}, {size}", 1e3 * seconds, 1e3 * bound, *verdict(seconds, [bound], 10))


def products(wrong, peer, their_sparse, count=10**7):
    heading("Sparse arrays, ms", "gpulinalg", peer.name, "Gain", "Target")
    rng, side = np.random.default_rng(0), int((count / 10) ** 0.5)
    rows = rng.integers(side**2 - 20, size=count, dtype=np.int32)
    triplets = rng.random(count), rows, rows + rng.integers(20, size=count, dtype=np.int32)
    line = scipy.sparse.eye(side - 1, side, 1) - scipy.sparse.eye(side - 1, side)
    same = scipy.sparse.eye(side)
    C = scipy.sparse.vstack([scipy.sparse.kron(line, same), scipy.sparse.kron(same, line)], "csr")
    Q = scipy.sparse.diags(rng.random(C.shape[0]), format="csr")
    for name, work, hosts in [
        (
            f"assembly of {count:,} triplets",
            lambda sp, v, i, j: sp.coo_matrix((v, (i, j))).tocsr(),
            triplets,
        ),
        ("C.T @ Q @ C", lambda sp, C, Q: C.T @ Q @ C, (C, Q)),
        ("A @ A", lambda sp, A: A @ A, [structures.poisson((side, side))]),
    ]:
        times, wanted = [], work(scipy.sparse, *hosts)
        for library, module in ((OURS, gl.scipy.sparse), (peer, their_sparse)):
            given = [
                module.csr_matrix(x) if scipy.sparse.issparse(x) else library.give(x) for x in hosts
            ]
            times.append(1e3 * library.time(lambda *x: work(module, *x).data, *given)[1])  # noqa: B023
            if library is OURS and not abs(work(module, *given).get() - wanted).max() < 1e-12:
                wrong.append(name)
        row(name, *times, *verdict(times[0], times[1:], 1))
