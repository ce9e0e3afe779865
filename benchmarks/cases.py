"""The timed work. Each function is plain NumPy code, given the library to use as ``xp``."""

from collections.abc import Callable
from dataclasses import dataclass

N = 8192


@dataclass(frozen=True)
class Case:
    name: str
    work: Callable
    shapes: list[tuple[int, ...]]
    #: How many times faster than the faster of CuPy and PyTorch it should be.
    target: float | None
    dtype: str = "float32"
    #: The fewest bytes to move, in sizes of the first input.
    traffic: float | None = None
    #: The largest error allowed, relative to the largest value of a float64 result.
    tolerance: float | None = None
    #: Turns uniform random arrays of `shapes` into the inputs.
    prepare: Callable = lambda *arrays: arrays
    #: The same work, where PyTorch spells it differently.
    torch: Callable | None = None
    #: Given inputs and results, an error to hold within ten times that of NumPy's results.
    residual: Callable | None = None
    #: Turns a result into what is compared, where it is not unique.
    summary: Callable = lambda xp, *arrays: arrays[0]


def variance(xp, a, axis):
    return xp.var(a, axis=axis, **({"correction": 0} if xp.__name__ == "torch" else {}))


def add(xp, a, b):
    return a + b


def along(name, axis):
    return lambda xp, a: getattr(xp, name)(a, axis=axis)


SQUARE, POINTS = [(N, N)], [(2**25, 3)]

SINGLE = [
    Case("a + b, 2^27", add, [(2**27,)] * 2, 0.95, traffic=3),
    Case("a + b, 50,000,000", add, [(50_000_000,)] * 2, None, traffic=3),
    Case("sin, float64, 2^26", lambda xp, a: xp.sin(a), [(2**26,)], 0.95, "float64", 2),
    Case("8192² times a row", lambda xp, a, b: a * b, [(N, N), (N,)], 1.1, traffic=2),
    Case("a + a.T, 8192²", lambda xp, a: a + a.T, SQUARE, 1.7, traffic=2),
    Case("sum, 2^27", lambda xp, a: xp.sum(a), [(2**27,)], 0.9, traffic=1),
    Case("sum, 8192², axis 0", along("sum", 0), SQUARE, 0.9, traffic=1),
    Case("sum, 8192², axis 1", along("sum", 1), SQUARE, 0.9, traffic=1),
    Case("sum, (2^25, 3), axis 0", along("sum", 0), POINTS, 0.9, traffic=1),
    Case("sum, (2^25, 3), axis 1", along("sum", 1), POINTS, 1, traffic=4 / 3),
    Case("argmax, 8192², axis 0", along("argmax", 0), SQUARE, 1, traffic=1),
    Case("var, 8192², axis 1", lambda xp, a: variance(xp, a, 1), SQUARE, 1, traffic=1),
    Case("cumsum, 8192², axis 0", along("cumsum", 0), SQUARE, 5, traffic=2),
    Case("a @ b, 8192²", lambda xp, a, b: a @ b, SQUARE * 2, 0.97),
    Case("a @ b, float64, 8192²", lambda xp, a, b: a @ b, SQUARE * 2, 0.97, "float64"),
]

# The same kinds of work at sizes and dtypes that are less kind.
AWKWARD = [
    Case("a[1:] + b[:-1], 2^27", lambda xp, a, b: a[1:] + b[:-1], [(2**27,)] * 2, None, traffic=3),
    Case("a + b, float16, 2^27", add, [(2**27,)] * 2, None, "float16", 3, 1e-3),
    Case(
        "8191² times a column", lambda xp, a, b: a * b, [(8191, 8191), (8191, 1)], None, traffic=2
    ),
    Case("a + a.T, 8191²", lambda xp, a: a + a.T, [(8191, 8191)], None, traffic=2),
    Case("a + a.T, float64, 6000²", lambda xp, a: a + a.T, [(6000, 6000)], None, "float64", 2),
    Case("sum, 8191², axis 0", along("sum", 0), [(8191, 8191)], None, traffic=1),
    Case("sum, float64, (2^23, 10), axis 0", along("sum", 0), [(2**23, 10)], None, "float64", 1),
    Case("sum, (2^23, 10), axis 1", along("sum", 1), [(2**23, 10)], None, traffic=1.1),
    Case("max, (2^20, 100), axis 1", along("amax", 1), [(2**20, 100)], None, traffic=1),
    Case("argmax, 2^27", lambda xp, a: xp.argmax(a), [(2**27,)], None, traffic=1),
    Case("var, 8192², axis 0", lambda xp, a: variance(xp, a, 0), SQUARE, None, traffic=1),
    Case("cumsum, 2^26", along("cumsum", 0), [(2**26,)], None, traffic=2),
    Case("cumsum, 8192², axis 1", along("cumsum", 1), SQUARE, None, traffic=2),
    Case("(2^23, 7) times a row", lambda xp, a, b: a * b, [(2**23, 7), (7,)], None, traffic=2),
    Case(
        "sin(a[:, 0]) * a[:, 1], (2^25, 3)",
        lambda xp, a: xp.sin(a[:, 0]) * a[:, 1],
        POINTS,
        None,
        traffic=4 / 3,
    ),
    Case("hstack, 2 of (2^23, 3)", lambda xp, *x: xp.hstack(x), [(2**23, 3)] * 2, None, traffic=4),
    Case(
        "a @ b.T, (2^25, 3) and 3x3", lambda xp, a, b: a @ b.T, [*POINTS, (3, 3)], None, traffic=2
    ),
    Case("a.T @ a, (2^25, 3)", lambda xp, a: a.T @ a, POINTS, None, traffic=1),
    Case("a @ b, vectors of 2^26", lambda xp, a, b: a @ b, [(2**26,)] * 2, None, traffic=2),
    Case(
        "nonzero(a > 0.875), 2^26",
        lambda xp, a: xp.nonzero(a > 0.875)[0],
        [(2**26,)],
        0.95,
        traffic=1.25,
        tolerance=1e-12,
        torch=lambda xp, a: xp.nonzero(a > 0.875),
    ),
    Case("sum, 10^6", lambda xp, a: xp.sum(a), [(10**6,)], 0.95),
]


