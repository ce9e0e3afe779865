"""Indexing with arrays and masks, and the functions that take, put and make indices."""

import random

import numpy as np
import pytest

import gpulinalg as gl
from tests.support import BACKEND, DTYPES, Batch, compare_lines, counted, outcome, sample

ZEROS = np.zeros((3, 4, 5))
SOURCES = ("a", "a", "a.T", "a[::-1, :, ::2]", "a.transpose(1, 2, 0)", "a[0]", "a[1, :, 1]")
SEEDS = range(2 if BACKEND == "simulator" else 30)


def random_item(rng, lengths):
    """Return the text of an index for the first of these axes, and how many of them it takes."""
    n, seed, library = lengths[0], rng.randrange(99), rng.choice(("np", "np", "numpy"))
    kind = rng.random()
    if kind < 0.4:
        shape = rng.choice(((2,), (2,), (2,), (1,), (3, 1), (3, 2), (0,), ()))
        values = np.random.default_rng(seed).integers(-n, n + (rng.random() < 0.1), shape).tolist()
        array = f"{library}.array({values}, {rng.choice(('i8', 'i4', 'i1'))!r})"
        return rng.choice((array, array, f"{array}.copy('F')", str(values))), 1
    if kind < 0.55:
        shape = lengths[: rng.choice((1, 1, 2, 3))] if rng.random() < 0.95 else (n + 1,)
        mask = sample(shape, "?", seed).tolist()
        return rng.choice((f"{library}.array({mask})", str(mask))), len(shape)
    if kind < 0.7:
        return rng.choice(("None", "None", "...", "...", "True", "False", "np.array(True)")), 0
    return rng.choice((":", ":", ":", "::-1", "1:", ":1", "0", "-1", "range(2)", "(1, 0)")), 1


def random_index(rng):
    source = rng.choice(SOURCES)
    lengths, items = eval(source, {"a": ZEROS}).shape, []
    while lengths and (not items or rng.random() < 0.75):
        item, taken = random_item(rng, lengths)
        items.append(item)
        lengths = lengths[taken:]
    return f"({source})[{', '.join(items)}]"


@pytest.mark.parametrize("seed", SEEDS)
def test_generated_reads(seed):
    rng = random.Random(seed)
    compare_lines("\n".join(f"a = sample((3, 4, 5)); {random_index(rng)}" for _ in range(40)))


@pytest.mark.parametrize("seed", SEEDS)
def test_generated_writes(seed):
    rng = random.Random(seed)
    with Batch() as batch:
        for _ in range(25):
            target = random_index(rng)
            values = ("= 7", "+= 1", "= [3]", "= sample(2)", f"= sample({target}.shape, 'f4', 1)")
            line = f"{target} {rng.choice((*values, values[-1], values[-1]))}"
            if isinstance(outcome(eval, target, {"np": np, "numpy": np, "a": ZEROS}), IndexError):
                line = f"{target} = 7"  # with a bad value too, either error would do

            def write(library, a, line=line):
                names = {"np": library, "numpy": np, "a": a}
                exec(line, names | {"sample": lambda *args: library.array(sample(*args))})

            batch.check(write, sample((3, 4, 5)), note=line)


def test_every_dtype_is_read_and_written():
    def shuffle(np, a):
        a[np.array([0, 2, 0])] = a[[4, 3, 1]]
        return a[np.array([True, False, True, True, False])]

    with Batch() as batch:
        for dtype in DTYPES:
            batch.check(shuffle, sample((5, 3), dtype))


