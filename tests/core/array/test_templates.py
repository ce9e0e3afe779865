"""From its third call, a function repeats its nodes. Nothing else about it may change."""

import warnings

import numpy as np
import pytest

import gpulinalg as gl
from gpulinalg._core.array.templates import template
from gpulinalg._core.exchange.inputs import as_array
from tests.support import assert_same, sample

CALLS = """
    np.sum(m, 0); m.prod(axis=1, keepdims=True); m.max(); m.min(1); k.any(); k.all(); m.argmax(0)
    m.argmin(); a.mean(); m.var(0, ddof=1); a.std(); np.nanmean(m, 1); np.nansum(a); np.ptp(a)
    np.linalg.norm(m, axis=1); m @ a; a @ a; np.dot(m.T, m); np.outer(a, a); np.vdot(a, a)
    np.tensordot(a, m, 1); np.einsum('ij,j->i', m, a); np.trace(m); np.kron(a, a); np.roll(a, 2)
    np.roll(m, (1, -1), (0, 1)); np.pad(m, 1, 'edge'); np.pad(a, (2, 0), constant_values=3.0)
    np.where(k, a, 0.5); np.where(k[0], a[0], 1); np.clip(a, 0, 1); np.diff(m, axis=0)
    np.gradient(a); np.concatenate([a, a[::-1]]); np.stack((a, m[1]), 1); np.hstack([m, m.T])
    np.append(a, m); np.tile(a, 2); np.repeat(m, 2, 0); np.triu(m); np.isclose(a, m); np.diag(a)
    np.count_nonzero(k); np.zeros((2, 3), order='F'); np.ones_like(m.T); np.full(3, a[1])
    np.full_like(a, 2); np.arange(7); np.linspace(a[0], 2, 5); np.eye(3, k=1); m[i]; m[i, i]; m[:, i]
"""
#: What the arguments are on each call: stored, pending, views, and with writes that wait.
ROUNDS = """
    pass
    a = a * 2; m = m + a; k = a > 0
    a += 1; m[1] = 7; i[0] = -2
    m[:, 2] = a; a[1:] = a[:-1]; k[0] = ~k[0]
    m = (m * m)[:, :]; a = m[2]; i = i // 2
    m -= a
"""


@pytest.mark.parametrize("line", CALLS.strip().splitlines())
def test_each_call_gives_numpys_result(line):
    def results(np):
        names = {"np": np, "a": np.array(sample(6)), "m": np.array(sample((6, 6)))}
        names |= {"k": names["a"] < 0, "i": np.array([4, 0, 5])}
        for change in ROUNDS.strip().splitlines():
            exec(change.strip(), names)
            yield from [(call, eval(call, names)) for call in line.strip().split("; ")]

    for (call, ours), (_, theirs) in zip(list(results(gl.numpy)), list(results(np)), strict=True):
        assert_same(ours, theirs, call, ulps=8, scale=np.abs(theirs, dtype=float).max())


def test_the_third_call_runs_none_of_the_function():
    runs = []

    @template
    def scaled(x, factor):
        runs.append(factor)
        return (x * factor)[::-1]

    for n in range(5):
        assert scaled(gl.give_cuda([n, 1.0]), 3).tolist() == [3, 3 * n]
    assert runs == [3, 3]


@pytest.mark.parametrize("pair", [(0.0, -0.0), (1, 1.0), (1, True), (np.float32(2), np.float64(2))])
def test_equal_numbers_of_another_kind_are_another_call(pair):
    for value in [*pair] * 3:
        assert gl.full_cuda(2, value).tobytes() == np.full(2, value).tobytes()


def test_a_function_that_writes_or_reads_values_runs_each_time():
    @template
    def counted(x):
        x += 1
        return x * 2

    @template
    def uploaded(x):
        return as_array([float(x[0])] * 2) + x

    x = gl.zeros_cuda(2)
    for n in range(1, 5):
        assert counted(x).tolist() == uploaded(x).tolist() == [2 * n] * 2
        out = gl.empty_cuda(())
        assert gl.sum_cuda(x, out=out) is out and float(out) == 2 * n


def test_a_warning_comes_on_every_call():
    empty, one, z = gl.zeros_cuda(0), gl.ones_cuda(1), gl.ones_cuda(3, complex)
    for call in (
        empty.mean,
        lambda: one.var(ddof=1),
        lambda: z.sum(dtype=float),
        lambda: gl.concatenate_cuda([z, z], dtype=float, casting="unsafe"),
        lambda: gl.matmul_cuda(z[None], z, out=one, casting="unsafe"),
    ):
        with warnings.catch_warnings(record=True) as given:
            warnings.simplefilter("always")
            for _ in range(4):
                call()
        assert [x.filename for x in given] == [__file__] * 4


def test_so_does_numpys_own_warning_about_a_scalar():
    for _ in range(4):
        with pytest.warns(RuntimeWarning, match="invalid value"):
            gl.full_cuda(2, np.nan, int)


def test_a_power_of_nan_does_not_change_later_powers():
    x = gl.give_cuda([-np.inf, -0.0])
    gl.power_cuda(x, float("nan"))
    assert_same(gl.power_cuda(x, 0.5), np.array([np.nan, -0.0]))


@pytest.mark.filterwarnings("ignore::numpy.exceptions.ComplexWarning")
def test_a_real_variance_of_complex_values_is_about_the_real_mean():
    z = np.array([1 + 2j, 3j])
    for _ in range(3):
        assert gl.var_cuda(z, dtype=float) == np.var(z, dtype=float)


def test_results_share_no_memory_and_no_facts():
    first, second, third, fourth = (gl.arange_cuda(5) for _ in range(4))
    third[2] = 9
    assert fourth.tolist() == first.tolist() == [0, 1, 2, 3, 4]
    with pytest.raises(IndexError, match="index 9"):
        second[third]
