"""Runs a function of lazy calls on stand-ins, and from then on only repeats the nodes that it made."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import Any

import numpy as np

from ..._backends.base import lock
from ..._backends.block import Block
from ..._callers import warned
from ..._errstate import float_errors
from ..._ir.layout import Layout
from ..._ir.reductions import Reduction
from ..._lazy.graph import nodes_below
from ..._lazy.node import Handle, Node, View, new_handle, node_of, owner_of
from ..._lazy.record import admit, leave_pending, operand_at
from ..._lazy.siblings import await_siblings
from ..._lazy.state import engine
from ..._lazy.submit import store
from ..._settings import is_lazy
from .results import array_type, new_on_block

# The calls of one function that are remembered.
_MAX_CALLS = 1024
_PLAIN = frozenset([type(None), bool, int, str, type, type(np._NoValue)])
_SEEN, _NOT_LAZY = "seen once", "not lazy"


class Constant:
    """An object that never changes, and so may be among a template's arguments."""


_REAL, _HASHED = (float, np.floating), (Constant, Reduction, np.dtype, np.integer, np.bool_)


class _Call:
    """One node to repeat. Each of its `places` is that of an operand among those made, or None."""

    __slots__ = ("node", "places")

    def __init__(self, node: Node, places: list[int | None]) -> None:
        self.node, self.places = node, places


class _Template:
    """A function's nodes, over stand-ins for its arrays."""

    def __init__(self, result: Handle, nodes: list[Node], arguments: list[Node]) -> None:
        #: Each use of an argument: its number, a layout and an offset.
        self._uses: list[tuple[int, Layout, int]] = []
        #: The arguments that must be in memory, and why.
        self._stored = [
            (number, engine.to_store[x])
            for number, x in enumerate(arguments)
            if x in engine.to_store
        ]
        self._why_stored = engine.to_store.get(result._contents)
        self._layout = owner_of(result)._known
        self._view = None if result._base is None else (result._known, result._offset)
        places: dict[object, int] = {}
        for x in [x for node in nodes for x in node.operands]:
            if node_of(x) in arguments:
                use = arguments.index(node_of(x)), x.layout, x.offset if type(x) is View else 0  # type: ignore[arg-type]
                self._uses += [use] * (use not in self._uses)
                places[x] = self._uses.index(use)
        #: Each after its operands. Places count the uses, and then these.
        self._calls: list[_Call] = []
        for number, node in enumerate(nodes, len(self._uses)):
            own = [
                None if node_of(x) is None else places.get(x, places.get(node_of(x)))
                for x in node.operands
            ]
            self._calls.append(_Call(node, own))
            places[node] = number

    def _operands(self, arrays: list[Handle]) -> list[Any]:
        found = []
        for number, layout, offset in self._uses:
            array: Handle = arrays[number]
            found.append(operand_at(owner_of(array), layout, array._offset + offset))
        return found

    def _operand(self, original: object, place: int | None, made: list[Any]) -> object:
        if place is None:
            return original
        if type(original) is View and place >= len(self._uses):
            view: View = original
            return View(made[place], view.layout, view.offset)
        return made[place]

    def repeat(self, arrays: list[Handle]) -> Handle:
        for number, why in self._stored:
            store(arrays[number], why)
        batch = engine.batch
        made = self._operands(arrays)
        if batch != engine.batch:  # writes have run, since the first operands were found
            made = self._operands(arrays)
        result: Handle = new_handle(array_type(), self._layout, None, 0)
        call: _Call
        for call in self._calls:
            model: Node = call.node
            operands = []
            for at in range(len(call.places)):
                operands.append(self._operand(model.operands[at], call.places[at], made))
            holder = result if call is self._calls[-1] else None
            node = Node(model.layout, model.step, tuple(operands), holder)
            node.uses, node.facts = model.uses, model.facts and model.facts.copy()
            made.append(node)
        result._node = node
        seen: list[tuple[Node, Layout, int]] = []
        # Only now that every operand has its reader may anything be computed.
        for node in made[len(self._uses) :]:
            if node.address is None:
                admit(node, seen)
                if node is result._node:
                    leave_pending(node)
                elif node.step.long and node.address is None:
                    await_siblings(node)
        if self._why_stored is not None:
            store(result, self._why_stored)
        if self._view is None:
            return result
        return new_handle(array_type(), self._view[0], result, self._view[1])


def _describe(items: Iterable[Any], key: list[Any], arrays: list[Handle]) -> bool:
    """Add arguments to a key and their arrays to a list. Return whether a template may take them."""
    for item in items:
        kind = type(item)
        if kind is array_type():
            array: Handle = item
            if array._known is None or owner_of(array)._node.shared:
                return False
            key.append(array._known)
            arrays.append(array)
            continue
        key.append(kind)
        if kind in _PLAIN or isinstance(item, _HASHED):
            key.append(item)
        elif kind is tuple or kind is list:
            key.append(len(item))
            if len(item) > 16 or not _describe(item, key, arrays):
                return False
        elif isinstance(item, _REAL):
            key.append(item or str(item))  # the sign of a zero counts
        else:
            return False
    return True


def _with_stand_ins(item: Any, arguments: list[Node]) -> Any:
    if isinstance(item, Handle):
        array = new_on_block(item._layout, Block(0, 0))
        arguments.append(array._contents)
        return array
    if type(item) is tuple or type(item) is list:
        return type(item)([_with_stand_ins(x, arguments) for x in item])
    return item


def _traced(function: Callable[..., Any], args: Any, kwargs: Any) -> _Template | str:
    arguments: list[Node] = []
    try:
        engine.is_tracing, engine.to_store = True, {}
        args, values = _with_stand_ins((args, list(kwargs.values())), arguments)
        result = float_errors("raise").run(
            function, *args, **dict(zip(kwargs, values, strict=True))
        )
    except Exception:  # it has run before on such arguments, so it warns or needs memory or values
        return _NOT_LAZY
    finally:
        engine.is_tracing = False
    if type(result) is not array_type() or result._unsized or result._contents.address is not None:
        return _NOT_LAZY
    below = [x for x in nodes_below(result._contents) if x not in arguments]
    if any([x.address is not None or (x in engine.to_store and x is not below[0]) for x in below]):
        return _NOT_LAZY
    return _Template(result, sorted(below, key=attrgetter("depth")), arguments)


class Tracer:
    """Calls a function, or repeats the template that it has for such arguments."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._known: dict[tuple[Any, ...], Any] = {}

    def call(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        parts: list[Any] = []
        arrays: list[Handle] = []
        is_plain = _describe(args, parts, arrays)
        if kwargs:
            parts += kwargs
            is_plain = is_plain and _describe(kwargs.values(), parts, arrays)
        if not (is_plain and is_lazy()):
            return self._function(*args, **kwargs)
        found = self._known.get(key := tuple(parts))
        if found is None:
            warnings = warned.count
            result = self._function(*args, **kwargs)
            if len(self._known) >= _MAX_CALLS:
                self._known.clear()
            if warned.count == warnings:
                self._known[key] = _SEEN
            return result
        if found is not _NOT_LAZY:
            with lock:
                if found is _SEEN and not engine.is_tracing:
                    found = self._known[key] = _traced(self._function, args, kwargs)
                if type(found) is _Template and not engine.is_tracing:
                    return found.repeat(arrays)
        return self._function(*args, **kwargs)
