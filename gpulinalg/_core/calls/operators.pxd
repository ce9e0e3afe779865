from ..._lazy.node cimport Handle
from .shortcuts cimport take_shortcut

cdef object Array, Container, NO_INPUT, UFUNCS, Unaligned, _DECLINED, is_foreign


cdef bint _is_scalar(Handle array) except -1
cdef bint _has_fields(Handle array) except -1
cdef bint _repeats(twin, array, other) except -1
cdef bint _is_sparse(other) except -1
cpdef bint is_host_matrix(other) except -1
cpdef bint defers_to(other) except -1
cpdef tuple family(twin)
