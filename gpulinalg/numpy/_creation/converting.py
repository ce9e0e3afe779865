"""Arrays from existing data, and changing an array's dtype or memory order."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Protocol, SupportsIndex

import numpy as np

from ..._backends import backend
from ..._backends.base import DLPACK_CUDA, DLPACK_HOST, Device
from ..._core.array.array import Array, Container
from ..._core.array.casts import check_cast, requested_dtype
from ..._core.array.results import converted
from ..._core.array.unaligned import Unaligned
from ..._core.calls import ufuncs
from ..._core.calls.outputs import as_mask, deliver, single_out
from ..._core.exchange.foreign import borrow
from ..._core.exchange.inputs import PYTHON_NUMBERS, as_array, device_copy, ours
from ..._core.exchange.transfer import upload
from ..._core.types import ArrayLike, Casting, DTypeLike, HostArray, Order
from ..._ir.dtypes import device_dtype, is_addressable
from ..._ir.layout import broadcasts_to, dense, order_letter
from .._arguments import check_device

_REQUIREMENTS = {
    **{letter: letter for letter in "CFAWOE"},
    **{name: name[0] for name in "C_CONTIGUOUS CONTIGUOUS F_CONTIGUOUS FORTRAN".split()},
    **{name: name[0] for name in "ALIGNED WRITEABLE OWNDATA ENSUREARRAY".split()},
}


class _SupportsDLPack(Protocol):
    def __dlpack__(self, /, *, stream: None = None) -> Any: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...


def array(
    object: object,
    dtype: DTypeLike | None = None,
    *,
    copy: bool | None = True,
    order: Order = "K",
    subok: bool = False,
    ndmin: int = 0,
    ndmax: int = 0,
    like: object = None,
) -> Array:
    """Return the data as a device array: a copy, unless `copy` is None or False.

    >>> gl.array_cuda([1, 2], ndmin=2)
    array([[1, 2]])
    """
    if type(object) is Unaligned:
        if copy is False:
            raise ValueError("a view of elements that are not aligned needs a copy to be an array")
        # Where NumPy copies, the result may be written. Where it gives a view, a write would be lost.
        letter = order_letter(order, "K")
        if letter in "CF" and not object.flags[letter]:
            copy = True
    object = ours(object)
    element = None if dtype is None or isinstance(object, Array) else np.dtype(dtype).base
    given = as_array(object, element)
    if ndmax and ndmax < max(ndmin, given.ndim):
        raise ValueError(f"ndmax is {ndmax}, but the array needs {max(ndmin, given.ndim)} axes")
    order = order_letter(order, "K")  # type: ignore[assignment]
    must_copy = bool(copy) and (given is object or isinstance(object, Container))
    if order == "A" and not must_copy:
        order = "K"
    result = given.astype(given.dtype if dtype is None else dtype, order, copy=must_copy)
    if result._layout.scalar:
        result = converted(result, dense((), result.dtype))
    if copy is False and result is not object:
        raise ValueError("Unable to avoid copy while creating an array as requested.")
    return result[(None,) * (ndmin - result.ndim)] if ndmin > result.ndim else result


def asarray(
    a: object,
    dtype: DTypeLike | None = None,
    order: Order = None,
    *,
    device: Device | str | None = None,
    copy: bool | None = None,
    like: object = None,
) -> Array:
    """Return the data as a device array, copying only if it must.

    >>> x = gl.ones_cuda(2)
    >>> gl.asarray_cuda(x) is x
    True
    """
    check_device(device)
    return array(a, dtype, copy=copy, order=order)


def from_dlpack(
    x: _SupportsDLPack, /, *, device: Device | str | None = None, copy: bool | None = None
) -> Array:
    """Return an array on the memory of any DLPack producer, or a copy if that is another device's.

    >>> gl.from_dlpack_cuda(np.arange(3))
    array([0, 1, 2])
    """
    check_device(device)
    if isinstance(x, Array | Unaligned):
        shared = as_array(x)[...]
    elif x.__dlpack_device__()[0] in DLPACK_CUDA:
        shared = ours(x)
    else:
        host = np.from_dlpack(x)
        fits = is_addressable(device_dtype(host.dtype), host.ctypes.data, host.strides)
        if backend().dlpack_device != DLPACK_HOST or not fits:
            if copy is False:
                raise BufferError("this host memory cannot become a device array without a copy")
            return upload(host)
        shared = borrow(host, host)
    return device_copy(shared) if copy else shared


def ascontiguousarray(
    a: ArrayLike, dtype: DTypeLike | None = None, *, like: object = None
) -> Array:
    """Return the data in C order, with at least one axis, copying only if it must.

    >>> gl.ascontiguousarray_cuda(gl.ones_cuda((2, 3)).T).strides
    (16, 8)
    """
    return array(a, dtype, copy=None, order="C", ndmin=1)


def asfortranarray(a: ArrayLike, dtype: DTypeLike | None = None, *, like: object = None) -> Array:
    """Return the data in Fortran order, with at least one axis, copying only if it must.

    >>> gl.asfortranarray_cuda(gl.ones_cuda((2, 3))).strides
    (8, 16)
    """
    return array(a, dtype, copy=None, order="F", ndmin=1)


def copy(a: ArrayLike, order: Order = "K", subok: bool = False) -> Array:
    """Return a copy, by default in the same memory order.

    >>> gl.copy_cuda([1, 2])
    array([1, 2])
    """
    return array(a, order=order)


def fromiter(
    iter: Iterable[object], dtype: DTypeLike, count: SupportsIndex = -1, *, like: object = None
) -> Array:
    """Return a vector of the first `count` items of an iterable, by default all, in one upload.

    >>> gl.fromiter_cuda((n * n for n in range(3)), int)
    array([0, 1, 4])
    """
    requested_dtype(dtype)
    return upload(np.fromiter(iter, dtype, count))


def frombuffer(
    buffer: Any,
    dtype: DTypeLike | None = None,
    count: SupportsIndex = -1,
    offset: SupportsIndex = 0,
    *,
    like: object = None,
) -> Array:
    """Return a vector read from host bytes. It is a copy, where NumPy's shares their memory.

    >>> gl.frombuffer_cuda(b"AB", "uint8")
    array([65, 66], dtype=uint8)
    """
    return upload(np.frombuffer(buffer, dtype, count, offset))


def copyto(
    dst: Array | HostArray, src: ArrayLike, casting: Casting = "same_kind", where: ArrayLike = True
) -> None:
    """Write `src`, broadcast and cast, over `dst` wherever `where` holds.

    >>> x = gl.zeros_cuda(2)
    >>> gl.copyto_cuda(x, 7, where=[True, False])
    >>> x
    array([7., 0.])
    """
    if not isinstance(dst, Unaligned) and not isinstance(dst := ours(dst), Array | np.ndarray):
        raise TypeError(f"copyto() needs an array to write to, not {type(dst).__name__}")
    target = single_out(dst)
    if type(src) in PYTHON_NUMBERS:
        source: Any = np.empty((), device_dtype(target.dtype))
        np.copyto(source, src, casting)
    else:
        source = as_array(src)
        check_cast(source.dtype, device_dtype(target.dtype), casting)
    extra = max(source.ndim - target.ndim, 0)
    if source.shape[:extra] != (1,) * extra or not broadcasts_to(
        source.shape[extra:], target.shape
    ):
        raise ValueError(
            f"could not broadcast input array from shape {source.shape} into shape {target.shape}"
        )
    mask = None if where is True else as_mask(where)
    if mask is not None and not broadcasts_to(mask.shape, target.shape):
        raise ValueError(f"could not broadcast where from shape {mask.shape} into {target.shape}")
    deliver(source.reshape(source.shape[extra:]) if extra else source, target, mask)


def asanyarray(
    a: object,
    dtype: DTypeLike | None = None,
    order: Order = None,
    *,
    device: Device | str | None = None,
    copy: bool | None = None,
    like: object = None,
) -> Array:
    """The same as `asarray`, since device arrays have no subclasses to keep.

    >>> gl.asanyarray_cuda([1, 2])
    array([1, 2])
    """
    return asarray(a, dtype, order, device=device, copy=copy)


def asarray_chkfinite(a: ArrayLike, dtype: DTypeLike | None = None, order: Order = None) -> Array:
    """Return the data as a device array, after waiting to see that it has no NaN or infinity.

    >>> gl.asarray_chkfinite_cuda([1.0, 2.0])
    array([1., 2.])
    """
    array = asarray(a, dtype, order)
    if array.dtype.kind in "fc" and not ufuncs.isfinite(array).all():
        raise ValueError("array must not contain infs or NaNs")
    return array


def require(
    a: ArrayLike,
    dtype: DTypeLike | None = None,
    requirements: Iterable[str] | None = None,
    *,
    like: object = None,
) -> Array:
    """Return the data with a dtype and flags such as "C", "F", "W" and "O", copying if it must.

    >>> gl.require_cuda(gl.ones_cuda((2, 3)), requirements="F").strides
    (8, 16)
    """
    wanted = {_REQUIREMENTS[name.upper()] for name in requirements or ()}
    orders = wanted & {"C", "F"}
    if len(orders) > 1:
        raise ValueError('cannot require both "C" and "F" order')
    order: Order = "C" if "C" in orders else "F" if orders else "A"
    must_align = "A" in wanted and type(a) is Unaligned and not a.flags.aligned
    array = asarray(a, dtype, order, copy=must_align or None)
    return array if all(array.flags[flag] for flag in wanted & {"W", "O"}) else array.copy(order)


def astype(
    x: Array | HostArray | np.generic,
    dtype: DTypeLike,
    /,
    *,
    copy: bool = True,
    device: Device | str | None = None,
) -> Array:
    """Return an array cast to `dtype`.

    >>> gl.astype_cuda(gl.give_cuda([1.5]), int)
    array([1])
    """
    check_device(device)
    if not isinstance(x := ours(x), Array | np.ndarray | np.generic):
        raise TypeError(f"astype() needs an array, not {type(x).__name__}")
    array = as_array(x)
    return (array[()] if isinstance(x, np.generic) else array).astype(dtype, copy=copy)
