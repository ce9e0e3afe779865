"""The special ufuncs against SciPy's: values, dtypes, calls, dispatch and fusion."""

import itertools
import pickle

import numpy as np
import pytest
import scipy.special

import gpulinalg as gl
from gpulinalg._codegen.general import instructions
from gpulinalg.scipy import special
from gpulinalg.scipy._namespace import OWN_NAMES
from tests.backends.test_general_kernel import assert_same_bits
from tests.codegen.test_nvrtc import assert_compiles
from tests.support import BACKEND, DTYPES, Batch, counted, quiet, run_python, sample

NAMES = [
    name
    for name in OWN_NAMES["scipy.special"]
    if isinstance(getattr(scipy.special, name), np.ufunc)
]
on_a_device = pytest.mark.only("simulator", "cuda")


def library(xp):
    return scipy.special if xp is np else special


def both_signs(*values):
    return [np.nan, *values, *(-float(x) for x in values)]


def grid(name, code):
    """Return poles, ends of ranges and values that are not finite, where SciPy is sound."""
    count = getattr(special, name).nin
    if code in "FD":
        parts = both_signs(0, 0.3, 1, 2, 4.1)
        axes = [[complex(x, y) for x in parts for y in parts]] * count
    elif count == 1:
        sizes = [0, 1e-30, 1e-5, 0.1, 0.5, 0.9, 1, 1.5, 2, 2.5, 3, 7.9, 8, 10, 26.5, 30, 35.5, 49]
        axes = [both_signs(*sizes, 100.25, 171.5, 175, 800, np.inf)]
    elif name in ("beta", "betaln"):
        axes = [[0.5, 1, 2, 2.5, 30, 200.5, -0.5, -2, -2.5, -30, -200.25]] * 2
    else:
        shapes = [np.nan, -1, 0, 1e-5, 0.5, 1, 2.5, 30, 200.5, np.inf]
        if name.endswith("inv"):
            chances = [np.nan, 0, 1e-5, 0.3, 0.6, 0.99, 1]
            axes = [[np.nan, -1, 0.01, 0.5, 1, 2.5, 30, 200.5]] * (count - 1) + [chances]
        elif count == 3:
            axes = [shapes, shapes, [np.nan, -1, 0, 1e-5, 0.3, 0.5, 0.99, 1, 2]]
        else:
            axes = [[*shapes, -0.5, -np.inf]] * 2
    return [np.array(x, code) for x in zip(*itertools.product(*axes), strict=True)]


def with_loop(code):
    twins = {name: getattr(scipy.special, name) for name in NAMES}
    return [name for name, x in twins.items() if f"{code * x.nin}->{code}" in x.types]


@pytest.mark.parametrize("code", "fdFD")
def test_poles_ends_and_values_that_are_not_finite(code):
    cases = {name: grid(name, code) for name in with_loop(code)}
    results = {name: getattr(special, name)(*map(gl.give_cuda, x)) for name, x in cases.items()}
    gl.synchronize(results)
    for name, inputs in cases.items():
        if BACKEND != "cpu":  # some of SciPy's single-precision loops lose digits
            inputs = [x.astype(np.promote_types(code, "d")) for x in inputs]
        with quiet():
            ours, theirs = results[name].get(), getattr(scipy.special, name)(*inputs).astype(code)
        assert ours.dtype == code
        if code in "FD":  # which parts of these are NaN is not fixed
            ours, theirs = (np.where(np.isfinite(x), x, np.nan) for x in (ours, theirs))
        tolerance = 1e-5 if code in "fF" else 1e-11
        has_zeros = name in ("j0", "j1", "y0", "y1", "betaln") or code in "FD"
        floor = tolerance / 100 if has_zeros else np.finfo(code).tiny
        np.testing.assert_allclose(ours, theirs, tolerance, floor, err_msg=name)


@on_a_device
@pytest.mark.parametrize(
    ("name", "arguments", "exact"),
    [
        ("i0", [712], 2.4684110577627523e307),
        ("exprel", [712], 2.3184146982986436e306),
        ("j0", [1e20], 6.698009040703424e-12),
        ("gammaln", [1e-310], 713.8013788281542),
        ("kl_div", [1, 1 + 2**-30], 2**-61 - 2**-90 / 3),
        ("beta", [-1e10, 1], -1e-10),
        ("betaincinv", [2, 30, 1e-300], 1e-150 / 465**0.5),
        ("betainc", [1e12, 1e12, 0.5], 0.5),
    ],
)
def test_values_for_which_scipy_loses_its_way(name, arguments, exact):
    assert getattr(special, name)(*map(float, arguments)).item() == pytest.approx(exact, 1e-13, 0)


@on_a_device
@pytest.mark.parametrize("name", ["gammainc", "gammaincc", "betainc", "betaincc"])
@pytest.mark.parametrize("decades", [3, 16, 300])
def test_inverses_bracket_their_chance_for_any_shapes(name, decades):
    rng, function = np.random.default_rng(0), getattr(special, name)
    shapes = 10 ** rng.uniform(-decades, decades, (function.nin - 1, 2000))
    p = rng.random(2000) ** rng.choice([1e-9, 1, 50], 2000)
    x = getattr(special, f"{name}inv")(*shapes, p).get()
    near = np.clip(
        [x * (1 - 1e-11) - 1e-307, x * (1 + 1e-11) + 1e-307], 0, None if name[0] == "g" else 1
    )
    found = function(*shapes, near).get()
    assert (found.min(0) <= p * (1 + 1e-11)).all() and (found.max(0) >= p * (1 - 1e-11)).all()


