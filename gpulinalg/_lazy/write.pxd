cimport cython

from .._ir.layout cimport Layout, may_overlap
from .._ir.step cimport Step, copying
from .evaluate cimport Output, prepare
from .gate cimport clear_way, compute, flush, is_whole, uninterrupted
from .graph cimport results_above
from .loops cimport cut_before_reading
from .node cimport Handle, Load, Node, View, Write, has_elements, is_waiting_write, layout_of_array, owner_of, replace_contents
from .orphans cimport relieve
from .policy cimport batch_terms
from .record cimport leave_pending, new_node, reads_shared
from .state cimport Engine

cdef Engine engine
cdef Py_ssize_t HARD_WRITES, SCATTERED_USES, SOFT_WRITES
cdef object SHORT, WRITTEN, lock, ref, settings


@cython.final
@cython.no_gc
cdef class _Reads:
    cdef list loads
    cdef object _size
    cdef Py_ssize_t terms, _mark
    cdef bint needs_flush, may_wait

    @cython.locals(below=Node, view=View)
    cdef _follow(self, Node node, bint is_pointwise)


cdef bint _races(Load load, Write write, distance) except -1
@cython.locals(source=Node)
cdef list _racing_readers(_Reads reads, Write write, Node target)
@cython.locals(first=Write, other=Write, target=Node, source=Node, array=Handle)
cdef bint _fits_the_batch(Write write, Handle owner, _Reads reads) except -1
cdef bint _has_same_target(Write write, Write other) except -1
@cython.locals(source=Node, value=Node)
cdef _enqueue(Write write, Handle owner, _Reads reads)
@cython.locals(owner=Handle, layout=Layout, node=Node)
cdef Write _new_write(Handle target, Step step, dtype, tuple inputs)
cpdef write(Handle target, Step step, dtype, tuple inputs)
@cython.locals(value=Node)
cdef _submit(Write write, Handle owner)
cpdef write_together(targets, values)
@cython.locals(owner=Handle)
cpdef open_for_writing(Handle array)
cpdef scatter(Handle target, Step step, Layout layout, tuple inputs)
cpdef bint overlap(Handle a, Handle b) except -1
