cimport cython

from ..._ir.layout cimport Layout
from ..array.results cimport computed, converted, new_view

cdef object Array


cpdef bint is_array(item) except -1
cdef _as_index(item)
cdef tuple _plain_index(item, length)
@cython.locals(layout=Layout, items=tuple, axis=Py_ssize_t, last=Py_ssize_t)
cpdef locate_plain(array, key)
