from ..._ir.layout cimport Layout
from ..._lazy.node cimport Handle, Node, View
