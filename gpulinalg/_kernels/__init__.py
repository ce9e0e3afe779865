"""Users' own CUDA. The names are public as ``gpulinalg.<name>``."""

from .. import _pickles
from .._codegen.kernel import CompileError
from .._ir.c_types import register_dtype
from .loops import ElementwiseKernel, ReductionKernel
from .mapped import mapped_empty
from .raw import RawKernel
from .ufuncs import ufunc

__all__ = [
    "CompileError",
    "ElementwiseKernel",
    "RawKernel",
    "ReductionKernel",
    "mapped_empty",
    "register_dtype",
    "ufunc",
]

_pickles.claim_names({**globals(), "__name__": "gpulinalg"})
