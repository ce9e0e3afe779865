"""Ufuncs: broadcasting, promotion, ``out`` and ``where`` for every row of the op table."""

from __future__ import annotations

import inspect
import math
from functools import lru_cache
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from ..._ir import ops
from ..._ir.dtypes import BOOL, FLOAT64, NUMBERS, DType, device_dtype
from ..._ir.layout import (
    CACHE_SIZE,
    broadcast_shapes,
    broadcasts_to,
    dense,
    order_letter,
    result_axes,
)
from ..._ir.reductions import ANY
from ..array.array import Array, Container
from ..array.casts import warn_if_discarding
from ..array.results import Call, bind, new_result, write_call
from ..exchange.inputs import PYTHON_NUMBERS, as_operand
from .masked import all_values, common_mask, masked_part, on_all_values
from .outputs import as_mask, deliver, deliver_together, single_out
from .reduce import reduce
from .shortcuts import NO_INPUT, Shortcut, Shortcuts, call_ufunc

if TYPE_CHECKING:
    from ...numpy import _ufunc_methods as ufunc_methods

_COMPARISONS = (np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal)
_SIMPLE_POWERS: dict[Any, np.ufunc] = {2: np.square, 0.5: np.sqrt, -1: np.reciprocal}


def kind_of(operand: Any) -> Any:
    """Return what promotion goes by: a dtype, or a Python number's type."""
    return type(operand) if type(operand) in PYTHON_NUMBERS else operand.dtype


@lru_cache(CACHE_SIZE)
def loop_dtypes(
    ufunc: np.ufunc, kinds: tuple[Any, ...], signature: Any, casting: Any
) -> tuple[DType, ...]:
    """Ask NumPy for the dtypes that it would compute in, inputs then outputs."""
    extra = {} if signature is None else {"signature": signature}
    loop = ufunc.resolve_dtypes(kinds, casting=casting, **extra)
    return tuple(map(device_dtype, loop))


def _plain_range(dtype: DType) -> tuple[float, float]:
    if dtype.kind in "iu":
        return int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
    largest = float(np.finfo(dtype).max) if dtype.kind == "f" else 1
    return -largest, largest


