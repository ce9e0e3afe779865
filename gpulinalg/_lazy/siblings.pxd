from .node cimport Handle, Node
from .state cimport Engine

cdef Engine _engine
