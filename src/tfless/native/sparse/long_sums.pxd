"""A long float32 sum goes block by block into a float64 total, or it would drift."""

cdef enum:
    LONG_SUM = 1024


cdef inline void carry_over(double* totals, float* partial, Py_ssize_t width) noexcept nogil:
    """Move a row of partial sums into `totals`."""
    cdef Py_ssize_t i
    for i in range(width):
        totals[i] += partial[i]
        partial[i] = 0


cdef inline void carry_back(double* totals, float* partial, Py_ssize_t width) noexcept nogil:
    """Move `totals` into a row of partial sums, which makes them whole."""
    cdef Py_ssize_t i
    for i in range(width):
        partial[i] = <float>(totals[i] + partial[i])
        totals[i] = 0