def test_special_cases():
    compare_lines("""
        np.array([10, 20, 30])[np.array([0, 4])]
        a = np.zeros(2); a[np.zeros(5000, int)] = np.arange(5000); a
        a = np.zeros((2, 2)); a[1] = np.array([[[5, 6]]]); a
        a = np.zeros((7, 2)); a[sample(9000, 'i8') % 7] = sample((9000, 2)); a
        a = np.zeros((19, 19)); a[sample(900, 'i8'), sample(900, 'i1', 1)] = np.arange(900); a
        a = np.arange(6); a[a[::-1]] = a; a
        a = np.arange(6); a[[1, 2, 3]] = a[:3]; a
        a = np.arange(6); b = a[[1, 2]]; a[:] = 0; b
        a = np.arange(6); i = np.array([1, 2]); b = a[i]; i[:] = 0; b
        a = np.zeros(3); a[np.array(1)] = [3]; a
        a = sample((3, 4)); a[a > 0] = -a[a > 0]; a
        a = sample((3, 4)); a[a > 0] = [[1]]; a
        a = sample((3, 4)); a[a[:, 0] > 0] = a[0] + 1; a
        a = np.zeros(3, 'i1'); a[[0]] = 300; a
        a = np.zeros(3, int); a[[0, 1]] = 2.7; a
        a = np.zeros(3, int); a[[0, 1]] = [2.7, np.array(3.5)]; a
        a = np.zeros(3); a[[0]] = 1j; a
        a = np.zeros(3); a[[0, 1]] = range(2); a
        a = np.broadcast_to(np.zeros(3), (2, 3)); a[[0]] = 1; a
        np.broadcast_to(sample(3), (2, 3))[[0, 1], [2, 1]]
        sample(3)[np.array([1.0])]
        sample(3)[[1.0]]
        sample(3)[1.0]
        sample(3)[[0], [0]]
        sample(3)[np.array([2], 'u8')]
        sample(300)[np.array([-1], 'i1')]
        sample(3)[np.array([2, 0]).argmin()]
        sample(3)[[np.array(2), 0]]
        sample(())[True], sample(())[np.array(False)]
        a = sample(()); a[a < 9] = 3; a
        a = sample(()); a[a < 9]
        sample((0, 3))[[0]]
        sample((0, 3))[:, [1]]
        sample((0, 3))[[]]
        sample((2, 3))[..., [0], ...]
    """)


@pytest.mark.parametrize(
    "line",
    [
        "a[i] = 1",
        "a[-1 - i] = np.arange(3)",
        "a[[0, 1, 4]] += 1",
        "np.put(a, i, 1)",
        "np.add.at(a, i, 1)",
        "np.put_along_axis(a, i, 1, 0)",
        "a.flat[i] = 1",
    ],
)
def test_an_index_out_of_range_writes_nothing(line):
    a = gl.zeros_cuda(4)
    with pytest.raises(IndexError, match="out of bounds"):
        exec(line, {"np": gl.numpy, "a": a, "i": gl.give_cuda([0, 4, 1])})
    assert not a.get().any()


@pytest.mark.parametrize(
    "line",
    [
        "i[0] = 9",
        "i[...] = 9",
        "i += 9",
        "i[::2] += 9",
        "i.fill(9)",
        "i[[1]] = 9",
        "i[i > 0] = 9",
        "i[i > 0] = [9, 9, 9]",
        "i.flat[1] = 9",
        "i.view('u1')[1] = 9",
        "i.reshape(2, 2).T[1] = 9",
        "i[:] = numpy.full(4, 9)",
        "np.add(i, 9, out=i)",
        "np.add(i, 9, out=i, where=i > 1)",
        "np.add.at(i, [0], 9)",
        "np.power.at(i, [3], 2)",
        "np.put(i, 0, 9)",
        "np.putmask(i, i > 0, 9)",
        "np.copyto(i, 9)",
        "np.cumsum(i, out=i)",
        "np.sum(np.ones((9, 4), int), 0, out=i)",
        "np.matmul(np.ones((4, 9), int), np.ones(9, int), out=i)",
        "np.take(np.arange(9, 13), i, out=i)",
    ],
)
def test_a_write_forgets_the_range_of_an_index(line):
    a, i = gl.zeros_cuda(4), gl.give_cuda([0, 1, 2, 3])
    a[i].get()
    exec(line, {"np": gl.numpy, "numpy": np, "i": i})
    with pytest.raises(IndexError):
        a[i]


def test_an_index_is_checked_once():
    a, i = gl.zeros_cuda(4), gl.give_cuda([0, 1, 2, 3])
    a[i].get()
    with counted() as change:
        a[i]
    assert change.bytes_to_host == 0


def test_a_mask_that_overlaps_its_target_is_read_first():
    host = sample((3, 3), "?")
    a = gl.give_cuda(host)
    a[a.T] = False
    assert a.tolist() == (host & ~host.T).tolist()


