"""Matrices of a set pattern. Most are expressions of their indices, so they fuse."""

from __future__ import annotations

import math
import operator
import warnings
from typing import SupportsIndex

import numpy as np
from numpy.typing import DTypeLike

from ..._core.array.array import Array
from ..._core.array.results import converted
from ..._core.calls import ufuncs
from ..._core.exchange.inputs import as_array
from ..._core.indexing.gather import positions, take_valid
from ..._core.types import ArrayLike
from ..._ir.layout import Shape, dense
from ...numpy._creation.filling import empty, zeros, zeros_like
from ...numpy._elementwise.selecting import where
from ...numpy._rearranging.padding import pad
from ...numpy._shapes.joining import concatenate
from ...numpy._shapes.moving import atleast_1d, atleast_2d, sliding_window_view
from ...numpy._shapes.reshaping import broadcast_to
from ...numpy.linalg._routines.columns import below_diagonal


def _stack_of(*vectors: Array) -> Shape:
    return np.broadcast_shapes(*(x.shape[:-1] for x in vectors))


def _joined(*vectors: Array) -> Array:
    return concatenate([broadcast_to(x, _stack_of(*vectors) + x.shape[-1:]) for x in vectors], -1)


def _padded(vectors: Array, before: int, after: int) -> Array:
    return pad(vectors, [*[(0, 0)] * (vectors.ndim - 1), (before, after)])


def _windows(values: Array, m: int, n: int, flipped: bool = False) -> Array:
    """Return the matrices of ``values[i + j]``, or with `flipped`, of ``values[m - 1 - i + j]``."""
    layout = dense((*values.shape[:-1], m, n), values.dtype)
    if not layout.size:
        return empty(layout.shape, layout.dtype)
    return converted(sliding_window_view(values, n, -1)[..., :: -1 if flipped else 1, :], layout)


def block_diag(*arrs: ArrayLike) -> Array:
    """Return a matrix with the given blocks along its diagonal. A vector is a block of one row.

    >>> gl.scipy.linalg.block_diag([1, 2], 3)
    array([[1, 2, 0],
           [0, 0, 3]])
    """
    blocks = [atleast_2d(block) for block in arrs] or [atleast_2d([])]
    stack = np.broadcast_shapes(*(block.shape[:-2] for block in blocks))
    shape = [sum(block.shape[axis] for block in blocks) for axis in (-2, -1)]
    result = zeros((*stack, *shape), np.result_type(*{block.dtype for block in blocks}))
    row = column = 0
    for block in blocks:
        m, n = block.shape[-2:]
        result[..., row : row + m, column : column + n] = block
        row, column = row + m, column + n
    return result


def toeplitz(c: ArrayLike, r: ArrayLike | None = None) -> Array:
    """Return the matrix of constant diagonals with first column `c`, and first row `r` after that.

    The default `r` is the conjugate of `c`.

    >>> gl.scipy.linalg.toeplitz([1, 2], [0, 3, 4])
    array([[1, 3, 4],
           [2, 1, 3]])
    """
    c = atleast_1d(c)
    r = c.conj() if r is None else atleast_1d(r)
    return _windows(_joined(c[..., ::-1], r[..., 1:]), c.shape[-1], r.shape[-1], flipped=True)


def circulant(c: ArrayLike) -> Array:
    """Return the matrix whose columns are `c`, each rolled down one place from the last.

    >>> gl.scipy.linalg.circulant([1, 2, 3])[0]
    array([1, 3, 2])
    """
    c = atleast_1d(c)
    return _windows(_joined(c[..., ::-1], c[..., :0:-1]), c.shape[-1], c.shape[-1], flipped=True)


