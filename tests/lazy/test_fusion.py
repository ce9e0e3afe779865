"""What fuses, counted through gl.stats(), and that waiting changes no result."""

import cProfile
import gc
import pstats
import threading

import numpy as np
import pytest

import gpulinalg as gl
from gpulinalg._backends.block import usage
from gpulinalg._lazy import policy
from gpulinalg._lazy.planner import Split
from gpulinalg._lazy.state import engine
from tests.support import assert_values, compare_lines, counted, memory_within, sample

xp = gl.numpy
LARGE = 1 << 15  # elements of float64, which is well over policy.LARGE_BYTES


def launches_of(function, *hosts, ulps=0):
    """Return the launches that computing `function` takes, having checked it against NumPy."""
    arrays = [gl.give_cuda(host) for host in hosts]
    with counted() as change:
        result = function(xp, *arrays)
        gl.synchronize(result)
    expected = np.asarray(function(np, *hosts))
    assert_values(result.get(), expected, ulps, abs(expected).max() if ulps else None)
    return change.launches


def ten_ops(xp, x, y):
    return xp.sqrt(abs((x * 2 + y) * (x - y) / 3 - 1)) * 5 + x


def softmax(xp, x):
    e = xp.exp(x - x.max(axis=1, keepdims=True))
    return e / e.sum(axis=1, keepdims=True)


def forces(xp, p):
    d = p[None] - p[:, None]
    d = d - 3 * xp.rint(d / 3)
    r2 = (d * d).sum(axis=-1) + 0.01
    return (d / (r2**1.5)[..., None]).sum(axis=1)


def test_ten_ops_are_one_launch_and_ten_when_not_lazy():
    x, y = sample(1000), sample(1000, seed=1)
    assert launches_of(ten_ops, x, y) == 1
    with gl.options(lazy=False):
        assert launches_of(ten_ops, x, y) == 10


FUSED = {
    "broadcasting": lambda xp, a: (a[0] * 2 + a[:, :1]) * a,
    "slices": lambda xp, a: (a * 2)[1:, ::-2] + (a - 1)[:-1, ::2],
    "transposes": lambda xp, a: (a + 1).T * a.T + (a[0] * 2)[:, None],
    "a split axis": lambda xp, a: (a + 1).reshape(10, 20, 40)[3] * 2,
    "casts and where": lambda xp, a: xp.where(a > 0, a.astype("f4") / 3, a.astype("i1")),
    "complex parts": lambda xp, a: (a * 1j + a[0]).var(axis=1),
    "a stencil": lambda xp, a: a[2:, 1:-1] + a[:-2, 1:-1] + a[1:-1, 2:] - 4 * a[1:-1, 1:-1],
    "a sum": lambda xp, a: (a * a + 1).sum(),
    "a mean": lambda xp, a: abs(a - a[0]).mean(axis=0),
    "std": lambda xp, a: (a * 3).std(axis=1),
    "argmax": lambda xp, a: (a * a).T.argmax(axis=1),
    "unit vectors": lambda xp, a: a[:, :3] / xp.sqrt((a[:, :3] ** 2).sum(axis=1))[:, None],
    "softmax": softmax,
    "centring": lambda xp, a: (a - a.mean(1, keepdims=True)) / a.std(1, keepdims=True),
    "log-sum-exp": lambda xp, a: xp.exp(a - a.max(1, keepdims=True)).sum(1),
    "n bodies": lambda xp, a: forces(xp, a[:, :3]),
}


@pytest.mark.parametrize("name", FUSED)
def test_one_launch_through(name):
    assert launches_of(FUSED[name], sample((200, 40)), ulps=64) == 1


@pytest.mark.parametrize("shape", [(130, 5000), (3000, 7), (2, 9000), (5000, 4)], ids=str)
def test_softmax_of_any_shape(shape):
    assert launches_of(softmax, sample(shape, "f4"), ulps=8) <= 3


def test_writes_go_straight_into_their_destination():
    x, y = gl.ones_cuda(1000), gl.full_cuda(1000, 3.0)
    with counted() as change, memory_within(0):
        x += y * y - 1
        xp.multiply(x / 3 + 1, 2, out=y)
        x[::2] = y[1::2] * 2 + 1
        x[1::2] += y[::2] / 8
        gl.synchronize(x)
    assert change.launches == 2 and x[:2].tolist() == [17, 10]


