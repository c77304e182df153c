"""Columns to serialized tf.Examples."""

cimport cython
cimport numpy as cnp
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize, PyBytes_GET_SIZE
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from tfless.native.text.string_arrays cimport contiguous, int64s, new_vector, set_string, string_at

cnp.import_array()

cdef enum:
    # The tags of length-delimited fields. In a Feature, they are the lists of bytes, floats and integers.
    FIRST = 0x0A
    SECOND = 0x12
    THIRD = 0x1A


cdef inline Py_ssize_t varint_size(uint64_t value) noexcept:
    cdef Py_ssize_t size = 1
    while value >= 0x80:
        value >>= 7
        size += 1
    return size


cdef inline Py_ssize_t field_size(Py_ssize_t content) noexcept:
    return 1 + varint_size(content) + content


cdef inline uint8_t* put_varint(uint8_t* out, uint64_t value) noexcept:
    while value >= 0x80:
        out[0] = (value & 0x7F) | 0x80
        value >>= 7
        out += 1
    out[0] = value
    return out + 1


cdef inline uint8_t* put_head(uint8_t* out, uint8_t tag, Py_ssize_t content) noexcept:
    out[0] = tag
    return put_varint(out + 1, content)


cdef inline uint8_t* put_text(uint8_t* out, bytes text) noexcept:
    out = put_head(out, FIRST, PyBytes_GET_SIZE(text))
    memcpy(out, PyBytes_AS_STRING(text), PyBytes_GET_SIZE(text))
    return out + PyBytes_GET_SIZE(text)


@cython.final
cdef class Feature:
    cdef bytes key
    cdef cnp.ndarray values, row_splits
    cdef const int64_t* splits
    cdef uint8_t tag
    cdef Py_ssize_t payload, listed, entry  # the nested sizes of the row that was last measured

    def __cinit__(self, Py_ssize_t rows, bytes key not None, cnp.ndarray values not None, splits):
        self.key = key
        self.tag, type_number = {
            "O": (FIRST, cnp.NPY_OBJECT), "f": (SECOND, cnp.NPY_FLOAT32), "i": (THIRD, cnp.NPY_INT64)
        }[(<object>values).dtype.kind]
        self.values = contiguous(values, type_number)
        self.row_splits = contiguous(splits, cnp.NPY_INT64)
        self.splits = int64s(self.row_splits)
        if cnp.PyArray_SIZE(self.row_splits) != rows + 1 or self.splits[0] != 0:
            raise ValueError("there must be a split for each row, after a zero")
        cdef Py_ssize_t row
        for row in range(rows):
            if not self.splits[row] <= self.splits[row + 1] <= cnp.PyArray_SIZE(self.values):
                raise ValueError("the splits must rise, and stay within the values")

    cdef Py_ssize_t measure(self, Py_ssize_t row) except -1:
        cdef Py_ssize_t i
        self.payload = 0
        for i in range(self.splits[row], self.splits[row + 1]):
            if self.tag == FIRST:
                self.payload += field_size(PyBytes_GET_SIZE(string_at(self.values, i)))
            else:
                self.payload += 4 if self.tag == SECOND else varint_size(int64s(self.values)[i])
        if not self.payload:
            return 0
        self.listed = self.payload if self.tag == FIRST else field_size(self.payload)
        self.entry = field_size(PyBytes_GET_SIZE(self.key)) + field_size(field_size(self.listed))
        return field_size(self.entry)

    cdef uint8_t* put(self, uint8_t* out, Py_ssize_t row) except NULL:
        cdef Py_ssize_t i, byte
        if not self.payload:
            return out
        out = put_text(put_head(out, FIRST, self.entry), self.key)
        out = put_head(put_head(out, SECOND, field_size(self.listed)), self.tag, self.listed)
        if self.tag != FIRST:
            out = put_head(out, FIRST, self.payload)
        for i in range(self.splits[row], self.splits[row + 1]):
            if self.tag == FIRST:
                out = put_text(out, string_at(self.values, i))
            elif self.tag == THIRD:
                out = put_varint(out, int64s(self.values)[i])
            else:
                for byte in range(4):
                    out[byte] = (<uint32_t*>cnp.PyArray_DATA(self.values))[i] >> (8 * byte)
                out += 4
        return out


def encode_examples(Py_ssize_t rows, features):
    """One record for each row, from (key, values, row splits). A row leaves out a feature that is empty."""
    cdef cnp.ndarray records = new_vector(rows, cnp.NPY_OBJECT)
    cdef list columns = [Feature(rows, *parts) for parts in features]
    cdef Feature feature
    cdef Py_ssize_t row, size
    cdef uint8_t* out
    for row in range(rows):
        size = 0
        for feature in columns:
            size += feature.measure(row)
        record = PyBytes_FromStringAndSize(NULL, field_size(size))
        out = put_head(<uint8_t*>PyBytes_AS_STRING(record), FIRST, size)
        for feature in columns:
            out = feature.put(out, row)
        set_string(records, row, record)
    return records
