"""Filled arrays and ranges."""

from tests.support import compare_lines


def test_creation():
    compare_lines(
        """
        np.zeros(3), np.ones((2, 3), 'i1', 'F'), np.empty((0, 2)), np.zeros(()), np.ones([2], complex)
        np.full((2, 3), 7), np.full(2, 1.5, int), np.full((2, 2), [1, 2.5]), np.full(2, np.array(True))
        a = sample((2, 3, 4), 'i2').transpose(2, 0, 1); np.zeros_like(a), np.ones_like(a, 'f4', 'C')
        a = sample((2, 3)).T; np.full_like(a, 2, shape=(4, 2)), np.zeros_like(a, shape=5), np.empty_like(a).strides
        np.ones_like([1, 2]), np.zeros_like(2.5)
        np.arange(5), np.arange(2, 9, 3), np.arange(9, 2, -2), np.arange(5, 2), np.arange(stop=3)
        np.arange(0.1, 7, 0.3), np.arange(1, 2, 0.01, 'f4'), np.arange(0.5, 9, 1.5, int), np.arange(9, dtype='f2')
        np.arange(250, 260, dtype='u1'), np.arange(2**62, 2**62 + 5), np.arange(4, dtype=complex), np.arange(2, dtype=bool)
        np.arange(np.array([2, 5]).sum()), np.arange(numpy.float32(4)), np.arange(-0.0, 4)
        np.arange(0, 5, 0)  # raises ZeroDivisionError
        np.arange(numpy.nan)  # raises ValueError
        np.arange(3, dtype=bool)  # raises TypeError
        np.linspace(0, 1), np.linspace(2, -3.3, 7, False), np.linspace(0, 9, 5, dtype=int), np.linspace(1, 2, 1)
        np.linspace(0, 1, 0), np.linspace(0, 1, 4, retstep=True), np.linspace(0, 1j, 3), np.linspace(0, 5e-324, 4)
        np.linspace([0, 1], [[5], [7]], 4, axis=1), np.linspace(np.zeros(2, 'f4'), 1, 3)
        np.linspace(0, 1, -1)  # raises ValueError
        np.linspace(0, 1, 2.5)  # raises TypeError
        np.eye(3), np.eye(2, 4, 1, int), np.eye(4, 2, -1, order='F'), np.eye(2, k=5), np.identity(2, bool), np.eye(0)
        v = sample(3, 'i2'); np.diag(v), np.diag(v, 2), np.diag(v[::-1], -1)
        a = sample((3, 5)); np.diag(a), np.diag(a, 3), np.diag(a.T, -1), np.diag(a, -7)
        a = sample((3, 3)); d = np.diag(a); a += 1; d
        np.diag(sample((3, 3)))[0] = 1; 0  # raises ValueError
        np.diag(sample((2, 2, 2)))  # raises ValueError
        np.zeros(-1)  # raises ValueError
        np.zeros(2.5)  # raises TypeError
        np.zeros(2, order='K')  # raises ValueError
        np.zeros(2, 'no such dtype')  # raises TypeError
        np.zeros((2**40, 2**40))  # raises ValueError
        np.ones(2**50)  # raises MemoryError
        np.full(2, 300, 'u1')  # raises OverflowError
        np.full(2, [1, 2, 3])  # raises ValueError
        """
    )
