"""The launches, plans and waits that common statements take, on a million elements."""

import numpy as np
import pytest

import gpulinalg as gl
from gpulinalg._lazy import policy
from tests.support import BACKEND, assert_values, counted, sample

xp = gl.numpy
# The simulator runs each thread in turn.
SIDE = 200 if BACKEND == "simulator" else 1000


def cost_of(statements):
    """Run statements on `x`, `v`, `a`, `m` and `grid`, check every array, and return what they took."""
    n = SIDE * SIDE
    hosts = {name: np.rint(8 * sample(n, seed=seed)) for seed, name in enumerate("xva")}
    hosts |= {"m": hosts["x"] > 0, "grid": hosts["v"].reshape(SIDE, SIDE).copy()}
    arrays = {name: gl.give_cuda(host) for name, host in hosts.items()}
    with counted() as change:
        exec(statements, {"np": xp}, arrays)
        gl.synchronize([value for name, value in arrays.items() if name != "pending"])
    exec(statements, {"np": np}, hosts)
    for name, expected in hosts.items():
        if isinstance(expected, np.ndarray | np.generic):
            assert_values(arrays[name].get(), np.asarray(expected), note=name)
    return change


@pytest.mark.parametrize(
    "statements",
    [
        "v += 0.5 * a; x += 0.5 * v; a *= 0.5",
        "y = np.pad(grid * 2, 1) + 1",
        "y = np.roll(grid, 1, 0) + np.roll(grid, -1, 1) - 2 * grid",
        "y = np.concatenate([x * 2, v[5:], a + 1]) - 1",
        "y = np.stack([x + v, x - v], axis=1) * 2",
        "y = np.diff(x * 2) + 1",
        "y = np.tile(x, 2) + 1",
        "y, z = x * v + a, x * v - a",
        "y = (x.reshape(-1, 2) * 2) @ v[:4].reshape(2, 2) + 1",
        "x[m] = -x[m]",
        "x[m] += v[m] * a[m]",
        "x[x > 0] = 0",
    ],
)
@pytest.mark.usefixtures("gpu_routes")
def test_one_launch_and_no_wait(statements):
    change = cost_of(statements)
    assert (change.launches, change.bytes_to_host) == (1, 0)


@pytest.mark.parametrize(
    "statements",
    [
        "y = (x * 2) @ x + 1",
        "pending = x - v; y = np.stack([pending.min(), pending.max(), pending.mean()])",
        "y = np.sqrt((x * x).sum()) / 2",
        "y = (x[m] * v[m]).sum()",
    ],
)
@pytest.mark.usefixtures("gpu_routes")
def test_at_most_two_launches_and_no_wait(statements):
    change = cost_of(statements)
    assert change.launches <= 2
    assert change.bytes_to_host == 0


@pytest.mark.parametrize(
    "statements",
    [
        "y = x[np.argmax(v)]",
        "x[np.argmin(v)] = 3",
        "y = x[np.argsort(v[:5000], kind='stable')]",
        "y = x[np.clip((v * 99).astype(int), 0, 999)]",
        "y = x[(v * 99).astype(int) % 1000]",
        "y = x[np.arange(1, 1000) - 1]",
        "y = x[np.array([3, 1, 2])]",
    ],
)
def test_an_index_that_must_be_in_range_takes_no_wait(statements):
    assert cost_of(statements).bytes_to_host == 0


@pytest.mark.parametrize(
    "statement",
    [
        "x[:k] = x[:k] * 0.5 + 1",
        "x[k : k + 500] += y[k + 1 : k + 501]",
        "x[k:] -= (y[k : 9 * k] * 2).max()",
        "grid[k:, k:] -= grid[k:, k - 1 : k] - grid[k - 1, k:]",
    ],
)
@pytest.mark.only("cpu", "cuda")
def test_a_loop_over_a_thousand_slice_lengths_plans_nothing_in_its_second_half(statement):
    hosts = {"x": sample(10**6), "y": sample(10**6, seed=1), "grid": sample((1010, 1010))}
    arrays = {name: gl.give_cuda(host) for name, host in hosts.items()}
    for half in (range(1, 501), range(501, 1001)):
        with counted() as change:
            for k in half:
                exec(statement, {"k": k}, arrays)
                exec(statement, {"k": k}, hosts)
            gl.synchronize()
    assert (change.plans, change.compiles) == (0, 0)
    for name, expected in hosts.items():
        assert_values(arrays[name].get(), expected)


@pytest.mark.parametrize(
    "join",
    [
        "np.hstack([a, a[::-1]])",
        "np.column_stack([a[:, 0] * 2, a[:, 1] + a[:, 2], a[:, 2]])",
        "np.hstack([a * 2, a + 1])",
    ],
)
def test_a_large_join_of_narrow_pieces_is_one_launch(join, monkeypatch):
    monkeypatch.setattr(policy, "INTERLEAVED_SIZE", 1 << 12)
    assert cost_of(f"a = a[:9003].reshape(-1, 3); y = {join}").launches == 1


def test_middling_temporaries_take_no_launch_to_set_free():
    change = cost_of("y = 0\nfor n in range(12): y = y + np.cumsum(x[n : n + 9000])")
    assert change.launches == 12 + 1
