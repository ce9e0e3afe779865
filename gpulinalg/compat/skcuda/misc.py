"""``skcuda.misc``: the device, new arrays, broadcasting and reductions.

`allocator` and `stream` are accepted and ignored. Where scikit-cuda checked its input with
``assert``, these raise AssertionError.
"""

from __future__ import annotations

import math
import numbers
import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Protocol

from ... import numpy as np
from ..._backends import backend
from ..._core.array.array import Array
from ..._core.calls.ufunc import Ufunc
from ..._core.control import device_cuda, synchronize
from ..._core.types import ArrayLike, DTypeLike, Order, ShapeLike
from ..._ir.dtypes import DType
from .._arguments import as_matrix, as_operand, as_vector, destination

__all__ = [
    "add",
    "add_matvec",
    "argmax",
    "argmin",
    "cumsum",
    "diff",
    "div_matvec",
    "divide",
    "get_by_index",
    "get_compute_capability",
    "get_current_device",
    "get_dev_attrs",
    "init",
    "max",
    "maxabs",
    "mean",
    "min",
    "mult_matvec",
    "multiply",
    "ones",
    "ones_like",
    "select_block_grid_sizes",
    "set_by_index",
    "shutdown",
    "std",
    "subtract",
    "sum",
    "var",
    "zeros",
    "zeros_like",
]


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise AssertionError(message)


class _Device(Protocol):
    """The part of ``pycuda.driver.Device`` that both backends have."""

    def name(self) -> str: ...
    def total_memory(self) -> int: ...
    def compute_capability(self) -> tuple[int, int]: ...
    def get_attributes(self) -> Mapping[Any, int]: ...


class _Processor:
    """Answers for ``pycuda.driver.Device`` on the CPU backend."""

    def name(self) -> str:
        return device_cuda().name

    def total_memory(self) -> int:
        return device_cuda().memory

    def compute_capability(self) -> tuple[int, int]:
        return 0, 0

    def get_attributes(self) -> dict[str, int]:
        """Return the launch limits that every GPU since compute capability 3.0 has."""
        return {
            "MAX_THREADS_PER_BLOCK": 1024,
            "MAX_BLOCK_DIM_X": 1024,
            "MAX_BLOCK_DIM_Y": 1024,
            "MAX_BLOCK_DIM_Z": 64,
            "MAX_GRID_DIM_X": 2**31 - 1,
            "MAX_GRID_DIM_Y": 2**16 - 1,
            "MAX_GRID_DIM_Z": 2**16 - 1,
        }


def _attributes(dev: _Device) -> dict[str, int]:
    return {str(key): value for key, value in dev.get_attributes().items()}


def init(allocator: object = None) -> None:
    """Open the device, and leave its context current for PyCUDA."""
    device_cuda()


def shutdown() -> None:
    """Finish all pending work. Arrays and functions stay usable."""
    synchronize()


def get_current_device() -> _Device:
    """Return the ``pycuda.driver.Device`` in use.

    The CPU backend gives a stand-in with `name`, `total_memory`, `compute_capability` and
    `get_attributes`. It has capability 0.0, and a GPU's limits on blocks and grids.
    """
    card = backend().native_device
    return _Processor() if card is None else card


def get_compute_capability(dev: _Device) -> float:
    """Return a device's compute capability as a number, such as 8.6."""
    return float("{}.{}".format(*dev.compute_capability()))


def get_dev_attrs(dev: _Device) -> list[Any]:
    """Return the most threads in a block, the largest block and the largest grid.

    >>> get_dev_attrs(get_current_device())[:2]
    [1024, (1024, 1024, 64)]
    """
    values = _attributes(dev)
    block, grid = (
        tuple(values[f"MAX_{level}_DIM_{axis}"] for axis in "XYZ") for level in ("BLOCK", "GRID")
    )
    return [values["MAX_THREADS_PER_BLOCK"], block, grid]


