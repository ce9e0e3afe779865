cimport cython

from .._ir.layout cimport Layout, may_overlap
from .node cimport Node, View, is_waiting_write, node_of
from .state cimport Engine

cdef Engine engine
cdef Py_ssize_t COSTLY, LOAD_COST
cdef object RECOMPUTED


@cython.locals(node=Node, below=Node, visit=Py_ssize_t)
cpdef list nodes_below(Node root)
@cython.locals(node=Node)
cpdef stored_bytes(list nodes)
@cython.locals(node=Node)
cpdef bint expands(Node root, list nodes) except -1
@cython.locals(node=Node, below=Node, cost=Py_ssize_t)
cpdef bint is_worth_storing(Node root, list nodes) except -1
@cython.locals(last=Node, reader=Node)
cpdef list pending_readers(Node node)
@cython.locals(view=View)
cpdef bint reads_bytes(Node reader, Node node, Layout layout, offset) except -1
@cython.locals(node=Node, reader=Node, visit=Py_ssize_t)
cpdef list results_above(list readers, most_bytes, bint with_writes)
