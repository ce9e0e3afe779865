"""The old libraries' interfaces, against NumPy and SciPy."""

import inspect

import numpy as np
import pytest
import scipy.linalg

import gpulinalg as gl
from gpulinalg.compat import compas_hpc as hpc
from gpulinalg.compat.skcuda import linalg, misc
from tests.support import run_python, sample

broad = pytest.mark.only("cpu", "cuda")
orders = pytest.mark.parametrize("order", "CF")
dtypes = pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16"])

UNARY = "abs acos asin atan ceil cos cosh exp floor log log10 sin sinh sqrt tan tanh".split()
COMPAS = (
    """
    give_cuda(a,type='real') get_cuda(a) device_cuda() rand_cuda(shape) zeros_cuda(shape) ones_cuda(shape)
    eye_cuda(n) diag_cuda(a) transpose_cuda(a) dot_cuda(a,b,dim=2) tile_cuda(a,shape,dim=4)
    hstack_cuda(a,b,dim=4) vstack_cuda(a,b,dim=4) sum_cuda(a,axis=None) maximum_cuda(a,b=None)
    minimum_cuda(a,b=None) round_cuda(a,dim=4) max_cuda(a,axis) min_cuda(a,axis) argmax_cuda(a,axis)
    argmin_cuda(a,axis) mean_cuda(a,axis)
""".split()
    + [f"{name}_cuda(a)" for name in UNARY]
)
LINALG = """
    init(allocator=None) shutdown() LinAlgError dot(x_gpu,y_gpu,transa='N',transb='N',handle=None,out=None)
    add_dot(a_gpu,b_gpu,c_gpu,transa='N',transb='N',alpha=1.0,beta=1.0,handle=None) mdot(*args,handle=None)
    dot_diag(d_gpu,a_gpu,trans='N',overwrite=False,handle=None) add_diag(d_gpu,a_gpu,overwrite=False,handle=None)
    transpose(a_gpu,handle=None) hermitian(a_gpu,handle=None) conj(x_gpu,overwrite=False) diag(v_gpu) eye
    tril(a_gpu,overwrite=False,handle=None) triu(a_gpu,k=0,overwrite=False,handle=None)
    multiply(x_gpu,y_gpu,overwrite=False) norm(x_gpu,handle=None) scale(alpha,x_gpu,alpha_real=False,handle=None)
    trace(x_gpu,handle=None) det(a_gpu,overwrite=False,workspace_gpu=None,ipiv_gpu=None,handle=None,lib='cusolver')
    inv(a_gpu,overwrite=False,ipiv_gpu=None,lib='cusolver') pinv(a_gpu,rcond=1e-15,lib='cusolver')
    svd(a_gpu,jobu='A',jobvt='A',lib='cusolver') qr(a_gpu,mode='reduced',handle=None,lib='cusolver')
    eig(a_gpu,jobvl='N',jobvr='V',imag='F',lib='cusolver') cholesky(a_gpu,uplo='L',lib='cusolver')
    cho_factor(a_gpu,uplo='L',lib='cusolver') cho_solve(a_gpu,b_gpu,uplo='L',lib='cusolver')
    vander(a_gpu,n=None,handle=None)
""".split()
MISC = """
    init(allocator=None) shutdown() get_current_device() get_compute_capability(dev) get_dev_attrs(dev)
    select_block_grid_sizes(dev,data_shape,threads_per_block=None) zeros(shape,dtype,order='C',allocator=None)
    zeros_like(a) ones(shape,dtype,order='C',allocator=None) ones_like(a) maxabs(x_gpu) cumsum(x_gpu) diff(x_gpu)
    get_by_index(src_gpu,ind) set_by_index(dest_gpu,ind,src_gpu,ind_which='dest') add(x_gpu,y_gpu)
    subtract(x_gpu,y_gpu) multiply(x_gpu,y_gpu) divide(x_gpu,y_gpu) add_matvec(x_gpu,a_gpu,axis=None,out=None,stream=None)
    div_matvec(x_gpu,a_gpu,axis=None,out=None,stream=None) mult_matvec(x_gpu,a_gpu,axis=None,out=None,stream=None)
    sum(x_gpu,axis=None,out=None,keepdims=False) mean(x_gpu,axis=None,out=None,keepdims=False)
    var(x_gpu,ddof=0,axis=None,stream=None,keepdims=False) std(x_gpu,ddof=0,axis=None,stream=None,keepdims=False)
    max(a_gpu,axis=None,keepdims=False) min(a_gpu,axis=None,keepdims=False) argmax(a_gpu,axis,keepdims=False)
    argmin(a_gpu,axis,keepdims=False)
""".split()

