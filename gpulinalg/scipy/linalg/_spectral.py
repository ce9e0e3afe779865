"""Hermitian eigenproblems."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, overload

from ..._core.array.array import Array
from ..._core.exchange.inputs import as_array
from ..._core.indexing.gather import positions
from ..._core.types import ArrayLike
from ..._ir.dtypes import real_dtype
from ..._options import options
from ...numpy import linalg as numpy_linalg
from ...numpy.linalg._inputs import work_dtype
from ...numpy.linalg._routines.columns import adjoint, hermitian
from ._factors import take_rows
from ._inputs import common_count, lapack_dtype, require_finite, stack_of_matrices
from ._solving import substitute

_DRIVERS = ("ev", "evd", "evr", "evx", "gv", "gvd", "gvx")


def _check_driver(driver: str | None, is_generalised: bool, has_subset: bool) -> None:
    """Refuse what SciPy does. Otherwise the driver is ignored: the size decides the algorithm."""
    if driver is None:
        return
    if driver not in _DRIVERS:
        raise ValueError(f"driver must be one of {_DRIVERS}, not {driver!r}")
    if driver.startswith("g") != is_generalised:
        raise ValueError(f"driver={driver!r} {'takes no' if is_generalised else 'needs'} b")
    if has_subset and not driver.endswith(("r", "x")):
        raise ValueError(f"driver={driver!r} takes no subset")


def _standard(a: Array, lower: bool, values_only: bool) -> tuple[Array, Array | None]:
    triangle: Literal["L", "U"] = "L" if lower else "U"
    if values_only:
        return numpy_linalg.eigvalsh(a, triangle), None
    return numpy_linalg.eigh(a, triangle)


def _generalised(
    a: Array, b: Array, lower: bool, values_only: bool, kind: int
) -> tuple[Array, Array | None, Array]:
    """Return the values and vectors of the equivalent standard problem, and L of ``b = L @ L^H``."""
    factor = numpy_linalg.cholesky(b, upper=not lower)
    factor, a = factor if lower else adjoint(factor), hermitian(a, lower)
    if kind == 1:
        reduced = substitute(factor, adjoint(substitute(factor, a, lower=True)), lower=True)
    else:
        reduced = adjoint(factor) @ a @ factor
    return *_standard(reduced, True, values_only), factor


def _subsets(
    by_index: Iterable[int] | None, by_value: Iterable[float] | None, n: int
) -> tuple[slice | None, tuple[float, ...] | None]:
    if by_index is not None and by_value is not None:
        raise ValueError("give subset_by_index or subset_by_value, not both")
    if by_index is not None:
        first, last = map(int, by_index)
        if n and not 0 <= first <= last < n:
            raise ValueError(f"subset_by_index must ascend within 0 to {n - 1}, not {by_index}")
        return slice(first, last + 1), None
    if by_value is not None:
        low, high = map(float, by_value)
        if not low < high:
            raise ValueError(f"subset_by_value must be a pair with low < high, not {by_value}")
        return None, (low, high)
    return None, None


def _within(
    values: Array, vectors: Array | None, low: float, high: float
) -> tuple[Array, Array | None]:
    count = common_count(((values > low) & (values <= high)).sum(-1), "eigenvalues in the subset")
    chosen = (values <= low).sum(-1)[..., None] + positions(count)
    values = take_rows(values[..., None], chosen)[..., 0]
    return values, None if vectors is None else take_rows(vectors.mT, chosen).mT


@overload
def eigh(
    a: ArrayLike,
    b: ArrayLike | None = None,
    *,
    lower: bool = True,
    eigvals_only: Literal[False] = False,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    type: int = 1,
    check_finite: bool = True,
    subset_by_index: Iterable[int] | None = None,
    subset_by_value: Iterable[float] | None = None,
    driver: str | None = None,
) -> tuple[Array, Array]: ...
@overload
def eigh(
    a: ArrayLike,
    b: ArrayLike | None = None,
    *,
    lower: bool = True,
    eigvals_only: Literal[True],
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    type: int = 1,
    check_finite: bool = True,
    subset_by_index: Iterable[int] | None = None,
    subset_by_value: Iterable[float] | None = None,
    driver: str | None = None,
) -> Array: ...
@overload
def eigh(
    a: ArrayLike,
    b: ArrayLike | None = None,
    *,
    lower: bool = True,
    eigvals_only: bool,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    type: int = 1,
    check_finite: bool = True,
    subset_by_index: Iterable[int] | None = None,
    subset_by_value: Iterable[float] | None = None,
    driver: str | None = None,
) -> Array | tuple[Array, Array]: ...
def eigh(
    a: ArrayLike,
    b: ArrayLike | None = None,
    *,
    lower: bool = True,
    eigvals_only: bool = False,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    type: int = 1,
    check_finite: bool = True,
    subset_by_index: Iterable[int] | None = None,
    subset_by_value: Iterable[float] | None = None,
    driver: str | None = None,
) -> Array | tuple[Array, Array]:
    """Return the ascending eigenvalues `w` of each Hermitian matrix, and vectors `v` as columns.

    With a positive definite `b`, `type` 1 solves ``a @ v = w * b @ v``, 2 solves
    ``a @ b @ v = w * v`` and 3 solves ``b @ a @ v = w * v``. The vectors are orthonormal under
    `b`, or for type 3 under its inverse. `subset_by_index` holds the first and last index to
    return, and `subset_by_value` the bounds of ``low < w <= high``.

    >>> stiffness, mass = [[8, 0], [0, 18]], [[4, 0], [0, 1]]
    >>> gl.scipy.linalg.eigh(stiffness, mass, subset_by_index=[0, 0])[0]
    array([2.])
    """
    _check_driver(driver, b is not None, subset_by_index is not None or subset_by_value is not None)
    if type not in (1, 2, 3):
        raise ValueError(f"type must be 1, 2 or 3, not {type!r}")
    a = stack_of_matrices(a, square=True)
    b = None if b is None else stack_of_matrices(b, "b", True)
    if b is not None and b.shape[-1] != a.shape[-1]:
        raise ValueError(f"b of shape {b.shape} does not fit a of shape {a.shape}")
    indices, bounds = _subsets(subset_by_index, subset_by_value, a.shape[-1])
    given = [a] if b is None else [a, b]
    dtype = lapack_dtype(*given)
    require_finite(check_finite, *given)
    with options(matmul_precision="full"):
        if b is None:
            values, vectors = _standard(as_array(a, dtype), lower, eigvals_only)
        else:
            a, b = (as_array(x, work_dtype(dtype)) for x in given)
            values, vectors, factor = _generalised(a, b, lower, eigvals_only, type)
        values = as_array(values, real_dtype(dtype))
        if indices is not None:
            values = values[..., indices].copy()
            vectors = None if vectors is None else vectors[..., indices].copy()
        elif bounds is not None:
            values, vectors = _within(values, vectors, *bounds)
        if vectors is None:
            return values
        if b is not None:
            vectors = factor @ vectors if type == 3 else substitute(adjoint(factor), vectors, False)
    return values, as_array(vectors, dtype)


def eigvalsh(
    a: ArrayLike,
    b: ArrayLike | None = None,
    *,
    lower: bool = True,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    type: int = 1,
    check_finite: bool = True,
    subset_by_index: Iterable[int] | None = None,
    subset_by_value: Iterable[float] | None = None,
    driver: str | None = None,
) -> Array:
    """Return the eigenvalues that `eigh` would, without the vectors.

    >>> gl.scipy.linalg.eigvalsh([[2, 1], [1, 2]], subset_by_value=[2, np.inf])
    array([3.])
    """
    return eigh(
        a,
        b,
        lower=lower,
        eigvals_only=True,
        type=type,
        check_finite=check_finite,
        subset_by_index=subset_by_index,
        subset_by_value=subset_by_value,
        driver=driver,
    )
