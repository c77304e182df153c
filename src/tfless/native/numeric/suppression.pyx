# cython: boundscheck=False, wraparound=False, cdivision=True
"""Non-max suppression: choosing boxes, best first, but none that overlaps a choice too far."""

from heapq import heappop, heappush

import numpy as np

cimport cython
cimport numpy as cnp
from libc.math cimport INFINITY, expf
from libc.stdint cimport int32_t
from libc.string cimport memset

from tfless.native.numeric.scores cimport Entry, floats, heapify, pop, room

cnp.import_array()

cdef enum:
    SMALLEST_BAND = 256
    BAND_GROWTH = 8

cdef struct Box:
    float top, left, bottom, right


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


@cython.final
cdef class Candidates:
    """The scores of [boxes, classes] that exceed `least_score`, best first, and by class among equals.

    Most are never asked for, so they go into the heap a band of scores at a time.
    An entry's index is its class times the number of boxes, plus its box.
    """

    cdef cnp.ndarray scores, memory
    cdef Entry* heap
    cdef Py_ssize_t total, left, in_heap, band
    cdef float least_score, ceiling

    def __cinit__(self, cnp.ndarray scores, float least_score, Py_ssize_t wanted):
        cdef const float* score = <float*>cnp.PyArray_DATA(scores)
        cdef Py_ssize_t total = 0, i
        for i in range(cnp.PyArray_SIZE(scores)):
            total += score[i] > least_score
        self.scores, self.memory = scores, room(total, sizeof(Entry))
        self.heap = <Entry*>cnp.PyArray_DATA(self.memory)
        self.total = self.left = total
        self.band = max(4 * min(wanted, total), <Py_ssize_t>SMALLEST_BAND)
        self.least_score, self.ceiling = least_score, INFINITY

    cdef float next_floor(self) except? -1:
        cdef float floor = self.least_score
        if 2 * self.band < self.total:
            floor = np.partition(self.scores, -self.band, axis=None)[-self.band]
            self.band *= BAND_GROWTH
        # NaNs count as the largest scores in a partition.
        return max(floor, self.least_score) if floor == floor else self.ceiling

    cdef int add_band(self) except -1:
        cdef const float* score = <float*>cnp.PyArray_DATA(self.scores)
        cdef Py_ssize_t boxes = self.scores.shape[0], classes = self.scores.shape[1], size = 0, i
        cdef float floor = self.next_floor(), ceiling = self.ceiling
        for i in range(boxes * classes):
            if floor < score[i] <= ceiling and size < self.left:
                self.heap[size] = Entry(score[i], i % classes * boxes + i // classes)
                size += 1
        heapify(self.heap, size)
        self.in_heap, self.ceiling = size, floor
        if floor <= self.least_score:
            self.left = size
        return 0

    cdef bint take(self, Entry* entry) except -1:
        """Gives whether one was left."""
        while self.left and not self.in_heap:
            self.add_band()
        if not self.left:
            return False
        entry[0] = pop(self.heap, self.in_heap)
        self.in_heap -= 1
        self.left -= 1
        return True


@cython.final
cdef class Suppressor:
    """Chooses up to `limit` boxes, and up to `each` of one class. Classes do not suppress each other."""

    cdef object memory
    cdef Entry* chosen
    cdef Box* kept
    cdef Py_ssize_t* kept_counts
    cdef Py_ssize_t count, classes, each, limit
    cdef float threshold, least_score

    def __cinit__(self, Py_ssize_t count, Py_ssize_t classes, Py_ssize_t each, Py_ssize_t limit,
                  float threshold, float least_score):
        self.count, self.classes = count, classes
        self.each = min(each, limit, count)
        self.limit = min(limit, classes * self.each)
        self.threshold, self.least_score = threshold, least_score
        chosen, kept = room(self.limit, sizeof(Entry)), room(classes * self.each, sizeof(Box))
        kept_counts = room(classes, sizeof(Py_ssize_t))
        self.memory = chosen, kept, kept_counts
        self.chosen, self.kept = <Entry*>cnp.PyArray_DATA(chosen), <Box*>cnp.PyArray_DATA(kept)
        self.kept_counts = <Py_ssize_t*>cnp.PyArray_DATA(kept_counts)

    cdef bint keep(self, Box box, Py_ssize_t label) noexcept:
        cdef Box* kept = self.kept + label * self.each
        cdef Py_ssize_t size = self.kept_counts[label], i
        if size == self.each:
            return False
        for i in range(size - 1, -1, -1):
            if overlap(box, kept[i]) > self.threshold:
                return False
        kept[size] = box
        self.kept_counts[label] += 1
        return True

    cdef const float* corners(self, const float* boxes, Py_ssize_t variants, Entry entry) noexcept:
        cdef Py_ssize_t variant = entry.index // self.count if variants > 1 else 0
        return boxes + 4 * (entry.index % self.count * variants + variant)

    cdef Py_ssize_t choose(self, const float* boxes, Py_ssize_t variants, cnp.ndarray scores) except -1:
        """Fills `chosen`, and gives the number of choices. `boxes` is [count, 1 or classes, 4]."""
        cdef Candidates candidates = Candidates(scores, self.least_score, self.limit)
        cdef Py_ssize_t found = 0
        cdef Entry entry
        memset(self.kept_counts, 0, self.classes * sizeof(Py_ssize_t))
        while found < self.limit and candidates.take(&entry):
            if self.keep(box_at(self.corners(boxes, variants, entry)), entry.index // self.count):
                self.chosen[found] = entry
                found += 1
        return found


cdef check_boxes(cnp.ndarray boxes, cnp.ndarray scores):
    if boxes.shape[0] != scores.shape[0] or boxes.shape[1] != 4:
        raise ValueError("each score needs a box of 4 coordinates")


def suppress(given_boxes, given_scores, Py_ssize_t limit, float threshold, float least_score):
    """The indices that a `Suppressor` chooses."""
    cdef cnp.ndarray boxes = floats(given_boxes, 2), scores = floats(given_scores, 1)
    check_boxes(boxes, scores)
    cdef Suppressor suppressor = Suppressor(scores.shape[0], 1, limit, limit, threshold, least_score)
    cdef cnp.npy_intp found = suppressor.choose(<float*>cnp.PyArray_DATA(boxes), 1, scores[:, None]), i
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
    cdef Suppressor suppressor = Suppressor(count, classes, each, size, threshold, least_score)
    cdef Py_ssize_t image, found, i, side
    cdef const float* its_boxes
    cdef const float* corners
    cdef float corner
    cdef Entry entry
    for image in range(batch):
        its_boxes = <float*>cnp.PyArray_GETPTR4(boxes, image, 0, 0, 0)
        found = suppressor.choose(its_boxes, variants, scores[image])
        (<int32_t*>cnp.PyArray_DATA(counts))[image] = found
        for i in range(found):
            entry = suppressor.chosen[i]
            corners = suppressor.corners(its_boxes, variants, entry)
            (<float*>cnp.PyArray_GETPTR2(best_scores, image, i))[0] = entry.score
            (<float*>cnp.PyArray_GETPTR2(best_classes, image, i))[0] = entry.index // count
            for side in range(4):
                corner = corners[side]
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
