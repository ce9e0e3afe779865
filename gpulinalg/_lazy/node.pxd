from .._backends.block cimport Block
from .._ir.layout cimport Layout
from .._ir.step cimport Step
from .state cimport Engine

cdef Engine _engine


cdef class Node:
    cdef object __weakref__
    cdef public Layout layout
    cdef public Step step, origin
    cdef public Block block
    cdef public tuple operands
    cdef public list readers, loads
    cdef public dict facts
    cdef public object owner, address, why, shifted
    cdef public Py_ssize_t prune_at, uses, group, loads_batch, batch, depth
    cdef public bint shared, loops

    cpdef continue_chain(self, Node below)
    cpdef add_reader(self, Node reader)
    cpdef holder(self)
    cpdef store(self, Block block, str why)


cdef class View:
    cdef public Node node
    cdef public Layout layout
    cdef public object offset


cdef class Load:
    cdef public Layout layout
    cdef public object offset
    cdef public bint is_pointwise


cdef class Write:
    cdef object __weakref__
    cdef public Node value
    cdef public Layout layout
    cdef public object owner, offset


cdef class Handle:
    cdef object __weakref__
    cdef public Layout _known
    cdef public Handle _base
    cdef public Node _node
    cdef public tuple _writes
    cdef public object _unsized, _offset
