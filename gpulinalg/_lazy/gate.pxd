cimport cython

from .._backends.block cimport Block
from .._ir.step cimport copying
from .evaluate cimport Launch, Output, evaluate, prepare
from .graph cimport pending_readers, reads_bytes, results_above
from .node cimport Handle, Node, View, Write, is_waiting_write, replace_contents
from .native cimport referent
from .state cimport Engine

cdef Engine engine
cdef Py_ssize_t PIN_RATIO
cdef object backend


cpdef bint is_whole(Node node, Write write) except -1
@cython.locals(node=Node, reader=Node, write=Write)
cpdef bint clear_way(Handle owner, tuple writes, bint may_move) except -1
cpdef uninterrupted(action, tuple arguments)
@cython.locals(write=Write, owner=Handle)
cpdef flush()
@cython.locals(node=Node)
cpdef compute(list nodes, str why, bint cut=*)