class Ufunc:
    """An elementwise function with the signature and promotion rules of its NumPy twin."""

    def __init__(self, twin: np.ufunc, row: tuple[ops.Op, ...], library: str = "numpy") -> None:
        self._twin = twin
        self._ops = row
        self.__name__ = twin.__name__
        self.__module__ = f"gpulinalg.{library}"  # where pickle finds it
        self.__doc__ = _docstring(twin, library)
        self.nin, self.nout, self.nargs, self.identity = (
            twin.nin,
            twin.nout,
            twin.nargs,
            twin.identity,
        )
        #: Calls seen before that had no keywords.
        self._shortcuts = Shortcuts()

    def __repr__(self) -> str:
        return f"<gpulinalg ufunc {self.__name__!r}>"

    @property
    def __signature__(self) -> inspect.Signature:
        """What ``help`` and editors show, in place of the fast path's ``*args, **kwargs``."""
        names = ["x"] if self.nin == 1 else [f"x{n + 1}" for n in range(self.nin)]
        inputs = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_ONLY) for name in names]
        _, out, *keywords = (
            parameter.replace(annotation=parameter.empty)
            for parameter in inspect.signature(self._call).parameters.values()
        )
        return inspect.Signature([*inputs, out.replace(kind=out.POSITIONAL_OR_KEYWORD), *keywords])

    def __reduce__(self) -> str:
        return self.__name__

    __call__ = call_ufunc

    def _call(
        self,
        *args: Any,
        out: Any = None,
        where: Any = True,
        casting: Any = "same_kind",
        order: Any = "K",
        dtype: Any = None,
        subok: bool = True,
        signature: Any = None,
    ) -> Any:
        if out is ...:  # asks for arrays where there would be scalars
            result = self._call(
                *args, where=where, casting=casting, order=order, dtype=dtype, signature=signature
            )
            return result[...] if self.nout == 1 else tuple(x[...] for x in result)
        is_usual = dtype is None and signature is None and (order, casting) == ("K", "same_kind")
        for x in args:
            if isinstance(x, Container):
                named = {"casting": casting, "order": order, "dtype": dtype, "signature": signature}
                named |= {"out": out, "where": where}
                return x._apply(
                    self, args, {} if is_usual and where is True and out is None else named
                )
        if is_usual and where is True and (masked := self._on_masked(args, out)) is not None:
            return masked
        outs = self._outs(args, out)
        inputs = [as_operand(x) for x in args[: self.nin]]
        if self.nin == 1 and type(inputs[0]) is int:  # alone, it has nothing to be weak against
            inputs = [as_operand(np.asarray(inputs[0]))]
        mask = None if where is True else as_mask(where)
        order = order_letter(order, "K")
        if dtype is not None:
            if signature is not None:
                raise TypeError("cannot specify both 'signature' and 'dtype'")
            signature = (None,) * self.nin + (device_dtype(dtype),) * self.nout
        if self._twin in _COMPARISONS:
            inputs = _comparable(inputs)
        kinds = (*map(kind_of, inputs), *(None if x is None else x.dtype for x in outs))
        loop = loop_dtypes(self._twin, kinds, signature, casting)
        dtypes, results = loop[: self.nin], loop[self.nin :]
        if dtypes[0].kind not in self._ops[0].templates:  # a later NumPy may add loops
            raise TypeError(f"{self.__name__} has no device version for {dtypes[0]}")
        for source, target in zip(
            (*kinds[: self.nin], *results), (*dtypes, *kinds[self.nin :]), strict=True
        ):
            if isinstance(source, np.dtype) and target is not None:
                warn_if_discarding(source, target)

        own_ops = self._ops
        if self._twin is np.power:
            own_ops, inputs, dtypes = _power(inputs, dtypes, mask)
        plain = mask is None and all(x is None for x in outs)
        layouts = results if plain else _result_layouts(inputs, mask, outs, results, order)
        calls = [bind(op, inputs, dtypes, x, order) for op, x in zip(own_ops, layouts, strict=True)]
        if self.nout == 1 and mask is None:
            if is_usual and (outs[0] is None or outs[0].dtype == results[0]):
                self._remember(args[: self.nin], inputs, calls[0])
            if isinstance(outs[0], Array):
                write_call(outs[0], calls[0])
                return outs[0]
        # Every output is recorded before any is written, since one may overwrite an input.
        values = [new_result(*call) for call in calls]
        if self.nout == 1:
            return deliver(values[0], outs[0], mask)
        return deliver_together(values, outs, mask)

    if TYPE_CHECKING:  # `gpulinalg._methods` adds these
        reduce = ufunc_methods.reduce
        accumulate = ufunc_methods.accumulate
        reduceat = ufunc_methods.reduceat
        outer = ufunc_methods.outer
        at = ufunc_methods.at

    def _outs(self, args: tuple[Any, ...], out: Any) -> list[Any]:
        if not self.nin <= len(args) <= self.nargs:
            raise TypeError(
                f"{self.__name__}() takes from {self.nin} to {self.nargs} positional arguments "
                f"but {len(args)} were given"
            )
        outs = args[self.nin :]
        if outs and out is not None:
            raise TypeError("cannot specify 'out' as both a positional and keyword argument")
        if type(out) is tuple:
            if len(out) != self.nout:
                raise ValueError("The 'out' tuple must have exactly one entry per ufunc output")
            outs = out
        elif out is not None:
            if self.nout > 1:
                raise TypeError("'out' must be a tuple of arrays")
            outs = (out,)
        return [single_out(x) for x in outs] + [None] * (self.nout - len(outs))

    def _remember(self, given: tuple[Any, ...], inputs: list[Any], call: Call) -> None:
        """Let the next call on these dtypes skip all the checks that cannot come out differently."""
        step = call.step
        if len(step.dtypes) != len(given):
            return
        key: list[Any] = []
        low, high = -math.inf, math.inf
        for original, operand, dtype in zip(given, inputs, step.dtypes, strict=True):
            if isinstance(original, Array):
                key.append(original.dtype)
            elif original is operand or isinstance(original, bool | np.number | np.bool_):
                key.append(type(original))
                bounds = _plain_range(dtype)
                low, high = max(low, bounds[0]), min(high, bounds[1])
            else:
                return
        if self._twin is np.power and step.dtypes[0].kind != "c":
            # What it does depends on the exponent, so the range stops short of the special ones.
            exponent = inputs[-1]
            if step.dtypes[0].kind != "f":
                return
            if not isinstance(exponent, Array):
                if exponent != exponent:
                    return
                below = max((x for x in _SIMPLE_POWERS if x < exponent), default=-math.inf)
                above = min((x for x in _SIMPLE_POWERS if x > exponent), default=math.inf)
                low = max(low, math.nextafter(below, above))
                high = min(high, math.nextafter(above, below))
        key += [type(NO_INPUT)] * (self.nin == 1)
        self._shortcuts.add(tuple(key), Shortcut(step, call.layout.dtype, low, high))

    def _on_masked(self, args: tuple[Any, ...], out: Any) -> Array | None:
        """Do a call on ``x[m]`` without finding its length, if no element could raise an error."""
        masked = common_mask(args)
        if masked is None or type(self) is not Ufunc or (len(args), self.nout) != (self.nin, 1):
            return None
        may_raise = self._twin is np.power and not (isinstance(args[-1], int) and args[-1] >= 0)
        if may_raise and all(np.dtype(kind_of(as_operand(x))).kind in "biu" for x in args):
            return None
        if out is None:
            return on_all_values(masked, self, args)
        if masked_part(out) is None or common_mask((*args, out)) is None:
            return None
        *inputs, target = all_values((*args, out))
        self(*inputs, out=target)
        return cast(Array, out)


