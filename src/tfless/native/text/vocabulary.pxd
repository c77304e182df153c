cimport cython
cimport numpy as cnp
from libc.stdint cimport int64_t, uint8_t, uint64_t


cdef enum:
    ROOT = 0
    ABSENT = -1


cdef struct Node:
    int64_t edge  # its parent and label, or 0 in a free slot
    int64_t token  # counted from 1, or 0 if none ends here


cdef inline int64_t edge_of(int64_t parent, uint8_t label) noexcept:
    return ((parent + 1) << 8) | label


@cython.final
cdef class Vocabulary:
    cdef list tokens
    cdef cnp.ndarray memory
    cdef Node* nodes
    cdef int bits

    cdef inline int64_t slot_of(self, int64_t edge) noexcept:
        cdef int64_t slot = (<uint64_t>edge * 0x9e3779b97f4a7c15ULL) >> (64 - self.bits)
        while self.nodes[slot].edge and self.nodes[slot].edge != edge:
            slot = (slot + 1) & ((1LL << self.bits) - 1)
        return slot

    cdef inline int64_t descend(self, int64_t node, const uint8_t* start, const uint8_t* end) noexcept:
        while start < end and node != ABSENT:
            node = self.slot_of(edge_of(node, start[0]))
            if not self.nodes[node].edge:
                return ABSENT
            start += 1
        return node

    cdef inline int64_t token_at(self, int64_t node) noexcept:
        """The index of the token that ends at a node, or ABSENT."""
        return self.nodes[node].token - 1
