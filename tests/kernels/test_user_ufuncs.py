"""gl.ufunc."""

import pickle

import numpy as np
import pytest

import gpulinalg as gl
from tests.support import Batch, counted, outcome, sample

# NumPy's own hypot and subtract are then the oracles for promotion.
HYPOT = gl.ufunc("x, y", "hypot(x, y)", "ee->e ff->f dd->d", np.hypot, name="my_hypot")
MINUS = gl.ufunc("x, y", "x - y", [f"{c}{c}->{c}" for c in "bBhHiIlLefdFD"], np.subtract)


def pair(library, ours, theirs):
    return ours if library is gl.numpy else theirs


def test_promotion_is_numpys():
    arrays = [sample(5, code) for code in ("i1", "u1", "i4", "u8", "f2", "f4", "c8")]
    scalars = [3, 2.5, 1j, np.float64(2), np.int16(2)]
    for ours, theirs in ((HYPOT, np.hypot), (MINUS, np.subtract)):
        for x in arrays:
            for y in [*arrays, *scalars]:
                kinds = (x.dtype, getattr(y, "dtype", type(y)), None)
                wanted = outcome(theirs.resolve_dtypes, kinds)
                if isinstance(wanted, TypeError):
                    with pytest.raises(TypeError, match="my_hypot"):
                        ours(x, y)
                elif gl.device_cuda().backend == "cpu" or x.dtype == "f4":  # each loop is a compile
                    assert ours(x, y).dtype == wanted[-1], kinds


def test_it_broadcasts_and_takes_a_ufuncs_keywords():
    a, b = sample((4, 1), "f4"), sample(5, "i1")
    calls = [
        lambda f, a, b: f(a, b),
        lambda f, a, b: f(a.T, 2),
        lambda f, a, b: f(a, b, dtype="f8"),
        lambda f, a, b: f(a.astype("f2"), b),
        lambda f, a, b: f(a, 1, out=a, where=a > 0),
        lambda f, a, b: f.outer(a, b),
        lambda f, a, b: f.reduce(a),
        lambda f, a, b: f.accumulate(a),
        lambda f, a, b: f.at(a, [0, 0], 1),
    ]
    refused = {
        lambda f, a, b: f(a, b, out=b): TypeError,
        lambda f, a, b: f(a, b, casting="no"): TypeError,
        lambda f, a, b: f(a, a[:3]): ValueError,
    }
    with Batch() as batch:
        for number, call in enumerate([*calls, *refused]):
            batch.check(
                lambda np_, a, b, call=call: call(pair(np_, MINUS, np.subtract), a, b),
                a,
                b,
                raises=refused.get(call),
                note=number,
            )
        batch.check(lambda np_, z: pair(np_, MINUS, np.subtract)(z, 1j), sample(3, "c8"))


def test_several_fuse_with_built_ins_and_keep_their_preambles_apart():
    def scaled(factor):
        preamble = f"#define I {factor}\n__device__ double f(double x) {{ return I * x; }}"
        return gl.ufunc("x", "f(x) + T(M_PI > 3)", twin=lambda x: factor * x + 1, preamble=preamble)

    host, double, triple = sample((40, 30)), scaled(2), scaled(3)
    x = gl.give_cuda(host)
    result = triple(double(x.T) - 1) * 2
    assert "ufunc, subtract, ufunc, multiply" in str(gl.explain(result))
    with counted() as change:
        values = result.get()
    assert change.launches == 1 and np.array_equal(values, (3 * (2 * host.T + 1 - 1) + 1) * 2)


def test_a_result_may_have_another_type():
    between = gl.ufunc("x, a, b", "a <= x && x < b", "lll->?", lambda x, a, b: (a <= x) & (x < b))
    assert between([1, 2, 3], 2, 3).tolist() == [False, True, False]
    with pytest.raises(TypeError, match="no loop for float64"):
        between([1.5], 2, 3)


def test_it_pickles():
    assert pickle.loads(pickle.dumps(HYPOT))(3.0, [4.0]).tolist() == [5]


@pytest.mark.only("cpu")
def test_with_no_twin_it_needs_a_gpu():
    with pytest.raises(RuntimeError, match="needs a GPU"):
        gl.ufunc("x", "x")(gl.ones_cuda(2))


@pytest.mark.only("cuda")
def test_a_compile_error_comes_on_its_line():
    with pytest.raises(gl.CompileError, match=r"expression\(1\).*oops"):
        gl.ufunc("x", "oops")(gl.ones_cuda(2))
    gl.synchronize()


@pytest.mark.parametrize(
    ("error", "message", "arguments"),
    [
        (ValueError, "distinct names", {"arguments": "x, x"}),
        (ValueError, "distinct names", {"arguments": "float x"}),
        (ValueError, "like 'd->d'", {"types": "dd->d"}),
        (ValueError, "at least one", {"types": []}),
        (ValueError, "include", {"preamble": '#include "mine.h"'}),
        (TypeError, "twin", {"twin": 1}),
        (TypeError, "expression", {"expression": np.sin}),
    ],
)
def test_a_bad_definition_is_named(error, message, arguments):
    with pytest.raises(error, match=message):
        gl.ufunc(**{"arguments": "x", "expression": "x", **arguments})
