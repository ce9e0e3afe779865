cimport cython

from ..._lazy.node cimport Node, View, node_of
from ..._lazy.record cimport operand_of, source_of
from ..._lazy.submit cimport read_element
from ..array.results cimport computed, converted, new_empty

cdef object lock


@cython.locals(node=Node)
cdef bytes _known_bytes(array)
