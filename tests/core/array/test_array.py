"""Transfers, views, assignment, and 0-d results that act as scalars."""

import itertools
import math

import numpy as np
import pytest

import gpulinalg as gl
from tests.support import (
    DTYPES,
    NUMPY,
    Batch,
    assert_same,
    compare_lines,
    counted,
    hard_values,
    sample,
)

RECORD = np.dtype([("station", "u4"), ("distance", "f4"), ("flag", "u1")])


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_every_form_of_input_arrives_whole(dtype):
    x = np.resize(hard_values(dtype), (4, 5, 6))
    frozen = x.copy()
    frozen.flags.writeable = False
    forms = [
        x,
        x.T,
        x[::-1, 1:, ::2],
        x.transpose(1, 2, 0),
        frozen,
        x[:0],
        x[0, 0, 0],
        x[0, 0, 0, ...],
    ]
    for form in [*forms, np.broadcast_to(x[0, 0], (3, 6))]:
        assert_same(gl.give_cuda(form), np.array(form))
    assert_same(gl.give_cuda(x.astype(dtype.newbyteorder())), x)


def test_lists_scalars_and_mapped_files_arrive_as_numpy_reads_them(tmp_path):
    for data in (
        [[1, 2.5]],
        [],
        [[], []],
        3,
        2.5,
        1j,
        True,
        (1, 2),
        range(3),
        [np.ones(2), [1, 2]],
    ):
        assert_same(gl.give_cuda(data), np.array(data))
    np.save(tmp_path / "x.npy", np.arange(6.0).reshape(2, 3))
    assert gl.give_cuda(np.load(tmp_path / "x.npy", "r"), "i1").tolist() == [[0, 1, 2], [3, 4, 5]]


def test_structured_arrays_are_stored_sliced_and_copied():
    host = np.array([(n, n / 2, n % 2) for n in range(7)], RECORD)
    x = gl.give_cuda(host.astype(RECORD.newbyteorder()))
    x[0] = host[0] = (9, 9.5, 1)
    assert x.dtype == RECORD and x[::-2].copy().tolist() == host[::-2].tolist()
    assert gl.zeros_cuda(2, RECORD).tolist() == [(0, 0, 0)] * 2
    with pytest.raises(TypeError):
        x + 1


@pytest.mark.parametrize(
    "data", [["a"], [None], [2**70], np.ones(1, "M8[s]"), np.ones(1, np.longdouble)]
)
def test_an_unsupported_dtype_is_named(data):
    with pytest.raises(TypeError, match=r"dtype .* is not supported") as error:
        gl.give_cuda(data)
    assert str(np.array(data).dtype) in str(error.value)


def test_bad_data_is_refused():
    with pytest.raises(ValueError, match="inhomogeneous"):
        gl.give_cuda([[1, 2], [3]])
    with pytest.raises(TypeError, match="mask"):
        gl.give_cuda(np.ma.array([1, 2], mask=[0, 1]))


def test_transfers_are_copies():
    host = np.arange(4.0)
    x = gl.give_cuda(host)
    y, back = gl.give_cuda(x), x.get()
    host[:] = back[:] = y[:] = -1
    assert x.tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("nbytes", [(4 << 20) - 1, 4 << 20, (31 << 20) + 13, (97 << 20) + 1])
def test_large_transfers_are_whole_and_have_read_their_input(nbytes):
    host = np.random.default_rng(0).integers(0, 256, nbytes, np.uint8)
    expected = host.copy()
    with counted() as change:
        x = gl.give_cuda(host)
        host[:] = 0
        assert np.array_equal(x.get(), expected)
    assert change.bytes_to_device == change.bytes_to_host == nbytes
    x[-5:] = expected[-5:] = 7
    assert np.array_equal(x.get(host), expected)


def test_get_fills_an_out():
    x = gl.arange_cuda(6).reshape(2, 3)
    for out in (np.zeros((2, 3), int), np.zeros((3, 2)).T, np.zeros((2, 6), ">i8")[:, ::2]):
        assert gl.get_cuda(x, out) is out and out.tolist() == x.tolist()
    with pytest.raises(ValueError, match="shape"):
        gl.get_cuda(x, np.zeros(6, int))
    with pytest.raises(TypeError, match="bool"):
        gl.get_cuda(x, np.zeros((2, 3), bool))
    with pytest.raises(ValueError, match="copy"):
        np.asarray(x, copy=False)


