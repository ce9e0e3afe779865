"""Matrix products against NumPy."""

import itertools

import numpy as np
import pytest

import gpulinalg as gl
from tests.support import DTYPES, Batch, compare_lines, counted, memory_within, sample

# The CPU backend would otherwise hand most of these straight to NumPy.
pytestmark = pytest.mark.usefixtures("gpu_routes")

# Small whole numbers multiply and add exactly in any order, so these comparisons are exact.
EXACT = {"signed_zeros": False}


def whole(shape, dtype="f8", seed=0):
    x = sample(shape, "i1", seed) // 3
    return (
        x + 1j * (sample(shape, "i1", seed + 9) // 3) if np.dtype(dtype).kind == "c" else x
    ).astype(dtype)


def test_the_main_job():
    a, b = np.random.default_rng(0).random((200, 3)), np.random.default_rng(1).random((3, 500))
    c = gl.dot_cuda(gl.give_cuda(a), gl.give_cuda(b))
    np.testing.assert_allclose(gl.get_cuda(c), a @ b, 1e-14)
    result = gl.sum_cuda(gl.sin_cuda(gl.transpose_cuda(c)), axis=1)
    np.testing.assert_allclose(result.get(), np.sin((a @ b).T).sum(1), 1e-13)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_every_dtype(dtype):
    with Batch() as batch:
        for left, right in [((7, 9), (9, 5)), ((9,), (9,)), ((20, 3, 3), (20, 3, 2))]:
            batch.check(lambda xp, a, b: a @ b, whole(left, dtype), whole(right, dtype, 1), **EXACT)


VIEWS = [
    lambda x, m, n: x[:m, :n],
    lambda x, m, n: x[:n, :m].T,
    lambda x, m, n: x[1 : 2 * m + 1 : 2, :n],
    lambda x, m, n: x[:m, : 2 * n : 2],
    lambda x, m, n: x[:m, :n][::-1],
]


@pytest.mark.parametrize(("m", "k", "n"), [(5, 6, 7), (1, 6, 7), (5, 1, 7), (5, 6, 1), (6, 6, 6)])
def test_every_pair_of_layouts(m, k, n):
    with Batch() as batch:
        for f, g in itertools.product(VIEWS, VIEWS):

            def product(xp, a, b, f=f, g=g):
                return f(a, m, k) @ g(b, k, n)

            batch.check(product, whole((15, 15)), whole((15, 15), seed=1), **EXACT)


STACKS = [
    lambda x, m, n: x[:, :m, :n].copy(),
    lambda x, m, n: x[:, :n, :m].copy().mT,
    lambda x, m, n: x[0, :m, :n].copy(),
    lambda x, m, n: x[0, :n, :m].copy().T,
    lambda x, m, n: x[:, :m, :n],
    lambda x, m, n: x[::-1, :m, :n].copy()[::-1],
]


@pytest.mark.parametrize(
    ("count", "m", "k", "n"),
    [
        (131, 3, 2, 4),
        (4099, 5, 2, 1),
        (4099, 1, 5, 2),
        (9, 6, 7, 5),
        (3, 33, 20, 1),
        (2, 24, 40, 39),
    ],
)
def test_every_pair_of_stacks(count, m, k, n):
    shape = (count, *[max(m, k, n) + 1] * 2)
    with Batch() as batch:
        for f, g in itertools.product(STACKS, STACKS):

            def product(xp, a, b, f=f, g=g):
                return f(a, m, k) @ g(b, k, n)

            batch.check(product, whole(shape), whole(shape, seed=1), **EXACT)


@pytest.mark.parametrize("dtype", ["f4", "c16"])
def test_products_with_one_long_side(dtype, monkeypatch):
    monkeypatch.setattr("gpulinalg._core.primitives.matmul._TALL_ROWS", 1000)
    monkeypatch.setattr("gpulinalg._core.calls.products.SKINNY_WORK", 1000)
    compare_lines(
        f"""
        p, r = (np.round(sample(s, '{dtype}')) for s in [(1003, 3), (3, 3)]); p @ r, p @ r.T, p @ r[1], p @ r[:, 1]
        p, r = (np.round(sample(s, '{dtype}')) for s in [(1003, 3), (3, 3)]); p.T @ p, r @ p.T, p[:, 0] @ p, p[::-1] @ r
        p, r = (np.round(sample(s, '{dtype}')) for s in [(2, 503, 7), (1, 7, 12)]); p @ r, p @ r[0, :, :5], p[0] @ r
        p, r = (np.round(sample(s, '{dtype}')) for s in [(1003, 6), (6, 6)]); p @= r; p, p.ravel() @ p.ravel()
        p, r = (np.round(sample(s, '{dtype}')) for s in [(1003, 3), (3, 3)]); np.matmul(p, r, out=np.zeros((2, 1003, 3), p.dtype))
        """,
        **EXACT,
    )


@pytest.mark.parametrize("dtype", ["f2", "f4", "c16"])
def test_long_dot_products(dtype):
    x = np.round(sample((2**20 + 1, 3), dtype) * 0.3).astype(dtype)
    with Batch() as batch:
        batch.check(
            lambda xp, a: (a[:, 0] @ a[:, 1], a[:, :1].T @ a[:, 2].copy(), a[:9] @ a[0]), x, **EXACT
        )


def test_a_dot_product_is_one_launch_and_a_scalar():
    x = gl.give_cuda([1.0, 2, 3, 4, 5])
    with counted() as change:
        gl.synchronize(product := x @ x)
    kept = product
    product += 1
    product[...][...] = 0
    assert (change.launches, kept, product, kept.base) == (1, 55, 56, None)


def test_long_stacks_with_an_awkward_out():
    compare_lines(
        """
        a = sample((4100, 5, 5), int) * 1.0; np.matmul(a, a.mT, out=a)
        a = sample((4100, 5, 5), int) * 1.0; np.matmul(a[0], a, out=np.zeros_like(a).mT)
        a = sample((4100, 5, 5), int) * 1.0; np.matmul(a[:, 1:], a, out=np.zeros((4100, 4, 5), 'f4'))
        a = sample((70, 5, 5), int) * (1 + 2j); a[:, None] @ a.mT
        """,
        **EXACT,
    )


@pytest.mark.only("simulator")
def test_transposed_and_broadcast_small_stacks_need_no_copy_and_no_cublas(monkeypatch):
    monkeypatch.setattr("nvmath.bindings.cublas.gemm_strided_batched_ex_64", None)
    a = gl.give_cuda(whole((5000, 6, 6)))
    for left, right in [(a.mT, a), (a[0], a), (a.mT, a[0].T)]:
        with counted() as change, memory_within(a.nbytes):
            left @ right
        assert change.launches == 1
    assert (a[:, 1:] @ a).shape == (5000, 5, 6)


SHAPES = [
    (6,),
    (5, 6),
    (6, 6),
    (2, 6, 6),
    (3, 1, 6, 6),
    (1, 2, 6, 5),
    (0, 6, 6),
    (6, 0),
    (0, 6),
    (),
]


@pytest.mark.parametrize("name", ["matmul", "dot"])
@pytest.mark.parametrize("dtype", ["f4", "i4"])
def test_vectors_matrices_and_stacks(name, dtype):
    with Batch() as batch:
        for left, right in itertools.product(SHAPES, SHAPES):
            a, b = whole(left, dtype), whole(right, dtype, 1)
            batch.check(
                lambda xp, a, b: getattr(xp, name)(a, b),
                a,
                b,
                note=f"{left}{right}",
                may_raise=ValueError,
                **EXACT,
            )


def test_out_and_keywords():
    compare_lines(
        """
        a = sample((2, 3), int) * 1.0; a @ a.T, a.T @ a[:, 1], a.dot(a.T)
        a = sample((6, 6), int) * 1.0; np.matmul(a, a, out=a)
        a = sample((6, 6), int) * 1.0; np.matmul(a, a[0], out=a[:, 1]); a
        a = sample((6, 6), int) * 1.0; b = a + 1; a @= a.T; a, b
        a = sample((5, 6), int) * 1.0; o = np.zeros((5, 5), order='F'); np.matmul(a, a[::-1].T, out=o)
        a = sample((5, 6), int) * 1.0; o = np.zeros((3, 5, 5)); np.matmul(a, a.T, out=o)
        a = sample((5, 6), int); o = np.zeros((3, 5, 5), 'f4'); np.matmul(a, a.T, out=o)
        a = sample((5, 6), int) * 1.0; o = np.zeros((5, 10)); np.matmul(a, a.T, out=o[:, ::2]); o
        a = sample(6, int) * 1.0; np.matmul(a, a, out=np.zeros(())), np.matmul(a, a, out=np.zeros(3))
        a = sample((5, 6), int) * 1.0; np.dot(a, a.T, out=np.zeros((5, 5)))
        a = sample((5, 6)); np.dot(a, a.T, out=np.zeros((5, 5), 'f4'))  # raises ValueError
        a = sample((5, 6)); np.matmul(a, a.T, out=np.zeros((5, 5), int))  # raises TypeError
        a = sample((5, 6)); np.matmul(a, a.T, out=np.zeros((5, 4)))  # raises ValueError
        a = sample((5, 6)); a @= a.T; a  # raises ValueError
        a = sample((5, 6), 'i1') * 14; a @ a.T, np.matmul(a, a.T, dtype='f4'), a @ a.T.astype('f2').round(-9)
        a = sample((5, 6), int) * 1.0; np.matmul(a, a.T, order='F'), [[1, 2, 3, 4, 5]] @ a
        a = np.asfortranarray(sample((2, 3, 5, 5), int) * 1.0); a @ a, a @ a[0, 0]
        np.ones((2, 0)) @ np.ones((0, 2))
        np.dot(2, np.ones(3, 'f4')), np.dot(2, 3)
        [np.dot(2, sample(shape, kind).T) for shape in [(3, 4), (2, 3, 4)] for kind in 'dlFe']
        """,
        **EXACT,
    )


def test_transposed_and_sliced_views_are_not_copied():
    a = gl.ones_cuda((64, 48))
    with counted() as change, memory_within(8 * 40 * 48):
        gl.synchronize(result := a[:, 8:].T @ a)
    assert change.launches == 1 and result[0, 0] == 64


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_large_product_with_its_own_transpose(dtype):
    products = [lambda a: a.T @ a, lambda a: a[1:, 2:] @ a[1:, 2:].T, lambda a: a[1:].T @ a[:-1]]
    with Batch() as batch:
        for product in products:
            batch.check(lambda xp, a, f: f(a), whole((1030, 1027), dtype), product, **EXACT)


def test_float32_is_not_rounded_to_tf32_unless_asked():
    a = gl.full_cuda((256, 256), 1 + 2.0**-16, "f4")
    identity = gl.eye_cuda(256, dtype="f4")
    assert (a @ identity == a).all()
    with gl.options(matmul_precision="tf32"):
        rounded = (a @ identity).max()
    assert rounded == (1 if gl.device_cuda().backend == "cuda" else a.max())


def test_float16_accumulates_in_float32():
    ones = gl.ones_cuda((5, 4100), "f2")
    assert (ones @ ones.T == 4100).all()


@pytest.mark.only("cpu", "cuda")
@pytest.mark.parametrize("name", ["matmul", "vecdot", "matvec", "vecmat"])
def test_out_may_lack_leading_axes_of_length_one(name):
    shapes = [(3,), (1, 1), (1, 3), (3, 1), (1, 1, 3), (1, 3, 3), (2, 1, 3)]
    with Batch() as batch:
        for a, b, out in itertools.product(shapes, shapes, [(), (1,), (3,), (1, 3), (3, 3)]):
            arrays = sample(a, "i8"), sample(b, "i8", 1), np.zeros(out, "i8")
            batch.check(
                lambda np, a, b, out: getattr(np, name)(a, b, out=out),
                *arrays,
                may_raise=ValueError,
            )
