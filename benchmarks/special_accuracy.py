"""``python -m benchmarks.special_accuracy``: the worst errors of ``scipy.special`` against mpmath.

They are in units in the last place of the exact value. Where a function crosses zero, they are in
units of its size nearby, if that is larger. A result out of the normal range need only be out of it
on the same side.
"""

import argparse
import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import mpmath as mp
import numpy as np
import scipy.special

import gpulinalg as gl
from gpulinalg.scipy import special

from .tables import heading, row


class Points:
    """Draws arguments, over the whole range of a dtype where no limit is given."""

    def __init__(self, dtype, count):
        self.info, self.count, self.rng = np.finfo(dtype), count, np.random.default_rng(0)

    def even(self, low, high):
        return self.rng.uniform(low, high, self.count)

    def spread(self, low=0.0, high=np.inf):
        """Evenly in exponent."""
        return np.exp(self.even(*np.log([max(low, self.info.tiny), min(high, self.info.max / 2)])))

    def mix(self, *parts):
        return np.choose(self.rng.integers(len(parts), size=self.count), parts)

    def signed(self, values):
        return self.mix(values, -values)

    def line(self, reach):
        """Most are within `reach` of 0, and the rest are of any size."""
        return self.signed(self.mix(self.even(0, reach), self.spread(1e-3, reach), self.spread()))

    def beside(self, points):
        return points * (1 + self.signed(self.spread(self.info.eps, 0.1)))

    def chance(self):
        return self.mix(self.even(0, 1), self.spread(0, 1), 1 - self.spread(self.info.eps, 1))

    def poles(self):
        beside = self.beside(np.ceil(self.spread(0.5, 170)))
        return self.mix(self.even(-10, 10), self.even(-175, 175), -beside, self.line(1) % 1e9)

    def pair(self):
        x = self.spread(1e-15, 1e15)
        return x, self.mix(self.beside(x), x * self.spread(0.1, 10), self.spread())

    def plane(self, reach):
        radius = self.mix(self.even(0, reach), self.spread(1e-3, reach))
        axis = self.beside(np.pi / 2 * self.rng.integers(1, 5, self.count))
        return radius * np.exp(1j * self.mix(self.even(0, 2 * np.pi), axis))

    def gamma(self, low, high, tail):
        """Shapes, and points at which the lesser tail is above `tail`."""
        a, p = self.spread(low, high), self.mix(self.even(0, 0.5), self.spread(tail, 0.5))
        x = self.mix(scipy.special.gammaincinv(a, p), scipy.special.gammainccinv(a, p))
        return a, np.where(x > self.info.tiny, x, self.even(0, 1))

    def beta(self, low, high, tail):
        a, b = self.spread(low, high), self.spread(low, high)
        p = self.mix(self.even(0, 0.5), self.spread(tail, 0.5))
        x = self.mix(scipy.special.betaincinv(a, b, p), scipy.special.betainccinv(a, b, p))
        return a, b, np.where((x > self.info.tiny) & (x < 1 - self.info.eps), x, self.even(0, 1))


def erfc(z):
    """mpmath refuses huge arguments, for which the first term of the asymptotic series is exact."""
    if abs(z) < 1e20:
        return mp.erfc(z)
    return mp.exp(-z * z) / (z * mp.sqrt(mp.pi)) if z > 0 else mp.mpf(2)


def erfcx(z):
    return 1 / (z * mp.sqrt(mp.pi)) if z.real > 1e20 else erfc(z) * mp.exp(z * z)


def dawsn(z):
    return 1 / (2 * z) if abs(z) > 1e20 else mp.erfi(z) * mp.exp(-z * z) * mp.sqrt(mp.pi) / 2


def ndtr(z):
    return erfc(-z / mp.sqrt(2)) / 2


def log_ndtr(z):
    return mp.log1p(-ndtr(-z)) if z.real > 0 else mp.log(ndtr(z))


def ndtri_exp(y):
    if y > -0.5:
        return -ndtri_exp(mp.log(-mp.expm1(y)))
    x = -mp.sqrt(-2 * y)
    for _ in range(9):
        x -= (log_ndtr(x) - y) * erfcx(-x / mp.sqrt(2)) * mp.sqrt(mp.pi / 2)
    return x


