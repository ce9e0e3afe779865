"""The programs of the benchmark group ``whole`` give NumPy's results, and its table says so."""

from dataclasses import replace

import numpy as np
import pytest

import gpulinalg as gl
from benchmarks import whole
from benchmarks.programs import PROGRAMS, Program, mismatches


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.run.__name__)
def test_results_match_numpy(program):
    inputs = program.inputs(program.tiny_size)
    _, expected = whole.run(whole.NUMPY, program, inputs)
    results = program.run(gl.numpy, *inputs)
    assert all(isinstance(x, gl.Array) for x in results.values())
    assert not mismatches({name: x.get() for name, x in results.items()}, expected)
    # Every run of the benchmark is given the same inputs.
    np.testing.assert_equal(inputs, program.inputs(program.tiny_size))


def test_mismatches():
    x, counts = np.array([1.0, 0.0]), np.array([10**9])
    assert not mismatches({"x": x + 1e-8}, {"x": x})
    for wrong in (x + 1e-6, x * np.nan, x[:1], x.astype("f4")):
        assert mismatches({"x": wrong}, {"x": x}) == ["x"]
    assert mismatches({"counts": counts + 1}, {"counts": counts}) == ["counts"]


@pytest.mark.parametrize("peers", [[], [replace(whole.NUMPY, name="CuPy")]], ids=["alone", "peer"])
def test_table(peers, monkeypatch, capsys):
    monkeypatch.setattr(whole, "installed_peers", lambda: peers)
    programs = [
        Program("Right", lambda xp: {"x": xp.ones(2)}, lambda *_: (), "cells", 2, 2),
        Program("Wrong", lambda xp: {"x": xp.ones(2) * (xp is np)}, lambda *_: (), "cells", 2, 2),
    ]
    assert whole.table(programs) == ["Wrong: x"]
    text = capsys.readouterr().out
    header, _, right, wrong = text.strip().splitlines()[:4]
    assert header.count("|") == right.count("|") == wrong.count("|")
    assert right.endswith("| yes |") and wrong.endswith("| NO: x |")
    assert ("CuPy" in header) == ("Geometric mean" in text) == bool(peers)
