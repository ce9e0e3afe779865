"""Device memory: the driver's stream-ordered pool, behind free lists that cost no driver call."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable

from cuda.bindings import driver

from ..base import GpuUnavailableError
from ..block import Block, check_limit, out_of_memory, usage
from .context import Context
from .errors import check

# Sizes up to this round up to a power of two, so that programs of many shapes reuse few blocks.
_SMALL = 1 << 20
_GRANULE = 512
# From this size, a request is first compared with the free memory, which is a slow call.
_CHECKED = 1 << 30
# What the driver and the vendor libraries may need for code, handles and plans.
_HEADROOM = 1 << 30


class _DeviceBlock(Block):
    __slots__ = ("free_list",)

    def __init__(self, address: int, nbytes: int, free_list: list[int]) -> None:
        self.free_list = free_list
        self.hold(address, nbytes)

    def release(self) -> None:
        self.free_list.append(self.address)


class Pool:
    """All work is on one stream, so a block may be handed out again as soon as it is freed."""

    def __init__(self, context: Context, return_loans: Callable[[], None]) -> None:
        self._context, self._return_loans = context, return_loans
        #: Launches the work that waits, which may use blocks that are free by now.
        self.flush: Callable[[], None] = lambda: None
        self._free: dict[int, list[int]] = defaultdict(list)
        has_pools = driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED
        if not check(driver.cuDeviceGetAttribute(has_pools, context.ordinal)):
            raise GpuUnavailableError(
                f"the driver has no stream-ordered memory pool for the {context.device.name}. "
                "Some virtual GPUs lack one, and so does TCC mode on Windows."
            )
        properties = driver.CUmemPoolProps()
        properties.allocType = driver.CUmemAllocationType.CU_MEM_ALLOCATION_TYPE_PINNED
        properties.location.type = driver.CUmemLocationType.CU_MEM_LOCATION_TYPE_DEVICE
        properties.location.id = context.ordinal
        self._pool = check(driver.cuMemPoolCreate(properties))
        # By default the pool gives its memory back at every wait, and mapping it again is slow.
        threshold = driver.CUmemPool_attribute.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD
        check(driver.cuMemPoolSetAttribute(self._pool, threshold, driver.cuuint64_t(2**64 - 1)))

    def allocate(self, nbytes: int) -> Block:
        check_limit(nbytes)
        size = _GRANULE if 0 < nbytes <= _SMALL else nbytes
        while size < nbytes:
            size *= 2
        free_list = self._free[size]
        address = free_list.pop() if free_list else self.reserve(size)
        return _DeviceBlock(address, nbytes, free_list)

    def reserve(self, size: int) -> int:
        """Return the address of new memory from the driver, which no counter sees."""
        with self._context:
            if size > _SMALL:
                self._release(above=_SMALL)
            for _ in range(2):
                # A request that fails first takes all that is free, from other processes too.
                if size < _CHECKED or size <= self._available():
                    status, address = driver.cuMemAllocFromPoolAsync(size or 1, self._pool, 0)
                    if status != driver.CUresult.CUDA_ERROR_OUT_OF_MEMORY:
                        return int(check((status, address)))
                self._give_all_back()
            raise out_of_memory(size, f"the device has {self._available():,} free")

    def make_room(self) -> None:
        """Call this before others allocate, as they cannot take what this pool has cached."""
        with self._context:
            if check(driver.cuMemGetInfo()) < _HEADROOM:
                self._give_all_back()

    def _give_all_back(self) -> None:
        self._return_loans()
        self._release(above=-1)
        check(driver.cuCtxSynchronize())
        check(driver.cuMemPoolTrimTo(self._pool, 0))

    def _available(self) -> int:
        names = driver.CUmemPool_attribute
        reserved, used = (
            int(check(driver.cuMemPoolGetAttribute(self._pool, name)))
            for name in (
                names.CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT,
                names.CU_MEMPOOL_ATTR_USED_MEM_CURRENT,
            )
        )
        # The driver's count takes in our free lists, and ours takes in mapped host memory.
        return int(check(driver.cuMemGetInfo())) + reserved - min(used, usage.now)

    def _release(self, above: int) -> None:
        """Give the larger free blocks to the driver, which can merge and split them."""
        for size, free_list in list(self._free.items()):
            while size > above and free_list:
                self.flush()
                check(driver.cuMemFreeAsync(free_list.pop(), 0))
