"""Decides when a kernel is compiled, and whether a statement meanwhile runs on the general kernel.

Both give the same bits, so nothing here changes a result. Callers hold the lock.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice

from ..._codegen.ahead import last_unit_ahead, units_ahead
from ..._codegen.general.instructions import general_unit, levels
from ..._codegen.kernel import CompileError, Unit
from ..._counters import counters
from ..._settings import settings
from ..futures import Future, as_completed
from .background import WORKERS, Background
from .compiler import Binary
from .modules import Modules

# Work is counted in the general kernel's instructions, of which an H100 runs about 4e11 a second. Its
# launch takes longer than another's by about this much.
_LAUNCH_WORK = 10**6
# A program earns its own kernel with this much work, about 0.25 ms. Less would compile kernels that
# never repay their loading.
EARNING_WORK = 10**8
# After this much, the device has as long a backlog as a compile takes, and the program waits.
WAITING_WORK = 5 * 10**10


class Build:
    """A kernel on its way to the device."""

    def __init__(self, unit: Unit, shared_bytes: int = 0) -> None:
        self.unit, self.shared_bytes = unit, shared_bytes
        #: Its address, once it is loaded.
        self.function = 0
        self.future: Future[Binary | None] | None = None
        #: What the general kernel has done in its place.
        self.work = 0
        #: Set if it does not compile, and the general kernel takes its place for good.
        self.is_given_up = False


class Builds:
    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._background = Background(modules.compiler)
        self._builds: dict[Unit, Build] = {}
        #: The kernel in use for each level of instructions, which may be that of a higher level.
        self._general: dict[int, Build] = {}
        if settings.compile == "background" and not modules.compiler.cached(last_unit_ahead()):
            self._background.start(general_unit(0))
            self._background.start_in_turn(units_ahead())

    def ahead(self) -> list[Future[Binary | None]]:
        return [self._background.start(unit) for unit in dict.fromkeys(units_ahead())]

    def of(self, unit: Unit, shared_bytes: int = 0) -> Build:
        if unit not in self._builds:
            self._builds[unit] = Build(unit, shared_bytes)
        return self._builds[unit]

    def request(self, build: Build) -> None:
        if not (build.function or build.future) and settings.compile == "background":
            build.future = self._background.start(build.unit)

    def _load(self, build: Build, binary: Binary) -> None:
        build.function = self._modules.kernel(binary, build.shared_bytes)

    def _is_ready(self, build: Build) -> bool:
        future = build.future
        if not build.function and future and future.done() and (binary := future.result()):
            self._load(build, binary)
        return bool(build.function)

    def finish(self, build: Build) -> None:
        """Wait for a kernel. If no other process is compiling it, this thread does."""
        if build.future and not build.future.done():
            counters.compile_waits += 1
            next(as_completed([build.future]))
        if not self._is_ready(build):
            self._load(build, self._modules.compiler.binary(build.unit))

    def general(self, level: int) -> int:
        """Return a general kernel that has the instructions of this level, or 0 if none is ready."""
        if level not in self._general:
            self._general[level] = self.of(general_unit(level))
        build = self._general[level]
        if not build.function:
            self.request(build)
            if settings.compile == "wait" and not build.is_given_up:
                self._finish_or_give_up(build)
            for higher in levels()[level:]:
                if higher in self._general and self._is_ready(self._general[higher]):
                    return self._general[higher].function
        return build.function

    def _finish_or_give_up(self, build: Build) -> None:
        try:
            self.finish(build)
        except CompileError as error:
            build.is_given_up = True
            self._background.report(error)

    def choose(self, own: Build, level: int, work: int) -> int:
        """Return the kernel to launch a program on now, or 0. `level` is its general form's, or -1."""
        if self._is_ready(own):
            return own.function
        if level < 0 or (settings.compile == "wait" and not own.is_given_up):
            return 0
        general, total = self.general(level), own.work + work + _LAUNCH_WORK
        if total > EARNING_WORK:
            self.request(own)
            if self._is_ready(own):
                return own.function
        if not general or (total > WAITING_WORK and not own.is_given_up):
            return 0
        own.work = total
        return general

    def wait_for(self, own: Build, level: int, later: Iterable[Build]) -> None:
        """Wait until `choose` may have an answer. The next kernels to be needed compile meanwhile."""
        if level < 0 or settings.compile == "wait":
            self.finish(own)
            return
        if self.general(level):
            self._finish_or_give_up(own)
            return
        missing = (
            x for x in dict.fromkeys(later) if not (x.function or (x.future and x.future.done()))
        )
        for build in (own, *islice(missing, WORKERS - 1)):
            self.request(build)
        rivals = [x.future for x in (own, self._general[level]) if x.future and not x.future.done()]
        if own.future in rivals:
            counters.compile_waits += 1
            next(as_completed(rivals))
        else:
            self.finish(own)