def test_a_write_that_reads_its_destination_is_one_launch():
    x = gl.full_cuda(1000, 3.0)
    with counted() as change:
        x += x * x - 1
        gl.synchronize(x)
    assert change.launches == 1 and x[-1] == 11


@pytest.mark.parametrize("dimensions", [3, 5])
def test_pairwise_distances_allocate_only_their_result(dimensions):
    host = sample((100, dimensions), int) / 4
    p = gl.give_cuda(host)
    with memory_within(100 * 100 * 8), counted() as change:
        d = p[:, None] - p[None]
        distances = xp.sqrt((d * d).sum(axis=-1)).get()
    assert change.launches == 1
    assert_values(distances, np.sqrt(((host[:, None] - host) ** 2).sum(-1)))


def test_a_product_of_an_exported_array_is_not_expanded():
    a = gl.ones_cuda((60, 60), int)
    a._export()
    with memory_within(3 * a.nbytes):
        assert (a @ a)[0, 0] == 60


def test_a_waiting_row_reduction_lets_go_before_the_next_allocation():
    host, total = np.ones((256, 128)), 0
    with memory_within(int(1.2 * host.nbytes)):
        for _ in range(5):
            total = total + gl.give_cuda(host).sum(1, keepdims=True)
    assert total[0, 0] == 640


def test_a_write_that_succeeds_does_not_raise():
    x, kept, done = gl.zeros_cuda(LARGE), [], 0
    with memory_within(3 * x.nbytes + 100), pytest.raises(MemoryError):
        for done in range(30):  # noqa: B007
            kept.append(x * 2)
            x += 1
    assert x[0] == done


def test_a_kernel_with_nearly_32_bits_of_threads_is_generated():
    y = gl.empty_cuda((1_000_000, 1), "f4") * gl.empty_cuda(2049, "f4")
    for _ in range(13):
        y = xp.arctan2(y, 2)
    assert "using I = i64" in gl.explain(y).source


def test_new_scalars_lengths_and_offsets_compile_nothing():
    def work(n, scale):
        x = gl.ones_cuda(n + 3)[scale % 4 :]
        gl.synchronize(x * scale + 0.5 * scale, (x / scale).sum(), x.cumsum())

    with counted():
        work(100_000, 2)
        work(99, 2)  # a reduction that one block does has a kernel of its own
    with counted() as change:
        for n, scale in [(5, 1), (1000, 2), (1001, 3), (4096, 4), (30_000, 5)]:
            work(n, scale)
    assert change.compiles == 0


def rebinding_step(xp, x, v, t):
    a = -4.0 * x - 0.1 * v + 0.3 * xp.cos(x + t)
    v = v + 0.001 * a
    return x + 0.001 * v, v


def in_place_step(xp, x, v, t):
    a = -4.0 * x - 0.1 * v + t
    v += 0.001 * a
    x += 0.001 * v
    return x, v


def long_step(xp, x, v, t):
    for n in range(7):
        x = x * 0.99 + (abs(v) if n % 2 else xp.maximum(v, n)) * 0.001 - t * 1e-3
    return x, xp.sin(x) - v * 0.5


