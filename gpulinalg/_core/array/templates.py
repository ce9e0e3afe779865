"""Runs a function of many lazy calls once, and then only repeats the nodes that it made."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, ParamSpec

from ..._backends.base import lock
from ..._backends.block import Block
from ..._ir.layout import CACHE_SIZE, Layout
from ..._lazy.graph import nodes_below
from ..._lazy.node import Handle, Node, View, new_handle, owner_of
from ..._lazy.record import operand_of, record
from ..._lazy.state import engine
from .array import Array
from .results import array_type, new_on_block

P = ParamSpec("P")


class _Template:
    """A function's nodes, over stand-ins for its arrays."""

    def __init__(self, result: Node, arguments: list[Node]) -> None:
        nodes = nodes_below(result)
        #: The pending nodes, each after its operands.
        self._nodes = sorted([x for x in nodes if x.address is None], key=lambda x: x.depth)
        #: Each use of an argument: the operand, the argument's number, a layout and an offset.
        self._uses: list[tuple[Any, int, Layout, int]] = [
            (x, arguments.index(node), x.layout, 0 if x is node else x.offset)
            for reader in self._nodes
            for x in reader.operands
            if (node := x.node if type(x) is View else x) in arguments
        ]

    def _operands(self, arrays: list[Handle]) -> dict[Any, Any]:
        return {
            operand: operand_of(
                new_handle(Handle, layout, owner_of(arrays[n]), arrays[n]._offset + at)
            )
            for operand, n, layout, at in self._uses
        }

    def repeat(self, arrays: list[Handle]) -> Array:
        batch = engine.batch
        twins = self._operands(arrays)
        if batch != engine.batch:  # writes have run, since the first operands were found
            twins = self._operands(arrays)
        node: Node
        for node in self._nodes:
            operands = []
            for x in node.operands:
                if type(x) is View and x not in twins:
                    x = View(twins[x.node], x.layout, x.offset)
                elif type(x) is View or type(x) is Node:
                    x = twins[x]
                operands.append(x)
            if node is self._nodes[-1]:
                break
            twins[node] = Node(node.layout, node.step, tuple(operands), None)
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
