"""``skcuda.linalg``, for float32, float64, complex64 and complex128 in any memory order.

`handle` is accepted and ignored. `lib` is "cusolver" or "cula", and matters only to `eig`.
"""

from __future__ import annotations

import functools
import math
from typing import Any, Literal, TypeAlias, cast

from numpy import inexact

from ... import numpy as np
from ..._core.array.array import Array
from ..._core.types import ArrayLike, DTypeLike
from ..._ir.dtypes import DType
from ...numpy.linalg import LinAlgError
from ...scipy import linalg as scipy_linalg
from .._arguments import as_matrix, as_vector, destination, is_on_device
from .misc import add_matvec, div_matvec, init, mult_matvec, shutdown

__all__ = [
    "LinAlgError",
    "add_diag",
    "add_dot",
    "add_matvec",
    "cho_factor",
    "cho_solve",
    "cholesky",
    "conj",
    "det",
    "diag",
    "div_matvec",
    "dot",
    "dot_diag",
    "eig",
    "eye",
    "hermitian",
    "init",
    "inv",
    "mdot",
    "mult_matvec",
    "multiply",
    "norm",
    "pinv",
    "qr",
    "scale",
    "shutdown",
    "svd",
    "trace",
    "transpose",
    "tril",
    "triu",
    "vander",
]

_HostScalar: TypeAlias = inexact[Any]

# Below this length, squares that underflow in double precision could matter to a norm.
_SMALLEST_SAFE_NORM = 1e-140
_UPLO_NUMBERS: dict[str | int, str | int] = {0: "L", 1: "U"}


def _check_dtype(dtype: DType, name: str) -> None:
    if dtype not in (np.float32, np.float64, np.complex64, np.complex128):
        raise ValueError(f"{name} must be float32, float64, complex64 or complex128, not {dtype}")


def _inexact(x: ArrayLike, name: str) -> Array:
    array = np.asarray(x)
    _check_dtype(array.dtype, name)
    return array


def _inexact_matrix(x: ArrayLike, name: str = "a_gpu") -> Array:
    return as_matrix(_inexact(x, name), name)


def _square(x: ArrayLike) -> Array:
    a = _inexact_matrix(x)
    if a.shape[0] != a.shape[1]:
        raise ValueError(f"a_gpu must be square, not of shape {a.shape}")
    return a


def _check_alike(**arrays: Array) -> None:
    if len({array.dtype for array in arrays.values()}) > 1:
        found = ", ".join(f"{name} is {array.dtype}" for name, array in arrays.items())
        raise ValueError(f"the arrays must have the same dtype: {found}")


def _letter(value: object, name: str, choices: str) -> str:
    letter = str(value).upper()
    if letter not in tuple(choices):
        raise ValueError(f"{name} must be one of {tuple(choices)}, not {value!r}")
    return letter


def _check_lib(lib: str) -> None:
    if lib not in ("cusolver", "cula"):
        raise ValueError(f"lib must be 'cusolver' or 'cula', not {lib!r}")


def _is_column_major(a: Array) -> bool:
    return a.ndim == 2 and abs(a.strides[1]) > abs(a.strides[0])


def _written(result: Array, x: ArrayLike, name: str = "a_gpu") -> Array:
    """Write `result` over the caller's array, and return the caller's own object."""
    destination(x, name)[...] = result
    return cast(Array, x)  # it may be PyCUDA's array


def _on_host(result: Array) -> _HostScalar:
    return cast(_HostScalar, result.get()[()])


def _factors(a: Array, b: Array, transa: str, transb: str) -> tuple[Array, Array]:
    """Apply each operand's flag, and check that the two can be multiplied."""

    def applied(x: Array, flag: str) -> Array:
        if x.ndim not in (1, 2):
            raise ValueError(f"a product takes vectors and matrices, not shape {x.shape}")
        if flag == "C" and x.dtype.kind == "c":
            x = np.conj(x)
        return x if flag == "N" else x.T

    a, b = (
        applied(a, _letter(transa, "transa", "NTC")),
        applied(b, _letter(transb, "transb", "NTC")),
    )
    if a.shape[-1] != b.shape[0]:
        raise ValueError(f"the shapes {a.shape} and {b.shape} are not aligned")
    return a, b