LONG = sample((1100, 5), "f4")


def device(host, order="C"):
    return gl.give_cuda(np.asarray(host, order=order))


def assert_close(ours, wanted):
    """Compare shape, dtype and values, the last relative to the largest."""
    assert isinstance(ours, gl.Array)
    wanted = np.asarray(wanted)
    eps = np.finfo(wanted.dtype).eps if wanted.dtype.kind in "fc" else 0
    size = np.abs(wanted[np.isfinite(wanted)]).max(initial=0)
    np.testing.assert_allclose(ours.get(), wanted, 0, 200 * eps * size, strict=True)


def assert_host_scalar(ours, wanted):
    assert type(ours) is type(wanted)
    np.testing.assert_allclose(ours, wanted, 200 * np.finfo(wanted.dtype).eps)


def definite(n, dtype):
    a = sample((n, n), dtype)
    return a @ a.conj().T + n * np.eye(n, dtype=dtype)


@pytest.mark.parametrize(("module", "calls"), [(hpc, COMPAS), (linalg, LINALG), (misc, MISC)])
def test_every_old_name_is_exported_with_its_signature(module, calls):
    exported = {}
    exec(f"from {module.__name__} import *", exported)
    for call in calls:
        name, has_signature, _ = call.partition("(")
        assert exported[name].__doc__, name
        if has_signature:
            parameters = inspect.signature(exported[name]).parameters.values()
            found = ",".join(str(p.replace(annotation=p.empty)) for p in parameters)
            assert f"{name}({found})" == call
    assert "np" not in exported


@pytest.mark.only("cpu")
def test_importing_touches_no_cuda():
    code = """
        import sys
        from gpulinalg.compat import *
        import gpulinalg.compat.skcuda.linalg as culinalg
        assert culinalg is skcuda.linalg and compas_hpc.give_cuda
        print({'pycuda', 'cuda', 'nvmath', 'scipy'} & set(sys.modules))
    """
    assert run_python(code, GPULINALG_BACKEND="cuda").stdout == "set()\n"


def test_the_device_is_described(capsys):
    misc.init()
    ours, dev = gl.device_cuda(), misc.get_current_device()
    major, minor = ours.compute_capability or (0, 0)
    assert (dev.name(), dev.total_memory()) == (ours.name, ours.memory)
    assert misc.get_compute_capability(dev) == pytest.approx(major + minor / 10)
    assert misc.get_dev_attrs(dev) == [1024, (1024, 1024, 64), (2**31 - 1, 65535, 65535)]
    assert hpc.device_cuda() is None
    text = capsys.readouterr().out
    assert text.startswith(f"Device: {ours.name}\n") and "Total Memory" in text
    assert ("MAX_THREADS_PER_BLOCK: 1024" in text) == (ours.backend == "cuda")
    assert linalg.shutdown() is None


def test_a_grid_fills_one_axis_after_another():
    dev, x, y = misc.get_current_device(), 2**31 - 1, 65535
    assert misc.select_block_grid_sizes(dev, (41, 25)) == ((1024, 1, 1), (2, 1, 1))
    grids = {0: (1, 1, 1), x: (x, 1, 1), x + 1: (x, 2, 1), x * y + 1: (x, y, 2)}
    for size, grid in grids.items():
        assert misc.select_block_grid_sizes(dev, size, 1) == ((1, 1, 1), grid)


