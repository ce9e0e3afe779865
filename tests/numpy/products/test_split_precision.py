"""Float32 products from float16 ones. The least side is lowered, so that small matrices take it."""

import numpy as np
import pytest

import gpulinalg as gl
from gpulinalg._core.primitives import matmul, split_matmul
from tests.support import counted, memory_within, quiet, sample

M, K, N = 43, 603, 45
EPSILON = np.finfo(np.float32).eps


@pytest.fixture(autouse=True)
def outcomes(monkeypatch):
    """Yield a list of whether each product that was split was also accurate enough to keep."""
    found = []

    def noting(*arguments):
        found.append(split_matmul.multiply_split(*arguments))
        return found[-1]

    monkeypatch.setattr(split_matmul, "_LEAST_SIDE", 41)
    monkeypatch.setattr(split_matmul, "_LEAST_TERMS", 0)
    monkeypatch.setattr(matmul, "multiply_split", noting)
    with gl.options(matmul_precision="split"):
        yield found


def operands(k=K):
    return sample((M, k), "f4"), sample((k, N), "f4", 1)


def error(found, a, b):
    """Return the largest error in float32's epsilons, each against the sizes of its own terms."""
    a, b = a.astype("f8"), b.astype("f8")
    return np.max(abs(found - a @ b) / (abs(a) @ abs(b) + 1e-300)) / EPSILON


def test_the_error_is_at_most_twice_that_of_float32(outcomes):
    a, b = operands()
    in_order = (a[:, :, None] * b).cumsum(axis=1)[:, -1]
    assert error(gl.matmul_cuda(a, b).get(), a, b) <= 2 * error(in_order, a, b)
    assert outcomes == [True]


def test_a_long_sum_of_one_sign_does_not_drift(outcomes):
    a, b = map(abs, operands(4099))
    in_order = (a[:, :, None] * b).cumsum(axis=1)[:, -1]
    assert error(gl.matmul_cuda(a, b).get(), a, b) <= error(in_order, a, b)
    assert outcomes == [True]


def test_rows_and_columns_may_have_any_scale(outcomes):
    a, b = operands()
    a *= np.logspace(-30, 30, M, dtype="f4")[:, None]
    b *= np.logspace(6, -6, N, dtype="f4")
    a[7], b[:, 9] = 0, 0
    assert error(gl.matmul_cuda(a, b).get(), a, b) < 2
    assert outcomes == [True]


def test_subnormal_inputs_and_results_that_overflow_or_underflow(outcomes):
    a, b = (sample(x.shape, "i1", x.size).astype("f4") for x in operands())
    a[0], a[1], b[:, 2] = a[0] * 2.0**-149, a[1] * 2.0**124, b[:, 2] * 2.0**-4
    with quiet():
        wanted = (a.astype("f8") @ b).astype("f4")
    np.testing.assert_array_equal(gl.matmul_cuda(a, b).get(), wanted)
    assert outcomes == [True] and np.isinf(wanted).any()


def test_a_few_tiny_numbers_do_not_stop_it(outcomes):
    a, b = operands()
    a[3, ::50], b[::70, 4] = 1e-20, -1e-40
    assert error(gl.matmul_cuda(a, b).get(), a, b) < 2
    assert outcomes == [True]


@pytest.mark.parametrize("decades", [1, 3, 4, 5, 6, 8, 18])
def test_the_summed_axis_may_be_badly_scaled_too(decades):
    (a, b), scales = operands(), np.logspace(-decades, decades, K, dtype="f4")
    a, b = a * scales, b / scales[:, None]
    assert error(gl.matmul_cuda(a, b).get(), a, b) < 2


@pytest.mark.parametrize("is_transposed", [False, True])
def test_a_tiny_number_that_decides_a_result_is_kept(outcomes, is_transposed):
    a, b = operands()[0], np.eye(K, N, dtype="f4")
    a[5, 6] = 1.2345678e-12
    found = gl.matmul_cuda(b.T.copy(), a.T.copy()).T if is_transposed else gl.matmul_cuda(a, b)
    np.testing.assert_array_equal(found.get(), a[:, :N])
    assert outcomes == [False]


@pytest.mark.parametrize("value", [np.inf, -np.inf, np.nan])
@pytest.mark.parametrize("side", [0, 1])
def test_infinities_and_nan_go_where_numpys_do(value, side):
    a, b = operands()
    a[:4, 7], b[7, :4] = 0, 0
    (a[9], b[:, 9])[side][7] = value
    with quiet():
        np.testing.assert_allclose(gl.matmul_cuda(a, b).get(), a @ b, atol=1e-3)


FORMS = {
    "transposed": lambda xp, a, b: b[0].T @ a[0].T,
    "stacks": lambda xp, a, b: a @ b,
    "one on the left": lambda xp, a, b: a[0] @ b,
    "one on the right": lambda xp, a, b: a[:, 1:] @ b[1],
    "both broadcast": lambda xp, a, b: xp.matmul(a[0], b[0], out=xp.zeros((2, M, N), "f4")),
    "strided": lambda xp, a, b: a[1, ::-1, ::2] @ b[1, ::2],
    "out": lambda xp, a, b: xp.matmul(a[0], b[0], out=xp.ones((N + 1, M + 2), "f4").T[2:, 1:]).base,
    "overlapping": lambda xp, a, b: xp.matmul(a[0], b[0], out=a[0, :, :N]).base,
    "einsum": lambda xp, a, b: xp.einsum("ik,kj", a[0], b[0]),
}


@pytest.mark.only("cpu", "cuda")
@pytest.mark.parametrize("lazy", [True, False])
@pytest.mark.parametrize("name", FORMS)
def test_each_form_of_product(outcomes, name, lazy):
    a, b = sample((2, M, K), "f4"), sample((2, K, N), "f4", 1)
    with gl.options(lazy=lazy):
        found = FORMS[name](gl.numpy, gl.give_cuda(a), gl.give_cuda(b)).get()
    np.testing.assert_allclose(found, FORMS[name](np, a, b), atol=2e-4, strict=True)
    assert outcomes == [True]


def test_a_stack_against_one_matrix(outcomes):
    a, b = operands()[0], sample((2, K, N), "f4")
    assert error(gl.matmul_cuda(a, b).get(), a, b) < 2
    assert outcomes == [True]


def test_other_dtypes_small_products_and_the_default_are_not_split(outcomes):
    a, b = operands()
    for dtype in ("f2", "f8", "c8"):
        gl.matmul_cuda(a, b, dtype=dtype)
    gl.matmul_cuda(a[:40], b)
    with gl.options(matmul_precision="full"):
        gl.matmul_cuda(a, b)
    assert not outcomes


@pytest.mark.only("cpu", "cuda")
def test_it_takes_few_launches_and_the_memory_of_its_arrays_once_more(outcomes):
    a, b = (gl.give_cuda(sample((512, 512), "f4", seed)) for seed in range(2))
    with counted() as change, memory_within(int(4.1 * a.nbytes)):
        gl.synchronize(a @ b)
    assert outcomes == [True] and change.launches <= 11
