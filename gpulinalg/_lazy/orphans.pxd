cimport cython

from .gate cimport compute, flush
from .graph cimport pending_readers, results_above
from .node cimport Node
from .policy cimport orphan_allowance
from .siblings cimport group_with
from .native cimport referent
from .state cimport Engine

cdef Engine engine
cdef Py_ssize_t LARGE_BYTES, MAX_RESULTS, PIN_RATIO, SPARE_BYTES, TRIVIAL_BYTES
cdef object usage


@cython.locals(result=Node)
cdef _release(Node orphan, most_bytes, bint with_writes)
cdef _take_in(Node node)
cdef _bytes_of(Node node)
cdef bint _are_too_many(nbytes, request, trivial) except -1
@cython.locals(place=Py_ssize_t)
cdef Py_ssize_t _bound(request, largest, trivial) except -1
cpdef relieve(Py_ssize_t request)
