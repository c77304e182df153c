"""Checked walks in a double-array trie, as the darts-clone library lays one out.

Each 32-bit unit is a node, with its label and the offset of its children, or else the value of a key.
"""

cimport numpy as cnp
from libc.stdint cimport int64_t, uint8_t, uint32_t


cdef enum:
    ROOT = 0
    ABSENT = -1


cdef struct Trie:
    const uint32_t* units
    int64_t size


cdef inline cnp.ndarray own_copy(vector, int type_number):
    """An aligned copy, which nothing can change once it has been checked."""
    return cnp.PyArray_FROM_OTF(vector, type_number, cnp.NPY_ARRAY_IN_ARRAY | cnp.NPY_ARRAY_ENSURECOPY)


cdef inline Trie trie_of(cnp.ndarray units) noexcept:
    """`units` is a contiguous uint32 array, which must outlive the trie."""
    return Trie(<const uint32_t*>cnp.PyArray_DATA(units), cnp.PyArray_SIZE(units))


cdef inline int64_t first_child(Trie trie, int64_t node) noexcept:
    cdef uint32_t unit = trie.units[node]
    return node ^ ((unit >> 10) << ((unit & 0x200) >> 6))


cdef inline int64_t child_of(Trie trie, int64_t node, uint8_t label) noexcept:
    if not 0 <= node < trie.size:
        return ABSENT
    cdef int64_t child = first_child(trie, node) ^ label
    if child >= trie.size or (trie.units[child] & 0x800000ffU) != label:
        return ABSENT
    return child


cdef inline int64_t descend(Trie trie, int64_t node, const uint8_t* start, const uint8_t* end) noexcept:
    while start < end and node != ABSENT:
        node = child_of(trie, node, start[0])
        start += 1
    return node


cdef inline int64_t value_of(Trie trie, int64_t node) except -2:
    """The value of the key that ends at a node, or ABSENT if none does."""
    if not 0 <= node < trie.size or not trie.units[node] & 0x100:
        return ABSENT
    cdef int64_t leaf = first_child(trie, node)
    if leaf >= trie.size:
        raise ValueError("the vocabulary is damaged: a value lies outside its trie")
    return trie.units[leaf] & 0x7fffffff
