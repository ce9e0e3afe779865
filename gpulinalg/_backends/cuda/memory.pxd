cimport cython

from ..block cimport Block, check_limit, out_of_memory

cdef Py_ssize_t _GRANULE, _SMALL
cdef object _HEADROOM, check, defaultdict, driver


cdef class _DeviceBlock(Block):
    cdef list free_list

    cpdef release(self)


@cython.final
cdef class Pool:
    cdef public object flush
    cdef object _context, _return_loans, _pool, _free

    @cython.locals(size=Py_ssize_t, free_list=list)
    cpdef Block allocate(self, Py_ssize_t nbytes)
    cpdef reserve(self, size)
    cpdef make_room(self)
    cdef _give_all_back(self)
    cdef _release(self, above)