def _comparable(inputs: list[Any]) -> list[Any]:
    """NumPy compares a Python int by value, however far it is outside the other's range."""
    if all(type(x) is int for x in inputs):
        return [np.int8((inputs[0] > inputs[1]) - (inputs[0] < inputs[1])), np.int8(0)]
    for place, (number, other) in enumerate([inputs, inputs[::-1]]):
        if type(number) is int and type(other) not in PYTHON_NUMBERS and other.dtype.kind in "iu":
            low, high = _plain_range(other.dtype)
            if not low <= number <= high:
                inputs[place] = FLOAT64.type(math.inf if number > 0 else -math.inf)
    return inputs


def _power(
    inputs: list[Any], dtypes: tuple[DType, ...], mask: Array | None
) -> tuple[tuple[ops.Op, ...], list[Any], tuple[DType, ...]]:
    """Refuse a negative integer exponent, and turn the simplest real powers into cheaper ops."""
    base, exponent = inputs
    if dtypes[1].kind == "i" and np.dtype(kind_of(exponent)).kind not in "bu":
        shape = broadcast_shapes(*(x.shape for x in inputs if isinstance(x, Array)))
        negative = exponent < 0 if mask is None else mask & (exponent < 0)
        if isinstance(negative, Array):
            negative = reduce(ANY, negative, BOOL, tuple(range(negative.ndim)), False)
        if all(shape) and negative:
            raise ValueError("Integers to negative integer powers are not allowed.")
    if dtypes[0].char in "fd" and not isinstance(exponent, Array) and exponent in _SIMPLE_POWERS:
        return ops.TABLE[_SIMPLE_POWERS[exponent]], [base], dtypes[:1]
    return ops.TABLE[np.power], inputs, dtypes


def _result_layouts(
    inputs: list[Any], mask: Array | None, outs: list[Any], dtypes: tuple[DType, ...], order: str
) -> list[Any]:
    """Check the shapes. Return a dtype for each given output, and a layout for each new one."""
    arrays = [x._layout for x in (*inputs, mask) if isinstance(x, Array)]
    given = [x for x in outs if x is not None]
    shape = broadcast_shapes(*(x.shape for x in (*arrays, *given)))
    for out in given:
        if not broadcasts_to(shape, out.shape):
            raise ValueError(
                f"non-broadcastable output operand with shape {out.shape} "
                f"doesn't match the broadcast shape {shape}"
            )
    return [
        dense(shape, dtype, result_axes(shape, arrays, order), True) if out is None else dtype
        for out, dtype in zip(outs, dtypes, strict=True)
    ]


def _docstring(twin: np.ufunc, library: str) -> str:
    name = twin.__name__
    inputs = "x" if twin.nin == 1 else ", ".join(f"x{n + 1}" for n in range(twin.nin))
    loops = {types.split("->")[0][0] for types in twin.types}
    names = ", ".join(dtype.name for dtype in NUMBERS if dtype.char in loops)
    return (
        f"{name}({inputs}, /, out=None, *, where=True, casting='same_kind', order='K', dtype=None)\n\n"
        f"``{library}.{name}`` on the device, element by element.\n\n"
        f"Parameters\n----------\n{inputs} : array_like\n"
        f"    Broadcast and promoted as in NumPy, then computed in one of: {names}.\n"
        "out : Array or numpy.ndarray, optional\n    Receives the result. It may overlap the inputs.\n"
        "where : array_like of bool, optional\n    Elements of `out` where this is False are kept.\n"
    )


#: Ours for each ufunc of NumPy. A library above it adds its own on import.
UFUNCS = {twin: Ufunc(twin, row) for twin, row in ops.TABLE.items()}
