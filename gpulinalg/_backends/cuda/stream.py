"""Keeps work in order on its way to the device, and holds it back for two reasons.

Small statements wait for more, to share one launch of the general kernel: that is the queue. And work
whose kernel is still compiling waits while the program goes on, so that kernels compile side by side.

Memory is reused in the order of this stream. So it must be flushed before any other use of the device,
and before memory goes back to the driver. Callers hold the lock.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from cuda.bindings import driver

from ..._codegen import kernel as limits
from ..._codegen.general.instructions import MAX_LENGTH, WORDS
from ..._settings import settings
from .errors import check
from .launch import call_of, current_context, launch

if TYPE_CHECKING:
    from ..._codegen import Kernel
    from ..._codegen.general.assembler import GeneralForm
    from .builds import Build, Builds
    from .context import Context

# The calls that may wait for the compiler. They hold nothing but their arguments.
_MAX_WAITING = 4096
# The statements in one launch. Their words are the usual limit.
_MAX_QUEUED = 48
#: Device memory for the general forms' code. It is filled again from the start when it is full.
CODE_BYTES = 1 << 20
_ONE_BLOCK = (limits.BLOCK, 1, 1)
_COUNTS = [struct.pack("=Q", count) for count in range(_MAX_QUEUED + 1)]


class Kernels:
    """The ways to run a program: its own kernel, and its general form if it has one.

    `tail` is what follows the slots among the arguments of both.
    """

    def __init__(
        self, stream: Stream, kernel: Kernel, own: Build, form: GeneralForm | None, tail: list[int]
    ) -> None:
        self.stream, self.kernel, self.own, self.form, self.tail = stream, kernel, own, form, tail
        self.numbers = (*kernel.grid, kernel.block, *kernel.constants)
        self.own_numbers = len(self.numbers)
        if form is not None:
            self.numbers += form.numbers

    def bind(self, numbers: Sequence[int]) -> Launcher:
        return Launcher(self, numbers)


class Launcher:
    """A program in one shape. Its numbers are packed for each kernel when that first runs it."""

    __slots__ = (
        "_call", "_constants", "_header", "_kernels", "_numbers", "_pack", "_pack_general",
        "_stream", "_tail", "_tail_general", "code", "elements", "level", "own", "words",
    )  # fmt: skip

    def __init__(self, kernels: Any, numbers: Sequence[int]) -> None:
        self._kernels, self._numbers = kernels, numbers
        self._stream: Stream = kernels.stream
        self.own: Build = kernels.own
        self._call = self._header = b""
        #: What it takes of the queue, or 0 if it is not queued.
        self.words = self.elements = 0
        self.level = -1
        form = kernels.form
        if form is not None:
            self.code, self.level = form.code, form.level
            self.elements = numbers[kernels.own_numbers + 3]
            if self.elements <= limits.SMALL_ELEMENTS:
                self.words = form.packing.size // 8

    def run(self, arguments: list[Any], progress: list[Any], at_once: bool) -> None:
        if not progress:
            progress.append(Call(self, arguments))
        self._stream.add(progress[0], at_once)

    def launch_own(self, arguments: list[Any], statuses: list[int]) -> None:
        if not self._call:
            kernel = self._kernels.kernel
            numbers = self._numbers[: self._kernels.own_numbers]
            width, height, block, *constants = numbers
            self._constants = kernel.constant_packing.pack(*constants)
            self._pack, self._tail = kernel.packing.pack, self._kernels.tail
            grid = (width, height, 1)
            self._call = call_of(self.own.function, grid, (block, 1, 1), kernel.shared_bytes)
        launch(self._call, self._pack(self._constants, *arguments, *self._tail), statuses)

    def general_call(self, function: int) -> bytes:
        numbers = self._numbers[self._kernels.own_numbers :]
        width, height, block, *_ = numbers
        return call_of(function, (width, height, 1), (block, 1, 1), 0)

    def general_work(self) -> int:
        return self.elements and self.elements * self._kernels.form.weight

    def statement(self, code_address: int, arguments: list[Any]) -> bytes:
        if not self._header:
            form = self._kernels.form
            header, constants = form.pack_numbers(self._numbers[self._kernels.own_numbers :])
            self._pack_general = form.packing.pack
            self._tail_general = [*self._kernels.tail, constants]
            self._header = header
        return self._pack_general(code_address, self._header, *arguments, *self._tail_general)  # type: ignore[no-any-return]


class Call:
    """A kernel's run, or with no launcher, a function of the driver that is safe to repeat."""

    __slots__ = ("arguments", "launcher", "statuses")

    def __init__(self, launcher: Launcher | None, arguments: list[Any]) -> None:
        self.launcher, self.arguments = launcher, arguments
        #: The driver's answer, once it has been launched. Calls that share a launch share this list.
        self.statuses: list[int] | None = None

    def is_done(self) -> bool:
        return self.statuses is not None and len(self.statuses) == 1 and self.statuses[0] == 0

    def words(self) -> int:
        return 0 if self.launcher is None else self.launcher.words