def select_block_grid_sizes(
    dev: _Device, data_shape: int | Iterable[int], threads_per_block: int | None = None
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Return a block and a grid with a thread for each element. The grid fills x, then y, then z.

    >>> select_block_grid_sizes(get_current_device(), (100, 30), 256)
    ((256, 1, 1), (12, 1, 1))
    """
    most_threads, _, largest_grid = get_dev_attrs(dev)
    threads = most_threads if threads_per_block is None else operator.index(threads_per_block)
    if not 1 <= threads <= most_threads:
        raise ValueError(f"threads_per_block must be from 1 to {most_threads}, not {threads}")
    lengths = [int(n) for n in (data_shape if np.iterable(data_shape) else [data_shape])]
    if any(n < 0 for n in lengths):
        raise ValueError(f"data_shape has a negative length: {data_shape}")
    blocks = -(-math.prod(lengths) // threads) or 1  # an empty grid cannot be launched
    grid = []
    for limit in largest_grid:
        grid.append(blocks if blocks < limit else limit)
        blocks = -(-blocks // limit)
    if blocks > 1:
        raise ValueError(f"data_shape {data_shape} is too large for a grid of {largest_grid}")
    return (threads, 1, 1), tuple(grid)


def zeros(
    shape: ShapeLike, dtype: DTypeLike, order: Order = "C", allocator: object = None
) -> Array:
    """Return an array of zeros."""
    return np.zeros(shape, dtype, order)


def ones(shape: ShapeLike, dtype: DTypeLike, order: Order = "C", allocator: object = None) -> Array:
    """Return an array of ones."""
    return np.ones(shape, dtype, order)


def zeros_like(a: ArrayLike) -> Array:
    """Return zeros in the shape, dtype and memory order of `a`."""
    return np.zeros_like(np.asarray(a))


def ones_like(a: ArrayLike) -> Array:
    """Return ones in the shape, dtype and memory order of `a`."""
    return np.ones_like(np.asarray(a))


def maxabs(x_gpu: ArrayLike) -> Array:
    """Return the largest magnitude, ignoring NaN. It is float32 unless the input is double."""
    x = np.asarray(x_gpu)
    if x.dtype not in (np.float64, np.complex64, np.complex128):
        x = np.asarray(x, np.float32)
    return np.asarray(np.nanmax(abs(x), initial=0))


def _sum_dtype(x: Array) -> DType | None:
    """PyCUDA's sums do not widen integers."""
    return None if x.dtype.kind == "b" else x.dtype


def cumsum(x_gpu: ArrayLike) -> Array:
    """Return the running sum of the elements, taken row by row, as a new vector."""
    x = np.asarray(x_gpu)
    return np.cumsum(x, dtype=_sum_dtype(x))


def diff(x_gpu: ArrayLike) -> Array:
    """Return each element of a vector minus the one before."""
    return np.diff(as_vector(x_gpu, "x_gpu"))


def _indices(ind: ArrayLike) -> Array:
    indices = np.asarray(ind)
    _require(indices.ndim == 1, f"ind must have one axis, not shape {indices.shape}")
    _require(indices.dtype.kind in "iu", f"ind must hold integers, not {indices.dtype}")
    return indices


def get_by_index(src_gpu: ArrayLike, ind: ArrayLike) -> Array:
    """Return the elements at the positions `ind`, which count row by row."""
    return np.take(np.asarray(src_gpu), _indices(ind))


def set_by_index(
    dest_gpu: Array, ind: ArrayLike, src_gpu: ArrayLike, ind_which: str = "dest"
) -> None:
    """Do ``dest_gpu[ind] = src_gpu``, or with ``ind_which="src"``, ``dest_gpu[:] = src_gpu[ind]``.

    >>> x = zeros(3, np.int64)
    >>> set_by_index(x, [2, 0], gl.give_cuda([7, 8]))
    >>> x
    array([8, 0, 7])
    """
    dest, indices, src = destination(dest_gpu, "dest_gpu"), _indices(ind), np.asarray(src_gpu)
    if ind_which not in ("dest", "src"):
        raise ValueError(f"ind_which must be 'dest' or 'src', not {ind_which!r}")
    _require(dest.dtype == src.dtype, f"dest_gpu is {dest.dtype}, but src_gpu is {src.dtype}")
    if not indices.size:
        return
    name, count = ("src_gpu", src.size) if ind_which == "dest" else ("dest_gpu", dest.size)
    _require(indices.size == count, f"ind has {indices.size} elements, but {name} has {count}")
    if ind_which == "dest":
        np.put(dest, indices, src)
    else:
        dest[...] = np.take(src, indices).reshape(dest.shape)


def _broadcast(ufunc: Ufunc, x_gpu: ArrayLike, y_gpu: ArrayLike) -> Array:
    x, y = as_operand(x_gpu), as_operand(y_gpu)
    shapes = [getattr(operand, "shape", ()) for operand in (x, y)]
    try:
        np.broadcast_shapes(*shapes)
    except ValueError:
        raise TypeError("the shapes {} and {} do not broadcast".format(*shapes)) from None
    return ufunc(x, y)


def add(x_gpu: ArrayLike, y_gpu: ArrayLike) -> Array:
    """Return ``x_gpu + y_gpu``, with NumPy's broadcasting."""
    return _broadcast(np.add, x_gpu, y_gpu)


def subtract(x_gpu: ArrayLike, y_gpu: ArrayLike) -> Array:
    """Return ``x_gpu - y_gpu``, with NumPy's broadcasting."""
    return _broadcast(np.subtract, x_gpu, y_gpu)


def multiply(x_gpu: ArrayLike, y_gpu: ArrayLike) -> Array:
    """Return ``x_gpu * y_gpu``, with NumPy's broadcasting."""
    return _broadcast(np.multiply, x_gpu, y_gpu)


def divide(x_gpu: ArrayLike, y_gpu: ArrayLike) -> Array:
    """Return ``x_gpu / y_gpu``, with NumPy's broadcasting."""
    return _broadcast(np.divide, x_gpu, y_gpu)


def _matvec(
    ufunc: Ufunc, x_gpu: ArrayLike, a_gpu: ArrayLike, axis: int | None, out: Array | None
) -> Array:
    x, a = as_matrix(x_gpu, "x_gpu"), np.asarray(a_gpu)
    rows, columns = x.shape
    if axis is None:
        fits = a.shape in ((columns,), (1, columns), (rows, 1))
    elif axis in (-2, -1, 0, 1):
        a = as_vector(a, "a_gpu")
        fits = a.size == x.shape[axis]
    else:
        raise ValueError(f"axis {axis} is out of bounds for a matrix")
    if not fits:
        raise ValueError(f"a_gpu of shape {a.shape} does not fit {x.shape} with axis={axis}")
    if axis in (-2, 0):
        a = a[:, None]
    if out is None:
        return ufunc(x, a)
    target = destination(out, "out")
    _require(target.dtype == x.dtype, f"out must be {x.dtype}, not {target.dtype}")
    _require(target.shape == x.shape, f"out must have shape {x.shape}, not {target.shape}")
    ufunc(x, a, out=target)
    return out


def add_matvec(
    x_gpu: ArrayLike,
    a_gpu: ArrayLike,
    axis: int | None = None,
    out: Array | None = None,
    stream: object = None,
) -> Array:
    """Add a vector that runs along `axis` of a matrix. With no `axis`, it broadcasts as in NumPy.

    >>> add_matvec(zeros((2, 2), np.int64), gl.give_cuda([1, 2]), axis=0)
    array([[1, 1],
           [2, 2]])
    """
    return _matvec(np.add, x_gpu, a_gpu, axis, out)


def div_matvec(
    x_gpu: ArrayLike,
    a_gpu: ArrayLike,
    axis: int | None = None,
    out: Array | None = None,
    stream: object = None,
) -> Array:
    """Divide a matrix by a vector that runs along `axis`, as in `add_matvec`."""
    return _matvec(np.divide, x_gpu, a_gpu, axis, out)


def mult_matvec(
    x_gpu: ArrayLike,
    a_gpu: ArrayLike,
    axis: int | None = None,
    out: Array | None = None,
    stream: object = None,
) -> Array:
    """Multiply a matrix's elements by a vector that runs along `axis`, as in `add_matvec`."""
    return _matvec(np.multiply, x_gpu, a_gpu, axis, out)


def _axis(x: Array, axis: int | None, error: type[Exception] = ValueError) -> int | None:
    """A vector is reduced whole, whatever the axis."""
    if axis is None or x.ndim < 2:
        return None
    if not -x.ndim <= axis < x.ndim:
        raise error(f"axis {axis} is out of bounds for shape {x.shape}")
    return axis


def _delivered(result: Array, out: Array | None) -> Array:
    """Return a reduction's result, or `out` with the result in its first elements."""
    if out is None:
        return np.asarray(result)
    target = destination(out, "out")
    _require(target.dtype == result.dtype, f"out must be {result.dtype}, not {target.dtype}")
    _require(target.size >= result.size, f"out needs {result.size} elements, not {target.size}")
    if target.size == result.size:
        target[...] = result.reshape(target.shape)
    else:
        target.flat[: result.size] = result.reshape(-1)
    return out


def sum(
    x_gpu: ArrayLike, axis: int | None = None, out: Array | None = None, keepdims: bool = False
) -> Array:
    """Add all the elements, or those along an axis, in the input's dtype.

    >>> sum(ones((2, 3), np.int32), axis=1)
    array([3, 3], dtype=int32)
    """
    x = np.asarray(x_gpu)
    return _delivered(np.sum(x, _axis(x, axis), _sum_dtype(x), keepdims=keepdims), out)


def mean(
    x_gpu: ArrayLike, axis: int | None = None, out: Array | None = None, keepdims: bool = False
) -> Array:
    """Return the mean of all the elements, or the means along an axis."""
    x = np.asarray(x_gpu)
    return _delivered(np.mean(x, _axis(x, axis), keepdims=keepdims), out)


def _spread(
    reduce: Callable[..., Array], x_gpu: ArrayLike, ddof: int, axis: int | None, keepdims: bool
) -> Array:
    x = np.asarray(x_gpu)
    _require(isinstance(ddof, numbers.Integral), f"ddof must be an integer, not {ddof!r}")
    return np.asarray(reduce(x, _axis(x, axis), ddof=ddof, keepdims=keepdims))


def var(
    x_gpu: ArrayLike,
    ddof: int = 0,
    axis: int | None = None,
    stream: object = None,
    keepdims: bool = False,
) -> Array:
    """Return the variance. Unlike in NumPy, `ddof` comes before `axis`.

    >>> print(var(gl.give_cuda([1.0, 3.0]), 1))
    2.0
    """
    return _spread(np.var, x_gpu, ddof, axis, keepdims)


def std(
    x_gpu: ArrayLike,
    ddof: int = 0,
    axis: int | None = None,
    stream: object = None,
    keepdims: bool = False,
) -> Array:
    """Return the standard deviation. Unlike in NumPy, `ddof` comes before `axis`."""
    return _spread(np.std, x_gpu, ddof, axis, keepdims)


def _ordered(a_gpu: ArrayLike) -> Array:
    a = np.asarray(a_gpu)
    if a.dtype.kind == "c":
        raise ValueError(f"complex numbers have no order, and a_gpu is {a.dtype}")
    return a


def _extreme(
    reduce: Callable[..., Array], a_gpu: ArrayLike, axis: int | None, keepdims: bool
) -> Array:
    a = _ordered(a_gpu)
    axis = _axis(a, axis, AssertionError)
    return reduce(a, axis, keepdims=keepdims or axis is None)


def max(a_gpu: ArrayLike, axis: int | None = None, keepdims: bool = False) -> Array:
    """Return the largest elements, ignoring NaN. That of a whole array keeps every axis.

    >>> max(gl.give_cuda([[1, 4], [3, 2]]))
    array([[4]])
    """
    return _extreme(np.nanmax, a_gpu, axis, keepdims)


def min(a_gpu: ArrayLike, axis: int | None = None, keepdims: bool = False) -> Array:
    """Return the smallest elements, ignoring NaN. That of a whole array keeps every axis."""
    return _extreme(np.nanmin, a_gpu, axis, keepdims)


def _position(
    find: Callable[..., Array], worst: float, a_gpu: ArrayLike, axis: int | None, keepdims: bool
) -> Array:
    if axis is None:
        raise NotImplementedError("an axis is needed: pass a_gpu.ravel() and axis=0 for the whole")
    a = _ordered(a_gpu)
    axis = _axis(a, axis, AssertionError)
    if a.dtype.kind == "f":
        a = np.where(np.isnan(a), worst, a)
    return np.asarray(find(a, axis, keepdims=keepdims), np.uint32)


def argmax(a_gpu: ArrayLike, axis: int, keepdims: bool = False) -> Array:
    """Return the positions of the largest elements along an axis, as uint32. NaN is ignored.

    >>> argmax(gl.give_cuda([[1, 4], [3, 2]]), 1)
    array([1, 0], dtype=uint32)
    """
    return _position(np.argmax, -math.inf, a_gpu, axis, keepdims)


def argmin(a_gpu: ArrayLike, axis: int, keepdims: bool = False) -> Array:
    """Return the positions of the smallest elements along an axis, as uint32. NaN is ignored."""
    return _position(np.argmin, math.inf, a_gpu, axis, keepdims)
