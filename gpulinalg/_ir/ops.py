"""The op table: each elementwise function, with its C template for each family of dtypes.

A template's keyword lists the families it serves: ``b`` bool, ``i`` signed, ``u`` unsigned,
``f`` float, ``c`` complex and ``V`` structured, chosen by the first input of the loop that NumPy
picks. ``{0}``, ``{1}`` and ``{2}`` are the inputs. The value is cast to the loop's output type.
float16 inputs are widened to float unless the row has an ``e`` template. The functions that
templates call are CUDA's own and those of ``_codegen/device``.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy._core.umath import clip as _clip  # type: ignore[attr-defined]

from .dtypes import DType

# Rough instruction counts. They decide what is worth storing and how far kernels unroll.
CHEAP, DIVISION, SERIES, LONG_SERIES = 1, 8, 20, 50


@dataclass(frozen=True, eq=False)
class Op:
    """One elementwise function with one result. `host` is its NumPy twin."""

    name: str
    host: Callable[..., Any]
    templates: Mapping[str, str]
    cost: int = CHEAP
    #: The file that declares what the templates call, if ops.cuh does not.
    header: str | None = None
    #: How many of the first inputs are addresses of stored arrays, which the template indexes.
    tables: int = 0
    #: C++ that a kernel needs in order to use the templates.
    declaration: str = ""


def _op(name: str, host: Callable[..., Any], cost: int = CHEAP, **templates: str) -> Op:
    by_family = {family: text for families, text in templates.items() for family in families}
    return Op(name, host, by_family, cost)


#: For each NumPy ufunc, an op for each of its outputs.
TABLE: dict[np.ufunc, tuple[Op, ...]] = {}
#: The rows of libraries above NumPy, such as ``scipy.special``, which add themselves on import. Each
#: gets a general kernel that has these ops too, with these dtypes of inputs and result.
LIBRARIES: list[tuple[tuple[Op, *tuple[DType, ...]], ...]] = []


def _row(ufunc: np.ufunc, cost: int = CHEAP, host: Any = None, **templates: str) -> None:
    """Add a row. A ufunc with two outputs has two rows, in order."""
    earlier = TABLE.get(ufunc, ())
    host = host or (ufunc if ufunc.nout == 1 else lambda *x: ufunc(*x)[len(earlier)])
    TABLE[ufunc] = (*earlier, _op(ufunc.__name__, host, cost, **templates))


def _power(base: Any, exponent: Any) -> Any:
    if base.dtype.kind == "i":  # a negative exponent gets this far only where a mask hides it
        exponent = np.maximum(exponent, 0)
    return np.power(base, exponent, dtype=complex if base.dtype.kind == "c" else None)


def _analytic(ufunc: np.ufunc, real: str, cost: int = SERIES) -> None:
    """Add a function that CUDA has for reals and complex_math.cuh for complex numbers."""
    _row(ufunc, cost, f=f"{real}({{0}})", c=f"complex_{ufunc.__name__}(cast<c128>({{0}}))")


# Arithmetic
_row(np.add, biufc="plus({0}, {1})")
_row(np.subtract, iu="wrapping({0}) - wrapping({1})", fc="{0} - {1}")
_row(np.multiply, biufc="times({0}, {1})")
_row(np.divide, DIVISION, fc="{0} / {1}")
_row(np.floor_divide, SERIES, iuf="floor_quotient({0}, {1})")
_row(np.remainder, SERIES, iuf="floor_remainder({0}, {1})")
_row(np.divmod, SERIES, iuf="floor_quotient({0}, {1})")
_row(np.divmod, SERIES, iuf="floor_remainder({0}, {1})")
_row(np.fmod, SERIES, iu="truncated_remainder({0}, {1})", f="fmod({0}, {1})")
_row(np.negative, iu="0 - wrapping({0})", fc="-{0}")
_row(np.positive, biufc="{0}")
_row(np.absolute, bu="{0}", i="magnitude({0})", f="fabs({0})", c="modulus({0}.re, {0}.im)")
_row(np.fabs, f="fabs({0})")
_row(np.sign, iuf="signum({0})", c="complex_sign(cast<c128>({0}))")
_row(np.heaviside, f="{0} == 0 ? {1} : {0} < 0 ? 0 : {0} > 0 ? 1 : {0}")
_row(np.reciprocal, DIVISION, iu="1.0 / {0}", f="1 / {0}", c="complex_reciprocal(cast<c128>({0}))")
_row(np.conjugate, iuf="{0}", c="conjugate({0})")
_row(np.gcd, LONG_SERIES, iu="common_divisor(magnitude({0}), magnitude({1}))")
_row(np.lcm, LONG_SERIES, iu="common_multiple(magnitude({0}), magnitude({1}))")

# Powers
_COMPLEX_POWER = "complex_power(cast<c128>({0}), cast<c128>({1}))"
_row(
    np.power, LONG_SERIES, _power, iu="integer_power({0}, {1})", f="pow({0}, {1})", c=_COMPLEX_POWER
)
_row(np.float_power, LONG_SERIES, f="pow({0}, {1})", c=_COMPLEX_POWER)
_row(np.square, iufc="times({0}, {0})")
_analytic(np.sqrt, "sqrt", DIVISION)
_row(np.cbrt, SERIES, f="cbrt({0})")
_row(np.hypot, SERIES, f="modulus({0}, {1})")

# Exponents and logarithms
_analytic(np.exp, "exp", DIVISION)
_analytic(np.exp2, "exp2", DIVISION)
_analytic(np.expm1, "expm1")
_analytic(np.log, "log")
_analytic(np.log2, "log2")
_analytic(np.log10, "log10")
_analytic(np.log1p, "log1p")
_row(np.logaddexp, LONG_SERIES, f="log_add_exp({0}, {1})")
_row(np.logaddexp2, LONG_SERIES, f="log_add_exp2({0}, {1})")

# Trigonometric and hyperbolic functions
_analytic(np.sin, "sin")
_analytic(np.cos, "cos")
_analytic(np.tan, "tan")
_analytic(np.arcsin, "asin")
_analytic(np.arccos, "acos")
_analytic(np.arctan, "atan")
_row(np.arctan2, LONG_SERIES, f="atan2({0}, {1})")
_analytic(np.sinh, "sinh")
_analytic(np.cosh, "cosh")
_analytic(np.tanh, "tanh")
_analytic(np.arcsinh, "asinh", LONG_SERIES)
_analytic(np.arccosh, "acosh", LONG_SERIES)
_analytic(np.arctanh, "atanh", LONG_SERIES)
_row(np.deg2rad, f="to_radians({0})")
_row(np.radians, f="to_radians({0})")
_row(np.rad2deg, f="to_degrees({0})")
_row(np.degrees, f="to_degrees({0})")

# Rounding
_row(np.rint, f="rint({0})", c="make_complex(rint({0}.re), rint({0}.im))")
_row(np.floor, biu="{0}", f="floor({0})")
_row(np.ceil, biu="{0}", f="ceil({0})")
_row(np.trunc, biu="{0}", f="trunc({0})")

# Comparison
_row(np.equal, biufc="equal({0}, {1})")
_row(np.not_equal, biufc="!equal({0}, {1})")
_row(np.less, biufc="less({0}, {1})")
_row(np.less_equal, biufc="less_equal({0}, {1})")
_row(np.greater, biufc="less({1}, {0})")
_row(np.greater_equal, biufc="less_equal({1}, {0})")
_row(np.maximum, biufc="larger({0}, {1})")
_row(np.minimum, biufc="smaller({0}, {1})")
_row(np.fmax, biufc="larger_number({0}, {1})")
_row(np.fmin, biufc="smaller_number({0}, {1})")
_row(_clip, biufc="smaller(larger({0}, {1}), {2})")

# Logic and bits
_row(np.logical_and, biufc="cast<bool>({0}) && cast<bool>({1})")
_row(np.logical_or, biufc="cast<bool>({0}) || cast<bool>({1})")
_row(np.logical_xor, biufc="cast<bool>({0}) != cast<bool>({1})")
_row(np.logical_not, biufc="!cast<bool>({0})")
_row(np.bitwise_and, biu="{0} & {1}")
_row(np.bitwise_or, biu="{0} | {1}")
_row(np.bitwise_xor, biu="{0} ^ {1}")
_row(np.invert, b="!{0}", iu="~{0}")
_row(np.left_shift, iu="shift_left({0}, {1})")
_row(np.right_shift, iu="shift_right({0}, {1})")
_row(np.bitwise_count, iu="__popcll(magnitude({0}))")

# Floating point
_row(np.isnan, biufc="is_nan({0})")
_row(np.isinf, biu="false", f="isinf({0})", c="isinf({0}.re) || isinf({0}.im)")
_row(np.isfinite, biu="true", f="isfinite({0})", c="isfinite({0}.re) && isfinite({0}.im)")
_row(np.signbit, f="signbit({0})", e="{0}.bits >> 15")
_row(np.copysign, f="copysign({0}, {1})", e="copy_sign({0}, {1})")
_row(np.nextafter, DIVISION, f="nextafter({0}, {1})", e="next_after({0}, {1})")
_row(np.spacing, DIVISION, ef="spacing({0})")
_row(np.ldexp, DIVISION, f="scale_by_two({0}, {1})")
_row(np.frexp, DIVISION, f="mantissa({0})")
_row(np.frexp, DIVISION, f="exponent({0})")
_row(np.modf, f="copysign(isinf({0}) ? 0 : {0} - trunc({0}), {0})")
_row(np.modf, f="trunc({0})")

# Ops that are no ufuncs. COPY is also every cast, as any result is cast to its type.
COPY = _op("copy", np.asarray, 0, biuefcV="{0}")
WHERE = _op("where", np.where, b="{0} ? {1} : {2}", e="{0} ? {1} : {2}")


def _make_complex(real: Any, imag: Any) -> Any:
    result = np.empty(np.broadcast(real, imag).shape, np.result_type(real, 1j))
    result.real, result.imag = real, imag
    return result


COMPLEX = _op("complex", _make_complex, f="make_complex({0}, {1})")
PARTS = (_op("real", np.real, 0, c="{0}.re"), _op("imag", np.imag, 0, c="{0}.im"))
CLIP: np.ufunc = _clip
