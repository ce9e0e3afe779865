"""A test for each row of docs/differences.md."""

import math
import warnings

import numpy as np
import pytest

import gpulinalg as gl
from tests.support import assert_values, counted, sample

xp = gl.numpy


def test_no_floating_point_warnings_are_emitted():
    with np.errstate(all="raise"):
        assert (1 / gl.zeros_cuda(1)).tolist() == [np.inf]


def test_a_scalar_takes_a_masked_assignment():
    total = gl.give_cuda([1.0, -3.0]).sum()
    total[total < 0] = 7
    assert total == 7


def test_a_stepped_copy_onto_itself_reads_first():
    a = gl.arange_cuda(8)
    a[::2] = a[:4]
    assert a.tolist() == [0, 1, 1, 3, 2, 5, 3, 7]


def test_unselected_elements_of_an_out_with_another_dtype_are_untouched():
    out = gl.give_cuda([0.1, 0.2])
    gl.add_cuda(np.ones(2, "f4"), 1, out=out, where=[True, False])
    assert out.tolist() == [2.0, 0.2]


def test_a_result_too_large_to_store_fails_only_when_it_must_be_stored():
    v = gl.ones_cuda(1 << 12)
    huge = v[:, None, None, None] + v[:, None, None] + v[:, None] + v
    assert (huge[1, 2, 3] + 1).sum() == 5 << 12
    with pytest.raises(MemoryError, match="bytes"):
        huge.get()
    assert huge[0, 0, 0].get().max() == huge.item(0) == 4


def test_a_scalar_result_stays_on_the_device():
    with counted() as change:
        total = gl.ones_cuda(9).sum()
    assert isinstance(total, gl.Array) and change.bytes_to_host == 0


def test_strings_are_refused_and_byte_order_is_native():
    with pytest.raises(TypeError, match="U1"):
        gl.zeros_cuda(2, "U1")
    swapped = gl.give_cuda(np.array([1, 2], ">i4"))
    assert swapped.dtype.isnative and swapped.tolist() == [1, 2]


@pytest.mark.parametrize(
    "call",
    [
        lambda dtype: gl.ones_cuda(2).astype(dtype),
        lambda dtype: xp.array([1, 1], dtype),
        lambda dtype: xp.ones(2, dtype),
        lambda dtype: xp.ones_like([0, 0], dtype),
        lambda dtype: xp.arange(1, 3, dtype=dtype),
        lambda dtype: xp.concatenate([xp.ones(1, "u1")] * 2, dtype=dtype),
        lambda dtype: xp.concatenate(xp.ones((2, 1), "u1"), dtype=dtype),
        lambda dtype: xp.stack([xp.ones((), "u1")] * 2, dtype=dtype),
        lambda dtype: xp.fromiter([1, 2], dtype),
        lambda dtype: xp.loadtxt(["1 2"], dtype),
        lambda dtype: xp.genfromtxt(["1 2"], dtype),
        lambda dtype: xp.tri(2, dtype=dtype)[0],
        lambda dtype: xp.fromfunction(lambda i: i + 1, (2,), dtype=dtype),
        lambda dtype: xp.einsum("i,i->i", *[xp.ones(2, "u1")] * 2, dtype=dtype),
        lambda dtype: xp.asmatrix([1, 2], dtype).A1,
    ],
)
def test_asking_for_big_endian_warns(call):
    with pytest.warns(UserWarning, match="byte order") as seen:
        result = call(">u2")
    assert [warning.filename for warning in seen] == [__file__]
    assert result.dtype == "=u2" and result[0] == 1


def test_only_a_host_buffer_is_read_as_big_endian():
    a = xp.ndarray((2,), ">u2", b"\0\0\1\0\2", 1)
    assert a.tolist() == [1, 2] and not a.flags.writeable
    assert xp.ndarray(1, [("v", ">u2", (2,))], b"\0\1\0\2")["v"].tolist() == [[1, 2]]
    with pytest.raises(ValueError, match="byte order"):
        xp.ndarray((2,), ">u2", a)


