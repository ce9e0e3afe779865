"""Views of elements that kernels cannot load whole, such as most fields of packed records."""

from __future__ import annotations

import math
import operator
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..._callers import package_of
from ..._ir.dtypes import DType, device_dtype, is_addressable
from ..._ir.layout import Shape, copy_axes, dense, layout_of
from ..._lazy.node import new_handle, owner_of
from ..types import ArrayLike, DTypeLike, HostArray
from .array import Array
from .flags import Flags, UnalignedFlags
from .results import array_type, converted, new_empty, new_view, relayout

_WIDEST_WORD = 8
_SAME_ATTRIBUTES = frozenset("base device itemsize nbytes ndim shape size strides".split())
_VIEWS = frozenset("T mT diagonal ravel reshape squeeze swapaxes transpose".split())
_WRITING_METHODS = frozenset("fill partition put sort".split())
_LEFT_OUT = frozenset("getfield resize setfield".split())
_ARITHMETIC = "add sub mul truediv floordiv mod pow matmul and or xor lshift rshift".split()
_OTHER_OPERATORS = """eq ne lt le gt ge neg pos abs invert divmod rdivmod bool int float complex index
    format contains bytes repr str copy deepcopy reduce array_namespace""".split()


def opened(array: Array) -> Array:
    """Return a record as a 0-d array on the same memory, and any other array as it is."""
    layout = array._layout
    if not (layout.scalar and layout.has_fields):
        return array
    return new_handle(array_type(), layout.view((), ()), owner_of(array), array._offset)


def as_given(array: Array, view: Any) -> Any:
    """Return a 0-d view of a scalar as a scalar."""
    return view[()] if array._layout.scalar and not view.ndim else view


