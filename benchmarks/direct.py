"""Assembly, sparse products and direct solves, beside SciPy and CuPy. All in float64."""

import functools
import itertools
import statistics
import time

import numpy as np
import scipy.sparse
import scipy.sparse.linalg

import gpulinalg as gl
from examples.sparse import topology

from . import structures
from .libraries import OURS
from .slow_peers import Peer
from .tables import heading, row, verdict

#: The problem, its side, and the gain to reach with the ordering included.
SYSTEMS = [("Poisson", 40, 8), ("elasticity", 316, 2)]
LOOPS = [("force density", (500,)), ("topology optimisation", (600, 200))]


def system(name, side):
    a = (
        structures.poisson((side,) * 3)
        if name == "Poisson"
        else structures.elasticity((side,) * 2)[0]
    )
    return a, np.cos(np.arange(a.shape[0]))


def scipy_solve(name, side, ordering):
    a, b = system(name, side)
    a, options = a.tocsc(), {"SymmetricMode": ordering != "COLAMD"}
    return lambda: scipy.sparse.linalg.splu(a, ordering, options=options).solve(b)


def cupy_solve(name, side):
    import cupy
    from cupyx.scipy import sparse
    from cupyx.scipy.sparse.linalg import spsolve

    spsolve(sparse.identity(9, format="csr"), cupy.ones(9))  # loads its libraries
    a, b = system(name, side)
    a, b = sparse.csr_matrix(a), cupy.asarray(b)
    return lambda: spsolve(a, b).get()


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
    """Run one round, and return a function that runs five more and gives the last one's result."""
    xp, package = (gl.numpy, gl.scipy) if is_ours else (np, scipy)
    if name == "force density":
        rounds = force_density(xp, package.sparse, package.sparse.linalg.spsolve, *size)
    else:
        topology.np, topology.sparse, topology.linalg = xp, package.sparse, package.sparse.linalg
        rounds = (density for _, density in topology.rounds(*size))
    np.asarray(next(rounds))
    return lambda: np.asarray(next(itertools.islice(rounds, 4, None)))


@functools.cache
def host_peers():
    """The loops are never stopped, since ours are checked against their results."""
    return {
        **{
            name: [Peer(scipy_solve, name, side, x) for x in ("MMD_AT_PLUS_A", "COLAMD")]
            for name, side, _ in SYSTEMS
        },
        **{name: Peer(five_rounds, name, size, False, patience=None) for name, size in LOOPS},
    }


def wait_for_peers():
    for peers in host_peers().values():
        for peer in peers if isinstance(peers, list) else [peers]:
            peer.wait()


def solves(wrong):
    heading("spsolve", "gpulinalg", "SciPy", "CuPy", "Gain", "Target")
    for name, side, target in SYSTEMS:
        best = min((x.outcome() for x in host_peers()[name]), key=lambda x: x.seconds)
        peers = best, Peer(cupy_solve, name, side, patience=best.seconds).outcome()
        with gl.options(compile="wait"):  # as for CuPy, another problem loads the libraries
            gl.synchronize(
                gl.scipy.sparse.linalg.spsolve(*map(gl.give_cuda, system(name, side - 1)))
            )
        host, b = system(name, side)
        for label, scales, wanted in (
            ("ordering included", [1], target),
            ("new values", [1.5, 2, 2.5], 30),
        ):
            times = []
            for scale in scales:
                a, right = gl.give_cuda(host * scale), gl.give_cuda(b)
                gl.synchronize()
                start = time.perf_counter()
                gl.synchronize(x := gl.scipy.sparse.linalg.spsolve(a, right))
                times.append(time.perf_counter() - start)
                x = x.get()
                if not abs(scale * (host @ x) - b).max() <= 1e-14 * abs(host).max() * abs(x).max():
                    wrong.append(f"spsolve of {name}")
            seconds = statistics.median(times)
            row(
                f"{name}, {len(b):,} unknowns, {label}",
                1e3 * seconds,
                *(x.cell for x in peers),
                *verdict(seconds, [x.seconds for x in peers], wanted),
            )


def loops(wrong):
    heading("Five rounds after the first", "gpulinalg", "SciPy", "Gain", "Target")
    for name, size in LOOPS:
        theirs, work = host_peers()[name].outcome(), five_rounds(name, size, True)
        start = time.perf_counter()
        found, seconds = work(), time.perf_counter() - start
        if not np.allclose(found, theirs.result, 0, 1e-6):
            wrong.append(name)
        label = f"{name}, {' x '.join(map(str, size * (2 // len(size))))}"
        row(label, 1e3 * seconds, theirs.cell, *verdict(seconds, [theirs.seconds], 10))


def products(wrong, peer, their_sparse, count=10**7):
    heading("Sparse arrays", "gpulinalg", peer.name, "Gain", "Target")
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
