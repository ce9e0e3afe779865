"""Start-up, options, generated files, the layers and the notebooks."""

import ast
import doctest
import functools
import graphlib
import importlib
import inspect
import re
import shutil
import threading

import numpy as np
import pytest

import gpulinalg as gl
from gpulinalg._core.calls.ufunc import Ufunc
from gpulinalg.numpy._namespace import FUNCTIONS
from tests.support import NUMPY, ROOT, counted, run_python

once = pytest.mark.only("cpu")
without_gpu = pytest.mark.skipif(shutil.which("nvidia-smi") is not None, reason="there is a GPU")
USE = "import gpulinalg as gl; print(gl.ones_cuda(2).sum() + gl.ones_cuda(1)[0], gl.device_cuda().backend)"


def member(module, dotted_name):
    return functools.reduce(getattr, dotted_name.split("."), module)


def test_the_device_describes_itself():
    device = gl.device_cuda()
    assert device.name in str(device) and device.memory > 0
    assert (device.compute_capability is None) == (device.backend == "cpu")


@pytest.mark.only("simulator", "cuda")
def test_arrays_are_gpuarrays():
    from pycuda.gpuarray import GPUArray

    x = gl.ones_cuda(3) + 1
    assert isinstance(x, GPUArray) and isinstance(x[1:], GPUArray) and isinstance(x.sum(), GPUArray)
    assert (x.gpudata + 8).gpudata == x[1:].ptr == x.ptr + 8
    assert x.__cuda_array_interface__["data"] == (x.ptr, False)


@pytest.mark.only("cpu", "cuda")
def test_the_self_check_passes():
    result = run_python("import runpy; runpy.run_module('gpulinalg', run_name='__main__')")
    assert result.stdout.count("matches NumPy") == 2


@once
def test_importing_loads_no_gpu_stack_and_no_scipy():
    code = "import sys, gpulinalg; print({'pycuda', 'cuda', 'nvmath', 'scipy'} & set(sys.modules))"
    assert run_python(code, GPULINALG_BACKEND="cuda").stdout == "set()\n"


@once
def test_importing_loads_none_of_numpys_slow_modules():
    code = """
        import sys, gpulinalg.numpy as np
        np.array([1.0]).sum().item()
        print({"numpy.testing", "numpy.ma", "numpy.random"} & set(sys.modules))
    """
    assert run_python(code).stdout == "set()\n"


@once
@without_gpu
def test_with_no_gpu_it_says_once_that_it_runs_on_the_cpu():
    result = run_python(USE, GPULINALG_BACKEND="auto")
    assert result.stdout == "3.0 cpu\n" and result.stderr.count("running on the CPU") == 1
    assert run_python(USE).stderr == ""


@once
@without_gpu
def test_asking_for_cuda_with_no_gpu_says_why():
    assert "no NVIDIA driver" in run_python(USE, False, GPULINALG_BACKEND="cuda").stderr
    with_driver = f"import ctypes, numpy; ctypes.CDLL = lambda name: None; {USE}"
    message = run_python(with_driver, False, GPULINALG_BACKEND="cuda").stderr
    assert "needs pycuda" in message and "pip install" in message


@once
def test_an_unknown_backend_is_named():
    assert "'gpu'" in run_python(USE, False, GPULINALG_BACKEND="gpu").stderr


def test_options_are_per_thread_and_restored():
    def is_lazy():
        return bool(gl.explain(gl.ones_cuda(2) + 1).kernels)

    seen = []
    with gl.options(lazy=False):
        thread = threading.Thread(target=lambda: seen.append(is_lazy()))
        thread.start()
        thread.join()
        with pytest.raises(KeyError), gl.options(lazy=True):
            raise KeyError
        assert not is_lazy()
    gl.set_options(lazy=False)
    try:
        assert seen == [True] and not is_lazy()
    finally:
        gl.set_options(lazy=True)


def test_a_bad_option_is_named_and_changes_nothing():
    with pytest.raises(TypeError, match="'lazyness'"):
        gl.set_options(memory_limit=0, lazyness=False)
    with pytest.raises(ValueError, match="matmul_precision"):
        gl.set_options(matmul_precision="half")
    with pytest.raises(ValueError, match="memory_limit"):
        gl.set_options(memory_limit=-1)
    assert gl.ones_cuda(2).sum() == 2


def test_the_byte_counters_follow_arrays():
    with counted() as change:
        x = gl.give_cuda(np.ones(100))
        np.asarray(x[:10])
    assert (change.bytes_to_device, change.bytes_to_host, change.bytes_in_use) == (800, 80, 800)
    assert gl.stats().peak_bytes >= gl.stats().bytes_in_use


