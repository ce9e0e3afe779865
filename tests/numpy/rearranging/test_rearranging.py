"""Repeating, editing and padding."""

import pytest

import gpulinalg.numpy as gnp
from tests.support import (
    compare_lines,
)


def test_tile_repeat_roll_and_resize():
    compare_lines("""
        [np.tile(sample((3, 2)).T, reps) for reps in (2, (2, 1), (2, 1, 3), 0, 1, (1, 1, 1), ())]
        np.tile(5, 3), np.tile(sample(0), 2), np.tile(sample(2), np.array([2, 2]))
        np.tile([1], -1)  # raises ValueError
        np.tile([1], 1.5)  # raises TypeError
        [np.repeat(sample((3, 2)).T, 2, axis) for axis in (None, 0, -1)]
        np.repeat(sample((2, 3)), [0, 3, 1], 1), np.repeat(sample(4), np.array([2, 0, 1, 0], "i1"))
        np.repeat(3, 2), np.repeat(3, 2, 0), np.repeat([1, 2], [3]), np.repeat([1, 2], 0)
        np.repeat(sample(0), []), np.repeat(sample((0, 2)), [1, 2], 1), np.repeat([1, 2], [True, False])
        np.repeat([1, 2], [1, 2, 3])  # raises ValueError
        np.repeat([1, 2], np.array([1, -1]))  # raises ValueError
        np.repeat([1, 2], np.array([1.0, 2.0]))  # raises TypeError
        np.repeat([1, 2], [[1, 2]])  # raises ValueError
        np.repeat([1, 2, 3], [2**62, 2**62, 1])  # raises ValueError
        np.repeat([1, 2], 2, 1)  # raises AxisError
        [np.roll(sample(5), shift) for shift in (0, 2, -1, 5, 12, 2**70, (1, 2), np.array(3))]
        [np.roll(sample((4, 3)).T, 1, axis) for axis in (None, 0, -1, (0, 1), (1, 1))]
        np.roll(sample((3, 4, 5))[::-1, 1:, ::2], (1, -1), (2, 0)), np.roll(sample((3, 4)) + 1, 1, (0, 1))
        np.roll(sample((0, 2)), 1, (0, 1)), np.roll(sample(()), 1)
        a = sample((3, 4)); a[1] = np.roll(a[1], 1); a[...] = np.roll(a, 1, 0); a
        np.roll([1], 1, 1)  # raises AxisError
        np.roll([1], [[1]], 0)  # raises ValueError
        np.roll(sample((2, 2)), (1, 2, 3), (0, 1))  # raises ValueError
        [np.resize(sample((3, 2)).T, shape) for shape in (4, (2, 7), (), (0, 2), 12)]
        np.resize(sample(0), 3)
        np.resize([1], -1)  # raises ValueError
    """)


def test_insert_and_delete():
    compare_lines("""
        [np.insert(sample(4), at, 9) for at in (0, -1, 4, [1], [3, 1, 1, -4], [], slice(0, 4, 2))]
        np.insert(sample(4), 1, [7, 8]), np.insert(sample(4), np.array([3, 1, 1]), [7, 8, 9])
        [np.insert(sample((3, 2)).T, at, [7, 8], 1) for at in (1, [1], [0, 3])]
        np.insert(sample((2, 3)), 1, 5.5), np.insert(sample(3, "i4"), 1, 5.5), np.insert([], 0, 1)
        np.insert(sample(3), np.array([True, False, True]), 9)
        np.insert(sample(3), 4, 9)  # raises IndexError
        np.insert(sample(3), [0, 9], 9)  # raises IndexError
        np.insert(sample(3), [[0]], 9)  # raises ValueError
        np.insert(sample(3), 1.0, 9)  # raises TypeError
        np.insert(sample(3), [0, 1], [1, 2, 3])  # raises ValueError
        np.insert(sample((2, 3)), 0, [1, 2], 0)  # raises ValueError
        [np.delete(sample(6), at) for at in (0, -1, [], [4, 1, 1, -1], [[0], [2]], range(6))]
        [np.delete(sample(9), slice(*s)) for s in [(2, 5), (1, 8, 3), (7, 0, -2), (5, 2), (0, 9)]]
        np.delete(sample((3, 2)).T, 1, 1), np.delete(sample((3, 2)), np.array([0, -3]), 0)
        a = sample(6); np.delete(a, a > 0), np.delete(a, [True, False] * 3), np.delete(a, a.argmax())
        np.delete(sample(3), 3)  # raises IndexError
        np.delete(sample(3), np.array([0, -4]))  # raises IndexError
        np.delete(sample(3), [True])  # raises ValueError
        np.delete(sample(3), [1.0, 2.0])  # raises IndexError
        np.delete(sample(3), 0, 1)  # raises AxisError
    """)


