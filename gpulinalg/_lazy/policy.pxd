from .._ir.layout cimport Layout
from .._ir.step cimport Step

cdef object _MIN_FUSED_ROWS


cpdef bint may_wait(Step step, Layout operand, Layout result, input_bytes) except -1
cpdef orphan_allowance(other_bytes, request, trivial)
cpdef Py_ssize_t batch_terms(Py_ssize_t ndim) except -1
