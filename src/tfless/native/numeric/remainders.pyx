"""The remainders of many integers in one pass, where NumPy needs three."""

cimport numpy as cnp
from libc.stdint cimport int64_t, uint64_t

cnp.import_array()

cdef extern from "remainders.h" nogil:
    enum:
        EXACT_BITS

    int widest_lanes()
    bint reduce(int lanes, const int64_t* given, int64_t* out, size_t count, uint64_t divisor)

cdef enum:
    STRETCH = 1024  # Numbers too large are usually all through an array, and so found in the first.
    WIDEST_VECTOR = 8

WIDEST_LANES = widest_lanes()


def floor_mod(x, int64_t divisor, int lanes=WIDEST_LANES):
    """`x % divisor` for an int64 array, or None if a number is too large or the divisor is not positive."""
    if lanes > widest_lanes():
        raise ValueError(f"this processor has no vectors of {lanes} floats")
    if not 0 < divisor <= <int64_t>1 << EXACT_BITS:
        return None
    cdef cnp.ndarray given = cnp.PyArray_FROM_OTF(x, cnp.NPY_INT64, cnp.NPY_ARRAY_IN_ARRAY)
    cdef cnp.ndarray result = cnp.PyArray_EMPTY(given.ndim, given.shape, cnp.NPY_INT64, 0)
    cdef const int64_t* numbers = <int64_t*>cnp.PyArray_DATA(given)
    cdef int64_t* out = <int64_t*>cnp.PyArray_DATA(result)
    cdef Py_ssize_t i, count = cnp.PyArray_SIZE(given), whole = count - count % WIDEST_VECTOR
    for i in range(0, whole, STRETCH):
        if not reduce(lanes, numbers + i, out + i, min(whole - i, STRETCH), divisor):
            return None
    for i in range(whole, count):
        out[i] = numbers[i] % divisor
    return result
