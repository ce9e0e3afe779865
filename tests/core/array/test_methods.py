"""The methods and attributes that an Array shares with an ndarray."""

import numpy as np

import gpulinalg as gl
from tests.support import compare_lines

RECORDS = "r = np.array(numpy.array([(1, 2, (3, 4)), (5, 6, (7, 8))], 'i4, f4, 2f4'))"


def test_methods():
    compare_lines("""
        a = sample((3, 4), 'i4'); a.all(), a.any(0), a.argmax(1), a.argmin(), a.max(0), a.min()
        a = sample((3, 4), 'i4'); a.sum(0), a.prod(1), a.cumsum(), a.cumprod(0), a.trace(1), a.dot(a.T)
        a = np.array([1, 3]); a.mean(), a.std(), a.var(ddof=1), a.clip(2), a.clip(max=2), a.round(-1)
        a = sample((3, 4)); a.argsort(0), a.argpartition(1)[:, 1], a.nonzero(), a.diagonal(1)
        a = sample((3, 4)); a.take([1], 1), a.compress([0, 1], 0), a.repeat(2, 0), a.swapaxes(0, 1)
        np.array([1, 0]).choose([[1, 2], [3, 4]]), np.arange(4).searchsorted(2, side='right')
        a = sample((3, 4)); a.put([1], 5); a.T.sort(); a[0].fill(2); a
        a = sample(9); a.partition(3); a[3]
        sample(3).sort(None)  # raises TypeError
        np.broadcast_to(sample(3), (2, 3)).sort()  # raises ValueError
        a = sample((3, 1, 4)).T; a.squeeze(), a.mT, a.transpose(1, 0, 2), a.reshape(2, 6), a.ravel()
        a = sample((3, 4)).T; [a.flatten(order) for order in 'CFAK'], a.copy(), a.astype('f4')
        a = sample(3); a.flatten()[:] = 0; a
        a = sample(3, 'c8'); a.conj(), a.conjugate(), a.real, a.imag, sample(3, '?').conj()
        a = sample(3, 'c8'); a.real = 1; a.imag = [1, 2, 3]; a
        a = sample((3, 4)).T; a.shape, a.strides, a.ndim, a.size, a.itemsize, a.nbytes, a.dtype
        a = sample((3, 4)); a.base is None, a[1:].T.base is a, a.to_device(a.device) is a
        a = sample((3, 4)).T; a.item(5), a.item(1, 2), a.tolist(), a.tobytes(), a.tobytes('F')
        a = sample((2, 2)); list(a), len(a), a[0, 0] in a, 9 in a
        import copy, pickle; a = sample((3, 4)).T; copy.deepcopy(a), pickle.loads(pickle.dumps(a))
    """)


def test_tofile(tmp_path):
    gl.give_cuda([1.0, 2.0]).tofile(tmp_path / "a")
    assert np.fromfile(tmp_path / "a").tolist() == [1, 2]


def test_scalars():
    compare_lines("""
        x = np.array([1.25, 1.5]).sum(); round(x), round(x, 1), f'{x:.1f} {x}', int(x), complex(x)
        import math; x = np.array([2.25]).sum(); math.sqrt(x), math.floor(x), math.trunc(x)
        n = np.arange(3).sum(); list(range(n)), {3: 'a'}[n], [0, 1, 2, 3][n], round(n), n.is_integer()
        x = np.ones(2).sum(); x.is_integer(), x.flatten(), x.view('i8'), x.conj(), x.squeeze()
        hash(sample(()))  # raises TypeError
        round(sample(2))  # raises TypeError
        range(np.ones(2).sum())  # raises TypeError
        bool(sample(2))  # raises ValueError
        float(sample(2))  # raises TypeError
    """)


def test_view():
    compare_lines("""
        a = sample((3, 4)); a.view(), a.view('u8'), a.view('i2'), a.view(complex), a.T.view(int)
        a = sample((3, 4), 'c8'); a.view('f4'), a[::2, 1:].view('u1'), a[:0].view('f4')
        a = sample(4); a.view('u8')[:] &= 2**63 - 1; a
        a = sample(4); b = a + 1; c = b.view('i8') + 1; b.view('u1')[:8] = 0; b, c
        a = sample(4, '?'); a.view('u1') + 1, a.view(np.ndarray), a.view().base is a
        a = sample(4); a.view(a.dtype), a.view(np.dtype('i8')), a.view(dtype=np.int32)
        sample((3, 4)).T.view('f4')  # raises ValueError
        sample(3).view(complex)  # raises ValueError
        sample(()).view('f4')  # raises ValueError
        sample(()).view('i8')
    """)


def test_fields():
    compare_lines(f"""
        {RECORDS}; r['f0'], r['f1'] * 2, r['f2'], r[::-1]['f2'][:, 1], r[[1, 1, 0]]['f0']
        {RECORDS}; r['f1'] = 9; r['f2'][0] += 1; r['f1'], r['f2'], r.view('i4')
        {RECORDS}; r[r['f0'] > 1]['f2'], r[1]['f0']
        {RECORDS}; r[[0]] = r[[1]]; r['f2']
        {RECORDS}; r[[0]] = (9, 9, (9, 9)); r['f2']
        {RECORDS}; r['other']  # raises ValueError
        sample((3, 2)).view('f8, f8')['f1']
        sample(3)['x']  # raises IndexError
    """)


def test_flags():
    names = "'C F W O A C_CONTIGUOUS F_CONTIGUOUS WRITEABLE OWNDATA FNC FORC'.split()"
    compare_lines(f"""
        a = sample((3, 4)); [[b.flags[n] for n in {names}] for b in (a, a.T, a[::2], a[0])]
        repr(sample((3, 4)).T.flags)
        a = sample(3); a.flags.writeable = False; a[0] = 1; a  # raises ValueError
        a = sample(3); a.setflags(write=False); a[:2][[0]] = 1; a  # raises ValueError
        a = sample(3); a.flags['W'] = False; a.setflags(write=True); a[0] = 1; a
        a = sample(3); a.setflags(write=False); a[:2].setflags(write=True)  # raises ValueError
        sample(3).flags['other']  # raises KeyError
    """)


def test_setting_the_shape():
    compare_lines("""
        a = sample((3, 4)); b = a[:]; a.shape = (2, -1); a[1] = 0; a, b
        a = sample((3, 4)) + 1; a.shape = 12; a
        a = sample((3, 4)).T; a.shape = 12; a  # raises AttributeError
        a = sample((3, 4)); a.shape = 5; a  # raises ValueError
    """)


def test_lists_that_mix_arrays_and_numbers():
    compare_lines("""
        x = sample(3); np.array([x[0], 1, 2.5]), np.array([[x[0], 0], [1, -x[1]]]), np.array([x, x])
        x = sample(3, 'f4'); np.array([x[0], 1.0]), np.array([x[0], x[1]]), np.array([x[0], True])
        x = sample(3, 'i1'); np.array([x, [1, 2, 3], range(3)]), np.array((x[0], 1j))
        x = sample(2); np.array([x, numpy.ones(2)], 'f4'), np.array([x[0], 1], ndmin=2)
        x = sample(2); np.array([x, (x[0], 1)], order='F'), x + [x[1], 1], np.sum([x[0], 1])
        x = sample(2); np.array([x, 1])  # raises ValueError
        x = sample(2); np.array([x, [1, 2, 3]])  # raises ValueError
    """)