def haversine(xp, lat1, lon1, lat2, lon2):
    a = (
        xp.sin((lat2 - lat1) / 2) ** 2
        + xp.cos(lat1) * xp.cos(lat2) * xp.sin((lon2 - lon1) / 2) ** 2
    )
    return 2 * 6371.0 * xp.arcsin(xp.sqrt(a))


def softmax(xp, x):
    e = xp.exp(x - xp.amax(x, axis=1, keepdims=True))
    return e / xp.sum(e, axis=1, keepdims=True)


def stencil(xp, u):
    return u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2] - 4 * u[1:-1, 1:-1]


def distances(xp, p):
    return xp.sqrt(xp.sum((p[:, None] - p[None]) ** 2, axis=-1))


def forces(xp, p):
    d = p[None] - p[:, None]
    r2 = xp.sum(d * d, axis=-1) + 0.01
    return xp.sum(d / (r2**1.5)[..., None], axis=1)


def unit_rows(xp, p):
    return p / xp.sqrt(xp.sum(p * p, axis=1, keepdims=True))


def oscillators(xp, x, v):
    for _ in range(100):
        a = -4.0 * x - 0.1 * v - 0.5 * x * x * x + 0.2
        v = v + 0.01 * a
        x = x + 0.01 * v
    return x


def oscillators_in_place(xp, x, v):
    x, v = x * 1, v * 1
    for _ in range(100):
        v += 0.01 * (-4.0 * x - 0.1 * v - 0.5 * x * x * x + 0.2)
        x += 0.01 * v
    return x


EXPRESSIONS = [
    Case("haversine, 4 inputs of 2^26", haversine, [(2**26,)] * 4, 6, traffic=5),
    Case("row softmax, 8192²", softmax, SQUARE, 1.8, traffic=2),
    Case("five-point stencil, 8192²", stencil, SQUARE, 4, traffic=2),
    Case("pairwise distances, (8192, 3)", distances, [(N, 3)], 8, traffic=N / 3),
    Case("N-body forces, (8192, 3)", forces, [(N, 3)], 6),
    Case("normalise rows, (2^25, 3)", unit_rows, POINTS, 3, traffic=2),
    Case("time loop, 1,200 ops on 1,000", oscillators, [(1000,)] * 2, 2),
    Case("the same, updating in place", oscillators_in_place, [(1000,)] * 2, None),
]


def heat(xp, u):
    """200 explicit steps of the heat equation, with one edge held hot."""
    u = u * 1
    for _ in range(200):
        u[1:-1, 1:-1] += 0.2 * stencil(xp, u)
        u[0] = 1.0
    return u


def galaxy(xp, p, v):
    """50 leapfrog steps of softened gravity."""
    p, v = p * 1, v * 0.1
    for _ in range(50):
        v += forces(xp, p) * (0.001 / len(p))
        p += 0.001 * v
    return p


def classifier(xp, x, w, labels):
    """100 steps of gradient descent for softmax regression on standardised features."""
    x = x - xp.mean(x, axis=0)
    x = x / xp.sqrt(xp.mean(x * x, axis=0))
    truth = softmax(xp, 20 * labels)
    for _ in range(100):
        error = softmax(xp, x @ w) - truth
        w = w - 0.5 * (x.T @ error / len(x) + 0.001 * w)
    return w


PROGRAMS = [
    Case("heat, 128²", heat, [(128, 128)], None),
    Case("heat, 8192²", heat, SQUARE, None),
    Case("galaxy, 256 bodies", galaxy, [(256, 3)] * 2, None),
    Case("galaxy, 16,384 bodies", galaxy, [(16384, 3)] * 2, None),
    Case(
        "classifier, 1,000 rows",
        classifier,
        [(1000, 32), (32, 64), (1000, 64)],
        None,
        tolerance=1e-3,
    ),
    Case(
        "classifier, 2^21 rows",
        classifier,
        [(2**21, 32), (32, 64), (2**21, 64)],
        None,
        tolerance=1e-3,
    ),
]
