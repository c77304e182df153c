# cython: boundscheck=False, wraparound=False
"""The buckets of TensorFlow's dense table."""

cimport cython
cimport numpy as cnp
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_GET_SIZE
from cpython.object cimport PyObject
from cpython.ref cimport Py_XDECREF, Py_XINCREF
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from tfless.native.tables.table_keys cimport check_bytes, murmur, plain_keys, same_bytes

from tfless.errors import InvalidArgumentError

cnp.import_array()


cdef void copy_row(cnp.ndarray matrix, Py_ssize_t row, cnp.ndarray source, Py_ssize_t source_row) noexcept:
    """Both are contiguous and of one dtype. The source is read as rows of the matrix's width."""
    cdef Py_ssize_t i, width = matrix.shape[1], size = width * cnp.PyArray_ITEMSIZE(matrix)
    cdef PyObject** new = <PyObject**>(source.data + source_row * size)
    cdef PyObject** old = <PyObject**>(matrix.data + row * size)
    cdef PyObject* replaced
    if cnp.PyArray_TYPE(matrix) != cnp.NPY_OBJECT:
        memcpy(<void*>old, <void*>new, size)
        return
    for i in range(width):
        Py_XINCREF(new[i])
        replaced, old[i] = old[i], new[i]
        Py_XDECREF(replaced)


@cython.final
cdef class Buckets:
    """The pairs of a dense table, each where TensorFlow would put it, since exports show the layout.

    `keys` and `values` have a row for each bucket. `reserved` has two: the empty key and the deleted key.
    """

    cdef readonly cnp.ndarray keys, values
    cdef cnp.ndarray reserved
    cdef bint strings
    cdef Py_ssize_t width, mask
    cdef readonly Py_ssize_t live, removed

    def __init__(self, keys, values, reserved):
        self.strings = reserved.dtype == object
        self.width = reserved.shape[1]
        self.reserved = self.rows(reserved)
        self.keys = self.rows(keys).copy()
        self.values = cnp.PyArray_FROM_OF(values, cnp.NPY_ARRAY_CARRAY | cnp.NPY_ARRAY_ENSURECOPY)
        if self.values.ndim != 2 or len(values) != len(keys):
            raise ValueError("keys and values must be matrices with a row for each bucket")
        if not (cnp.PyArray_ISNUMBER(self.values) or cnp.PyArray_ISOBJECT(self.values)):
            raise TypeError("values must be numbers or objects")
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

    cdef int check_not_reserved(self, cnp.ndarray keys, Py_ssize_t row) except -1:
        if self.same(keys, row, self.reserved, 0) or self.same(keys, row, self.reserved, 1):
            raise InvalidArgumentError("the table's empty key and deleted key cannot be used as keys")
        return 0

    cdef cnp.ndarray like_values(self, values):
        return cnp.PyArray_FROM_OTF(values, cnp.PyArray_TYPE(self.values), cnp.NPY_ARRAY_IN_ARRAY)

    def find(self, keys, defaults):
        """A row of values for each key. There is one row of defaults, or one for each key."""
        cdef cnp.ndarray array = self.rows(keys), spare = self.like_values(defaults)
        cdef cnp.npy_intp[2] shape = [array.shape[0], self.values.shape[1]]
        cdef Py_ssize_t row, at, free, step = cnp.PyArray_SIZE(spare) != shape[1]
        if step and cnp.PyArray_SIZE(spare) != shape[0] * shape[1]:
            raise ValueError("there must be one default, or one for each key")
        cdef cnp.ndarray found = cnp.PyArray_EMPTY(2, shape, cnp.PyArray_TYPE(self.values), 0)
        for row in range(shape[0]):
            self.check_not_reserved(array, row)
            at = self.locate(array, row, &free)
            if at >= 0:
                copy_row(found, row, self.values, at)
            else:
                copy_row(found, row, spare, row * step)
        return found

    def insert(self, keys, values):
        """As in TensorFlow, the keys before a reserved one are stored all the same."""
        cdef cnp.ndarray array = self.rows(keys), given = self.like_values(values)
        cdef Py_ssize_t row, at, free
        if cnp.PyArray_SIZE(given) != array.shape[0] * self.values.shape[1]:
            raise ValueError("there must be one value for each key")
        for row in range(array.shape[0]):
            self.check_not_reserved(array, row)
            at = self.locate(array, row, &free)
            if at < 0:
                if free < 0:
                    raise ValueError("no bucket is free")
                self.removed -= not self.same(self.keys, free, self.reserved, 0)
                self.live += 1
                at = free
                copy_row(self.keys, at, array, row)
            copy_row(self.values, at, given, row)

    def remove(self, keys):
        cdef cnp.ndarray array = self.rows(keys)
        cdef Py_ssize_t row, at, free
        for row in range(array.shape[0]):
            self.check_not_reserved(array, row)
            at = self.locate(array, row, &free)
            if at >= 0:
                copy_row(self.keys, at, self.reserved, 1)
                self.live -= 1
                self.removed += 1
