from libc.stdint cimport int64_t


cdef class Code:
    cdef Py_ssize_t spare_words
    cdef int64_t run(self, int64_t* frame, int64_t* spare) noexcept nogil
