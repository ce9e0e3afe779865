"""`ElementwiseKernel` and `ReductionKernel`: a user's C, run for each index ``i``."""

from __future__ import annotations

import builtins
import itertools
import re
import struct
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from .._backends import backend
from .._backends.base import UserFunction, lock
from .._codegen.kernel import MAX_BLOCKS, CompileError, Unit, ceil_div
from .._codegen.user import loops
from .._codegen.user.context import c_name, opening, without_comments
from .._codegen.user.loops import THREADS, Variant
from .._core.array.array import Array
from .._core.array.results import copy_into, new_empty
from .._core.types import DTypeLike
from .._ir.c_types import c_alignment
from .._ir.dtypes import device_dtype, to_argument
from .._ir.layout import CACHE_SIZE, Layout, copy_axes, dense
from .._lazy.write import overlap
from . import arguments as given

#: An argument as `struct` packs it.
_Packed: TypeAlias = int | float | bytes

_BLOCK = (THREADS, 1, 1)
# Code after one of these may not run for every index.
_BRANCH = re.compile(r"\b(?:if|for|while|switch)\b|\?|&&|\|\|")


@lru_cache(CACHE_SIZE)
def _walk(layout: Layout, axes: tuple[int, ...] | None) -> tuple[int, ...]:
    """Return the lengths and then the steps that flatten an array, or nothing if it is contiguous."""
    lengths: list[int] = []
    steps: list[int] = []
    for axis in range(len(layout.shape)) if axes is None else axes:
        n, step = layout.shape[axis], layout.strides[axis]
        if n > 1 and steps and steps[-1] == n * step:
            lengths[-1], steps[-1] = lengths[-1] * n, step
        elif n > 1:
            lengths.append(n)
            steps.append(step)
    return () if steps in ([], [layout.dtype.itemsize]) or not layout.size else (*lengths, *steps)


class _Compiled(NamedTuple):
    function: UserFunction
    packing: struct.Struct
    #: The byte at which each packed value starts.
    places: list[int]


def _places(packing: struct.Struct) -> list[int]:
    places, size = [], 0
    for count, code in re.findall(r"(\d*)([a-zA-Z?])", packing.format):
        for part in [count + code] if code in "sx" else [code] * int(count or 1):
            places += [size] * (code != "x")
            size += struct.calcsize(f"={part}")
    return places


