"""Chooses the backend, at first use."""

from __future__ import annotations

import os
import threading
import warnings
from functools import cache

from .base import Backend, GpuUnavailableError

_chosen: Backend | None = None
_choosing = threading.Lock()


@cache
def backend() -> Backend:
    global _chosen
    with _choosing:  # the cache alone would let two threads choose
        _chosen = _chosen or _choose()
    return _chosen


def _choose() -> Backend:
    from .cuda import open_backend

    name = os.environ.get("GPULINALG_BACKEND") or "auto"
    if name not in ("auto", "cuda", "cpu"):
        raise ValueError(f"GPULINALG_BACKEND must be auto, cuda or cpu, not {name!r}")
    if name != "cpu":
        try:
            return open_backend()
        except GpuUnavailableError as error:
            if name == "cuda":
                raise RuntimeError(f"GPULINALG_BACKEND=cuda, but {error}") from error
            message = (
                f"gpulinalg is running on the CPU because {error} "
                "Set GPULINALG_BACKEND=cpu to choose the CPU without this warning."
            )
            warnings.warn(message, RuntimeWarning, stacklevel=2)
    from .cpu import CpuBackend

    return CpuBackend()
