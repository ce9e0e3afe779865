"""einsum and the tensor and vector products."""

import numpy as np
import pytest

import gpulinalg as gl
import gpulinalg.numpy as xp
from tests.support import NUMPY, SOME_DTYPES, Batch, compare_lines, counted, memory_within, sample

# Whole numbers make every order of summing exact, so that nothing here needs a tolerance.
WHOLE = "r = lambda *shape, t='f8': sample(shape, 'i1', sum(shape)).astype(t); "
COMPLEX = "z = lambda *shape: r(*shape) + 1j * sample(shape, 'i1', 99); "


def compare_exactly(text, **options):
    lines = [WHOLE + COMPLEX + line.strip() for line in text.strip().splitlines()]
    compare_lines("\n".join(lines), signed_zeros=False, **options)


def test_einsum_subscripts():
    compare_exactly("""
        np.einsum('ij,jk', r(2, 3), r(3, 4))
        np.einsum('ba, Ab', r(2, 3), r(4, 2))
        np.einsum(b'ij,jk->ki', r(6, 7), r(7, 8))
        np.einsum('ii', r(5, 5)), np.einsum('iji->j', r(3, 2, 3)), np.einsum('ij->', r(2, 3).T)
        np.einsum('ii,i->i', r(3, 3), r(3)), np.einsum('i,j', r(3), r(2)[::-1])
        np.einsum('...ij,...j', r(5, 1, 2, 3), r(4, 3))
        np.einsum('i...,i...->...', r(3, 2), r(3)), np.einsum('i...j->j...', r(2, 3, 4))
        np.einsum('ij,ij->ij', r(1, 3), r(2, 1)), np.einsum('ij,jk', r(6, 1), r(7, 8))
        np.einsum('ij,kl->ik', r(2, 3), r(4, 5)), np.einsum('ia,jb,ij->', r(2, 3), r(4, 5), r(2, 4))
        np.einsum(',', 2, 3.5), np.einsum('', 3), np.einsum('i,->i', r(2, t='f4'), 2.0)
        np.einsum('ij->i', r(3, 1)), np.einsum('ij,jk', r(1, 1), r(1, 1)), np.einsum('i->', r(1))
        np.einsum('ij,jk', r(2, 0), r(0, 3)), np.einsum('ij,j', r(0, 3), r(3))
        np.einsum('i,j->', r(0), [numpy.inf])
        np.einsum('ij,j', [[numpy.nan, 1], [numpy.inf, 1], [1, 2]], numpy.ones(2))
        np.einsum(r(2, 3), [26, 0], r(3, 4), (0, 1))
        np.einsum(r(2, 3, 4), [..., 0], r(4), [numpy.int64(0)], [...]), np.einsum(r(3, 3), [0, 0], [])
        np.einsum('ij,jk', r(2, 3), r(3, 4), order='F'), np.einsum('ij,jk', r(6, 7), r(7, 8), order='F')
        np.einsum('ij,jk', r(3, 2).T, r(4, 3).T), np.einsum('ij,jk', r(3, 2).T, r(4, 3).T, order='A')
        np.einsum('ibj,jbk->ibk', r(9, 2, 9), r(9, 2, 8), order='C')
    """)


def test_einsum_by_matrix_products_and_paths():
    compare_exactly(
        """
        np.einsum('bij,bjk->bik', z(2, 9, 9), z(2, 9, 8))
        np.einsum('aibj,jcib->cba', r(3, 4, 2, 5), r(5, 30, 4, 2)[::-1])
        np.einsum('iij,kjl->lik', r(6, 6, 7), r(1, 7, 5))
        np.einsum('ijx,jk->ik', r(6, 7, 2), r(7, 8, t='f4'))
        np.einsum('ij,jk,kl', r(6, 7), r(7, 8), r(8, 5), optimize='optimal')
        np.einsum('ij,jk,kl', r(6, 7), r(7, 8), r(8, 5), optimize=('greedy', 1))
        np.einsum('ij,jk,kl', r(6, 7), r(7, 8), r(8, 5), optimize=['einsum_path', (0, 2), (0, 1)])
        np.einsum('ia,jb,kc,abc', r(5, 6), r(5, 6), r(5, 6), r(6, 6, 6), optimize=True)
        np.einsum('...j->j', r(2, 3), optimize=True)
        np.einsum_path('ij,jk,kl', r(6, 7), r(7, 8), numpy.ones((8, 2)))
        np.einsum_path(r(6, 7), [0, 1], r(7), [1], optimize='optimal')
        """,
        order=False,
    )


