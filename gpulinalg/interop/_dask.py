"""Makes device arrays work as Dask's chunks.

Most of it needs nothing here. Dask's concatenate, tensordot, einsum and take are NumPy's for any
type that it does not know, and so arrive through ``__array_function__``. Chunks travel as pickles.

Dask imports this module while it is itself half imported, so Dask is imported only in functions.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from .._core.array.array import Array
from .._core.array.results import computed
from .._settings import fusing
from ..numpy._creation.ranges import arange

if TYPE_CHECKING:
    from dask.utils import Dispatch

# A longer list or dict is a task's data, as in a bag, and looking through it would slow the task.
_MOST_PARTS = 64
# Odd numbers of no pattern. Each spreads the positions for one 64-bit half of a token.
_SPREADS = 0x9E3779B97F4A7C15, 0xD1B54A32D192ED03


def register(sizeof: Dispatch) -> None:
    """The ``dask.sizeof`` entry point, which ``import dask`` calls in every process."""
    from dask.callbacks import Callback

    # A worker measures each result as its task ends. The local schedulers have callbacks instead.
    sizeof.register(Array, _measure)  # type: ignore[no-untyped-call]
    Callback(posttask=_after_task).register()  # type: ignore


def register_chunk_type() -> bool:
    """Let Dask's arrays take ours as operands. Return whether they did not already."""
    from dask.array import chunk_types

    is_new = not chunk_types.is_valid_chunk_type(Array)  # type: ignore
    if is_new:
        chunk_types.register_chunk_type(Array)  # type: ignore
    return is_new


def _finish(result: object) -> None:
    """Compute a task's result. Left pending, it would hold chunks that Dask believes are freed."""
    if isinstance(result, Array):
        computed(result, "it is the result of a Dask task")
    elif isinstance(result, tuple | list | dict) and len(result) <= _MOST_PARTS:
        for part in result.values() if isinstance(result, dict) else result:
            _finish(part)


def _after_task(key: object, result: object, *state: object) -> None:
    _finish(result)


def _measure(array: Array) -> int:
    _finish(array)
    # As for NumPy's arrays, a broadcast axis takes no memory.
    lengths = (n if step else min(n, 1) for n, step in zip(array.shape, array.strides, strict=True))
    return math.prod(lengths) * array.itemsize


def tokenize(array: Array) -> tuple[object, ...]:
    """Return what names an array by its contents, which are hashed where they are."""
    name = "gpulinalg.Array", array.dtype, array.shape
    if not array.nbytes:
        return name
    with fusing():
        words = array.ravel().view(f"u{math.gcd(array.itemsize, 8)}")
        sums = [_mixed(words, spread).sum() for spread in _SPREADS]
    return *name, *map(int, sums)


def _mixed(words: Array, spread: int) -> Array:
    """Return SplitMix64's scrambling of each word with its position."""
    z = words + arange(1, words.size + 1, dtype=np.uint64) * spread
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9
    z = (z ^ z >> 27) * 0x94D049BB133111EB
    return z ^ z >> 31
