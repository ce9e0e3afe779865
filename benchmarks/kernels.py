"""The same text in our kernel classes and in PyCUDA's."""

import functools
import uuid

import numpy as np

import gpulinalg as gl

SIZE = 2**27
# A comment of its own keeps each run's text out of the kernel caches.
NEW = f"/* {uuid.uuid4()} */"
SAXPY = ("float a, float *x, float *y, float *z", f"z[i] = a * x[i] + y[i] {NEW}")
DOT = (np.float32, "0", "a + b", f"x[i] * y[i] {NEW}", "float *x, float *y")


def made_at_first_call(kind, definition, *args):
    """PyCUDA compiles a reduction when it is made, so making counts towards the first call."""
    kernel = functools.cache(lambda: kind(*definition))
    return lambda: [kernel()(*args)]


def contests(wrong):
    """Yield a name, our call and PyCUDA's. Then note any wrong result."""
    from pycuda import elementwise, gpuarray, reduction

    rng = gl.numpy.random.default_rng(0)
    x, y, z = ours = [rng.random(SIZE, np.float32) for _ in range(3)]
    theirs = [gpuarray.GPUArray(SIZE, np.float32, gpudata=array.gpudata) for array in ours]
    gl.synchronize()
    saxpy = made_at_first_call(gl.ElementwiseKernel, SAXPY, 2.0, *ours)
    yield (
        "saxpy",
        saxpy,
        made_at_first_call(elementwise.ElementwiseKernel, SAXPY, 2.0, *theirs),
    )
    dot = made_at_first_call(gl.ReductionKernel, DOT, x, y)
    yield "dot", dot, made_at_first_call(reduction.ReductionKernel, DOT, *theirs[:2])
    z[...] = 0
    saxpy()
    if not (z == 2 * x + y).all():
        wrong.append("saxpy")
    if not abs(dot()[0] / (x * y).sum(dtype=float) - 1) < 1e-5:
        wrong.append("dot")
