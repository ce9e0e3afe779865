"""Memory that other code can address: foreign arrays, DLPack and mapped memory."""

import gc
import weakref

import numpy as np
import pytest

import gpulinalg as gl
from tests.support import BACKEND, counted, sample

xp = gl.numpy
on_a_device = pytest.mark.only("simulator", "cuda")


class Interface:
    """Another library's array, as far as ``__cuda_array_interface__`` shows."""

    def __init__(self, array, **changes):
        self.array = array
        self.__cuda_array_interface__ = {**array.__cuda_array_interface__, **changes}


class Producer:
    """Another library's array, as far as DLPack shows."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


class OldProducer(Producer):
    def __init__(self, array):
        super().__init__(array)
        self.__dlpack__ = lambda stream=None: array.__dlpack__(stream=stream)


def settled_bytes():
    gc.collect()
    gl.synchronize()
    return gl.stats().bytes_in_use


def twice(x):
    """Return the same memory as an array that does not know of `x`."""
    return xp.from_dlpack(Producer(x))


@pytest.mark.parametrize("dtype", ["?", "i1", "f2", "f4", "c16"])
def test_dlpack_keeps_the_address_and_the_strides(dtype):
    host = sample((6, 10), dtype)
    x = gl.give_cuda(host)
    for view in (lambda a: a, lambda a: a.T[::-2, 1:], lambda a: a[2, 3, ...], lambda a: a[:0]):
        for kind in (Producer, OldProducer):
            with counted() as change:
                back = xp.from_dlpack(kind(view(x)))
            assert change.launches == change.bytes_to_host == 0 and change.bytes_in_use <= 0
            assert np.array_equal(back.get(), view(host)) and back.dtype == dtype
            assert xp.shares_memory(back, x) == bool(back.size)


def test_dlpack_copies_only_when_asked_and_reaches_the_host(watched):
    x = gl.arange_cuda(4.0) * 2
    assert not xp.shares_memory(xp.from_dlpack(Producer(x), copy=True), x)
    assert np.from_dlpack(x, device="cpu").tolist() == [0, 2, 4, 6]
    assert xp.from_dlpack(Producer(x.sum())) == 12
    assert not twice(xp.broadcast_to(x, (2, 4))).flags.writeable
    with pytest.raises(BufferError, match="cannot be exported to"):
        x.__dlpack__(dl_device=(2, 99))
    with pytest.raises(BufferError, match="structured"):
        gl.zeros_cuda(2, "i4,i4").__dlpack__()
    with pytest.raises(ValueError, match="stream"):
        x.__dlpack__(stream=0)
    if BACKEND != "cpu":
        with pytest.raises(BufferError, match="without a copy"):
            x.__dlpack__(dl_device=(1, 0), copy=False)
        with pytest.raises(BufferError, match="without a copy"):
            xp.from_dlpack(np.ones(2), copy=False)


def test_an_export_keeps_its_memory_until_the_consumer_lets_go():
    before = settled_bytes()
    capsule, back = gl.ones_cuda(1000).__dlpack__(), twice(gl.full_cuda(1000, 7.0))
    gl.synchronize(gl.zeros_cuda(1000), gl.zeros_cuda(1000))
    assert gl.stats().bytes_in_use == before + 16_000 and back.min() == 7
    del capsule, back
    assert settled_bytes() == before


def test_results_keep_their_values_when_the_other_side_writes():
    x = gl.arange_cuda(5.0)
    early = x * 2
    other = twice(x)
    late, theirs = x + 1, other[:, None] * xp.ones(50)
    other[:] = -1
    x[0] = 9
    assert early.tolist() == [0, 2, 4, 6, 8] and late.tolist() == [1, 2, 3, 4, 5]
    assert theirs[:, 0].tolist() == [0, 1, 2, 3, 4] and other.tolist() == [9, -1, -1, -1, -1]


def test_overlap_is_found_by_address():
    host = np.arange(3000.0)
    x = gl.give_cuda(host)
    other = twice(x)
    for a, b in ((x, other), (host, host)):
        a[1:] += b[:-1]
        a[:] = b[::-1]
        a[[0, 1]] = b[1::-1]
        np.subtract.at(a, [0, 1, 1], b[:3])
        square = a[:900].reshape(30, 30)
        np.matmul(b[:900].reshape(30, 30), np.eye(30)[::-1], out=square)
    assert x.tolist() == host.tolist()


@on_a_device
def test_a_foreign_array_enters_every_kind_of_call_without_a_copy():
    x, index = gl.arange_cuda(6.0), gl.give_cuda([4, 5])
    foreign, target = Interface(x), gl.zeros_cuda(6)
    with counted() as change:
        assert xp.asarray(foreign, copy=False).ptr == x.ptr
        results = [
            xp.sum(foreign),
            x + foreign,
            xp.dot(foreign, Producer(x)),
            xp.array([foreign] * 2),
        ]
        assert xp.block([foreign, foreign]).shape == xp.concatenate([x, foreign]).shape == (12,)
        xp.testing.assert_equal(xp.astype(Interface(x[:0]), int), Interface(x[:0]))
        copies = [gl.give_cuda(foreign), xp.array(foreign)]
        target[:] = foreign
        xp.negative(x, out=foreign)
        xp.copyto(Interface(x[:1]), 7)
    assert change.bytes_to_device == change.bytes_to_host == 0
    assert [result.sum() for result in (*results, *copies, target)] == [15, 30, 55, 30, 15, 15, 15]
    assert x[Interface(index)].tolist() == [-4, -5] and x[0] == 7


@on_a_device
def test_foreign_records_keep_their_fields():
    dtype = np.dtype([("a", "u1"), ("b", "f8")], align=True)
    x = gl.give_cuda([(1, 2.5), (3, 4.5)], dtype)
    assert xp.asarray(Interface(x))["b"].tolist() == [2.5, 4.5]


@on_a_device
def test_a_bad_interface_is_refused():
    x = gl.ones_cuda(4)
    for error, message, changes in [
        (ValueError, "aligned", {"data": (x.ptr + 4, False), "shape": (2,)}),
        (ValueError, "aligned", {"strides": (12,), "shape": (2,)}),
        (ValueError, "byte order", {"typestr": ">f8"}),
        (ValueError, "cannot address", {"data": (4096, False)}),
        (ValueError, "stream 0", {"stream": 0}),
        (TypeError, "mask", {"mask": x}),
        (TypeError, "M8|datetime", {"typestr": "<M8[s]"}),
    ]:
        with pytest.raises(error, match=message):
            xp.asarray(Interface(x, **changes))
    with pytest.raises(ValueError, match="read-only"):
        xp.asarray(Interface(x, data=(x.ptr, True)))[0] = 2


@pytest.mark.only("cpu")
def test_on_the_cpu_a_gpu_array_is_named():
    foreign = type("Tensor", (), {"__cuda_array_interface__": {}})()
    with pytest.raises(TypeError, match="Tensor is on a GPU"):
        xp.sin(foreign)


@pytest.mark.only("simulator")
def test_streams_are_ordered_both_ways(simulated_device):
    x = gl.ones_cuda(4)
    simulated_device.waits.clear()
    for stream in (None, 1, 77):
        xp.asarray(Interface(x, stream=stream))
    for stream in (None, -1, 1, 88):
        x.__dlpack__(stream=stream)
    assert simulated_device.waits == [(1, 77), (88, 1)]


@on_a_device
def test_an_owner_is_kept_until_our_kernels_have_run_and_no_longer():
    owners = []
    for _ in range(5):
        foreign = Interface(gl.ones_cuda(4))
        owners.append(weakref.ref(foreign))
        result = xp.sin(foreign)
        del foreign
    assert [owner() is not None for owner in owners] == [False] * 3 + [True] * 2
    gl.synchronize(result)
    assert not any(owner() for owner in owners)


def test_mapped_memory_is_seen_from_both_sides():
    before = settled_bytes()
    host, device = gl.mapped_empty((3, 500), "i4", "F")
    host[...] = np.arange(500)
    with counted() as change:
        doubled = device * 2
        device[1] += 1
        gl.synchronize(device)
    assert change.bytes_to_device == change.bytes_to_host == 0 and host.strides == device.strides
    assert host[:, 7].tolist() == [7, 8, 7]
    host[...] = 0
    assert doubled[:, 7].tolist() == [14] * 3 and not device.get().any()
    del device, doubled
    assert settled_bytes() == before + host.nbytes and not host.any()
    del host
    assert settled_bytes() == before and gl.mapped_empty(0)[1].size == 0
    with pytest.raises(MemoryError, match="host"):
        gl.mapped_empty(2**50, "u1")