def dot(
    x_gpu: ArrayLike,
    y_gpu: ArrayLike,
    transa: str = "N",
    transb: str = "N",
    handle: object = None,
    out: Array | None = None,
) -> Any:
    """Multiply matrices or vectors, each as it is ("N"), transposed ("T") or conjugated too ("C").

    A matrix comes in the memory order of `x_gpu`. Two vectors give their unconjugated product as a
    host scalar, whatever the flags and `out`.

    >>> dot(gl.give_cuda([[1.0], [2.0]]), gl.give_cuda([[3.0], [4.0]]), "T")
    array([[11.]])
    """
    x, y = _inexact(x_gpu, "x_gpu"), _inexact(y_gpu, "y_gpu")
    _check_alike(x_gpu=x, y_gpu=y)
    if x.ndim == y.ndim == 1:
        return _on_host(np.matmul(*_factors(x, y, "N", "N")))
    a, b = _factors(x, y, transa, transb)
    if out is None:
        return (b.T @ a.T).T if _is_column_major(x) else a @ b
    target, shape = destination(out, "out"), a.shape[:-1] + b.shape[1:]
    _check_alike(x_gpu=x, out=target)
    # With a vector operand, `out` may be the single row or column that BLAS fills.
    filled = (math.prod(a.shape[:-1]), math.prod(b.shape[1:]))
    if target.shape not in (shape, filled):
        raise ValueError(f"out must have shape {shape}, not {target.shape}")
    product = np.matmul(a, b, out=target.reshape(shape))
    return out if target.shape == shape else product


def add_dot(
    a_gpu: ArrayLike,
    b_gpu: ArrayLike,
    c_gpu: Array,
    transa: str = "N",
    transb: str = "N",
    alpha: complex = 1.0,
    beta: complex = 1.0,
    handle: object = None,
) -> Array:
    """Replace `c_gpu` by ``alpha * dot(a_gpu, b_gpu, transa, transb) + beta * c_gpu``.

    A vector counts as a row. As in BLAS, `c_gpu` is not read if `beta` is 0.

    >>> add_dot(eye(1), eye(1), eye(1), alpha=2, beta=10)
    array([[12.]], dtype=float32)
    """
    a, b, c = _inexact(a_gpu, "a_gpu"), _inexact(b_gpu, "b_gpu"), destination(c_gpu, "c_gpu")
    _check_alike(a_gpu=a, b_gpu=b, c_gpu=c)
    a, b = _factors(np.atleast_2d(a), np.atleast_2d(b), transa, transb)
    if c.shape != (a.shape[0], b.shape[1]):
        raise ValueError(f"c_gpu must have shape {(a.shape[0], b.shape[1])}, not {c.shape}")
    alpha, beta = c.dtype.type(alpha), c.dtype.type(beta)
    product = (a @ b) * alpha
    c[...] = product if beta == 0 else product + c * beta
    return c_gpu


def mdot(*args: ArrayLike, handle: object = None) -> Any:
    """Multiply any number of matrices, from left to right."""
    if not args:
        raise IndexError("mdot needs at least one array")
    return functools.reduce(dot, args)


def _diagonal_for(d_gpu: ArrayLike, a: Array, axis: int) -> Array:
    d = as_vector(d_gpu, "d_gpu")
    _check_alike(d_gpu=d, a_gpu=a)
    if d.size != a.shape[axis]:
        raise ValueError(
            f"d_gpu has {d.size} elements, but a_gpu of {a.shape} needs {a.shape[axis]}"
        )
    return d


