"""NVRTC compiles the kernels for bands, pivoted QR and bisection, whose text holds no length."""

import numpy as np
import pytest

from gpulinalg._codegen import lapack_kernels as kernels
from gpulinalg._ir.bands import Bands
from tests.codegen.test_nvrtc import assert_compiles

pytestmark = pytest.mark.only("cpu")
BANDS = [
    ("f8", 1, 1, "general"),
    ("f4", 0, 0, "general"),
    ("c16", 1, 1, "upper"),
    ("c8", 20, 3, "general"),
    ("f8", 9, 9, "lower"),
]


def sources(count, n):
    found = [kernels.sturm_kernel(count, n, 2)]
    found += [kernels.bisection_kernel(count, n, n, threads) for threads in (1, 1 << 40)]
    for dtype, *shape in BANDS:
        found += kernels.band_kernels(Bands(np.dtype(dtype), count, n, *shape), n)[:2]
    for dtype in map(np.dtype, ("f4", "c16")):
        found += kernels.pivoted_qr_kernels(dtype, count, 2 * n, n)
    return [kernel.source for kernel in found]


def test_they_compile_once_for_all_lengths():
    assert sources(3, 1000) == sources(77, 4321)
    assert_compiles(sources(3, 1000))
