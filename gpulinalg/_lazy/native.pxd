cdef extern from *:
    """
    #define gl_weak(x) PyWeakref_NewRef(x, NULL)
    static inline PyObject *gl_new_instance(PyObject *base, PyObject *kind) {
      PyObject *arguments = PyTuple_New(0);
      PyObject *made = ((PyTypeObject *)base)->tp_new((PyTypeObject *)kind, arguments, NULL);
      Py_DECREF(arguments);
      return made;
    }
    #if PY_VERSION_HEX >= 0x030D0000
    static inline PyObject *gl_referent(PyObject *reference) {
      PyObject *found;
      return PyWeakref_GetRef(reference, &found) ? found : Py_NewRef(Py_None);
    }
    #else
    #define gl_referent(reference) Py_XNewRef(PyWeakref_GetObject(reference))
    #endif
    """
    object new_ref "gl_weak" (object x)
    object follow_ref "gl_referent" (object reference)
    object call_new "gl_new_instance" (object base, object kind)


cpdef weak(x)
cpdef referent(reference)
cpdef new_instance(base, kind)
