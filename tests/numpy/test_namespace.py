"""The rest of NumPy's namespace: the host fallback, checks, files, dtypes and the array API."""

import importlib
import io
import pickle

import numpy
import pytest

import gpulinalg as gl
import gpulinalg.numpy as np
from gpulinalg.numpy._namespace import COMPUTING
from tests.support import assert_same, compare_lines, counted

FALLBACKS = """
    np.i0(sample(3))
    np.i0(2.0)
    np.hanning(5)
    np.polydiv(sample(4), [1, 2])
    np.unpackbits(np.packbits(sample(9, bool)))
    np.packbits(sample(3))
    np.emath.sqrt(np.array([-4.0, 4.0]))
    np.lib.scimath.log(-1)
    np.polynomial.legendre.leggauss(3)
    np.polynomial.polynomial.polyval(sample(3), c=np.array([1, 2]))
    np.polynomial.chebyshev.chebvander(sample(3), 2)
    np.lib.recfunctions.structured_to_unstructured(np.zeros(2, "f8,f8"))
    np.apply_along_axis(lambda row: np.sum(row * row), 0, np.arange(6).reshape(2, 3))
    np.apply_along_axis(lambda row, w: np.sort(row * w), 1, sample((2, 3)), sample(3))
    np.apply_along_axis(lambda row: row[np.isfinite(row)].max(), 1, sample((2, 3)))
    np.apply_along_axis(lambda row: [np.min(row), np.max(row)], 1, sample((2, 3)))
    np.apply_over_axes(np.max, sample((2, 3, 2)), [0, 2])
    x = sample(6); np.piecewise(x, [x < 0, x > 1], [np.negative, lambda v: np.square(v), 7])
    np.vectorize(lambda a, b: np.maximum(a, b) if a > 0 else b)(sample(4), b=sample((2, 1)))
    np.vectorize(lambda a: (np.abs(a), np.greater(a, 0)))(sample(3, int))
    np.vectorize(otypes=[complex])(lambda a: np.negative(a))(sample(3))
    np.vectorize(np.max, signature="(n)->()")(sample((2, 3)))
    np.vectorize(abs)(-2)
    np.frompyfunc(lambda a: np.negative(a), 1, 1)(sample(3)).astype(float).tolist()
    np.frompyfunc(max, 2, 1).reduce(sample(3))
    a = sample((2, 2)); np.apply_along_axis(lambda row: row.fill(1) or 0, 0, a[::-1, :1]); a
    a = np.arange(3); a.byteswap(True); a, a.byteswap()
"""


@pytest.mark.parametrize("line", [line.strip() for line in FALLBACKS.strip().splitlines()])
def test_a_fallback_matches_numpy_counts_and_obeys_the_option(line):
    importlib.import_module("numpy.lib.recfunctions")
    with gl.options(host_fallback="allow"), counted() as change:
        compare_lines(line, order=False)
    assert change.host_fallbacks > 0
    with pytest.raises(NotImplementedError, match="no device version"):
        exec(line, {"np": np, "sample": np.ones})


def test_the_warning_points_at_the_caller():
    for function in (np.i0, numpy.i0, np.vectorize(abs)):
        with gl.options(host_fallback="warn"), pytest.warns(gl.HostFallbackWarning) as caught:
            function(np.ones(2))
        assert [warning.filename for warning in caught] == [__file__]


def test_a_fallback_returns_its_out_and_respects_read_only_arrays():
    x, out = np.array([1.0, 2.0]), np.zeros(2)
    with gl.options(host_fallback="allow"):
        assert np.frompyfunc(abs, 1, 1)(-x, out=out, casting="unsafe") is out
        with pytest.raises(ValueError, match="read-only"):
            np.apply_along_axis(lambda row: row.fill(0), 0, np.broadcast_to(x, (2, 2)))
        assert pickle.loads(pickle.dumps(np.i0))(0.0) == 1
    assert out.tolist() == x.tolist() == [1, 2]


def test_linalg_gives_device_arrays_and_numpys_errors():
    with gl.options(host_fallback="allow"):
        assert isinstance(np.linalg.eigh(np.eye(2)).eigenvalues, np.ndarray)
        with pytest.raises(np.linalg.LinAlgError):
            np.linalg.inv(np.zeros((2, 2)))


