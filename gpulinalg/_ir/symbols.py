"""Integers that remember what is done with them, so that one plan serves every shape.

The planner and the code generator are ordinary code, run once on `Symbol`s in place of lengths,
strides and offsets. Arithmetic on a symbol is written to a `Tape`. So is each decision taken on one,
as a guard. The tape then gives a kernel's numbers for any other shapes that pass the same guards.

A comparison adds a guard, and so may cost another plan when a length crosses its bound. The
functions at the end of this file choose between numbers without one. They take plain ints too.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, cast

#: Gives the numbers for some sources, or None if they fail a guard.
Replay = Callable[[Sequence[object]], "tuple[int, ...] | None"]


class Tape:
    """Straight-line Python, with a variable for each symbol."""

    def __init__(self) -> None:
        #: For each expression in order, its symbol (None for a guard) and the symbols that it uses.
        self._lines: dict[str, tuple[Symbol | None, tuple[object, ...]]] = {}

    def symbol(self, text: str, value: int, *used: object) -> int:
        """Return the symbol for an expression of other symbols, or of the list ``sources``."""
        if text not in self._lines:
            self._lines[text] = Symbol(self, f"v{len(self._lines)}", value), used
        return cast(int, self._lines[text][0])

    def guard(self, text: str, outcome: bool, *used: object) -> bool:
        self._lines[f"if {'not ' * outcome}({text}): return None"] = None, used
        return outcome

    def replay(self, results: Sequence[int]) -> Replay:
        needed = {_name(x) for x in results}
        lines = [f"return ({''.join(f'{_name(x)},' for x in results)})"]
        for text, (symbol, used) in reversed(self._lines.items()):
            if symbol is None or symbol.name in needed:
                needed.update(map(_name, used))
                lines.append(text if symbol is None else f"{symbol.name} = {text}")
        namespace: dict[str, Replay] = {}
        exec("\n ".join(["def replay(sources):", *reversed(lines)]), namespace)
        return namespace["replay"]


def _name(number: object) -> str:
    return number.name if isinstance(number, Symbol) else f"({number})"


def value_of(number: int) -> int:
    """Return what a number is now, with no guard."""
    return number.value if isinstance(number, Symbol) else number


def _apply(text: str, function: Callable[..., int], *numbers: Any) -> int:
    value = function(*map(value_of, numbers))
    for number in numbers:
        if isinstance(number, Symbol):
            return number.tape.symbol(text.format(*map(_name, numbers)), value, *numbers)
    return value


def _comparison(sign: str, function: Callable[[int, int], bool]) -> Callable[..., bool]:
    def compare(self: Symbol, other: Any) -> bool:
        if not isinstance(other, Symbol | int | float):
            return cast(bool, NotImplemented)
        outcome = function(self.value, value_of(cast(int, other)))
        if other is self:
            return outcome
        return self.tape.guard(f"{self.name} {sign} {_name(other)}", outcome, self, other)

    return compare


def _arithmetic(sign: str, function: Callable[[int, int], int]) -> tuple[Callable[..., int], ...]:
    text = f"{{0}} {sign} {{1}}"
    return lambda a, b: _apply(text, function, a, b), lambda a, b: _apply(text, function, b, a)


class Symbol:
    """Stands where an int does. Using it as a real one, as in ``range(n)``, fixes its value."""

    __slots__ = ("name", "tape", "value")

    def __init__(self, tape: Tape, name: str, value: int) -> None:
        self.tape, self.name, self.value = tape, name, value

    def __add__(self, other: int) -> Any:
        if type(other) is int and not other:
            return self
        return _apply("{0} + {1}", operator.add, self, other)

    def __mul__(self, other: int) -> Any:
        if type(other) is int and other in (0, 1):
            return self if other else 0
        return _apply("{0} * {1}", operator.mul, self, other)

    __radd__, __rmul__ = __add__, __mul__
    __sub__, __rsub__ = _arithmetic("-", operator.sub)
    __floordiv__, __rfloordiv__ = _arithmetic("//", operator.floordiv)
    __mod__, __rmod__ = _arithmetic("%", operator.mod)
    __lshift__, __rlshift__ = _arithmetic("<<", operator.lshift)
    __eq__, __ne__ = _comparison("==", operator.eq), _comparison("!=", operator.ne)
    __lt__, __le__ = _comparison("<", operator.lt), _comparison("<=", operator.le)
    __gt__, __ge__ = _comparison(">", operator.gt), _comparison(">=", operator.ge)

    def __neg__(self) -> int:
        return _apply("-{0}", operator.neg, self)

    def __abs__(self) -> int:
        return _apply("abs({0})", abs, self)

    def bit_length(self) -> int:
        return _apply("{0}.bit_length()", int.bit_length, self)

    def __bool__(self) -> bool:
        return self.tape.guard(self.name, bool(self.value), self)

    def __index__(self) -> int:
        self.tape.guard(f"{self.name} == {self.value}", True, self)
        return self.value

    def __hash__(self) -> int:
        # Numbers that differ now are never compared, and so are not merged where they later agree.
        return hash(self.value)

    def __format__(self, spec: str) -> str:
        return format(operator.index(self), spec)

    def __str__(self) -> str:
        return format(self)


def least(*numbers: int) -> int:
    return reduce(lambda a, b: _apply("{0} if {0} < {1} else {1}", min, a, b), numbers)


def most(*numbers: int) -> int:
    return reduce(lambda a, b: _apply("{0} if {0} > {1} else {1}", max, a, b), numbers)


def if_above(a: int, b: int, then: int, otherwise: int) -> int:
    """Return ``then if a > b else otherwise``."""
    text = "{2} if {0} > {1} else {3}"
    return _apply(text, lambda a, b, x, y: x if a > b else y, a, b, then, otherwise)
