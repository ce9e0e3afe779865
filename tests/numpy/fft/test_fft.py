"""Fourier transforms against NumPy's."""

import itertools
import sys

import numpy as np
import pytest

import gpulinalg as gl
import gpulinalg.numpy as gnp
from tests.support import (
    Batch,
    announced,
    assert_same,
    compare_lines,
    counted,
    memory_within,
    outcome,
    sample,
)

# A transform's rounding errors are in proportion to its largest term, not to each term.
ULPS = 16


def compare_spectra(lines, ulps=ULPS):
    """Each line may use `x`, which is real, and `z`, and must leave them as they were."""
    x, z = sample((4, 5, 6)), sample((4, 5, 6), "c16")
    with Batch() as batch:
        for line in lines.strip().splitlines() if isinstance(lines, str) else lines:

            def function(library, x, z, line=line):
                def make(*args):
                    return library.array(sample(*args))

                return eval(line.strip(), {"np": library, "x": x, "z": z, "sample": make})

            wanted = outcome(function, np, x.copy(), z.copy())
            scale = 0 if isinstance(wanted, Exception) else np.abs(wanted).max(initial=0)
            limits = {"ulps": ulps, "scale": scale, "signed_zeros": False}
            batch.check(function, x, z, note=line, raises=announced(line), **limits)


def test_each_transform_with_each_norm():
    calls = """np.fft.fft(z np.fft.ifft(z np.fft.rfft(x np.fft.irfft(z np.fft.hfft(z np.fft.ihfft(x
        np.fft.fft2(z np.fft.ifft2(z np.fft.rfft2(x np.fft.irfft2(z
        np.fft.fftn(z np.fft.ifftn(z np.fft.rfftn(x np.fft.irfftn(z""".split()
    norms = [None, "backward", "ortho", "forward"]
    compare_spectra(f"{call}, norm={norm!r})" for call in calls for norm in norms)


@pytest.mark.parametrize("call", ["ifft(z", "rfft(x", "irfft(z"])
def test_each_axis_cut_and_padded(call):
    lengths = [None, 1, 2, 3, 8, 13]
    compare_spectra(f"np.fft.{call}, {n}, {axis})" for n in lengths for axis in (0, 1, -1))


@pytest.mark.parametrize("call", ["fftn(z", "rfftn(x", "irfftn(z"])
def test_axes_in_any_order(call):
    choices = [*itertools.permutations(range(3), 2), (2, 0, 1), (1, 1), (0, 2, 0)]
    compare_spectra(f"np.fft.{call}{view}, axes={axes})" for axes in choices for view in ("", ".T"))


def test_lengths_of_several_axes():
    compare_spectra("""
        np.fft.fft2(z, (3, 9))
        np.fft.ifftn(z, (-1, 1), (0, 1))
        np.fft.fftn(z, (2, 7))
        np.fft.fftn(z, (None, 7), (0, 1))
        np.fft.fftn(z, (3, 7), (1, 1))
        np.fft.rfft2(x, (6, 1))
        np.fft.rfft2(x, (1, 7))
        np.fft.rfftn(x, (1, 1, 1), (0, 1, 2))
        np.fft.irfft2(z, (3, -1))
        np.fft.irfft2(z, (6, 1))
        np.fft.irfft2(z, (1, 7))
        np.fft.irfftn(np.fft.rfftn(x), x.shape, (0, 1, 2))
        np.fft.fftn(z.reshape(2, 2, 5, 2, 3))
        np.fft.rfftn(x.reshape(2, 2, 5, 2, 3))
        np.fft.irfftn(z.reshape(2, 2, 5, 2, 3))
        np.fft.fftn(z, axes=())
    """)


def test_dtypes():
    names = ["fft", "rfft", "irfft", "hfft", "irfft2"]
    dtypes = ["?", "i1", "u8", "f2", "f4", "c8"]
    # NumPy rounds its scale to half precision for such input, so these lengths are powers of 2.
    errors = {("rfft", "c8"): "  # raises TypeError"}
    compare_spectra(
        f"np.fft.{name}(sample((4, 5), {dtype!r})){errors.get((name, dtype), '')}"
        for name in names
        for dtype in dtypes
    )


