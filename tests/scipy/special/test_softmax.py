"""`logsumexp` and the other functions that are no ufuncs, against SciPy's."""

import itertools

import numpy as np
import pytest

import gpulinalg as gl
from gpulinalg.scipy import special
from tests.scipy.special.test_ufuncs import library
from tests.support import SOME_DTYPES, Batch, counted, sample

FUNCTIONS = ["logsumexp", "softmax", "log_softmax"]
CLOSE = {"ulps": 16, "scale": 8, "order": False, "signed_zeros": False}
ROWS = np.array([*itertools.product([-np.inf, -800, 0, 1, 1000, np.inf, np.nan], repeat=2)])
sweep = pytest.mark.only("cpu", "cuda")


def check(batch, name, *arrays, raises=None, **keywords):
    def call(xp, x, *weights):
        extra = {"b": weights[0]} if weights else {}
        return getattr(library(xp), name)(x, **extra, **keywords)

    batch.check(call, *arrays, note=f"{name} {keywords}", raises=raises, **CLOSE)


@sweep
@pytest.mark.parametrize("name", FUNCTIONS)
def test_dtypes_and_axes(name):
    with Batch() as batch:
        for dtype, axis in itertools.product(SOME_DTYPES, [None, 0, -1, (0, 2)]):
            if name == "logsumexp" or dtype.kind not in "bu":
                check(batch, name, sample((3, 5, 6), dtype), axis=axis)
        for x in (2.5, 3, [1, 2], np.float32(1), np.array(1.5), sample((4, 5)).T[::-1]):
            check(batch, name, x)
        check(batch, name, sample((3, 0)), axis=0)
        check(batch, name, sample(3), axis=1, raises=np.exceptions.AxisError)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_rows_that_are_huge_or_not_finite(name):
    with Batch() as batch:
        check(batch, name, ROWS, axis=1)
        check(batch, name, np.tile(ROWS, 4).astype("f4"), axis=1)


@sweep
@pytest.mark.parametrize("return_sign", [False, True])
def test_weights_and_signs(return_sign):
    with Batch() as batch:
        options = {"return_sign": return_sign}
        for dtype, keepdims in itertools.product(["f4", "f8", "c16", "i4"], [False, True]):
            a, b = sample((4, 6), dtype), sample(6, dtype, 1)
            check(batch, "logsumexp", a, b, axis=1, keepdims=keepdims, **options)
            check(batch, "logsumexp", a, keepdims=keepdims, **options)
            check(batch, "logsumexp", a[0], abs(sample((3, 1), "f4")), axis=0, **options)
            check(batch, "logsumexp", a, 2.0, **options)
            check(batch, "logsumexp", a.real[:, :0], axis=1, keepdims=keepdims, **options)
        # Where its result is not finite, SciPy sums with no shift, which 1000 and -800 defeat.
        rows = ROWS[~np.isin(ROWS, [1000, -800]).any(1)]
        for b in ([1.0, -1], [-2.0, 1], [-1.0, -1], [1.0, 2]):
            check(batch, "logsumexp", rows, np.array(b), axis=1, **options)
        check(batch, "logsumexp", np.array([np.inf, np.nan, 2]), [0, 0, 3], **options)
        check(batch, "logsumexp", np.array([1.0, 2]), [0, 0], **options)
        check(batch, "logsumexp", sample(3), sample(4), raises=ValueError, **options)


def test_a_small_term_beside_the_largest_keeps_its_digits():
    for weights in (None, [1, 1]):
        assert special.logsumexp([0, -40], b=weights).item() == pytest.approx(np.exp(-40), 1e-14, 0)


def test_weights_that_cancel_or_are_zero_hide_huge_terms():
    rows, weights = [[1000, 1000], [np.nan, np.inf]], [[1, -1], [0, 1]]
    assert special.logsumexp(rows, 1, weights).tolist() == [-np.inf, np.inf]


@sweep
def test_unsigned_integers_do_not_wrap_and_half_precision_does_not_overflow():
    np.testing.assert_allclose(special.softmax(np.uint32([0, 1])).get(), [0.26894142, 0.73105858])
    assert special.logsumexp(np.zeros(70_000, "f2")).item() == np.float16(np.log(70_000))


@sweep
@pytest.mark.parametrize("name", FUNCTIONS)
def test_rows_take_one_launch_and_no_wait(name):
    x = gl.give_cuda(sample((20_000, 8), "f4"))
    with counted() as change:
        gl.synchronize(getattr(special, name)(x * 2, axis=1))
    assert (change.launches, change.bytes_to_host) == (1, 0)


@sweep
def test_softplus_and_multigammaln():
    def multigammaln(xp, a, d):
        # Given float32, SciPy returns float64 but has added in float32.
        return library(xp).multigammaln(np.asarray(a, float) if xp is np else a, d)

    with Batch() as batch:
        for dtype in ("f4", "f8", "i8"):
            check(batch, "softplus", sample((2, 3), dtype))
            for d, shape in itertools.product([1, 3, 4], [(), (0,), (2, 3)]):
                batch.check(multigammaln, np.asarray(abs(sample(shape, dtype)) + 2), d, **CLOSE)
        check(batch, "softplus", ROWS)
        batch.check(multigammaln, np.array([np.nan, np.inf]), 2)
        for a, d in [(1.0, 3), (5.0, 1.5), (5.0, [1, 2]), (5.0, np.nan)]:
            batch.check(multigammaln, a, d, raises=ValueError)