class Stream:
    def __init__(self, context: Context, builds: Builds, code_memory: int) -> None:
        self._context, self._thread, self._builds = context, context.thread, builds
        self._handle = context.handle
        self._waiting: list[Call] = []
        self.most_queued = _MAX_QUEUED
        #: The words of the small statements that have come since the last launch.
        self._words = 0
        self._code_memory, self._code_used = code_memory, 0
        self._code_addresses: dict[bytes, int] = {}

    def add(self, call: Call, at_once: bool) -> None:
        """Run a call in its turn, or `at_once`. Adding it again after Ctrl-C does not repeat it."""
        if not self._thread.bound:
            self._context.bind()
        if call.is_done():
            return
        waiting, words = self._waiting, call.words()
        try:
            if not waiting or waiting[-1] is not call:
                if words and self._words + words > WORDS:
                    self._advance(False)
                self._words += words
                waiting.append(call)
            if at_once or not words:
                self._advance(at_once)
        except BaseException:
            if waiting and waiting[-1] is call and not call.is_done():
                waiting.pop()
            raise

    def call_driver(self, function: Callable[[], object]) -> None:
        self.add(Call(None, [function]), False)

    def flush(self) -> None:
        """Launch all that waits."""
        if self._waiting:
            self._context.bind()
            self._advance(True)

    def _advance(self, must_finish: bool) -> None:
        # A ``with`` block costs more than this test.
        if current_context() == self._handle:
            self._launch_ready(must_finish)
        else:
            with self._context:
                self._launch_ready(must_finish)

    def _launch_ready(self, must_finish: bool) -> None:
        """Launch what has a kernel ready, in order. A call leaves the list once it has succeeded."""
        waiting = self._waiting
        self._words = 0
        while waiting:
            first: Call = waiting[0]
            count = 1 if first.is_done() else self._launch_queue() or self._launch_alone(first)
            if count:
                del waiting[:count]
            elif must_finish or len(waiting) > _MAX_WAITING or settings.compile == "wait":
                self._wait_for(first.launcher)  # type: ignore[arg-type]
            else:
                break

    def _wait_for(self, launcher: Launcher) -> None:
        later = []
        call: Call
        for call in self._waiting:
            if call.launcher is not None:
                later.append(call.launcher.own)
        self._builds.wait_for(launcher.own, launcher.level, later)

    def _launch_queue(self) -> int:
        """Launch the small statements at the front if there are several, and return how many."""
        count = total = level = 0
        call: Call
        for call in self._waiting:
            words = call.words()
            total += words
            if not words or total > WORDS or count == self.most_queued:
                break
            count, level = count + 1, max(level, call.launcher.level)  # type: ignore[union-attr]
        function = self._builds.general(level) if count > 1 else 0
        if not function:
            return 0
        self._launch_general(call_of(function, (1, 1, 1), _ONE_BLOCK, 0), self._waiting[:count])
        return count

    def _launch_alone(self, call: Call) -> int:
        launcher: Launcher | None = call.launcher
        if launcher is None:
            call.arguments[0]()
            call.statuses = [0]
            return 1
        if not launcher.own.function:
            function = self._builds.choose(launcher.own, launcher.level, launcher.general_work())
            if not function:
                return 0
            if not launcher.own.function:
                self._launch_general(launcher.general_call(function), [call])
                return 1
        call.statuses = []
        launcher.launch_own(call.arguments, call.statuses)
        return 1

    def _launch_general(self, how: bytes, calls: list[Call]) -> None:
        if self._code_used + 8 * MAX_LENGTH * len(calls) > CODE_BYTES:
            self._code_addresses, self._code_used = {}, 0
        statuses: list[int] = []
        parts = [_COUNTS[len(calls)]]
        call: Call
        for call in calls:
            launcher: Launcher = call.launcher  # type: ignore[assignment]
            address = self._code_addresses.get(launcher.code) or self._upload(launcher.code)
            parts.append(launcher.statement(address, call.arguments))
            call.statuses = statuses
        launch(how, b"".join(parts).ljust(8 + 8 * WORDS, b"\0"), statuses)

    def _upload(self, code: bytes) -> int:
        address = self._code_memory + self._code_used
        self._code_used += len(code)
        check(driver.cuMemcpyHtoDAsync(address, code, len(code), 0))
        self._code_addresses[code] = address
        return address
