"""``%gpu_timeit``, which ``%load_ext gpulinalg`` gives to IPython."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Sequence

from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import needs_local_scope, no_var_expand

from .._core.control import Timing, arrays_in, benchmark

_FILE = "<gpu_timeit>"
_REPEAT = re.compile(r"\s*-r\s*(\d+)(?:\s+|$)")


def _as_function(source: str, names: dict[str, object]) -> Callable[[], Sequence[object]]:
    """Return a function that runs `source` among `names`, and returns the arrays that it made."""
    tree = ast.parse(source, _FILE)
    if not tree.body:
        raise UsageError("gpu_timeit needs a statement to time")
    stores = (x for x in ast.walk(tree) if isinstance(x, ast.Name) and type(x.ctx) is ast.Store)
    assigned = list(dict.fromkeys(node.id for node in stores))
    before = {name: names[name] for name in assigned if name in names}
    last = tree.body[-1]
    value = compile("None", _FILE, "eval")
    if isinstance(last, ast.Expr):
        value = compile(ast.Expression(last.value), _FILE, "eval")
        tree.body.pop()
    statements = compile(tree, _FILE, "exec")

    def run() -> Sequence[object]:
        names.update(before)
        exec(statements, names)
        result = eval(value, names)
        # Letting go of the names frees their memory, and lets what is not wanted fuse away.
        made = [names.pop(name, None) for name in assigned]
        return arrays_in(result) or made

    return run


def register(shell: InteractiveShell) -> None:
    def gpu_timeit(
        line: str, cell: str | None = None, local_ns: dict[str, object] | None = None
    ) -> Timing:
        """Time a statement or a cell with `gpulinalg.benchmark`, and return the timing.

        Usage::

            %gpu_timeit [-r RUNS] statement

            %%gpu_timeit [-r RUNS] [setup]
            statements

        After a warm-up, each run computes its result and waits for the device. The result is the
        arrays in the final expression, or else in the names assigned, or else all that are pending.
        Assignments do not outlast a run. Writes into arrays do.
        """
        repeat = None
        if option := _REPEAT.match(line):
            repeat, line = int(option[1]), line[option.end() :]
        if repeat == 0:
            raise UsageError("-r must be at least 1")
        names = {**shell.user_ns, **(local_ns or {})}
        to_python: Callable[[str], str] = shell.transform_cell
        if cell is not None:
            exec(compile(to_python(line), _FILE, "exec"), names)
        source = to_python(line if cell is None else cell)
        return benchmark(_as_function(source, names), repeat=repeat)

    shell.register_magic_function(no_var_expand(needs_local_scope(gpu_timeit)), "line_cell")
