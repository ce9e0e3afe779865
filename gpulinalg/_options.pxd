cdef set _ever_set


cpdef bint is_lazy() except -1
cpdef memory_limit()
