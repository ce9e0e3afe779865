"""Runs a function of many lazy calls once, and then only repeats the nodes that it made."""

from __future__ import annotations

import functools
from collections.abc import Callable
from operator import attrgetter
from typing import Any, ParamSpec

from ..._backends.base import lock
from ..._backends.block import Block
from ..._ir.layout import CACHE_SIZE, Layout
from ..._lazy.graph import nodes_below
from ..._lazy.node import Handle, Node, View, node_of, owner_of
from ..._lazy.record import operand_at, record
from ..._lazy.state import engine
from .array import Array
from .results import array_type, new_on_block

P = ParamSpec("P")


class _Template:
    """A function's nodes, over stand-ins for its arrays."""

    def __init__(self, result: Node, arguments: list[Node]) -> None:
        #: Each use of an argument: its number, a layout and an offset.
        self._uses: list[tuple[int, Layout, int]] = []
        #: Each node after its operands, and where those are among the uses and then the nodes.
        self._calls: list[tuple[Node, list[int | None]]] = []
        nodes = [x for x in nodes_below(result) if x.address is None]
        nodes.sort(key=attrgetter("depth"))
        places: dict[object, int] = {}
        for x in [x for node in nodes for x in node.operands]:
            if node_of(x) in arguments:
                use = arguments.index(node_of(x)), x.layout, x.offset if type(x) is View else 0  # type: ignore[arg-type]
                self._uses += [use] * (use not in self._uses)
                places[x] = self._uses.index(use)
        for number, node in enumerate(nodes, len(self._uses)):
            own = [
                None if node_of(x) is None else places.get(x, places.get(node_of(x)))
                for x in node.operands
            ]
            self._calls.append((node, own))
            places[node] = number

    def _operands(self, arrays: list[Handle]) -> list[Any]:
        found = []
        for number, layout, offset in self._uses:
            array: Handle = arrays[number]
            found.append(operand_at(owner_of(array), layout, array._offset + offset))
        return found

    def repeat(self, arrays: list[Handle]) -> Array:
        batch = engine.batch
        made = self._operands(arrays)
        if batch != engine.batch:  # writes have run, since the first operands were found
            made = self._operands(arrays)
        uses = len(made)
        node: Node
        for node, places in self._calls:
            operands = list(node.operands)
            for at, place in enumerate(places):
                if place is not None:
                    x = operands[at]
                    is_view = place >= uses and type(x) is View
                    operands[at] = View(made[place], x.layout, x.offset) if is_view else made[place]
            if len(made) + 1 < uses + len(self._calls):
                made.append(Node(node.layout, node.step, tuple(operands), None))
        return record(array_type(), node.step, node.layout, tuple(operands))


def template(function: Callable[P, Array]) -> Callable[P, Array]:
    """Run `function` once for each set of layouts and other (hashable) arguments, and reuse that.

    It may only make views and lazy calls, and must return a new array. An argument that it indexes
    with `gather` must be stored already.
    """

    @functools.lru_cache(CACHE_SIZE // 8)
    def traced(*key: Any) -> _Template | None:
        args = [new_on_block(x, Block(0, 0)) if isinstance(x, Layout) else x for x in key]
        arguments = [x._contents for x in args if isinstance(x, Handle)]
        was_tracing = engine.is_tracing
        try:
            engine.is_tracing = True
            result = function(*args)  # type: ignore[call-arg, arg-type]
        finally:
            engine.is_tracing = was_tracing
        node = result._contents
        is_new = node.address is None and result._layout is node.layout and result._base is None
        return _Template(node, arguments) if is_new else None

    @functools.wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> Array:
        arrays = [x for x in args if isinstance(x, Handle)]
        with lock:
            known = traced(*[x._layout if isinstance(x, Handle) else x for x in args])
            if known is None or any([x._contents.shared for x in arrays]):
                return function(*args, **kwargs)
            return known.repeat(arrays)

    return call
