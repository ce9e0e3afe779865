"""SciPy's rules for the dtypes, lengths, axes and norms of a transform."""

from __future__ import annotations

import operator
from typing import SupportsIndex, TypeAlias

import numpy as np

from ..._core.array.array import Array
from ..._core.array.results import converted
from ..._core.exchange.inputs import as_array
from ..._core.primitives.fourier import lies_as
from ..._core.types import ArrayLike, ShapeLike
from ..._ir.dtypes import FLOAT16, FLOAT32, FLOAT64
from ..._ir.layout import dense
from ...numpy._arguments import normalize_axis_index, normalize_axis_tuple

#: The length of the transform along each axis, in the order that they were named.
Lengths: TypeAlias = dict[int, int]


def signal(x: ArrayLike) -> Array:
    """Return `x` on the device, in single or double precision."""
    array = as_array(x)
    if array.dtype.kind not in "biufc":
        raise TypeError(f"a transform needs numbers, not {array.dtype}")
    if array.dtype == FLOAT16:
        return array.astype(FLOAT32)
    return array if array.dtype.kind in "fc" else array.astype(FLOAT64)


def check_options(workers: int | None, plan: object = None) -> None:
    if plan is not None:
        raise NotImplementedError("plan must be None: plans are made and kept automatically")
    if workers == 0:
        raise ValueError("workers must not be zero")


def _checked(lengths: Lengths) -> Lengths:
    if any(n < 1 for n in lengths.values()):
        raise ValueError(f"invalid number of data points ({list(lengths.values())}) specified")
    return lengths


def one_axis(array: Array, n: int | None, axis: SupportsIndex, is_half: bool = False) -> Lengths:
    """`is_half` says that the array holds half of a spectrum, and `n` is the whole length."""
    axis = normalize_axis_index(axis, array.ndim)
    if n is None:
        n = 2 * (array.shape[axis] - 1) if is_half else array.shape[axis]
    return _checked({axis: operator.index(n)})


def _integers(given: ShapeLike, name: str) -> list[int]:
    try:
        return [operator.index(x) for x in (given if np.iterable(given) else [given])]
    except TypeError as error:
        raise ValueError(f"{name} must be an integer or several, not {given!r}") from error


def several_axes(
    array: Array, s: ShapeLike | None, axes: ShapeLike | None, is_half: bool = False
) -> Lengths:
    """Do `one_axis` for each. `is_half` applies to the last, if there is no `s`."""
    sizes = None if s is None else _integers(s, "s")
    count = array.ndim if sizes is None else len(sizes)
    named = range(-count, 0) if axes is None else _integers(axes, "axes")
    chosen = normalize_axis_tuple(named, array.ndim, "axes")
    if sizes is not None and chosen and len(sizes) != len(chosen):
        raise ValueError(f"s has {len(sizes)} lengths, but there are {len(chosen)} axes")
    pairs = zip(chosen, sizes or [-1] * len(chosen), strict=False)
    lengths = _checked({axis: array.shape[axis] if n == -1 else n for axis, n in pairs})
    if is_half and sizes is None and chosen:
        lengths[chosen[-1]] = max(2 * (lengths[chosen[-1]] - 1), 1)
    return lengths


def in_c_order(result: Array) -> Array:
    """Return a new array's values in SciPy's layout. The copy is pending, so it fuses with its use."""
    layout = dense(result.shape, result.dtype)
    return result if lies_as(result, layout) else converted(result, layout)
