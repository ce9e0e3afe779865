"""A ufunc for each row of the op table, under every name that NumPy has for it."""

import numpy as np

from .ufunc import UFUNCS

_BY_NAME = {
    name: UFUNCS[twin]
    for name, twin in vars(np).items()
    if type(twin) is np.ufunc and twin in UFUNCS
}
__all__ = sorted(_BY_NAME)
globals().update(_BY_NAME)
