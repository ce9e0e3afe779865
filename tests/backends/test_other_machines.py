"""Other cards, drivers and compilers than ours, and another library's GPU in the same process."""

import atexit
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import gpulinalg as gl
from gpulinalg import _backends
from gpulinalg._backends import backend
from gpulinalg._backends.base import Device, GpuUnavailableError
from gpulinalg._codegen.general.instructions import general_unit
from gpulinalg._core.primitives import matmul
from tests import simulator
from tests.support import assert_same, sample

pytestmark = pytest.mark.only("simulator")


@pytest.fixture
def their_context():
    """Do as ``torch.cuda.set_device(1)``. Each stand-in fails unless our context is current."""
    gl.synchronize()
    simulator.thread.context = simulator.THEIRS
    yield
    found, simulator.thread.context = simulator.thread.context, simulator.OURS
    assert found == simulator.THEIRS


WORK = {
    "queued": lambda xp, a: a[:2] + 1,
    "launched": lambda xp, a: a * a.T,
    "one number": lambda xp, a: xp.asarray((a > 0).sum().item()),
    "scan": lambda xp, a: a.cumsum(),
    "cuBLAS": lambda xp, a: a @ a,
    "cuSOLVER": lambda xp, a: xp.linalg.eigvalsh(a),
    "cuFFT": lambda xp, a: xp.fft.fft(a),
    "small": lambda xp, a: xp.linalg.inv(a[:2, :2]),
    "large transfer": lambda xp, a: xp.asarray(np.arange(600_000.0)),
}


@pytest.mark.parametrize("name", WORK)
def test_work_goes_to_our_gpu_and_leaves_theirs_current(their_context, name):
    a = sample((70, 70))
    np.testing.assert_allclose(WORK[name](gl.numpy, gl.give_cuda(a)).get(), WORK[name](np, a))


def test_sharing_and_users_kernels_leave_their_gpu_current(their_context):
    host, mapped = gl.mapped_empty(4)
    gl.RawKernel("__global__ void mark(double* x) { x[threadIdx.x] = 7; }", "mark")(mapped, block=4)
    x = gl.arange_cuda(4)
    x.__dlpack__(stream=5)
    lender = type("Lender", (), {"__cuda_array_interface__": x.__cuda_array_interface__})()
    assert_same(gl.asarray_cuda(lender), np.arange(4))
    del mapped, lender
    gl.synchronize()
    assert (host == 7).all()


def test_an_error_leaves_their_gpu_current(their_context):
    with pytest.raises(MemoryError):
        gl.empty_cuda(gl.device_cuda().memory + 1, "u1")


def test_a_fork_leaves_their_gpu_current(their_context):
    context = backend().context
    context._lift()
    assert context.thread.is_lifted
    context._put_back()


@pytest.mark.parametrize("before", [0, simulator.THEIRS])
def test_a_threads_first_call_keeps_the_context_that_it_had(before):
    def work():
        simulator.thread.context = before
        assert gl.arange_cuda(5).sum() == 10
        return simulator.thread.context

    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(work).result() == (before or simulator.OURS)


@pytest.fixture
def choose(monkeypatch):
    """Return a function that chooses a backend as a new process does."""
    monkeypatch.setenv("GPULINALG_BACKEND", "auto")
    monkeypatch.setattr(os, "register_at_fork", lambda **hooks: None)
    monkeypatch.setattr(atexit, "register", lambda hook: None)
    return _backends._choose


def test_the_first_use_leaves_their_gpu_current(their_context, choose):
    with gl.options(compile="wait"):
        assert choose().device.backend == "cuda"


def test_a_gpu_with_no_memory_pool_gives_way_to_the_cpu(choose, monkeypatch):
    driver = sys.modules["cuda.bindings"].driver
    monkeypatch.setattr(driver, "cuDeviceGetAttribute", lambda *_: (simulator.OK, 0))
    with pytest.warns(RuntimeWarning, match="no stream-ordered memory pool for the Simulator"):
        assert choose().device.backend == "cpu"


def test_a_card_too_old_for_nvrtc_gives_way_to_the_cpu(choose, monkeypatch):
    monkeypatch.setattr(backend().native_device, "compute_capability", lambda: (7, 0))
    with pytest.warns(RuntimeWarning, match=r"NVRTC 13.0 cannot .* 7\.0.*\[cuda12\]"):
        assert choose().device.backend == "cpu"
    monkeypatch.setenv("GPULINALG_BACKEND", "cuda")
    with pytest.raises(RuntimeError, match="cuda12"):
        choose()


def test_the_architecture_suits_the_card_the_driver_and_nvrtc():
    from gpulinalg._backends.cuda.compiler import architecture_for

    def chosen(capability, driver=13000):
        return architecture_for(Device("card", "cuda", capability, 0), driver)

    assert [chosen(x) for x in [(7, 5), (8, 9), (12, 1)]] == ["sm_75", "sm_89", "sm_120"]
    with pytest.raises(GpuUnavailableError, match=r"capability 15\.0.*cuda13"):
        chosen((15, 0))
    with pytest.raises(GpuUnavailableError, match=r"driver is for CUDA 12.*cuda12"):
        chosen((9, 0), 12080)


@pytest.mark.parametrize(("version", "is_given"), [((12, 8), False), ((12, 9), True)])
def test_nvrtc_is_given_only_options_that_it_has(monkeypatch, version, is_given):
    from gpulinalg._backends.cuda.compiler import compile_unit

    def run(library, source, entry, options):
        return b" ".join(options), "kernel"

    monkeypatch.setattr("gpulinalg._backends.cuda.nvrtc.version", lambda library: version)
    options = compile_unit(general_unit(0), "sm_90", run).cubin
    assert (b"--Ofast-compile" in options) == is_given and b"--fmad=false" in options


def test_a_block_may_have_only_48_kib_of_shared_memory(monkeypatch):
    monkeypatch.setattr(backend(), "shared_bytes", 48 << 10)
    monkeypatch.setattr(simulator.device, "SHARED_BYTES", 48 << 10)
    monkeypatch.setattr(matmul, "_product", matmul._product.__wrapped__)
    a, stack = sample((55, 55)), sample((3, 40, 40), "c16")
    linalg, x = gl.numpy.linalg, gl.give_cuda(a)
    np.testing.assert_allclose(linalg.eigh(x)[0].get(), np.linalg.eigvalsh(a), atol=1e-12)
    np.testing.assert_allclose(linalg.svd(x)[1].get(), np.linalg.svdvals(a), atol=1e-12)
    np.testing.assert_allclose(gl.matmul_cuda(stack, stack).get(), stack @ stack, atol=1e-12)
