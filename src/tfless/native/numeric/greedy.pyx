# cython: wraparound=False, cdivision=True
"""Greedy algorithms, in which each choice depends on the ones before."""

import numpy as np


def pool_violators(const double[:, :] rows not None):
    """The nearest rows that never rise, and the number of the level run that each entry is in."""
    fitted, runs = np.empty_like(rows), np.empty_like(rows, np.int32)
    cdef double[:, :] levels = fitted
    cdef int[:, :] numbers = runs
    cdef double[::1] sums = np.empty(rows.shape[1])
    cdef Py_ssize_t[::1] sizes = np.empty(rows.shape[1], np.intp)
    cdef Py_ssize_t row, i, top, run, _
    for row in range(rows.shape[0]):
        top = -1
        for i in range(rows.shape[1]):
            top += 1
            sums[top], sizes[top] = rows[row, i], 1
            while top and sums[top] / sizes[top] > sums[top - 1] / sizes[top - 1]:
                sums[top - 1] += sums[top]
                sizes[top - 1] += sizes[top]
                top -= 1
        i = 0
        for run in range(top + 1):
            for _ in range(sizes[run]):
                levels[row, i], numbers[row, i] = sums[run] / sizes[run], run
                i += 1
    return fitted, runs
