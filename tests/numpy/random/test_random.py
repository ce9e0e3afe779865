"""Random numbers: the stream itself, the distributions, and NumPy's shapes, dtypes and errors."""

import copy
import inspect
import itertools
import pickle
import threading
from collections import Counter

import numpy as np
import pytest
from scipy import stats

import gpulinalg as gl
from gpulinalg._core.array.results import bind, new_result
from gpulinalg._ir import philox, random_ops
from gpulinalg._ir.ops import Op
from gpulinalg._ir.random_ops import RECORD, WORD
from gpulinalg.numpy import random
from tests.calls import watching
from tests.codegen.test_nvrtc import assert_compiles
from tests.support import Errors, announced, counted, memory_within, outcome, public_type

N = 20_000
# The seeds are fixed, so this is the chance that a change of stream fails a sound test.
UNLIKELY = 1e-4
INTEGER_DTYPES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"]


@pytest.fixture
def rng():
    return random.default_rng(2024)


def blocks_of(rng, n):
    """Return the next `n` blocks as pairs of Python integers, without drawing them."""
    state = rng.bit_generator.state["state"]
    counters = np.arange(n, dtype=WORD) + state["counter"]
    halves = philox.philox(counters, 0, state["key"])
    return list(zip(*(half.tolist() for half in halves), strict=True))


def assert_equally_likely(outcomes, kinds):
    counts = Counter(outcomes)
    assert len(counts) == kinds and stats.chisquare(list(counts.values())).pvalue > UNLIKELY


# --- The stream


def test_philox_gives_the_published_answers():
    rows = [  # counter, key, block
        "00000000 00000000 00000000 00000000 00000000 00000000 6627e8d5 e169c58d bc57ac4c 9b00dbd8",
        "ffffffff ffffffff ffffffff ffffffff ffffffff ffffffff 408f276d 41c83b0e a20bc7c6 6d5451fd",
        "243f6a88 85a308d3 13198a2e 03707344 a4093822 299f31d0 d16cfe09 94fdcceb 5001e420 24126ea1",
    ]
    words = np.array([[int(word, 16) for word in row.split()] for row in rows], "u4").view(WORD)

    for row in words:
        halves = np.empty((2, 1), WORD)
        philox.fill_by_numpy(row[:1], int(row[1]), int(row[2]), halves)
        assert halves.tobytes() == row[3:].tobytes()

    def twin(*inputs):
        each = [philox.philox([x], int(y), int(key)) for x, y, key in zip(*inputs, strict=True)]
        return np.array(each).reshape(-1, 2).view(RECORD)[..., 0]

    template = "bit_cast<rng::Record>(rng::philox({0}, {1}, {2}))"
    op = Op("philox", twin, {"u": template}, header="random.cuh")
    inputs = [gl.give_cuda(column) for column in words.T[:3]]
    blocks = new_result(*bind(op, inputs, (WORD,) * 3, RECORD)).get()
    assert blocks.tobytes() == words[:, 3:].tobytes()


EXACT = {
    "random(3)": [0.12475939906678246, 0.6081882772867895, 0.7793814465100393],
    "random(3, 'f4')": [0.12475937604904175, 0.608188271522522, 0.7793813943862915],
    "uniform(-1, 9, 2)": [0.24759399066782461, 5.081882772867894],
    "integers(-100, 100, 6, 'i1')": [-76, 21, 55, 85, -95, -44],
    "integers(2**64, size=2, dtype='u8')": [2301404705374736042, 11219093499739705743],
    "integers(-10**18, 10**18, 2)": [-750481201866434893, 216376554573579004],
    "permutation(8)": [6, 4, 0, 5, 7, 1, 2, 3],
    "choice(4, 8, p=[0.1, 0.2, 0.3, 0.4])": [1, 3, 3, 3, 0, 1, 0, 2],
    "choice(10**9, 3, False)": [124759399, 608188277, 779381446],
}
CLOSE = {
    "standard_normal(3)": [0.7802779809496355, 1.8851797474991856, 0.5295049005668465],
    "standard_normal(5, 'f4')": [
        0.3882797658443451,
        0.38710758090019226,
        0.6432430148124695,
        1.55409836769104,
        -0.5798493027687073,
    ],
    "exponential(2, 2)": [4.162736407935932, 0.9945415567253162],
}