def dot_diag(
    d_gpu: ArrayLike,
    a_gpu: ArrayLike,
    trans: str = "N",
    overwrite: bool = False,
    handle: object = None,
) -> Array:
    """Scale the rows of a matrix by `d_gpu`, or with ``trans="T"`` its columns.

    >>> dot_diag(gl.give_cuda([2.0, 3.0]), gl.give_cuda([[1.0, 10.0]]), "T")
    array([[ 2., 30.]])
    """
    a = _inexact_matrix(a_gpu)
    axis = "NT".index(_letter(trans, "trans", "NT"))
    result = mult_matvec(a, _diagonal_for(d_gpu, a, axis), axis)
    return _written(result, a_gpu) if overwrite else result


def add_diag(
    d_gpu: ArrayLike, a_gpu: ArrayLike, overwrite: bool = False, handle: object = None
) -> Array:
    """Add a vector to the diagonal of a square matrix."""
    a = _square(a_gpu)
    d = _diagonal_for(d_gpu, a, 0)
    target = destination(a_gpu, "a_gpu") if overwrite else a.copy("K")
    np.fill_diagonal(target, np.diagonal(a) + d)
    return cast(Array, a_gpu) if overwrite else target


def transpose(a_gpu: ArrayLike, handle: object = None) -> Array:
    """Return the transpose as a new matrix in C order."""
    return _inexact_matrix(a_gpu).T.copy()


def hermitian(a_gpu: ArrayLike, handle: object = None) -> Array:
    """Return the conjugate transpose as a new matrix in C order."""
    return np.conj(_inexact_matrix(a_gpu).T, order="C")


def conj(x_gpu: ArrayLike, overwrite: bool = False) -> Array:
    """Return the complex conjugate. A real device array is returned itself."""
    x = np.asarray(x_gpu)
    if x.dtype.kind != "c":
        return cast(Array, x_gpu) if is_on_device(x_gpu) else x
    return _written(np.conj(x), x_gpu, "x_gpu") if overwrite else np.conj(x)


def diag(v_gpu: ArrayLike) -> Array:
    """Return the diagonal matrix of a vector, or a copy of a matrix's diagonal."""
    v = _inexact(v_gpu, "v_gpu")
    if v.ndim == 2:
        return np.diagonal(v).copy()
    if v.ndim != 1 or not v.size:
        raise ValueError(
            f"v_gpu must be a matrix or a vector with elements, not of shape {v.shape}"
        )
    return np.diag(v)


def eye(N: int, dtype: DTypeLike = np.float32) -> Array:
    """Return the identity matrix with `N` rows."""
    _check_dtype(np.dtype(dtype), "dtype")
    if N <= 0:
        raise ValueError(f"N must be positive, not {N}")
    return np.eye(N, dtype=dtype)


def tril(a_gpu: ArrayLike, overwrite: bool = False, handle: object = None) -> Array:
    """Return a square matrix with zeros above its diagonal."""
    result = np.tril(_square(a_gpu))
    return _written(result, a_gpu) if overwrite else np.ascontiguousarray(result)


def triu(a_gpu: ArrayLike, k: int = 0, overwrite: bool = False, handle: object = None) -> Array:
    """Return a square matrix with zeros below its `k`-th diagonal."""
    result = np.triu(_square(a_gpu), k)
    return _written(result, a_gpu) if overwrite else np.ascontiguousarray(result)


def multiply(x_gpu: ArrayLike, y_gpu: ArrayLike, overwrite: bool = False) -> Array:
    """Multiply two arrays of one shape, element by element. `overwrite` writes to `y_gpu`."""
    x, y = _inexact(x_gpu, "x_gpu"), np.asarray(y_gpu)
    if x.shape != y.shape:
        raise ValueError(f"x_gpu and y_gpu must have the same shape, not {x.shape} and {y.shape}")
    if not overwrite:
        return np.multiply(x, y)
    np.multiply(x, y, out=destination(y_gpu, "y_gpu"))
    return cast(Array, y_gpu)


