"""NumPy's namespace on the device: ``import gpulinalg.numpy as np``.

A NumPy function with no device version is here too, and runs through the host.
"""

import typing as _typing

import numpy as _numpy

from .._core.array.array import Array as ndarray
from .._core.calls.ufunc import Ufunc as ufunc
from .._core.calls.ufuncs import *
from . import _namespace, fft, linalg
from ._calculus.convolution import convolve, correlate
from ._calculus.differences import (
    cumulative_prod,
    cumulative_sum,
    diff,
    ediff1d,
    gradient,
    trapezoid,
    unwrap,
)
from ._calculus.interpolation import interp
from ._calculus.windows import bartlett, blackman, hamming, hanning, kaiser
from ._creation.converting import (
    array,
    asanyarray,
    asarray,
    asarray_chkfinite,
    ascontiguousarray,
    asfortranarray,
    astype,
    copy,
    copyto,
    from_dlpack,
    frombuffer,
    fromiter,
    require,
)
from ._creation.files import (
    array2string,
    array_repr,
    array_str,
    fromfile,
    genfromtxt,
    load,
    loadtxt,
    save,
    savetxt,
    savez,
    savez_compressed,
)
from ._creation.filling import (
    diag,
    empty,
    empty_like,
    eye,
    full,
    full_like,
    identity,
    ones,
    ones_like,
    zeros,
    zeros_like,
)
from ._creation.grids import diagflat, fromfunction, meshgrid, tri, tril, triu, vander
from ._creation.ranges import arange, geomspace, linspace, logspace
from ._elementwise.arithmetic import angle, clip, imag, real, round, sinc
from ._elementwise.selecting import flatnonzero, nonzero, where
from ._elementwise.special_values import (
    fix,
    isclose,
    iscomplex,
    isneginf,
    isposinf,
    isreal,
    nan_to_num,
)
from ._indexing.flat import FlatIterator as flatiter
from ._indexing.index_arrays import (
    c_,
    diag_indices,
    diag_indices_from,
    indices,
    ix_,
    mask_indices,
    mgrid,
    ogrid,
    r_,
    ravel_multi_index,
    tril_indices,
    tril_indices_from,
    triu_indices,
    triu_indices_from,
    unravel_index,
)
from ._indexing.pieces import piecewise
from ._indexing.taking import (
    choose,
    compress,
    diagonal,
    extract,
    fill_diagonal,
    place,
    put,
    put_along_axis,
    putmask,
    select,
    take,
    take_along_axis,
)
from ._inspection.array_api import NamespaceInfo as __array_namespace_info__
from ._inspection.dtypes import (
    can_cast,
    common_type,
    iscomplexobj,
    isrealobj,
    isscalar,
    result_type,
)
from ._inspection.memory import isfortran, may_share_memory, shares_memory
from ._matrix import asmatrix
from ._namespace import frompyfunc, nditer, nested_iters, vectorize
from ._polynomials import polyfit, polyval, roots
from ._products.contracting import einsum, einsum_path
from ._products.matrices import dot, matmul
from ._products.tensors import (
    cross,
    inner,
    kron,
    matvec,
    outer,
    tensordot,
    trace,
    vdot,
    vecdot,
    vecmat,
)
from ._rearranging.editing import delete, insert, trim_zeros
from ._rearranging.padding import pad
from ._rearranging.repeating import repeat, resize, roll, tile
from ._reductions.comparing import allclose, array_equal, array_equiv, real_if_close
from ._reductions.folding import all, any, argmax, argmin, cumprod, cumsum, max, min, prod, sum
from ._reductions.moments import mean, std, var
from ._reductions.skipping_nan import (
    nanargmax,
    nanargmin,
    nancumprod,
    nancumsum,
    nanmax,
    nanmean,
    nanmin,
    nanprod,
    nanstd,
    nansum,
    nanvar,
)
from ._shapes.joining import append, block, column_stack, concatenate, dstack, hstack, stack, vstack
from ._shapes.moving import (
    atleast_1d,
    atleast_2d,
    atleast_3d,
    broadcast_arrays,
    expand_dims,
    flip,
    fliplr,
    flipud,
    matrix_transpose,
    moveaxis,
    rollaxis,
    rot90,
    squeeze,
    swapaxes,
)
from ._shapes.reshaping import broadcast_to, ndim, ravel, reshape, shape, size, transpose
from ._shapes.splitting import array_split, dsplit, hsplit, split, unstack, vsplit
from ._sorting.ordering import (
    argpartition,
    argsort,
    argwhere,
    count_nonzero,
    lexsort,
    partition,
    searchsorted,
    sort,
    sort_complex,
)
from ._sorting.sets import (
    UniqueAllResult,
    UniqueCountsResult,
    UniqueInverseResult,
    intersect1d,
    isin,
    setdiff1d,
    setxor1d,
    union1d,
    unique,
    unique_all,
    unique_counts,
    unique_inverse,
    unique_values,
)
from ._statistics.averages import average, corrcoef, cov
from ._statistics.histograms import (
    bincount,
    digitize,
    histogram,
    histogram2d,
    histogram_bin_edges,
    histogramdd,
)
from ._statistics.quantiles import (
    median,
    nanmedian,
    nanpercentile,
    nanquantile,
    percentile,
    ptp,
    quantile,
)

if _typing.TYPE_CHECKING:  # they are imported at first use
    from . import polynomial, random

amax, amin, around, concat, permute_dims = max, min, round, concatenate, transpose
__array_api_version__ = _numpy.__array_api_version__

_namespace.publish(globals())
_namespace.add_submodules()
