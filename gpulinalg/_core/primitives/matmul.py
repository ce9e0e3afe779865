"""Products of stacks of matrices: by BLAS where it serves, else as a fused multiply and sum."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache

from ..._backends import backend
from ..._backends.blas import Matrices, Product
from ..._ir import views
from ..._ir.layout import CACHE_SIZE, Layout, Shape, dense
from ..._ir.linalg import Job, is_small
from ..._ir.step import SHORT
from ..._lazy.submit import submit
from ..._lazy.write import overlap
from ..._settings import fusing, settings
from ..array.array import Array
from ..array.results import converted, copy_into, new_empty, new_view
from ..calls import products
from ..calls.select import select
from ..indexing.gather import positions
from .split_matmul import multiply_split, suits_splitting

_PRODUCT = "it is part of a matrix product"
# Stacks of matrices up to this side are faster in our own kernel than in cuBLAS.
_OWN_SIDE = 40
# Long stacks of matrices up to this side gain more from it than a packed copy of them costs.
_REPACKED_SIDE, _REPACKED_COUNT = 12, 4096
# Below this, one triangle has too few tiles to fill the device.
_GRAM_SIDE = 1024
# From this many rows our own kernel is faster, if a row, the matrix and a result fit in these bytes.
_TALL_ROWS, _TALL_BYTES = 1 << 17, 400
# On Hopper, cuBLAS 12.6.2 to 13.1 goes outside a matrix whose rows are this many bytes apart.
_FAR_ROWS = 1 << 31


def _as_matrices(layout: Layout, stack: Shape) -> Matrices | None:
    """Return how BLAS can read a layout broadcast over `stack`, if it can."""
    rows, columns = layout.shape[-2:]
    spread = views.broadcast(layout, (*stack, rows, columns))
    flat = views.reshaped(spread, (math.prod(stack), rows, columns), False)
    if flat is None:
        return None
    step, down, across = (s // layout.dtype.itemsize for s in flat.strides_over(flat.shape))
    if step >= 0 and (across == 1 or columns == 1) and (down >= columns or rows == 1):
        return Matrices(step, max(down, columns), False)
    if step >= 0 and (down == 1 or rows == 1) and across >= rows:
        return Matrices(step, across, True)
    return None


def _as_stacks(a: Layout, b: Layout, out: Layout) -> list[Layout]:
    """A vector is a matrix of one row on the left, and of one column on the right."""
    whole = (None, None, None)
    row, column = (None if len(x.shape) == 1 else whole for x in (a, b))
    keys = (..., row, whole), (..., whole, column), (..., row, column)
    return [views.select(x, key).layout for x, key in zip((a, b, out), keys, strict=True)]


def _suits_blas(a: Layout, b: Layout, out: Layout) -> bool:
    (m, k), n = a.shape[-2:], b.shape[-1]
    is_small_stack = out.size > m * n and max(m, n, k) <= SHORT
    is_skinny = m * n > 1 and sorted((m, n, k))[1] <= SHORT and m * n * k >= products.SKINNY_WORK
    is_far = any(max(x.strides_over(x.shape)[-2:]) >= _FAR_ROWS for x in (a, b, out))
    return a.dtype.kind in "fc" and not (is_small_stack or is_skinny or is_far)


def _packing(layout: Layout, stack: Shape) -> str:
    """Return the `Job.variant` under which our kernel reads a layout, or "" if it cannot."""
    if layout.c_contiguous and layout.shape[:-2] == stack:
        return "N"
    found, sides = _as_matrices(layout, stack), layout.shape[-2:]
    if not found or found.leading != sides[not found.transposed]:
        return ""
    return {0: "nt", math.prod(sides): "NT"}.get(found.stack_step, ("", ""))[found.transposed]


def _is_small_stack(a: Layout, b: Layout, out: Layout, side: int, count: int) -> bool:
    fits = all(x.size and max(x.shape[-2:]) <= side for x in (a, b, out))
    return fits and a.dtype.char in "fdFD" and math.prod(out.shape[:-2]) >= count


def _own_job(a: Layout, b: Layout, out: Layout) -> tuple[Job, int] | None:
    if not (out.dtype == a.dtype and out.c_contiguous and _is_small_stack(a, b, out, _OWN_SIDE, 2)):
        return None
    stack = out.shape[:-2]
    variant = _packing(a, stack) + _packing(b, stack)
    if len(variant) < 2:
        return None
    job = Job("matmul", a.dtype, a.dtype, a.shape[-2], a.shape[-1], b.shape[-1], variant)
    return (job, math.prod(stack)) if is_small(job, backend().shared_bytes) else None


def _tall_job(a: Layout, b: Layout, out: Layout) -> tuple[Job, int] | None:
    """Take many narrow rows times one matrix, as in ``points @ rotation.T``, as a stack of rows."""
    (k, n), rows = b.shape[-2:], math.prod(out.shape[:-1])
    is_tall = rows >= _TALL_ROWS and k * n and (k + k * n + n) * a.dtype.itemsize <= _TALL_BYTES
    is_packed = a.c_contiguous and out.c_contiguous and (a.size, b.size) == (rows * k, k * n)
    if not (is_tall and is_packed and out.dtype == a.dtype and a.dtype.char in "fdFD"):
        return None
    code = _packing(b, b.shape[:-2]).lower()
    return (Job("matmul", a.dtype, a.dtype, 1, k, n, "N" + code), rows) if code else None


def _is_gram(product: Product, distance: int) -> bool:
    """Whether two views of one allocation, this far apart, are a large matrix and its transpose."""
    return (
        product.m == product.n >= _GRAM_SIDE
        and product.k >= _GRAM_SIDE
        and (distance, product.pairs) == (0, 1)
        and product.a.leading == product.b.leading
        and product.a.transposed != product.b.transposed
        and product.dtype.char in "fd"
        and settings.matmul_precision != "tf32"
    )


def _gram(a: Array, product: Product) -> Array:
    """Compute one triangle, which is half the work, and mirror it."""
    n = product.n
    lower = new_empty(dense((n, n), product.dtype))
    submit(backend().blas.gram, product, reads=[a], writes=[lower], why=_PRODUCT)
    with fusing():
        return select(positions(n)[:, None] >= positions(n), lower, lower.T)


def _blas_product(a: Layout, b: Layout, out: Layout) -> Product | None:
    if not (out.size and a.size and out.dtype == a.dtype and _suits_blas(a, b, out)):
        return None
    stack, (m, n), k = out.shape[:-2], out.shape[-2:], a.shape[-1]
    left, right, result = (_as_matrices(layout, stack) for layout in (a, b, out))
    if not (left and right and result):
        return None
    pairs = math.prod(stack)
    is_tall = all(not x.transposed and x.stack_step == m * x.leading for x in (left, result))
    if is_tall and not right.stack_step:
        pairs, m = 1, pairs * m
    return Product(out.dtype, pairs, m, n, k, left, right, result)


def _is_repacked(a: Layout, b: Layout, out: Layout) -> bool:
    return _is_small_stack(a, b, out, _REPACKED_SIDE, _REPACKED_COUNT)


@lru_cache(CACHE_SIZE)
def _product(*layouts: Layout) -> Product | tuple[Job, int] | None:
    """Return the BLAS call, or the job and its count, if one takes these a, b and out as they are."""
    stacks = _as_stacks(*layouts)
    if job := _tall_job(*stacks):
        return job
    product = _blas_product(*stacks)
    if product and product.pairs == 1:
        return product
    return _own_job(*stacks) or (None if _is_repacked(*stacks) else product)


def _readable(array: Array, stack: Shape, reads: Callable[[Layout, Shape], object]) -> Array:
    """Return `array`, or the smallest copy of it whose layout `reads` accepts."""
    if reads(array._layout, stack):
        return array
    layout = dense(array.shape, array.dtype)
    if not reads(layout, stack):
        layout = dense((*stack, *array.shape[-2:]), array.dtype)
    return converted(array, layout)


def multiply_stacks(a: Array, b: Array, out: Array, is_new: bool = False) -> None:
    """Write ``a @ b`` over `out`, which overlaps neither if it `is_new`.

    The inputs have one dtype, and their shapes have been checked.
    """
    product = _product(a._layout, b._layout, out._layout)
    is_one = a._contents is b._contents
    if type(product) is Product and is_one and _is_gram(product, a._offset - b._offset):
        copy_into(out, _gram(a, product))
        return
    if product is not None and (is_new or not (overlap(a, out) or overlap(b, out))):
        if isinstance(product, Product):
            is_split = settings.matmul_precision == "split" and suits_splitting(product)
            if not (is_split and multiply_split(product, a, b, out)):
                submit(backend().blas.matmul, product, reads=[a, b], writes=[out], why=_PRODUCT)
        else:
            small = backend().small_matrices
            submit(small, *product, False, reads=[a, b], writes=[out], why=_PRODUCT, may_wait=True)
        return
    layouts = _as_stacks(a._layout, b._layout, out._layout)
    a, b, out = map(new_view, (a, b, out), layouts)
    if not out.size or not a.size:
        copy_into(out, 0)
    elif not _suits_blas(*layouts):
        copy_into(out, products.fused_product(a, b, out._layout.like(a.dtype)))
    else:
        stack, is_repacked = out.shape[:-2], _is_repacked(*layouts)
        fits = layouts[2].c_contiguous if is_repacked else _as_matrices(layouts[2], stack)
        is_direct = out.dtype == a.dtype and fits and product is None
        result = out if is_direct else new_empty(dense(out.shape, a.dtype))
        reads = _packing if is_repacked else _as_matrices
        multiply_stacks(_readable(a, stack, reads), _readable(b, stack, reads), result)
        if result is not out:
            copy_into(out, result)
