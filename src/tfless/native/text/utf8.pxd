"""Reading and writing one UTF-8 character."""

from libc.stdint cimport int32_t, uint8_t


cdef enum:
    MALFORMED = -1
    CODE_POINTS = 0x110000


cdef inline int promised_size(uint8_t first) noexcept:
    """The bytes in a character, going by its first alone."""
    return 1 if first < 0xc0 else 2 if first < 0xe0 else 3 if first < 0xf0 else 4


cdef inline int32_t read_character(const uint8_t** cursor, const uint8_t* end) noexcept:
    """The code point at a cursor that is before `end`, which it moves on.

    As in ICU, a malformed character is the longest start of a valid one, or else one byte.
    """
    cdef int32_t point = cursor[0][0]
    cursor[0] += 1
    if point < 0x80:
        return point
    if not 0xc2 <= point <= 0xf4:
        return MALFORMED
    # The second byte rules out long forms, surrogates, and what lies past the last code point.
    cdef uint8_t least = 0xa0 if point == 0xe0 else 0x90 if point == 0xf0 else 0x80
    cdef uint8_t most = 0x9f if point == 0xed else 0x8f if point == 0xf4 else 0xbf
    cdef int following = 1 if point < 0xe0 else 2 if point < 0xf0 else 3
    point &= 0x3f >> following
    while following:
        if cursor[0] == end or not least <= cursor[0][0] <= most:
            return MALFORMED
        point = (point << 6) | (cursor[0][0] & 0x3f)
        cursor[0] += 1
        following -= 1
        least, most = 0x80, 0xbf
    return point


cdef inline int write_character(uint8_t* out, int32_t point) noexcept:
    """Write at most four bytes, and give their number."""
    if point < 0x80:
        out[0] = point
        return 1
    cdef int place, size = 2 if point < 0x800 else 3 if point < 0x10000 else 4
    for place in range(size - 1, 0, -1):
        out[place] = 0x80 | (point & 0x3f)
        point >>= 6
    out[0] = <uint8_t>(0xff00 >> size) | point
    return size
