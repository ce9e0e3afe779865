"""Matrix products that are better as a pending sum of products than as a call of BLAS."""

from __future__ import annotations

import numpy as np

from ..._backends import backend
from ..._backends.base import lock
from ..._ir.dtypes import FLOAT16, FLOAT32
from ..._ir.layout import Layout, pair_layout
from ..._ir.ops import TABLE
from ..._ir.reductions import SUM
from ..._ir.step import SHORT, copying, reducing, step_of
from ..._ir.views import select
from ..._lazy.node import Handle, Node, layout_of_array
from ..._lazy.record import new_node, reads_shared, record
from ..._lazy.submit import store
from ..array.array import Array
from ..array.results import array_type, new_view

# Products of up to this many multiplications take less time than the call of cuBLAS.
_SMALL_WORK = 1 << 17
# With a vector, up to this many take less than any BLAS's.
_TINY_WORK = 1 << 12
# cuBLAS fills little of its tiles when only one side of a product is long. From this many
# multiplications, a fused sum is faster.
SKINNY_WORK = 1 << 23
(_MULTIPLY,) = TABLE[np.multiply]
_COLUMNS, _ROWS = (..., None), (..., None, slice(None), slice(None))


def is_better_fused(a: Layout, b: Layout, out: Layout) -> bool:
    """Whether a product is small, a dot, or bound by memory, so that it gains by staying pending."""
    if not (a.size and b.size):
        return False
    k = a.shape[-1]
    work, most = out.size * k, backend().fused_matrix_size
    has_vector = len(a.shape) == 1 or len(b.shape) == 1
    if work <= min(most, _SMALL_WORK) or (has_vector and (out.size == 1 or work <= _TINY_WORK)):
        return True
    if len(a.shape) > 2 or len(b.shape) > 2:
        return False
    if work == max(a.size, b.size):
        return bool(work <= most)
    is_transform = work > _SMALL_WORK and k <= SHORT and min(a.size, b.size) <= k * SHORT
    return is_transform or (max(out.shape) <= SHORT and work >= SKINNY_WORK)


def fused_product(a: Handle, b: Handle, layout: Layout) -> Array:
    """Return ``a @ b``, pending. The inputs have the dtype of `layout`."""
    left: Layout = layout_of_array(a)
    right: Layout = layout_of_array(b)
    from_end = 1
    if len(right.shape) > 1:
        if len(left.shape) > 1:
            right = select(right, _ROWS).layout
            b = new_view(b, right)
        left, from_end = select(left, _COLUMNS).layout, 2
        a = new_view(a, left)
    work = FLOAT32 if layout.dtype is FLOAT16 else layout.dtype
    spread: Layout = pair_layout(left, right, work)
    step, own = reducing(SUM, spread, work, (len(spread.shape) - from_end,), False)
    with lock:
        node: Node = new_node(
            step_of(_MULTIPLY, (work, work), (False, False)), spread, (a, b), None
        )
        is_shared = reads_shared(node)
        if work is not layout.dtype or own.shape != layout.shape:
            node, step = Node(own, step, (node,), None), copying(layout.dtype)
        result = record(array_type(), step, layout, (node,))
        if is_shared:
            store(result, "it reads memory that other code can write")
    return result