@pytest.mark.parametrize("seed", range(2))
def test_random_einsums(seed):
    rng = np.random.default_rng(seed)
    with Batch() as batch:
        for _ in range(20):
            lengths = dict(zip("abcde", rng.choice([1, 2, 3, 6], 5), strict=True))
            terms = ["".join(rng.choice(list(lengths), n)) for n in rng.integers(0, 5, 3)]
            labels = rng.permutation(sorted(set("".join(terms))))
            text = ",".join(terms) + "->" + "".join(labels[: rng.integers(4)])
            arrays = [sample([lengths[x] for x in term], "i1").astype("f8") for term in terms]
            batch.check(
                lambda np, *arrays, text=text: np.einsum(text, *arrays),
                *arrays,
                note=text,
                order=False,
                signed_zeros=False,
            )


def test_einsum_views_write_through():
    compare_exactly("""
        a = r(3, 3); np.einsum('ii->i', a)[:] = 50; a
        a = r(2, 3); np.einsum('ji', a)[0] = 50; np.einsum('...', a)[1, 1] = 60; a
        a = r(2, 3, 2); np.einsum('i...i->...i', a)[0] = 50; a
        a = r(3, 1); np.einsum('ij->i', a)[:] = 50; a
        np.einsum('ij->ji', np.broadcast_to(r(3), (2, 3))).flags.writeable
    """)


def test_einsum_dtypes_and_out():
    for dtype in SOME_DTYPES:
        compare_exactly(f"np.einsum('ij,jk', r(3, 6, t='{dtype}'), r(6, 2, t='{dtype}'))")
    compare_exactly("""
        np.einsum('i->', np.ones(200, 'i1')), np.einsum('i->', np.ones(200, 'i1'), dtype='i4')
        np.einsum('i->', np.ones(200, 'i1'), out=np.ones((), 'i8'))
        np.einsum('i,i', r(3) / 2, r(3) / 2, dtype='i4', casting='unsafe')
        o = np.ones(2, 'f4'); np.einsum('ij->i', r(2, 3), out=o, casting='same_kind') is o, o
        np.einsum('ij->i', r(1, 3), out=np.ones(4)), np.einsum('ij->ji', r(2, 3), out=r(3, 2))
        a = r(6, 6); np.einsum('ij,jk', a, a, out=a)
        a = r(6, 6); np.einsum('ij,j', a, a[0], out=a[0]); a
        o = numpy.ones(2); np.einsum('ij->i', r(2, 3), out=o); o.tolist()
    """)


def test_einsum_refuses_bad_input():
    compare_exactly("""
        np.einsum()  # raises ValueError
        np.einsum('i')  # raises ValueError
        np.einsum('i,i', r(2))  # raises ValueError
        np.einsum('i', r(2, 2))  # raises ValueError
        np.einsum('ijk...', r(2, 2))  # raises ValueError
        np.einsum('i1', r(2, 2))  # raises ValueError
        np.einsum('..i', r(2, 2))  # raises ValueError
        np.einsum('...i...', r(2, 2))  # raises ValueError
        np.einsum('i-i', r(2))  # raises ValueError
        np.einsum('i->ii', r(2))  # raises ValueError
        np.einsum('i->j', r(2))  # raises ValueError
        np.einsum('...j->j', r(2, 3))  # raises ValueError
        np.einsum('ii->i', r(1, 3))  # raises ValueError
        np.einsum('i,i', r(2), r(3))  # raises ValueError
        np.einsum(r(2), [52])  # raises ValueError
        np.einsum(r(2), ['i'])  # raises TypeError
        np.einsum('i->', r(2), dtype='f4')  # raises TypeError
        np.einsum('i->', r(2), order='X')  # raises ValueError
        np.einsum('i->', r(2), casting='any')  # raises ValueError
        np.einsum('i->', r(2), optimize=3)  # raises TypeError
        np.einsum('i->', r(2), axis=0)  # raises TypeError
        np.einsum('i,i,i', r(2), r(2), r(2), optimize=['einsum_path', (0, 1)])  # raises RuntimeError
        np.einsum('ij->i', r(2, 3), out=np.ones(1))  # raises ValueError
        np.einsum('ij->i', r(2, 3), out=np.ones((1, 2)))  # raises ValueError
        np.einsum('ij->i', r(2, 3), out=np.ones(2, 'f4'))  # raises TypeError
    """)


