"""``numpy.linalg``, `polyfit` and `roots` against NumPy. The kernels' accuracy is tested apart."""

import inspect

import numpy as np
import pytest

import gpulinalg as gl
from tests.support import NUMPY, Batch, compare_lines, counted, memory_within, sample

linalg = gl.numpy.linalg
# The matrices have entries near 1 and conditions under 100, so errors are measured against 1.
CLOSE = {"ulps": 500, "scale": 1, "signed_zeros": False}
# `a` is far from singular, and `h` is a stack of positive definite matrices.
GIVEN = "a = sample((3, 3)) + 5 * np.eye(3); s = sample((2, 3, 3)); h = s @ s.mT + np.eye(3); "


def compare_given(text, **tolerance):
    lines = [GIVEN + line.strip() for line in text.strip().splitlines()]
    compare_lines("\n".join(lines), **{**CLOSE, **tolerance})


def test_every_name_is_there_with_numpys_parameters():
    assert linalg.LinAlgError is np.linalg.LinAlgError
    assert sorted(linalg.__all__) == sorted(np.linalg.__all__)
    for name in set(np.linalg.__all__) - {"LinAlgError"}:
        ours, theirs = (
            [
                (x.kind == x.POSITIONAL_ONLY or x.name, x.kind, x.default)
                for x in inspect.signature(f).parameters.values()
            ]
            for f in (getattr(linalg, name), getattr(np.linalg, name))
        )
        assert ours == theirs, name
        assert getattr(gl, f"{name}_cuda") is getattr(
            gl.numpy if name in np.__all__ else linalg, name
        )


@pytest.mark.parametrize("name", ["slogdet", "qr", "svd", "eigh", "eig"])
@pytest.mark.parametrize("n", [0, 3])
def test_numpys_own_functions_give_its_named_tuples_of_device_arrays(name, n):
    function = getattr(np.linalg, name)
    result = function(gl.eye_cuda(n))
    assert type(result) is type(function(np.eye(n)))
    assert all(isinstance(part, gl.Array) for part in result)


def test_solve_broadcasts():
    compare_given("""
        np.linalg.solve(a, sample(3))
        np.linalg.solve(a.T, sample((2, 3)).T[::-1])
        np.linalg.solve(h, sample(3))
        np.linalg.solve(h, sample((3, 2)))
        np.linalg.solve(a, sample((2, 3, 1)))
        np.linalg.solve(a, sample((1, 1, 3, 2)))
        np.linalg.solve(a[None], sample((2, 3, 1)))
        np.linalg.solve(h[:, None], sample((2, 3, 1)))
        np.linalg.solve(h, sample((2, 1, 3, 1)))
        np.linalg.solve(h[None, :, None], sample((2, 1, 2, 3, 2)))
        np.linalg.solve(a.astype('f4'), np.array([1, 2, 3], 'i1'))
        np.linalg.solve(a, sample(3, 'c8'))
        np.linalg.solve(a.tolist(), [True, False, True])
        np.linalg.tensorsolve(a.reshape(3, 1, 3), sample(3))
        np.linalg.tensorsolve(a.reshape(3, 1, 3), sample(3), axes=(1, 0))
        np.linalg.tensorinv(a.reshape(3, 1, 3)), np.linalg.tensorinv(a.reshape(3, 1, 3), ind=1)
    """)


def test_a_shared_matrix_is_not_copied_for_each_right_hand_side():
    a, b = sample((40, 40)) + 40 * np.eye(40), sample((500, 40, 1))
    on_device = gl.give_cuda(a), gl.give_cuda(b)
    with memory_within(10 * b.nbytes):
        x = linalg.solve(*on_device).get()
    np.testing.assert_allclose(a @ x, b, rtol=0, atol=1e-14)


def test_inverses_determinants_and_cholesky():
    compare_given("""
        np.linalg.inv(a.T), np.linalg.inv(h), np.linalg.inv(a.astype('i2'))
        np.linalg.inv(a.astype('f4'))
        np.linalg.det(a / 4), np.linalg.det(s), np.linalg.det(np.eye(3, dtype=bool))
        np.linalg.slogdet(s), np.linalg.slogdet(sample((3, 3), 'c8'))
        np.linalg.slogdet(np.triu(a, 1)), np.linalg.det(np.triu(a, 1))
        np.linalg.cholesky(h + np.triu(s, 1)), np.linalg.cholesky(h + np.tril(s, -1), upper=True)
    """)


