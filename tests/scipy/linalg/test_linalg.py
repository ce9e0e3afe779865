"""gpulinalg.scipy.linalg against SciPy."""

import inspect
import itertools

import numpy as np
import pytest
import scipy.linalg

import gpulinalg as gl
from gpulinalg.scipy import linalg
from gpulinalg.scipy._namespace import OWN_NAMES
from gpulinalg.scipy.linalg._factors import row_order
from tests.support import (
    OLDER_SCIPY,
    Errors,
    counted,
    outcome,
    public_type,
    quiet,
    run_python,
    sample,
)

broad = pytest.mark.only("cpu", "cuda")
#: A stack for the kernels of our own, and a matrix for the vendor's routines.
each_path = pytest.mark.parametrize("shape", [(3, 4, 4), (66, 66)], ids=["small", "large"])
STRUCTURES = [None, "gen", "general", "sym", "symmetric", "her", "hermitian", "pos", "banded"]
STRUCTURES += [
    "positive definite",
    "diagonal",
    "tridiagonal",
    "upper triangular",
    "lower triangular",
]
#: One call of each function, for a matrix or stack that is positive definite if it is square.
CALLS = {
    "lu": lambda la, a: la.lu(a),
    "lu_factor": lambda la, a: la.lu_factor(a),
    "lu_solve": lambda la, a: la.lu_solve(la.lu_factor(a), a, 1),
    "cholesky": lambda la, a: la.cholesky(a),
    "cho_solve": lambda la, a: la.cho_solve(la.cho_factor(a), a),
    "solve_triangular": lambda la, a: la.solve_triangular(a, a),
    "solve": lambda la, a: la.solve(a, a),
    "inv": lambda la, a: la.inv(a),
    "det": lambda la, a: la.det(a),
    "eigh": lambda la, a: [abs(x) for x in la.eigh(a)],
    "eigvalsh": lambda la, a: la.eigvalsh(a, a),
    "expm": lambda la, a: la.expm(a),
    "null_space": lambda la, a: abs(la.null_space(a)),
    "polar": lambda la, a: la.polar(a),
    "block_diag": lambda la, a: la.block_diag(a, a),
    "svd": lambda la, a: [abs(x) for x in la.svd(a, False, lapack_driver="gesvd")],
    "svdvals": lambda la, a: la.svdvals(a),
    "orth": lambda la, a: abs(la.orth(a)),
    "pinv": lambda la, a: la.pinv(a, return_rank=True),
    "pinvh": lambda la, a: la.pinvh(a),
}
each_function = pytest.mark.parametrize("name", CALLS)

pytestmark = pytest.mark.skipif(
    np.lib.NumpyVersion(scipy.__version__) < "1.17.0", reason="the oracle must take stacks"
)


def adjoint(a):
    return a.conj().mT


def definite(shape, dtype="f8", seed=0):
    a = sample(shape, dtype, seed)
    return (a @ adjoint(a) / shape[-1] + np.eye(shape[-1])).astype(dtype)


def dominant(shape, dtype="f8"):
    """Return matrices with no symmetry, of which each triangle is part of a definite matrix."""
    a = sample(shape, dtype)
    return np.where(np.eye(shape[-1]), a.real + 3 * shape[-1], a)


def assert_close(ours, theirs, ulps=100):
    """Allow `ulps` roundings of the largest entry: the matrices here are well conditioned."""
    if isinstance(theirs, tuple | list):
        for pair in zip(ours, theirs, strict=True):
            assert_close(*pair, ulps)
        return
    if theirs is None or type(theirs) is int:
        assert type(ours) is type(theirs) and ours == theirs
        return
    assert isinstance(ours, gl.Array)
    theirs, allowed = np.asarray(theirs), 0
    if theirs.dtype.kind in "fc":
        allowed = ulps * np.finfo(theirs.dtype).eps * abs(theirs[theirs == theirs]).max(initial=0)
    np.testing.assert_allclose(ours.get(), theirs, 0, allowed, strict=True)


