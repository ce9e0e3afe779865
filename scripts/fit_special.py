"""``python -m scripts.fit_special``: rewrites the polynomials that ``scipy.special`` evaluates.

Each is a Chebyshev series from mpmath, cut where a dtype no longer sees its terms. It needs
``clang-format``.
"""

import subprocess
from pathlib import Path

import mpmath as mp
import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

TARGET = Path(__file__).parent.parent / "gpulinalg/scipy/special/device/polynomials.cuh"
NODES = 56
# Each dtype's allowed error, relative to a function's least value.
FLOAT, DOUBLE = 2.0**-25, 2.0**-54
# The region of the incomplete gamma function's expansion. These are also in incomplete.cuh.
LEAST_A, LARGEST_ETA = 30, 0.5

HEAD = """\
// Written by scripts/fit_special.py.

namespace special {
using namespace gl;

// The highest power comes first.
template <class T, class... Rest>
__device__ inline T horner(T t, f64 first, Rest... rest) {
  T sum = T(first);
  ((sum = fma(sum, t, T(rest))), ...);
  return sum;
}
"""


def fit(name, meaning, function, low, high, centre=0.0):
    """Return a C function of t from `low` to `high`, as a polynomial in t - `centre`."""
    low, high = mp.mpf(low), mp.mpf(high)
    angles = [mp.pi * (n + 0.5) / NODES for n in range(NODES)]
    values = [function((low + high + (high - low) * mp.cos(x)) / 2) for x in angles]
    series = [mp.fdot(values, [mp.cos(n * x) for x in angles]) * 2 / NODES for n in range(NODES)]
    series[0] /= 2
    unit = Polynomial(np.array([2 * centre - low - high, 2]) / (high - low))
    calls = []
    for error, kind in ((FLOAT, np.float32), (DOUBLE, float)):
        allowed = error * min(map(abs, values))
        count = next(n for n in range(NODES) if sum(map(abs, series[n:])) < allowed)
        powers = Chebyshev(np.array(series[:count]))(unit).coef
        numbers = ", ".join(str(kind(x)) for x in powers[::-1])
        calls.append(f"horner({f't - T({centre})' if centre else 't'}, {numbers})")
    return (
        f"// {meaning}, from {float(low):.4g} to {float(high):.4g}.\n"
        f"template <class T>\n__device__ inline T {name}(T t) {{\n"
        f"if constexpr (same<T, f32>) {{ return {calls[0]}; }} else {{ return {calls[1]}; }}\n}}\n"
    )


def hankel(order, t):
    """Return P and x Q, the slowly varying parts of J and Y, at x = 1 / sqrt(t)."""
    x = 1 / mp.sqrt(t)
    wave = mp.expj(x - (2 * order + 1) * mp.pi / 4) * mp.sqrt(2 / (mp.pi * x))
    both = mp.mpc(mp.besselj(order, x), mp.bessely(order, x)) / wave
    return both.real, both.imag * x


