"""Copies between ordinary host memory and the device.

The driver stages pageable memory on one thread, at a fraction of the link's speed. Large copies
are therefore dealt out to threads that each stage through pinned buffers of their own.
"""

from __future__ import annotations

import ctypes
import os
import threading
from collections.abc import Callable, Iterator
from queue import SimpleQueue
from typing import Any

import numpy as np
from cuda.bindings import driver

from .context import Context
from .errors import check
from .stream import Stream

# Uploads up to this size join the stream, and so do not wait for earlier kernels.
_QUEUED_BYTES = 64 << 10
# Below this, waking threads costs more than they gain.
_STAGED_BYTES = 4 << 20
# Each piece costs driver calls, at which the threads take turns. Pieces are half this size where
# there would be fewer than two for each thread.
_PIECE_BYTES = 4 << 20
_THREADS = min(12, os.cpu_count() or 1)

#: A host address, a device address and a length.
_Piece = tuple[int, int, int]
#: Where a stage reports that it has finished, or its error.
_Reports = SimpleQueue[BaseException | None]


class _Stage:
    """A thread and two pinned buffers: one crosses the link while the other is copied.

    An executor would not do, since Ctrl-C can leave its locks held.
    """

    def __init__(self, context: Context) -> None:
        self.busy = threading.Lock()
        self.jobs: SimpleQueue[tuple[Callable[[_Stage], None], _Reports]] = SimpleQueue()
        flags = driver.CUstream_flags.CU_STREAM_NON_BLOCKING
        self._halves = [
            (
                int(check(driver.cuMemHostAlloc(_PIECE_BYTES, 0))),
                check(driver.cuStreamCreate(flags)),
            )
            for _ in range(2)
        ]
        name = "gpulinalg-transfer"
        threading.Thread(target=self._serve, args=[context], name=name, daemon=True).start()

    def _serve(self, context: Context) -> None:
        while True:
            work, reports = self.jobs.get()
            with self.busy:
                try:
                    context.bind()
                    work(self)
                    reports.put(None)
                except BaseException as error:
                    reports.put(error)

    def upload(self, pieces: Iterator[_Piece]) -> None:
        for turn, (host, device, nbytes) in enumerate(pieces):
            buffer, stream = self._halves[turn % 2]
            check(driver.cuStreamSynchronize(stream))
            ctypes.memmove(buffer, host, nbytes)
            check(driver.cuMemcpyHtoDAsync(device, buffer, nbytes, stream))
        for _, stream in self._halves:
            check(driver.cuStreamSynchronize(stream))

    def download(self, pieces: Iterator[_Piece]) -> None:
        arriving: list[tuple[int, int, int, Any]] = []
        for turn, (host, device, nbytes) in enumerate(pieces):
            buffer, stream = self._halves[turn % 2]
            check(driver.cuMemcpyDtoHAsync(buffer, device, nbytes, stream))
            arriving.append((host, buffer, nbytes, stream))
            if turn:
                self._land(*arriving.pop(0))
        for piece in arriving:
            self._land(*piece)

    @staticmethod
    def _land(host: int, buffer: int, nbytes: int, stream: Any) -> None:
        check(driver.cuStreamSynchronize(stream))
        ctypes.memmove(host, buffer, nbytes)


class Transfers:
    """Callers have made the context current."""

    def __init__(self, context: Context, stream: Stream) -> None:
        self._context, self._stream = context, stream
        self._stages: list[_Stage] = []

    def upload(self, data: np.ndarray[Any, Any], address: int) -> None:
        if data.nbytes <= _QUEUED_BYTES:
            # The driver has read pageable memory by the time it returns, but `data` may be pinned.
            pageable = data.tobytes()
            self._stream.call_driver(
                lambda: check(driver.cuMemcpyHtoDAsync(address, pageable, len(pageable), 0))
            )
            return
        self._stream.flush()
        if not self._staged(_Stage.upload, data, address):
            check(driver.cuMemcpyHtoD(address, data.ctypes.data, data.nbytes))

    def download(self, data: np.ndarray[Any, Any], address: int) -> None:
        if not self._staged(_Stage.download, data, address):
            check(driver.cuMemcpyDtoH(data.ctypes.data, address, data.nbytes))

    def _staged(
        self, copy: Callable[[_Stage, Iterator[_Piece]], None], data: Any, address: int
    ) -> bool:
        """Copy on the worker threads, and return whether it did."""
        # Once the main thread has ended, no other starts, and ours may be stopped at any time.
        if data.nbytes < _STAGED_BYTES or not threading.main_thread().is_alive():
            return False
        size = _PIECE_BYTES if data.nbytes >= 2 * _THREADS * _PIECE_BYTES else _PIECE_BYTES // 2
        host, starts = data.ctypes.data, range(0, data.nbytes, size)
        # The workers take pieces as they come free, so that a slow one holds up no other.
        pieces = iter([(host + at, address + at, min(size, data.nbytes - at)) for at in starts])
        count = min(_THREADS, len(starts))
        while len(self._stages) < count:
            self._stages.append(_Stage(self._context))
        # The stages' streams do not wait for the default one by themselves.
        check(driver.cuStreamSynchronize(0))
        is_over, reports = False, _Reports()

        def work(stage: _Stage) -> None:
            copy(stage, (piece for piece in pieces if not is_over))

        try:
            for stage in self._stages[:count]:
                stage.jobs.put((work, reports))
            for _ in range(count):
                if error := reports.get():
                    raise error
        finally:
            # The workers hold bare addresses, so after Ctrl-C too none may be left copying.
            is_over = True
            for stage in self._stages:
                with stage.busy:
                    pass
        return True