def norm(x_gpu: ArrayLike, handle: object = None) -> _HostScalar:
    """Return the Euclidean length of all the elements, as a host scalar.

    As in BLAS, it is right even where the squares would overflow or underflow.

    >>> norm(gl.give_cuda([3e30, 4e30], np.float32))
    np.float32(5e+30)
    """
    x = _inexact(x_gpu, "x_gpu")
    wide = np.asarray(x, np.promote_types(x.dtype, np.float64))
    length = np.linalg.norm(wide)
    if not _SMALLEST_SAFE_NORM < float(length) < math.inf:
        largest = float(np.max(abs(wide), initial=0))
        if 0 < largest < math.inf:
            length = np.linalg.norm(abs(wide) / largest) * largest
    return _on_host(length.astype(np.finfo(x.dtype).dtype))


def scale(alpha: complex, x_gpu: Array, alpha_real: bool = False, handle: object = None) -> None:
    """Multiply an array by `alpha` in place. `alpha_real` promises that `alpha` is real."""
    x = _inexact(destination(x_gpu, "x_gpu"), "x_gpu")
    np.multiply(x, x.dtype.type(float(cast(float, alpha)) if alpha_real else alpha), out=x)


def trace(x_gpu: ArrayLike, handle: object = None) -> _HostScalar:
    """Return the sum of a matrix's diagonal, as a host scalar."""
    return _on_host(np.trace(_inexact_matrix(x_gpu, "x_gpu")))


def _check_pivots(ipiv_gpu: ArrayLike | None, a: Array) -> None:
    if ipiv_gpu is not None:
        pivots = np.asarray(ipiv_gpu)
        if pivots.dtype != np.int32 or pivots.size < len(a):
            raise ValueError(
                f"ipiv_gpu needs {len(a)} elements of int32, not {pivots.size} of {pivots.dtype}"
            )


def det(
    a_gpu: ArrayLike,
    overwrite: bool = False,
    workspace_gpu: ArrayLike | None = None,
    ipiv_gpu: ArrayLike | None = None,
    handle: object = None,
    lib: str = "cusolver",
) -> _HostScalar:
    """Return the determinant as a host scalar. No argument is written to.

    >>> det(gl.give_cuda([[0, 1], [1, 0]], np.float32))
    np.float32(-1.0)
    """
    a = _square(a_gpu)
    _check_lib(lib)
    _check_pivots(ipiv_gpu, a)
    if workspace_gpu is not None:
        _check_alike(a_gpu=a, workspace_gpu=np.asarray(workspace_gpu))
    return _on_host(np.linalg.det(a))


def inv(
    a_gpu: ArrayLike,
    overwrite: bool = False,
    ipiv_gpu: ArrayLike | None = None,
    lib: str = "cusolver",
) -> Array:
    """Return the inverse, in `a_gpu` with `overwrite`. A singular matrix raises LinAlgError."""
    a = _square(a_gpu)
    _check_lib(lib)
    _check_pivots(ipiv_gpu, a)
    result = np.linalg.inv(a)
    return _written(result, a_gpu) if overwrite else result


def pinv(a_gpu: ArrayLike, rcond: float = 1e-15, lib: str = "cusolver") -> Array:
    """Return the pseudo-inverse. Singular values up to `rcond` times the largest count as zero."""
    _check_lib(lib)
    return np.linalg.pinv(_inexact_matrix(a_gpu), rcond)


