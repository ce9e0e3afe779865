"""``scipy.special`` on the device. Its ufuncs broadcast, promote and fuse like NumPy's."""

from __future__ import annotations

import math

import numpy as np

from ..._core.array.array import Array
from ..._core.calls import ufuncs as _ufuncs
from ..._core.calls.ufunc import Ufunc
from ..._core.exchange.inputs import as_array
from ..._core.types import ArrayLike
from ...numpy._creation.ranges import arange
from .. import _namespace
from ._softmax import log_softmax, logsumexp, softmax
from ._table import *  # noqa: F403
from ._table import gammaln

__all__ = ["log_softmax", "logsumexp", "multigammaln", "softmax", "softplus"]
__all__ += [name for name, item in list(globals().items()) if isinstance(item, Ufunc)]


def softplus(x: ArrayLike, **kwargs: object) -> Array:
    """Return ``log(1 + exp(x))``. The keywords are those of a ufunc.

    >>> gl.scipy.special.softplus([-np.inf, 1000])
    array([   0., 1000.])
    """
    return _ufuncs.logaddexp(0, x, **kwargs)


def multigammaln(a: ArrayLike, d: float) -> Array:
    """Return the logarithm of the multivariate gamma function of dimension `d`.

    It waits for the device, to check that every `a` is above ``(d - 1) / 2``.

    >>> gl.scipy.special.multigammaln([2.5, 4], 2).round(3)
    array([0.857, 3.565])
    """
    if np.shape(d) or not float(d).is_integer():
        raise ValueError(f"the dimension d must be one whole number, not {d!r}")
    a, count = as_array(a), float(d)
    if (a <= (count - 1) / 2).any():
        raise ValueError(f"every a must be above (d - 1) / 2, which is {(count - 1) / 2}")
    terms = gammaln(a[..., None] - arange(count) / 2)
    return _ufuncs.add(terms.sum(-1), count * (count - 1) / 4 * math.log(math.pi))


_namespace.publish(globals())
