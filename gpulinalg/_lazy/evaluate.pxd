cimport cython

from .._backends.block cimport Block
from .._ir.layout cimport Layout
from .graph cimport pending_readers
from .node cimport Node, Write, node_of
from .native cimport referent
from .state cimport Engine
from .trace cimport Trace

cdef Engine engine
cdef object CACHE_SIZE, backend, find


@cython.final
@cython.no_gc
@cython.freelist(8)
cdef class Output:
    cdef public Node node
    cdef public Layout layout
    cdef public object address


@cython.final
@cython.no_gc
@cython.freelist(8)
cdef class Launch:
    cdef list _arguments, _items, _progress, _results
    cdef tuple _passing
    cdef object _runner
    cdef public bint is_shared

    @cython.locals(block=Block)
    cdef _allocate(self, Node node, str why)


@cython.locals(node=Node)
cpdef list waiting_reductions()
@cython.locals(reader=Node)
cdef Node _result_of(Node node)
@cython.locals(node=Node)
cdef _add_siblings(Trace trace, list outputs)
@cython.locals(output=Output, trace=Trace, roots=list)
cpdef Launch prepare(list outputs, str why, bint with_siblings, bint cut=*, Py_ssize_t spared=*)
@cython.locals(node=Node, launch=Launch)
cpdef evaluate(list nodes, str why, bint with_siblings=*, bint cut=*)
