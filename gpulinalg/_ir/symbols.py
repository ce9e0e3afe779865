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
from typing import Any

#: Gives the numbers for some sources, or None if they fail a guard.
Replay = Callable[[Sequence[object]], "tuple[int, ...] | None"]


class Tape:
    """Straight-line Python, with a variable for each symbol."""

    def __init__(self) -> None:
        #: For each expression in order, its symbol (None for a guard) and the symbols that it uses.
        self._lines: dict[str, tuple[Symbol | None, tuple[object, ...]]] = {}

    def symbol(self, text: str, value: int, used: tuple[object, ...] = ()) -> int:
        """Return the symbol for an expression of other symbols, or of the list ``sources``."""
        line = self._lines.get(text)
        if line is None:
            line = self._lines[text] = Symbol(self, f"v{len(self._lines)}", value), used
        return line[0]  # type: ignore[return-value]

    def guard(self, text: str, outcome: bool, used: tuple[object, ...] = ()) -> bool:
        self._lines[f"if not ({text}): return None" if outcome else f"if {text}: return None"] = (
            None,
            used,
        )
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
    if type(number) is Symbol:
        symbol: Symbol = number
        return symbol.name
    return f"({number})"


def value_of(number: Any) -> int:
    """Return what a number is now, with no guard."""
    if type(number) is Symbol:
        symbol: Symbol = number
        return symbol.value
    return number  # type: ignore[no-any-return]


def _result(text: str, value: int, numbers: tuple[Any, ...]) -> int:
    for number in numbers:
        if type(number) is Symbol:
            symbol: Symbol = number
            return symbol.tape.symbol(text, value, numbers)
    return value


def _arithmetic(a: Any, sign: str, function: Callable[[int, int], int], b: Any) -> int:
    return _result(f"{_name(a)} {sign} {_name(b)}", function(value_of(a), value_of(b)), (a, b))


def _compare(a: Symbol, sign: str, function: Callable[[int, int], bool], b: Any) -> bool:
    if not isinstance(b, (Symbol, int, float)):
        return NotImplemented  # type: ignore[no-any-return]
    outcome = function(a.value, value_of(b))
    return outcome if b is a else a.tape.guard(f"{a.name} {sign} {_name(b)}", outcome, (a, b))


class Symbol:
    """Stands where an int does. Using it as a real one, as in ``range(n)``, fixes its value."""

    __slots__ = ("name", "tape", "value")

    def __init__(self, tape: Tape, name: str, value: int) -> None:
        self.tape, self.name, self.value = tape, name, value

    def __add__(self, other: int) -> Any:
        if type(other) is int and not other:
            return self
        return _arithmetic(self, "+", operator.add, other)

    def __radd__(self, other: int) -> Any:
        return self + other

    def __mul__(self, other: int) -> Any:
        if type(other) is int and other in (0, 1):
            return self if other else 0
        return _arithmetic(self, "*", operator.mul, other)

    def __rmul__(self, other: int) -> Any:
        return self * other

    def __sub__(self, other: int) -> int:
        return _arithmetic(self, "-", operator.sub, other)

    def __rsub__(self, other: int) -> int:
        return _arithmetic(other, "-", operator.sub, self)

    def __floordiv__(self, other: int) -> int:
        return _arithmetic(self, "//", operator.floordiv, other)

    def __rfloordiv__(self, other: int) -> int:
        return _arithmetic(other, "//", operator.floordiv, self)

    def __mod__(self, other: int) -> int:
        return _arithmetic(self, "%", operator.mod, other)

    def __rmod__(self, other: int) -> int:
        return _arithmetic(other, "%", operator.mod, self)

    def __lshift__(self, other: int) -> int:
        return _arithmetic(self, "<<", operator.lshift, other)

    def __rlshift__(self, other: int) -> int:
        return _arithmetic(other, "<<", operator.lshift, self)

    def __eq__(self, other: Any) -> bool:
        return _compare(self, "==", operator.eq, other)

    def __ne__(self, other: Any) -> bool:
        return _compare(self, "!=", operator.ne, other)

    def __lt__(self, other: Any) -> bool:
        return _compare(self, "<", operator.lt, other)

    def __le__(self, other: Any) -> bool:
        return _compare(self, "<=", operator.le, other)

    def __gt__(self, other: Any) -> bool:
        return _compare(self, ">", operator.gt, other)

    def __ge__(self, other: Any) -> bool:
        return _compare(self, ">=", operator.ge, other)

    def __neg__(self) -> int:
        return self.tape.symbol(f"-{self.name}", -self.value, (self,))

    def __abs__(self) -> int:
        return self.tape.symbol(f"abs({self.name})", abs(self.value), (self,))

    def bit_length(self) -> int:
        return self.tape.symbol(f"{self.name}.bit_length()", self.value.bit_length(), (self,))

    def __bool__(self) -> bool:
        return self.tape.guard(self.name, bool(self.value), (self,))

    def __index__(self) -> int:
        self.tape.guard(f"{self.name} == {self.value}", True, (self,))
        return self.value

    def __hash__(self) -> int:
        # Numbers that differ now are never compared, and so are not merged where they later agree.
        return hash(self.value)

    def __format__(self, spec: str) -> str:
        return format(operator.index(self), spec)

    def __str__(self) -> str:
        return format(self)


def least(*numbers: int) -> int:
    return reduce(lambda a, b: if_above(b, a, a, b), numbers)


def most(*numbers: int) -> int:
    return reduce(lambda a, b: if_above(a, b, a, b), numbers)


def if_above(a: int, b: int, then: int, otherwise: int) -> int:
    """Return ``then if a > b else otherwise``."""
    text = f"{_name(then)} if {_name(a)} > {_name(b)} else {_name(otherwise)}"
    value = value_of(then if value_of(a) > value_of(b) else otherwise)
    return _result(text, value, (a, b, then, otherwise))
