"""SentencePiece's unigram model: the pieces that spell a text with the highest total score, by Viterbi.

Pieces in another order often have the same total, as in "1", "00", "0". Rounding then decides, so the
precision of each sum here is that of the SentencePiece in TF Text, which later versions have changed.
"""

cimport cython
cimport numpy as cnp
from libc.stdint cimport int64_t

from tfless.native.text.buffers cimport Integers, Tokens
from tfless.native.text.string_arrays cimport Span, bytes_of, contiguous, new_vector, span_of
from tfless.native.text.utf8 cimport promised_size
from tfless.native.text.vocabulary cimport ABSENT, ROOT, Vocabulary

cnp.import_array()


cdef struct Path:  # the best way to reach one offset
    float score
    int64_t last_piece  # ABSENT for an unknown character
    int64_t previous
    int64_t following  # set on the way back from the end


cdef inline void offer(Path* best, double score, int64_t piece, int64_t previous) noexcept:
    if best.previous == ABSENT or score > best.score:
        best.score, best.last_piece, best.previous = score, piece, previous


@cython.final
cdef class Unigram:
    """A piece's id is its index. `byte_pieces` is empty, or has the piece and id that stand for each byte."""

    cdef Vocabulary vocabulary
    cdef cnp.ndarray scores
    cdef int64_t unknown_id
    cdef float unknown_score
    cdef list byte_pieces

    def __cinit__(
        self, list pieces not None, scores, int64_t unknown_id, float unknown_score, list byte_pieces
    ):
        self.vocabulary, self.scores = Vocabulary(pieces), contiguous(scores, cnp.NPY_FLOAT64)
        if cnp.PyArray_SIZE(self.scores) != len(pieces):
            raise ValueError("each piece must have a score")
        self.unknown_id, self.unknown_score, self.byte_pieces = unknown_id, unknown_score, byte_pieces

    def tokenize(self, list texts not None):
        """The pieces, ids, row splits, starts and ends of texts that have been normalized."""
        cdef Py_ssize_t longest = max(map(len, texts), default=0)
        cdef cnp.ndarray memory = new_vector((longest + 1) * sizeof(Path), cnp.NPY_UINT8)
        cdef Path* best = <Path*>cnp.PyArray_DATA(memory)
        cdef Tokens tokens = Tokens()
        cdef Integers ids = Integers()
        for text in texts:
            self.search(span_of(<bytes?>text), best)
            self.follow(span_of(text), best, tokens, ids)
            tokens.end_row()
        pieces, splits, starts, ends = tokens.tensors()
        return pieces, ids.array(), splits, starts, ends

    cdef void search(self, Span text, Path* best) noexcept:
        cdef const double* scores = <const double*>cnp.PyArray_DATA(self.scores)
        cdef int64_t start, end, character_end, node, piece, size = text.end - text.start
        cdef bint is_known
        cdef float unknown_total
        for end in range(size + 1):
            best[end] = Path(0, ABSENT, ABSENT, ABSENT)
        start = 0
        while start < size:
            character_end = min(start + promised_size(text.start[start]), size)
            node, is_known = ROOT, False
            for end in range(start + 1, size + 1):
                node = self.vocabulary.descend(node, text.start + end - 1, text.start + end)
                if node == ABSENT:
                    break
                piece = self.vocabulary.token_at(node)
                if piece != ABSENT:
                    offer(&best[end], scores[piece] + best[start].score, piece, start)
                    is_known |= end == character_end
            if not is_known:
                unknown_total = self.unknown_score + best[start].score
                offer(&best[character_end], unknown_total, ABSENT, start)
            start = character_end

    cdef int follow(self, Span text, Path* best, Tokens tokens, Integers ids) except -1:
        cdef int64_t piece, start = text.end - text.start, end, size = start
        while start > 0:
            best[best[start].previous].following = start
            start = best[start].previous
        while start < size:
            end = best[start].following
            piece = best[end].last_piece
            if piece != ABSENT:
                tokens.add(self.vocabulary.tokens[piece], start, end)
                ids.add(piece)
            elif self.byte_pieces:
                self.add_bytes(text, start, end, tokens, ids)
            else:
                while end < size and best[best[end].following].last_piece == ABSENT:
                    end = best[end].following
                tokens.add(bytes_of(text.start + start, text.start + end), start, end)
                ids.add(self.unknown_id)
            start = end
        return 0

    cdef int add_bytes(self, Span text, int64_t start, int64_t end, Tokens tokens, Integers ids) except -1:
        """The last byte has the character's offsets, and the others are empty at its start."""
        cdef int64_t at
        for at in range(start, end):
            piece, number = self.byte_pieces[text.start[at]]
            tokens.add(piece, start, end if at == end - 1 else start)
            ids.add(number)
        return 0
