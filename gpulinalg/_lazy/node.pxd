cimport cython

from .._backends.block cimport Block
from .._ir.layout cimport Layout
from .._ir.step cimport Step
from .native cimport new_instance, referent, weak
from .state cimport Engine

cdef Engine engine
cdef Py_ssize_t MAX_FACTS, WATCHED_BYTES
cdef object ref
cdef list _NO_READERS


@cython.final
@cython.no_gc
@cython.freelist(64)
cdef class Node:
    cdef object __weakref__
    cdef public Layout layout
    cdef public Step step, origin
    cdef public Block block
    cdef public tuple operands
    cdef public list readers, loads
    cdef public dict facts
    cdef public object reference, owner, address, why
    cdef public double shifted
    cdef public Py_ssize_t prune_at, uses, group, loads_batch, batch, depth, visit, number, viewed
    cdef public bint shared, loops

    cpdef continue_chain(self, Node below)
    cpdef add_reader(self, Node reader)
    cpdef holder(self)
    cpdef learn(self, key, fact)
    cpdef store(self, Block block, str why)
    cdef _watch(self)


@cython.final
@cython.no_gc
@cython.freelist(64)
cdef class View:
    cdef public Node node
    cdef public Layout layout
    cdef public Py_ssize_t offset


@cython.final
@cython.no_gc
@cython.freelist(64)
cdef class Load:
    cdef public Node source, reader
    cdef public Layout layout
    cdef public Py_ssize_t offset
    cdef public bint is_pointwise


@cython.final
@cython.no_gc
@cython.freelist(64)
cdef class Write:
    cdef object __weakref__
    cdef public Node value
    cdef public Layout layout
    cdef public object owner
    cdef public Py_ssize_t offset


cdef class Handle:
    cdef object __weakref__
    cdef public Layout _known
    cdef public Handle _base
    cdef public Node _node
    cdef public tuple _writes
    cdef public object _unsized
    cdef public Py_ssize_t _offset


cpdef Layout layout_of_array(Handle array)
cpdef Handle owner_of(Handle array)
@cython.locals(array=Handle)
cpdef new_handle(type kind, Layout layout, Handle base, Py_ssize_t offset)
@cython.locals(view=View)
cpdef Node node_of(operand)
@cython.locals(node=Node, view=View)
cpdef Layout layout_of_operand(operand)
cpdef bint has_elements(Write write, Layout layout) except -1
@cython.locals(write=Write, owner=Handle)
cpdef bint is_waiting_write(holder) except -1
@cython.locals(node=Node)
cpdef list still_pending(list references)
cpdef take_over(Handle array, Handle other)
cdef _hold(Handle owner, Node node)
@cython.locals(old=Node)
cpdef replace_contents(Handle owner, Node node)