def test_compas_makes_single_precision():
    assert_close(hpc.give_cuda([[1, 2]]), np.float32([[1, 2]]))
    assert_close(hpc.give_cuda([1j], type="complex"), np.complex64([1j]))
    assert_close(hpc.zeros_cuda((2, 3)), np.zeros((2, 3), "f4"))
    assert_close(hpc.ones_cuda(3), np.ones(3, "f4"))
    assert_close(hpc.eye_cuda(3), np.eye(3, dtype="f4"))
    assert_close(hpc.diag_cuda([1, 2]), np.float32([[1, 0], [0, 2]]))
    assert_close(hpc.diag_cuda(device(LONG).T), np.diag(LONG))
    draws = hpc.get_cuda(hpc.rand_cuda((1100, 4)))
    assert (type(draws), draws.shape, draws.dtype) == (np.ndarray, (1100, 4), "f4")
    assert 0 <= draws.min() < 0.05 and 0.95 < draws.max() <= 1


@broad
@pytest.mark.parametrize("name", UNARY)
def test_compas_elementwise(name):
    host = abs(LONG.T) / 2 if name in ("log", "log10", "sqrt") else LONG.T / 2
    assert_close(getattr(hpc, f"{name}_cuda")(device(host, "F")), getattr(np, name)(host))


def test_compas_reads_long_transposed_matrices():
    a, host = hpc.transpose_cuda(hpc.give_cuda(LONG)), LONG.T
    assert_close(hpc.dot_cuda(a, a.T, dim=8), host @ LONG)
    assert_close(hpc.sum_cuda(a, 1), host.sum(1, keepdims=True))
    assert_close(hpc.argmax_cuda(a, 1), host.argmax(1, keepdims=True).astype("u4"))
    for ours, wanted in [
        (hpc.tile_cuda(a, (2, 3)), np.tile(host, (2, 3))),
        (hpc.hstack_cuda(a, a[:, :7]), np.hstack([host, host[:, :7]])),
        (hpc.vstack_cuda(a, a[:2]), np.vstack([host, host[:2]])),
    ]:
        assert_close(ours, wanted)
        assert ours.flags.c_contiguous


@broad
@pytest.mark.parametrize("axis", [0, 1])
def test_compas_reductions_keep_their_axis(axis):
    a = device(LONG, "F")
    assert_close(hpc.sum_cuda(a), LONG.sum())
    assert_close(hpc.sum_cuda(a, axis), LONG.sum(axis, keepdims=True))
    assert_close(hpc.max_cuda(a, axis), LONG.max(axis, keepdims=True))
    assert_close(hpc.min_cuda(a, axis), LONG.min(axis, keepdims=True))
    assert_close(hpc.argmin_cuda(a, axis), LONG.argmin(axis, keepdims=True).astype("u4"))
    assert_close(hpc.mean_cuda(a, axis), LONG.mean(axis))


def test_compas_rounds_halves_away_from_zero():
    values = [0.5, 2.5, -0.5, -1.5, 0.49999997, 2**23 + 1, -0.2, np.inf, np.nan]
    wanted = np.float32([1, 3, -1, -2, 0, 2**23 + 1, -0.0, np.inf, np.nan])
    ours = hpc.round_cuda(hpc.give_cuda(values)).get()
    np.testing.assert_array_equal(ours, wanted, strict=True)
    assert np.signbit(ours[6])


def test_extremes_ignore_nan():
    a = hpc.give_cuda([[np.nan, 2, -3], [1, np.nan, 5]])
    assert_close(hpc.maximum_cuda(a), np.float32(5))
    assert_close(hpc.minimum_cuda(a), np.float32(-3))
    assert_close(hpc.maximum_cuda(a[0], a[1]), np.float32([1, 2, 5]))
    assert_close(hpc.minimum_cuda(a[0], 0.0), np.float32([0, 0, -3]))
    assert_close(misc.max(a, 1), np.float32([2, 5]))
    assert_close(misc.min(a), np.float32([[-3]]))
    assert_close(misc.max(a[0], 0), np.float32([2]))
    assert_close(misc.maxabs(a[0]), np.float32(3))
    assert_close(misc.argmax(a, -1), np.uint32([1, 2]))
    assert_close(misc.argmin(a, 0, keepdims=True), np.uint32([[1, 0, 0]]))