def test_a_matrix_becomes_a_plain_array():
    matrix = np.array([[2.0, 1], [0, 2]]).view(np.matrix)
    assert xp.asanyarray(matrix)[0].shape == (2,)
    with pytest.raises(ValueError, match="directive"):
        xp.r_["r", [1, 2]]


def test_long_sums_and_variances_work_in_double():
    assert gl.ones_cuda(3000, "f2").cumsum()[-1] == 3000 > np.ones(3000, "f2").cumsum()[-1]
    assert gl.give_cuda([3e38, 3e38, -3e38, -3e38, 0], "f4").sum() == 0
    assert gl.give_cuda([3e19, -3e19], "f4").std() == np.float32(3e19)


def test_transcendental_functions_are_within_the_stated_bound():
    x = sample(10_000, "f4")
    assert_values(gl.exp_cuda(x).get(), np.exp(x.astype("f8")).astype("f4"), ulps=3)


def test_the_maximum_of_two_zeros_is_a_zero():
    assert gl.maximum_cuda([0.0, -0.0], [-0.0, 0.0]).tolist() == [0, 0]


def test_signed_exponents_are_looked_at_on_that_line():
    base = gl.give_cuda([2, 3])
    with counted() as signed:
        base**base
    with counted() as unsigned:
        base ** base.astype("u1")
    assert (signed.bytes_to_host, unsigned.bytes_to_host) == (1, 0)


def test_scattered_sums_are_within_the_bound_for_any_order():
    bins, weights = np.arange(600) % 2, sample(600)
    added = gl.zeros_cuda(2)
    xp.add.at(added, bins, weights)
    exact = [math.fsum(weights[start::2]) for start in (0, 1)]
    bound = 300 * np.finfo(float).eps * abs(weights).sum()
    for result in (added, xp.bincount(bins, weights)):
        np.testing.assert_allclose(result.get(), exact, rtol=0, atol=bound)


def test_a_device_scalar_is_assigned_to_integers_unchecked():
    a, large, nan = gl.zeros_cuda(2, "i1"), gl.give_cuda([300])[0], gl.give_cuda([np.nan])[0]
    with counted() as change:
        a[0], a[1] = large, nan
    assert change.bytes_to_host == 0 and a[0] == 300 - 256
    with pytest.raises(OverflowError):
        a[0] = 300


def test_device_indices_are_looked_at_on_that_line():
    a, inside, outside = gl.arange_cuda(4), gl.give_cuda([0.0, 3]), gl.give_cuda([0, 4])
    with counted() as change:
        a[inside.astype(int)]
    assert change.bytes_to_host > 0
    with pytest.raises(IndexError):
        a[outside]


def test_functions_get_a_read_only_copy_of_unaligned_elements():
    x = gl.zeros_cuda(2, [("flag", "u1"), ("x", "f8")])["x"]
    x += 1
    with pytest.raises(ValueError, match="read-only"):
        xp.flip(x)[0] = 2
    assert not isinstance(x, gl.Array) and x.tolist() == [1, 1]


def test_a_view_of_several_fields_is_read_only():
    a = gl.zeros_cuda(1, "f4,f4,f4")
    with pytest.raises(ValueError, match="read-only"):
        a[["f0", "f2"]][0] = 1, 2
    a[["f0", "f2"]] = 1, 2
    assert a.tolist() == [(1, 0, 2)]


def test_views_follow_a_resized_array():
    a = gl.arange_cuda(6)
    end = a[4:]
    a.resize(2)
    assert end.tolist() == [4, 5]
    a.resize(3)
    assert end.tolist() == [0, 0]
    a.resize(9)
    a += 1
    assert end.tolist() == [1, 1]


def test_iterators_read_a_device_array_and_refuse_to_write_to_it():
    a, out = gl.arange_cuda(3), np.zeros(3, int)
    for x, y in xp.nditer([a, out], op_flags=[["readonly"], ["writeonly"]]):
        y[...] = 2 * x
    assert out.tolist() == [0, 2, 4]
    with pytest.raises(TypeError, match="cannot write"):
        xp.nditer(a, op_flags=["readwrite"])
    with pytest.raises(TypeError, match="cannot write"):
        xp.nested_iters(a[None], [[0], [1]], op_flags=["readwrite"])


