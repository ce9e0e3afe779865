"""The `template` decorator. It is not compiled, so that public functions stay Python functions."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from .tracing import Tracer

P = ParamSpec("P")
R = TypeVar("R")


def template(function: Callable[P, R]) -> Callable[P, R]:
    """Spare a function its Python from the third call with the same layouts and other arguments.

    That holds for the calls in which it makes only views and pending nodes, and returns a new array.
    It must depend on nothing but its arguments, and warn only through `warn_the_user`.
    """
    run = Tracer(function).call

    @functools.wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> Any:
        return run(args, kwargs)

    return call
