"""``x[m]`` before its length is known, and indices that are known to be in range."""

import numpy as np
import pytest

import gpulinalg as gl
from tests.support import compare_lines

START = (
    "x = np.array([1., -2, 3, -4, 5, 6]); i = np.array([2, -1, 3, 0, -7, 1]); m = x > 0; "
    "A = np.arange(18.).reshape(6, 3); a = b = c = x; "
)
CASES = {
    "a later write": """
        a = x[m]; x[0] = 0
        a = x[m]; x[::2] += 100; b = a.mean()
        a = x[m]; m[1] = True
        a = x[m]; m[0] = False; b = x[m]
        a = A[m]; A[2] = 0
        a = A.T[:, m] * 2; m[1:] = True; A[1:] = 0
        a = x[m]; b = a * 2; a += 1; a[0] = 7
    """,
    "another length": """
        x[m] = x[~m]  # raises ValueError
        a = x[m] + x[~m]  # raises ValueError
        a = x[m]; m[1] = True; x[m] = a  # raises ValueError
        a = x[m] + x  # raises ValueError
        a = x[m] + x[:4]
        x[m] = x[:3]  # raises ValueError
        x[m] = x[m[::-1]]
        x[m] = x[x == 1]
        x[x > 9] = x[x > 9].max()  # raises ValueError
        A[x > 9] = A[:, None][x > 9] + A[x > 9]
    """,
    "elements that were not chosen": """
        a = 2 ** i[i >= 0]
        a = 2 ** i[m]  # raises ValueError
        a = x[i[i >= 0]]
        a = x[i[m]]  # raises IndexError
        x[1] = numpy.nan; a = x[m].sum(); b = x[m].prod(); c = x[m].astype(int)
        a = np.array([numpy.inf + 0j, 1])[m[:2]].prod()
    """,
    "a length or a reduction, with nothing picked out": """
        a = A[m]; n = len(a); m[0] = False; A[2] = 0; b = a.mean(axis=0) * n; c = a.sum(0)
        a = A[m].mean(); b = A[m].mean(axis=1); c = A[m].prod(0)
        a = A[A > 4].mean(0); b = A.T[:, m].mean(); c = A.T[:, m].mean(0) * len(A.T[:, m])
        a = i[m].mean(dtype='f4'); b = A.astype('f2')[m].mean(0); c = A[m].mean(0, keepdims=True)
        B = A.reshape(3, 2, 3); a = B[m.reshape(3, 2)].mean(0); b = B[m[:3]].mean(0); c = B.T[m[:3]].sum(0)
        a = x[x > 9].mean(); b = A[x > 9].mean(0); c = A[:0][m[:0]].mean(0); x[0] = len(x[:0][m[:0]])
        x[1] = numpy.inf; a = x[m].mean(); b = (A[m] > 0).all(0); c = A[m].mean(0, out=np.zeros(3))
        a = x[m].mean(1)  # raises AxisError
    """,
    "an index whose range was known": """
        j = np.arange(6); j[2] = 6; a = x[j]  # raises IndexError
        j = np.arange(6); a = x[j]; j += 1; b = x[j]  # raises IndexError
        a = x[np.arange(6) + 1]  # raises IndexError
        a = x[(np.arange(6) * 100).astype('i1') // 8]  # raises IndexError
        a = x[:3][np.argmax(x)]  # raises IndexError
        j = np.argsort(x); j[0] = j[1]; x[j] = A[:, 0]
    """,
    "one element at a place on the device": """
        i[np.argmax(x)] = numpy.float64('nan')  # raises ValueError
        u = i.astype('i1'); u[np.argmax(x)] = numpy.int64(300)  # raises OverflowError
        x[np.argmax(x)] = x[np.argmin(x)]
    """,
}


@pytest.mark.parametrize("name", CASES)
def test_masks_and_indices_behave_as_in_numpy(name):
    for line in CASES[name].strip().splitlines():
        code, mark, comment = line.strip().partition("  #")
        compare_lines(f"{START}{code}; a, b, c, x, i, m, A{mark}{comment}")


def test_the_mean_of_nothing_warns_on_its_line():
    x = gl.ones_cuda((5, 3))
    with pytest.warns(RuntimeWarning, match="Mean of empty slice"):
        x[x[:, 0] > 1].mean(axis=0)


@pytest.mark.parametrize("size", [32, 33, 95, 4100])
@pytest.mark.parametrize("share", [0, 0.3, 1])
def test_a_large_mask_is_packed_into_bits(size, share, monkeypatch, gpu_routes):
    monkeypatch.setattr("gpulinalg._core.indexing.scatter._PACKED_SIZE", 32)
    host = np.random.default_rng(size).random((size, 2))
    x = gl.give_cuda(host)
    assert (
        gl.flatnonzero_cuda(x[:, 0] < share).tolist() == np.flatnonzero(host[:, 0] < share).tolist()
    )
    mask = share > x.T
    for _ in range(3):
        assert np.array_equal(x.T[mask].get(), host.T[share > host.T])


@pytest.mark.parametrize("index", ["[3, 0, 2]", "[1, 3, 1]", "[1, -3, 0]"])
def test_the_last_write_wins_each_time_that_an_index_is_used(index):
    compare_lines(
        f"x = np.zeros(4); i = np.array({index}); v = np.arange(3.); "
        + "x[i] = v; v += 3; " * 3
        + "a = x.copy(); i[0] = i[2]; x[i] = v; b = x.copy(); x[i] = -v; (a, b, x)"
    )
