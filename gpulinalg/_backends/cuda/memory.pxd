from ..block cimport Block


cdef class _DeviceBlock(Block):
    cdef list free_list

    cpdef release(self)
