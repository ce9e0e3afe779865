"""What the public functions take, for annotations."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike as ArrayLike
from numpy.typing import DTypeLike as DTypeLike

if TYPE_CHECKING:
    from .array.array import Array

HostArray: TypeAlias = np.ndarray[Any, Any]
ShapeLike: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
#: One axis, several, or None for all.
AxisLike: TypeAlias = SupportsIndex | Sequence[SupportsIndex] | None
Order: TypeAlias = Literal["C", "F", "A", "K"] | None
Casting: TypeAlias = Literal["no", "equiv", "safe", "same_kind", "same_value", "unsafe"]
#: An ``out`` argument. A function that is given one on the host returns it, not an `Array`.
Out: TypeAlias = "Array | HostArray | None"
#: What a kernel takes: a device array, a Python number (weakly typed) or a NumPy scalar.
Operand: TypeAlias = "Array | complex | np.generic"
#: A sequence of arrays, or one array that stands for the sequence along its first axis.
Arrays: TypeAlias = "Sequence[ArrayLike] | Array | HostArray"
#: What to do with an index that is out of bounds.
IndexMode: TypeAlias = Literal["raise", "wrap", "clip"]
