"""Timed work for linear algebra."""

import numpy as np

from .cases import Case

MILLION = 10**6


def transposed(a):
    return a.swapaxes(-1, -2)


def symmetric(a, *rest):
    return a + transposed(a), *rest


def definite(a, *rest):
    """Add enough to the diagonal to make a well-conditioned, positive definite matrix."""
    return symmetric(a)[0] + 2 * a.shape[-1] * np.eye(a.shape[-1]), *rest


def orthogonality(xp, q):
    return abs(transposed(q) @ q - xp.eye(q.shape[-1])).max()


def solved(xp, a, b, x):
    axes = (-1, -2)
    return (abs(a @ x - b).max(axes) / abs(x).max(axes)).max()


def decomposed(xp, a, *factors):
    if len(factors) == 3:
        u, s, vh = factors
        return max(
            abs(u * s[..., None, :] @ vh - a).max(), orthogonality(xp, u), orthogonality(xp, vh)
        )
    return max(abs(factors[0] @ factors[1] - a).max(), orthogonality(xp, factors[0]))


RESIDUALS = {
    "solve": solved,
    "inv": lambda xp, a, x: solved(xp, a, xp.eye(a.shape[-1]), x),
    "cholesky": lambda xp, a, lower: abs(lower @ transposed(lower) - a).max(),
    "eigh": lambda xp, a, w, v: max(abs(a @ v - v * w[..., None, :]).max(), orthogonality(xp, v)),
    "eig": lambda xp, a, w, v: abs(a @ v - v * w[..., None, :]).max(),
    "svd": decomposed,
    "qr": decomposed,
}


def call(name):
    return lambda xp, *arrays: getattr(xp.linalg, name)(*arrays)


def routine(name, label, shapes, target, **more):
    return Case(
        f"{name}, {label}",
        call(name),
        shapes,
        target,
        "float64",
        residual=RESIDUALS.get(name),
        **more,
    )


CASES = [
    Case("a.T @ a, (16384, 4096)", lambda xp, a: a.T @ a, [(16384, 4096)], 1.8, "float64"),
    routine("solve", "8192²", [(8192, 8192), (8192, 1)], 0.95),
    routine("cholesky", "4096²", [(4096, 4096)], 0.95, prepare=definite),
    routine("eigh", "2048²", [(2048, 2048)], 0.95, prepare=symmetric),
    routine(
        "svd",
        "2048², well conditioned",
        [(2048, 2048)],
        3,
        prepare=lambda a: [a - 0.5 + 30 * np.eye(2048)],
    ),
    routine("qr", "(2^20, 32)", [(2**20, 32)], 3, traffic=2),
    Case("a @ b, 10^6 of 3x3", lambda xp, a, b: a @ b, [(MILLION, 3, 3)] * 2, 40, "float64", 3),
    Case(
        "a.mT @ b, 10^6 of 6x6",
        lambda xp, a, b: transposed(a) @ b,
        [(MILLION, 6, 6)] * 2,
        None,
        "float64",
        3,
    ),
    routine("inv", "10^6 of 3x3", [(MILLION, 3, 3)], 3, traffic=2),
    routine("det", "10^6 of 3x3", [(MILLION, 3, 3)], 3, traffic=10 / 9),
    routine("solve", "10^6 of 6x6", [(MILLION, 6, 6), (MILLION, 6, 1)], 8, traffic=4 / 3),
    routine("cholesky", "10^6 of 6x6", [(MILLION, 6, 6)], 8, traffic=2, prepare=definite),
    routine("eigh", "20,000 of 3x3", [(20_000, 3, 3)], 3, prepare=symmetric),
    routine("svd", "10^5 of 3x3", [(10**5, 3, 3)], 50),
    routine("qr", "2,000 of 6x6", [(2000, 6, 6)], 100),
    routine("svd", "16 of 128²", [(16, 128, 128)], 0.95),
    routine("eig", "100 of 8x8", [(100, 8, 8)], 0.95),
]