def test_qr_in_every_mode():
    with Batch() as batch:
        for mode in ["reduced", "complete", "r", "raw", "other"] + ["economic", "full"] * (
            NUMPY < "2.6.0"
        ):
            raises = ValueError if mode == "other" else None
            for shape in ((2, 4, 3), (3, 0), (0, 3), (2, 0, 0), (0, 4, 3)):
                batch.run(f"np.linalg.qr(sample({shape}), {mode!r})", raises=raises, **CLOSE)
        batch.run("np.linalg.qr(sample((2, 3), 'c8'))", **CLOSE)
    with pytest.warns(DeprecationWarning, match="economic"):
        linalg.qr(np.empty((0, 0)), "economic")


def test_eigenvalues_and_singular_values():
    compare_given("""
        np.linalg.eigvalsh(s), np.linalg.eigvalsh(s, 'u')
        w, v = np.linalg.eigh(s); w, (v * w[:, None]) @ v.mT
        w, v = np.linalg.eigh(sample((3, 3), 'c8'), UPLO='U'); w, (v * w) @ v.conj().T
        np.linalg.svdvals(s), np.linalg.svd(s, compute_uv=False)
        u, w, vh = np.linalg.svd(sample((4, 3))); abs(u), w, (u[:, :3] * w) @ vh
        u, w, vh = np.linalg.svd(sample((4, 3)), False); abs(u), w, (u * w) @ vh
        u, w, vh = np.linalg.svd(s, hermitian=True); w, (u * w[:, None]) @ vh
        u, w, vh = np.linalg.svd(np.diag([1., 0, -2]), hermitian=True); w, vh @ vh.T
        np.linalg.svd(s, compute_uv=False, hermitian=True)
    """)


def test_eig_has_the_dtype_of_the_installed_numpy():
    compare_given("""
        np.sort(np.linalg.eigvals(h)), np.sort(np.linalg.eigvals(h.astype('f4')))
        w = np.linalg.eigvals([[1, -2], [2, 1]]); w.dtype, np.sort(w.imag)
        w, v = np.linalg.eig(h); np.sort(w), h @ v - v * w[:, None]
        w, v = np.linalg.eig(s); s @ v - v * w[:, None], np.linalg.norm(v, axis=1)
        np.sort(np.linalg.eigvals(h + 0j))
    """)


def test_least_squares():
    compare_given("""
        np.linalg.lstsq(sample((4, 3)), sample(4, seed=1))
        np.linalg.lstsq(sample((4, 3), 'f4'), sample((4, 2), 'f4', 1))
        np.linalg.lstsq(sample((2, 3), 'c16'), sample(2, 'i4'))
        np.linalg.lstsq(np.ones((4, 3)), np.array([1., 2, 3, 5]))
        np.linalg.lstsq(np.zeros((4, 3)), np.ones(4))
        [np.linalg.lstsq(a, sample(3), rcond) for rcond in (-1, 0, 0.9, 2)]
        np.linalg.lstsq(sample((200, 3)) / 8, sample((200, 2), seed=1) / 8)
        np.linalg.lstsq(np.ones((200, 3)) / 8, sample(200))
        np.linalg.lstsq(np.empty((2, 0)), [1, 2]), np.linalg.lstsq(np.empty((0, 2)), [])
        np.linalg.lstsq(sample((4, 3)), np.empty((4, 0)))
    """, order=False)  # fmt: skip


