# cython: boundscheck=False, wraparound=False
"""The buckets of TensorFlow's dense table."""

cimport cython
cimport numpy as cnp
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_GET_SIZE
from cpython.object cimport PyObject
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from tfless.native.table_keys cimport check_bytes, murmur, plain_keys, same_bytes

cnp.import_array()


cdef cnp.ndarray one_for_each(cnp.ndarray rows):
    return cnp.PyArray_EMPTY(1, cnp.PyArray_DIMS(rows), cnp.NPY_INT64, 0)


@cython.final
cdef class Buckets:
    """The keys of a dense table, each where TensorFlow would put it, since exports show the layout.

    `keys` has a row for each bucket. `reserved` has two rows: the empty key and the deleted key.
    """

    cdef readonly cnp.ndarray keys
    cdef cnp.ndarray reserved
    cdef bint strings
    cdef Py_ssize_t width, mask
    cdef readonly Py_ssize_t live, removed

    def __init__(self, keys, reserved):
        self.strings = reserved.dtype == object
        self.width = reserved.shape[1]
        self.reserved = self.rows(reserved)
        self.keys = self.rows(keys).copy()
        self.mask = len(keys) - 1
        if len(reserved) != 2 or self.mask < 0 or len(keys) & self.mask:
            raise ValueError("the number of buckets must be a power of two")
        cdef Py_ssize_t at
        for at in range(self.mask + 1):
            if not self.same(self.keys, at, self.reserved, 0):
                if self.same(self.keys, at, self.reserved, 1):
                    self.removed += 1
                else:
                    self.live += 1

    cdef cnp.ndarray rows(self, keys):
        cdef cnp.ndarray array = plain_keys(keys, self.strings)
        cdef Py_ssize_t i
        if array.ndim != 2 or array.shape[1] != self.width:
            raise ValueError(f"keys must be rows of {self.width}")
        if self.strings:
            for i in range(cnp.PyArray_SIZE(array)):
                check_bytes((<PyObject**>cnp.PyArray_DATA(array))[i])
        return array

    cdef bint same(self, cnp.ndarray a, Py_ssize_t row_a, cnp.ndarray b, Py_ssize_t row_b) noexcept:
        cdef void* left = cnp.PyArray_GETPTR1(a, row_a)
        cdef void* right = cnp.PyArray_GETPTR1(b, row_b)
        cdef Py_ssize_t i
        for i in range(self.width):
            if self.strings:
                if not same_bytes((<PyObject**>left)[i], (<PyObject**>right)[i]):
                    return False
            elif (<int64_t*>left)[i] != (<int64_t*>right)[i]:
                return False
        return True

    cdef uint64_t hash(self, cnp.ndarray keys, Py_ssize_t row) noexcept:
        cdef void* items = cnp.PyArray_GETPTR1(keys, row)
        cdef uint64_t part = 0, combined = 0
        cdef Py_ssize_t i
        for i in range(self.width):
            if self.strings:
                text = <object>(<PyObject**>items)[i]
                part = murmur(<const uint8_t*>PyBytes_AS_STRING(text), PyBytes_GET_SIZE(text))
            else:
                part = (<uint64_t*>items)[i]
            combined ^= part + 0x9E3779B97F4A7800ULL + (combined << 10) + (combined >> 4)
        return part if self.width == 1 else combined

    cdef Py_ssize_t locate(self, cnp.ndarray keys, Py_ssize_t row, Py_ssize_t* free) noexcept:
        """The key's bucket, or -1. `free` gets the first bucket on the way that could take it, or -1."""
        cdef Py_ssize_t probe, at = self.hash(keys, row) & self.mask
        free[0] = -1
        for probe in range(1, self.mask + 2):
            if self.same(self.keys, at, keys, row):
                return at
            if self.same(self.keys, at, self.reserved, 0):
                if free[0] < 0:
                    free[0] = at
                break
            if free[0] < 0 and self.same(self.keys, at, self.reserved, 1):
                free[0] = at
            at = (at + probe) & self.mask
        return -1

    cdef int write(self, Py_ssize_t at, cnp.ndarray keys, Py_ssize_t row) except -1:
        if self.strings:
            self.keys[at] = keys[row]
        else:
            memcpy(cnp.PyArray_GETPTR1(self.keys, at), cnp.PyArray_GETPTR1(keys, row), 8 * self.width)
        return 0

    def count_before_reserved(self, keys):
        """How many keys come before the first that is reserved. The other methods take only those."""
        cdef cnp.ndarray array = self.rows(keys)
        cdef Py_ssize_t row
        for row in range(array.shape[0]):
            if self.same(array, row, self.reserved, 0) or self.same(array, row, self.reserved, 1):
                return row
        return array.shape[0]

    def find(self, keys):
        """The bucket of each key, or -1."""
        cdef cnp.ndarray array = self.rows(keys)
        cdef Py_ssize_t row, free
        cdef cnp.ndarray found = one_for_each(array)
        cdef int64_t* out = <int64_t*>cnp.PyArray_DATA(found)
        for row in range(array.shape[0]):
            out[row] = self.locate(array, row, &free)
        return found

    def insert(self, keys):
        """The bucket of each key, which is added if it is new."""
        cdef cnp.ndarray array = self.rows(keys)
        cdef Py_ssize_t row, free
        cdef cnp.ndarray found = one_for_each(array)
        cdef int64_t* out = <int64_t*>cnp.PyArray_DATA(found)
        for row in range(array.shape[0]):
            out[row] = self.locate(array, row, &free)
            if out[row] < 0:
                if free < 0:
                    raise ValueError("no bucket is free")
                self.removed -= not self.same(self.keys, free, self.reserved, 0)
                self.live += 1
                self.write(free, array, row)
                out[row] = free
        return found

    def remove(self, keys):
        cdef cnp.ndarray array = self.rows(keys)
        cdef Py_ssize_t row, at, free
        for row in range(array.shape[0]):
            at = self.locate(array, row, &free)
            if at >= 0:
                self.write(at, self.reserved, 1)
                self.live -= 1
                self.removed += 1