def check(function, *arrays, ulps=100, raises=None):
    """Compare ``function(library, *arrays)``, or the error, and see that the inputs are kept."""
    given = [gl.give_cuda(x) for x in arrays]
    theirs = outcome(function, scipy.linalg, *(np.array(x) for x in arrays))
    if Errors().check(theirs, [np.shape(x) for x in arrays], raises):
        with pytest.raises(public_type(theirs)) as error, quiet():
            function(linalg, *given)
        assert public_type(error.value) is public_type(theirs)
    else:
        with quiet():
            assert_close(function(linalg, *given), theirs, ulps)
    for mine, original in zip(given, arrays, strict=True):
        np.testing.assert_array_equal(mine.get(), original)


@pytest.mark.only("cpu")
def test_the_modules_load_on_demand_and_without_scipy():
    code = """
        import sys, gpulinalg as gl
        print("gpulinalg.scipy" in sys.modules, "scipy" in gl.__all__, "geometry" in dir(gl))
        print(gl.scipy.linalg.lu.__name__, gl.geometry.dots.__name__, "scipy" in sys.modules)
    """
    assert run_python(code).stdout == "False False True\nlu dots False\n"


def test_signatures_and_classes_are_scipys():
    def parameters(function):
        # SciPy 1.18 marks a deprecated argument by a bare object, where it had None.
        return [
            (p.name, p.kind, None if type(p.default) is object else p.default)
            for p in inspect.signature(function).parameters.values()
        ]

    for name in {*OWN_NAMES["scipy.linalg"], "LinAlgWarning"}:
        ours, theirs = getattr(linalg, name), getattr(scipy.linalg, name)
        if isinstance(theirs, type):
            assert ours is theirs
            continue
        wanted = parameters(theirs)
        if name == "eigvals" and OLDER_SCIPY:
            wanted.insert(3, ("overwrite_b", inspect.Parameter.POSITIONAL_OR_KEYWORD, False))
        assert parameters(ours) == wanted, name


@broad
@each_function
def test_dtypes_are_scipys(name):
    for dtype in ["?", "i1", "u2", "i4", "f2", "f4", "c8", "c16"]:
        check(CALLS[name], np.array(np.eye(2) if dtype == "?" else [[2, 1], [1, 1]], dtype))


@broad
def test_mixed_dtypes_are_scipys():
    for first, second in [("i1", "f4"), ("i4", "f4"), ("i1", "u2"), ("f8", "c8"), ("c8", "f4")]:
        a, b = np.array([[3, 1], [1, 2]], first), np.array([[2, 1], [1, 4]], second)
        check(lambda la, a, b: [la.solve(a, b), la.solve_triangular(a, b), la.eigvalsh(a, b)], a, b)
        check(lambda la, a, b: [la.cho_solve((a, True), b), la.lu_solve((a, [1, 1]), b)], a, b)


@broad
@each_function
def test_empty_and_oblong_input_is_treated_as_in_scipy(name):
    takes_oblong = ("lu", "lu_factor", "null_space", "polar", "block_diag")
    takes_oblong += ("svd", "svdvals", "orth", "pinv")
    for shape in [(0, 0), (3, 0, 0), (1, 1), (0, 2), (2, 0), (2, 3), (3, 2)]:
        a = abs(sample(shape)) + 1
        if name == "lu_solve" and shape[-1] != shape[-2]:  # SciPy leaves these to its wrapper
            with pytest.raises(ValueError, match="square"):
                CALLS[name](linalg, a)
        elif shape[-1] == shape[-2] or name in takes_oblong:
            check(CALLS[name], a)
        else:
            check(CALLS[name], a, raises=np.linalg.LinAlgError if name == "expm" else ValueError)


@broad
@each_function
def test_an_empty_stack_gives_an_empty_stack(name):
    results = CALLS[name](linalg, np.ones((0, 4, 4)))
    for result in results if isinstance(results, tuple | list) else [results]:
        assert result.shape[0] == 0


