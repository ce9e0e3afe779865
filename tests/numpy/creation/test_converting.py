"""Copying into arrays, and converting them."""

from tests.support import (
    compare_lines,
)


def test_copyto_and_conversions():
    compare_lines("""
        a = sample((2, 3)); np.copyto(a, [1, 2, 3]), a
        a = sample((2, 3)); np.copyto(a.T, -1, where=a.T > 0); a
        a = sample(6); np.copyto(a[1:], a[:-1], where=[True, True, False, True, True]); a
        a = sample(3, "u1"); np.copyto(a, 200); a
        a = sample(3, "i4"); np.copyto(a, sample((1, 1, 3)), "unsafe"); a
        a = numpy.zeros(3); np.copyto(a, sample(3), where=sample(3) > 0); a.tolist()
        np.copyto(sample(3, "u1"), 300)  # raises OverflowError
        np.copyto(sample(3, "i4"), 1.5)  # raises TypeError
        np.copyto(sample(3, "f4"), sample(3), casting="safe")  # raises TypeError
        np.copyto(sample(3), sample((2, 3)))  # raises ValueError
        np.copyto(sample(3), 1, where=sample(3))  # raises TypeError
        np.copyto(sample(3), 1, where=[True, False])  # raises ValueError
        np.copyto([1], 1)  # raises TypeError
        np.copyto(np.broadcast_to(1.0, 3), 1)  # raises ValueError
        a = sample((2, 3)); np.asanyarray(a) is a, np.asanyarray(a, "f4", "F")
        np.asarray_chkfinite([1, 2]), np.asarray_chkfinite(sample((2, 3)), order="F")
        np.asarray_chkfinite([1, np.inf])  # raises ValueError
        np.asarray_chkfinite([complex(0, np.nan)])  # raises ValueError
        a = sample((2, 3)); [np.require(a.T, None, r).flags.owndata for r in (None, "C", "F", "O", "AWE")]
        np.require(np.broadcast_to(1.0, 3), "f4", ["writeable", "C_CONTIGUOUS"])
        np.require([1], requirements="CF")  # raises ValueError
        np.require([1], requirements="Q")  # raises KeyError
        a = sample(3); np.astype(a, "i4"), np.astype(a, float, copy=False) is a, np.astype(a[0], "f4")
        np.astype([1], float)  # raises TypeError
    """)
