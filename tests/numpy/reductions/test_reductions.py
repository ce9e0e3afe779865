"""Every row of the reduction table against NumPy, over every arrangement of kernel."""

import math

import numpy as np
import pytest

import gpulinalg as gl
from gpulinalg._ir import reductions
from tests.calls import watching
from tests.support import DTYPES, Batch, compare_lines, hard_values, quiet, sample

FUNCTIONS = [
    "sum",
    "prod",
    "mean",
    "var",
    "std",
    "min",
    "max",
    "argmin",
    "argmax",
    "any",
    "all",
    "cumsum",
    "cumprod",
]
EXACT = ["min", "max", "argmin", "argmax", "any", "all"]


def check(batch, name, x, view=lambda x: x, **kwargs):
    """Compare with NumPy working in double, so that the tolerance covers our own error only."""
    note = f"{name} {x.shape} {kwargs}"
    with watching():
        ours = getattr(gl.numpy, name)(view(gl.give_cuda(x)), **kwargs)
    with quiet():
        theirs = getattr(np, name)(view(x), **kwargs)
        limits = {"signed_zeros": False}
        if name not in EXACT and theirs.dtype.kind in "fc":
            wide = view(x.astype(np.result_type(x, "f8")))
            exact = getattr(np, name)(wide, **kwargs)
            theirs = exact.astype(theirs.dtype)
            count = x.size // max(ours.size, 1) if "cum" not in name else x.size
            limits["ulps"] = 4 if theirs.dtype != exact.dtype else 8 + 2 * math.sqrt(count)
            if name in ("sum", "mean", "cumsum"):
                limits["scale"] = getattr(np, name)(abs(wide), **kwargs)
    batch.add(ours, theirs, note, **limits)


def data_for(name, shape, dtype):
    x = sample(shape, dtype)
    if "prod" in name and x.dtype.kind in "fc":
        return (1 + x / 64).astype(dtype)
    return x if name not in ("any", "all") else (x * (sample(shape, seed=1) > 1.9)).astype(dtype)


def test_the_functions_cover_the_table():
    others = {"deviation", "fmax", "fmin"}  # under var and std, nanmax and nanmin
    assert {row.name for row in reductions.TABLE} - set(FUNCTIONS) == others


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_dtype(name):
    with Batch() as batch:
        for dtype in DTYPES:
            check(batch, name, data_for(name, (37, 70), dtype), axis=1)
            check(batch, name, data_for(name, (70, 3), dtype), axis=1)


SHAPES = {
    "whole": ((40001,), None),
    "long rows": ((5, 9001), 1),
    "many rows": ((700, 21), -1),
    "long columns": ((3001, 7), 0),
    "wide columns": ((33, 1028), 0),
    "xyz columns": ((9000, 3), 0),
    "three rows": ((3, 1000), 0),
    "middle": ((6, 130, 36), 1),
    "one element": ((1,), 0),
}


@pytest.mark.parametrize("name", ["sum", "var", "argmax", "cumsum"])
def test_every_arrangement(name):
    with Batch() as batch:
        for shape, axis in SHAPES.values():
            check(batch, name, data_for(name, shape, "f4"), axis=axis)
        x = data_for(name, (41, 260), "f4")
        for view in (lambda x: x.T, lambda x: x[1:, 1:], lambda x: x[::-1, ::-2]):
            for axis in (None, 0, 1):
                check(batch, name, x, view, axis=axis)


@pytest.mark.parametrize(
    "shape",
    [
        (1, 7937, 1),
        (3, 7936, 1),
        (40, 2050, 1),
        (1, 9000, 33),
        (20, 700, 3),
        (20, 40, 3),
        (2, 70, 600),
    ],
)
def test_running_totals_cross_tiles_exactly(shape):
    with Batch() as batch:
        for dtype in ("i1", "i8", "c16"):
            x = np.round(sample(shape, dtype)).astype(dtype)
            batch.check(lambda xp, a: a.cumsum(1, a.dtype), x, signed_zeros=False)
        batch.check(lambda xp, a: xp.maximum.accumulate(a, 1), sample(shape, "f4"))


@pytest.mark.parametrize("name", ["sum", "max", "std"])
def test_several_axes(name):
    x = sample((6, 3, 7, 9))
    with Batch() as batch:
        for axis in [(0, 2), (1, 3), (3, 0, 1), (-1, -2), ()]:
            check(batch, name, x, axis=axis, keepdims=len(axis) == 2)
        check(batch, name, x, lambda x: x.transpose(2, 0, 3, 1), axis=(1, 2))
        check(batch, name, x, lambda x: x[:3, :, 0, :3], axis=None)


@pytest.mark.parametrize("name", EXACT)
def test_special_values(name):
    with Batch() as batch:
        for dtype in ("i8", "u1", "f4", "c16"):
            rng = np.random.default_rng(0)
            x = rng.choice(hard_values(dtype), (60, 9))
            if dtype == "c16":  # which of several NaNs wins depends on the order
                x[np.isnan(x)] = complex(np.nan, 1)
            check(batch, name, x, axis=1)
            check(batch, name, x[:, :3].copy(), axis=1)
        for value in (np.inf, -np.inf, np.nan):
            check(batch, name, np.full(5000, value, "f4"))


