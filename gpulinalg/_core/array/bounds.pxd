cimport cython

from ..._lazy.node cimport Node, View, layout_of_operand, node_of
from ..._lazy.record cimport operand_of

cdef object lock


@cython.locals(node=Node)
cdef tuple _of_operand(operand)
cdef tuple _fitting(tuple bounds, dtype)
