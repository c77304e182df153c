"""Arrays of float32 scores, and a heap of them."""

cimport numpy as cnp

cdef struct Entry:
    float score
    Py_ssize_t index


cdef inline cnp.ndarray floats(object values, int rank):
    return cnp.PyArray_FROMANY(values, cnp.NPY_FLOAT32, rank, rank, cnp.NPY_ARRAY_IN_ARRAY)


cdef inline cnp.ndarray room(cnp.npy_intp count, size_t size):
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
