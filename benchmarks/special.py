"""``scipy.special``: each function alone, and two expressions that fuse."""

from importlib import import_module

from .cases import Case

_MODULES = {"numpy": "scipy", "cupy": "cupyx.scipy", "gpulinalg.numpy": "gpulinalg.scipy"}
_TORCH_NAMES = {
    **{name: f"bessel_{name}" for name in "j0 j1 y0 y1".split()},
    **{name: f"modified_bessel_{name}" for name in ("k0", "k1")},
}


def special(xp):
    return import_module(f"{_MODULES.get(xp.__name__, xp.__name__)}.special")


def _alone(names, *reaches):
    """Return a case for each name and dtype. Each input runs from near 0 to its reach."""
    return [
        Case(
            f"{name}, {dtype}, 2^25",
            lambda xp, *x, name=name: getattr(special(xp), name)(*x),
            [(2**25,)] * len(reaches),
            0.9,
            dtype,
            traffic=len(reaches) + 1,
            # CuPy's are the reference, and CUDA's J and Y are off by up to 5e-12.
            tolerance=1e-10 if dtype == "float64" else None,
            prepare=lambda *x: [(0.01 + 0.98 * a) * n for a, n in zip(x, reaches, strict=True)],
            torch=lambda xp, *x, name=name: getattr(xp.special, _TORCH_NAMES.get(name, name))(*x),
        )
        for name in names.split()
        for dtype in ("float32", "float64")
    ]


def black_scholes(xp, spot, strike, years):
    rate, volatility, ndtr = 0.02, 0.3, special(xp).ndtr
    spread = volatility * xp.sqrt(years)
    d = (xp.log(spot / strike) + (rate + volatility**2 / 2) * years) / spread
    return spot * ndtr(d) - strike * xp.exp(-rate * years) * ndtr(d - spread)


SPECIAL = [
    Case(
        "Black-Scholes, 2^26",
        black_scholes,
        [(2**26,)] * 3,
        4,
        traffic=4,
        prepare=lambda spot, strike, years: (5 + 25 * spot, 1 + 99 * strike, 0.25 + 10 * years),
    ),
    Case(
        "logsumexp, (10^7, 8)",
        lambda xp, a: special(xp).logsumexp(a, 1),
        [(10**7, 8)],
        3,
        traffic=9 / 8,
    ),
    *(
        Case(
            f"{name}, 8192²",
            lambda xp, a, name=name: getattr(special(xp), name)(a, 1),
            [(8192, 8192)],
            0.9,
            traffic=2,
        )
        for name in ("softmax", "log_softmax")
    ),
    *_alone("erfinv ndtri logit entr", 1),
    *_alone("erf erfc erfcx ndtr log_ndtr expit", 4),
    *_alone("gammaln digamma j0 j1 y0 y1 i0 i0e i1 i1e k0 k1", 20),
    *_alone("xlogy xlog1py gammainc gammaincc", 20, 20),
]
#: PyTorch lacks these.
BESIDE_CUPY = [
    *_alone("erfcinv", 1),
    *_alone("gamma rgamma log_expit", 20),
    *_alone("beta betaln rel_entr kl_div", 20, 20),
    *_alone("gammaincinv", 20, 1),
    *_alone("betainc betaincinv", 20, 20, 1),
]
