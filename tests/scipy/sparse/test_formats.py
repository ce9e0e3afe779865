"""Every format, as an array and as a matrix, against SciPy's: classes as well as values."""

import copy
import io
import pickle
import warnings

import numpy as np
import pytest
import scipy.sparse

import gpulinalg as gl
from gpulinalg.scipy import sparse
from tests.support import Errors, announced, counted, memory_within, outcome, public_type

broad = pytest.mark.only("cpu", "cuda")
FORMATS = ["csr", "csc", "coo", "dia", "lil"]
KINDS = [f"{format}_{kind}" for format in FORMATS for kind in ("array", "matrix")]


def hard_input(rng, shape, dtype):
    """Triplets with duplicates, stored zeros, an empty row and a dense one, in no order."""
    (m, n), count = shape, shape[0] * shape[1] // 3
    rows = np.r_[rng.integers(1, m, count), np.full(n, m - 1)]
    columns = np.r_[rng.integers(n, size=count), rng.permutation(n)]
    data = rng.integers(-3, 4, len(rows)) + 1j * rng.integers(-3, 4, len(rows))
    data = data if np.dtype(dtype).kind == "c" else data.real.astype(int)
    return data.astype(dtype), (rows, columns)


def assert_same(ours, theirs, note):
    if isinstance(theirs, tuple | list):
        for at, pair in enumerate(zip(ours, theirs, strict=True)):
            assert_same(*pair, f"{note} [{at}]")
        return
    if scipy.sparse.issparse(theirs):
        assert type(ours).__name__ == type(theirs).__name__, note
        assert ours.shape == theirs.shape, note
        np.testing.assert_array_equal(ours.toarray().get(), ours.get().toarray(), note, strict=True)
        ours, theirs = ours.toarray(), theirs.toarray()
    if hasattr(ours, "get"):
        ours = ours.get()
    assert isinstance(ours, np.matrix) == isinstance(theirs, np.matrix), note
    np.testing.assert_allclose(ours, theirs, 1e-14, 1e-15, True, note, strict=True)


def compare(lines, kind, dtype="f8", seed=0):
    """Each line is statements and an expression, in a and b of (9, 7), c of (7, 5) and s of (7, 7)."""
    for line in map(str.strip, lines.strip().splitlines()):
        *statements, last = line.split("; ")
        results = []
        for module, library in ((sparse, gl.numpy), (scipy.sparse, np)):
            names = {"sparse": module, "np": library, "numpy": np, "scipy": scipy}
            names["make"] = make = getattr(module, kind)
            used = compile(line, "", "exec").co_names
            for at, (name, shape) in enumerate(
                {"a": (9, 7), "b": (9, 7), "c": (7, 5), "s": (7, 7)}.items()
            ):
                if name in used:
                    parts = hard_input(np.random.default_rng([seed, at]), shape, dtype)
                    names[name] = make(module.coo_array(parts, shape))
            names["ints"] = lambda *shape, xp=library: (
                xp.arange(np.prod(shape)).reshape(shape) % 5 - 2
            )

            def run(names=names, statements=statements, last=last):
                exec("\n".join(statements), names)
                return eval(last, names)

            with warnings.catch_warnings():
                warnings.simplefilter("ignore", scipy.sparse.SparseEfficiencyWarning)
                results.append(outcome(run))
        ours, theirs = results
        if Errors().check(theirs, line, announced(line)):
            assert isinstance(ours, public_type(theirs)), f"{line}: {ours!r} for {theirs!r}"
        elif isinstance(ours, Exception):
            ours.add_note(line)
            raise ours
        else:
            assert_same(ours, theirs, f"{kind}: {line}")


ARITHMETIC = """
    a + b, a - b, a @ c, a * 2, a.multiply(b), a.multiply(ints(7)), a.astype("c16"), a.T.toarray()
    a @ ints(7), a @ ints(7, 2), ints(9) @ a, a + ints(9, 7), ints(7) - a, a.todense()
    a.sum(0), a.sum(1), a.sum(), a.mean(1), a.diagonal(1), a.tocsr().count_nonzero(0).astype(int)
"""


