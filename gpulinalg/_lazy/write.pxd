cimport cython

from .._ir.layout cimport Layout, may_overlap
from .._ir.step cimport Step, copying
from .._settings cimport is_lazy
from .evaluate cimport Output, prepare
from .gate cimport clear_way, compute, flush, is_whole, uninterrupted
from .graph cimport results_above
from .loops cimport cut_before_reading
from .node cimport Handle, Load, Node, View, Write, has_elements, is_waiting_write, layout_of_array, owner_of, replace_contents
from .orphans cimport relieve
from .policy cimport batch_terms
from .record cimport leave_pending, new_node, reads_shared
from .native cimport referent, weak
from .state cimport Engine

cdef Engine engine
cdef Py_ssize_t HARD_WRITES, SCATTERED_USES, SOFT_WRITES
cdef double SHORT
cdef object WRITTEN, lock


@cython.final
@cython.no_gc
@cython.freelist(4)
cdef class _Reads:
    cdef list loads
    cdef Py_ssize_t _size, terms, _mark
    cdef bint needs_flush, may_wait

    @cython.locals(below=Node, view=View, layout=Layout, offset=Py_ssize_t, keeps_index=bint)
    cdef _follow(self, Node node, bint is_pointwise)


cdef bint _races(Load load, Write write, Py_ssize_t distance) except -1
@cython.locals(source=Node, load=Load)
cdef list _racing_readers(_Reads reads, Write write, Node target)
@cython.locals(first=Write, other=Write, target=Node)
cdef bint _has_room(Write write, Handle owner) except -1
@cython.locals(load=Load, other=Write, array=Handle)
cdef bint _fits_the_batch(Write write, _Reads reads) except -1
cdef bint _has_same_target(Write write, Write other) except -1
@cython.locals(source=Node, value=Node, load=Load, kept=tuple)
cdef _enqueue(Write write, Handle owner, _Reads reads)
@cython.locals(owner=Handle, layout=Layout, node=Node)
cdef Write _new_write(Handle target, Step step, dtype, tuple inputs)
cpdef write(Handle target, Step step, dtype, tuple inputs)
@cython.locals(value=Node, reads=_Reads, racing=list)
cdef _submit(Write write, Handle owner)
cpdef write_together(targets, values)
@cython.locals(owner=Handle)
cpdef open_for_writing(Handle array)
cpdef scatter(Handle target, Step step, Layout layout, tuple inputs)
cpdef bint overlap(Handle a, Handle b) except -1
