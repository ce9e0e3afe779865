"""ElementwiseKernel, ReductionKernel and RawKernel."""

import runpy

import numpy as np
import pytest

import gpulinalg as gl
from tests.support import ROOT, counted, sample

on_a_device = pytest.mark.only("simulator", "cuda")
on_a_gpu = pytest.mark.only("cuda")
OTHER_LIBRARIES = {"first_column_pycuda", "numba_power", "round_trips"}

AXPY = gl.ElementwiseKernel("double a, const double *x, double *y", "y[i] += a * x[i]", "axpy")
NUMBER = gl.ElementwiseKernel("long *x", "x[i] = i")
DOT = gl.ReductionKernel("i8", "0", "a + b", "a[i] * b[i]", "const long *a, const long *b")
SOURCE = """
typedef float real;
struct Opaque { short a, b; };
namespace tools {
__global__ void fill(real *x, unsigned char n, real value, const void *unused) {
  if (threadIdx.x < n) x[threadIdx.x] = unused ? -value : value;
}
}
extern "C" {
__global__ void __launch_bounds__(64) mixed(char c, double2 pair, Opaque o, const float4 *v, double *out) {
  out[0] = c, out[1] = pair.x + pair.y, out[2] = o.b, out[3] = v[1].w;
  out[4 + blockIdx.z * blockDim.z + threadIdx.z] = 1;
}
}
"""
FILL, MIXED = gl.RawKernel(SOURCE, "tools::fill"), gl.RawKernel(SOURCE, "mixed")


@on_a_device
def test_a_device_scalar_given_by_value_still_fuses_afterwards():
    a, y = gl.ones_cuda(9).sum(), gl.zeros_cuda(3)
    AXPY(a, gl.ones_cuda(3), y)
    assert gl.explain(a + 1).kernels and y.tolist() == [9] * 3