def test_views_and_host_input():
    compare_spectra("""
        np.fft.fft(z[::-1, ::2, ::-1])
        np.fft.fft2(z.transpose(1, 2, 0))
        np.fft.fft(z[:, None, :, :1], axis=2)
        np.fft.fft(np.broadcast_to(z[0, 0], (3, 6))).copy()
        np.fft.rfft(x.ravel()[1:])
        np.fft.rfft(sample(17, "f4")[1:])
        np.fft.rfft(sample((3, 7), "f4"))
        np.fft.rfft(sample((7, 3), "f4"), axis=0)
        np.fft.rfft(z.imag)
        np.fft.irfft(z[1])
        np.fft.irfft(z * 2)
        np.fft.fft([1, 2, 3.5])
        np.fft.fft(range(5))
        np.fft.fft(z[:0])
        np.fft.irfft2(z[:0])
        np.fft.fft(z[:, :0], 3, 1)
    """)


@pytest.mark.parametrize("n", [127, 1000, 1009, 4096])
def test_long_and_prime_lengths(n):
    calls = [("fft", "c16"), ("ifft", "c8"), ("rfft", "f4"), ("irfft", "c8"), ("irfft", "c16")]
    compare_spectra(f"np.fft.{name}(sample((3, {n}), {code!r}), {n})" for name, code in calls)


def test_impossible_imaginary_parts_are_ignored():
    spectrum = np.array([complex(1, np.nan), 2 + 1j, complex(3, np.inf)])
    assert_same(gnp.fft.irfft(spectrum), np.fft.irfft(spectrum), ulps=ULPS, scale=1)


def test_nan_spreads_through_its_own_row_only():
    x = sample((3, 8))
    x[1, 2] = np.nan
    assert (np.isnan(gnp.fft.fft(x).get()) == np.isnan(np.fft.fft(x))).all()


def test_out():
    compare_spectra("""
        np.fft.fft(z, out=z)
        np.fft.ifftn(z, out=z[::-1]).copy()
        np.fft.rfft(x, out=z[..., :4])
        np.fft.ihfft(x, out=z[..., :4])
        np.fft.irfft(z, 6, out=x)
        np.fft.fft(z, out=np.empty(z.shape, "c8"))
    """)
    z = gl.give_cuda(sample(4, "c16"))
    assert gnp.fft.ifft(z, out=z) is z


def test_bad_arguments():
    compare_lines("""
        np.fft.fft(sample(4), 0)  # raises ValueError
        np.fft.fft(sample(4), -1)  # raises ValueError
        np.fft.fft(sample(4), 2.0)  # raises TypeError
        np.fft.fft(sample(0))  # raises ValueError
        np.fft.fft(sample(()))  # raises IndexError
        np.fft.fft(sample(4), axis=1)  # raises IndexError
        np.fft.fft(sample(4), 4, axis=1)  # raises AxisError
        np.fft.fft(sample(4), norm="unit")  # raises ValueError
        np.fft.fft(sample(4), out=sample(5, "c16"))  # raises ValueError
        np.fft.fft(sample(4), 1, out=sample(5, "c16"))  # raises ValueError
        np.fft.fft(sample(4), out=sample(4))  # raises TypeError
        np.fft.rfft(sample(4, "c16"))  # raises TypeError
        np.fft.irfft(sample(1))  # raises ValueError
        np.fft.fft2(sample(4))  # raises IndexError
        np.fft.fftn(sample((4, 4)), (2,), (0, 1))  # raises ValueError
        np.fft.fftn(sample((4, 4)), (2, 0), (0, 1))  # raises ValueError
        np.fft.fftn(sample((4, 4)), axes=0)  # raises TypeError
        np.fft.fftshift(sample(4), 1)  # raises IndexError
        np.fft.fftfreq(2.0)  # raises ValueError
        np.fft.fftfreq(0)  # raises ZeroDivisionError
        np.fft.fftfreq(-2)  # raises ValueError
        np.fft.rfftfreq(4, 0)  # raises ZeroDivisionError
        np.fft.rfftfreq(4, device="tape")  # raises ValueError
    """)


