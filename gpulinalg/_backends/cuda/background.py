"""Compiles kernels while the program goes on.

A thread for each kernel runs NVRTC in a process of its own. Within this process, a compile could
neither be stopped at exit nor be left running, which crashes once NVRTC's destructors have run.
"""

from __future__ import annotations

import atexit
import marshal
import os
import subprocess
import sys
import threading
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path

from ..._codegen.kernel import Unit
from ..futures import Future
from . import nvrtc
from .compiler import Binary, Compiler

#: The kernels that compile at once. Each takes a core and about 200 MB.
WORKERS = max(2, min(8, os.cpu_count() or 1))
# NVRTC would otherwise open the driver, for a cache that ours makes needless.
_ENVIRONMENT = {"CUDA_CACHE_DISABLE": "1", "CUDA_VISIBLE_DEVICES": ""}


class Background:
    def __init__(self, compiler: Compiler) -> None:
        self._compiler = compiler
        self._futures: dict[Unit, Future[Binary | None]] = {}
        self._cores = threading.Semaphore(WORKERS)
        self._processes: set[subprocess.Popen[bytes]] = set()
        self._is_closed = self._has_warned = False
        self._owner = os.getpid()
        # Held while a process starts. A fork would otherwise keep its pipes open.
        self._starting = lock = threading.Lock()
        if sys.platform != "win32":
            os.register_at_fork(
                before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release
            )
        atexit.register(self.close)

    def start(self, unit: Unit) -> Future[Binary | None]:
        """Return a kernel's future, which is done at once if it is cached. None is a failure."""
        if unit not in self._futures:
            future: Future[Binary | None] = Future()
            binary = self._compiler.cached(unit)
            if binary or not self._spawn(lambda: self._work(unit, future)):
                future.set_result(binary)
            self._futures[unit] = future
        return self._futures[unit]

    def start_in_turn(self, units: Iterable[Unit]) -> None:
        """Compile kernels that are not needed yet, on one core."""
        self._spawn(lambda: all(self.start(unit).result() for unit in units))

    def _spawn(self, work: Callable[[], object]) -> bool:
        if not self._is_closed:
            try:
                threading.Thread(target=work, name="gpulinalg-compile", daemon=True).start()
                return True
            except RuntimeError:  # no thread starts once the interpreter has begun to exit
                pass
        return False

    def _work(self, unit: Unit, future: Future[Binary | None]) -> None:
        binary = None
        try:
            with self._cores:
                binary = self._compiler.compile(unit, self._in_process)
        except Exception as error:
            self.report(error)
        finally:
            future.set_result(binary)

    def report(self, error: Exception) -> None:
        """Warn of the first failure only."""
        is_news, self._has_warned = not (self._has_warned or self._is_closed), True
        if is_news:
            message = f"a kernel failed to compile, so some work may be slower: {error}"
            warnings.warn(message, RuntimeWarning, stacklevel=1)

    def _in_process(self, *request: str | bytes | list[bytes]) -> tuple[bytes, str]:
        # In a program that embeds Python, this is that program.
        if not Path(sys.executable or "").name.lower().startswith("python"):
            raise RuntimeError(f"sys.executable is {sys.executable!r}, which is not Python")
        with self._starting:
            if self._is_closed:
                raise RuntimeError("the program is ending")
            process = subprocess.Popen(
                [sys.executable, "-I", "-S", nvrtc.__file__],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=os.environ | _ENVIRONMENT,
                start_new_session=True,  # so that Ctrl-C does not reach it
            )
            self._processes.add(process)
        reply, errors = process.communicate(marshal.dumps(request))
        self._processes.remove(process)
        if process.returncode:
            cause = errors.decode(errors="replace").strip()
            raise RuntimeError(f"the compiler ended with status {process.returncode}. {cause}")
        cubin, text = marshal.loads(reply)
        return cubin, text

    def close(self) -> None:
        """Stop every compile. Kernels that are still needed are then compiled by their callers."""
        if os.getpid() == self._owner:
            with self._starting:
                self._is_closed = True
            for process in list(self._processes):
                process.kill()
                process.wait()
