"""The distributions that ``Generator`` and ``RandomState`` share."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable
from typing import Any, cast

import numpy as np

from ..._core.array.array import Array
from ..._core.calls import ufuncs
from ..._core.fallback import on_host
from ..._core.types import ArrayLike, HostArray
from ..._errstate import float_errors
from ..._ir import random_ops
from ..._ir.dtypes import INDEX
from ..._ir.layout import Shape
from .._elementwise.selecting import where
from .._products.matrices import matmul
from ._arguments import (
    NON_NEGATIVE,
    POISSON_MEAN,
    POSITIVE,
    PROBABILITY,
    SOME_CHANCE,
    Parameter,
    Rule,
    Size,
    finished,
    operand,
    parameter,
    shape_for,
    where_it_is,
)
from ._stream import Stream

# In this unit the logarithm of a gamma value is finite even for a subnormal shape. It scales exactly.
_LOG_UNIT = 2.0**64


def _factor(cov: HostArray, method: str) -> HostArray:
    """Return a host matrix F such that ``F @ F.T`` is `cov`, if that is a valid covariance."""
    if method == "cholesky":
        return np.linalg.cholesky(cov)
    if method == "eigh":
        variances, directions = np.linalg.eigh(cov)
    else:
        directions, variances, _ = np.linalg.svd(cov)
    factor: HostArray = directions * np.sqrt(abs(variances))
    return factor


class Distributions:
    """Every method checks all its arguments before it draws, so an error leaves the stream alone."""

    _stream: Stream
    #: The NumPy class that supplies the methods with no device version.
    _host_class: type[np.random.Generator | np.random.RandomState]
    #: The limit on `dirichlet`'s `alpha`.
    _concentration = NON_NEGATIVE
    #: Whether `uniform` takes a `high` below `low`.
    _allows_reversed_range = False

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_") or not hasattr(self._host_class, name):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

        def seeded(*args: Any, **kwargs: Any) -> Any:
            start, key = self._stream.reserve(1)
            bits = np.random.Philox(key=start << 64 | key)
            return getattr(self._host_class(bits), name)(*args, **kwargs)

        def method(*args: Any, **kwargs: Any) -> Any:
            return on_host(f"random.{name}", seeded, args, kwargs)

        method.__name__ = method.__qualname__ = name
        method.__doc__ = f"NumPy's ``{name}``, run on the host and seeded from this generator."
        return method

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (0,), self._stream.__getstate__()

    def __setstate__(self, saved: dict[str, Any]) -> None:
        self._stream.__setstate__(saved)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._stream.state['bit_generator']})"

    def _exponential(self, shape: Shape) -> Array:
        """Return values that are never 0."""
        return -ufuncs.log(self._stream.open_uniform(shape))

    def _gamma_parts(
        self, k: Parameter, shape: Shape, unit: float = 1.0
    ) -> tuple[Array, Array | None]:
        """Return g and e such that ``g * exp(-e * unit)`` has the gamma distribution. None is e = 0.

        For small `k` that product may underflow where its logarithm does not.
        """
        if isinstance(k, float) and k >= 1:
            return self._stream.draw(random_ops.GAMMA, shape, k), None
        raised = self._stream.draw(random_ops.GAMMA, shape, k + (k < 1))
        return raised, where(k < 1, self._exponential(shape) / (k * unit), 0.0)

    def _gamma(self, k: Parameter, shape: Shape) -> Array:
        value, decay = self._gamma_parts(k, shape)
        return value if decay is None else value * ufuncs.exp(-decay)

    def _log_gamma(self, k: Parameter, shape: Shape) -> Array:
        """Return the logarithms of gamma values, in units of `_LOG_UNIT`."""
        value, decay = self._gamma_parts(k, shape, _LOG_UNIT)
        logs = ufuncs.log(value) * (1 / _LOG_UNIT)
        return logs if decay is None else logs - decay

    def _multivariate_normal(
        self, mean: ArrayLike, cov: ArrayLike, size: Size, check_valid: str, tol: float, method: str
    ) -> Array:
        if method not in ("svd", "eigh", "cholesky"):
            raise ValueError(f"method must be 'svd', 'eigh' or 'cholesky', not {method!r}")
        if check_valid not in ("warn", "raise", "ignore"):
            raise ValueError(
                f"check_valid must be 'warn', 'raise' or 'ignore', not {check_valid!r}"
            )
        mean, cov = where_it_is(mean), np.asarray(where_it_is(cov))
        if mean.ndim != 1 or cov.shape != mean.shape * 2:
            raise ValueError(
                f"mean and cov must have shapes (n,) and (n, n), not {mean.shape} and {cov.shape}"
            )
        shape, factor = (*shape_for(size), mean.size), _factor(cov, method)
        must_check = check_valid != "ignore" and method != "cholesky"
        if must_check and not np.allclose(factor @ factor.T, cov, tol, tol):
            message = "covariance is not symmetric positive-semidefinite."
            if check_valid == "raise":
                raise ValueError(message)
            warnings.warn(message, RuntimeWarning, stacklevel=3)
        rows = self._stream.normal((math.prod(shape[:-1]), mean.size))
        return (matmul(rows, factor.T) + operand(mean)).reshape(shape)

    def uniform(self, low: ArrayLike = 0.0, high: ArrayLike = 1.0, size: Size = None) -> Array:
        """Draw evenly from `low` up to `high`.

        >>> gl.numpy.random.default_rng(0).uniform(-1, 1, 2)
        array([0.12455687, 0.23782472])
        """
        if type(low) in (int, float) and type(high) in (int, float):
            start, stop = float(low), float(high)  # type: ignore[arg-type]
            if 0 < stop - start < np.inf:
                values = self._stream.uniform(shape_for(size))
                return finished(values * (stop - start) + start, size)
        low, high = where_it_is(low), where_it_is(high)
        shape = shape_for(size, low, high)
        width = float_errors("ignore").run(lambda: high - low)
        if not np.isfinite(width).all():
            raise OverflowError("high - low must be finite")
        scale = parameter(
            width, "high - low", None if self._allows_reversed_range else NON_NEGATIVE
        )
        return finished(self._stream.uniform(shape) * scale + operand(low), size)

    def normal(self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Size = None) -> Array:
        """Draw from the normal distribution of mean `loc` and standard deviation `scale`.

        >>> gl.numpy.random.default_rng(0).normal([0, 100], 2)
        array([ 1.43034567, 98.39994493])
        """
        loc, scale = parameter(loc), parameter(scale, "scale", NON_NEGATIVE)
        values = self._stream.normal(shape_for(size, loc, scale))
        is_standard = isinstance(loc, float) and isinstance(scale, float) and (loc, scale) == (0, 1)
        return finished(values if is_standard else values * scale + loc, size)

    def lognormal(self, mean: ArrayLike = 0.0, sigma: ArrayLike = 1.0, size: Size = None) -> Array:
        """Draw values whose logarithm is normal, of this `mean` and standard deviation `sigma`.

        >>> gl.numpy.random.default_rng(0).lognormal(size=2)
        array([2.04454002, 0.44931659])
        """
        mean, sigma = parameter(mean), parameter(sigma, "sigma", NON_NEGATIVE)
        values = self._stream.normal(shape_for(size, mean, sigma))
        return finished(ufuncs.exp(values * sigma + mean), size)

    def exponential(self, scale: ArrayLike = 1.0, size: Size = None) -> Array:
        """Draw from the exponential distribution of mean `scale`.

        >>> gl.numpy.random.default_rng(0).exponential(10, 2)
        array([5.75758119, 4.79791597])
        """
        scale = parameter(scale, "scale", NON_NEGATIVE)
        return finished(self._exponential(shape_for(size, scale)) * scale, size)

    def gamma(self, shape: ArrayLike, scale: ArrayLike = 1.0, size: Size = None) -> Array:
        """Draw from the gamma distribution, whose mean is ``shape * scale``.

        >>> gl.numpy.random.default_rng(0).gamma(3, 2, 2)
        array([8.0266521, 3.9328783])
        """
        k, scale = parameter(shape, "shape", NON_NEGATIVE), parameter(scale, "scale", NON_NEGATIVE)
        return finished(self._gamma(k, shape_for(size, k, scale)) * scale, size)

    def beta(self, a: ArrayLike, b: ArrayLike, size: Size = None) -> Array:
        """Draw from the beta distribution on [0, 1], whose mean is ``a / (a + b)``.

        >>> gl.numpy.random.default_rng(0).beta(2, 5, 2)
        array([0.27567733, 0.1412646 ])
        """
        a, b = parameter(a, "a", POSITIVE), parameter(b, "b", POSITIVE)
        shape = shape_for(size, a, b)
        log_odds = self._log_gamma(a, shape) - self._log_gamma(b, shape)
        return finished(1 / (1 + ufuncs.exp(log_odds * -_LOG_UNIT)), size)

    def chisquare(self, df: ArrayLike, size: Size = None) -> Array:
        """Draw from the chi-square distribution with `df` degrees of freedom.

        >>> gl.numpy.random.default_rng(0).chisquare(4, 2)
        array([5.54187129, 2.2551364 ])
        """
        df = parameter(df, "df", POSITIVE)
        return finished(self._gamma(df / 2, shape_for(size, df)) * 2, size)

    def f(self, dfnum: ArrayLike, dfden: ArrayLike, size: Size = None) -> Array:
        """Draw from Fisher's F distribution, a ratio of two sample variances.

        >>> gl.numpy.random.default_rng(0).f(4, 9, 2)
        array([0.93636565, 0.4059479 ])
        """
        top, bottom = parameter(dfnum, "dfnum", POSITIVE), parameter(dfden, "dfden", POSITIVE)
        shape = shape_for(size, top, bottom)
        ratio = self._gamma(top / 2, shape) / self._gamma(bottom / 2, shape)
        return finished(ratio * (bottom / top), size)

    def standard_t(self, df: ArrayLike, size: Size = None) -> Array:
        """Draw from Student's t distribution with `df` degrees of freedom.

        >>> gl.numpy.random.default_rng(0).standard_t(5, 2)
        array([ 0.91052161, -0.62651221])
        """
        half = parameter(df, "df", POSITIVE) / 2
        shape = shape_for(size, half)
        return finished(
            self._stream.normal(shape) * ufuncs.sqrt(half / self._gamma(half, shape)), size
        )

    def standard_cauchy(self, size: Size = None) -> Array:
        """Draw from the Cauchy distribution of median 0 and half-width 1.

        >>> gl.numpy.random.default_rng(0).standard_cauchy(2)
        array([0.19818885, 0.39198078])
        """
        return finished(
            ufuncs.tan((self._stream.open_uniform(shape_for(size)) - 0.5) * math.pi), size
        )

    def laplace(self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Size = None) -> Array:
        """Draw from the distribution that decays exponentially on both sides of `loc`.

        >>> gl.numpy.random.default_rng(0).laplace(size=2)
        array([0.13302508, 0.27157873])
        """
        loc, scale = parameter(loc), parameter(scale, "scale", NON_NEGATIVE)
        signed = self._stream.open_uniform(shape_for(size, loc, scale)) * 2 - 1
        return finished(ufuncs.copysign(ufuncs.log1p(-abs(signed)), signed) * scale + loc, size)

    def logistic(self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Size = None) -> Array:
        """Draw from the logistic distribution of mean `loc`.

        >>> gl.numpy.random.default_rng(0).logistic(size=2)
        array([0.25041415, 0.48493431])
        """
        loc, scale = parameter(loc), parameter(scale, "scale", NON_NEGATIVE)
        u = self._stream.open_uniform(shape_for(size, loc, scale))
        return finished(ufuncs.log(u / (1 - u)) * scale + loc, size)

    def gumbel(self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Size = None) -> Array:
        """Draw from Gumbel's distribution of maxima, whose mode is `loc`.

        >>> gl.numpy.random.default_rng(0).gumbel(size=2)
        array([0.55206764, 0.73440344])
        """
        loc, scale = parameter(loc), parameter(scale, "scale", NON_NEGATIVE)
        return finished(
            loc - ufuncs.log(self._exponential(shape_for(size, loc, scale))) * scale, size
        )

    def rayleigh(self, scale: ArrayLike = 1.0, size: Size = None) -> Array:
        """Draw the lengths of plane vectors whose parts are normal with this deviation.

        >>> gl.numpy.random.default_rng(0).rayleigh(size=2)
        array([1.07308725, 0.97958317])
        """
        scale = parameter(scale, "scale", NON_NEGATIVE)
        return finished(ufuncs.sqrt(self._exponential(shape_for(size, scale)) * 2) * scale, size)

    def weibull(self, a: ArrayLike, size: Size = None) -> Array:
        """Draw from Weibull's distribution of shape `a` and scale 1.

        >>> gl.numpy.random.default_rng(0).weibull(2, 2)
        array([0.75878727, 0.6926699 ])
        """
        a = parameter(a, "a", NON_NEGATIVE)
        values = ufuncs.exp(ufuncs.log(self._exponential(shape_for(size, a))) / a)
        return finished(where(a == 0, 0.0, values), size)

    def pareto(self, a: ArrayLike, size: Size = None) -> Array:
        """Draw from Pareto's distribution of shape `a`, moved to start at 0.

        >>> gl.numpy.random.default_rng(0).pareto(3, 2)
        array([0.21157283, 0.17342935])
        """
        a = parameter(a, "a", POSITIVE)
        return finished(ufuncs.expm1(self._exponential(shape_for(size, a)) / a), size)

    def power(self, a: ArrayLike, size: Size = None) -> Array:
        """Draw from [0, 1] with density ``a * x**(a - 1)``.

        >>> gl.numpy.random.default_rng(0).power(3, 2)
        array([0.82537341, 0.85220299])
        """
        a = parameter(a, "a", POSITIVE)
        return finished(
            ufuncs.exp(ufuncs.log(self._stream.open_uniform(shape_for(size, a))) / a), size
        )

    def triangular(
        self, left: ArrayLike, mode: ArrayLike, right: ArrayLike, size: Size = None
    ) -> Array:
        """Draw with a density that rises in a line from `left` to `mode` and falls to `right`.

        >>> gl.numpy.random.default_rng(0).triangular(0, 1, 4, 2)
        array([1.70813203, 1.86153053])
        """
        left, mode, right = map(where_it_is, (left, mode, right))
        shape = shape_for(size, left, mode, right)
        if ((left > mode) | (mode > right) | (left == right)).any():
            raise ValueError("left <= mode <= right and left < right must hold")
        left, mode, right = map(operand, (left, mode, right))
        u, width = self._stream.uniform(shape), right - left
        rising = left + ufuncs.sqrt(u * ((mode - left) / width)) * width
        falling = right - ufuncs.sqrt((1 - u) * ((right - mode) / width)) * width
        return finished(where(u * width < mode - left, rising, falling), size)

    def geometric(self, p: ArrayLike, size: Size = None) -> Array:
        """Draw the number of trials up to the first success, each with chance `p`.

        >>> gl.numpy.random.default_rng(0).geometric(0.1, 4)
        array([ 6,  5, 49,  5])
        """
        p = parameter(p, "p", SOME_CHANCE)
        rate = -float_errors("ignore").run(np.log1p, -p)
        failures = self._exponential(shape_for(size, p)) / rate
        most = np.iinfo(INDEX).max
        return finished(where(failures < float(most), failures.astype(INDEX) + 1, most), size)

    def poisson(self, lam: ArrayLike = 1.0, size: Size = None) -> Array:
        """Draw counts from the Poisson distribution of mean `lam`.

        >>> gl.numpy.random.default_rng(0).poisson([1, 10, 1000])
        array([  1,  11, 947])
        """
        lam = parameter(lam, "lam", POISSON_MEAN)
        return finished(self._stream.draw(random_ops.POISSON, shape_for(size, lam), lam), size)

    def binomial(self, n: ArrayLike, p: ArrayLike, size: Size = None) -> Array:
        """Draw the number of successes in `n` trials, each with chance `p`.

        >>> gl.numpy.random.default_rng(0).binomial(100, [0, 0.5, 1])
        array([  0,  52, 100])
        """
        n = parameter(n, "n", Rule(lambda n: n < 0, NON_NEGATIVE.demand), INDEX)
        p = parameter(p, "p", PROBABILITY)
        return finished(self._stream.draw(random_ops.BINOMIAL, shape_for(size, n, p), n, p), size)

    def dirichlet(self, alpha: ArrayLike, size: Size = None) -> Array:
        """Draw shares that sum to 1 along a last axis, on average in proportion to `alpha`.

        >>> gl.numpy.random.default_rng(0).dirichlet([1, 2, 7])
        array([0.11708162, 0.09182638, 0.791092  ])
        """
        if not np.iterable(alpha):
            raise TypeError("alpha must be a sequence")
        alpha = cast(Array, parameter(alpha, "alpha", self._concentration))  # not a scalar
        if alpha.ndim != 1:
            raise ValueError(f"alpha must have one axis, not {alpha.ndim}")
        shape = (*shape_for(size), alpha.size)
        if not alpha.size:
            return Array(shape)
        logs = self._log_gamma(alpha, shape)
        weights = ufuncs.exp((logs - logs.max(-1, keepdims=True)) * _LOG_UNIT)
        return finished(where(alpha == 0, 0.0, weights / weights.sum(-1, keepdims=True)), size)