def test_keywords_and_errors():
    compare_lines(
        """
        a = sample((4, 9), int); a.sum(initial=5), a.prod(1, initial=2), a.max(0, initial=3)
        a = sample((4, 9), int); a.sum(1, where=a > 0), a.min(1, where=a > 7, initial=99)
        a = sample((4, 9), int); a.all(1, where=a > 0), a.any(where=[False] * 9), a.prod(where=a > 7)
        a = sample((4, 9)); a.mean(1, where=a > 0), a.var(1, where=a > 0, ddof=1), a.std(where=a > 0)
        a = sample((4, 9)); a.var(1, ddof=1), a.std(0, ddof=2, keepdims=True), a.var(1, ddof=9)
        a = sample((4, 9)); np.var(a, 1, correction=1), np.std(a, 1, mean=a.mean(1, keepdims=True))
        a = sample(9, 'i1') * 14; a.sum(dtype='i1'), a.cumsum(dtype='i1'), a.mean(dtype='f4')
        a = sample(9) * 9; a.sum(dtype=int), a.mean(dtype=int), a.var(dtype='f4')
        a = sample((4, 9)) + 2; o = np.zeros(4, 'f4'); a.sum(1, out=o) is o, o
        a = sample((4, 9)) + 2; o = np.zeros(4); a.mean(1, out=o), a.std(1, out=np.zeros(4))
        a = sample((9, 9), int); a.sum(0, out=a[0]); a.cumsum(1, out=a); a
        a = sample((4, 9)); a.argmax(1, out=np.zeros(4, 'i4')), a.argmin(keepdims=True)
        sample((4, 9)).argmax(1, out=np.zeros(4))  # raises TypeError
        sample((4, 9)).sum(1, out=np.zeros(9))  # raises ValueError
        sample((4, 9)).cumsum(1, out=np.zeros(36))  # raises ValueError
        a = np.zeros((0, 3)); a.sum(0), a.prod(0), a.all(), a.any(1), a.max(1), a.cumsum(0), a.argmax(1)
        a = np.zeros((0, 3)); a.mean(0), a.var(0), a.max(0, initial=-2), a.min(initial=2)
        np.zeros((0, 3)).max(0)  # raises ValueError
        np.zeros((0, 3)).argmin()  # raises ValueError
        np.zeros(3).max(where=[True, False, True])  # raises ValueError
        np.zeros(3).sum(where=[True, False])  # raises ValueError
        np.zeros(3, 'u1').max(initial=-1)  # raises OverflowError
        np.zeros(3).sum(axis=1)  # raises AxisError
        np.zeros((3, 3)).sum(axis=(0, 0))  # raises ValueError
        np.zeros((3, 3)).sum(axis=1.0)  # raises TypeError
        np.zeros((3, 3)).sum(axis=[0])  # raises TypeError
        np.zeros((3, 3)).argmax(axis=(0,))  # raises TypeError
        np.zeros((3, 3)).cumsum(axis=2)  # raises AxisError
        np.var(np.zeros(3), ddof=1, correction=1)  # raises ValueError
        a = np.array(2.5); a.sum(), a.sum(0), a.argmax(), a.cumsum(), a.mean(), a.var()
        np.array(2.5).mean(0)  # raises AxisError
        np.array([-0.0, -0.0]).sum(), np.array([-0.0] * 40).sum(), np.array([-0.0] * 40).cumsum()
        np.array([1, numpy.inf] * 20).var(), np.array([1e300, -1e300] * 20).var()
        np.amax([1, 2]), np.amin([1, 2]), np.sum([[True, True]], axis=1)
        """,
        ulps=4,
    )


def test_long_float32_sums_are_no_less_accurate_than_numpys():
    x = np.random.default_rng(0).random((300_000, 2), "f4") + np.float32(1000)
    exact, ours = x.sum(0, "f8"), gl.give_cuda(x)
    assert ours.sum(0).tolist() == exact.astype("f4").tolist()
    assert ours.sum() == np.float32(exact.sum())
    assert ours[:, 0].cumsum()[-1] == np.float32(exact[0])


@pytest.mark.parametrize(("dtype", "offset"), [("f4", 1e4), ("f8", 1e12)])
def test_variance_is_stable_under_an_offset_and_an_outlier(dtype, offset):
    x = (sample((3, 20000)) + offset).astype(dtype)
    x[1, 0] = 0
    expected = (x.astype("f8") - offset).var(1)
    np.testing.assert_allclose(gl.var_cuda(x, 1).get(), expected, 64 * np.finfo(dtype).eps)


def test_a_rerun_gives_the_same_bits():
    x = gl.give_cuda(sample(200_001))
    assert len({(x.sum().item(), x.var().item(), x.cumsum()[-1].item()) for _ in range(4)}) == 1


def test_an_empty_mean_warns():
    with pytest.warns(RuntimeWarning, match="empty"):
        assert np.isnan(gl.mean_cuda([]).item())
