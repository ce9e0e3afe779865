cdef object _counters, counters, settings


cdef class Block:
    cdef public object address, nbytes

    cpdef release(self)


cpdef check_limit(nbytes)
cpdef out_of_memory(nbytes, str bound)