@pytest.mark.filterwarnings("ignore")  # other libraries' own
@pytest.mark.parametrize(
    "path",
    [
        pytest.param(
            path, id=path.stem, marks=on_a_gpu if path.stem in OTHER_LIBRARIES else on_a_device
        )
        for path in sorted(ROOT.glob("examples/kernels/*.py"))
    ],
)
def test_example_passes_its_own_checks(path, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    # Some releases of numba-cuda ask for this, which NumPy 2.5 has dropped.
    monkeypatch.setattr(np, "row_stack", np.vstack, raising=False)
    assert "assert" in path.read_text()
    runpy.run_path(str(path))


@on_a_device
@pytest.mark.parametrize("n", [0, 1, 255, 1023, 1024, 1025, 9000])
def test_every_index_is_visited_once(n):
    x, y = sample(n, "i8"), sample(n, "i8", 1)
    ours = gl.give_cuda(y, float)
    AXPY(3, gl.give_cuda(x, float), ours)
    assert ours.tolist() == (y + 3 * x).tolist()
    assert DOT(gl.give_cuda(x), gl.give_cuda(y)) == x @ y


VIEWS = {
    "transposed": lambda a: a.T,
    "reversed": lambda a: a[::-1, ::-1, ::-1],
    "sliced": lambda a: a[1:, ::2, 1:-1],
    "column": lambda a: a[:, 1, 2],
    "element": lambda a: a[1, 1, 1, ...],
}


@on_a_device
@pytest.mark.parametrize("name", VIEWS)
def test_strided_arrays_are_numbered_in_c_order(name):
    view, host = VIEWS[name], np.zeros((9, 11, 13), int)
    ours = gl.give_cuda(host)
    NUMBER(view(ours))
    view(host).flat = range(view(host).size)
    assert ours.tolist() == host.tolist()
    other = sample(view(host).shape, "i8")
    assert DOT(view(ours), gl.give_cuda(other)) == (view(host) * other).sum()


@on_a_device
def test_arrays_of_different_orders_are_matched_by_index():
    x, y = sample((30, 50), "i8"), sample((50, 30), "i8", 1)
    ours = gl.give_cuda(y, float)
    AXPY(2, gl.give_cuda(x, float).T, ours)
    AXPY(1, gl.broadcast_to_cuda(gl.arange_cuda(30.0), (50, 30)), ours)
    assert ours.tolist() == (y + 2 * x.T + np.arange(30)).tolist()


@on_a_device
def test_one_array_may_be_two_arguments():
    kernel = gl.ElementwiseKernel("long *a, const long *b", "a[i] = 5; a[i] += b[i]")
    x = gl.arange_cuda(3000)
    kernel(x, x)
    assert (x == 10).all()


@on_a_device
def test_pending_results_keep_their_values_when_a_kernel_writes():
    y = gl.arange_cuda(5.0)
    before, spread = y * 2, y[:, None] + y
    AXPY(10, y + 1, y)
    assert y.tolist() == [10, 21, 32, 43, 54] and before.tolist() == [0, 2, 4, 6, 8]
    assert spread[4].tolist() == [4, 5, 6, 7, 8]
    with counted() as change:
        gl.synchronize((y + 1) * 2)
    assert change.launches == 1  # it still fuses


@on_a_device
def test_ranges_and_slices():
    x = gl.zeros_cuda(10, int)
    NUMBER(x, range=slice(1, 4))
    NUMBER(x, slice=slice(None, 4, -2))
    assert x.tolist() == [0, 1, 2, 3, 0, 5, 0, 7, 0, 9]
    with pytest.raises(ValueError, match="from 5 to 10, but x has size 10"):
        NUMBER(x, range=slice(5, 11))


@on_a_device
def test_the_preamble_the_loop_hooks_and_early_exits():
    kernel = gl.ElementwiseKernel(
        "const int *x, int *total, int2 limits",
        "if (x[i] < limits.x) continue;\nif (x[i] > limits.y) return;\nmine += twice(x[i]) // why",
        preamble="#include <math.h>\n__device__ int twice(int x) { return 2 * x; }",
        loop_prep="int mine = 0",
        after_loop="atomicAdd(total, mine)",
    )
    total = gl.zeros_cuda(1, "i4")
    kernel(gl.arange_cuda(9000, dtype="i4"), total, gl.vec.make_int2(10, 8000))
    assert total.item() == 2 * sum(range(10, 8001))


@on_a_device
def test_a_reduction_with_defaults_and_out():
    largest = gl.ReductionKernel(np.float32, "-INFINITY", "max(a, b)")
    x, out = gl.give_cuda(sample(5000, "f4")), gl.zeros_cuda(3, "f4")
    assert largest(x) == x.max() and largest(x[:0]) == -np.inf and largest(x).shape == ()
    largest(x, out=out[1:2])
    assert out.tolist() == [0, x.max(), 0]
    with pytest.raises(ValueError, match="one element of float32"):
        largest(x, out=out)


@on_a_gpu
def test_complex_and_half_precision_arguments():
    kernel = gl.ElementwiseKernel(
        "pycuda::complex<double> *z, const __half *h, pycuda::complex<float> c, __half s",
        "z[i] = conj(z[i]) * double(h[i] + s) + pycuda::complex<double>(c.real(), c.imag())",
    )
    z = gl.give_cuda([1 + 2j, 3j])
    kernel(z, gl.give_cuda([1, 2], "f2"), 1j, 0.5)
    assert z.tolist() == [1.5 - 2j, -6.5j]
    assert gl.ReductionKernel("c16", 0, "a + b")(z) == 1.5 - 8.5j


@on_a_gpu
def test_more_indices_than_32_bits_count():
    x = gl.empty_cuda(2**32 + 5, "u1")
    gl.ElementwiseKernel("unsigned char *x", "x[i] = i >= 4294967296ull")(x[::-1])
    count = gl.ReductionKernel("i8", 0, "a + b", arguments="const unsigned char *x")
    assert count(x) == 5 == x[:5].sum()


def test_wrong_arguments_are_refused_before_anything_runs():
    x, y = gl.ones_cuda(4), gl.ones_cuda(4)
    for error, message, args in [
        (TypeError, "axpy takes 3 arguments, but 2", (x, y)),
        (TypeError, r"const double\* x needs a device array, not ndarray", (1, np.ones(4), y)),
        (TypeError, "needs an array of float64, not of float32", (1, x, y.astype("f4"))),
        (TypeError, "double a needs a scalar, not", (x, x, y)),
        (TypeError, "needs a scalar of float64, not of complex128", (1j, x, y)),
        (TypeError, "needs a scalar of float64", ("1", x, y)),
        (ValueError, "read-only", (1, x, gl.broadcast_to_cuda(y, (1, 4)))),
        (ValueError, "y has size 3", (1, x, y[:3])),
    ]:
        with pytest.raises(error, match=message):
            AXPY(*args)
    with pytest.raises(ValueError, match="x has size 3"):
        gl.ElementwiseKernel("double *y, double *x", "y[i] = x[i] > 0 ? x[i] : 0")(y, x[:3])
    with pytest.raises(ValueError, match="stream"):
        AXPY(1, x, y, stream=object())
    assert y.tolist() == [1] * 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("float x", "must include an array"),
        ("quad *x", "unknown C type 'quad'"),
        ("float **x", "not a scalar or pointer"),
        ("float *x, float", "not a scalar or pointer"),
    ],
)
def test_a_bad_parameter_list_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        gl.ElementwiseKernel(arguments, "")


