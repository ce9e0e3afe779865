"""``scipy.fft`` on the device. This module is also a backend for ``scipy.fft.set_backend``.

No input is ever overwritten: ``overwrite_x`` only permits it. ``workers`` has no effect.
"""

# These touch no array data, so they are SciPy's own.
from scipy.fft import (
    fhtoffset,
    get_workers,
    next_fast_len,
    prev_fast_len,
    register_backend,
    set_backend,
    set_global_backend,
    set_workers,
    skip_backend,
)

from ...numpy.fft import fftshift, ifftshift
from .. import _namespace
from ._backend import __ua_convert__ as __ua_convert__
from ._backend import __ua_domain__ as __ua_domain__
from ._backend import __ua_function__ as __ua_function__
from ._fourier import (
    fft,
    fft2,
    fftn,
    hfft,
    hfft2,
    hfftn,
    ifft,
    ifft2,
    ifftn,
    ihfft,
    ihfft2,
    ihfftn,
    irfft,
    irfft2,
    irfftn,
    rfft,
    rfft2,
    rfftn,
)
from ._frequencies import fftfreq, rfftfreq
from ._trigonometric import dct, dctn, dst, dstn, idct, idctn, idst, idstn

__all__ = [
    "dct",
    "dctn",
    "dst",
    "dstn",
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "fhtoffset",
    "get_workers",
    "hfft",
    "hfft2",
    "hfftn",
    "idct",
    "idctn",
    "idst",
    "idstn",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "ihfft2",
    "ihfftn",
    "irfft",
    "irfft2",
    "irfftn",
    "next_fast_len",
    "prev_fast_len",
    "register_backend",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
    "set_backend",
    "set_global_backend",
    "set_workers",
    "skip_backend",
]

_namespace.publish(globals())