def test_pseudo_inverse_rank_and_condition():
    compare_given("""
        np.linalg.pinv(s), np.linalg.pinv(sample((2, 3), 'c16')), np.linalg.pinv(0 * a)
        np.linalg.pinv(s, [0.5, 0]), np.linalg.pinv(s, rtol=0.5), np.linalg.pinv(s, rtol=None)
        np.linalg.pinv(h, hermitian=True)
        np.linalg.pinv(np.outer([1, 2, 3], [1, 3, 7]).astype('f4'))
        np.linalg.matrix_rank(np.ones((4, 3))), np.linalg.matrix_rank(np.ones((3, 3), 'f4'))
        np.linalg.matrix_rank(s, [1, 2]), np.linalg.matrix_rank(s, rtol=0.5)
        np.linalg.matrix_rank(s, hermitian=True), np.linalg.matrix_rank(0 * a)
        np.linalg.matrix_rank([0, 2]), np.linalg.matrix_rank(0)
        [np.linalg.cond(a, p) for p in (None, 2, -2, 1, -1, np.inf, -np.inf, 'fro', 'nuc')]
        [np.linalg.cond(np.stack([a, 0 * a]), p) for p in (None, -2, 1, 'fro')]
        np.linalg.cond(np.stack([a, a * np.nan]), 1), np.linalg.cond(a.astype('f4'), 1)
        np.linalg.cond(sample((4, 3)))
    """)


def test_norms():
    vector = (None, 0, 1, 2, 3, -1, 0.5, np.inf, -np.inf, "fro")
    matrix = (None, "fro", "nuc", 1, -1, 2, -2, np.inf, -np.inf, 3)
    with Batch() as batch:
        for order in vector:
            for x in (sample((3, 5)), sample((3, 5), "c8"), np.empty((3, 0))):
                batch.check(
                    lambda np, x, p: np.linalg.norm(x, p, -1),
                    x,
                    order,
                    may_raise=ValueError,
                    ulps=8,
                )
        for order in matrix:
            for x in (sample((3, 2, 4)), np.empty((0, 2, 0))):
                batch.check(
                    lambda np, x, p: np.linalg.norm(x, p, (2, 0)),
                    x,
                    order,
                    may_raise=ValueError,
                    ulps=32,
                )
    compare_lines("""
        np.linalg.norm(sample((2, 3, 4))), np.linalg.norm(sample((2, 3)), keepdims=True)
        np.linalg.norm(-3), np.linalg.norm([True, True]), np.linalg.norm(np.array([-128], 'i1'), 1)
        np.linalg.norm(sample(5, 'f2')), np.linalg.norm(sample(5, 'f4'), numpy.float64(3))
        np.linalg.norm([np.nan, 1], np.inf), np.linalg.norm([np.inf, 1]), np.linalg.norm([0, 1], -1)
        np.linalg.vector_norm(sample((2, 3, 4)), axis=(2, 0), ord=1, keepdims=True)
        np.linalg.vector_norm(sample((2, 3)), ord=np.inf), np.linalg.vector_norm(sample(3), axis=())
        np.linalg.matrix_norm(sample((2, 4, 3)), ord=2, keepdims=True)
        np.linalg.matrix_norm(sample((2, 4, 3))), np.linalg.matrix_norm(sample((4, 3)), ord=1)
    """, ulps=8)  # fmt: skip


def test_a_norm_of_an_expression_is_one_launch():
    x, y = gl.give_cuda(sample((50, 3))), gl.give_cuda(sample(3))
    with counted() as change:
        gl.synchronize(linalg.norm(x - y, axis=1))
    assert change.launches == 1


def test_products():
    compare_given("""
        [np.linalg.matrix_power(s / 2, n) for n in (0, 1, 2, 5)], np.linalg.matrix_power(a, -3)
        np.linalg.matrix_power(sample((3, 3), 'i1'), 6), np.linalg.matrix_power(a, 1) is a
        np.linalg.multi_dot([a, a]), np.linalg.multi_dot([s[0, 0], s[1], s[0, 1]])
        np.linalg.multi_dot([sample((5, 2)), sample((2, 4)), sample((4, 3)), s[0], s[0, 0] / 9])
        out = np.empty((3, 3)); np.linalg.multi_dot([*s, s[0]], out=out) is out, out
        np.linalg.cross(s, s[::-1], axis=1), np.linalg.outer(a[0], a[1, :2])
        np.linalg.diagonal(s, offset=1), np.linalg.trace(s, offset=-1, dtype='f4')
        np.linalg.matmul(s, a), np.linalg.matrix_transpose(s)
        np.linalg.tensordot(s, a), np.linalg.tensordot(s, a, axes=1), np.linalg.vecdot(s, a, axis=-2)
    """)


def test_a_chain_is_multiplied_in_the_cheap_order():
    column = gl.ones_cuda((2000, 1))
    with memory_within(2**20):
        assert linalg.multi_dot([column, column.T, column, column.T, column])[0, 0] == 2000**2