@broad
@orders
@dtypes
def test_products_obey_their_flags(order, dtype):
    a, b, c = sample((3, 1100), dtype), sample((1100, 4), dtype, 1), sample((3, 4), dtype, 2)
    stored = {"N": lambda x: x, "t": lambda x: x.T, "C": lambda x: x.conj().T}
    for transa, first in stored.items():
        for transb, second in stored.items():
            x, y, total = device(first(a), order), device(second(b)), device(c, order)
            product = linalg.dot(x, y, transa, transb)
            assert_close(product, a @ b)
            assert product.flags[order]
            assert linalg.add_dot(x, y, total, transa, transb, np.float64(2), -3) is total
            assert_close(total, 2 * a @ b - 3 * c)
            assert linalg.dot(x, y, transa, transb, None, total) is total
            assert_close(total, a @ b)


def test_products_with_vectors():
    a, v, w = sample((3, 5), "c16"), sample(5, "c16", 1), sample(3, "c16", 2)
    assert_host_scalar(linalg.dot(device(v), device(v)), v @ v)
    assert_close(linalg.dot(device(a), device(v)), a @ v)
    assert_close(linalg.dot(device(w), device(a, "F")), w @ a)
    assert_close(linalg.dot(device(a, "F"), device(w), "C"), a.conj().T @ w)
    column = misc.zeros((3, 2), "c16")[:, :1]
    assert_close(linalg.dot(device(a), device(v), out=column), a @ v)
    assert_close(column, (a @ v)[:, None])
    x = device(a)
    assert_close(linalg.mdot(x, x.T, x, handle=None), a @ a.T @ a)
    assert_close(x, a)


def test_a_product_may_overwrite_its_operand_and_skips_c_if_beta_is_zero():
    host = sample((40, 40))
    a, c = device(host), device(np.full((40, 40), np.nan))
    assert_close(linalg.add_dot(a, a, c, beta=0), host @ host)
    assert_close(linalg.dot(a, a, out=a), host @ host)


SQUARE, DIAGONAL = sample((6, 6), "c8"), sample(6, "c8", 1)
OVERWRITING = {
    "dot_diag(d, a": DIAGONAL[:, None] * SQUARE,
    "dot_diag(d[None], a, 'T'": SQUARE * DIAGONAL,
    "add_diag(d[:, None], a": SQUARE + np.diag(DIAGONAL),
    "conj(a": SQUARE.conj(),
    "tril(a": np.tril(SQUARE),
    "triu(a": np.triu(SQUARE),
    "triu(a, 2": np.triu(SQUARE, 2),
    "multiply(a.T, a": SQUARE.T * SQUARE,
    "inv(a": np.linalg.inv(SQUARE),
}


@pytest.mark.parametrize("order", [pytest.param("C", marks=broad), "F"])
@pytest.mark.parametrize("call", OVERWRITING)
def test_only_overwrite_writes_in_place(call, order):
    a = device(SQUARE, order)
    names = {**vars(linalg), "a": a, "d": device(DIAGONAL)}
    fresh = eval(f"{call})", names)
    assert_close(a, SQUARE)
    assert eval(f"{call}, overwrite=True)", names) is a
    assert_close(a, OVERWRITING[call])
    a.fill(0)
    assert_close(fresh, OVERWRITING[call])


