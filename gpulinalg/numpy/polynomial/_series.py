"""Series of powers and of orthogonal polynomials: evaluating and fitting them."""

from __future__ import annotations

import functools
import operator
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import SupportsIndex, TypeAlias, cast

import numpy as np
from numpy.polynomial._polybase import ABCPolyBase

from ..._core.array.array import Array
from ..._core.calls import ufuncs
from ..._core.exchange.inputs import as_array, as_operand, promoted
from ..._core.fallback import on_host, to_host
from ..._core.types import ArrayLike, HostArray
from ..._ir.dtypes import FLOAT64, device_dtype
from .._arguments import inexact, left_in_place
from .._creation.filling import empty, zeros
from .._elementwise.selecting import where
from .._polynomials import check_samples
from .._shapes.moving import atleast_1d, moveaxis
from ..linalg._least_squares import lstsq
from ..linalg._norms import squares

#: The residuals, the rank, the singular values and `rcond`.
FitReport: TypeAlias = list[Array | float]


def _coefficients(c: ArrayLike) -> Array | HostArray:
    """A vector on the host stays there, and its numbers become the kernel's arguments."""
    array = left_in_place(c)
    if isinstance(array, np.ndarray):
        array = array.astype(device_dtype(array.dtype)) if array.ndim == 1 else as_array(array)
    array = array if array.ndim else array[None]
    if not len(array):
        raise IndexError("a series needs at least one coefficient")
    return array.astype(FLOAT64) if array.dtype.kind in "biu" else array


def _of_one_shape(*coordinates: ArrayLike) -> list[Array]:
    arrays = [as_array(x) for x in coordinates]
    if len({x.shape for x in arrays}) > 1:
        raise ValueError(f"coordinates of shapes {[x.shape for x in arrays]} are incompatible")
    return arrays


def _degrees(deg: ArrayLike) -> HostArray:
    degrees = np.asarray(to_host(deg))
    if degrees.ndim > 1 or degrees.dtype.kind not in "iu" or not degrees.size:
        raise TypeError(f"deg must be an int or a non-empty vector of ints, not {deg!r}")
    if degrees.min() < 0:
        raise ValueError(f"expected deg >= 0, not {deg!r}")
    return np.sort(degrees) if degrees.ndim else np.arange(int(degrees) + 1)


def _as_function(method: Callable[..., object], name: str) -> Callable[..., object]:
    @functools.wraps(method)
    def function(*args: object, **kwargs: object) -> object:
        return method(*args, **kwargs)

    function.__name__ = function.__qualname__ = name
    return function


