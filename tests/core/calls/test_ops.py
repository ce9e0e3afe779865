"""Every row of the op table, in every dtype, against NumPy."""

import itertools

import numpy as np
import pytest

import gpulinalg as gl
from gpulinalg._core.calls.ufunc import UFUNCS
from gpulinalg._ir import ops
from tests.support import (
    DTYPES,
    NUMPY,
    Batch,
    assert_values,
    compare_lines,
    hard_values,
    quiet,
    sample,
)

ROWS = [ufunc for ufunc in ops.TABLE if ufunc is not ops.CLIP]
# Units in the last place between our result and NumPy's, which has errors of its own.
# Every other function of reals must give NumPy's bits.
ROUNDED = "cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan arctan2 sinh"
ROUNDED += " cosh tanh arcsinh arccosh arctanh hypot power float_power logaddexp logaddexp2"
REAL_ULPS, COMPLEX_ULPS, COMPLEX_POWER_ULPS = 4, 8, 32
# The sign of a zero is the hardware's choice here, in NumPy too.
ANY_ZERO = ("maximum", "minimum", "fmax", "fmin")


def tolerance(ufunc, dtype, inputs, expected):
    name = ufunc.__name__
    if dtype.kind == "c":
        ulps = COMPLEX_POWER_ULPS if "power" in name else COMPLEX_ULPS
        # Beside a NaN or infinite part, C leaves the sign of a zero open.
        return {"ulps": ulps, "signed_zeros": False}
    result = {"ulps": REAL_ULPS * (name in ROUNDED.split()), "signed_zeros": name not in ANY_ZERO}
    if name.startswith("logaddexp"):  # the sum can cancel, and the inputs' rounding then shows
        result["scale"] = np.maximum(abs(expected), np.minimum(*map(abs, inputs)).clip(0, 1))
    if name == "nextafter" and NUMPY < "2.5.0":
        result["signed_zeros"] = expected.dtype != np.float16
    return result


def inputs_for(ufunc, dtype):
    values = hard_values(dtype)
    columns = [x.ravel() for x in np.meshgrid(*[values] * ufunc.nin)]
    columns = [np.r_[x, sample(300, dtype, seed)] for seed, x in enumerate(columns)]
    if ufunc is np.ldexp:
        columns[1] = np.resize(hard_values("i8"), len(columns[0]))
    if ufunc is np.power and dtype.kind == "i":
        columns[1] = np.maximum(columns[1], 0)
    return columns


def is_settled_by_numpy(ufunc, inputs):
    """Leave out infinite complex inputs where NumPy's own vector and scalar loops disagree."""
    if inputs[0].dtype.kind == "c" and ufunc in (np.power, np.float_power):
        return np.isfinite(inputs[0]) & np.isfinite(inputs[1])
    return slice(None)


@pytest.mark.parametrize("ufunc", ROWS, ids=lambda ufunc: ufunc.__name__)
def test_row_matches_numpy_in_every_dtype(ufunc):
    with Batch() as batch:
        for dtype in DTYPES:
            inputs = inputs_for(ufunc, dtype)
            inputs = [x[is_settled_by_numpy(ufunc, inputs)] for x in inputs]
            try:
                with quiet():
                    limits = tolerance(ufunc, dtype, inputs, np.asarray(ufunc(*inputs)))
            except TypeError:
                limits = {}
            batch.check(
                lambda xp, *x: getattr(xp, ufunc.__name__)(*x),
                *inputs,
                may_raise=TypeError,
                **limits,
            )


def test_every_numeric_ufunc_of_numpy_has_a_row():
    elementwise = {
        name
        for name, ufunc in vars(np).items()
        if isinstance(ufunc, np.ufunc) and ufunc.signature is None and name != "isnat"
    }
    for name in elementwise:
        assert getattr(gl, f"{name}_cuda") is getattr(gl.numpy, name) is UFUNCS[getattr(np, name)]
    assert {"acos", "arccos", "pow", "bitwise_count"} <= elementwise


@pytest.mark.parametrize("source", DTYPES, ids=str)
def test_casts(source):
    values = np.r_[hard_values(source), sample(50, source)]
    with Batch() as batch, quiet():
        for target in DTYPES:
            x = values
            if source.kind in "fc" and target.kind in "iu":
                x = values[abs(values.real) < 2**15]  # past its range, the result is undefined
            batch.check(lambda xp, x, target=target: x.astype(target), x, note=str(target))


@pytest.mark.parametrize("name", ["add", "less", "equal"])
def test_mixed_dtypes_promote_as_in_numpy(name):
    dtypes = [np.dtype(code) for code in ["?", "i1", "u1", "i8", "u8", "f2", "f4", "c8"]]
    with Batch() as batch:
        for first, second in itertools.permutations(dtypes, 2):
            a, b = hard_values(first)[:18], hard_values(second)[:18]
            batch.check(lambda xp, a, b: getattr(xp, name)(a[:, None], b), a, b)


SCALARS = [True, 3, -1, 300, 2**63, 2**70, 0.1, 1e300, np.nan, 2j, np.int8(3), np.float64(0.1)]


