"""Padding an array at the ends of its axes."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from ..._core.array.array import Array
from ..._core.array.moves import can_join, joined, shifted
from ..._core.array.results import converted, new_empty
from ..._core.array.templates import template
from ..._core.exchange.inputs import as_array
from ..._core.indexing.basic import assign, assignable
from ..._core.types import ArrayLike
from ..._ir.layout import Layout, broadcasts_to, copy_axes, dense
from .._arguments import left_in_place
from .._creation.ranges import linspace
from .._elementwise import arithmetic
from .._reductions import folding
from .._reductions.moments import mean
from .._shapes.moving import flip, moveaxis, on_axis, with_length
from .._shapes.reshaping import broadcast_to
from .._statistics.quantiles import median
from .repeating import resized_layout

#: How much goes before and after, for each axis.
Widths: TypeAlias = Sequence[Sequence[int]]
_PadWidth: TypeAlias = ArrayLike | dict[int, int | tuple[int, int]]
_PadMode: TypeAlias = Literal[
    "constant",
    "edge",
    "empty",
    "linear_ramp",
    "maximum",
    "mean",
    "median",
    "minimum",
    "reflect",
    "symmetric",
    "wrap",
]

_STATISTICS: dict[str, Callable[..., Array]] = {
    "maximum": folding.max,
    "minimum": folding.min,
    "mean": mean,
    "median": median,
}
#: The one keyword that each mode takes, if any.
_KEYWORDS = {
    **dict.fromkeys(["edge", "empty", "wrap"]),
    **dict.fromkeys(["reflect", "symmetric"], "reflect_type"),
    **dict.fromkeys(_STATISTICS, "stat_length"),
    "constant": "constant_values",
    "linear_ramp": "end_values",
}


class _Side(NamedTuple):
    """One end of one axis. Both views span the padding of earlier axes and not of later ones."""

    axis: int
    #: 0 before, 1 after.
    end: int
    #: The padding, ordered outwards from the original array.
    border: Array
    #: The original elements, ordered inwards from the padding.
    inside: Array


def _pairs(given: ArrayLike, ndim: int, name: str) -> list[tuple[Any, Any]]:
    """Return a value for each end of each axis."""
    if type(given) in (int, float):
        return [(np.asarray(given)[()],) * 2] * ndim
    values = left_in_place(given)
    if values.size == 1:
        return [(values.reshape(())[()],) * 2] * ndim
    if values.shape == (1, 2):
        values = values[0]
    if not broadcasts_to(values.shape, (ndim, 2)) and values.shape != (2,):
        raise ValueError(f"{name} of shape {values.shape} does not give a pair for {ndim} axes")
    rows = broadcast_to if isinstance(values, Array) else np.broadcast_to
    return [(row[0], row[1]) for row in rows(values, (ndim, 2))]


def _lengths(given: ArrayLike, ndim: int, name: str) -> Widths:
    pairs = [[round(n) for n in pair] for pair in _pairs(np.asarray(given), ndim, name)]
    if any(n < 0 for pair in pairs for n in pair):
        raise ValueError(f"{name} cannot be negative")
    return pairs


def _is_plain(given: object, ndim: int) -> bool:
    """Whether it is a pair of natural numbers for each axis already."""
    if not isinstance(given, list | tuple) or len(given) != ndim:
        return False
    pairs = all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in given)
    return pairs and all(type(n) is int and n >= 0 for pair in given for n in pair)


def _widths(pad_width: _PadWidth, ndim: int) -> Widths:
    if type(pad_width) is int and pad_width >= 0:
        return [(pad_width, pad_width)] * ndim
    if _is_plain(pad_width, ndim):
        return pad_width  # type: ignore[return-value]
    if isinstance(pad_width, dict):
        named, pad_width = pad_width, np.zeros((ndim, 2), int)
        for axis, width in named.items():
            pair = width if np.iterable(width) else (width, width)
            pad_width[axis] = [operator.index(n) for n in pair]
    if np.asarray(pad_width).dtype.kind != "i":
        raise TypeError("pad_width must be made of signed integers")
    return _lengths(pad_width, ndim, "pad_width")


def _between_constants(source: Array, widths: Widths, values: Any, layout: Layout) -> Array:
    """Join a border to each end of one axis after another, all pending."""
    order, result = copy_axes(layout), source
    for axis, (pair, ends) in enumerate(zip(widths, values, strict=True)):
        if any(pair):
            shapes = [with_length(result.shape, axis, width) for width in pair]
            before, after = (
                converted(assignable(value, (), layout.dtype), dense(shape, layout.dtype))
                for shape, value in zip(shapes, ends, strict=True)
            )
            shape = with_length(result.shape, axis, layout.shape[axis])
            result = joined([before, result, after], axis, dense(shape, layout.dtype, order))
    return converted(source, layout) if result is source else result


def _spans(result: Array, centre: tuple[slice, ...]) -> Iterator[tuple[int, Array]]:
    """Yield each axis, with the part of `result` that is filled once that axis is padded."""
    for axis in range(result.ndim):
        yield axis, result[(slice(None),) * (axis + 1) + centre[axis + 1 :]]


def _sides(result: Array, centre: tuple[slice, ...]) -> Iterator[_Side]:
    for axis, span in _spans(result, centre):
        inside, backwards = span[on_axis(axis, centre[axis])], on_axis(axis, slice(None, None, -1))
        yield _Side(axis, 0, span[on_axis(axis, slice(centre[axis].start))][backwards], inside)
        yield _Side(axis, 1, span[on_axis(axis, slice(centre[axis].stop, None))], inside[backwards])


def _ramp(side: _Side, end_value: ArrayLike) -> Array:
    width, edge = side.border.shape[side.axis], side.inside[on_axis(side.axis, 0)]
    ramp = linspace(end_value, edge, width, False, dtype=edge.dtype, axis=side.axis)
    return flip(ramp, side.axis)


def _statistic(side: _Side, mode: str, length: int | None) -> Array:
    sample = side.inside[on_axis(side.axis, slice(length))]
    value = _STATISTICS[mode](sample, axis=side.axis, keepdims=True)
    return arithmetic.round(value) if sample.dtype.kind in "iu" else value


def _reflect_oddly(span: Array, axis: int, inside: slice, skipped: int) -> None:
    """Grow the filled part by reflecting it about its ends, which nearly triples it each round."""
    line = moveaxis(span, axis, 0)
    start, stop = inside.start, inside.stop
    unit = stop - start - skipped
    if stop - start == 1:
        line[:start] = line[stop:] = line[start]
        return
    while start > 0 or stop < len(line):
        reach = (stop - start - skipped) // unit * unit
        before, after = min(reach, start), min(reach, len(line) - stop)
        filled = line[start:stop]
        line[start - before : start][::-1] = 2 * filled[:1] - filled[skipped:][:before]
        line[stop : stop + after] = 2 * filled[-1:] - filled[::-1][skipped:][:after]
        start, stop = start - before, stop + after


def _pad_by_function(
    result: Array, widths: Widths, function: Callable[..., object], kwargs: dict[str, Any]
) -> None:
    for axis, pair in enumerate(widths):
        lines = moveaxis(result, axis, -1)
        for index in np.ndindex(lines.shape[:-1]):
            function(lines[index], tuple(pair), axis, kwargs)


def _fill_borders(
    result: Array, centre: tuple[slice, ...], mode: str, kwargs: dict[str, Any]
) -> None:
    if mode in _STATISTICS:
        given = kwargs.get("stat_length")
        lengths = None if given is None else _lengths(given, result.ndim, "stat_length")
        if lengths and mode in ("maximum", "minimum") and not np.all(lengths):
            raise ValueError(f"a stat_length of 0 has no {mode}")
        for side in _sides(result, centre):
            if side.border.size:
                length = lengths[side.axis][side.end] if lengths else None
                assign(side.border, _statistic(side, mode, length))
    elif mode in ("constant", "linear_ramp"):
        name = str(_KEYWORDS[mode])
        values = _pairs(kwargs.get(name, 0), result.ndim, name)
        for side in _sides(result, centre):
            if side.border.size:
                value = values[side.axis][side.end]
                assign(side.border, value if mode == "constant" else _ramp(side, value))
    elif mode != "empty":
        for axis, span in _spans(result, centre):
            _reflect_oddly(span, axis, centre[axis], int(mode == "reflect"))


@template
def pad(
    array: ArrayLike,
    pad_width: _PadWidth,
    mode: _PadMode | Callable[..., object] = "constant",
    **kwargs: Any,
) -> Array:
    """Return a copy with `pad_width` more elements before and after each axis.

    The modes are "constant" (with `constant_values`), "edge", "wrap", "reflect" and "symmetric"
    (with `reflect_type`), "linear_ramp" (with `end_values`), "maximum", "minimum", "mean" and
    "median" (with `stat_length`), and "empty". A function is called on each line, which is slow.

    >>> gl.pad_cuda([1, 2, 3], (2, 1), "reflect")
    array([3, 2, 1, 2, 3, 2])
    """
    source = as_array(array)
    widths = _widths(pad_width, source.ndim)
    ends = list(zip(source.shape, widths, strict=True))
    layout = resized_layout(source, tuple(n + sum(pair) for n, pair in ends))
    if not callable(mode):
        if mode not in _KEYWORDS:
            raise ValueError(f"mode {mode!r} is not one of {', '.join(_KEYWORDS)}")
        if unknown := set(kwargs) - {_KEYWORDS[mode]}:
            raise ValueError(f"mode {mode!r} does not take {', '.join(sorted(unknown))}")
        if not source.size and mode != "constant":
            if mode != "empty" and any(not n and any(pair) for n, pair in ends):
                raise ValueError(f"mode {mode!r} cannot extend an empty axis")
            return new_empty(layout)
        reflection = kwargs.get("reflect_type", "even")
        if reflection not in ("even", "odd"):
            raise ValueError(f"reflect_type must be 'even' or 'odd', not {reflection!r}")
        if mode in ("edge", "wrap", "reflect", "symmetric") and reflection == "even":
            amounts = {axis: pair[0] for axis, pair in enumerate(widths) if any(pair)}
            return shifted(source, mode, amounts, layout)
        if mode == "constant" and source.size and can_join(3, layout):
            values = _pairs(kwargs.get("constant_values", 0), source.ndim, "constant_values")
            return _between_constants(source, widths, values, layout)
    result = new_empty(layout)
    centre = tuple(slice(pair[0], pair[0] + n) for n, pair in ends)
    if callable(mode):
        result.fill(0)
    assign(result[(*centre, ...)], source)
    if callable(mode):
        _pad_by_function(result, widths, mode, kwargs)
    else:
        _fill_borders(result, centre, mode, kwargs)
    return result
