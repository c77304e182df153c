cimport cython
cimport numpy as cnp
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcpy


@cython.final
cdef class Integers:
    cdef int64_t* items
    cdef Py_ssize_t count, capacity

    cdef int grow(self) except -1
    cdef cnp.ndarray array(self)

    cdef inline int add(self, int64_t item) except -1:
        if self.count == self.capacity:
            self.grow()
        self.items[self.count] = item
        self.count += 1
        return 0


@cython.final
cdef class Text:
    cdef uint8_t* start
    cdef Py_ssize_t size, capacity

    cdef int grow(self, Py_ssize_t more) except -1
    cdef bytes take(self)

    cdef inline int add(self, const uint8_t* start, const uint8_t* end) except -1:
        if self.size + (end - start) > self.capacity:
            self.grow(end - start)
        memcpy(self.start + self.size, start, end - start)
        self.size += end - start
        return 0


@cython.final
cdef class Tokens:
    cdef list values
    cdef Integers starts, ends, splits

    cdef int add(self, bytes value, int64_t start, int64_t end) except -1
    cdef int keep_first(self, Py_ssize_t count) except -1
    cdef int end_row(self) except -1
    cdef tuple tensors(self)