def svd(
    a_gpu: ArrayLike, jobu: str = "A", jobvt: str = "A", lib: str = "cusolver"
) -> Array | tuple[Array, ...]:
    """Return ``u, s, vh``, such that the matrix is ``u @ diag(s) @ vh``.

    `jobu` and `jobvt` each ask for a square factor ("A"), for one with a vector for each singular
    value ("S"), for it to be written over a square `a_gpu` ("O"), or for it to be left out ("N").

    >>> svd(gl.give_cuda([[3.0, 0.0], [0.0, 4.0]]), "N", "N")
    array([4., 3.])
    """
    a = _inexact_matrix(a_gpu)
    _check_lib(lib)
    jobu, jobvt = _letter(jobu, "jobu", "ASON"), _letter(jobvt, "jobvt", "ASON")
    if jobu == jobvt == "O":
        raise ValueError("jobu and jobvt cannot both be 'O': a_gpu holds only one factor")
    if "O" in (jobu, jobvt):
        _square(a)
    if jobu == jobvt == "N":
        return np.linalg.svdvals(a)
    # Only the factor on the longer side has two possible shapes.
    longer_job = jobu if a.shape[0] > a.shape[1] else jobvt
    u, s, vh = np.linalg.svd(a, full_matrices=longer_job == "A")

    def asked(factor: Array, job: str) -> list[Array]:
        return [] if job == "N" else [_written(factor, a_gpu) if job == "O" else factor]

    return (*asked(u, jobu), s, *asked(vh, jobvt))


def qr(
    a_gpu: ArrayLike, mode: str = "reduced", handle: object = None, lib: str = "cusolver"
) -> Array | tuple[Array, ...]:
    """Return ``q, r``, or only `q` for the `mode` "economic", or only `r` for "r".

    `q` is `a_gpu` itself, overwritten, unless that has more columns than rows. New factors are in
    Fortran order.

    >>> qr(gl.give_cuda([[3.0], [4.0]]), "r")
    array([[-5.]])
    """
    a = _inexact_matrix(a_gpu)
    _check_lib(lib)
    if mode not in ("reduced", "economic", "r"):
        raise ValueError(f"mode must be 'reduced', 'economic' or 'r', not {mode!r}")
    if mode == "r":
        return np.asfortranarray(np.linalg.qr(a, "r"))
    q, r = np.linalg.qr(a)
    q = _written(q, a_gpu) if q.shape == a.shape else np.asfortranarray(q)
    return q if mode == "economic" else (q, np.asfortranarray(r))


def _is_lower(a: Array, uplo: str | int) -> bool:
    """`uplo` went straight to LAPACK, which sees a matrix in C order as its transpose."""
    letter = _letter(_UPLO_NUMBERS.get(uplo, uplo), "uplo", "LU")
    return (letter == "L") == _is_column_major(a)


def _general_eig(
    a: Array, left: bool, right: bool, imag: bool
) -> tuple[Array | None, Array, Array | None]:
    """Return the right vectors, values and left vectors as LAPACK's ``geev`` lays them out."""
    values, vr = np.linalg.eig(a) if left or right else (np.linalg.eigvals(a), None)
    vl = None
    if left and vr is not None:
        vl = np.conj(np.linalg.inv(vr).T)
        vl = vl / np.linalg.norm(vl, axis=0)
    if a.dtype.kind == "c":
        return vr, values, vl
    vr, vl = (v if v is None else np.where(values.imag < 0, -v.imag, v.real) for v in (vr, vl))
    as_complex = np.promote_types(a.dtype, np.complex64)
    return vr, values.astype(as_complex) if imag else values.real.copy(), vl


