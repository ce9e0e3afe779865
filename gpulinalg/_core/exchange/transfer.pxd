cimport cython

from ..._ir.step cimport copying
from ..._lazy.node cimport Handle, Node, View, layout_of_operand, new_handle, node_of
from ..._lazy.record cimport operand_of
from ..._lazy.submit cimport read_element
from ..array.results cimport computed, converted, new_empty

cdef object lock


@cython.locals(node=Node)
cdef View _place_of(array)
cdef bytes _known_bytes(View place)
cdef _count_read(Node node)
