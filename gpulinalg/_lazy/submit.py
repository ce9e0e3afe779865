"""The one way to the device for work that does not fuse."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

from .._backends import backend
from .._backends.base import lock
from .gate import address_to_write
from .node import Value
from .record import address_of

T = TypeVar("T")


class _Array(Protocol):
    _value: Value


def submit(
    primitive: Callable[..., T],
    *settings: object,
    reads: Sequence[_Array] = (),
    writes: Sequence[_Array | None] = (),
    why: str = "its values were needed",
) -> T:
    """Call ``primitive(*settings, *addresses of reads, *addresses of writes)``.

    The arrays are computed first, and so is whatever pending work reads those that are written.
    None stands for an array that is not wanted, and has the address 0.
    """
    with lock, backend().context:
        sources = [address_of(array._value, why) for array in reads]
        targets = [0 if array is None else address_to_write(array._value) for array in writes]
        return primitive(*settings, *sources, *targets)
