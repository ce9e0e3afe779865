"""Plans a pending node's kernels without running them."""

from __future__ import annotations

import html
from dataclasses import dataclass
from typing import Any

from .._backends import backend
from .._backends.base import lock
from .._ir.layout import Layout, Shape
from .._markup import FAINT, LINE, MONO, note, tag, text
from .node import Handle, Node, View, is_waiting_write, node_of, owner_of
from .planner import Split, plan
from .state import engine
from .terms import decode
from .trace import Trace


@dataclass(frozen=True)
class KernelPlan:
    """One launch: the ops fused in it, the shape that it stores and why, and its CUDA source."""

    ops: tuple[str, ...]
    shape: Shape
    reason: str
    source: str
    #: Why each input that was once pending has already been stored.
    earlier: tuple[str, ...]


@dataclass(frozen=True)
class Explanation:
    """The kernels in the order that they would run. Printing it leaves out their source."""

    kernels: tuple[KernelPlan, ...]

    def __repr__(self) -> str:
        lines = []
        for number, kernel in enumerate(self.kernels, 1):
            lines.append(f"kernel {number}: {', '.join(kernel.ops)} -> {kernel.shape}")
            lines += [f"  an input was stored earlier because {why}" for why in kernel.earlier]
            lines.append(f"  stored because {kernel.reason}")
        return "\n".join(lines) or "no kernels: the array is already computed"

    def _repr_html_(self) -> str:
        parts = []
        for number, kernel in enumerate(self.kernels, 1):
            ops = tag("span", text(f"{', '.join(kernel.ops)} → {kernel.shape}", None), MONO)
            reasons = [f"An input was stored earlier because {why}." for why in kernel.earlier]
            reasons.append(f"Stored because {kernel.reason}.")
            source = tag(
                "pre", html.escape(kernel.source), "max-height:24em;overflow:auto;margin:0"
            )
            fold = tag("summary", "CUDA source", f"cursor:pointer;font-size:90%;{FAINT}") + source
            content = f"<b>Kernel {number}</b>&ensp;{ops}"
            content += note(text(" ".join(reasons), None)) + tag("details", fold)
            parts.append(tag("div", content, f"border-left:{LINE};padding-left:8px;margin:4px 0"))
        return tag("div", "".join(parts) or "No kernels: the array is already computed.")

    @property
    def source(self) -> str:
        return "\n".join(kernel.source for kernel in self.kernels)


def _rehearsal_copy(item: Any, copies: dict[Node, Node]) -> Any:
    """Copy an expression, so that its nodes can be marked as stored."""
    if isinstance(item, View):
        return View(_rehearsal_copy(item.node, copies), item.layout, item.offset)
    if not isinstance(item, Node):
        return item
    if item not in copies:
        operands = tuple(_rehearsal_copy(x, copies) for x in item.operands)
        copies[item] = twin = Node(item.layout, item.step, operands, item.holder())
        twin.address, twin.why, twin.uses = item.address, item.why, item.uses
    return copies[item]


def _rehearse(roots: list[tuple[Node, Layout]], reason: str, kernels: list[KernelPlan]) -> None:
    from .._codegen import generate  # which the CPU backend otherwise never imports

    while True:
        trace = Trace(0, False)
        for root in roots:
            trace.add(*root)
        trace.finish()
        expression = decode(trace, trace.split()[1])
        planned = plan(expression)
        if not isinstance(planned, Split):
            break
        first = trace.items[planned.number]
        _rehearse([(first, first.layout)], planned.reason, kernels)
    terms = expression.terms[::-1]
    ops = tuple(term.step.op.name for term in terms if term.step)
    inputs = [x for x in map(node_of, trace.items) if x is not None and x.address is not None]
    earlier = tuple(dict.fromkeys(node.why for node in inputs if node.why))
    source = generate(planned.program, backend().resident_threads).source
    kernels.append(KernelPlan(ops, roots[0][1].shape, reason, source, earlier))
    for node in (*(root for root, _ in roots), *(trace.items[n] for n in planned.also_stored)):
        node.address, node.why = 0, ""
    for term in expression.terms:
        if term.step:
            trace.items[term.number].uses += 1


def explain(array: Handle) -> Explanation:
    kernels: list[KernelPlan] = []
    copies: dict[Node, Node] = {}
    with lock:
        node = array._contents
        if owner_of(array)._writes or node.batch == engine.batch:
            writes = [
                x for reference in engine.writes if (x := reference()) and is_waiting_write(x)
            ]
            if roots := [(_rehearsal_copy(x.value, copies), x.layout) for x in writes]:
                _rehearse(roots, "it is written to an array", kernels)
        if node.address is None and node.layout.size:
            _rehearse([(_rehearsal_copy(node, copies), node.layout)], "it is the result", kernels)
    return Explanation(tuple(kernels))
