"""`Generator` and `RandomState`."""

from __future__ import annotations

from collections.abc import MutableSequence, Sequence
from typing import Any, Literal, SupportsIndex, overload

import numpy as np

from ..._core.array.array import Array
from ..._core.types import ArrayLike, DTypeLike, HostArray, Out
from . import _sampling as sampling
from ._arguments import (
    NON_NEGATIVE,
    POSITIVE,
    Size,
    delivered,
    finished,
    float_dtype,
    parameter,
    shape_for,
    size_with_out,
)
from ._distributions import Distributions
from ._stream import Seed, Stream, seed_on_host


class Generator(Distributions):
    """Draws device arrays, as ``numpy.random.Generator`` draws host ones. See `default_rng`.

    A NumPy bit generator only seeds it. A method with no device version runs through the host.

    >>> gl.numpy.random.Generator(np.random.PCG64(0)).random(3).shape
    (3,)
    """

    _host_class = np.random.Generator

    def __init__(self, bit_generator: Stream | Seed) -> None:
        self._stream = bit_generator if isinstance(bit_generator, Stream) else Stream(bit_generator)

    @property
    def bit_generator(self) -> Stream:
        """The key and counter, whose ``state`` can be saved and assigned back."""
        return self._stream

    def spawn(self, n_children: int) -> list[Generator]:
        """Return new generators, independent of this one and of each other.

        >>> len(gl.numpy.random.default_rng(0).spawn(2))
        2
        """
        return [type(self)(stream) for stream in self._stream.spawn(n_children)]

    def random(self, size: Size = None, dtype: DTypeLike = np.float64, out: Out = None) -> Array:
        """Draw evenly from [0, 1).

        >>> gl.numpy.random.default_rng(0).random(2)
        array([0.56227843, 0.61891236])
        """
        dtype = float_dtype(dtype)
        size = size_with_out(size, dtype, out)
        return delivered(finished(self._stream.uniform(shape_for(size), dtype), size), out)

    def standard_normal(
        self, size: Size = None, dtype: DTypeLike = np.float64, out: Out = None
    ) -> Array:
        """Draw from the normal distribution of mean 0 and standard deviation 1.

        >>> gl.numpy.random.default_rng(0).standard_normal(2)
        array([ 0.71517283, -0.80002753])
        """
        dtype = float_dtype(dtype)
        size = size_with_out(size, dtype, out)
        return delivered(finished(self._stream.normal(shape_for(size), dtype), size), out)

    def standard_exponential(
        self,
        size: Size = None,
        dtype: DTypeLike = np.float64,
        method: Literal["zig", "inv"] = "zig",
        out: Out = None,
    ) -> Array:
        """Draw from the exponential distribution of mean 1. Both methods invert a uniform draw.

        >>> gl.numpy.random.default_rng(0).standard_exponential(2)
        array([0.57575812, 0.4797916 ])
        """
        if method not in ("zig", "inv"):
            raise ValueError(f"method must be 'zig' or 'inv', not {method!r}")
        dtype = float_dtype(dtype)
        size = size_with_out(size, dtype, out)
        values = self._exponential(shape_for(size)).astype(dtype, copy=False)
        return delivered(finished(values, size), out)

    def standard_gamma(
        self, shape: ArrayLike, size: Size = None, dtype: DTypeLike = np.float64, out: Out = None
    ) -> Array:
        """Draw from the gamma distribution of scale 1.

        >>> gl.numpy.random.default_rng(0).standard_gamma(3, 2)
        array([4.01332605, 1.96643915])
        """
        dtype, k = float_dtype(dtype), parameter(shape, "shape", NON_NEGATIVE)
        size = size_with_out(size, dtype, out)
        values = self._gamma(k, shape_for(size, k)).astype(dtype, copy=False)
        return delivered(finished(values, size), out)

    def integers(
        self,
        low: ArrayLike,
        high: ArrayLike | None = None,
        size: Size = None,
        dtype: DTypeLike = np.int64,
        endpoint: bool = False,
    ) -> Array:
        """Draw integers from `low` up to `high`, or from 0 up to `low`. `endpoint` includes the top.

        >>> gl.numpy.random.default_rng(0).integers(1, 6, 5, endpoint=True)
        array([4, 4, 1, 4, 4])
        """
        return sampling.integers(self._stream, low, high, size, dtype, endpoint)

    def multivariate_normal(
        self,
        mean: ArrayLike,
        cov: ArrayLike,
        size: Size = None,
        check_valid: Literal["warn", "raise", "ignore"] = "warn",
        tol: float = 1e-8,
        *,
        method: Literal["svd", "eigh", "cholesky"] = "svd",
    ) -> Array:
        """Draw normal vectors along a last axis. The covariance is factorised on the host.

        >>> gl.numpy.random.default_rng(0).multivariate_normal([0, 0], [[2, 1], [1, 2]], 5).shape
        (5, 2)
        """
        return self._multivariate_normal(mean, cov, size, check_valid, tol, method)

    @overload
    def choice(
        self,
        a: Sequence[str],
        size: Size = ...,
        replace: bool = ...,
        p: ArrayLike | None = ...,
        axis: int = ...,
        shuffle: bool = ...,
    ) -> Any: ...
    @overload
    def choice(
        self,
        a: ArrayLike,
        size: Size = ...,
        replace: bool = ...,
        p: ArrayLike | None = ...,
        axis: int = ...,
        shuffle: bool = ...,
    ) -> Array: ...
    def choice(
        self,
        a: ArrayLike,
        size: Size = None,
        replace: bool = True,
        p: ArrayLike | None = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Array | HostArray:
        """Draw from the items of `a` along `axis`, or from ``range(a)``, with probabilities `p`.

        ``shuffle=False`` allows any order, and a random one costs no more. Items that a device
        cannot hold, such as strings, come back on the host.

        >>> gl.numpy.random.default_rng(0).choice([10, 20, 30], 5, p=[0.5, 0, 0.5])
        array([30, 30, 10, 30, 30])
        """
        return sampling.choice(self._stream, a, size, replace, p, axis)

    @overload
    def permutation(self, x: Sequence[str], axis: int = ...) -> Any: ...
    @overload
    def permutation(self, x: ArrayLike, axis: int = ...) -> Array: ...
    def permutation(self, x: ArrayLike, axis: int = 0) -> Array | HostArray:
        """Return a copy of `x` with its slices along `axis` in random order, or of ``range(x)``.

        >>> gl.numpy.random.default_rng(0).permutation(5)
        array([2, 4, 0, 1, 3])
        """
        return sampling.permutation(self._stream, x, axis)

    @overload
    def permuted(self, x: Sequence[str], *, axis: int | None = ..., out: Out = ...) -> Any: ...
    @overload
    def permuted(self, x: ArrayLike, *, axis: int | None = ..., out: Out = ...) -> Array: ...
    def permuted(
        self, x: ArrayLike, *, axis: int | None = None, out: Out = None
    ) -> Array | HostArray:
        """Return `x` with each line along `axis` in a random order of its own, or all of it mixed.

        >>> gl.numpy.random.default_rng(0).permuted([[1, 2, 3], [4, 5, 6]], axis=1)
        array([[3, 1, 2],
               [5, 6, 4]])
        """
        return sampling.permuted(self._stream, x, axis, out)

    def shuffle(self, x: Array | HostArray | MutableSequence[Any], axis: int = 0) -> None:
        """Put the slices of an array along `axis`, or the items of a list, in random order.

        >>> x = gl.arange_cuda(5)
        >>> gl.numpy.random.default_rng(0).shuffle(x)
        >>> x
        array([2, 4, 0, 1, 3])
        """
        sampling.shuffle(self._stream, x, axis)


def default_rng(
    seed: Seed | Generator | RandomState | np.random.Generator | np.random.RandomState = None,
) -> Generator:
    """Return a generator of random device arrays. Its numbers are not those that NumPy gives.

    Parameters
    ----------
    seed : int, sequence of ints, SeedSequence, BitGenerator or Generator, optional
        By default, fresh entropy from the system. A `Generator` is returned as it is.

    Examples
    --------
    >>> gl.numpy.random.default_rng(0).integers(10, size=4)
    array([5, 6, 0, 6])
    """
    if isinstance(seed, Generator):
        return seed
    if isinstance(seed, RandomState):
        return Generator(seed._stream)
    if isinstance(seed, np.random.Generator | np.random.RandomState):
        seed = np.random.default_rng(seed).bit_generator
    return Generator(seed)


class RandomState(Distributions):
    """NumPy's older interface. One instance is behind ``seed``, ``rand`` and the like.

    >>> gl.numpy.random.RandomState(0).rand(2, 3).shape
    (2, 3)
    """

    _host_class = np.random.RandomState
    _concentration = POSITIVE
    _allows_reversed_range = True

    def __init__(self, seed: Stream | Seed = None) -> None:
        if isinstance(seed, Stream):
            self._stream = seed
        elif isinstance(seed, np.random.BitGenerator):
            self._stream = Stream(seed)
        else:
            self.seed(seed)

    def seed(self, seed: Seed = None) -> None:
        """Start again from an integer in [0, 2**32), a sequence of them, or fresh entropy.

        >>> gl.numpy.random.seed(0)
        >>> gl.numpy.random.randint(10, size=4)
        array([5, 6, 0, 6])
        """
        if seed is not None:
            words = np.asarray(seed_on_host(seed))
            if words.size and words.dtype.kind not in "biu" and not isinstance(seed, int):
                raise TypeError(f"seed must be an integer or a sequence of them, not {words.dtype}")
            if words.ndim > 1 or not words.size or words.min() < 0 or words.max() >= 2**32:
                raise ValueError("seed must be one or a row of integers between 0 and 2**32 - 1")
            seed = words.astype(np.uint32).tolist()
        self._stream = Stream(seed)

    @overload
    def get_state(self, legacy: Literal[True] = ...) -> tuple[str, int, int]: ...
    @overload
    def get_state(self, legacy: Literal[False]) -> dict[str, Any]: ...
    def get_state(self, legacy: bool = True) -> tuple[str, int, int] | dict[str, Any]:
        """Return plain data for `set_state`: a tuple, or a dict if `legacy` is false.

        >>> gl.numpy.random.get_state()[0]
        'Philox4x32'
        """
        state = self._stream.state
        return (state["bit_generator"], *state["state"].values()) if legacy else state

    def set_state(self, state: tuple[Any, ...] | list[Any] | dict[str, Any]) -> None:
        """Go back to where `get_state` was called.

        >>> state, first = gl.numpy.random.get_state(), gl.numpy.random.rand()
        >>> gl.numpy.random.set_state(state)
        >>> bool(gl.numpy.random.rand() == first)
        True
        """
        if isinstance(state, tuple | list):
            name, key, counter, *_ = state
            state = {"bit_generator": name, "state": {"key": key, "counter": counter}}
        self._stream.state = state

    def random_sample(self, size: Size = None) -> Array:
        """Draw evenly from [0, 1).

        >>> gl.numpy.random.random_sample((2, 3)).shape
        (2, 3)
        """
        return finished(self._stream.uniform(shape_for(size)), size)

    random = random_sample

    def rand(self, *args: SupportsIndex) -> Array:
        """Draw evenly from [0, 1), given the length of each axis.

        >>> gl.numpy.random.rand(2, 3).shape
        (2, 3)
        """
        return self.random_sample(args or None)

    def standard_normal(self, size: Size = None) -> Array:
        """Draw from the normal distribution of mean 0 and standard deviation 1.

        >>> gl.numpy.random.standard_normal((2, 3)).shape
        (2, 3)
        """
        return finished(self._stream.normal(shape_for(size)), size)

    def randn(self, *args: SupportsIndex) -> Array:
        """Draw from the standard normal distribution, given the length of each axis.

        >>> gl.numpy.random.randn(2, 3).shape
        (2, 3)
        """
        return self.standard_normal(args or None)

    def standard_exponential(self, size: Size = None) -> Array:
        """Draw from the exponential distribution of mean 1.

        >>> gl.numpy.random.standard_exponential(3).shape
        (3,)
        """
        return self.exponential(1.0, size)

    def standard_gamma(self, shape: ArrayLike, size: Size = None) -> Array:
        """Draw from the gamma distribution of scale 1.

        >>> gl.numpy.random.standard_gamma([1, 2, 3]).shape
        (3,)
        """
        return self.gamma(shape, 1.0, size)

    def randint(
        self,
        low: ArrayLike,
        high: ArrayLike | None = None,
        size: Size = None,
        dtype: DTypeLike = int,
    ) -> Array:
        """Draw integers from `low` up to, and not including, `high`; or from 0 up to `low`.

        >>> gl.numpy.random.randint(7, 8, 3)
        array([7, 7, 7])
        """
        return sampling.integers(self._stream, low, high, size, dtype, False)

    def multivariate_normal(
        self,
        mean: ArrayLike,
        cov: ArrayLike,
        size: Size = None,
        check_valid: Literal["warn", "raise", "ignore"] = "warn",
        tol: float = 1e-8,
    ) -> Array:
        """Draw normal vectors along a last axis. The covariance is factorised on the host.

        >>> gl.numpy.random.multivariate_normal([0, 0], [[2, 1], [1, 2]], 5).shape
        (5, 2)
        """
        return self._multivariate_normal(mean, cov, size, check_valid, tol, "svd")

    @overload
    def choice(
        self, a: Sequence[str], size: Size = ..., replace: bool = ..., p: ArrayLike | None = ...
    ) -> Any: ...
    @overload
    def choice(
        self, a: ArrayLike, size: Size = ..., replace: bool = ..., p: ArrayLike | None = ...
    ) -> Array: ...
    def choice(
        self, a: ArrayLike, size: Size = None, replace: bool = True, p: ArrayLike | None = None
    ) -> Array | HostArray:
        """Draw from the items of a vector, or from ``range(a)``, with probabilities `p`.

        >>> gl.numpy.random.choice([10, 20], 3, p=[0, 1])
        array([20, 20, 20])
        """
        items = sampling.population(a)
        if items.ndim > 1:
            raise ValueError(f"a must have one axis, not {items.ndim}")
        return sampling.choice(self._stream, items, size, replace, p, 0)

    @overload
    def permutation(self, x: Sequence[str]) -> Any: ...
    @overload
    def permutation(self, x: ArrayLike) -> Array: ...
    def permutation(self, x: ArrayLike) -> Array | HostArray:
        """Return a copy of `x` with its rows in random order, or of ``range(x)``.

        >>> sorted(gl.numpy.random.permutation(3).tolist())
        [0, 1, 2]
        """
        return sampling.permutation(self._stream, x, 0)

    def shuffle(self, x: Array | HostArray | MutableSequence[Any]) -> None:
        """Put the rows of an array, or the items of a list, in random order.

        >>> x = gl.arange_cuda(3)
        >>> gl.numpy.random.shuffle(x)
        >>> sorted(x.tolist())
        [0, 1, 2]
        """
        sampling.shuffle(self._stream, x, 0)