class _Loop:
    """Binds arguments, and compiles a kernel for each way that the arrays can lie in memory."""

    def __init__(
        self,
        arguments: str,
        name: str,
        options: given.Options,
        preamble: str,
        code: str,
        more: str = "",
    ) -> None:
        """`code` runs for each index, and `more` is the rest of the user's text."""
        if not (isinstance(name, str) and name.isidentifier() and name.isascii()):
            raise ValueError(f"name must be a C identifier, not {name!r}")
        self._name, self._options = name, given.as_options(options)
        self._parameters = loops.parse_parameters(arguments)
        self._arrays = [parameter for parameter in self._parameters if parameter.is_array]
        self._is_const = [parameter.is_const for parameter in self._arrays]
        self._pairs = [
            pair
            for pair in itertools.combinations(range(len(self._arrays)), 2)
            if not all(self._is_const[k] for k in pair)
        ]
        self._opening = opening("preamble", preamble, f"{arguments}\n{code}\n{more}")
        self._kernels: dict[tuple[tuple[int, ...], bool, bool, bool], _Compiled] = {}

        code = without_comments(code)
        names = "|".join(parameter.name for parameter in self._arrays)
        at_index = re.compile(rf"(?<![&\w.>])({names})\s*\[\s*i\s*\]")
        #: The arrays that are certain to be read or written at every index.
        self._indexed = set(at_index.findall(_BRANCH.split(code)[0]))
        others = re.search(rf"\b(?:i|{names})\b|&", f"{at_index.sub('', code)} {more}")
        #: Whether nothing shows the order in which elements are numbered.
        self._is_pointwise = others is None and "#" not in preamble

    def _bind(self, args: tuple[object, ...]) -> tuple[list[_Packed | None], list[Array]]:
        """Return each scalar's packed form or None, and the arrays."""
        given.check_count(self._name, len(self._parameters), len(args))
        scalars: list[_Packed | None] = []
        arrays = []
        for parameter, value in zip(self._parameters, args, strict=True):
            dtype = parameter.dtype
            if parameter.is_array:
                array = given.device_array(value, parameter, parameter.is_const)
                if array.dtype != dtype:
                    raise TypeError(f"{parameter} needs an array of {dtype}, not of {array.dtype}")
                if dtype.names and any(
                    n % c_alignment(dtype) for n in (array._offset, *array.strides)
                ):
                    raise ValueError(f"{parameter} is given records that are not aligned")
                arrays.append(array)
                scalars.append(None)
            elif type(value) is float and dtype.kind == "f":
                scalars.append(to_argument(value, dtype))
            else:
                scalars.append(to_argument(given.scalar(value, parameter, dtype), dtype))
        return scalars, arrays

    def _check_reach(self, arrays: list[Array], lowest: int, highest: int) -> None:
        for parameter, array in zip(self._arrays, arrays, strict=True):
            if (lowest < 0 or highest >= array.size) and parameter.name in self._indexed:
                raise ValueError(
                    f"i goes from {lowest} to {highest}, but {parameter.name} has size {array.size}"
                )

    def _source(self, variant: Variant, ranged: bool) -> tuple[str, struct.Struct]:
        raise NotImplementedError

    def _prepare(
        self, scalars: list[_Packed | None], arrays: list[Array], ranged: bool = False
    ) -> tuple[_Compiled, list[_Packed], list[given.Pointer]]:
        """Return the kernel, the user's arguments with 0 for each address, and the arrays."""
        layouts = [array._layout for array in arrays]
        axes = None
        if not (layouts[0].c_contiguous or ranged) and self._is_pointwise:
            is_alike = all(layout.shape == layouts[0].shape for layout in layouts)
            axes = copy_axes(layouts[0]) if is_alike else None
        walks = [_walk(layout, axes) for layout in layouts]
        key = (
            tuple([len(walk) // 2 for walk in walks]),
            any(overlap(arrays[a], arrays[b]) for a, b in self._pairs),
            any(walk and x.size >= 2**31 for walk, x in zip(walks, layouts, strict=True)),
            ranged,
        )
        if key not in self._kernels:
            with lock:
                self._kernels[key] = self._compile(Variant(*key[:3]), ranged)
        kernel, rest = self._kernels[key], zip(arrays, self._is_const, walks, strict=True)
        values: list[_Packed] = []
        pointers = []
        for value in scalars:
            if value is None:
                array, is_const, walk = next(rest)
                pointers.append(given.Pointer(array, is_const, kernel.places[len(values)]))
                values += [0, *walk]
            else:
                values.append(value)
        return kernel, values, pointers

    def _compile(self, variant: Variant, ranged: bool) -> _Compiled:
        source, packing = self._source(variant, ranged)
        try:
            (function,) = backend().load(Unit(self._opening + source, self._name, self._options))
        except CompileError as error:
            strided = [p.name for p, axes in zip(self._arrays, variant.axes, strict=True) if axes]
            if strided:
                error.add_note(
                    f"Not contiguous: {', '.join(strided)}. Such an array can be indexed, "
                    "but not used as a pointer: pass ascontiguousarray of it."
                )
            raise
        return _Compiled(function, packing, _places(packing))


def _check_stream(stream: object) -> None:
    if stream is not None:
        raise ValueError("stream must be None, as all work is on the default stream")


class ElementwiseKernel(_Loop):
    """Runs a C statement for each ``i`` below ``n``, the size of the first array.

    It takes the arguments of PyCUDA's class of this name. ``x[i]`` is element ``i`` in C order,
    whatever the strides of ``x``.

    Parameters
    ----------
    arguments : str
        A C parameter list, such as ``"float a, const float *x, float *y"``.
    operation : str
        Such as ``"y[i] += a * x[i]"``.
    name : str, optional
    keep : bool, optional
        For PyCUDA's sake. NVRTC makes no files to keep.
    options : sequence of str, optional
        For NVRTC.
    preamble, loop_prep, after_loop : str, optional
        Code before the kernel, and in each thread before and after its indices.
    """

    def __init__(
        self,
        arguments: str,
        operation: str,
        name: str = "kernel",
        keep: bool = False,
        options: given.Options = None,
        *,
        preamble: str = "",
        loop_prep: str = "",
        after_loop: str = "",
    ) -> None:
        given.check_texts(
            operation=operation, preamble=preamble, loop_prep=loop_prep, after_loop=after_loop
        )
        super().__init__(arguments, name, options, preamble, operation, f"{loop_prep} {after_loop}")
        self._texts = (loop_prep, operation, after_loop)

    def _source(self, variant: Variant, ranged: bool) -> tuple[str, struct.Struct]:
        return loops.elementwise(self._name, self._parameters, variant, self._texts, ranged)

    def __call__(
        self,
        *args: object,
        range: builtins.range | builtins.slice | None = None,
        slice: builtins.slice | None = None,
        stream: object = None,
    ) -> None:
        """Launch it. `range` gives the values of ``i``, and `slice` picks them from 0 to ``n``."""
        _check_stream(stream)
        scalars, arrays = self._bind(args)
        indices = builtins.range(arrays[0].size)
        if range is not None and slice is not None:
            raise TypeError("may not specify both range and slice")
        if range is not None:
            step = 1 if range.step is None else range.step
            indices = builtins.range(range.start or 0, range.stop, step)
        elif slice is not None:
            indices = indices[slice]
        if indices:
            self._check_reach(arrays, *sorted((indices[0], indices[-1])))
        bounds = () if range is slice else (indices.start, indices.stop, indices.step)
        # Work that is done once in each thread should not be done by more than fill the device.
        is_plain = not (self._texts[0] or self._texts[2])
        most = MAX_BLOCKS if is_plain else ceil_div(backend().resident_threads, THREADS)
        blocks = min(ceil_div(len(indices), THREADS * loops.STATEMENTS_PER_THREAD), most)
        kernel, values, pointers = self._prepare(scalars, arrays, bool(bounds))
        if blocks:
            packed = kernel.packing.pack(*values, arrays[0].size, *bounds, len(indices))
            given.launch(kernel.function, ((blocks, 1, 1), _BLOCK, 0), packed, pointers)


class ReductionKernel(_Loop):
    """Folds a C expression over each ``i`` below ``n``, the size of the first array.

    It takes the arguments of PyCUDA's class of this name. A rerun gives the same bits.

    Parameters
    ----------
    dtype_out : dtype
        A number, one of `vec`, or a registered struct.
    neutral : str
        The result for no elements, which `reduce_expr` must pass over.
    reduce_expr : str
        Combines ``a`` and ``b``. It must be associative and commutative.
    map_expr : str, optional
        The term for index ``i``. By default, element ``i`` of the first array.
    arguments : str, optional
        A C parameter list. By default, one array of `dtype_out` named ``in``.
    name, keep, options, preamble
        As for `ElementwiseKernel`.
    """

    def __init__(
        self,
        dtype_out: DTypeLike,
        neutral: str | float,
        reduce_expr: str,
        map_expr: str | None = None,
        arguments: str | None = None,
        name: str = "reduce_kernel",
        keep: bool = False,
        options: given.Options = None,
        preamble: str = "",
    ) -> None:
        given.check_texts(reduce_expr=reduce_expr, preamble=preamble)
        self.dtype_out = device_dtype(dtype_out)
        rest = f"{neutral}\n{reduce_expr}"
        self._result = c_name(self.dtype_out, f"{preamble}\n{rest}\n{map_expr}")
        arguments = f"const {self._result} *in" if arguments is None else arguments
        if map_expr is None:
            map_expr = f"{next(p.name for p in loops.parse_parameters(arguments) if p.is_array)}[i]"
        given.check_texts(map_expr=map_expr)
        super().__init__(arguments, name, options, preamble, map_expr, f"{rest}\n{self._result} x")
        self._texts = (str(neutral), reduce_expr, map_expr)

    def _source(self, variant: Variant, ranged: bool) -> tuple[str, struct.Struct]:
        return loops.reduction(self._name, self._parameters, variant, self._result, self._texts)

    def __call__(
        self,
        *args: object,
        out: Array | None = None,
        stream: object = None,
        allocator: object = None,
    ) -> Array:
        """Return the result as a 0-d device array, or in `out`, which has one element.

        `allocator` is for PyCUDA's sake, and is not used.
        """
        _check_stream(stream)
        scalars, arrays = self._bind(args)
        dtype, n = self.dtype_out, arrays[0].size
        target = None if out is None else given.device_array(out, "out", False)
        if target is not None and (target.dtype, target.size) != (dtype, 1):
            found = f"{target.shape} of {target.dtype}"
            raise ValueError(f"out must be one element of {dtype}, not {found}")
        if n:
            self._check_reach(arrays, 0, n - 1)
        threads = min(ceil_div(n, loops.TERMS_PER_THREAD), backend().resident_threads)
        blocks = ceil_div(threads, THREADS)
        (function, packing, places), values, pointers = self._prepare(scalars, arrays)
        result = new_empty(dense((), dtype, None, True))
        # The last two arguments are partial results to fold, if there are any, and the target.
        count, source = n, []
        if blocks > 1:
            parts = new_empty(dense((blocks,), dtype))
            arguments = packing.pack(*values, n, n, 0, 0)
            into_parts = [*pointers, given.Pointer(parts, False, places[-1])]
            given.launch(function, ((blocks, 1, 1), _BLOCK, 0), arguments, into_parts)
            count, source = blocks, [given.Pointer(parts, True, places[-2])]
        pointers += [*source, given.Pointer(result, False, places[-1])]
        arguments = packing.pack(*values, n, count, 0, 0)
        given.launch(function, ((1, 1, 1), _BLOCK, 0), arguments, pointers)
        if out is None or target is None:
            return result
        copy_into(target, result)
        return out