@broad
@orders
@dtypes
def test_rearrangements_are_copies(order, dtype):
    host = sample((1100, 3), dtype)
    a = device(host, order)
    results = [linalg.transpose(a), linalg.hermitian(a), linalg.diag(a), linalg.diag(a[0])]
    assert_close(linalg.dot_diag(a[0], a, "T"), host * host[0])
    assert linalg.scale(3, a[:, 1:], alpha_real=True) is None
    assert_close(a, host * np.float32([1, 3, 3]))
    wanted = [host.T, host.conj().T, np.diag(host), np.diag(host[0])]
    for ours, theirs in zip(results, wanted, strict=True):
        assert_close(ours, theirs)
        assert ours.flags.c_contiguous and ours.flags.writeable
    assert (linalg.conj(a) is a) == (host.dtype.kind == "f")
    assert_close(linalg.eye(3, dtype), np.eye(3, dtype=dtype))
    powers = linalg.vander(device(host[:, :1]), 4)
    assert_close(powers, np.vander(host[:, 0], 4, increasing=True).astype(dtype))
    assert powers.flags.f_contiguous


@broad
@dtypes
def test_single_numbers_come_to_the_host(dtype):
    host = sample((1100, 4), dtype)
    a = device(host, "F")
    assert_host_scalar(linalg.norm(a), np.linalg.norm(host))
    assert_host_scalar(linalg.trace(a), np.trace(host))
    pivots = misc.zeros(4, "i4")
    assert_host_scalar(linalg.det(a[:4], True, ipiv_gpu=pivots), np.linalg.det(host[:4]))
    assert_close(a, host)


@pytest.mark.parametrize("size", [0.0, 1e-300, 1e300, np.inf, np.nan])
def test_norm_survives_squares_out_of_range(size):
    assert_host_scalar(linalg.norm(device([3 * size, 4 * size])), np.float64(5 * size))


@broad
@pytest.mark.parametrize("shape", [(3, 5), (5, 3), (1100, 2)])
def test_svd_gives_the_factors_asked_for(shape):
    host, (m, n), k = sample(shape, "c8"), shape, min(shape)
    a, values = device(host, "F"), scipy.linalg.svdvals(host)
    for jobu, jobvt in ["AA", "as", "SA", "SS"]:
        u, s, vh = linalg.svd(a, jobu, jobvt)
        assert u.shape == (m, m if jobu in "Aa" else k) and vh.shape == (
            n if jobvt == "A" else k,
            n,
        )
        assert_close(u[:, :k] * s @ vh[:k], host)
    assert [x.shape for x in linalg.svd(a, "S", "N")] == [(m, k), (k,)]
    assert [x.shape for x in linalg.svd(a, "N", "A", "cula")] == [(k,), (n, n)]
    assert_close(linalg.svd(a, "N", "N"), values)
    assert_close(linalg.pinv(a), np.linalg.pinv(host))
    assert_close(linalg.pinv(a, 0.999), np.linalg.pinv(host, 0.999))


@pytest.mark.parametrize("jobs", ["OS", "SO"])
def test_svd_writes_a_factor_in_place(jobs):
    a = device(SQUARE)
    u, s, vh = linalg.svd(a, *jobs)
    assert (u if jobs == "OS" else vh) is a
    assert_close(u * s @ vh, SQUARE)


@orders
@pytest.mark.parametrize("shape", [(1100, 3), (3, 5)])
def test_qr_puts_q_in_its_input(shape, order):
    host = sample(shape)
    a = device(host, order)
    assert_close(abs(linalg.qr(a, "r")), abs(np.linalg.qr(host, "r")))
    q, r = linalg.qr(a)
    assert (q is a) == (shape[0] > shape[1]) and r.flags.f_contiguous
    assert_close(q @ r, host)
    assert_close(abs(linalg.qr(device(host, order), "economic")), abs(np.linalg.qr(host).Q))


@broad
@orders
@dtypes
def test_eig_gives_vectors_before_values(order, dtype):
    host = definite(5, dtype)
    a = device(np.tril(host) if order == "F" else np.triu(host), order)
    vectors, values = linalg.eig(a)
    assert_close(values, np.linalg.eigvalsh(host))
    assert_close(vectors * values, host @ vectors.get())
    assert_close(linalg.eig(a, "N", "N"), np.linalg.eigvalsh(host))


