"""WordPiece: each word becomes the longest token that starts it, and then the longest suffixes."""

cimport cython
cimport numpy as cnp
from libc.stdint cimport int64_t, uint8_t

from tfless.native.text.buffers cimport Tokens
from tfless.native.text.string_arrays cimport Span, bytes_of, contiguous, span_of, string_at
from tfless.native.text.utf8 cimport read_character
from tfless.native.text.vocabulary cimport ABSENT, ROOT, Vocabulary

cnp.import_array()


@cython.final
cdef class Wordpiece:
    """Without an `unknown` token, what is unknown stands for itself."""

    cdef bytes suffix, unknown
    cdef int64_t most_word_bytes, most_token_characters
    cdef bint split_unknown

    def __cinit__(
        self, bytes suffix not None, bytes unknown, int64_t most_word_bytes, int64_t most_token_characters,
        bint split_unknown,
    ):
        self.suffix, self.unknown, self.split_unknown = suffix, unknown, split_unknown
        self.most_word_bytes = most_word_bytes
        self.most_token_characters = most_token_characters if most_token_characters > 0 else -1

    def tokenize(self, tensor, Vocabulary vocabulary not None):
        """The tokens, row splits, starts and ends."""
        cdef cnp.ndarray words = contiguous(tensor, cnp.NPY_OBJECT)
        cdef Tokens tokens = Tokens()
        cdef Span suffix = span_of(self.suffix)
        cdef int64_t suffix_root = vocabulary.descend(ROOT, suffix.start, suffix.end)
        cdef Py_ssize_t row, before
        cdef bytes word, whole
        for row in range(cnp.PyArray_SIZE(words)):
            word, before = string_at(words, row), tokens.starts.count
            whole = word if self.unknown is None else self.unknown
            if len(word) > self.most_word_bytes:
                # TensorFlow ends a long word's token at the token's own length, and not at the word's.
                tokens.add(whole, 0, len(whole))
            elif not self.split_word(span_of(word), vocabulary, suffix_root, tokens):
                tokens.keep_first(before)
                tokens.add(whole, 0, len(word))
            tokens.end_row()
        return tokens.tensors()

    cdef bint split_word(
        self, Span word, Vocabulary vocabulary, int64_t suffix_root, Tokens tokens
    ) except -1:
        cdef const uint8_t* at = word.start
        cdef const uint8_t* start
        cdef int64_t root = ROOT
        cdef bytes token
        while at < word.end:
            start = at
            token = self.longest_token(vocabulary, root, &at, word.end)
            if token is None:
                if not self.split_unknown:
                    return False
                read_character(&at, word.end)
                token = bytes_of(start, at) if self.unknown is None else self.unknown
                if start > word.start:
                    token = self.suffix + token
            tokens.add(token, start - word.start, at - word.start)
            root = suffix_root
        return True

    cdef bytes longest_token(
        self, Vocabulary vocabulary, int64_t node, const uint8_t** cursor, const uint8_t* end
    ):
        """The longest token of whole characters below a node, or None. The cursor moves past it."""
        cdef const uint8_t* at = cursor[0]
        cdef const uint8_t* start
        cdef int64_t token = ABSENT, characters = 0
        while at < end and characters != self.most_token_characters:
            start = at
            read_character(&at, end)
            node = vocabulary.descend(node, start, at)
            if node == ABSENT:
                break
            if vocabulary.token_at(node) != ABSENT:
                token, cursor[0] = vocabulary.token_at(node), at
            characters += 1
        return None if token == ABSENT else <bytes>vocabulary.tokens[token]
