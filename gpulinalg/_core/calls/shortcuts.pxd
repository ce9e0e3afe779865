cimport cython

from ..._ir.layout cimport Layout, pair_layout, result_layout
from ..._ir.step cimport Step
from ..._lazy.node cimport Handle
from ..._lazy.record cimport record
from ..._lazy.write cimport write
from ..array.results cimport array_type

cdef object _FLOAT64, _GENERIC, broadcasts_to, isfinite, to_argument


@cython.final
@cython.no_gc
cdef class Shortcut:
    cdef Step step
    cdef object dtype, low, high
    cdef bint is_complex


cdef _argument(Shortcut shortcut, item, number)
@cython.locals(array=Handle)
cdef Layout _layout_of(item)
cdef bint _fits(Layout layout, Layout target) except -1
@cython.locals(first=Layout, second=Layout, shortcut=Shortcut, target=Layout, layout=Layout)
cpdef take_shortcut(dict shortcuts, x, y, Handle out)
@cython.locals(shortcut=Shortcut)
cdef _take_for_three(dict shortcuts, tuple args)
