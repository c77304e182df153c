"""Runs a regular expression whose every alternative is one character of a class, or a run of them.

It knows no syntax. It asks once for the classes of each character that it meets, and keeps them in a table.
"""

cimport cython
cimport numpy as cnp
from libc.stdint cimport int32_t, uint8_t

from tfless.native.text.buffers cimport Text, Tokens
from tfless.native.text.string_arrays cimport (
    Span,
    bytes_of,
    contiguous,
    new_like,
    set_string,
    span_of,
    string_at,
)
from tfless.native.text.utf8 cimport CODE_POINTS, MALFORMED, read_character

cnp.import_array()


cdef enum:
    CLASSES = 0x3f
    KEPT = 0x40
    KNOWN = 0x80

MOST_CLASSES = 6


cdef bint is_well_formed(Span text) noexcept:
    while text.start < text.end:
        if read_character(&text.start, text.end) == MALFORMED:
            return False
    return True


@cython.final
cdef class CharacterClasses:
    """`classes` has, for each alternative in order, a test of one character and whether it repeats.

    `keeps` tests whether a match is a token, when splitting.
    """

    cdef list tests
    cdef object keeps
    cdef uint8_t repeated
    cdef cnp.ndarray table

    def __cinit__(self, list classes not None, keeps=None):
        if len(classes) > MOST_CLASSES:
            raise ValueError("there are too many classes")
        self.tests, self.keeps = [test for test, _ in classes], keeps
        self.repeated = sum([repeats << bit for bit, (_, repeats) in enumerate(classes)])
        cdef cnp.npy_intp size = CODE_POINTS
        self.table = cnp.PyArray_ZEROS(1, &size, cnp.NPY_UINT8, 0)

    cdef int ask(self, bytes character) except -1:
        cdef int flags = sum([test(character) << bit for bit, test in enumerate(self.tests)])
        if flags and self.keeps is not None and self.keeps(character):
            flags |= KEPT
        return flags | KNOWN

    cdef inline int read_flags(self, const uint8_t** cursor, const uint8_t* end) except -1:
        """The flags of the well-formed character at the cursor, which it moves on."""
        cdef const uint8_t* start = cursor[0]
        cdef int32_t point = read_character(cursor, end)
        cdef uint8_t* table = <uint8_t*>cnp.PyArray_DATA(self.table)
        if not table[point]:
            table[point] = self.ask(bytes_of(start, cursor[0]))
        return table[point]

    cdef int find(self, Span text, Span* match) except -1:
        """The flags of the first match's first character, or 0 if nothing matches."""
        cdef int flags = 0
        cdef const uint8_t* at = text.start
        while not flags & CLASSES:
            if at == text.end:
                return 0
            match.start = at
            flags = self.read_flags(&at, text.end)
        match.end = at
        cdef int first_class = flags & -flags
        if first_class & self.repeated:
            while at < text.end and self.read_flags(&at, text.end) & first_class:
                match.end = at
        return flags

    def replace(self, tensor, list around_match not None, replace_malformed):
        """Replace each match with itself as the joint between the strings of `around_match`."""
        cdef cnp.ndarray strings = contiguous(tensor, cnp.NPY_OBJECT)
        cdef cnp.ndarray result = new_like(strings, cnp.NPY_OBJECT)
        cdef Text out = Text()
        cdef Py_ssize_t i
        cdef bytes item
        for i in range(cnp.PyArray_SIZE(strings)):
            item = string_at(strings, i)
            if is_well_formed(span_of(item)):
                set_string(result, i, self.replace_one(item, around_match, out))
            else:
                set_string(result, i, replace_malformed(item))
        return result

    cdef bytes replace_one(self, bytes item, list around_match, Text out):
        cdef Span rest = span_of(item), match, literal
        cdef Py_ssize_t piece
        while self.find(rest, &match):
            out.add(rest.start, match.start)
            for piece in range(len(around_match)):
                if piece:
                    out.add(match.start, match.end)
                literal = span_of(<bytes?>around_match[piece])
                out.add(literal.start, literal.end)
            rest.start = match.end
        if rest.start == span_of(item).start:
            return item
        out.add(rest.start, rest.end)
        return out.take()

    def split(self, tensor, split_malformed):
        """The tokens between matches, with the kept matches: values, row splits, starts and ends."""
        cdef cnp.ndarray strings = contiguous(tensor, cnp.NPY_OBJECT)
        cdef Tokens tokens = Tokens()
        cdef Py_ssize_t row
        cdef bytes item
        for row in range(cnp.PyArray_SIZE(strings)):
            item = string_at(strings, row)
            if is_well_formed(span_of(item)):
                self.split_one(span_of(item), tokens)
            else:
                for start, end in split_malformed(item):
                    tokens.add(item[start:end], start, end)
            tokens.end_row()
        return tokens.tensors()

    cdef int split_one(self, Span text, Tokens tokens) except -1:
        cdef Span rest = text, match
        cdef int flags
        while flags := self.find(rest, &match):
            add_token(tokens, text, rest.start, match.start)
            if self.is_kept(match, flags):
                add_token(tokens, text, match.start, match.end)
            rest.start = match.end
        return add_token(tokens, text, rest.start, rest.end)

    cdef bint is_kept(self, Span match, int flags) except -1:
        cdef const uint8_t* second = match.start
        read_character(&second, match.end)
        if second == match.end:
            return (flags & KEPT) != 0
        return self.keeps is not None and bool(self.keeps(bytes_of(match.start, match.end)))


cdef inline int add_token(Tokens tokens, Span text, const uint8_t* start, const uint8_t* end) except -1:
    if start < end:
        tokens.add(bytes_of(start, end), start - text.start, end - text.start)
    return 0