@broad
@each_function
def test_views_and_deep_stacks(name):
    a = definite((2, 3, 4, 4), "c16") / 4
    check(lambda la, a: CALLS[name](la, a[::-1, ::2].mT), a)


@broad
@pytest.mark.parametrize("name", sorted(set(CALLS) - {"expm", "block_diag"}))
def test_infinities_and_nan_are_refused(name):
    for bad in (np.nan, -np.inf):
        a = definite((3, 4, 4))
        a[2, 0, 1] = bad
        with pytest.raises(ValueError, match="infs or NaNs"):
            CALLS[name](linalg, a)


@broad
def test_check_finite_covers_b_and_can_be_turned_off():
    a, b = np.eye(4), np.full((4, 4), np.nan)
    for solver, first in [
        (linalg.solve, a),
        (linalg.solve_triangular, a),
        (linalg.cho_solve, (a, True)),
        (linalg.lu_solve, (a, np.arange(4))),
    ]:
        with pytest.raises(ValueError, match="infs or NaNs"):
            solver(first, b)
        assert np.isnan(solver(first, b, check_finite=False).get()).all()


@broad
@pytest.mark.parametrize("name", sorted(set(CALLS) - {"expm", "null_space", "orth"}))
def test_without_checks_nothing_is_fetched(name):
    a = gl.give_cuda(definite((3, 4, 4)))
    with gl.options(check_linalg=False), counted() as change:
        gl.synchronize(CALLS[name](linalg, a))
    assert change.bytes_to_host == 0


@each_path
def test_lu_and_its_solver(shape):
    a, b = dominant(shape), sample((*shape[:-1], 4), seed=1)
    a = np.random.default_rng(0).permutation(a, axis=-2)
    check(lambda la, a: [*la.lu(a), *la.lu_factor(a, overwrite_a=True)], a)
    check(lambda la, a, b: la.lu_solve(la.lu_factor(a), b, overwrite_b=True), a, b)


@broad
@pytest.mark.parametrize("shape", [(2, 5, 3), (2, 3, 5), (70, 9), (9, 70), (4, 4)])
def test_every_form_of_lu(shape):
    for dtype, permute_l, p_indices in itertools.product(
        ["f4", "c16"], [False, True], [False, True]
    ):
        form = {"permute_l": permute_l, "p_indices": p_indices}
        check(lambda la, a, form=form: la.lu(a, **form), sample(shape, dtype))


