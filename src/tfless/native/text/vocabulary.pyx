"""A trie of tokens, for other native modules to walk."""

cimport cython
cimport numpy as cnp
from libc.stdint cimport int64_t, uint8_t

cnp.import_array()


def count_prefixes(list tokens):
    cdef Py_ssize_t shared, count = 0
    cdef bytes token, previous = b""
    for token in sorted(tokens):
        shared = 0
        while shared < min(len(token), len(previous)) and token[shared] == previous[shared]:
            shared += 1
        count += len(token) - shared
        previous = token
    return count


@cython.final
cdef class Vocabulary:
    """Its nodes are the slots of a hash table, keyed by their parent and label."""

    def __cinit__(self, list tokens not None):
        self.tokens = list(tokens)
        self.bits = (count_prefixes(self.tokens) * 3 // 2 + 2).bit_length()
        cdef cnp.npy_intp size = 2LL << self.bits
        self.memory = cnp.PyArray_ZEROS(1, &size, cnp.NPY_INT64, 0)
        self.nodes = <Node*>cnp.PyArray_DATA(self.memory)
        self.nodes[ROOT].edge = ABSENT
        cdef int64_t index, node, edge
        cdef uint8_t label
        for index in range(len(self.tokens)):
            node = ROOT
            for label in <bytes?>self.tokens[index]:
                edge = edge_of(node, label)
                node = self.slot_of(edge)
                self.nodes[node].edge = edge
            self.nodes[node].token = index + 1
