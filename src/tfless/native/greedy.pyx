# cython: wraparound=False, cdivision=True
"""Greedy algorithms, in which each choice depends on the ones before."""

from heapq import heappop, heappush

import numpy as np

from libc.math cimport expf


cdef struct Box:
    float top, left, bottom, right


cdef inline Box box_at(const float[:, :] boxes, Py_ssize_t i) except *:
    cdef float y1 = boxes[i, 0], x1 = boxes[i, 1], y2 = boxes[i, 2], x2 = boxes[i, 3]
    return Box(min(y1, y2), min(x1, x2), max(y1, y2), max(x1, x2))


cdef inline float overlap(Box a, Box b) noexcept nogil:
    """Intersection over union."""
    cdef float height = min(a.bottom, b.bottom) - max(a.top, b.top)
    cdef float width = min(a.right, b.right) - max(a.left, b.left)
    if height <= 0 or width <= 0:
        return 0
    cdef float areas = (a.bottom - a.top) * (a.right - a.left) + (b.bottom - b.top) * (b.right - b.left)
    return height * width / (areas - height * width)


def suppress(const float[:, :] boxes not None, const Py_ssize_t[:] order not None, Py_ssize_t limit,
             float threshold):
    """Up to `limit` of `order`, leaving out each box that overlaps an earlier choice by over `threshold`."""
    chosen = np.empty(min(limit, order.shape[0]), np.int32)
    cdef int[::1] indices = chosen
    cdef Box[::1] kept = np.empty(len(chosen), "f4,f4,f4,f4")
    cdef Py_ssize_t count = 0, i, j
    cdef Box box
    for i in range(order.shape[0]):
        if count == limit:
            break
        box = box_at(boxes, order[i])
        for j in range(count - 1, -1, -1):
            if overlap(box, kept[j]) > threshold:
                break
        else:
            indices[count], kept[count] = order[i], box
            count += 1
    return chosen[:count]


def suppress_softly(const float[:, :] boxes not None, const float[:] scores not None,
                    const Py_ssize_t[:] order not None, Py_ssize_t limit, float least_score, float sigma):
    """Soft-NMS: a choice lowers the scores of the boxes that it overlaps. Gives indices and scores."""
    cdef Py_ssize_t index, seen, j
    # Each entry also counts the choices that have already lowered its score. A sorted list is a heap.
    cdef list waiting = [(-scores[order[j]], order[j], 0) for j in range(order.shape[0])]
    cdef list indices = [], final_scores = []
    cdef float negated, score, shared, decay = -0.5 / sigma
    cdef Box box
    while waiting and len(indices) < limit:
        negated, index, seen = heappop(waiting)
        score, box = -negated, box_at(boxes, index)
        for j in range(len(indices) - 1, seen - 1, -1):
            shared = overlap(box, box_at(boxes, indices[j]))
            score *= expf(decay * shared * shared)
        if score == -negated:
            indices.append(index)
            final_scores.append(score)
        elif score > least_score:
            heappush(waiting, (-score, index, len(indices)))
    return indices, final_scores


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
