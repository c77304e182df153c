# cython: boundscheck=False, wraparound=False, cdivision=True
"""Picking the best of many scores: the top k, non-max suppression, the likeliest labels, and ranks."""

from heapq import heappop, heappush

import numpy as np

cimport numpy as cnp
from libc.math cimport expf, isnan
from libc.stdint cimport int32_t, int64_t

cnp.import_array()

cdef enum:
    PLAIN = cnp.NPY_ARRAY_IN_ARRAY

cdef struct Entry:
    float score
    Py_ssize_t index

cdef struct Box:
    float top, left, bottom, right

cdef struct Detection:
    const float* corners
    Py_ssize_t label


cdef cnp.ndarray floats(object values, int rank):
    return cnp.PyArray_FROMANY(values, cnp.NPY_FLOAT32, rank, rank, PLAIN)


cdef cnp.ndarray room(cnp.npy_intp count, size_t size):
    """Memory for `count` structs, which lasts as long as the array."""
    cdef cnp.npy_intp[2] shape = [count, <cnp.npy_intp>size]
    return cnp.PyArray_EMPTY(2, shape, cnp.NPY_UINT8, 0)


cdef inline bint outranks(Entry a, Entry b) noexcept nogil:
    return a.score > b.score or (a.score == b.score and a.index < b.index)


cdef inline void sink(Entry* heap, Py_ssize_t size, Py_ssize_t place, Entry entry) noexcept nogil:
    """Put `entry` at `place` or below it, in a heap that has its best entry first."""
    cdef Py_ssize_t child = 2 * place + 1
    while child < size:
        child += child + 1 < size and outranks(heap[child + 1], heap[child])
        if not outranks(heap[child], entry):
            break
        heap[place], place, child = heap[child], child, 2 * child + 1
    heap[place] = entry