@pytest.mark.only("cpu", "cuda")
@pytest.mark.parametrize("name", NAMES)
def test_dtypes_stacks_scalars_and_empty_input(name):
    count = getattr(special, name).nin

    def call(xp, *inputs):
        return getattr(library(xp), name)(*inputs)

    with Batch() as batch:
        # The values are the other tests' job.
        options = {"may_raise": TypeError, "ulps": 1e3, "scale": 1e2, "signed_zeros": False}
        for dtype in DTYPES:
            x = np.ones((2, 1, 3), dtype)
            batch.check(call, x, *[x[0].T] * (count - 1), **options)
            batch.check(call, *[1] * (count - 1), x[:0], **options)
            batch.check(call, x.T, *[0.5] * (count - 1), **options)
        for other in (1, 0.5, np.float32(0.5), [[0.5], [1]]):
            batch.check(call, *[other] * count, **options)


def test_out_where_masks_and_methods():
    def work(xp, x, y):
        s = library(xp)
        if xp is np:  # SciPy 1.17 also writes elements that `where` leaves out
            np.copyto(y, s.expit(x), where=x > 0)
        else:
            s.expit(x, out=y, where=x > 0)
        x[x < 0] = s.ndtr(x[x < 0])
        s.gammaln(y[0], y[1])
        return s.xlogy.outer(x[0], x[1]), s.erf(x, dtype="f4"), xp.concatenate([s.i0e(x), y])

    with Batch() as batch:
        batch.check(work, sample((3, 4)), abs(sample((3, 4), seed=1)), ulps=64, scale=1)
        batch.check(lambda xp: library(xp).erf(), raises=TypeError)
        batch.check(lambda xp: library(xp).j0(1j), raises=TypeError)
        batch.check(lambda xp: library(xp).erf("a"), raises=TypeError)
        batch.check(lambda xp: library(xp).beta(xp.ones(2), xp.ones(3)), raises=ValueError)
        batch.check(lambda xp: library(xp).erf(1.0, out=xp.ones(1, int)), raises=TypeError)


def test_scipys_own_ufuncs_dispatch_to_ours():
    x = gl.give_cuda([0.25, 0.5])
    with counted() as change:
        result = scipy.special.betainc(2, np.ones(2), scipy.special.expit(scipy.special.logit(x)))
        assert isinstance(result, gl.Array)
        gl.synchronize(result)
    assert (change.launches, change.bytes_to_host) == (1, 0)
    np.testing.assert_allclose(result.get(), [0.0625, 0.25], 1e-14)
    with pytest.raises(NotImplementedError, match="struve"):
        scipy.special.struve(0, x)


@pytest.mark.only("cpu")
def test_dispatch_loads_the_package_and_leaves_the_other_general_kernels_alone():
    code = """
        import sys, scipy.special, gpulinalg as gl
        from gpulinalg._codegen.general.instructions import general_unit, levels
        gl.set_options(host_fallback="raise")
        before = [general_unit.__wrapped__(level) for level in levels()]
        assert "gpulinalg.scipy.special" not in sys.modules
        print(type(scipy.special.ndtr(gl.zeros_cuda(1))) is type(gl.zeros_cuda(1)))
        print(before == [general_unit.__wrapped__(level) for level in levels()[:-1]])
    """
    assert run_python(code).stdout == "True\nTrue\n"


def test_they_pickle_by_their_public_names():
    for name in OWN_NAMES["scipy.special"]:
        data = pickle.dumps(getattr(special, name))
        assert pickle.loads(data) is getattr(special, name) and b"._" not in data
    assert "scipy.special.erf" in special.erf.__doc__


@pytest.mark.only("cpu", "cuda")
def test_they_fuse_with_arithmetic_joins_masks_and_reductions():
    x = gl.give_cuda(sample(5000))
    for work in (
        lambda: x * special.ndtr(x) - special.log_ndtr(-x),
        lambda: gl.concatenate_cuda([special.huber(1, x), x[1:]]) * 2,
        lambda: special.entr(x[x > 0]).sum(),
    ):
        with counted() as change:
            gl.synchronize(work())
        assert (change.launches, change.bytes_to_host) == (1, 0)


@on_a_device
@pytest.mark.parametrize("code", "fdFD")
def test_the_general_kernel_gives_the_same_bits(code):
    inputs = [gl.give_cuda(sample(90, code, seed) ** 5) for seed in range(3)]
    inputs[2] = inputs[2] if code in "FD" else abs(inputs[2]) % 1
    functions = [getattr(special, name) for name in with_loop(code)]
    change = assert_same_bits(lambda: [f(*inputs[: f.nin]) for f in functions])
    assert change.compile_waits == 0


@pytest.mark.only("cpu")
def test_nvrtc_accepts_every_loop_and_compiles_the_longest():
    """With its entry point emptied, the general kernel is checked, and takes no time to optimise."""
    from gpulinalg._backends.cuda.compiler import compile_unit

    unit = instructions.general_unit(instructions.levels()[-1])
    checked, call, rest = unit.source.partition("gl::general::run_queue(queue);")
    assert call and "special::bessel_k" in checked
    assert compile_unit(unit._replace(source=checked + rest), "sm_90").cubin
    x = gl.empty_cuda(9)
    assert_compiles([gl.explain(special.betaincinv(x, x, special.ndtr(x))).source])
