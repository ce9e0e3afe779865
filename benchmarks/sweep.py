"""Stacks of small matrices: the gain over the faster peer."""

import itertools
import statistics

import numpy as np

import gpulinalg as gl

from .libraries import OURS
from .linalg import RESIDUALS, call, transposed
from .tables import figure, heading, row

SIDES = (2, 3, 4, 8, 16, 32, 64)
DTYPES = ("float32", "float64")
ROUTINES = {"matmul": lambda xp, a, b: a @ b}
ROUTINES |= {name: call(name) for name in ("solve", "inv", "det", "cholesky", "qr", "eigh", "svd")}
SHORT, LONG = 10, 10**5
# Some of the peers' routines loop over the stack. It stops growing before they take this long.
MOST_SECONDS = 0.2
MOST_RUNS = 50
# cuSOLVER's batched routine, which both peers call, refuses much longer stacks.
LONGEST_EIGH = 20_000
# So many matrices, spread over a stack, are compared with NumPy's.
CHECKED = 20


def inputs(xp, name, dtype, count, n):
    a = xp.random.default_rng(0).random((count, n, n), dtype)
    if name in ("cholesky", "eigh"):
        a = a + transposed(a) + xp.eye(n, dtype=dtype) * (2 * n * (name == "cholesky"))
    elif name in ("solve", "inv"):  # rounding would make a few of 100,000 exactly singular
        a = a + xp.eye(n, dtype=dtype)[::-1] * 2
    a = xp.ascontiguousarray(a)
    return {"matmul": [a, a.copy()], "solve": [a, a[..., :1].copy()]}.get(name, [a])


def is_right(name, arrays):
    work, part = ROUTINES[name], slice(None, None, max(len(arrays[0]) // CHECKED, 1))
    hosts = [x[part].get() for x in arrays]
    ours, theirs = work(OURS.xp, *map(gl.give_cuda, arrays)), work(np, *hosts)
    ours, theirs = (x if isinstance(x, tuple) else [x] for x in (ours, theirs))
    ours = [x[part].get() for x in ours]
    rounding = hosts[0].shape[-1] * np.finfo(hosts[0].dtype).eps
    if name in RESIDUALS:
        errors = [RESIDUALS[name](np, *hosts, *x) for x in (ours, theirs)]
        return errors[0] <= 10 * max(errors[1], rounding)
    return abs(ours[0] - theirs[0]).max() <= 100 * rounding * abs(theirs[0]).max()


def seconds(library, work, arrays):
    """Return the median of enough calls to fill 10 ms, after one to warm up."""
    if library is OURS:
        arrays = [gl.give_cuda(x) for x in arrays]
    else:
        arrays = [library.xp.from_dlpack(x) for x in arrays]
    with gl.options(compile="wait"):
        library.once(work, library.xp, *arrays)
    times = []
    while len(times) < MOST_RUNS and sum(times) < 0.01:
        times.append(library.once(work, library.xp, *arrays))
    return statistics.median(times)


def gains(peers, name, dtype, n, wrong):
    """Return the gains on the short and the long stack, and the long one's length."""
    cupy, work, count, found = peers[0].xp, ROUTINES[name], SHORT, []
    longest = LONGEST_EIGH if name == "eigh" else LONG
    while True:
        arrays = inputs(cupy, name, dtype, count, n)
        times = [seconds(peer, work, arrays) for peer in peers]
        is_last = count == longest or (10 * min(times) > MOST_SECONDS and count > SHORT)
        if count == SHORT or is_last:
            found.append(min(times) / seconds(OURS, work, arrays))
            if not is_right(name, arrays):
                wrong.append(f"{name} of {count} {dtype} matrices of side {n}")
        if is_last:
            return *found, count
        # A peer that is far behind, and already slow, would only fall further behind.
        limit = max(3 * min(times), MOST_SECONDS / 50)
        peers = [peer for peer, time in zip(peers, times, strict=True) if time <= limit]
        count = min(10 * count, longest)


def table(peers, wrong):
    heading("Stack, at n =", *map(str, SIDES))
    for name, dtype in itertools.product(ROUTINES, DTYPES):
        short, long, counts = zip(
            *(gains(peers, name, dtype, n, wrong) for n in SIDES), strict=True
        )
        cells = (
            figure(gain) + f" ({count:,})" * (count != LONG)
            for gain, count in zip(long, counts, strict=True)
        )
        row(f"{name}, {dtype}, short", *short)
        row(f"{name}, {dtype}, long", *cells)
        for peer in peers:
            peer.release()