@pytest.mark.parametrize(("stride", "message"), [(32, "bounds"), (-8, "bounds"), (4, "multiple")])
def test_as_strided_stays_on_the_elements_of_its_allocation(stride, message):
    with pytest.raises(ValueError, match=message):
        xp.lib.stride_tricks.as_strided(gl.zeros_cuda(4), (2,), (stride,))


def test_stretched_arrays_are_read_only():
    row = gl.ones_cuda(2)
    for view in (xp.broadcast_arrays(row, row[:, None])[0], xp.meshgrid(row, row, copy=False)[0]):
        with pytest.raises(ValueError, match="read-only"):
            view[0, 0] = 5


def test_frombuffer_copies():
    buffer = bytearray([1, 2])
    a = xp.frombuffer(buffer, "u1")
    buffer[0] = 9
    assert a.tolist() == [1, 2] and not xp.ndarray(2, "u1", buffer).flags.writeable
    with pytest.raises(ValueError, match="copy"):
        xp.asarray(np.ones(2), copy=False)


def test_concatenating_onto_an_input_reads_first():
    a = gl.arange_cuda(4)
    xp.concatenate([a[2:], a[:2]], out=a)
    assert a.tolist() == [2, 3, 0, 1]


def test_every_sort_is_stable_and_complete():
    keys = sample(200, "i8")
    stable = np.argsort(keys, kind="stable")
    assert xp.argsort(keys, kind="heapsort").tolist() == stable.tolist()
    assert xp.partition(keys, 0).tolist() == keys[stable].tolist()


def test_sorting_refuses_fields_and_an_overlong_axis():
    with pytest.raises(ValueError, match="lexsort"):
        xp.sort(gl.zeros_cuda(2, [("x", "f8")]), order="x")
    with pytest.raises(ValueError, match="too long"):
        xp.sort(xp.broadcast_to(np.int8(0), 2**31))


def test_unique_values_are_always_sorted():
    values = [30, 1, 200, 7, 1000, 7]
    for result in (xp.unique(values, sorted=False), xp.unique_values(values)):
        assert result.tolist() == [1, 7, 30, 200, 1000]


@pytest.mark.parametrize("name", ["nanmax", "nanmean", "nanmedian", "nanvar", "nanstd"])
def test_a_slice_of_only_nan_gives_no_warning(name):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert math.isnan(getattr(xp, name)([np.nan, np.nan]))


@pytest.mark.parametrize("function", [xp.nanvar, xp.nanstd])
def test_too_few_degrees_of_freedom_warn_where_the_shape_shows_it(function):
    x = gl.give_cuda([[1, np.nan], [2, 3]])
    for _ in range(3):  # a template must not lose the warning
        with pytest.warns(RuntimeWarning, match="Degrees of freedom"):
            assert np.isnan(function(x, 1, ddof=2)).all()
    assert np.isnan(function(x, 1, ddof=1)).tolist() == [True, False]


def test_integer_quantiles_do_not_wrap():
    assert xp.quantile(np.int8([-100, 100]), [0.25, 0.5]).tolist() == [-50, 0]


def test_complex_histograms_and_composed_polynomials_are_refused():
    with pytest.raises(TypeError, match="complex"):
        xp.histogram([1j, 2])
    with pytest.raises(TypeError, match="poly1d"):
        xp.polyval([1, 2], np.poly1d([1, 1]))


def test_einsum_contracts_in_pairs():
    # One loop over all seven labels would have 10 ** 14 terms.
    chain = [gl.ones_cuda((100, 100))] * 6
    assert xp.einsum("ab,bc,cd,de,ef,fg->", *chain, optimize=False) == 100**7
    a, b = gl.ones_cuda((20, 20, 20)), gl.ones_cuda((20, 20))
    assert xp.einsum("ijk,jl->ilk", a, b, order="C").flags.c_contiguous
    with pytest.raises(NotImplementedError, match="einsum_call"):
        xp.einsum_path("ij,jk", b, b, einsum_call=True)


def test_products_are_not_ufunc_objects():
    for function in (xp.matmul, xp.vecdot, xp.matvec, xp.vecmat):
        assert not isinstance(function, xp.ufunc) and not hasattr(function, "nin")


