"""Unicode's normalization algorithm (UAX #15) on UTF-8, for any form whose tables it is given.

Text is cut into segments that cannot affect each other. Each is decomposed, put in canonical order and, in a
composed form, composed again. Malformed bytes pass through.
"""

cimport cython
cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.stdlib cimport qsort
from libc.string cimport memcmp

from tfless.native.text.buffers cimport Integers, Text
from tfless.native.text.string_arrays cimport Span, contiguous, new_like, set_string, span_of, string_at
from tfless.native.text.utf8 cimport CODE_POINTS, MALFORMED, read_character, write_character

cnp.import_array()


# A code point's entry in the table. Its high bits are the number of its decomposition, counted from 1.
cdef enum:
    COMBINING_CLASS = 0xff
    JOINS_PREVIOUS = 0x100
    JOINS_NEXT = 0x200
    DECOMPOSITION_SHIFT = 10

# Hangul syllables are composed by arithmetic from a leading consonant, a vowel and perhaps a trailing one.
cdef enum:
    FIRST_SYLLABLE = 0xac00
    FIRST_LEADING = 0x1100
    FIRST_VOWEL = 0x1161
    NO_TRAILING = 0x11a7
    LEADINGS = 19
    VOWELS = 21
    TRAILINGS = 28

cdef enum:
    POINT_BITS = 21
    POINT_MASK = 0x1fffff
    NO_COMPOSITE = -1


cdef inline bint is_syllable(int64_t point) noexcept:
    return 0 <= point - FIRST_SYLLABLE < LEADINGS * VOWELS * TRAILINGS


cdef inline bint is_trailing(int64_t point) noexcept:
    return 0 < point - NO_TRAILING < TRAILINGS


@cython.cdivision(True)
cdef inline int64_t hangul_composite(int64_t first, int64_t second) noexcept:
    cdef int64_t leading = first - FIRST_LEADING, vowel = second - FIRST_VOWEL
    if 0 <= leading < LEADINGS and 0 <= vowel < VOWELS:
        return FIRST_SYLLABLE + (leading * VOWELS + vowel) * TRAILINGS
    if is_syllable(first) and (first - FIRST_SYLLABLE) % TRAILINGS == 0 and is_trailing(second):
        return first + second - NO_TRAILING
    return NO_COMPOSITE


