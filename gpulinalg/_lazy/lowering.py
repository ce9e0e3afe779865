"""Turns terms into a program's values, by following index maps from the results to the loads."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence

from .._ir.dtypes import BOOL, INDEX, DType, alignment, real_dtype
from .._ir.layout import Layout, Shape
from .._ir.lookups import Scattering
from .._ir.ops import COPY, PARTS, WHERE, Op
from .._ir.program import (
    Access,
    Apply,
    Index,
    Lookup,
    Program,
    Reduce,
    Scalar,
    Scatter,
    Store,
    Table,
    Value,
)
from .._ir.reductions import Reduction
from .._ir.step import SHORT, Join, Shift
from .._ir.symbols import most
from . import policy
from .affine import Affine, IndexMap, combination, coordinates, fixed_if_small, variable
from .terms import Term


class CannotFuseError(Exception):
    """`term` must be stored first. With no term, the expression is too large as a whole."""

    def __init__(self, term: Term | None, reason: str) -> None:
        super().__init__(reason)
        self.term = term
        self.reason = reason


class Lowering:
    """The space is the targets' axes, then spare ones for a reduction that the targets have lost.

    With `unrolled`, it repeats `first`, an earlier lowering of the same terms, with a value for each
    index along those axes.

    Inside a join, every piece is computed at every point. A `guard` is then the number of the value
    that says whether the piece is the one wanted there: only then may it read memory.
    """

    def __init__(
        self, shape: Shape, spare: int, first: Lowering | None = None, unrolled: Sequence[int] = ()
    ) -> None:
        self.target_axes = {axis for axis, n in enumerate(shape) if n > 1}
        self._first_spare = len(shape)
        self.shape: list[int] = list(first.shape) if first else [*shape, *[1] * spare]
        self.reduced: list[int] = first.reduced if first else []
        self.unrolled = unrolled
        #: The value of each term at each index map and guard.
        self.maps: dict[Term, dict[tuple[IndexMap, int | None], int]] = {}
        self._numbers: dict[Value, int] = {}
        self._dtypes: list[DType] = []
        #: The axes that each `Index` varies along.
        self._index_axes: dict[int, set[int]] = {}
        self._stores: list[Store] = []
        self._scatters: list[Scatter] = []
        self._is_scattering = False
        self._is_reducing = False
        self._reductions = 0
        self._reach = 0

    def whole(self, shape: Shape) -> IndexMap:
        return tuple(variable(axis) if n > 1 else Affine() for axis, n in enumerate(shape))

    def axes_used(self, index: IndexMap) -> set[int]:
        numbers = {number for affine in index for number, _ in affine.terms}
        return set().union(*({n} if n >= 0 else self._index_axes.get(~n, ()) for n in numbers))

    def store(
        self, term: Term, index: IndexMap, layout: Layout, slot: int, offset: int = 0
    ) -> None:
        """Store `term` in `layout`, at `index` of that layout."""
        for instance in self._instances(index):
            if term.step and isinstance(term.step.op, Scattering):
                self._is_scattering = True
                pairs = zip(term.operands, term.step.dtypes, strict=True)
                inputs = tuple(self._operand(x, instance, None, dtype) for x, dtype in pairs)
                self._scatters.append(Scatter(term.step.op, slot, inputs))
                continue
            start, strides, _ = self._parts(combination(offset, layout.strides, instance))
            value = self._operand(term, instance, None, layout.dtype)
            self._stores.append(Store(value, Access(layout.dtype, slot, start, strides)))

    def program(self, slots: Sequence[DType | None]) -> Program:
        shape = tuple(1 if axis in self.unrolled else n for axis, n in enumerate(self.shape))
        reduced = frozenset(self.reduced).difference(self.unrolled)
        parts = tuple(self._numbers), tuple(self._stores), tuple(slots), tuple(self._scatters)
        return Program(shape, reduced, *parts, self._reach)

    def _add(self, value: Value) -> int:
        number = self._numbers.setdefault(value, len(self._numbers))
        if number == len(self._dtypes):
            self._dtypes.append(value.dtype)
            if number >= policy.MAX_VALUES:
                raise CannotFuseError(None, "one kernel would be too long")
        return number

    def _parts(self, affine: Affine) -> tuple[int, Shape, tuple[tuple[int, int], ...]]:
        """Return the constant, the factor of each axis, and the values with their factors."""
        factors = dict(affine.terms)
        strides = tuple(factors.get(axis, 0) for axis in range(len(self.shape)))
        return affine.constant, strides, tuple((~n, factor) for n, factor in affine.terms if n < 0)

    def _index(self, mode: str, affine: Affine, length: int, guard: int | None = None) -> int:
        dtype = BOOL if mode == "inside" else INDEX
        number = self._add(Index(dtype, mode, *self._parts(affine), length, guard))
        self._index_axes[number] = self.axes_used((affine,))
        self._reach = most(self._reach, 2 * length)
        return number

    def _position(self, affine: Affine, length: int) -> int:
        start, strides, terms = self._parts(affine)
        if terms:
            return self._index("plain", affine, length)
        return self._add(Access(INDEX, None, start, strides))

    def _instances(self, index: IndexMap) -> Iterator[IndexMap]:
        """Yield `index` with each combination of fixed positions on the unrolled axes."""
        axes = [axis for axis in self.unrolled if axis in self.axes_used(index)]
        for picks in itertools.product(*(range(self.shape[axis]) for axis in axes)):
            fixed = dict(zip(axes, picks, strict=True))
            yield tuple(affine.fixing(fixed) for affine in index)

    def _operand(self, term: Term, index: IndexMap, guard: int | None, dtype: DType) -> int:
        """Return the value of `term`, broadcast against `index` and cast."""
        trailing = zip(term.shape, index[len(index) - len(term.shape) :], strict=True)
        number = self._value(term, tuple(Affine() if n == 1 else i for n, i in trailing), guard)
        return number if self._dtypes[number] == dtype else self._add(Apply(dtype, COPY, (number,)))

    def _value(self, term: Term, index: IndexMap, guard: int | None) -> int:
        if guard is not None and all(n == 1 for n in term.shape):
            guard = None
        known = self.maps.setdefault(term, {})
        if (index, guard) not in known:
            known[index, guard] = self._lower(term, index, guard)
        return known[index, guard]

    def _lower(self, term: Term, index: IndexMap, guard: int | None) -> int:
        if term.slot is not None:
            return self._load(term, term.slot, index, guard)
        if term.step is None:
            return self._view(term, index, guard)
        op = term.step.op
        if isinstance(op, Op):
            return self._apply(term, op, term.step.dtypes, index, guard)
        if isinstance(op, Reduction):
            return self._reduce(term, op, index, guard)
        if isinstance(op, Shift):
            return self._shift(term, op, term.step.axes, index, guard)
        if isinstance(op, Join):
            return self._join(term, term.step.axes[0], index, guard)
        return self._position(index[0], term.size)

    def _load(self, term: Term, slot: int, index: IndexMap, guard: int | None) -> int:
        if term.layout is None:
            return self._add(Scalar(term.dtype, slot))
        start, strides, terms = self._parts(combination(0, term.layout.strides, index))
        if not terms and guard is None:
            return self._add(Access(term.dtype, slot, start, strides))
        span = sum(abs(s) * n for s, n in zip(term.layout.strides, term.shape, strict=True))
        self._reach = most(self._reach, (span + abs(start)) // alignment(term.dtype))
        return self._add(Lookup(term.dtype, slot, start, strides, terms, guard))

    def _apply(
        self, term: Term, op: Op, dtypes: Sequence[DType], index: IndexMap, guard: int | None
    ) -> int:
        if guard is not None and (op.tables or op.header):
            raise CannotFuseError(term, "it is joined, and is not safe to compute out of bounds")
        pairs = list(zip(term.operands, dtypes, strict=True))
        inputs: tuple[int, ...] = ()
        for _ in range(op.tables):
            table, dtype = pairs.pop(0)
            assert table.slot is not None
            inputs += (self._add(Table(dtype, table.slot)),)
        inputs += tuple(self._operand(operand, index, guard, dtype) for operand, dtype in pairs)
        if op is COPY and dtypes[0] == term.dtype:
            return inputs[0]
        return self._add(Apply(term.dtype, op, inputs))

    def _view(self, term: Term, index: IndexMap, guard: int | None) -> int:
        (base,) = term.operands
        within = int(term.offset % base.dtype.itemsize)
        part, rest = divmod(within, term.dtype.itemsize)
        if rest or term.dtype not in (base.dtype, real_dtype(base.dtype)):
            raise CannotFuseError(base, "it is viewed as another dtype")
        number = self._value(base, self._through_view(term, term.offset - within, index), guard)
        if term.dtype == base.dtype:
            return number
        return self._add(Apply(term.dtype, PARTS[part], (number,)))

    def _through_view(self, term: Term, first: int, index: IndexMap) -> IndexMap:
        """Return the map into a pending node, given the map into a view of it from byte `first`."""
        (base,) = term.operands
        assert term.layout and base.layout
        strides = (s if n > 1 else 0 for s, n in zip(term.layout.strides, term.shape, strict=True))
        found = [c for d in (first, *strides) if (c := coordinates(base.layout, d)) is not None]
        if len(found) <= len(term.shape):
            raise CannotFuseError(base, "it is viewed as another dtype")
        result = []
        for axis, n in enumerate(base.shape):
            start, steps = found[0][axis], [fixed_if_small(each[axis]) for each in found[1:]]
            reaches = [step * (m - 1) for step, m in zip(steps, term.shape, strict=True)]
            low = start + sum(reach for reach, step in zip(reaches, steps, strict=True) if step < 0)
            if low < 0 or low + sum(map(abs, reaches)) >= n:
                raise CannotFuseError(base, "a reshape merges its axes")
            result.append(combination(start, steps, index))
        return tuple(result)

    def _shift(
        self, term: Term, shift: Shift, axes: Shape, index: IndexMap, guard: int | None
    ) -> int:
        array, *amounts = term.operands
        moved = list(index)
        for axis, amount in zip(axes, amounts, strict=True):
            if array.shape[axis] > 1:
                by = variable(~self._value(amount, (), None))
                source = combination(0, (1, -1), (index[axis], by))
                moved[axis] = variable(~self._index(shift.mode, source, array.shape[axis]))
                self._reach = most(self._reach, term.shape[axis])
        return self._operand(array, tuple(moved), guard, term.dtype)

    def _bounds(self, affine: Affine, length: int) -> tuple[int, int]:
        """Return the least and the greatest value of an index into an axis of this length."""
        low = high = affine.constant
        for number, factor in affine.terms:
            if number < 0:
                return 0, length - 1
            reach = factor * (self.shape[number] - 1)
            low, high = (low + reach, high) if factor < 0 else (low, high + reach)
        return low, high

    def _join(self, term: Term, axis: int, index: IndexMap, guard: int | None) -> int:
        low, high = self._bounds(index[axis], term.shape[axis])
        reached, start = [], 0
        for piece in term.operands:
            if start <= high and low < start + piece.shape[axis]:
                reached.append((piece, index[axis].plus(-start)))
            start += piece.shape[axis]
        works = [piece.work for piece, _ in reached]
        if term.shape[axis] > SHORT and sum(works) - most(*works) >= policy.COSTLY:
            raise CannotFuseError(term, "it joins several costly pieces")
        self._reach = most(self._reach, term.shape[axis])
        result = None
        for piece, place in reversed(reached):
            inside = guard
            if len(reached) > 1:
                inside = self._index("inside", place, piece.shape[axis], guard)
            own = (*index[:axis], place, *index[axis + 1 :])
            value = self._operand(piece, own, inside, term.dtype)
            if result is not None and inside is not None:
                value = self._add(Apply(term.dtype, WHERE, (inside, value, result)))
            result = value
        assert result is not None
        return result

    def _reduce(self, term: Term, reduction: Reduction, index: IndexMap, guard: int | None) -> int:
        step, (operand,) = term.step, term.operands
        assert step
        extents = [operand.shape[axis] for axis in step.axes]
        was_reducing = self._is_reducing
        if step.long:
            if guard is not None or any(n < 0 for affine in index for n, _ in affine.terms):
                raise CannotFuseError(term, "it is shifted or joined")
            if not self.unrolled:
                self._claim_axes(term, index, [n for n in extents if n > 1])
            axes = iter(self.reduced)
            whole = tuple(variable(next(axes)) if n > 1 else Affine() for n in extents)
            picks: Iterator[IndexMap] = self._instances(whole)
            self._is_reducing = True
        else:
            picks = itertools.product(*([Affine(i) for i in range(n)] for n in extents))
        if len(index) == len(operand.shape):
            index = tuple(affine for axis, affine in enumerate(index) if axis not in step.axes)
        weights = tuple(math.prod(extents[place + 1 :]) for place in range(len(extents)))
        inputs, positions = [], []
        for pick in picks:
            kept, reduced = iter(index), iter(pick)
            full = tuple(
                next(reduced if a in step.axes else kept) for a in range(len(operand.shape))
            )
            inputs.append(self._operand(operand, full, guard, step.dtypes[0]))
            if reduction.indexed:
                positions.append(self._position(combination(0, weights, pick), operand.size))
        self._is_reducing = was_reducing
        accumulator = reduction.accumulator(step.dtypes[0], step.long)
        loops = step.long and not set(self.reduced) <= set(self.unrolled)
        value = Reduce(term.dtype, reduction, accumulator, tuple(inputs), tuple(positions), loops)
        return self._add(value)

    def _claim_axes(self, term: Term, index: IndexMap, extents: list[int]) -> None:
        """Choose the space's reduced axes, or check that a further reduction runs along them."""
        if self._is_scattering:
            raise CannotFuseError(term, "it is scattered")
        self._reductions += 1
        if self._reductions > policy.MAX_REDUCTIONS:
            raise CannotFuseError(term, "one kernel would have too many reductions")
        used = self.axes_used(index)
        repeated = self.target_axes - used
        operand = term.operands[0].layout
        assert term.step and operand
        is_reread = repeated or self._is_reducing
        if is_reread and not policy.may_read_again(operand, term.step.axes, term.size):
            raise CannotFuseError(term, "it is much smaller than the array that it reduces")
        if not self.reduced and not repeated:
            self.reduced = list(range(self._first_spare, self._first_spare + len(extents)))
            self.shape[self.reduced[0] : self.reduced[-1] + 1] = extents
        elif not self.reduced:
            self.reduced = sorted(repeated)
        if (
            [self.shape[axis] for axis in self.reduced] != extents
            or used.intersection(self.reduced)
            or repeated != self.target_axes.intersection(self.reduced)
        ):
            raise CannotFuseError(term, "it reduces along other axes than its consumer")
