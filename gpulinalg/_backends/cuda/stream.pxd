cimport cython

from .launch cimport call_of, current_context, launch

cdef Py_ssize_t MAX_LENGTH, WORDS, _MAX_QUEUED, _MAX_WAITING
cdef list _COUNTS
cdef object check, driver, limits, settings

cdef class Stream


@cython.final
cdef class Launcher:
    cdef bytes _call, _constants, _header, code
    cdef list _tail, _tail_general
    cdef object _kernels, _numbers, _pack, _pack_general, elements, own
    cdef Py_ssize_t level, words
    cdef Stream _stream

    cdef launch_own(self, list arguments, list statuses)
    cdef bytes general_call(self, function)
    cdef general_work(self)
    cdef bytes statement(self, code_address, list arguments)


@cython.final
@cython.no_gc
@cython.freelist(64)
cdef class Call:
    cdef Launcher launcher
    cdef list arguments, statuses

    cdef bint is_done(self) except -1
    cdef Py_ssize_t words(self) noexcept


@cython.final
cdef class Stream:
    cdef object _builds, _code_memory, _context, _thread
    cdef size_t _handle
    cdef list _waiting
    cdef public Py_ssize_t most_queued
    cdef dict _code_addresses
    cdef Py_ssize_t _code_used, _words

    cdef add(self, Call call, bint at_once)
    cpdef flush(self)
    cdef _advance(self, bint must_finish)
    @cython.locals(first=Call)
    cdef _launch_ready(self, bint must_finish)
    @cython.locals(call=Call, later=list)
    cdef _wait_for(self, Launcher launcher)
    @cython.locals(call=Call, count=Py_ssize_t, level=Py_ssize_t, total=Py_ssize_t)
    cdef Py_ssize_t _launch_queue(self) except -1
    @cython.locals(launcher=Launcher)
    cdef Py_ssize_t _launch_alone(self, Call call) except -1
    @cython.locals(call=Call, launcher=Launcher)
    cdef _launch_general(self, bytes how, list calls)
    cdef _upload(self, bytes code)
