"""The functions that take, put and make indices, and ``flat``."""

from tests.support import compare_lines


def test_taking():
    compare_lines("""
        a = sample((3, 4)); np.take(a, [[1, -1]]), np.take(a.T, [2, 0], 1), np.take(a, 2)
        a = sample((3, 4)); np.take(a, 1, 0), np.take(a, [], 1), np.take(a[0], [True, False])
        [np.take(sample(4), [-9, -1, 7], mode=mode) for mode in ('wrap', 'clip')]
        np.take(sample(4), [4])  # raises IndexError
        np.take(sample(4), np.array([1.0]))  # raises TypeError
        np.take(sample(4), [0], mode='other')  # raises ValueError
        np.take(sample(4), [0], 1)  # raises AxisError
        np.take(sample(0), [0], mode='wrap')  # raises IndexError
        np.take(sample(()), [0, 0])
        np.take(sample(4), [0, 1], out=np.zeros(2))
        np.take(sample(4), [0, 1], out=np.zeros(3))  # raises ValueError
        a = sample((3, 4)); [np.take_along_axis(a, a.argsort(n), n) for n in (0, 1, None)]
        np.take_along_axis(sample((3, 4)), np.array([[-1, 0]]), 1)
        np.take_along_axis(sample((3, 4)), np.array([0]), 1)  # raises ValueError
        np.take_along_axis(sample((3, 4)), np.array([[4]]), 1)  # raises IndexError
        np.take_along_axis(sample(3), sample(3), 0)  # raises IndexError
        np.compress([0, 1], sample((3, 4)), 1), np.compress([1, 0, 1], sample((3, 4)))
        np.compress([0, 1, 1], sample(2))  # raises IndexError
        np.compress([[1]], sample(2))  # raises ValueError
        a = sample((3, 4)).T; np.extract(a > 0, a)
        np.choose([[0], [2]], [sample(3, 'f4'), 2, sample((2, 1), 'i1')])
        np.choose(np.array([1, 0, 1]), sample((2, 3))), np.choose(1, [3, 4])
        [np.choose([-1, 5], [1, 2.5], mode=mode) for mode in ('wrap', 'clip')]
        np.choose([-1], [1, 2])  # raises ValueError
        np.choose([0], [])  # raises ValueError
        np.choose([0, 1], [1, 2], out=np.zeros(2, int))
        a = sample(9, 'f4'); np.select([a < -1, a < 1], [a, 2], np.nan), np.select([a > 0], [1])
        np.select([True], [1])
        np.select([sample(3)], [1])  # raises TypeError
        np.select([], [])  # raises ValueError
        np.select([True], [1, 2])  # raises ValueError
        a = sample((3, 4, 2)); np.diagonal(a), np.diagonal(a, -1, 2, 1), np.diagonal(a, 9)
        np.diagonal(sample((2, 2))).flags.writeable
        np.diagonal(sample(3))  # raises ValueError
        np.diagonal(sample((2, 2)), 0, 1, -1)  # raises ValueError
    """)


def test_putting():
    compare_lines("""
        a = sample((3, 4)).T; np.put(a, [[0, -1], [5, 0]], [1, 2, 3]); a
        a = sample(4); np.put(a, [9, -6], [1, 2, 3], 'wrap'); np.put(a, 9, 7, 'clip'); a
        a = sample(()); np.put(a, 0, 1); a
        a = sample(3); np.put(a, [], 1); np.put(a, [0], []); a
        np.put(sample(0), [0], 1)  # raises IndexError
        np.put([1], 0, 1)  # raises TypeError
        a = numpy.zeros(3); np.put(a, [1], 1); a.tolist()
        a = sample((3, 4)); np.put_along_axis(a, a.argmax(1, keepdims=True), 9, 1); a
        a = sample((3, 2)); np.put_along_axis(a, np.zeros((2, 2), int), sample((2, 2)), 0); a
        a = sample((3, 2)); np.put_along_axis(a, np.array([5, 0]), [1, 2], None); a
        a = sample((3, 4)).T; np.putmask(a, a > 0, [1, 2, 3, 4, 5]); a
        a = sample(4, 'i8'); np.putmask(a, a > 0, sample(4)); a  # raises TypeError
        a = sample(4); np.putmask(a, [True], 1); a  # raises ValueError
        a = sample((3, 4)).T; np.place(a, a > 0, [1, 2, 3]); a
        a = sample(4); np.place(a, a > 9, []); a
        a = sample(4); np.place(a, a < 9, []); a  # raises ValueError
        a = sample((5, 2)); np.fill_diagonal(a, [1, 2, 3], wrap=True); a
        a = sample((5, 3)); np.fill_diagonal(a, [1, 2]); np.fill_diagonal(a[::-1], 0); a
        a = sample((2, 2, 2), 'i4'); np.fill_diagonal(a, 2.5); a
        np.fill_diagonal(sample((2, 2, 3)), 1)  # raises ValueError
        np.fill_diagonal(sample(2), 1)  # raises ValueError
    """)


def test_index_arrays():
    compare_lines("""
        np.indices((2, 3)), np.indices((2, 0), 'f4'), np.indices((2, 3), sparse=True)
        np.indices(())
        np.ix_([0, 1], np.array([True, False, True]), [], range(2))
        np.ix_([[0]])  # raises ValueError
        sample((3, 4))[np.ix_([2, 0], [1, 3])]
        np.diag_indices(3, 3), np.diag_indices_from(sample((2, 2)))
        np.diag_indices_from(sample((2, 3)))  # raises ValueError
        np.tril_indices(3), np.tril_indices(3, -1, 5), np.triu_indices(4, 1, 2), np.triu_indices(0)
        np.tril_indices_from(sample((2, 3)), 1), np.triu_indices_from(sample((3, 2)), -1)
        np.tril_indices_from(sample(2))  # raises ValueError
        np.mask_indices(3, np.triu, 1)
        np.unravel_index([[5, 23]], (2, 3, 4)), np.unravel_index([5, 23], (2, 3, 4), 'F')
        np.unravel_index(sample((3, 4)).argmax(), (3, 4)), np.unravel_index(2, 3)
        np.unravel_index(sample((3, 2), 'u1').T, (5, 3))
        np.unravel_index(0, ())
        np.unravel_index([6], (2, 3))  # raises ValueError
        np.unravel_index([-1], (2, 3))  # raises ValueError
        np.unravel_index([1.0], (2, 3))  # raises TypeError
        np.ravel_multi_index(([[0], [1]], [1, 2]), (2, 3)), np.ravel_multi_index((1, 2), (2, 3))
        np.ravel_multi_index(sample((2, 5), 'i1'), (2, 3), ('wrap', 'clip'), 'F')
        np.ravel_multi_index(([-1], [0]), (2, 3))  # raises ValueError
        np.ravel_multi_index(([0],), (2, 3))  # raises ValueError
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
        np.r_[1, '0']  # raises ValueError
        np.r_[sample((2, 2)), 1]  # raises ValueError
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
        sample(3).flat[3]  # raises IndexError
        sample((2, 2)).flat[0, 1]  # raises IndexError
        a = sample(3); a.flat[0] = [1, 2]; a  # raises ValueError
    """)