ITEMS = [0, -1, 5, None, ..., slice(None), slice(1, None, 2), slice(None, None, -1), slice(3, 1)]


def test_basic_indices_read_and_write_as_in_numpy():
    def write(xp, a, key):
        a[key] = 7

    x = sample((3, 4), "i4")
    with Batch() as batch:
        for key in [
            *ITEMS,
            (),
            *itertools.product(ITEMS, repeat=2),
            (0, 0, 0),
            1.0,
            slice(0, 1, 0),
        ]:
            batch.check(lambda xp, a, key: a[key], x, key, may_raise=(IndexError, ValueError))
            batch.check(write, x, key, may_raise=(IndexError, ValueError))


def test_views_share_memory_where_numpys_do():
    def poke(xp, a, f, shape, order):
        result = f(a).reshape(shape, order=order)
        result += 1
        return result

    views = [lambda a: a, lambda a: a.T, lambda a: a[:, :, ::-1], lambda a: a[::-1, ::-1, ::-1]]
    views += [lambda a: a.transpose(1, 0, 2), lambda a: a[:, None]]
    shapes = [-1, (6, 4), (2, 12), (4, 6), (2, 3, 2, 2), (4, 3, 2), (1, 24, 1), (3, 8), (2, 2, 6)]
    with Batch() as batch:
        for case in itertools.product(views, shapes, "CFA"):
            batch.check(poke, sample((2, 3, 4), int), *case)


def test_layout_and_assignment():
    compare_lines(
        """
        a = np.zeros((2, 3)); a[:, 1].fill(7); a
        np.arange(12).reshape(3, 4)[::-1, ::2] + 1
        a = np.arange(6).reshape(2, 3).T.astype('f4'); a.ravel(), a.ravel('F'), a.ravel('K'), a.ravel('A')
        a = np.arange(6); a.ravel()[0] = 9; a[::2].ravel()[1] = 9; a
        a = sample((2, 3, 4)); a.T, a.mT, a.transpose(1, 0, 2), a.transpose((2, 0, 1)), np.transpose(a)
        a = sample((2, 3, 4)).transpose(1, 0, 2); a.copy(), a.copy('K'), a.copy('F'), np.copy(a), a.astype(int)
        a = sample((2, 3)); a.astype(float, copy=False) is a, a.astype(float, 'F', copy=False)
        a = sample((2, 3)); np.asarray(a) is a, np.array(a.T), np.asarray(a.T, order='C'), np.array(a, ndmin=3)
        a = sample((2, 3)); a.shape, a.ndim, a.size, a.nbytes, a.itemsize, a.strides, len(a), a[0].base is a
        a = sample((2, 3)); np.shape(a), np.ndim(a), np.size(a), np.size(a, 1), a.flags['C'], a.T.flags.c_contiguous
        a = sample((2, 3), int); list(a), a.tolist(), a.item(4), a.item(1, 2), a.item(-1), 99 in a
        z = sample(4, 'c8'); z.real[0] = 5; z.imag = 2; z, z.real, z.conj()
        a = sample(4); a.real is a, a.imag
        sample(4).imag[0] = 1; 0  # raises ValueError
        sample(4).imag = 1; 0  # raises TypeError
        a = np.zeros((2, 2)); a[1] = np.array([[[5, 6]]]); a
        a = np.zeros((2, 3), int); a[0] = [1.9, -1.9, 3]; a[1, 0] = 2.5; a[1, 1:] = np.array(4.5); a
        a = np.zeros((2, 3)); a[:, 0] = numpy.array([1, 2], '>i4'); a[0, 1] = a[1, 0]; a[1] += 1; a
        a = np.zeros(3, 'u1'); a[0] = 300; a  # raises OverflowError
        a = np.zeros(3, 'u1'); a[:] = -1; a  # raises OverflowError
        a = np.zeros(3, int); a[0] = numpy.nan; a  # raises ValueError
        a = np.zeros(3); a[0] = 1j; a  # raises TypeError
        a = np.zeros(3); a[0] = [1, 2]; a  # raises ValueError
        a = np.zeros(3); a[0] = np.ones(2); a  # raises ValueError
        a = np.zeros(3); a[:] = np.ones(2); a  # raises ValueError
        a = np.zeros(3); a[:] = np.ones((2, 3)); a  # raises ValueError
        a = np.zeros(3); a.fill([1, 2]); a  # raises ValueError
        a = np.zeros(3); a[1.5:]  # raises TypeError
        s = np.ones(3).sum(); s.reshape(()), s.transpose(()), s.T, s.reshape(1), s[...], s[()], s.real, s.imag
        np.zeros(6).reshape(4)  # raises ValueError
        np.zeros(6).reshape(-1, -1)  # raises ValueError
        np.zeros(0).reshape(-1, 0)  # raises ValueError
        np.zeros(0).reshape(3, 0, 2), np.zeros(1).reshape(())
        np.zeros((2, 3)).T.reshape(6, copy=False)  # raises ValueError
        np.zeros((2, 3)).transpose(0, 0)  # raises ValueError
        np.zeros((2, 3)).transpose(0)  # raises ValueError
        np.zeros((2, 3)).transpose(0, 2)  # raises AxisError
        np.zeros(3).mT  # raises ValueError
        np.zeros(3).astype(int, casting='safe')  # raises TypeError
        np.array(np.zeros(3), int, copy=False)  # raises ValueError
        np.broadcast_to(np.zeros(3), (2, 2))  # raises ValueError
        bool(np.zeros(3))  # raises ValueError
        bool(np.ones((1, 1)))
        len(np.array(1))  # raises TypeError
        hash(np.array(1))  # raises TypeError
        float(np.ones(2))  # raises TypeError
        """
    )


