"""The state of a random generator, and the raw draws that every distribution is made from."""

from __future__ import annotations

import operator
import threading
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from ..._core.array.array import Array
from ..._core.array.results import bind, new_result, new_view
from ..._core.array.unaligned import Unaligned
from ..._core.indexing.gather import positions
from ..._core.types import HostArray
from ..._ir import random_ops
from ..._ir.dtypes import FLOAT64, DType
from ..._ir.layout import Shape, dense

Seed: TypeAlias = (
    int
    | np.integer[Any]
    | Sequence[int]
    | Array
    | HostArray
    | np.random.SeedSequence
    | np.random.BitGenerator
    | None
)

_ALGORITHM = "Philox4x32"
# The key and the counter have 64 bits each.
_PERIOD = 1 << 64


def seed_on_host(seed: Seed) -> Any:
    return np.asarray(seed).tolist() if isinstance(seed, Array | Unaligned) else seed


class Stream:
    """A key and a counter: what ``Generator.bit_generator`` holds.

    Each element of a draw has a counter of its own, so a draw may be computed at any later time.
    """

    def __init__(self, seed: Seed = None) -> None:
        self.lock = threading.RLock()
        self._counter = 0
        self.seed_seq: Any
        if isinstance(seed, np.random.BitGenerator):
            # Its output, unlike its seed, tells apart the copies that have jumped or advanced.
            self.seed_seq = seed.seed_seq
            origin = np.random.SeedSequence(seed.random_raw(4))
        elif isinstance(seed, np.random.SeedSequence):
            self.seed_seq = origin = seed
        else:
            self.seed_seq = origin = np.random.SeedSequence(seed_on_host(seed))
        self._key = int(origin.generate_state(1, np.uint64)[0])

    @property
    def state(self) -> dict[str, Any]:
        """Plain data which, assigned back, repeats the draws from this point."""
        with self.lock:
            numbers = {"key": self._key, "counter": self._counter}
        return {"bit_generator": _ALGORITHM, "state": numbers}

    @state.setter
    def state(self, state: dict[str, Any]) -> None:
        if not isinstance(state, dict):
            raise TypeError(f"state must be a dict, not {type(state).__name__}")
        if state.get("bit_generator") != _ALGORITHM:
            raise ValueError(f"state must be for {_ALGORITHM}, not {state.get('bit_generator')}")
        key, counter = (operator.index(state["state"][name]) for name in ("key", "counter"))
        if not (0 <= key < _PERIOD and 0 <= counter < _PERIOD):
            raise ValueError("the key and counter of a state must be in [0, 2**64)")
        with self.lock:
            self._key, self._counter = key, counter

    def spawn(self, n_children: int) -> list[Stream]:
        """Return new streams, independent of this one and of each other."""
        if not isinstance(self.seed_seq, np.random.SeedSequence):
            raise TypeError("a generator that was not seeded by a SeedSequence cannot spawn")
        with self.lock:
            return [Stream(child) for child in self.seed_seq.spawn(n_children)]

    def __getstate__(self) -> dict[str, Any]:
        seeds = self.seed_seq.state if isinstance(self.seed_seq, np.random.SeedSequence) else None
        return {**self.state, "seed_seq": seeds}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        self.lock = threading.RLock()
        self.state = saved
        self.seed_seq = saved["seed_seq"] and np.random.SeedSequence(**saved["seed_seq"])

    def reserve(self, count: int) -> tuple[int, int]:
        """Take `count` counters, and return the first of them and the key."""
        with self.lock:
            start = self._counter
            self._counter = (start + count) % _PERIOD
            return start, self._key

    def draw(
        self,
        sampler: random_ops.Sampler,
        shape: Shape,
        *parameters: Array | float,
        dtype: DType | None = None,
    ) -> Array:
        """Return lazy values, given parameters that are valid and broadcast to `shape`."""
        layout = dense(shape, sampler.result if dtype is None else dtype)
        index = positions(layout.size)
        if len(shape) != 1:
            index = new_view(index, dense(shape, index.dtype))
        inputs = [index, *self.reserve(layout.size), *parameters]
        return new_result(*bind(sampler.op, inputs, sampler.inputs, layout))

    def uniform(self, shape: Shape, dtype: DType = FLOAT64) -> Array:
        return self.draw(random_ops.UNIFORM[dtype], shape)

    def open_uniform(self, shape: Shape) -> Array:
        """Return values that are never 0 or 1."""
        return self.draw(random_ops.OPEN_UNIFORM, shape)

    def normal(self, shape: Shape, dtype: DType = FLOAT64) -> Array:
        """Return a view of records of several values, so that no random bits go to waste."""
        layout = dense(shape, dtype)
        count = -(-layout.nbytes // random_ops.RECORD.itemsize)
        return new_view(self.draw(random_ops.NORMALS[dtype], (count,)), layout)

    def integers(
        self, shape: Shape, low: Array | float, last: Array | float, dtype: DType
    ) -> Array:
        """Return values from `low` to `last` inclusive, each an int or an integer array."""
        bounds = [x if isinstance(x, Array) else x % _PERIOD for x in (low, last)]
        return self.draw(random_ops.INTEGER, shape, *bounds, dtype=dtype)
