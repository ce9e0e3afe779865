"""Stands in for the driver and the vendor bindings, so that the CUDA backend runs with no GPU."""

import ctypes
import enum
import sys
import threading
import traceback
from importlib.machinery import ModuleSpec
from inspect import isfunction
from types import ModuleType
from types import SimpleNamespace as Space

from . import cublas, cufft, cusolver, cusparse
from .device import MEMORY, SHARED_BYTES, Device, most_threads

Result = enum.IntEnum(
    "Result", {"CUDA_SUCCESS": 0, "CUDA_ERROR_INVALID_VALUE": 1, "CUDA_ERROR_OUT_OF_MEMORY": 2}
)
OK = Result.CUDA_SUCCESS
# Few, so that modest arrays are split over blocks as large ones are on a GPU.
MULTIPROCESSORS, THREADS_EACH = 2, 2048

ATTRIBUTES = {
    "MAX_THREADS_PER_BLOCK": 1024,
    "MAX_BLOCK_DIM_X": 1024,
    "MAX_BLOCK_DIM_Y": 1024,
    "MAX_BLOCK_DIM_Z": 64,
    "MAX_GRID_DIM_X": 2**31 - 1,
    "MAX_GRID_DIM_Y": 2**16 - 1,
    "MAX_GRID_DIM_Z": 2**16 - 1,
    "MAX_SHARED_MEMORY_PER_BLOCK_OPTIN": SHARED_BYTES,
}

LAUNCH = ctypes.CFUNCTYPE(
    ctypes.c_int,
    ctypes.c_size_t,
    *[ctypes.c_uint] * 7,
    *[ctypes.c_void_p] * 2,
    ctypes.POINTER(ctypes.c_size_t),
)

#: The handles of our context and of another library's, on another GPU.
OURS, THEIRS = 1, 2


class Thread(threading.local):
    context = pushed = 0


thread = Thread()


def needs_context(function):
    def checked(*args, **kwargs):
        assert thread.context == OURS, "our context is not current on this thread"
        return function(*args, **kwargs)

    return checked


def pycuda_driver(device):
    def push(by=1):
        thread.context, thread.pushed = OURS, thread.pushed + by

    card = Space(
        name=lambda: "Simulator",
        compute_capability=lambda: (9, 0),
        total_memory=lambda: MEMORY,
        get_attribute=lambda attribute: attribute,
        get_attributes=lambda: ATTRIBUTES,
        retain_primary_context=lambda: primary,
    )
    primary = Space(handle=OURS, push=push)

    def open_device(ordinal):
        return card

    open_device.count = lambda: 1
    return Space(
        init=lambda: None,
        Error=OSError,
        Device=open_device,
        Context=Space(
            get_current=lambda: primary if thread.pushed else None,
            get_device=needs_context(lambda: card),
            pop=lambda: push(-1),
        ),
        device_attribute=Space(
            MULTIPROCESSOR_COUNT=MULTIPROCESSORS, MAX_THREADS_PER_MULTIPROCESSOR=THREADS_EACH
        ),
        mem_alloc=None,
    )


