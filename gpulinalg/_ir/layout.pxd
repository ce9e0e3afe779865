cdef class Layout:
    cdef readonly tuple shape, strides, form
    cdef readonly object dtype, size, nbytes, low, high
    cdef readonly bint scalar, writeable, c_ordered, c_contiguous, f_contiguous, dense
    cdef Layout _like

    cpdef Layout like(self, dtype)
    cpdef bint same_elements(self, Layout other) except -1
