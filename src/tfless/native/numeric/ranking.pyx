# cython: boundscheck=False, wraparound=False, cdivision=True
"""Picking the best of many scores: the top k, the likeliest labels, and ranks."""

import numpy as np

cimport numpy as cnp
from libc.math cimport isnan
from libc.stdint cimport int32_t, int64_t

from tfless.native.numeric.scores cimport Entry, floats, heapify, pop, room, sink

cnp.import_array()

cdef enum:
    PLAIN = cnp.NPY_ARRAY_IN_ARRAY


def top_k(cnp.ndarray x not None, Py_ssize_t k):
    """The values and int32 places of the `k` greatest float32s along the last axis, or None if one is NaN."""
    cdef int rank = x.ndim
    if not (rank and 0 < k <= x.shape[rank - 1]):
        raise ValueError("k is out of range")
    x = floats(x, rank)
    cdef cnp.npy_intp[64] shape
    cdef Py_ssize_t width = x.shape[rank - 1], i, _
    for i in range(rank):
        shape[i] = x.shape[i] if i < rank - 1 else k
    cdef cnp.ndarray values = cnp.PyArray_EMPTY(rank, shape, cnp.NPY_FLOAT32, 0)
    cdef cnp.ndarray places = cnp.PyArray_EMPTY(rank, shape, cnp.NPY_INT32, 0)
    cdef cnp.ndarray memory = room(k, sizeof(Entry))
    cdef Entry* heap = <Entry*>cnp.PyArray_DATA(memory)
    cdef const float* row = <float*>cnp.PyArray_DATA(x)
    cdef float* value = <float*>cnp.PyArray_DATA(values)
    cdef int32_t* place = <int32_t*>cnp.PyArray_DATA(places)
    for _ in range(cnp.PyArray_SIZE(x) // width):
        # With scores and places negated, the heap's first entry is the one to give up.
        for i in range(k):
            if isnan(row[i]):
                return None
            heap[i] = Entry(-row[i], -i)
        heapify(heap, k)
        for i in range(k, width):
            if not row[i] <= -heap[0].score:
                if isnan(row[i]):
                    return None
                sink(heap, k, 0, Entry(-row[i], -i))
        for i in range(k - 1, -1, -1):
            place[i] = -pop(heap, i + 1).index
            value[i] = row[place[i]]
        row, value, place = row + width, value + k, place + k
    return values, places


def best_paths(cnp.ndarray scores not None, list lengths not None, int64_t blank, bint merge):
    """The labels that the best class of each step spells, as a sparse tensor, and each path's cost.

    `scores` are float32 or float64 [steps, batch, classes].
    """
    cdef int kind = cnp.PyArray_TYPE(scores)
    if scores.ndim != 3 or len(lengths) != scores.shape[1] or kind not in (cnp.NPY_FLOAT32, cnp.NPY_FLOAT64):
        raise ValueError("the scores must be floats, with a length for each sequence")
    cdef cnp.ndarray best = cnp.PyArray_FROMANY(scores.argmax(2), cnp.NPY_INT64, 2, 2, PLAIN)
    scores = cnp.PyArray_FROMANY(scores, kind, 3, 3, cnp.NPY_ARRAY_ALIGNED)
    cdef cnp.npy_intp[2] shape = [cnp.PyArray_SIZE(best), 2]
    cdef cnp.ndarray indices = cnp.PyArray_EMPTY(2, shape, cnp.NPY_INT64, 0)
    cdef cnp.ndarray labels = cnp.PyArray_EMPTY(1, shape, cnp.NPY_INT64, 0)
    shape = [scores.shape[1], 1]
    cdef cnp.ndarray costs = cnp.PyArray_ZEROS(2, shape, kind, 0)
    cdef int64_t* index = <int64_t*>cnp.PyArray_DATA(indices)
    cdef int64_t label, previous
    cdef Py_ssize_t count = 0, width = 0, row, step, column
    cdef void* score
    for row in range(scores.shape[1]):
        previous, column = -1, 0
        for step in range(min(<Py_ssize_t>lengths[row], scores.shape[0])):
            label = (<int64_t*>cnp.PyArray_GETPTR2(best, step, row))[0]
            score = cnp.PyArray_GETPTR3(scores, step, row, label)
            if kind == cnp.NPY_FLOAT32:
                (<float*>cnp.PyArray_DATA(costs))[row] -= (<float*>score)[0]
            else:
                (<double*>cnp.PyArray_DATA(costs))[row] -= (<double*>score)[0]
            if label != blank and not (merge and label == previous):
                index[2 * count], index[2 * count + 1] = row, column
                (<int64_t*>cnp.PyArray_DATA(labels))[count] = label
                count, column = count + 1, column + 1
            previous = label
        width = max(width, column)
    return indices[:count], labels[:count], np.array([scores.shape[1], width], np.int64), costs


def search_rows(given_rows, given_values, bint upper):
    """For each float32, how many in its sorted row are less than it, or with `upper` not greater."""
    cdef cnp.ndarray rows = floats(given_rows, 2), values = floats(given_values, 2)
    if rows.shape[0] != values.shape[0]:
        raise ValueError("both inputs must have the same number of rows")
    cdef cnp.ndarray counts = cnp.PyArray_EMPTY(2, values.shape, cnp.NPY_INT64, 0)
    cdef const float* value = <float*>cnp.PyArray_DATA(values)
    cdef const float* row
    cdef Py_ssize_t i, start, size, half
    cdef bint is_before
    for i in range(cnp.PyArray_SIZE(values)):
        row = <float*>cnp.PyArray_DATA(rows) + i // values.shape[1] * rows.shape[1]
        start, size = 0, rows.shape[1]
        while size:
            half = size // 2
            is_before = not value[i] < row[start + half] if upper else row[start + half] < value[i]
            start, size = (start + half + 1, size - half - 1) if is_before else (start, half)
        (<int64_t*>cnp.PyArray_DATA(counts))[i] = start
    return counts
