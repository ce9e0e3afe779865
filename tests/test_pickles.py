"""Pickles hold public names and NumPy data, so they open on any backend and in any later release."""

import base64
import copy
import pickle
import pickletools
from importlib import import_module

import numpy as np
import pytest

import gpulinalg as gl
from tests.support import DTYPES, ROOT, assert_same, run_python, sample


def arrays(xp):
    """Return every dtype in every layout. `stored/0.1.0.pickle` holds these, so they are fixed."""
    found = []
    for dtype in DTYPES:
        x = xp.asarray((np.arange(24).reshape(2, 3, 4) % 7).astype(dtype))
        found += [x, x.T, x[:, ::-2, 1], x[:0], x[1, 1, 1], x[1, 1, 1, ...], x * x]
    return [*found, xp.asarray(np.array([(1, (2.5, 3)), (4, (5.5, 6))], "u2,(2,)f4"))]


def assert_all_there(loaded):
    for ours, theirs in zip(loaded, arrays(np), strict=True):
        assert isinstance(ours, gl.Array)
        assert_same(ours, theirs, order=theirs.flags.forc)


@pytest.mark.parametrize("protocol", range(2, pickle.HIGHEST_PROTOCOL + 1))
def test_every_dtype_and_layout_comes_back(protocol):
    assert_all_there(pickle.loads(pickle.dumps(arrays(gl.numpy), protocol)))


def test_a_deep_copy_is_apart_from_its_original():
    x = gl.give_cuda(sample((3, 4))).T * 2
    twin = copy.deepcopy(x)
    x += 1
    assert_same(twin, sample((3, 4)).T * 2)


def test_no_private_name_is_stored():
    things = [arrays(gl.numpy), gl.scipy.sparse.eye_array(3), gl.numpy.random.default_rng(1)]
    names = [x for op, x, _ in pickletools.genops(pickle.dumps(things, 2)) if op.name == "GLOBAL"]
    assert "gpulinalg give_cuda" in names
    assert not [name for name in names if name.startswith("gpulinalg") and "._" in name]


@pytest.mark.only("simulator", "cuda")
def test_they_move_to_the_cpu_backend_and_back(tmp_path):
    path = tmp_path / "arrays.pickle"
    path.write_bytes(pickle.dumps(arrays(gl.numpy)))
    code = f"""
        import base64, pathlib, pickle
        loaded = pickle.loads(pathlib.Path({str(path)!r}).read_bytes())
        print(loaded[0].device.backend, base64.b64encode(pickle.dumps(loaded)).decode())
    """
    backend, text = run_python(code, GPULINALG_BACKEND="cpu").stdout.split()
    assert backend == "cpu"
    assert_all_there(pickle.loads(base64.b64decode(text)))


def test_what_the_first_release_stored_still_opens():
    stored = pickle.loads((ROOT / "tests/stored/0.1.0.pickle").read_bytes())
    assert_all_there(stored["arrays"])
    for format in ("csr", "coo"):
        assert stored[format].format == format
        assert stored[format].toarray().tolist() == [[0, 1.5], [2.5, 0]]
    assert stored["generator"].integers(0, 1000, 5).tolist() == stored["next_draws"]
    assert stored["function"] is gl.sin_cuda


def test_stored_functions_and_result_tuples_are_still_found():
    stored = pickle.loads((ROOT / "tests/stored/0.1.0-functions.pickle").read_bytes())
    for module, functions in stored["functions"].items():
        assert functions == {name: getattr(import_module(module), name) for name in functions}
    x = np.array([2, 1, 2])
    assert_same(stored["unique"], [np.unique_all(x), np.unique_counts(x), np.unique_inverse(x)])
