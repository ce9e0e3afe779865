"""A traced expression as the planner sees it: its structure and layouts, with no data."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, cast

from .._ir.dtypes import DType
from .._ir.layout import Layout, Shape
from .._ir.reductions import Reduction
from .._ir.step import Step
from .._ir.symbols import Tape
from . import policy
from .trace import REPEAT, STORED, VIEW, Trace


@dataclass(eq=False)
class Term:
    """A pending node (with `step`), memory or a scalar (with `slot`), or a view of a pending node."""

    #: Among the trace's items. A scalar has none, and no layout.
    number: int
    layout: Layout | None
    dtype: DType
    step: Step | None = None
    slot: int | None = None
    offset: int = 0
    operands: list[Term] = field(default_factory=list)

    @property
    def shape(self) -> Shape:
        return self.layout.shape if self.layout else ()

    @property
    def size(self) -> int:
        return self.layout.size if self.layout else 1

    @cached_property
    def below(self) -> dict[Term, None]:
        """This term and all that it is made from."""
        found = {self: None}
        for operand in self.operands:
            found |= operand.below
        return found

    @cached_property
    def work(self) -> int:
        """The cost of an element, leaving out its loads."""
        return sum(
            term.operands[0].size // term.size
            if isinstance(term.step.op, Reduction)
            else term.step.cost
            for term in self.below
            if term.step
        )

    @cached_property
    def cost(self) -> int:
        loads = sum(bool(term.layout and term.slot is not None) for term in self.below)
        return self.work + policy.LOAD_COST * loads

    @property
    def expands(self) -> bool:
        """Whether it has more elements than its inputs, as an outer product does."""
        return self.size > sum(term.size for term in self.below if not term.operands)


class Expression(NamedTuple):
    #: Each once, users before what they use.
    terms: list[Term]
    slots: list[DType | None]
    #: Each result, and the layout that it is stored in. These have one shape.
    roots: list[tuple[Term, Layout]]
    #: The nodes to store as well, and whether each is worth a launch of its own.
    wanted: list[tuple[Term, bool]]


class _SymbolicLayout:
    """What the planner reads of a layout, as symbols. Only which lengths are 1 is fixed."""

    def __init__(self, tape: Tape, source: str, layout: Layout) -> None:
        def symbols(name: str, values: Shape, for_one: int) -> Shape:
            return tuple(
                for_one if n == 1 else tape.symbol(f"{source}.{name}[{axis}]", values[axis])
                for axis, n in enumerate(layout.shape)
            )

        self.dtype = layout.dtype
        self.shape = symbols("shape", layout.shape, 1)
        self.strides = symbols("strides", layout.strides, 0)
        self.size = math.prod(self.shape)
        self.nbytes = self.size * layout.dtype.itemsize


def as_symbols(tape: Tape, sources: Sequence[Layout | int]) -> list[Layout | int]:
    """Sources with one layout share their symbols, which makes most comparisons needless."""
    found: list[Layout | int] = []
    first: dict[Layout, int] = {}
    for n, source in enumerate(sources):
        if not isinstance(source, Layout):
            found.append(tape.symbol(f"sources[{n}]", source))
        elif (earlier := first.setdefault(source, n)) == n:
            found.append(cast(Layout, _SymbolicLayout(tape, f"sources[{n}]", source)))
        else:
            if source.size != 1:
                tape.guard(f"sources[{n}] is sources[{earlier}]", True)
            found.append(found[earlier])
    return found


def decode(trace: Trace, sources: Sequence[Any]) -> Expression:
    """`sources` are the trace's layouts and offsets, or symbols for them."""
    entries, rest = iter(trace.entries), iter(sources)
    items: list[Term] = []
    ordered: list[Term] = []
    slots: list[DType | None] = []

    def source() -> Any:
        next(entries)
        return next(rest)

    def read(loop_dtype: DType) -> Term:
        entry = next(entries)
        if entry is REPEAT:
            return items[next(entries)]  # type: ignore[no-any-return]
        if entry is None:
            term = Term(-1, None, loop_dtype, slot=len(slots))
            slots.append(loop_dtype)
        else:
            layout = source()
            items.append(term := Term(len(items), layout, layout.dtype))
            if entry is STORED:
                term.slot = len(slots)
                slots.append(None)
            elif entry is VIEW:
                term.offset = source()
                term.operands = [read(term.dtype)]
            else:
                term.step, term.operands = entry, [read(dtype) for dtype in entry.dtypes]
        ordered.append(term)
        return term

    roots = []
    for _ in entries:
        target = source()
        roots.append((read(target.dtype), target))
    wanted = [(items[max(n, ~n)], n >= 0) for n in trace.wanted]
    return Expression(ordered[::-1], slots, roots, wanted)
