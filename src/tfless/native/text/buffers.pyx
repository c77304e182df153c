"""Outputs whose size is not known beforehand, for other native modules to fill."""

cimport cython
cimport numpy as cnp
from cpython.mem cimport PyMem_Free, PyMem_Realloc
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcpy

from tfless.native.text.string_arrays cimport bytes_of, int64s, new_vector, set_string

cnp.import_array()


cdef void* resized(void* memory, Py_ssize_t size) except NULL:
    memory = PyMem_Realloc(memory, size)
    if memory == NULL:
        raise MemoryError
    return memory


@cython.final
cdef class Integers:
    def __cinit__(self):
        self.grow()

    def __dealloc__(self):
        PyMem_Free(self.items)

    cdef int grow(self) except -1:
        cdef Py_ssize_t capacity = 2 * self.capacity + 64
        self.items = <int64_t*>resized(self.items, capacity * sizeof(int64_t))
        self.capacity = capacity
        return 0

    cdef cnp.ndarray array(self):
        cdef cnp.ndarray result = new_vector(self.count, cnp.NPY_INT64)
        memcpy(int64s(result), self.items, self.count * sizeof(int64_t))
        return result


@cython.final
cdef class Text:
    def __cinit__(self):
        self.grow(256)

    def __dealloc__(self):
        PyMem_Free(self.start)

    cdef int grow(self, Py_ssize_t more) except -1:
        cdef Py_ssize_t capacity = 2 * self.capacity + more
        self.start = <uint8_t*>resized(self.start, capacity)
        self.capacity = capacity
        return 0

    cdef bytes take(self):
        """The bytes so far, after which it is empty again."""
        cdef bytes result = bytes_of(self.start, self.start + self.size)
        self.size = 0
        return result


@cython.final
cdef class Tokens:
    """A ragged tensor of strings, each with its offsets in the string that it came from."""

    def __cinit__(self):
        self.values = []
        self.starts, self.ends, self.splits = Integers(), Integers(), Integers()
        self.splits.add(0)

    cdef int add(self, bytes value, int64_t start, int64_t end) except -1:
        self.values.append(value)
        self.starts.add(start)
        return self.ends.add(end)

    cdef int keep_first(self, Py_ssize_t count) except -1:
        del self.values[count:]
        self.starts.count = self.ends.count = len(self.values)
        return 0

    cdef int end_row(self) except -1:
        return self.splits.add(len(self.values))

    cdef tuple tensors(self):
        """The values, row splits, starts and ends."""
        cdef cnp.ndarray values = new_vector(len(self.values), cnp.NPY_OBJECT)
        cdef Py_ssize_t i
        for i in range(len(self.values)):
            set_string(values, i, self.values[i])
        return values, self.splits.array(), self.starts.array(), self.ends.array()
