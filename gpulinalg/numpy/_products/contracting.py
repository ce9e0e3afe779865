"""Einstein summation: a cached plan whose steps are each one kernel or one matrix product."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from contextlib import nullcontext
from functools import lru_cache
from string import ascii_letters
from types import EllipsisType
from typing import Any, Literal, NamedTuple, SupportsIndex, TypeAlias

import numpy as np

from ..._core.array.array import Array
from ..._core.array.casts import check_cast, requested_element
from ..._core.array.results import computed, converted, new_view
from ..._core.array.templates import template
from ..._core.calls import ufuncs
from ..._core.calls.outputs import deliver, single_out
from ..._core.calls.reduce import reduce
from ..._core.exchange.inputs import as_array, ours
from ..._core.types import ArrayLike, Casting, DTypeLike, Order, Out
from ..._ir import views
from ..._ir.dtypes import FLOAT16, FLOAT32, DType, device_dtype
from ..._ir.layout import CACHE_SIZE, Layout, Shape, broadcasts_to, dense, order_letter, result_axes
from ..._ir.reductions import SUM
from ..._ir.step import SHORT
from ..._options import options
from ..._settings import settings
from .matrices import matmul

#: An argument of `einsum`: the subscripts, an array, or an array's subscripts as integers.
#: `list[Any]` admits ``[0, ...]``, which mypy takes for a list of objects.
EinsumOperand: TypeAlias = ArrayLike | Sequence[SupportsIndex | EllipsisType] | list[Any]
#: Whether to search for an order of contractions, the name of a search, or `einsum_path`'s result.
Optimize: TypeAlias = bool | Literal["greedy", "optimal"] | Sequence[Any] | None

# Stacked matrices with up to this many products each are fused: they would fill little of a BLAS
# tile, but a fused kernel loads two elements for every product.
_SMALL_PRODUCT = 512
#: The labels that the integers of a sublist stand for, in the order of an implicit output.
_LETTERS = "".join(sorted(ascii_letters))
# Entering `options` costs host time, so it is done only to turn laziness on.
_NO_CHANGE = nullcontext()


class _Contraction(NamedTuple):
    """Takes terms out of the list, and appends their product summed down to the labels `kept`."""

    #: Descending, so that taking one out does not move the next.
    positions: Shape
    #: A label for each axis of each of those terms.
    terms: tuple[str, ...]
    kept: str
    summed: str
    by_matmul: bool


class _Plan(NamedTuple):
    shape: Shape
    #: No steps means that there is nothing to add up.
    steps: tuple[_Contraction, ...]


def spare_labels(count: int) -> str:
    """Return labels that no subscripts can hold. A shorter run is the end of a longer one."""
    return "".join(chr(0x100 + n) for n in reversed(range(count)))


def _sublist_text(sublist: object) -> str:
    if not np.iterable(sublist):
        raise TypeError(f"einsum: a list of subscripts is needed, not {type(sublist).__name__}")
    numbers = [item if item is ... else operator.index(item) for item in sublist]
    if any(n is not ... and not 0 <= n < len(_LETTERS) for n in numbers):
        raise ValueError(f"einsum: a subscript of {numbers} is outside [0, {len(_LETTERS)})")
    return "".join("..." if n is ... else _LETTERS[n] for n in numbers)


def _split(arguments: tuple[EinsumOperand, ...]) -> tuple[str, tuple[EinsumOperand, ...]]:
    """Return the subscripts and the operands of either form of call."""
    if len(arguments) < 2:
        raise ValueError("einsum needs subscripts and at least one operand")
    first = arguments[0]
    if isinstance(first, str | bytes):
        return first if isinstance(first, str) else first.decode(), arguments[1:]
    text = ",".join(map(_sublist_text, arguments[1::2]))
    if len(arguments) % 2:
        text += "->" + _sublist_text(arguments[-1])
    return text, arguments[:-1:2]


def _around_ellipsis(term: str) -> tuple[str, str, str]:
    before, dots, after = (part.replace(" ", "") for part in term.partition("..."))
    for label in before + after:
        if label not in _LETTERS:
            raise ValueError(f"einsum: {label!r} in {term!r} is not a letter or one ellipsis")
    return before, dots, after


@lru_cache(CACHE_SIZE)
def _parse(subscripts: str, ndims: Shape, may_sum_ellipsis: bool) -> tuple[tuple[str, ...], str]:
    """Return a label for every axis of each operand, and of the result."""
    left, arrow, right = subscripts.partition("->")
    texts = left.split(",")
    if len(texts) != len(ndims):
        raise ValueError(f"einsum: {subscripts!r} names {len(texts)} operands, not {len(ndims)}")
    terms, widest = [], 0
    for number, (text, ndim) in enumerate(zip(texts, ndims, strict=True)):
        before, dots, after = _around_ellipsis(text)
        unnamed = ndim - len(before) - len(after)
        if unnamed < 0 or (unnamed and not dots):
            raise ValueError(f"einsum: {text!r} does not fit the {ndim} axes of operand {number}")
        terms.append(before + spare_labels(unnamed) + after)
        widest = max(widest, unnamed)
    if not arrow:
        once = "".join(label for label in _LETTERS if left.count(label) == 1)
        return tuple(terms), spare_labels(widest) + once
    before, dots, after = _around_ellipsis(right)
    for label in before + after:
        if right.count(label) > 1:
            raise ValueError(f"einsum: the output has the subscript {label!r} more than once")
        if label not in left:
            raise ValueError(f"einsum: the output's subscript {label!r} is in no input")
    if widest and not dots and not may_sum_ellipsis:
        raise ValueError(f"einsum: the output of {subscripts!r} needs '...' for the unnamed axes")
    return tuple(terms), before + spare_labels(widest if dots else 0) + after


def _lengths(terms: Sequence[str], layouts: Sequence[Layout]) -> dict[str, int]:
    """Return each label's length. It broadcasts between operands, but not within one."""
    lengths: dict[str, int] = {}
    for term, layout in zip(terms, layouts, strict=True):
        for label, n in zip(term, layout.shape, strict=True):
            if n != layout.shape[term.index(label)]:
                raise ValueError(f"the axes {label!r} of shape {layout.shape} differ in length")
            if lengths.get(label, 1) == 1:
                lengths[label] = n
            elif n not in (1, lengths[label]):
                shapes = " ".join(str(x.shape) for x in layouts)
                raise ValueError(
                    f"operands could not be broadcast together with shapes {shapes}: "
                    f"lengths {lengths[label]} and {n} meet on one axis"
                )
    return lengths


