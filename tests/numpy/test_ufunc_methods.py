"""``reduce``, ``accumulate``, ``outer``, ``reduceat`` and ``at``."""

import numpy as np
import pytest

import gpulinalg as gl
from tests.support import BACKEND, DTYPES, Batch, compare_lines, counted, sample

NAMES = ["add", "subtract", "maximum", "bitwise_xor"]
if BACKEND != "simulator":
    NAMES += ["multiply", "minimum", "fmax", "fmin", "bitwise_and", "bitwise_or", "logical_and"]
    NAMES += ["logical_or", "logical_xor", "gcd", "floor_divide", "equal", "copysign"]
METHODS = {
    "reduce": lambda ufunc, a: (ufunc.reduce(a), ufunc.reduce(a, 1)),
    "accumulate": lambda ufunc, a: ufunc.accumulate(a, 1),
    "outer": lambda ufunc, a: ufunc.outer(a, a[0]),
    "reduceat": lambda ufunc, a: ufunc.reduceat(a, [0, 3, 1, 1], 1),
    "at": lambda ufunc, a: ufunc.at(a, ([0, 2, 0, -3], [1, 4, 1, 1]), a[1, :4].copy()),
}


def exact(shape, dtype):
    """Return values whose sums and products round the same in any order."""
    values = sample(shape, dtype)
    return np.rint(values) if values.dtype.kind in "fc" else values


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", NAMES)
def test_every_dtype(name, method):
    few = BACKEND == "simulator" and method != "at"
    with Batch() as batch:
        for dtype in ["i1", "c8"] if few else DTYPES:
            batch.check(
                lambda np, a: METHODS[method](getattr(np, name), a),
                exact((3, 5), dtype),
                note=f"{name}.{method}",
                may_raise=TypeError,
                signed_zeros=False,
            )


def test_reduce():
    compare_lines(
        """
        a = sample((3, 4, 2)); np.hypot.reduce(a, (0, 2), keepdims=True), np.hypot.reduce(a, None)
        np.logaddexp.reduce(sample(11)), np.logaddexp.reduce(sample(0))
        np.hypot.reduce(np.array([-3.0])), np.gcd.reduce(np.array([-3]))
        a = sample((3, 4)); np.hypot.reduce(a, 1, where=a > 0, initial=2)
        a = sample((3, 4)); np.subtract.reduce(a, 1, where=a > 0, initial=2)
        np.subtract.reduce(sample(4, 'i1'), dtype='f4'), np.subtract.reduce(sample(()))
        np.subtract.reduce(sample((3, 4)), out=np.zeros(4))
        np.subtract.reduce(sample((3, 4)), out=np.zeros(3))  # raises ValueError
        np.subtract.reduce(sample((3, 4)), ())
        np.divide.reduce(np.array([8, 2, 3])), np.add.reduce([1, 2])
        np.subtract.reduce(sample((3, 4)), None)  # raises ValueError
        np.subtract.reduce(sample(0))  # raises ValueError
        np.subtract.reduce(sample(3), 1)  # raises AxisError
        np.sin.reduce(sample(3))  # raises ValueError
        """,
        ulps=8,
    )


def test_accumulate_outer_and_reduceat():
    compare_lines(
        """
        np.logaddexp.accumulate(sample(11) + 3), np.subtract.accumulate(sample((3, 4)).T)
        np.subtract.accumulate(sample(0)), np.divide.accumulate(np.array([8, 2, 3]))
        np.subtract.accumulate(sample(3, 'i4'), out=np.zeros(3))
        np.maximum.accumulate(np.array([1, np.nan, 2])), np.fmax.accumulate(np.array([np.nan, 2]))
        np.add.accumulate(sample(()))  # raises TypeError
        np.add.accumulate(sample((2, 2)), None)  # raises ValueError
        np.multiply.outer(2, [1, 2]), np.add.outer(1, 2), np.divmod.outer([7, 8], [2, 3])
        np.add.outer(sample(2), sample(3), out=np.zeros((2, 3)))
        np.sin.outer(1, 2)  # raises ValueError
        np.add.reduceat(np.arange(9000), np.arange(0, 9000, 700))
        np.add.reduceat(sample((4, 3), 'i1'), [0, 2], dtype='f4'), np.add.reduceat(sample(3), [])
        np.add.reduceat(sample(3), [2, 1]), np.subtract.reduceat(sample(3), [0, 1, 2])
        np.add.reduceat(np.arange(4), [0, 2], out=np.zeros(2))
        np.add.reduceat(sample(3), [3])  # raises IndexError
        np.add.reduceat(sample(3), [-1])  # raises IndexError
        np.add.reduceat(sample(3), [[0]])  # raises ValueError
        """,
        ulps=8,
    )


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "c8"])
def test_at_keeps_subnormals(dtype):
    start = f"t = np.finfo('{dtype}').smallest_subnormal; a = np.full(3, t, '{dtype}')"
    compare_lines(f"""
        {start}; np.add.at(a, [0, 0, 1], t); a
        {start}; np.add.at(a, [0, 1], a[:2] * 0); a
        {start}; np.subtract.at(a, [0, 0, 0], t); a
    """)


