"""Questions about dtypes and memory, and the array API's entry points."""

import numpy
import pytest

import gpulinalg.numpy as np
from tests.support import compare_lines


def test_dtype_and_memory_functions():
    compare_lines("""
        np.result_type(sample(2, "f4"), 1j, "i1"), np.result_type(sample(2, "i1").sum(), "f2")
        np.result_type()  # raises ValueError
        np.can_cast(sample(2), "f4"), np.can_cast(sample(2), "f4", casting="same_kind")
        np.common_type(sample(2, "f4"), sample(2, "c8")), np.common_type(sample(2, int))
        np.common_type(sample(2, bool))  # raises TypeError
        [(np.iscomplexobj(x), np.isrealobj(x)) for x in (sample(2), sample(0, "c8"), [1j], 1)]
        np.iscomplexobj([sample(2, "c8").sum(), 1])
        [np.isscalar(x) for x in (sample(2), sample(()), sample(2).sum(), 1.0, "a", [1])]
        [np.isfortran(x) for x in (sample((2, 3)), sample((2, 3)).T, sample(2))]
        a = sample(6); [np.shares_memory(a[::2], b) for b in (a, a[1::2], a[4:], a.copy(), a[0], [1])]
        a = sample(6); [np.may_share_memory(a[:4:2], b) for b in (a[1::2], a[4:], a + 0, a[:0])]
    """)


def test_the_array_api_entry_points():
    x, info = np.ones(2), np.__array_namespace_info__()
    assert x.__array_namespace__() is np and x.to_device(x.device) is x
    assert info.default_device() == x.device and x.device in info.devices()
    assert type(info.devices()) is (list if np.__array_api_version__ <= "2024.12" else tuple)
    theirs = numpy.__array_namespace_info__()
    assert info.dtypes() == theirs.dtypes() and info.default_dtypes() == theirs.default_dtypes()
    assert info.dtypes(kind=("bool", "integral")) == theirs.dtypes(kind=("bool", "integral"))
    with pytest.raises(ValueError, match="1999"):
        x.__array_namespace__(api_version="1999.12")
    with pytest.raises(ValueError, match="device"):
        x.to_device("elsewhere")
