cimport cython

from .._ir.layout cimport Layout, may_overlap
from .node cimport Node, View, is_waiting_write, node_of
from .native cimport referent
from .state cimport Engine

cdef Engine engine
cdef Py_ssize_t COSTLY, LOAD_COST
cdef double RECOMPUTED


@cython.locals(node=Node, below=Node, visit=Py_ssize_t)
cpdef list nodes_below(Node root)
@cython.locals(node=Node, total=Py_ssize_t)
cpdef stored_bytes(list nodes)
@cython.locals(node=Node, inputs=double)
cpdef bint expands(Node root, list nodes) except -1
@cython.locals(node=Node, below=Node, cost=Py_ssize_t)
cpdef bint is_worth_storing(Node root, list nodes) except -1
@cython.locals(node=Node, nodes=list)
cpdef bint is_cheap(Node root) except -1
cdef _reference_to(Node node)
@cython.locals(last=Node, reader=Node, found=list)
cpdef list pending_readers(Node node)
@cython.locals(view=View)
cpdef bint reads_bytes(Node reader, Node node, Layout layout, Py_ssize_t offset) except -1
@cython.locals(node=Node, reader=Node, visit=Py_ssize_t, queue=list)
cpdef list results_above(list readers, Py_ssize_t most_bytes, bint with_writes)
