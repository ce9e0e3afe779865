"""The helpers that the other tests rely on can fail."""

import os
import subprocess
import sys

import numpy as np
import pytest

import gpulinalg as gl
from tests import calls
from tests.support import ROOT, Batch, announced, compare, compare_lines, sample

pytestmark = pytest.mark.only("cpu")


@pytest.fixture(autouse=True)
def called(monkeypatch):
    """Keep the calls made here out of the run's record."""
    monkeypatch.setattr(calls, "called", set())
    return calls.called


def test_announced_errors_pass():
    compare_lines("""
        np.ones(2) + 1  # any other comment
        np.ones(2) + np.ones(3)  # raises ValueError
        np.ones(2).sum(1)  # raises AxisError
        np.linalg.inv(np.zeros((2, 2)))  # raises LinAlgError
    """)
    compare(lambda np, x: x[2], sample(2), raises=IndexError)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("np.oens(2)", "AttributeError.*does not say so"),
        ("np.ones(n)", "NameError.*does not say so"),
        ("np.ones(2) + np.ones(3)", "ValueError.*does not say so"),
        ("np.ones(2)  # raises ValueError", "should raise"),
        ("np.oens(2)  # raises ValueError", "should raise"),
        ("np.ones(2 if np is not numpy else -1)  # raises ValueError", "for ValueError"),
        (
            "np.ones(2.0 if np is not numpy else -1)  # raises ValueError",
            "TypeError.* for ValueError",
        ),
        ("np.ones(2) * (np is numpy)", "!="),
        ("np.ones(2, 'f4' if np is numpy else 'f8')", "f4"),
        ("np.ones(2 + (np is numpy))", "ones"),
        ("numpy.ones(2)", "left the device"),
    ],
)
def test_a_wrong_line_fails(line, message):
    with pytest.raises(AssertionError, match=message):
        compare_lines(line)


def test_an_error_of_ours_alone_comes_through():
    with pytest.raises(ValueError, match="negative"):
        compare_lines("np.ones(2 if np is numpy else -1)", may_raise=ValueError)


@pytest.mark.parametrize("comment", ["# raises ValeuError", "#raises"])
def test_a_mistyped_announcement_is_an_error(comment):
    with pytest.raises(KeyError):
        announced(f"1  {comment}")


def test_a_changed_input_is_noticed():
    with pytest.raises(AssertionError, match="an input"):
        compare(lambda library, x: x.fill(library is np), sample(2))


def test_a_sweep_allows_only_its_errors_and_needs_a_success():
    compare_lines("np.ones(-1)\nnp.ones(1)", may_raise=ValueError)
    with pytest.raises(AssertionError, match="does not say so"):
        compare_lines("np.ones(1.5)\nnp.ones(1)", may_raise=ValueError)
    with pytest.raises(AssertionError, match="every case"):
        compare_lines("np.ones(-1)\nnp.ones(-2)", may_raise=ValueError)


def test_one_sweep_does_not_excuse_another():
    with pytest.raises(AssertionError, match="every case"), Batch() as batch:
        for dtype in "?d":
            batch.check(lambda np, x: np.negative(x), sample(2, dtype), may_raise=TypeError)
            batch.check(lambda np, x: np.negative(), sample(2, dtype), may_raise=TypeError)


def test_only_a_tests_own_calls_that_return_are_recorded(called):
    compare_lines("""
        np.linalg.cond([[2.0]]), np.add.reduce([1]), np.r_[1, 2], np.tril.__name__
        np.zeros(-1)  # raises ValueError
    """)
    gl.numpy.ones(1)
    assert called == {"linalg.cond", "ufunc.reduce", "r_"}
    assert gl.numpy.tril is gl.tril_cuda


@pytest.mark.parametrize(
    ("arguments", "is_whole"),
    [("", True), ("tests -n 2", True), ("-k sin", False), ("tests/test_two.py", False)],
)
def test_only_a_whole_run_must_call_everything(arguments, is_whole, tmp_path):
    (tmp_path / "pytest.ini").touch()
    (tmp_path / "conftest.py").write_text((ROOT / "conftest.py").read_text())
    (tmp_path / "tests").mkdir()
    (tmp_path / "tests/test_two.py").write_text(
        "import gpulinalg as gl\n"
        "def test_sin(watched): gl.sin_cuda(1)\n"
        "def test_cos(watched): gl.numpy.cos(1)\n"
    )
    command = [sys.executable, "-m", "pytest", "--backend", "cpu", *arguments.split()]
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    result = subprocess.run(command, cwd=tmp_path, env=environment, text=True, capture_output=True)
    missing = set(result.stdout.partition("no test called ")[2].split(", "))
    assert result.returncode == is_whole, result.stdout
    assert missing & {"sin", "cos", "tan"} == ({"tan"} if is_whole else set())