@pytest.mark.parametrize("kind", ["csc_matrix", "dia_array"])
def test_core_operations(kind):
    compare(ARITHMETIC, kind)


@broad
@pytest.mark.parametrize("kind", KINDS)
def test_arithmetic_and_conversions(kind):
    compare(
        ARITHMETIC.strip()
        + """
        a.tocsr(), a.tocsc(), a.tocoo(), a.todia(), a.tolil(), a.todok(), a.reshape(21, -1), a.reshape((3, 21), order="F")
        a > 1, a != b, a < b, a == 0, a >= b, a <= ints(9, 7), a.maximum(b), a.minimum(-1), a.maximum(0), a == c
        a / 4, a.multiply(b.tocsr()[[8]]), a.multiply(b.tocsc()[:, [2]]).toarray(), a.power(2).toarray(), a + b.tocsc()
        a.resize(5, 9); a
        a *= 3; a /= 2; a += b; a
        x = ints(9, 7) * 1.0; x += a; x
        a.setdiag(9); a.setdiag([1, 2, 0], -2); a.setdiag(ints(30), 3); a
        sparse.tril(a, 1), sparse.triu(a, -2, "csr"), sparse.find(a)[2], sparse.kronsum(s, s), np.sum(a, axis=0), np.abs(a).toarray()
        sparse.vstack([a, b]), sparse.hstack([a, b], "csc", "f4"), sparse.bmat([[a, None], [s, c]]), sparse.block_diag([a, [[0, 2]], c])
        a.reshape(5, 5)  # raises ValueError
        a.setdiag(1, 7)  # raises ValueError
        a < c  # raises ValueError
        a.asformat("rows")  # raises ValueError
        sparse.bmat([[a, c]])  # raises ValueError
        """,
        kind,
    )


@broad
@pytest.mark.parametrize("format", FORMATS)
def test_matrices(format):
    compare(
        """
        a * c, a * ints(7), ints(9) * a, ints(2, 9) * a, (s**0).toarray(), s**3, a.T, a.getH(), a.getrow(-1), a.getcol(2)
        (a.sum(1).A1, a.sum(0) * ints(7, 2), a.T * a.sum(1), a.todense() * c, a.todense()[2], a.todense()[:, 1])
        d = a.sum(1); np.asarray(d).ravel(), np.power(d, 2).flatten(), d / 2 + d, d.T * d, d.max(), np.sum(d, axis=1), (d > 0).sum(0)
        a.astype("i2").asfptype(), a.astype("f4") / 2, a.tocsr().getnnz(1).astype(int), sparse.kron(a, c, "csr"), sparse.kron(a, sparse.eye(9))
        a.shape = 7, 9; a
        e = a.tocsc(); e.indices = 8 - e.indices; e.indptr = e.indptr.astype(int); f = b.tocoo(); f.row = 8 - f.row; f.col = f.col // 2; e, f
        d = numpy.ones((9, 7)); a.todense(out=d), d
        d = (s + 20 * sparse.eye(7)).todense(); numpy.ones((1, 7)) * d, d[:, np.argmax(ints(7))], np.dot(d, d) * ints(7, 1), np.linalg.inv(d) * ints(7, 1), np.var(d, 1), np.linalg.solve(d, d.T), numpy.abs(d)
        import copy; d = s.tocsr().todense(); e = copy.copy(d); e[:] = 0; d.shape = 1, 49; d, e, np.dot(s, s)
        e = a.tocsc(); f = e.tocoo(); f *= 2; e
        scipy.sparse.eye(9).toarray() * a, (scipy.sparse.eye(9).tocsr() * a).toarray(), (a * scipy.sparse.eye(7)).toarray()
        a * ints(9)  # raises ValueError
        a**2  # raises TypeError
        s**-1  # raises ValueError
        """,
        f"{format}_matrix",
    )