def eig(
    a_gpu: ArrayLike, jobvl: str = "N", jobvr: str = "V", imag: str = "F", lib: str = "cusolver"
) -> Array | tuple[Array, ...]:
    """Return the right eigenvectors, the eigenvalues and the left eigenvectors, in that order.

    A job of "V" asks for vectors, which are columns in Fortran order, and "N" leaves them out.

    With "cusolver" the matrix is Hermitian: one triangle is read, the values are real and ascend,
    and there are no left vectors. With "cula" it is general. A real one then gives only the real
    parts of its values unless `imag` is "T", and real vectors: the two columns of a conjugate pair
    hold the real and imaginary parts of the vector whose value has a positive imaginary part.

    >>> vectors, values = eig(gl.give_cuda([[2.0, 1.0], [1.0, 2.0]]))
    >>> values
    array([1., 3.])
    """
    a = _square(a_gpu)
    _check_lib(lib)
    left, right = _letter(jobvl, "jobvl", "NV") == "V", _letter(jobvr, "jobvr", "NV") == "V"
    imag = _letter(imag, "imag", "FT")
    triangle: Literal["L", "U"] = "L" if _is_lower(a, "L") else "U"
    if lib == "cula":
        vr, values, vl = _general_eig(a, left, right, imag == "T")
    elif left:
        raise NotImplementedError("left eigenvectors need lib='cula'")
    elif right:
        values, vr = np.linalg.eigh(a, triangle)
    else:
        values = np.linalg.eigvalsh(a, triangle)
    before = [np.asfortranarray(vr)] if right and vr is not None else []
    after = [np.asfortranarray(vl)] if left and vl is not None else []
    return (*before, values, *after) if left or right else values


def _cholesky(a_gpu: Array, uplo: str | int, lib: str) -> tuple[Array, Array, bool]:
    """Return the matrix to overwrite, its factor, and whether that is the lower one."""
    a = _square(destination(a_gpu, "a_gpu"))
    _check_lib(lib)
    lower = _is_lower(a, uplo)
    return a, np.linalg.cholesky(a, upper=not lower), lower


def _write_triangle(a: Array, factor: Array, lower: bool) -> None:
    below = np.tri(len(a), dtype=bool)
    np.copyto(a, factor, where=below if lower else below.T)


def cho_factor(a_gpu: Array, uplo: str | int = "L", lib: str = "cusolver") -> None:
    """Replace one triangle of a positive definite matrix by its Cholesky factor.

    `uplo` names the triangle of a matrix in Fortran order. In C order, "L" is the upper one.
    """
    _write_triangle(*_cholesky(a_gpu, uplo, lib))


def cholesky(a_gpu: Array, uplo: str | int = "L", lib: str = "cusolver") -> None:
    """Factorise in place as `cho_factor` does, and clear the other triangle.

    >>> a = gl.give_cuda([[4.0, 2.0], [2.0, 10.0]])
    >>> cholesky(a)
    >>> a
    array([[2., 1.],
           [0., 3.]])
    """
    a, factor, _ = _cholesky(a_gpu, uplo, lib)
    a[...] = factor


def cho_solve(a_gpu: Array, b_gpu: Array, uplo: str | int = "L", lib: str = "cusolver") -> None:
    """Replace `b_gpu` by the solution of ``a @ x = b``, and factorise `a_gpu` as `cho_factor` does.

    `a_gpu` is the positive definite matrix itself, not its factor.
    """
    a, b = _square(a_gpu), destination(b_gpu, "b_gpu")
    _check_alike(a_gpu=a, b_gpu=b)
    if b.ndim not in (1, 2) or len(b) != len(a):
        raise ValueError(f"b_gpu of shape {b.shape} does not fit a_gpu of shape {a.shape}")
    a, factor, lower = _cholesky(a_gpu, uplo, lib)
    solution = scipy_linalg.cho_solve((factor, lower), b, check_finite=False)
    _write_triangle(a, factor, lower)
    b[...] = solution


def vander(a_gpu: ArrayLike, n: int | None = None, handle: object = None) -> Array:
    """Return the powers 0 to ``n - 1`` of a vector, as the columns of a matrix in Fortran order.

    >>> vander(gl.give_cuda([2.0]), 3)
    array([[1., 2., 4.]])
    """
    a = as_vector(_inexact(a_gpu, "a_gpu"), "a_gpu")
    return np.asfortranarray(np.vander(a, n, increasing=True), a.dtype)
