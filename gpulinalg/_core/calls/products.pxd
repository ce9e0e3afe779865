cimport cython

from ..._ir.layout cimport Layout, pair_layout
from ..._ir.step cimport copying
from ..._ir.views cimport select
from ..._lazy.node cimport Handle, Node, layout_of_array
from ..._lazy.record cimport new_node, reads_shared, record
from ..._lazy.submit cimport store
from ..array.results cimport array_type, new_view

cdef object FLOAT16, FLOAT32, SHORT, SUM, _COLUMNS, _MULTIPLY, _ROWS, _SMALL_WORK, _TINY_WORK, backend, lock, reducing, step_of


cpdef bint is_better_fused(Layout a, Layout b, Layout out) except -1
@cython.locals(left=Layout, right=Layout, spread=Layout, node=Node)
cpdef fused_product(Handle a, Handle b, Layout layout)
