"""Each row of docs/other-libraries.md. A test imports its own library, as imports are slow."""

import hashlib
import io
import json

import numpy as np
import pytest

import gpulinalg as gl
from tests.support import assert_same, counted, run_python, sample

pytestmark = pytest.mark.only("cpu")
HOST = sample((20, 3))


def on_the_device(function):
    """Check that a function gives NumPy's result, as a device array and with no copy to the host."""
    x = gl.give_cuda(HOST)
    with gl.options(host_copy="raise"):
        ours = function(x)
    assert all(isinstance(part, gl.Array) for part in ours)
    for mine, wanted in zip(ours, function(HOST), strict=True):
        np.testing.assert_allclose(mine.get(), wanted, rtol=1e-12, strict=True)


def on_the_host(function, rtol=1e-12):
    for mine, wanted in zip(function(gl.give_cuda(HOST)), function(HOST), strict=True):
        np.testing.assert_allclose(np.asarray(mine), np.asarray(wanted), rtol, strict=True)


def test_xarray():
    import xarray

    def results(x):
        a = xarray.DataArray(x, dims=["t", "k"])
        parts = (a * a).mean("t"), a.isel(t=[1, 5]).std("k"), a.rolling(t=3).mean()
        return [part.data for part in parts]

    on_the_device(results)
    a, mask = xarray.DataArray(HOST), gl.give_cuda(HOST[:, 0] > 0)
    with pytest.raises(AttributeError):
        a[mask]
    assert len(a[mask.get()]) == mask.sum()


def test_the_ways_round_for_xarray():
    import xarray

    d = xarray.DataArray(gl.give_cuda([-1.0, 3, 2]), {"t": [7, 8, 9]}, "t")
    assert d.as_numpy().idxmax() == 8
    d.values[d.values < 0] = 0
    assert d.data[0] == -1
    d.data[d.data < 0] = 0
    assert d.data[0] == 0


@pytest.mark.filterwarnings("ignore:The unit of the quantity is stripped")
def test_numpys_as_strided_sees_through_wrappers():
    import pint
    import xarray

    x, units = gl.arange_cuda(8.0)[::-1], pint.UnitRegistry(["meter = [length] = m"])
    as_strided = np.lib.stride_tricks.as_strided
    assert as_strided(xarray.DataArray(x), (4,), (-8,)).tolist() == [7, 6, 5, 4]
    assert as_strided(units.Quantity(x, "m"), (4,), (-8,)).tolist() == [7, 6, 5, 4]


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_a_host_matrix_on_the_left_keeps_its_class():
    def results(x):
        m, x = np.matrix(HOST[:3]), x[3:6]
        return [(m - x) * x, (m + x) * x, (m @ x) * x, divmod(m, x)[1] * x, (m > x) * x, m @ x[0]]

    on_the_host(results, 1e-10)


def test_pint():
    import pint

    units = pint.UnitRegistry(["meter = [length] = m", "centimeter = 0.01 * meter = cm"])
    on_the_device(lambda x: [(units.Quantity(x, "m").to("cm") ** 2).sum(0).m, (x * units.m).m])


def test_opt_einsum():
    import opt_einsum

    on_the_device(lambda x: [opt_einsum.contract("ab,ac,dc->bd", x, x, x)])


def test_einops():
    import einops

    on_the_device(
        lambda x: [
            einops.rearrange(x, "(a b) c -> b (c a)", a=4),
            einops.rearrange([x, -x], "k a b -> a (k b)"),
            einops.reduce(x, "(a b) c -> a", "mean", a=4),
            einops.repeat(x, "a c -> a c k", k=2),
            einops.einsum(x, x, "a b, a c -> b c"),
            einops.pack([x, x[:, 0]], "a *")[0],
        ]
    )


def test_einops_gives_a_host_array_when_asked():
    import einops

    host = einops.asnumpy(gl.give_cuda(HOST))
    assert type(host) is np.ndarray and (host == HOST).all()


def test_einops_may_be_imported_first():
    run_python(
        "import einops, gpulinalg as gl; assert einops.reduce(gl.ones_cuda(3), 'a ->', 'sum') == 3"
    )


