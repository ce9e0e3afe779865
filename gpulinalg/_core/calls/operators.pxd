from ..._lazy.node cimport Handle
