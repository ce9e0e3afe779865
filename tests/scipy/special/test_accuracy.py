"""The kernels against mpmath, on a few of the points that the published table has many of."""

import numpy as np
import pytest

from benchmarks import special_accuracy as accuracy
from tests.support import BACKEND, quiet

pytestmark = pytest.mark.only("simulator", "cuda")

POINTS = 300 if BACKEND == "cuda" else 16
# In units in the last place. CUDA's own tgamma may be off by 10.
USUAL = 16
# In double precision, exp magnifies the rounding of these functions' large exponents.
LOOSER = {"beta": 2000, "erfi": 32, "dawsn": 32}


def assert_within(ulps, case, dtype):
    with quiet():
        arguments = accuracy.arguments_of(case, dtype, POINTS)
        (error,) = accuracy.worst_errors(case, arguments, accuracy.result_of(case, arguments).get())
    assert error <= ulps, f"{case.name} {case.where} in {dtype}"


@pytest.mark.parametrize("case", accuracy.REAL, ids=lambda case: case.name)
def test_real_functions(case):
    assert_within(USUAL, case, "f4")
    assert_within(LOOSER.get(case.name, USUAL), case, "f8")


@pytest.mark.parametrize("case", accuracy.INCOMPLETE, ids=lambda case: case.name)
def test_incomplete_functions(case):
    assert_within(1, case, "f4")
    assert_within(4000 if "1e-300" in case.where else 600, case, "f8")


@pytest.mark.parametrize("case", accuracy.COMPLEX, ids=lambda case: case.name)
def test_complex_functions(case):
    assert_within(1, case, "c8")
    assert_within(600, case, "c16")


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("name", ["logit", "rel_entr", "kl_div"])
def test_logarithms_of_quotients_at_the_ends_of_the_range(name, dtype):
    (case,), info = (x for x in accuracy.REAL if x.name == name), np.finfo(dtype)
    small = [info.smallest_subnormal, 0.9 * info.tiny, info.tiny, 3 * info.tiny, info.eps / 3]
    sizes = np.array([*small, 0.25, 0.5 - info.epsneg / 2, 0.5, 0.75, 1 - info.epsneg], dtype)
    if name == "logit":
        arguments = [sizes]
    else:
        sizes = np.array([*sizes, 1, 1.5, 2, 0.3 * info.max, 0.7 * info.max, info.max], dtype)
        arguments = [x.ravel() for x in np.meshgrid(sizes, sizes)]
    with quiet():
        (error,) = accuracy.worst_errors(case, arguments, accuracy.result_of(case, arguments).get())
    assert error <= USUAL


def test_the_measure_sees_wrong_results():
    (case,) = (x for x in accuracy.INCOMPLETE[:8] if x.name == "gammaincinv")
    arguments, exact = [np.ones(1), np.full(1, 0.5)], np.log([2])
    for wrong in (exact * (1 + 1e-12), exact * 99, exact * 0, exact * np.nan):
        assert accuracy.worst_errors(case, arguments, wrong) > 1000
