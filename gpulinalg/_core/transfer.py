"""Moving data between the host and the device, and taking any input as an array."""

from __future__ import annotations

import importlib
import warnings
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from .._backends import backend
from .._counters import counters
from .._ir.dtypes import DType, device_dtype
from .._ir.layout import CACHE_SIZE, Layout, copy_axes, dense, layout_of
from .._lazy.node import lock
from .._lazy.record import address_of
from .foreign import adopt, is_foreign
from .handle import Handle, converted, new_empty
from .registry import xp

if TYPE_CHECKING:
    from .array import Array

HostArray = np.ndarray[Any, Any]
PYTHON_NUMBERS = (int, float, complex)


def _bytes_of(host: HostArray) -> HostArray:
    """Return a dense array's memory, in order."""
    return host.ravel("K").view(np.uint8)


def _layout_of(host: HostArray) -> Layout:
    return layout_of(host.shape, host.strides, host.dtype, False, True)


def upload(host: HostArray) -> Array:
    """Return a copy on the device, in the host array's memory order."""
    dtype = device_dtype(host.dtype)
    layout = _layout_of(host)
    with lock:
        array = new_empty(dense(host.shape, dtype, copy_axes(layout)))
        if host.size:
            if dtype != host.dtype or not layout.dense:
                host = host.astype(dtype, "K")
            backend().upload(address_of(array._value), _bytes_of(host))
            counters.bytes_to_device += host.nbytes
    return array


@lru_cache(CACHE_SIZE)
def _packed(layout: Layout) -> Layout:
    return dense(layout.shape, layout.dtype, copy_axes(layout))


def download(array: Array, out: HostArray | None = None) -> HostArray:
    """Return the values in a new host array of the same memory order, or in `out`."""
    given, base = array._value.layout, array._value.base
    layout = _packed(given)
    if not given.dense or (base.address is None and 2 * layout.nbytes < base.layout.nbytes):
        array = converted(array, layout)
    direct = out is not None and out.dtype == layout.dtype and layout.same_elements(_layout_of(out))
    with lock:
        address = address_of(array._value)  # if it is too large, the device is what says so
        if direct:
            host = np.asarray(out)
        else:
            host = np.ndarray(layout.shape, layout.dtype, strides=layout.strides)
        if layout.size:
            backend().download(_bytes_of(host), address)
            counters.bytes_to_host += layout.nbytes
    if out is not None and not direct:
        out[...] = host
    return host if out is None else out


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


def checked_cast(source: Array, result: Array) -> Array:
    """Return `result`, a cast of `source`, after a wait to see that it kept every value."""
    if result.dtype != source.dtype:
        back = result if source.dtype.kind == "c" else result.real
        kept = (result == source) & (back.astype(source.dtype) == source)
        if not xp.all(kept | (xp.isnan(result) & xp.isnan(source))):
            raise ValueError(f"could not cast 'same_value' {source.dtype} to {result.dtype}")
    return result


def holds_arrays(items: Any) -> bool:
    """Whether nested lists hold a device array. It looks at each level's types in one C loop."""
    while items:
        kinds = set(map(type, items))
        if any(issubclass(x, Handle) for x in kinds) or is_foreign(items[0]):
            return True
        if kinds.isdisjoint((list, tuple)):
            break
        items = [part for item in items if type(item) in (list, tuple) for part in item]
    return False


def _stacked(items: Sequence[Any], dtype: DType | None) -> Array:
    """Each item is cast on its own, since a common dtype on the way could change its value."""

    def cast(item: Any) -> Any:
        return as_array(item, dtype) if holds_arrays([item]) else np.asarray(item, dtype)

    array: Array = xp.stack(items if dtype is None else [cast(item) for item in items])
    return array.astype(array.dtype, "C", copy=False)


def as_array(a: Any, dtype: Any = None) -> Array:
    """Return `a` as a device array, which is `a` itself where that will do."""
    dtype = None if dtype is None else device_dtype(dtype)
    if not isinstance(a, Handle):
        if is_foreign(a):
            return as_array(adopt(a), dtype)
        if isinstance(a, np.ma.MaskedArray) and np.ma.is_masked(a):
            raise TypeError("a device array has no mask: pass a.filled(value)")
        if type(a) in (list, tuple) and holds_arrays(a):
            return _stacked(a, dtype)
        return upload(np.asarray(a, dtype))
    array: Array = a  # type: ignore[assignment]
    return array if dtype is None or dtype == array.dtype else array.astype(dtype)


def ours(a: Any) -> Any:
    """Return another library's device array as one of ours, and anything else as it is."""
    return adopt(a) if not isinstance(a, Handle) and is_foreign(a) else a


def as_operand(a: Any) -> Any:
    """Return `a` as a device array, a Python number (weakly typed) or a NumPy scalar."""
    if type(a) in PYTHON_NUMBERS or isinstance(a, Handle):
        return a
    if isinstance(a, (*PYTHON_NUMBERS, np.generic)) or (type(a) is np.ndarray and not a.shape):
        host = np.asarray(a)
        return host.astype(device_dtype(host.dtype))[()]
    return as_array(a)


def _is_sparse(a: Any) -> bool:
    return not isinstance(a, (Handle, np.ndarray)) and hasattr(type(a), "tocsr")


def _as_sparse(a: Any, dtype: Any, copy: bool) -> Any:
    sparse = importlib.import_module("gpulinalg.scipy.sparse")
    return (sparse.coo_array if a.format == "coo" else sparse.csr_array)(a, dtype=dtype, copy=copy)


def give_cuda(a: Any, dtype: Any = None) -> Array:
    """Copy data to the device.

    Parameters
    ----------
    a : array_like
        Anything that ``numpy.array`` takes, or a device array. It may change once this returns.
        A sparse array of any format becomes a CSR array of `gpulinalg.scipy.sparse`, or stays COO.
    dtype : dtype, optional
        By default, the one that ``numpy.array`` would choose.

    Examples
    --------
    >>> gl.give_cuda([[1, 2], [3, 4]], "float32")
    array([[1., 2.],
           [3., 4.]], dtype=float32)
    """
    if _is_sparse(a):
        return _as_sparse(a, dtype, True)
    array = as_array(a, dtype)
    layout = array._value.layout
    if array is a or layout.scalar or array._value.base.shared:
        return converted(array, _packed(layout))
    return array


def get_cuda(a: Any, out: HostArray | None = None) -> HostArray:
    """Copy an array to the host, computing it first if need be.

    Parameters
    ----------
    a : Array
        Or a sparse array, which gives SciPy's.
    out : numpy.ndarray, optional
        An array of the same shape to fill, whose dtype `a` casts to within its kind.

    Examples
    --------
    >>> type(gl.get_cuda(gl.give_cuda([1, 2])))
    <class 'numpy.ndarray'>
    """
    if _is_sparse(a):
        if out is not None:
            raise TypeError("a sparse array cannot be fetched into out")
        return _as_sparse(a, None, False).get()
    array = as_array(a)
    if out is not None:
        if not isinstance(out, np.ndarray):
            raise TypeError(f"out must be a numpy.ndarray, not {type(out).__name__}")
        if out.shape != array.shape:
            raise ValueError(f"out has shape {out.shape}, but the array has {array.shape}")
        if not out.flags.writeable:
            raise ValueError("out is read-only")
        if not np.can_cast(array.dtype, out.dtype, "same_kind"):
            raise TypeError(f"an array of {array.dtype} cannot be put in an out of {out.dtype}")
    return download(array, out)