def test_lengths_without_axes_warn():
    with pytest.warns(DeprecationWarning, match="axes"):
        gnp.fft.fftn(sample((4, 4)), (2, 2))


def test_frequencies_and_shifts():
    compare_lines("""
        [np.fft.fftfreq(n, 0.3) for n in (1, 2, 7, 8)]
        [np.fft.rfftfreq(n, d=3) for n in (1, 2, 7, 8)]
        np.fft.fftfreq(numpy.int32(5), np.array(0.5), device="cpu")
        [np.fft.fftshift(sample((4, 5), "i4"), axes) for axes in (None, 1, (0,), [-1, 0])]
        [np.fft.ifftshift(sample((4, 5), "c8").T, axes) for axes in (None, 0, (0, 0))]
        np.fft.fftshift(sample((0, 3)))
    """)


def test_result_keeps_the_values_of_its_line():
    z = gl.give_cuda(sample((1, 8), "c16"))
    results = gnp.fft.ifft(z), gnp.fft.fft(z, axis=0)
    z[...] = 0
    assert_same(results[0], np.fft.ifft(sample((1, 8), "c16")), ulps=ULPS, scale=1)
    assert_same(results[1], sample((1, 8), "c16"))


@pytest.mark.parametrize(
    ("line", "launches"),
    [
        ("fft.fft2(z)", 1),
        ("fft.fft2(z.T)", 1),
        ("fft.fft(z, axis=0)", 1),
        ("fft.fftn(z.reshape(4, 8, 64))", 1),
        ("fft.rfft2(x)", 1),
        ("abs(fft.ifft2(z)) + 1", 2),
        ("fft.irfft2(z, norm='forward')", 3),
    ],
)
def test_dense_input_is_not_copied(line, launches):
    x, z = (gl.give_cuda(sample((32, 64), dtype)) for dtype in ("f4", "c8"))
    with counted() as change:
        gl.synchronize(eval(line, {"fft": gnp.fft, "x": x, "z": z}))
    assert (change.launches, change.bytes_to_host) == (launches, 0)


def test_work_area_is_given_back():
    z = gl.give_cuda(sample((96, 100), "c8"))
    with counted() as change:
        result = gnp.fft.fft2(z)
    assert change.bytes_in_use == result.nbytes


@pytest.mark.only("simulator")
def test_work_area_counts_against_the_limit():
    z = gl.give_cuda(sample((96, 100), "c8"))
    with memory_within(z.nbytes), pytest.raises(MemoryError):
        gnp.fft.fft2(z)


def test_more_lengths_than_plans_are_kept():
    compare_spectra(f"np.fft.fft(z.ravel()[:{n}])" for n in [*range(2, 40), 2])


@pytest.mark.only("simulator")
def test_plans_are_bounded_and_failures_leave_none(monkeypatch):
    from gpulinalg._backends.cuda.fft import MAX_PLANS

    cufft = sys.modules["nvmath.bindings"].cufft
    for n in range(2, 2 * MAX_PLANS):
        gnp.fft.fft(np.ones(n, complex))
    assert len(cufft.plans) == MAX_PLANS

    def fail(*args):
        raise cufft.cuFFTError(cufft.Result.ALLOC_FAILED)

    monkeypatch.setattr(cufft, "xt_make_plan_many", fail)
    with pytest.raises(MemoryError, match="cuFFT"):
        gnp.fft.fft(np.ones(999, complex))
    assert len(cufft.plans) == MAX_PLANS - 1


def test_a_real_transform_over_no_axes():
    with pytest.raises(IndexError, match="at least one axis"):
        gl.numpy.fft.rfftn(sample(4), axes=())
