"""NumPy's errors and warnings for a cast."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np

from ..._ir.dtypes import DType


def warn_if_discarding(source: DType, target: DType) -> None:
    if source.kind == "c" and target.kind in "iuf":
        message = "Casting complex values to real discards the imaginary part"
        warnings.warn(message, np.exceptions.ComplexWarning, stacklevel=4)


def check_cast(source: DType, target: DType, casting: Any = "unsafe") -> None:
    """Raise or warn as NumPy does for a cast."""
    if casting != "unsafe" or (source != target and (source.kind in "cV" or target.kind == "V")):
        if not np.can_cast(source, target, casting):
            raise TypeError(
                f"Cannot cast array data from {source!r} to {target!r} "
                f"according to the rule {casting!r}"
            )
        if source != target and "V" in (source.kind, target.kind):
            raise TypeError(f"a device array cannot be cast from {source} to {target}")
        warn_if_discarding(source, target)
