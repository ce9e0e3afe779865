cimport cython

from ..block cimport Block, check_limit, out_of_memory

cdef object _GRANULE, _HEADROOM, check, counters, defaultdict, driver


cdef class _DeviceBlock(Block):
    cdef list free_list

    cpdef release(self)


@cython.final
cdef class Pool:
    cdef public object flush
    cdef object _context, _return_loans, _pool, _free

    cpdef Block allocate(self, nbytes)
    cpdef reserve(self, size)
    cpdef make_room(self)
    cdef _give_all_back(self)
    cdef _release(self, above)
