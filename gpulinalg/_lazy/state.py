"""All that the engine remembers between calls. It is used under the lock."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from weakref import ref

    from .._ir.step import Step
    from .node import Handle, Node, Watch, Write


class Engine:
    def __init__(self) -> None:
        #: Every node that may still be pending, oldest first, and the length at which to prune them.
        self.recorded: list[ref[Node]] = []
        self.prune_at = 0

        #: The writes that wait to share a kernel, and a number that changes when they have run.
        self.writes: list[ref[Write]] = []
        self.batch = 1
        #: How many nodes and operands they have, and their first step.
        self.batch_terms = 0
        self.batch_origin: Step | None = None

        #: The long reductions that wait to share a kernel, and a number for the nodes below them.
        self.reductions: list[ref[Node]] = []
        self.group = 1

        #: Stored nodes that may just have lost their array.
        self.lost: list[Watch] = []
        #: Those that pending work still keeps alive, and the most bytes that they can have.
        self.orphans: list[ref[Node]] = []
        self.orphan_bytes = 0
        #: The bytes of the small ones that have come since they were last summed.
        self.unsummed_bytes = 0
        #: The largest array that a write has since moved to new memory.
        self.moved_bytes = 0

        #: The arrays whose length may not be known yet, oldest first.
        self.unsized: list[ref[Handle]] = []

        #: What to run, by an expression's structure and layouts; and the plans for each structure.
        self.launchers: dict[tuple[Any, ...], Any] = {}
        self.plans: dict[tuple[Any, ...], list[Any]] = {}

        #: A number for each walk over nodes, with which it marks those that it has seen.
        self.visit = 0

        #: Set while a template is being made, when arrays have no memory.
        self.is_tracing = False
        #: The nodes that its function has asked to have stored, and why.
        self.to_store: dict[Node, str] = {}
        #: Set while an array is being shown, which does not count as a use of it.
        self.is_peeking = False

    def new_visit(self) -> int:
        self.visit += 1
        return self.visit

    def refuse_if_tracing(self) -> None:
        if self.is_tracing:
            raise RuntimeError("a template can neither compute nor write anything")


engine = Engine()
