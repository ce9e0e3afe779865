"""An array as memory: its bytes, flags, strides and size."""

import numpy as np
import pytest

import gpulinalg as gl
from tests.support import compare_lines

xp = gl.numpy
wide = pytest.mark.only("cpu", "cuda")


def test_bytes_are_the_memory_in_c_order():
    compare_lines("""
        bytes(np.arange(4)), bytes(sample((2, 3)).T), bytes(np.ones(0)), bytes(np.array(2.5))
        bytes(np.array(3)), bytes(np.arange(3).sum()), bytes(np.array([3])), bytes(np.array(True))
    """)


def test_resizing_in_place():
    compare_lines("""
        a = np.arange(4.); a.resize((2, 2)); a
        a = np.arange(4.) + 1; b = a * 2; a[0] = 9; a.resize(2, 3, refcheck=False); a, b
        a = np.arange(6); a.resize(2, refcheck=False); a += 1; a.resize(4, refcheck=False); a
        a = np.asfortranarray(sample((2, 3))); a.resize((3, 3), refcheck=False); a
        a = np.ones(0, 'i2,f8'); a.resize(2, refcheck=False); a.resize(); a
        a = np.arange(6)[1:5]; a.resize(2, 2); a
        np.arange(6)[1:].resize(9)  # raises ValueError
        np.arange(6)[::2].resize(3)  # raises ValueError
        np.arange(6).resize(-1)  # raises ValueError
    """)


def test_every_flag_has_numpys_value():
    keys = """C F O W A X B CA FA FNC FORC CARRAY FARRAY BEHAVED CONTIGUOUS FORTRAN C_CONTIGUOUS
        F_CONTIGUOUS OWNDATA WRITEABLE ALIGNED WRITEBACKIFCOPY""".split()
    for view in ["a", "a.T", "a[0]", "a[:, ::2]", "a.diagonal()", "np.broadcast_to(a, (1, 2, 3))"]:
        ours, theirs = (eval(view, {"np": np, "a": x.ones((2, 3))}).flags for x in (xp, np))
        assert {key: ours[key] for key in keys} == {key: theirs[key] for key in keys}, view
    assert xp.ones(2).flags == xp.ones(3).flags != xp.ones(4)[::2].flags


@wide
def test_a_subarray_dtype_adds_axes():
    compare_lines("""
        np.zeros(2, ('i4', (3,))), np.ones((2, 2), '(2,3)f4', order='F'), np.full(2, 7, ('u1', 2))
        np.zeros_like(np.ones((2, 2)), ('i2', (3,))), np.empty((), (('f8', 2), 3)).shape
        np.array([1, 2], ('f4', 3)), np.arange(2).astype(('f8', (1, 2))), np.asarray(np.ones(2), '2i4')
        np.fromiter([(1, 2), (3, 4)], ('i8', 2)), np.frombuffer(bytes(8), ('u2', 2))
    """)


def test_the_constructor_takes_strides_and_a_buffer():
    compare_lines("""
        np.ndarray((2, 3), 'f', strides=(4, 8)).strides, np.ndarray(3, 'f', None, 0, None, 'F').shape
        a = np.arange(6); b = np.ndarray(2, int, a, 8, (16,)); b[:] = -1; a
        np.ndarray((2, 2), int, buffer=np.arange(5), offset=8, order='F')
        np.ndarray(3, int, np.arange(3), 16, (-8,)), np.ndarray(2, 'u2', b'abcde', 1).copy()
        np.ndarray((2, 3), 'f', strides=(4, 16))  # raises ValueError
        np.ndarray((2, 3), 'f', strides=(4,))  # raises ValueError
        np.ndarray(3, int, np.arange(3), 0, (-8,))  # raises ValueError
        np.ndarray(4, int, np.arange(3))  # raises TypeError
        np.ndarray(2, int, np.arange(6)[::2])  # raises ValueError
    """)
