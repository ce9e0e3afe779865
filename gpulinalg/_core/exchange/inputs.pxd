from ..array.results cimport converted

cdef object Array, _HOLDERS, adopt, device_dtype, is_foreign, np, upload


cpdef bint is_masked_array(item) except -1
cpdef bint holds_arrays(items) except -1
cpdef as_array(a, dtype=*)
cpdef ours(a)
cpdef as_operand(a)
