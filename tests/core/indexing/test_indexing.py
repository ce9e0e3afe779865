"""Indexing with arrays and masks."""

import random

import numpy as np
import pytest

import gpulinalg as gl
from tests.support import (
    BACKEND,
    DTYPES,
    Batch,
    assert_same,
    compare_lines,
    counted,
    outcome,
    sample,
)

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
    compare_lines(
        "\n".join(f"a = sample((3, 4, 5)); {random_index(rng)}" for _ in range(40)),
        may_raise=IndexError,
    )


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

            batch.check(write, sample((3, 4, 5)), note=line, may_raise=(IndexError, ValueError))


def test_every_dtype_is_read_and_written():
    def shuffle(np, a):
        a[np.array([0, 2, 0])] = a[[4, 3, 1]]
        return a[np.array([True, False, True, True, False])]

    with Batch() as batch:
        for dtype in DTYPES:
            batch.check(shuffle, sample((5, 3), dtype))


def test_special_cases():
    compare_lines("""
        np.array([10, 20, 30])[np.array([0, 4])]  # raises IndexError
        a = np.zeros(2); a[np.zeros(5000, int)] = np.arange(5000); a
        a = np.zeros((2, 2)); a[1] = np.array([[[5, 6]]]); a
        a = np.zeros((7, 2)); a[sample(9000, 'i8') % 7] = sample((9000, 2)); a
        a = np.zeros((19, 19)); a[sample(900, 'i8'), sample(900, 'i1', 1)] = np.arange(900); a
        a = np.arange(6); a[a[::-1]] = a; a
        a = np.arange(6); a[[1, 2, 3]] = a[:3]; a
        a = np.arange(6); b = a[[1, 2]]; a[:] = 0; b
        a = np.arange(6); i = np.array([1, 2]); b = a[i]; i[:] = 0; b
        a = np.zeros(3); a[np.array(1)] = [3]; a  # raises ValueError
        a = sample((3, 4)); a[a > 0] = -a[a > 0]; a
        a = sample((3, 4)); a[a > 0] = [[1]]; a  # raises TypeError
        a = sample((3, 4)); a[a[:, 0] > 0] = a[0] + 1; a
        a = np.zeros(3, 'i1'); a[[0]] = 300; a  # raises OverflowError
        a = np.zeros(3, int); a[[0, 1]] = 2.7; a
        a = np.zeros(3, int); a[[0, 1]] = [2.7, np.array(3.5)]; a
        a = np.zeros(3); a[[0]] = 1j; a  # raises TypeError
        a = np.zeros(3); a[[0, 1]] = range(2); a
        a = np.broadcast_to(np.zeros(3), (2, 3)); a[[0]] = 1; a  # raises ValueError
        np.broadcast_to(sample(3), (2, 3))[[0, 1], [2, 1]]
        sample(3)[np.array([1.0])]  # raises IndexError
        sample(3)[[1.0]]  # raises IndexError
        sample(3)[1.0]  # raises IndexError
        sample(3)[[0], [0]]  # raises IndexError
        sample(3)[np.array([2], 'u8')]
        sample(300)[np.array([-1], 'i1')]
        sample(3)[np.array([2, 0]).argmin()]
        sample(3)[[np.array(2), 0]]
        sample(())[True], sample(())[np.array(False)]
        a = sample(()); a[a < 9] = 3; a
        a = sample(()); a[a < 9]
        sample((0, 3))[[0]]  # raises IndexError
        sample((0, 3))[:, [1]]
        sample((0, 3))[[]]
        sample((2, 3))[..., [0], ...]  # raises IndexError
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


def test_a_cheap_index_is_checked_once_and_never_stored():
    host = np.arange(1 << 16) % 7
    a, i = gl.give_cuda(np.arange(9, dtype="u1")), gl.give_cuda(host)
    before, shifted = gl.stats().bytes_in_use, i - 2
    picked = a[shifted]
    assert gl.stats().bytes_in_use < before + i.nbytes
    with counted() as change:
        a[shifted]
    assert change.bytes_to_host == 0
    with pytest.raises(IndexError, match="index 9 is out of bounds"):
        a[i + 3]
    i += 99
    shifted += 5
    with pytest.raises(IndexError, match="index 9 is out of bounds"):
        a[shifted]
    assert picked.tolist() == ((host - 2) % 9).tolist()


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


def test_a_scalar_result_is_cast_as_numpys_scalar_is():
    compare_lines("""
        a = sample(4, "f4"); np.putmask(a, a > 0, np.array([1.5, 2]).mean()); a
        a = sample(4, "i1"); np.putmask(a, a > 0, np.array([1, 2]).sum()); a
        a = sample(4, "f4"); np.putmask(a, a > 0, np.array(1.5)); a  # raises TypeError
        n = np.array([1.0, 1.5]).sum(); np.take(sample(4), n), np.repeat(sample(2), n)
        np.repeat(sample(2), np.array([1, 2], "u1").sum())
        np.repeat(sample(2), np.array(2.0))  # raises TypeError
        np.take(sample(4), np.array(2.0))  # raises TypeError
        np.choose(np.array([1.0]).sum(), [1, 2])  # raises TypeError
        np.random.default_rng(0).binomial(np.array([1.0, 2]).sum(), 1, 2)
    """)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(
    "key",
    [
        "i, 0",
        "1, i",
        "1:, i, -1",
        "1, :, i",
        "i, ::2, i",
        "..., i",
        "..., 2, i",
        "[3, -1, 0], 1",
        "[1, 1, 2], [0, 0, 3]",
        ":, [0, -4], 2",
        "i[0], i, 2",
        "i[:, None], i",
        "3:3, i",
    ],
)
def test_the_same_index_reads_and_writes_alike_in_every_round_of_a_loop(key, order):
    def rounds(xp):
        a, i = xp.array(sample((5, 4, 6)), order=order), xp.array([2, -1, 2, 0])
        index, results = eval(f"np.s_[{key}]", {"np": np, "i": i}), []
        for step in range(4):
            results.append(a[index])
            a[index] = xp.arange(results[-1].size).reshape(results[-1].shape) + step
            if step == 2:
                i[1] = 0
        return [*results, a]

    for ours, theirs in zip(rounds(gl.numpy), rounds(np), strict=True):
        assert_same(ours, theirs)


def test_a_listed_index_is_uploaded_once_and_checked_against_each_axis():
    long, short = gl.arange_cuda(9), gl.arange_cuda(7)
    assert long[[8, -1, 1]].tolist() == [8, 8, 1]
    with counted() as change:
        again = long[[8, -1, 1]]
    assert change.bytes_to_device == 0 and again.tolist() == [8, 8, 1]
    assert short[[6, -1, 1]].tolist() == [6, 6, 1]
    with pytest.raises(IndexError, match="index 8 is out of bounds for axis 0 with size 7"):
        short[[8, -1, 1]]
