"""Tensor and vector products."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from functools import partial
from typing import Protocol, SupportsIndex, TypeAlias, cast

import numpy as np

from ..._core.array.array import Array
from ..._core.array.casts import warn_if_discarding
from ..._core.array.results import bind, new_result
from ..._core.array.templates import template
from ..._core.calls import ufuncs
from ..._core.calls.outputs import single_out
from ..._core.calls.ufunc import loop_dtypes
from ..._core.exchange.inputs import as_array
from ..._core.indexing.gather import positions
from ..._core.types import ArrayLike, Casting, DTypeLike, Order, Out, ShapeLike
from ..._ir import ops
from ..._ir.dtypes import BOOL, DType, device_dtype
from ..._ir.layout import order_letter
from .._arguments import MISSING, never_scalar, normalize_axis_index
from .._indexing.taking import diagonal
from .._reductions import folding
from .contracting import contract, spare_labels
from .matrices import CoreAxes, Product, Signature, UfuncOut, along_axes, moved_last, signature_of

#: What `tensordot` sums over: a number of axes, or the axes of each of the two arrays.
SummedAxes: TypeAlias = int | Sequence[ShapeLike]

#: The labels of the core axes of each input and of the result.
_CORES: dict[np.ufunc, tuple[str, str, str]] = {
    np.vecdot: ("k", "k", ""),
    np.matvec: ("mk", "k", "m"),
    np.vecmat: ("k", "km", "m"),
}


class _VectorProduct(Protocol):
    """The signature of `vecdot`, `matvec` and `vecmat`."""

    def __call__(
        self,
        x1: ArrayLike,
        x2: ArrayLike,
        /,
        out: UfuncOut = None,
        *,
        axes: CoreAxes = ...,
        axis: SupportsIndex = ...,
        keepdims: bool = ...,
        casting: Casting = "same_kind",
        order: Order = "K",
        dtype: DTypeLike | None = None,
        subok: bool = True,
        signature: Signature = None,
    ) -> Array: ...


def _product_dtype(a: Array, b: Array) -> DType:
    return loop_dtypes(np.multiply, (a.dtype, b.dtype, None), None, "safe")[2]


def _conjugated(array: Array) -> Array:
    return array.conjugate() if array.dtype.kind == "c" else array


def _summed_over(a: Array, b: Array, a_axes: list[int], b_axes: list[int]) -> Array:
    """Contract the paired axes. The result has the other axes of `a`, then those of `b`."""
    if [a.shape[axis] for axis in a_axes] != [b.shape[axis] for axis in b_axes]:
        raise ValueError(
            f"shape mismatch for sum: axes {a_axes} of {a.shape} and axes {b_axes} of {b.shape}"
        )
    labels = spare_labels(a.ndim + b.ndim)
    left, right = labels[: a.ndim], list(labels[a.ndim :])
    for a_axis, b_axis in zip(a_axes, b_axes, strict=True):
        right[b_axis] = left[a_axis]
    output = "".join(label for label in labels if (label in left) != (label in right))
    return contract((a, b), (left, "".join(right)), output, _product_dtype(a, b), "C")


def _listed_axes(axes: ShapeLike, ndim: int) -> list[int]:
    listed = [normalize_axis_index(axis, ndim) for axis in (axes if np.iterable(axes) else [axes])]
    if len(set(listed)) < len(listed):
        raise ValueError(f"duplicate axes are not allowed in tensordot: {axes}")
    return listed


@template
def tensordot(a: ArrayLike, b: ArrayLike, axes: SummedAxes = 2) -> Array:
    """Sum products over two lists of axes, or the last `axes` of `a` and the first of `b`.

    >>> gl.tensordot_cuda([[1, 2], [3, 4]], [1, 10], ([0], [0]))
    array([31, 42])
    """
    x, y = as_array(a), as_array(b)
    x_axes, y_axes = axes if np.iterable(axes) else (range(-axes, 0), range(axes))
    return never_scalar(
        _summed_over(x, y, _listed_axes(x_axes, x.ndim), _listed_axes(y_axes, y.ndim))
    )


@template
def inner(a: ArrayLike, b: ArrayLike, /) -> Array:
    """Sum products over the last axis of each array.

    >>> gl.inner_cuda([[1, 2], [3, 4]], [1, 10])
    array([21, 43])
    """
    x, y = as_array(a), as_array(b)
    return _summed_over(x, y, [-1], [-1]) if x.ndim and y.ndim else ufuncs.multiply(x, y)


def _flat(a: ArrayLike) -> Array:
    array = as_array(a)
    return array if array.ndim == 1 else array.reshape(-1)


@template
def outer(a: ArrayLike, b: ArrayLike, out: Out = None) -> Array:
    """Return the matrix of products of each element of `a` with each element of `b`.

    >>> gl.outer_cuda([1, 2], [1, 10])
    array([[ 1, 10],
           [ 2, 20]])
    """
    return ufuncs.multiply(_flat(a)[:, None], _flat(b), out=out)


@template
def vdot(a: ArrayLike, b: ArrayLike, /) -> Array:
    """Return the dot product of two flattened arrays, conjugating the first.

    >>> gl.vdot_cuda([1j, 2], [1j, 3])
    np.complex128(7+0j)
    """
    x, y = as_array(a), as_array(b)
    if x.size != y.size:
        raise ValueError(f"vdot needs arrays of one size, not shapes {x.shape} and {y.shape}")
    labels = spare_labels(x.ndim)
    pair = _conjugated(x), y.reshape(x.shape)
    return contract(pair, (labels, labels), "", _product_dtype(x, y))


def _over_stacks(
    ufunc: np.ufunc,
    signature: Signature,
    casting: Casting,
    order: str,
    a: Array,
    b: Array,
    out: Out,
) -> Array:
    """Do a vector product whose core axes come last."""
    name, (left, right, core) = ufunc.__name__, _CORES[ufunc]
    kinds = a.dtype, b.dtype, None if out is None else out.dtype
    dtype = loop_dtypes(ufunc, kinds, signature, casting)[2]
    stacks = a.ndim - len(left), b.ndim - len(right)
    if min(stacks) < 0:
        raise ValueError(f"{name}: shapes {a.shape} and {b.shape} have too few dimensions")
    if a.shape[-1] != b.shape[stacks[1]]:
        raise ValueError(f"{name}: the inner dimensions of {a.shape} and {b.shape} do not match")
    if out is not None:
        if core and out.shape[-1:] != (a.shape[-2] if len(left) == 2 else b.shape[-1],):
            raise ValueError(f"{name}: out of shape {out.shape} does not fit {a.shape}, {b.shape}")
        stack = np.broadcast_shapes(a.shape[: stacks[0]], b.shape[: stacks[1]])
        missing = len(stack) + len(core) - out.ndim
        if missing > 0 and stack[:missing] == (1,) * missing:
            _over_stacks(ufunc, signature, casting, order, a, b, out[(None,) * missing])
            return cast(Array, out)
        warn_if_discarding(dtype, out.dtype)
    for array in (a, b):
        warn_if_discarding(array.dtype, dtype)
    if order == "A":
        order = "F" if a.flags.f_contiguous and b.flags.f_contiguous else "C"
    terms = spare_labels(stacks[0]) + left, spare_labels(stacks[1]) + right
    pair = a if ufunc is np.matvec else _conjugated(a), b
    return contract(pair, terms, spare_labels(max(stacks)) + core, dtype, order, out)


def _vector_product(ufunc: np.ufunc, doc: str) -> _VectorProduct:
    """Return the public function for one of the generalised ufuncs in `_CORES`."""
    name, counts = ufunc.__name__, [len(core) for core in _CORES[ufunc]]

    def product(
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
        if out is ...:
            plain = partial(product, casting=casting, order=order, dtype=dtype, signature=signature)
            return never_scalar(plain(x1, x2, axes=axes, axis=axis, keepdims=keepdims))
        a, b, out, letter = as_array(x1), as_array(x2), single_out(out), order_letter(order, "K")
        if counts[2] and (axis is not MISSING or keepdims is not MISSING):
            raise TypeError(f"{name} takes neither axis nor keepdims: use axes")
        if keepdims is not MISSING and not isinstance(keepdims, bool):
            raise TypeError(f"keepdims must be a bool, not {type(keepdims).__name__}")
        if axis is not MISSING and axes is not MISSING:
            raise TypeError("cannot specify both 'axis' and 'axes'")
        compute = partial(_over_stacks, ufunc, signature_of(dtype, signature), casting, letter)
        if axis is not MISSING:
            axes = [operator.index(axis)] * (3 if keepdims is True else 2)
        if keepdims is not True:
            if axes is MISSING:
                return compute(a, b, out)
            return along_axes(name, compute, counts, axes, a, b, out, letter)
        if axes is MISSING:
            axes = [-1, -1]
        if isinstance(axes, list) and len(axes) == 2:
            axes = [*axes, -1]
        return along_axes(name, partial(_keeping_axis, compute), [1, 1, 1], axes, a, b, out, letter)

    product.__name__ = product.__qualname__ = name
    product.__doc__ = doc
    return product


def _keeping_axis(compute: Product, a: Array, b: Array, out: Out) -> Array:
    if out is not None and out.shape[-1:] != (1,):
        raise ValueError("with keepdims, out must have length 1 along the summed axis")
    return compute(a, b, None if out is None else out[..., 0])[..., None]


vecdot = _vector_product(
    np.vecdot,
    """Return the dot products of two stacks of vectors, conjugating the first.

    >>> gl.vecdot_cuda([[1, 2], [3, 4]], [1, 10])
    array([21, 43])
    """,
)
matvec = _vector_product(
    np.matvec,
    """Return the products of a stack of matrices and a stack of vectors.

    >>> gl.matvec_cuda([[1, 2], [3, 4]], [1, 10])
    array([21, 43])
    """,
)
vecmat = _vector_product(
    np.vecmat,
    """Return the products of a stack of conjugated vectors and a stack of matrices.

    >>> gl.vecmat_cuda([1, 10], [[1, 2], [3, 4]])
    array([31, 42])
    """,
)


@template
def kron(a: ArrayLike, b: ArrayLike) -> Array:
    """Return the Kronecker product: a block for each element of `a`, holding it times `b`.

    >>> gl.kron_cuda([1, 10], [1, 2, 3])
    array([ 1,  2,  3, 10, 20, 30])
    """
    x, y = as_array(a), as_array(b)
    if not x.ndim or not y.ndim:
        return ufuncs.multiply(x, y)
    whole = slice(None)
    # The axes alternate: which block, then where in the block.
    blocks = ufuncs.multiply(x[(whole, None) * x.ndim], y[(None, whole) * y.ndim], order="C")
    lengths = blocks.shape
    return blocks.reshape([m * n for m, n in zip(lengths[::2], lengths[1::2], strict=True)])


def _components(array: Array, axis: int, dtype: DType) -> list[Array]:
    """Return each component, with a last axis of length 1."""
    vectors = array if axis == array.ndim - 1 else moved_last(array, (axis,))
    return [vectors[..., n : n + 1].astype(dtype, copy=False) for n in range(vectors.shape[-1])]


def _either(condition: Array, x: Array, y: Array) -> Array:
    """Do ``where`` without its promotion, for a result in C order."""
    dtype = x.dtype
    return new_result(*bind(ops.WHERE, (condition, x, y), (BOOL, dtype, dtype), dtype, "C"))


def _minor(u: list[Array], v: list[Array], i: int, j: int) -> Array:
    """Return ``u[i] * v[j] - u[j] * v[i]``, without a term whose component a 2-vector lacks."""
    if i >= len(u) or j >= len(v):
        return -(u[j] * v[i])
    return u[i] * v[j] if j >= len(u) or i >= len(v) else u[i] * v[j] - u[j] * v[i]


@template
def _cross(x: Array, y: Array, axisa: int, axisb: int) -> Array:
    dtype = device_dtype(np.promote_types(x.dtype, y.dtype))
    u, v = _components(x, axisa, dtype), _components(y, axisb, dtype)
    if x.shape[axisa] == y.shape[axisb] == 2:
        return _minor(u, v, 0, 1)
    # One expression over the whole result is one kernel, where writing each column would be three.
    place = positions(3)
    later = _either(place == 1, _minor(u, v, 2, 0), _minor(u, v, 0, 1))
    return _either(place == 0, _minor(u, v, 1, 2), later)


def cross(
    a: ArrayLike,
    b: ArrayLike,
    axisa: int = -1,
    axisb: int = -1,
    axisc: int = -1,
    axis: int | None = None,
) -> Array:
    """Return the cross products of two stacks of vectors.

    Vectors of 2 components are taken, with a warning, if the installed NumPy takes them.

    >>> gl.cross_cuda([1, 0, 0], [0, 1, 0])
    array([0, 0, 1])
    """
    x, y = as_array(a), as_array(b)
    if axis is not None:
        axisa = axisb = axisc = axis
    if not x.ndim or not y.ndim:
        raise ValueError("cross needs vectors, and an array has no dimensions")
    axisa, axisb = normalize_axis_index(axisa, x.ndim), normalize_axis_index(axisb, y.ndim)
    lengths = x.shape[axisa], y.shape[axisb]
    if not {2, 3}.issuperset(lengths):
        raise ValueError(f"cross needs vectors of 3 components, not {lengths[0]} and {lengths[1]}")
    if 2 in lengths:
        np.cross(np.zeros(lengths[0]), np.zeros(lengths[1]))  # warns or raises, by the version
    result = _cross(x, y, axisa, axisb)
    if lengths == (2, 2):
        return result[..., 0]
    last = result.ndim - 1
    axisc = normalize_axis_index(axisc, result.ndim)
    return result if axisc == last else result.transpose(*range(axisc), last, *range(axisc, last))


@template
def trace(
    a: ArrayLike,
    offset: SupportsIndex = 0,
    axis1: SupportsIndex = 0,
    axis2: SupportsIndex = 1,
    dtype: DTypeLike | None = None,
    out: Out = None,
) -> Array:
    """Return the sum along a diagonal of two of the axes.

    >>> gl.trace_cuda([[1, 2], [3, 4]])
    np.int64(5)
    """
    return folding.sum(diagonal(a, offset, axis1, axis2), -1, dtype, out)
