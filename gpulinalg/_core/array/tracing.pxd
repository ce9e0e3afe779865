cimport cython

from ..._backends.block cimport Block
from ..._ir.layout cimport Layout
from ..._lazy.graph cimport nodes_below
from ..._lazy.node cimport Handle, Node, View, new_handle, node_of, owner_of
from ..._lazy.record cimport admit, leave_pending, operand_at
from ..._lazy.siblings cimport await_siblings
from ..._lazy.state cimport Engine
from ..._lazy.submit cimport store
from ..._settings cimport is_lazy
from .results cimport array_type, new_on_block

cdef Engine engine
cdef frozenset _PLAIN
cdef object _HASHED, _NOT_LAZY, _REAL, _SEEN, lock, warned


@cython.final
cdef class _Call:
    cdef Node node
    cdef list places


@cython.final
cdef class _Template:
    cdef list _calls, _stored, _uses
    cdef Layout _layout
    cdef str _why_stored
    cdef tuple _view

    @cython.locals(array=Handle, offset=Py_ssize_t)
    cdef list _operands(self, list arrays)
    @cython.locals(view=View)
    cdef _operand(self, original, place, list made)
    @cython.locals(call=_Call, model=Node, node=Node, result=Handle, at=Py_ssize_t, batch=Py_ssize_t)
    cpdef repeat(self, list arrays)


@cython.locals(array=Handle)
cdef bint _describe(items, list key, list arrays) except -1


@cython.final
cdef class Tracer:
    cdef object _function
    cdef dict _known

    cpdef call(self, tuple args, dict kwargs)
