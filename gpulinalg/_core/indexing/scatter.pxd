from ..array.results cimport bind, computed, converted, copy_into, new_empty, new_result


cpdef scatter(target, offsets, values, mask=*, combine=*)
