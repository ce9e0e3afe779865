"""What the solvers share: their inputs, their progress bar, and inner products that fuse."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple, TypeVar

import numpy as np

from ...._core.array.array import Array
from ...._core.array.results import computed, store_when_computed
from ...._core.array.templates import template
from ...._core.calls import ufuncs
from ...._core.calls.reduce import reduce
from ...._core.exchange.inputs import as_array
from ...._core.types import ArrayLike
from ...._ir.dtypes import FLOAT64, DType
from ...._ir.reductions import SUM
from ....numpy._creation.filling import zeros
from ....numpy._shapes.joining import stack
from .._types import OperatorLike
from ._operator import LinearOperator, aslinearoperator

_T = TypeVar("_T")
# Iterations between waits grow to this: idle time at each wait against iterations past the end.
_LONGEST_STRETCH = 16


class System(NamedTuple):
    multiply: Callable[[Array], Array]
    #: None with no preconditioner.
    precondition: Callable[[Array], Array] | None
    x: Array
    b: Array
    b_norm: float
    #: The norm of the residual to reach.
    tolerance: float
    maxiter: int


def work_dtype(*dtypes: DType | None) -> DType:
    return np.result_type(*(x if x.char in "fdFD" else FLOAT64 for x in dtypes if x is not None))


def keeping(dtype: DType, product: Callable[[Array], Array]) -> Callable[[Array], Array]:
    """Return `product` with its results in `dtype`, where that loses no imaginary part."""
    return lambda v: product(v).astype(dtype, casting="same_kind", copy=False)


def as_vector(values: ArrayLike, name: str, a: LinearOperator, axis: int) -> Array:
    array, n = as_array(values), a.shape[axis]
    if array.shape not in ((n,), (n, 1)):
        raise ValueError(f"shapes of A {a.shape} and {name} {array.shape} are incompatible")
    return array.ravel()


def as_system(
    A: OperatorLike,
    b: ArrayLike,
    x0: ArrayLike | None,
    M: OperatorLike | None,
    rtol: float,
    atol: float,
    maxiter: int | None,
) -> System:
    a, m = aslinearoperator(A), None if M is None else aslinearoperator(M)
    if a.shape[0] != a.shape[1]:
        raise ValueError(f"expected square matrix, but got shape={a.shape}")
    if m is not None and m.shape != a.shape:
        raise ValueError(f"matrix {a.shape} and preconditioner {m.shape} have different shapes")
    if atol is None or isinstance(atol, str) or atol < 0:
        raise ValueError(f"atol must be a real, non-negative number, not {atol!r}")
    b = as_vector(b, "b", a, 0)
    b = b.astype(dtype := work_dtype(a.dtype, b.dtype), copy=False)
    if isinstance(x0, str):
        if x0 != "Mb":
            raise ValueError(f"x0 must be an array or 'Mb', not {x0!r}")
        x0 = b if m is None else m.matvec(b)
    x = zeros(len(b), dtype) if x0 is None else as_vector(x0, "x0", a, 1).astype(dtype)
    b_norm = float(norm(b))
    if b_norm == 0:
        x = zeros(len(b), dtype)
    limit = 10 * len(b) if maxiter is None else operator.index(maxiter)
    # An infinite tolerance would pass any residual, and NaN passes none.
    tolerance = max(float(atol), float(rtol) * b_norm) if math.isfinite(b_norm) else math.nan
    precondition = None if m is None else keeping(dtype, m.matvec)
    return System(keeping(dtype, a.matvec), precondition, x, b, b_norm, tolerance, limit)


def _total(terms: Array) -> Array:
    return reduce(SUM, terms, terms.dtype, (0,), False)


@template
def _products(a: Array, b: Array) -> Array:
    return a.conj() * b


@template
def _squares(a: Array) -> Array:
    return a.real * a.real + a.imag * a.imag if a.dtype.kind == "c" else a * a


def inner(a: Array, b: Array) -> Array:
    """Return the inner product. Its kernel also computes and stores whichever is pending."""
    return stored(_total(_products(a, b)), a, b)


def squared_norm(a: Array) -> Array:
    return stored(_total(_squares(a)), a)


def norm(a: Array) -> Array:
    return ufuncs.sqrt(squared_norm(a))


def stored(result: Array, *inputs: Array) -> Array:
    """Compute `result`, and in the same kernel those of its inputs that will be used again."""
    for array in inputs:
        store_when_computed(array)
    return computed(result, "a solver's next step needs it")


def next_wait(iteration: int) -> int:
    """Return when next to look at the residual: soon at first, as a short solve may end early."""
    return iteration + min(2 + iteration // 4, _LONGEST_STRETCH)


def read_ahead(
    steps: Iterator[tuple[Sequence[Array], _T]], longest: int
) -> Iterator[tuple[list[float], _T]]:
    """Pass on each step with its real scalars on the host, waiting once for several steps.

    Up to `longest` steps are queued between waits, and each holds what it carries until then.
    """
    done = 0
    while stretch := list(islice(steps, min(next_wait(done) - done, longest))):
        found = iter(stack([x for scalars, _ in stretch for x in scalars]).tolist())
        done += len(stretch)
        while stretch:
            yield list(islice(found, len(stretch[0][0]))), stretch.pop(0)[1]


def rotation(a: float, b: float) -> tuple[float, float, float]:
    """Return the cosine and sine that turn (a, b) onto the first axis, and its length."""
    length = math.hypot(a, b)
    return (a / length, b / length, length) if length else (1.0, 0.0, 0.0)


@contextmanager
def progress_bar(name: str, total: int, shown: bool) -> Iterator[Callable[[int, float], None]]:
    """Yield a function that takes the iterations done and the residual's norm."""
    if not shown:
        yield lambda done, residual: None
        return
    from tqdm import tqdm

    with tqdm(desc=name, total=total) as bar:

        def report(done: int, residual: float) -> None:
            bar.set_postfix_str(f"residual {residual:.2e}", refresh=False)
            bar.update(done - bar.n)

        yield report
