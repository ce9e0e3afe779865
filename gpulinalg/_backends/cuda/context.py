"""The one CUDA context, and making it current on whichever thread calls."""

from __future__ import annotations

import atexit
import os
import sys
import threading
from functools import cached_property
from types import ModuleType
from typing import Any

import pycuda
import pycuda.driver as cuda
from cuda.bindings import driver

from ..base import Device, GpuUnavailableError
from .errors import SPAWN, check, check_alive, health
from .launch import current_context


class _Thread(threading.local):
    bound = False
    #: Whether we put the context on this thread's PyCUDA stack to stay, and have taken it off.
    keeps = is_lifted = False

    def __init__(self) -> None:
        #: The context that was current at the start of each ``with`` block that is open, or 0.
        self.found: list[int] = []


def _primary_context() -> Any:
    text = os.environ.get("GPULINALG_DEVICE") or "0"
    count = cuda.Device.count()
    if not (text.isdecimal() and int(text) < count):
        raise ValueError(f"GPULINALG_DEVICE must be a number below {count}, not {text!r}")
    return cuda.Device(int(text)).retain_primary_context()


class Context:
    """PyCUDA's current context if there is one, else the primary one that other libraries share.

    PyCUDA aborts the process if a thread ends with a context on its stack. So threads bind the
    context through the driver. The main thread, which has an exit hook, also keeps it on
    PyCUDA's stack for stock PyCUDA code.

    Another library may make its own context current at any time, as ``cudaSetDevice`` does. So
    every use of the driver is in a ``with`` block, which makes ours current and then puts theirs back.
    """

    def __init__(self) -> None:
        try:
            cuda.init()
            self._context = cuda.Context.get_current() or _primary_context()
        except cuda.Error as error:
            raise GpuUnavailableError(
                f"the NVIDIA driver offers no GPU ({error}). "
                "Check nvidia-smi and CUDA_VISIBLE_DEVICES. "
                f"If this process is a fork of one that used CUDA: {SPAWN}."
            ) from error
        self.thread, self.handle = _Thread(), int(self._context.handle)
        with self:
            self.native_device = device = cuda.Context.get_device()
            self.ordinal = int(check(driver.cuCtxGetDevice()))
        if sys.platform != "win32":
            os.register_at_fork(
                before=self._lift, after_in_parent=self._put_back, after_in_child=self._disown
            )
        attribute = cuda.device_attribute
        self.device = Device(
            device.name(), "cuda", device.compute_capability(), device.total_memory()
        )
        self.resident_threads: int = device.get_attribute(
            attribute.MULTIPROCESSOR_COUNT
        ) * device.get_attribute(attribute.MAX_THREADS_PER_MULTIPROCESSOR)
        # Imported later, the real module would make a second context current.
        autoinit = ModuleType("pycuda.autoinit", "The context that gpulinalg opened.")
        vars(autoinit).update(context=self._context, device=device)
        pycuda.autoinit = sys.modules.setdefault(autoinit.__name__, autoinit)

    @cached_property
    def limits(self) -> dict[str, int]:
        return {str(name): value for name, value in self.native_device.get_attributes().items()}

    def bind(self) -> None:
        """Make it current from now on, at a thread's first call, unless the thread has another."""
        if health.refusal:
            raise RuntimeError(health.refusal)
        if not self.thread.bound:
            found = current_context()
            check(driver.cuCtxSetCurrent(self.handle))
            self.thread.bound = True
            is_main = threading.current_thread() is threading.main_thread()
            # Once it has ended, the exit hooks are running and take no more.
            if is_main and threading.main_thread().is_alive() and not cuda.Context.get_current():
                self._context.push()
                self.thread.keeps = True
                atexit.register(self._lift)
            self._restore(found)

    def _restore(self, found: int) -> None:
        if found and found != self.handle:
            driver.cuCtxSetCurrent(found)  # this fails only if its owner has destroyed it

    def __enter__(self) -> None:
        self.bind()
        found = current_context()
        self.thread.found.append(found)
        if found != self.handle:
            check(driver.cuCtxSetCurrent(self.handle))

    def __exit__(self, kind: type[BaseException] | None, *error: object) -> None:
        try:
            if kind is not None and issubclass(kind, Exception):
                check_alive()
        finally:
            self._restore(self.thread.found.pop())

    def _lift(self) -> None:
        """Take it off PyCUDA's stack, at exit or for a fork, whose child could not do so."""
        self.thread.is_lifted = self.thread.keeps and cuda.Context.get_current() == self._context
        if self.thread.is_lifted:
            self._before_lifting = current_context()
            cuda.Context.pop()

    def _put_back(self) -> None:
        if self.thread.is_lifted:
            self._context.push()
            self._restore(self._before_lifting)

    def _disown(self) -> None:
        self.thread.bound = self.thread.keeps = self.thread.is_lifted = False
        health.refusal = f"a forked process cannot use the GPU that its parent opened. {SPAWN}."