def test_polynomial_classes_take_device_arrays():
    x = np.arange(4.0)
    np.testing.assert_allclose(np.poly1d(np.array([2.0, 1.0]))(x), [1, 3, 5, 7])
    np.testing.assert_allclose(np.polynomial.Polynomial.fit(x, x + 1, 1)(x), [1, 2, 3, 4])


@pytest.mark.parametrize("path", ["", "fft", "random", "testing", "typing", "ma", *COMPUTING])
def test_each_module_imports_and_has_all_of_numpys_names(path):
    ours, theirs = {}, {}
    exec(f"from {f'gpulinalg.numpy.{path}'.rstrip('.')} import *", ours)
    source = "lib.scimath" if path == "emath" else path
    exec(f"from {f'numpy.{source}'.rstrip('.')} import *", theirs)
    assert set(ours) == set(theirs)


def test_submodules_are_attributes_and_unknown_names_are_errors():
    from gpulinalg.numpy.lib.stride_tricks import sliding_window_view

    import gpulinalg.numpy.linalg

    assert gpulinalg.numpy.linalg is np.linalg and "solve" in dir(np.linalg)
    assert np.lib.stride_tricks.sliding_window_view is sliding_window_view
    assert not hasattr(np, "sine") and not hasattr(np.linalg, "sine")


@pytest.mark.parametrize(
    "name",
    "allclose almost_equal array_almost_equal array_almost_equal_nulp array_equal array_max_ulp equal".split(),
)
def test_the_checks_of_testing_need_no_fallback(name):
    check, x = getattr(np.testing, f"assert_{name}"), np.array([1.0, 2.0])
    for ours in (x, x.sum()):
        check(ours, ours + 0)
        check(ours.get(), ours)
        with pytest.raises(AssertionError):
            check(ours, ours + 1)


def test_other_checks():
    x = np.array([1.0, np.nan])
    np.testing.assert_equal({"x": [x]}, {"x": [x.get()]})
    np.testing.assert_array_less(x, x + 1)
    np.testing.assert_approx_equal(x[0], 1)
    np.testing.assert_raises(IndexError, np.take, x, 2)
    numpy.testing.assert_allclose(x, x)
    numpy.testing.assert_array_equal(x, x)


def test_constants_types_and_settings_need_no_fallback():
    compare_lines("""
        np.pi, np.e, np.inf, np.nan, np.newaxis, np.euler_gamma, np.s_[1:], np.__version__
        np.finfo(sample(2, "f4").dtype).bits, float(np.finfo(float).eps), np.iinfo(np.int8).max
        np.issubdtype(sample(2).dtype, np.floating), np.promote_types("i1", np.float16)
        isinstance(sample(2), np.ndarray), isinstance([], np.ndarray), isinstance(np.sin, np.ufunc)
        isinstance(sample(2).flat, np.flatiter), np.ndarray[int, float].__args__
        np.broadcast_shapes((2, 1), 3), list(np.ndindex(2, 1)), np.iterable(sample(2))
        [(i, float(v)) for i, v in np.ndenumerate(sample(2))], np.broadcast(sample(2), 1).shape
        np.array([[1]], ndmax=2), np.ascontiguousarray(sample((2, 3)).T), np.ravel(sample((2, 3)).T)
        np.permute_dims(sample((2, 3)), (1, 0))
        np.array([[1]], ndmax=1)
    """)
    with np.errstate(divide="ignore"), np.printoptions(precision=2):
        assert str(np.ones(2) / np.array([3, 0])) == "[0.33  inf]"


