from .._ir.layout cimport Layout
from .._ir.step cimport Step
from .node cimport Handle, Load, Node, View, Write
from .state cimport Engine

cdef Engine _engine


cdef class _Reads:
    cdef list loads, sources, readers
    cdef dict _seen
    cdef object _size
    cdef Py_ssize_t terms
    cdef bint needs_flush, may_wait

    cdef _visit(self, Node node, bint is_pointwise)
