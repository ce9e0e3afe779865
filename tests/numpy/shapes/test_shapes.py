"""Moving axes, reshaping, joining and splitting."""

import numpy as np
import pytest
from gpulinalg.numpy.lib.stride_tricks import as_strided, sliding_window_view

import gpulinalg as gl
import gpulinalg.numpy as gnp
from gpulinalg._backends import backend
from tests.support import (
    Batch,
    assert_same,
    compare_lines,
    counted,
    hard_values,
    memory_within,
    sample,
)


def test_axes_move_as_in_numpy():
    compare_lines("""
        np.moveaxis(sample((2, 3, 4)), 0, -1)
        np.moveaxis(sample((2, 3, 4)), [0, 1], [-1, 0])
        np.moveaxis(sample((2, 3)), [0, 1], [0])  # raises ValueError
        np.moveaxis(sample((2, 3)), [0, 0], [0, 1])  # raises ValueError
        np.moveaxis(sample((2, 3)), 2, 0)  # raises AxisError
        [np.rollaxis(sample((2, 3, 4)), a, s).shape for a in range(-3, 3) for s in range(-3, 4)]
        np.rollaxis(sample((2, 3)), 0, 3)  # raises AxisError
        np.swapaxes(sample((2, 3, 4)), -1, 0)
        np.swapaxes([1, 2], 0, 1)  # raises AxisError
        np.matrix_transpose(sample((2, 3, 4)))
        np.matrix_transpose([1, 2])  # raises ValueError
        np.squeeze(sample((1, 3, 1))), np.squeeze(sample((1, 3, 1)), -1), np.squeeze([[5]])
        np.squeeze(sample((1, 0, 1)), (0, 2)), np.squeeze(sample(()), 0)
        np.squeeze(sample((1, 3)), 1)  # raises ValueError
        np.squeeze(sample((1, 3)), 2)  # raises AxisError
        np.expand_dims(sample((2, 3)).T, (0, -1)), np.expand_dims(5, 0), np.expand_dims([1], [1])
        np.expand_dims([1], 2)  # raises AxisError
        np.expand_dims([1], (0, 0))  # raises ValueError
        np.atleast_1d(1, [2], sample(3).sum() > 9), np.atleast_1d()
        np.atleast_2d(1, [2, 3], sample((2, 3)).T)
        np.atleast_3d(1, [2, 3], sample((2, 3)).T, sample((1, 2, 3, 1)))
        np.broadcast_arrays(sample((2, 1)), [1, 2, 3], 7), np.broadcast_arrays()
        np.broadcast_arrays([1, 2], [1, 2, 3])  # raises ValueError
        np.flip(sample((2, 3))), np.flip(sample((2, 3, 4)), (0, -1)), np.flip(sample(()))
        np.flip([1], 1)  # raises AxisError
        np.fliplr(sample((2, 3))), np.flipud(sample((2, 3))), np.flipud(sample(0))
        np.fliplr([1, 2])  # raises ValueError
        np.flipud(1)  # raises ValueError
        [np.rot90(sample((2, 3, 4)), k, axes) for k in range(-1, 5) for axes in [(0, 1), (-1, 0)]]
        np.rot90(sample((2, 3)), 1, (0, -2))  # raises ValueError
        np.rot90([1, 2])  # raises ValueError
        np.rot90(sample((2, 3)), 1, (0,))  # raises ValueError
    """)


def test_reshape_as_a_function():
    compare_lines("""
        np.reshape(sample((2, 6)), (3, -1)), np.reshape(sample((2, 6)).T, 12), np.reshape([1, 2], (2, 1))
        np.reshape(sample((2, 6)), (4, 3), order="F"), np.reshape(2.5, (1, 1)), np.reshape(sample(0), (0, 3))
        a = sample(6); np.reshape(a, (2, 3))[0] = 7; a
        a = sample(6); np.reshape(a, (2, 3), copy=True)[0] = 7; a
        np.reshape(sample((2, 3)).T, 6, copy=False)  # raises ValueError
        np.reshape(sample(6), 4)  # raises ValueError
    """)


