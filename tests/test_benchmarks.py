"""The benchmarks' programs give NumPy's results, and the manual is made from what a run prints."""

import numpy as np
import pytest

import gpulinalg as gl
from benchmarks import publish, whole
from benchmarks.programs import PROGRAMS, mismatches


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.run.__name__)
def test_results_match_numpy(program):
    inputs = program.inputs(program.tiny_size)
    expected = program.run(np, *inputs)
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


@pytest.mark.only("cpu")
def test_a_program_runs_in_a_process_of_its_own(tmp_path):
    program = PROGRAMS[0]
    theirs, ours = (
        whole.run_apart(module, program, program.tiny_size, 3, tmp_path)
        for module in ("numpy", whole.OURS)
    )
    assert len(ours.times) == 3
    assert [mismatches(found, theirs.results[0]) for found in ours.results] == [[]] * 3


RUN = """
| Work | gpulinalg | CuPy | jax.jit | Gain | Target |
| --- | --- | --- | --- | --- | --- |
| won | 1 | 16 | 2 | 16 | |
| lost to a third | 1 | 2 | 0.5 | 2 | |
| nearly level | 1 | 0.97 | over 9 | 0.5 | |

| Stack, at n = | 2 | 3 |
| --- | --- | --- |
| qr | 0.25 (100) | 3 |
"""


def test_the_manual_gets_every_table_its_summary_and_every_loss():
    titles = ["Table", "A peer wins", "By under 5%", "Work", "Stack, at n ="]
    page = "".join(f"Text.\n\n| {title} |\n| --- |\n\n" for title in titles)
    (text,) = publish.published([page], RUN)
    tables = publish.tables_in(text)
    assert text.count("Text.") == 5
    assert tables["Work"] == publish.tables_in(RUN)["Work"]
    assert tables["Table"].rows == [["Work", "3", "0.5", "2", "2.52"]]
    assert tables["A peer wins"].column("Gain") == {"lost to a third": "0.5", "qr, n = 2": "0.25"}
    assert tables["By under 5%"].rows == [["Work", "nearly level"]]
    with pytest.raises(ValueError, match="Stale"):
        publish.published([page + "| Stale |\n| --- |\n"], RUN)
