"""Runs host arithmetic under its own handling of floating-point errors."""

from __future__ import annotations

import contextvars
from typing import Literal

import numpy as np


def float_errors(handling: Literal["ignore", "raise"]) -> contextvars.Context:
    """Return a copy of the caller's context with this handling. Work goes to its ``run``.

    Ctrl-C at either end of a ``with np.errstate`` block would leave that handling to the user's program.
    """
    context = contextvars.copy_context()
    context.run(np.seterr, handling)
    return context
