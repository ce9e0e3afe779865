"""The ``_cuda`` functions of compas_hpc.

Those that make arrays make float32, and the others keep their input's precision. `dim` was a block
size, and is ignored.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .. import _transfer
from .. import numpy as np
from .._backends import backend
from .._core.array.array import Array
from .._core.types import ArrayLike, HostArray, ShapeLike
from ._arguments import as_operand
from .skcuda import misc

__all__ = [
    "abs_cuda",
    "acos_cuda",
    "argmax_cuda",
    "argmin_cuda",
    "asin_cuda",
    "atan_cuda",
    "ceil_cuda",
    "cos_cuda",
    "cosh_cuda",
    "device_cuda",
    "diag_cuda",
    "dot_cuda",
    "exp_cuda",
    "eye_cuda",
    "floor_cuda",
    "get_cuda",
    "give_cuda",
    "hstack_cuda",
    "log10_cuda",
    "log_cuda",
    "max_cuda",
    "maximum_cuda",
    "mean_cuda",
    "min_cuda",
    "minimum_cuda",
    "ones_cuda",
    "rand_cuda",
    "round_cuda",
    "sin_cuda",
    "sinh_cuda",
    "sqrt_cuda",
    "sum_cuda",
    "tan_cuda",
    "tanh_cuda",
    "tile_cuda",
    "transpose_cuda",
    "vstack_cuda",
    "zeros_cuda",
]


def device_cuda() -> None:
    """Print the device and its attributes. On the CPU backend, print its name and memory."""
    device, card = backend().device, backend().native_device
    print(f"Device: {device.name}")
    if device.compute_capability:
        print("Compute Capability: {}.{}".format(*device.compute_capability))
    print(f"Total Memory: {device.memory // 2**20} MB")
    if card is not None:
        for name, value in sorted(misc._attributes(card).items()):
            print(f"{name}: {value}")


def give_cuda(a: ArrayLike, type: str = "real") -> Array:
    """Copy data to the device as float32, or as complex64 if `type` is "complex".

    >>> give_cuda([1, 2])
    array([1., 2.], dtype=float32)
    """
    if type not in ("real", "complex"):
        raise ValueError(f"type must be 'real' or 'complex', not {type!r}")
    return _transfer.give_cuda(a, np.float32 if type == "real" else np.complex64)


def get_cuda(a: ArrayLike) -> HostArray:
    """Copy an array to the host."""
    return np.asarray(a).get()


def rand_cuda(shape: ShapeLike) -> Array:
    """Draw evenly from [0, 1]. ``gpulinalg.numpy.random.seed`` makes the draws repeatable."""
    random: Any = np.random  # its functions are bound at import, where type checkers cannot see
    return np.asarray(random.random_sample(shape), np.float32)


def zeros_cuda(shape: ShapeLike) -> Array:
    """Return an array of zeros."""
    return np.zeros(shape, np.float32)


def ones_cuda(shape: ShapeLike) -> Array:
    """Return an array of ones."""
    return np.ones(shape, np.float32)


def eye_cuda(n: int) -> Array:
    """Return the identity matrix with `n` rows."""
    return np.eye(n, dtype=np.float32)


def diag_cuda(a: ArrayLike) -> Array:
    """Return the diagonal matrix of a vector, or a copy of a matrix's diagonal, as float32."""
    return np.diag(np.asarray(a)).astype(np.float32)


def transpose_cuda(a: ArrayLike) -> Array:
    """Return a view with the axes reversed."""
    return np.asarray(a).T


def dot_cuda(a: ArrayLike, b: ArrayLike, dim: int = 2) -> Array:
    """Return the matrix product."""
    return np.matmul(np.asarray(a), np.asarray(b))


def tile_cuda(a: ArrayLike, shape: ShapeLike, dim: int = 4) -> Array:
    """Repeat a matrix ``shape[0]`` times downwards and ``shape[1]`` times across.

    >>> tile_cuda(give_cuda([[1, 2]]), (1, 2))
    array([[1., 2., 1., 2.]], dtype=float32)
    """
    return np.ascontiguousarray(np.tile(np.asarray(a), shape))


