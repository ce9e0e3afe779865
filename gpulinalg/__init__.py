"""NumPy-compatible linear algebra on the GPU.

`give_cuda` and `get_cuda` move data. Each function of `gpulinalg.numpy` is also here, as
``<name>_cuda``, and so is each of `gpulinalg.numpy.linalg` whose name is free.
"""

from importlib import import_module as _import_module
from typing import Any as _Any

from . import _pickles, numpy
from ._core.control import benchmark, device_cuda, explain, stats, synchronize
from ._methods import Array
from ._options import HostFallbackWarning, options, set_options
from ._transfer import get_cuda, give_cuda
from .interop._imports import watch_imports as _watch_imports
from .numpy._namespace import FUNCTIONS as _FUNCTIONS

__version__ = "0.2.0"
_OWN = [
    "Array",
    "HostFallbackWarning",
    "benchmark",
    "device_cuda",
    "explain",
    "get_cuda",
    "give_cuda",
    "options",
    "set_options",
    "stats",
    "synchronize",
]
_ON_DEMAND = ("geometry", "scipy", "solvers", "vec")
_KERNELS = [
    "CompileError",
    "ElementwiseKernel",
    "RawKernel",
    "ReductionKernel",
    "mapped_empty",
    "register_dtype",
    "ufunc",
]

# A name in linalg gives way to the same one at the top level.
_DERIVED = {
    f"{short}_cuda": _FUNCTIONS.get(short, function)
    for name, function in _FUNCTIONS.items()
    if "." not in (short := name.removeprefix("linalg."))
}
__all__ = _OWN + _KERNELS + sorted(_DERIVED)

_pickles.claim_names(globals())
_pickles.add_old_modules()
globals().update(_DERIVED)
_watch_imports()


def load_ipython_extension(shell: _Any) -> None:
    """Add ``%gpu_timeit``. IPython calls this for ``%load_ext gpulinalg``."""
    from .interop._magic import register

    register(shell)


def __getattr__(name: str) -> object:
    """Load at first use the parts that most programs do not need."""
    if name in _ON_DEMAND:
        return _import_module(f"{__name__}.{name}")
    if name not in _KERNELS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from . import _kernels

    return globals().setdefault(name, getattr(_kernels, name))


def __dir__() -> list[str]:
    return [*__all__, "numpy", *_ON_DEMAND]
