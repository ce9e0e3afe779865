"""The programs in examples/ give NumPy's results when only their import line differs."""

import runpy
import types

import numpy as np
import pytest

import gpulinalg as gl
from tests.support import ROOT

EXAMPLES = sorted((ROOT / "examples").glob("*.py"))
# Of each result's largest value. Sums run in another order, over hundreds of dependent steps.
TOLERANCE = 1e-9

each_example = pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)


def load(path, library):
    module = types.ModuleType(path.stem)
    exec(compile(path.read_text(), path, "exec"), vars(module))
    assert module.np is gl.numpy and module.GPU_SIZE > 0
    module.np = library
    return module


@each_example
def test_results_match_numpy(path):
    ours, theirs = load(path, gl.numpy).main(), load(path, np).main()
    assert list(ours) == list(theirs)
    for name, wanted in theirs.items():
        assert isinstance(ours[name], gl.Array), f"{name} left the device"
        assert np.isfinite(wanted).all(), name
        allowed = TOLERANCE * np.abs(wanted).max() if wanted.dtype.kind == "f" else 0
        np.testing.assert_allclose(ours[name].get(), wanted, 0, allowed, err_msg=name, strict=True)


@pytest.mark.only("cpu", "cuda")
@each_example
def test_runs_as_a_script(path, capsys):
    runpy.run_path(str(path), run_name="__main__")
    assert capsys.readouterr().out


@pytest.mark.only("cpu", "cuda")
def test_loops_written_for_scipy_give_its_results(gpu_routes):
    from benchmarks.direct import five_rounds

    for name, size in [("force density", (50,)), ("topology", (36, 12))]:
        theirs, ours = (five_rounds(name, size, is_ours)() for is_ours in (False, True))
        np.testing.assert_allclose(ours, theirs, 0, TOLERANCE)
