"""Calls a compiled loop. Its frame has a 64-bit word for each item of a list, which it may change."""

cimport cython
cimport numpy as cnp
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.stdint cimport int64_t

from tfless.native.scalar.scalars cimport box, unbox

cnp.import_array()

ctypedef int64_t (*Entry)(int64_t* frame) noexcept nogil


cdef class Code:
    """Gives a status. Each run has `spare_words` of memory to itself."""

    cdef int64_t run(self, int64_t* frame, int64_t* spare) noexcept nogil:
        return -1


cdef class Function(Code):
    """Machine code, at an address."""

    cdef Entry entry

    def __init__(self, size_t address):
        self.entry = <Entry>address

    cdef int64_t run(self, int64_t* frame, int64_t* spare) noexcept nogil:
        return self.entry(frame)


@cython.final
cdef class FrameLayout:
    """`inputs` and `outputs` give the dtype of each word that the code reads, and that it writes."""

    cdef list inputs, outputs

    def __init__(self, dict inputs, dict outputs):
        self.inputs, self.outputs = list(inputs.items()), list(outputs.items())
        for word, dtype in self.inputs + self.outputs:
            if word < 0 or dtype.kind not in "biuf" or dtype.itemsize > 8:
                raise ValueError("a word holds one number")

    def fits(self, list items):
        """Whether each input is a scalar of its dtype."""
        cdef int64_t unused
        for word, dtype in self.inputs:
            if not unbox(items[word], dtype, &unused):
                return False
        return True

    def call(self, Code code not None, list items, bint holds_gil):
        """The code's status, with the outputs put in `items`; or None if the items do not fit."""
        cdef Py_ssize_t word, size = len(items)
        cdef int64_t status
        cdef int64_t* frame = <int64_t*>PyMem_Calloc(size + code.spare_words, sizeof(int64_t))
        if frame == NULL:
            raise MemoryError
        try:
            for word, dtype in self.inputs:
                if not unbox(items[word], dtype, frame + word):
                    return None
            if holds_gil:
                status = code.run(frame, frame + size)
            else:
                with nogil:
                    status = code.run(frame, frame + size)
            for word, dtype in self.outputs:
                items[word] = box(frame + word, dtype)
            return status
        finally:
            PyMem_Free(frame)