@pytest.mark.parametrize(
    ("step", "steps"), [(rebinding_step, 10_000), (in_place_step, 2000), (long_step, 1000)]
)
def test_a_time_loop_settles_on_a_few_kernels(step, steps):
    def run(xp, state, start):
        for n in range(start, start + steps // 2):
            state = step(xp, *state, n * 0.001)
        return state

    hosts = sample(37), sample(37, seed=1)
    with counted() as first:
        state = run(xp, [gl.give_cuda(host) for host in hosts], 0)
    with counted() as second:
        state = run(xp, state, steps // 2)
    # Plans count what would compile even where the disk cache has it.
    assert first.compiles <= 16 and first.plans <= 16
    assert second.compiles == 0 and second.plans == 0
    np.testing.assert_allclose(state[0].get(), run(np, run(np, hosts, 0), steps // 2)[0], 1e-9)


def lorenz_step(xp, x, y, z):
    return x + 0.01 * (y - x), y + 0.001 * (x * (28 - z) - y), z + 0.001 * (x * y - 2.6 * z)


def pendulum_step(xp, x, u, z):
    u = u - 0.01 * xp.sin(x)
    return x + 0.01 * u, u, z


@pytest.mark.only("cpu")
@pytest.mark.parametrize("step", [lorenz_step, pendulum_step])
@pytest.mark.parametrize("period", [1, 2, 3, 7, 10, 50, 100, 333])
@pytest.mark.parametrize(
    "read", [lambda x, log: float((x * x).mean()), lambda x, log: log.__setitem__(0, x)]
)
def test_a_loop_that_is_read_now_and_then_settles_too(step, period, read):
    def kernels():
        return sum(
            not isinstance(x.outcome, Split) for plans in engine.plans.values() for x in plans
        )

    engine.plans.clear()
    engine.launchers.clear()
    state, log = [gl.give_cuda(sample(41, seed=n)) for n in range(3)], gl.empty_cuda((2, 41))
    for n in range(3000):
        state = step(xp, *state)
        if n % period == 0:
            read(state[0], log)
        if n == 1500:
            halfway = kernels()
    assert kernels() == halfway <= 16


def test_a_very_long_chain_launches_at_a_steady_rate():
    x, rates = gl.zeros_cuda(5), []
    for _ in range(100):
        with counted() as change:
            for _ in range(1000):
                x = x + 1
        rates.append(change.launches)
    assert x.tolist() == [100_000] * 5
    assert max(rates) - min(rates) <= 1 and max(rates) <= 40


def test_a_wide_expression_is_split():
    def tree(xp, a):
        parts = [a[n] * n for n in range(256)]
        while len(parts) > 1:
            parts = [x + y for x, y in zip(parts[::2], parts[1::2], strict=True)]
        return parts[0]

    assert 1 < launches_of(tree, sample((256, 9))) < 40


def test_a_smoothing_loop_does_not_grow_exponentially():
    def smooth(xp, u):
        for _ in range(60):
            u = 0.25 * (u[:-2] + 2 * u[1:-1] + u[2:])
        return u

    assert launches_of(smooth, sample(300)) <= 60


def test_a_costly_node_that_is_broadcast_is_stored_first():
    assert launches_of(lambda xp, a: xp.tanh(a[0] / 3) * a, sample((50, 60)), ulps=8) == 2


def test_a_recurrence_that_feeds_writes_is_not_recomputed_for_long():
    x, v, force = gl.zeros_cuda(50), gl.zeros_cuda(50), gl.ones_cuda(50)
    most_ops = 2 * policy.SOFT_WRITES * policy.USES_BEFORE_STORING
    for _ in range(50):
        v = 0.5 * v + force
        assert len(gl.explain(v).kernels[-1].ops) <= most_ops
        x += v
    assert x[0] == sum(2 - 0.5**n for n in range(50))


def test_a_node_is_stored_on_its_second_use():
    t = xp.sqrt(gl.full_cuda(100, 4.0))
    gl.synchronize(t + 1)
    assert gl.explain(t).kernels
    gl.synchronize(t + 2)
    assert not gl.explain(t).kernels and t[0] == 2


@pytest.fixture
def no_other_arrays():
    """Discount what earlier tests left, since pending work may keep as much again alive."""
    gc.collect()
    gl.synchronize()
    others, usage.now = usage.now, 0
    yield
    usage.now += others


@pytest.mark.parametrize(
    "add", [lambda total, x: total + x * 2, lambda total, x: total + x[:9].sum()]
)
def test_accumulating_needs_at_most_twice_the_eager_memory(add, no_other_arrays):
    def run():
        total = gl.zeros_cuda(LARGE)
        for n in range(40):
            total = add(total, gl.give_cuda(np.full(LARGE, float(n))))
        return total.get()

    with gl.options(lazy=False), memory_within(4 * 8 * LARGE + 99):
        expected = run()
    with memory_within(6 * 8 * LARGE):
        assert np.array_equal(run(), expected)


def test_old_values_kept_for_pending_work_are_bounded(no_other_arrays):
    x, total = gl.zeros_cuda(LARGE), gl.zeros_cuda(LARGE)
    with memory_within(5 * 8 * LARGE):
        for _ in range(30):
            total = total + x
            x += 1
    assert total[0] == sum(range(30))


@pytest.mark.parametrize(
    "use", [lambda x: (x + 1).sum(), lambda x: x[:10] * 2, lambda x: x[3], lambda x: (x * 2)[5]]
)
def test_a_small_result_does_not_keep_a_large_input(use):
    gc.collect()
    with counted() as change:
        result = use(gl.ones_cuda(LARGE))
    assert change.bytes_in_use == result.nbytes


def test_finished_and_abandoned_work_frees_its_inputs():
    gc.collect()
    with counted() as change:
        finished = gl.ones_cuda(LARGE) * 2 + gl.ones_cuda(LARGE)
        abandoned = gl.ones_cuda(LARGE) * 2
        gl.synchronize(finished)
        del abandoned
    assert change.bytes_in_use == finished.nbytes


def test_a_result_has_the_value_of_the_line_that_made_it():
    compare_lines(
        """
        a = sample(9); b = a * 2; a += 1; a, b
        a = sample(9); b = a * 2 + 1; a[3] = 0; a, b
        a = sample(9); b = a[:4] * 2; a[2:] = 7; a, b
        a = sample(9); b = a[:, None] - a; a[0] = 5; c = b * a; a *= 2; a, b, c
        a = sample(9); b = a + 1; c = b * 2; b[0] = 0; a[:] = 0; b, c
        a = sample(9); b = a + 1; c = b * 2; b += 1; a[:] = 0; b, c
        a = sample((3, 4)); b = a + 1; t = b.T; t[0] = 5; b[1] = 6; b, t
        a = sample(9); b = a + 1; v = b[:, None]; c = v * a; b -= 3; v, c
        a = sample((6, 6), int) * 1.0; b = a + 1; np.matmul(a.T, b, out=a); a, b
        a = sample((6, 9), int); m = a.max(1, keepdims=True); a -= m; a, m
        a = sample((6, 9), int); m = a.sum(1, keepdims=True); a[0, 0] = 99; m
        a = sample(9); rows = [a[n : n + 1] * 2 for n in range(9) for _ in range(9)]; a[4] = 0; rows
        a = sample(9); first = a[0]; a[0] = a[1]; a[1] = first; a
        h = numpy.ones(9); b = sample(9) + h; h[:] = 0; b
        h = numpy.ones(()); b = sample(9) + h; h[...] = 0; b
        z = sample(9, 'c16') + 1; r = z.real * 2; z.imag[:] = 0; r, z
        a = sample((3, 4)); (a.T + 1).reshape(-1) * 2, (a + 1).ravel()[1:6] + 1
        """
    )


def test_the_gate_leaves_readers_of_other_bytes_pending():
    a = gl.zeros_cuda((20, 20))
    left = a[:, :10] + 1
    with counted() as change:
        a[:, 10:] = 5
        gl.synchronize(a)
    assert change.launches == 1 and gl.explain(left).kernels


def test_a_small_destination_is_copied_rather_than_its_large_readers_computed():
    p = gl.arange_cuda(500.0)
    d = p[:, None] - p
    with memory_within(2 * p.nbytes):
        p += 1
        p[0] = 99
    assert d[7, 0] == 7 and p[0] == 99


def test_what_reads_exported_memory_is_computed_at_once():
    x = gl.ones_cuda(9)
    before = x * 2
    address = x._export()
    x += x[::-1]
    assert not gl.explain(before).kernels and not gl.explain(x + 1).kernels
    assert x._export() == address and (x[0], before[0]) == (2, 2)


def test_running_out_of_memory_leaves_every_array_usable():
    x = gl.ones_cuda(1000)
    y = x + 1
    z = y * 2
    with memory_within(100):
        for attempt in (
            z.get,
            gl.synchronize,
            lambda: x.__iadd__(x[::-1]),
            lambda: y.__setitem__(0, 9),
        ):
            with pytest.raises(MemoryError, match="memory_limit"):
                attempt()
    assert (x[0], y[0], z[0]) == (1, 2, 4)


def test_an_interrupted_compile_loses_nothing(monkeypatch):
    def interrupt(key):
        raise KeyboardInterrupt

    x = gl.ones_cuda(17)
    y = xp.cbrt(x) * 7
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("gpulinalg._lazy.plans.plan", interrupt)
        x += y
        gl.synchronize(x)
    assert (x[0], y[0]) == (8, 7)


def test_synchronize_computes_every_pending_array():
    x = gl.ones_cuda(9)
    arrays = [x + 1, (x * 2 + 1)[2:]]
    gl.synchronize()
    assert not any(gl.explain(array).kernels for array in arrays)


def test_threads_share_pending_arrays():
    base = gl.arange_cuda(50.0) * 2
    counter, results = gl.zeros_cuda(50), {}

    def work(number):
        for _ in range(50):
            counter.__iadd__(base * 0 + 1)
        results[number] = (base + number).sum().item()

    threads = [threading.Thread(target=work, args=(number,)) for number in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == {n: 2450 + 50 * n for n in range(4)} and counter[-1] == 200


def test_explain_predicts_the_launches_and_runs_nothing():
    a = gl.give_cuda(sample((50, 60)))
    result = (xp.tanh(a[0] / 3) * a).ravel() + a.sum()
    result = result * 2
    with counted() as change:
        explanation = gl.explain(result)
    assert change.launches == 0
    assert "costly" in repr(explanation) and "reshape" in repr(explanation)
    assert "it reduces along other axes" in repr(explanation)
    assert "tanh(" in explanation.kernels[0].source
    with counted() as change:
        gl.synchronize(result)
    assert change.launches == len(explanation.kernels) == 4


def test_benchmark_computes_what_the_function_returns():
    x = gl.ones_cuda(9)
    with counted() as change:
        timing = gl.benchmark(lambda x: {"both": (x + 1, [x * 2])}, x, repeat=3)
    assert change.launches == 5 and len(timing.times) == 3
    assert min(timing.times) <= timing.median <= max(timing.times) and "median" in repr(timing)


@pytest.mark.parametrize(
    ("shape", "axis"),
    [((50_001,), None), ((70, 301), 0), ((301, 70), 1), ((999, 3), 0), ((5, 9, 70), (0, 2))],
)
def test_a_reduction_stores_an_input_that_is_used_again(shape, axis):
    host = sample(shape, "i4")
    x = gl.give_cuda(host) * 3 + 1
    x.max().get()
    with counted() as change:
        total = x.sum(axis)
        gl.synchronize(total, x)
    assert change.launches == 1
    assert np.array_equal(x.get(), host * 3 + 1)
    assert np.array_equal(total.get(), (host * 3 + 1).sum(axis))


def test_values_that_are_scattered_twice_are_not_stored():
    forces, start = gl.zeros_cuda(9000), gl.arange_cuda(8999)
    end, pull = (start + 1).copy(), gl.give_cuda(np.arange(8999.0)) * 2
    gl.synchronize(start, end)
    with memory_within(1000):
        np.add.at(forces, start, pull)
        np.subtract.at(forces, end, pull)
    assert forces[1:-1].tolist() == [2] * 8998


@pytest.mark.only("cpu")
def test_many_readers_of_a_dead_array_take_linear_work():
    def calls(n):
        x = gl.give_cuda(np.ones(9000))
        results = [x * i for i in range(n)]
        del x
        with cProfile.Profile() as profile:
            assert [y.get()[0] for y in results] == [*range(n)]
        return pstats.Stats(profile).total_calls

    calls(10)
    assert calls(2000) < 5 * calls(500)


@pytest.mark.only("cpu")
@pytest.mark.parametrize("keep", ["x[0]", "x[:3] * 2", "x.max()"])
@pytest.mark.parametrize("step", ["x += 1", "x = x + 1", "x[1:] = x[:-1]"])
def test_small_results_that_are_kept_hold_no_copy_of_their_array(keep, step):
    names, hosts = {"x": gl.ones_cuda(8000), "kept": []}, {"x": np.ones(8000), "kept": []}
    with counted() as change:
        for scope in (names, hosts):
            exec(f"for _ in range(500): {step}; kept.append({keep})", scope)
    assert change.bytes_in_use < 2 << 20
    assert np.array_equal([x.get() for x in names["kept"]], hosts["kept"])


def test_a_template_keeps_no_memory_alive():
    def kept():
        gc.collect()
        gl.stats()
        return {node for reference in engine.orphans if (node := reference())}

    before = kept()
    x = gl.ones_cuda((LARGE + 7, 3))
    gl.synchronize(gl.cross_cuda(x, x), x[gl.arange_cuda(9)])
    del x
    assert kept() <= before