def hankel(c: ArrayLike, r: ArrayLike | None = None) -> Array:
    """Return the matrix of constant anti-diagonals with first column `c`, and last row `r` after that.

    The default `r` is zeros. As in SciPy 1.17, this one function flattens a stack, with a warning.

    >>> gl.scipy.linalg.hankel([1, 2], [0, 3, 4])
    array([[1, 2, 3],
           [2, 3, 4]])
    """
    c = as_array(c)
    r = zeros_like(c) if r is None else as_array(r)
    if c.ndim > 1 or r.ndim > 1:
        message = "hankel flattens c and r, which SciPy 1.19 will take as stacks: ravel them first"
        warnings.warn(message, FutureWarning, stacklevel=2)
        c, r = c.ravel(), r.ravel()
    if not (c.ndim and r.ndim):
        raise (ValueError if r.ndim else IndexError)("c and r must be vectors, not single numbers")
    return _windows(_joined(c, r[1:]), len(c), len(r))


def convolution_matrix(a: ArrayLike, n: SupportsIndex, mode: str = "full") -> Array:
    """Return the matrix whose product with a vector `v` of `n` is ``convolve(a, v, mode)``.

    >>> gl.scipy.linalg.convolution_matrix([1, -1], 3, "valid")
    array([[-1,  1,  0],
           [ 0, -1,  1]])
    """
    a, n = as_array(a), operator.index(n)
    if n <= 0:
        raise ValueError(f"n must be positive, not {n}")
    if not (a.ndim and a.shape[-1]):
        raise ValueError(f"a must have at least one element in its last axis, not shape {a.shape}")
    if mode not in ("full", "valid", "same"):
        raise ValueError(f"mode must be 'full', 'valid' or 'same', not {mode!r}")
    spare = min(n, a.shape[-1]) - 1
    ends = {"full": (0, 0), "valid": (spare, spare), "same": (spare // 2, spare - spare // 2)}
    top, bottom = ends[mode]
    values = _padded(a[..., ::-1], n - 1 - bottom, n - 1 - top)
    return _windows(values, values.shape[-1] - n + 1, n, flipped=True)


def leslie(f: ArrayLike, s: ArrayLike) -> Array:
    """Return the matrix with the fecundities `f` in its first row, and survivals `s` on the subdiagonal.

    >>> gl.scipy.linalg.leslie([1, 2], [3])
    array([[1, 2],
           [3, 0]])
    """
    f, s = atleast_1d(f), atleast_1d(s)
    n = f.shape[-1]
    if n < 2 or s.shape[-1] != n - 1:
        raise ValueError(
            f"f ({n}) must have one more element than s ({s.shape[-1]}), and at least 2"
        )
    rest = where(below_diagonal(n, n) == 1, _padded(s, 0, 1)[..., None, :], s.dtype.type(0))
    return where(positions(n)[:, None] == 0, f[..., None, :], rest).copy()


def _monic(a: Array) -> Array:
    """Return the negated coefficients after the first, over the first. It waits to check that."""
    if not a[..., 0].all():
        raise ValueError("the first coefficient of a polynomial must not be zero")
    return -(a[..., 1:] / (1.0 * a[..., :1]))


def companion(a: ArrayLike) -> Array:
    """Return the matrix whose eigenvalues are the roots of the polynomial `a`, highest power first.

    >>> gl.scipy.linalg.companion([2, -6, 4])
    array([[ 3., -2.],
           [ 1.,  0.]])
    """
    a = atleast_1d(a)
    n = a.shape[-1] - 1
    if n < 1:
        raise ValueError(f"a must have at least 2 coefficients, not {n + 1}")
    is_first = positions(n)[:, None] == 0
    return where(is_first, _monic(a)[..., None, :], below_diagonal(n, n) == 1).copy()


def fiedler_companion(a: ArrayLike) -> Array:
    """Return a matrix with five diagonals and the eigenvalues of ``companion(a)``.

    >>> gl.scipy.linalg.fiedler_companion([1, -6, 11, -6])
    array([[  6., -11.,   1.],
           [  1.,   0.,   0.],
           [  0.,   6.,   0.]])
    """
    a = atleast_1d(a)
    n = a.shape[-1] - 1
    if n < 1:
        return empty((*a.shape[:-1], *[0] * (n + 2)), a.dtype)  # SciPy's shapes: (0, 0) or (0,)
    if n == 1:
        return -(a[..., 1:] / a[..., :1])[..., None]
    row, column = positions(n)[:, None], positions(n)
    step, is_even = column - row, row % 2 == 0
    # An even row has its coefficients on either side of the diagonal, and a 1 after them.
    has_coefficient = is_even & ((abs(step) == 1) | (row + column == 0))
    has_one = where(is_even, step == 2, column == ufuncs.maximum(row - 2, 0))
    coefficients = take_valid(_monic(a), ufuncs.maximum(row, column), -1)
    return where(has_coefficient, coefficients, has_one).copy()


def fiedler(a: ArrayLike) -> Array:
    """Return the matrix of ``abs(a[i] - a[j])``.

    >>> gl.scipy.linalg.fiedler([1, 4])
    array([[0, 3],
           [3, 0]])
    """
    a = atleast_1d(a)
    if a.ndim == 1 and a.size < 2:  # SciPy gives float64 for these
        return zeros((a.size, a.size))
    return abs(a[..., None] - a[..., None, :])


def diagsvd(s: ArrayLike, M: SupportsIndex, N: SupportsIndex) -> Array:
    """Return the matrix of `M` rows and `N` columns with the singular values `s` on its diagonal.

    >>> gl.scipy.linalg.diagsvd([3], 1, 2)
    array([[3, 0]])
    """
    s, m, n = as_array(s), operator.index(M), operator.index(N)
    if s.shape[-1:] != (min(m, n),):
        raise ValueError(f"s of shape {s.shape} does not fit a matrix of shape {(m, n)}")
    values = s[..., None] if m <= n else s[..., None, :]
    return where(below_diagonal(m, n) == 0, values, s.dtype.type(0)).copy()


def hadamard(n: int, dtype: DTypeLike = int) -> Array:
    """Return Sylvester's matrix of ±1 with orthogonal rows. `n` must be a power of 2.

    >>> gl.scipy.linalg.hadamard(2)
    array([[ 1,  1],
           [ 1, -1]])
    """
    if n < 1 or n != int(n) or int(n).bit_count() != 1:
        raise ValueError(f"n must be a positive power of 2, not {n}")
    if n > 1 and np.dtype(dtype).kind == "b":
        raise TypeError("dtype must be able to hold -1, which bool cannot")
    index = positions(int(n))
    return where(ufuncs.bitwise_count(index[:, None] & index) & 1, -1, 1).astype(dtype)


def helmert(n: SupportsIndex, full: bool = False) -> Array:
    """Return `n` - 1 orthonormal rows that each sum to zero, after a constant row if `full`.

    >>> gl.scipy.linalg.helmert(2)
    array([[ 0.70710678, -0.70710678]])
    """
    n = operator.index(n)
    if n < 1:
        raise (ValueError if n else IndexError)(f"n must be positive, not {n}")
    row, column = positions(n)[0 if full else 1 :, None], positions(n)
    weights = where((column < row) | (row == 0), 1, where(column == row, -row, 0))
    return weights / ufuncs.sqrt(where(row == 0, n, row * (row + 1)))


def hilbert(n: SupportsIndex) -> Array:
    """Return the matrix of ``1 / (i + j + 1)``.

    >>> gl.scipy.linalg.hilbert(2)[0]
    array([1. , 0.5])
    """
    index = positions(max(operator.index(n), 0))
    return 1 / (index[:, None] + index + 1)


def dft(n: SupportsIndex, scale: str | None = None) -> Array:
    """Return the matrix of the discrete Fourier transform, divided by "sqrtn" or "n" if `scale` says.

    >>> gl.scipy.linalg.dft(2, "n").real
    array([[ 0.5,  0.5],
           [ 0.5, -0.5]])
    """
    if scale not in (None, "sqrtn", "n"):
        raise ValueError(f"scale must be None, 'sqrtn' or 'n', not {scale!r}")
    n = max(operator.index(n), 0)
    index, divisor = positions(n), {None: 1, "sqrtn": math.sqrt(n), "n": n}[scale]
    # Whole turns are taken off in integers, so a large matrix is as accurate as a small one.
    roots = ufuncs.exp(-2j * math.pi * index / n) / divisor
    return take_valid(roots, index[:, None] * index % n, 0)