def _path(
    terms: list[str], output: str, lengths: dict[str, int], optimize: Optimize
) -> list[Shape]:
    """Ask NumPy in which order to take the terms."""
    if isinstance(optimize, tuple) and optimize[:1] == ("einsum_path",):
        path, left = list(optimize[1:]), len(terms)
        for positions in path:
            if not positions or len(set(positions).intersection(range(left))) < len(positions):
                raise ValueError(f"einsum: the path's step {positions} does not fit {left} terms")
            left -= len(positions) - 1
        if left > 1 or not path:
            raise RuntimeError(f"einsum: the path {path} does not contract all the operands")
        return path
    numbers = {label: n for n, label in enumerate(dict.fromkeys("".join(terms)))}
    arguments: list[Any] = []
    for term in terms:
        shape = [lengths[label] for label in term]
        arguments += [views.stand_in(dense(tuple(shape), FLOAT32)), [numbers[x] for x in term]]
    arguments.append([numbers[label] for label in output if label in numbers])
    return np.einsum_path(*arguments, optimize=optimize or "greedy")[0][1:]


def _suits_matmul(a: str, b: str, kept: str, lengths: dict[str, int]) -> bool:
    """Whether a pair uses its elements often enough to be limited by arithmetic, not memory."""
    shared = set(a) & set(b)
    groups = shared & set(kept), set(a) - shared, set(b) - shared, shared - set(kept)
    stack, m, n, k = (math.prod(lengths[label] for label in group) for group in groups)
    return min(m, n) > 1 and k > SHORT and (stack == 1 or m * n * k > _SMALL_PRODUCT)


