"""The primitives on a GPU."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Any

from cuda.bindings import driver

from ..._codegen import SCRATCH_BYTES, Kernel, generate
from ..._codegen import sort_kernel as sorting
from ..._codegen.general.assembler import GeneralForm, assemble
from ..._codegen.kernel import Unit
from ..._codegen.scan_kernel import scan_kernel
from ..._codegen.small import small_kernel
from ..._ir.dtypes import DType
from ..._ir.linalg import Job
from ..._ir.program import Apply, Program
from ..._ir.reductions import SUM, Reduction
from ..base import DLPACK_CUDA, MAILBOX_BYTES, lock
from ..extra_lapack import ExtraLapack
from ..fft import Fft
from ..lapack import Lapack
from ..routines import Routines
from ..sparse import Sparse
from .builds import Builds
from .context import Context
from .errors import check, check_alive
from .gpuarray import GPUArrayMixin
from .memory import Pool
from .modules import Modules
from .sharing import Sharing
from .stream import CODE_BYTES, Kernels, Stream
from .transfer import Transfers

if TYPE_CHECKING:
    from .blas import DeviceBlas


class _FailureFlag:
    """The `Failure` struct that kernels report to. It is reset only after one has."""

    def __init__(self, address: int, stream: Stream) -> None:
        self._address, self._stream = address, stream
        pinned = int(check(driver.cuMemHostAlloc(8, driver.CU_MEMHOSTALLOC_DEVICEMAP)))
        self._host_flag = ctypes.c_uint64.from_address(pinned)
        self._cleared = (ctypes.c_uint64 * 2)(2**64 - 1, pinned)
        self._is_clear = False

    def arm(self) -> int:
        if not self._is_clear:
            self._stream.flush()
            check(driver.cuMemcpyHtoD(self._address, ctypes.addressof(self._cleared), 16))
            check(driver.cuStreamSynchronize(0))
            self._host_flag.value = 0
        self._is_clear = False  # until it is read, which Ctrl-C may prevent
        return self._address

    def read(self) -> int | None:
        self._stream.flush()
        check(driver.cuStreamSynchronize(0))
        if not self._host_flag.value:
            self._is_clear = True
            return None
        first = ctypes.c_uint64()
        check(driver.cuMemcpyDtoH(ctypes.addressof(first), self._address, 8))
        return first.value


class CudaBackend:
    array_bases: tuple[type, ...] = (GPUArrayMixin,)
    fused_matrix_size = 1 << 22
    routines: Routines | None = None

    def __init__(self) -> None:
        self.context = context = Context()
        self.device, self.native_device = context.device, context.native_device
        self.resident_threads = context.resident_threads
        self.shared_bytes = context.limits["MAX_SHARED_MEMORY_PER_BLOCK_OPTIN"]
        self.dlpack_device = (DLPACK_CUDA[0], context.ordinal)
        with context:
            self._sharing = sharing = Sharing(context)
            self._pool = Pool(context, sharing.return_loans)
        self.borrow, self.hand_over = sharing.borrow, sharing.hand_over
        self.allocate_mapped = sharing.allocate_mapped
        modules = Modules(context, self._pool.make_room)
        self._builds = Builds(modules)
        self.load, self.build_ahead = modules.load, self._builds.ahead
        self._stream = stream = Stream(context, self._builds, self._pool.reserve(CODE_BYTES))
        self.flush = self._pool.flush = stream.flush
        transfers = Transfers(context, stream)
        self._launcher = lru_cache(1024)(self._new_launcher)
        self._small_launcher = lru_cache(1024)(self._new_small_launcher)
        self.allocate = self._pool.allocate
        self.upload, self.download = transfers.upload, transfers.download

    @cached_property
    def _scratch(self) -> int:
        address = self._pool.reserve(SCRATCH_BYTES)
        with self.context:
            check(driver.cuMemsetD8Async(address, 0, SCRATCH_BYTES, 0))
        return address

    @cached_property
    def _first_failure(self) -> _FailureFlag:
        return _FailureFlag(self._pool.reserve(16), self._stream)

    # Loading a vendor library is slow, and takes device memory from outside the pool.

    @cached_property
    def blas(self) -> DeviceBlas:
        from .blas import DeviceBlas

        with lock, self.context:
            self._pool.make_room()
            return DeviceBlas()

    @cached_property
    def lapack(self) -> Lapack:
        from .lapack import DeviceLapack

        with lock, self.context:
            self._pool.make_room()
            return DeviceLapack(self, self.blas)

    @cached_property
    def extra_lapack(self) -> ExtraLapack:
        from .extra_lapack import DeviceExtraLapack

        return DeviceExtraLapack(self.allocate, self._launcher, self.resident_threads)

    @cached_property
    def fft(self) -> Fft:
        from .fft import DeviceFft

        return DeviceFft(self.allocate, self._pool.make_room)

    @cached_property
    def sparse(self) -> Sparse:
        from .sparse import DeviceSparse

        with lock, self.context:
            self._pool.make_room()
            return DeviceSparse(self.allocate)

    def _kernels(self, kernel: Kernel, form: GeneralForm | None = None) -> Kernels:
        own = self._builds.of(Unit(kernel.source), kernel.shared_bytes)
        if not own.function:
            # Loading comes later, when no memory can be given back.
            self._pool.make_room()
            if form is None:
                self._builds.request(own)
        tail = [self._scratch] if kernel.needs_scratch else []
        return Kernels(self._stream, kernel, own, form, tail)

    def _new_launcher(self, kernel: Kernel) -> Callable[[list[Any]], None]:
        kernels = self._kernels(kernel)
        run = kernels.bind(kernels.numbers).run
        return lambda arguments: run(arguments, [], False)

    def _new_small_launcher(self, job: Job, count: int) -> tuple[Callable[[list[Any]], None], int]:
        kernel = small_kernel(job, count, self.shared_bytes)
        return self._new_launcher(kernel), kernel.workspace_bytes

    def prepare(self, program: Program, rolled: Program) -> Kernels:
        kernel = generate(program, self.resident_threads)
        # A reduction's order follows its program. Otherwise the shorter one gives the same bits.
        form = assemble(program if rolled.reduced else rolled, self.resident_threads)
        if not form and any(isinstance(x, Apply) and x.op.declaration for x in program.values):
            # A user's text may not compile, and that must be this statement's error.
            self._pool.make_room()
            self._builds.finish(self._builds.of(Unit(kernel.source)))
        return self._kernels(kernel, form)

    @cached_property
    def mailbox(self) -> int:
        with self.context:
            return int(
                check(driver.cuMemHostAlloc(MAILBOX_BYTES, driver.CU_MEMHOSTALLOC_DEVICEMAP))
            )

    def read_mailbox(self, nbytes: int, source: int | None) -> bytes:
        self.flush()
        with self.context:
            if source is not None:
                check(driver.cuMemcpyDtoHAsync(self.mailbox, source, nbytes, 0))
            check(driver.cuStreamSynchronize(0))
        return ctypes.string_at(self.mailbox, nbytes)

    def scan(
        self,
        reduction: Reduction,
        shape: tuple[int, int, int],
        dtypes: tuple[DType, DType],
        source: int,
        target: int,
    ) -> None:
        accumulator = reduction.accumulator(dtypes[1], True)
        kernel, totals_bytes = scan_kernel(
            reduction, (*dtypes, accumulator), shape, self.resident_threads
        )
        run, totals = self._launcher(kernel), self.allocate(totals_bytes)
        if totals_bytes:
            clearing = partial(driver.cuMemsetD8Async, totals.address, 0, totals_bytes, 0)
            self._stream.call_driver(lambda: check(clearing()))
        run([source, target, totals.address])

    def sort(
        self, dtype: DType, shape: tuple[int, int], source: int, keys: int, order: int
    ) -> None:
        rows, length = shape
        if length <= sorting.SHORT_ROW:
            self._launcher(sorting.short_rows_kernel(dtype, rows, length))([source, keys, order])
            return
        count, move = map(self._launcher, sorting.radix_kernels(dtype, rows, length, bool(order)))
        tallies_shape = (rows, sorting.DIGITS * -(-length // sorting.TILE), 1)
        size, passes = rows * length, dtype.itemsize
        tallies = self.allocate(math.prod(tallies_shape) * sorting.TALLY.itemsize)
        # Passes go back and forth between two buffers, and the last one ends in the first.
        spare_keys = [self.allocate(size * passes * (passes > 1)) for _ in range(1 if keys else 2)]
        key_buffers = [keys or spare_keys[-1].address, spare_keys[0].address]
        spare_columns = self.allocate(4 * size * bool(order))
        column_buffers = [order, spare_columns.address]
        columns = 0
        for number in range(passes):
            left = passes - 1 - number
            head = [8 * number, source, tallies.address]
            count(head)
            self.scan(SUM, tallies_shape, (sorting.TALLY,) * 2, tallies.address, tallies.address)
            source, next_columns = key_buffers[left % 2], column_buffers[left % 2]
            move([*head, source if left else keys, columns, next_columns, 0 if left else order])
            columns = next_columns

    def small_matrices(self, job: Job, count: int, check: bool, *addresses: int) -> int | None:
        (run, nbytes), flag = self._small_launcher(job, count), self._first_failure
        workspace = self.allocate(nbytes) if nbytes else None
        run([flag.arm() if check else 0, *addresses, workspace.address if workspace else 0])
        return flag.read() if check else None

    def synchronize(self) -> None:
        with lock:
            self.flush()
        with self.context:
            check_alive()
            self._sharing.return_loans()
