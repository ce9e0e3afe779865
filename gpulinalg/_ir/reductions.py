"""The reduction table: how each reduction starts, takes in an element, merges and ends.

In the C fragments ``A`` is the accumulator type, ``x`` an element cast to it, ``i`` that element's
position along the reduced axes, and ``a`` and ``b`` are partial results of type `state`.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .dtypes import FLOAT16, FLOAT32, FLOAT64, DType


def _unchanged(dtype: DType, long: bool) -> DType:
    return dtype


def _widened(dtype: DType, long: bool) -> DType:
    """Long sums run in double, so no order of adding is less accurate than NumPy's pairwise one.

    Short ones keep NumPy's type and order, and with them its bits.
    """
    if long and dtype.kind in "fc":
        return np.promote_types(dtype, FLOAT64)
    return FLOAT32 if dtype == FLOAT16 else dtype


def _comparable(dtype: DType, long: bool) -> DType:
    return FLOAT32 if dtype == FLOAT16 else dtype


@dataclass(frozen=True, eq=False)
class Reduction:
    """`host` is the NumPy twin: a ufunc to fold with, or a function of (values, positions, axes)."""

    name: str
    host: Callable[..., Any]
    identity: str
    combine: str
    accumulator: Callable[[DType, bool], DType] = _unchanged
    state: str = "A"
    #: The size of `state`, given the accumulator's.
    state_bytes: Callable[[int], int] = lambda size: size
    fold: str = "combine(a, x)"
    finish: str = "a"
    #: Whether `fold` uses ``i``.
    indexed: bool = False


def _first_position_of(extreme: np.ufunc) -> Callable[..., Any]:
    def find(values: Any, positions: Any, axes: tuple[int, ...]) -> Any:
        found = (values == extreme.reduce(values, axes, keepdims=True)) | np.isnan(values)
        return np.where(found, positions, np.iinfo(np.int64).max).min(axes, keepdims=True)

    return find


def _squared_deviations(values: Any, positions: Any, axes: tuple[int, ...]) -> Any:
    for _ in range(2):  # the second round removes what rounding left of a large mean
        values = values - values.mean(axes, keepdims=True)
    return np.square(values).sum(axes, keepdims=True)


def _arg_extreme(name: str, extreme: np.ufunc, worst: str, largest: str) -> Reduction:
    return Reduction(
        name,
        _first_position_of(extreme),
        identity=f"{{{worst}<A>(), highest<i64>()}}",
        combine=f"prefer<{largest}>(a, b)",
        accumulator=_comparable,
        state="Candidate<A>",
        state_bytes=lambda size: 2 * max(size, 8),
        fold="combine(a, {x, i})",
        finish="a.position",
        indexed=True,
    )


# -0.0 is the true identity, which a scan needs; NumPy's sum starts from +0.0.
SUM = Reduction(
    "sum", np.add, "negative_zero<A>()", "plus(a, b)", _widened, finish="plus(a, cast<A>(0))"
)
PROD = Reduction("prod", np.multiply, "cast<A>(1)", "times(a, b)", _widened)
MAX = Reduction("max", np.maximum, "lowest<A>()", "larger(a, b)", _comparable)
MIN = Reduction("min", np.minimum, "highest<A>()", "smaller(a, b)", _comparable)
# These pass over NaN, which is therefore their identity.
FMAX = Reduction("fmax", np.fmax, "nan_or(lowest<A>())", "larger_number(a, b)", _comparable)
FMIN = Reduction("fmin", np.fmin, "nan_or(highest<A>())", "smaller_number(a, b)", _comparable)
ANY = Reduction("any", np.logical_or, "false", "a || b")
ALL = Reduction("all", np.logical_and, "true", "a && b")
ARGMAX = _arg_extreme("argmax", np.maximum, "lowest", "true")
ARGMIN = _arg_extreme("argmin", np.minimum, "highest", "false")
#: The sum of squared deviations from the mean, in one pass.
DEVIATION = Reduction(
    "deviation",
    _squared_deviations,
    identity="Moments{}",
    combine="merge(a, b)",
    accumulator=lambda dtype, long: FLOAT64,
    state="Moments",
    state_bytes=lambda size: 4 * size,
    fold="observe(a, x)",
    finish="squared_deviations(a)",
)

TABLE = (SUM, PROD, MAX, MIN, FMAX, FMIN, ANY, ALL, ARGMAX, ARGMIN, DEVIATION)
