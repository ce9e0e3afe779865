cimport cython

from .._settings cimport memory_limit


@cython.final
cdef class Usage:
    cdef public Py_ssize_t now, peak


cdef Usage _usage


cdef class Block:
    cdef public object address
    cdef public Py_ssize_t nbytes

    cdef hold(self, address, Py_ssize_t nbytes)
    cpdef release(self)


cpdef check_limit(nbytes)
cpdef out_of_memory(nbytes, str bound)
