"""Sets which kernels the CUDA backend runs statements on, for a whole run or for a block."""

from concurrent.futures import wait
from contextlib import contextmanager

import gpulinalg as gl
from gpulinalg._backends import backend
from gpulinalg._backends.base import lock
from gpulinalg._codegen import kernel


def prepare(own_kernels):
    """Build the kernels ahead, so that no test counts their compiles.

    With `own_kernels`, nothing is small, so that small arrays test the kernels that large ones have.
    """
    wait(backend().build_ahead())
    if own_kernels:
        kernel.SMALL_ELEMENTS = 0
        gl.set_options(compile="wait")


def flush():
    with lock:
        backend().flush()


@contextmanager
def one_launch_each():
    """Give each statement a launch of its own kernel, so that the counters show what was fused."""
    flush()
    stream = getattr(backend(), "_stream", None)
    if stream is None:
        yield
        return
    most, stream.most_queued = stream.most_queued, 1
    try:
        with gl.options(compile="wait"):
            yield
            flush()
    finally:
        stream.most_queued = most
