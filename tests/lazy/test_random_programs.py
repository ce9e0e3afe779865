"""Random programs give NumPy's arrays, lazily and not. GPULINALG_TEST_PROGRAMS sets how many."""

import os

import numpy as np
import pytest

import gpulinalg as gl
from tests.lazy.random_programs import Writer, run
from tests.support import BACKEND, assert_same, assert_values, hard_values, outcome, sample

PROGRAMS = int(os.environ.get("GPULINALG_TEST_PROGRAMS", {"simulator": 40}.get(BACKEND, 400)))
GROUPS = max(20, PROGRAMS // 100)


def check(lines):
    expected = run(lines, np)
    lazy = run(lines, gl.numpy)
    with gl.options(lazy=False):
        eager = run(lines, gl.numpy)
    gl.synchronize(lazy)
    for name, array in expected.items():
        assert_same(lazy[name], array, name, signed_zeros=False)
        assert lazy[name].strides == eager[name].strides, name
        assert_values(lazy[name].get(), eager[name].get(), signed_zeros=False, note=name)


def shrunk(lines):
    """Drop each statement that the failure does not need."""
    for number in reversed(range(len(lines))):
        shorter = lines[:number] + lines[number + 1 :]
        if isinstance(outcome(run, shorter, np), dict) and outcome(check, shorter):
            lines = shorter
    return lines


@pytest.mark.parametrize("group", range(GROUPS))
def test_random_programs_match_numpy(group):
    for seed in range(group, PROGRAMS, GROUPS):
        lines = Writer(seed).write(25)
        if outcome(check, lines):
            lines = shrunk(lines)
            pytest.fail(f"seed {seed}: {'; '.join(lines)}\n{outcome(check, lines)!r}")


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "c8"])
def test_fusing_changes_no_bit_of_rounded_functions(dtype):
    def work(x, y):
        z = gl.sin_cuda(x) * y + gl.exp_cuda(y / 3) * x
        rows = (z * z + x).reshape(-1, 3)
        return gl.tanh_cuda(z) ** y - x * y, rows.sum(1), rows.mean(1), rows.var(1), rows.prod(1)

    values = np.r_[hard_values(dtype), sample(3000, dtype)][:3000]
    x, y = gl.give_cuda(values), gl.give_cuda(values[::-1])
    with gl.options(lazy=False):
        eager = work(x, y)
    for fused, single in zip(work(x, y), eager, strict=True):
        assert_values(fused.get(), single.get())