def test_views_write_through_and_copies_do_not():
    views = "moveaxis(a, 0, 1); squeeze(a[None]); expand_dims(a, 0); atleast_3d(a); rot90(a)"
    views += "; flip(a); split(a, 2)[1]; unstack(a)[1]; trim_zeros(a); require(a)"
    copies = "concatenate([a]); stack(a); block(a); tile(a, 1); repeat(a, 1, 0); roll(a, 0)"
    copies += "; resize(a, 6); delete(a, [], 0); pad(a, 0, 'edge'); astype(a, float)"
    with Batch() as batch:
        for call in f"{views}; {copies}".split("; "):
            batch.run(f"a = sample((2, 3)); np.{call}[...] = 7; a")
        for call in [*copies.split("; "), "roll(a, 1, 1)", "stack([a, a], -1)"]:
            batch.run(f"a = sample((2, 3)); b = np.{call}; a[0] = 7; b")


def test_windows_and_strides():
    compare_lines("""
        np.lib.stride_tricks.sliding_window_view(sample(6), 3)
        np.lib.stride_tricks.sliding_window_view(sample(6) * 2, 3).max(-1)
        np.lib.stride_tricks.sliding_window_view(sample((4, 5))[::-1], (2, 3)).copy()
        np.lib.stride_tricks.sliding_window_view(sample((4, 5)), (2, 3), axis=(1, 1)).copy()
        np.lib.stride_tricks.sliding_window_view(sample(3), 0)
        np.lib.stride_tricks.sliding_window_view(sample(3), 4)  # raises ValueError
        np.lib.stride_tricks.sliding_window_view(sample(3), -1)  # raises ValueError
        np.lib.stride_tricks.sliding_window_view(sample((3, 3)), 2)  # raises ValueError
        np.lib.stride_tricks.sliding_window_view(sample(3), 2)[0].fill(1)  # raises ValueError
        a = sample(4); np.lib.stride_tricks.sliding_window_view(a, 2, writeable=True)[1] = 9; a
        np.lib.stride_tricks.as_strided(sample(6), (2, 3))
        np.lib.stride_tricks.as_strided(sample((2, 3)).T)
        np.lib.stride_tricks.as_strided(sample(7)[3:], (4, 4), (-8, 8)).copy()
        np.lib.stride_tricks.as_strided((sample((3, 3)) + 1)[1], (3, 2), (16, -24)).copy()
        np.lib.stride_tricks.as_strided(sample(3), (0, 9), (800, 800))
        np.lib.stride_tricks.as_strided(sample(3), (2, 2), (8,))  # raises ValueError
        np.lib.stride_tricks.as_strided(sample(3), writeable=False).fill(1)  # raises ValueError
    """)


@pytest.mark.parametrize(
    ("shape", "strides", "cause"),
    [
        ((5,), (8,), "out of bounds"),
        ((4,), (-8,), "out of bounds"),
        ((2, 2), (24, 8), "out of bounds"),
        ((5,), None, "out of bounds"),
        ((2,), (4,), "item size"),
    ],
)
def test_as_strided_refuses_stray_strides(shape, strides, cause):
    with pytest.raises(ValueError, match=cause):
        as_strided(gnp.zeros(6)[2:], shape, strides, check_bounds=False)


