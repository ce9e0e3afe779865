from .node cimport Node
from .state cimport Engine

cdef Engine _engine
