from .layout cimport Layout


cdef class Step:
    cdef readonly object op
    cdef readonly tuple dtypes, scalars, axes
    cdef readonly Py_ssize_t cost
    cdef readonly bint long, is_pointwise, moves
