"""Series of polynomials: ``numpy.polynomial``, evaluated and fitted on the device."""

import typing as _typing

from .. import _namespace
from ._classes import Chebyshev as Chebyshev
from ._classes import Hermite as Hermite
from ._classes import HermiteE as HermiteE
from ._classes import Laguerre as Laguerre
from ._classes import Legendre as Legendre
from ._classes import Polynomial as Polynomial

_namespace.publish(globals())

for _class in (Chebyshev, Hermite, HermiteE, Laguerre, Legendre, Polynomial):
    _namespace.add_submodule(
        f"polynomial.{_class._basis.module}", {_class.__name__: _class, **_class._basis.functions()}
    )

if _typing.TYPE_CHECKING:

    def __getattr__(name: str) -> _typing.Any: ...