@broad
@pytest.mark.parametrize("dtype", ["f8", "i1", "c16"])
@pytest.mark.parametrize("kind", ["csr_array", "csc_matrix", "coo_matrix"])
def test_extremes(kind, dtype):
    compare(
        """
        a.max(), a.min(), a.max(0), a.min(axis=-1), a.min(1, explicit=True), a.nanmax(0), a.max(explicit=True)
        a.argmax(0), a.argmin(1), a.argmax(), a.argmin(), (a - a).argmax(1), abs(a).argmin(0)
        make((0, 3)).max()  # raises ValueError
        a.max(2)  # raises ValueError
        """,
        kind,
        dtype,
    )


def test_extremes_with_nan_are_those_of_the_dense_array():
    dense = np.array([[np.nan, 0, 1], [-1, -2, np.nan], [0, 0, 0], [-1, 0, -1]])
    a = sparse.csr_array(dense)
    for name in ("max", "nanmax", "nanmin"):
        np.testing.assert_array_equal(
            getattr(a, name)(1).toarray().get(), getattr(np, name)(dense, 1)
        )
    assert a.argmax(1).tolist() == dense.argmax(1).tolist()


INDEXING = """
    a[2], a[:, -1], a[1:5, 2], a[2:7, ::-2], a[[5, 1, 5]], a[:, [6, 0, 0]], a[np.ix_([1, 8], [0, 5, 5])], a[8, 3]
    free = np.arange(7) % 3 > 0; s[free][:, free], s[free, :], s[[1, 2, 6], [0, 0, 3]]
    a[[0, 8], :] = 0; a[:, 2] = 0; a
    a[0, 1] = 5; a[8, 1] += 2; a[[1, 1, 2], [3, 3, 0]] = [7, 8, 9]; a
    a[np.ix_([1, 0], [6, 2])] += ints(2, 2); a[3] = ints(7); a[:, 0] = ints(9, 1); a
    a[1:8, 2:] = c; a[[8, 0]] = b[[8, 3]]; a[:2, :2] = 4; a
    a[::-1] = a; a
    a[a > 1] = -9; a
    a[9, 0] = 1  ; a  # raises IndexError
    a[:2, :2] = ints(3); a  # raises ValueError
"""


@pytest.mark.parametrize(
    "kind",
    [
        "csc_matrix",
        *(
            pytest.param(x, marks=broad)
            for x in ("csr_array", "csr_matrix", "csc_array", "lil_matrix", "lil_array")
        ),
    ],
)
def test_reading_and_writing_parts(kind):
    compare(
        INDEXING.replace("a[::-1] = a;", "a[::-1] = a.copy();") if "lil" in kind else INDEXING, kind
    )


@broad
@pytest.mark.parametrize("seed", range(1, 7))
def test_random_structures(seed):
    kind, dtype = KINDS[seed % 4], ["f8", "c16", "i8"][seed % 3]
    compare(ARITHMETIC.strip() + INDEXING, kind, dtype, seed)


@broad
def test_vectors():
    compare(
        """
        v = a[8]; v + v, v * 2, v @ c, a @ v, v @ v, v @ ints(7), ints(3, 7) @ v, v.sum(), v.max(), v.argmin(), v[2], v[1:4], v.T
        v = make([0, 3, 0, 1.0]); v[0] = 2; v, v.tocoo().coords[0], v.reshape(2, 2), list(a)[8], a[None, 8].toarray(), sparse.vstack([v, v])
        make((3,)), sparse.coo_array(([1, 2], ([4, 4],)))
        a[0].tocsc()  # raises ValueError
        """,
        "csr_array",
    )


