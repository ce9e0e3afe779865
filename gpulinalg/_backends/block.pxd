cdef object _counters


cdef class Block:
    cdef public object address, nbytes

    cpdef release(self)