@lru_cache(CACHE_SIZE)
def _plan(
    terms: tuple[str, ...], output: str, layouts: tuple[Layout, ...], optimize: Optimize
) -> _Plan:
    lengths = _lengths(terms, layouts)
    shape = tuple(lengths[label] for label in output)
    if not all(lengths.values()):
        return _Plan(shape, ())
    # Each waiting term's label for every axis, and the labels along which it really varies.
    waiting = [
        (term, "".join(dict.fromkeys(x for x, n in zip(term, layout.shape, strict=True) if n > 1)))
        for term, layout in zip(terms, layouts, strict=True)
    ]
    path = _path([varying for _, varying in waiting], output, lengths, optimize)
    steps = []

    def add_step(positions: Sequence[int], is_last: bool) -> None:
        positions = tuple(sorted(positions, reverse=True))
        labels, varying = zip(*[waiting.pop(position) for position in positions], strict=True)
        needed = output + "".join(term for _, term in waiting)
        present = dict.fromkeys("".join(reversed(varying)))
        kept = output if is_last else "".join(x for x in present if x in needed)
        summed = "".join(x for x in present if x not in needed)
        by_matmul = len(varying) == 2 and _suits_matmul(varying[0], varying[1], kept, lengths)
        steps.append(_Contraction(positions, labels, kept, summed, by_matmul))
        waiting.append((kept, kept))

    for number, positions in enumerate(path, 1):
        # A label that only one factor has is summed before that factor is multiplied.
        chosen = sorted(positions, reverse=True)
        for place, position in enumerate(chosen if len(chosen) > 1 else ()):
            everywhere = output + "".join(term for _, term in waiting)
            if any(everywhere.count(label) == 1 for label in waiting[position][1]):
                add_step([position], False)
                chosen[: place + 1] = [*(n - 1 for n in chosen[:place]), len(waiting) - 1]
        add_step(chosen, number == len(path))
    return _Plan(shape, tuple(steps))


@lru_cache(CACHE_SIZE)
def _arranged(layout: Layout, term: str, wanted: str) -> Layout:
    """Return the view with an axis for each wanted label.

    A repeated label gives a diagonal, and one that `term` lacks gives an axis of length 1.
    """
    shape = [layout.shape[term.index(label)] if label in term else 1 for label in wanted]
    pairs = list(zip(term, layout.strides, strict=True))
    return layout.view(shape, [sum(s for x, s in pairs if x == label) for label in wanted])


def _view(array: Array, term: str, wanted: str) -> Array:
    return array if term == wanted else new_view(array, _arranged(array._layout, term, wanted))


@lru_cache(CACHE_SIZE)
def _result_layout(
    step: _Contraction, layouts: tuple[Layout, ...], dtype: DType, order: str
) -> Layout:
    space, ndim = step.kept + step.summed, len(step.kept)
    spread = [_arranged(x, term, space) for x, term in zip(layouts, step.terms, strict=True)]
    shape = tuple(map(max, zip(*(x.shape for x in spread), strict=True)))
    axes = tuple(axis for axis in result_axes(shape, spread, order) if axis < ndim)
    return dense(shape[:ndim], dtype, axes, True)


