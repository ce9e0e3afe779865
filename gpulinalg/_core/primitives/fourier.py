"""Fourier transforms along any axes of any array, from the few layouts that a backend takes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..._backends import backend
from ..._backends.fft import Transform
from ..._ir.layout import CACHE_SIZE, Layout, copy_axes, dense
from ..._lazy.submit import submit
from ..array.array import Array
from ..array.results import computed, converted, copy_into, new_empty

_WHY = "it is the input of a Fourier transform"
# The most axes that cuFFT takes at once.
_MAX_RANK = 3


class Pass(NamedTuple):
    """An unnormalised transform of one axis, cut or padded to suit. See `Transform` for kinds."""

    kind: str
    axis: int
    length: int


class _Stage(NamedTuple):
    """Passes that run as one call, and the dense layouts that the call reads and writes."""

    #: None if every length is 1, so that the transform is a cast.
    transform: Transform | None
    source: Layout
    target: Layout


def _grouped(passes: Sequence[Pass]) -> list[list[Pass]]:
    """Join neighbours on different axes. "to_real" stays alone, so its input is easily mended."""
    groups: list[list[Pass]] = []
    for step in passes:
        taken = [other.axis for other in groups[-1]] if groups else []
        if 0 < len(taken) < _MAX_RANK and step.axis not in taken and step.kind != "to_real":
            groups[-1].append(step)
        else:
            groups.append([step])
    return groups


def _stage(layout: Layout, group: list[Pass]) -> _Stage:
    kind, first, n = group[0]
    dtype = np.result_type(layout.dtype, 1j)
    real = np.dtype(dtype.char.lower())
    if kind == "from_real" and n == 1:
        kind = "forward"
    lengths = {step.axis: step.length for step in group}
    whole = tuple(lengths.get(axis, size) for axis, size in enumerate(layout.shape))
    half = (*whole[:first], n // 2 + 1, *whole[first + 1 :])

    # The array's own order serves if it has the axes side by side at one end, the halved one last.
    order = copy_axes(layout)
    axes = [axis for axis in order if lengths.get(axis, 1) > 1]
    if kind == "from_real":
        axes.sort(key=lambda axis: axis == first)
    others = [axis for axis in order if axis not in axes]
    batch = math.prod(whole[axis] for axis in others)
    is_outermost = [axis for axis in order if whole[axis] > 1][: len(axes)] == axes
    outer, inner = (1, batch) if is_outermost else (batch, 1)
    order = (*axes, *others) if is_outermost else (*others, *axes)

    before, after = {
        "from_real": ((whole, real), (half, dtype)),
        "to_real": ((half, dtype), (whole, real)),
    }.get(kind, ((whole, dtype),) * 2)
    transform = Transform(kind, dtype, tuple(whole[axis] for axis in axes), outer, inner)
    return _Stage(transform if axes else None, dense(*before, order), dense(*after, order))


@lru_cache(CACHE_SIZE)
def _stages(layout: Layout, passes: tuple[Pass, ...]) -> list[_Stage]:
    stages = []
    for group in _grouped(passes):
        stages.append(_stage(layout, group))
        layout = stages[-1].target
    return stages


def lies_as(array: Array, layout: Layout) -> bool:
    return array.dtype == layout.dtype and array._layout.same_elements(layout)


def _fitted(array: Array, layout: Layout) -> Array:
    """Return a copy in `layout`, with each axis cut or padded with zeros at its end."""
    if array.shape == layout.shape:
        return converted(array, layout)
    shared = tuple(slice(min(pair)) for pair in zip(array.shape, layout.shape, strict=True))
    kept = array[shared]
    if kept.shape == layout.shape:
        return converted(kept, layout)
    padded = new_empty(layout)
    copy_into(padded, 0)
    copy_into(padded[shared], kept)
    return padded


def _run(stage: _Stage, array: Array, axis: int, is_ours: bool) -> Array:
    """`axis` is that of a "to_real" pass, and `is_ours` says whether `array` may be spoilt."""
    transform = stage.transform
    if not stage.target.size:
        return new_empty(stage.target)
    if transform is None:
        return _fitted(array if stage.target.dtype.kind == "c" else array.real, stage.target)
    spoils = transform.kind == "to_real"
    is_aligned = not array._offset % transform.dtype.itemsize
    if not (lies_as(array, stage.source) and is_aligned) or (spoils and not is_ours):
        array = _fitted(array, stage.source)
    if spoils:
        # NumPy ignores the imaginary parts that a real signal cannot have, and cuFFT does not.
        (n,) = transform.lengths
        ends = slice(1) if n % 2 else slice(None, None, n // 2)
        copy_into(array.imag[(slice(None),) * axis + (ends,)], 0)
    computed(array, _WHY)
    result = new_empty(stage.target)
    reads, writes = ([], [array, result]) if spoils else ([array], [result])
    submit(backend().fft.transform, transform, reads=reads, writes=writes)
    return result


def transformed(array: Array, passes: tuple[Pass, ...]) -> Array:
    """Return a new array, in whichever memory order was cheapest, after one or more passes."""
    for number, stage in enumerate(_stages(array._layout, passes)):
        array = _run(stage, array, passes[-1].axis, is_ours=number > 0)
    return array
