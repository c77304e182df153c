"""Short decimals from and to text. An integer below 2**53 and a power of ten up to 22 are exact as doubles,
so their quotient is rounded once, and correctly.
"""

cimport numpy as cnp
from cpython.unicode cimport PyUnicode_AsUTF8AndSize, PyUnicode_DecodeASCII
from libc.math cimport fabs, floor, log10, rint
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memset

from tfless.native.text.string_arrays cimport contiguous, new_vector

cnp.import_array()

cdef double[23] POWERS = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
    1e19, 1e20, 1e21, 1e22,
]


cdef bint parse(const char* text, Py_ssize_t size, char mark, double* out) noexcept:
    cdef bint negative = size > 0 and text[0] == c'-'
    cdef Py_ssize_t i, digits = 0, mark_at = -1
    cdef uint64_t whole = 0
    for i in range(negative, size):
        if c'0' <= text[i] <= c'9' and digits < 15:
            whole = whole * 10 + (text[i] - c'0')
            digits += 1
        elif text[i] == mark and mark_at < 0:
            mark_at = digits
        else:
            return False
    out[0] = whole / POWERS[digits - mark_at if mark_at >= 0 else 0]
    if negative:
        out[0] = -out[0]
    return digits > 0


def parse_decimals(texts, str mark not None):
    """As float64, or None unless each is like "-12.5", with at most 15 digits."""
    cdef tuple items = tuple(texts)
    cdef cnp.ndarray values = new_vector(len(items), cnp.NPY_FLOAT64)
    cdef char separator = ord(mark)
    cdef Py_ssize_t i, size = 0
    cdef const char* text
    for i in range(len(items)):
        text = PyUnicode_AsUTF8AndSize(items[i], &size)
        if not parse(text, size, separator, <double*>cnp.PyArray_DATA(values) + i):
            return None
    return values


cdef int spell(float value, char* out) noexcept:
    """Gives the length, at most 16, or 0 for a value that is out of this method's reach."""
    cdef double size = fabs(value), whole = 0
    if not 1e-13 <= size < 1e6:
        return 0
    # No two numbers of six digits are the same float32, so a shorter spelling shows as zeros at the end.
    cdef int places, first = max(5 - <int>floor(log10(size)), 0)
    for places in range(first, min(first + 4, 23)):
        whole = rint(size * POWERS[places])
        if <float>(whole / POWERS[places]) == size:
            break
    else:
        return 0
    cdef uint64_t rest = <uint64_t>whole
    while places and rest % 10 == 0:
        rest //= 10
        places -= 1
    cdef char[24] buffer
    cdef char* digits = &buffer[0] + 24
    cdef int count = 0
    while rest:
        digits -= 1
        digits[0] = c'0' + rest % 10
        rest //= 10
        count += 1
    out[0] = c'-'
    return (value < 0) + lay_out(digits, count, count - places, out + (value < 0))


cdef int lay_out(const char* digits, int count, int before_point, char* out) noexcept:
    if before_point > 0:
        memcpy(out, digits, before_point)
        memcpy(out + before_point, b".0", 2)
        memcpy(out + before_point + 1, digits + before_point, count - before_point)
        return max(count, before_point + 1) + 1
    if before_point > -4:
        memset(out, c'0', 2 - before_point)
        out[1] = c'.'
        memcpy(out + 2 - before_point, digits, count)
        return 2 - before_point + count
    cdef int end = count + (count > 1)
    out[0], out[1] = digits[0], c'.'
    memcpy(out + 2, digits + 1, count - 1)
    memcpy(out + end, b"e-", 2)
    out[end + 2], out[end + 3] = c'0' + (1 - before_point) // 10, c'0' + (1 - before_point) % 10
    return end + 4


def float32_texts(values):
    """The shortest text of each value that reads back as the same float32."""
    cdef cnp.ndarray flat = contiguous(values, cnp.NPY_FLOAT32).reshape(-1)
    cdef char[32] text
    cdef Py_ssize_t i, size
    cdef list texts = []
    for i in range(cnp.PyArray_SIZE(flat)):
        size = spell((<float*>cnp.PyArray_DATA(flat))[i], text)
        texts.append(PyUnicode_DecodeASCII(text, size, NULL) if size else str(flat[i]))
    return texts
