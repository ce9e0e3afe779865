"""A few eigenvalues of a Hermitian matrix, or singular values of any matrix."""

from __future__ import annotations

import math
import operator
import warnings
from collections.abc import Callable
from typing import Literal, TypeAlias

import numpy as np
from scipy.sparse.linalg import ArpackNoConvergence

from ...._core.array.array import Array
from ...._core.exchange.inputs import as_array
from ...._core.types import ArrayLike, HostArray
from ...._errstate import float_errors
from ...._ir.dtypes import DType, real_dtype
from ....numpy import linalg as numpy_linalg
from ....numpy.random._generators import Generator, RandomState, default_rng
from ...linalg import eigh
from .._types import OperatorLike
from ._blocks import Multiply, unchanged
from ._lanczos import Lanczos, failure, preferred
from ._matrices import Matrix, as_matrix, inverse, product, shifted_inverse, square
from ._operator import LinearOperator, aslinearoperator
from ._system import as_vector, work_dtype

Seed: TypeAlias = int | Generator | RandomState | np.random.Generator | np.random.RandomState | None


def _transformed(
    a: Matrix, m: Matrix | None, sigma: float | None, mode: str, solve: Multiply, dtype: DType
) -> tuple[Multiply, Multiply, Callable[[HostArray], HostArray]]:
    """Return the operator to search, its metric, and the map from its eigenvalues to those of `a`."""
    stiffness, mass = product(a, dtype), unchanged if m is None else product(m, dtype)
    if sigma is None:
        return lambda x: solve(stiffness(x)), mass, lambda t: t
    if mode == "normal":
        return lambda x: solve(mass(x)), mass, lambda t: sigma + 1 / t
    if mode == "buckling":
        return lambda x: solve(stiffness(x)), stiffness, lambda t: sigma * t / (t - 1)
    return (
        lambda x: solve(stiffness(x) + sigma * mass(x)),
        mass,
        lambda t: sigma * (t + 1) / (t - 1),
    )


def _all_pairs(a: Matrix, m: Matrix | None, with_vectors: bool) -> Array | tuple[Array, Array]:
    message = "k >= N for N * N square matrix, so scipy.linalg.eigh finds them all instead"
    warnings.warn(message, RuntimeWarning, stacklevel=3)
    if not isinstance(a, Array) or isinstance(m, LinearOperator):
        raise TypeError("k >= N needs dense matrices: use toarray(), or reduce k")
    dense = m if m is None or isinstance(m, Array) else m.toarray()
    return eigh(a, dense, eigvals_only=not with_vectors)


def _check_options(
    sigma: float | None, mode: str, which: str, given: set[str], is_complex: bool
) -> None:
    if which not in ("LM", "SM", "LA", "SA", "BE"):
        raise ValueError(f"which must be one of LM SM LA SA BE, not {which!r}")
    if is_complex and (mode != "normal" or which == "BE"):
        raise ValueError(f"a complex matrix cannot take mode={mode!r} with which={which!r}")
    if sigma is None and "OPinv" in given:
        raise ValueError("OPinv needs a sigma")
    if "Minv" in given and (sigma is not None or "M" not in given):
        raise ValueError("Minv needs an M, and no sigma")
    if sigma is not None and mode not in ("normal", "buckling", "cayley"):
        raise ValueError(f"unrecognized mode {mode!r}")
    if sigma == 0 and mode != "normal":
        raise ValueError(f"mode={mode!r} needs a sigma other than 0")


