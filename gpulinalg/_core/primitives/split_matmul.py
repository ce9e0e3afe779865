"""Float32 matrix products from three float16 products, which tensor cores do much faster.

Each row of `a` and column of `b` is scaled by a power of two, and each number is split into a high
and a low float16. Then ``a @ b`` is ``high @ high + (high @ low + low @ high) / 2**11``.
"""

from __future__ import annotations

from ..._backends import backend
from ..._backends.blas import Matrices, Product
from ..._ir.dtypes import BOOL, FLOAT16, FLOAT32
from ..._ir.layout import Shape, dense
from ..._ir.reductions import ALL, MAX, SUM
from ..._lazy.submit import submit
from ..._settings import fusing
from ..array.array import Array
from ..array.results import computed, converted, copy_into, new_empty, new_view
from ..calls import ufuncs
from ..calls.reduce import reduce

_WHY = "it is part of a split matrix product"
# With a shorter side the passes over memory cost what the tensor cores gain, and with fewer terms
# the launches do.
_LEAST_SIDE, _LEAST_TERMS = 1024, 3 * 10**10
# Tensor cores round their sums towards zero, so their error grows with a sum's length. The terms
# are summed this many at a time, and those sums are added with rounding to nearest.
_SLICE = 256
# The largest of a row is scaled to just below 2**15, and the low part by a further 2**11.
_TOP_EXPONENT, _LOW_SCALE = 15, 2.0**11
# A scaled number below this is not a normal float16. Its term in a sum may be off by 2**-20, which
# is within float32's rounding only if that sum is at least 8.
_TINY, _SUM_PER_TINY = 2.0**-14, 8
# cuBLAS's fastest kernels need rows that are a multiple of this many float16.
_ALIGNMENT = 8


def suits_splitting(product: Product) -> bool:
    dtype, pairs, m, n, k = product[:5]
    return dtype == FLOAT32 and min(m, n, k) >= _LEAST_SIDE and pairs * m * n * k >= _LEAST_TERMS


def _stack(array: Array, how: Matrices, shape: Shape) -> Array:
    """View an operand as BLAS does. One matrix that is broadcast stays one."""
    steps = (how.stack_step, *((1, how.leading) if how.transposed else (how.leading, 1)))
    shape = shape if how.stack_step else (1, *shape[1:])
    return new_view(array, array._layout.view(shape, tuple(x * array.itemsize for x in steps)))


def _padded(shape: Shape) -> Shape:
    return (shape[0], *(n + -n % _ALIGNMENT for n in shape[1:]))


def _split(x: Array, axis: int) -> tuple[Array, Array, Array]:
    """Scale and split a stack along the axis that is summed, which is 2 in `a` and 1 in `b`.

    Return the parts joined along it, as (high, low) for `a` and (low, high) for `b`, and each line's
    exponent and count of tiny numbers.
    """
    largest = reduce(MAX, abs(x), FLOAT32, (axis,), True)
    exponents = computed(_TOP_EXPONENT - ufuncs.frexp(largest)[1], _WHY)
    is_tiny = (abs(ufuncs.ldexp(x, exponents)) < _TINY) & (x != 0)
    tiny = computed(reduce(SUM, is_tiny, FLOAT32, (axis,), True), _WHY)

    shape = _padded(x.shape)
    joined = new_empty(dense(tuple(n * (1 + (i == axis)) for i, n in enumerate(shape)), FLOAT16))
    length, (_, rows, columns) = shape[axis], x.shape
    if axis == 2:
        highs, lows = joined[:, :, :length], joined[:, :, length:]
    else:
        lows, highs = joined[:, :length], joined[:, length:]
    for part in (highs, lows):
        copy_into(part[:, rows:], 0)
        copy_into(part[:, :rows, columns:], 0)
    scaled = ufuncs.ldexp(x, exponents)
    high = converted(scaled, scaled._layout.like(FLOAT16))
    low = (scaled - high) * _LOW_SCALE
    del scaled  # so that it is not stored
    copy_into(highs[:, :rows, :columns], high)
    copy_into(lows[:, :rows, :columns], low)
    return joined, exponents, tiny


def _add_product(a: Array, b: Array, sums: Array, weight: float) -> None:
    """Set `sums` to ``a @ b + weight * sums``."""

    def matrices(x: Array) -> Matrices:
        stack_step, leading, _ = (step // x.itemsize for step in x.strides)
        return Matrices(stack_step if len(x) > 1 else 0, leading, False)

    pairs, m, n = sums.shape
    product = Product(FLOAT32, pairs, m, n, a.shape[2], *map(matrices, (a, b, sums)))
    submit(backend().blas.add_half_product, product, weight, reads=[a, b], writes=[sums], why=_WHY)


def multiply_split(product: Product, a: Array, b: Array, out: Array) -> bool:
    """Write ``a @ b`` over `out` if that is as accurate as float32, and return whether it did.

    It is not with an infinity or NaN, or where numbers too small for their row decide a result.
    """
    _, pairs, m, n, k = product[:5]
    with fusing():
        left, row_exponents, tiny_in_rows = _split(_stack(a, product.a, (pairs, m, k)), 2)
        right, column_exponents, tiny_in_columns = _split(_stack(b, product.b, (pairs, k, n)), 1)
        sums, length = new_empty(dense(_padded((pairs, m, n)), FLOAT32)), left.shape[2] // 2
        # Both corrections are one product. They are too small to need slices.
        _add_product(left, right, sums, 0)
        left, right = left[:, :, :length], right[:, length:]
        for start in range(0, length, _SLICE):
            terms = slice(start, start + _SLICE)
            _add_product(left[:, :, terms], right[:, terms], sums, 1 if start else 1 / _LOW_SCALE)
        del left, right
        sums = sums[:, :m, :n]
        # An infinity has a low part of NaN, and NaN fails this too.
        least = _SUM_PER_TINY * (tiny_in_rows + tiny_in_columns)
        if not reduce(ALL, abs(sums) >= least, BOOL, (0, 1, 2), False):
            return False
        result = ufuncs.ldexp(sums, -(row_exponents + column_exponents))
        copy_into(_stack(out, product.out, (pairs, m, n)), result)
    return True