@pytest.mark.parametrize("dtype", ["?", "i1", "u1", "i2", "f2"])
def test_at_leaves_the_neighbours_of_narrow_elements(dtype):
    compare_lines(f"""
        a = np.zeros(21, '{dtype}'); np.add.at(a[1::2], sample(3000, 'u1'), a.dtype.type(1)); a
    """)


@pytest.mark.parametrize("dtype", ["u1", "u4", "i4", "f4"])
def test_counting_with_at_takes_few_launches_however_many_repeats(dtype):
    counts, places = gl.zeros_cuda(2, dtype), gl.zeros_cuda(200, int)
    with counted() as change:
        gl.numpy.add.at(counts, places, 1)
        assert counts.tolist() == [200, 0]
    assert change.launches < 10


def test_at():
    compare_lines("""
        a = np.zeros(3, 'i4'); np.add.at(a, [0, 0, 1], [1.5, -0.75, 2.5]); a
        a = np.zeros(3, 'u1'); np.add.at(a, [0, 0, 1], [200, 100, -1]); a
        a = np.zeros(3, 'u8'); np.subtract.at(a, [0, 0], np.array([1, 2], 'u1')); a
        a = np.zeros(3, 'f4'); np.add.at(a, [0, 0, 1], 0.1); a
        a = np.zeros(3); np.subtract.at(a, [0, 0, 1], np.array([1, 2, 3], 'u1')); a
        a = np.zeros(3); np.subtract.at(a, [0, 0], True); a
        a = np.zeros(3, 'c8'); np.add.at(a[::-1], [0, 0], 1 + 2j); a
        a = np.zeros(2, 'i1'); np.maximum.at(a, [0, 1], [200, 300]); a
        a = np.zeros(2, 'i1'); np.maximum.at(a, [0, 0, 1, 1], [200, -3, -3, 200]); a
        a = np.zeros(2, 'u2'); np.maximum.at(a, [0, 0, 1], [200, 3, 7]); a
        a = np.ones(2, 'u4'); np.multiply.at(a, [0, 0, 1], [-3, 2**40 + 1, 7]); a
        a = np.ones(2, 'u4'); np.subtract.at(a, [0, 0, 1], [-3, 2**40 + 1, 7]); a
        a = np.zeros(3, '?'); np.add.at(a, [0, 0], [1, -1]); a
        a = np.array([0, 2, 3]); np.logical_and.at(a, [0, 1], 5); a
        a = np.zeros(3); np.maximum.at(a, [0, 0, 1], [np.nan, 1, 2]); a
        a = np.full(3, np.nan); np.fmin.at(a, [0, 0, 1], [np.nan, 1, np.nan]); a
        a = sample(4); np.negative.at(a, [0, 1, 0, 0, 1]); a
        a = np.array([16, 81]); np.sqrt.at(a, [0, 0, 1]); a
        a = np.full((2, 2), 100); np.remainder.at(a, [0, 1, 0], [[7], [9], [5]]); a
        a = np.full(2, 2); np.power.at(a, [[0, 1], [0, 0]], [2, 3]); a
        a = sample((3, 4), 'i8'); np.add.at(a.T, (slice(1, 3), [0, 0]), [1, 2]); a
        a = sample((3, 4), 'i8'); np.add.at(a, a > 0, 1); np.add.at(a, 1, 2); a
        a = sample((3, 4), 'i8'); np.add.at(a, (0, 1), 1); np.negative.at(a, slice(2)); a
        a = sample((), 'i8'); np.add.at(a, (), 1); np.negative.at(a, ...); a
        a = sample(3); np.add.at(a, [], 1); a
        a = np.arange(4); np.add.at(a, a[::-1], 1); a
        a = np.arange(4); np.add.at(a, [1, 2, 3], a[:3]); a
        a = numpy.zeros(3); np.add.at(a, np.array([0, 0]), 1); a.tolist()
        np.add.at(sample(3), [0, 1], [1, 2, 3])  # raises ValueError
        np.add.at(sample(3), [0])  # raises ValueError
        np.negative.at(sample(3), [0], 1)  # raises ValueError
        np.add.at([1], [0], 1)  # raises TypeError
        np.divmod.at(sample(3), [0], 1)  # raises ValueError
        np.bitwise_or.at(sample(3), [0], 1)  # raises TypeError
    """)


def test_an_ellipsis_for_out_asks_for_an_array():
    compare_lines("""
        a = sample(4, "i8"); np.add.reduce(a, out=...), np.subtract.reduce(a, out=...)
        a = sample((2, 3), "i8"); np.maximum.reduce(a, 1, out=..., keepdims=True, initial=3)
        a = sample(4, "i8"); np.add.accumulate(a, out=...), np.add.reduceat(a, [0, 2], out=...)
        a = sample(4, "i8"); np.matmul(a, a, out=...), np.vecdot(a, a, out=..., dtype="f8")
        a = sample((2, 2), "i8"); np.matvec(a, a[0], out=...), np.vecdot(a, a, out=..., axis=0)
        np.sum(sample(4), out=...)  # raises TypeError
    """)