def test_c_types_are_known_in_every_spelling():
    from gpulinalg._codegen.user.loops import parse_parameters

    text = """unsigned *a, long unsigned int b, signed char c, short int d[], float const *__restrict__ e,
        double *const f, pycuda::complex< float >*g, uint8_t h, long long k, signed m"""
    assert [(p.dtype.str[1:], p.is_array, p.is_const) for p in parse_parameters(text)] == [
        ("u4", True, False),
        ("u8", False, False),
        ("i1", False, False),
        ("i2", True, False),
        ("f4", True, True),
        ("f8", True, False),
        ("c8", True, False),
        ("u1", False, False),
        ("i8", False, False),
        ("i4", False, False),
    ]


@pytest.mark.only("cpu")
def test_on_the_cpu_kernels_say_that_they_need_a_gpu():
    x = gl.ones_cuda(4, int)
    for call in (lambda: NUMBER(x), lambda: DOT(x, x), lambda: FILL(x, 1, 1, None, block=1)):
        with pytest.raises(RuntimeError, match="needs a GPU"):
            call()


@on_a_device
def test_raw_arguments_are_converted_and_aligned():
    x = gl.zeros_cuda(4, "f4")
    FILL(x, 3, 2, None, block=32)
    FILL(x[1:].gpudata, np.int64(1), x.max(), x, block=(4, 1, 1))
    assert x.tolist() == [2, -2, 2, 0]
    out, opaque = gl.zeros_cuda(11), np.array((1, 9), "i2,i2")
    MIXED(-3, (1.5, 2), opaque, gl.arange_cuda(8, dtype="f4"), out, grid=(1, 1, 2), block=(1, 1, 3))
    assert out.tolist() == [-3, 3.5, 9, 7, 1, 1, 1, 1, 1, 1, 0]


@on_a_device
def test_wrong_raw_arguments_and_launch_shapes_are_refused():
    x, floats = gl.zeros_cuda(8, "f4"), gl.zeros_cuda(9, "f4")
    good = (x, 3, 2, None)
    # A kernel's first call has a launch of its own, which lists its parameters.
    FILL(x, 0, 0, None, block=1)
    MIXED(0, (0, 0), np.int32(0), x, gl.zeros_cuda(11), block=1)
    with counted() as change:
        for error, message, args, shape in [
            (TypeError, "takes 4 arguments, but 3", good[:3], {}),
            (
                TypeError,
                r"argument 1 of tools::fill \(float\*\) needs a device",
                ([0], *good[1:]),
                {},
            ),
            (TypeError, "cannot point to an array of int32", (x.view("i4"), *good[1:]), {}),
            (TypeError, "needs a scalar of uint8, not of float64", (x, 1.0, 2, None), {}),
            (OverflowError, "cannot hold 256", (x, 256, 2, None), {}),
            (OverflowError, "cannot hold -1", (x, np.int8(-1), 2, None), {}),
            (ValueError, "not contiguous", (x[::2], *good[1:]), {}),
            (ValueError, "not contiguous", (x.reshape(2, 2, 2).swapaxes(0, 1), *good[1:]), {}),
            (ValueError, "block must be", good, {"block": 1025}),
            (ValueError, "has 2048 threads", good, {"block": (64, 32)}),
            (ValueError, "grid must be", good, {"grid": 0}),
            (ValueError, "grid must be", good, {"grid": (1, 2**16)}),
            (ValueError, "one to three", good, {"grid": (1,) * 4}),
            (TypeError, "float", good, {"grid": 2.0}),
            (ValueError, "shared must be", good, {"shared": 2**20}),
        ]:
            with pytest.raises(error, match=message):
                FILL(*args, **{"block": 8, **shape})
        for error, message, opaque, vectors, block in [
            (ValueError, "at most 64", np.int32(0), x, 65),
            (TypeError, "NumPy scalar of 4 bytes", 0, x, 1),
            (ValueError, "aligned to 16", np.int32(0), floats[1:], 1),
            (TypeError, "cannot point", np.int32(0), floats, 1),
        ]:
            with pytest.raises(error, match=message):
                MIXED(0, (0, 0), opaque, vectors, x.view("f8"), block=block)
    assert change.launches == 0 and not x.any()


@on_a_gpu
def test_shared_memory_beyond_48_kib():
    source = """__global__ void last(int *out, int n) {
        extern __shared__ int s[]; s[n - 1] = n; __syncthreads(); *out = s[n - 1]; }"""
    out = gl.zeros_cuda(1, "i4")
    gl.RawKernel(source, "last")(out, 15_000, block=1, shared=60_000)
    assert out.item() == 15_000
