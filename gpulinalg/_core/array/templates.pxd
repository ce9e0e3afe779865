cimport cython

from ..._backends.block cimport Block
from ..._ir.layout cimport Layout
from ..._lazy.graph cimport nodes_below
from ..._lazy.node cimport Handle, Node, View, node_of, owner_of
from ..._lazy.record cimport operand_at, record
from ..._lazy.state cimport Engine
from .results cimport array_type, new_on_block

cdef Engine engine
cdef object Array, CACHE_SIZE, attrgetter, lock


@cython.final
@cython.no_gc
cdef class _Template:
    cdef list _calls, _uses

    @cython.locals(array=Handle)
    cdef list _operands(self, list arrays)
    @cython.locals(node=Node)
    cpdef repeat(self, list arrays)
