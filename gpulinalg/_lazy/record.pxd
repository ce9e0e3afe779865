from .._ir.layout cimport Layout
from .._ir.step cimport Step
from .node cimport Handle, Node, View, Write
from .state cimport Engine

cdef Engine _engine
