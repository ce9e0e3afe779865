from .._backends.block cimport Block
from .._ir.layout cimport Layout
from .node cimport Node, Write
from .state cimport Engine
from .trace cimport Trace

cdef Engine _engine


cdef class Output:
    cdef public Node node
    cdef public Layout layout
    cdef public object address


cdef class Launch:
    cdef list _arguments, _passing, _progress, _results
    cdef object _runner

    cdef _allocate(self, Node node, str why)
