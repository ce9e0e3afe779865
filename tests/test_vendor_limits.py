"""Inputs at the edges of what NVIDIA's libraries and DLPack take.

Limits that only gigabytes would reach are lowered, so that small arrays meet them.
"""

import numpy as np
import scipy.sparse

import gpulinalg as gl
from gpulinalg.scipy import sparse

from .support import sample


def test_a_sparse_matrix_may_have_more_entries_than_places():
    parts = sample(40), np.arange(40) % 2, [0, 20, 40]
    ours, theirs = (module.csr_array(parts, (2, 2)) for module in (sparse, scipy.sparse))
    assert ours.nnz == 40
    for x in (sample(2), sample((2, 3))):
        np.testing.assert_allclose((ours @ gl.give_cuda(x)).get(), theirs @ x)


def test_a_sparse_product_takes_views_at_any_offset():
    values, x = sample(41, "f4"), sample((21, 3), "f4")
    a = sparse.csr_array((gl.give_cuda(values)[1:], np.arange(40) % 20, [0, 20, 40]), (2, 20))
    found = a @ gl.give_cuda(x)[1:]
    np.testing.assert_allclose(found.get(), values[1:].reshape(2, 20) @ x[1:], atol=1e-5)


def test_a_sparse_product_takes_more_columns_than_a_grid_is_high():
    a, x = sample((2, 17)), sample((17, 2**16))
    found = sparse.csr_array(a) @ gl.give_cuda(x)
    np.testing.assert_allclose(found.get(), a @ x, atol=1e-12)


def test_sparse_indices_widen_before_the_entries_reach_32_bits(monkeypatch):
    monkeypatch.setattr("gpulinalg.scipy.sparse._pattern._SPARE_ENTRIES", 2**31 - 40)
    a, x = sample((2, 20)), sample(20)
    ours = sparse.csr_array(a)
    assert ours.indptr.dtype == np.int64
    np.testing.assert_allclose((ours @ gl.give_cuda(x)).get(), a @ x)
