"""What ufuncs do with layouts and with their keywords."""

import pickle

import numpy as np
import pytest

import gpulinalg as gl
from tests.support import SOME_DTYPES, Batch, compare, compare_lines, counted, memory_within, sample

VIEWS = {
    "plain": lambda x: x[:-1, :-1].copy(),
    "misaligned": lambda x: x[1:, 1:],
    "transposed": lambda x: x.T[:-1, :-1].copy().T,
    "reversed": lambda x: x[-2::-1, -2::-1],
    "row": lambda x: x[0, 1:],
    "column": lambda x: x[1:, :1],
}


@pytest.mark.parametrize("dtype", SOME_DTYPES, ids=str)
def test_layouts_combine(dtype):
    with Batch() as batch:
        for shape in [(37, 133), (65, 33)]:
            a, b = sample(shape, dtype), sample(shape, dtype, 1)
            for name, view in VIEWS.items():
                batch.check(lambda xp, a, b, f=view: VIEWS["plain"](a) + f(b), a, b, note=name)


@pytest.mark.parametrize("dtype", ["u1", "f4", "f8"])
def test_lengths_around_the_edges_of_tiles(dtype):
    lengths = [1, 2, 3, 5, 31, 33, 255, 256, 1023, 1024, 1025, 2047, 2048, 2049, 8191, 8192, 16385]
    with Batch() as batch:
        for n in lengths:
            x = sample(n + 1, dtype)
            batch.check(lambda xp, x: (x[1:] + x[:-1], x[:-1] + 1, x[::2] * 2), x, note=str(n))


@pytest.mark.parametrize(
    "shape",
    [(1030, 3), (3, 700), (260, 3, 3), (40, 2, 50), (7, 6, 5, 9), (2,) * 9, (300, 5)],
    ids=str,
)
def test_short_and_many_axes(shape):
    x = sample(shape, "f4")
    with Batch() as batch:
        batch.check(lambda xp, x: x * x[..., :1], x)
        batch.check(lambda xp, x: x - x[:1], x)
        batch.check(lambda xp, x: x.T.copy(), x)
        batch.check(lambda xp, x: x[..., ::-1] + x, x)


def test_results_take_numpys_memory_order():
    compare_lines(
        """
        a = sample((2, 3)); a * np.asfortranarray(a)
        a = sample((2, 3)).T; a + a, a + 1, a + a[0], a + a[:, :1]
        a = sample((2, 3, 4)).transpose(1, 2, 0); a + a[..., :1], a[::-1] * 2, a[0] + a
        sample((3, 1)) + sample((1, 4)), sample((4, 1, 3)).T + sample((5, 1))
        a = sample((2, 3)); np.add(a, 1, order='F'), np.add(a.T, 1, order='C'), np.add(a.T, 1, order='A')
        np.add(sample(3), 1, order='Q')  # raises ValueError
        """
    )


def test_out_where_dtype_and_casting():
    compare_lines(
        """
        a = sample(5); o = np.zeros(5); np.add(a, 1, o) is o, o
        o = np.zeros((2, 5), 'f4'); np.add(sample(5), 1, out=(o,)); o
        o = np.zeros(5, int); np.add(sample(5), 1, out=o)  # raises TypeError
        o = np.zeros(5, int); np.multiply(sample(5), 9, out=o, casting='unsafe')
        o = np.zeros(4); np.add(sample(5), 1, out=o)  # raises ValueError
        o = np.zeros(5); np.add(sample((2, 5)), 1, out=o)  # raises ValueError
        o = np.zeros(()); np.add(1, 2, out=o)
        np.add(sample(5), 1, out=[0] * 5)  # raises TypeError
        np.add(sample(5), 1, out=np.broadcast_to(np.zeros(1), 5))  # raises ValueError
        np.add(sample(5), 1, np.zeros(5), out=np.zeros(5))  # raises TypeError
        np.add(sample(5))  # raises TypeError
        np.add(sample(5), 1, colour=1)  # raises TypeError
        np.add(sample(5), sample(4))  # raises ValueError
        np.add(sample(5, 'i1') * 14, 100, dtype='i2')
        np.add(sample(5), 1, dtype='i4')  # raises TypeError
        np.add(sample(5, 'f4'), sample(5), casting='no')  # raises TypeError
        np.add(sample(5, 'f4'), 1, signature='dd->d')
        np.add(sample(5), 1, casting='sometimes')  # raises ValueError
        np.less(sample(5), 0, dtype=bool)
        a = sample(9); o = np.ones(9); np.sqrt(a, out=o, where=a > 0)
        a = sample(9); np.negative(a, out=a, where=a > 0)
        o = np.ones((2, 3)); np.add(1, 2, out=o, where=[True, False, True])
        o = np.ones(3); np.add(o, 1, out=o, where=False)
        o = np.ones(3); np.add(o, 1, out=o, where=np.array([1, 0, 1]))  # raises TypeError
        o = np.ones(3); np.add(o, 1, out=o, where=np.ones((2, 3), bool))  # raises ValueError
        a = sample(6) * 5; q = np.zeros(6); np.divmod(a, 2, out=(q, a)); q, a
        a = sample(6) * 5; np.modf(a, out=(a, None))
        a = sample(6); np.frexp(a, a, np.zeros(6, 'i8'))
        np.modf(sample(6), out=np.zeros(6))  # raises TypeError
        a = sample(4, 'i4'); a /= 2; a  # raises TypeError
        a = sample(4); a += sample((2, 4)); a  # raises ValueError
        -sample(4, '?')  # raises TypeError
        np.array([1], 'u1') + 300  # raises OverflowError
        """
    )


