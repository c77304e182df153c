"""Replaces text character by character, from a trie of the characters that change."""

cimport cython
cimport numpy as cnp
from libc.stdint cimport int64_t, uint8_t

from tfless.native.text.buffers cimport Integers, Text
from tfless.native.text.double_array cimport ABSENT, ROOT, Trie, descend, own_copy, trie_of, value_of
from tfless.native.text.string_arrays cimport Span, contiguous, new_like, set_string, span_of, string_at
from tfless.native.text.utf8 cimport read_character

cnp.import_array()


# A character's value: whether it changes, then its replacement's offset in the pool and size.
cdef enum:
    CHANGES = 0x40000000
    SIZE_BITS = 6


@cython.final
cdef class FastNormalizer:
    cdef cnp.ndarray units
    cdef Trie trie
    cdef bytes pool
    cdef int64_t value_of_nul

    def __cinit__(self, trie, int64_t value_of_nul, bytes pool not None):
        self.units = own_copy(trie, cnp.NPY_UINT32)
        self.trie, self.value_of_nul, self.pool = trie_of(self.units), value_of_nul, pool

    def normalize(self, tensor, bint with_offsets):
        """The strings, the source of each of their bytes and of their ends, and the row splits of those."""
        cdef cnp.ndarray strings = contiguous(tensor, cnp.NPY_OBJECT)
        cdef cnp.ndarray result = new_like(strings, cnp.NPY_OBJECT)
        cdef Integers offsets = Integers(), splits = Integers()
        cdef Text out = Text()
        cdef Py_ssize_t i
        splits.add(0)
        for i in range(cnp.PyArray_SIZE(strings)):
            self.normalize_one(span_of(string_at(strings, i)), out, offsets if with_offsets else None)
            set_string(result, i, out.take())
            splits.add(offsets.count)
        return result, offsets.array(), splits.array()

    cdef int normalize_one(self, Span text, Text out, Integers offsets) except -1:
        cdef const uint8_t* at = text.start
        cdef const uint8_t* start
        cdef Span part
        cdef Py_ssize_t i
        cdef bint changes
        while at < text.end:
            start = at
            read_character(&at, text.end)
            part = Span(start, at)
            changes = self.replace(&part)
            out.add(part.start, part.end)
            if offsets is not None:
                for i in range(part.end - part.start):
                    offsets.add(start - text.start + (0 if changes else i))
        if offsets is not None:
            offsets.add(text.end - text.start)
        return 0

    cdef inline bint replace(self, Span* character) except -1:
        """Point at the character's replacement, if it has one."""
        cdef int64_t value = self.value_of_nul
        if character.start[0]:
            value = value_of(self.trie, descend(self.trie, ROOT, character.start, character.end))
        if value == ABSENT or not value & CHANGES:
            return False
        cdef int64_t size = value & ((1 << SIZE_BITS) - 1)
        cdef int64_t offset = (value & (CHANGES - 1)) >> SIZE_BITS if size else 0
        if offset + size > len(self.pool):
            raise ValueError("the vocabulary is damaged: a replacement lies outside its pool")
        character.start = span_of(self.pool).start + offset
        character.end = character.start + size
        return True
