"""One kernel's work: values computed over an index space, and where they are stored.

Both backends run these. A *slot* is a place in the argument list given at each run, holding an
address or a scalar. Lengths, strides and offsets may be symbols, as `symbols` explains.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from typing import Any, NamedTuple, TypeAlias, TypeVar, cast

from .dtypes import DType
from .layout import Shape
from .lookups import Scattering
from .ops import Op
from .reductions import Reduction


class Access(NamedTuple):
    """The element at ``slot + offset + strides · index``, in bytes. With no slot, that number."""

    dtype: DType
    slot: int | None
    offset: int
    strides: Shape


class Index(NamedTuple):
    """``offset + strides · index``, plus multiples of earlier values, brought into [0, length).

    `mode` is that of a `Shift`, or "plain" to leave it as it is, or "inside" for a bool that says
    whether it lies there already and the value `guard`, if there is one, holds too.
    """

    dtype: DType
    mode: str
    offset: int
    strides: Shape
    #: The number of a value, and its factor.
    terms: tuple[tuple[int, int], ...]
    length: int
    guard: int | None = None


class Lookup(NamedTuple):
    """An `Access` whose address also has `terms`. Where the value `guard` is false, it is 0."""

    dtype: DType
    slot: int
    offset: int
    strides: Shape
    terms: tuple[tuple[int, int], ...]
    guard: int | None


class Scalar(NamedTuple):
    dtype: DType
    slot: int


class Table(NamedTuple):
    """The address of an array, for an op that looks elements up."""

    dtype: DType
    slot: int


class Apply(NamedTuple):
    """An op on earlier values, given by their numbers."""

    dtype: DType
    op: Op
    inputs: tuple[int, ...]


class Reduce(NamedTuple):
    """A fold of `inputs`, in order; if `long`, over the program's reduced axes as well."""

    dtype: DType
    reduction: Reduction
    accumulator: DType
    inputs: tuple[int, ...]
    #: The position of each input, for an indexed reduction.
    positions: tuple[int, ...]
    long: bool


Value: TypeAlias = Access | Index | Lookup | Scalar | Table | Apply | Reduce
_V = TypeVar("_V", bound=Value)


class Store(NamedTuple):
    value: int
    target: Access


class Scatter(NamedTuple):
    """A write at a computed offset from `slot`. `inputs` are the offset, the value and the mask."""

    how: Scattering
    slot: int
    inputs: tuple[int, ...]


class Program(NamedTuple):
    """A store may hit memory that is read only if it has that read's very index map."""

    shape: Shape
    reduced: frozenset[int]
    values: tuple[Value, ...]
    stores: tuple[Store, ...]
    #: The dtype of each scalar slot, and None for each address.
    slots: tuple[DType | None, ...]
    scatters: tuple[Scatter, ...] = ()
    #: A bound on its `Index` values, and on the elements between a `Lookup` and its slot.
    reach: int = 0

    def accesses(self) -> list[Access]:
        """Return the stores' targets, then what is read."""
        reads = [value for value in self.values if isinstance(value, Access)]
        return [store.target for store in self.stores] + reads

    def with_numbers(self, convert: Callable[[int], int]) -> Program:
        """Return it with each length, stride and offset converted, in a fixed order."""

        def converted(value: _V) -> _V:
            changes: dict[str, Any] = {}
            if isinstance(value, Access | Index | Lookup):
                changes["offset"] = convert(value.offset)
                changes["strides"] = tuple(map(convert, value.strides))
            if isinstance(value, Index | Lookup):
                changes["terms"] = tuple((n, convert(factor)) for n, factor in value.terms)
            if isinstance(value, Index):
                changes["length"] = convert(value.length)
            return cast(_V, value._replace(**changes)) if changes else value

        return self._replace(
            shape=tuple(map(convert, self.shape)),
            values=tuple(map(converted, self.values)),
            stores=tuple(Store(store.value, converted(store.target)) for store in self.stores),
            reach=convert(self.reach),
        )


def inputs_of(value: Value) -> tuple[int, ...]:
    if isinstance(value, Reduce):
        return value.inputs + value.positions
    if isinstance(value, Index | Lookup):
        return (*(n for n, _ in value.terms), *([] if value.guard is None else [value.guard]))
    return value.inputs if isinstance(value, Apply) else ()


def needed_by(
    program: Program, numbers: Iterable[int], known: Collection[object] = ()
) -> list[int]:
    """Return the values that `numbers` are made from, themselves included, down to the `known`."""
    needed = set()
    queue = list(numbers)
    for number in queue:
        if number not in needed and number not in known:
            needed.add(number)
            queue += inputs_of(program.values[number])
    return sorted(needed)


def axis_runs(program: Program) -> list[list[int]]:
    """Group the axes longer than 1 into runs that every access walks as one axis.

    Runs and their axes are outermost first, by the memory order of the array with most axes.
    """
    accesses = program.accesses()
    axes = [axis for axis, n in enumerate(program.shape) if n != 1]
    arrays = [access for access in accesses if access.slot is not None]
    lead = max(arrays, key=lambda a: sum(a.strides[axis] != 0 for axis in axes), default=None)
    # A scatter's own order is the best guess at its target's, which no access shows.
    if lead and not program.scatters:
        axes.sort(key=lambda axis: (lead.strides[axis] != 0, -abs(lead.strides[axis])))
    walks = [*accesses, *(x for x in program.values if isinstance(x, Index | Lookup))]
    runs: list[list[int]] = []
    for axis in axes:
        outer = runs[-1][-1] if runs else None
        if (
            outer is not None
            and (outer in program.reduced) == (axis in program.reduced)
            and all(a.strides[outer] == a.strides[axis] * program.shape[axis] for a in walks)
        ):
            runs[-1].append(axis)
        else:
            runs.append([axis])
    return runs


def merge_axes(program: Program, runs: list[list[int]]) -> Program:
    """Return the same program with one axis for each run, and at least one axis."""
    shape = [1] * len(runs)
    for number, run in enumerate(runs):
        for axis in run:
            shape[number] *= program.shape[axis]

    def merged(value: _V) -> _V:
        if not isinstance(value, Access | Index | Lookup):
            return value
        # A lone element is called contiguous, so that it shares the kernels of longer arrays.
        alone = (value.dtype.itemsize if isinstance(value, Access) else 0,)
        strides = tuple(value.strides[run[-1]] for run in runs) or alone
        return cast(_V, value._replace(strides=strides))

    return program._replace(
        shape=tuple(shape) or (1,),
        reduced=frozenset(n for n, run in enumerate(runs) if run[0] in program.reduced),
        values=tuple(map(merged, program.values)),
        stores=tuple(Store(store.value, merged(store.target)) for store in program.stores),
    )