def bessel(n):
    def near_i(t):
        return mp.besseli(n, mp.sqrt(t)) / mp.sqrt(t) ** n

    def far_i(t):
        return mp.besseli(n, 1 / t) * mp.exp(-1 / t) / mp.sqrt(t)

    def near_k(t):
        x = mp.sqrt(t)
        return (mp.besselk(n, x) + (-1) ** n * mp.log(x) * mp.besseli(n, x)) * x**n

    def far_k(t):
        return mp.besselk(n, t**-2) * mp.exp(t**-2) / t

    def near_j(t):
        return mp.besselj(n, mp.sqrt(t)) / mp.sqrt(t) ** n * 2 / mp.pi

    def near_y(t):
        x = mp.sqrt(t)
        return (mp.bessely(n, x) - mp.log(x) * mp.besselj(n, x) * 2 / mp.pi) * x**n

    regular = ("K0(x) + log(x) I0(x)", "x (K1(x) - log(x) I1(x))")[n]
    scale = 1 / mp.sqrt(mp.pi)
    yield fit(f"i{n}_near", f"I{n}(x){' / x' * n} in t = x^2", near_i, 0, 100)
    yield fit(f"i{n}_far", f"I{n}(x) sqrt(x) / exp(x) in t = 1 / x", far_i, 0, 0.1, 0.046875)
    yield fit(f"k{n}_near", f"{regular} in t = x^2", near_k, 0, 1)
    yield fit(f"k{n}_far", f"K{n}(x) sqrt(x) exp(x) in t = 1 / sqrt(x)", far_k, 0, 1, 0.5)
    yield fit(f"j{n}_near", f"2 J{n}(x) / pi{' / x' * n} in t = x^2", near_j, 0, 4)
    regular = ("Y0(x) - 2 log(x) J0(x) / pi", "x (Y1(x) - 2 log(x) J1(x) / pi)")[n]
    yield fit(f"y{n}_near", f"{regular} in t = x^2", near_y, 0, 4)
    for part, (letter, meaning) in enumerate([("p", f"P{n}(x)"), ("q", f"x Q{n}(x)")]):
        yield fit(
            f"hankel_{letter}{n}",
            f"Hankel's {meaning} / sqrt(pi) in t = 1 / x^2",
            lambda t, part=part: hankel(n, t)[part] * scale,
            0,
            1 / 64,
        )
        yield fit(
            f"wide_{letter}{n}",
            f"Hankel's {meaning} / sqrt(pi) in t = 1 / sqrt(x)",
            lambda t, part=part: hankel(n, t**4)[part] * scale,
            0,
            mp.sqrt(0.5),
            0.375,
        )


def others():
    root = mp.findroot(mp.digamma, 1.46)
    yield fit(
        "digamma_near",
        "t digamma(t) / (t - its root)",
        lambda t: t * mp.digamma(t) / (t - root),
        1,
        2,
        1.5,
    )
    yield fit(
        "digamma_far",
        "x^2 (log(x) - 1 / 2x - digamma(x)) in t = 1 / x^2",
        lambda t: (-mp.log(t) / 2 - mp.sqrt(t) / 2 - mp.digamma(t**-0.5)) / t,
        0,
        1 / 36,
    )
    yield fit(
        "atanh_rest",
        "(atanh(x) - x) / x^3 in t = x^2",
        lambda t: (mp.atanh(mp.sqrt(t)) / mp.sqrt(t) - 1) / t,
        0,
        1 / 9,
    )
    yield fit(
        "log_rest", "-(log(1 - t) + t) / t^2", lambda t: -(mp.log1p(-t) + t) / t**2, 0, 0.5, 0.25
    )


def temme(length=60):
    """Return the sum of c_k(eta) / a^k in Temme's expansion of the incomplete gamma function."""
    # With m = x / a - 1, eta^2 / 2 = m - log(1 + m). So m m' = eta (1 + m), which gives m's series.
    m = [mp.mpf(0), mp.mpf(1)]
    for n in range(2, length + 2):
        m.append(m[n - 1] / (n + 1) - sum(m[j] * m[n + 1 - j] for j in range(2, n)) / 2)
    inverse = [mp.mpf(1)]
    for n in range(1, length + 1):
        inverse.append(-sum(m[j + 1] * inverse[n - j] for j in range(1, n + 1)))
    # c_0 = 1 / m - 1 / eta, and c_k = c_(k-1)' / eta + g / m for the g that leaves no pole.
    first = row = inverse[1:]
    calls = []
    while kept := [
        n for n, x in enumerate(row) if abs(x) * LARGEST_ETA**n > DOUBLE * LEAST_A ** len(calls)
    ]:
        calls.append(f"horner(eta, {', '.join(str(float(x)) for x in row[kept[-1] :: -1])})")
        row = [(n + 2) * row[n + 2] - row[1] * first[n] for n in range(len(row) - 2)]
    return (
        f"// Temme's sum of c_k(eta) / a^k, for a from {LEAST_A} and |eta| up to {LARGEST_ETA}.\n"
        "__device__ inline f64 temme_sum(f64 a, f64 eta) {\n"
        f"return horner(1 / a, {', '.join(calls[::-1])});\n}}\n"
    )


if __name__ == "__main__":
    mp.mp.dps = 50
    parts = [HEAD, *bessel(0), *bessel(1), *others(), temme(), "}  // namespace special\n"]
    TARGET.write_text("\n".join(parts))
    subprocess.run(["clang-format", "-i", TARGET], check=True)
