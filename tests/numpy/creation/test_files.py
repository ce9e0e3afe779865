"""Arrays as text and in files."""

import io
import pickle

import numpy
import pytest

import gpulinalg as gl
import gpulinalg.numpy as np
from tests.support import assert_same, compare_lines


def test_text_matches_numpys():
    compare_lines("""
        np.array2string(sample((2, 3)), precision=2, separator=", ")
        np.array2string(sample(3), formatter={"float": "{:.1f}".format})
        np.array2string(np.arange(2000)), np.array2string(sample(2).max())
        np.array_repr(sample(3, "f4"), precision=1), np.array_str(sample((0, 2)))
    """)


@pytest.mark.parametrize("dtype", ["?", "i1", "f2", "f8", "c8", "f8,i4"])
def test_save_and_load_agree_with_numpys(dtype, tmp_path, watched):
    path, host = tmp_path / "a.npy", numpy.arange(6).reshape(2, 3).astype(dtype).T
    np.save(path, np.array(host))
    assert numpy.load(path).tolist() == host.tolist()
    assert isinstance(np.load(path), np.ndarray)
    assert_same(np.load(path), host)


def test_what_the_device_cannot_hold_stays_on_the_host(tmp_path):
    path = tmp_path / "a.npy"
    np.save(path, ["text"])
    assert type(np.load(path)) is numpy.ndarray
    np.save(path, numpy.ones(2, ">f8"))
    assert_same(np.load(path), numpy.ones(2))
    mapped = np.load(path, mmap_mode="r+")
    mapped[0] = 5
    mapped.flush()
    assert np.load(path).tolist() == [5, 1]


@pytest.mark.parametrize("name", ["savez", "savez_compressed"])
def test_archives(name, tmp_path, watched):
    getattr(np, name)(tmp_path / "a", np.arange(2), total=np.ones(3).sum(), label="text")
    with np.load(tmp_path / "a.npz") as archive:
        assert sorted(archive) == sorted(archive.files) == ["arr_0", "label", "total"]
        assert_same([archive["arr_0"], archive["total"]], [numpy.arange(2), numpy.array(3.0)])
        assert archive["label"] == "text" and "other" not in archive
        with pytest.raises(KeyError):
            archive["other"]


def test_text_and_raw_files(tmp_path, watched):
    path, host = tmp_path / "a.txt", numpy.array([[1.5, numpy.nan], [3, -4]])
    np.savetxt(path, np.array(host), delimiter=",", header="x,y")
    assert_same(np.loadtxt(path, delimiter=","), host)
    assert_same(np.loadtxt(path, delimiter=",", unpack=True), host.T)
    assert_same(np.genfromtxt(path, delimiter=",", names=True)["x"], host[:, 0])
    with pytest.raises(ValueError, match="convert"):
        np.loadtxt(io.StringIO("a b"))
    np.array(host).tofile(path)
    assert_same(np.fromfile(path), host.ravel())
    np.array(host).dump(path)
    assert_same(pickle.loads(path.read_bytes()), host)


@pytest.mark.only("cpu", "cuda")
@pytest.mark.parametrize(
    ("data", "options"),
    [
        (b"n,x\n1,2.5\n3,-4", {"delimiter": ","}),
        (b"\xef\xbb\xbfn;x\r\n1;2.5\r\n\r\n3;-4\r\n", {"delimiter": ";", "encoding": "utf-8-sig"}),
        (
            "Title\nn\tx\n 1\t2.5 \n+3\t-4E0\n".encode("utf-16"),
            {"skip_header": 1, "encoding": "utf-16"},
        ),
    ],
)
def test_a_packed_table_is_read_as_people_save_it(data, options, tmp_path):
    (path := tmp_path / "table.csv").write_bytes(data)
    table = gl.numpy.genfromtxt(path, "i4,f8", names=True, **options)
    assert isinstance(table, gl.Array) and table.dtype == [("n", "i4"), ("x", "f8")]
    assert (table["n"] * table["x"]).tolist() == [2.5, -12]