def retyped(array: Array, shape: Shape, strides: Shape, dtype: DType, offset: int) -> Any:
    """Return a view, `offset` bytes on from an array's first element, as any dtype."""
    array = opened(array)
    writeable, start = array._layout.writeable, array._offset + offset
    layout = layout_of(shape, strides, dtype, False, writeable)
    steps = layout.strides_over(shape)
    if not layout.size or is_addressable(dtype, start, steps):
        return new_view(array, layout, offset)
    word = math.gcd(start, dtype.itemsize, _WIDEST_WORD, *steps)
    words = np.dtype([("words", f"u{word}", (dtype.itemsize // word,))])
    return Unaligned(
        new_view(array, layout_of(shape, strides, words, False, writeable), offset), dtype
    )


def fields_asked(key: object, dtype: DType, is_record: bool) -> str | list[str] | None:
    """Return the name or the names of the fields that an index asks for, if it asks for any."""
    if isinstance(key, str):
        return key
    names = dtype.names
    if names and type(key) is list and key and all([isinstance(x, str) for x in key]):
        return key
    if names and is_record and isinstance(key, int | np.integer):
        return names[operator.index(key)]
    return None


def fields_of(records: Array, dtype: DType, names: str | list[str]) -> Any:
    """Return a view of fields of an array whose elements are the bytes of `dtype`."""
    if isinstance(names, str):
        return as_given(records, field(records, dtype, names))
    view = retyped(records, records.shape, records.strides, dtype[names], 0)
    # Kernels store whole records, which here would overwrite the fields that were left out.
    view.flags.writeable = False
    return as_given(records, view)


def refuse_pandas() -> None:
    """Call from a method of records. pandas makes columns of fields only for NumPy's own arrays."""
    caller = sys._getframe(1).f_back
    if caller and package_of(caller) == "pandas":
        raise TypeError("pandas cannot read the fields of a device array: pass a.get()")


class Unaligned:
    """A view whose elements are moved as short words, to an aligned copy for each use.

    Indexing, assignment, operators, methods, ``out=`` and in-place functions act on the memory that
    it views. Any other function gets a read-only copy, so that no write is lost.
    """

    __slots__ = ("_words", "dtype")
    __array_priority__ = 0.0
    __hash__ = None  # type: ignore[assignment]

    def __init__(self, words: Array, dtype: DType) -> None:
        #: The same elements, each as a record of words.
        self._words = words
        self.dtype = dtype

    def _loaded(self, words: Array) -> Array:
        layout = dense(words.shape, words.dtype, copy_axes(words._layout))
        aligned = layout_of(layout.shape, layout.strides, self.dtype, False, True)
        return new_view(converted(words, layout), aligned)

    def _as_array(self) -> Array:
        copy = self._loaded(self._words)
        relayout(copy, copy._layout.readonly())
        return copy

    def _part(self, words: Array) -> Any:
        """Return the values of a view or a copy of some of the words."""
        if words._layout.scalar and not self.dtype.names:
            return self._loaded(words)[()]
        if words._base is not self._words._base:
            return self._loaded(words)
        return Unaligned(words, self.dtype)

    def __getitem__(self, key: Any) -> Any:
        if (names := fields_asked(key, self.dtype, self._words._layout.scalar)) is not None:
            return fields_of(self._words, self.dtype, names)
        words, index = self._along_last_axis(key)
        picked = words[index]
        if picked._base is words._base:
            return self._part(self._words[key])
        values = picked.copy().view(self.dtype)[..., 0]
        return values if values.ndim else values[()]

    def _along_last_axis(self, key: Any) -> tuple[Array, tuple[Any, ...]]:
        """Return the words as numbers, which arrays can index, and the index of whole elements."""
        words = field(self._words, self._words.dtype, "words")
        return words, (*(key if isinstance(key, tuple) else (key,)), slice(None))

    def __setitem__(self, key: Any, value: Any) -> None:
        names = fields_asked(key, self.dtype, self._words._layout.scalar)
        if isinstance(names, str):
            field(self._words, self.dtype, names)[...] = value
            return
        if names:
            self._writing("__setitem__", names, value)
            return
        words, index = self._along_last_axis(key)
        values = new_empty(dense(words[index].shape[:-1], self.dtype))
        values[...] = value
        words[index] = values[..., None].view(words.dtype)

    def __len__(self) -> int:
        if self.dtype.names:
            refuse_pandas()
            if self._words._layout.scalar:
                return len(self.dtype.names)
        return len(opened(self._words))

    def __iter__(self) -> Iterator[Any]:
        return (self[n] for n in range(len(self)))

    def view(self, dtype: DTypeLike | None = None) -> Any:
        return self._words.view(self.dtype if dtype is None else dtype)

    @property
    def flags(self) -> Flags:
        """NumPy asks less of an aligned array than kernels do."""
        words = self._words
        places = words._offset, *words._layout.strides_over(words.shape)
        return (UnalignedFlags if math.gcd(*places) % self.dtype.alignment else Flags)(words)

    @property
    def real(self) -> Any:
        return self._component(0) if self.dtype.kind == "c" else self

    @real.setter
    def real(self, value: ArrayLike) -> None:
        self.real[...] = value

    @property
    def imag(self) -> Any:
        return self._component(1) if self.dtype.kind == "c" else self._as_array().imag

    @imag.setter
    def imag(self, value: ArrayLike) -> None:
        self._writing("__setattr__", "imag", value)

    def _component(self, number: int) -> Any:
        words, dtype = self._words, np.dtype(f"f{self.dtype.itemsize // 2}")
        return retyped(words, words.shape, words.strides, dtype, number * dtype.itemsize)

    @property
    def flat(self) -> Any:
        return type(self._words.flat)(self)  # type: ignore[arg-type]

    @flat.setter
    def flat(self, value: ArrayLike) -> None:
        self._writing("__setattr__", "flat", value)

    def _writing(self, name: str, *args: Any, **kwargs: Any) -> Any:
        """Call a method that changes the array."""
        copy = self._loaded(self._words)
        if getattr(copy, name)(*args, **kwargs) is NotImplemented:
            return NotImplemented
        self[...] = copy
        return self if name.startswith("__") else None

    def __getattr__(self, name: str) -> Any:
        # PyCUDA's attributes are left out too, as they would give the address of a passing copy.
        is_numpys = hasattr(np.ndarray, name) or name == "to_numpy"
        if name.startswith("_") or name in _LEFT_OUT or not is_numpys:
            raise AttributeError(f"a view of elements that are not aligned has no {name!r}")
        if name in _SAME_ATTRIBUTES or name == "setflags":
            return getattr(self._words, name)
        if name in _WRITING_METHODS:
            return lambda *args, **kwargs: self._writing(name, *args, **kwargs)
        if name in _VIEWS:
            item = getattr(self._words, name)
            if not callable(item):
                return self._part(item)
            return lambda *args, **kwargs: self._part(item(*args, **kwargs))
        return getattr(self._as_array(), name)

    def get(self, out: HostArray | None = None) -> HostArray:
        return self._as_array().get(out)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> HostArray:
        if self.dtype.names:
            refuse_pandas()
        return np.asarray(self._words.__array__(None, copy).view(self.dtype), dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
        return self._words.__array_ufunc__(ufunc, method, *inputs, **kwargs)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return self._words.__array_function__(function, types, args, kwargs)


def memory_of(a: Any) -> Any:
    """Return an array on the very bytes of an unaligned view, and anything else as it is."""
    return a._words if type(a) is Unaligned else a


def field(records: Array, dtype: DType, name: str) -> Any:
    """Return a view of one field of an array whose elements are the bytes of `dtype`."""
    if dtype.fields is None:
        raise IndexError(f"an array of {dtype} has no fields to index with {name!r}")
    if name not in dtype.fields:
        raise ValueError(f"no field of name {name}")
    own, offset = dtype.fields[name][:2]
    inner = dense(own.shape, device_dtype(own.base))
    shape, strides = records.shape + inner.shape, records.strides + inner.strides
    return retyped(records, shape, strides, inner.dtype, offset)


def _reading(name: str) -> Callable[..., Any]:
    return lambda self, *args: getattr(self._as_array(), name)(*args)


def _binary(name: str, order: int) -> Callable[..., Any]:
    """The copy goes through Python's whole protocol, in which the other operand has its say."""
    return lambda self, other: getattr(operator, name)(*(self._as_array(), other)[::order])


def _in_place(name: str) -> Callable[..., Any]:
    return lambda self, other: self._writing(name, other)


for _name in _OTHER_OPERATORS:
    setattr(Unaligned, f"__{_name}__", _reading(f"__{_name}__"))
for _name in _ARITHMETIC:
    setattr(Unaligned, f"__{_name}__", _binary(f"__{_name}__", 1))
    setattr(Unaligned, f"__r{_name}__", _binary(f"__{_name}__", -1))
    setattr(Unaligned, f"__i{_name}__", _in_place(f"__i{_name}__"))