def hstack_cuda(a: ArrayLike, b: ArrayLike, dim: int = 4) -> Array:
    """Return `a` with `b` to its right."""
    return np.ascontiguousarray(np.hstack([np.asarray(a), np.asarray(b)]))


def vstack_cuda(a: ArrayLike, b: ArrayLike, dim: int = 4) -> Array:
    """Return `a` with `b` below it."""
    return np.ascontiguousarray(np.vstack([np.asarray(a), np.asarray(b)]))


def sum_cuda(a: ArrayLike, axis: int | None = None) -> Array:
    """Add all the elements, or those along an axis, which is kept.

    >>> sum_cuda(give_cuda([[1, 2], [3, 4]]), axis=0)
    array([[4., 6.]], dtype=float32)
    """
    return misc.sum(a, axis, keepdims=axis is not None)


def mean_cuda(a: ArrayLike, axis: int | None) -> Array:
    """Return the means along an axis, which is dropped."""
    return misc.mean(a, axis)


def max_cuda(a: ArrayLike, axis: int | None) -> Array:
    """Return the largest elements along an axis, which is kept. NaN is ignored."""
    return misc.max(a, axis, keepdims=True)


def min_cuda(a: ArrayLike, axis: int | None) -> Array:
    """Return the smallest elements along an axis, which is kept. NaN is ignored."""
    return misc.min(a, axis, keepdims=True)


def argmax_cuda(a: ArrayLike, axis: int) -> Array:
    """Return the positions of `max_cuda`'s elements, as uint32."""
    return misc.argmax(a, axis, keepdims=True)


def argmin_cuda(a: ArrayLike, axis: int) -> Array:
    """Return the positions of `min_cuda`'s elements, as uint32."""
    return misc.argmin(a, axis, keepdims=True)


def maximum_cuda(a: ArrayLike, b: ArrayLike | None = None) -> Array:
    """Return the larger of each pair, or with no `b` the largest element. NaN is ignored.

    >>> print(maximum_cuda(give_cuda([1, np.nan, 3])))
    3.0
    """
    return np.nanmax(np.asarray(a)) if b is None else np.fmax(as_operand(a), as_operand(b))


def minimum_cuda(a: ArrayLike, b: ArrayLike | None = None) -> Array:
    """Return the smaller of each pair, or with no `b` the smallest element. NaN is ignored."""
    return np.nanmin(np.asarray(a)) if b is None else np.fmin(as_operand(a), as_operand(b))


def round_cuda(a: ArrayLike, dim: int = 4) -> Array:
    """Round to whole numbers, with halves going away from zero.

    >>> round_cuda(give_cuda([0.5, 2.5, -2.5]))
    array([ 1.,  3., -3.], dtype=float32)
    """
    a = np.asarray(a)
    # Adding a half before truncating would itself round, and carry 0.49999997 up to 1.
    whole = np.trunc(a)
    return np.where(abs(a - whole) >= 0.5, whole + np.sign(a), whole)


def _elementwise(name: str) -> Callable[..., Array]:
    ufunc: Callable[[Array], Array] = getattr(np, name)

    def function(a: ArrayLike) -> Array:
        return ufunc(np.asarray(a))

    function.__name__ = function.__qualname__ = f"{name}_cuda"
    function.__doc__ = f"Return ``numpy.{name}`` of each element."
    return function


abs_cuda = _elementwise("abs")
acos_cuda = _elementwise("acos")
asin_cuda = _elementwise("asin")
atan_cuda = _elementwise("atan")
ceil_cuda = _elementwise("ceil")
cos_cuda = _elementwise("cos")
cosh_cuda = _elementwise("cosh")
exp_cuda = _elementwise("exp")
floor_cuda = _elementwise("floor")
log_cuda = _elementwise("log")
log10_cuda = _elementwise("log10")
sin_cuda = _elementwise("sin")
sinh_cuda = _elementwise("sinh")
sqrt_cuda = _elementwise("sqrt")
tan_cuda = _elementwise("tan")
tanh_cuda = _elementwise("tanh")
