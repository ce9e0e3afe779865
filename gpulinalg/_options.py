"""Settings that change how calls run, per process and per thread."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import Any

from ._settings import Settings, ever_set, restore, settings

_CHOICES: dict[str, tuple[Any, ...]] = {
    "lazy": (True, False),
    "compile": ("background", "wait"),
    "host_fallback": ("warn", "allow", "raise"),
    "host_copy": ("allow", "warn", "raise"),
    "check_linalg": (True, False),
    "linalg_precision": ("double", "input"),
    "matmul_precision": ("full", "split", "tf32"),
}


class HostFallbackWarning(UserWarning):
    """Work left the device: a function had no device version, or other code copied an array."""


def _check(values: dict[str, Any]) -> None:
    for name, value in values.items():
        if name == "memory_limit":
            is_count = isinstance(value, Integral) and not isinstance(value, bool)
            if value is not None and not (is_count and value >= 0):
                raise ValueError(f"memory_limit must be None or a count of bytes, not {value!r}")
        elif name not in _CHOICES:
            known = ", ".join([*_CHOICES, "memory_limit"])
            raise TypeError(f"unknown option {name!r}; the options are {known}")
        elif value not in _CHOICES[name]:
            raise ValueError(f"{name} must be one of {_CHOICES[name]}, not {value!r}")


def set_options(**values: Any) -> None:
    """Set options for the whole process. See `options` for their names.

    Examples
    --------
    >>> gl.set_options(matmul_precision="full")
    """
    _check(values)
    ever_set.update(values)
    for name, value in values.items():
        setattr(Settings, name, value)


@contextmanager
def options(**values: Any) -> Iterator[None]:
    """Set options for this thread, inside a ``with`` block.

    Parameters
    ----------
    lazy : bool
        Whether elementwise calls wait to be fused. Default True.
    compile : {"background", "wait"}
        Whether a new expression runs on the general kernel while its own compiles, or waits for
        that. The results are the same.
    host_fallback : {"warn", "allow", "raise"}
        What happens when a NumPy function has no device version.
    host_copy : {"allow", "warn", "raise"}
        What happens when other code copies an array to the host, as ``numpy.asarray`` does.
    check_linalg : bool
        Whether factorisations wait for the device to report failure. Default True.
    linalg_precision : {"double", "input"}
        The precision in which float32 matrices are factorised.
    matmul_precision : {"full", "split", "tf32"}
        "split" makes large float32 products from three float16 ones, at about float32's accuracy.
        "tf32" lets float32 products round their inputs to 11 bits.
    memory_limit : int or None
        The most bytes that arrays may hold; past it, calls raise MemoryError.

    Examples
    --------
    >>> with gl.options(lazy=False):
    ...     gl.give_cuda([1, 2]) + 1
    array([2, 3])
    """
    _check(values)
    ever_set.update(values)
    before = dict(vars(settings))
    vars(settings).update(values)
    try:
        yield
    finally:
        restore(before)