@broad
def test_constructors():
    compare(
        """
        sparse.diags([1.0, -2, 1], [-1, 0, 1], shape=(4, 5)), sparse.diags(ints(4) * 1.0, 1, format="csc"), sparse.identity(3), sparse.eye(2, 4, 1, "i2")
        sparse.spdiags(ints(2, 5), [0, -1], 4, 5), sparse.spdiags(ints(1, 3), 1), sparse.dia_array((ints(2, 3), [2, -1]), shape=(4, 5)).T
        sparse.diags(ints(4) * 1.0) * sparse.eye(4, k=1), sparse.eye(4) + sparse.eye(4, k=1), sparse.eye(4, k=1).nnz, sparse.eye(3).offsets
        sparse.csc_array(([1.0, 2, 3], [2, 0, 2], [0, 3, 3]), shape=(3, 2)).sorted_indices().indices.astype(int), sparse.csr_matrix([1, 0, 2])
        i = np.arange(3.0); sparse.coo_matrix((np.ones(3, int), (i, i[::-1])), shape=(3, 3)), sparse.csr_array(([2**63 + 1, 1], ([0, 1], [0, 1])), dtype="u8").data
        sparse.random_array((5, 6), density=0.3, rng=1), sparse.random(4, 4, 0.5, "csr", rng=numpy.random.default_rng(2)), sparse.block_array([[ints(2, 2), None], [None, sparse.eye(2)]])
        sparse.isspmatrix(a), sparse.isspmatrix_csr(sparse.eye(2).tocsr()), sparse.isspmatrix_csc(sparse.eye(2)), a.sqrt().nnz, a.sign(), round(a / 2)
        sparse.dia_array((ints(2, 3), [1, 1]), shape=(3, 3))  # raises ValueError
        sparse.csc_array([1, 2])  # raises ValueError
        """,
        "csr_array",
        "c16",
    )
    drawn = [sparse.random(9, 9, 0.5, rng=gl.numpy.random.default_rng(4)) for _ in range(2)]
    assert drawn[0].nnz == 40 and not (drawn[0] != drawn[1]).nnz


@broad
@pytest.mark.parametrize("kind", [*KINDS, "dok_matrix"])
def test_pickles_copies_and_files(kind):
    host = getattr(scipy.sparse, kind)(np.array([[1.0, 0, 2], [0, 3, 0]]))
    a = getattr(sparse, kind)(host)
    assert b"sparse._" not in pickle.dumps(a) and b"._matrix" not in pickle.dumps(a.todense())
    for same in (pickle.loads(pickle.dumps(a)), copy.deepcopy(a), gl.give_cuda(a)):
        assert_same(same, host, kind)
    assert_same(pickle.loads(pickle.dumps(a.todense())), host.todense(), kind)
    if kind[:3] not in ("lil", "dok"):
        sparse.save_npz(file := io.BytesIO(), a)
        file.seek(0)
        assert_same(sparse.load_npz(file), host, kind)


@broad
def test_an_array_that_was_a_matrix_warns_where_the_two_differ():
    host = scipy.sparse.csr_matrix([[1.0, 2], [0, 3]])
    a = gl.give_cuda(host)
    derived = [a, a.T, a[:, :], 2 * a + a, a @ a, abs(a).tocoo(), sparse.kron(host, [[1]])]
    derived += [sparse.eye_array(2) @ host, copy.copy(a), pickle.loads(pickle.dumps(a))]
    for x in derived:
        assert isinstance(x, sparse.sparray)
        for work in (lambda x: x * x, lambda x: x**2, lambda x: np.ones(2) * x):
            with pytest.warns(
                UserWarning, match=r"elementwise.*@.*csr_matrix\(host_matrix\)"
            ) as seen:
                work(x)
            assert seen[0].filename == __file__
    assert (sparse.csr_array(a) * a.toarray()).toarray().tolist() == [[1, 4], [0, 9]]