@broad
@dtypes
def test_eig_of_a_general_matrix_has_lapacks_layout(dtype):
    host = sample((5, 5), dtype)
    a = device(host)
    vr, w, vl = (part.get() for part in linalg.eig(a, "V", "V", "T", "cula"))
    assert vr.dtype == vl.dtype == dtype and w.dtype.kind == "c" and w.imag.any()
    if host.dtype.kind == "f":
        vr, vl = vr.astype(w.dtype), vl.astype(w.dtype)
        for j in np.flatnonzero(w.imag > 0):
            partner = abs(w - w[j].conj()).argmin()
            for v in (vr, vl):
                v[:, j] += 1j * v[:, partner]
                v[:, partner] = v[:, j].conj()
    np.testing.assert_allclose(host @ vr, vr * w, atol=1e-4)
    np.testing.assert_allclose(host.conj().T @ vl, vl * w.conj(), atol=1e-4)
    np.testing.assert_allclose(np.linalg.norm([vr, vl], axis=1), 1, atol=1e-5)
    values = linalg.eig(a, "N", "N", lib="cula")
    assert values.dtype == dtype
    assert_close(gl.sort_cuda(values.real), np.sort(np.linalg.eigvals(host).real))
    assert [x.ndim for x in linalg.eig(a, "V", "N", lib="cula")] == [1, 2]


@pytest.mark.parametrize(
    ("order", "uplo", "lower"),
    [
        ("C", "L", False),
        ("F", "L", True),
        pytest.param("C", "u", True, marks=broad),
        pytest.param("F", 1, False, marks=broad),
    ],
)
def test_cholesky_works_in_place_on_lapacks_triangle(order, uplo, lower):
    host, b = definite(5, "c16"), sample((5, 3), "c16")
    used = np.tri(5, dtype=bool) if lower else np.tri(5, dtype=bool).T
    factor = scipy.linalg.cholesky(host, lower)
    cleared, kept, system = (device(np.where(used, host, 99), order) for _ in range(3))
    x = device(b)
    assert linalg.cholesky(cleared, uplo) is None and linalg.cho_factor(kept, uplo) is None
    assert linalg.cho_solve(system, x, uplo) is None
    assert_close(cleared, factor)
    assert_close(kept, np.where(used, factor, 99))
    assert_close(system, np.where(used, factor, 99))
    assert_close(x, np.linalg.solve(host, b))


def test_new_arrays_keep_dtype_and_order():
    for new, like, value in [(misc.zeros, misc.zeros_like, 0), (misc.ones, misc.ones_like, 1)]:
        for ours in (new((2, 3), np.complex64, "F"), like(device(sample((2, 3), "c8"), "F"))):
            assert_close(ours, np.full((2, 3), value, "c8"))
            assert ours.flags.f_contiguous


def test_vector_functions_keep_dtype_and_input():
    host = sample((1100, 3), "i4")
    x = device(host, "F")
    assert_close(misc.cumsum(x), host.cumsum(dtype="i4"))
    assert_close(misc.sum(x), host.sum(dtype="i4"))
    assert_close(misc.diff(x[:, 1]), np.diff(host[:, 1]))
    assert_close(misc.maxabs(x), np.float32(9))
    assert_close(misc.maxabs(device([3 + 4j, 1])), np.float64(5))
    assert_close(x, host)


def test_getting_and_setting_by_index():
    host, ind = LONG.T.copy(), np.int32([5000, 0, 1101])
    a, picked = device(host, "F"), device(np.zeros(3, "f4"))
    assert_close(misc.get_by_index(a, ind), host.flat[ind])
    assert misc.get_by_index(a, ind[:0]).shape == (0,)
    misc.set_by_index(picked, device(ind), a, "src")
    assert_close(picked, host.flat[ind])
    misc.set_by_index(a, ind[::-1], picked)
    misc.set_by_index(a, ind[:0], picked)
    host.flat[ind[::-1]] = host.flat[ind]
    assert_close(a, host)