@cython.cdivision(True)
cdef int add_jamo(int64_t syllable, Integers points) except -1:
    cdef int64_t index = syllable - FIRST_SYLLABLE
    points.add(FIRST_LEADING + index // (VOWELS * TRAILINGS))
    points.add(FIRST_VOWEL + index // TRAILINGS % VOWELS)
    if index % TRAILINGS:
        points.add(NO_TRAILING + index % TRAILINGS)
    return 0


cdef int compare(const void* left, const void* right) noexcept nogil:
    cdef int64_t a = (<const int64_t*>left)[0], b = (<const int64_t*>right)[0]
    return (a > b) - (a < b)


@cython.final
cdef class Normalizer:
    """One normalization form.

    `joins_previous` and `joins_next` list the code points that have no boundary before them and after them.
    `compositions` maps pairs of code points to one, and is empty for a decomposed form.
    """

    cdef cnp.ndarray table
    cdef uint32_t* entries
    cdef Integers decompositions, decomposition_splits, pairs

    def __cinit__(
        self, dict combining_classes, dict decompositions, dict compositions, joins_previous, joins_next
    ):
        cdef cnp.npy_intp size = CODE_POINTS
        self.table = cnp.PyArray_ZEROS(1, &size, cnp.NPY_UINT32, 0)
        self.entries = <uint32_t*>cnp.PyArray_DATA(self.table)
        self.decompositions, self.decomposition_splits, self.pairs = Integers(), Integers(), Integers()
        for point, combining_class in combining_classes.items():
            self.mark(point, combining_class & COMBINING_CLASS)
        for point in joins_previous:
            self.mark(point, JOINS_PREVIOUS)
        for point in joins_next:
            self.mark(point, JOINS_NEXT)
        self.decomposition_splits.add(0)
        for character, decomposition in decompositions.items():
            self.mark(ord(character), self.decomposition_splits.count << DECOMPOSITION_SHIFT)
            for part in decomposition:
                self.decompositions.add(ord(part))
            self.decomposition_splits.add(self.decompositions.count)
        for pair, composite in sorted(compositions.items()):
            self.pairs.add(pair_key(ord(pair[0]), ord(pair[1])) | ord(composite))

    cdef int mark(self, int64_t point, uint32_t bits) except -1:
        if not 0 <= point < CODE_POINTS:
            raise ValueError(f"{point} is not a code point")
        self.entries[point] |= bits
        return 0

    cdef inline uint32_t entry(self, int64_t point) noexcept:
        return 0 if point == MALFORMED else self.entries[point]

    cdef inline int combining_class(self, int64_t point) noexcept:
        return self.entries[point] & COMBINING_CLASS

    def normalize(self, tensor):
        return self.run(tensor, None, None)

    def normalize_with_changes(self, tensor):
        """Also gives each change's start and end in the source and in the result, and their row splits."""
        cdef Integers changes = Integers(), splits = Integers()
        splits.add(0)
        return self.run(tensor, changes, splits), changes.array().reshape(-1, 4), splits.array()

    cdef cnp.ndarray run(self, tensor, Integers changes, Integers splits):
        cdef cnp.ndarray strings = contiguous(tensor, cnp.NPY_OBJECT)
        cdef cnp.ndarray result = new_like(strings, cnp.NPY_OBJECT)
        cdef Text out = Text()
        cdef Integers points = Integers()
        cdef Py_ssize_t i
        for i in range(cnp.PyArray_SIZE(strings)):
            set_string(result, i, self.normalize_one(string_at(strings, i), out, points, changes))
            if changes is not None:
                splits.add(changes.count // 4)
        return result

    cdef bytes normalize_one(self, bytes item, Text out, Integers points, Integers changes):
        cdef Span text = span_of(item)
        cdef Span segment = Span(text.start, text.start)
        cdef const uint8_t* copied = text.start
        cdef Py_ssize_t start
        while segment.end < text.end:
            segment.start = segment.end
            if not self.read_segment(&segment.end, text.end):
                continue
            out.add(copied, segment.start)
            copied, start = segment.end, out.size
            self.normalize_segment(segment, points, out)
            if changes is not None and not ends_with(out, start, segment):
                changes.add(segment.start - text.start)
                changes.add(segment.end - text.start)
                changes.add(start)
                changes.add(out.size)
        if copied == text.start:
            return item
        out.add(copied, text.end)
        return out.take()

    cdef inline bint read_segment(self, const uint8_t** cursor, const uint8_t* end) noexcept:
        """Move the cursor to the next boundary, and tell whether what it passed might change."""
        cdef int64_t point = read_character(cursor, end)
        cdef uint32_t entry = self.entry(point)
        cdef bint might_change = entry >> DECOMPOSITION_SHIFT or (is_syllable(point) and not self.pairs.count)
        cdef const uint8_t* after
        cdef int32_t following
        if not self.pairs.count and not might_change and entry & COMBINING_CLASS == 1:
            return False  # nothing sorts before such a mark, so ICU leaves it out of a change
        while entry & JOINS_NEXT and cursor[0] < end:
            after = cursor[0]
            following = read_character(&after, end)
            entry = self.entry(following)
            if not entry & JOINS_PREVIOUS:
                break
            cursor[0], might_change = after, True
            # ICU ends a change with the consonant that completes a syllable, and offsets depend on that.
            point = hangul_composite(point, following)
            if point != NO_COMPOSITE and is_trailing(following):
                break
        return might_change

    cdef int normalize_segment(self, Span segment, Integers points, Text out) except -1:
        cdef uint8_t[4] encoded
        cdef Py_ssize_t i
        points.count = 0
        while segment.start < segment.end:
            self.decompose(read_character(&segment.start, segment.end), points)
        if points.count > 1:
            self.reorder(points.items, points.count)
            if self.pairs.count:
                points.count = self.compose(points.items, points.count)
        for i in range(points.count):
            out.add(encoded, encoded + write_character(encoded, points.items[i]))
        return 0

    cdef int decompose(self, int32_t point, Integers points) except -1:
        cdef int64_t i, number = self.entries[point] >> DECOMPOSITION_SHIFT
        if is_syllable(point):
            return add_jamo(point, points)
        if not number:
            return points.add(point)
        for i in range(self.decomposition_splits.items[number - 1], self.decomposition_splits.items[number]):
            points.add(self.decompositions.items[i])
        return 0

    cdef void reorder(self, int64_t* points, int64_t count) noexcept:
        """Sort each run of combining marks by class, keeping the order within a class."""
        cdef int64_t i, end, start = 0
        while start < count:
            end = start
            while end < count and self.combining_class(points[end]):
                end += 1
            if end - start > 1:
                for i in range(start, end):
                    points[i] |= (<int64_t>self.combining_class(points[i]) << 55) | (i << POINT_BITS)
                qsort(points + start, end - start, sizeof(int64_t), compare)
                for i in range(start, end):
                    points[i] &= POINT_MASK
            start = end + 1

    cdef int64_t compose(self, int64_t* points, int64_t count) noexcept:
        """Join each character to the last starter, unless one between them blocks it. Gives the new count."""
        cdef int64_t i, point, composite, starter = -1, kept = 0
        cdef int combining_class
        cdef bint is_blocked
        for i in range(count):
            point = points[i]
            combining_class = self.combining_class(point)
            is_blocked = starter < kept - 1 and self.combining_class(points[kept - 1]) >= combining_class
            if starter >= 0 and not is_blocked:
                composite = self.composite(points[starter], point)
                if composite != NO_COMPOSITE:
                    points[starter] = composite
                    continue
            if combining_class == 0:
                starter = kept
            points[kept] = point
            kept += 1
        return kept

    cdef int64_t composite(self, int64_t first, int64_t second) noexcept:
        cdef int64_t middle, low = 0, high = self.pairs.count, key = pair_key(first, second)
        while low < high:
            middle = (low + high) >> 1
            if self.pairs.items[middle] < key:
                low = middle + 1
            else:
                high = middle
        if low < self.pairs.count and self.pairs.items[low] - key < CODE_POINTS:
            return self.pairs.items[low] - key
        return hangul_composite(first, second)


cdef inline int64_t pair_key(int64_t first, int64_t second) noexcept:
    """A pair of code points as one number, with room below them for their composite."""
    return (first << 2 * POINT_BITS) | (second << POINT_BITS)


cdef inline bint ends_with(Text out, Py_ssize_t start, Span text) noexcept:
    cdef Py_ssize_t size = text.end - text.start
    return out.size - start == size and memcmp(out.start + start, text.start, size) == 0