def eigsh(
    A: OperatorLike,
    k: int = 6,
    M: OperatorLike | None = None,
    sigma: float | None = None,
    which: Literal["LM", "SM", "LA", "SA", "BE"] = "LM",
    v0: ArrayLike | None = None,
    ncv: int | None = None,
    maxiter: int | None = None,
    tol: float = 0,
    return_eigenvectors: bool = True,
    Minv: OperatorLike | None = None,
    OPinv: OperatorLike | None = None,
    mode: Literal["normal", "buckling", "cayley"] = "normal",
    rng: Seed = None,
) -> Array | tuple[Array, Array]:
    """Return `k` eigenvalues and vectors of ``A @ x = w * M @ x``, for Hermitian `A` and `M`.

    With `sigma` they are those nearest to it, found through a factor of ``A - sigma * M``. So
    ``eigsh(K, k, M, sigma=0)`` gives a structure's lowest modes. A repeated eigenvalue is
    returned as often as it occurs. After `maxiter` restarts it raises `ArpackNoConvergence`.

    >>> a = gl.scipy.sparse.diags_array([5.0, 1, 4, 1, 3, 2])
    >>> gl.scipy.sparse.linalg.eigsh(a, 3, sigma=0)[0].round(6)
    array([1., 1., 2.])
    """
    a, m = square(A), None if M is None else as_matrix(M)
    n, k, dtype = a.shape[0], operator.index(k), work_dtype(np.dtype(a.dtype))
    if m is not None:
        if m.shape != a.shape:
            raise ValueError(f"wrong M dimensions {m.shape}, should be {a.shape}")
        if np.dtype(m.dtype).char.lower() != np.dtype(a.dtype).char.lower():
            warnings.warn("M does not have the same type precision as A", stacklevel=2)
        dtype = np.result_type(dtype, 1j) if np.dtype(m.dtype).kind == "c" else dtype
    if k <= 0:
        raise ValueError(f"k must be greater than 0, not {k}")
    if k >= n:
        return _all_pairs(a, m, return_eigenvectors)
    given = {name for name, x in (("M", M), ("Minv", Minv), ("OPinv", OPinv)) if x is not None}
    _check_options(sigma, mode, which, given, dtype.kind == "c")
    ncv = min(max(2 * k + 1, 20) if ncv is None else operator.index(ncv), n)
    if ncv <= k:
        raise ValueError(f"ncv must be k<ncv<=n, ncv={ncv}")
    maxiter = 10 * n if maxiter is None else int(maxiter)
    if maxiter <= 0:
        raise ValueError(f"maxiter must be positive, maxiter={maxiter}")
    start = _as_start(v0, aslinearoperator(a), dtype)
    sigma = None if sigma is None else float(sigma)
    if (solver := Minv if sigma is None else OPinv) is not None:
        solve = product(solver, dtype)
    elif sigma is not None:
        solve, sigma = shifted_inverse(a, sigma, m, dtype, tol)
    else:
        solve = unchanged if m is None else inverse(m, dtype, tol)
    multiply, metric, restored = _transformed(a, m, sigma, mode, solve, dtype)
    is_inverse = sigma is not None
    found, vectors, is_complete = Lanczos(
        multiply, metric, n, dtype, k, which, ncv, tol, maxiter, _generator(rng), is_inverse
    ).run(start)
    found = float_errors("ignore").run(restored, found)
    is_rising = return_eigenvectors or not is_complete or sigma is not None or which == "BE"
    order = np.argsort(found) if is_rising else preferred(found, which)[::-1]
    values = as_array(found[order].astype(real_dtype(dtype)))
    if not is_complete:
        raise _no_convergence(maxiter, k, values, vectors[:, order])
    return (values, vectors[:, order].copy("C")) if return_eigenvectors else values


def _generator(seed: Seed) -> Generator:
    """A fixed seed by default gives the same bits on every run."""
    return default_rng(0 if seed is None else seed)


def _as_start(v0: ArrayLike | None, a: LinearOperator, dtype: DType) -> Array | None:
    if v0 is None:
        return None
    start = as_vector(v0, "v0", a, 1).astype(dtype)[:, None]
    if not start.any():
        raise failure("the starting vector is zero", -9)
    return start


def _no_convergence(restarts: int, k: int, values: Array, vectors: Array) -> Exception:
    message = f"No convergence ({restarts} iterations, {len(values)}/{k} eigenvectors converged)"
    error: Exception = ArpackNoConvergence(message, values, vectors)
    return error


def _count(value: int, name: str, low: int, high: float, rule: str) -> int:
    if int(value) != value or not low < value < high:
        raise ValueError(f"`{name}` must be {rule}, not {value}")
    return int(value)


