"""``Array.flags``."""

from __future__ import annotations

from ..._ir.layout import layout_of
from .array import Array
from .results import relayout

_LETTERS = {
    "C": "c_contiguous",
    "F": "f_contiguous",
    "O": "owndata",
    "W": "writeable",
    "A": "aligned",
    "X": "writebackifcopy",
}
_COMBINED = {"B": "behaved", "CA": "carray", "FA": "farray"}


class Flags:
    """The memory layout, under the names of ``numpy.ndarray.flags``."""

    __slots__ = ("_array",)
    aligned = True
    writebackifcopy = False

    def __init__(self, array: Array) -> None:
        self._array = array

    @property
    def c_contiguous(self) -> bool:
        return self._array._layout.c_contiguous

    contiguous = c_contiguous

    @property
    def f_contiguous(self) -> bool:
        return self._array._layout.f_contiguous

    fortran = f_contiguous

    @property
    def forc(self) -> bool:
        return self.c_contiguous or self.f_contiguous

    @property
    def fnc(self) -> bool:
        return self.f_contiguous and not self.c_contiguous

    @property
    def owndata(self) -> bool:
        return self._array._base is None

    @property
    def writeable(self) -> bool:
        layout = self._array._layout
        return layout.writeable and not layout.scalar

    @writeable.setter
    def writeable(self, value: bool) -> None:
        layout, base = self._array._layout, self._array._base
        repeats = any(
            n > 1 and not stride for n, stride in zip(layout.shape, layout.strides, strict=True)
        )
        if value and ((repeats and layout.size) or (base is not None and not base.flags.writeable)):
            raise ValueError("cannot set WRITEABLE flag to True of this array")
        if not layout.scalar:
            relayout(
                self._array,
                layout_of(layout.shape, layout.strides, layout.dtype, False, bool(value)),
            )

    @property
    def behaved(self) -> bool:
        return self.aligned and self.writeable

    @property
    def carray(self) -> bool:
        return self.behaved and self.c_contiguous

    @property
    def farray(self) -> bool:
        """NumPy's is true of any aligned or writeable array not in C order, whatever its manual says."""
        return (self.aligned or self.writeable) and not self.c_contiguous

    def __eq__(self, other: object) -> bool:
        return all(getattr(self, name) == getattr(other, name, None) for name in _LETTERS.values())

    def __getitem__(self, key: str) -> bool:
        flag = getattr(self, (_LETTERS | _COMBINED).get(key, key.lower()), None)
        if not isinstance(flag, bool):
            raise KeyError(f"Unknown flag {key!r}")
        return flag

    def __setitem__(self, key: str, value: bool) -> None:
        if key not in ("W", "WRITEABLE"):
            raise KeyError(f"the flag {key!r} cannot be set")
        self.writeable = value

    def __repr__(self) -> str:
        return "".join(f"  {name.upper()} : {getattr(self, name)}\n" for name in _LETTERS.values())


class UnalignedFlags(Flags):
    __slots__ = ()
    aligned = False
