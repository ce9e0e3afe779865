"""The exponential of a matrix times vectors, by Taylor steps, after Al-Mohy and Higham (2011).

The steps and their terms are counted beforehand from norms, so the series itself never waits.
"""

from __future__ import annotations

import functools
import math
import warnings
from collections.abc import Callable
from typing import cast

import numpy as np

from ...._core.array.array import Array
from ...._core.exchange.inputs import as_array
from ...._core.indexing.gather import positions
from ...._errstate import float_errors
from ...._ir.dtypes import DType
from ....numpy._creation.filling import empty
from ....numpy._elementwise.selecting import where
from ....numpy.random._generators import default_rng
from .._base import as_csr, isspmatrix
from .._container import CLASSES, issparse, on_device
from .._formats import csr_array
from .._types import MatrixLike, OperatorLike, SparseLike
from ._matrices import Matrix, shifted, square
from ._operator import LinearOperator, aslinearoperator
from ._system import stored, work_dtype

# A step's norm is at most this share of the precision's logarithm. Longer steps take fewer
# products, and have terms that are larger than their sum by up to the exponential of that norm.
_LONGEST_STEP = 0.2
# Estimating the norms of powers takes about this many products, so shorter series do without.
_WORTH_ESTIMATING = 150
# The power whose norm is estimated, with the next one's. Its bound holds from p * (p - 1) terms on.
_POWER = 6
# Vectors that probe a norm or a trace, and rounds of the search for the largest column.
_PROBES, _ROUNDS = 4, 3


def _probes(n: int) -> Array:
    """Return a column of ones, and columns of random signs."""
    is_positive = (default_rng(0).random((n, _PROBES)) < 0.5) | (positions(_PROBES) == 0)
    return where(is_positive, 1.0, -1.0)


def _estimated_norm(a: LinearOperator) -> float:
    """Estimate the 1-norm from below, by Hager's method from several starts."""
    n = a.shape[0]
    y = a.matmat(_probes(n) / n)
    largest = abs(y).sum(0).max()
    for _ in range(_ROUNDS - 1):
        slopes = abs(a.rmatmat(where(y == 0, 1, y / abs(y))))
        y = a.matmat((positions(n)[:, None] == slopes.argmax(0)).astype(float))
        largest = where((length := abs(y).sum(0).max()) <= largest, largest, length)
    return float(largest)


def _terms(norm: float, eps: float) -> int:
    """Return how many terms leave a remainder that is rounding, even beside ``exp(-norm)``."""
    count, term = 0, norm
    while term > eps / 2 * math.exp(-norm):
        count += 1
        term *= norm / (count + 1)
    return count


def _planner(a: Matrix, dtype: DType) -> Callable[[float, int], tuple[int, int]]:
    """Return a function from a time, and how often it is taken, to its steps and their terms."""
    eps, operator = float(np.finfo(dtype).eps), aslinearoperator(a)
    is_operator = isinstance(a, LinearOperator)
    if isinstance(a, LinearOperator):
        norm = _estimated_norm(a)
    else:
        sizes = abs(a) if isinstance(a, Array) else csr_array(abs(a))
        norm = float(sizes.sum(0).max())
    if not math.isfinite(norm):
        raise (ValueError if math.isnan(norm) else OverflowError)(f"the norm of A is {norm}")

    @functools.cache
    def growth() -> float:
        """This is far below the norm for, say, the first-order form of a vibration."""
        return max(float(_estimated_norm(operator**p) ** (1 / p)) for p in (_POWER, _POWER + 1))

    def split(length: float, fewest: int) -> tuple[int, int]:
        steps = max(math.ceil(length / (_LONGEST_STEP * -math.log(eps))), 1)
        return steps, max(_terms(length / steps, eps), fewest)

    def plan(t: float, repeats: int) -> tuple[int, int]:
        plain = split(abs(t) * norm, 0)
        if not t or (repeats * math.prod(plain) <= _WORTH_ESTIMATING and not is_operator):
            return plain
        by_powers = split(abs(t) * growth(), _POWER * (_POWER - 1) - 1)
        # The powers may show that an operator's norm was underestimated.
        return by_powers if growth() > norm else min(plain, by_powers, key=math.prod)

    return plan