def _fused(step: _Contraction, arrays: list[Array], layout: Layout, is_final: bool) -> Array:
    """Multiply and sum in one kernel, which never stores the products."""
    space = step.kept + step.summed
    factors = [_view(x, term, space) for x, term in zip(arrays, step.terms, strict=True)]
    axes = tuple(range(len(step.kept), len(space)))
    work = FLOAT32 if layout.dtype == FLOAT16 else layout.dtype
    count = math.prod([max([x.shape[axis] for x in factors]) for axis in axes])
    if count > SHORT:
        # Otherwise a long chain of calls could be cut at the products, which would store them.
        for factor in factors:
            if factor.size * SHORT < count * layout.size:
                computed(factor, "each element is used many times in a contraction")
    with _NO_CHANGE if settings.lazy else options(lazy=True):
        products = as_array(factors.pop(), work)
        while factors:
            products = ufuncs.multiply(products, as_array(factors.pop(), work))
        result = reduce(SUM, products, work, axes, False) if axes else products
        if result._layout is not layout or (not axes and len(arrays) == 1):
            result = converted(result, layout)
    return result if settings.lazy or not is_final else computed(result)


class _Matrices(NamedTuple):
    """How a pair becomes two stacks of matrices, and their product the result."""

    #: For the left and right factor: which of the pair it is, its view, and that view's 3-d shape.
    factors: tuple[tuple[int, Layout, Shape], ...]
    result: Layout


@lru_cache(CACHE_SIZE)
def _as_matrices(step: _Contraction, pair: tuple[Layout, ...], result: Layout) -> _Matrices:
    lengths = _lengths(step.terms, pair)
    has = [
        {label for label, n in zip(term, x.shape, strict=True) if n > 1}
        for term, x in zip(step.terms, pair, strict=True)
    ]
    # Labels are merged in the order in which they lie in memory, so that it seldom takes a copy.
    kept = sorted(step.kept, key=lambda label: -result.strides[step.kept.index(label)])
    larger = int(pair[1].size > pair[0].size)
    strides = _arranged(pair[larger], step.terms[larger], step.summed).strides
    inner = "".join(label for _, label in sorted(zip(strides, step.summed, strict=True))[::-1])
    left = int(next(label for label in kept if (label in has[0]) != (label in has[1])) in has[1])
    right = 1 - left
    stack, rows, columns = (
        "".join(label for label in kept if label in group)
        for group in (has[left] & has[right], has[left] - has[right], has[right] - has[left])
    )
    factors = tuple(
        (
            which,
            _arranged(pair[which], step.terms[which], "".join(groups)),
            tuple(math.prod(lengths[label] for label in group) for group in groups),
        )
        for which, groups in ((left, (stack, rows, inner)), (right, (stack, inner, columns)))
    )
    labels = stack + rows + columns
    product = dense(tuple(lengths[label] for label in labels), result.dtype)
    return _Matrices(factors, _arranged(product, labels, step.kept))


def _by_matmul(step: _Contraction, pair: list[Array], layout: Layout, keep_order: bool) -> Array:
    plan = _as_matrices(step, tuple([x._layout for x in pair]), layout)
    a, b = (new_view(pair[which], view).reshape(shape) for which, view, shape in plan.factors)
    result = new_view(matmul(a, b, order="C"), plan.result)
    must_copy = keep_order and not layout.same_elements(plan.result)
    return converted(result, layout) if must_copy else result


def contract(
    arrays: Sequence[Array],
    terms: tuple[str, ...],
    output: str,
    dtype: DType,
    order: str = "K",
    out: Out = None,
    optimize: Optimize = False,
) -> Array:
    """Multiply arrays whose axes are labelled by `terms`, and sum over the labels not in `output`.

    The caller has checked the casts to and from `dtype`, and that `out` can be written.
    """
    plan = _plan(terms, output, tuple([x._layout for x in arrays]), optimize)
    if out is not None and not broadcasts_to(plan.shape, out.shape):
        raise ValueError(f"out has shape {out.shape}, but the result has {plan.shape}")
    if not plan.steps:
        axes = result_axes(plan.shape, [], order)
        return deliver(converted(0, dense(plan.shape, dtype, axes, True)), out)
    waiting = [x if x.dtype == dtype else converted(x, _cast(x, dtype)) for x in arrays]
    for step in plan.steps:
        taken = [waiting.pop(position) for position in step.positions]
        is_last = step is plan.steps[-1]
        layouts = tuple([x._layout for x in taken])
        layout = _result_layout(step, layouts, dtype, order if is_last else "K")
        if step.by_matmul and dtype.kind in "fc":
            waiting.append(_by_matmul(step, taken, layout, is_last and order != "K"))
        else:
            waiting.append(_fused(step, taken, layout, not is_last or out is None))
    return deliver(waiting[0], out)


