"""Searches of text for the keys of a double-array trie."""

cimport cython
cimport numpy as cnp
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport strlen

from tfless.native.text.buffers cimport Integers, Text
from tfless.native.text.double_array cimport ABSENT, ROOT, Trie, child_of, own_copy, trie_of, value_of
from tfless.native.text.string_arrays cimport Span, contiguous, new_vector, span_of

cnp.import_array()


cdef struct Path:  # the best way to reach one offset
    float score
    int64_t last_piece
    int64_t previous


cdef inline void offer(Path* best, Path other) noexcept:
    if best.previous == ABSENT or best.score < other.score:
        best[0] = other


@cython.final
cdef class Prefixes:
    cdef cnp.ndarray units
    cdef Trie trie

    def __cinit__(self, trie):
        self.units = own_copy(trie, cnp.NPY_UINT32)
        self.trie = trie_of(self.units)

    cdef inline int64_t next_key(self, int64_t* node, const uint8_t** cursor, const uint8_t* end) except -2:
        """Walk on to the end of the next key, and give its value; ABSENT if there are no more."""
        cdef int64_t value = ABSENT
        while value == ABSENT and node[0] != ABSENT and cursor[0] < end:
            node[0] = child_of(self.trie, node[0], cursor[0][0])
            value = value_of(self.trie, node[0])
            cursor[0] += 1
        return value

    def keys_at(self, bytes item not None, Py_ssize_t start):
        """The value and end of each key that starts at an offset, shortest first."""
        if not 0 <= start <= len(item):
            raise IndexError("the offset is outside the text")
        cdef Span text = span_of(item)
        cdef const uint8_t* at = text.start + start
        cdef int64_t value, node = ROOT
        found = []
        while (value := self.next_key(&node, &at, text.end)) != ABSENT:
            found.append((value, at - text.start))
        return found

    def replace(self, bytes item not None, bytes pool not None):
        """Replace the longest keys, from the left. A key's value is the offset of a C string in `pool`."""
        cdef Span rest = span_of(item), part
        cdef Text out = Text()
        cdef const uint8_t* at
        cdef int64_t node, value
        while rest.start < rest.end:
            node, at = ROOT, rest.start
            part = Span(at, at + 1)
            rest.start += 1
            while (value := self.next_key(&node, &at, rest.end)) != ABSENT:
                if value >= len(pool):
                    raise ValueError("the vocabulary is damaged: a replacement lies outside its pool")
                part.start = span_of(pool).start + value
                part.end = part.start + strlen(<const char*>part.start)  # bytes always end with a NUL
                rest.start = at
            out.add(part.start, part.end)
        return out.take()

    def best_pieces(self, list texts not None, piece_scores, int64_t unknown, float unknown_score):
        """For each text, the values of the keys that spell it with the highest total score; and row splits.

        Unless `unknown` is negative, it can stand for any run of bytes, at `unknown_score` for each.
        """
        cdef cnp.ndarray scores = contiguous(piece_scores, cnp.NPY_FLOAT32)
        cdef Py_ssize_t at, longest = max(map(len, texts), default=0)
        cdef cnp.ndarray memory = new_vector((longest + 1) * sizeof(Path), cnp.NPY_UINT8)
        cdef Path* best = <Path*>cnp.PyArray_DATA(memory)
        cdef Integers pieces = Integers(), splits = Integers(), backwards = Integers()
        splits.add(0)
        for text in texts:
            self.search(span_of(<bytes?>text), best, scores, unknown, unknown_score)
            at = len(text)
            while best[at].previous != ABSENT:
                backwards.add(best[at].last_piece)
                at = best[at].previous
            while backwards.count:
                backwards.count -= 1
                pieces.add(backwards.items[backwards.count])
            splits.add(pieces.count)
        return pieces.array(), splits.array()

    cdef int search(
        self, Span text, Path* best, cnp.ndarray scores, int64_t unknown, float unknown_score
    ) except -1:
        """Viterbi's algorithm."""
        cdef Py_ssize_t start, size = text.end - text.start
        for start in range(size + 1):
            best[start] = Path(0, ABSENT, ABSENT)
        cdef const uint8_t* at
        cdef int64_t node, piece, run_start
        cdef float score
        for start in range(size):
            if start and best[start].previous == ABSENT:
                continue
            if unknown >= 0:
                run_start = best[start].previous if best[start].last_piece == unknown else start
                offer(&best[start + 1], Path(best[start].score + unknown_score, unknown, run_start))
            node, at = ROOT, text.start + start
            while (piece := self.next_key(&node, &at, text.end)) != ABSENT:
                if piece >= cnp.PyArray_SIZE(scores):
                    raise ValueError("the vocabulary is damaged: a piece has no score")
                score = best[start].score + (<const float*>cnp.PyArray_DATA(scores))[piece]
                offer(&best[at - text.start], Path(score, piece, start))
        return 0