SQUARE = "inv det slogdet cholesky eigh eigvalsh eig eigvals".split()
ANY_SHAPE = "qr svd svdvals pinv matrix_rank cond".split()


@pytest.mark.parametrize("name", SQUARE + ANY_SHAPE)
def test_empty_and_unfit_input(name):
    inputs = [
        f"np.ones({shape}, {dtype!r})"
        for dtype in ("i1", "f4", "c16")
        for shape in ((0, 0), (2, 0, 0), (0, 3, 3), (2, 0), (0, 2))
    ]
    inputs += ["np.ones(3)", "2.0", "np.eye(2, dtype='f2')"] + ["np.ones((2, 3))"] * (
        name in SQUARE
    )
    compare_lines(
        "\n".join(f"np.linalg.{name}({x})" for x in inputs),
        may_raise=(linalg.LinAlgError, TypeError),
    )


def test_errors_and_empty_systems():
    compare_given("""
        np.linalg.solve(np.empty((0, 0)), np.empty(0)), np.linalg.solve(a, np.empty((3, 0)))
        np.linalg.solve(0 * a, np.empty((0, 3, 1))), np.linalg.solve(h[:0], np.ones(3))
        np.linalg.solve(0 * a, np.empty((3, 0)))  # raises LinAlgError
        np.linalg.inv(np.outer([1., 2, 4], [1, 2, 4]))  # raises LinAlgError
        np.linalg.cholesky(a - 5 * np.eye(3) - h[0])  # raises LinAlgError
        np.linalg.svd(np.where(np.eye(4, 3, 2), np.nan, sample((4, 3))))  # raises LinAlgError
        np.linalg.solve(a, np.ones(2))  # raises ValueError
        np.linalg.solve(a, 1)  # raises ValueError
        np.linalg.solve(h, np.ones((2, 3)))  # raises ValueError
        np.linalg.solve(h, np.ones((3, 3, 1)))  # raises ValueError
        np.linalg.solve(a[:2], np.ones(2))  # raises LinAlgError
        np.linalg.solve(a, np.ones(3, 'f2'))  # raises TypeError
        np.linalg.tensorsolve(s, np.ones(2))  # raises LinAlgError
        np.linalg.tensorinv(a, 0)  # raises ValueError
        np.linalg.eigh(a, 'X')  # raises ValueError
        np.linalg.lstsq(a, np.ones(2))  # raises LinAlgError
        np.linalg.lstsq(s, np.ones(2))  # raises LinAlgError
        np.linalg.lstsq(a * np.nan, np.ones(3))  # raises LinAlgError
        np.linalg.pinv(a, 1, rtol=1)  # raises ValueError
        np.linalg.matrix_rank(a, 1, rtol=1)  # raises ValueError
        np.linalg.cond(a[:2], 1)  # raises LinAlgError
        np.linalg.norm(s, 2)  # raises ValueError
        np.linalg.norm(a, axis=(0, -2))  # raises ValueError
        np.linalg.norm(a, axis=2)  # raises AxisError
        np.linalg.norm(a, axis=[0, 1])  # raises TypeError
        np.linalg.matrix_norm(a[0])  # raises AxisError
        np.linalg.matrix_power(a, 1.0)  # raises TypeError
        np.linalg.matrix_power(a[:2], 2)  # raises LinAlgError
        np.linalg.multi_dot([a])  # raises ValueError
        np.linalg.multi_dot([a, s, a])  # raises LinAlgError
        np.linalg.multi_dot([a, a[:2], a])  # raises ValueError
        np.linalg.cross(a[:, :2], a[:, :2])  # raises ValueError
        np.linalg.outer(a, a)  # raises ValueError
    """)


FAILURES = [
    (linalg.inv, 1, "Singular"),
    (lambda a: linalg.solve(a, np.ones(3)), 1, "Singular"),
    (linalg.cholesky, -1, "not positive definite"),
    (linalg.svdvals, np.nan, "did not converge"),
    (linalg.pinv, np.nan, "did not converge"),
    (linalg.eigvals, np.inf, "infs or NaNs"),
]