def test_trim_zeros():
    compare_lines("""
        [np.trim_zeros(np.array([0, -0.0, np.nan, 0, 2, 0]), trim) for trim in ("fb", "F", "b")]
        [np.trim_zeros(np.zeros(n), trim) for n in (0, 3) for trim in ("fb", "f", "b")]
        [np.trim_zeros(np.diag([0, 1, 2, 0])[:, 1:], axis=axis) for axis in (None, 0, -1, (), (0, 1))]
        np.trim_zeros(np.zeros((2, 3))), np.trim_zeros([0, 1, 0]), np.trim_zeros(sample(()))
        np.trim_zeros([1], "x")  # raises ValueError
    """)


@pytest.mark.parametrize("mode", ["edge", "wrap", "reflect", "symmetric", "maximum", "minimum"])
def test_pad_with_the_arrays_own_values(mode):
    compare_lines(f"""
        [np.pad(sample(n), width, "{mode}") for n in (1, 2, 5) for width in (0, (1, 4), (13, 5))]
        np.pad(sample((3, 2), "i4").T, ((1, 2), (4, 0)), "{mode}")
        np.pad(sample((0, 2)), ((0, 0), (1, 1)), "{mode}")
        np.pad(sample((0, 2)), 1, "{mode}")  # raises ValueError
    """)


def test_pad_with_constants():
    compare_lines("""
        [np.pad(sample((2, 3)), width) for width in (1, (1, 2), [[1], [2]], [(0, 1)], np.array(2))]
        np.pad(sample((2, 3), "i4"), 1, constant_values=((1.5, 2), (3, 4)))
        a = sample(3); np.pad(a, 1, constant_values=np.nan), np.pad(a, 1, constant_values=a.min())
        np.pad(sample((2, 3)), {-1: (1, 2)}), np.pad(sample((2, 3)), {0: 1})
        np.pad(sample(0), 2), np.pad(sample(()), 2), np.pad([True], 1)
        np.pad(sample((2, 3)), 2, "empty")[2:-2, 2:-2]
        np.pad([1], -1)  # raises ValueError
        np.pad([1], 1.0)  # raises TypeError
        np.pad([1], (1, 2, 3))  # raises ValueError
        np.pad([1], 1, "nearest")  # raises ValueError
        np.pad([1], 1, "edge", constant_values=1)  # raises ValueError
        np.pad([1], 1, constant_values=np.nan)  # raises ValueError
        np.pad([1], 1, constant_values=(1, 2, 3))  # raises ValueError
    """)


def test_pad_with_computed_values():
    compare_lines("""
        [np.pad(sample(n), (17, 2), "reflect", reflect_type="odd") for n in (1, 2, 4)]
        [np.pad(sample(n), (2, 17), "symmetric", reflect_type="odd") for n in (1, 2, 4)]
        np.pad(sample((2, 3), "i4"), 2, "reflect", reflect_type="odd")
        np.pad(sample((2, 3)), ((2, 0), (1, 3)), "linear_ramp", end_values=(5, -1))
        np.pad(sample(3, "i4"), 4, "linear_ramp")
        np.pad(sample((4, 3), "i4"), 1, "mean"), np.pad(sample(5), 2, "mean", stat_length=(2, 1))
        np.pad(sample((4, 3), "i4"), 1, "median"), np.pad(sample(5), 2, "median", stat_length=3)
        np.pad(sample(5), 1, "maximum", stat_length=(2, 9)), np.pad([1, np.nan], 1, "minimum")
        np.pad(sample(3), 1, "mean", stat_length=0)
        np.pad(sample(3), 1, "maximum", stat_length=0)  # raises ValueError
        np.pad(sample(3), 1, "mean", stat_length=-1)  # raises ValueError
        np.pad(sample((2, 2)), 1, lambda line, w, axis, kw: line[: w[0]].fill(kw["n"] + axis), n=7)
    """)


def test_pad_refuses_an_unknown_reflection():
    with pytest.raises(ValueError, match="reflect_type"):
        gnp.pad([1, 2], 1, "reflect", reflect_type="Odd")
