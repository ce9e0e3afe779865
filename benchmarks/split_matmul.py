"""Float32 products with ``matmul_precision="split"``, beside plain cuBLAS."""

import numpy as np

import gpulinalg as gl

from .libraries import OURS

#: The side, the distribution, and how many times plain cuBLAS's speed to reach. Terms of one sign
#: show the drift of the tensor cores' sums.
PRODUCTS = [
    (8192, "uniform", 1.6),
    (8192, "normal", 1.6),
    (4099, "normal", None),
    (3200, "normal", None),
]


def product_times(side, distribution, wrong):
    """Return the seconds and the errors of "split" and of "full", and note too large an error.

    An error is against a float64 product, relative to its largest value.
    """
    draw = getattr(np.random.default_rng(0), distribution)
    a, b = (OURS.give(draw(size=(side, side)).astype("f4")) for _ in range(2))
    exact = a.astype("f8") @ b.astype("f8")
    times, errors = [], []
    for precision in ("split", "full"):
        with gl.options(matmul_precision=precision):
            times.append(OURS.time(gl.matmul_cuda, a, b)[1])
            errors.append(float(abs(a @ b - exact).max() / abs(exact).max()))
    if not errors[0] <= 2 * errors[1]:
        wrong.append(f"the split product of {side}², {distribution}")
    return times, errors
