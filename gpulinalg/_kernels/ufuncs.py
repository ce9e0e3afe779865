"""`ufunc`: a row for the op table, from a user's C expression."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from .._backends import backend
from .._backends.base import lock
from .._codegen.kernel import Unit, c_type
from .._codegen.user.context import quoted, without_comments
from .._core.calls.ufunc import Ufunc
from .._core.types import ArrayLike, Casting, DTypeLike, HostArray
from .._ir.dtypes import FLOAT16, FLOAT32, NUMBERS, DType, device_dtype
from .._ir.ops import SERIES, Op
from .arguments import check_texts

#: An input's dtype, or for a Python number its type.
_Kind: TypeAlias = DType | type[complex]

_RANKS = {"b": 0, "u": 1, "i": 1, "f": 2, "c": 3}


def _rank(kind: _Kind) -> int:
    return _RANKS[np.dtype(kind).kind]


def _loops(types: str | Sequence[str] | None, count: int) -> list[tuple[DType, ...]]:
    if types is None:
        types = [f"{code * count}->{code}" for code in "fd"]
    loops = []
    for text in types.split() if isinstance(types, str) else types:
        if not re.fullmatch(rf"[?bBhHiIlLqQefdFD]{{{count}}}->[?bBhHiIlLqQefdFD]", str(text)):
            raise ValueError(f"types must be like {'d' * count + '->d'!r}, not {text!r}")
        loops.append(tuple(map(device_dtype, text.replace("->", ""))))
    if not loops:
        raise ValueError("types must list at least one loop")
    return loops


class _Rules:
    """Stands where a built-in has its NumPy ufunc, and chooses a loop as that would."""

    nout, identity = 1, None

    def __init__(self, name: str, loops: list[tuple[DType, ...]], op: Op, has_twin: bool) -> None:
        self.__name__, self._loops, self._op, self._has_twin = name, loops, op, has_twin
        self.nargs, self.nin = len(loops[0]), len(loops[0]) - 1
        self.types = ["".join(x.char for x in loop[:-1]) + f"->{loop[-1].char}" for loop in loops]
        self._checked: set[tuple[DType, ...]] = set()

    def resolve_dtypes(
        self,
        dtypes: tuple[Any, ...],
        *,
        signature: str | Sequence[DTypeLike | None] | None = None,
        casting: Casting = "same_kind",
        reduction: bool = False,
    ) -> tuple[DType, ...]:
        *inputs, out = dtypes
        if reduction:
            inputs, casting = [inputs[1] if inputs[0] is None else inputs[0], inputs[1]], "unsafe"
        arrays = [kind for kind in inputs if isinstance(kind, np.dtype)]
        if any(dtype not in NUMBERS for dtype in arrays):
            raise TypeError(f"ufunc {self.__name__!r} takes numbers, not {arrays}")
        # A Python number has no dtype of its own unless it is of a higher kind than every array.
        top = max(map(_rank, arrays), default=-1)
        inputs = [
            np.result_type(*arrays, kind())
            if isinstance(kind, type) and _rank(kind) > top
            else kind
            for kind in inputs
        ]

        def takes(loop: tuple[DType, ...], rule: Casting) -> bool:
            return all(
                _rank(kind) <= _rank(x) if isinstance(kind, type) else np.can_cast(kind, x, rule)
                for kind, x in zip(inputs, loop, strict=False)
            )

        loops = self._loops
        if signature is not None:
            fixed = signature.replace("->", "") if isinstance(signature, str) else signature
            loops = [
                loop
                for loop in loops
                if all(x is None or np.dtype(x) == y for x, y in zip(fixed, loop, strict=True))
            ]
        rules: list[Casting] = ["equiv", "safe", *([casting] if signature is not None else [])]
        loop = next(
            (x for rule in rules for x in loops if takes(x, rule) and takes(x, casting)), None
        )
        if loop is None:
            names = ", ".join(np.dtype(kind).name for kind in inputs)
            raise TypeError(f"ufunc {self.__name__!r} has no loop for {names} among {self.types}")
        if out is not None and not np.can_cast(loop[-1], out, casting):
            raise TypeError(
                f"Cannot cast ufunc {self.__name__!r} output from {loop[-1]!r} to {out!r} "
                f"with casting rule {casting!r}"
            )
        self._check(loop)
        return loop

    def _check(self, loop: tuple[DType, ...]) -> None:
        """Compile the loop alone, so that a mistake shows on this line and spoils no pending work."""
        if loop in self._checked or (self._has_twin and backend().device.backend == "cpu"):
            return
        kinds = [c_type(FLOAT32 if dtype == FLOAT16 else dtype) for dtype in loop]
        call = self._op.templates["f"].format(*(f"*({kind}*)p" for kind in kinds[:-1]))
        source = (
            f'#include <user.cuh>\n#include "ops.cuh"\nusing namespace gl;\n{self._op.declaration}'
            f'extern "C" __global__ void check(char* p) {{\n'
            f"  *({kinds[-1]}*)p = cast<{kinds[-1]}>({call});\n}}\n"
        )
        with lock:
            backend().load(Unit(source, "check"))
        self._checked.add(loop)


def _declaration(names: Sequence[str], expression: str, preamble: str) -> tuple[str, str]:
    """Return a function's name and its text. Many of these can share a kernel."""
    own = without_comments(preamble)
    if re.search(r"#\s*include", own):
        raise ValueError("a ufunc's preamble cannot include files, as it joins other ops' kernels")
    space = "user_" + hashlib.sha256(repr((names, expression, preamble)).encode()).hexdigest()[:16]
    kinds = ["T", *(f"gl_T{n}" for n in range(1, len(names)))]
    parameters = ", ".join(f"{kind} {name}" for kind, name in zip(kinds, names, strict=True))
    macros = re.findall(r"#\s*define\s+(\w+)", own)
    return f"{space}::gl_call", (
        f"namespace {space} {{{quoted('preamble', preamble)}"
        f"template <{', '.join(f'class {kind}' for kind in kinds)}>\n"
        f"__device__ inline auto gl_call({parameters}) {{"
        f" return ({quoted('expression', expression)}); }}\n}}\n"
        + "".join(f"#undef {macro}\n" for macro in macros)
    )


