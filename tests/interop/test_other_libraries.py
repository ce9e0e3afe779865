"""The real PyCUDA, scikit-cuda, CuPy and PyTorch beside us, each script in a process of its own."""

import pytest

from tests.support import run_python

pytestmark = pytest.mark.only("cuda")

STOCK = """
import numpy as np, pycuda.cumath, pycuda.curandom, pycuda.gpuarray
from pycuda.compiler import SourceModule
from pycuda.elementwise import ElementwiseKernel
from pycuda.reduction import ReductionKernel

x = gl.arange_cuda(5, dtype="f4") * 2
before = x + 1
assert isinstance(x, pycuda.gpuarray.GPUArray)
bump = SourceModule("__global__ void bump(float *x) { x[threadIdx.x] += 1; }").get_function("bump")
bump(x, block=(5, 1, 1))
bump(x.gpudata, block=(2, 1, 1))
between = x * 1
ElementwiseKernel("float *x, float a", "x[i] *= a")(x, 10)
assert before.tolist() == [1, 3, 5, 7, 9] and between.tolist() == [2, 4, 5, 7, 9]
assert ReductionKernel("f4", "0", "a + b", "x[i]", "float *x")(x).get() == 270
assert pycuda.cumath.floor(x / 40).tolist() == [0, 1, 1, 1, 2]

plain = pycuda.gpuarray.to_gpu(np.arange(5, dtype="f4"))
assert gl.asarray_cuda(plain).ptr == plain.ptr and (plain + x).tolist() == [20, 41, 52, 73, 94]
x.set(np.ones(5, "f4"))
assert gl.dot_cuda(plain, x) == 10
pycuda.driver.memcpy_dtod(x.gpudata + 4, plain.gpudata, 12)
gl.RawKernel('__global__ void f(float *x) { *x = 7; }', 'f')(plain.gpudata, block=1)
assert x.tolist() == [1, 0, 1, 2, 1] and plain.get()[0] == 7
"""


@pytest.mark.parametrize(
    "opening",
    [
        "import gpulinalg as gl",
        "import pycuda.autoinit, gpulinalg as gl",
        "import gpulinalg as gl; early = gl.ones_cuda(9); import pycuda.autoinit; assert early.sum() == 9",
        "import gpulinalg as gl; gl.ones_cuda(9); import pycuda.autoprimaryctx",
    ],
)
def test_stock_pycuda_works_on_our_arrays(opening):
    assert run_python(opening + STOCK, PYTHONWARNINGS="ignore::SyntaxWarning").stderr == ""


def test_random_numbers_from_pycuda_enter_without_a_copy():
    run_python(
        """
        import gpulinalg as gl, pycuda.curandom
        gl.device_cuda()
        draws = pycuda.curandom.rand((300, 200))
        assert abs(gl.mean_cuda(draws) - draws.get().mean()) < 1e-6
        assert gl.asarray_cuda(draws).ptr == draws.ptr and gl.stats().bytes_to_device == 0
        """
    )


def test_scikit_cudas_cublas_works_on_our_arrays():
    run_python(
        """
        import gpulinalg as gl
        x, y = gl.arange_cuda(4.0), gl.ones_cuda(4) * 2
        before = y + 1
        from skcuda import cublas
        handle = cublas.cublasCreate()
        cublas.cublasDaxpy(handle, 4, 10.0, x.gpudata, 1, y.gpudata, 1)
        assert y.tolist() == [2, 12, 22, 32] and before.tolist() == [3] * 4
        assert cublas.cublasIdamax(handle, 4, y.gpudata, 1) == 3
        cublas.cublasDestroy(handle)
        """
    )


def test_work_on_other_streams_is_waited_for_both_ways():
    run_python(
        """
        import cupy, torch, gpulinalg as gl
        spin = "__global__ void slow(float *x) { for (auto t = clock64(); clock64() - t < 2e8;); *x += 1; }"
        ours, theirs = gl.RawKernel(spin, "slow"), cupy.RawKernel('extern "C" ' + spin, "slow")
        for turn in range(2):  # the first compiles, which hides races
            with cupy.cuda.Stream(non_blocking=True):
                x = cupy.zeros(1, "f4")
                theirs((1,), (1,), (x,))
                assert gl.add_cuda(x, 1).item() == 2
            with torch.cuda.stream(torch.cuda.Stream()):
                x = torch.zeros(1, device="cuda")
                torch.cuda._sleep(200_000_000)
                x += 1
                assert gl.add_cuda(x, 1).item() == 2
                y = gl.zeros_cuda(1, "f4")
                ours(y, block=1)
                assert (torch.from_dlpack(y) + 1).item() == 2
        assert gl.sum_cuda(torch.ones(3)) == 3
        """
    )
