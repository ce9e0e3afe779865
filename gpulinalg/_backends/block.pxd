from .._options cimport memory_limit

cdef object _counters, counters


cdef class Block:
    cdef public object address, nbytes

    cpdef release(self)


cpdef check_limit(nbytes)
cpdef out_of_memory(nbytes, str bound)
