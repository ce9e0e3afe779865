"""The kernels that depend on no expression, and so can be built before any program needs them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

import numpy as np

from .._ir.dtypes import BOOL, FLOAT32, FLOAT64, INDEX, DType
from .._ir.linalg import Job
from .._ir.reductions import PROD, SUM
from .general.instructions import general_unit, levels
from .kernel import Kernel, Unit
from .scan_kernel import scan_kernel
from .small import small_kernel
from .sort_kernel import TALLY, radix_kernels, short_rows_kernel

_SIDES = range(1, 9)


def _factorisation(routine: str, n: int, k: int = 0, variant: str = "") -> Kernel:
    return small_kernel(Job(routine, FLOAT64, FLOAT64, n, n, k, variant), 1)


def _kernels() -> Iterator[Kernel]:
    """Their text holds no length, so any will do."""
    pairs: list[tuple[DType, DType]] = [
        (BOOL, np.dtype(np.int32)),
        (np.dtype(np.uint8), np.dtype(np.int32)),
        (BOOL, INDEX),
        *((x, x) for x in (FLOAT64, INDEX, FLOAT32, TALLY)),
    ]
    for dtypes in pairs:
        yield scan_kernel(SUM, (*dtypes, SUM.accumulator(dtypes[1], True)), (1, 9999, 1), 1)[0]
    yield scan_kernel(PROD, (FLOAT64,) * 3, (1, 9999, 1), 1)[0]
    for dtype in (FLOAT64, INDEX, FLOAT32, np.dtype(np.int32)):
        yield short_rows_kernel(dtype, 1, 2)
        for with_columns in (False, True):
            yield from radix_kernels(dtype, 1, 9999, with_columns)
    for n in _SIDES:
        yield from (_factorisation(routine, n) for routine in ("inv", "det"))
        yield _factorisation("cholesky", n, variant="L")
        yield from (_factorisation(routine, n, variant="L") for routine in ("eigh", "eigvalsh"))
        yield _factorisation("svd", n, variant="reduced")  # a least-squares fit ends with this
    yield from (_factorisation("solve", n, k) for k, n in product(_SIDES, _SIDES))


def units_ahead() -> Iterator[Unit]:
    """Yield them, the most useful first."""
    yield from map(general_unit, levels())
    yield from (Unit(kernel.source) for kernel in _kernels())


def last_unit_ahead() -> Unit:
    return Unit(_factorisation("solve", _SIDES[-1], _SIDES[-1]).source)