def test_concatenate():
    compare_lines("""
        np.concatenate([sample((2, 3)), sample((4, 3), "i4"), sample((0, 3))])
        np.concat((sample((3, 2)).T, sample((3, 2)).T[::-1]), axis=-1)
        np.concatenate([sample((3, 2)).T, sample((2, 3))])
        np.concatenate([sample((5, 3)), sample((5, 0)), sample((5, 1), "c8")], 1)
        np.concatenate([[1, 2], sample(3), [3], numpy.arange(2), sample(3), [4.5], sample(3), [5, 6]])
        np.concatenate([[1, 2], [], (True,)])
        np.concatenate([sample((2, 3)).T, sample(()), [1]], axis=None)
        np.concatenate([sample(3, "f4"), 1.5, 2], axis=None)
        np.concatenate([sample(3, "i1"), 2], axis=None, dtype="i2")
        np.concatenate([sample(3), [1.5]], dtype="i4", casting="unsafe")
        np.concatenate([sample(3)], dtype="i4")  # raises TypeError
        np.concatenate([sample(3), sample(3, "i4")], casting="no")  # raises TypeError
        np.concatenate([sample(3)], casting="wrong")  # raises ValueError
        [np.concatenate(sample((2, 3, 4)), axis) for axis in (0, 1, None)]
        np.concatenate(sample((2, 3, 4)).T, 1)
        a = np.zeros(3, [("x", "f4"), ("n", "i2")]); np.concatenate([a, a, numpy.ones(1, a.dtype)])
        out = np.zeros(12, "f4"); np.concatenate([sample(3), [1, 2, 3]], out=out[::-2]); out
        a = sample(6); np.concatenate([a[3:] + 1, a[:3] + 1], out=a)
        out = numpy.zeros(6); np.concatenate([sample(3), sample(3)], out=out); out.tolist()
        np.concatenate([sample(3)], out=np.zeros(4))  # raises ValueError
        np.concatenate([sample(3)], out=np.zeros(3, int))  # raises TypeError
        np.concatenate([sample(3)], out=np.zeros(3), dtype=float)  # raises TypeError
        np.concatenate([])  # raises ValueError
        np.concatenate([1, 2])  # raises ValueError
        np.concatenate(sample(3))  # raises ValueError
        np.concatenate(x for x in [[1]])  # raises TypeError
        np.concatenate([sample(3), sample((1, 3))])  # raises ValueError
        np.concatenate([sample((2, 3)), sample((2, 4))])  # raises ValueError
        np.concatenate([sample(3)], 1)  # raises AxisError
        np.concatenate([sample(3)], 0.0)  # raises TypeError
    """)


def test_concatenate_reads_its_inputs_before_it_writes_over_them():
    a = gnp.arange(6)
    assert gnp.concatenate([a[3:], a[:3]], out=a) is a
    assert a.tolist() == [3, 4, 5, 0, 1, 2]
    pairs = a.reshape(3, 2)
    gnp.concatenate([pairs[:, 1:], pairs[:, :1]], 1, pairs)
    assert a.tolist() == [4, 3, 0, 5, 2, 1]


def test_narrow_pieces_are_joined_by_one_kernel():
    hosts = [sample((301, n), dtype) for n, dtype in [(3, "f4"), (0, "f4"), (1, "i1"), (7, "f8")]]
    pieces = [gl.give_cuda(host) for host in hosts]
    with counted() as change:
        assert_same(gl.hstack_cuda(pieces), np.hstack(hosts))
    assert change.launches == 1


def test_stacks_and_blocks():
    compare_lines("""
        [np.stack([sample((2, 3)), sample((2, 3), "i4")], axis) for axis in (0, 1, -1)]
        [np.stack([sample((3, 2)).T] * 2, axis) for axis in (0, 1, -1)]
        np.stack([sample(3)[0], 2, sample(())]), np.stack(sample((2, 3)), 1), np.stack(sample(3))
        np.stack([sample(3), sample(3)], out=np.zeros((2, 3), "f4"))
        np.stack([sample(5), sample(5)], -1, dtype="i4", casting="unsafe")
        np.stack([sample(3), sample(4)])  # raises ValueError
        np.stack([sample(3)], 2)  # raises AxisError
        np.stack([])  # raises ValueError
        np.hstack([0, sample(3), 1]), np.hstack([sample((2, 3)), [[1], [2]]], dtype="f4")
        np.hstack(sample((2, 3, 4))), np.hstack(sample((2, 3)))
        np.hstack([sample(3), sample((1, 3))])  # raises ValueError
        np.vstack([sample(3), sample((2, 3)), [1, 2, 3]]), np.vstack(sample(3)), np.vstack([1, 2])
        np.vstack([sample(3)], dtype=int, casting="safe")  # raises TypeError
        np.vstack(x for x in [[1]])  # raises TypeError
        np.dstack([sample((2, 3)), sample((2, 3, 4))]), np.dstack([sample(3), [1, 2, 3]])
        np.column_stack([sample(5), sample((5, 2)), sample(5, "?")]), np.column_stack([1, 2])
        np.column_stack([sample(5), sample(4)])  # raises ValueError
        a = sample((2, 2)); np.block([[a, numpy.zeros((2, 1))], [numpy.ones(2), 5]])
        a = sample((2, 3)); np.block([[a, a[:, :1]], [a[:1, :2], a[:1, :2]]]), np.block([a.T, a.T])
        np.block([sample(3, "f4"), 1]), np.block([[[sample(3)]], [[sample(3)]]]), np.block(sample(()))
        np.block([[1, 2], [3, 4]]), np.block(3)
        np.block([[sample(3)], sample(3)])  # raises ValueError
        np.block([[sample(3)], [sample(2)]])  # raises ValueError
        np.block([(sample(3),)])  # raises TypeError
        np.block([[], [sample(3)]])  # raises ValueError
        np.append(sample(3, "f4"), 1.5), np.append(sample((2, 3)), [[1, 2, 3]], 0), np.append([], 1)
        np.append(sample((2, 3)), [1, 2, 3], 0)  # raises ValueError
    """)


