from .._ir.layout cimport Layout
from .node cimport Node, View, Write


cdef class Trace:
    cdef public list structure, sources, slots, items, wanted
    cdef public bint has_reduction
    cdef list _roots, _shared
    cdef dict _numbers
    cdef Py_ssize_t _spared
    cdef bint _cut

    cpdef add(self, Node root, Layout target)
    cdef bint _is_repeat(self, object key, object item) except -1
    cdef bint _visit_view(self, View view) except -1
    cdef bint _visit_node(self, Node node) except -1
