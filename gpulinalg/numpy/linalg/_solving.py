"""Square systems, inverses and determinants."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.linalg import LinAlgError

from ..._core.array.array import Array, Container
from ..._core.array.results import converted, new_view, relayout
from ..._core.exchange.inputs import as_array
from ..._core.types import ArrayLike
from ..._ir.dtypes import DType, real_dtype
from ..._ir.layout import CACHE_SIZE, Layout, Shape, dense
from .._creation.filling import empty
from .._shapes.moving import moveaxis
from ._inputs import check_stack, matrices, result_dtype
from ._results import SlogdetResult
from ._routines.elimination import DET, INV, SLOGDET, SOLVE
from ._routines.runner import Routine, run


class _System(NamedTuple):
    """What `solve` must do to inputs of two given layouts, and the layout of its result."""

    #: The dtype that both inputs are cast to, if either needs it.
    cast: DType | None
    #: `b` as columns, for every matrix of the broadcast stack, if it is not that already.
    columns: Layout | None
    #: The axes of the stack along which one matrix serves several right-hand sides.
    shared: Shape
    result: Layout


def shared_axes(own: Shape, stack: Shape) -> Shape:
    """Return the axes along which a stack of shape `own` is broadcast to `stack`."""
    extra = len(stack) - len(own)
    return tuple(axis for axis, n in enumerate(stack) if axis < extra or n != own[axis - extra])


def solve_shared(
    routine: Routine, a: Array, b: Array, shared: Shape, variant: str = "", check: bool = True
) -> Array:
    """Solve with the `shared` axes of `b` folded into its columns, so `a` is factorised once."""
    folded = range(-1 - len(shared), -1)
    b = moveaxis(b, shared, folded)
    (x,) = run(routine, a, b.reshape(*a.shape[:-1], -1), variant, check)
    return moveaxis(x.reshape(b.shape), folded, shared)


@lru_cache(CACHE_SIZE)
def _system(a: Layout, b: Layout) -> _System:
    check_stack(a.shape, square=True)
    dtype = result_dtype(a.dtype, b.dtype)
    is_vector = len(b.shape) == 1
    shape, strides = ((*b.shape, 1), (*b.strides, 0)) if is_vector else (b.shape, b.strides)
    if not shape or shape[-2] != a.shape[-1]:
        raise ValueError(f"solve: b of shape {b.shape} does not fit a of shape {a.shape}")
    stack = np.broadcast_shapes(a.shape[:-2], shape[:-2])
    full = (*stack, *shape[-2:])
    steps = [0] * (len(full) - len(shape))
    steps += [0 if n == 1 else stride for n, stride in zip(shape, strides, strict=True)]
    return _System(
        None if a.dtype == b.dtype == dtype else dtype,
        None if full == b.shape else b.view(full, tuple(steps)),
        shared_axes(a.shape[:-2], stack),
        dense(full[:-1] if is_vector else full, dtype),
    )


def solve(a: ArrayLike, b: ArrayLike) -> Array:
    """Return `x` such that ``a @ x`` is `b`, which is one vector or a stack of matrices.

    >>> gl.solve_cuda([[2, 0], [0, 4]], [1, 1])
    array([0.5 , 0.25])
    """
    if isinstance(b, Container):
        return b._apply(solve, (a, b), {})
    a = a if isinstance(a, Array) else as_array(a)
    b = b if isinstance(b, Array) else as_array(b)
    cast, columns, shared, result = _system(a._layout, b._layout)
    if columns is not None:
        b = new_view(b, columns)
    if cast is not None:
        a, b = as_array(a, cast), as_array(b, cast)
    if not result.size:
        if all(b.shape[:-1]):
            run(INV, a)  # a singular matrix is an error even with no columns to solve for
        return empty(result.shape, result.dtype)
    if shared:
        x = solve_shared(SOLVE, a, b, shared)
        x = converted(x, dense(x.shape, x.dtype))
    else:
        (x,) = run(SOLVE, a, b)
    if x.shape == result.shape:
        return x
    relayout(x, result)
    return x


def inv(a: ArrayLike) -> Array:
    """Return the inverse of each matrix.

    >>> gl.inv_cuda([[2, 1], [2, 2]])
    array([[ 1. , -0.5],
           [-1. ,  1. ]])
    """
    if isinstance(a, Container):
        return a._apply(inv, (a,), {})
    a = matrices(a, True)
    return run(INV, a)[0] if a.size else empty(a.shape, a.dtype)


def det(a: ArrayLike) -> Array:
    """Return the determinant of each matrix.

    >>> print(gl.det_cuda([[0, 1], [1, 0]]))
    -1.0
    """
    a = matrices(a, True)
    return run(DET, a)[0] if a.size else _filled(a, 1, a.dtype)


def slogdet(a: ArrayLike) -> SlogdetResult:
    """Return each determinant's sign and the logarithm of its size, which does not overflow.

    >>> print(*gl.slogdet_cuda([[0, 1], [1, 0]]))
    -1.0 0.0
    """
    a = matrices(a, True)
    if a.size:
        return SlogdetResult._make(run(SLOGDET, a))
    return SlogdetResult._make([_filled(a, 1, a.dtype), _filled(a, 0, real_dtype(a.dtype))])


def _filled(a: Array, value: int, dtype: DType) -> Array:
    return converted(value, dense(a.shape[:-2], dtype, None, True))


def tensorsolve(a: ArrayLike, b: ArrayLike, axes: Iterable[int] | None = None) -> Array:
    """Return `x` such that ``tensordot(a, x, x.ndim)`` is `b`, once `axes` of `a` are moved last.

    >>> gl.tensorsolve_cuda([[[2, 0]], [[0, 4]]], [1, 1])
    array([[0.5 , 0.25]])
    """
    a, b = as_array(a), as_array(b)
    if axes is not None:
        last = list(dict.fromkeys(reversed(list(axes))))[::-1]
        if not all(axis in range(a.ndim) for axis in last):
            raise ValueError(f"axes must be from 0 to {a.ndim - 1}, not {axes}")
        a = a.transpose([axis for axis in range(a.ndim) if axis not in last] + last)
    shape = a.shape[b.ndim - a.ndim :]
    n = math.prod(shape)
    if a.size != n * n:
        raise LinAlgError(f"a of shape {a.shape} is not square for b of shape {b.shape}")
    return solve(a.reshape(n, n), b.ravel()).reshape(shape)


def tensorinv(a: ArrayLike, ind: int = 2) -> Array:
    """Return the inverse under ``tensordot``, taking the first `ind` axes as the rows.

    >>> gl.tensorinv_cuda([[[2, 0], [0, 4]]]).shape
    (2, 1, 2)
    """
    a = as_array(a)
    if ind <= 0:
        raise ValueError(f"ind must be positive, not {ind}")
    rows, columns = a.shape[:ind], a.shape[ind:]
    return inv(a.reshape(math.prod(columns), -1)).reshape(columns + rows)
