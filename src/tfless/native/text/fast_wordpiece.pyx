"""WordPiece in one pass, by LinMaxMatch (Song and others, "Fast WordPiece Tokenization", 2021).

Where the trie cannot go on, a node's *failure pops* are the tokens to give, and its *failure link* is the
node that stands for the rest. A token is packed in 31 bits: whether it is a suffix, its id, and its length.
"""

cimport cython
cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t

from tfless.native.text.buffers cimport Integers, Text, Tokens
from tfless.native.text.double_array cimport ABSENT, ROOT, Trie, descend, own_copy, trie_of, value_of
from tfless.native.text.string_arrays cimport Span, contiguous, span_of, string_at
from tfless.native.text.utf8 cimport MALFORMED, read_character

cnp.import_array()


cdef enum:
    IS_SUFFIX = 0x40000000

cdef enum Kind:
    LETTER = 0
    SPACE = 1
    PUNCTUATION = 2

cdef uint32_t NO_LINK = 0xffffffffU


cdef struct Failure:
    uint32_t link
    uint32_t pops  # their offset in the pool, then 8 bits for their number less one


cdef inline int64_t id_of(int64_t packed) noexcept:
    return (packed & (IS_SUFFIX - 1)) >> 8


cdef int damaged(str what) except -1:
    raise ValueError(f"the vocabulary is damaged: {what}")


@cython.final
cdef class FastWordpiece:
    """A vocabulary. Given `kinds`, the `Kind` of each code point, it also splits text into words."""

    cdef cnp.ndarray units, failures, pops, bare_suffix_tokens, kinds
    cdef Trie trie
    cdef bytes suffix, unknown
    cdef int64_t suffix_root, punctuation_link, unknown_id, most_word_bytes

    def __cinit__(
        self, *, trie, failures, pops, bare_suffix_tokens, kinds, bytes suffix not None,
        bytes unknown not None, int64_t suffix_root, int64_t punctuation_link, int64_t unknown_id,
        int64_t most_word_bytes,
    ):
        self.units, self.failures = own_copy(trie, cnp.NPY_UINT32), own_copy(failures, cnp.NPY_UINT32)
        self.pops = own_copy(pops, cnp.NPY_INT32)
        self.bare_suffix_tokens = own_copy(bare_suffix_tokens, cnp.NPY_INT32)
        self.kinds = None if kinds is None else contiguous(kinds, cnp.NPY_UINT8)
        self.trie = trie_of(self.units)
        self.suffix, self.unknown, self.unknown_id = suffix, unknown, unknown_id
        self.suffix_root, self.punctuation_link = suffix_root, punctuation_link
        self.most_word_bytes = most_word_bytes

    def tokenize(self, tensor):
        """The tokens, ids, row splits, starts and ends."""
        cdef cnp.ndarray strings = contiguous(tensor, cnp.NPY_OBJECT)
        cdef Matcher matcher = Matcher(self)
        cdef Py_ssize_t row
        for row in range(cnp.PyArray_SIZE(strings)):
            matcher.text = span_of(string_at(strings, row))
            matcher.settled = matcher.ids.count
            if self.kinds is None:
                matcher.match_word()
            else:
                matcher.match_words()
            matcher.tokens.end_row()
        values, splits, starts, ends = matcher.tokens.tensors()
        return values, matcher.ids.array(), splits, starts, ends

    cdef inline Kind read_kind(self, const uint8_t** cursor, const uint8_t* end) noexcept:
        cdef int32_t point = read_character(cursor, end)
        if point == MALFORMED or point >= cnp.PyArray_SIZE(self.kinds):
            return LETTER
        return <Kind>(<const uint8_t*>cnp.PyArray_DATA(self.kinds))[point]


