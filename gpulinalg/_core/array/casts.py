"""NumPy's errors and warnings for a cast."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..._callers import warn_the_user
from ..._ir.dtypes import DType, device_dtype


def requested_element(spec: Any) -> DType:
    """Return the dtype for a ``dtype`` argument that may not be a subarray's."""
    asked = np.dtype(spec)
    if (dtype := device_dtype(asked)) is not asked and dtype != asked:
        warn_the_user(
            f"a device array has native byte order only, so {asked} becomes {dtype}: "
            "for other bytes, convert on the host with get_cuda(x).astype(...)",
            UserWarning,
        )
    return dtype


def requested_dtype(spec: Any) -> tuple[DType, tuple[int, ...]]:
    """Return the dtype for a ``dtype`` argument, and the axes that a subarray dtype adds."""
    asked, axes = np.dtype(spec), ()
    while asked.subdtype:
        asked, axes = asked.base, (*axes, *asked.shape)
    return requested_element(asked), axes


def warn_if_discarding(source: DType, target: DType) -> None:
    if source.kind == "c" and target.kind in "iuf":
        message = "Casting complex values to real discards the imaginary part"
        warn_the_user(message, np.exceptions.ComplexWarning)


def check_cast(source: DType, target: DType, casting: Any = "unsafe") -> None:
    """Raise or warn as NumPy does for a cast."""
    if casting != "unsafe" or (source != target and (source.kind in "cV" or target.kind == "V")):
        if not np.can_cast(source, target, casting):
            raise TypeError(
                f"Cannot cast array data from {source!r} to {target!r} "
                f"according to the rule {casting!r}"
            )
        if source != target and "V" in (source.kind, target.kind):
            raise TypeError(
                f"only astype and assignment cast a device array from {source} to {target}"
            )
        warn_if_discarding(source, target)
