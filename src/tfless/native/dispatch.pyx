"""Choosing a region's compilation by the shapes of its inputs, on every call."""

cimport cython
cimport numpy as cnp
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.string cimport memcpy

cnp.import_array()


cdef inline int rank_of(tensor) noexcept:
    return cnp.PyArray_NDIM(<cnp.ndarray>tensor) if cnp.PyArray_Check(tensor) else 0


@cython.final
cdef class Dispatcher:
    """Calls `ready[key](*tensors)`, or else `miss(key, tensors)`.

    The key holds every shape, and the contents of the `deciding` tensors that have at most `small` entries.
    """

    cdef dict ready
    cdef list deciding
    cdef Py_ssize_t small
    cdef object miss

    def __init__(self, dict ready not None, list deciding not None, Py_ssize_t small, miss):
        self.ready, self.deciding, self.small, self.miss = ready, deciding, small, miss

    def __call__(self, *tensors):
        cdef Py_ssize_t size = 0, length
        for tensor in tensors:
            size += 1 + rank_of(tensor) * sizeof(cnp.npy_intp)
        cdef bytes key = PyBytes_FromStringAndSize(NULL, size)
        cdef char* cursor = PyBytes_AS_STRING(key)
        for tensor in tensors:
            cursor[0], length = rank_of(tensor), rank_of(tensor) * sizeof(cnp.npy_intp)
            if length:
                memcpy(cursor + 1, cnp.PyArray_DIMS(<cnp.ndarray>tensor), length)
            cursor += 1 + length
        for place in self.deciding:
            tensor = tensors[place]
            if tensor.size <= self.small:
                key += <bytes?>tensor.tobytes()
        function = self.ready.get(key)
        return self.miss(key, tensors) if function is None else function(*tensors)
