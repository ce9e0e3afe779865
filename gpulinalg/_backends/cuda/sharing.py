"""Memory that others own or address, and the order of work between their streams and ours."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any

from cuda.bindings import driver

from ..base import DEFAULT_STREAM
from ..block import Block, check_limit, out_of_memory
from .context import Context
from .errors import check

#: What keeps some memory, and a function that frees it if dropping that does not.
_Loan = tuple[object, Callable[[], Any] | None]


class _SharedBlock(Block):
    __slots__ = ("ended", "loan")
    loan: _Loan
    ended: list[_Loan]

    def release(self) -> None:
        self.ended.append(self.loan)


class Sharing:
    """Our kernels may still be queued when an array dies, and its owner may reuse the memory on
    another stream. So a loan is returned only after an event that follows those kernels."""

    def __init__(self, context: Context) -> None:
        self._context = context
        flags = driver.CUevent_flags.CU_EVENT_DISABLE_TIMING
        self._link, self._last_use = (check(driver.cuEventCreate(flags)) for _ in range(2))
        self._lock = threading.RLock()  # waits call `return_loans` outside the evaluation lock
        self._ended: list[_Loan] = []
        self._returning: list[_Loan] = []

    def _block(self, address: int, nbytes: int, loan: _Loan) -> Block:
        block = _SharedBlock(address, nbytes)
        block.loan, block.ended = loan, self._ended
        return block

    def _order(self, earlier: int, later: int) -> None:
        check(driver.cuEventRecord(self._link, earlier))
        check(driver.cuStreamWaitEvent(later, self._link, 0))

    def borrow(self, address: int, owner: object, stream: int | None) -> Block:
        with self._context:
            self._advance()
            attribute = driver.CUpointer_attribute.CU_POINTER_ATTRIBUTE_DEVICE_POINTER
            if driver.cuPointerGetAttribute(attribute, address)[0]:
                raise ValueError(f"{self._context.device.name} cannot address that array's memory")
            if stream not in (None, DEFAULT_STREAM):
                self._order(stream, DEFAULT_STREAM)
            return self._block(address, 0, (owner, None))

    def hand_over(self, stream: int) -> None:
        with self._context:
            self._order(DEFAULT_STREAM, stream)

    def allocate_mapped(self, nbytes: int) -> Block:
        check_limit(nbytes)
        with self._context:
            self.return_loans()
            status, pointer = driver.cuMemHostAlloc(nbytes or 1, driver.CU_MEMHOSTALLOC_DEVICEMAP)
            if status == driver.CUresult.CUDA_ERROR_OUT_OF_MEMORY:
                raise out_of_memory(nbytes, "the host cannot lock so many pages")
            address = int(check((status, pointer)))  # with unified addressing, the device's too
            return self._block(
                address, nbytes, (None, lambda: check(driver.cuMemFreeHost(address)))
            )

    def _advance(self) -> None:
        """Return the loans that ended before the last call, so the host runs at most one ahead."""
        with self._lock:
            if self._returning:
                check(driver.cuEventSynchronize(self._last_use))
            while self._returning:
                if free := self._returning.pop()[1]:
                    free()
            if count := len(self._ended):
                check(driver.cuEventRecord(self._last_use, DEFAULT_STREAM))
                self._returning += [self._ended.pop(0) for _ in range(count)]

    def return_loans(self) -> None:
        """Return every loan that has ended, waiting for its kernels."""
        while self._ended or self._returning:
            self._advance()