@pytest.mark.parametrize(
    ("function", "shapes"),
    [
        (lambda a, b: xp.einsum("nij,nj->ni", a, b), [(3, 3), (3,)]),
        (lambda a, b: xp.einsum("nij,nj->ni", a, b), [(8, 8), (8,)]),
        (lambda a, b: xp.sqrt(xp.einsum("ni,ni->n", a - b, a - b)), [(3,), (3,)]),
        (lambda a, b: xp.einsum("eia,eij,ejb->eab", a, b, a), [(3, 3), (3, 3)]),
        (lambda a, b: xp.einsum("ni,nj->ij", a, b), [(8,), (8,)]),
        (lambda a, b: xp.cross(a, b), [(3,), (3,)]),
        (lambda a, b: xp.vecdot(xp.cross(a, b), a), [(3,), (3,)]),
        (lambda a, b: xp.matvec(a, b), [(3, 3), (3,)]),
    ],
)
def test_is_one_launch(function, shapes):
    arrays = [gl.give_cuda(sample((5000, *shape))) for shape in shapes]
    with counted() as change:
        gl.synchronize(function(*arrays))
    assert (change.launches, change.bytes_to_device) == (1, 0)


@pytest.mark.parametrize("lazy", [True, False])
def test_products_are_never_stored(lazy):
    a = gl.give_cuda(sample((64, 64), "i8"))
    with gl.options(lazy=lazy), memory_within(8 * a.nbytes):
        result = xp.einsum("ij,jk,kl", a, a, a).get()
    np.testing.assert_array_equal(result, a.get() @ a.get() @ a.get())


def test_tensordot_inner_outer_vdot():
    compare_exactly("""
        np.tensordot(r(2, 3, 4), r(3, 4, 5)), np.tensordot(r(2), r(3, 2).T, 0)
        np.tensordot(r(3, 4, 5), r(4, 3, 2), ([1, 0], [0, -2])), np.tensordot(r(2, 3), r(2), (0, 0))
        np.tensordot([1, 2], [3, 4], 1), np.tensordot(2, 3, 0), np.tensordot(r(2, 0), r(0, 3), 1)
        np.tensordot(r(2, 3), r(1, 4), 1)  # raises ValueError
        np.tensordot(r(2, 2), r(2, 2), ([0, 0], [0, 1]))  # raises ValueError
        np.tensordot(r(2, 2), r(2, 2), ([0], [0, 1]))  # raises ValueError
        np.tensordot(r(2, 2), r(2, 2), ([2], [0]))  # raises IndexError
        np.inner(r(2, 6), r(3, 4, 6, t='i2')), np.inner(z(3), z(3)), np.inner(r(2, t='f4'), 3.0)
        np.inner([True, False], [True, True])
        np.inner(r(2), r(1))  # raises ValueError
        np.outer(r(2, 3).T, [1, 2]), np.outer(2, r(0)), np.outer(r(2), r(3), r(2, 3))
        np.outer(r(2), r(3), r(3, 2))  # raises ValueError
        np.vdot(z(2, 3).T, z(6)), np.vdot(2, 3), np.vdot(r(0), r(0)), np.vdot([True], [True])
        np.vdot(r(2), r(3))  # raises ValueError
    """)


def test_vector_products():
    compare_exactly("""
        np.vecdot(z(4, 1, 3), z(2, 3)), np.vecdot(r(6), r(6, t='i1')), np.vecdot(r(2, 0), r(0))
        np.vecdot(r(3, 2), r(3), axis=0), np.vecdot(r(3, 2), r(2, 3), axes=[0, (1,)])
        np.vecdot(r(3, 2), r(3, 2), axis=0, keepdims=True), np.vecdot(r(3), r(3), keepdims=True)
        np.vecdot(r(3, 2), r(3, 2), axes=[0, 0], keepdims=True)
        np.vecdot(r(3, 2), r(3, 2), r(1, 2), axis=0, keepdims=True)
        np.vecdot(r(2, 3), r(3), dtype='f4'), np.vecdot(r(2, 3), r(3), out=r(4, 2, t='f4'))
        np.vecdot(r(2, 3), r(3), signature='DD->D')
        np.vecdot(r(3), r(1))  # raises ValueError
        np.vecdot(r(3), 1)  # raises ValueError
        np.vecdot(r(3), r(3), axis=1)  # raises AxisError
        np.vecdot(r(3), r(3), axis=0, axes=[0, 0])  # raises TypeError
        np.vecdot(r(3), r(3), keepdims=1)  # raises TypeError
        np.vecdot(r(3), r(3), dtype='i8')  # raises TypeError
        np.vecdot(r(2, 3), r(4, 3))  # raises ValueError
        np.vecdot(r(2, 3), r(3), r(3))  # raises ValueError
        np.matvec(z(4, 2, 3), z(3)), np.matvec(r(6, 7), r(5, 7)), np.matvec(r(2, 3), r(4, 3), order='F')
        np.matvec(r(3, 2), r(3), axes=[(1, 0), 0, 0]), np.matvec(r(2, 3), r(3), r(2))
        np.matvec(r(3), r(3))  # raises ValueError
        np.matvec(r(1, 3), r(3), r(2))  # raises ValueError
        np.matvec(r(3, 3), r(3), axis=0)  # raises TypeError
        np.vecmat(z(4, 2), z(2, 3)), np.vecmat([True, False], [[True], [True]])
        np.vecmat(r(3), r(2, 3))  # raises ValueError
        numpy.vecdot(r(2, 3), r(3))
    """)


