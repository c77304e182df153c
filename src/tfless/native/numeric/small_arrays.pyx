# cython: binding=False, cdivision=True
"""Arithmetic on small arrays, where NumPy's dispatch takes several times as long as the work.

Each function is its operator. Whatever is not the usual case goes to NumPy.
"""

cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t

cnp.import_array()

ctypedef fused number:
    float
    double
    int32_t
    int64_t

cdef enum:
    MOST_ENTRIES = 512

cdef enum Operation:
    ADD, SUBTRACT, MULTIPLY, DIVIDE


cdef inline number apply(Operation operation, number a, number b) noexcept:
    if operation == ADD:
        return a + b
    if operation == SUBTRACT:
        return a - b
    return a * b if operation == MULTIPLY else <number>(a / b)


cdef inline void combine(
    Operation operation, number* out, const number* a, const number* b, Py_ssize_t a_size, Py_ssize_t b_size
) noexcept:
    """The smaller operand is repeated."""
    cdef Py_ssize_t i, start = 0, size = max(a_size, b_size), period = min(a_size, b_size)
    cdef number first_a = a[0], first_b = b[0]
    if a_size == 1:
        for i in range(size):
            out[i] = apply(operation, first_a, b[i])
    elif b_size == 1:
        for i in range(size):
            out[i] = apply(operation, a[i], first_b)
    else:
        while start < size:
            for i in range(period):
                out[start + i] = apply(operation, a[i], b[i])
            start += period
            a, b = a + period * (a_size == size), b + period * (b_size == size)


cdef inline bint is_plain(x) noexcept:
    return type(x) is cnp.ndarray and cnp.PyArray_ISCARRAY_RO(<cnp.ndarray>x)


cdef inline bint repeats_into(cnp.ndarray part, cnp.ndarray whole) noexcept:
    """Whether `part`'s shape, but for leading ones, is the end of `whole`'s."""
    cdef int axis = 0, extra = part.ndim - whole.ndim
    if extra > 0:
        return False
    while axis < part.ndim and part.shape[axis] == 1:
        axis += 1
    while axis < part.ndim and part.shape[axis] == whole.shape[axis - extra]:
        axis += 1
    return axis == part.ndim


cdef inline object quickly(Operation operation, x, y):
    if not (is_plain(x) and is_plain(y)):
        return None
    cdef cnp.ndarray a = <cnp.ndarray>x, b = <cnp.ndarray>y
    cdef cnp.ndarray whole = a if repeats_into(b, a) else b if repeats_into(a, b) else None
    cdef int kind = cnp.PyArray_TYPE(a)
    if whole is None or not whole.ndim or kind != cnp.PyArray_TYPE(b):
        return None
    cdef Py_ssize_t m = cnp.PyArray_SIZE(a), n = cnp.PyArray_SIZE(b)
    cdef bint is_float = kind == cnp.NPY_FLOAT32 or kind == cnp.NPY_FLOAT64
    cdef bint is_integer = kind == cnp.NPY_INT32 or kind == cnp.NPY_INT64
    if not (0 < m <= MOST_ENTRIES and 0 < n <= MOST_ENTRIES):
        return None
    if not (is_float or (is_integer and operation != DIVIDE)):
        return None
    cdef cnp.ndarray result = cnp.PyArray_EMPTY(whole.ndim, whole.shape, kind, 0)
    if kind == cnp.NPY_FLOAT32:
        combine[float](operation, <float*>result.data, <float*>a.data, <float*>b.data, m, n)
    elif kind == cnp.NPY_FLOAT64:
        combine[double](operation, <double*>result.data, <double*>a.data, <double*>b.data, m, n)
    elif kind == cnp.NPY_INT32:
        combine[int32_t](operation, <int32_t*>result.data, <int32_t*>a.data, <int32_t*>b.data, m, n)
    else:
        combine[int64_t](operation, <int64_t*>result.data, <int64_t*>a.data, <int64_t*>b.data, m, n)
    return result


def add(x, y, /):
    result = quickly(ADD, x, y)
    return x + y if result is None else result


def subtract(x, y, /):
    result = quickly(SUBTRACT, x, y)
    return x - y if result is None else result


def multiply(x, y, /):
    result = quickly(MULTIPLY, x, y)
    return x * y if result is None else result


def divide(x, y, /):
    result = quickly(DIVIDE, x, y)
    return x / y if result is None else result
