"""Gives `Array` and `Ufunc` their methods, most of which are functions of the layers below."""

from __future__ import annotations

import operator
import pickle
import sys
from collections.abc import Callable, Iterator
from inspect import isroutine
from os import PathLike
from pathlib import Path
from types import GenericAlias, ModuleType
from typing import IO, Any, SupportsIndex, TypeVar, cast, overload

import numpy as np

from . import numpy
from ._backends import backend
from ._backends.base import Device
from ._callers import is_a_library
from ._core.array import buffers
from ._core.array.array import Array as CoreArray
from ._core.array.array import Handle, as_shape, new_layout
from ._core.array.casts import check_cast, requested_dtype
from ._core.array.flags import Flags
from ._core.array.reinterpret import bytes_at, cast_records, native_dtype, view_as
from ._core.array.results import (
    check_writeable,
    converted,
    copy_into,
    new_empty,
    new_view,
    relayout,
)
from ._core.array.unaligned import refuse_pandas
from ._core.calls import operators, ufuncs
from ._core.calls.masked import masked_part, on_all_values
from ._core.calls.ufunc import Ufunc
from ._core.exchange import number
from ._core.exchange.export import dlpack
from ._core.exchange.hidden import report_copy, to_array
from ._core.exchange.inputs import ours
from ._core.exchange.printing import text_of
from ._core.exchange.transfer import download, fetch_element, upload
from ._core.fallback import on_host
from ._core.indexing.advanced import chosen_count
from ._core.indexing.basic import assign, get_item, set_item
from ._core.types import ArrayLike, AxisLike, Casting, DTypeLike, HostArray, Order, Out, ShapeLike
from ._ir import views
from ._ir.dtypes import device_dtype, real_dtype
from ._ir.layout import Shape, copy_axes, dense, layout_of, order_letter, plain_axes
from ._lazy.submit import export
from ._transfer import get_cuda, give_cuda, matrix_on_device
from .interop._numpy import ArrayUfunc, array_function
from .numpy import _ufunc_methods
from .numpy._creation.filling import empty_like
from .numpy._elementwise import arithmetic, selecting
from .numpy._indexing import taking
from .numpy._indexing.flat import FlatIterator
from .numpy._products import matrices, tensors
from .numpy._products.matrices import matmul
from .numpy._rearranging import repeating
from .numpy._reductions import folding, moments
from .numpy._reductions.comparing import checked_cast
from .numpy._shapes import moving, reshaping
from .numpy._sorting import ordering

_OPERATORS: dict[np.ufunc, Callable[[Any, Any], object]] = {
    np.add: operator.add,
    np.subtract: operator.sub,
    np.multiply: operator.mul,
    np.divide: operator.truediv,
    np.matmul: operator.matmul,
    np.equal: operator.eq,
    np.not_equal: operator.ne,
    np.less: operator.lt,
    np.less_equal: operator.le,
    np.greater: operator.gt,
    np.greater_equal: operator.ge,
}
_WRAPPERS = classmethod, staticmethod
_C = TypeVar("_C", bound=type)


def _extends(original: type) -> Callable[[_C], _C]:
    """Move a class's members to `original`, which the layers below have already imported."""

    def move(cls: _C) -> _C:
        for name, member in vars(cls).items():
            if name not in ("__module__", "__slots__"):
                setattr(original, name, member)
            if name.startswith("__") and isroutine(member) and not isinstance(member, _WRAPPERS):
                cast(Any, member).__name__ = name  # by which a bound method pickles
        return cast(_C, original)

    return move


