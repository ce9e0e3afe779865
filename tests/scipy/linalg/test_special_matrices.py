"""The matrices of a set pattern against SciPy's."""

import itertools

import numpy as np
import pytest
import scipy.linalg

import gpulinalg as gl
from gpulinalg.scipy import linalg
from tests.scipy.linalg import test_linalg
from tests.scipy.linalg.test_linalg import assert_close, broad, check
from tests.support import OLDER_SCIPY, counted, outcome, sample

pytestmark = [broad, test_linalg.pytestmark]
#: Each is given a vector, or a stack, and a second vector of 3.
CALLS = [
    "toeplitz(a)",
    "toeplitz(a, b)",
    "toeplitz(b, a[..., ::-1])",
    "circulant(a)",
    "hankel(a)",
    "hankel(b, a)",
    "companion(a)",
    "fiedler(a)",
    "fiedler_companion(a)",
    "leslie(a, b)",
    "diagsvd(a, 4, 6)",
    "diagsvd(a, 5, 4)",
    *(
        f"convolution_matrix(a, {n}, {mode!r})"
        for n in (1, 2, 5)
        for mode in ("full", "same", "valid")
    ),
]
#: The length that gives a matrix of no rows, for which SciPy 1.17 returns a vector.
NO_ROWS = {"fiedler(a)": 0, "fiedler_companion(a)": 1}


def check_either_way(call, *arrays):
    """Compare the values, or the errors, and return whether there were values."""
    theirs = outcome(call, scipy.linalg, *arrays)
    failed = isinstance(theirs, Exception)
    check(call, *arrays, ulps=4, raises=type(theirs) if failed else None)
    return not failed


@pytest.mark.parametrize("text", CALLS)
def test_matrices_of_vectors(text):
    call = eval(f"lambda la, a, b: la.{text}")
    for dtype, other in [("i1", "i1"), ("i2", "f4"), ("f4", "f4"), ("c16", "i8")]:
        for shape in [4, (2, 1, 4)]:
            check(call, sample(shape, dtype) + 10, sample(3, other, 1), ulps=4)
    lengths = [0, 1, 2, 3, 4, 7]
    if OLDER_SCIPY and text in NO_ROWS:
        lengths.remove(NO_ROWS[text])
    assert any([check_either_way(call, sample(n), sample(3)) for n in lengths])


def test_fiedler_matrices_of_no_rows_have_two_axes():
    for text, length in NO_ROWS.items():
        result = eval(f"linalg.{text}", {"linalg": linalg, "a": sample(length)})
        assert (result.shape, result.dtype) == ((0, 0), "f8")
    assert linalg.fiedler_companion(np.ones((2, 1))).shape == (2, 0, 0)


def test_results_are_new_and_in_c_order():
    a = gl.give_cuda(np.asfortranarray(sample((2, 4))))
    for text in CALLS:
        if "hankel" not in text:
            result = eval(f"la.{text}", {"la": linalg, "a": a, "b": a[:, 1:]})
            assert result.flags.writeable and not np.shares_memory(result, a), text
            assert result.flags.c_contiguous or text == "fiedler(a)", text


def test_odd_input():
    check(lambda la, a: [la.toeplitz(a), la.circulant(a), la.fiedler(a)], 3)
    check(lambda la, a: [la.toeplitz(a), la.hankel(a), la.leslie(a[:2], [0.5])], [-0.0, 2])
    check(lambda la, a: [la.toeplitz(a), la.hankel(a), la.diagsvd(a, 2, 3)], [True, False])
    for name in ("companion", "fiedler_companion"):
        check(lambda la, a, name=name: getattr(la, name)(a), [0, 1, 2], raises=ValueError)
    for arguments in [(0,), (2, "some")]:
        check(lambda la, a, x=arguments: la.convolution_matrix(a, *x), [1], raises=ValueError)
    with pytest.warns(FutureWarning, match="ravel"):
        linalg.hankel(np.ones((2, 2)))
    x = [np.inf, np.nan, 1]
    for text in ("toeplitz(x)", "diagsvd(x, 3, 4)", "leslie(x, x[:2])", "convolution_matrix(x, 2)"):
        ours, theirs = (eval(text, {**vars(la), "x": x}) for la in (linalg, scipy.linalg))
        np.testing.assert_array_equal(ours.get(), theirs)


@pytest.mark.parametrize(
    "text",
    ["hadamard(n)", "hadamard(n, 'f4')", "helmert(n)", "helmert(n, True)", "hilbert(n)"]
    + ["invhilbert(n)", "invhilbert(n, True)"]
    + [
        f"{name}(n, {kind!r}, {exact})"
        for name in ("pascal", "invpascal")
        for kind, exact in itertools.product(["symmetric", "lower", "upper"], [False, True])
    ],
)
def test_matrices_of_a_size(text):
    calls = [eval(f"lambda la, n={n}: la.{text}") for n in (0, 1, 2, 5, 8)]
    assert any([check_either_way(call) for call in calls])


def test_exact_matrices_leave_the_device_where_scipys_leave_64_bits():
    for name, last in [("pascal", 34), ("invpascal", 34), ("invhilbert", 14)]:
        for n in (last, last + 1):
            ours, theirs = (getattr(la, name)(n, exact=True) for la in (linalg, scipy.linalg))
            assert isinstance(ours, gl.Array) == (n == last)
            assert ours.dtype == theirs.dtype and ours.tolist() == theirs.tolist()
    signs = np.sign(linalg.invhilbert(210)[150, 150:152].get())
    assert np.isinf(linalg.invhilbert(210)[150, 150].get()) and signs.tolist() == [1, -1]
    check(lambda la: la.hadamard(2, bool), raises=TypeError)
    check(lambda la: la.pascal(3, "diagonal"), raises=ValueError)


def test_dft_is_accurate_at_any_size():
    for scale in (None, "sqrtn", "n"):
        for n in (0, 1, 6):
            check(lambda la, x=(n, scale): la.dft(*x))
    assert_close(linalg.dft(300), np.fft.fft(np.eye(300)), 8)
    check(lambda la: la.dft(3, "half"), raises=ValueError)


def test_a_pattern_fuses_with_its_use():
    with counted() as change:
        total = (linalg.hilbert(500) * linalg.helmert(500, True)).sum()
        gl.synchronize(total)
    assert change.launches == 1 and change.bytes_to_device == 0
