from ..._ir.layout cimport Layout
from ..array.results cimport bind, computed, new_result

cdef object lock


cpdef positions(n)
cpdef remembered(array, find, what)
cdef tuple _checked_range(indices, length)
cpdef in_bounds(indices, length, axis, original=*)
