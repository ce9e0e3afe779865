"""Products of vectors and matrices."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache, partial
from types import EllipsisType
from typing import SupportsIndex, TypeAlias, TypeVar, cast

import numpy as np
from numpy.exceptions import AxisError

from ..._backends import backend
from ..._core.array.array import Array, Container
from ..._core.array.casts import warn_if_discarding
from ..._core.array.results import new_empty, relayout
from ..._core.array.routines import by_routine
from ..._core.array.templates import template
from ..._core.calls import ufuncs
from ..._core.calls.outputs import deliver, single_out
from ..._core.calls.products import fused_product, is_better_fused
from ..._core.calls.ufunc import loop_dtypes
from ..._core.exchange.inputs import as_array
from ..._core.primitives.matmul import multiply_stacks
from ..._core.types import ArrayLike, Casting, DTypeLike, HostArray, Order, Out
from ..._ir.dtypes import DType, device_dtype
from ..._ir.layout import (
    CACHE_SIZE,
    Layout,
    Shape,
    broadcast_shapes,
    broadcasts_to,
    dense,
    order_letter,
    plain_axes,
    result_axes,
)
from ..._settings import settings
from .._arguments import MISSING, never_scalar, normalize_axis_tuple

#: The ``axes`` of a generalised ufunc: the core axes of each input, and then of the result.
CoreAxes: TypeAlias = Sequence[SupportsIndex | tuple[SupportsIndex, ...]]
#: The dtypes of a ufunc's inputs and result, as a tuple or as text such as "dd->d".
Signature: TypeAlias = str | tuple[Hashable, ...] | None
#: A ufunc's ``out`` may come in a tuple, and ``...`` asks for a 0-d array in place of a scalar.
UfuncOut: TypeAlias = "Out | tuple[Out] | EllipsisType"
#: Takes two arrays and an ``out``, each with its core axes last.
Product: TypeAlias = "Callable[[Array, Array, Out], Array]"
_AnyArray = TypeVar("_AnyArray", bound=Array | HostArray)


def signature_of(dtype: DTypeLike | None, signature: Signature) -> Signature:
    """Return the ``dtype`` and ``signature`` arguments of a product as one signature."""
    if dtype is None:
        return signature
    if signature is not None:
        raise TypeError("cannot specify both 'signature' and 'dtype'")
    return None, None, device_dtype(dtype)


def moved_last(array: _AnyArray, axes: Shape) -> _AnyArray:
    """Return a device or host array with the given non-negative axes at the end."""
    order = [*(axis for axis in range(array.ndim) if axis not in axes), *axes]
    return array if order == sorted(order) else cast(_AnyArray, array.transpose(order))


def _core_axes(
    name: str, item: SupportsIndex | tuple[SupportsIndex, ...], count: int, ndim: int
) -> Shape:
    if ndim < count:
        raise ValueError(f"{name}: an operand has {ndim} dimensions, and needs {count}")
    if not isinstance(item, tuple) and not hasattr(item, "__index__"):
        raise TypeError(f"{name}: each item of axes must be a tuple or an integer, not {item!r}")
    axes = item if isinstance(item, tuple) else (item,)
    if len(axes) != count:
        raise AxisError(f"{name}: an operand has {count} core dimensions, but axes gives {item}")
    return normalize_axis_tuple(axes, ndim, "axes")


def along_axes(
    name: str,
    product: Product,
    counts: list[int],
    axes: CoreAxes,
    a: Array,
    b: Array,
    out: Out,
    order: str,
) -> Array:
    """Do a `product` that takes its core axes last, on operands that have them at `axes`.

    `counts` is the number of core axes of `a`, `b` and the result.
    """
    if not isinstance(axes, list):
        raise TypeError(f"{name}: axes must be a list, not {type(axes).__name__}")
    if len(axes) == 2 and name == "vecdot":
        axes = [*axes, ()]
    if len(axes) != 3:
        raise ValueError(f"{name}: axes needs an item for each input and for the output")
    a = moved_last(a, _core_axes(name, axes[0], counts[0], a.ndim))
    b = moved_last(b, _core_axes(name, axes[1], counts[1], b.ndim))
    if out is not None:
        product(a, b, moved_last(out, _core_axes(name, axes[2], counts[2], out.ndim)))
        return cast(Array, out)
    ndim = max(a.ndim - counts[0], b.ndim - counts[1]) + counts[2]
    core = _core_axes(name, axes[2], counts[2], ndim)
    result = product(a, b, None)
    if not core:
        return result
    places = [*(axis for axis in range(ndim) if axis not in core), *core]
    result = result.transpose([places.index(axis) for axis in range(ndim)])
    return result.astype(result.dtype, cast(Order, order), copy=False)


@lru_cache(CACHE_SIZE)
def _result_layout(
    a: Layout,
    b: Layout,
    out: tuple[Shape, DType] | None,
    signature: Signature,
    casting: Casting,
    order: Order,
) -> Layout:
    """Check a call of matmul, and return the layout of a new result."""
    letter = order_letter(order, "K")
    dtype = loop_dtypes(np.matmul, (a.dtype, b.dtype, out and out[1]), signature, casting)[2]
    if not a.shape or not b.shape:
        raise ValueError("matmul: an operand has no dimensions; use * to multiply by a scalar")
    if a.shape[-1] != b.shape[-2:][0]:
        raise ValueError(f"matmul: the inner dimensions of {a.shape} and {b.shape} do not match")
    stack = broadcast_shapes(a.shape[:-2], b.shape[:-2])
    core = a.shape[-2:-1] + b.shape[1:][-1:]
    shape = stack + core
    if out is not None:
        own_stack = out[0][: len(out[0]) - len(core)]
        if own_stack + core != out[0] or not broadcasts_to(stack, own_stack):
            raise ValueError(f"matmul: out has shape {out[0]}, but the product has {shape}")
    axes = plain_axes(len(shape), letter == "F")
    if letter == "K":
        stacks = [x.view(x.shape[:-2], x.strides[:-2]) for x in (a, b)]
        axes = result_axes(stack, stacks) + axes[len(stack) :]
    return dense(shape, dtype, axes)


def _leading_ones(a: Shape, b: Shape, ndim: int) -> int:
    """Return how many axes a product has beyond `ndim`, if they all have length 1, and else 0."""
    if max(len(a), len(b)) <= ndim:
        return 0
    shape = broadcast_shapes(a[:-2], b[:-2]) + a[-2:-1] + b[1:][-1:]
    missing = max(len(shape) - ndim, 0)
    return missing if shape[:missing] == (1,) * missing else 0


def _suits_routine(a: Layout, b: Layout, result: Layout) -> bool:
    is_plain = len(a.shape) <= 2 and len(b.shape) <= 2 and result.c_ordered
    return is_plain and result.dtype.char in "fdFD" and settings.matmul_precision != "split"


@template
def matmul(
    x1: ArrayLike,
    x2: ArrayLike,
    /,
    out: UfuncOut = None,
    *,
    axes: CoreAxes = MISSING,
    axis: SupportsIndex = MISSING,
    keepdims: bool = MISSING,
    casting: Casting = "same_kind",
    order: Order = "K",
    dtype: DTypeLike | None = None,
    subok: bool = True,
    signature: Signature = None,
) -> Array:
    """Return the matrix product, of vectors, matrices or stacks of them that broadcast.

    >>> gl.matmul_cuda([[1.0, 2.0], [3.0, 4.0]], [1.0, 1.0])
    array([3., 7.])
    """
    if out is ...:
        plain = partial(matmul, casting=casting, order=order, dtype=dtype, signature=signature)
        return never_scalar(plain(x1, x2, axes=axes, axis=axis, keepdims=keepdims))
    a, b, out = as_array(x1), as_array(x2), single_out(out)
    if dtype is not None:
        signature = signature_of(dtype, signature)
    if axis is not MISSING or keepdims is not MISSING:
        raise TypeError("matmul takes neither axis nor keepdims: use axes")
    if axes is not MISSING:
        left, right = (2 if x.ndim > 1 else 1 for x in (a, b))
        plain = partial(matmul, casting=casting, order=order, signature=signature)
        counts = [left, right, left + right - 2]
        return along_axes("matmul", plain, counts, axes, a, b, out, order_letter(order, "K"))
    if out is not None and not out.ndim and b.ndim > 1:
        b = b[..., None]  # NumPy takes an out with no axes to mean that both are stacks of vectors
    if out is not None and (missing := _leading_ones(a.shape, b.shape, out.ndim)):
        matmul(a, b, out[(None,) * missing], casting=casting, order=order, signature=signature)
        return cast(Array, out)
    given = None if out is None else (out.shape, out.dtype)
    x, y = a._layout, b._layout
    layout = _result_layout(x, y, given, signature, casting, order)
    if out is not None:
        warn_if_discarding(layout.dtype, out.dtype)
    if not x.dtype is y.dtype is layout.dtype:
        a, b = as_array(a, layout.dtype), as_array(b, layout.dtype)
    if out is None and (routines := backend().routines) and _suits_routine(x, y, layout):
        return by_routine(routines.matmul, a, b)
    if is_better_fused(x, y, layout):
        result = fused_product(a, b, layout if layout.shape else layout.like(layout.dtype))
        return result if out is None else deliver(result, out)
    result = out if isinstance(out, Array) else new_empty(layout)
    multiply_stacks(a, b, result, result is not out)
    if result is not out and not layout.shape:
        relayout(result, dense((), layout.dtype, None, True))
    return result if result is out or out is None else deliver(result, out)


@template
def dot(a: ArrayLike, b: ArrayLike, out: Out = None) -> Array:
    """Return the sum of products over the last axis of `a` and the second to last of `b`.

    >>> gl.dot_cuda([1, 2], [3, 4])
    np.int64(11)
    """
    for operand in (a, b):
        if isinstance(operand, Container) and out is None:
            return operand._apply(dot, (a, b), {})  # type: ignore[no-any-return]
    x, y, out = as_array(a), as_array(b), single_out(out)
    inner = max(y.ndim - 2, 0)
    if x.ndim and y.ndim:
        if x.shape[-1] != y.shape[inner]:
            raise ValueError(f"shapes {x.shape} and {y.shape} not aligned")
        shape = x.shape[:-1] + y.shape[:inner] + y.shape[inner + 1 :]
    else:
        shape = x.shape + y.shape
    if out is not None:
        dtype = np.result_type(x.dtype, y.dtype)
        if out.shape != shape or out.dtype != dtype or not out.flags.c_contiguous:
            raise ValueError(f"out for dot must be a C-ordered array of {dtype} and shape {shape}")
    if not x.ndim or not y.ndim:
        is_blas = x.ndim + y.ndim <= 2 and np.result_type(x.dtype, y.dtype).char in "fdFD"
        return ufuncs.multiply(x, y, out=out, order="C" if is_blas else "K")
    if y.ndim <= 2:
        return matmul(x, y, out, order="C")
    columns = y.transpose(inner, *range(inner), -1)
    columns = columns.reshape(y.shape[inner], math.prod(columns.shape[1:]))
    return deliver(matmul(x, columns, order="C").reshape(shape), out)