@cython.final
@cython.internal
cdef class Matcher:
    """The state of one call."""

    cdef FastWordpiece model
    cdef Tokens tokens
    cdef Integers ids
    cdef Text spelling
    cdef Span text
    cdef int64_t node
    cdef Py_ssize_t word_start, token_start
    cdef Py_ssize_t settled  # the tokens that an unknown word can no longer take back

    def __cinit__(self, FastWordpiece model not None):
        self.model, self.tokens, self.ids, self.spelling = model, Tokens(), Integers(), Text()

    cdef int match_word(self) except -1:
        cdef const uint8_t* at = self.text.start
        if at == self.text.end:
            return 0
        self.start_word(at)
        if self.text.end - at > self.model.most_word_bytes:
            return self.make_unknown(self.text.end)
        while at < self.text.end:
            if not self.advance(at, at + 1):
                return self.make_unknown(self.text.end)
            at += 1
        return self.end_word(at)

    cdef int match_words(self) except -1:
        cdef const uint8_t* at = self.text.start
        cdef const uint8_t* after = at
        cdef const uint8_t* word
        cdef Kind kind = LETTER, previous_kind = LETTER
        while at < self.text.end:
            word = at
            self.start_word(word)
            while at < self.text.end:
                after, previous_kind = at, kind
                kind = self.model.read_kind(&after, self.text.end)
                if after - word > self.model.most_word_bytes or not self.advance(at, after):
                    break
                at = after
            if at == self.text.end:
                self.end_word(at)
            elif kind == SPACE:
                self.end_word(at)
                at = after
            elif kind == LETTER and previous_kind != PUNCTUATION:
                at = self.end_of_letters(after)
                self.make_unknown(at)
            elif at == word:
                at = after
                self.make_unknown(at)
            else:
                self.end_word(at)
        return 0

    cdef const uint8_t* end_of_letters(self, const uint8_t* at) noexcept:
        cdef const uint8_t* after = at
        while after < self.text.end and self.model.read_kind(&after, self.text.end) == LETTER:
            at = after
        return at

    cdef inline void start_word(self, const uint8_t* at) noexcept:
        self.node = ROOT
        self.word_start = self.token_start = at - self.text.start

    cdef inline bint advance(self, const uint8_t* start, const uint8_t* end) except -1:
        """Take some bytes into the trie, giving tokens until they fit. False if they never do."""
        cdef int64_t child = descend(self.model.trie, self.node, start, end)
        while child == ABSENT:
            if not self.follow_link():
                return False
            child = descend(self.model.trie, self.node, start, end)
        self.node = child
        return True

    cdef bint follow_link(self) except -1:
        """Each link gives a token, which must fit in the text, so even a cycle of links ends."""
        if self.node >= min(cnp.PyArray_SIZE(self.model.failures) // 2, self.model.trie.size):
            damaged("a link leads outside its trie")
        cdef Failure failure = (<const Failure*>cnp.PyArray_DATA(self.model.failures))[self.node]
        cdef int64_t packed = value_of(self.model.trie, self.node)
        if packed != ABSENT:
            self.add(packed)
        elif failure.link == NO_LINK:
            return False
        else:
            self.add_all(self.model.pops, failure.pops >> 8, (failure.pops & 0xff) + 1)
        self.node = failure.link
        return True

    cdef int end_word(self, const uint8_t* end) except -1:
        cdef cnp.ndarray bare = self.model.bare_suffix_tokens
        if self.node == ROOT:
            # With an empty suffix indicator a whole word can end here, and TensorFlow leaves it unsettled.
            return 0
        if self.node == self.model.suffix_root and self.ids.count == self.settled:
            # The word is the suffix indicator itself, whose tokens were worked out beforehand.
            if cnp.PyArray_SIZE(bare) == 1 and id_of(bare[0]) == self.model.unknown_id:
                return self.make_unknown(end)
            self.add_all(bare, 0, cnp.PyArray_SIZE(bare))
        while self.node != self.model.suffix_root and self.node != self.model.punctuation_link:
            if not self.follow_link():
                return self.make_unknown(end)
        self.settled = self.ids.count
        return 0

    cdef int add_all(self, cnp.ndarray pool, int64_t first, int64_t count) except -1:
        if first + count > cnp.PyArray_SIZE(pool):
            damaged("a list of tokens lies outside its pool")
        cdef int64_t i
        for i in range(first, first + count):
            self.add((<const int32_t*>cnp.PyArray_DATA(pool))[i])
        return 0

    cdef int add(self, int64_t packed) except -1:
        cdef Py_ssize_t start = self.token_start, end = start + (packed & 0xff) + 1
        cdef Span part = span_of(self.model.suffix)
        if start > self.word_start:
            self.spelling.add(part.start, part.end)
        elif packed & IS_SUFFIX:
            end += part.end - part.start  # the word itself starts with the suffix indicator
        if end > self.text.end - self.text.start:
            damaged("a token is longer than the text that matched it")
        if id_of(packed) == self.model.unknown_id:
            part = span_of(self.model.unknown)
        else:
            part = Span(self.text.start + start, self.text.start + end)
        self.spelling.add(part.start, part.end)
        self.tokens.add(self.spelling.take(), start, end)
        self.token_start = end
        return self.ids.add(id_of(packed))

    cdef int make_unknown(self, const uint8_t* end) except -1:
        """Replace the word's tokens so far with the unknown token."""
        self.tokens.keep_first(self.settled)
        self.ids.count = self.settled
        self.tokens.add(self.model.unknown, self.word_start, end - self.text.start)
        self.settled += 1
        return self.ids.add(self.model.unknown_id)
