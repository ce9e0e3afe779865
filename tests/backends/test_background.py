"""Compiling in other processes, with the real NVRTC."""

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from gpulinalg._codegen import ahead
from gpulinalg._codegen.kernel import Unit
from tests.support import run_python

pytestmark = pytest.mark.only("cpu")

START = """
import os, signal, sys, time
from gpulinalg._codegen.general.instructions import general_unit
from tests.backends.test_background import background, unit
compiles = background()

def once_running(unit):
    future = compiles.start(unit)
    while not compiles._processes and not future.done():
        time.sleep(0.001)
    return future
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("GPULINALG_CACHE_DIR", str(tmp_path))
    return tmp_path


def background():
    from gpulinalg._backends.cuda.background import Background
    from gpulinalg._backends.cuda.compiler import Compiler

    return Background(Compiler("sm_90"))


def unit(name, body="*x = 1;"):
    return Unit(f'extern "C" __global__ void {name}(int* x) {{ {body} }}', name)


def test_it_gives_the_kernel_that_this_process_would_and_caches_it():
    from gpulinalg._backends.cuda.compiler import compile_unit

    assert background().start(unit("k")).result() == compile_unit(unit("k"), "sm_90")
    assert background().start(unit("k")).done()


def test_only_the_first_failure_is_reported():
    compiles = background()
    with pytest.warns(RuntimeWarning, match='identifier "y" is undefined') as caught:
        assert [compiles.start(unit(name, "y;")).result() for name in "ab"] == [None, None]
    assert len(caught) == 1 and compiles.start(unit("c")).result()


def test_a_program_that_embeds_python_is_not_started_again(monkeypatch):
    monkeypatch.setattr(sys, "executable", "/opt/Modeller")
    with pytest.warns(RuntimeWarning, match="Modeller"):
        assert background().start(unit("k")).result() is None


def test_exit_ends_unfinished_compiles(folder):
    code = "once_running(general_unit(2)); time.sleep(0.5); print(*[x.pid for x in compiles._processes])"
    result = run_python(START + code)
    assert result.stderr == "" and not list(folder.iterdir())
    with pytest.raises(ProcessLookupError):
        os.kill(int(result.stdout), 0)


def test_ctrl_c_and_a_fork_leave_a_compile_running():
    code = """
os.setsid()
future = once_running(unit("k"))
try:
    os.killpg(0, signal.SIGINT)
    time.sleep(9)
except KeyboardInterrupt:
    pass
if not os.fork():
    sys.exit()
print(os.wait()[1], future.result().symbol)
"""
    result = run_python(START + code, PYTHONWARNINGS="ignore::DeprecationWarning")
    assert (result.stdout, result.stderr) == ("0 k\n", "")


def test_several_processes_share_one_cache(folder):
    code = START + "assert all([x.result() for x in [compiles.start(unit(n)) for n in 'abcd']])"
    with ThreadPoolExecutor() as pool:
        assert [result.stderr for result in pool.map(run_python, [code] * 3)] == [""] * 3
    assert len(list(folder.iterdir())) == 4


def test_kernels_not_needed_yet_compile_in_turn(folder):
    background().start_in_turn(map(unit, "abc"))
    deadline = time.monotonic() + 60
    while len(list(folder.glob("?" * 64 + ".cubin"))) < 3:
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_the_last_kernel_ahead_marks_the_whole_set():
    assert list(ahead.units_ahead())[-1] == ahead.last_unit_ahead()
