cimport cython


@cython.final
cdef class fusing:
    cdef dict _before


cpdef bint is_lazy() except -1
cpdef memory_limit()
