# cython: binding=False
"""Computing as TensorFlow's threads do, with denormal numbers taken for zeros."""

cimport numpy as cnp
from libc.float cimport DBL_EPSILON, DBL_MIN, FLT_EPSILON, FLT_MIN
from libc.math cimport NAN
from libc.stdint cimport INT32_MAX, INT64_MAX, int32_t, int64_t, uint64_t
from libc.string cimport memcpy

cnp.import_array()

cdef extern from "float_mode.h" nogil:
    ctypedef uint64_t FloatMode
    const FloatMode FLUSH_DENORMALS
    FloatMode get_float_mode()
    void set_float_mode(FloatMode mode)

ctypedef fused real:
    float
    double

ctypedef fused bits:
    int32_t
    int64_t


def call_flushing(function, /, *args):
    """Call `function` with this thread flushing denormals, and then put the thread's mode back."""
    cdef FloatMode before = get_float_mode()
    set_float_mode(before | FLUSH_DENORMALS)
    try:
        return function(*args)
    finally:
        set_float_mode(before)


cdef bint bits_between(const bits* numbers, Py_ssize_t count, bits low, bits high) noexcept nogil:
    cdef bits all_but_sign = INT32_MAX if bits is int32_t else INT64_MAX
    cdef bits magnitude, signs = 0
    cdef Py_ssize_t i
    for i in range(count):
        magnitude = numbers[i] & all_but_sign
        # Both differences are negative only in between. Unlike comparisons, they vectorise on any processor.
        signs |= (low - magnitude) & (magnitude - high)
    return signs < 0


cdef bint has_between(const real* numbers, Py_ssize_t count, real low, real high) noexcept nogil:
    """Whether a magnitude lies strictly between the bounds. Floats are in the order of their bits."""
    cdef real[2] bounds = [low, high]
    cdef int32_t[2] narrow
    cdef int64_t[2] wide
    if real is float:
        memcpy(narrow, bounds, sizeof(narrow))
        return bits_between(<const int32_t*>numbers, count, narrow[0], narrow[1])
    else:
        memcpy(wide, bounds, sizeof(wide))
        return bits_between(<const int64_t*>numbers, count, wide[0], wide[1])


cdef bint is_suspect(
    const real* factors, Py_ssize_t factor_count, const real* sums, Py_ssize_t sum_count, Py_ssize_t depth
) noexcept nogil:
    cdef real least_normal = FLT_MIN if real is float else DBL_MIN
    cdef real epsilon = FLT_EPSILON if real is float else DBL_EPSILON
    cdef real large = 1 / epsilon
    cdef real zero = 0, beyond_infinity = NAN
    if has_between(factors, factor_count, zero, least_normal):
        return True
    if has_between(factors, factor_count, large, beyond_infinity):
        return True
    # Flushing a term, or its other factor, then changes it by `least_normal * large` at most.
    return has_between(sums, sum_count, zero, <real>(least_normal * large / epsilon * depth))


def may_have_met_denormals(cnp.ndarray operand not None, cnp.ndarray product not None, Py_ssize_t depth):
    """Whether flushing denormals might have changed a matrix product by more than its rounding.

    It reads the product and only one of its operands. Each entry is a sum of `depth` terms.
    """
    cdef int kind = cnp.PyArray_TYPE(product)
    cdef cnp.ndarray factors = cnp.PyArray_FROM_OTF(operand.ravel("K"), kind, cnp.NPY_ARRAY_IN_ARRAY)
    cdef cnp.ndarray sums = cnp.PyArray_FROM_OTF(product.ravel("K"), kind, cnp.NPY_ARRAY_IN_ARRAY)
    cdef Py_ssize_t parts = 2 if cnp.PyArray_ISCOMPLEX(sums) else 1
    cdef Py_ssize_t factor_count = parts * factors.shape[0], sum_count = parts * sums.shape[0]
    if kind == cnp.NPY_FLOAT32 or kind == cnp.NPY_COMPLEX64:
        return is_suspect(<float*>factors.data, factor_count, <float*>sums.data, sum_count, depth)
    if kind == cnp.NPY_FLOAT64 or kind == cnp.NPY_COMPLEX128:
        return is_suspect(<double*>factors.data, factor_count, <double*>sums.data, sum_count, depth)
    return False