def svds(
    A: OperatorLike,
    k: int = 6,
    ncv: int | None = None,
    tol: float = 0,
    which: Literal["LM", "SM"] = "LM",
    v0: ArrayLike | None = None,
    maxiter: int | None = None,
    return_singular_vectors: bool | Literal["u", "vh"] = True,
    solver: Literal["arpack", "lobpcg", "propack"] = "arpack",
    rng: Seed = None,
    options: dict[str, object] | None = None,
    *,
    random_state: Seed = None,
) -> Array | tuple[Array | None, Array, Array | None]:
    """Return ``u, s, vh`` for the `k` largest or smallest singular values, which ascend.

    Every `solver` runs the method of `eigsh` on the smaller of ``A.H @ A`` and ``A @ A.H``.

    >>> gl.scipy.sparse.linalg.svds(np.diag([3.0, -4, 1]), 2)[1].round(6)
    array([3., 4.])
    """
    method, end = str(solver).lower(), str(which).upper()
    if method not in ("arpack", "lobpcg", "propack"):
        raise ValueError(f"solver must be one of arpack, lobpcg and propack, not {solver!r}")
    if not np.issubdtype(kind := getattr(A, "dtype", float), np.number):
        raise ValueError(f"`A` must be of numeric data type, not {kind}")
    a = aslinearoperator(A)
    n, dtype = min(a.shape), work_dtype(np.dtype(a.dtype))
    if not n:
        raise ValueError("`A` must not be empty.")
    k = _count(k, "k", 0, n + (method == "propack"), "an integer satisfying 0 < k < min(A.shape)")
    if ncv is None or method != "arpack":
        ncv = max(2 * k + 1, 20)
    else:
        ncv = _count(ncv, "ncv", k, n, "an integer satisfying k < ncv < min(A.shape)")
    if tol < 0 or not np.isfinite(tol):
        raise ValueError(f"`tol` must be a non-negative floating point value, not {tol}")
    if end not in ("LM", "SM"):
        raise ValueError(f"`which` must be in ('LM', 'SM'), not {which!r}")
    restarts = 10 * n
    if maxiter is not None:
        restarts = _count(maxiter, "maxiter", 0, math.inf, "a positive integer")
    if return_singular_vectors not in {True, False, "u", "vh"}:
        raise ValueError("`return_singular_vectors` must be in (True, False, 'u', 'vh')")
    if rng is not None and random_state is not None:
        raise TypeError("svds takes rng or random_state, not both")
    is_wide = a.shape[0] < a.shape[1]
    tall = a.H if is_wide else a
    if v0 is not None:
        v0 = v0 if isinstance(v0, Array) else np.asarray(v0)
        shape = (a.shape[0] if method == "propack" else n,)
        if v0.dtype.kind not in "fc":
            raise ValueError(
                f"`v0` must be of floating or complex floating data type, not {v0.dtype}"
            )
        if v0.shape != shape:
            raise ValueError(f"`v0` must have shape {shape}, not {v0.shape}")
        v0 = v0 if len(v0) == n else a.rmatvec(v0)
    gram = product(tall.H @ tall, dtype)
    generator = _generator(random_state if rng is None else rng)
    # The eigenvalues are not negative, so the smallest lie at one end.
    side, tol = end[0] + "A", float(tol) ** 2
    values, vectors, is_complete = Lanczos(
        gram, unchanged, n, dtype, k, side, ncv, tol, restarts, generator, is_gram=True
    ).run(_as_start(v0, tall, dtype))
    if not is_complete:
        raise _no_convergence(restarts, k, as_array(values), vectors)
    # The squares have lost half the digits of the small values, which this finds again.
    image = product(tall, dtype)(vectors)
    if not return_singular_vectors:
        return numpy_linalg.svdvals(image)[::-1]
    left, s, turn = numpy_linalg.svd(image, full_matrices=False)
    left, right = left[:, ::-1], vectors @ turn[::-1].conj().T
    u, v = (right, left) if is_wide else (left, right)
    return (
        None if return_singular_vectors == "vh" else u,
        s[::-1],
        None if return_singular_vectors == "u" else v.conj().T,
    )
