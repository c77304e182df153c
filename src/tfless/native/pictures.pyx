# cython: wraparound=False
"""The two steps of decoding a picture in which each byte depends on the one before."""

from libc.stdlib cimport abs

cdef enum:
    MAX_CODE_BITS = 12
    TABLE_SIZE = 4096


cdef inline int paeth(int left, int above, int corner) noexcept nogil:
    cdef int to_left = abs(above - corner), to_above = abs(left - corner)
    cdef int to_corner = abs(left + above - 2 * corner)
    if to_left <= to_above and to_left <= to_corner:
        return left
    return above if to_above <= to_corner else corner


def unfilter_png(const unsigned char[:, ::1] lines not None, unsigned char[:, ::1] rows not None):
    """Undo PNG's filters. Each line is a filter's number and its bytes.

    `rows` is zeros, with an extra row on top and an extra pixel on the left for the filters to read.
    """
    cdef Py_ssize_t length = lines.shape[1] - 1, step = rows.shape[1] - length, y, x
    if length < 1 or step < 1 or rows.shape[0] != lines.shape[0] + 1:
        raise ValueError("the rows do not suit the lines")
    cdef const unsigned char* line
    cdef unsigned char* row
    cdef unsigned char* above
    cdef int kind
    with nogil:
        for y in range(lines.shape[0]):
            kind, line, above, row = lines[y, 0], &lines[y, 1], &rows[y, step], &rows[y + 1, step]
            if kind == 0:
                for x in range(length):
                    row[x] = line[x]
            elif kind == 1:
                for x in range(length):
                    row[x] = line[x] + row[x - step]
            elif kind == 2:
                for x in range(length):
                    row[x] = line[x] + above[x]
            elif kind == 3:
                for x in range(length):
                    row[x] = line[x] + ((row[x - step] + above[x]) >> 1)
            elif kind == 4:
                for x in range(length):
                    row[x] = line[x] + paeth(row[x - step], above[x], above[x - step])
            else:
                raise ValueError("a PNG row has an unknown filter")


def expand_gif(const unsigned char[::1] data not None, int root_bits, unsigned char[::1] pixels not None):
    """Fill `pixels` from GIF's form of LZW. Each table entry is a run of the pixels already written."""
    if not 0 <= root_bits <= 8:
        raise ValueError("a GIF frame has too many bits in a pixel")
    cdef Py_ssize_t starts[TABLE_SIZE]
    cdef Py_ssize_t lengths[TABLE_SIZE]
    cdef Py_ssize_t read = 0, written = 0, previous = 0, length, i
    cdef int clear = 1 << root_bits, width = root_bits + 1, held = 0, code
    cdef int known = clear + 2
    cdef unsigned int bits = 0
    with nogil:
        while written < pixels.shape[0]:
            while held < width and read < data.shape[0]:
                bits |= data[read] << held
                read, held = read + 1, held + 8
            code = bits & ((1 << width) - 1)
            if held < width or code == clear + 1:
                raise ValueError("a GIF frame ends early")
            bits, held = bits >> width, held - width
            if code == clear:
                known, width, previous = clear + 2, root_bits + 1, 0
                continue
            if previous and known < TABLE_SIZE:
                starts[known], lengths[known] = written - previous, previous + 1
                known += 1
            if code >= known:
                raise ValueError("a GIF frame uses a code that it has not defined")
            if code < clear:
                length = 1
                pixels[written] = code
            else:
                length = min(lengths[code], pixels.shape[0] - written)
                for i in range(length):
                    pixels[written + i] = pixels[starts[code] + i]
            written, previous = written + length, length
            if known >= 1 << width and width < MAX_CODE_BITS:
                width += 1
