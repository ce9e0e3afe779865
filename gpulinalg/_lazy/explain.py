"""Plans a pending node's kernels without running them."""

from __future__ import annotations

import copy
import html
from dataclasses import dataclass

from .._backends import backend
from .._backends.base import lock
from .._ir.layout import Shape
from .._markup import FAINT, LINE, MONO, note, tag, text
from .node import Node, View
from .planner import Split, plan
from .terms import decode, trace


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


def _rehearsal_copy(item: object, copies: dict[object, object]) -> object:
    """Copy an expression, so that its nodes can be marked as stored."""
    if not isinstance(item, Node | View):
        return item
    if item not in copies:
        copies[item] = twin = copy.copy(item)
        if isinstance(twin, View):
            twin.base = _rehearsal_copy(twin.base, copies)  # type: ignore[assignment]
        else:
            twin.operands = tuple(_rehearsal_copy(x, copies) for x in twin.operands)
    return copies[item]


def _rehearse(root: Node, reason: str, kernels: list[KernelPlan]) -> None:
    from .._codegen import generate  # which the CPU backend otherwise never imports

    while True:
        key, _, items = trace(root, root.layout, False)
        expression = decode(key)
        planned = plan(expression)
        if not isinstance(planned, Split):
            break
        _rehearse(items[planned.position], planned.reason, kernels)
    terms = sorted(expression.terms, key=lambda term: len(term.below))
    ops = tuple(t.step.op.name if t.step.op else "arange" for t in terms if t.step)
    inputs = [x.base for x in items if isinstance(x, Node | View) and x.base.address is not None]
    earlier = tuple(dict.fromkeys(node.why for node in inputs if node.why))
    source = generate(planned.program, backend().resident_threads).source
    kernels.append(KernelPlan(ops, root.layout.shape, reason, source, earlier))
    for node in (root, *(items[position] for position in planned.also_stored)):
        node.address, node.why = 0, ""
    for term in expression.terms:
        if term.step and term.position:
            items[term.position].uses += 1


def explain(node: Node) -> Explanation:
    kernels: list[KernelPlan] = []
    with lock:
        if node.address is None and node.layout.size:
            root = _rehearsal_copy(node, {})
            assert isinstance(root, Node)
            _rehearse(root, "it is the result", kernels)
    return Explanation(tuple(kernels))