def test_matmul_axes_and_signature():
    compare_exactly(
        """
        np.matmul(r(2, 3, 5), r(3, 4, 5), axes=[(0, 1), (0, 1), (0, 1)])
        np.matmul(r(3, 2), r(3, 4), r(4, 2), axes=[(1, 0), (-2, -1), (1, 0)])
        np.matmul(r(3), r(2, 3), axes=[0, (1, 0), 0]), np.matmul(r(3), r(3), axes=[0, 0, ()])
        np.matmul(r(2, 3), r(3), signature='ff->f'), np.matmul(r(3), r(3), signature=(None, None, 'D'))
        np.matmul(r(2, 2), r(2, 2), signature='ff->f', dtype='f')  # raises TypeError
        np.matmul(r(2, 2), r(2, 2), axes=[(0, 1), (0, 1)])  # raises ValueError
        np.matmul(r(2, 2), r(2, 2), axes=((0, 1), (0, 1), (0, 1)))  # raises TypeError
        np.matmul(r(2, 2), r(2, 2), axes=[(0, 1), 1, (0, 1)])  # raises AxisError
        np.matmul(r(2, 2), r(2, 2), axes=[(0, 1), (0, 0), (0, 1)])  # raises ValueError
        np.matmul(r(2, 2), r(2, 2), axes=[(0, 1), (0, 1), (0, 2)])  # raises AxisError
        np.matmul(r(2, 2), r(2, 2), axis=0)  # raises TypeError
        np.matmul(r(2, 2), r(2, 2), keepdims=True)  # raises TypeError
        """,
        order=False,
    )


def test_kron_and_trace():
    compare_exactly("""
        np.kron(r(2, 3), z(4, 2)), np.kron(r(3), r(2, 1, 2)), np.kron(r(2, 3).T, [1, 2])
        np.kron(2, 3), np.kron(r(2, t='f4'), 3), np.kron(r(0, 2), r(2, 2)), np.kron([True], [True, False])
        np.trace(r(3, 4, t='i1')), np.trace(r(3, 4), 2), np.trace(r(3, 4), -5), np.trace([[True]])
        np.trace(z(2, 3, 4), -1, -1, 1), np.trace(r(2, 2, 3), dtype='f4'), np.trace(r(2, 2, 3), out=r(3))
        np.trace(r(3))  # raises ValueError
        np.trace(r(3, 3), 0, 1, -1)  # raises ValueError
        np.trace(r(3, 3), 0, 0, 2)  # raises AxisError
    """)


def test_cross_of_two_components():
    lines = """
        np.cross([1, 2], [3, 4]), np.cross(sample((4, 2)), sample(2, seed=1))
        np.cross([1, 2], [3, 4, 5]), np.cross([1, 2, 3], [4, 5])
    """
    is_refused = NUMPY >= "2.5.0"
    compare_lines(lines, raises=ValueError if is_refused else None)


def test_cross():
    compare_lines("""
        np.cross(sample((7, 3)), sample((7, 3), seed=1)), np.cross(sample((3, 7)).T, [1, 2, 3])
        np.cross(sample((2, 1, 3), 'f4'), sample((4, 3), 'i1')), np.cross(sample((0, 3)), sample(3))
        np.cross(sample(3, 'u1'), sample(3, 'u1', 1)), np.cross([1j, 2, 3], [4, 5j, 6])
        np.cross([numpy.inf, 0, 1], [1, 2, -0.0]), np.cross([numpy.nan, 0, 1], [1, 2, 3])
        np.cross(sample((3, 5)), sample((3, 5), seed=1), axis=0)
        np.cross(sample((3, 5)), sample((2, 5, 3))[..., ::-1], axisa=0, axisc=1)
        np.cross([True] * 3, [True] * 3)  # raises TypeError
        np.cross(sample(4), sample(4))  # raises ValueError
        np.cross(1, sample(3))  # raises ValueError
        np.cross(sample((2, 3)), sample((4, 3)))  # raises ValueError
        np.cross(sample(3), sample(3), axisc=1)  # raises AxisError
    """)
