from libc.stdint cimport uint64_t

cdef extern from *:
    """
    static int fill(PyObject *counters, uint64_t subcounter, uint64_t key, PyObject *halves) {
      Py_buffer in, out;
      if (PyObject_GetBuffer(counters, &in, PyBUF_SIMPLE)) return -1;
      if (PyObject_GetBuffer(halves, &out, PyBUF_WRITABLE)) return PyBuffer_Release(&in), -1;
      Py_BEGIN_ALLOW_THREADS
      for (Py_ssize_t at = 0, n = in.len / 8; at < n; ++at) {
        const uint64_t counter = ((uint64_t *)in.buf)[at];
        uint32_t a = counter, b = counter >> 32, c = subcounter, d = subcounter >> 32;
        uint32_t key0 = key, key1 = key >> 32;
        #pragma GCC unroll 10
        for (int round = 0; round < 10; ++round, key0 += 0x9E3779B9, key1 += 0xBB67AE85) {
          const uint64_t x = (uint64_t)a * 0xD2511F53, y = (uint64_t)c * 0xCD9E8D57;
          a = b ^ (y >> 32) ^ key0, b = y, c = d ^ (x >> 32) ^ key1, d = x;
        }
        ((uint64_t *)out.buf)[at] = a | (uint64_t)b << 32;
        ((uint64_t *)out.buf)[n + at] = c | (uint64_t)d << 32;
      }
      Py_END_ALLOW_THREADS
      PyBuffer_Release(&in), PyBuffer_Release(&out);
      return 0;
    }
    """
    int fill(object counters, uint64_t subcounter, uint64_t key, object halves) except -1