@pytest.mark.parametrize("method", ["BFGS", "CG", "L-BFGS-B", "Newton-CG", "SLSQP", "TNC"])
def test_scipy_minimises_with_a_device_gradient(method):
    from scipy.optimize import minimize

    def solution(x):
        return minimize(
            lambda v: ((x @ v - 1) ** 2).sum(),
            np.zeros(3),
            jac=lambda v: 2 * x.T @ (x @ v - 1),
            method=method,
        ).x

    assert type(solution(gl.give_cuda(HOST))) is np.ndarray
    on_the_host(lambda x: [solution(x)], 1e-6)


def test_scipy_fits_with_a_device_jacobian():
    from scipy.optimize import least_squares

    on_the_host(lambda x: [least_squares(lambda v: x @ v - 1, np.zeros(3), lambda v: x).x], 1e-9)


def test_scikit_learn():
    from sklearn.cluster import KMeans
    from sklearn.decomposition import PCA
    from sklearn.neighbors import KNeighborsClassifier

    on_the_host(
        lambda x: [
            KMeans(2, random_state=0).fit(x).predict(x),
            KNeighborsClassifier(3).fit(x, (x[:, 0] > 0) * 1).predict(x[::-1]),
            PCA(2).fit(x).transform(x),
        ]
    )


def test_pandas():
    import pandas

    def results(x):
        frame, mask = pandas.DataFrame({"a": x[:, 0], "b": x[:, 1]}), x[:, 2] > 0
        a = frame["a"].copy()
        chosen = [a.iloc[mask], a.loc[mask], a[mask], frame[mask], frame.iloc[mask, 1:]]
        a[mask] = 0
        chosen += [np.maximum(a, x[:, 1]), np.arctan2(x[:, :2], frame)]
        return [*chosen, a, a.iloc[np.argsort(x[:, 0])], a + x[:, 1], pandas.Series(mask)]

    on_the_host(results)


@pytest.mark.parametrize("call", ["a @ x", "a.dot(x)", "a * x", "a.multiply(x)"])
def test_a_sparse_array_takes_columns_tables_and_ranges(call):
    import pandas
    from scipy import sparse

    host = np.eye(3) + np.arange(3)
    records = np.array([(0, 1), (0, 2), (0, 3)], "u1,f8")
    pairs = [(x, x) for x in (pandas.Series([1.0, 2, 3]), pandas.DataFrame(host), range(1, 4))]
    for x, theirs in [*pairs, (gl.give_cuda(records)["f1"], records["f1"])]:
        ours = eval(call, {"a": gl.scipy.sparse.csr_array(host), "x": x})
        wanted = eval(call, {"a": sparse.csr_array(host), "x": theirs})
        if sparse.issparse(wanted):
            ours, wanted = ours.toarray(), wanted.toarray()
        assert isinstance(ours, gl.Array)
        assert_same(ours, wanted, order=False)


def test_the_ways_round_for_pandas():
    import pandas

    x, frame = gl.give_cuda(HOST[:, 0]), pandas.DataFrame(HOST.copy())
    scalars, mask = [x.sum(), x.max()], x > 0
    assert pandas.DataFrame({"a": scalars})["a"].dtype == object
    assert pandas.DataFrame({"a": gl.stack_cuda(scalars)})["a"].dtype == float
    for call, key, plain in [
        (frame[0].iloc.__getitem__, x.argmax(), int),
        (frame.groupby, mask, gl.get_cuda),
        (frame.set_index, x, gl.get_cuda),
        (lambda key: frame.__setitem__(key, 0), mask, gl.get_cuda),
    ]:
        with pytest.raises(TypeError):
            call(key)
        call(plain(key))
    assert frame[0].max() == 0


def test_a_ufunc_of_a_series_reports_its_copy():
    import pandas

    with gl.options(host_copy="raise"), pytest.raises(NotImplementedError, match="host_copy"):
        np.maximum(pandas.Series([1.0]), gl.ones_cuda(1))


def test_pandas_takes_records_from_the_host_only():
    import pandas

    t = gl.give_cuda(np.array([(1, (2, 3))] * 3, [("k", "u1"), ("n", "f8,f8")]))
    for make in (pandas.DataFrame, pandas.DataFrame.from_records):
        for records in (t, t["n"]):
            with pytest.raises(TypeError, match="get"):
                make(records)
        assert make(t["n"].get()).to_dict("list") == {"f0": [2] * 3, "f1": [3] * 3}
    assert pandas.Series(t["n"]["f1"]).tolist() == [3] * 3


