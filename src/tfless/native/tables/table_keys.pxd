# What both kinds of lookup table do with keys. A module that uses these calls `import_array`.

cimport numpy as cnp
from cpython.object cimport PyObject
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy


# These only read, so the pool's workers may use them while the calling thread holds the GIL.
cdef extern from "Python.h" nogil:
    bint is_exactly_bytes "PyBytes_CheckExact"(PyObject* item)
    const char* contents_of "PyBytes_AS_STRING"(PyObject* text)
    Py_ssize_t size_of "PyBytes_GET_SIZE"(PyObject* text)
    PyObject* item_of "PyList_GET_ITEM"(PyObject* items, Py_ssize_t index)


cdef inline uint64_t murmur(const uint8_t* data, size_t size) noexcept nogil:
    """MurmurHash64A with TensorFlow's seed."""
    cdef uint64_t multiplier = 0xC6A4A7935BD1E995ULL
    cdef uint64_t state = 0xDECAFCAFFEULL ^ (size * multiplier)
    cdef uint64_t word
    while size >= 8:
        word = little_endian(data, 8) * multiplier
        state = (state ^ ((word ^ (word >> 47)) * multiplier)) * multiplier
        data += 8
        size -= 8
    if size:
        state = (state ^ little_endian(data, size)) * multiplier
    state = (state ^ (state >> 47)) * multiplier
    return state ^ (state >> 47)


cdef inline uint64_t little_endian(const uint8_t* data, size_t size) noexcept nogil:
    """Up to eight bytes as a number, by loads that overlap instead of a loop."""
    cdef uint32_t low, high
    if size >= 4:
        memcpy(&low, data, 4)
        memcpy(&high, data + size - 4, 4)
        return low | <uint64_t>high << 8 * (size - 4)
    if size == 0:
        return 0
    return data[0] | data[size // 2] << 8 * (size // 2) | data[size - 1] << 8 * (size - 1)


cdef inline cnp.ndarray plain_keys(keys, bint strings):
    return cnp.PyArray_FROM_OTF(keys, cnp.NPY_OBJECT if strings else cnp.NPY_INT64, cnp.NPY_ARRAY_IN_ARRAY)


cdef inline bint is_bytes(PyObject* item) noexcept nogil:
    return item != NULL and is_exactly_bytes(item)


cdef inline int check_bytes(PyObject* item) except -1:
    if not is_bytes(item):
        raise TypeError("string keys must be bytes")
    return 0


cdef inline bint same_bytes(PyObject* a, PyObject* b) noexcept nogil:
    return size_of(a) == size_of(b) and memcmp(contents_of(a), contents_of(b), size_of(a)) == 0