@pytest.mark.parametrize("dtype", ["?", "i8", "f2", "c16"])
def test_moving_data_keeps_hard_values(dtype):
    with Batch() as batch:
        for function in [
            lambda np, a: np.stack([a, a[::-1], a], axis=-1),
            lambda np, a: np.concatenate([a, a[::-1]]),
            lambda np, a: np.roll(a, 3),
            lambda np, a: np.pad(a, 2, "symmetric"),
        ]:
            batch.check(function, hard_values(dtype))


def test_host_inputs_travel_in_one_upload(monkeypatch):
    x, host, calls = gnp.ones(5), [np.arange(3.0)] * 50, []
    upload = backend().upload
    monkeypatch.setattr(backend(), "upload", lambda *args: calls.append(upload(*args)))
    with counted() as change:
        gl.synchronize(gnp.concatenate([*host, x, *host]))
    assert (len(calls), change.launches, change.bytes_to_host) == (1, 1, 0)
    gnp.vstack(host)
    gnp.append(x, 1.0)
    assert len(calls) == 2


@pytest.mark.parametrize(
    "function",
    [
        lambda a: gnp.stack([a + 1, a * 2, -a], axis=-1),
        lambda a: gnp.concatenate(a),
        lambda a: gnp.roll(a, 1, 0) + gnp.roll(a, -1, 0) - 2 * a,
        lambda a: gnp.roll(a, (1, -1), (0, 1)) * 2,
        lambda a: gnp.pad(a, 1, "wrap"),
        lambda a: gnp.tile(a, (2, 3)),
        lambda a: sliding_window_view(a, 3, 0).sum(-1),
    ],
)
def test_one_kernel_and_no_wait(function):
    a = gl.give_cuda(sample((20, 30)))
    with counted() as change:
        gl.synchronize(function(a))
    assert (change.launches, change.bytes_to_host) == (1, 0)


def test_joining_needs_only_the_memory_of_its_result():
    a = gl.give_cuda(sample((100, 100)))
    with memory_within(4 * a.nbytes):
        gl.synchronize(gnp.block([[a + 1, a], [a, 2 * a]]))


def test_splits():
    compare_lines("""
        np.unstack(sample((2, 3)), axis=-1), np.unstack(sample(2)), np.unstack(sample((0, 2)))
        np.unstack(sample(()))  # raises ValueError
        np.split(sample(6), 3), np.split(sample((2, 6)), [1, -2, 3, 9], axis=-1)
        np.split(sample(6), np.array([2, 4])), np.split(sample(6), []), np.split(sample(6), 2.0)
        np.split(sample(6), 4)  # raises ValueError
        np.split(sample(6), 0)  # raises ZeroDivisionError
        np.split(sample(6), 2, 1)  # raises IndexError
        np.split(sample(6), [1.5])  # raises TypeError
        np.array_split(sample(7), 3), np.array_split(sample(2), 4)
        np.array_split(sample(7), 0)  # raises ValueError
        np.hsplit(sample(4), 2), np.hsplit(sample((2, 4)), [1])
        np.vsplit(sample((2, 4)), 2), np.dsplit(sample((1, 2, 4)), 2)
        np.hsplit(sample(()), 1)  # raises ValueError
        np.vsplit(sample(4), 2)  # raises ValueError
        np.dsplit(sample((2, 4)), 2)  # raises ValueError
    """)
