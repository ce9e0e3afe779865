"""Runs a factorisation on a stack of matrices: in one kernel if they are small, else in cuSOLVER."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...._backends import backend
from ...._core.array.array import Array
from ...._core.array.results import computed, converted, new_empty
from ...._core.indexing.gather import positions
from ...._ir.dtypes import FLOAT64
from ...._ir.layout import CACHE_SIZE, Layout, Shape, dense
from ...._ir.linalg import ROUTINES, Job, has_kernel
from ...._lazy.submit import submit
from ...._options import options
from ...._settings import settings
from ..._elementwise.selecting import where
from ..._reductions import folding
from .columns import Outcome, blanked


class Routine(NamedTuple):
    """A factorisation or solver."""

    #: Its key in `ROUTINES`, which gives the shapes and dtypes of its results.
    name: str
    #: Does the work for matrices too large for the small-matrix kernel.
    large: Callable[..., Outcome]
    #: The message of its LinAlgError, if it can fail.
    failure: str = ""


@lru_cache(CACHE_SIZE)
def _plan(
    routine: str, variant: str, a: Layout, k: int, in_double: bool
) -> tuple[Job, list[Layout]]:
    work = np.promote_types(a.dtype, FLOAT64) if in_double else a.dtype
    job = Job(routine, a.dtype, work, a.shape[-2], a.shape[-1], k, variant)
    parts = ROUTINES[routine](job)
    return job, [dense(a.shape[:-2] + part.shape, part.dtype, None, True) for part in parts]


def _packed(array: Array) -> Array:
    layout = array._layout
    return array if layout.c_contiguous else converted(array, dense(layout.shape, layout.dtype))


def run(
    routine: Routine, a: Array, b: Array | None = None, variant: str = "", check: bool = True
) -> list[Array]:
    """Return a routine's results, each with the stack's leading axes. The inputs are only read.

    `a` and `b` are float32, float64, complex64 or complex128 alike, have equal stack axes, and no
    matrix of theirs is empty. With `check`, the ``check_linalg`` option says whether a failure
    raises LinAlgError; without it, a failure only gives NaN.
    """
    in_double = settings.linalg_precision == "double"
    job, layouts = _plan(
        routine.name, variant, a._layout, 0 if b is None else b.shape[-1], in_double
    )
    stack = a.shape[:-2]
    count = math.prod(stack)
    check = check and settings.check_linalg and bool(routine.failure)
    inputs = [a] if b is None else [a, b]
    if not count:
        return [new_empty(layout) for layout in layouts]
    if has_kernel(job, count, backend().shared_bytes):
        inputs = [_packed(x) for x in inputs]
        results = [new_empty(layout) for layout in layouts]
        kernel, why = backend().small_matrices, "it is factorised"
        failed = submit(
            kernel, job, count, check, reads=inputs, writes=results, why=why, may_wait=True
        )
    else:
        results, failed = _run_large(routine, job, inputs, layouts, check)
    if failed is not None:
        raise np.linalg.LinAlgError(routine.failure + place_in_stack(failed, stack))
    return results


def place_in_stack(position: int, stack: Shape) -> str:
    index = tuple(map(int, np.unravel_index(position, stack))) if stack else ()
    return f" (matrix {list(index)} of the stack)" if stack else ""


def _run_large(
    routine: Routine, job: Job, inputs: list[Array], layouts: list[Layout], check: bool
) -> tuple[list[Array], int | None]:
    """Return the results and, with `check`, the position of the first matrix that failed."""
    with options(lazy=True, matmul_precision="full"):
        results, failed = routine.large(job, *inputs)
        if failed is not None:
            results = [blanked(x, failed) for x in results]
        # These are launched before `first_failure` synchronises, so that the device is never idle.
        results = [_stored(x, layout) for x, layout in zip(results, layouts, strict=True)]
        return results, first_failure(failed) if check and failed is not None else None


def _stored(result: Array, layout: Layout) -> Array:
    is_ready = result.base is None and result._layout is layout
    return computed(result if is_ready else converted(result, layout), "it is a factorisation")


def first_failure(failed: Array) -> int | None:
    count = failed.size
    if count == 1:
        return 0 if failed else None
    first = int(folding.min(where(failed.ravel(), positions(count), count)))
    return first if first < count else None
