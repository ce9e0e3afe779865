"""cuFFT's calls, answered by SciPy on the raw memory, with the demands of cuFFT's manual."""

import enum
import itertools
import math
import types

import numpy as np
import scipy.fft

from gpulinalg._ir.layout import host_view

from .cublas import DTYPES
from .device import POISON

Result = enum.IntEnum("Result", {"ALLOC_FAILED": 2, "INVALID_SIZE": 8})
FORWARD, INVERSE = -1, 1
WORK_ALIGNMENT = 256
BYTE = np.dtype("u1")


class cuFFTError(Exception):
    def __init__(self, status):
        super().__init__(f"CUFFT_{Result(status).name}")
        self.status = status


def side(lengths, embed, stride, distance, kind, batch):
    """Return the shape, strides and dtype of the "advanced data layout"."""
    assert len(embed) == len(lengths) and stride > 0 and distance > 0
    assert all(room >= n for room, n in zip(embed, lengths, strict=True))
    steps = [distance, *(stride * math.prod(embed[axis + 1 :]) for axis in range(len(embed)))]
    return (batch, *lengths), tuple(step * DTYPES[kind].itemsize for step in steps), DTYPES[kind]


def compute(source, target, lengths, direction):
    axes = range(1, len(lengths) + 1)
    with scipy.fft.set_backend("scipy", only=True):  # a test may have made gpulinalg its backend
        if source.dtype.kind == "f":
            target[...] = scipy.fft.rfftn(source, lengths, axes)
        elif target.dtype.kind == "f":
            # The result is undefined unless the input is Hermitian, and the input is overwritten.
            assert len(lengths) == 1, "the symmetry of a spectrum of more axes is not checked here"
            assert not source[:, [0] if lengths[0] % 2 else [0, -1]].imag.any(), "not Hermitian"
            target[...] = scipy.fft.irfftn(source, lengths, axes, "forward")
            source[...] = np.nan
        elif direction == FORWARD:
            target[...] = scipy.fft.fftn(source, lengths, axes)
        else:
            target[...] = scipy.fft.ifftn(source, lengths, axes, "forward")


def module(device):
    plans, handles = {}, itertools.count(1)

    def on_device(array):
        low, high = np.lib.array_utils.byte_bounds(array)
        blocks = list(device.blocks.items())
        return any(start <= low and high <= start + size for start, (_, _, size) in blocks)

    def create():
        handle = next(handles)
        plans[handle] = types.SimpleNamespace(allocates=True, lengths=None, work=None)
        return handle

    def destroy(handle):
        del plans[handle]

    def set_auto_allocation(handle, allocates):
        assert plans[handle].lengths is None, "this must come before planning"
        plans[handle].allocates = allocates

    def xt_make_plan_many(handle, rank, lengths, *rest):
        source, target, (batch, execution) = rest[:4], rest[4:8], rest[8:]
        plan, codes = plans[handle], DTYPES[source[3]].char + DTYPES[target[3]].char
        assert plan.lengths is None, "a handle is planned once"
        assert not plan.allocates, "the work area would escape the memory counters"
        assert codes in ("FF", "fF", "Ff", "DD", "dD", "Dd")
        assert DTYPES[execution].char == codes[0].upper()
        assert 1 <= rank == len(lengths) <= 3 and batch > 0
        assert all(type(n) is int and n > 1 for n in lengths)
        half = (*lengths[:-1], lengths[-1] // 2 + 1)
        plan.lengths, plan.alignment = tuple(lengths), DTYPES[execution].itemsize
        plan.source = side(half if codes[1].islower() else lengths, *source, batch)
        plan.target = side(half if codes[0].islower() else lengths, *target, batch)
        # As on a GPU, the simplest transforms need no work area.
        is_simple = rank == 1 and lengths[0].bit_count() == 1
        plan.work_bytes = 0 if is_simple else batch * math.prod(lengths) * plan.alignment
        return plan.work_bytes

    def set_work_area(handle, address):
        assert address % WORK_ALIGNMENT == 0
        plans[handle].work = host_view(address, (plans[handle].work_bytes,), (1,), BYTE)

    def xt_exec(handle, source, target, direction):
        plan = plans[handle]
        assert direction in (FORWARD, INVERSE)
        assert source % plan.alignment == target % plan.alignment == 0, "real data is no exception"
        source, target = host_view(source, *plan.source), host_view(target, *plan.target)
        # The last call's work area has gone back to the pool.
        work, plan.work = plan.work, None
        assert work is not None or not plan.work_bytes, "there is no work area"
        arrays = [source, target, work] if plan.work_bytes else [source, target]
        assert all(map(on_device, arrays))
        assert not any(np.may_share_memory(*pair) for pair in itertools.combinations(arrays, 2))

        def run():
            if plan.work_bytes:
                work[...] = POISON
            compute(source, target, plan.lengths, direction)

        device.enqueue(run)

    calls = (create, destroy, set_auto_allocation, xt_make_plan_many, set_work_area, xt_exec)
    return types.SimpleNamespace(
        Result=Result, cuFFTError=cuFFTError, plans=plans, **{f.__name__: f for f in calls}
    )
