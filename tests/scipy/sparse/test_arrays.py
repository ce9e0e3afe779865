"""Sparse arrays against SciPy's."""

import ast
import pickle

import numpy as np
import pytest
import scipy.sparse

import gpulinalg as gl
from gpulinalg.scipy import sparse
from gpulinalg.scipy.sparse import _products
from tests.support import Errors, announced, counted, memory_within, outcome, public_type, sample

broad = pytest.mark.only("cpu", "cuda")


def triplets(shape, count, dtype="f8", seed=0):
    """Unsorted, with duplicates and empty rows. Whole numbers make every order of summing exact."""
    rng = np.random.default_rng(seed)
    data = rng.integers(-3, 4, count) + (
        1j * rng.integers(-3, 4, count) * (np.dtype(dtype).kind == "c")
    )
    data = (data if np.dtype(dtype).kind == "c" else data.real.astype(int)).astype(dtype)
    return data, (rng.integers(1, shape[0] - 1, count), rng.integers(shape[1], size=count))


def assert_same(ours, theirs, note):
    if isinstance(theirs, tuple):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair, note)
    elif scipy.sparse.issparse(theirs):
        assert isinstance(ours, sparse.sparray), note
        host = gl.get_cuda(ours)
        host.tocsr().check_format()
        assert host.format == ours.format and host.nnz == ours.nnz, note
        np.testing.assert_allclose(
            host.toarray(), theirs.toarray(), 1e-15, 0, True, note, strict=True
        )
    elif isinstance(ours, gl.Array):
        np.testing.assert_allclose(ours.get(), theirs, 1e-15, 0, True, note, strict=True)
    else:
        assert ours == theirs, note


def compare(lines, format="csr", dtype="f8", count=40):
    """Each line is an expression in a (9, 7), b (9, 7), c (7, 5) and the two modules."""
    for line in lines.strip().splitlines():
        results = []
        for module, library in ((sparse, gl.numpy), (scipy.sparse, np)):
            make = getattr(module, f"{format}_array")
            shapes = {"a": (9, 7), "b": (9, 7), "c": (7, 5)}
            names = {
                name: make(triplets(shape, count, dtype, seed), shape)
                for seed, (name, shape) in enumerate(shapes.items())
                if name in compile(line.strip(), "", "eval").co_names
            }
            names |= {"sparse": module, "np": library, "numpy": np}
            names["ints"] = lambda shape, np=library: np.array(sample(shape, "i8"), dtype)
            results.append(outcome(eval, line.strip(), names))
        ours, theirs = results
        if Errors().check(theirs, line, announced(line)):
            is_several = isinstance(ast.parse(line.strip(), mode="eval").body, ast.Tuple)
            assert not is_several, f"{line}: {theirs!r} hides the rest of the line"
            assert isinstance(ours, public_type(theirs)), f"{line}: {ours!r} for {theirs!r}"
        elif isinstance(ours, Exception):
            ours.add_note(line)
            raise ours
        else:
            assert_same(ours, theirs, line)


CORE = """
    a, a.toarray(), a.T, a.nnz, a.shape, a.format
    a @ ints(7), a @ ints((7, 3)), a @ ints((3, 14))[:, ::-2].T, ints(9) @ a
    a @ c, a + b, a * 2, a.sum(0), a.diagonal(-1)
"""


@pytest.mark.parametrize("format", ["csr", "coo"])
def test_core_operations(format):
    compare(CORE, format)


@broad
@pytest.mark.parametrize("dtype", ["?", "i1", "u4", "f4", "c16"])
@pytest.mark.usefixtures("gpu_routes")
def test_every_kind_of_dtype(dtype):
    compare(
        CORE + "a * b, a.sum(), a.sum(1), a.astype('c8'), abs(a), a.conj(), a @ numpy.ones(7)",
        dtype=dtype,
    )


@broad
@pytest.mark.parametrize("format", ["csr", "coo"])
@pytest.mark.parametrize("count", [0, 40])
def test_arithmetic_and_sums(format, count):
    compare(
        CORE.strip()
        + """
        a - b, (a - a).nnz, -a, a / 4, 3 * a, a ** 2, a + 0, 0 - a, sum([a, b]), a.multiply(b), (a != b)
        a + ints((9, 7)), ints(7) - a, numpy.ones((9, 7)) + a, a * ints(7), ints((9, 1)) * a, a / (ints(7) + 20)
        a.sum(), a.sum(axis=-1), a.sum(axis=(0, 1)), a.mean(0), a.sum(0, dtype=complex), a.trace(1), int(a.count_nonzero())
        a.diagonal(), a.diagonal(3), a.diagonal(7), a.diagonal(-20), a.toarray("F"), a.real, a.imag
        a.dot(ints(7)), a.T @ b, numpy.ones((2, 9)) @ a, a @ ([1] * 7), a @ ints((7, 0))
        a @ numpy.ones(7, "f2"), a @ (1j * ints(7)), a * np.float32(2), a * ints(1)[0]
        a.tocsr().nnz, a.tocsr().has_canonical_format, a.tocoo(), a.copy(), a.asformat("coo").format
        a @ ints(9)  # raises ValueError
        a @ b  # raises ValueError
        a + c  # raises ValueError
        a * c  # raises ValueError
        a * ints(9)  # raises ValueError
        a + 1  # raises NotImplementedError
        a ** 0  # raises NotImplementedError
        a @ 2  # raises ValueError
        a.sum(2)  # raises ValueError
        a.sum(())  # raises ValueError
        a.count_nonzero(0).astype(int), a.count_nonzero(axis=-1).astype(int), a.sum(0, out=np.zeros(7))
        a.sum(0, out=np.zeros(9))  # raises ValueError
        a.mean(1, out=np.zeros(7))  # raises ValueError
        a.toarray("F", np.zeros((9, 7)))  # raises ValueError
        len(a)  # raises TypeError
        bool(a)  # raises ValueError
        """,
        format,
        count=count,
    )


