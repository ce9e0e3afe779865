"""Pickles hold public names and NumPy data, so they open on any backend and in any later release."""

import base64
import copy
import inspect
import operator
import pickle
import pickletools
from importlib import import_module

import numpy as np
import pytest

import gpulinalg as gl
from tests import api
from tests.support import DTYPES, RELEASES, ROOT, assert_same, run_python, sample


def arrays(xp):
    """Return every dtype in every layout. `stored/0.1.0.pickle` holds these, so they are fixed."""
    found = []
    for dtype in DTYPES:
        x = xp.asarray((np.arange(24).reshape(2, 3, 4) % 7).astype(dtype))
        found += [x, x.T, x[:, ::-2, 1], x[:0], x[1, 1, 1], x[1, 1, 1, ...], x * x]
    return [*found, xp.asarray(np.array([(1, (2.5, 3)), (4, (5.5, 6))], "u2,(2,)f4"))]


def assert_all_there(loaded):
    for ours, theirs in zip(loaded, arrays(np), strict=True):
        assert isinstance(ours, gl.Array)
        assert_same(ours, theirs, order=theirs.flags.forc)


@pytest.mark.parametrize("protocol", range(2, pickle.HIGHEST_PROTOCOL + 1))
def test_every_dtype_and_layout_comes_back(protocol):
    assert_all_there(pickle.loads(pickle.dumps(arrays(gl.numpy), protocol)))


def test_a_deep_copy_is_apart_from_its_original():
    x = gl.give_cuda(sample((3, 4))).T * 2
    twin = copy.deepcopy(x)
    x += 1
    assert_same(twin, sample((3, 4)).T * 2)


def names_in(item):
    """Return the dotted names from this package that a pickle of `item` holds."""
    ops = pickletools.genops(pickle.dumps(item, 2))
    names = [x.replace(" ", ".") for op, x, _ in ops if op.name == "GLOBAL"]
    return [name for name in names if name.startswith("gpulinalg")]


def is_private(name):
    return any(part[0] == "_" and not part.endswith("__") for part in name.split("."))


def test_no_private_name_is_stored():
    things = [arrays(gl.numpy), gl.scipy.sparse.eye_array(3), gl.numpy.random.default_rng(1)]
    names = names_in(things)
    assert "gpulinalg.give_cuda" in names
    assert not list(filter(is_private, names))


@pytest.mark.parametrize("path", [*api.MODULES, "gpulinalg.numpy.lib.stride_tricks"])
def test_functions_and_classes_are_stored_by_their_public_names(path):
    for name, item in api.members(api.modules()[path]).items():
        if callable(item):
            assert not list(filter(is_private, names_in(item))), name
            loaded = pickle.loads(pickle.dumps(item))
            if inspect.ismethod(item):  # as in NumPy, `random.rand` takes a copy of its generator
                assert loaded.__func__ is item.__func__, name
            else:
                assert loaded is item, name


@pytest.mark.parametrize("name", "mgrid ogrid r_ c_ isnat busday_count emath.sqrt".split())
def test_index_helpers_and_host_fallbacks_are_stored_by_their_public_names(name):
    item = operator.attrgetter(name)(gl.numpy)
    assert not list(filter(is_private, names_in(item)))
    assert pickle.loads(pickle.dumps(item)) is item


# Pickle asks every loaded module for the name, and mpmath's deprecated ones warn when asked.
@pytest.mark.filterwarnings("ignore:the .* module is deprecated:DeprecationWarning")
def test_a_ufunc_made_from_a_function_is_refused_as_in_numpy():
    for module in (np, gl.numpy):
        with pytest.raises(pickle.PicklingError):
            pickle.dumps(module.frompyfunc(abs, 1, 1))


def test_an_operator_is_stored_by_its_public_class():
    made = gl.scipy.sparse.linalg.LinearOperator((2, 2), gl.flip_cuda, gl.negative_cuda, dtype="f4")
    made.label = "mine"
    assert not list(filter(is_private, names_in([made, made.H])))
    loaded, adjoint = pickle.loads(pickle.dumps([made, made.H]))
    assert (loaded.shape, loaded.dtype, loaded.label) == ((2, 2), "f4", "mine")
    assert (loaded @ [1, 2]).tolist() == [2, 1]
    assert loaded.rmatvec([1, 2]).tolist() == (adjoint @ [1, 2]).tolist() == [-1, -2]


def test_sparse_factors_are_refused_as_in_scipy():
    for factorise in (gl.solvers.cholesky, gl.scipy.sparse.linalg.splu):
        with pytest.raises(TypeError, match="cannot pickle"):
            pickle.dumps(factorise(gl.scipy.sparse.eye_array(3)))


