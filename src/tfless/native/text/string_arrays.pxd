"""Checked access to string tensors, which are object arrays of `bytes`."""

cimport numpy as cnp
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize, PyBytes_GET_SIZE
from cpython.object cimport PyObject
from cpython.ref cimport Py_INCREF, Py_XDECREF
from libc.stdint cimport int64_t, uint8_t


cdef struct Span:
    const uint8_t* start
    const uint8_t* end


cdef inline cnp.ndarray contiguous(tensor, int type_number):
    return cnp.PyArray_FROM_OTF(tensor, type_number, cnp.NPY_ARRAY_IN_ARRAY)


cdef inline Span span_of(bytes text) noexcept:
    cdef const uint8_t* start = <const uint8_t*>PyBytes_AS_STRING(text)
    return Span(start, start + PyBytes_GET_SIZE(text))


cdef inline bytes bytes_of(const uint8_t* start, const uint8_t* end):
    return PyBytes_FromStringAndSize(<const char*>start, end - start)


cdef inline PyObject* item_at(cnp.ndarray strings, Py_ssize_t index) except NULL:
    """An item of a contiguous object array, borrowed."""
    cdef PyObject* item = (<PyObject**>cnp.PyArray_DATA(strings))[index]
    if item == NULL or not isinstance(<object>item, bytes):
        raise ValueError("a string tensor must hold bytes")
    return item


cdef inline bytes string_at(cnp.ndarray strings, Py_ssize_t index):
    return <bytes>item_at(strings, index)


cdef inline void set_string(cnp.ndarray strings, Py_ssize_t index, bytes text) noexcept:
    cdef PyObject** slot = <PyObject**>cnp.PyArray_DATA(strings) + index
    Py_INCREF(text)
    Py_XDECREF(slot[0])
    slot[0] = <PyObject*>text


cdef inline cnp.ndarray new_like(cnp.ndarray model, int type_number):
    return cnp.PyArray_SimpleNew(cnp.PyArray_NDIM(model), cnp.PyArray_DIMS(model), type_number)


cdef inline cnp.ndarray new_vector(cnp.npy_intp size, int type_number):
    return cnp.PyArray_SimpleNew(1, &size, type_number)


cdef inline cnp.ndarray new_matrix(cnp.npy_intp rows, cnp.npy_intp columns, int type_number):
    cdef cnp.npy_intp[2] sizes = [rows, columns]
    return cnp.PyArray_SimpleNew(2, sizes, type_number)


cdef inline int64_t* int64s(cnp.ndarray array) noexcept:
    return <int64_t*>cnp.PyArray_DATA(array)


cdef inline bint is_space(uint8_t byte) noexcept:
    return byte == 32 or 9 <= byte <= 13


cdef inline Span stripped(Span text) noexcept:
    while text.start < text.end and is_space(text.start[0]):
        text.start += 1
    while text.start < text.end and is_space(text.end[-1]):
        text.end -= 1
    return text


cdef inline tuple sparse_layout(cnp.ndarray row_splits):
    """The indices and dense shape of the sparse matrix with these rows. The splits are trusted."""
    cdef const int64_t* splits = int64s(row_splits)
    cdef Py_ssize_t rows = cnp.PyArray_SIZE(row_splits) - 1, row, column, widest = 0
    cdef cnp.ndarray indices = new_matrix(splits[rows], 2, cnp.NPY_INT64)
    cdef cnp.ndarray shape = new_vector(2, cnp.NPY_INT64)
    cdef int64_t* out = int64s(indices)
    for row in range(rows):
        widest = max(widest, splits[row + 1] - splits[row])
        for column in range(splits[row + 1] - splits[row]):
            out[0], out[1] = row, column
            out += 2
    int64s(shape)[0], int64s(shape)[1] = rows, widest
    return indices, shape
