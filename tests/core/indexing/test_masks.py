"""``x[m]`` before its length is known, and indices that are known to be in range."""

import pytest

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
