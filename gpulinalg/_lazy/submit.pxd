cimport cython

from .evaluate cimport Output, prepare
from .gate cimport compute, flush, uninterrupted
from .loops cimport cut_before_reading
from .node cimport Handle, Node, layout_of_array, new_handle, owner_of
from .orphans cimport relieve
from .siblings cimport group_with, with_recent_siblings
from .native cimport referent
from .state cimport Engine
from .write cimport open_for_writing

cdef Engine engine
cdef Py_ssize_t LOOP_WINDOW
cdef object backend, counters, lock


@cython.locals(node=Node)
cdef Node _up_to_date(Handle owner)
@cython.locals(owner=Handle, node=Node)
cpdef Node store(Handle array, str why=*)
@cython.locals(node=Node)
cpdef store_all(arrays, str why)
cdef _address_of(Handle array)
@cython.locals(owner=Handle)
cpdef export(Handle array)
@cython.locals(owner=Handle, node=Node)
cpdef bytes read_element(Handle array)
