cimport cython

from .._ir.layout cimport Layout
from .graph cimport pending_readers
from .node cimport Node, View, Write
from .state cimport Engine

cdef Engine engine
cdef Py_ssize_t LARGE_BYTES, USES_BEFORE_STORING


@cython.final
@cython.no_gc
cdef class Trace:
    cdef public list structure, sources, slots, items, wanted
    cdef public bint has_reduction
    cdef list _roots, _shared, _views
    cdef Py_ssize_t _spared, _visit
    cdef bint _cut

    cpdef add(self, Node root, Layout target)
    cpdef bint holds(self, Node node) except -1
    @cython.locals(node=Node, other=View, number=Py_ssize_t)
    cdef bint _visit_view(self, View view) except -1
    @cython.locals(number=Py_ssize_t, is_again=bint, repeats=bint)
    cdef bint _visit_node(self, Node node) except -1
    @cython.locals(node=Node)
    cpdef tuple finish(self)
