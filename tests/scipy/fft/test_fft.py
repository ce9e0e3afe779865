"""gpulinalg.scipy.fft against SciPy."""

import inspect
import itertools

import numpy as np
import pytest
import scipy.fft

import gpulinalg as gl
from gpulinalg.scipy import fft
from gpulinalg.scipy._namespace import OWN_NAMES
from tests.support import SOME_DTYPES, announced, assert_same, counted, sample

broad = pytest.mark.only("cpu", "cuda")
FOURIER = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
TRIGONOMETRIC = ["dct", "idct", "dst", "idst"]
NORMS = [None, "backward", "ortho", "forward"]


def check(name, x, *args, **kwargs):
    """Compare dtype, shape, order and values, and see that the input is kept."""
    given, wanted = gl.give_cuda(x), getattr(scipy.fft, name)(x, *args, **kwargs)
    ours = getattr(fft, name)(given, *args, **kwargs)
    note, scale = f"{name} {x.shape} {x.dtype} {args} {kwargs}", abs(wanted).max(initial=0)
    # The real and imaginary parts of a cosine transform are written to an array like the input.
    order = name.strip("n") not in TRIGONOMETRIC or x.dtype.kind != "c"
    assert_same(ours, wanted, note, order, ulps=16, scale=scale, signed_zeros=False)
    assert not gl.may_share_memory_cuda(ours, given)
    np.testing.assert_array_equal(given.get(), x)


def test_signatures_are_scipys():
    for name in OWN_NAMES["scipy.fft"]:
        if (ours := getattr(fft, name)) is not (theirs := getattr(scipy.fft, name)):
            pair = (inspect.signature(f).parameters.values() for f in (ours, theirs))
            mine, wanted = ([(p.name, p.kind, p.default) for p in each] for each in pair)
            assert mine == wanted, name
    assert set(scipy.fft.__all__) - set(OWN_NAMES["scipy.fft"]) == {"fht", "ifht"}


@broad
@pytest.mark.parametrize("name", FOURIER + TRIGONOMETRIC)
def test_dtypes_lengths_axes_and_norms(name):
    for dtype in SOME_DTYPES:
        if dtype.kind != "c" or name not in ("rfft", "ihfft"):
            check(name, sample((2, 6), dtype))
    x = sample((3, 4, 5), "c16" if name in ("ifft", "irfft", "hfft") else "f8")
    for norm, n, axis in zip(NORMS, [1, 3, 7, 8], [0, 1, -1, -2], strict=True):
        check(name, x.T, n=n, axis=axis, norm=norm, workers=-1)
    check(name, x[:0])
    check(name, x[..., :0], n=2)
    for s, axes, norm in [
        (None, None, None),
        ((6, 3), None, "ortho"),
        ((-1, 7), (2, 0), "forward"),
        (None, (1, 0), None),
        (4, 1, None),
    ]:
        check(f"{name}n", x, s=s, axes=axes, norm=norm)
    check(f"{name}n", sample((2, 3, 2, 3, 1)))
    if name in FOURIER:
        check(f"{name}2", x)
        check(f"{name}2", x, (2, 6), (0, 2), "ortho")


@broad
@pytest.mark.parametrize("name", TRIGONOMETRIC)
@pytest.mark.parametrize("kind", [1, 2, 3, 4])
def test_each_type_of_cosine_and_sine_transform(name, kind):
    for n in [1, 2, 3, 4, 5, 1000, 1009][kind == 1 and "c" in name :]:
        check(name, sample(n), kind, norm=NORMS[n % 4])
    for norm, orthogonalize in itertools.product([None, "ortho"], [False, True]):
        check(name, sample((6, 2), "f4"), kind, axis=0, norm=norm, orthogonalize=orthogonalize)
    check(f"{name}n", sample((6, 7)), kind, (5, 8), norm="ortho")
    check(name, sample(5, "c16"), kind, orthogonalize=True)
    check(name, sample((0, 3)), kind)


@pytest.mark.parametrize("kind", [1, 2, 3, 4])
def test_large_arrays_along_both_axes(kind):
    check("dctn" if kind % 2 else "dstn", sample((50, 61)), kind)


@broad
@pytest.mark.parametrize("name", FOURIER + TRIGONOMETRIC)
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_value_that_is_not_finite_spoils_only_its_own_row(name, bad):
    x = sample((2, 7))
    x[0, 3] = bad
    ours, wanted = getattr(fft, name)(x).get(), getattr(scipy.fft, name)(x)
    assert not np.isfinite(ours[0, 0])
    np.testing.assert_allclose(ours[1], wanted[1], atol=1e-14)


