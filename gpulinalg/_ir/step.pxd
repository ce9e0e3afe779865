cimport cython

from .layout cimport Layout

cdef object COPY, INDEX, dense, result_axes
cdef dict _copies


@cython.final
@cython.no_gc
cdef class Step:
    cdef readonly object op
    cdef readonly tuple dtypes, scalars, axes
    cdef readonly Py_ssize_t cost
    cdef readonly bint long, is_pointwise, moves


cpdef Step copying(dtype)
