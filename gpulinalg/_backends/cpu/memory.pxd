from ..block cimport Block, check_limit, out_of_memory

cdef object _SMALL, np
cdef list _free


cdef class HostBlock(Block):
    cdef object memory
    cdef list free_list

    cpdef release(self)


cpdef Block allocate(nbytes)
