"""The special functions as rows of an op table, each with its C template.

SciPy's ufunc of the same name chooses the dtypes, and is the CPU backend's inner loop.
"""

from __future__ import annotations

import inspect
from pathlib import Path

import numpy as np
import scipy.special

from ..._core.calls.ufunc import UFUNCS, Ufunc
from ..._ir.dtypes import DType
from ..._ir.ops import CHEAP, DIVISION, LIBRARIES, LONG_SERIES, SERIES, Op

# A loop that runs until it converges, on the op table's scale.
_ITERATION = 1000

# Each file may use those before it.
_FILES = "polynomials elementary normal bessel gamma incomplete complex".split()
_DECLARATION = "".join(
    (Path(__file__).parent / "device" / f"{name}.cuh").read_text() for name in _FILES
)
_LOOPS: list[tuple[Op, *tuple[DType, ...]]] = []


def _row(name: str, cost: int, f: str, c: str = "") -> Ufunc:
    """Add a function, given its templates for floats and complex numbers."""
    # With SCIPY_ARRAY_API set, the public name is a wrapper.
    twin = inspect.unwrap(getattr(scipy.special, name))
    templates = {family: text for family, text in (("f", f), ("c", c)) if text}
    op = Op(name, twin, templates, cost, declaration=_DECLARATION * ("special::" in f + c))
    for code in "fd" * bool(f) + "FD" * bool(c):
        _LOOPS.append((op, *[np.dtype(code)] * twin.nargs))
    UFUNCS[twin] = Ufunc(twin, (op,), "scipy.special")
    return UFUNCS[twin]


def _analytic(name: str, real: str, cost: int = LONG_SERIES) -> Ufunc:
    """Add a function that complex.cuh has for complex numbers."""
    return _row(name, cost, real, f"special::complex_{name}(cast<c128>({{0}}))")


def _times_log(name: str, log: str) -> Ufunc:
    real = f"{{0}} == 0 && !is_nan({{1}}) ? 0 : {{0}} * {log}({{1}})"
    x, y = "cast<c128>({0})", "cast<c128>({1})"
    return _row(name, SERIES, real, f"special::times_log({x}, {y}, complex_{log}({y}))")


# The error function and the normal distribution
erf = _analytic("erf", "erf({0})", SERIES)
erfc = _analytic("erfc", "erfc({0})", SERIES)
erfcx = _analytic("erfcx", "erfcx({0})")
erfi = _analytic("erfi", "special::erfi({0})", _ITERATION)
dawsn = _analytic("dawsn", "special::dawsn({0})", _ITERATION)
wofz = _analytic("wofz", "", _ITERATION)
erfinv = _row("erfinv", LONG_SERIES, "erfinv({0})")
erfcinv = _row("erfcinv", LONG_SERIES, "erfcinv({0})")
ndtr = _analytic("ndtr", "normcdf({0})")
log_ndtr = _analytic("log_ndtr", "special::log_ndtr({0})", SERIES)
ndtri = _row("ndtri", LONG_SERIES, "normcdfinv({0}) + 0")  # the sum makes -0.0 positive
ndtri_exp = _row("ndtri_exp", LONG_SERIES, "special::ndtri_exp({0})")

# Gamma functions
gamma = _analytic("gamma", "tgamma({0})")
rgamma = _analytic("rgamma", "special::rgamma({0})")
gammaln = _row("gammaln", LONG_SERIES, "isinf({0}) ? {0} : lgamma({0})")
loggamma = _analytic("loggamma", "{0} < 0 ? quiet_nan<f32>() : lgamma({0})")
gammasgn = _row("gammasgn", DIVISION, "special::gammasgn({0})")
psi = digamma = _analytic("psi", "special::digamma({0})")
gammainc = _row("gammainc", _ITERATION, "special::gammainc<false>({0}, {1})")
gammaincc = _row("gammaincc", _ITERATION, "special::gammainc<true>({0}, {1})")
gammaincinv = _row("gammaincinv", 5 * _ITERATION, "special::gammaincinv<false>({0}, {1})")
gammainccinv = _row("gammainccinv", 5 * _ITERATION, "special::gammaincinv<true>({0}, {1})")