def driver_bindings(device):
    def allocate(size, pool, stream):
        address = device.allocate(size)
        return (Result.CUDA_ERROR_OUT_OF_MEMORY if address is None else OK), address

    def allocate_pinned(size, flags):
        memory = ctypes.create_string_buffer(size)
        device.pinned[ctypes.addressof(memory)] = memory
        return OK, ctypes.addressof(memory)

    def free_pinned(address):
        assert not device.stream, "a queued kernel may use this memory"
        del device.pinned[address]

    def find_pointer(attribute, address):
        sizes = {start: block[2] for start, block in device.blocks.items()}
        sizes |= {start: len(memory) for start, memory in device.pinned.items()}
        return not any(0 <= address - start < size for start, size in sizes.items()), address

    kernels = [None]

    def get_function(module, name):
        is_whole_file = module.startswith("#include <user.cuh>") or "general.cuh" in module
        kernels.append(device.load_file(module, name.decode()) if is_whole_file else module)
        return len(kernels) - 1

    @LAUNCH
    def launch(function, x, y, z, width, height, depth, shared, stream, parameters, extra):
        try:
            assert thread.context == OURS and not stream and not parameters
            assert (extra[0], extra[2], extra[4]) == (1, 2, 0)
            buffer = ctypes.string_at(extra[1], ctypes.c_size_t.from_address(extra[3]).value)
            device.launch(kernels[function], (x, y, z), (width, height, depth), buffer, shared)
        except Exception:  # ctypes would swallow it
            traceback.print_exc()
            return Result.CUDA_ERROR_INVALID_VALUE
        return OK

    @ctypes.CFUNCTYPE(ctypes.c_int, ctypes.POINTER(ctypes.c_size_t))
    def get_context(found):
        found[0] = thread.context
        return OK

    entries = {b"cuLaunchKernel": launch, b"cuCtxGetCurrent": get_context}

    def get_attribute(attribute, function):
        return {"threads": most_threads(kernels[function]), "static": 0}[attribute]

    def call(function):
        return needs_context(lambda *args: (OK, function(*args)))

    copy = call(lambda to, source, size, stream=0: device.copy(to, source, size))

    def copy_later(to, source, size, stream):
        data = ctypes.string_at(source, size)
        device.enqueue(lambda: ctypes.memmove(to, data, size))

    def set_later(address, value, size, stream):
        device.enqueue(lambda: ctypes.memset(address, value, size))

    return Space(
        CUresult=Result,
        CUmemPoolProps=lambda: Space(location=Space()),
        CUmemAllocationType=Space(CU_MEM_ALLOCATION_TYPE_PINNED=1),
        CUmemLocationType=Space(CU_MEM_LOCATION_TYPE_DEVICE=1),
        CUmemPool_attribute=Space(
            CU_MEMPOOL_ATTR_RELEASE_THRESHOLD=4,
            CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT=5,
            CU_MEMPOOL_ATTR_USED_MEM_CURRENT=7,
        ),
        CUstream_flags=Space(CU_STREAM_NON_BLOCKING=1),
        CU_MEMHOSTALLOC_DEVICEMAP=2,
        CUfunction_attribute=Space(
            CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES=8,
            CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK="threads",
            CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES="static",
        ),
        CUdriverProcAddress_flags=Space(CU_GET_PROC_ADDRESS_LEGACY_STREAM=1),
        cuuint64_t=int,
        cuGetProcAddress=lambda name, *_: (
            OK,
            ctypes.cast(entries[name], ctypes.c_void_p).value,
            0,
        ),
        cuModuleLoadData=call(bytes.decode),
        cuModuleGetFunction=call(get_function),
        cuFuncGetAttribute=call(get_attribute),
        cuFuncSetAttribute=call(lambda function, attribute, value: None),
        cuDriverGetVersion=lambda: (OK, 13000),
        CUdevice_attribute=Space(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED=115),
        cuDeviceGetAttribute=lambda attribute, ordinal: (OK, {115: 1}[attribute]),
        cuCtxGetCurrent=lambda: (OK, thread.context),
        cuCtxSetCurrent=lambda handle: (OK, setattr(thread, "context", handle)),
        cuCtxGetDevice=call(lambda: 0),
        cuCtxSynchronize=call(device.finish),
        cuStreamCreate=call(lambda flags: 1),
        cuStreamSynchronize=call(lambda stream: device.finish()),
        cuMemPoolCreate=call(lambda properties: 1),
        cuMemPoolSetAttribute=call(lambda pool, attribute, value: None),
        cuMemPoolGetAttribute=call(lambda pool, attribute: device.held),
        cuMemGetInfo=call(lambda: device.memory - device.held),
        cuMemPoolTrimTo=call(lambda pool, size: None),
        cuMemAllocFromPoolAsync=needs_context(allocate),
        cuMemFreeAsync=call(lambda address, stream: device.free(address)),
        cuMemHostAlloc=needs_context(allocate_pinned),
        cuMemFreeHost=call(free_pinned),
        CUpointer_attribute=Space(CU_POINTER_ATTRIBUTE_DEVICE_POINTER=3),
        cuPointerGetAttribute=needs_context(find_pointer),
        CUevent_flags=Space(CU_EVENT_DISABLE_TIMING=2),
        cuEventCreate=call(lambda flags: Space()),
        cuEventRecord=call(lambda event, stream: setattr(event, "stream", stream)),
        cuEventSynchronize=call(lambda event: device.finish()),
        cuStreamWaitEvent=call(
            lambda stream, event, _: device.waits.append((stream, event.stream))
        ),
        cuMemsetD8Async=call(set_later),
        cuMemcpyHtoD=copy,
        cuMemcpyDtoH=copy,
        cuMemcpyHtoDAsync=call(copy_later),
        cuMemcpyDtoHAsync=copy,
    )


def compile_source(library, source, entry, options):
    """The "cubin" is the source, which the device builds."""
    return source, entry.decode()


def install(cache):
    """Put the stand-ins where imports find them, and return the pretend device."""
    device = Device(cache)

    members = {
        "pycuda": {},
        "pycuda.driver": vars(pycuda_driver(device)),
        "pycuda.gpuarray": {"GPUArray": type("GPUArray", (), {}), "splay": None},
        "cuda": {},
        "cuda.bindings": {"driver": driver_bindings(device)},
        "cuda.pathfinder": {
            "find_nvidia_header_directory": lambda name: None,
            "load_nvidia_dynamic_lib": lambda name: Space(abs_path=name),
        },
        "nvmath": {"CudaDataType": cublas.DataType},
        "nvmath.bindings": {
            "cublas": Space(**vars(cublas.module(device)), **cusolver.in_cublas(device)),
            "cufft": cufft.module(device),
            "cusolver": Space(
                EigMode=cusolver.EigMode,
                Status=cusolver.Status,
                cuSOLVERError=cusolver.cuSOLVERError,
            ),
            "cusparse": cusparse.module(device),
            "cusolverDn": cusolver.module(device),
        },
    }
    for name in ("cublas", "cufft", "cusparse", "cusolverDn"):
        library = vars(members["nvmath.bindings"][name])
        library.update({key: needs_context(x) for key, x in library.items() if isfunction(x)})
    for name, contents in members.items():
        sys.modules[name] = module = ModuleType(name)
        vars(module).update(contents, __spec__=ModuleSpec(name, None))
        parent, _, child = name.rpartition(".")
        if parent:
            setattr(sys.modules[parent], child, module)
    from gpulinalg._backends.cuda import background, nvrtc, sparse

    nvrtc.version, nvrtc.compile_source = lambda library: (13, 0), compile_source
    nvrtc.architectures = lambda library: [75, 80, 86, 89, 90, 100, 120]
    background.Background._in_process = lambda self, *request: nvrtc.compile_source(*request)
    sparse._work_estimation = lambda: sparse.cusparse.work_estimation
    return device
