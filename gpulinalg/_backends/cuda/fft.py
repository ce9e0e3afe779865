"""Fourier transforms through cuFFT."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from nvmath import CudaDataType
from nvmath.bindings import cufft

from ..._counters import counters
from ..block import Block
from ..fft import Transform

# Plans kept: their tables hold device memory that no counter sees, but each takes milliseconds.
MAX_PLANS = 32
# Past this many elements, cuFFT takes only lengths with no prime factor above the largest.
_MOST_ELEMENTS, _LARGEST_FACTOR = 2**32, 127
_FORWARD, _INVERSE = -1, 1
_DIRECTIONS = {"forward": _FORWARD, "from_real": _FORWARD, "inverse": _INVERSE, "to_real": _INVERSE}
_TYPES = {
    "f": CudaDataType.CUDA_R_32F,
    "d": CudaDataType.CUDA_R_64F,
    "F": CudaDataType.CUDA_C_32F,
    "D": CudaDataType.CUDA_C_64F,
}


class _Plan(NamedTuple):
    handle: int
    work_bytes: int


def _new_plan(transform: Transform) -> _Plan:
    _, dtype, lengths, outer, inner = transform
    sides: list[Any] = []
    for stored, element in transform.sides():
        between_transforms = math.prod(stored) if inner == 1 else 1
        sides += [stored, inner, between_transforms, _TYPES[element.char]]
    handle = cufft.create()
    try:
        cufft.set_auto_allocation(handle, 0)
        # This planner counts in 64 bits.
        work_bytes = cufft.xt_make_plan_many(
            handle, len(lengths), lengths, *sides, outer * inner, _TYPES[dtype.char]
        )
    except BaseException:
        cufft.destroy(handle)
        raise
    return _Plan(handle, work_bytes)


def _is_past_limit(transform: Transform) -> bool:
    kind, _, lengths, outer, inner = transform
    rest = math.prod(lengths)
    if rest * outer * inner <= _MOST_ELEMENTS:
        return False
    for factor in range(2, _LARGEST_FACTOR + 1):
        while rest % factor == 0:
            rest //= factor
    return rest > 1 or (kind in ("from_real", "to_real") and lengths[-1] % 2 == 1)


def _explained(error: Any, transform: Transform) -> Exception:
    job = f"{transform.outer * transform.inner:,} transforms of lengths {transform.lengths}"
    if error.status == cufft.Result.ALLOC_FAILED:
        return MemoryError(f"cuFFT cannot allocate the tables for {job}")
    if _is_past_limit(transform):
        return ValueError(
            f"cuFFT cannot do {job}: past {_MOST_ELEMENTS:,} elements, no length may have a prime "
            f"factor above {_LARGEST_FACTOR}, and a real transform's last must be even"
        )
    return RuntimeError(f"cuFFT cannot do {job}: {error}")


class DeviceFft:
    """The plans serve all threads, since calls come under the evaluation lock."""

    def __init__(self, allocate: Callable[[int], Block], make_room: Callable[[], None]) -> None:
        self._allocate, self._make_room = allocate, make_room
        #: The least recently used first.
        self._plans: dict[Transform, _Plan] = {}

    def _plan(self, transform: Transform) -> _Plan:
        key = transform._replace(kind="forward") if transform.kind == "inverse" else transform
        plan = self._plans.pop(key, None)
        if plan is None:
            if len(self._plans) >= MAX_PLANS:
                cufft.destroy(self._plans.pop(next(iter(self._plans))).handle)
            self._make_room()
            plan = _new_plan(key)
        self._plans[key] = plan
        return plan

    def transform(self, transform: Transform, source: int, target: int) -> None:
        try:
            handle, work_bytes = self._plan(transform)
            if work_bytes:
                # Whatever is given this block next runs later on the same stream.
                work = self._allocate(work_bytes)
                cufft.set_work_area(handle, work.address)
            cufft.xt_exec(handle, source, target, _DIRECTIONS[transform.kind])
        except cufft.cuFFTError as error:
            raise _explained(error, transform) from error
        counters.launches += 1
