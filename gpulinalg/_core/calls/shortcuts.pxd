from ..._ir.layout cimport Layout
from ..._ir.step cimport Step
from ..._lazy.node cimport Handle


cdef class Shortcut:
    cdef Step step
    cdef object dtype, low, high
