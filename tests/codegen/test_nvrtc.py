"""NVRTC, which needs no GPU, compiles every row of the tables and every family of kernel."""

import re
from pathlib import Path

import numpy as np
import pytest

import gpulinalg as gl
from gpulinalg._backends import backend
from gpulinalg._backends.base import Device
from gpulinalg._codegen import HEADERS, generate, schedule
from gpulinalg._codegen.kernel import MAX_BLOCK, Unit
from gpulinalg._codegen.scan_kernel import scan_kernel
from gpulinalg._codegen.sort_kernel import radix_kernels, short_rows_kernel
from gpulinalg._core.array.results import bind, new_result
from gpulinalg._core.calls.reduce import reduce
from gpulinalg._ir import ops, reductions
from gpulinalg._lazy.state import engine
from tests.backends.test_vendor_limits import moved_records
from tests.lazy.test_fusion import FUSED
from tests.support import DTYPES, outcome, sample

pytestmark = pytest.mark.only("cpu")


def assert_compiles(sources, architecture="sm_90"):
    from gpulinalg._backends.cuda.compiler import compile_unit

    sources = list(dict.fromkeys(sources))
    includes = sorted({line for source in sources for line in re.findall("#include .*", source)})
    parts = [
        f"namespace n{n} {{{s.replace(' kernel(', f' kernel{n}(')}}}" for n, s in enumerate(sources)
    ]
    text = "\n".join([*includes, *(p.replace("{#", "{\n#") for p in parts)])
    binary = compile_unit(Unit(text, "n0::kernel0"), architecture).cubin
    assert all(f"kernel{n}".encode() in binary for n in range(len(sources))) and sources
    return binary


@pytest.mark.parametrize("ufunc", ops.TABLE, ids=lambda ufunc: ufunc.__name__)
def test_op(ufunc):
    sources = []
    for dtype in DTYPES:
        kinds = (dtype, np.dtype("i8")) if ufunc is np.ldexp else (dtype,) * ufunc.nin
        loop = outcome(ufunc.resolve_dtypes, (*kinds, *[None] * ufunc.nout))
        if isinstance(loop, tuple) and loop[0] == dtype:
            inputs = [gl.empty_cuda(9, kind) for kind in loop[: ufunc.nin]]
            for op, result in zip(ops.TABLE[ufunc], loop[ufunc.nin :], strict=True):
                sources.append(
                    gl.explain(new_result(*bind(op, inputs, loop[: ufunc.nin], result))).source
                )
    assert_compiles(sources)


@pytest.mark.parametrize("row", reductions.TABLE, ids=lambda row: row.name)
def test_reduction(row):
    dtypes = {"any": ["?"], "all": ["?"], "deviation": ["f8"]}.get(
        row.name, ["?", "i1", "u8", "f2", "f4", "c16"]
    )
    results = (  # one at a time, since each reduction starts the one before
        reduce(row, gl.empty_cuda((50, 60), dtype), np.dtype(dtype), (axis,), False)
        for dtype in dtypes
        for axis in (0, 1)
    )
    assert_compiles(gl.explain(result).source for result in results)


@pytest.mark.parametrize("architecture", ["sm_80", "sm_90"])
def test_fused_kernels_casts_and_scans(architecture):
    a = gl.give_cuda(sample((200, 40)))
    results = [FUSED[name](gl.numpy, a) for name in FUSED] + [a.T.copy()]
    results += [a.astype(dtype).astype("f2") for dtype in DTYPES if dtype.kind != "c"]
    results.append(gl.empty_cuda(9, "u4,u1").copy())
    results += [
        gl.pad_cuda(a, 2, mode) for mode in ("constant", "edge", "wrap", "reflect", "symmetric")
    ]
    results += [gl.roll_cuda(a, 3, 1), gl.vstack_cuda([a, a[1:]]), gl.stack_cuda([a, -a], axis=-1)]
    sources = [kernel.source for result in results for kernel in gl.explain(result).kernels]
    for dtype in map(np.dtype, ("u1", "f2", "c16")):
        for row, shape in [
            (reductions.SUM, (1, 99, 1)),
            (reductions.PROD, (1, 99, 9)),
            (reductions.SUM, (1, 9999, 1)),
        ]:
            dtypes = (dtype, dtype, row.accumulator(dtype, True))
            sources.append(scan_kernel(row, dtypes, shape, 1)[0].source)
    assert_compiles(sources, architecture)


@pytest.fixture
def sources(monkeypatch):
    """The text of the kernel for each program that runs."""
    sources, prepare = [], backend().prepare

    def keeping(program, rolled):
        sources.append(generate(program, 1 << 18).source)
        return prepare(program, rolled)

    monkeypatch.setattr(backend(), "prepare", keeping)
    monkeypatch.setattr(engine, "plans", {})
    monkeypatch.setattr(engine, "launchers", {})
    return sources


def test_sorts_gathers_and_scatters(sources):
    index = gl.arange_cuda(9) % 4
    for dtype in map(np.dtype, ("i1", "f2", "u8", "f8")):
        a = gl.ones_cuda((9, 3), dtype)
        np.add.at(a, index, a[index]), np.maximum.at(a, index, 1)
        gl.synchronize(a[a > 0], gl.bincount_cuda(index, a[:, 0]))
        kernels = [short_rows_kernel(dtype, 9, 99), *radix_kernels(dtype, 2, 99_999, True)]
        sources += [kernel.source for kernel in kernels]
    assert_compiles(sources)


@pytest.mark.parametrize(("base", "lengths"), [("f8", (17, 170)), ("u1", (33, 99))])
def test_code_does_not_grow_with_the_size_of_a_record(sources, base, lengths):
    sizes = []
    for length in lengths:
        sources.clear()
        gl.synchronize(*moved_records(gl.numpy, np.dtype([("values", base, length)])))
        sizes.append(len(assert_compiles(sources)))
    assert sizes[1] < 1.1 * sizes[0]


def test_python_and_the_header_agree_on_the_scratch_memory():
    constants = dict(
        re.findall(r"constexpr u32 k(\w+) = (\d+);", (HEADERS / "reduce.cuh").read_text())
    )
    python = (MAX_BLOCK, schedule.TICKETS, schedule._CELL_BYTES)
    assert tuple(int(constants[name]) for name in ("MaxBlock", "Tickets", "CellBytes")) == python


def test_a_users_kernel_may_use_the_tensor_cores():
    from cuda import pathfinder

    folders = (pathfinder.find_nvidia_header_directory(name) for name in ("cudart", "nvcc"))
    if not any(folder and Path(folder, "crt").is_dir() for folder in folders):
        pytest.skip("needs the crt headers, which the test extra installs")
    source = """#include <mma.h>
        extern "C" __global__ void kernel(float* out) {
          nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, float> sums;
          nvcuda::wmma::fill_fragment(sums, 1);
          nvcuda::wmma::store_matrix_sync(out, sums, 16, nvcuda::wmma::mem_row_major);
        }"""
    assert_compiles([source])


def test_the_real_nvrtc_lists_its_architectures():
    from gpulinalg._backends.cuda.compiler import architecture_for

    assert architecture_for(Device("H100", "cuda", (9, 0), 0), 99_000) == "sm_90"


@pytest.mark.usefixtures("gpu_routes")
def test_sparse_products():
    a = gl.scipy.sparse.eye_array(50)
    results = [a.astype(dtype) @ gl.ones_cuda((50, 3), dtype) for dtype in ("?", "i1", "f4", "c16")]
    results.append(a @ gl.ones_cuda(50, "c8"))
    assert_compiles(gl.explain(result).source for result in results)