@broad
@pytest.mark.parametrize("name", ["add", "subtract", "multiply", "divide"])
def test_arithmetic_broadcasts(name):
    ours, theirs = getattr(misc, name), getattr(np, name)
    for other in (LONG[::-1], LONG[0], LONG[:, :1], LONG[:1, :1]):
        assert_close(ours(device(LONG, "F"), device(other)), theirs(LONG, other))
        assert_close(ours(device(other), device(LONG)), theirs(other, LONG))
    assert_close(ours(device(LONG), 2.5), theirs(LONG, 2.5))


@broad
@orders
@pytest.mark.parametrize("name", ["add", "multiply", "divide"])
def test_a_vector_runs_along_the_given_axis(name, order):
    ours = {"add": misc.add_matvec, "multiply": misc.mult_matvec, "divide": misc.div_matvec}[name]
    theirs, x, row, column = getattr(np, name), device(LONG, order), LONG[7], LONG[:, 2:3]
    assert_close(ours(x, device(row)), theirs(LONG, row))
    assert_close(ours(x, device(row[:, None]), -1), theirs(LONG, row))
    assert_close(ours(x, device(column)), theirs(LONG, column))
    assert ours(x, x[:, 2], 0, x, None) is x
    assert_close(x, theirs(LONG, column))


@broad
@orders
@pytest.mark.parametrize("axis", [None, 0, -1])
@pytest.mark.parametrize("keepdims", [False, True])
def test_statistics(order, axis, keepdims):
    host = abs(sample((1100, 5)))
    x = device(host, order)
    for name in ("sum", "mean"):
        function, wanted = getattr(misc, name), getattr(host, name)(axis, keepdims=keepdims)
        assert_close(function(x, axis, None, keepdims), wanted)
        for spare in (0, 2):
            out = misc.ones(wanted.size + spare, "f8")
            assert function(x, axis, out, keepdims) is out
            assert_close(out, np.append(wanted, np.ones(spare)))
    assert_close(misc.var(x, 1, axis, None, keepdims), host.var(axis, ddof=1, keepdims=keepdims))
    assert_close(misc.std(x, 2, axis, None, keepdims), host.std(axis, ddof=2, keepdims=keepdims))