@broad
def test_host_operands_work_on_either_side():
    host, x = scipy.sparse.csr_matrix([[1.0, 2], [0, 3]]), gl.ones_cuda((2, 2))
    for kind in (scipy.sparse.csr_array, scipy.sparse.csc_matrix):
        theirs = kind(host)
        for line in ("x + a", "x - a", "x @ a", "x * a", "x == a"):
            want = eval(line, {"x": np.ones((2, 2)), "a": theirs})
            assert_same(eval(line, {"x": x, "a": theirs}), want, line)
        assert_same(theirs + x, theirs + np.ones((2, 2)), "reflected")
        for line in ("h + a", "h - a", "h @ a", "h * a", "h != a", "a @ h"):
            got = eval(line, {"h": theirs, "a": sparse.csr_matrix(host.T)})
            assert (
                got.toarray().tolist() == eval(line, {"h": theirs, "a": host.T}).toarray().tolist()
            )
    square = np.array([[1.0, 2], [3, 4]]).view(np.matrix)
    assert (square * x).tolist() == [[3, 3], [7, 7]] and (x * square).tolist() == [[4, 6], [4, 6]]
    assert (gl.asmatrix_cuda("1 2; 3 4").I * square).round(9).tolist() == [[1, 0], [0, 1]]


@broad
def test_adding_entries_warns_and_writing_zeros_adds_none(watched):
    a = sparse.csr_array(gl.asmatrix_cuda(np.eye(3)))
    a[1, 1], a[[0, 2], :] = 5, 0
    assert a.nnz == 3
    with pytest.warns(scipy.sparse.SparseEfficiencyWarning):
        a[0, 2] = 1
    assert a.toarray().tolist() == [[0, 0, 1], [0, 5, 0], [0, 0, 0]]


@broad
def test_time_and_memory_follow_the_entries():
    n = 2**40
    with memory_within(20_000):
        wide = sparse.csr_array(([1.0, 2], [n - 1, 5], [0, 1, 2]), shape=(2, n))
        assert wide.sum(1).tolist() == [1, 2] and wide.argmax(1).tolist() == [n - 1, 5]
        assert wide[:, [5, n - 1]].toarray().tolist() == [[0, 1], [2, 0]] and wide[:, 6:].nnz == 1
        assert (sparse.csr_array([[1.0, 1]]) @ wide).indices.tolist() == [5, n - 1]
        wide[0, :] = 0
        huge = sparse.coo_array(([1.0, 2, 3], ([n - 1, 0, n - 1], [7, 5, 7])), (n, n))
        assert abs(huge).data.tolist() == [2, 4] and huge.max() == 4 and wide.sum() == 2


def test_a_loop_of_products_converts_once_and_sees_changes():
    for a in (sparse.eye(3000, k=1), sparse.eye(3000, k=1).tocsc(), sparse.eye(3000, k=1).tocoo()):
        x = gl.arange_cuda(3000.0)
        gl.synchronize(x, a @ x)
        with counted() as change:
            gl.synchronize(a @ x)
        a *= 2
        assert change.launches == 1 and (a @ x)[5] == 12


@pytest.mark.only("simulator")
def test_a_product_that_cusparse_refuses_is_done_without_it(monkeypatch):
    from nvmath.bindings import cusparse

    def refuse(*arguments):
        raise cusparse.cuSPARSEError(cusparse.Status.INSUFFICIENT_RESOURCES)

    monkeypatch.setattr(cusparse, "sp_gemm_compute", refuse)
    compare("a @ c", "csr_array")


@pytest.mark.only("cpu")
def test_the_matrix_transpose_needs_two_axes():
    for kind in (sparse.csr_array, sparse.coo_matrix, sparse.dia_array, sparse.lil_array):
        a = kind([[1, 0, 2]])
        assert type(a.mT) is type(a.T) and a.mT.toarray().tolist() == [[1], [0], [2]]
    with pytest.raises(ValueError, match="two dimensions"):
        _ = sparse.coo_array([1, 2]).mT