def _advanced(
    a: Matrix, b: Array | csr_array, shift: complex, t: float, steps: int, terms: int
) -> Array | csr_array:
    factor = float_errors("ignore").run(np.exp, shift * t / steps).item()
    for _ in range(steps):
        term = b
        for j in range(1, terms + 1):
            term = (a @ term) * (t / steps / j)
            b = cast("Array | csr_array", b + term)
            if isinstance(b, Array):
                stored(b, term)
        b = b * factor
    return b


def _mean_eigenvalue(a: Matrix, trace: complex | None) -> complex:
    if trace is not None:
        total = complex(trace)
    elif isinstance(a, LinearOperator):
        message = "Trace of LinearOperator not available, so it is estimated: give `traceA`"
        warnings.warn(message, stacklevel=3)
        signs = _probes(a.shape[0])[:, 1:]
        total = complex((signs * a.matmat(signs)).sum(0).mean())
    else:
        total = complex(a.diagonal().sum())
    mean = total / a.shape[0]
    return mean if mean.imag else mean.real


def expm_multiply(
    A: OperatorLike,
    B: MatrixLike,
    start: float | None = None,
    stop: float | None = None,
    num: int | None = None,
    endpoint: bool | None = None,
    traceA: complex | None = None,
) -> Array | SparseLike:
    """Return ``expm(A) @ B``, or a stack of ``expm(t * A) @ B`` for each `t` of a `linspace`.

    >>> turn = gl.scipy.sparse.csr_array([[0.0, -1], [1, 0]])
    >>> gl.scipy.sparse.linalg.expm_multiply(turn, [1, 0], 0, np.pi / 3, num=3).round(3)
    array([[1.   , 0.   ],
           [0.866, 0.5  ],
           [0.5  , 0.866]])
    """
    a, b = square(A), as_csr(B) if issparse(B) else as_array(B)
    if b.ndim not in (1, 2) or b.shape[0] != a.shape[0] or not a.shape[0]:
        raise ValueError(f"shapes of A {a.shape} and B {b.shape} are incompatible or empty")
    is_single = all(x is None for x in (start, stop, num, endpoint))
    if not is_single:
        ends, count = cast("tuple[float, float]", (start, stop)), 50 if num is None else num
        times, interval = np.linspace(*ends, count, endpoint in (None, True), retstep=True)
        if len(times) < 2:
            raise ValueError(f"at least two time points are required, not {num}")
    shift = _mean_eigenvalue(a, traceA)
    dtype = np.result_type(
        work_dtype(np.dtype(a.dtype)), b.dtype, shift, np.float32 if is_single else float
    )
    if not (isinstance(b, Array) or (is_single and issparse(a))):
        b = b.toarray()
    # A real matrix stays real beside complex vectors.
    own = np.result_type(work_dtype(np.dtype(a.dtype)), np.finfo(dtype).dtype, shift)
    a, b = shifted(a, shift, None, own), b.astype(dtype)
    plan = _planner(a, dtype)
    if is_single:
        b = _advanced(a, b, shift, 1.0, *plan(1.0, 1))
        if isinstance(b, Array) or not issparse(B):
            return b
        kind = CLASSES["csc" if on_device(B).format == "csc" else "csr", isspmatrix(B)]
        return cast("SparseLike", kind(b, dtype=dtype))
    result, t = empty((len(times), *b.shape), dtype), times[0].item()
    result[0] = b = _advanced(a, b, shift, t, *plan(t, 1))
    t = interval.item()
    counts = plan(t, len(times) - 1)
    for i in range(1, len(times)):
        result[i] = b = _advanced(a, b, shift, t, *counts)
    return result
