cimport cython

cdef object SimpleNamespace, _MAX_NDIM
cdef Py_ssize_t _REMEMBERED_VIEWS


@cython.final
@cython.no_gc
cdef class Layout:
    cdef readonly tuple shape, strides, form
    cdef readonly object dtype
    cdef readonly Py_ssize_t size, nbytes, itemsize, low, high
    cdef readonly bint scalar, writeable, c_ordered, c_contiguous, f_contiguous, dense, has_fields
    cdef Layout _like
    cdef object _like_dtype
    cdef dict _views

    cpdef Layout like(self, dtype)
    cpdef Layout recall(self, Py_ssize_t code)
    cpdef remember(self, Py_ssize_t code, Layout view)
    cpdef Layout view(self, shape, strides)
    cpdef Layout readonly(self)
    cpdef bint same_elements(self, Layout other) except -1
    cpdef strides_over(self, shape)


cdef bint _is_packed(list inner_first, itemsize) except -1
cpdef str order_letter(order, str default, str allowed=*)
cpdef plain_axes(ndim, bint fortran)
cpdef Layout pair_layout(Layout a, Layout b, dtype)
cpdef Layout result_layout(list operands, dtype, str order=*)
cpdef bint broadcasts_to(tuple shape, tuple target) except -1
cpdef host_view(address, shape, strides, dtype, owner=*)
cpdef dense_view(address, shape, dtype)
@cython.locals(period=Py_ssize_t, low=Py_ssize_t, high=Py_ssize_t, other_low=Py_ssize_t, other_high=Py_ssize_t, start=Py_ssize_t)
cpdef bint may_overlap(Layout a, Layout b, Py_ssize_t distance) except -1
@cython.locals(low=Py_ssize_t, high=Py_ssize_t, axis=Py_ssize_t, reach=Py_ssize_t, step=Py_ssize_t)
cdef tuple _span_within(Layout layout, Py_ssize_t period)
