"""Copies that other code makes through ``__array__``."""

from collections import deque
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.linalg
from numpy.lib.stride_tricks import as_strided

import gpulinalg as gl
from tests.support import counted, sample

COPIERS = {
    "asarray": np.asarray,
    "a list of scalars": lambda x: np.array([x[0], x[1]]),
    "assignment": lambda x: np.zeros(3).__setitem__(..., x),
    "flat": lambda x: np.asarray(x.flat),
    "matrix": lambda x: np.asarray(gl.asmatrix_cuda(x)),
    "deep in SciPy": scipy.linalg.norm,
    "SciPy's atleast_1d": scipy.linalg.hankel,
    "broadcast_arrays": lambda x: np.broadcast_arrays(np.ones(3), x),
    "our nditer": gl.numpy.nditer,
    "our nested_iters": lambda x: gl.numpy.nested_iters(x[None], [[0], [1]]),
    "our asarray of flat": lambda x: gl.asarray_cuda(x.flat),
    "our asarray of a deque": lambda x: gl.asarray_cuda(deque([x, x])),
    "our asarray of a list with flat": lambda x: gl.asarray_cuda([x, x.flat]),
    "our stack of flats": lambda x: gl.stack_cuda([x.flat, x.flat]),
}


@pytest.mark.parametrize("copier", COPIERS.values(), ids=COPIERS)
def test_a_hidden_copy_warns_at_the_users_line_or_raises(copier):
    x = gl.ones_cuda(3)
    copier(x)
    with gl.options(host_copy="warn"), pytest.warns(gl.HostFallbackWarning, match="copied") as seen:
        copier(x)
    assert {warning.filename for warning in seen} == {__file__}
    with (
        gl.options(host_copy="raise"),
        counted() as change,
        pytest.raises(NotImplementedError, match="host_copy"),
    ):
        copier(x)
    assert change.bytes_to_host == 0


@pytest.mark.parametrize(
    "statement",
    [
        "h += x",
        "np.add(x, 1, out=h)",
        "np.sum(x[None], axis=0, out=h)",
        "np.copyto(h, x)",
        "np.divmod(x, 2, out=(x, h))",
        "np.put(h, k, 1)",
        "np.putmask(h, x > 0, 1)",
        "np.add.at(h, k, 1)",
        "rng.random(out=h)",
        "rng.permuted(x, out=h)",
    ],
)
def test_a_write_to_a_host_array_is_reported_before_anything_changes(statement):
    h, x, rng = np.zeros(3), gl.ones_cuda(3), gl.numpy.random.default_rng(0)
    names = {"np": np, "h": h, "x": x, "k": gl.arange_cuda(2), "rng": rng}
    with gl.options(host_copy="raise"), pytest.raises(NotImplementedError, match="host_copy"):
        exec(statement, names)
    assert not h.any() and x.all() and rng.random() == gl.numpy.random.default_rng(0).random()
    with gl.options(host_copy="warn"), pytest.warns(gl.HostFallbackWarning) as seen:
        exec(statement, names)
    assert h.any() and [warning.filename for warning in seen] == ["<string>"]


def test_nan_to_num_in_a_host_array_is_reported_before_anything_changes():
    h = np.array([np.nan, 2])
    with gl.options(host_copy="raise"), pytest.raises(NotImplementedError, match="host_copy"):
        gl.nan_to_num_cuda(h, copy=False)
    assert np.isnan(h[0])
    with gl.options(host_copy="warn"), pytest.warns(gl.HostFallbackWarning) as seen:
        gl.nan_to_num_cuda(h, copy=False)
    assert h.tolist() == [0, 2] and [warning.filename for warning in seen] == [__file__]


def test_only_set_options_reaches_another_thread():
    x = gl.ones_cuda(3)
    with ThreadPoolExecutor(1) as pool:
        with gl.options(host_copy="raise"):
            assert pool.submit(np.asarray, x).result().all()
        gl.set_options(host_copy="raise")
        try:
            assert isinstance(pool.submit(np.asarray, x).exception(), NotImplementedError)
        finally:
            gl.set_options(host_copy="allow")


def test_a_copy_that_is_asked_for_is_not_reported(tmp_path):
    x = gl.arange_cuda(3)
    with gl.options(host_copy="raise", host_fallback="allow"):
        assert gl.get_cuda(x).tolist() == x.get().tolist() == x.tolist() == [0, 1, 2]
        assert (str(x), f"{x.sum():.1f}", float(x[1])) == ("[0 1 2]", "3.0", 1)
        assert x.get(np.zeros(3)).tolist() == gl.get_cuda(x, np.zeros(3)).tolist() == [0, 1, 2]
        np.save(tmp_path / "x.npy", x)
        assert np.packbits(x).tolist() == [96]


@pytest.mark.parametrize(
    "view", ["a", "a[::-1]", "a[1:3, 1:3]", "a.T[::-2]", "a[2, ::-1]", "(a + 1)[1:, 2]"]
)
def test_numpys_as_strided_sees_the_memory_around_a_view(view):
    def windows(a):
        v = eval(view, {"a": a})
        return as_strided(v[:1], (2, 1), (v.strides[0], 0)), as_strided(v)

    host = sample((4, 5))
    for ours, theirs in zip(windows(gl.give_cuda(host)), windows(host), strict=True):
        np.testing.assert_array_equal(ours, theirs, strict=True)
        assert not ours.flags.writeable


@pytest.mark.parametrize(
    ("view", "shape", "strides"),
    [
        ("x[4:4]", (3,), (8,)),
        ("x[4:4]", (1 << 30,), (8,)),
        ("x", (11,), None),
        ("x[1:]", (3,), (-8,)),
        ("x[2]", (2,), (8,)),
    ],
)
def test_numpys_as_strided_cannot_leave_the_allocation(view, shape, strides):
    with pytest.raises(ValueError, match="out of bounds"):
        as_strided(eval(view, {"x": gl.arange_cuda(10.0)}), shape, strides)


def test_numpys_as_strided_of_nothing_a_scalar_and_flat():
    x = gl.arange_cuda(4.0)
    assert as_strided(x[2:2], (0, 2), (8, 8)).shape == (0, 2)
    assert as_strided(x[2], (2,), (0,)).tolist() == [2, 2]
    assert as_strided(x[::-1].flat, (3,), (8,)).tolist() == [3, 2, 1]
    with pytest.raises(TypeError, match="sequences"):
        as_strided(x, iter([2]))


def test_numpys_as_strided_follows_a_packed_field():
    x = gl.give_cuda(np.array([(1, 2.5), (3, 4.5)], "i4,f8"))["f1"]
    assert as_strided(x[:1], (2,), x.strides).tolist() == [2.5, 4.5]


@pytest.mark.parametrize("name", ["circulant", "toeplitz", "hankel"])
def test_scipys_strided_matrices_are_right(name):
    function, host = getattr(scipy.linalg, name), sample(9)
    np.testing.assert_array_equal(function(gl.give_cuda(host)[::-2]), function(host[::-2]))


def test_a_view_costs_its_own_size():
    x = gl.zeros_cuda(4000)
    with counted() as change:
        host = np.asarray(x[::-1000])
    assert change.bytes_to_host == 32 and host.flags.writeable
