from .._ir.layout cimport Layout
from .node cimport Node, View, Write