def test_taking():
    compare_lines("""
        a = sample((3, 4)); np.take(a, [[1, -1]]), np.take(a.T, [2, 0], 1), np.take(a, 2)
        a = sample((3, 4)); np.take(a, 1, 0), np.take(a, [], 1), np.take(a[0], [True, False])
        [np.take(sample(4), [-9, -1, 7], mode=mode) for mode in ('wrap', 'clip')]
        np.take(sample(4), [4])
        np.take(sample(4), np.array([1.0]))
        np.take(sample(4), [0], mode='other')
        np.take(sample(4), [0], 1)
        np.take(sample(0), [0], mode='wrap')
        np.take(sample(()), [0, 0])
        np.take(sample(4), [0, 1], out=np.zeros(2))
        np.take(sample(4), [0, 1], out=np.zeros(3))
        a = sample((3, 4)); [np.take_along_axis(a, a.argsort(n), n) for n in (0, 1, None)]
        np.take_along_axis(sample((3, 4)), np.array([[-1, 0]]), 1)
        np.take_along_axis(sample((3, 4)), np.array([0]), 1)
        np.take_along_axis(sample((3, 4)), np.array([[4]]), 1)
        np.take_along_axis(sample(3), sample(3), 0)
        np.compress([0, 1], sample((3, 4)), 1), np.compress([1, 0, 1], sample((3, 4)))
        np.compress([0, 1, 1], sample(2))
        np.compress([[1]], sample(2))
        a = sample((3, 4)).T; np.extract(a > 0, a)
        np.choose([[0], [2]], [sample(3, 'f4'), 2, sample((2, 1), 'i1')])
        np.choose(np.array([1, 0, 1]), sample((2, 3))), np.choose(1, [3, 4])
        [np.choose([-1, 5], [1, 2.5], mode=mode) for mode in ('wrap', 'clip')]
        np.choose([-1], [1, 2])
        np.choose([0], [])
        np.choose([0, 1], [1, 2], out=np.zeros(2, int))
        a = sample(9, 'f4'); np.select([a < -1, a < 1], [a, 2], np.nan), np.select([a > 0], [1])
        np.select([True], [1])
        np.select([sample(3)], [1])
        np.select([], [])
        np.select([True], [1, 2])
        a = sample((3, 4, 2)); np.diagonal(a), np.diagonal(a, -1, 2, 1), np.diagonal(a, 9)
        np.diagonal(sample((2, 2))).flags.writeable
        np.diagonal(sample(3))
        np.diagonal(sample((2, 2)), 0, 1, -1)
    """)


def test_putting():
    compare_lines("""
        a = sample((3, 4)).T; np.put(a, [[0, -1], [5, 0]], [1, 2, 3]); a
        a = sample(4); np.put(a, [9, -6], [1, 2, 3], 'wrap'); np.put(a, 9, 7, 'clip'); a
        a = sample(()); np.put(a, 0, 1); a
        a = sample(3); np.put(a, [], 1); np.put(a, [0], []); a
        np.put(sample(0), [0], 1)
        np.put([1], 0, 1)
        a = numpy.zeros(3); np.put(a, [1], 1); a.tolist()
        a = sample((3, 4)); np.put_along_axis(a, a.argmax(1, keepdims=True), 9, 1); a
        a = sample((3, 2)); np.put_along_axis(a, np.zeros((2, 2), int), sample((2, 2)), 0); a
        a = sample((3, 2)); np.put_along_axis(a, np.array([5, 0]), [1, 2], None); a
        a = sample((3, 4)).T; np.putmask(a, a > 0, [1, 2, 3, 4, 5]); a
        a = sample(4, 'i8'); np.putmask(a, a > 0, sample(4)); a
        a = sample(4); np.putmask(a, [True], 1); a
        a = sample((3, 4)).T; np.place(a, a > 0, [1, 2, 3]); a
        a = sample(4); np.place(a, a > 9, []); a
        a = sample(4); np.place(a, a < 9, []); a
        a = sample((5, 2)); np.fill_diagonal(a, [1, 2, 3], wrap=True); a
        a = sample((5, 3)); np.fill_diagonal(a, [1, 2]); np.fill_diagonal(a[::-1], 0); a
        a = sample((2, 2, 2), 'i4'); np.fill_diagonal(a, 2.5); a
        np.fill_diagonal(sample((2, 2, 3)), 1)
        np.fill_diagonal(sample(2), 1)
    """)


