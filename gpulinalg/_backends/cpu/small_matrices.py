"""The routine table in NumPy and SciPy, for small matrices."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..._counters import counters
from ..._errstate import float_errors
from ..._ir.layout import dense, host_view
from ..._ir.linalg import ROUTINES, Job


def _each(function: Callable[..., Any]) -> Callable[..., Any]:
    """Lift a function of single matrices to stacks."""

    def over_stack(variant: str, *stacks: Any) -> Any:
        rows = [function(variant, *matrices) for matrices in zip(*stacks, strict=True)]
        return [np.stack(column) for column in zip(*rows, strict=True)]

    return over_stack


def _lu(variant: str, a: Any) -> Any:
    from scipy.linalg import get_lapack_funcs

    return get_lapack_funcs("getrf", (a,))(a)[:2]


def _triangular(variant: str, a: Any, b: Any) -> Any:
    """LU leaves an upper triangle as it is. SciPy's routine would wake the threads of a second BLAS."""
    if variant[0] == "L":
        return [_triangular("U" + variant[1:], a[:, ::-1, ::-1], b[:, ::-1])[0][:, ::-1]]
    upper = np.triu(a, 1) + np.eye(a.shape[-1]) if variant.endswith("1") else np.triu(a)
    return [np.linalg.solve(upper, b)]


def _qr(variant: Any, a: Any) -> Any:
    result = np.linalg.qr(a, variant)
    return [result] if variant == "r" else [result[0].mT, result[1]] if variant == "raw" else result


def _finite(a: Any) -> Any:
    """LAPACK's SVD may never return if it is given an infinity."""
    if not np.isfinite(a).all():
        raise np.linalg.LinAlgError
    return a


def _triangle(variant: str, a: Any) -> Any:
    """LAPACK's eigh may answer NaN with finite vectors. It does not iterate on a side of 1 or 2."""
    return _finite(np.tril(a) if variant == "L" else np.triu(a)) if a.shape[-1] > 2 else a


_HOST: dict[str, Callable[..., Any]] = {
    "matmul": lambda variant, a, b: [a @ b],
    "solve": lambda variant, a, b: [np.linalg.solve(a, b)],
    "inv": lambda variant, a: [np.linalg.inv(a)],
    "det": lambda variant, a: [np.linalg.det(a)],
    "slogdet": lambda variant, a: np.linalg.slogdet(a),
    "lu": _each(_lu),
    "triangular": _triangular,
    "cholesky": lambda variant, a: [np.linalg.cholesky(a, upper=variant == "U")],
    "qr": _qr,
    "eigh": lambda variant, a: np.linalg.eigh(_triangle(variant, a), variant),
    "eigvalsh": lambda variant, a: [np.linalg.eigvalsh(_triangle(variant, a), variant)],
    "svd": lambda variant, a: np.linalg.svd(_finite(a), variant == "full"),
    "svdvals": lambda variant, a: [np.linalg.svdvals(_finite(a))],
}


def _unpacked(packing: str, stack: Any) -> Any:
    count, rows, columns = shape = stack.shape
    if packing in "Tt":
        stack = stack.reshape(count, columns, rows).mT
    return np.broadcast_to(stack[0], shape) if packing.islower() else stack


def run_job(job: Job, count: int, addresses: Sequence[int]) -> int | None:
    """Return the position of the first matrix that failed, if any did."""
    counters.launches += 1
    parts = [((job.m, job.n), job.dtype), *[((job.n, job.k), job.dtype)] * (job.k > 0)]
    split = len(parts)
    layouts = [
        dense((count, *shape), dtype) for shape, dtype in (*parts, *ROUTINES[job.routine](job))
    ]
    arrays = [
        host_view(at, x.shape, x.strides, x.dtype) for at, x in zip(addresses, layouts, strict=True)
    ]

    if job.routine == "matmul":
        arrays[: len(job.variant)] = map(_unpacked, job.variant, arrays)

    def attempt(start: int, stop: int) -> int | None:
        """NumPy does not say which matrix failed, so a failing range is halved."""
        try:
            inputs = (x[start:stop].astype(job.work) for x in arrays[:split])
            results = _HOST[job.routine](job.variant, *inputs)
        except np.linalg.LinAlgError:
            if stop - start > 1:
                middle = (start + stop) // 2
                first, second = attempt(start, middle), attempt(middle, stop)
                return second if first is None else first
            for out in arrays[split:]:
                out[start] = np.nan
            return start
        for out, result in zip(arrays[split:], results, strict=True):
            out[start:stop] = result
        return None

    return float_errors("ignore").run(attempt, 0, count)
