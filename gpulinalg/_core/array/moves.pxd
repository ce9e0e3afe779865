from ..._ir.layout cimport Layout
from .results cimport converted, new_result

cdef object INDEX, _JOIN, _SHIFTS, policy, step_of


cpdef shifted(array, str mode, dict amounts, Layout layout)
cpdef bint can_join(count, Layout layout) except -1
cpdef joined(pieces, axis, Layout layout)