@dataclass(frozen=True)
class Basis:
    """Polynomials with ``P[0] = 1`` and ``P[k + 1] = (a * x + b) * P[k] - c * P[k - 1]``."""

    #: NumPy's module, and what the names of its functions start with.
    module: str
    prefix: str
    #: Gives a, b and c for a k.
    recurrence: Callable[[int], tuple[float, float, float]]

    def functions(self) -> dict[str, Callable[..., object]]:
        """Return the methods below as plain functions with NumPy's names, by which they pickle."""
        methods: list[Callable[..., object]] = [self.val, self.val2d, self.val3d, self.fit]
        methods += [self.grid2d, self.grid3d, self.vander, self.vander2d, self.vander3d]
        named = (_as_function(method, self.prefix + method.__name__) for method in methods)
        return {function.__name__: function for function in named}

    def _factors(self, x: Array, degrees: range) -> Iterator[tuple[Array, float]]:
        """Yield ``a * x + b`` and c for each k."""
        line, factor = (1.0, 0.0), x
        for a, b, c in map(self.recurrence, degrees):
            if (a, b) != line:
                line, factor = (a, b), x if a == 1 else a * x
                factor = factor + b if b else factor
            yield factor, c

    def val(self, x: ArrayLike, c: ArrayLike, tensor: bool = True) -> Array:
        """Return the series with coefficients `c`, lowest degree first, at `x`.

        Further axes of `c` hold further series. With `tensor` each is evaluated at all of `x`, and
        otherwise they are broadcast against it.

        >>> gl.numpy.polynomial.chebyshev.chebval([0, 1, 2], [1, 0, 1])
        array([0., 2., 8.])
        """
        if isinstance(x, ABCPolyBase):  # this composes the two, which is algebra
            name = f"polynomial.{self.module}.{self.prefix}val"
            function = operator.attrgetter(name)(np)
            return cast("Array", on_host(f"{name} of a series", function, (x, c, tensor), {}))
        terms, given = _coefficients(c), as_operand(x)
        points = as_array(given, promoted([given, terms]))
        if tensor and terms.ndim > 1:
            terms = terms[(..., *[None] * points.ndim)]
        # Clenshaw's recurrence, which for powers is Horner's rule. As in NumPy, that starts with
        # a product, and so gives NaN at infinity.
        total, before = terms[-1], None
        if len(terms) == 1 or not self.recurrence(1)[2]:
            total = total + points * 0
        degrees = range(len(terms) - 1)[::-1]
        for k, (factor, weight) in zip(degrees, self._factors(points, degrees), strict=True):
            term = terms[k] if before is None else terms[k] - before
            before = None if not (weight and k) else total if weight == 1 else total * weight
            total = term + factor * total
        return as_array(total)

    def _at_points(self, c: ArrayLike, *coordinates: ArrayLike) -> Array:
        first, *rest = _of_one_shape(*coordinates)
        return functools.reduce(lambda c, x: self.val(x, c, False), rest, self.val(first, c))

    def val2d(self, x: ArrayLike, y: ArrayLike, c: ArrayLike) -> Array:
        """Return a series in two variables at the points (x, y). Axis 0 of `c` is the degree in x."""
        return self._at_points(c, x, y)

    def val3d(self, x: ArrayLike, y: ArrayLike, z: ArrayLike, c: ArrayLike) -> Array:
        """Return a series in three variables at the points (x, y, z)."""
        return self._at_points(c, x, y, z)

    def grid2d(self, x: ArrayLike, y: ArrayLike, c: ArrayLike) -> Array:
        """Return a series in two variables at each combination of an x and a y."""
        return self.val(y, self.val(x, c))

    def grid3d(self, x: ArrayLike, y: ArrayLike, z: ArrayLike, c: ArrayLike) -> Array:
        """Return a series in three variables at each combination of an x, a y and a z."""
        return self.val(z, self.grid2d(x, y, c))

    def vander(self, x: ArrayLike, deg: SupportsIndex) -> Array:
        """Return the polynomials of degrees 0 to `deg` at `x`, along a new last axis.

        >>> gl.numpy.polynomial.legendre.legvander([2], 2)
        array([[1. , 2. , 5.5]])
        """
        if (degree := operator.index(deg)) < 0:
            raise ValueError(f"deg must be non-negative, not {degree}")
        points = atleast_1d(inexact(x))
        table = empty((degree + 1, *points.shape), points.dtype)
        table[0] = points * 0 + 1
        for k, (factor, weight) in enumerate(self._factors(points, range(degree))):
            row = factor * table[k] if k else factor
            table[k + 1] = row - weight * table[k - 1] if k and weight else row
        return moveaxis(table, 0, -1)

    def _products(self, deg: Sequence[SupportsIndex], *coordinates: ArrayLike) -> Array:
        if len(deg) != len(coordinates):
            raise ValueError(f"expected {len(coordinates)} degrees, not {len(deg)}")
        arrays = _of_one_shape(*coordinates)
        dtype, tables = promoted(arrays), []
        for axis, (x, degree) in enumerate(zip(arrays, deg, strict=True)):
            spread = (..., *[None] * axis, slice(None), *[None] * (len(deg) - 1 - axis))
            tables.append(self.vander(as_array(x, dtype), degree)[spread])
        product = functools.reduce(operator.mul, tables)
        return product.reshape(*product.shape[: -len(deg)], -1)

    def vander2d(self, x: ArrayLike, y: ArrayLike, deg: Sequence[SupportsIndex]) -> Array:
        """Return each product of a polynomial in x and one in y, in the order of ``c.flat``."""
        return self._products(deg, x, y)

    def vander3d(
        self, x: ArrayLike, y: ArrayLike, z: ArrayLike, deg: Sequence[SupportsIndex]
    ) -> Array:
        """Return each product of polynomials in x, y and z, in the order of ``c.flat``."""
        return self._products(deg, x, y, z)

    def fit(
        self,
        x: ArrayLike,
        y: ArrayLike,
        deg: ArrayLike,
        rcond: float | None = None,
        full: bool = False,
        w: ArrayLike | None = None,
    ) -> Array | tuple[Array, FitReport]:
        """Return the coefficients of the least-squares series through `y`, or each of its columns.

        `deg` is the highest degree, or a list of those to use. `w` multiplies the residuals. `full`
        adds the rest of `lstsq`'s results and `rcond`.

        >>> gl.numpy.polynomial.polynomial.polyfit([0, 1, 2], [1, 3, 5], 1)
        array([1., 2.])
        """
        degrees = _degrees(deg)
        x, y, weights = inexact(x), inexact(y), None if w is None else inexact(w)
        check_samples(x, y, weights)
        cutoff = len(x) * np.finfo(x.dtype).eps if rcond is None else rcond
        # Lines up a vector with the rows of y, or of the coefficients.
        down = (slice(None), None)[: y.ndim]
        table = self.vander(x, degrees[-1])
        has_gaps = degrees.tolist() != list(range(len(degrees)))
        table = table[:, degrees] if has_gaps else table
        if weights is not None:
            table, y = table * weights[:, None], y * weights[down]
        # Columns of unit length are far better conditioned.
        lengths = ufuncs.sqrt(squares(table).sum(0))
        lengths = where(lengths == 0, 1, lengths)
        scaled, residuals, rank, values = lstsq(table / lengths, y, cutoff)
        found = coefficients = scaled / lengths[down]
        if has_gaps:
            coefficients = zeros((int(degrees[-1]) + 1, *y.shape[1:]), found.dtype)
            coefficients[degrees] = found
        if full:
            used = as_array(cutoff)[()] if isinstance(cutoff, np.generic) else cutoff
            return coefficients, [residuals, rank, values, used]
        if not residuals.size and int(rank) < len(degrees):
            message = "The fit may be poorly conditioned"
            warnings.warn(message, np.exceptions.RankWarning, stacklevel=3)
        return coefficients


POWERS = Basis("polynomial", "poly", lambda k: (1, 0, 0))
CHEBYSHEV = Basis("chebyshev", "cheb", lambda k: (2 if k else 1, 0, 1))
LEGENDRE = Basis("legendre", "leg", lambda k: ((2 * k + 1) / (k + 1), 0, k / (k + 1)))
HERMITE = Basis("hermite", "herm", lambda k: (2, 0, 2 * k))
HERMITE_E = Basis("hermite_e", "herme", lambda k: (1, 0, k))
LAGUERRE = Basis("laguerre", "lag", lambda k: (-1 / (k + 1), (2 * k + 1) / (k + 1), k / (k + 1)))
