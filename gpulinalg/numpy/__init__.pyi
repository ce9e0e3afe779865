# Written by scripts/generate.py.
from collections.abc import Callable
from typing import Any

from numpy import False_ as False_
from numpy import ScalarType as ScalarType
from numpy import True_ as True_
from ._inspection.array_api import NamespaceInfo as _array_namespace_info
from .._core.calls.ufuncs import abs as abs
from .._core.calls.ufuncs import absolute as absolute
from .._core.calls.ufuncs import acos as acos
from .._core.calls.ufuncs import acosh as acosh
from .._core.calls.ufuncs import add as add
from ._reductions.folding import all as all
from ._reductions.comparing import allclose as allclose
from ._reductions.folding import max as _amax
from ._reductions.folding import min as _amin
from ._elementwise.arithmetic import angle as angle
from ._reductions.folding import any as any
from ._shapes.joining import append as append
from ._creation.ranges import arange as arange
from .._core.calls.ufuncs import arccos as arccos
from .._core.calls.ufuncs import arccosh as arccosh
from .._core.calls.ufuncs import arcsin as arcsin
from .._core.calls.ufuncs import arcsinh as arcsinh
from .._core.calls.ufuncs import arctan as arctan
from .._core.calls.ufuncs import arctan2 as arctan2
from .._core.calls.ufuncs import arctanh as arctanh
from ._reductions.folding import argmax as argmax
from ._reductions.folding import argmin as argmin
from ._sorting.ordering import argpartition as argpartition
from ._sorting.ordering import argsort as argsort
from ._sorting.ordering import argwhere as argwhere
from ._elementwise.arithmetic import round as _around
from ._creation.converting import array as array
from ._creation.files import array2string as array2string
from ._reductions.comparing import array_equal as array_equal
from ._reductions.comparing import array_equiv as array_equiv
from ._creation.files import array_repr as array_repr
from ._shapes.splitting import array_split as array_split
from ._creation.files import array_str as array_str
from ._creation.converting import asanyarray as asanyarray
from ._creation.converting import asarray as asarray
from ._creation.converting import asarray_chkfinite as asarray_chkfinite
from ._creation.converting import ascontiguousarray as ascontiguousarray
from ._creation.converting import asfortranarray as asfortranarray
from .._core.calls.ufuncs import asin as asin
from .._core.calls.ufuncs import asinh as asinh
from ._matrix import asmatrix as asmatrix
from ._creation.converting import astype as astype
from .._core.calls.ufuncs import atan as atan
from .._core.calls.ufuncs import atan2 as atan2
from .._core.calls.ufuncs import atanh as atanh
from ._shapes.moving import atleast_1d as atleast_1d
from ._shapes.moving import atleast_2d as atleast_2d
from ._shapes.moving import atleast_3d as atleast_3d
from ._statistics.averages import average as average
from ._calculus.windows import bartlett as bartlett
from numpy import base_repr as base_repr
from numpy import binary_repr as binary_repr
from ._statistics.histograms import bincount as bincount
from .._core.calls.ufuncs import bitwise_and as bitwise_and
from .._core.calls.ufuncs import bitwise_count as bitwise_count
from .._core.calls.ufuncs import bitwise_invert as bitwise_invert
from .._core.calls.ufuncs import bitwise_left_shift as bitwise_left_shift
from .._core.calls.ufuncs import bitwise_not as bitwise_not
from .._core.calls.ufuncs import bitwise_or as bitwise_or
from .._core.calls.ufuncs import bitwise_right_shift as bitwise_right_shift
from .._core.calls.ufuncs import bitwise_xor as bitwise_xor
from ._calculus.windows import blackman as blackman
from ._shapes.joining import block as block
from numpy import bool as bool
from numpy import bool_ as bool_
from numpy import broadcast as broadcast
from ._shapes.moving import broadcast_arrays as broadcast_arrays
from numpy import broadcast_shapes as broadcast_shapes
from ._shapes.reshaping import broadcast_to as broadcast_to
from numpy import busdaycalendar as busdaycalendar
from numpy import byte as byte
from numpy import bytes_ as bytes_
from ._inspection.dtypes import can_cast as can_cast
from .._core.calls.ufuncs import cbrt as cbrt
from numpy import cdouble as cdouble
from .._core.calls.ufuncs import ceil as ceil
from numpy import character as character
from ._indexing.taking import choose as choose
from ._elementwise.arithmetic import clip as clip
from numpy import clongdouble as clongdouble
from ._shapes.joining import column_stack as column_stack
from ._inspection.dtypes import common_type as common_type
from numpy import complex128 as complex128
from numpy import complex64 as complex64
from numpy import complexfloating as complexfloating
from ._indexing.taking import compress as compress
from ._shapes.joining import concatenate as _concat
from ._shapes.joining import concatenate as concatenate
from .._core.calls.ufuncs import conj as conj
from .._core.calls.ufuncs import conjugate as conjugate
from ._calculus.convolution import convolve as convolve
from ._creation.converting import copy as copy
from .._core.calls.ufuncs import copysign as copysign
from ._creation.converting import copyto as copyto
from ._statistics.averages import corrcoef as corrcoef
from ._calculus.convolution import correlate as correlate
from .._core.calls.ufuncs import cos as cos
from .._core.calls.ufuncs import cosh as cosh
from ._sorting.ordering import count_nonzero as count_nonzero
from ._statistics.averages import cov as cov
from ._products.tensors import cross as cross
from numpy import csingle as csingle
from ._reductions.folding import cumprod as cumprod
from ._reductions.folding import cumsum as cumsum
from ._calculus.differences import cumulative_prod as cumulative_prod
from ._calculus.differences import cumulative_sum as cumulative_sum
from numpy import datetime64 as datetime64
from numpy import datetime_data as datetime_data
from .._core.calls.ufuncs import deg2rad as deg2rad
from .._core.calls.ufuncs import degrees as degrees
from ._rearranging.editing import delete as delete
from ._creation.filling import diag as diag
from ._indexing.index_arrays import diag_indices as diag_indices
from ._indexing.index_arrays import diag_indices_from as diag_indices_from
from ._creation.grids import diagflat as diagflat
from ._indexing.taking import diagonal as diagonal
from ._calculus.differences import diff as diff
from ._statistics.histograms import digitize as digitize
from .._core.calls.ufuncs import divide as divide
from .._core.calls.ufuncs import divmod as divmod
from ._products.matrices import dot as dot
from numpy import double as double
from ._shapes.splitting import dsplit as dsplit
from ._shapes.joining import dstack as dstack
from numpy import dtype as dtype
from numpy import e as e
from ._calculus.differences import ediff1d as ediff1d
from ._products.contracting import einsum as einsum
from ._products.contracting import einsum_path as einsum_path
from ._creation.filling import empty as empty
from ._creation.filling import empty_like as empty_like
from .._core.calls.ufuncs import equal as equal
from numpy import errstate as errstate
from numpy import euler_gamma as euler_gamma
from .._core.calls.ufuncs import exp as exp
from .._core.calls.ufuncs import exp2 as exp2
from ._shapes.moving import expand_dims as expand_dims
from .._core.calls.ufuncs import expm1 as expm1
from ._indexing.taking import extract as extract
from ._creation.filling import eye as eye
from .._core.calls.ufuncs import fabs as fabs
from . import fft as fft
from ._indexing.taking import fill_diagonal as fill_diagonal
from numpy import finfo as finfo
from ._elementwise.special_values import fix as fix
from ._indexing.flat import FlatIterator as _flatiter
from ._elementwise.selecting import flatnonzero as flatnonzero
from numpy import flexible as flexible
from ._shapes.moving import flip as flip
from ._shapes.moving import fliplr as fliplr
from ._shapes.moving import flipud as flipud
from numpy import float16 as float16
from numpy import float32 as float32
from numpy import float64 as float64
from .._core.calls.ufuncs import float_power as float_power
from numpy import floating as floating
from .._core.calls.ufuncs import floor as floor
from .._core.calls.ufuncs import floor_divide as floor_divide
from .._core.calls.ufuncs import fmax as fmax
from .._core.calls.ufuncs import fmin as fmin
from .._core.calls.ufuncs import fmod as fmod
from numpy import format_float_positional as format_float_positional
from numpy import format_float_scientific as format_float_scientific
from .._core.calls.ufuncs import frexp as frexp
from ._creation.converting import from_dlpack as from_dlpack
from ._creation.converting import frombuffer as frombuffer
from ._creation.files import fromfile as fromfile
from ._creation.grids import fromfunction as fromfunction
from ._creation.converting import fromiter as fromiter
from ._namespace import frompyfunc as frompyfunc
from ._creation.filling import full as full
from ._creation.filling import full_like as full_like
from .._core.calls.ufuncs import gcd as gcd
from numpy import generic as generic
from ._creation.files import genfromtxt as genfromtxt
from ._creation.ranges import geomspace as geomspace
from numpy import get_include as get_include
from numpy import get_printoptions as get_printoptions
from numpy import getbufsize as getbufsize
from numpy import geterr as geterr
from numpy import geterrcall as geterrcall
from ._calculus.differences import gradient as gradient
from .._core.calls.ufuncs import greater as greater
from .._core.calls.ufuncs import greater_equal as greater_equal
from numpy import half as half
from ._calculus.windows import hamming as hamming
from ._calculus.windows import hanning as hanning
from .._core.calls.ufuncs import heaviside as heaviside
from ._statistics.histograms import histogram as histogram
from ._statistics.histograms import histogram2d as histogram2d
from ._statistics.histograms import histogram_bin_edges as histogram_bin_edges
from ._statistics.histograms import histogramdd as histogramdd
from ._shapes.splitting import hsplit as hsplit
from ._shapes.joining import hstack as hstack
from .._core.calls.ufuncs import hypot as hypot
from ._creation.filling import identity as identity
from numpy import iinfo as iinfo
from ._elementwise.arithmetic import imag as imag
from numpy import index_exp as index_exp
from ._indexing.index_arrays import indices as indices
from numpy import inexact as inexact
from numpy import inf as inf
from numpy import info as info
from ._products.tensors import inner as inner
from ._rearranging.editing import insert as insert
from numpy import int16 as int16
from numpy import int32 as int32
from numpy import int64 as int64
from numpy import int8 as int8
from numpy import int_ as int_
from numpy import intc as intc
from numpy import integer as integer
from ._calculus.interpolation import interp as interp
from ._sorting.sets import intersect1d as intersect1d
from numpy import intp as intp
from .._core.calls.ufuncs import invert as invert
from ._elementwise.special_values import isclose as isclose
from ._elementwise.special_values import iscomplex as iscomplex
from ._inspection.dtypes import iscomplexobj as iscomplexobj
from numpy import isdtype as isdtype
from .._core.calls.ufuncs import isfinite as isfinite
from ._inspection.memory import isfortran as isfortran
from ._sorting.sets import isin as isin
from .._core.calls.ufuncs import isinf as isinf
from .._core.calls.ufuncs import isnan as isnan
from ._elementwise.special_values import isneginf as isneginf
from ._elementwise.special_values import isposinf as isposinf
from ._elementwise.special_values import isreal as isreal
from ._inspection.dtypes import isrealobj as isrealobj
from ._inspection.dtypes import isscalar as isscalar
from numpy import issubdtype as issubdtype
from numpy import iterable as iterable
from ._indexing.index_arrays import ix_ as ix_
from ._calculus.windows import kaiser as kaiser
from ._products.tensors import kron as kron
from .._core.calls.ufuncs import lcm as lcm
from .._core.calls.ufuncs import ldexp as ldexp
from .._core.calls.ufuncs import left_shift as left_shift
from .._core.calls.ufuncs import less as less
from .._core.calls.ufuncs import less_equal as less_equal
from ._sorting.ordering import lexsort as lexsort
from . import linalg as linalg
from ._creation.ranges import linspace as linspace
from numpy import little_endian as little_endian
from ._creation.files import load as load
from ._creation.files import loadtxt as loadtxt
from .._core.calls.ufuncs import log as log
from .._core.calls.ufuncs import log10 as log10
from .._core.calls.ufuncs import log1p as log1p
from .._core.calls.ufuncs import log2 as log2
from .._core.calls.ufuncs import logaddexp as logaddexp
from .._core.calls.ufuncs import logaddexp2 as logaddexp2
from .._core.calls.ufuncs import logical_and as logical_and
from .._core.calls.ufuncs import logical_not as logical_not
from .._core.calls.ufuncs import logical_or as logical_or
from .._core.calls.ufuncs import logical_xor as logical_xor
from ._creation.ranges import logspace as logspace
from numpy import long as long
from numpy import longdouble as longdouble
from numpy import longlong as longlong
from ._indexing.index_arrays import mask_indices as mask_indices
from ._products.matrices import matmul as matmul
from numpy import matrix as matrix
from ._shapes.moving import matrix_transpose as matrix_transpose
from ._products.tensors import matvec as matvec
from ._reductions.folding import max as max
from .._core.calls.ufuncs import maximum as maximum
from ._inspection.memory import may_share_memory as may_share_memory
from ._reductions.moments import mean as mean
from ._statistics.quantiles import median as median
from numpy import memmap as memmap
from ._creation.grids import meshgrid as meshgrid
from ._reductions.folding import min as min
from .._core.calls.ufuncs import minimum as minimum
from numpy import mintypecode as mintypecode
from .._core.calls.ufuncs import mod as mod
from .._core.calls.ufuncs import modf as modf
from ._shapes.moving import moveaxis as moveaxis
from .._core.calls.ufuncs import multiply as multiply
from numpy import nan as nan
from ._elementwise.special_values import nan_to_num as nan_to_num
from ._reductions.skipping_nan import nanargmax as nanargmax
from ._reductions.skipping_nan import nanargmin as nanargmin
from ._reductions.skipping_nan import nancumprod as nancumprod
from ._reductions.skipping_nan import nancumsum as nancumsum
from ._reductions.skipping_nan import nanmax as nanmax
from ._reductions.skipping_nan import nanmean as nanmean
from ._statistics.quantiles import nanmedian as nanmedian
from ._reductions.skipping_nan import nanmin as nanmin
from ._statistics.quantiles import nanpercentile as nanpercentile
from ._reductions.skipping_nan import nanprod as nanprod
from ._statistics.quantiles import nanquantile as nanquantile
from ._reductions.skipping_nan import nanstd as nanstd
from ._reductions.skipping_nan import nansum as nansum
from ._reductions.skipping_nan import nanvar as nanvar
from gpulinalg._methods import Array as _ndarray
from numpy import ndenumerate as ndenumerate
from ._shapes.reshaping import ndim as ndim
from numpy import ndindex as ndindex
from ._namespace import nditer as nditer
from .._core.calls.ufuncs import negative as negative
from ._namespace import nested_iters as nested_iters
from numpy import newaxis as newaxis
from .._core.calls.ufuncs import nextafter as nextafter
from ._elementwise.selecting import nonzero as nonzero
from .._core.calls.ufuncs import not_equal as not_equal
from numpy import number as number
from numpy import object_ as object_
from ._creation.filling import ones as ones
from ._creation.filling import ones_like as ones_like
from ._products.tensors import outer as outer
from ._rearranging.padding import pad as pad
from ._sorting.ordering import partition as partition
from ._statistics.quantiles import percentile as percentile
from ._shapes.reshaping import transpose as _permute_dims
from numpy import pi as pi
from ._indexing.pieces import piecewise as piecewise
from ._indexing.taking import place as place
from numpy import poly1d as poly1d
from ._polynomials import polyfit as polyfit
from . import polynomial as polynomial
from ._polynomials import polyval as polyval
from .._core.calls.ufuncs import positive as positive
from .._core.calls.ufuncs import pow as pow
from .._core.calls.ufuncs import power as power
from numpy import printoptions as printoptions
from ._reductions.folding import prod as prod
from numpy import promote_types as promote_types
from ._statistics.quantiles import ptp as ptp
from ._indexing.taking import put as put
from ._indexing.taking import put_along_axis as put_along_axis
from ._indexing.taking import putmask as putmask
from ._statistics.quantiles import quantile as quantile
from .._core.calls.ufuncs import rad2deg as rad2deg
from .._core.calls.ufuncs import radians as radians
from . import random as random
from ._shapes.reshaping import ravel as ravel
from ._indexing.index_arrays import ravel_multi_index as ravel_multi_index
from ._elementwise.arithmetic import real as real
from ._reductions.comparing import real_if_close as real_if_close
from numpy import recarray as recarray
from .._core.calls.ufuncs import reciprocal as reciprocal
from numpy import record as record
from .._core.calls.ufuncs import remainder as remainder
from ._rearranging.repeating import repeat as repeat
from ._creation.converting import require as require
from ._shapes.reshaping import reshape as reshape
from ._rearranging.repeating import resize as resize
from ._inspection.dtypes import result_type as result_type
from .._core.calls.ufuncs import right_shift as right_shift
from .._core.calls.ufuncs import rint as rint
from ._rearranging.repeating import roll as roll
from ._shapes.moving import rollaxis as rollaxis
from ._polynomials import roots as roots
from ._shapes.moving import rot90 as rot90
from ._elementwise.arithmetic import round as round
from numpy import s_ as s_
from ._creation.files import save as save
from ._creation.files import savetxt as savetxt
from ._creation.files import savez as savez
from ._creation.files import savez_compressed as savez_compressed
from numpy import sctypeDict as sctypeDict
from ._sorting.ordering import searchsorted as searchsorted
from ._indexing.taking import select as select
from numpy import set_printoptions as set_printoptions
from numpy import setbufsize as setbufsize
from ._sorting.sets import setdiff1d as setdiff1d
from numpy import seterr as seterr
from numpy import seterrcall as seterrcall
from ._sorting.sets import setxor1d as setxor1d
from ._shapes.reshaping import shape as shape
from ._inspection.memory import shares_memory as shares_memory
from numpy import short as short
from numpy import show_config as show_config
from numpy import show_runtime as show_runtime
from .._core.calls.ufuncs import sign as sign
from .._core.calls.ufuncs import signbit as signbit
from numpy import signedinteger as signedinteger
from .._core.calls.ufuncs import sin as sin
from ._elementwise.arithmetic import sinc as sinc
from numpy import single as single
from .._core.calls.ufuncs import sinh as sinh
from ._shapes.reshaping import size as size
from ._sorting.ordering import sort as sort
from ._sorting.ordering import sort_complex as sort_complex
from .._core.calls.ufuncs import spacing as spacing
from ._shapes.splitting import split as split
from .._core.calls.ufuncs import sqrt as sqrt
from .._core.calls.ufuncs import square as square
from ._shapes.moving import squeeze as squeeze
from ._shapes.joining import stack as stack
from ._reductions.moments import std as std
from numpy import str_ as str_
from .._core.calls.ufuncs import subtract as subtract
from ._reductions.folding import sum as sum
from ._shapes.moving import swapaxes as swapaxes
from ._indexing.taking import take as take
from ._indexing.taking import take_along_axis as take_along_axis
from .._core.calls.ufuncs import tan as tan
from .._core.calls.ufuncs import tanh as tanh
from ._products.tensors import tensordot as tensordot
from numpy import test as test
from ._rearranging.repeating import tile as tile
from numpy import timedelta64 as timedelta64
from ._products.tensors import trace as trace
from ._shapes.reshaping import transpose as transpose
from ._calculus.differences import trapezoid as trapezoid
from ._creation.grids import tri as tri
from ._creation.grids import tril as tril
from ._indexing.index_arrays import tril_indices as tril_indices
from ._indexing.index_arrays import tril_indices_from as tril_indices_from
from ._rearranging.editing import trim_zeros as trim_zeros
from ._creation.grids import triu as triu
from ._indexing.index_arrays import triu_indices as triu_indices
from ._indexing.index_arrays import triu_indices_from as triu_indices_from
from .._core.calls.ufuncs import true_divide as true_divide
from .._core.calls.ufuncs import trunc as trunc
from numpy import typecodes as typecodes
from numpy import typename as typename
from numpy import ubyte as ubyte
from gpulinalg._core.calls.ufunc import Ufunc as _ufunc
from numpy import uint as uint
from numpy import uint16 as uint16
from numpy import uint32 as uint32
from numpy import uint64 as uint64
from numpy import uint8 as uint8
from numpy import uintc as uintc
from numpy import uintp as uintp
from numpy import ulong as ulong
from numpy import ulonglong as ulonglong
from ._sorting.sets import union1d as union1d
from ._sorting.sets import unique as unique
from ._sorting.sets import unique_all as unique_all
from ._sorting.sets import unique_counts as unique_counts
from ._sorting.sets import unique_inverse as unique_inverse
from ._sorting.sets import unique_values as unique_values
from ._indexing.index_arrays import unravel_index as unravel_index
from numpy import unsignedinteger as unsignedinteger
from ._shapes.splitting import unstack as unstack
from ._calculus.differences import unwrap as unwrap
from numpy import ushort as ushort
from ._creation.grids import vander as vander
from ._reductions.moments import var as var
from ._products.tensors import vdot as vdot
from ._products.tensors import vecdot as vecdot
from ._products.tensors import vecmat as vecmat
from ._namespace import vectorize as vectorize
from numpy import void as void
from ._shapes.splitting import vsplit as vsplit
from ._shapes.joining import vstack as vstack
from ._elementwise.selecting import where as where
from ._creation.filling import zeros as zeros
from ._creation.filling import zeros_like as zeros_like

