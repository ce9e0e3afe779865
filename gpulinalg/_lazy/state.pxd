cimport cython


@cython.final
cdef class Engine:
    cdef public list recorded, writes, reductions, lost, orphans, unsized
    cdef public dict launchers, plans, to_store
    cdef public Py_ssize_t prune_at, batch, batch_terms, group, orphan_bytes, unsummed_bytes, moved_bytes, visit
    cdef public object batch_origin
    cdef public bint is_tracing, is_peeking

    cpdef refuse_if_tracing(self)
    cpdef Py_ssize_t new_visit(self) except -1