def test_a_seed_gives_the_same_draws_on_every_backend():
    drawn = {call: eval(f"random.default_rng(7).{call}") for call in EXACT | CLOSE}
    gl.synchronize(list(drawn.values()))
    assert {call: drawn[call].tolist() for call in EXACT} == EXACT
    for call, wanted in CLOSE.items():
        rtol = 1e-6 if drawn[call].dtype == "f4" else 1e-13
        np.testing.assert_allclose(drawn[call].get(), wanted, rtol, err_msg=call)


@pytest.mark.only("simulator", "cuda")
@pytest.mark.parametrize(
    ("sampler", "parameters"),
    [
        (random_ops.GAMMA, [np.geomspace(1, 1e6, N)]),
        (random_ops.POISSON, [np.geomspace(0.01, 1e6, N)]),
        (random_ops.BINOMIAL, [np.arange(N) // 20, np.resize(np.linspace(0, 1, 41), N)]),
    ],
    ids=["gamma", "poisson", "binomial"],
)
def test_rejection_samplers_agree_with_their_twins(rng, sampler, parameters):
    key = np.full(N, rng.bit_generator.state["state"]["key"], WORD)
    with np.errstate(all="ignore"):
        wanted = sampler.op.host(np.arange(N), np.zeros(N, WORD), key, *parameters)
    drawn = rng.bit_generator.draw(sampler, (N,), *map(gl.give_cuda, parameters))
    np.testing.assert_allclose(drawn.get(), wanted, 1e-10)


@pytest.mark.only("cpu")
def test_nvrtc_compiles_every_sampler(rng):
    pytest.importorskip("cuda.bindings")
    draws = [
        rng.bit_generator.draw(sampler, (9,), *[1] * len(sampler.inputs[3:]))
        for sampler in random_ops.SAMPLERS
    ]
    assert_compiles(gl.explain(draw).source for draw in draws)


def test_draws_are_fixed_when_they_are_made(rng):
    whole = random.default_rng(2024).random(12).tolist()
    first, second = rng.random(4), rng.random((2, 4))
    assert second.T.tolist() == np.reshape(whole[4:], (2, 4)).T.tolist()
    assert first.tolist() == whole[:4]


def test_parameters_are_read_when_the_draw_is_made(rng):
    means = gl.zeros_cuda(3)
    counts = rng.poisson(means)
    means += 1000
    assert counts.tolist() == [0, 0, 0]


def test_uniform_draws_fuse_and_take_no_memory(rng):
    shape = (300, 400)
    with memory_within(200_000), counted() as change:
        inside = (rng.random(shape) ** 2 + rng.uniform(-1, 1, shape) ** 2 < 1).sum()
        assert float(inside) / 120_000 == pytest.approx(np.pi / 4, abs=0.005)
    assert change.bytes_to_device == 0 and change.launches == 1


@pytest.mark.parametrize(("dtype", "per_block"), [("f4", 4), ("f8", 2)])
def test_normals_are_one_launch_and_share_blocks(rng, dtype, per_block):
    with counted() as change:
        values = rng.standard_normal((N + 1, 4), dtype)
        gl.synchronize(values)
    assert change.launches == 1
    assert rng.bit_generator.state["state"]["counter"] == values.size // per_block
    host = values.get()
    assert all(stats.kstest(column, "norm").pvalue > UNLIKELY for column in host.T)
    for moments in (host.T, host.T**2):
        assert abs(np.corrcoef(moments) - np.eye(4)).max() < 4.5 / N**0.5
    odd = rng.standard_normal(3, dtype)
    odd[1:] = 0
    assert odd.tolist()[1:] == [0, 0] and odd.tolist()[0] != 0


def test_the_counter_carries_and_wraps(rng):
    def draw(counter, n):
        rng.bit_generator.state = {
            "bit_generator": "Philox4x32",
            "state": {"key": 5, "counter": counter},
        }
        return rng.random(n).tolist()

    for edge in (2**32, 2**63, 2**64):
        assert draw(edge - 2, 4) == draw(edge - 2, 2) + draw(edge % 2**64, 2)


def test_threads_never_share_a_counter(rng):
    draws = []

    def work():
        draws.extend([rng.random(3) for _ in range(50)])

    threads = [threading.Thread(target=work) for _ in range(4)]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    drawn = sorted(x for draw in draws for x in draw.tolist())
    assert drawn == sorted(random.default_rng(2024).random(600).tolist())


def test_seeds_of_every_kind(rng):
    def first(seed):
        return float(random.default_rng(seed).random())

    assert random.default_rng(rng) is rng
    assert first(3) == first(np.uint8(3)) == first(random.SeedSequence(3)) == first(gl.give_cuda(3))
    assert first([1, 2]) == first(gl.give_cuda([1, 2]))
    assert first(random.PCG64(3)) == first(np.random.default_rng(3))
    seeds = [None, None, 0, 1, 2**100, [1, 2], random.PCG64(3), random.PCG64(3).jumped()]
    seeds += [random.RandomState(9), np.random.RandomState(9), rng, *rng.spawn(2), *rng.spawn(2)]
    assert len(set(map(first, seeds))) == len(seeds)


@pytest.mark.parametrize("kind", [random.default_rng, random.RandomState])
def test_pickles_and_copies_go_on_from_the_same_point(kind):
    original = kind(5)
    original.random(7)
    data = pickle.dumps(original)
    assert b"gpulinalg.numpy.random" in data and b"._" not in data
    twins = [original, pickle.loads(data), copy.deepcopy(original)]
    assert len({float(twin.random()) for twin in twins}) == 1
    assert len({float(random.default_rng(twin).spawn(1)[0].random()) for twin in twins}) == 1


def test_state_is_restored_and_numpys_is_refused(watched):
    np = gl.numpy
    for state in (np.random.get_state(), np.random.get_state(legacy=False)):
        np.random.set_state(state)
        first = np.random.rand(3).tolist()
        np.random.set_state(state)
        assert np.random.rand(3).tolist() == first != np.random.rand(3).tolist()
    with pytest.raises(ValueError, match="MT19937"):
        np.random.set_state(("MT19937", [0] * 624, 624, 0, 0.0))


def test_other_methods_run_on_the_host_and_follow_the_seed(rng):
    before = rng.bit_generator.state
    with pytest.raises(NotImplementedError, match="zipf"):
        rng.zipf(2, 3)
    assert rng.bit_generator.state == before and not hasattr(rng, "randn")
    with gl.options(host_fallback="allow"), counted() as change:
        draws = [g.vonmises(gl.zeros_cuda(3), 1) for g in (rng, random.default_rng(2024), rng)]
        for _ in range(2):
            random.seed(1)
            draws.append(random.multinomial(1000, [0.2] * 5))
    assert change.host_fallbacks == 5 and all(isinstance(draw, gl.Array) for draw in draws)
    a, b, c, d, e = (draw.tolist() for draw in draws)
    assert a == b != c and d == e


# --- Distributions

DISTRIBUTIONS = {
    "random(size=N)": stats.uniform(),
    "random(N, 'f4')": stats.uniform(),
    "uniform(-2, 5, N)": stats.uniform(-2, 7),
    "normal(3, 2, N)": stats.norm(3, 2),
    "lognormal(1, 0.5, N)": stats.lognorm(0.5, scale=np.e),
    "exponential(3, N)": stats.expon(scale=3),
    "standard_exponential(N, 'f4')": stats.expon(),
    "standard_gamma(0.05, N)": stats.gamma(0.05),
    "standard_gamma(1, N, 'f4')": stats.gamma(1),
    "gamma(np.full(N, 0.5), 2)": stats.gamma(0.5, scale=2),
    "gamma(np.full(N, 2.5), 2)": stats.gamma(2.5, scale=2),
    "gamma(1e12, 1, N)": stats.norm(1e12, 1e6),
    "beta(2, 5, N)": stats.beta(2, 5),
    "beta(0.3, 0.6, N)": stats.beta(0.3, 0.6),
    "chisquare(3, N)": stats.chi2(3),
    "f(4, 9, N)": stats.f(4, 9),
    "standard_t(2.5, N)": stats.t(2.5),
    "standard_cauchy(N)": stats.cauchy(),
    "laplace(1, 2, N)": stats.laplace(1, 2),
    "logistic(1, 2, N)": stats.logistic(1, 2),
    "gumbel(1, 2, N)": stats.gumbel_r(1, 2),
    "rayleigh(2, N)": stats.rayleigh(scale=2),
    "weibull(1.5, N)": stats.weibull_min(1.5),
    "pareto(3, N)": stats.lomax(3),
    "power(3, N)": stats.powerlaw(3),
    "triangular(1, 2, 5, N)": stats.triang(0.25, 1, 4),
    "triangular(1, 1, 5, N)": stats.triang(0, 1, 4),
    "dirichlet([0.5, 2, 3], N)[:, 0]": stats.beta(0.5, 5),
    "dirichlet(np.arange(1, 7), N)[:, 5]": stats.beta(6, 15),
    "poisson(1e17, N) - 10**17": stats.norm(0, 1e17**0.5),
    "binomial(10**17, 0.5, N) - 10**17 // 2": stats.norm(0, 1e17**0.5 / 2),
    "integers(-3, 4, N)": stats.randint(-3, 4),
    "geometric(0.2, N)": stats.geom(0.2),
    **{f"poisson({mean}, N)": stats.poisson(mean) for mean in (0.1, 9.9, 10, 25, 1e4)},
    **{
        f"binomial({n}, {p}, N)": stats.binom(n, p)
        for n, p in [
            (1, 0.3),
            (19, 0.5),
            (20, 0.5),
            (50, 0.95),
            (90, 0.8),
            (10**9, 2e-9),
            (10**5, 0.3),
        ]
    },
}


@pytest.mark.parametrize("call", DISTRIBUTIONS)
def test_distribution(rng, call):
    values, law = eval(f"rng.{call}").get(), DISTRIBUTIONS[call]
    if hasattr(law, "pmf"):  # spread each count evenly over its step of the distribution function
        levels = law.cdf(values) - np.random.default_rng(0).random(N) * law.pmf(values)
        assert law.pmf(values).min() > 0
    else:
        levels = law.cdf(values)
    assert stats.kstest(levels, "uniform").pvalue > UNLIKELY
    assert stats.chisquare(np.histogram(levels, 100, (0, 1))[0]).pvalue > UNLIKELY


def test_degenerate_parameters(rng):
    assert rng.gamma([0, np.inf]).tolist() == [0, np.inf] and np.isnan(float(rng.gamma(np.nan)))
    assert rng.weibull(0, 9).tolist() == rng.poisson(0, 9).tolist() == [0] * 9
    assert rng.normal(2, 0, 2).tolist() == rng.uniform(2, 2, 2).tolist() == [2, 2]
    assert rng.binomial([0, 5, 2**63 - 1], [0.5, 0, 1]).tolist() == [0, 0, 2**63 - 1]
    assert rng.geometric([1, 1e-300]).tolist() == [1, 2**63 - 1]
    assert rng.dirichlet([0, 3]).tolist() == [0, 1]


def test_tiny_shapes_do_not_underflow_to_nan(rng):
    assert rng.beta(1e-5, 3e-5, N).get().mean() == pytest.approx(0.25, abs=0.015)
    shares = rng.dirichlet([1e-5, 1e-5, 2e-5], N).get()
    np.testing.assert_allclose(shares.mean(0), [0.25, 0.25, 0.5], atol=0.015)
    np.testing.assert_allclose(shares.sum(1), 1, 1e-15)


@pytest.mark.parametrize("method", ["svd", "eigh", "cholesky"])
def test_multivariate_normal(rng, method):
    mean, cov = [1, -2, 0], [[2, 1, 0], [1, 1, -0.5], [0, -0.5, 3]]
    values = rng.multivariate_normal(gl.give_cuda(mean), gl.give_cuda(cov), N, method=method).get()
    np.testing.assert_allclose(values.mean(0), mean, atol=0.05)
    np.testing.assert_allclose(np.cov(values.T), cov, atol=0.12)


def test_an_invalid_covariance_warns(rng):
    with pytest.warns(RuntimeWarning, match="positive-semidefinite"):
        rng.multivariate_normal([0, 0], [[1, 2], [2, 1]])


# --- Integers, choices and orders


@pytest.mark.parametrize("dtype", INTEGER_DTYPES)
def test_integers_scale_128_bits_exactly(rng, dtype):
    least, most = (0, 1) if dtype == "?" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    ranges = [
        (least, most),
        (least + 1, most),
        (most - 1, most),
        (least, least),
        (least, most // 3),
    ]
    for (low, last), endpoint in itertools.product(ranges, (False, True)):
        blocks = blocks_of(rng, 200)
        wanted = [low + ((a << 64 | b) * (last - low + 1) >> 128) for a, b in blocks]
        assert rng.integers(low, last + (not endpoint), 200, dtype, endpoint).tolist() == wanted


@pytest.mark.parametrize("place", [list, np.array, gl.give_cuda])
def test_integers_between_arrays(rng, place):
    values = rng.integers(place([-128, 0, 126]), place([-126, 1, 128]), (99, 3), "i1").get()
    assert values.min(0).tolist() == [-128, 0, 126] and values.max(0).tolist() == [-127, 0, 127]
    assert rng.integers(place([2**64 - 1]), [2**64], dtype="u8").tolist() == [2**64 - 1]


def test_every_order_is_equally_likely(rng):
    rows = rng.permuted(np.tile(np.arange(4), (2400, 1)), axis=1)
    assert_equally_likely(map(tuple, rows.tolist()), 24)
    assert_equally_likely((tuple(rng.permutation(3).tolist()) for _ in range(120)), 6)


@pytest.mark.parametrize("place", [np.array, gl.give_cuda])
@pytest.mark.parametrize("axis", [0, -1])
def test_shuffle_and_permutation_move_whole_slices(rng, place, axis):
    grid = np.arange(400).reshape(20, 20)
    order = copy.deepcopy(rng).permutation(20).get()
    wanted = grid.T.take(order, axis).tolist()
    x = place(grid)
    assert copy.deepcopy(rng).permutation(x.T, axis).tolist() == wanted
    assert x.tolist() == grid.tolist() and sorted(order) == list(range(20)) != order.tolist()
    assert rng.shuffle(x.T, axis) is None and x.T.tolist() == wanted


def test_permuted_in_place(rng):
    x = gl.arange_cuda(60).reshape(20, 3)
    assert rng.permuted(x, axis=0, out=x) is x
    assert np.sort(x.get(), 0).ravel().tolist() == list(range(60)) != x.ravel().tolist()


def test_lists_and_strings_stay_on_the_host(rng):
    letters = list("abcdefghij")
    mixed = letters.copy()
    rng.shuffle(mixed)
    assert sorted(mixed) == letters != mixed
    assert sorted(rng.permutation(letters)) == sorted(rng.choice(letters, 10, False)) == letters
    assert rng.choice(["heads", "tails"], p=[0, 1]) == "tails"


@pytest.mark.parametrize("place", [list, gl.give_cuda])
def test_choice_follows_p(rng, place):
    counts = np.bincount(rng.choice(6, N, p=place([0, 0.5, 0, 0.125, 0.375, 0])).get(), minlength=6)
    assert not counts[[0, 2, 5]].any()
    assert stats.chisquare(counts[[1, 3, 4]], N * np.array([0.5, 0.125, 0.375])).pvalue > UNLIKELY


def test_choice_without_replacement_follows_p(rng):
    p = [0.6, 0, 0.3, 0.1]
    pairs = Counter(tuple(rng.choice(4, 2, False, p).tolist()) for _ in range(300))
    wanted = {
        (i, j): 300 * p[i] * p[j] / (1 - p[i]) for i, j in itertools.permutations([0, 2, 3], 2)
    }
    assert set(pairs) <= set(wanted)
    assert stats.chisquare([pairs[key] for key in wanted], list(wanted.values())).pvalue > UNLIKELY


@pytest.mark.parametrize("n", [8000, 70_000, 10**15])
def test_choice_without_replacement_costs_only_the_sample(rng, n):
    with memory_within(2_000_000):
        chosen = rng.choice(n, 8000, replace=False).get()
    assert len(set(chosen)) == 8000 and 0 <= chosen.min() <= chosen.max() < n
    assert stats.kstest(chosen[:2000] / n, "uniform").pvalue > UNLIKELY


@pytest.mark.parametrize("place", [np.array, gl.give_cuda])
@pytest.mark.parametrize(
    "call", ["random(", "standard_normal(", "standard_exponential(", "standard_gamma(2, "]
)
def test_out(rng, place, call):
    out = place(np.zeros((2, 3), "f4"))
    wanted = eval(f"copy.deepcopy(rng).{call}(2, 3), 'f4')")
    assert eval(f"rng.{call}dtype='f4', out=out)") is out and out.tolist() == wanted.tolist()


# --- Shapes, dtypes and errors


def compare_forms(text, legacy=False, may_raise=()):
    """Compare all but the values of each line, and check that an error draws nothing."""
    with Errors() as errors, watching():
        lines = text.strip().splitlines()
        gl.synchronize([compare_form(line.strip(), legacy, errors, may_raise) for line in lines])


def compare_form(line, legacy, errors, may_raise):
    rng = random.RandomState(1) if legacy else random.default_rng(1)
    host = np.random.RandomState(1) if legacy else np.random.default_rng(1)
    ours = outcome(eval, line, {"np": gl.numpy, "rng": rng})
    theirs = outcome(eval, line, {"np": np, "rng": host})
    if errors.check(theirs, line, announced(line), may_raise):
        assert isinstance(ours, public_type(theirs)), f"{line}: {ours!r} for {theirs!r}"
        assert random.default_rng(rng).bit_generator.state["state"]["counter"] == 0, line
    elif theirs is None:
        assert ours is None, f"{line}: {ours!r}"
    else:
        assert isinstance(ours, gl.Array), f"{line}: {ours!r}"
        assert (ours.shape, ours.dtype) == (np.shape(theirs), np.asarray(theirs).dtype), line
        assert ours.flags.writeable == isinstance(theirs, np.ndarray), line
    return ours


PARAMETERS = {
    **dict.fromkeys("random standard_normal standard_exponential standard_cauchy".split(), ()),
    **dict.fromkeys("exponential standard_gamma chisquare standard_t rayleigh".split(), (2,)),
    **dict.fromkeys("weibull pareto power poisson".split(), (2,)),
    **dict.fromkeys(
        "uniform normal lognormal gamma beta f laplace logistic gumbel".split(), (1, 2)
    ),
    "geometric": (0.5,),
    "binomial": (5, 0.5),
    "triangular": (0, 0.5, 3),
}


@pytest.mark.only("cpu")
@pytest.mark.parametrize("legacy", [False, True])
@pytest.mark.parametrize("name", PARAMETERS)
def test_sizes_and_parameters(name, legacy):
    good = list(map(str, PARAMETERS[name]))
    sizes = ["None", "()", "0", "3", "(2, 0)", "[2, 3]", "np.int8(2)", "-1", "2.0", "(2, 'a')"]
    calls = [[*good, size] for size in sizes]
    for at, value in enumerate(good):
        others = ["0", "-1", "1.5", "np.nan", "np.inf", "1j", "'a'", "[]", "np.array([1j])"]
        others += [f"np.array({value})", f"[[{value}]] * 2", f"np.array([{value}, -1])"]
        calls += [[*good[:at], other, *good[at + 1 :]] for other in others]
        row = [*good[:at], f"np.full(3, {value})", *good[at + 1 :]]
        calls += [[*row, size] for size in ["None", "(2, 3)", "1", "(3, 2)", "()"]]
    lines = "\n".join(f"rng.{name}({', '.join(call)})" for call in calls)
    compare_forms(lines, legacy, may_raise=(ValueError, TypeError, OverflowError))


SHARED_FORMS = """
    rng.uniform(-1e308, 1e308)  # raises OverflowError
    rng.normal([[1], [2]], np.ones(3, 'f4'))
    rng.normal([1, 2], [1, 2, 3])  # raises ValueError
    rng.normal(0, -0.0)  # raises ValueError
    rng.poisson(1e19)  # raises ValueError
    rng.triangular(1, 1, 1)  # raises ValueError
    rng.dirichlet([1, 2])
    rng.dirichlet(np.ones(5), (2, 3))
    rng.dirichlet([], 2)
    rng.dirichlet([-1, 1])  # raises ValueError
    rng.dirichlet([[1, 1]])  # raises ValueError
    rng.dirichlet(1)  # raises TypeError
    rng.multivariate_normal([0, 0], np.eye(2))
    rng.multivariate_normal([0, 0], np.ones((2, 2)), (3, 4), 'raise')
    rng.multivariate_normal([0, 0], np.eye(2), 0)
    rng.multivariate_normal([0, 0], np.eye(3))  # raises ValueError
    rng.multivariate_normal(0, 1)  # raises ValueError
    rng.multivariate_normal([0, 0], [[1, 2], [2, 1]], check_valid='raise')  # raises ValueError
    rng.multivariate_normal([0, 0], [[1, 2], [2, 1]], check_valid='ignore')
    rng.multivariate_normal([0, 0], np.eye(2), check_valid='never')  # raises ValueError
    rng.choice(5)
    rng.choice(np.array(5), 2)
    rng.choice(5, ())
    rng.choice(5, (2, 2), False)
    rng.choice(5, replace=False)
    rng.choice(2, p=[0.5, 0.5])
    rng.choice(np.ones(3, 'c8'))
    rng.choice(range(3), (2, 4), p=np.full(3, 1 / 3, 'f4'))
    rng.choice(0, 0)
    rng.choice([], (0, 2))
    rng.choice(0)  # raises ValueError
    rng.choice([])  # raises ValueError
    rng.choice(2.5)  # raises ValueError
    rng.choice(3, 4, False)  # raises ValueError
    rng.choice(3, -1)  # raises ValueError
    rng.choice(3, p=[0.5, 0.5])  # raises ValueError
    rng.choice(2, p=[0.5, 0.6])  # raises ValueError
    rng.choice(2, p=np.array([1.5, -0.5]))  # raises ValueError
    rng.choice(2, p=[np.nan, 1])  # raises ValueError
    rng.choice(2, p=[[0.5, 0.5]])  # raises ValueError
    rng.choice(2, 2, False, [0, 1])  # raises ValueError
    rng.permutation(4)
    rng.permutation(0)
    rng.permutation(-1)
    rng.permutation([1.5, 2])
    rng.permutation(np.ones((0, 2)))
    rng.shuffle(np.ones((3, 2)))
    rng.shuffle([])
    rng.shuffle(3)  # raises TypeError
    rng.shuffle(np.array(3))  # raises TypeError
    rng.shuffle((1, 2, 3))  # raises TypeError
    rng.shuffle(np.diag(np.eye(3)))  # raises ValueError
"""
INTEGER_FORMS = """
    rng.integers(5)
    rng.integers(5, size=())
    rng.integers(2.5, 7.5, (2, 3))
    rng.integers(np.array(5))
    rng.integers([1, 2], [[5], [6]], dtype='u2')
    rng.integers(np.array([1.5, 2]), 9)
    rng.integers(2, size=3, dtype=bool)
    rng.integers(-2**63, 2**63)
    rng.integers(0, 0, 0)
    rng.integers([], 3)
    rng.integers(0)  # raises ValueError
    rng.integers(3, 3)  # raises ValueError
    rng.integers(np.array([1, 3]), 3)  # raises ValueError
    rng.integers(3, dtype=bool)  # raises ValueError
    rng.integers(257, dtype='u1')  # raises ValueError
    rng.integers(-1, 3, dtype='u8')  # raises ValueError
    rng.integers(np.array([0, -129]), 3, dtype='i1')  # raises ValueError
    rng.integers(0, np.array([0], 'u8'), dtype='u8')  # raises ValueError
    rng.integers(2**63 + 1)  # raises ValueError
    rng.integers(np.nan)  # raises ValueError
    rng.integers(3, dtype=float)  # raises TypeError
    rng.integers(3, size=-1)  # raises ValueError
    rng.integers([3, 4], size=3)  # raises ValueError
"""


def test_generator_forms():
    compare_forms(SHARED_FORMS + INTEGER_FORMS.strip("\n"))
    compare_forms("""
        rng.uniform(2, 1)  # raises ValueError
        rng.dirichlet([0, 1])
        rng.choice(np.ones((2, 3)))
        rng.permutation(2.5)  # raises AxisError
        rng.integers(3, 3, endpoint=True)
        rng.integers(255, dtype='u1', endpoint=True)
        rng.integers(256, dtype='u1', endpoint=True)  # raises ValueError
        rng.random(2, dtype='f4')
        rng.random(dtype='f2')  # raises TypeError
        rng.standard_normal(2, int)  # raises TypeError
        rng.standard_exponential(2, method='inv')
        rng.random(out=np.zeros(()))
        rng.random(out=np.zeros(3, 'f4'))  # raises TypeError
        rng.random(2, out=np.zeros(3))  # raises ValueError
        rng.random(out=np.zeros(6)[::2])  # raises ValueError
        rng.random(out=np.zeros((2, 3)).T)
        rng.standard_gamma([1, 2], out=np.zeros(3))  # raises ValueError
        rng.multivariate_normal([0, 0], [[1, 2], [2, 1]], method='cholesky')  # raises LinAlgError
        rng.multivariate_normal([0, 0], np.eye(2), method='qr')  # raises ValueError
        rng.choice(np.ones((2, 3, 4)), (5, 6), axis=1)
        rng.choice(np.ones((2, 3)), 3, False, axis=-1, shuffle=False)
        rng.choice(np.ones((2, 3)), axis=2)  # raises IndexError
        rng.permutation(np.ones((2, 3)), 2)  # raises AxisError
        rng.shuffle(np.ones((2, 3)), 2)  # raises AxisError
        rng.shuffle([1, 2], 1)  # raises NotImplementedError
        rng.permuted(np.ones((2, 3), 'i1'))
        rng.permuted(np.ones((2, 3)), axis=2)  # raises AxisError
        rng.permuted(3)  # raises TypeError
        rng.permuted([1, 2], out=np.zeros(2))
        rng.permuted([1, 2], out=np.zeros(3))  # raises ValueError
        rng.permuted([1.5, 2], out=np.zeros(2, int))  # raises TypeError
        rng.permuted([1, 2], out=[0, 0])  # raises TypeError
        np.random.default_rng(-1)  # raises ValueError
        np.random.default_rng(1.5)  # raises TypeError
    """)


def test_legacy_forms():
    compare_forms(SHARED_FORMS + INTEGER_FORMS.replace("integers", "randint").strip("\n"), True)
    compare_forms(
        """
        rng.uniform(2, 1)
        rng.dirichlet([0, 1])  # raises ValueError
        rng.choice(np.ones((2, 3)))  # raises ValueError
        rng.permutation(2.5)  # raises IndexError
        """,
        legacy=True,
    )
    compare_forms("""
        np.random.seed(-1)  # raises ValueError
        np.random.seed(2**32)  # raises ValueError
        np.random.seed(2**70)  # raises ValueError
        np.random.seed(1.5)  # raises TypeError
        np.random.seed([])  # raises ValueError
        np.random.seed([[1, 2], [3, 4]])  # raises ValueError
        np.random.seed()
        np.random.seed(np.array([1, 2]))
        np.random.rand()
        np.random.rand(2, 3)
        np.random.rand((2, 3))  # raises TypeError
        np.random.randn()
        np.random.randn(2, 0)
        np.random.randint(3, size=2)
        np.random.random(2)
        np.random.random_sample(2)
        np.random.ranf(2)
        np.random.sample(2)
    """)


def test_the_legacy_functions_share_one_seeded_stream(watched):
    calls = """
        np.random.beta(1, 2) np.random.binomial(9, .5) np.random.chisquare(2) np.random.choice(9)
        np.random.dirichlet([1, 2]) np.random.exponential() np.random.f(2, 3) np.random.gamma(2)
        np.random.geometric(.1) np.random.gumbel() np.random.laplace() np.random.logistic()
        np.random.lognormal() np.random.multivariate_normal([0], [[1]]) np.random.normal()
        np.random.pareto(2) np.random.permutation(9) np.random.poisson(9) np.random.power(2)
        np.random.rayleigh() np.random.shuffle([1, 2]) np.random.standard_cauchy()
        np.random.standard_exponential() np.random.standard_gamma(2) np.random.standard_normal()
        np.random.standard_t(2) np.random.triangular(0, 1, 2) np.random.uniform() np.random.weibull(2)
    """.split("np.random.")[1:]
    random.seed(11)
    first, second = (
        [eval(f"source.{call.strip()}", {"source": source}) for call in calls]
        for source in (random, random.RandomState(11))
    )
    gl.synchronize([x for x in first + second if x is not None])
    assert repr(first) == repr(second)


@pytest.mark.parametrize("kind", ["Generator", "RandomState"])
def test_methods_take_numpys_parameters(kind):
    for name, method in inspect.getmembers(getattr(random, kind), inspect.isfunction):
        if not name.startswith("_"):
            theirs = inspect.signature(getattr(getattr(np.random, kind), name))
            assert list(inspect.signature(method).parameters) == list(theirs.parameters), name


def test_subnormal_shapes_give_zeros_and_ones_in_proportion():
    rng = gl.numpy.random.default_rng(0)
    for draws in (rng.beta(1e-309, 3e-309, 3000), rng.dirichlet([5e-324, 1.5e-323], 3000)[:, 0]):
        assert set(draws.tolist()) == {0, 1} and abs(draws.mean() - 0.25) < 0.04