@pytest.mark.parametrize(("function", "value", "message"), FAILURES)
def test_a_failure_names_its_matrix_or_gives_nan(function, value, message):
    stack = np.tile(np.eye(3), (2, 3, 1, 1))
    stack[1, 1:] = value
    with pytest.raises(np.linalg.LinAlgError, match=rf"{message}.*matrix \[1, 1\]"):
        function(stack)
    with gl.options(check_linalg=False), counted() as change:
        result = function(stack)
    assert change.bytes_to_host <= 1  # the dtype of eigenvalues may depend on their values
    is_nan = np.isnan(result.get()).reshape(6, -1)
    assert is_nan[4:].all() and not is_nan[:4].any()


def test_a_shared_singular_matrix_is_named_by_its_place_in_its_own_stack():
    with pytest.raises(np.linalg.LinAlgError, match=r"matrix \[1\]"):
        linalg.solve([np.eye(3), np.ones((3, 3))], np.ones((2, 1, 3, 1)))


def test_single_precision_is_factorised_in_double_unless_asked():
    a = np.array([[3, 1, 0], [1, 1 / 3, 0], [0, 0, 1]], "f4")  # singular if 1 / 3 is rounded
    np.testing.assert_allclose(linalg.inv(a).get(), np.linalg.inv(a), rtol=1e-6)
    with gl.options(linalg_precision="input"):
        assert linalg.inv(np.eye(3, dtype="f4")).dtype == "f4"
        assert linalg.lstsq(np.diag(np.float32([1, 1, 1e-9])), a)[2] == 2
    assert linalg.lstsq(np.diag(np.float32([1, 1, 1e-9])), a)[2] == 3


@pytest.mark.parametrize("order", "CF")
def test_inputs_are_left_untouched(order):
    host = np.array(sample((3, 3)) + 5 * np.eye(3), order=order)
    a = gl.give_cuda(host)
    results = [getattr(linalg, name)(a) for name in SQUARE + ANY_SHAPE]
    gl.synchronize([results, linalg.solve(a, a), linalg.lstsq(a, a)])
    np.testing.assert_array_equal(a.get(), host)


def test_polyfit():
    given = "x = np.linspace(-1, 1, 4); y = sample(4); Y = sample((4, 2)); "
    lines = """
        np.polyfit(x, y, 2), np.polyfit(x, Y, 2), np.polyfit([0, 1, 2, 3], [1, 0, 1, 3], 2.0)
        np.polyfit(x, y, 2, full=True), np.polyfit(x, y, 2, 0.5, True)
        np.polyfit(x, y, 2, w=[1, 2, 1, 3], cov=True), np.polyfit(x, Y, 2, w=y + 3, cov=True)
        np.polyfit(x, y, 2, cov='unscaled'), np.polyfit(x, Y, 2, cov='unscaled')
        np.polyfit(x, y + 1j, 2)
        [np.asarray(c, 'f4') for c in np.polyfit(x.astype('f4'), y.astype('f4'), 2, full=True)]
        np.polyfit(x.astype('f4'), y.astype('f4'), 2).dtype
        np.polyfit(x[:3], y[:3], 2, cov=True)  # raises ValueError
        np.polyfit(x, y, -1)  # raises ValueError
        np.polyfit(x, y[:3], 1)  # raises TypeError
        np.polyfit(Y, y, 1)  # raises TypeError
        np.polyfit([], [], 1)  # raises TypeError
        np.polyfit(x, y, 1, w=[1])  # raises TypeError
    """
    compare_given("\n".join(given + x.strip() for x in lines.strip().splitlines()), order=False)
    with pytest.warns(np.exceptions.RankWarning):
        gl.polyfit_cuda([1, 1, 2, 2], [1, 2, 3, 4], 2)


def test_roots():
    compare_given("""
        np.sort(np.roots([0, 1, -3, 2, 0, 0])), np.sort(np.roots(np.array([1, -3, 2], 'f4')))
        r = np.roots([1, 0, 4]); r.dtype, np.sort(r.imag)
        np.roots([1j, 2]), np.roots([3, 0]), np.roots([0, 0]), np.roots([]), np.roots([5])
        np.roots(np.array([3, 0], 'f4'))
        np.roots([[1, 2]])  # raises ValueError
        np.roots([1, np.nan])  # raises LinAlgError
    """)