BAD = """
    f.fft([])  # raises ValueError
    f.fft(1.0)  # raises IndexError
    f.fft([1, 2], 0)  # raises ValueError
    f.fft([1, 2], 2.0)  # raises TypeError
    f.fft([1, 2], axis=1)  # raises IndexError
    f.fft([1, 2], norm="none")  # raises ValueError
    f.fft([1, 2], workers=0)  # raises ValueError
    f.fft2([[1, 2]], plan=1)  # raises NotImplementedError
    f.fft(np.ones(2, "f8,f8"))  # raises TypeError
    f.rfft([1j])  # raises TypeError
    f.ihfftn([1j])  # raises TypeError
    f.irfft([1])  # raises ValueError
    f.rfftn([1, 2], axes=())  # raises ValueError
    f.fft2([1, 2])  # raises ValueError
    f.fftn([[1, 2]], axes=(0, -2))  # raises ValueError
    f.fftn([[1, 2]], (2, None))  # raises ValueError
    f.fftn([[1, 2]], (2, 0))  # raises ValueError
    f.fftn([[1, 2]], (2, 2, 2))  # raises ValueError
    f.fftn([[1, 2]], (2, 2), 0)  # raises ValueError
    f.dct([1], 1)  # raises RuntimeError
    f.dct([1, 2], 5)  # raises ValueError
    f.idst([1, 2], "2")  # raises TypeError
    f.dstn([[]])  # raises ValueError
    f.next_fast_len(-1)  # raises ValueError
"""


@broad
@pytest.mark.parametrize("line", [line.strip() for line in BAD.strip().splitlines()])
def test_bad_input_raises_what_scipy_does(line):
    for library in (scipy.fft, fft):
        with pytest.raises(announced(line), match=r"\w"):
            eval(line, {"f": library, "np": np})


@broad
def test_helpers_and_no_axes():
    x = sample((3, 4))
    for name, args in [
        ("fftfreq", (5, 0.1)),
        ("rfftfreq", (6,)),
        ("fftshift", (x,)),
        ("ifftshift", (x, 0)),
        ("next_fast_len", (93059, True)),
        ("prev_fast_len", (93059,)),
        ("fftn", (x, None, ())),
        ("dctn", (x, 2, None, ())),
    ]:
        assert_same(getattr(fft, name)(*args), getattr(scipy.fft, name)(*args))
    assert type(fft.fftfreq(4, xp=np)) is np.ndarray
    with fft.set_workers(2):
        assert fft.get_workers() == 2


@broad
@pytest.mark.parametrize("name", ["dct", "idct", "dst", "idst"])
def test_a_cosine_transform_takes_few_launches_and_no_wait(name):
    x = gl.give_cuda(sample((64, 300)))
    with counted() as change:
        gl.synchronize(getattr(fft, name)(x, norm="ortho"))
    assert change.launches <= 5 and change.bytes_to_host == change.bytes_to_device == 0


def test_as_scipys_backend():
    x = sample((4, 6))
    given, wanted = gl.give_cuda(x), [scipy.fft.dct(x, 3), scipy.fft.rfft2(x), scipy.fft.fft(x)]
    with scipy.fft.set_backend(fft, only=True), counted() as change:
        ours = [scipy.fft.dct(given, 3), scipy.fft.rfft2(x=given)]
    with scipy.fft.set_backend(fft, coerce=True):
        ours.append(scipy.fft.fft(x))
    assert change.bytes_to_host == 0
    assert_same(ours, wanted, ulps=16, scale=10, signed_zeros=False)


def test_the_backend_gives_host_results_for_host_input():
    x = sample(6)
    wanted = scipy.fft.fft(x), scipy.fft.fft(x.astype("g")), scipy.fft.fht(x, 1, 0)
    with scipy.fft.set_backend(fft), counted() as change:
        ours = scipy.fft.fft(list(x)), scipy.fft.fft(x.astype("g")), scipy.fft.fht(x, 1, 0)
    assert change.launches
    for mine, theirs in zip(ours, wanted, strict=True):
        assert type(mine) is np.ndarray
        np.testing.assert_allclose(mine, theirs, atol=1e-14, strict=True)
