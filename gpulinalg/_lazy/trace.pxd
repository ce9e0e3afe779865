cimport cython

from .._ir.layout cimport Layout
from .graph cimport pending_readers
from .node cimport Node, View, Write, layout_of_operand
from .state cimport Engine

cdef Engine engine
cdef Py_ssize_t LARGE_BYTES, USES_BEFORE_STORING


cdef bint _is_same(View a, View b) except -1


@cython.final
@cython.no_gc
@cython.freelist(8)
cdef class Trace:
    cdef public list entries, slots, items
    cdef public tuple wanted
    cdef public bint has_reduction, reads_shared
    cdef tuple _roots, _shared
    cdef Py_ssize_t _spared, _visit
    cdef bint _cut

    cpdef add(self, Node root, Layout target)
    cpdef bint holds(self, Node node) except -1
    cdef _note(self, kind, detail)
    @cython.locals(node=Node, number=Py_ssize_t)
    cdef bint _visit_view(self, View view) except -1
    @cython.locals(number=Py_ssize_t, is_again=bint, repeats=bint)
    cdef bint _visit_node(self, Node node) except -1
    @cython.locals(node=Node)
    cpdef tuple finish(self)
    cpdef tuple split(self)