@broad
@pytest.mark.parametrize("m", [1, 2, 3, 4, 5, 6, 130])
def test_pivots_become_the_order_that_swapping_gives(m):
    if m < 10:
        pivots = np.array(list(itertools.product(*(range(i, m) for i in range(m)))))
    else:  # the longest chain, the most crowded target, and a mixture
        steps = np.arange(m)
        mixture = np.random.default_rng(0).integers(steps, m)
        pivots = np.stack([np.minimum(steps + 1, m - 1), np.full(m, m - 1), mixture])
    for k in (m, (m + 1) // 2):
        wanted = np.tile(np.arange(m), (len(pivots), 1))
        for order, row in zip(wanted, pivots[:, :k], strict=True):
            for i, j in enumerate(row):
                order[[i, j]] = order[[j, i]]
        assert_close(row_order(gl.give_cuda(pivots[:, :k]), m), wanted)


def test_a_singular_lu_warns_and_its_solver_gives_nan():
    a = dominant((3, 4, 4))
    a[1, :, 2] = 0
    with pytest.warns(scipy.linalg.LinAlgWarning, match=r"entry 2 .*matrix \[1\]"):
        factors = linalg.lu_factor(a)
    x = linalg.lu_solve(factors, np.ones((3, 4, 4))).get()
    assert np.isnan(x[1]).all() and np.isfinite(x[::2]).all()


@broad
def test_bad_pivots_are_refused_or_kept_in_range():
    for pivots in ([0, 1, 2, 4], [-1, 1, 2, 3], [0, 0, 2, 3], [0, 1, 2]):
        with pytest.raises(ValueError, match="piv"):
            linalg.lu_solve((np.eye(4), pivots), np.ones(4))
    with pytest.raises(TypeError, match="piv"):
        linalg.lu_solve((np.eye(4), np.arange(4.0)), np.ones(4))
    with gl.options(check_linalg=False):
        assert linalg.lu_solve((np.eye(4), [2**40, -(2**40), 9, 9]), np.ones(4)).tolist() == [1] * 4


@each_path
def test_cholesky_and_its_solver_read_one_triangle(shape):
    a, b = dominant(shape), sample((*shape[:-1], 4), seed=1)
    check(lambda la, a: la.cholesky(a, lower=True, overwrite_a=True), a)
    check(lambda la, a, b: la.cho_solve(la.cho_factor(a, lower=True), b), a, b)


@broad
def test_cho_solve_takes_scipys_factors_and_their_flags():
    a, b = dominant((3, 4, 4), "c16"), sample((4,))
    for lower in (False, True):
        factor = scipy.linalg.cho_factor(a, lower)
        assert_close(linalg.cho_solve(factor, b), scipy.linalg.cho_solve(factor, b))
    flags = np.array([True, False, True])
    wanted = [scipy.linalg.cho_solve(pair, b) for pair in zip(a, flags, strict=True)]
    assert_close(linalg.cho_solve((a, flags), b), np.stack(wanted))


@broad
@each_path
def test_every_triangle_and_transposition(shape):
    a, b = dominant(shape, "c16") / (3 * shape[-1]), sample((*shape[:-1], 2), "c16", 1)
    for options in itertools.product([0, 1, 2, "N", "T", "C"], [False, True], [False, True]):
        check(lambda la, a, b, options=options: la.solve_triangular(a, b, *options), a, b)
    a = np.random.default_rng(0).permutation(a, axis=-2)
    for trans in range(3):
        check(lambda la, a, b, trans=trans: la.lu_solve(la.lu_factor(a), b, trans), a, b)


@broad
@pytest.mark.parametrize("stack", [(), (1,), (3,), (2, 1)])
def test_right_hand_sides_broadcast(stack):
    a = dominant((*stack, 4, 4))
    for shape in [(4,), (4, 0), (4, 70), (3, 4, 1), (5, 2, 3, 4, 2), (5,), (3, 4), (7, 4, 1)]:
        b = sample(shape, seed=1)
        misfit = shape in [(5,), (3, 4)] or (stack, shape) == ((3,), (7, 4, 1))
        for solve in [
            lambda la, a, b: la.solve_triangular(a, b, "T"),
            lambda la, a, b: la.cho_solve(la.cho_factor(a), b),
            lambda la, a, b: la.lu_solve(la.lu_factor(a[..., ::-1, :]), b),
            lambda la, a, b: la.solve(a, b, assume_a="diagonal"),
        ]:
            check(solve, a, b, raises=ValueError if misfit else None)


@broad
@pytest.mark.parametrize("assume_a", STRUCTURES)
def test_solve_reads_what_its_structure_names(assume_a):
    for dtype, lower in itertools.product(["f4", "f8", "c16"], [False, True]):
        options = {"assume_a": assume_a, "lower": lower}
        a, b = dominant((3, 4, 4), dtype), sample((4, 2), dtype, 1)
        if assume_a in ("her", "hermitian") and dtype == "c16":
            a += 1j * np.eye(4)
        check(lambda la, a, b, options=options: la.solve(a, b, **options), a, b)
        with quiet():
            identity = np.eye(4, dtype=dtype)
            assert_close(linalg.inv(a, **options), scipy.linalg.solve(a, identity, **options))
        if dtype == "f8":
            wanted = scipy.linalg.solve(a, identity, **options).mT @ b
            assert_close(linalg.solve(a, b, transposed=True, **options), wanted)


@broad
def test_solve_takes_single_numbers():
    for a, b in [(2.0, 3.0), ([2.0], [1.0, 2.0, 3.0]), ([[2.0]], [[1.0, 2.0]])]:
        check(lambda la, a, b: la.solve(a, b), a, b)
    check(lambda la, a, b: la.solve(a, b), np.eye(2), 1.0, raises=ValueError)


@broad
@pytest.mark.parametrize("assume_a", ["gen", "sym", "pos", "diagonal", "lower triangular"])
def test_a_singular_matrix_is_named_or_gives_nan(assume_a):
    a = dominant((3, 4, 4))
    a[1, 2] = a[1, :, 2] = 0
    with pytest.raises(linalg.LinAlgError, match=r"matrix \[1\]"):
        linalg.solve(a, np.ones(4), assume_a=assume_a)
    with gl.options(check_linalg=False):
        x = linalg.solve(a, np.ones(4), assume_a=assume_a).get()
    assert np.isnan(x[1]).all() and np.isfinite(x[::2]).all()


def check_eigh(a, b, **options):
    """Vectors are compared once each is turned to SciPy's sign, or phase."""
    values, vectors = scipy.linalg.eigh(a, b, **options)
    ours = linalg.eigh(a, b, **options)
    assert_close(ours[0], values)
    overlap = np.sum(vectors.conj() * ours[1].get(), -2, keepdims=True)
    # A vector's error grows as the gap to the next eigenvalue shrinks.
    spectrum = scipy.linalg.eigvalsh(a, b, lower=options.get("lower", True), type=options["type"])
    closeness = abs(spectrum).max() / np.diff(spectrum).min()
    assert_close(ours[1], vectors * (overlap / abs(overlap)), 20 * closeness)


@each_path
def test_vibration_modes(shape):
    check_eigh(sample(shape, seed=1), definite(shape), type=1)


@broad
@pytest.mark.parametrize("dtype", ["f4", "c16"])
def test_every_kind_of_eigenproblem(dtype):
    a, b = sample((3, 4, 4), dtype, 1), dominant((3, 4, 4), dtype)
    for kind, lower, subset in itertools.product([1, 2, 3], [False, True], [None, (1, 2)]):
        options = {"type": kind, "lower": lower, "subset_by_index": subset}
        for pair in [(a, b), (a, b[0]), (a[0], b), (a, None)]:
            check_eigh(*pair, **options)
        check(lambda la, a, b, options=options: la.eigvalsh(a, b, **options), a, b)


@broad
def test_a_subset_by_value_is_open_below_and_may_start_anywhere():
    a = np.stack([np.diag([4.0, 1, 3, 2]), np.diag([2.0, 3, 8, 9])])
    for bounds in [(1, 3), (20, np.inf), (-np.inf, np.inf), (0, 3)]:
        options = {"subset_by_value": bounds}
        raises = ValueError if bounds == (0, 3) else None  # the matrices have 3 and 2 values there
        check(
            lambda la, a, options=options: [abs(x) for x in la.eigh(a, **options)], a, raises=raises
        )
        check(
            lambda la, a, options=options: la.eigvalsh(4 * a, 4 * np.eye(4), **options),
            a,
            raises=raises,
        )
    check_eigh(sample((4, 4)), definite((4, 4)), type=1, subset_by_value=(0, np.inf))


@broad
def test_every_driver_gives_the_same():
    a, b = sample((4, 4)), definite((4, 4))
    for driver in ("ev", "evd", "evr", "evx", "gv", "gvd", "gvx"):
        subset = [1, 2] if driver[-1] in "rx" else None
        check_eigh(a, b if "g" in driver else None, type=1, driver=driver, subset_by_index=subset)


@broad
def test_an_indefinite_b_is_an_error():
    with pytest.raises(linalg.LinAlgError, match="positive definite"):
        linalg.eigh(np.eye(4), -np.eye(4))


@each_path
def test_expm(shape):
    check(lambda la, a: la.expm(a), sample(shape))


@broad
def test_expm_scales_each_matrix_of_a_stack_by_itself():
    a = sample((4, 4), "c16")
    scales = [0, 1e-300, 1e-9, 1, 30, 1e4]
    results = linalg.expm(np.multiply.outer(scales, a - adjoint(a)))
    values, vectors = np.linalg.eigh(1j * (a - adjoint(a)))
    for scale, result in zip(scales, results, strict=True):
        wanted = vectors * np.exp(-1j * scale * values) @ adjoint(vectors)
        assert_close(result, wanted, 20 * max(1, scale * abs(values).max()))


@broad
@pytest.mark.parametrize("precision, dtype", [("double", "f8"), ("input", "f4")])
def test_expm_of_stiff_and_lopsided_matrices(precision, dtype):
    huge = float(np.finfo(dtype).max) ** 0.5
    cases = [
        ([[1, 1e15], [0, -1]], [[np.e, 1e15 * np.sinh(1)], [0, 1 / np.e]]),
        ([[0, 1e4], [1e-4, 0]], [[np.cosh(1), 1e4 * np.sinh(1)], [1e-4 * np.sinh(1), np.cosh(1)]]),
        ([[-1e9, 0], [1e9, -1]], [[0, 0], [1 / np.e / (1 - 1e-9), 1 / np.e]]),
        ([[-huge, 1], [1, -huge]], [[0, 0], [0, 0]]),
        ([[-huge, 0], [0, 1]], [[0, 0], [0, np.e]]),
        ([[64, 64], [-64, -64]], [[65, 64], [-64, -63]]),
    ]
    a, wanted = np.array(cases, dtype).swapaxes(0, 1)
    with gl.options(linalg_precision=precision):
        ours = linalg.expm(a).get()
    np.testing.assert_allclose(ours[:-1], wanted[:-1], 20 * np.finfo(dtype).eps, strict=True)
    # The last one's condition number is a sixth of its squared norm.
    np.testing.assert_allclose(ours[-1], wanted[-1], 128**2 / 6 * np.finfo(dtype).eps)


@broad
@pytest.mark.parametrize("dtype", ["f4", "f8", "c16"])
def test_expm_of_a_diagonal_is_exp_of_its_elements(dtype):
    extremes = [2000, -np.inf, np.inf, np.nan, -1e5, 1e5, 0]
    a = np.array([*(np.diag([x, 1, -3]) for x in extremes), sample((3, 3)) - 9 * np.eye(3)], dtype)
    with quiet():
        wanted = scipy.linalg.expm(a)
    ours = linalg.expm(a)
    np.testing.assert_allclose(ours[:-1].get(), wanted[:-1], 4 * np.finfo(dtype).eps, strict=True)
    assert_close(ours[-1], wanted[-1])


@broad
def test_an_overflow_in_a_triangle_does_not_spread():
    a, e = np.array([[2000.0, 1, 1], [0, 1, 1], [0, 0, 2]]), np.e
    wanted = np.array([[np.inf, np.inf, np.inf], [0, e, e * e - e], [0, 0, e * e]])
    for n in (2, 3):
        np.testing.assert_allclose(linalg.expm(a[:n, :n]).get(), wanted[:n, :n], 1e-15)
        np.testing.assert_allclose(linalg.expm(a[:n, :n].T).get(), wanted[:n, :n].T, 1e-15)
    np.testing.assert_allclose(linalg.expm([[-np.inf, 1], [0, 1]]).get(), [[0, 0], [0, np.e]])


@broad
def test_expm_of_triangles_with_close_or_equal_diagonals():
    a = np.triu(sample((4, 5, 5), "c16"), 1) + np.multiply.outer([0, 1e-9, 1, 9], np.diag(range(5)))
    a = np.concatenate([a, 4 * a.mT]) - 2 * np.eye(5)
    # Turned, they take the general way. SciPy's own way for triangles cancels.
    turn = np.eye(5)[[2, 0, 4, 1, 3]]
    for ours, matrix in zip(linalg.expm(a), a, strict=True):
        assert_close(ours, turn.T @ scipy.linalg.expm(turn @ matrix @ turn.T) @ turn, 1000)


@broad
def test_expm_keeps_nan_to_its_own_matrix():
    a = sample((3, 4, 4))
    a[0, 1, 2], a[1, 2, 1] = np.nan, np.inf
    ours = linalg.expm(a)
    assert np.isnan(ours[:2].get()).all()
    assert_close(ours[2], scipy.linalg.expm(a[2]))


@broad
@pytest.mark.parametrize("shape", [(3, 4, 4), (2, 5), (70, 4)])
def test_null_space(shape):
    def projector(la, a, **options):
        basis = la.null_space(a, **options)
        return basis @ adjoint(basis)

    a = sample((*shape[:-1], 2), "c16") @ sample((2, shape[-1]), "c16", 1)
    check(projector, a)
    check(projector, 0 * a)
    check(lambda la, a: projector(la, a, rcond=1e-6), a + 1e-9 * sample(shape, seed=2))


def test_polar_and_block_diag():
    check(lambda la, a: [*la.polar(a), la.block_diag(a, a[0, :2])], dominant((3, 4, 4)))


@broad
def test_polar_of_oblong_matrices():
    for shape, side in itertools.product([(2, 5, 3), (3, 5)], ["left", "right"]):
        check(lambda la, a, side=side: la.polar(a, side), sample(shape, "c8"))


@broad
def test_block_diag_of_odd_blocks():
    for blocks in [
        (),
        ([], [[]], 1),
        (np.ones((2, 1, 1, 2), "i1"), np.ones((3, 2, 0), "f2"), True),
    ]:
        check(lambda la, *blocks: la.block_diag(*blocks), *blocks)
    check(
        lambda la, a, b: la.block_diag(a, b),
        np.ones((2, 1, 1)),
        np.ones((3, 1, 1)),
        raises=ValueError,
    )


@pytest.mark.parametrize(
    "call, error, word",
    [
        ("solve(a, a, assume_a='square')", ValueError, "assume_a"),
        ("inv(a, assume_a='square')", ValueError, "assume_a"),
        ("solve(a, a * 1j, transposed=True)", NotImplementedError, "transposed"),
        ("solve_triangular(a, a, trans=3)", ValueError, "trans"),
        ("lu_solve((a, [0, 1]), a, trans=-1)", ValueError, "trans"),
        ("cho_solve((a, True), 1.0)", ValueError, "does not fit"),
        ("lu(a[0])", ValueError, "two dimensions"),
        ("lu([['a']])", TypeError, "U1"),
        ("eigh(a, a, type=4)", ValueError, "type"),
        ("eigh(a, [[1.0]])", ValueError, "does not fit"),
        ("eigh(a, a, driver='evr')", ValueError, "takes no b"),
        ("eigh(a, driver='gvd')", ValueError, "needs b"),
        ("eigh(a, driver='evd', subset_by_index=[0, 0])", ValueError, "no subset"),
        ("eigvalsh(a, driver='fast')", ValueError, "driver"),
        ("eigh(a, subset_by_index=[1, 2])", ValueError, "subset_by_index"),
        ("eigh(a, subset_by_index=[-1, 0])", ValueError, "subset_by_index"),
        ("eigh(a, subset_by_value=[1, 1])", ValueError, "subset_by_value"),
        ("eigh(a, subset_by_index=[0, 1], subset_by_value=[0, 1])", ValueError, "not both"),
        ("null_space(a, lapack_driver='fast')", ValueError, "lapack_driver"),
        ("polar(a, 'top')", ValueError, "side"),
    ],
)
def test_a_bad_argument_is_named(call, error, word):
    with pytest.raises(error, match=word):
        eval(call, {**vars(linalg), "a": np.eye(2)})


@broad
def test_null_spaces_of_unequal_size_cannot_be_stacked():
    with pytest.raises(ValueError, match="from 0 to 4"):
        linalg.null_space([np.eye(4), np.zeros((4, 4))])