class _UserUfunc(Ufunc):
    #: What `ufunc` was called with, for pickling.
    _arguments: tuple[object, ...]

    def __reduce__(self) -> Any:  # the base class pickles by name, and returns a str
        return ufunc, self._arguments


def ufunc(
    arguments: str,
    expression: str,
    types: str | Sequence[str] | None = None,
    twin: Callable[..., ArrayLike] | None = None,
    preamble: str = "",
    name: str = "ufunc",
) -> Ufunc:
    """Return an elementwise function that broadcasts, promotes and fuses like a built-in.

    Parameters
    ----------
    arguments : str
        The inputs' names, such as ``"x, y"``.
    expression : str
        The result in C. ``T`` is the type of the first input. float16 is widened to float, and a
        complex number has the members ``re`` and ``im``.
    types : str or sequence of str, optional
        The loops, as in ``numpy.add.types``: ``"ff->f dd->d"``. A call uses the first that holds its
        inputs safely. By default there is one for float32 and one for float64.
    twin : callable, optional
        The same function on NumPy arrays, for the CPU backend.
    preamble : str, optional
        Definitions that `expression` uses.
    name : str, optional
        What `explain` and errors call it.

    Examples
    --------
    >>> leaky = gl.ufunc("x, a", "x > 0 ? x : a * x", twin=lambda x, a: np.where(x > 0, x, a * x))
    >>> leaky(gl.give_cuda([-2, 3], "float32"), 0.5)
    array([-1.,  3.], dtype=float32)
    """
    check_texts(arguments=arguments, expression=expression, preamble=preamble, name=name)
    names = [part.strip() for part in arguments.split(",")]
    if not all(map(str.isidentifier, names)) or len({*names, "T"}) <= len(names):
        raise ValueError(f"arguments must be distinct names other than T, not {arguments!r}")
    if twin is not None and not callable(twin):
        raise TypeError(f"twin must be a function, not {type(twin).__name__}")
    function, declaration = _declaration(names, expression, preamble)
    call = f"{function}({', '.join(f'{{{n}}}' for n in range(len(names)))})"

    def host(*inputs: HostArray) -> HostArray:
        assert twin is not None
        return np.broadcast_to(twin(*inputs), inputs[0].shape)

    op = Op(name, host, dict.fromkeys("biufc", call), SERIES, "user.cuh", declaration=declaration)
    rules: Any = _Rules(name, _loops(types, len(names)), op, twin is not None)
    result = _UserUfunc(rules, (op,))
    result._arguments = (arguments, expression, rules.types, twin, preamble, name)
    result.__doc__ = f"{name}({', '.join(names)}): ``{expression}``, element by element."
    return result