def test_overlapping_operands_are_read_before_writing():
    compare_lines(
        """
        a = np.arange(1 << 14).reshape(128, 128); a -= a.T; a
        a = np.arange(5000); a[1:] += a[:-1]; a
        a = np.arange(5000); a[:-1] += a[1:]; a
        a = np.arange(5000); a += a[::-1]; a
        a = sample((70, 70)); a -= a[3]; a
        a = sample((70, 70)); a[:, 1:] *= a[:, 1:2]; a
        a = np.arange(5000); a[1:] = a[:-1]; a
        a = np.arange(5000); np.add(a[2:], a[:-2], out=a[1:-1]); a
        a = sample(600, 'c16'); a.real, a.imag = a.imag, a.real + 1; a
        a = sample(600, 'c16'); a[:] = a.imag; a
        """
    )


@pytest.mark.parametrize("lazy", [True, False])
def test_an_op_needs_memory_for_its_result_only(lazy):
    a, b = gl.ones_cuda((200, 400)), gl.ones_cuda((400, 200), "f4")
    with gl.options(lazy=lazy):
        for x, y in [(a, b.T), (a[:, :1], a[0]), (a[::-1, ::2], b[:200])]:
            with memory_within(8 * np.broadcast(np.empty(x.shape), np.empty(y.shape)).size):
                gl.synchronize(x + y)
        with memory_within(0):
            a += b.T
            gl.multiply_cuda(b.T, 2, out=a)
    assert a.min() == a.max() == 2


def test_real_numpy_dispatches_and_stays_on_the_device():
    x = gl.give_cuda([[0.0, 1.0], [2.0, 3.0]])
    with counted() as change:
        results = [np.sin(x), np.ones(2) + x, np.float32(2) * x, np.sum(x, axis=0), np.amax(x)]
        results += [
            np.dot(x, x),
            np.matmul(x, x),
            np.ones((2, 2)) @ x,
            np.around(x),
            np.clip(x, 1, 2),
        ]
        gl.synchronize(results)
    assert all(isinstance(result, gl.Array) for result in results)
    assert change.bytes_to_host == 0
    assert results[3].tolist() == [2, 4]


def test_a_host_array_as_out_is_written():
    host, x = np.ones(3), gl.give_cuda([1.0, 2.0, 3.0])
    same = host
    host += x
    assert host is same and host.tolist() == [2, 3, 4]
    np.multiply(x, 10, out=host, where=x > 1)
    assert host.tolist() == [2, 20, 30]
    assert np.sum(x, out=np.zeros(())) == 6


def test_foreign_containers_get_their_turn():
    class Foreign:
        __array_ufunc__ = None

        def __radd__(self, other):
            return "foreign"

    assert gl.ones_cuda(2) + Foreign() == "foreign"


def test_discarding_an_imaginary_part_warns():
    z = gl.give_cuda([1j])
    with pytest.warns(np.exceptions.ComplexWarning):
        z.astype(float)
    with pytest.warns(np.exceptions.ComplexWarning):
        gl.zeros_cuda(1)[:] = z


def test_functions_pickle_by_name():
    assert pickle.loads(pickle.dumps(gl.sin_cuda)) is gl.sin_cuda


@pytest.mark.parametrize("shape", [(64, 64), (600, 600), (3, 128, 128), (2, 530, 530)])
def test_an_array_meets_its_own_transpose(shape):
    compare(lambda xp, a: a - 2 * a.mT, sample(shape, "f4"))


def test_very_many_narrow_rows():
    compare_lines(
        """
        a = sample((65_539, 7), 'f4'); a * a[0], a[:, 1:] - a[:, :-1], a[::-1] + a[:, :1]
        a = sample((65_539, 5, 6), 'i1'); a[:, :, :5] += a[:, :, 1:].mT; a
        """
    )


@pytest.mark.parametrize("name", ["logical_and", "logical_or", "logical_xor", "equal", "add"])
@pytest.mark.parametrize("scalar", ["1j", "numpy.complex64(2j)", "True", "numpy.float16(2)"])
def test_a_repeated_call_takes_the_same_scalars(name, scalar):
    calls = f"np.{name}(x, {scalar}), np.{name}({scalar}, x)"
    compare_lines(f"x = np.array([1., 0]); {calls}, {calls}")
