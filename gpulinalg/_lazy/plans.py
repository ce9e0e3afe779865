"""Finds or makes the plan for a trace. A plan serves all the shapes that pass its guards."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias

from .._backends import backend
from .._backends.base import Prepared, Runner
from .._counters import counters
from .._ir.layout import CACHE_SIZE, Layout
from .._ir.symbols import Replay, Tape, value_of
from . import policy
from .planner import Split, plan, separable_nodes
from .state import engine
from .terms import as_symbols, decode
from .trace import Trace

#: A kernel in the launch shape for one trace, then the numbers of the trace's items that it also
#: stores, and of those that it computes and does not store. A plain tuple is unpacked quickest.
Ready: TypeAlias = tuple[Runner, tuple[int, ...], tuple[int, ...]]


class _Kernel(NamedTuple):
    prepared: Prepared
    also_stored: tuple[int, ...]
    passing: tuple[int, ...]


class _Plan:
    def __init__(self, tape: Tape, outcome: _Kernel | Split) -> None:
        self._tape, self.outcome = tape, outcome
        self.numbers = () if isinstance(outcome, Split) else outcome.prepared.numbers

    @cached_property
    def replay(self) -> Replay:
        return self._tape.replay(self.numbers)

    def bind(self, numbers: Sequence[int]) -> Ready | Split:
        if isinstance(self.outcome, Split):
            return self.outcome
        prepared, also_stored, passing = self.outcome
        return prepared.bind(numbers), also_stored, passing


def _new_plan(trace: Trace, sources: list[Layout | int]) -> _Plan:
    tape = Tape()
    expression = decode(trace, as_symbols(tape, sources))
    counters.plans += 1
    planned = plan(expression)
    if isinstance(planned, Split):
        return _Plan(tape, planned)
    prepared = backend().prepare(planned.program, planned.rolled)
    nodes = separable_nodes(expression)
    passing = tuple(term.number for term in nodes if term.number not in planned.also_stored)
    return _Plan(tape, _Kernel(prepared, planned.also_stored, passing))


def find(trace: Trace) -> Ready | Split:
    key, sources = trace.split()
    for known in engine.plans.get(key, ()):
        if (numbers := known.replay(sources)) is not None:
            return known.bind(numbers)  # type: ignore[no-any-return]
    made = _new_plan(trace, sources)
    if len(engine.plans) >= CACHE_SIZE // 4:
        engine.plans.clear()
    engine.plans[key] = [made, *engine.plans.get(key, ())][: policy.MAX_PLANS]
    return made.bind([value_of(number) for number in made.numbers])
