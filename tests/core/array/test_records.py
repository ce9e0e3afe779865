"""Records, their fields, and the fields that packing leaves unaligned."""

import copy
import pickle
import re

import numpy as np
import pytest

import gpulinalg as gl
from gpulinalg.numpy._namespace import FUNCTIONS
from tests.support import DTYPES, assert_same, compare_lines, counted, outcome, public_type, sample

xp = gl.numpy
wide = pytest.mark.only("cpu", "cuda")

POINTS = "a = np.array([(1, 2), (3, 4), (5, 6)], [('x', 'f8'), ('y', 'f8')]); "
PACKED = np.dtype([("n", "i4"), ("x", "f8"), ("ok", "?"), ("v", "f4", (3,)), ("z", "c8")])
NESTED = np.dtype([("ok", "?"), ("p", [("x", "f8"), ("n", "i2")], (2,))])


def with_each(opening, text):
    compare_lines("\n".join(opening + line.strip() for line in text.strip().splitlines()))


def table(shape=6, dtype=PACKED):
    host = np.zeros(shape, dtype)
    for seed, name in enumerate(host.dtype.names):
        host[name] = sample(host[name].shape, host[name].dtype, seed)
    return host


def test_a_record_is_a_view():
    with_each(
        POINTS,
        """
        a[0]['x'] = 5; a[-1][1] += 1; a
        r = a[1]; old = r['x']; a['x'] = 9; old, r['x'], r[1], r
        a[np.argmax(a['y'])]['x'] = 0; a
        a[np.array(1)]['x'] = 0; a[None, ::-2].flat[-1]['y'] = 9; a[None][0, numpy.array(2)][1] = 7; a
        a[0], a[1] = a[1], a[0]; a
        r = a[0].copy(); r['x'] = 7; r, a
        x, y = a[2]; x, y, len(a[2]), a[2].item(), repr(a[2])
        a.flags.writeable = False; a[0]['x'] = 1; a  # raises ValueError
        a[0][2]  # raises IndexError
        a[0]['w']  # raises ValueError
        """,
    )


@wide
def test_records_are_compared_cast_and_indexed_by_several_fields():
    with_each(
        POINTS,
        """
        a == a[::-1], a != a[0], a[0] == a[0], a[a['x'] > 1] == a[1]
        a == 1  # raises TypeError
        a.astype('i1,f4'), a.astype([('p', 'f4', (2,)), ('q', 'i8')]), a['x'].astype('i2,f8')
        a.astype([('y', 'i1'), ('x', 'f8')])[['x']].astype(float)
        a.astype('f4,f4', casting='safe')  # raises TypeError
        a.astype('f8,f8,f8')  # raises TypeError
        a.astype(float)  # raises TypeError
        a[['y']], a[['y', 'x']]['y'], a[['y', 'x']].tolist()
        a[['x', 'y']] = a[['y', 'x']].copy(); a
        a[['y']] = 8; a[['y', 'x']] = (0, -1); a
        a[:2] = np.ones(2, 'i2,f4'); a[2:] = np.array([7.0]); a
        np.array([(a['y'][0], 2), a[1], (0, a['x'].sum())], a.dtype)
        a[['x', 'w']]  # raises KeyError
        a.getfield('f8', 8), a.getfield('u2', 14), a.view(('f8', 2))
        a.setfield(3, 'f8', 8); a
        a.getfield('f8', 9)  # raises ValueError
        """,
    )


def same_after(statements, host):
    """Run statements on a table `t`, and compare it and what they leave in `r`."""
    theirs, ours = {"np": np, "t": host.copy("K")}, {"np": xp, "t": gl.give_cuda(host)}
    for names in (theirs, ours):
        names["numpy"] = np
        exec(statements, names)
    assert ours["t"].dtype == host.dtype and ours["t"].tobytes() == theirs["t"].tobytes(), (
        statements
    )
    if "r" in theirs:
        for mine, wanted in zip(ours["r"], theirs["r"], strict=True):
            mine = mine if isinstance(mine, gl.Array) or not hasattr(mine, "get") else mine.copy()
            assert_same(mine, wanted, statements, order=False, ulps=4)


def test_packed_fields_are_read_and_written_on_the_device():
    host = table()
    t = gl.give_cuda(host)
    with counted() as change:
        t["x"] *= t["n"]
        t["v"][1:, 0] = t["x"][:-1]
        gl.synchronize([t])
    host["x"] *= host["n"]
    host["v"][1:, 0] = host["x"][:-1]
    assert change.bytes_to_host == 0 and t.tobytes() == host.tobytes()


