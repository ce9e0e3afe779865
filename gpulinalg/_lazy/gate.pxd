from .._backends.block cimport Block
from .evaluate cimport Launch, Output
from .node cimport Handle, Node, View, Write
from .state cimport Engine

cdef Engine _engine