def test_the_ways_round_for_scalars_and_masks_in_pandas():
    import pandas

    frame = pandas.DataFrame({"a": [1, 2], "b": [3.0, 4]})
    k, nan = gl.arange_cuda(2), gl.full_cuda(2, np.nan).sum()
    assert not frame.assign(c=nan)["c"].isna().any()
    assert frame.assign(c=nan.item())["c"].isna().all()
    with pytest.raises(KeyError):
        frame.loc[k[0], "b"]
    assert frame.loc[k[0].item(), "b"] == 3
    with pytest.raises(AssertionError, match="indexer"):
        frame.iloc[k > 0] = 0
    frame.iloc[(k > 0).get()] = 0
    assert frame["b"].tolist() == [3, 0]


def test_matplotlib():
    from matplotlib.figure import Figure

    def drawn(x):
        axes = Figure().subplots()
        return [
            axes.plot(x[:, 0], x[:, 1])[0].get_xydata(),
            axes.scatter(x[:, 0], x[:, 1], c=x[:, 2]).get_offsets(),
            axes.imshow(x).get_array(),
            axes.hist(x[:, 0])[0],
            [bar.get_height() for bar in axes.bar(x[:3, 0], x[:3, 1])],
        ]

    on_the_host(drawn)
    with gl.options(host_copy="raise"), pytest.raises(NotImplementedError, match="host_copy"):
        Figure().subplots().plot(gl.ones_cuda(2))


def test_h5py():
    import h5py

    def stored(x):
        with h5py.File(io.BytesIO(), "w") as file:
            file["x"], file.attrs["most"] = x.T, x.max()
            file["x"][0] = x[::-1, 1]
            return file["x"][:], file.attrs["most"]

    on_the_host(stored)


def test_zarr():
    import zarr

    def stored(x):
        z = zarr.create_array({}, shape=x.shape, dtype=x.dtype, chunks=(7, 2))
        z[:] = x[::-1]
        return [z[:]]

    on_the_host(stored)


@pytest.mark.parametrize("first", ["distributed", "gpulinalg"])
def test_dask_rechunks_from_peer_to_peer(first, tmp_path):
    code = f"""
        import {first}, dask.array as da, numpy as np, gpulinalg as gl
        from distributed import Client, LocalCluster

        local = dict(host="127.0.0.1", dashboard_address="127.0.0.1:0", local_directory={str(tmp_path)!r})
        with (
            LocalCluster(n_workers=2, processes=False, protocol="tcp://", scheduler_kwargs=dict(dashboard=False), **local) as cluster,
            Client(cluster),
        ):
            a = np.arange(600.0).reshape(20, 30)
            x = da.from_array(a, (5, 30)).map_blocks(gl.give_cuda).rechunk((20, 6), method="p2p").compute()
        assert isinstance(x, gl.Array) and (x == a).all()
    """
    run_python(code)


def test_json_and_buffers_take_host_values():
    x = gl.arange_cuda(3)
    for call in (json.dumps, memoryview, io.BytesIO().write, hashlib.sha256):
        with pytest.raises(TypeError):
            call(x.sum())
    assert json.dumps([x, x.sum()], default=lambda a: a.tolist()) == "[[0, 1, 2], 3]"
    assert len(bytearray(x)) == 3 and bytearray(x.tobytes()) == bytearray(np.arange(3))


def test_numpys_own_shuffle_warns():
    x = gl.give_cuda(HOST)
    with pytest.warns(UserWarning, match="shuffling"):
        np.random.default_rng(0).shuffle(x.copy())
    with counted() as change:
        gl.numpy.random.default_rng(0).shuffle(x)
    assert change.bytes_to_host == 0
    assert_same(np.sort(x, axis=0), np.sort(HOST, axis=0))


def test_other_code_cannot_write_to_a_device_array():
    from scipy.ndimage import gaussian_filter

    x = gl.give_cuda(HOST)
    gaussian_filter(x, 1, output=x)
    assert_same(x, HOST)
    with gl.options(host_copy="raise"), pytest.raises(NotImplementedError):
        np.nditer(x, op_flags=["readwrite"])
    x[...] = gaussian_filter(x, 1)
    assert_same(x, gaussian_filter(HOST, 1))