@wide
@pytest.mark.parametrize(
    "statements",
    """r = [t[name] for name in t.dtype.names]
    x = t['x']; r = x.shape, x.strides, x.dtype, len(x), x.ndim, x.base is t, repr(x), x.tolist()
    x = t['x']; r = x * 2, 2 - x, -x, x @ x, x > t['n'], x.sum(), np.sin(x), np.ones(6) + x, x[0], list(x)
    x = t['x']; t['x'] = 4; r = [x]
    x = t['x']; before = x + 0; first = x[0]; x[...] = 1; r = before, first
    t['x'][2] = 7; t['n'][::-2] = [1, 2, 3]; t['v'][:, 1] += 1; t['z'].imag[...] = 3
    t[1]['x'] = 9; t[2]['v'][0] = 8; t[3] = (1, 2, True, [3, 4, 5], 6j); r = t[1]['x'], t[2]['v']
    t['x'][t['n'] > 0] = 0; t['v'][[0, 3], [1, 2]] = [5, 6]; r = t['x'][t['ok']], t['v'][[1, 1]]
    t['x'][1:] = t['x'][:-1]; t['n'] = t['n'][::-1]
    t['v'].T[0] = 1; t['x'].reshape(2, 3)[1] = 2; t['v'].ravel()[0] = 5; t['z'].fill(2j)
    t['x'].sort(); t['n'].put([0], 9)
    np.add(t['x'], 1, out=t['x']); np.negative(t['n'], t['n']); np.abs(t['x'], out=t['x'], where=t['ok'])
    np.sum(t['v'], 1, out=t['x']); np.divmod(np.arange(6), 4, out=(t['n'], None))
    c = np.array(t['x']); c += 1; d = t['x'].copy(); d[0] = 0; r = c, d
    r = np.arange(10.0)[t['n']], t[np.argsort(t['x'])], np.stack([t['x'], t['n']]), np.array([t['x']])
    r = np.unique(t[['n', 'x']].astype('i1,f8')), t['x'].view('i8'), t['x'].astype('f4')
    x = t['x']; r = np.lib.stride_tricks.as_strided(x, (3, 2), x.strides * 2), np.lib.stride_tricks.as_strided(x[:1], (2,), (0,))
    np.lib.stride_tricks.as_strided(t['x'][:1], (3,), (2 * t.itemsize,))[...] = 7
    r = np.shares_memory(t, t['x']), np.shares_memory(t['x'], t['n']), np.may_share_memory(t['x'], t['n']), numpy.shares_memory(t['x'], t)
    r = [t[name].flags[flag] for name in t.dtype.names for flag in ('A', 'B', 'CA', 'FA')]
    r = np.ascontiguousarray(t['x']), np.asfortranarray(t['v']), np.ravel(t['v']), numpy.ravel(t['x']), np.require(t['x'], None, 'A'); [c.fill(2) for c in r]
    t['z'].real = 1; t['z'].imag = t['n']; t['x'].real = 5; t['v'].flat = [1, 2]
    x = t['x']; np.copyto(x, 3, where=x > 0); np.put(x, [0, 1], 7); np.add.at(x, [0, 0], x[2]); numpy.negative.at(t['n'], [1])
    x = t['x']; np.putmask(x, t['ok'], t['n']); np.place(t['n'], x > 0, [1, 2]); numpy.copyto(x[1:], x[:-1])
    v = t['v']; np.fill_diagonal(v, 4); np.put_along_axis(v, np.zeros((6, 1), int), 9, 1); v.flat[::4] = 5
    x = t['x']; x[0] = np.nan; r = [np.nan_to_num(x, copy=False) is x]
    x = t['x']; f = x.flat; x[0] = 2; f[1] = 3; r = f[0], f[:2], f[[1]], list(f), f.copy()
    r = np.asarray(t['n'], float), np.require(t['x'], 'f4'), np.array(t['x'], 'f4', copy=None, ndmin=2); [c.fill(2) for c in r]
    v = t['v'][:3]; v[...] = [1, 2, 3]; v @= v
    x = t['x']; r = numpy.shape(x), numpy.size(x), numpy.iscomplexobj(t['z']), numpy.result_type(x, 1j), numpy.can_cast(x, 'f4')
    r = [t.view('u1')[1:17].view('f8')]""".split("\n    "),
)
def test_a_packed_field_is_a_view(statements):
    same_after(statements, table())


@wide
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("padding", ["u1", "u2", "u4"])
def test_every_dtype_at_every_alignment(dtype, padding):
    for shape in [(3, 2), (0, 2)]:
        host = table(shape, [("pad", padding), ("x", dtype)]).T
        same_after("r = [t['x'].copy()]; t['x'] = t['x'][::-1]; t['x'][:1] = 1", host)


@wide
def test_nested_packed_records():
    same_after(
        "t['p']['x'] = [1, 2]; t['p'][1, 0]['n'] = 3; t[2]['p']['n'][1] = 4; r = t['p']['x'], t['p']",
        np.zeros(3, NESTED),
    )


