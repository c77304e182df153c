# cython: wraparound=False
"""The steps of decoding a picture in which each part depends on the one before."""

cimport numpy as cnp
from libc.stdlib cimport abs

from zlib import crc32

cnp.import_array()

cdef enum:
    MAX_CODE_BITS = 12
    TABLE_SIZE = 4096


cdef inline Py_ssize_t big_endian(const unsigned char* word) noexcept:
    return <Py_ssize_t>word[0] << 24 | word[1] << 16 | word[2] << 8 | word[3]


def png_chunks(bytes data not None, Py_ssize_t start):
    """The bodies of the chunks from `start` on, by name. A damaged one that is not critical is left out."""
    cdef const unsigned char* content = data
    cdef Py_ssize_t end
    cdef dict found = {}
    cdef bytes name = b""
    while name != b"IEND":
        if not 0 <= start <= len(data) - 12 or big_endian(content + start) > len(data) - 12 - start:
            raise ValueError("the PNG is cut short")
        end = start + 8 + big_endian(content + start)
        name, body = <bytes>content[start + 4:start + 8], <bytes>content[start + 8:end]
        if <Py_ssize_t>crc32(body, crc32(name)) == big_endian(content + end):
            found.setdefault(name, []).append(body)
        elif not name[:1].islower():
            raise ValueError("a chunk of the PNG is damaged")
        start = end + 4
    return found


cdef inline int paeth(int left, int above, int corner) noexcept nogil:
    cdef int to_left = abs(above - corner), to_above = abs(left - corner)
    cdef int to_corner = abs(left + above - 2 * corner)
    if to_left <= to_above and to_left <= to_corner:
        return left
    return above if to_above <= to_corner else corner


def unfilter_png(given, Py_ssize_t height, Py_ssize_t step):
    """Undo PNG's filters on `height` lines, each a filter's number and pixels of `step` bytes."""
    cdef cnp.ndarray lines = cnp.PyArray_FROMANY(given, cnp.NPY_UINT8, 1, 1, cnp.NPY_ARRAY_IN_ARRAY)
    cdef Py_ssize_t length = lines.shape[0] // height - 1, y, x
    if height < 1 or not 1 <= step <= length:
        raise ValueError("the lines hold no pixels")
    # The filters read a row of zeros on top, and a pixel of zeros on the left.
    cdef cnp.npy_intp[2] shape = [height + 1, step + length]
    cdef cnp.ndarray rows = cnp.PyArray_ZEROS(2, shape, cnp.NPY_UINT8, 0)
    cdef const unsigned char* line
    cdef unsigned char* row
    cdef unsigned char* above
    cdef int kind
    with nogil:
        for y in range(height):
            line = <unsigned char*>cnp.PyArray_GETPTR1(lines, y * (length + 1) + 1)
            above = <unsigned char*>cnp.PyArray_GETPTR2(rows, y, step)
            kind, row = (line - 1)[0], above + shape[1]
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
    return rows[1:, step:]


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
