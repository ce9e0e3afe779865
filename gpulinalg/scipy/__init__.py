"""Parts of SciPy on the device, with SciPy's names and signatures."""

from importlib import import_module as _import_module

from . import linalg, sparse, spatial

__all__ = ["fft", "linalg", "sparse", "spatial"]


def __getattr__(name: str) -> object:
    if name == "fft":  # it imports SciPy, so it is loaded at first use
        return _import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