__array_namespace_info__ = _array_namespace_info
__version__: str
amax = _amax
amin = _amin
apply_along_axis: Callable[..., Any]
apply_over_axes: Callable[..., Any]
around = _around
bmat: Callable[..., Any]
busday_count: Callable[..., Any]
busday_offset: Callable[..., Any]
c_: Any
char: Any
concat = _concat
core: Any
ctypeslib: Any
datetime_as_string: Callable[..., Any]
dtypes: Any
emath: Any
exceptions: Any
f2py: Any
flatiter = _flatiter
fromregex: Callable[..., Any]
fromstring: Callable[..., Any]
i0: Callable[..., Any]
is_busday: Callable[..., Any]
isnat: Callable[..., Any]
lib: Any
ma: Any
mgrid: Any
min_scalar_type: Callable[..., Any]
ndarray = _ndarray
ogrid: Any
packbits: Callable[..., Any]
permute_dims = _permute_dims
poly: Callable[..., Any]
polyadd: Callable[..., Any]
polyder: Callable[..., Any]
polydiv: Callable[..., Any]
polyint: Callable[..., Any]
polymul: Callable[..., Any]
polysub: Callable[..., Any]
r_: Any
rec: Any
strings: Any
testing: Any
typing: Any
ufunc = _ufunc
unpackbits: Callable[..., Any]
__array_api_version__: str

def __getattr__(name: str) -> Any: ...
