"""Every limit on fusion. All go by an expression's structure, so that a loop settles on few kernels."""

from __future__ import annotations

from .._ir.layout import Layout, Shape
from .._ir.step import Step

# --- When recording

# A chain this long is cut where it next repeats its first step, which is the same place in every
# round of a loop. Longer chains save launches and cost compile time.
SOFT_DEPTH = 32
# A chain that never repeats is cut here.
HARD_DEPTH = 64
# Reading from a loop's chain of this length cuts it, so that the next read finds the same one.
READ_DEPTH = 12
# A cut also stores up to MAX_STATE arrays this deep, from among the last LOOP_WINDOW calls.
STATE_DEPTH = 4
MAX_STATE = 16
LOOP_WINDOW = 128
# Smaller allocations are not worth a launch to set free.
LARGE_BYTES = 1 << 16
# Results this many times smaller than a large allocation are computed when they alone keep it alive.
PIN_RATIO = 32
# Smaller allocations weigh little more than the node that keeps them alive, so none counts them.
WATCHED_BYTES = 1 << 10
# What pending work may keep alive in small allocations.
SPARE_BYTES = 1 << 18
# Up to this, the memory that pending work keeps alive is not worth a launch, unless it is most of all.
TRIVIAL_BYTES = 1 << 24
# Rows must be this many to fill the device with one block each.
_MIN_FUSED_ROWS = 128
# The results that share a kernel because they share an input.
MAX_RESULTS = 8
# The pieces that a join takes as one node, and their axes. More are written one by one.
MAX_PIECES = 16
MAX_JOINED_AXES = 6
# The arrays of unknown length that wait for one, each with the whole array that it is chosen from.
MAX_UNSIZED = 8
# To pass over all of an array this large takes less time than to pick out some of its rows.
MASKED_PASS_BYTES = 1 << 27
# The facts kept about one node's values.
MAX_FACTS = 64


def may_read_again(operand: Layout, axes: Shape, results: int) -> bool:
    """Whether one kernel may reduce an array and then pass over it again, as a softmax does."""
    if operand.nbytes < LARGE_BYTES:
        return True
    moving = [axis for axis, n in enumerate(operand.shape) if n > 1]
    innermost = min(
        moving, key=lambda axis: (not operand.strides[axis], abs(operand.strides[axis]))
    )
    return innermost in axes and results >= _MIN_FUSED_ROWS


def may_wait(step: Step, operand: Layout, result: Layout, input_bytes: int) -> bool:
    """Whether a long reduction waits like any other node, given the stored bytes that it reads.

    It does if it is the larger, as a distance matrix is, or to share a kernel with later work on the
    same rows: ``keepdims`` is the sign that it will be broadcast against them.
    """
    if len(result.shape) > 1 and result.nbytes > input_bytes:
        return True
    keeps_axes = len(result.shape) == len(operand.shape)
    return keeps_axes and may_read_again(operand, step.axes, result.size)


def orphan_allowance(other_bytes: int, request: int, trivial: int) -> int:
    """Return the bytes that only pending work may keep alive: it can at most double the memory."""
    return min(max(other_bytes, 2 * request), max(8 * request, trivial))


# --- When planning a kernel

# Calls and operands in one kernel.
MAX_TERMS = 256
# (node, index map) pairs in one kernel: compile time against launches.
MAX_VALUES = 512
# CUDA's limit on a kernel's arguments, less room for the launch shape.
MAX_ARGUMENT_BYTES = 3500
# A larger record scalar is not an argument, but goes through memory.
MAX_SCALAR_BYTES = 64
# Elements of the short axes that one thread unrolls: a 4x4 matrix.
MAX_UNROLLED = 16
# A join into rows this short is stored a row at a time, if it is large enough to repay a kernel.
INTERLEAVED_ROW, INTERLEAVED_SIZE = 16, 1 << 21
# A node is stored if it costs this much and would be computed this many times over.
COSTLY = 24
RECOMPUTED = 1.5
# A single number must cost this much, as storing it takes a launch for one thread's work.
COSTLY_SCALAR = 48
# The long reductions in one kernel, each of which takes registers and a merge.
MAX_REDUCTIONS = 16
# The plans kept for one expression, which differ in the shapes that they serve.
MAX_PLANS = 32
# The cost of a load, on the op table's scale.
LOAD_COST = 4
# A node with no array of its own is stored on this use. One that has an array, on its second.
USES_BEFORE_STORING = 3
# A scatter waits for this many more. Stores slow it down, and an edge's force goes to two ends.
SCATTERED_USES = 1

# --- When writing

# A batch of this many writes ends where its first comes round again, which is the same place in
# every round of a loop. Longer batches save launches and cost compile time.
SOFT_WRITES = 4
# A batch that never repeats ends here.
HARD_WRITES = 12


def batch_terms(ndim: int) -> int:
    """Return the nodes and operands that a batch may have. Each axis adds to a kernel's arguments."""
    return 1200 // (max(ndim, 2) + 3)
