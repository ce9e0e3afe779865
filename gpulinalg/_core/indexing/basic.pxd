cimport cython

from ..._ir.layout cimport Layout, broadcasts_to
from ..._ir.views cimport Selection, select
from ..._lazy.node cimport Handle, layout_of_array, owner_of, replace_contents
from ..._lazy.record cimport record_element
from ..array.results cimport array_type, check_writeable, computed, converted, copy_into, new_view

cdef object Array, FLOAT64, _ADVANCED, _FLOAT64, _NOT_INTEGERS, _PLAIN_NUMBERS, as_array, check_cast, deliver, is_on_host, known_bounds, masked, ours, select_where, settings, upload


cdef _basic_item(item)
cdef bint _picks_with_no_wait(Layout layout, tuple items) except -1
cdef bint _has_axes(Handle array) except -1
@cython.locals(layout=Layout, items=tuple)
cdef Selection _select(Handle array, key)
@cython.locals(selection=Selection)
cpdef get_item(array, key)
cdef _get_advanced(array, key)
@cython.locals(selection=Selection, layout=Layout)
cpdef set_item(array, key, value)
cdef _as_element(value, dtype)
cdef bint _is_integer(item) except -1
cdef _set_advanced(array, key, value)
cdef bint _set_with_no_count(found, value) except -1
cdef bint _is_same_place(Handle a, Handle b) except -1
@cython.locals(layout=Layout, source=Layout)
cpdef assign(Handle target, value)