def _cast(array: Array, dtype: DType) -> Layout:
    return dense(array.shape, dtype, result_axes(array.shape, [array._layout]))


@lru_cache(CACHE_SIZE)
def _common_dtype(dtypes: tuple[DType, ...]) -> DType:
    return device_dtype(np.result_type(*dtypes))


def _hashable(optimize: Optimize) -> Optimize:
    if optimize is None or isinstance(optimize, bool | str):
        return optimize
    if not isinstance(optimize, list | tuple):
        raise TypeError(f"optimize must be a bool, a name or a path, not {optimize!r}")
    return tuple(tuple(item) if isinstance(item, list) else item for item in optimize)


@template
def einsum(
    *operands: EinsumOperand,
    out: Out = None,
    optimize: Optimize = False,
    dtype: DTypeLike | None = None,
    order: Order = "K",
    casting: Casting = "safe",
) -> Array:
    """Multiply arrays along their labelled axes, and sum over the labels that the output lacks.

    Operands are taken in pairs even without `optimize`, which only chooses the order of the pairs.
    With one operand, no `out` and nothing to sum, the result is a view.

    >>> gl.einsum_cuda("ij,j->i", [[1, 2], [3, 4]], [1, 10])
    array([21, 43])
    """
    subscripts, given = _split(operands)
    arrays = [as_array(x) for x in given]
    terms, output = _parse(subscripts, tuple([x.ndim for x in arrays]), optimize is not False)
    letter, out = order_letter(order, "K"), single_out(out)
    if len(arrays) == 1 and out is None and len(set(terms[0])) == len(output):
        layout = arrays[0]._layout
        _lengths(terms, [layout])
        view = new_view(arrays[0], _arranged(layout, terms[0], output))
        return view if output else view[()]

    dtypes = tuple([x.dtype for x in (arrays if out is None else (*arrays, out))])
    dtype = _common_dtype(dtypes) if dtype is None else requested_element(dtype)
    if dtype.kind == "V":
        raise TypeError(f"einsum is not defined for the structured dtype {dtype}")
    for source in dtypes:
        if source != dtype or casting != "safe":
            check_cast(source, dtype, casting)
    if out is not None:
        if out.ndim != len(output):
            raise ValueError(f"out has {out.ndim} dimensions, but the result has {len(output)}")
        check_cast(dtype, out.dtype, casting)
    if letter == "A":
        letter = "F" if all(x._layout.f_contiguous for x in arrays) else "C"
    return contract(arrays, terms, output, dtype, letter, out, _hashable(optimize))


def einsum_path(
    *operands: EinsumOperand, optimize: Optimize = "greedy", einsum_call: bool = False
) -> tuple[list[str | Shape], str]:
    """Return the order of contractions that NumPy finds for these shapes, and a report on it.

    >>> a, b = gl.ones_cuda((9, 9)), gl.ones_cuda(9)
    >>> gl.einsum_path_cuda("ij,jk,k", a, a, b)[0]
    ['einsum_path', (1, 2), (0, 1)]
    """
    if einsum_call:
        raise NotImplementedError("einsum_call is not supported: it is private to NumPy")
    stand_ins = [
        views.stand_in(x._layout) if isinstance(x, Array) else x for x in map(ours, operands)
    ]
    return np.einsum_path(*stand_ins, optimize=optimize)
