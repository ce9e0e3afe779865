cimport cython

from ..._ir.layout cimport Layout, broadcasts_to, pair_layout, result_layout
from ..._ir.step cimport Step
from ..._lazy.node cimport Handle
from ..._lazy.record cimport record
from ..._lazy.write cimport write
from ..array.results cimport array_type

cdef object _FLOAT64, _GENERIC, isfinite, to_argument


@cython.final
@cython.no_gc
cdef class Shortcut:
    cdef Step step
    cdef object dtype, low, high
    cdef bint is_complex


@cython.final
cdef class Shortcuts:
    cdef dict known
    cdef list _recent

    @cython.locals(recent=list, at=Py_ssize_t)
    cdef Shortcut find(self, first, second)


cdef _argument(Shortcut shortcut, item, Py_ssize_t number)
@cython.locals(array=Handle)
cdef Layout _layout_of(item)
cdef bint _fits(Layout layout, Layout target) except -1
@cython.locals(first=Layout, second=Layout, shortcut=Shortcut, target=Layout, layout=Layout)
cpdef take_shortcut(Shortcuts shortcuts, x, y, Handle out)
@cython.locals(shortcut=Shortcut)
cdef _take_for_three(Shortcuts shortcuts, tuple args)
