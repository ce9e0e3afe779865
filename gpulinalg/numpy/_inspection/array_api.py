"""What the array API standard asks of a namespace."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..._backends import backend
from ..._backends.base import Device
from ..._core.types import DTypeLike
from ..._ir.dtypes import FLOAT16, NUMBERS, DType
from .._arguments import check_device


class NamespaceInfo:
    """What the array API standard's ``__array_namespace_info__()`` returns."""

    def capabilities(self) -> dict[str, bool | int]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 64}

    def default_device(self) -> Device:
        return backend().device

    def devices(self) -> Sequence[Device]:
        # The standard asks for a list until 2024.12, and for a tuple after it.
        found = [backend().device]
        return found if np.__array_api_version__ <= "2024.12" else tuple(found)

    def default_dtypes(self, *, device: Device | str | None = None) -> dict[str, DType]:
        check_device(device)
        kinds = {
            "real floating": float,
            "complex floating": complex,
            "integral": int,
            "indexing": int,
        }
        return {kind: np.dtype(python_type) for kind, python_type in kinds.items()}

    def dtypes(
        self,
        *,
        device: Device | str | None = None,
        kind: DTypeLike | tuple[DTypeLike, ...] | None = None,
    ) -> dict[str, DType]:
        check_device(device)
        standard = [dtype for dtype in NUMBERS if dtype != FLOAT16]
        return {d.name: d for d in standard if kind is None or np.isdtype(d, kind)}