# Beta functions
beta = _row("beta", 5 * LONG_SERIES, "special::beta<false>({0}, {1})")
betaln = _row("betaln", 5 * LONG_SERIES, "special::beta<true>({0}, {1})")
betainc = _row("betainc", _ITERATION, "special::betainc<false>({0}, {1}, {2})")
betaincc = _row("betaincc", _ITERATION, "special::betainc<true>({0}, {1}, {2})")
betaincinv = _row("betaincinv", 5 * _ITERATION, "special::betaincinv<false>({0}, {1}, {2})")
betainccinv = _row("betainccinv", 5 * _ITERATION, "special::betaincinv<true>({0}, {1}, {2})")

# Logistic functions, entropies and losses
expit = _row("expit", SERIES, "1 / (1 + exp(-{0}))")
logit = _row("logit", SERIES, "special::logit({0})")
log_expit = _row("log_expit", SERIES, "special::log_expit({0})")
xlogy = _times_log("xlogy", "log")
xlog1py = _times_log("xlog1py", "log1p")
entr = _row("entr", SERIES, "special::entr({0})")
rel_entr = _row("rel_entr", LONG_SERIES, "special::rel_entr({0}, {1})")
kl_div = _row("kl_div", LONG_SERIES, "special::kl_div({0}, {1})")
huber = _row("huber", CHEAP, "special::huber({0}, {1})")
pseudo_huber = _row("pseudo_huber", SERIES, "special::pseudo_huber({0}, {1})")

# Powers and logarithms
boxcox = _row("boxcox", LONG_SERIES, "special::boxcox_of_log(log(f64({0})), {1})")
boxcox1p = _row("boxcox1p", LONG_SERIES, "special::boxcox_of_log(log1p(f64({0})), {1})")
inv_boxcox = _row("inv_boxcox", LONG_SERIES, "exp(special::log_of_inv_boxcox({0}, {1}))")
inv_boxcox1p = _row("inv_boxcox1p", LONG_SERIES, "expm1(special::log_of_inv_boxcox({0}, {1}))")
exprel = _row("exprel", SERIES, "special::exprel({0})")
cosm1 = _row("cosm1", SERIES, "special::cosm1({0})")
expm1 = _row("expm1", SERIES, "expm1({0})", "complex_expm1(cast<c128>({0}))")
log1p = _row("log1p", SERIES, "log1p({0})", "complex_log1p(cast<c128>({0}))")
exp2 = _row("exp2", DIVISION, "exp2({0})")
exp10 = _row("exp10", DIVISION, "exp10({0})")
cbrt = _row("cbrt", SERIES, "cbrt({0})")

# Bessel functions
j0 = _row("j0", LONG_SERIES, "special::bessel_j<0>({0})")
j1 = _row("j1", LONG_SERIES, "special::bessel_j<1>({0})")
y0 = _row("y0", LONG_SERIES, "special::bessel_y<0>({0})")
y1 = _row("y1", LONG_SERIES, "special::bessel_y<1>({0})")
i0 = _row("i0", LONG_SERIES, "special::bessel_i<0, false>({0})")
i1 = _row("i1", LONG_SERIES, "special::bessel_i<1, false>({0})")
i0e = _row("i0e", LONG_SERIES, "special::bessel_i<0, true>({0})")
i1e = _row("i1e", LONG_SERIES, "special::bessel_i<1, true>({0})")
k0 = _row("k0", LONG_SERIES, "special::bessel_k<0, false>({0})")
k1 = _row("k1", LONG_SERIES, "special::bessel_k<1, false>({0})")
k0e = _row("k0e", LONG_SERIES, "special::bessel_k<0, true>({0})")
k1e = _row("k1e", LONG_SERIES, "special::bessel_k<1, true>({0})")

LIBRARIES.append(tuple(_LOOPS))
