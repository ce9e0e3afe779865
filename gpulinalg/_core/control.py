"""Asking about the device, waiting for it, and seeing what it would do."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from .._backends import backend
from .._backends.base import Device, lock
from .._backends.block import usage
from .._counters import Stats, counters
from .._lazy.orphans import relieve
from .._lazy.submit import store_all
from .._options import options
from .array.array import Array

# With no count given, `benchmark` repeats for about this long, within these bounds.
_BENCHMARK_SECONDS = 0.2
_FEWEST_RUNS, _MOST_RUNS = 5, 1000

if TYPE_CHECKING:
    from .._lazy.explain import Explanation


def device_cuda() -> Device:
    """Return the device's ``name``, ``backend``, ``compute_capability`` and ``memory``.

    Examples
    --------
    >>> gl.device_cuda().backend in ("cuda", "cpu")
    True
    """
    return backend().device


def stats() -> Stats:
    """Return a snapshot of the counters. Subtract two snapshots' fields to measure a step.

    Examples
    --------
    >>> before = gl.stats()
    >>> x = gl.give_cuda([1.0, 2.0])
    >>> gl.stats().bytes_to_device - before.bytes_to_device
    16
    """
    with lock:
        relieve(0)  # as at any call, so that an array that has just been dropped is not counted
    return replace(counters, bytes_in_use=usage.now, peak_bytes=usage.peak)


def arrays_in(item: Any) -> list[Array]:
    if isinstance(item, (list, tuple, dict)):
        found = []
        for part in item.values() if isinstance(item, dict) else item:
            found += [part] if isinstance(part, Array) else arrays_in(part)
        return found
    if is_dataclass(item) and not isinstance(item, type):
        return arrays_in([getattr(item, field.name) for field in fields(item)])
    return [item] if isinstance(item, Array) else []


def synchronize(*arrays: Any) -> None:
    """Compute the given arrays, or every pending one if none is given, and wait for the device.

    Examples
    --------
    >>> y = gl.give_cuda([1.0, 2.0]) * 3
    >>> gl.synchronize(y)
    """
    store_all(arrays_in(arrays) if arrays else None, "synchronize was called")
    backend().synchronize()


def explain(x: Any) -> Explanation:
    """Return the kernels that computing `x` would run, and why fusion stops where it does.

    Nothing is computed. ``.kernels`` lists them, and ``.source`` is their CUDA text.

    Examples
    --------
    >>> x = gl.give_cuda([1.0, 2.0])
    >>> gl.explain(gl.sin_cuda(x) * 2)
    kernel 1: sin, multiply -> (2,)
      stored because it is the result
    """
    if not isinstance(x, Array):
        raise TypeError(f"explain takes a device array, not {type(x).__name__}")
    from .._lazy import explain as explaining

    return explaining.explain(x)


@dataclass(frozen=True)
class Timing:
    """Seconds for each call, with its result computed and waited for."""

    #: The first call, which includes planning and any wait for the compiler.
    first: float
    times: tuple[float, ...]

    @property
    def median(self) -> float:
        return float(np.median(self.times))

    @property
    def spread(self) -> float:
        """The interquartile range."""
        low, high = np.quantile(self.times, [0.25, 0.75])
        return float(high - low)

    def __repr__(self) -> str:
        return (
            f"{self.median * 1e3:.4g} ms median, {self.spread * 1e3:.2g} ms spread over "
            f"{len(self.times)} runs (first call {self.first * 1e3:.4g} ms)"
        )


def benchmark(fn: Callable[..., Any], *args: Any, repeat: int | None = None) -> Timing:
    """Time ``fn(*args)``: warm up, wait for its kernels, then time each call and its results.

    Parameters
    ----------
    fn : callable
        It may return arrays in lists, tuples, dicts and dataclasses. If it returns none, every
        pending array is computed.
    repeat : int, optional
        The number of timed calls. By default they go on for about 0.2 s.

    Examples
    --------
    >>> timing = gl.benchmark(gl.sin_cuda, gl.ones_cuda(100), repeat=3)
    >>> len(timing.times), timing.median > 0
    (3, True)
    """
    if repeat is not None and repeat < 1:
        raise ValueError(f"repeat must be at least 1, not {repeat}")

    def timed() -> float:
        start = time.perf_counter()
        synchronize(*arrays_in(fn(*args)))
        return time.perf_counter() - start

    synchronize(args)
    first = timed()
    with options(compile="wait"):
        timed()
        times = [timed()]
        runs = repeat or min(max(int(_BENCHMARK_SECONDS / times[0]), _FEWEST_RUNS), _MOST_RUNS)
        times += [timed() for _ in range(runs - 1)]
    return Timing(first, tuple(times))