def test_some_casts_that_numpy_refuses_are_made():
    a, values = gl.zeros_cuda(2, int), gl.give_cuda([1.5, 4.0])
    xp.place(a, [True, True], values)
    assert a.tolist() == [1, 4]
    assert xp.ptp(values, out=a[0, ...]) == xp.quantile(values, 0.5, out=a[1, ...]) == 2
    assert xp.take(values, [1], out=gl.zeros_cuda(1, complex)).tolist() == [4]


def test_undocumented_spellings_are_refused():
    a = gl.ones_cuda((2, 2))
    for call in (lambda: xp.tri(2.0), lambda: xp.tril(a, 0.0), lambda: xp.reshape(a, None)):
        with pytest.raises(TypeError, match="integer"):
            call()
    with pytest.raises(ValueError, match="mode"):
        xp.take(a, [0], mode=1)
    with pytest.raises(ValueError, match="reflect_type"):
        xp.pad(a, 1, "reflect", reflect_type="uneven")


def test_ifft2_writes_to_out():
    out = gl.zeros_cuda((2, 2), complex)
    assert xp.fft.ifft2(gl.ones_cuda((2, 2)), out=out) is out
    assert out.tolist() == [[1, 0], [0, 0]]


def test_a_half_precision_transform_is_scaled_in_single():
    np.testing.assert_allclose(xp.fft.ifft(gl.ones_cuda(3, "f2")).get()[0], 1, rtol=1e-6)


def test_the_random_stream_is_our_own():
    rng = xp.random.default_rng(0)
    draw = rng.random()
    assert isinstance(draw, gl.Array) and draw.shape == ()
    assert draw != np.random.default_rng(0).random()
    assert not isinstance(rng, np.random.Generator)


def test_a_distribution_with_no_kernel_is_a_host_fallback():
    with gl.options(host_fallback="allow"), counted() as change:
        draws = xp.random.default_rng(0).zipf(2, 3)
    assert isinstance(draws, gl.Array) and change.host_fallbacks == 1


def assert_parallel(ours, theirs):
    """The columns are of length 1, and equal but for a sign or phase each."""
    np.testing.assert_allclose(abs(np.vecdot(ours, theirs, axis=0)), 1, rtol=1e-13)


def test_vectors_are_numpys_up_to_sign_and_eigenvalues_up_to_order():
    a = sample((3, 3)) + np.diag([0, 10, 20])
    assert_parallel(xp.linalg.eigh(a).eigenvectors.get(), np.linalg.eigh(a).eigenvectors)
    assert_parallel(xp.linalg.svd(a).U.get(), np.linalg.svd(a).U)
    (w, v), (their_w, their_v) = (part.get() for part in xp.linalg.eig(a)), np.linalg.eig(a)
    np.testing.assert_allclose(np.sort(w), np.sort(their_w), rtol=0, atol=1e-12)
    assert_parallel(v[:, np.argsort(w)], their_v[:, np.argsort(their_w)])


def test_a_very_tall_matrix_has_an_r_with_a_positive_diagonal():
    a = abs(sample((5000, 3)))
    (q, r), theirs = xp.linalg.qr(a), np.linalg.qr(a)
    assert r.get().diagonal().min() > 0 > theirs.R[0, 0]
    assert_parallel(q.get(), theirs.Q)


def test_factors_are_in_c_order():
    factors = xp.linalg.qr(np.asfortranarray(sample((2, 4, 3))))
    assert all(factor.flags.c_contiguous for factor in factors)


@pytest.mark.parametrize("name", ["svdvals", "cond", "matrix_rank"])
def test_an_infinity_has_no_singular_values(name):
    with pytest.raises(np.linalg.LinAlgError, match="converge"):
        getattr(xp.linalg, name)(np.diag([1, np.inf, 1]))


def test_a_failure_names_the_first_matrix():
    with pytest.raises(np.linalg.LinAlgError, match=r"matrix \[1\] of the stack"):
        xp.linalg.inv([np.eye(3), np.ones((3, 3)), np.zeros((3, 3))])
