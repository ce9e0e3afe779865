"""`give_cuda` and `get_cuda`, for dense and sparse arrays."""

from __future__ import annotations

from typing import Any, Protocol, overload

import numpy as np

from ._core.array.array import Array, Container
from ._core.exchange.inputs import as_array, device_copy
from ._core.exchange.transfer import download
from ._core.types import DTypeLike, HostArray
from .numpy._matrix import asmatrix


class _Sparse(Protocol):
    """A sparse array or matrix, ours or SciPy's."""

    def tocsr(self) -> object: ...


def _is_sparse(a: object) -> bool:
    return not isinstance(a, (Array, np.ndarray)) and hasattr(type(a), "tocsr")


def _as_sparse(a: Any, dtype: DTypeLike | None) -> Any:
    from .scipy.sparse._container import Sparse, is_host_matrix
    from .scipy.sparse._formats import coo_array, csr_array

    if isinstance(a, Sparse):
        return a.astype(dtype or a.dtype)
    result = (coo_array if a.format == "coo" else csr_array)(a, dtype=dtype)
    result._was_matrix = is_host_matrix(a)
    return result


def matrix_on_device(a: Any) -> object:
    """Return a ``numpy.matrix`` or one of SciPy's sparse classes as ours of the same kind."""
    if isinstance(a, np.matrix):
        return asmatrix(a)
    from .scipy.sparse._container import on_device

    return on_device(a)


@overload
def give_cuda(a: _Sparse, dtype: DTypeLike | None = None) -> Any: ...
@overload
def give_cuda(a: object, dtype: DTypeLike | None = None) -> Array: ...
def give_cuda(a: object, dtype: DTypeLike | None = None) -> Any:
    """Copy data to the device.

    Parameters
    ----------
    a : array_like
        Anything that ``numpy.array`` takes, or a device array. It may change once this returns.
        One of SciPy's sparse classes becomes a CSR array of `gpulinalg.scipy.sparse`, or stays COO.
    dtype : dtype, optional
        By default, the one that ``numpy.array`` would choose.

    Examples
    --------
    >>> gl.give_cuda([[1, 2], [3, 4]], "float32")
    array([[1., 2.],
           [3., 4.]], dtype=float32)
    """
    if _is_sparse(a):
        return _as_sparse(a, dtype)
    return device_copy(a, dtype)


@overload
def get_cuda(a: _Sparse, out: None = None) -> Any: ...
@overload
def get_cuda(a: object, out: HostArray | None = None) -> HostArray: ...
def get_cuda(a: object, out: HostArray | None = None) -> Any:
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
        return (a if isinstance(a, Container) else _as_sparse(a, None)).get()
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
