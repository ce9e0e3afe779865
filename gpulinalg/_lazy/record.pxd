cimport cython

from .._backends.block cimport Block
from .._ir.layout cimport Layout, may_overlap
from .._ir.step cimport Step, copying
from .._settings cimport is_lazy
from .gate cimport compute, flush
from .loops cimport cut_before_stencil, cut_if_too_long
from .node cimport Handle, Node, View, Write, has_elements, layout_of_array, layout_of_operand, new_handle, node_of, owner_of, still_pending
from .orphans cimport relieve
from .siblings cimport await_siblings
from .state cimport Engine

cdef Engine engine
cdef Py_ssize_t LOOP_WINDOW, SOFT_DEPTH
cdef double RECOMPUTED
cdef object COUNTING, FIRST_PRUNE, backend, lock


@cython.locals(write=Write, node=Node)
cpdef operand_at(Handle owner, Layout layout, Py_ssize_t offset)
@cython.locals(layout=Layout)
cpdef operand_of(Handle array)
cdef _operand(item)
cdef tuple _operands(tuple inputs)
@cython.locals(batch=Py_ssize_t)
cpdef Node new_node(Step step, Layout layout, tuple inputs, holder)
cpdef admit(Node node, list seen)
@cython.locals(below=Node, size=Py_ssize_t, read=Py_ssize_t)
cdef _note_shifted_read(operand, Step step, list seen)
@cython.locals(below=Node)
cpdef bint reads_shared(Node node) except -1
cdef bint _keep_shared_values(Node node) except -1
cpdef leave_pending(Node node)
@cython.locals(array=Handle)
cpdef record(type kind, Step step, Layout layout, tuple inputs)
@cython.locals(own=Layout, element=Handle)
cpdef record_element(type kind, Handle array, Layout layout, Py_ssize_t offset)
cpdef allocate(type kind, Layout layout)
@cython.locals(array=Handle)
cpdef adopt(type kind, Layout layout, Block block)
@cython.locals(node=Node)
cpdef source_of(copy)
