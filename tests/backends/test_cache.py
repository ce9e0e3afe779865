"""The kernel cache on disk, with the real NVRTC."""

import errno
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from gpulinalg._codegen import HEADERS
from gpulinalg._codegen.kernel import Unit
from tests.support import counted, run_python

pytestmark = pytest.mark.only("cpu")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("GPULINALG_CACHE_DIR", str(tmp_path / "kernels"))
    return tmp_path / "kernels"


def compiles(name="first", architecture="sm_90"):
    """Ask for a kernel as a new process would, and return whether it had to be compiled."""
    from gpulinalg._backends.cuda.compiler import Compiler

    unit = Unit(f'extern "C" __global__ void {name}(int* x) {{ *x = 1; }}', name)
    with counted() as change:
        cubin, symbol = Compiler(architecture).binary(unit)
    assert cubin.startswith(b"\x7fELF") and symbol == name and name.encode() in cubin
    return change.compiles == 1


def test_a_kernel_is_compiled_once_for_each_architecture():
    assert compiles() and not compiles()
    assert compiles(architecture="sm_80") and not compiles()


@pytest.mark.parametrize("length", [0, 10, 32, -9])
def test_a_truncated_file_is_replaced(folder, length):
    compiles()
    (path,) = folder.iterdir()
    path.write_bytes(path.read_bytes()[:length])
    assert compiles() and not compiles()


def test_a_file_under_another_kernels_name_is_not_used(folder):
    compiles("first")
    (first,) = folder.iterdir()
    compiles("second")
    (second,) = set(folder.iterdir()) - {first}
    first.replace(second)
    assert compiles("second")


def test_a_new_compiler_or_header_compiles_again(monkeypatch, tmp_path):
    from gpulinalg._backends.cuda import compiler

    compiles()
    monkeypatch.setattr(compiler, "HEADERS", shutil.copytree(HEADERS, tmp_path / "headers"))
    assert not compiles()
    with (tmp_path / "headers/ops.cuh").open("a") as header:
        header.write("\n")
    assert compiles()
    monkeypatch.setattr(compiler.nvrtc, "version", lambda library: (99, 0))
    assert compiles()


def test_it_is_private_to_its_user(folder, monkeypatch):
    compiles()
    (path,) = folder.iterdir()
    assert (folder.stat().st_mode & 0o777, path.stat().st_mode & 0o777) == (0o700, 0o600)
    path.chmod(0o666)
    assert compiles() and not compiles()
    monkeypatch.setattr(os, "geteuid", lambda: path.stat().st_uid + 1)
    assert compiles()


def test_a_folder_that_cannot_be_made_costs_time_only(folder):
    folder.write_text("a file is in the way")
    assert compiles() and compiles()


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
@pytest.mark.parametrize("call", ["tempfile.mkstemp", "os.replace"])
def test_a_full_or_read_only_folder_is_still_read(folder, monkeypatch, call, code):
    def refuse(*args):
        raise OSError(code, os.strerror(code))

    compiles("first")
    monkeypatch.setattr(call, refuse)
    monkeypatch.setattr(os, "utime", refuse)
    assert not compiles("first") and compiles("second") and compiles("second")
    assert len(list(folder.iterdir())) == 1


def test_the_kernels_used_longest_ago_make_room(folder, monkeypatch):
    compiles("aaa"), compiles("bbb")
    size = max(path.stat().st_size for path in folder.iterdir())
    (folder / "notes.cubin").write_bytes(bytes(9 * size))
    for path in folder.iterdir():
        os.utime(path, (0, 0))
    compiles("aaa")
    monkeypatch.setattr("gpulinalg._backends.cuda.cache.MOST_BYTES", size + 9)
    compiles("ccc")
    assert (folder / "notes.cubin").exists()
    assert not compiles("aaa") and not compiles("ccc") and compiles("bbb")


def test_two_processes_fill_it_at_once(folder):
    code = "from tests.backends.test_cache import compiles; [compiles(f'k{n}') for n in range(12)]"
    with ThreadPoolExecutor() as pool:
        assert [result.stderr for result in pool.map(run_python, [code] * 2)] == ["", ""]
    assert len(list(folder.iterdir())) == 12
    assert not any(compiles(f"k{n}") for n in range(12))
