"""Structured dtypes: registering them, and arrays of them."""

import numpy as np
import pytest

import gpulinalg as gl
from tests.support import Batch

STOP = np.dtype([("station", "u4"), ("distance_m", "f4")])
# Its stops start 4 bytes in, and lie 28 bytes from the next route's.
ROUTE = np.dtype([("count", "u4"), ("stops", STOP, 3)])


def routes():
    table = np.zeros(40, ROUTE)
    table["count"] = np.arange(40)
    table["stops"]["station"] = np.arange(120).reshape(40, 3)
    table["stops"]["distance_m"] = np.arange(120).reshape(40, 3) / 2
    return table


def test_records_inside_records_are_views():
    def assign(np_, table):
        table["stops"][::2, 1] = (7, 1.5)
        table["stops"][1:, 0] = table["stops"][:-1, 2]
        table["stops"]["distance_m"] *= 2

    with Batch() as batch:
        for function in [
            lambda np_, table: table["stops"]["distance_m"].sum(axis=1),
            lambda np_, table: table["stops"].copy(),
            lambda np_, table: table.copy()["stops"].T[::-1],
            lambda np_, table: table[[3, 1]]["stops"][0, 2],
            lambda np_, table: table[table["count"] > 30],
            lambda np_, table: np_.concatenate([table["stops"], table["stops"][:2]]),
            lambda np_, table: np_.where(table["count"] % 2, *table["stops"].T[:2]),
            assign,
        ]:
            batch.check(function, routes(), order=False)


def test_inner_records_refuse_an_index_array():
    with pytest.raises(ValueError, match="inside other records"):
        gl.give_cuda(routes())["stops"][[1, 2]]


@pytest.mark.only("simulator", "cuda")
def test_a_kernel_takes_nested_records_and_a_record_by_value():
    gl.register_dtype(STOP, "Stop")
    gl.register_dtype(ROUTE, "Route")
    table, expected = gl.give_cuda(routes()), routes()
    gl.ElementwiseKernel("Route *r, Stop last", "r[i].stops[r[i].count % 3] = last")(
        table, (9, 0.25)
    )
    gl.ElementwiseKernel("Stop *s", "s[i].station += i")(table["stops"])
    expected["stops"][np.arange(40), np.arange(40) % 3] = (9, 0.25)
    expected["stops"]["station"] += np.arange(120, dtype="u4").reshape(40, 3)
    assert np.array_equal(table.get(), expected)


def test_vectors_keep_their_alignment_inside_a_struct():
    dtype = np.dtype([("tag", "u1"), ("position", gl.vec.float4)], align=True)
    assert (dtype.fields["position"][1], dtype.itemsize) == (16, 32)
    x = gl.zeros_cuda(2, gl.register_dtype(dtype, "Tagged"))
    x["position"][1] = gl.vec.make_float4(1, 2, 3, 4)
    assert x["position"]["z"].tolist() == [0, 3]
    with pytest.raises(TypeError, match="4 components"):
        gl.vec.make_float4(1, 2)


@pytest.mark.parametrize(
    ("error", "message", "dtype", "name"),
    [
        (ValueError, "'f1' is at byte 1.*align=True", "u1,f8", "Bad"),
        (ValueError, "has 9 bytes.*align=True", "f8,u1", "Bad"),
        (ValueError, "'v' is at byte 4", [("a", "f4"), ("v", gl.vec.float4)], "Bad"),
        (
            ValueError,
            "follow",
            {"names": ["a", "b"], "formats": ["i4"] * 2, "offsets": [0, 0]},
            "Bad",
        ),
        (ValueError, "field name 'a b'", [("a b", "f4")], "Bad"),
        (ValueError, "not a C identifier", STOP, "two words"),
        (ValueError, "CUDA's own", STOP, "float2"),
        (TypeError, "structured", "f4", "Bad"),
        (TypeError, "not a number", [("a", "S4")], "Bad"),
    ],
)
def test_a_dtype_that_c_cannot_have_is_refused(error, message, dtype, name):
    with pytest.raises(error, match=message):
        gl.register_dtype(dtype, name)
    with pytest.raises(ValueError, match="unknown C type"):
        gl.ElementwiseKernel("Bad *x", "")
