cdef object _API_VERSION, _CALL, _PROTOTYPE, check, check_alive, counters, driver

cdef extern from *:
    """
    static inline int launch_kernel(PyObject *call, PyObject *arguments, PyObject *statuses) {
      typedef unsigned u;
      struct {
        int (*launch)(void *, u, u, u, u, u, u, u, void *, void **, void **);
        void *function;
        u n[7];
      } c;
      size_t size = PyBytes_GET_SIZE(arguments);
      void *extra[] = {(void *)1, PyBytes_AS_STRING(arguments), (void *)2, &size, 0};
      int status;
      memcpy(&c, PyBytes_AS_STRING(call), PyBytes_GET_SIZE(call));
      Py_BEGIN_ALLOW_THREADS
      status = c.launch(c.function, c.n[0], c.n[1], c.n[2], c.n[3], c.n[4], c.n[5], c.n[6], 0, 0, extra);
      Py_END_ALLOW_THREADS
      PyObject *number = PyLong_FromLong(status);
      status = number ? PyList_Append(statuses, number) : -1;
      Py_XDECREF(number);
      return status;
    }
    static inline size_t ask_driver(size_t entry) {
      size_t found = 0;
      ((int (*)(size_t *))entry)(&found);
      return found;
    }
    """
    size_t ask_driver(size_t entry)
    int launch_kernel(bytes call, bytes arguments, list statuses) except -1


cpdef bytes call_of(function, grid, block, shared)
cpdef size_t current_context() except? 1
cpdef launch(bytes call, bytes arguments, list statuses)
