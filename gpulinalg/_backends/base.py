"""The few primitives that a backend provides. Memory is named by integer addresses."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from .._ir.dtypes import DType
from .._ir.linalg import Job
from .._ir.program import Program
from .._ir.reductions import Reduction
from .._markup import heading, size_text, text
from .blas import Blas
from .block import Block
from .extra_lapack import ExtraLapack
from .fft import Fft
from .lapack import Lapack
from .routines import Routines
from .sparse import Sparse

if TYPE_CHECKING:
    from .._codegen.kernel import Unit
    from .futures import Future

#: CUDA's legacy default stream, as the array protocols number it. All our work is on it.
DEFAULT_STREAM = 1
#: DLPack's device for host memory, and its types for device and managed CUDA memory.
DLPACK_HOST = (1, 0)
DLPACK_CUDA = (2, 13)

MAILBOX_BYTES = 16

Extent = tuple[int, int, int]

_lock = threading.RLock()


class _Lock:
    """These are bound already, which halves the time of a ``with`` block."""

    __enter__, __exit__ = _lock.acquire, _lock.__exit__


#: Held while work is recorded or given to the backend.
lock: AbstractContextManager[object] = _Lock()
if sys.platform != "win32":  # the thread that holds it at a fork does not exist in the child
    os.register_at_fork(after_in_child=_lock._at_fork_reinit)  # type: ignore[attr-defined]


@dataclass(frozen=True)
class Device:
    """What computes. `compute_capability` is None on the CPU, and `memory` is in bytes."""

    name: str
    backend: str
    compute_capability: tuple[int, int] | None
    memory: int

    @property
    def compiled(self) -> bool:
        """Whether the engine's compiled extension is in use."""
        return not str(sys.modules[Block.__module__].__file__).endswith(".py")

    def __str__(self) -> str:
        parts = [f"{self.backend} backend", f"{self.memory / 2**30:.1f} GiB"]
        if self.compute_capability:
            parts.append("compute capability {}.{}".format(*self.compute_capability))
        return f"{self.name} ({', '.join(parts)})"

    def _repr_html_(self) -> str:
        facts = [f"{self.backend} backend", size_text(self.memory)]
        if self.compute_capability:
            facts.append("compute capability {}.{}".format(*self.compute_capability))
        return heading(text(self.name), facts)


class GpuUnavailableError(RuntimeError):
    """Names the missing piece and the fix, as the end of a sentence."""


def host_memory() -> int:
    """Return its size in bytes, or 0 where the system does not tell."""
    pages = os.sysconf("SC_PHYS_PAGES") if hasattr(os, "sysconf") else 0
    return pages and pages * os.sysconf("SC_PAGE_SIZE")


class Runner(Protocol):
    def run(self, arguments: list[Any], progress: list[Any], at_once: bool) -> None:
        """Run a program on its slots' values, and `flush` if `at_once`. `progress` starts empty.

        After Ctrl-C, a second call with the same `progress` does what is left, and nothing twice.
        """


class Prepared(Protocol):
    """A program that is ready to run, once it is told the values of its symbols."""

    @property
    def numbers(self) -> Sequence[int]:
        """The symbols, among plain ints."""

    def bind(self, numbers: Sequence[int]) -> Runner: ...


class UserFunction(Protocol):
    """A kernel that a user wrote."""

    def check(self, grid: Extent, block: Extent, shared: int) -> None:
        """Raise ValueError if the device cannot launch it in this shape."""

    def launch(
        self,
        shape: tuple[Extent, Extent, int],
        arguments: bytes,
        places: Sequence[int],
        *addresses: int,
    ) -> None:
        """Launch a grid of blocks with shared bytes. Each address goes to its place in `arguments`."""


class Backend(Protocol):
    """Callers hold `lock`. Work runs in the order given, and may finish later.

    Programs, uploads, scans, sorts and small matrices may also be held back on the host. Any other
    use of the device comes after a `flush`.
    """

    device: Device
    #: Further base classes of the array type.
    array_bases: tuple[type, ...]
    #: How many threads the device runs at once, which sets launch shapes.
    resident_threads: int
    #: The most shared memory that a block can have.
    shared_bytes: int
    #: The elements of a matrix up to which its product with a vector is better fused than by BLAS.
    fused_matrix_size: int
    #: On the CPU, what takes the place of some work that is built from other primitives.
    routines: Routines | None
    #: The ``pycuda.driver.Device``, or None on the CPU.
    native_device: Any
    #: DLPack's device type and number.
    dlpack_device: tuple[int, int]

    @property
    def context(self) -> AbstractContextManager[None]:
        """Makes the device current on this thread, and names the cause if a call finds it lost."""

    # Each vendor library is loaded on first use.

    @property
    def blas(self) -> Blas: ...

    @property
    def lapack(self) -> Lapack: ...

    @property
    def extra_lapack(self) -> ExtraLapack: ...

    @property
    def fft(self) -> Fft: ...

    @property
    def sparse(self) -> Sparse: ...

    def allocate(self, nbytes: int) -> Block: ...

    def allocate_mapped(self, nbytes: int) -> Block:
        """Return memory that has the same address on the host and the device."""

    def borrow(self, address: int, owner: object, stream: int | None) -> Block:
        """Return an uncounted block that keeps `owner`. Later work waits for that on `stream`."""

    def hand_over(self, stream: int) -> None:
        """Make later work on another library's stream wait for all of ours so far."""

    def upload(self, data: np.ndarray[Any, Any], address: int) -> None:
        """Copy from a contiguous host array of bytes, which may change once this returns."""

    def download(self, data: np.ndarray[Any, Any], address: int) -> None:
        """Fill a contiguous host array of bytes, after all earlier work."""

    def flush(self) -> None:
        """Launch the work that is held back."""

    def build_ahead(self) -> Sequence[Future[Any]]:
        """Start on the kernels that depend on no expression. A result of None is a failure."""

    def prepare(self, program: Program, rolled: Program) -> Prepared:
        """`rolled` is the same program, before any short axes were unrolled."""

    @property
    def mailbox(self) -> int:
        """The address of MAILBOX_BYTES that kernels can write, and the host can read with no copy."""

    def read_mailbox(self, nbytes: int, source: int | None) -> bytes:
        """Wait, and return its first bytes, having copied them from `source` if that is given."""

    def load(self, unit: Unit, *others: str) -> Sequence[UserFunction]:
        """Compile a user's text, and return its entry point and the other kernels named."""

    def scan(
        self,
        reduction: Reduction,
        shape: tuple[int, int, int],
        dtypes: tuple[DType, DType],
        source: int,
        target: int,
    ) -> None:
        """Accumulate along the middle axis of a C-ordered array. `dtypes` are the two arrays'."""

    def small_matrices(self, job: Job, count: int, check: bool, *addresses: int) -> int | None:
        """Run a small job on its inputs and results. With `check`, wait and return the first failure."""

    def sort(
        self, dtype: DType, shape: tuple[int, int], source: int, keys: int, order: int
    ) -> None:
        """Sort each row of a dense real matrix stably, with NaN last.

        It writes the values at `keys` and their int64 columns at `order`; either may be 0.
        """

    def synchronize(self) -> None: ...
