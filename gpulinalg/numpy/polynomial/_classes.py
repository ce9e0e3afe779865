"""NumPy's classes of series, made to fit and evaluate on the device.

The few coefficients stay on the host, where NumPy's algebra and calculus work on them as they are.
"""

from __future__ import annotations

from abc import ABCMeta
from typing import ClassVar, Self

from numpy import polynomial
from numpy.polynomial._polybase import ABCPolyBase

from ..._core.array.array import Array
from ..._core.exchange.inputs import as_array, holds_arrays
from ..._core.fallback import to_host
from ..._core.types import ArrayLike, HostArray
from .._arguments import inexact
from .._shapes.joining import stack
from . import _series
from ._series import Basis, FitReport


class _SeriesType(ABCMeta):
    def __instancecheck__(cls, instance: object) -> bool:
        """Count NumPy's series of the same kind, so that the two compare and add together."""
        is_own = "_basis" in vars(cls)
        return (
            isinstance(instance, cls.__bases__[-1])
            if is_own
            else super().__instancecheck__(instance)
        )


def _domain_of(x: Array) -> HostArray:
    """Return the ends of the least interval or rectangle that holds `x`, or of one around a point."""
    if x.ndim != 1 or not x.size:
        raise ValueError(f"x must be a vector that is not empty, but has shape {x.shape}")
    parts = [x.real, x.imag] if x.dtype.kind == "c" else [x]
    ends = stack([end for part in parts for end in (part.min(), part.max())]).get()
    domain: HostArray = ends.reshape(-1, 2).T.copy().view(x.dtype)[:, 0]
    if domain[0] == domain[1]:
        domain += [-1, 1]
    return domain


class _Series(ABCPolyBase, metaclass=_SeriesType):
    _basis: ClassVar[Basis]

    def __init__(
        self,
        coef: ArrayLike,
        domain: ArrayLike | None = None,
        window: ArrayLike | None = None,
        symbol: str = "x",
    ) -> None:
        super().__init__(to_host(coef), to_host(domain), to_host(window), symbol)

    def __call__(self, arg: object) -> object:  # type: ignore[override]
        """Evaluate device arrays on the device. Anything else is NumPy's to evaluate."""
        if not holds_arrays([arg]):
            return super().__call__(arg)  # type: ignore[call-overload]
        offset, scale = self.mapparms()
        return self._basis.val(as_array(arg) * scale + offset, self.coef)

    @classmethod
    def fit(  # type: ignore[override]
        cls,
        x: ArrayLike,
        y: ArrayLike,
        deg: ArrayLike,
        domain: ArrayLike | None = None,
        rcond: float | None = None,
        full: bool = False,
        w: ArrayLike | None = None,
        window: ArrayLike | None = None,
        symbol: str = "x",
    ) -> Self | tuple[Self, FitReport]:
        """Return the least-squares series through `y`. `domain` is by default the range of `x`.

        >>> x = gl.give_cuda([0, 1, 2])
        >>> gl.numpy.polynomial.Chebyshev.fit(x, x * x, 2)(x + 1)
        array([1., 4., 9.])
        """
        points = inexact(x)
        if domain is None:
            domain = _domain_of(points)
        elif isinstance(domain, list) and not domain:
            domain = cls([0]).domain  # the class's own
        domain, window = to_host((domain, cls.window if window is None else window))
        offset, scale = polynomial.polyutils.mapparms(domain, window)
        found = cls._basis.fit(points * scale + offset, y, deg, rcond, full, w)
        if isinstance(found, Array):
            return cls(found, domain, window, symbol)
        return cls(found[0], domain, window, symbol), found[1]


class Polynomial(_Series, polynomial.Polynomial):
    """A power series."""

    _basis = _series.POWERS


class Chebyshev(_Series, polynomial.Chebyshev):
    """A series of Chebyshev polynomials of the first kind."""

    _basis = _series.CHEBYSHEV


class Legendre(_Series, polynomial.Legendre):
    """A series of Legendre polynomials."""

    _basis = _series.LEGENDRE


class Hermite(_Series, polynomial.Hermite):
    """A series of the physicists' Hermite polynomials."""

    _basis = _series.HERMITE


class HermiteE(_Series, polynomial.HermiteE):
    """A series of the probabilists' Hermite polynomials."""

    _basis = _series.HERMITE_E


class Laguerre(_Series, polynomial.Laguerre):
    """A series of Laguerre polynomials."""

    _basis = _series.LAGUERRE
