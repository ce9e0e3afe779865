"""Parts of SciPy on the device, with SciPy's names and signatures."""

from importlib import import_module as _import_module

from . import linalg, sparse, spatial

__all__ = ["fft", "linalg", "sparse", "spatial", "special"]


def __getattr__(name: str) -> object:
    if name in ("fft", "special"):  # they import SciPy, so they are loaded at first use
        return _import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