def test_a_function_with_no_device_version_obeys_host_fallback():
    x = gl.give_cuda([0.0, 1.0])
    with pytest.raises(NotImplementedError, match="i0"):
        np.i0(x)
    with (
        gl.options(host_fallback="warn"),
        pytest.warns(gl.HostFallbackWarning),
        counted() as change,
    ):
        result = np.i0(x)
    assert change.host_fallbacks == 1 and result.tolist() == np.i0([0.0, 1.0]).tolist()


def test_every_function_has_its_names_and_a_docstring():
    names = {}
    exec("from gpulinalg import *", names)
    assert "numpy" not in names
    for name, function in FUNCTIONS.items():
        assert function.__doc__ and member(np, name) is not None, name
        assert name.startswith("ufunc.") or member(gl.numpy, name) is function
        assert "." in name or names[f"{name}_cuda"] is function


def keywords(function):
    """Return the parameters that can be given by name, or nothing if NumPy does not tell."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return set()
    return {p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}


@once
def test_every_native_function_has_numpys_parameters():
    missing = {
        name: keywords(member(np, name)) - keywords(function)
        for name, function in FUNCTIONS.items()
        if not isinstance(function, Ufunc)
    }
    assert {name: lacking for name, lacking in missing.items() if lacking} == {}


@once
def test_every_ufunc_takes_numpys_keywords():
    given = {"out": None, "where": True, "casting": "same_kind", "order": "K", "subok": True}
    for name, function in FUNCTIONS.items():
        if isinstance(function, Ufunc):
            inputs = [gl.ones_cuda(0, "i1")] * function.nin
            common = {**given, "out": (None,) * function.nout}
            assert keywords(member(np, name)) <= {*given, "dtype", "signature"}, name
            function(*inputs, **common, dtype=None)
            function(*inputs, **common, signature=(None,) * function.nargs)


@once
@pytest.mark.skipif(NUMPY >= "2.6.0", reason="they list the names of NumPy 2.4")
def test_generated_files_are_current():
    from scripts.generate import files

    def common(text):
        """Leave out the functions that NumPy 2.5 added to its list."""
        return re.sub(r"`\w+valnd`, ", "", text)

    for path, text in files().items():
        assert common(path.read_text()) == common(text), "run: python -m scripts.generate"


@once
def test_imports_point_down_the_layers():
    run_python(
        "from importlinter.cli import lint_imports; raise SystemExit(lint_imports(no_cache=True))"
    )


@once
def test_no_modules_import_each_other_in_a_circle():
    import grimp

    graph = grimp.build_graph("gpulinalg", exclude_type_checking_imports=True, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "gpulinalg.interop._magic" in imports["gpulinalg"]  # which is inside a function
    graphlib.TopologicalSorter(imports).prepare()  # its error lists the circle


@once
def test_no_folder_of_tests_can_hide_a_package():
    """Pytest puts on the path any folder of tests that is not a package."""
    for path in ROOT.glob("tests/**/test_*.py"):
        for folder in path.relative_to(ROOT).parents[:-1]:
            assert (ROOT / folder / "__init__.py").exists(), folder


def test_the_examples_in_stride_tricks():
    """Its module has no file, so pytest does not find them."""
    results = doctest.testmod(gl.numpy.lib.stride_tricks, extraglobs={"gl": gl, "np": np})
    assert results.attempted and not results.failed


@once
def test_doctest_finds_every_example():
    """It passes over a function whose ``__module__`` is not the module that it is searching."""
    finder = doctest.DocTestFinder()
    assert all([getattr(gl, name) for name in gl.__all__])  # some are loaded at first use
    modules, written = [gl.numpy.lib.stride_tricks], set()
    for path in ROOT.glob("gpulinalg/**/*.py"):
        if "cuda" not in path.relative_to(ROOT).parts and path.stem != "__main__":
            name = ".".join(path.relative_to(ROOT).with_suffix("").parts)
            modules.append(importlib.import_module(name.removesuffix(".__init__")))
            for node in ast.walk(ast.parse(path.read_text())):
                if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
                    written.update(re.findall(">>> .*", ast.get_docstring(node) or ""))
    found = "\n".join(test.docstring for module in modules for test in finder.find(module))
    assert written - set(re.findall(">>> .*", found)) == set()


@once
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.name)
def test_notebook_runs(path, monkeypatch):
    import nbclient
    import nbformat

    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    notebook = nbformat.read(path, 4)
    nbclient.execute(notebook, timeout=120)
    assert any(cell.get("outputs") for cell in notebook.cells)