cdef inline void heapify(Entry* heap, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t place
    for place in range(size // 2 - 1, -1, -1):
        sink(heap, size, place, heap[place])


cdef inline Entry pop(Entry* heap, Py_ssize_t size) noexcept nogil:
    cdef Entry best = heap[0]
    sink(heap, size - 1, 0, heap[size - 1])
    return best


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


cdef inline Box box_at(const float* c) noexcept nogil:
    return Box(min(c[0], c[2]), min(c[1], c[3]), max(c[0], c[2]), max(c[1], c[3]))


cdef inline float overlap(Box a, Box b) noexcept nogil:
    """Intersection over union."""
    cdef float height = min(a.bottom, b.bottom) - max(a.top, b.top)
    cdef float width = min(a.right, b.right) - max(a.left, b.left)
    if height <= 0 or width <= 0:
        return 0
    cdef float areas = (a.bottom - a.top) * (a.right - a.left) + (b.bottom - b.top) * (b.right - b.left)
    return height * width / (areas - height * width)


cdef class Suppressor:
    """Chooses up to `limit` of `count` boxes, best first, but none that overlaps a choice too far."""

    cdef object memory
    cdef Entry* waiting
    cdef Entry* chosen
    cdef Box* kept
    cdef Py_ssize_t count, limit
    cdef float threshold, least_score

    def __cinit__(self, Py_ssize_t count, Py_ssize_t limit, float threshold, float least_score):
        self.count, self.limit = count, min(limit, count)
        self.threshold, self.least_score = threshold, least_score
        waiting, chosen = room(count, sizeof(Entry)), room(self.limit, sizeof(Entry))
        kept = room(self.limit, sizeof(Box))
        self.memory = waiting, chosen, kept
        self.waiting, self.chosen = <Entry*>cnp.PyArray_DATA(waiting), <Entry*>cnp.PyArray_DATA(chosen)
        self.kept = <Box*>cnp.PyArray_DATA(kept)

    cdef Py_ssize_t choose(self, const float* boxes, Py_ssize_t box_step, const float* scores,
                           Py_ssize_t score_step) noexcept:
        """Fills `chosen`, and gives the number of choices."""
        cdef Py_ssize_t size = 0, found = 0, i
        cdef Entry entry
        cdef Box box
        for i in range(self.count):
            if scores[i * score_step] > self.least_score:
                self.waiting[size] = Entry(scores[i * score_step], i)
                size += 1
        heapify(self.waiting, size)
        while size and found < self.limit:
            entry = pop(self.waiting, size)
            size -= 1
            box = box_at(boxes + entry.index * box_step)
            for i in range(found - 1, -1, -1):
                if overlap(box, self.kept[i]) > self.threshold:
                    break
            else:
                self.chosen[found], self.kept[found] = entry, box
                found += 1
        return found


cdef check_boxes(cnp.ndarray boxes, cnp.ndarray scores):
    if boxes.shape[0] != scores.shape[0] or boxes.shape[1] != 4:
        raise ValueError("each score needs a box of 4 coordinates")


def suppress(given_boxes, given_scores, Py_ssize_t limit, float threshold, float least_score):
    """The indices that a `Suppressor` chooses."""
    cdef cnp.ndarray boxes = floats(given_boxes, 2), scores = floats(given_scores, 1)
    check_boxes(boxes, scores)
    cdef Suppressor suppressor = Suppressor(scores.shape[0], limit, threshold, least_score)
    cdef cnp.npy_intp found, i
    found = suppressor.choose(<float*>cnp.PyArray_DATA(boxes), 4, <float*>cnp.PyArray_DATA(scores), 1)
    cdef cnp.ndarray indices = cnp.PyArray_EMPTY(1, &found, cnp.NPY_INT32, 0)
    for i in range(found):
        (<int32_t*>cnp.PyArray_DATA(indices))[i] = suppressor.chosen[i].index
    return indices


def suppress_by_class(given_boxes, given_scores, Py_ssize_t each, Py_ssize_t size, float threshold,
                      float least_score, bint clip):
    """Up to `each` boxes of a class, and of those an image's best `size`: boxes, scores, classes, counts."""
    cdef cnp.ndarray boxes = floats(given_boxes, 4), scores = floats(given_scores, 3)
    cdef Py_ssize_t batch = scores.shape[0], count = scores.shape[1], classes = scores.shape[2]
    cdef Py_ssize_t variants = boxes.shape[2]
    if (boxes.shape[0] != batch or boxes.shape[1] != count or boxes.shape[3] != 4
            or (variants != 1 and variants != classes)):
        raise ValueError("boxes must be [batch, boxes, 1 or classes, 4]")
    cdef cnp.npy_intp[3] shape = [batch, size, 4]
    cdef cnp.ndarray best_boxes = cnp.PyArray_ZEROS(3, shape, cnp.NPY_FLOAT32, 0)
    cdef cnp.ndarray best_scores = cnp.PyArray_ZEROS(2, shape, cnp.NPY_FLOAT32, 0)
    cdef cnp.ndarray best_classes = cnp.PyArray_ZEROS(2, shape, cnp.NPY_FLOAT32, 0)
    cdef cnp.ndarray counts = cnp.PyArray_ZEROS(1, shape, cnp.NPY_INT32, 0)
    cdef Suppressor suppressor = Suppressor(count, min(each, size), threshold, least_score)
    cdef cnp.ndarray heap_memory = room(suppressor.limit * classes, sizeof(Entry))
    cdef cnp.ndarray detection_memory = room(suppressor.limit * classes, sizeof(Detection))
    cdef Entry* heap = <Entry*>cnp.PyArray_DATA(heap_memory)
    cdef Detection* detections = <Detection*>cnp.PyArray_DATA(detection_memory)
    cdef Py_ssize_t image, label, total, i, side
    cdef const float* corners
    cdef float corner
    cdef Entry entry
    for image in range(batch):
        total = 0
        for label in range(classes):
            corners = <float*>cnp.PyArray_GETPTR4(boxes, image, 0, label if variants > 1 else 0, 0)
            for i in range(suppressor.choose(
                corners, 4 * variants, <float*>cnp.PyArray_GETPTR3(scores, image, 0, label), classes
            )):
                entry = suppressor.chosen[i]
                heap[total] = Entry(entry.score, total)
                detections[total] = Detection(corners + 4 * variants * entry.index, label)
                total += 1
        heapify(heap, total)
        (<int32_t*>cnp.PyArray_DATA(counts))[image] = min(total, size)
        for i in range(min(total, size)):
            entry = pop(heap, total - i)
            (<float*>cnp.PyArray_GETPTR2(best_scores, image, i))[0] = entry.score
            (<float*>cnp.PyArray_GETPTR2(best_classes, image, i))[0] = detections[entry.index].label
            for side in range(4):
                corner = detections[entry.index].corners[side]
                if clip:
                    corner = 0 if corner < 0 else 1 if corner > 1 else corner
                (<float*>cnp.PyArray_GETPTR3(best_boxes, image, i, side))[0] = corner
    return best_boxes, best_scores, best_classes, counts


def suppress_softly(given_boxes, given_scores, Py_ssize_t limit, float least_score, float sigma):
    """Soft-NMS: a choice lowers the scores of the boxes that it overlaps. Gives indices and scores."""
    cdef cnp.ndarray boxes = floats(given_boxes, 2), scores = floats(given_scores, 1)
    check_boxes(boxes, scores)
    cdef const float* corners = <float*>cnp.PyArray_DATA(boxes)
    cdef const float* initial = <float*>cnp.PyArray_DATA(scores)
    cdef Py_ssize_t index, seen, j
    # Each entry also counts the choices that have already lowered its score. A sorted list is a heap.
    cdef list waiting = sorted([(-initial[j], j, 0) for j in range(len(scores)) if initial[j] > least_score])
    cdef list indices = [], final_scores = []
    cdef float negated, score, shared, decay = -0.5 / sigma
    cdef Box box
    while waiting and len(indices) < limit:
        negated, index, seen = heappop(waiting)
        score, box = -negated, box_at(corners + 4 * index)
        for j in range(len(indices) - 1, seen - 1, -1):
            shared = overlap(box, box_at(corners + 4 * <Py_ssize_t>indices[j]))
            score *= expf(decay * shared * shared)
        if score == -negated:
            indices.append(index)
            final_scores.append(score)
        elif score > least_score:
            heappush(waiting, (-score, index, len(indices)))
    return indices, final_scores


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