@pytest.mark.parametrize("dtype", ["?", "u1", "i4", "u8", "f2", "f4", "c8"])
def test_scalars_promote_and_overflow_as_in_numpy(dtype):
    x = sample(5, dtype)
    with Batch() as batch:
        for scalar in SCALARS * 2:  # the second round takes the shortcut for known calls
            batch.check(lambda xp, x, s: x + s, x, scalar, may_raise=OverflowError)
            batch.check(lambda xp, x, s: s > x, x, scalar, may_raise=OverflowError)
            if dtype != "?":
                batch.check(
                    lambda xp, x, s: x.__imul__(s),
                    x,
                    scalar,
                    may_raise=(OverflowError, TypeError),
                    ulps=dtype == "c8",
                )
            batch.check(lambda xp, x, s: xp.where(x > 0, x, s), x, scalar, may_raise=OverflowError)


@pytest.mark.parametrize(("dtype", "rtol"), [("c8", 3e-7), ("c16", 1e-7)])
def test_complex_power_is_accurate_in_the_unit_square(dtype, rtol):
    rng = np.random.default_rng(1)
    a, b = (rng.random((2, 5000)) + 1j * rng.random((2, 5000))).astype(dtype)
    expected = a.astype("c16") ** b.astype("c16")
    x = gl.give_cuda(a)
    x **= gl.give_cuda(b)
    np.testing.assert_allclose(x.get(), expected, rtol)


def test_complex_branch_cuts_follow_the_sign_of_zero():
    z = np.array([complex(x, y) for x in (-2, 2) for y in (0.0, -0.0)])
    z = np.r_[z, z.imag + 0j]
    z.imag[4:] = z.real[:4]
    z.real[4:] = z.imag[:4]
    for ufunc in (
        np.sqrt,
        np.log,
        np.arcsin,
        np.arccos,
        np.arctan,
        np.arcsinh,
        np.arccosh,
        np.arctanh,
    ):
        assert_values(
            ufunc(gl.give_cuda(z)).get(), ufunc(z), ulps=COMPLEX_ULPS, note=ufunc.__name__
        )


def test_powers():
    compare_lines(
        """
        np.array([0j, 1j, 300j]) ** np.array([0j, 1, 2])
        np.array([300j, 0], 'c8') ** 2
        np.array([[1.5, -2], [0.5, 4]], 'f4') ** np.array([3, -2], 'i1')
        np.array([-numpy.inf, -0.0, 4]) ** 0.5
        np.power(np.array([-numpy.inf, -0.0, 4]), 0.5)
        np.array([-0.0, 3], 'f4') ** -1
        np.array([True, False]) ** 2
        np.array([2, 3], 'u1') ** 2.0
        2 ** np.array([0, 5, 62, 64])
        np.array([2, 3]) ** -1  # raises ValueError
        np.array([2, 3]) ** np.array([1, -1])  # raises ValueError
        2 ** np.array([1, -1])  # raises ValueError
        np.array([], int) ** -1
        a = np.array([2, 3]); np.power(a, np.array([2, -1]), out=a, where=np.array([True, False]))
        a = np.array([2.0, 3]); a **= 2; a **= 0.5; a **= -1; a
        """
    )


@pytest.mark.parametrize("dtype", ["?", "i1", "i8", "f2", "f4", "f8", "c8"])
def test_round_and_clip(dtype):
    with quiet():
        x = np.r_[hard_values(dtype)[:13], sample(40, dtype) * np.array(12).astype(dtype)]
    real = x if dtype != "c8" else x[np.isfinite(x)]
    with Batch() as batch:
        for decimals in (0, 1, 3, -1):
            safe = x[abs(x.astype("c16")) < 120] if x.dtype.kind == "i" else x
            raises = TypeError if dtype == "?" and decimals else None
            batch.check(lambda xp, x, d: xp.round(x, d), safe, decimals, raises=raises)
        for bounds in [(1, 3), (3, 1), (None, 2), (2, None), (None, None), (-500, 500), (0.5, 2.5)]:
            is_refused = (dtype, bounds) == ("?", (None, None)) and NUMPY < "2.6.0"
            raises = TypeError if is_refused else None
            batch.check(
                lambda xp, x, *b: xp.clip(x, *b), real, *bounds, raises=raises, signed_zeros=False
            )


def test_edges_of_arithmetic():
    compare_lines(
        """
        np.array([[10], [20]]) - np.array([1, 2, 3])
        -np.empty((0, 4)) + 1
        np.array([49.0, 98]) / 49
        np.array([3, 7], 'i4') / np.array([2, 4], 'i4')
        np.array([1j], 'c8') + np.array([2], 'i4')
        np.array([1.0, 6.0]) // 0.1
        np.array([5.0, -5.0]) % np.inf
        divmod(np.array([7, -7]), 0), divmod(-7.5, np.array([2, -2]))
        np.array([1e-40], 'f4') * 2
        np.clip(np.array([1.0, 2]), np.nan, np.nan)
        np.clip(np.array([1, 5, 9]), np.array([[2], [6]]), 7)
        np.array([1, 5]).clip(max=3), np.clip(np.array([1, 5]), min=3)
        np.clip(np.array([1, 5]), 3)  # raises TypeError
        np.divide(np.array([300.5]), 2, dtype='f8')
        np.array([2**31 - 1], 'i4') + 1 > np.array([2**31 - 1], 'i4')
        np.round(np.array([0.5, 1.5, 2.5, -0.5])), np.around(np.array(2.675), 2)
        np.array([1, 2]) == None, np.array([1, 2]) != "text"
        np.less(2**70, 2**71), np.add(1, 2), np.sin(0)
        np.where(np.array([0.0, numpy.nan]), 1, 2.5), np.where(True, 1, 2)
        np.angle(np.array([1j, -1])), np.real(np.array([1j])), np.imag(np.array([2.0]))
        """
    )
