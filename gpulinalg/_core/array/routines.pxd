from ..._ir.layout cimport Layout
from ..._lazy.node cimport layout_of_array
from .results cimport new_on_block

cdef object MEMORY, MEMORY_START, backend, counters, dense, np, submit

cdef list _views(tuple inputs, tuple addresses)
cdef _kept(result)
