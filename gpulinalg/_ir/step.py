"""What one call computes, apart from its data and its shapes."""

from __future__ import annotations

from functools import lru_cache

from .dtypes import INDEX, DType
from .layout import CACHE_SIZE, Layout, Shape, dense, result_axes
from .lookups import Scattering
from .ops import COPY, Op
from .reductions import Reduction

# An axis this short (xyz, RGBA) is unrolled inside a thread, so its length is compiled in.
SHORT = 4


class Shift:
    """Moves an array along each of the step's axes, by a scalar operand for each.

    The mode says what an index past either end reads. It is "edge", "wrap", "reflect" or
    "symmetric", as in ``pad``, or "roll", which wraps once at most and so needs no division.
    """

    name = "shift"

    def __init__(self, mode: str) -> None:
        self.mode = mode


class Join:
    """Lays its operands end to end along the step's axis."""

    name = "concatenate"


class Count:
    """Makes 0, 1, 2, and so on."""

    name = "arange"


class Step:
    """An op and the dtypes that it works in. Hashed by identity: see `step_of`."""

    __slots__ = ("axes", "cost", "dtypes", "is_pointwise", "long", "moves", "op", "scalars")

    def __init__(
        self,
        op: Op | Reduction | Scattering | Shift | Join | Count,
        dtypes: tuple[DType, ...],
        scalars: tuple[bool, ...],
        axes: Shape = (),
        long: bool = False,
    ) -> None:
        self.op = op
        #: What each operand is cast to first, and whether it is a host scalar.
        self.dtypes = dtypes
        self.scalars = scalars
        #: The axes that it reduces, shifts or joins.
        self.axes = axes
        #: Whether it reduces more than SHORT elements, and so needs a loop.
        self.long = long
        #: Whether each element of the result needs only the same element of each operand.
        self.is_pointwise = isinstance(op, Op) and not op.tables
        #: Whether it only moves elements.
        self.moves = isinstance(op, Shift | Join)
        #: On the op table's scale, for each element of the operands.
        self.cost = op.cost if isinstance(op, Op) else 1 + 2 * len(axes) * self.moves


#: Makes steps. Equal ones are mostly one object, which is how a loop is seen to repeat itself.
step_of = lru_cache(CACHE_SIZE)(Step)
COUNTING = step_of(Count(), (), ())


_copies: dict[DType, Step] = {}


def copying(dtype: DType) -> Step:
    """Return the step that copies an array, casting it to `dtype`."""
    found: Step | None = _copies.get(dtype)
    return _copies.setdefault(dtype, step_of(COPY, (dtype,), (False,))) if found is None else found


@lru_cache(CACHE_SIZE)
def reducing(
    reduction: Reduction, operand: Layout, dtype: DType, axes: Shape, keepdims: bool
) -> tuple[Step, Layout]:
    """Return the step that casts to `dtype` and reduces over the sorted `axes`, and its result."""
    kept, shape, count = [], [], 1
    for axis, n in enumerate(operand.shape):
        if keepdims or axis not in axes:
            kept.append(axis)
            shape.append(1 if axis in axes else n)
        count *= n if axis in axes else 1
    order = None
    if not (reduction.indexed or operand.c_ordered):
        order = tuple([kept.index(a) for a in result_axes(operand.shape, [operand]) if a in kept])
    layout = dense(tuple(shape), INDEX if reduction.indexed else dtype, order, True)
    return step_of(reduction, (dtype,), (False,), axes, count > SHORT), layout
