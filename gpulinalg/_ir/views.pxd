cimport cython

from .layout cimport Layout, plain_axes

cdef object _PLAIN, _PLAIN_BOUND, broadcasts_to, dense


@cython.final
@cython.no_gc
cdef class Selection:
    cdef readonly Layout layout
    cdef readonly object offset
    cdef readonly bint is_element


@cython.locals(ndim=Py_ssize_t, indexed=Py_ssize_t, ellipses=Py_ssize_t, axis=Py_ssize_t, offset=Py_ssize_t, n=Py_ssize_t, stride=Py_ssize_t, start=Py_ssize_t, stop=Py_ssize_t, step=Py_ssize_t, count=Py_ssize_t, place=Py_ssize_t)
cpdef Selection select(Layout layout, tuple key)
@cython.locals(place=Py_ssize_t)
cdef Py_ssize_t _bound(value, Py_ssize_t otherwise, Py_ssize_t n) except -1
cpdef Layout broadcast(Layout layout, shape)
cpdef stand_in(Layout layout)