@wide
def test_an_unaligned_record_is_indexed_by_position_and_by_several_fields():
    host = np.array([(1, (2, 3)), (4, (5, 6))], [("k", "u1"), ("n", [("p", "f8"), ("q", "f8")])])
    same_after("n = t['n']; r = n[['q', 'p']].tolist(), n[0][1], len(n[0]), list(n[1])", host)
    same_after("n = t['n']; n[['q', 'p']] = (7, 8); n[0][1] = 9", host)


def test_a_field_is_found_by_its_title():
    host = np.array([(1, 2)], [(("Count", "n"), "i4"), (("Size", "x"), "f8")])
    same_after("t['Size'] += t['Count']; r = [np.zeros(1, t.dtype)['Count']]", host)
    assert gl.give_cuda(host).get()["Size"] == 2


def test_a_packed_field_is_shuffled_and_refuses_what_needs_an_aligned_view():
    host = table()
    t = gl.give_cuda(host)
    xp.random.default_rng(0).shuffle(t["x"])
    host["x"] = host["x"][xp.random.default_rng(0).permutation(6).get()]
    assert t.tobytes() == host.tobytes() != table().tobytes()
    with pytest.raises(ValueError, match="not aligned"):
        xp.asarray(t["x"], copy=False)
    with pytest.raises(ValueError, match="out of bounds"):
        xp.lib.stride_tricks.as_strided(t["x"], (7,))
    assert not xp.lib.stride_tricks.as_strided(t["x"], writeable=False).flags.writeable


@wide
def test_numpy_itself_takes_a_packed_field():
    host = table()
    x = gl.give_cuda(host)["x"]
    assert_same(
        (np.cumsum(x), np.abs(x), host["n"] * x, copy.copy(x), pickle.loads(pickle.dumps(x))),
        (np.cumsum(host["x"]), abs(host["x"]), host["n"] * host["x"], host["x"], host["x"]),
        ulps=4,
    )
    np.testing.assert_array_equal(np.asarray(x), host["x"], strict=True)
    np.testing.assert_array_equal(gl.get_cuda(x), host["x"], strict=True)


@wide
@pytest.mark.parametrize(
    "statement",
    ["xp.asarray(x)[0] = 1", "xp.flip(x)[0] = 1", "t[['n', 'x']][0] = (1, 2)"],
)
def test_no_write_to_a_packed_field_is_lost(statement):
    t = gl.give_cuda(table())
    with pytest.raises(ValueError, match="read-only"):
        exec(statement, {"xp": xp, "t": t, "x": t["x"]})
    assert t.tobytes() == table().tobytes()


@wide
@pytest.mark.parametrize(
    "call",
    """copyto(x, 1); put(x, 0, 1); putmask(x, x > 0, 1); place(x, x > 0, [1]); add.at(x, [0], 1)
    nan_to_num(x, copy=False)""".replace("\n    ", "; ").split("; "),
)
def test_in_place_functions_refuse_a_read_only_packed_field(call):
    t = gl.give_cuda(table())
    t.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        exec(f"xp.{call}", {"xp": xp, "x": t["x"]})
    assert t.tobytes() == table().tobytes()


def test_a_packed_field_stays_on_the_device_as_a_random_parameter():
    x = gl.give_cuda(table())["x"]
    with gl.options(host_copy="raise"):
        drawn = xp.random.default_rng(0).normal(x, 0)
    assert_same(drawn, table()["x"])


ARGUMENTS = {
    "v": np.array([0.5, 0.25, 0.75, 1.5]),
    "m": np.eye(4) * 4 + np.arange(4) / 8,
    "i": np.array([2, 0, 3, 1]),
    "z": np.array([1j, 2, 3 - 1j, 0.5]),
}
# These tell where an array lies, give unset values, or take an `out` that must be dense.
ABOUT_MEMORY = ["dot", "empty", "empty_like", "ndarray", "lib.stride_tricks.as_strided"]


@pytest.mark.only("cpu")
@pytest.mark.parametrize("pattern", "v m i z vv mm mv vi iv vvv ivv viv mmm".split())
def test_every_function_takes_a_packed_field_as_it_takes_an_array(pattern):
    def packed(host):
        records = np.zeros(host.shape, [("pad", "u1"), ("x", host.dtype)])
        records["x"] = host
        return gl.give_cuda(records)["x"]

    def described(function, give):
        arguments = [give(ARGUMENTS[letter]) for letter in pattern]
        xp.random.seed(0)
        result = outcome(function, *arguments)
        if isinstance(result, Exception):
            return public_type(result)
        return re.sub(r"0x\w+", "", repr((result, arguments)))

    assert xp.random and xp.polynomial  # loading these adds their functions
    for name, function in list(FUNCTIONS.items()):
        if name not in ABOUT_MEMORY and callable(function):
            assert described(function, packed) == described(function, gl.give_cuda), name