@broad
@pytest.mark.parametrize("format", ["csr", "coo"])
def test_small_dtypes_and_copies(format):
    compare("a - b, (a - a).nnz\n-a  # raises NotImplementedError", format, "?")
    compare("a.conj(copy=False) is a, a.conj() is a", format)
    a = getattr(sparse, f"{format}_array")(np.int8([[100, 0], [100, 2]]))
    assert a.mean(0, "i1").tolist() == [100, 1] and a.mean(dtype="i1") == 50
    assert_same(a.nonzero(), a.get().nonzero(), "nonzero")


def test_choosing_rows_and_columns():
    compare(
        """
        a[2:7], a[:, 1:], a[::-2, ::3], a[[5, 1, 5, -1]], a[:, [6, 0, 0]], a[...], a[..., :2], a[[]], a[4:2]
        a[np.arange(9) % 2 == 0][:, numpy.arange(7) > 2], a[np.ix_([1, 4], [0, 5, 6])], a[[[1], [4]], [0, 5]]
        a[3, 4], a[-2, 0], a[[1, 2, 3, 3], [0, 4, 6, 6]]
        a[9]  # raises IndexError
        a[[9]]  # raises IndexError
        a[:, [-8]]  # raises IndexError
        a[[True, False]]  # raises IndexError
        a[[1, 2], [1, 2, 3]]  # raises IndexError
        a[1, 2, 3]  # raises IndexError
        a[2**70, 0]  # raises IndexError
        a["x"]  # raises IndexError
        """
    )


@broad
def test_constructors():
    compare(
        """
        sparse.csr_array(ints((4, 6))), sparse.coo_array([[0, 1], [2, 0]], dtype="f4"), sparse.csr_array((2, 3))
        sparse.csr_array((0, 3), dtype=int).T, sparse.coo_array(a), sparse.csr_array(a.tocoo(), dtype=complex)
        sparse.csr_array(([1.0, 2, 3, 4], [2, 0, 2, 1], [0, 3, 3, 4])), sparse.coo_array(([5], ([1], [2])))
        sparse.diags_array([1.0, 2, 3]), sparse.diags_array([1.0, 2], offsets=-2), sparse.eye_array(3, 5, k=3)
        sparse.diags_array([-1.0, 2, -1], offsets=[-1, 0, 1], shape=(5, 4), format="csr"), sparse.eye_array(0)
        sparse.diags_array([ints(4), ints(3) * 1j], offsets=[0, 1]), sparse.kron(a, c), sparse.issparse(a)
        sparse.diags_array([[1.0, 2]], offsets=[0, 1])  # raises ValueError
        sparse.diags_array([1.0, 2], shape=(4, 4))  # raises ValueError
        sparse.eye_array(2, k=5)  # raises ValueError
        sparse.diags_array([1, 2], dtype=None), sparse.eye_array(2, dtype=None)
        """
    )


@pytest.mark.parametrize(
    ("message", "arguments", "shape"),
    [
        ("row indices include 2", ([1], ([2], [0])), (2, 2)),
        ("column indices include -1", ([1], ([0], [-1])), None),
        ("row indices has length 1", ([1, 2], ([0], [0, 1])), None),
        ("must be integers", ([1], ([0.5], [0])), None),
        ("cannot infer", ([], ([], [])), None),
        ("column indices include 5", ([1], [5], [0, 1]), (1, 2)),
        ("indptr has length 2", ([1], [0], [0, 1]), (2, 2)),
        ("indptr include 3", ([1], [0], [0, 3]), None),
        ("never decrease", ([1, 2], [0, 1], [0, 2, 1]), None),
        ("start with 0", ([1], [0], [1, 1]), None),
        ("inconsistent shapes", [[1, 2]], (2, 1)),
        ("two dimensions", [[[1, 2]]], None),
        ("from 0 up", (2, -1), None),
        ("float16", np.ones((1, 1), "f2"), None),
    ],
)
def test_bad_input_is_refused_when_the_matrix_is_built(message, arguments, shape):
    with pytest.raises(ValueError, match=message):
        sparse.csr_array(arguments, shape)