def test_dtype_and_memory_functions():
    compare_lines("""
        np.result_type(sample(2, "f4"), 1j, "i1"), np.result_type(sample(2, "i1").sum(), "f2")
        np.result_type()
        np.can_cast(sample(2), "f4"), np.can_cast(sample(2), "f4", casting="same_kind")
        np.common_type(sample(2, "f4"), sample(2, "c8")), np.common_type(sample(2, int))
        np.common_type(sample(2, bool))
        [(np.iscomplexobj(x), np.isrealobj(x)) for x in (sample(2), sample(0, "c8"), [1j], 1)]
        np.iscomplexobj([sample(2, "c8").sum(), 1])
        [np.isscalar(x) for x in (sample(2), sample(()), sample(2).sum(), 1.0, "a", [1])]
        [np.isfortran(x) for x in (sample((2, 3)), sample((2, 3)).T, sample(2))]
        a = sample(6); [np.shares_memory(a[::2], b) for b in (a, a[1::2], a[4:], a.copy(), a[0], [1])]
        a = sample(6); [np.may_share_memory(a[:4:2], b) for b in (a[1::2], a[4:], a + 0, a[:0])]
    """)


def test_text_matches_numpys():
    compare_lines("""
        np.array2string(sample((2, 3)), precision=2, separator=", ")
        np.array2string(sample(3), formatter={"float": "{:.1f}".format})
        np.array2string(np.arange(2000)), np.array2string(sample(2).max())
        np.array_repr(sample(3, "f4"), precision=1), np.array_str(sample((0, 2)))
    """)


@pytest.mark.parametrize("dtype", ["?", "i1", "f2", "f8", "c8", "f8,i4"])
def test_save_and_load_agree_with_numpys(dtype, tmp_path):
    path, host = tmp_path / "a.npy", numpy.arange(6).reshape(2, 3).astype(dtype).T
    np.save(path, np.array(host))
    assert numpy.load(path).tolist() == host.tolist()
    assert isinstance(np.load(path), np.ndarray)
    assert_same(np.load(path), host)


def test_what_the_device_cannot_hold_stays_on_the_host(tmp_path):
    path = tmp_path / "a.npy"
    np.save(path, ["text"])
    assert type(np.load(path)) is numpy.ndarray
    np.save(path, numpy.ones(2, ">f8"))
    assert_same(np.load(path), numpy.ones(2))
    mapped = np.load(path, mmap_mode="r+")
    mapped[0] = 5
    mapped.flush()
    assert np.load(path).tolist() == [5, 1]


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_archives(save, tmp_path):
    save(tmp_path / "a", np.arange(2), total=np.ones(3).sum(), label="text")
    with np.load(tmp_path / "a.npz") as archive:
        assert sorted(archive) == sorted(archive.files) == ["arr_0", "label", "total"]
        assert_same([archive["arr_0"], archive["total"]], [numpy.arange(2), numpy.array(3.0)])
        assert archive["label"] == "text" and "other" not in archive
        with pytest.raises(KeyError):
            archive["other"]


def test_text_and_raw_files(tmp_path):
    path, host = tmp_path / "a.txt", numpy.array([[1.5, numpy.nan], [3, -4]])
    np.savetxt(path, np.array(host), delimiter=",", header="x,y")
    assert_same(np.loadtxt(path, delimiter=","), host)
    assert_same(np.loadtxt(path, delimiter=",", unpack=True), host.T)
    assert_same(np.genfromtxt(path, delimiter=",", names=True)["x"], host[:, 0])
    with pytest.raises(ValueError, match="convert"):
        np.loadtxt(io.StringIO("a b"))
    np.array(host).tofile(path)
    assert_same(np.fromfile(path), host.ravel())
    np.array(host).dump(path)
    assert_same(pickle.loads(path.read_bytes()), host)


def test_the_array_api_entry_points():
    x, info = np.ones(2), np.__array_namespace_info__()
    assert x.__array_namespace__() is np and x.to_device(x.device) is x
    assert info.default_device() == x.device and x.device in info.devices()
    assert type(info.devices()) is (list if np.__array_api_version__ <= "2024.12" else tuple)
    theirs = numpy.__array_namespace_info__()
    assert info.dtypes() == theirs.dtypes() and info.default_dtypes() == theirs.default_dtypes()
    assert info.dtypes(kind=("bool", "integral")) == theirs.dtypes(kind=("bool", "integral"))
    with pytest.raises(ValueError, match="1999"):
        x.__array_namespace__(api_version="1999.12")
    with pytest.raises(ValueError, match="device"):
        x.to_device("elsewhere")
