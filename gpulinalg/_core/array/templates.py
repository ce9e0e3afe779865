"""Records a function of many lazy calls as one, since each call costs host time."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from ..._ir.layout import CACHE_SIZE, Layout
from ..._ir.step import Step
from ..._lazy.sketch import placeholder, sketching, step_for
from .array import Array
from .results import blank, new_result


def template(function: Callable[..., Array]) -> Callable[..., Array]:
    """Run `function` once for each set of layouts and other (hashable) arguments, and reuse that.

    It may only make views and lazy calls, and must return a new array. An argument that it indexes
    with `gather` must be stored already.
    """

    @functools.lru_cache(CACHE_SIZE // 8)
    def sketch(*key: Any) -> tuple[Step, tuple[Any, ...]] | None:
        layouts = [part for part in key if isinstance(part, Layout)]
        arrays = [blank() for _ in layouts]
        for number, (array, layout) in enumerate(zip(arrays, layouts, strict=True)):
            array._value = placeholder(number, layout)
        with sketching():
            result = function(*(arrays.pop(0) if isinstance(x, Layout) else x for x in key))
            return step_for(function.__name__.lstrip("_"), result._value, layouts)

    @functools.wraps(function)
    def call(*args: Any) -> Array:
        known = sketch(*[x._value.layout if isinstance(x, Array) else x for x in args])
        if known is None:
            return function(*args)
        return new_result(known[0], (*[x._value for x in args if isinstance(x, Array)], *known[1]))

    return call
