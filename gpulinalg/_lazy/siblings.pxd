cimport cython

from .evaluate cimport waiting_reductions
from .gate cimport compute
from .graph cimport is_worth_storing, nodes_below, pending_readers, stored_bytes
from .node cimport Handle, Node, node_of, still_pending
from .policy cimport may_wait
from .native cimport referent
from .state cimport Engine

cdef Engine engine
cdef Py_ssize_t LARGE_BYTES, LOOP_WINDOW, MAX_RESULTS, MAX_STATE


@cython.locals(first=Node, node=Node)
cpdef list group_with(list nodes, list candidates, bint only_costly)
@cython.locals(first=Node, node=Node)
cpdef list with_recent_siblings(list nodes)
@cython.locals(node=Node, below=Node)
cdef bint _joins_the_waiting(Node reduction, Node first) except -1
@cython.locals(first=Node, node=Node)
cpdef await_siblings(Node reduction)
