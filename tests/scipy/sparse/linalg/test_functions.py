"""Norms of sparse matrices, and the action of their exponential."""

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse
import scipy.sparse.linalg as theirs
from numpy.testing import assert_allclose

import gpulinalg as gl
from benchmarks.structures import poisson
from gpulinalg.scipy.sparse import linalg as ours
from tests.support import OLDER_SCIPY, counted, sample

broad = pytest.mark.only("cpu", "cuda")


def gappy(shape, dtype):
    return scipy.sparse.csr_array(sample(shape, dtype) * sample(shape, "?", 1))


def assert_close(mine, wanted):
    allowed = 1000 * np.finfo(wanted.dtype).eps * abs(wanted).max()
    assert_allclose(mine.get(), wanted, 0, allowed, strict=True)


@broad
@pytest.mark.parametrize("dtype", ["f4", "c16", "i8"])
def test_norms_are_scipys(dtype):
    a = scipy.sparse.coo_array(gappy((5, 4), dtype))
    cases = [(x, axis) for x in (None, "fro", 1, -1, 2, np.inf, -np.inf) for axis in (None, (1, 0))]
    cases += [(x, axis) for x in (None, 0, 1, 3, 0.5, np.inf, -np.inf) for axis in (0, -1)]
    for case in cases:
        mine = ours.norm(scipy.sparse.coo_matrix(a), *case).get()
        wanted, (order, axis) = theirs.norm(a, *case), case
        is_double = order != 0 if axis in (0, -1) else order not in (None, "fro", 2)
        if OLDER_SCIPY and is_double and dtype != "c16":
            wanted = wanted.astype("f8")
        assert_allclose(mine, wanted, 1e-5, err_msg=str(case), strict=True)


@broad
def test_norms_add_duplicates_first_and_refuse_bad_input():
    a = gl.give_cuda(scipy.sparse.csr_array(([3.0, -7, 3], [0, 0, 1], [0, 3])))
    assert (float(ours.norm(a)), float(ours.norm(a, 2)), a.nnz) == pytest.approx((5, 5, 3))
    for error, args in [
        (TypeError, (np.eye(2),)),
        (TypeError, (a, None, 0.5)),
        (ValueError, (a, 3)),
        (ValueError, (a, "fro", 0)),
        (ValueError, (a, None, 2)),
        (ValueError, (a, None, (0, -2))),
        (ValueError, (a, None, (0, 1, 1))),
        (NotImplementedError, (a, -2)),
    ]:
        with pytest.raises(error):
            ours.norm(*args)


@pytest.mark.parametrize(
    "dtypes", ["f8 f8", *(pytest.param(x, marks=broad) for x in ("f4 f4", "c16 i8", "i8 c8"))]
)
def test_the_exponential_times_vectors(dtypes):
    first, second = dtypes.split()
    a, b = gappy((7, 7), first), sample((7, 2), second)
    assert_close(ours.expm_multiply(a, b), theirs.expm_multiply(a, b))
    assert_close(ours.expm_multiply(a.toarray(), b[:, 0]), theirs.expm_multiply(a, b[:, 0]))


@broad
@pytest.mark.parametrize("times", [(0, 1, 4, True), (3, 3.1, 3, False), (1, -1, 2, True)])
def test_the_exponential_at_many_times(times):
    a, b = gappy((6, 6), "f8"), sample(6)
    wanted = np.array([scipy.linalg.expm(t * a.toarray()) @ b for t in np.linspace(*times)])
    assert_close(ours.expm_multiply(a, b, *times), wanted)


@broad
def test_the_exponential_of_an_operator_and_times_a_sparse_matrix():
    a, b = -3 * poisson((3, 2)), gappy((6, 2), "f8")
    wanted, operator = scipy.linalg.expm(a.toarray()) @ b, ours.aslinearoperator(a)
    found = ours.expm_multiply(a, scipy.sparse.csc_matrix(b))
    assert type(found) is gl.scipy.sparse.csc_matrix
    assert_close(found.toarray(), wanted)
    assert_close(ours.expm_multiply(operator, b.toarray(), traceA=a.trace()), wanted)
    with pytest.warns(UserWarning, match="Trace"):
        assert_close(ours.expm_multiply(operator, b.toarray()), wanted)


@broad
def test_the_steps_follow_the_frequencies_and_not_the_norm():
    with counted() as change:
        x = ours.expm_multiply(scipy.sparse.csr_array([[0, 1], [-900.0, 0]]), [1, 0])
    assert_close(x, np.array([np.cos(30), -30 * np.sin(30)]))
    assert change.launches < 1000 and change.bytes_to_host < 200


@broad
def test_bad_exponentials_are_refused():
    for message, args in [
        ("square", (np.ones((2, 3)), np.ones(3))),
        ("incompatible", (np.eye(2), np.ones(3))),
        ("two time points", (np.eye(2), np.ones(2), 0, 1, 1)),
        ("norm of A is nan", (np.full((2, 2), np.nan), np.ones(2))),
    ]:
        with pytest.raises(ValueError, match=message):
            ours.expm_multiply(*args)
