cimport cython

from ..._lazy.node cimport Handle, View, new_handle, take_over
from ..._lazy.record cimport operand_of, source_of
from ..._lazy.state cimport Engine
from ..array.results cimport array_type, converted, relayout

cdef Engine engine
cdef object _NUMBERS, lock, ref


@cython.final
cdef class Masked:
    cdef public object values, mask, dtype, compact
    cdef public list count
    cdef public Py_ssize_t axis, ndim
    cdef public bint is_ufunc_result


cdef _copy(array)
cpdef frozen(mask)
cdef _unsized(Masked masked)
cdef _track(array)
@cython.locals(handle=Handle)
cpdef Masked masked_part(array)
@cython.locals(first=Masked, part=Masked)
cpdef Masked common_mask(args)
@cython.locals(result=Masked)
cpdef on_all_values(Masked masked, function, args)
cpdef list all_values(args)
