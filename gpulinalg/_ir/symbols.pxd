cimport cython

cdef object operator


@cython.final
cdef class Tape:
    cdef dict _lines

    @cython.locals(line=tuple)
    cpdef symbol(self, str text, value, tuple used=*)
    cpdef guard(self, str text, outcome, tuple used=*)


@cython.final
cdef class Symbol:
    cdef readonly Tape tape
    cdef readonly str name
    cdef readonly object value


@cython.locals(symbol=Symbol)
cdef str _name(number)
@cython.locals(symbol=Symbol)
cpdef value_of(number)
@cython.locals(symbol=Symbol)
cdef _result(str text, value, tuple numbers)
cdef _arithmetic(a, str sign, function, b)
cdef _compare(Symbol a, str sign, function, b)
cpdef if_above(a, b, then, otherwise)
