cimport cython

from .._ir.step cimport Step
from .gate cimport compute
from .graph cimport expands, is_worth_storing, nodes_below
from .node cimport Node, node_of
from .orphans cimport relieve
from .siblings cimport with_recent_siblings
from .native cimport referent
from .state cimport Engine

cdef Engine engine
cdef Py_ssize_t HARD_DEPTH, LOAD_COST, LOOP_WINDOW, MAX_STATE, READ_DEPTH, SOFT_DEPTH, STATE_DEPTH


cdef _measured(Node root)
cdef _measure(Node node, set done)
cdef bint _is_too_long(Node node) except -1
cpdef cut_if_too_long(Node node)
@cython.locals(node=Node)
cdef list _recent_state()
@cython.locals(node=Node)
cdef _store_state(Node first, list variables, Step origin)
cpdef cut_before_reading(Node node)
cdef list _costly_variables(Node node, dict known)
@cython.locals(first=Node)
cpdef cut_before_stencil(Node node, bint is_certain)
