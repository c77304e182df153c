# A binary heap of integers, with the smallest first. Its owner frees `keys` with PyMem_Free.

from cpython.mem cimport PyMem_Realloc
from libc.stdint cimport int64_t


cdef struct Heap:
    int64_t* keys
    Py_ssize_t size, room


cdef inline int push(Heap* heap, int64_t key) except -1:
    cdef Py_ssize_t at = heap.size
    cdef void* larger
    if heap.size == heap.room:
        larger = PyMem_Realloc(heap.keys, (2 * heap.room + 8) * sizeof(int64_t))
        if larger == NULL:
            raise MemoryError
        heap.keys, heap.room = <int64_t*>larger, 2 * heap.room + 8
    heap.size += 1
    while at and key < heap.keys[(at - 1) >> 1]:
        heap.keys[at] = heap.keys[(at - 1) >> 1]
        at = (at - 1) >> 1
    heap.keys[at] = key
    return 0


cdef inline void drop_smallest(Heap* heap) noexcept:
    heap.size -= 1
    cdef int64_t last = heap.keys[heap.size]
    cdef Py_ssize_t at = 0, child = 1
    while child < heap.size:
        child += child + 1 < heap.size and heap.keys[child + 1] < heap.keys[child]
        if last <= heap.keys[child]:
            break
        heap.keys[at] = heap.keys[child]
        at, child = child, 2 * child + 1
    heap.keys[at] = last