def test_index_arrays():
    compare_lines("""
        np.indices((2, 3)), np.indices((2, 0), 'f4'), np.indices((2, 3), sparse=True)
        np.indices(())
        np.ix_([0, 1], np.array([True, False, True]), [], range(2))
        np.ix_([[0]])
        sample((3, 4))[np.ix_([2, 0], [1, 3])]
        np.diag_indices(3, 3), np.diag_indices_from(sample((2, 2)))
        np.diag_indices_from(sample((2, 3)))
        np.tril_indices(3), np.tril_indices(3, -1, 5), np.triu_indices(4, 1, 2), np.triu_indices(0)
        np.tril_indices_from(sample((2, 3)), 1), np.triu_indices_from(sample((3, 2)), -1)
        np.tril_indices_from(sample(2))
        np.mask_indices(3, np.triu, 1)
        np.unravel_index([[5, 23]], (2, 3, 4)), np.unravel_index([5, 23], (2, 3, 4), 'F')
        np.unravel_index(sample((3, 4)).argmax(), (3, 4)), np.unravel_index(2, 3)
        np.unravel_index(sample((3, 2), 'u1').T, (5, 3))
        np.unravel_index(0, ())
        np.unravel_index([6], (2, 3))
        np.unravel_index([-1], (2, 3))
        np.unravel_index([1.0], (2, 3))
        np.ravel_multi_index(([[0], [1]], [1, 2]), (2, 3)), np.ravel_multi_index((1, 2), (2, 3))
        np.ravel_multi_index(sample((2, 5), 'i1'), (2, 3), ('wrap', 'clip'), 'F')
        np.ravel_multi_index(([-1], [0]), (2, 3))
        np.ravel_multi_index(([0],), (2, 3))
    """)


def test_grids_and_joins():
    compare_lines("""
        np.mgrid[:3], np.mgrid[0:1:5j], np.mgrid[0:1:0.25], np.mgrid[2:3:1j], np.ogrid[1:4]
        np.mgrid[:2, 1:7:2], np.mgrid[-1:1:4j, :2], np.mgrid[:2,], np.mgrid[3:0:-1, 0:1:0.3]
        np.ogrid[:2, 1:7:2], np.ogrid[-1:1:4j, :2], np.ogrid[3:0, :2]
        np.mgrid[: np.array([1, 2]).sum(), :2]
        np.r_[1, sample(2, 'f4'), 2.5], np.r_[:3, [7, 8], 0:1:3j], np.r_[True], np.r_[1:4]
        a = sample((2, 3)); np.r_[a, a], np.r_['1', a, a], np.r_['0,2', a, a[0]], np.r_[a.sum(0), 0]
        a = sample(3); np.r_['1,2,0', a, a], np.r_['0,3,1', a, a], np.r_['0,3,-2', a, a]
        np.r_['0,2', :3, :3], np.r_['0,3,0', sample((2, 3))], np.r_['0,2,0', 1, 2]
        a = sample((2, 3)); np.c_[a, a[:, 0], :2], np.c_[1, 2], np.c_[[1, 2]]
        np.r_[1, '0']
        np.r_[sample((2, 2)), 1]
    """)


def test_flat():
    compare_lines("""
        f = sample((3, 4)).T.flat; f[5], f[-1], f[1:9:2], f[[[0, 7]]], f[...], f.copy(), len(f)
        a = sample((3, 4)); a.flat[a.ravel() > 0]
        a = sample((3, 4)); b = a.flat[:3]; b[:] = 0; a
        a = sample((3, 4)); a.flat[::5] = 1; a.T.flat[[1, 2, 7]] = [8, 9]; a.T.flat[-2] = 4; a
        a = sample((3, 4)); a.flat = [1, 2, 3, 4, 5]; a
        a = sample((3, 4)).T; a.flat[a.ravel() > 0] = [1, 2]; a
        a = sample((3, 4)); a.flat[:] += 1; a
        list(sample((2, 2)).T.flat), np.array(sample((2, 2)).T.flat)
        f = sample((2, 2)).flat; next(f); next(f); f.index, f.coords, f.base
        f = sample((2, 2)).flat; f > 0, f == 0
        sample(3).flat[3]
        sample((2, 2)).flat[0, 1]
        a = sample(3); a.flat[0] = [1, 2]; a
    """)


def test_a_scalar_result_is_cast_as_numpys_scalar_is():
    compare_lines("""
        a = sample(4, "f4"); np.putmask(a, a > 0, np.array([1.5, 2]).mean()); a
        a = sample(4, "i1"); np.putmask(a, a > 0, np.array([1, 2]).sum()); a
        a = sample(4, "f4"); np.putmask(a, a > 0, np.array(1.5)); a
        n = np.array([1.0, 1.5]).sum(); np.take(sample(4), n), np.repeat(sample(2), n)
        np.repeat(sample(2), np.array([1, 2], "u1").sum())
        np.repeat(sample(2), np.array(2.0))
        np.take(sample(4), np.array(2.0))
        np.choose(np.array([1.0]).sum(), [1, 2])
        np.random.default_rng(0).binomial(np.array([1.0, 2]).sum(), 1, 2)
    """)
