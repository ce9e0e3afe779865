"""SciPy's distances and transforms, and NumPy's windows, pieces and series."""

from importlib import import_module

import numpy as np

from .cases import Case

_SCIPY = {"gpulinalg.numpy": "gpulinalg.scipy", "cupy": "cupyx.scipy", "numpy": "scipy"}
# CuPy's sums over differences are made for this many pairs at a time.
_PAIRS = 2**24


def scipy_of(xp, module):
    return import_module(f"{_SCIPY[xp.__name__]}.{module}")


def blocks_of_distances(xp, a, b):
    """CuPy's own `cdist` needs RAPIDS, so it takes differences, a block of rows at a time."""
    rows = max(_PAIRS // len(b), 1)
    for start in range(0, len(a), rows):
        yield xp.sqrt(xp.square(a[start : start + rows, None] - b).sum(-1))


def cdist(xp, a, b):
    if xp.__name__ == "cupy":
        return xp.concatenate(list(blocks_of_distances(xp, a, b)))
    if xp.__name__ == "torch":
        return xp.cdist(a, b)
    return scipy_of(xp, "spatial.distance").cdist(a, b)


def nearest(xp, a, b):
    if xp.__name__ == "cupy":
        return xp.concatenate([block.argmin(1) for block in blocks_of_distances(xp, a, b)])
    return cdist(xp, a, b).argmin(1)


def pdist(xp, a):
    if xp.__name__ == "cupy":
        return cdist(xp, a, a)[xp.triu_indices(len(a), 1)]
    return (xp if xp.__name__ == "torch" else scipy_of(xp, "spatial.distance")).pdist(a)


def torch_dct(xp, a):
    """PyTorch has no cosine transform, so it takes the FFT of the even samples and then the odd."""
    n = a.shape[-1]
    turns = xp.exp(xp.arange(n, dtype=a.dtype, device=a.device) * (-0.5j * np.pi / n))
    return 2 * (xp.fft.fft(xp.cat([a[..., ::2], a[..., 1::2].flip(-1)], -1)) * turns).real


def chebval(xp, x):
    terms = 1 / np.arange(1.0, 13)
    if xp.__name__ in ("gpulinalg.numpy", "numpy"):
        return xp.polynomial.chebyshev.chebval(x, terms)
    total = before = 0.0  # neither peer has it
    for term in terms[:0:-1].tolist():
        total, before = 2 * x * total - before + term, total
    return x * total - before + float(terms[0])


def kaiser_error(xp, a, found):
    """CuPy's own window cannot be the reference, as it is computed in float32."""
    x, i0 = xp.arange(len(a)) / ((len(a) - 1) / 2) - 1, scipy_of(xp, "special").i0
    return abs(found - a * i0(8.5 * xp.sqrt(1 - x * x)) / float(np.i0(8.5))).max()


def apart(a, b):
    """The inputs are cut from one sequence, so some rows would be in both."""
    return a, 1 - b


SCIENTIFIC = [
    Case("nearest of 50,000 in 3-D", nearest, [(50_000, 3)] * 2, 5, "float64", prepare=apart),
    Case("nearest of 16,384 in 64-D", nearest, [(16384, 64)] * 2, None, "float64", prepare=apart),
    Case("cdist, (16384, 3)", cdist, [(16384, 3)] * 2, 0.9, "float64", 16384 / 3, prepare=apart),
    Case("cdist, (8192, 64)", cdist, [(8192, 64)] * 2, 0.9, "float64", 128, prepare=apart),
    Case("pdist, (16384, 3)", pdist, [(16384, 3)], 0.9, "float64", 8192 / 3),
    Case(
        "dct of rows, 8192²",
        lambda xp, a: scipy_of(xp, "fft").dct(a),
        [(8192, 8192)],
        0.9,
        traffic=2,
        torch=torch_dct,
    ),
    Case(
        "dctn, 8192²",
        lambda xp, a: scipy_of(xp, "fft").dctn(a),
        [(8192, 8192)],
        0.9,
        traffic=2,
        torch=lambda xp, a: torch_dct(xp, torch_dct(xp, a).T).T,
    ),
    Case(
        "times a Kaiser window, 2^26",
        lambda xp, a: a * xp.kaiser(len(a), 8.5),
        [(2**26,)],
        0.9,
        "float64",
        2,
        torch=lambda xp, a: (
            a * xp.kaiser_window(len(a), False, 8.5, dtype=a.dtype, device=a.device)
        ),
        residual=kaiser_error,
    ),
    Case(
        "piecewise constants, 2^26",
        lambda xp, a: xp.piecewise(a, [a < 0.25, a > 0.75], [1.0, 2.0, 3.0]),
        [(2**26,)],
        0.9,
        traffic=2,
        torch=lambda xp, a: xp.where(a > 0.75, 2.0, xp.where(a < 0.25, 1.0, 3.0)),
    ),
    Case("chebval, 12 terms, 2^26", chebval, [(2**26,)], 0.9, "float64", 2),
]
