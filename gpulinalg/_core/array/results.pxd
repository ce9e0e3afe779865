cimport cython

from ..._backends.block cimport Block
from ..._ir.layout cimport Layout, result_layout
from ..._ir.step cimport Step, copying
from ..._lazy.node cimport Handle, layout_of_array, new_handle
from ..._lazy.record cimport adopt, allocate, record
from ..._lazy.submit cimport store
from ..._lazy.write cimport write

cdef list _types
cdef Py_ssize_t MAX_SCALAR_BYTES
cdef object Array, COPY, backend, index, step_of, to_argument


cpdef type array_type()
cpdef new_empty(Layout layout)
cpdef new_on_block(Layout layout, Block block)
cpdef new_result(Step step, Layout layout, tuple inputs)
@cython.locals(own=Layout, base=Handle)
cpdef new_view(Handle array, Layout layout, offset=*)
cpdef relayout(Handle array, Layout layout)
cpdef bind(op, inputs, tuple dtypes, result, str order=*)
cpdef converted(source, Layout layout)
@cython.locals(layout=Layout)
cpdef check_writeable(Handle target)
cpdef write_call(Handle target, call)
@cython.locals(layout=Layout)
cpdef copy_into(Handle target, source)
cpdef store_when_computed(Handle array)
cpdef computed(array, str why=*)
