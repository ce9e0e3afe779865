from ..array.results cimport converted, new_empty, new_result

cdef object backend, bounded, dense, normalize_axis_tuple, reducing, result_axes, submit


cpdef count_of(array, axes)
cpdef reduce(reduction, array, dtype, axes, bint keepdims)
