from .launch cimport current_context

cdef object health