# `s` is square but singular and indefinite, `e` the identity, `w` wide and `v` a vector.
BAD_CALLS = """
    hpc.give_cuda([1], 'double')             | ValueError          | 'double'
    hpc.dot_cuda(w, w)                       | ValueError          | 3
    hpc.hstack_cuda(w, w.T)                  | ValueError          | 3
    hpc.sum_cuda(w, 2)                       | ValueError          | axis 2
    linalg.dot(w, w)                         | ValueError          | not aligned
    linalg.dot(v, w[0])                      | ValueError          | not aligned
    linalg.dot(s, s.astype('f4'))            | ValueError          | float32
    linalg.dot(s, s, 'X')                    | ValueError          | transa
    linalg.dot(s, s, out=w)                  | ValueError          | out must
    linalg.dot(s[None], s)                   | ValueError          | vectors and matrices
    linalg.add_dot(s, s, w)                  | ValueError          | c_gpu
    linalg.add_dot(s, s, e, alpha=1j)        | TypeError           | complex
    linalg.mdot()                            | IndexError          | at least one
    linalg.dot_diag(v, w, 'T', True)         | ValueError          | needs 3
    linalg.add_diag(s, s, True)              | ValueError          | vector
    linalg.transpose(v)                      | ValueError          | matrix
    linalg.diag(v[:0])                       | ValueError          | v_gpu
    linalg.eye(0)                            | ValueError          | positive
    linalg.eye(2, int)                       | ValueError          | int64
    linalg.tril(w, True)                     | ValueError          | square
    linalg.multiply(v, s, True)              | ValueError          | same shape
    linalg.multiply(s * 1j, s, True)         | TypeError           | complex128
    linalg.norm([1, 2])                      | ValueError          | int64
    linalg.scale(2, np.ones(2))              | TypeError           | device array
    linalg.scale(2, v[0])                    | ValueError          | read-only
    linalg.scale(1j, v)                      | TypeError           | complex
    linalg.det(s, ipiv_gpu=v)                | ValueError          | ipiv_gpu
    linalg.inv(s, True)                      | linalg.LinAlgError  | Singular
    linalg.inv(e, lib='magma')               | ValueError          | 'magma'
    linalg.svd(s, 'O', 'O')                  | ValueError          | both
    linalg.svd(w, 'O', 'S')                  | ValueError          | square
    linalg.qr(s, 'complete')                 | ValueError          | 'complete'
    linalg.eig(s, 'V')                       | NotImplementedError | left
    linalg.eig(s, imag='yes')                | ValueError          | imag
    linalg.cholesky(s)                       | linalg.LinAlgError  | positive definite
    linalg.cho_factor(e, 'X')                | ValueError          | uplo
    linalg.cho_solve(s, v)                   | linalg.LinAlgError  | positive definite
    linalg.cho_solve(e, w.T)                 | ValueError          | does not fit
    misc.select_block_grid_sizes(d, 9, 2048) | ValueError          | 2048
    misc.select_block_grid_sizes(d, 2**80)   | ValueError          | too large
    misc.diff(s)                             | ValueError          | vector
    misc.get_by_index(v, v)                  | AssertionError      | integers
    misc.set_by_index(v, [0, 2], s[1])       | IndexError          | 2
    misc.set_by_index(v, [0], v)             | AssertionError      | src_gpu has 2
    misc.set_by_index(v, [0, 1], v, 'both')  | ValueError          | 'both'
    misc.add(w, s)                           | TypeError           | broadcast
    misc.add_matvec(w, v, out=w)             | ValueError          | does not fit
    misc.add_matvec(w, v, 2)                 | ValueError          | axis 2
    misc.add_matvec(w, v, 0, s)              | AssertionError      | shape
    misc.sum(w, 0, v)                        | AssertionError      | 3 elements
    misc.var(w, 0.5)                         | AssertionError      | ddof
    misc.max(w, 2)                           | AssertionError      | axis 2
    misc.min(w * 1j)                         | ValueError          | complex
    misc.argmax(w, None)                     | NotImplementedError | axis
"""


@broad
@pytest.mark.parametrize(
    "line", BAD_CALLS.strip().splitlines(), ids=lambda x: x.split("|")[0].strip()
)
def test_bad_input_is_named_and_changes_nothing(line):
    call, error, cause = (part.strip() for part in line.split("|"))
    hosts = {"s": [[1.0, -2], [-2, 4]], "e": np.eye(2), "w": sample((2, 3)), "v": sample(2)}
    names = {name: device(host) for name, host in hosts.items()}
    with pytest.raises(eval(error), match=cause):
        eval(call, globals(), {**names, "d": misc.get_current_device()})
    for name, host in hosts.items():
        np.testing.assert_array_equal(names[name].get(), host)


@pytest.mark.only("cuda")
def test_plain_gpuarrays_are_read_and_written_without_a_copy():
    misc.init()
    from pycuda import gpuarray

    host, b = definite(40, "f8"), sample((40, 3))
    a_gpu, b_gpu = gpuarray.to_gpu(host), gpuarray.to_gpu(np.asfortranarray(b))
    assert not isinstance(a_gpu, gl.Array)
    product, sums = linalg.dot(a_gpu, b_gpu), hpc.sum_cuda(b_gpu, 0)
    assert linalg.inv(a_gpu, overwrite=True) is a_gpu
    linalg.scale(2, b_gpu)
    np.testing.assert_allclose(a_gpu.get(), np.linalg.inv(host), atol=1e-12)
    np.testing.assert_array_equal(b_gpu.get(), 2 * b)
    assert_close(product, host @ b)
    assert_close(sums, b.sum(0, keepdims=True))