def test_a_full_reduction_acts_as_a_scalar():
    a = gl.give_cuda([1.25, 2.0])
    total, count = a.sum(), (a > 0).sum()
    assert (f"{total:.1f}", str(total), repr(total)) == ("3.2", "3.25", "np.float64(3.25)")
    assert (round(total), round(total, 1), math.floor(total), math.sqrt(count)) == (
        3,
        3.2,
        3,
        2**0.5,
    )
    assert {3.25: "found"}[total] == "found" and list(range(count)) == [0, 1] and a[count - 1] == 2
    other = total
    total += 1
    assert (total, other) == (4.25, 3.25)
    with pytest.raises(TypeError):
        total[...] = 0


def test_an_element_is_a_copy_and_a_0d_view_is_a_view():
    a = gl.arange_cuda(3)
    element, view = a[0], a[..., 0]
    view += 5
    assert (element, a[0]) == (0, 5)


@pytest.mark.parametrize("shape", [(), (0, 2), (3, 4), (2000,), (40, 50), (3, 30, 20), (7, 200)])
@pytest.mark.parametrize("dtype", ["f8", "i2"])
def test_printing_is_numpys_and_fetches_little(shape, dtype):
    host = sample(shape, dtype)
    x = gl.give_cuda(host)
    with counted() as change:
        assert (repr(x.T), str(x)) == (repr(host.T), str(host))
    assert change.bytes_to_host < 2000


def test_a_list_that_holds_device_arrays_is_cast_item_by_item():
    compare_lines(
        """
        np.array([np.ones(3, 'u8')[0], 2**63 + 1, 1], 'u8')
        np.array([np.ones(3, 'u1')[0], 300], 'u1')  # raises OverflowError
        x = sample((2, 3)); np.array([x.T, x.T]), np.array([[x[0], [1, 2, 3]], x], 'f4')
        np.add(np.ones(3), 1, out=np.zeros(3), where=np.ones(2).sum())
        """
    )


@pytest.mark.skipif(NUMPY < "2.4.0", reason="new in NumPy 2.4")
@pytest.mark.parametrize("source", ["i8", "u8", "f8", "c16"])
def test_a_cast_that_must_keep_values(source):
    values = [
        0,
        7,
        300,
        2**24 + 1,
        2**63 - 1,
        *{"i8": [-1], "u8": [2**64 - 1]}.get(source, [0.5, np.nan, np.inf]),
    ]
    with Batch() as batch:
        for value, target in itertools.product(values, ["u1", "i8", "u8", "f4", "c8"]):
            x = np.array([1, value], source)
            batch.check(
                lambda xp, a, to=target: a.astype(to, casting="same_value"),
                x,
                note=f"{value} {target}",
                may_raise=ValueError,
            )