@_extends(CoreArray)
class Array(Handle):
    """An array on the device that behaves as a ``numpy.ndarray`` does.

    Make one with `give_cuda` or a function such as `zeros_cuda`. On a GPU it is also a
    ``pycuda.gpuarray.GPUArray``. Where NumPy returns a scalar, the result is a 0-d Array that acts
    as one.

    Examples
    --------
    >>> x = gl.give_cuda([[1.0, 2.0], [3.0, 4.0]])
    >>> (x @ x.T)[0]
    array([ 5., 11.])
    """

    __slots__ = ()

    def __new__(
        cls,
        shape: ShapeLike,
        dtype: DTypeLike | None = float,
        allocator: object = None,
        order: Order = "C",
        *rest: Any,
        buffer: Any = None,
        offset: SupportsIndex = 0,
        strides: ShapeLike | None = None,
    ) -> Array:
        """Make an uninitialised array, or one on a `buffer`. A host buffer gives a read-only copy.

        `allocator` is for PyCUDA's sake, and is not used. NumPy's order of arguments works too.
        """
        if isinstance(order, int):  # shape, dtype, buffer, offset, strides, order
            offset, strides, order = order, *rest, *(strides, "C")[len(rest) :]
        if allocator is not None and not callable(allocator):
            buffer = allocator
        if buffer is not None:
            element = np.dtype(dtype).base
            if isinstance(buffer := ours(buffer), Array):
                native_dtype(element)
            elif device_dtype(element) != element:
                host = np.ndarray(shape, dtype, buffer, offset, strides, order)
                swapped = upload(host)
                swapped.flags.writeable = False
                return swapped
        layout = new_layout(shape, dtype, order)
        if buffer is None and strides is None:
            return new_empty(layout)
        if buffer is None:
            memory, offset = new_empty(layout), 0
        elif not isinstance(memory := buffer, Array):
            memory = upload(np.frombuffer(buffer, np.uint8))
            memory.flags.writeable = False
        return cast(Array, buffers.laid_over(memory, layout, operator.index(offset), strides))

    def __init__(self, *args: object, **kwargs: object) -> None:
        """Keep GPUArray's initialiser from running."""

    def __class_getitem__(cls, parameters: object) -> GenericAlias:
        """Allow annotations such as ``np.ndarray[Any, np.dtype[np.float64]]``."""
        return GenericAlias(cls, parameters)

    # --- Arithmetic

    __add__, __radd__, __iadd__ = operators.family(np.add)
    __sub__, __rsub__, __isub__ = operators.family(np.subtract)
    __mul__, __rmul__, __imul__ = operators.family(np.multiply)
    __truediv__, __rtruediv__, __itruediv__ = operators.family(np.divide)
    __floordiv__, __rfloordiv__, __ifloordiv__ = operators.family(np.floor_divide)
    __mod__, __rmod__, __imod__ = operators.family(np.remainder)
    __and__, __rand__, __iand__ = operators.family(np.bitwise_and)
    __or__, __ror__, __ior__ = operators.family(np.bitwise_or)
    __xor__, __rxor__, __ixor__ = operators.family(np.bitwise_xor)
    __lshift__, __rlshift__, __ilshift__ = operators.family(np.left_shift)
    __rshift__, __rrshift__, __irshift__ = operators.family(np.right_shift)
    __pow__ = operators.power(operators.forward(np.power), False)
    __rpow__ = operators.reflected(np.power)
    __ipow__ = operators.power(operators.in_place(np.power), True)
    __divmod__ = operators.forward(np.divmod)
    __rdivmod__ = operators.reflected(np.divmod)
    __eq__ = operators.equality(np.equal)  # type: ignore[assignment]
    __hash__ = number.hashed
    __ne__ = operators.equality(np.not_equal)  # type: ignore[assignment]
    __lt__ = operators.forward(np.less)
    __le__ = operators.forward(np.less_equal)
    __gt__ = operators.forward(np.greater)
    __ge__ = operators.forward(np.greater_equal)
    __neg__ = operators.unary(np.negative)
    __pos__ = operators.unary(np.positive)
    __abs__ = operators.unary(np.absolute)
    __invert__ = operators.unary(np.invert)

    def __matmul__(self, other: ArrayLike) -> Array:
        if operators.is_host_matrix(other):
            return self._with_host_matrix(np.matmul, other, False)
        return NotImplemented if operators.defers_to(other) else matmul(self, other)

    def __rmatmul__(self, other: ArrayLike) -> Array:
        return matmul(other, self)

    def _with_host_matrix(self, twin: np.ufunc, other: object, is_reflected: bool) -> Array:
        """Apply an operator, with our class of the same kind in place of the host's."""
        pair = self, matrix_on_device(other)
        return cast(Array, _OPERATORS.get(twin, twin)(*pair[:: -1 if is_reflected else 1]))

    def __imatmul__(self, other: ArrayLike) -> Array:
        if np.ndim(other) < 2:
            raise ValueError("inplace matrix multiplication needs a matrix on the right")
        return matmul(self, other, out=self)

    # --- Methods that are public functions

    all = folding.all
    any = folding.any
    argmax = folding.argmax
    argmin = folding.argmin
    argpartition = ordering.argpartition
    argsort = ordering.argsort
    choose = taking.choose
    diagonal = taking.diagonal
    nonzero = selecting.nonzero
    put = taking.put
    repeat = repeating.repeat
    searchsorted = ordering.searchsorted
    squeeze = moving.squeeze
    swapaxes = moving.swapaxes
    take = taking.take
    trace = tensors.trace
    cumprod = folding.cumprod
    cumsum = folding.cumsum
    dot = matrices.dot
    max = folding.max
    mean = moments.mean
    min = folding.min
    prod = folding.prod
    ravel = reshaping.ravel
    round = arithmetic.round
    std = moments.std
    sum = folding.sum
    var = moments.var

    def clip(
        self,
        min: ArrayLike | None = None,
        max: ArrayLike | None = None,
        out: Out = None,
        **kwargs: Any,
    ) -> Array:
        """Limit the values to an interval."""
        return arithmetic.clip(self, min, max, out, **kwargs)

    def compress(
        self, condition: ArrayLike, axis: SupportsIndex | None = None, out: Out = None
    ) -> Array:
        """Return the slices along an axis for which `condition` holds."""
        return taking.compress(condition, self, axis, out)

    def sort(self, axis: SupportsIndex = -1, *args: Any, **kwargs: Any) -> None:
        """Sort in place along an axis."""
        self[...] = ordering.sort(self, operator.index(axis), *args, **kwargs)

    def partition(
        self, kth: ArrayLike, axis: SupportsIndex = -1, *args: Any, **kwargs: Any
    ) -> None:
        """Partition in place along an axis."""
        self[...] = ordering.partition(self, kth, operator.index(axis), *args, **kwargs)

    def conjugate(self) -> Array:
        """Return the complex conjugate, which for a real array is the array itself."""
        return ufuncs.conjugate(self) if self.dtype.kind == "c" else self

    conj = conjugate

    # --- Views and copies

    __getitem__ = get_item

    __setitem__ = set_item

    def __delitem__(self, key: object) -> None:
        raise ValueError("cannot delete array elements")

    @property
    def shape(self) -> Shape:
        return self._layout.shape

    @shape.setter
    def shape(self, shape: ShapeLike) -> None:
        layout = views.reshaped(self._layout, self.reshape(shape).shape, False)
        if layout is None or self._layout.scalar:
            raise AttributeError("Incompatible shape for in-place modification. Use `.reshape()`.")
        relayout(self, layout)

    @property
    def flags(self) -> Flags:
        return Flags(self)

    def setflags(
        self, write: bool | None = None, align: bool | None = None, uic: bool | None = None
    ) -> None:
        """Make the array read-only, or writeable again."""
        if uic or align is False:
            raise ValueError("only the write flag of a device array can be set")
        if write is not None:
            self.flags.writeable = write

    @property
    def flat(self) -> FlatIterator:
        return FlatIterator(self)

    @flat.setter
    def flat(self, value: ArrayLike) -> None:
        self.flat[:] = value

    def flatten(self, order: Order = "C") -> Array:
        """Return a copy of the elements as a vector."""
        return self.ravel(order).copy()

    def view(self, dtype: DTypeLike | None = None, type: type | None = None) -> Array:
        """Return a view of the same bytes, as another dtype if one is given."""
        if dtype in (Array, np.ndarray):
            dtype = None
        if type not in (None, Array, np.ndarray):
            raise TypeError(f"a device array cannot be viewed as {type!r}")
        return cast(Array, view_as(self, self.dtype if dtype is None else dtype))

    def getfield(self, dtype: DTypeLike, offset: SupportsIndex = 0) -> Array:
        """Return a view of part of each element's bytes, as `dtype`."""
        return cast(Array, bytes_at(self, dtype, operator.index(offset)))

    def setfield(self, val: ArrayLike, /, dtype: DTypeLike, offset: SupportsIndex = 0) -> None:
        """Write to part of each element's bytes, as `dtype`."""
        self.getfield(dtype, offset)[...] = val

    def resize(self, *shape: Any, refcheck: bool = True) -> None:
        """Change the shape and size in place, adding zeros. Views stay valid, so none is refused."""
        if shape and shape[0] is not None:
            buffers.resize(self, as_shape(shape[0] if len(shape) == 1 else shape))

    @property
    def T(self) -> Array:
        layout = self._layout
        if layout.scalar:
            return self
        return new_view(self, views.transposed(layout, plain_axes(len(layout.shape), True)))

    @property
    def mT(self) -> Array:
        if self.ndim < 2:
            raise ValueError("matrix transpose with ndim < 2 is undefined")
        return self.transpose(*range(self.ndim - 2), -1, -2)

    @overload
    def transpose(self, axes: AxisLike, /) -> Array: ...
    @overload
    def transpose(self, *axes: SupportsIndex) -> Array: ...
    def transpose(self, *axes: Any) -> Array:
        """Return a view with the axes reversed, or in the order given."""
        one_sequence = len(axes) == 1 and (axes[0] is None or np.iterable(axes[0]))
        return reshaping.transpose(self, axes[0] if one_sequence else axes or None)

    @overload
    def reshape(
        self, shape: ShapeLike, /, *, order: Order = "C", copy: bool | None = None
    ) -> Array: ...
    @overload
    def reshape(
        self, *shape: SupportsIndex, order: Order = "C", copy: bool | None = None
    ) -> Array: ...
    def reshape(self, *shape: Any, order: Order = "C", copy: bool | None = None) -> Array:
        """Return the elements in a new shape, as a view where the strides allow it."""
        if not shape:
            raise TypeError("reshape() needs a shape")
        return reshaping.reshape(self, shape[0] if len(shape) == 1 else shape, order, copy=copy)

    def _part(self, number: int) -> Array:
        layout, dtype = self._layout, real_dtype(self.dtype)
        part = layout_of(layout.shape, layout.strides, dtype, False, layout.writeable)
        view = new_view(self, part, number * dtype.itemsize)
        return view[()] if layout.scalar else view

    @property
    def real(self) -> Array:
        return self._part(0) if self.dtype.kind == "c" else self

    @real.setter
    def real(self, value: ArrayLike) -> None:
        self.real[...] = value

    @property
    def imag(self) -> Array:
        if self.dtype.kind == "c":
            return self._part(1)
        layout = self._layout
        zeros = dense(layout.shape, layout.dtype, copy_axes(layout, "A"), layout.scalar)
        return converted(0, zeros.readonly())

    @imag.setter
    def imag(self, value: ArrayLike) -> None:
        if self.dtype.kind != "c":
            raise TypeError("array does not have imaginary part to set")
        self.imag[...] = value

    def astype(
        self,
        dtype: DTypeLike | None,
        order: Order = "K",
        casting: Casting = "unsafe",
        subok: bool = True,
        copy: bool = True,
    ) -> Array:
        """Return the values cast to `dtype`."""
        masked = masked_part(self)
        if masked and masked.ndim == 1 and copy and order == "K" and casting != "same_value":
            return on_all_values(masked, lambda x: x.astype(dtype, casting=casting), [self])
        layout, letter = self._layout, order_letter(order, "K")
        dtype, inner = (layout.dtype, ()) if dtype is layout.dtype else requested_dtype(dtype)
        if inner:
            spread = moving.expand_dims(self, tuple(range(-len(inner), 0)))
            return reshaping.broadcast_to(spread, self.shape + inner).astype(dtype, "C", casting)
        if (layout.has_fields or dtype.names) and dtype != layout.dtype:
            return cast_records(
                self, dense(layout.shape, dtype, copy_axes(layout, letter)), casting
            )
        if casting == "same_value":
            return checked_cast(self, self.astype(dtype, order, copy=copy))
        check_cast(layout.dtype, dtype, casting)
        if not copy and dtype == layout.dtype:
            c, f = layout.c_contiguous, layout.f_contiguous
            if {"K": True, "C": c, "F": f, "A": c or f}[letter]:
                return self
        return converted(self, dense(layout.shape, dtype, copy_axes(layout, letter), layout.scalar))

    def copy(self, order: Order = "C") -> Array:
        """Return a copy."""
        return self.astype(self.dtype, "C" if order is None else order)

    def __copy__(self) -> Array:
        return self.copy("K")

    def __deepcopy__(self, memo: object) -> Array:
        return self.copy("K")

    def fill(self, value: ArrayLike) -> None:
        """Set every element to one value."""
        check_writeable(self)
        if isinstance(value, Array):
            if value.ndim:
                raise ValueError("setting an array element with a sequence.")
            assign(self, value)
        else:
            holder = np.empty((), self.dtype)
            holder.fill(value)
            copy_into(self, holder)

    # --- Leaving the device

    def get(self, out: HostArray | None = None) -> HostArray:
        """The same as ``get_cuda(self, out)``."""
        return get_cuda(self, out)

    def to_numpy(self) -> HostArray:
        """The same as ``get()``, under the name that Matplotlib and pandas look for."""
        if is_a_library(sys._getframe(1)):
            report_copy(self)
        return download(self)

    def item(self, *index: SupportsIndex | tuple[SupportsIndex, ...]) -> Any:
        """Return one element as a Python number."""
        if not index and self.size != 1:
            raise ValueError("can only convert an array of size 1 to a Python scalar")
        if len(index) == 1:
            (only,) = index
            if isinstance(only, tuple):
                index = only
            else:
                index = np.unravel_index(range(self.size)[only], self.shape)
        if index and len(index) != self.ndim:
            raise ValueError("incorrect number of indices for array")
        return fetch_element(self[(*index, ...)] if index else self).item()

    def tolist(self) -> Any:
        """Return the elements as nested lists of Python numbers."""
        return download(self).tolist()

    def tobytes(self, order: Order = "C") -> bytes:
        """Return the elements' bytes."""
        return download(self).tobytes(order)

    def __bytes__(self) -> bytes:
        is_count = not self.ndim and self.dtype.kind in "iu"  # as in ``bytes(3)``
        return bytes(int(self)) if is_count else self.tobytes()

    def tofile(self, fid: str | PathLike[str] | IO[Any], sep: str = "", format: str = "%s") -> None:
        """Write the elements to a file, as ``numpy.ndarray.tofile`` does."""
        download(self).tofile(fid, sep, format)

    def dump(self, file: str | PathLike[str] | IO[bytes]) -> None:
        """Pickle the array to a file or a path."""
        if hasattr(file, "write"):
            file.write(self.dumps())
        else:
            Path(file).write_bytes(self.dumps())

    def dumps(self) -> bytes:
        """Return the array's pickle."""
        return pickle.dumps(self)

    def byteswap(self, inplace: bool = False) -> Array:
        """Reverse the bytes of each element, through the host."""
        swapped = on_host("ndarray.byteswap", np.ndarray.byteswap, (self[...], inplace), {})
        return cast(Array, swapped)

    __array__ = to_array
    __dlpack__ = dlpack

    def __dlpack_device__(self) -> tuple[int, int]:
        return backend().dlpack_device

    __array_ufunc__ = ArrayUfunc()
    __array_function__ = array_function
    __array_priority__ = 0.0

    @property
    def _typ(self) -> str:
        """pandas takes for a mask only what it knows by this name, and calls its `to_numpy`."""
        if self.dtype.kind != "b" or self.ndim != 1:
            raise AttributeError("_typ")
        return "npy_extension"

    def __dask_tokenize__(self) -> object:
        from .interop._dask import tokenize

        return tokenize(self)

    def __array_namespace__(self, /, *, api_version: str | None = None) -> ModuleType:
        np.empty(0).__array_namespace__(api_version=api_version)  # type: ignore[arg-type]
        return numpy

    @property
    def device(self) -> Device:
        return backend().device

    def to_device(self, device: Device | str, /, *, stream: None = None) -> Array:
        """Return the array itself, as there is one device."""
        if device != self.device or stream is not None:
            raise ValueError(f"the only device is {self.device}, and it has one stream")
        return self

    def __reduce__(self) -> tuple[Callable[..., Array], tuple[object, ...]]:
        if self._layout.scalar:
            return operator.getitem, (give_cuda(self), ())
        return give_cuda, (download(self),)

    def _export(self) -> int:
        """Return the address, for code that may use it at any time from now on."""
        return export(self)

    def _new_like_me(self, dtype: DTypeLike | None = None, order: Order = None) -> Array:
        """What PyCUDA's functions call for their result, which they fill in memory order."""
        return empty_like(self, dtype)

    def __repr__(self) -> str:
        return text_of(self, as_repr=True)

    def __str__(self) -> str:
        return text_of(self, as_repr=False)

    def _repr_html_(self) -> str:
        from .interop._html import array_html

        return array_html(self)

    # --- As a number

    __bool__ = number.to_bool
    __int__ = number.to_int
    __float__ = number.to_float
    __complex__ = number.to_complex
    __index__ = number.to_index
    __trunc__ = number.truncated
    __format__ = number.formatted
    is_integer = number.is_integer

    @overload
    def __round__(self, ndigits: None = None) -> int: ...
    @overload
    def __round__(self, ndigits: int) -> Array: ...
    def __round__(self, ndigits: int | None = None) -> int | Array:
        if self.ndim:
            raise TypeError("round() takes a scalar; use the array's round method")
        return (
            round(number.fetched_scalar(self)[()])
            if ndigits is None
            else arithmetic.round(self, ndigits)
        )

    # --- As a container

    def __len__(self) -> int:
        if self._unsized is not None and (masked := masked_part(self)) and not masked.axis:
            return chosen_count(masked)
        layout = self._layout
        if layout.has_fields:
            refuse_pandas()
        if layout.shape:
            return layout.shape[0]
        if layout.scalar and self.dtype.names:
            return len(self.dtype.names)
        raise TypeError("len() of unsized object")

    def __iter__(self) -> Iterator[Array]:
        if not self.shape and not (self._layout.scalar and self.dtype.names):
            raise TypeError("iteration over a 0-d array")
        return (self[n] for n in range(len(self)))

    def __contains__(self, value: ArrayLike) -> bool:
        return bool((self == value).any())


@_extends(Ufunc)
class _UfuncMethods:
    __doc__ = Ufunc.__doc__
    __slots__ = ()

    reduce = _ufunc_methods.reduce
    accumulate = _ufunc_methods.accumulate
    reduceat = _ufunc_methods.reduceat
    outer = _ufunc_methods.outer
    at = _ufunc_methods.at
