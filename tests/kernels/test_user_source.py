"""What NVRTC, which needs no GPU, makes of users' text."""

import re
import runpy

import numpy as np
import pytest

import gpulinalg as gl
from gpulinalg._backends import backend
from gpulinalg._codegen import HEADERS
from gpulinalg._codegen.user import loops
from tests.support import ROOT, counted

pytestmark = pytest.mark.only("cpu")


class CompiledError(Exception):
    """Ends a call where it would launch."""


@pytest.fixture(autouse=True)
def compile_for_a_gpu(monkeypatch, tmp_path):
    from gpulinalg._backends.cuda.compiler import Compiler

    def load(unit, *others):
        raise CompiledError(Compiler("sm_90").binary(unit).symbol)

    monkeypatch.setenv("GPULINALG_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(backend(), "load", load)


def compiles(kernel, *args, **kwargs):
    with pytest.raises(CompiledError) as caught:
        kernel(*args, **kwargs)
    return str(caught.value)


def message_of(kernel, *args, **kwargs):
    with pytest.raises(gl.CompileError) as caught:
        kernel(*args, **kwargs)
    return "\n".join([str(caught.value), *getattr(caught.value, "__notes__", ())])


@pytest.mark.parametrize(
    "name", ["min_and_max", "max_with_location", "routes", "stencil", "greyscale"]
)
def test_the_examples_compile(name):
    compiles(runpy.run_path, str(ROOT / "examples" / "kernels" / f"{name}.py"))


def test_errors_point_at_the_users_own_lines():
    x = gl.ones_cuda(4)
    message = message_of(gl.ElementwiseKernel("double *x", "x[i] = 1;\nx[i] += oops"), x)
    assert 'operation(2): error: identifier "oops"' in message and "x[i] += oops" in message
    kernel = gl.ElementwiseKernel("double *x", "", preamble="\n\nint f() { return oops; }")
    assert "preamble(3)" in message_of(kernel, x)
    assert "map_expr(1)" in message_of(gl.ReductionKernel("f8", 0, "a + b", "oops"), x)
    assert "reduce_expr(1)" in message_of(gl.ReductionKernel("f8", 0, "oops(a, b)"), x)
    assert "source(2)" in message_of(gl.RawKernel("__global__ void f() {\noops; }", "f"), block=1)
    assert '"g" is undefined' in message_of(gl.RawKernel("__global__ void f() {}", "g"), block=1)
    assert "expression(1)" in message_of(gl.ufunc("x", "x % 2"), x)
    assert "--oops" in message_of(gl.ElementwiseKernel("double *x", "", options=["--oops"]), x)


def test_using_a_strided_array_as_a_pointer_is_explained():
    kernel, x = gl.ElementwiseKernel("double *x", "*(x + i) = 1"), gl.ones_cuda(4)
    compiles(kernel, x)
    assert "Not contiguous: x" in message_of(kernel, x[::2])


def test_templates_and_the_usual_headers_compile():
    source = """#include <stdint.h>
        #include <cuda_fp16.h>
        #include <cuComplex.h>
        #include <cuda/std/cstdint>
        template <class T> __global__ void f(T *x, int64_t n, cuFloatComplex c, const half *h) {
          *x = M_PI * FLT_MAX + n + cuCabsf(c) + float(*h);
        }"""
    assert compiles(gl.RawKernel(source, "f<double>"), block=1).startswith("_Z1fId")


def test_what_nvcc_would_take_compiles():
    preamble = "#include <cstdint>"
    operation = """const float half = 0.5f, f = x[i];
        x[i] = half * pow(f, 2.0) + fmax(f, 0.0) + fmin(x[i], 1.f) + pow(2, f) + pow(f, 2) + hypot(f, 1.0);
        x[i] += std::uint32_t(LONG_MAX & UINT32_MAX)"""
    kernel = gl.ElementwiseKernel("double *x", operation, options=["-O3"], preamble=preamble)
    compiles(kernel, gl.ones_cuda(4))


def test_a_changed_header_of_the_users_is_never_stale(tmp_path):
    header, x = tmp_path / "mine.h", gl.ones_cuda(4)

    def kernel(preamble):
        return gl.ElementwiseKernel("double *x", "x[i] = VALUE", preamble=preamble)

    header.write_text("#define VALUE 1")
    compiles(kernel(f'#include "{header}"'), x)
    header.write_text("#define VALUE oops")
    assert "oops" in message_of(kernel(f'#include "{header}"'), x)
    with counted() as change:
        for _ in range(2):
            compiles(kernel("#include <math.h>\n#define VALUE 1"), x)
    assert change.compiles == 1


def test_vector_dtypes_have_cudas_sizes_and_alignments():
    names = [name for name in gl.vec.__all__ if not name.startswith("make_")]
    claims = [
        f"static_assert(sizeof({name}) == {dtype.itemsize} && alignof({name}) == {dtype.alignment}"
        f" && gl::Element<decltype({name}::x)>::is('{dtype[0].kind}', {dtype[0].itemsize}));"
        for name in names
        for dtype in [getattr(gl.vec, name)]
    ]
    assert len(names) == 48 and {"char1", "ulonglong2", "double4"} < set(names)
    compiles(gl.RawKernel("\n".join([*claims, "__global__ void f() {}"]), "f"), block=1)


def using(dtype, preamble=""):
    kernel = gl.ElementwiseKernel("Sample *x", "x[i] = x[0]", preamble=preamble)
    return kernel, gl.empty_cuda(2, dtype)


def test_generated_declarations_have_the_dtypes_layout():
    inner = np.dtype([("flag", "?"), ("weights", "f8", (2, 3))], align=True)
    fields = [("tag", "u1"), ("colour", gl.vec.float4), ("inner", inner, 2), ("half", "f2")]
    gaps = {"names": ["a", "b"], "formats": ["i2", "f4"], "offsets": [2, 12], "itemsize": 32}
    for dtype in (np.dtype(fields, align=True), np.dtype(gaps)):
        compiles(*using(gl.register_dtype(dtype, "Sample")))


@pytest.mark.parametrize(
    ("declaration", "complaint"),
    [
        ("struct __align__(8) Sample { unsigned id; volatile float x[3]; };", None),
        ("typedef struct { uint32_t id; float x[3]; } Sample;", None),
        ("struct Sample { unsigned id; float x[3], extra; };", "is 16 bytes long"),
        ("struct Sample { float x[3]; unsigned id; };", "has id at byte 0"),
        ("struct Sample { int id; float x[3]; };", "has id as u4"),
        ("struct Sample { unsigned id; int x[3]; };", "has x as f4[3]"),
        ("struct Sample { unsigned number; float x[3]; };", 'no member "id"'),
    ],
)
def test_a_declaration_that_disagrees_with_the_dtype_does_not_compile(declaration, complaint):
    dtype = gl.register_dtype([("id", "u4"), ("x", "f4", 3)], "Sample")
    if complaint:
        assert complaint in message_of(*using(dtype, declaration))
    else:
        compiles(*using(dtype, declaration))


def test_python_and_the_header_agree_on_the_loops():
    found = re.findall(r"constexpr int k\w+ = (\d+);", (HEADERS / "user.cuh").read_text())
    python = [loops.THREADS, loops.STATEMENTS_PER_THREAD, loops.TERMS_PER_THREAD]
    assert list(map(int, found)) == python
