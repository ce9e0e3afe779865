"""The ops that draw random numbers, with the NumPy twins of ``_codegen/device/random.cuh``.

Each takes an element's position, the counter of position 0, the key, and then its own parameters.
The header explains the methods and their constants.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .dtypes import FLOAT32, FLOAT64, INDEX, DType
from .ops import LONG_SERIES, SERIES, Op
from .philox import philox

WORD = np.dtype(np.uint64)
#: The 16 bytes of normal values that one Philox block makes.
RECORD = np.dtype([("bits", "c16")])

# On the op table's scale.
_PHILOX_COST = 40
_REJECTION_COST = 8 * LONG_SERIES

_TRIES = 64
_SEARCH_BELOW = 10
_NEGLIGIBLE = 1e-18
_STIRLING_FROM = 16
_LOG_FACTORIALS = np.array([math.lgamma(k + 1) for k in range(_STIRLING_FROM)])
_HALF = 0xFFFFFFFF


@dataclass(frozen=True)
class _Source:
    """The blocks of a row of elements."""

    counter: Any
    key: np.uint64

    def block(self, subcounter: int = 0) -> tuple[Any, Any]:
        return philox(self.counter, subcounter, int(self.key))

    def __getitem__(self, chosen: Any) -> _Source:
        return _Source(self.counter[chosen], self.key)


def _inside(bits: Any) -> Any:
    return (bits >> 11 | 1).view(INDEX) * 2.0**-53  # NumPy converts signed integers faster


def _uniform32(source: _Source) -> Any:
    return (source.block()[0] >> 40).view(INDEX) * 2.0**-24


def _uniform64(source: _Source) -> Any:
    return (source.block()[0] >> 11).view(INDEX) * 2.0**-53


def _open_uniform(source: _Source) -> Any:
    return _inside(source.block()[0])


def _high_product(a: Any, b: Any) -> Any:
    a0, a1, b0, b1 = a & _HALF, a >> 32, b & _HALF, b >> 32
    cross = a1 * b0 + (a0 * b0 >> 32)
    return a1 * b1 + (cross >> 32) + ((a0 * b1 + (cross & _HALF)) >> 32)


def _integer(source: _Source, low: Any, last: Any) -> Any:
    first, second = source.block()
    choices = last - low + 1
    middle = first * choices
    carry = middle + _high_product(second, choices) < middle
    return low + np.where(choices == 0, first, _high_product(first, choices) + carry)


def _box_muller(fraction: Any, half_turns: Any) -> list[Any]:
    radius, angle = np.sqrt(-2 * np.log(fraction)), np.pi * half_turns.astype(FLOAT64)
    return [radius * np.cos(angle), radius * np.sin(angle)]


def _normal_pair32(bits: Any) -> list[Any]:
    fraction = ((bits & _HALF).astype(FLOAT32) + 0.5) * 2.0**-32
    return _box_muller(fraction, (bits >> 32).astype(np.int32).astype(FLOAT32) * 2.0**-31)


def _normal_pair64(first: Any, second: Any) -> list[Any]:
    return _box_muller(_inside(first), second.astype(INDEX) * 2.0**-63)


def _normals32(source: _Source) -> Any:
    values = [value for bits in source.block() for value in _normal_pair32(bits)]
    return np.stack(values, -1, dtype=FLOAT32).view(RECORD)


def _normals64(source: _Source) -> Any:
    return np.stack(_normal_pair64(*source.block()), -1).view(RECORD)


def _first_accepted(default: Any, propose: Callable[[int, Any], tuple[Any, Any]]) -> Any:
    """`propose(attempt, indices)` gives values for the elements still open, and which to keep."""
    result, waiting = default.copy(), np.arange(default.size)
    for attempt in range(_TRIES):
        if not waiting.size:
            break
        values, accepted = propose(attempt, waiting)
        result[waiting[accepted]] = values[accepted]
        waiting = waiting[~accepted]
    return result


def _gamma(source: _Source, shape: Any) -> Any:
    def propose(attempt: int, at: Any) -> tuple[Any, Any]:
        d, own = shape[at] - 1 / 3, source[at]
        x = _normal_pair64(*own.block(2 * attempt))[0]
        root = 1 + 1 / np.sqrt(9 * d) * x
        v, u = root * root * root, _inside(own.block(2 * attempt + 1)[0])
        return d * v, (v > 0) & (np.log(u) < 0.5 * x * x + d * (1 - v + np.log(v)))

    return _first_accepted(shape - 1 / 3, propose)


def _log_poisson(k: Any, mean: Any) -> Any:
    r = 1 / (k * k)
    small = _LOG_FACTORIALS.take(k.astype(INDEX), mode="clip") - k * np.log(k) + k
    large = 0.5 * np.log(math.tau * k) + (1 / 12 - (1 / 360 - r / 1260) * r) / k
    rest = np.where(k < _STIRLING_FROM, small, large)
    return np.where(k == 0, -mean, (k - mean) - k * np.log1p((k - mean) / mean) - rest)


def _search(source: _Source, mass: Any, rate: Any, slope: Any, most: Any) -> Any:
    u, k = _open_uniform(source), np.zeros(mass.shape)
    while (going := (u > mass) & (mass > _NEGLIGIBLE) & (k < most)).any():
        u, mass = u - mass, going * mass * ((rate - slope * k) / (k + 1))
        k += going
    return k


class _Hat(NamedTuple):
    a: Any
    b: Any
    centre: Any
    sure: Any
    height: Any
    most: Any


def _reject(source: _Source, whole: _Hat, log_mass: Callable[[Any, Any], Any]) -> Any:
    def propose(attempt: int, at: Any) -> tuple[Any, Any]:
        hat = _Hat(*(field[at] for field in whole))
        first, second = source[at].block(attempt)
        u, v = _inside(first) - 0.5, _inside(second)
        edge = 0.5 - abs(u)
        k = np.floor((2 * hat.a / edge + hat.b) * u + hat.centre)
        under = np.log(v * hat.height / (hat.a / (edge * edge) + hat.b)) <= log_mass(k, at)
        return k, (k >= 0) & (k <= hat.most) & (((edge >= 0.07) & (v <= hat.sure)) | under)

    return _first_accepted(np.floor(whole.centre), propose)


def _poisson(source: _Source, means: Any) -> Any:
    counts, small = np.empty(means.shape, INDEX), means < _SEARCH_BELOW
    counts[small] = _search(source[small], np.exp(-means[small]), means[small], 0, np.inf)
    mean = means[~small]
    b, most = 0.931 + 2.53 * np.sqrt(mean), np.full(mean.shape, np.inf)
    sure, height = 0.9277 - 3.6224 / (b - 2), 1.1239 + 1.1328 / (b - 3.4)
    hat = _Hat(-0.059 + 0.02483 * b, b, mean + 0.43, sure, height, most)
    counts[~small] = _reject(source[~small], hat, lambda k, at: _log_poisson(k, mean[at]))
    return counts


def _binomial_by_search(source: _Source, n: Any, p: Any) -> Any:
    return _search(source, np.exp(n * np.log1p(-p)), n * p / (1 - p), p / (1 - p), n)


def _binomial_by_rejection(source: _Source, n: Any, p: Any) -> Any:
    def weight(k: Any, at: Any) -> Any:
        return _log_poisson(k, mean[at]) + _log_poisson(n[at] - k, n[at] * q[at])

    q, mean = 1 - p, n * p
    spread, mode = np.sqrt(mean * q), np.floor((n + 1) * p)
    b = 1.15 + 2.53 * spread
    a = -0.0873 + 0.0248 * b + 0.01 * p
    hat = _Hat(a, b, mean + 0.5, 0.92 - 4.2 / b, (2.83 + 5.1 / b) * spread, n)
    return _reject(source, hat, lambda k, at: weight(k, at) - weight(mode[at], at))


def _binomial(source: _Source, trials: Any, chance: Any) -> Any:
    n, p = trials.astype(FLOAT64), np.minimum(chance, 1 - chance)
    counts, small = np.empty(n.shape, INDEX), n * p < _SEARCH_BELOW
    for method, chosen in ((_binomial_by_search, small), (_binomial_by_rejection, ~small)):
        counts[chosen] = method(source[chosen], n[chosen], p[chosen])
    return np.where(chance > 0.5, trials - counts, counts)


class Sampler(NamedTuple):
    """An op, with the dtypes of all its inputs and of its result."""

    op: Op
    inputs: tuple[DType, ...]
    result: DType


def _sampler(twin: Callable[..., Any], cost: int, result: DType, *parameters: DType) -> Sampler:
    """Pair `twin` with the device function of the same name."""

    def host(position: Any, start: Any, key: Any, *values: Any) -> Any:
        source = _Source((position.view(WORD) + start).ravel(), key.flat[0])
        return twin(source, *(value.ravel() for value in values)).reshape(position.shape)

    name = twin.__name__.removeprefix("_")
    rest = "".join(f", {{{3 + number}}}" for number in range(len(parameters)))
    template = f"rng::{name}(rng::Source({{0}}, {{1}}, {{2}}){rest})"
    op = Op(f"random_{name}", host, {"i": template}, cost, header="random.cuh")
    return Sampler(op, (INDEX, WORD, WORD, *parameters), result)


#: In [0, 1), by dtype.
UNIFORM = {
    FLOAT32: _sampler(_uniform32, _PHILOX_COST, FLOAT32),
    FLOAT64: _sampler(_uniform64, _PHILOX_COST, FLOAT64),
}
#: In (0, 1).
OPEN_UNIFORM = _sampler(_open_uniform, _PHILOX_COST, FLOAT64)
#: From the first parameter to the second, inclusive. Signed values are taken modulo 2**64.
INTEGER = _sampler(_integer, _PHILOX_COST + SERIES, WORD, WORD, WORD)
#: A record of standard normal values, by their dtype.
NORMALS = {
    FLOAT32: _sampler(_normals32, _PHILOX_COST + 2 * LONG_SERIES, RECORD),
    FLOAT64: _sampler(_normals64, _PHILOX_COST + 2 * LONG_SERIES, RECORD),
}
#: For a shape of at least 1.
GAMMA = _sampler(_gamma, _REJECTION_COST, FLOAT64, FLOAT64)
POISSON = _sampler(_poisson, _REJECTION_COST, INDEX, FLOAT64)
BINOMIAL = _sampler(_binomial, _REJECTION_COST, INDEX, INDEX, FLOAT64)

SAMPLERS = (*UNIFORM.values(), OPEN_UNIFORM, INTEGER, *NORMALS.values(), GAMMA, POISSON, BINOMIAL)