@pytest.mark.only("simulator", "cuda")
def test_they_move_to_the_cpu_backend_and_back(tmp_path):
    path = tmp_path / "arrays.pickle"
    path.write_bytes(pickle.dumps(arrays(gl.numpy)))
    code = f"""
        import base64, pathlib, pickle
        loaded = pickle.loads(pathlib.Path({str(path)!r}).read_bytes())
        print(loaded[0].device.backend, base64.b64encode(pickle.dumps(loaded)).decode())
    """
    backend, text = run_python(code, GPULINALG_BACKEND="cpu").stdout.split()
    assert backend == "cpu"
    assert_all_there(pickle.loads(base64.b64decode(text)))


def test_what_the_first_release_stored_still_opens():
    stored = pickle.loads((ROOT / "tests/stored/0.1.0.pickle").read_bytes())
    assert_all_there(stored["arrays"])
    for format in ("csr", "coo"):
        assert stored[format].format == format
        assert stored[format].toarray().tolist() == [[0, 1.5], [2.5, 0]]
    assert stored["generator"].integers(0, 1000, 5).tolist() == stored["next_draws"]
    assert stored["function"] is gl.sin_cuda


def test_stored_functions_and_result_tuples_are_still_found():
    stored = pickle.loads((ROOT / "tests/stored/0.1.0-functions.pickle").read_bytes())
    for module, functions in stored["functions"].items():
        assert functions == {name: getattr(import_module(module), name) for name in functions}
    x = np.array([2, 1, 2])
    assert_same(stored["unique"], [np.unique_all(x), np.unique_counts(x), np.unique_inverse(x)])


# Each value is a pickle of its own. An object's key is the expression that made it, with `np` for
# gpulinalg.numpy and `x()` for MATRIX on the device.
STORED = {
    release: pickle.loads((ROOT / f"tests/stored/{release}-objects.pickle").read_bytes())
    for release in RELEASES
}
MATRIX = np.array([[2.0, 1], [1, 3]])
xp = gl.numpy


def matrix():
    return gl.give_cuda(MATRIX)


def gives(call, wanted):
    return lambda item: np.array_equal(np.asarray(call(item)), wanted)


def is_near(wanted, part=lambda item: item):
    def check(item):
        assert_same(part(item), wanted, order=False, ulps=16, scale=4)
        return True

    return check


def next_is(draw, fresh):
    return lambda item: repr(draw(item)) == repr(draw(fresh()))


def after_zipf():
    state = xp.random.RandomState(1)
    state.zipf(2.0)
    return state


def restored(state):
    source = xp.random.RandomState()
    source.set_state(state)
    return source


def launched(call):
    """Return a check that a kernel gives [7]. With no device, it has only to say so."""

    def check(kernel):
        x = gl.give_cuda([3.5])
        if gl.device_cuda().backend == "cpu":
            with pytest.raises(RuntimeError, match="GPU"):
                call(kernel, x)
            return True
        result = call(kernel, x)
        return (x if result is None else result).item() == 7

    return check


def is_sparse(name, wanted=MATRIX):
    return lambda a: type(a).__name__ == name and np.array_equal(a.toarray().get(), wanted)


