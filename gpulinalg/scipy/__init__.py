"""SciPy for device arrays. What has no device version runs on the host, with a warning."""

import typing as _typing

from . import _namespace

if _typing.TYPE_CHECKING:  # each is imported at first use
    from . import fft, linalg, sparse, spatial, special

__all__ = ["fft", "linalg", "sparse", "spatial", "special"]

_namespace.publish(globals())