def erfcinv(y):
    return -ndtri_exp(mp.log(y / 2)) / mp.sqrt(2)


def fraction(term):
    """Return 1 / (1 + d_1 / (1 + d_2 / ...)). mpmath's own functions give up on large shapes."""
    value, above, below, n = mp.mpf(1), mp.mpf(1), mp.mpf(0), 1
    while n < 3 or abs(above * below - 1) > 1e-45:
        above, below, n = 1 + term(n) / above, 1 / (1 + term(n) * below), n + 1
        value *= above * below
    return 1 / value


def gamma_tails(a, x):
    """Return the lower tail, the upper one and the density."""
    density = mp.exp((a - 1) * mp.log(x) - x - mp.loggamma(a))
    if x > a + 20:
        upper = density * fraction(lambda n: ((n + 1) // 2 - a * (n % 2)) / x)
        return 1 - upper, upper, density
    lower = density * x / a * mp.hyp1f1(1, a + 1, x, maxterms=10**6)
    return lower, 1 - lower, density


def beta_tails(a, b, x):
    if x > (a + 1) / (a + b + 2):
        upper, lower, density = beta_tails(b, a, 1 - x)
        return lower, upper, density

    def term(n):
        m = n // 2
        return (-(a + m) * (a + b + m) if n % 2 else m * (b - m)) * x / ((a + n - 1) * (a + n))

    density = x ** (a - 1) * (1 - x) ** (b - 1) / mp.beta(a, b)
    lower = density * x * (1 - x) / a * fraction(term)
    return lower, 1 - lower, density


def quantile(tails, upper, end):
    """Return a function that corrects a result by a step of Newton's method."""

    def corrected(result, *arguments):
        *shapes, p = arguments
        x = min(max(result, mp.mpf(1e-320)), end)
        values = tails(*shapes, x)
        step = (values[upper] - p) / values[2]
        return min(max(x + step if upper else x - step, 0), end)

    return corrected


@dataclass(frozen=True)
class Case:
    name: str
    #: Given `Points`, the argument or a tuple of them.
    draw: Callable
    exact: Callable
    where: str = ""
    #: Given the arguments, the least size that an error is relative to.
    scale: Callable = lambda *arguments: 0
    #: Whether `exact` takes our float64 result before the arguments.
    corrects: bool = False


def _wave(x):
    return (x > 0.5) / mp.sqrt(1 + x)


def _bessel(n):
    def first(x):
        return mp.besseli(n, x)

    def second(x):
        return mp.besselk(n, x)

    yield Case(
        f"j{n}", lambda p: p.line(40), lambda x: mp.besselj(n, x), scale=lambda x: _wave(abs(x))
    )
    yield Case(f"y{n}", lambda p: abs(p.line(40)), lambda x: mp.bessely(n, x), scale=_wave)
    yield Case(f"i{n}", lambda p: p.mix(p.line(20), p.even(0, 715)), first)
    yield Case(f"i{n}e", lambda p: p.line(30), lambda x: first(x) * mp.exp(-abs(x)))
    yield Case(f"k{n}", lambda p: abs(p.mix(p.line(5), p.even(0, 715))), second)
    yield Case(f"k{n}e", lambda p: abs(p.line(5)), lambda x: second(x) * mp.exp(x))


def _incomplete(where, low, high, tail):
    for kind, tails, end in (("gamma", gamma_tails, mp.inf), ("beta", beta_tails, 1 - 2.0**-53)):

        def draw(p, kind=kind):
            return getattr(p, kind)(low, high, max(tail, p.info.tiny))

        def draw_chance(p, draw=draw):
            chance = p.mix(p.even(0, 1), p.spread(tail, 1), 1 - p.spread(max(tail, p.info.eps), 1))
            return *draw(p)[:-1], chance

        for upper, name in enumerate([f"{kind}inc", f"{kind}incc"]):
            yield Case(name, draw, lambda *x, tails=tails, upper=upper: tails(*x)[upper], where)
            inverse = quantile(tails, upper, end)
            yield Case(f"{name}inv", draw_chance, inverse, where, corrects=True)


def _negative(x):
    return int(x < 0)


def _shapes(low, high):
    return lambda p: (p.spread(low, high), p.spread(low, high))


def _boxcox(p):
    return p.spread(1e-3, 1e3), p.signed(p.spread(1e-9, 3))


def _inv_boxcox(p):
    x, power = _boxcox(p)
    return scipy.special.boxcox(x ** (1 / 9), power), power


REAL = [
    Case("erf", lambda p: p.line(6), mp.erf),
    Case("erfc", lambda p: p.line(27), erfc),
    Case("erfcx", lambda p: p.line(27), erfcx),
    Case("erfi", lambda p: np.clip(p.line(27), -30, 30), mp.erfi),
    Case("dawsn", lambda p: p.line(12), dawsn),
    Case("erfinv", lambda p: p.signed(p.chance()), mp.erfinv),
    Case("erfcinv", lambda p: 2 * p.chance(), erfcinv),
    Case("ndtr", lambda p: p.line(38), ndtr),
    Case("log_ndtr", lambda p: p.line(38), log_ndtr),
    Case("ndtri", lambda p: p.chance(), lambda p: ndtri_exp(mp.log(p))),
    Case("ndtri_exp", lambda p: -abs(p.line(900)), ndtri_exp, scale=lambda y: 1),
    Case("gamma", Points.poles, mp.gamma),
    Case("rgamma", Points.poles, mp.rgamma),
    Case("gammaln", Points.poles, lambda x: mp.loggamma(x).real, scale=_negative),
    Case(
        "digamma",
        lambda p: p.mix(p.poles(), p.spread(), p.beside(1.4616321449683622)),
        mp.digamma,
        scale=lambda x: _negative(x) and mp.log(3 - x),
    ),
    Case("beta", _shapes(1e-3, 80), mp.beta, "a, b to 80"),
    Case("beta", _shapes(1e-9, 1e9), mp.beta, "a, b to 1e9"),
    Case("beta", lambda p: (p.even(-300, 300), p.even(-30, 30)), mp.beta, "either sign"),
    Case("betaln", _shapes(1e-9, 1e9), lambda a, b: mp.log(mp.beta(a, b)), scale=lambda *_: 1),
    Case("expit", lambda p: p.mix(p.line(40), p.even(-700, 0)), mp.sigmoid),
    Case("logit", lambda p: p.mix(p.chance(), p.beside(0.5)), lambda p: mp.log(p / (1 - p))),
    Case("log_expit", lambda p: p.line(80), lambda x: -mp.log1p(mp.exp(-x))),
    Case("xlogy", Points.pair, lambda x, y: x * mp.log(y)),
    Case("xlog1py", Points.pair, lambda x, y: x * mp.log1p(y)),
    Case("entr", Points.chance, lambda x: -x * mp.log(x)),
    Case("rel_entr", Points.pair, lambda x, y: x * mp.log(x / y)),
    Case("kl_div", Points.pair, lambda x, y: x * mp.log(x / y) + (y - x)),
    Case("pseudo_huber", Points.pair, lambda d, r: r * r / (1 + mp.hypot(1, r / d))),
    Case("boxcox", _boxcox, lambda x, k: mp.powm1(x, k) / k),
    Case("inv_boxcox", _inv_boxcox, lambda y, k: (1 + k * y) ** (1 / k)),
    Case("exprel", lambda p: p.line(716), lambda x: mp.expm1(x) / x),
    Case("cosm1", lambda p: p.line(20), lambda x: -2 * mp.sin(x / 2) ** 2),
    *_bessel(0),
    *_bessel(1),
]
INCOMPLETE = [
    *_incomplete("0.1 to 100, tails to 1e-6", 0.1, 100, 1e-6),
    *_incomplete("1e-6 to 1e6, tails to 1e-300", 1e-6, 1e6, 1e-300),
]
COMPLEX = [
    Case(name, lambda p: p.plane(12), exact, scale=scale)
    for name, exact, scale in [
        ("wofz", lambda z: erfcx(-1j * z), lambda z: 0),
        ("erf", mp.erf, lambda z: 0),
        ("erfc", erfc, lambda z: 0),
        ("erfcx", erfcx, lambda z: 0),
        ("erfi", mp.erfi, lambda z: 0),
        ("dawsn", dawsn, lambda z: 0),
        ("ndtr", ndtr, lambda z: 0),
        ("log_ndtr", log_ndtr, lambda z: 0),
        ("gamma", mp.gamma, lambda z: 0),
        ("rgamma", mp.rgamma, lambda z: 0),
        ("loggamma", mp.loggamma, lambda z: 1),
        ("digamma", mp.digamma, lambda z: 1),
    ]
]


def arguments_of(case, dtype, count):
    drawn = case.draw(Points(dtype, count))
    return [x.astype(dtype) for x in (drawn if isinstance(drawn, tuple) else [drawn])]


def result_of(case, arguments):
    return getattr(special, case.name)(*map(gl.give_cuda, arguments))


def worst_errors(case, arguments, *results):
    """Return the worst error of each result."""
    info, worst = np.finfo(arguments[0].dtype), np.zeros(len(results))
    starts = [result_of(case, [x.astype(float) for x in arguments]).get()] if case.corrects else []
    with mp.workdps(60):
        for at in range(len(arguments[0])):
            given = [mp.mpmathify(x[at].item()) for x in arguments]
            found = [mp.mpmathify(x[at].item()) for x in results]
            try:
                exact = case.exact(*(mp.mpf(x[at]) for x in starts), *given)
            except (ValueError, ZeroDivisionError):  # rounding has put it on a pole
                continue
            size = max(abs(exact), case.scale(*given))
            if mp.isnan(size):
                errors = [np.inf]
            elif size < float(info.tiny):
                errors = [0 if abs(x) <= float(info.tiny) else np.inf for x in found]
            elif size > float(info.max):
                errors = [0 if abs(x) >= float(info.max) else np.inf for x in found]
            else:
                unit = mp.ldexp(float(info.eps), mp.frexp(size)[1] - 1)
                errors = [float(abs(x - exact) / unit) for x in found]
            worst = np.maximum(worst, np.nan_to_num(errors, nan=np.inf, posinf=np.inf))
    return worst


def _text(error):
    if error > 1e15:
        return "all digits"
    return f"{error:.1f}" if error < 10 else f"{error:.0f}" if error < 1e4 else f"{error:.0e}"


def table(cases, dtypes, count, *columns):
    heading("Function", *columns, *dtypes, f"SciPy, {dtypes[1]}")
    inputs = [[arguments_of(case, dtype, count) for dtype in dtypes] for case in cases]
    results = [[result_of(case, x) for x in both] for case, both in zip(cases, inputs, strict=True)]
    gl.synchronize(results)
    for case, (single, double), ours in zip(cases, inputs, results, strict=True):
        theirs = getattr(scipy.special, case.name)(*double)
        errors = [*worst_errors(case, single, ours[0].get())]
        errors += [*worst_errors(case, double, ours[1].get(), theirs)]
        row(f"`{case.name}`", *[case.where] * len(columns), *map(_text, errors))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, default=1000, help="for each function and dtype")
    parser.add_argument("--simulator", action="store_true", help="run the kernels with no GPU")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as cache, np.errstate(all="ignore"):
        if options.simulator:
            from tests import kernel_choice, simulator

            os.environ.update(GPULINALG_BACKEND="cuda", GPULINALG_CACHE_DIR=cache)
            simulator.install(Path(".simulator_cache").resolve())
            kernel_choice.prepare(own_kernels=True)
        print(gl.device_cuda())
        table(REAL, ["float32", "float64"], options.points, "Arguments")
        table(INCOMPLETE, ["float32", "float64"], options.points, "Shapes and tails")
        table(COMPLEX, ["complex64", "complex128"], options.points)


if __name__ == "__main__":
    main()