@pytest.mark.parametrize("format", ["bsr", "coo", "csc", "csr", "dia", "dok", "lil"])
def test_every_scipy_format_goes_and_comes_back(format):
    host = scipy.sparse.coo_array(triplets((9, 7), 40), (9, 7)).asformat(format)
    for given in (host, getattr(scipy.sparse, f"{format}_matrix")(host)):
        ours = gl.give_cuda(given)
        assert ours.format == ("coo" if format == "coo" else "csr")
        assert_same(ours, host, format)
        assert_same(pickle.loads(pickle.dumps(ours)), host, format)
    assert b"_formats" not in pickle.dumps(ours) and gl.give_cuda(host, "f4").dtype == "f4"
    assert_same(ours.T @ host, host.T @ host, format)


def test_unsorted_rows_and_duplicates_are_kept_until_summed():
    a = sparse.csr_array(([1.0, 2, -1, 4], [2, 0, 2, 1], [0, 3, 4]))
    assert not a.has_canonical_format and a.nnz == 4 and (a @ [1, 10, 100]).tolist() == [2, 40]
    assert abs(a).toarray().tolist() == [[2, 0, 0], [0, 4, 0]]
    a.sum_duplicates()
    assert a.indices.tolist() == [0, 2, 1] and a.has_canonical_format
    a.eliminate_zeros()
    assert (a.data.tolist(), a.indptr.tolist()) == ([2, 4], [0, 1, 2])


def test_duplicates_add_up_before_they_are_truncated():
    host = scipy.sparse.coo_array(([0.5, 0.5], ([0, 0], [0, 0])))
    assert sparse.csr_array(host, dtype=int).toarray().tolist() == [[1]]
    a = sparse.coo_array(host)
    assert a.sum(dtype=int) == 1 and a.sum(0, int).tolist() == [1]
    assert sparse.csr_array([[1.5], [1.5]]).sum(0, int).tolist() == [2]


def test_values_may_change_and_indices_may_not():
    rows = gl.give_cuda([0, 1])
    a = sparse.coo_array(([1.0, 2.0], (rows, [1, 0])))
    b = a.tocsr()
    before, rows[0] = b @ [1, 1], 99
    b *= 10
    a.data = a.data + 1
    assert before.tolist() == [1, 2] and (b.T @ [1, 1]).tolist() == [20, 10]
    assert (a @ [1, 1]).tolist() == [2, 3]
    with pytest.raises(ValueError, match="read-only"):
        b.indices[0] = 99
    with pytest.raises(ValueError, match="shape"):
        b.data = [1.0]
    with pytest.raises(TypeError, match="toarray"):
        gl.cos_cuda(b)


@pytest.mark.usefixtures("gpu_routes")
def test_a_product_may_overwrite_its_vector_and_fuses():
    shift = sparse.eye_array(3000, k=-1)
    x = gl.arange_cuda(3000.0)
    x[...] = shift @ x
    gl.synchronize(x)
    with counted() as change:
        gl.synchronize(residual := 2 * (x - shift @ x))
    assert change.launches == 1 and residual[2:].tolist() == [2] * 2998


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16", "i4"])
def test_long_rows(dtype):
    parts = triplets((30, 500), 4000, dtype)
    ours, theirs = sparse.csr_array(parts, (30, 500)), scipy.sparse.csr_array(parts, (30, 500))
    for x in (sample(500, "i1"), sample((5, 500), "i1").T, sample((500, 1), "i1")):
        assert_same(ours @ x, theirs @ x, str(x.shape))
    many = np.ones(300, dtype), (np.zeros(300, int),) * 2
    assert sparse.csr_array(many).data.tolist() == [300]


def test_infinities_stay_in_their_own_entries():
    a = sparse.csr_array(([np.inf, 1, 2 + 0j], ([0, 0, 1], [0, 0, 1])))
    assert a.data.tolist() == [np.inf, 2] and a.real[0, 1] == 0
    assert (a.real @ [1, np.nan])[0] == np.inf


@broad
def test_a_large_sparse_product_goes_in_parts(monkeypatch):
    monkeypatch.setattr(_products, "_MOST_TERMS", 20)
    compare("a @ c")


@broad
def test_a_matrix_too_large_to_be_dense_or_to_number_in_64_bits():
    with memory_within(10_000):
        a = sparse.coo_array(
            ([1, 2, 3], ([3, 0, 3], [2**62 - 1, 5, 2**62 - 1])), (4, 2**62)
        ).tocsr()
        assert (a.data.tolist(), a.indices.tolist()) == ([2, 4], [5, 2**62 - 1])
        assert a[3, 2**62 - 1] == 4 and (a + a)[[3]].sum() == 8
