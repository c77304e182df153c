# cython: binding=False
"""Computing as TensorFlow's threads do, with denormal numbers taken for zeros."""

cimport numpy as cnp
from libc.float cimport DBL_EPSILON, DBL_MIN, FLT_EPSILON, FLT_MIN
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


def call_flushing(function, /, *args):
    """Call `function` with this thread flushing denormals, and then put the thread's mode back."""
    cdef FloatMode before = get_float_mode()
    set_float_mode(before | FLUSH_DENORMALS)
    try:
        return function(*args)
    finally:
        set_float_mode(before)


cdef inline bint is_zero(real x) noexcept nogil:
    """By the bits, since a comparison would take a denormal for zero."""
    cdef int32_t single_bits
    cdef int64_t double_bits
    if real is float:
        memcpy(&single_bits, &x, sizeof(x))
        return single_bits & INT32_MAX == 0
    else:
        memcpy(&double_bits, &x, sizeof(x))
        return double_bits & INT64_MAX == 0


cdef bint has_tiny(const real* numbers, Py_ssize_t count, real bound) noexcept nogil:
    cdef int found = 0
    cdef Py_ssize_t i
    for i in range(count):
        found |= (abs(numbers[i]) < bound) & (not is_zero(numbers[i]))
    return found


cdef bint has_large(const real* numbers, Py_ssize_t count, real bound) noexcept nogil:
    cdef int found = 0
    cdef Py_ssize_t i
    for i in range(count):
        found |= abs(numbers[i]) > bound
    return found


cdef bint is_suspect(
    const real* factors, Py_ssize_t factor_count, const real* sums, Py_ssize_t sum_count, Py_ssize_t depth
) noexcept nogil:
    cdef real least_normal = FLT_MIN if real is float else DBL_MIN
    cdef real epsilon = FLT_EPSILON if real is float else DBL_EPSILON
    cdef real large = 1 / epsilon
    if has_tiny(factors, factor_count, least_normal) or has_large(factors, factor_count, large):
        return True
    # Flushing a term, or its factor from the other operand, then changes it by `least_normal * large` at most.
    return has_tiny(sums, sum_count, <real>(least_normal * large / epsilon * depth))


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