SPARSE = [f"{x}_{kind}" for x in "csr csc coo dia lil dok".split() for kind in ("array", "matrix")]
PACKED = "np.array([(1, 2.5), (3, 4.5)], 'i4,f8')"
FLIP = "LinearOperator((2, 2), np.flip, np.flip, dtype=float)"
MINUS = "gl.ufunc('x, y', 'x - y', twin=numpy.subtract)"
PLAN = "gl.explain(np.ones(1 << 16) + 1)"
RNG = "np.random.default_rng(1)"
#: What must be true of each stored object.
WORKS = {
    "np.mgrid": gives(lambda grid: grid[:2, :3], np.mgrid[:2, :3]),
    "np.ogrid": gives(lambda grid: grid[:2, :3][1], [[0, 1, 2]]),
    "np.r_": gives(lambda r: r[:2, 5], [0, 1, 5]),
    "np.c_": gives(lambda c: c[:2, :2], [[0, 0], [1, 1]]),
    "np.s_": lambda s: s[1:] == slice(1, None),
    "np.i0": gives(lambda f: f(matrix()), np.i0(MATRIX)),
    "np.emath.sqrt": gives(lambda f: f(gl.give_cuda([-4])), [2j]),
    "np.isnat": lambda f: f(np.datetime64("NaT", "s")),
    "np.isnat.reduce": lambda f: "isnat.reduce" in repr(f),
    "np.vectorize(otypes=[float])": gives(lambda wrap: wrap(abs)(-matrix()), MATRIX),
    "np.poly1d([1, 2])": lambda p: p(3) == 5,
    "np.random.RandomState(1)": next_is(lambda r: r.rand(3), lambda: xp.random.RandomState(1)),
    "np.random.RandomState(1).rand": next_is(lambda f: f(3), lambda: xp.random.RandomState(1).rand),
    "np.random.RandomState(1).get_state()": next_is(
        lambda state: restored(state).rand(3), lambda: xp.random.RandomState(1).get_state()
    ),
    "used(np.random.RandomState(1), lambda r: r.zipf(2.0))": next_is(
        lambda r: r.rand(3), after_zipf
    ),
    f"{RNG}.bit_generator": next_is(
        lambda bits: xp.random.Generator(bits).random(3),
        lambda: xp.random.default_rng(1).bit_generator,
    ),
    f"{RNG}.bit_generator.spawn": next_is(
        lambda spawn: spawn(1)[0].state, lambda: xp.random.default_rng(1).bit_generator.spawn
    ),
    f"{RNG}.spawn(1)[0]": next_is(
        lambda r: r.random(3), lambda: xp.random.default_rng(1).spawn(1)[0]
    ),
    f"{RNG}.normal": next_is(lambda f: f(size=3), lambda: xp.random.default_rng(1).normal),
    "x().flat": gives(lambda flat: flat[1:], [1, 1, 3]),
    "used(x().flat, next)": lambda flat: flat.index == 1 and next(flat) == 1,
    "x().flat.copy": gives(lambda f: f(), MATRIX.ravel()),
    "x().flags": lambda flags: flags.c_contiguous and flags.aligned and not flags["F"],
    "type(x().flags)": lambda kind: kind is type(matrix().flags),
    "type(x())": lambda kind: kind is gl.Array,
    "x().device": lambda device: "cpu backend" in str(device),
    "x().sum": gives(lambda f: f(0), [3, 4]),
    "x().mean": gives(lambda f: f(), 1.75),
    "x().astype": lambda f: f("i1").dtype == "i1",
    "x().is_integer": lambda f: f == f.__self__.is_integer,
    "x().sum().__float__": lambda f: f() == 7,
    "x().__array_namespace__": lambda f: f() is xp,
    "np.add.reduce": gives(lambda f: f(matrix()), [3, 4]),
    "np.add.outer": gives(lambda f: f([1], [2]), [[3]]),
    "np.add.at": lambda f: f(x := matrix(), (0, 0), 5) is None and x[0, 0] == 7,
    "np.add.accumulate": gives(lambda f: f([1, 2]), [1, 3]),
    "np.add.reduceat": gives(lambda f: f([1, 2, 3], [0, 2]), [3, 3]),
    "np.matmul": lambda f: f is xp.matmul,
    "np.vecdot": lambda f: f is xp.vecdot,
    "np.__array_namespace_info__()": lambda info: "float32" in info.dtypes(),
    "gl.stats()": lambda stats: type(stats) is type(gl.stats()) and "peak_bytes" in repr(stats),
    "gl.device_cuda()": lambda device: type(device) is type(gl.device_cuda()) and device.memory,
    "gl.benchmark(np.sin, x(), repeat=3)": lambda timing: "over 3 runs" in repr(timing),
    PLAN: lambda plan: "add" in repr(plan) and "__global__" in plan.source and plan._repr_html_(),
    f"{PLAN}.kernels[0]": lambda kernel: kernel.shape == (1 << 16,),
    "gl.HostFallbackWarning('text')": lambda error: type(error) is gl.HostFallbackWarning,
    "gl.CompileError('text')": lambda error: type(error) is gl.CompileError,
    "caught(lambda: np.linalg.inv(0 * x()))": lambda error: type(error) is np.linalg.LinAlgError,
    "gl.mapped_empty(0)": lambda pair: [x.shape for x in pair] == [(0,), (0,)],
    FLIP: gives(lambda a: a @ [1, 2], [2, 1]),
    f"{FLIP}.H": gives(lambda a: a @ [1, 2], [2, 1]),
    "LinearOperator((2, 2), np.negative)": gives(lambda a: a @ [1, 2], [-1, -2]),
    **{
        f"LinearOperator((2, 2), {a}.{method})": gives(lambda a: a @ [1, 2], [4, 7])
        for a in ("x()", "sp.csr_array(x())")
        for method in ("dot", "__matmul__")
    },
    **dict.fromkeys(
        ["sp.csr_array(x())", "sp.coo_array(x())", "sp.csr_array(x()).T"],
        gives(lambda a: a @ [1, 2], [4, 7]),
    ),
    "sp.csr_array(x()).toarray": gives(lambda f: f(), MATRIX),
    "np.linalg.eig(x())": is_near(
        np.linalg.eigvalsh(MATRIX), lambda r: xp.sort(r.eigenvalues.real)
    ),
    "np.linalg.eigh(x())": is_near(np.linalg.eigvalsh(MATRIX), lambda r: r.eigenvalues),
    "np.linalg.qr(x())": is_near(MATRIX, lambda r: r.Q @ r.R),
    "np.linalg.svd(x())": is_near(MATRIX, lambda r: r.U * r.S @ r.Vh),
    "np.linalg.slogdet(x())": is_near(np.log(5), lambda r: r.logabsdet),
    "np.unique_all(x())": is_near(np.unique_all(MATRIX)),
    "np.unique_counts(x())": is_near(np.array([2, 1, 1]), lambda r: r.counts),
    "np.unique_inverse(x())": is_near(MATRIX, lambda r: r.values[r.inverse_indices]),
    "gl.scipy.linalg.lu_factor(x())": is_near(
        np.array([1.0, 2]), lambda lu: gl.scipy.linalg.lu_solve(lu, [4, 7])
    ),
    "np.lib.stride_tricks.as_strided": lambda f: f is xp.lib.stride_tricks.as_strided,
    "np.lib.stride_tricks.sliding_window_view": lambda f: (
        f is xp.lib.stride_tricks.sliding_window_view
    ),
    "np.lib.stride_tricks.as_strided(x(), (3,), (8,))": is_near(MATRIX.ravel()[:3]),
    "np.broadcast_to(x(), (2, 2, 2))": is_near(np.stack([MATRIX] * 2)),
    MINUS: gives(lambda f: f(matrix(), 1), MATRIX - 1),
    f"{MINUS}.reduce": gives(lambda f: f(matrix()), [1, -2]),
    "gl.ufunc('x', '-x', twin=operator.neg, name='minus')": gives(lambda f: f(matrix()), -MATRIX),
    "gl.ElementwiseKernel('double a, double *x', 'x[i] *= a')": launched(lambda k, x: k(2, x)),
    "gl.ReductionKernel('f8', '0', 'a + b', 'x[i]', 'const double *x')": launched(
        lambda k, x: k(2 * x)
    ),
    "gl.RawKernel('__global__ void k(double *x) { x[0] = 7; }', 'k')": launched(
        lambda k, x: k(x, grid=1, block=1)
    ),
    "gl.vec.float4": lambda dtype: dtype == gl.vec.float4 and dtype.alignment == 16,
    "gl.vec.make_float2(1, 2)": lambda x: x["y"] == 2,
    "gl.give_cuda(gl.vec.make_float2(1, 2))": lambda x: isinstance(x, gl.Array) and x["y"] == 2,
    "misc.get_current_device()": lambda device: device.compute_capability() == (0, 0),
    "arrays(np)": lambda loaded: assert_all_there(loaded) is None,
    **{f"sp.{name}(x(), copy=True)": is_sparse(name) for name in SPARSE},
    "sp.csr_array(x())[0]": is_sparse("coo_array", MATRIX[0]),
    "sp.csr_matrix(x()).todense()": gives(lambda m: m * m, MATRIX @ MATRIX),
    "np.asmatrix(x())": gives(lambda m: m * m, MATRIX @ MATRIX),
    PACKED: lambda table: table.itemsize == 12 and table["f1"].tolist() == [2.5, 4.5],
    f"{PACKED}['f1']": gives(lambda field: field + 1, [3.5, 5.5]),
    "np.polynomial.Chebyshev([1, 2])": gives(lambda p: p(matrix()), 1 + 2 * MATRIX),
    "gl.scipy.special.xlogy": gives(lambda f: f(matrix(), 1), 0 * MATRIX),
}


@pytest.mark.parametrize(
    ("release", "expression"), [(x, text) for x in STORED for text in STORED[x]["objects"]]
)
def test_an_object_from_a_release_still_works(release, expression):
    with gl.options(host_fallback="allow"):
        assert WORKS[expression](pickle.loads(STORED[release]["objects"][expression]))


@pytest.mark.parametrize("release", RELEASES)
def test_methods_and_other_functions_from_a_release_are_found_and_pickle_again(release):
    for place, data in STORED[release]["names"].items():
        path, name = place.split(":")
        wanted, loaded = operator.attrgetter(name)(import_module(path)), pickle.loads(data)
        for item in (loaded, pickle.loads(pickle.dumps(loaded))):
            assert getattr(item, "__func__", item) is getattr(wanted, "__func__", wanted), place
