cimport cython

from .layout cimport Layout, broadcasts_to, plain_axes

cdef Py_ssize_t _MOST_CODED
cdef object _PLAIN, _PLAIN_BOUND, dense


@cython.final
@cython.no_gc
@cython.freelist(8)
cdef class Selection:
    cdef readonly Layout layout
    cdef readonly Py_ssize_t offset
    cdef readonly bint is_element


@cython.locals(found=Selection, ndim=Py_ssize_t, indexed=Py_ssize_t, ellipses=Py_ssize_t)
cpdef Selection select(Layout layout, tuple key)
@cython.locals(bounds=slice, view=Layout, ndim=Py_ssize_t, axis=Py_ssize_t, offset=Py_ssize_t, code=Py_ssize_t, weight=Py_ssize_t, digit=Py_ssize_t, n=Py_ssize_t, stride=Py_ssize_t, start=Py_ssize_t, step=Py_ssize_t, count=Py_ssize_t)
cdef Selection _apply(Layout layout, tuple key, Py_ssize_t skipped, list shape, list strides)
@cython.locals(place=Py_ssize_t)
cdef Py_ssize_t _bound(value, Py_ssize_t otherwise, Py_ssize_t n) except -1
cpdef Layout broadcast(Layout layout, shape)
cpdef stand_in(Layout layout)
