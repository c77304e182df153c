# cython: boundscheck=False, wraparound=False, cdivision=True
"""The Philox 4x32-10 generator (Salmon et al., 2011), and the ways of using it that are serial."""

cimport numpy as cnp
from libc.math cimport cos, cosf, exp, fabs, ldexp, log, logf, sin, sinf, sqrt, sqrtf, M_PI
from libc.stdint cimport int64_t, uint32_t, uint64_t

cnp.import_array()

cdef struct Stream:
    uint64_t key
    uint64_t low
    uint64_t high
    uint32_t[4] block
    int used


cdef Stream open_stream(key, counter) except *:
    cdef Stream stream
    stream.key = key
    stream.low = counter & 0xFFFFFFFFFFFFFFFF
    stream.high = (counter >> 64) & 0xFFFFFFFFFFFFFFFF
    stream.used = 4
    return stream


cdef inline void skip(Stream* stream, uint64_t blocks) noexcept nogil:
    stream.low += blocks
    stream.high += stream.low < blocks


cdef inline void next_block(Stream* stream, uint32_t* out) noexcept nogil:
    cdef uint32_t a = <uint32_t>stream.low, b = stream.low >> 32
    cdef uint32_t c = <uint32_t>stream.high, d = stream.high >> 32
    cdef uint32_t key0 = <uint32_t>stream.key, key1 = stream.key >> 32
    cdef uint64_t left, right
    cdef int _
    for _ in range(10):
        left = <uint64_t>a * 0xD2511F53U
        right = <uint64_t>c * 0xCD9E8D57U
        a = <uint32_t>(right >> 32) ^ b ^ key0
        b = <uint32_t>right
        c = <uint32_t>(left >> 32) ^ d ^ key1
        d = <uint32_t>left
        key0 += 0x9E3779B9U
        key1 += 0xBB67AE85U
    out[0], out[1], out[2], out[3] = a, b, c, d
    skip(stream, 1)


cdef inline uint32_t next_word(Stream* stream) noexcept nogil:
    if stream.used == 4:
        next_block(stream, stream.block)
        stream.used = 0
    stream.used += 1
    return stream.block[stream.used - 1]


cdef inline float next_float(Stream* stream) noexcept nogil:
    return <float>(next_word(stream) & 0x7FFFFFU) / <float>8388608.0


cdef inline double next_double(Stream* stream) noexcept nogil:
    cdef uint64_t high = next_word(stream) & 0xFFFFFU
    return <double>(high << 32 | next_word(stream)) / 4503599627370496.0


cdef inline void next_normals(Stream* stream, bint wide, double* pair) noexcept nogil:
    """Two normal samples by the Box-Muller transform, in single precision unless `wide`."""
    cdef double radius, angle
    cdef float short_radius, short_angle
    if wide:
        radius = sqrt(-2 * log(max(next_double(stream), 1e-7)))
        angle = 2 * M_PI * next_double(stream)
        pair[0], pair[1] = sin(angle) * radius, cos(angle) * radius
    else:
        short_radius = sqrtf(-2 * logf(max(next_float(stream), <float>1e-7)))
        short_angle = <float>(2 * M_PI * next_float(stream))
        pair[0], pair[1] = sinf(short_angle) * short_radius, cosf(short_angle) * short_radius


cdef cnp.ndarray vector(cnp.npy_intp count, int type_number):
    return cnp.PyArray_EMPTY(1, &count, type_number, 0)


def words(key, counter, Py_ssize_t count):
    """The first `count` 32-bit words of the stream."""
    cdef Stream stream = open_stream(key, counter)
    cdef cnp.ndarray result = vector(count, cnp.NPY_UINT32)
    cdef uint32_t* out = <uint32_t*>cnp.PyArray_DATA(result)
    cdef Py_ssize_t i
    with nogil:
        for i in range(count // 4):
            next_block(&stream, out + 4 * i)
        for i in range(count - count % 4, count):
            out[i] = next_word(&stream)
    return result


def blocks(key, counter, const int64_t[::1] offsets):
    """The four words of each block that lies at one of these offsets in the stream."""
    cdef Stream start = open_stream(key, counter)
    cdef Stream stream
    cdef cnp.ndarray result = vector(4 * offsets.shape[0], cnp.NPY_UINT32)
    cdef uint32_t* out = <uint32_t*>cnp.PyArray_DATA(result)
    cdef Py_ssize_t i
    with nogil:
        for i in range(offsets.shape[0]):
            stream = start
            skip(&stream, offsets[i])
            next_block(&stream, out + 4 * i)
    return result.reshape(-1, 4)


def floats(key, counter, Py_ssize_t count):
    """Uniform float32 samples in [0, 1)."""
    cdef Stream stream = open_stream(key, counter)
    cdef cnp.ndarray result = vector(count, cnp.NPY_FLOAT32)
    cdef float* out = <float*>cnp.PyArray_DATA(result)
    cdef Py_ssize_t i
    with nogil:
        for i in range(count):
            out[i] = next_float(&stream)
    return result


def normals(key, counter, Py_ssize_t count, bint wide, bint truncated):
    """Normal samples as float64; if `truncated`, only those within two standard deviations.

    Rejection uses an unknown number of words, so each group of truncated samples (four, or two if
    `wide`) starts afresh, 256 words further on for each sample before it.
    """
    cdef Stream start = open_stream(key, counter)
    cdef Stream stream = start
    cdef cnp.ndarray result = vector(count, cnp.NPY_FLOAT64)
    cdef double* out = <double*>cnp.PyArray_DATA(result)
    cdef Py_ssize_t group = (2 if wide else 4) if truncated else count
    cdef Py_ssize_t filled = 0, end
    cdef double[2] pair
    cdef int i
    with nogil:
        while filled < count:
            stream = start
            skip(&stream, <uint64_t>filled * 64)
            end = min(filled + group, count)
            while filled < end:
                next_normals(&stream, wide, pair)
                for i in range(2):
                    if filled < end and (not truncated or fabs(pair[i]) < 2):
                        out[filled] = pair[i]
                        filled += 1
    return result


cdef enum:
    DOUBLE_BITS = 52
    MOST_REJECTED_BLOCKS = 1000


cdef int next_uniforms(Stream* stream, int bits, double* out) noexcept nogil:
    """One block as fractions of this many bits. Gives their number."""
    cdef int i
    if bits == DOUBLE_BITS:
        for i in range(2):
            out[i] = next_double(stream)
        return 2
    for i in range(4):
        out[i] = ldexp(next_word(stream) & ((1U << bits) - 1), -bits)
    return 4


cdef int propose(Stream* stream, int bits, double low, double high, double* kept) noexcept nogil:
    """Up to four normal samples within bounds, by the proposal that suits them (Robert, 1995)."""
    cdef double[4] first, second
    cdef double root = sqrt(low * low + 4), rate = (low + root) / 2, z
    cdef double peak = max(low, 0.0)
    cdef int i, size, count = 0
    if (low < -1.3 and high >= 0) or (high > 1.3 and low <= 0):
        size = 2 if bits == DOUBLE_BITS else 4
        for i in range(0, size, 2):
            next_normals(stream, bits == DOUBLE_BITS, &first[i])
        for i in range(size):
            if low <= first[i] <= high:
                kept[count] = first[i]
                count += 1
    elif high - low < exp(0.5 + low * (low - root) / 4) / rate:
        size = next_uniforms(stream, bits, first)
        next_uniforms(stream, bits, second)
        for i in range(size):
            z = first[i] * (high - low) + low
            if second[i] <= exp((peak * peak - z * z) / 2):
                kept[count] = z
                count += 1
    else:
        size = next_uniforms(stream, bits, first)
        for i in range(0, size, 2):
            z = low - log(first[i]) / rate
            if first[i + 1] <= exp(-(rate - z) * (rate - z) / 2) and z < high:
                kept[count] = z
                count += 1
    return count


def bounded_normals(key, counter, const double[:, ::1] bounds, Py_ssize_t count, int bits):
    """A row of `count` normal samples for each pair of bounds, or None if some bounds admit none.

    `bits` is the length of the mantissa of the dtype that is wanted.
    """
    if bounds.shape[1] != 2 or not (0 < bits < 32 or bits == DOUBLE_BITS):
        raise ValueError("the bounds must be pairs, and the mantissa that of a float")
    cdef Stream stream = open_stream(key, counter)
    cdef cnp.npy_intp[2] shape = [bounds.shape[0], count]
    cdef cnp.ndarray result = cnp.PyArray_EMPTY(2, shape, cnp.NPY_FLOAT64, 0)
    cdef double* out = <double*>cnp.PyArray_DATA(result)
    cdef double[4] kept
    cdef Py_ssize_t row, filled
    cdef int i, found, rejected = 0
    with nogil:
        for row in range(bounds.shape[0]):
            filled = 0
            while filled < count and rejected < MOST_REJECTED_BLOCKS:
                found = min(propose(&stream, bits, bounds[row, 0], bounds[row, 1], kept), count - filled)
                rejected = 0 if found else rejected + 1
                for i in range(found):
                    out[row * count + filled + i] = kept[i]
                filled += found
    return result if rejected < MOST_REJECTED_BLOCKS else None


def permutation(key, counter, Py_ssize_t count):
    """The numbers below `count`, after a Fisher-Yates shuffle from the front."""
    cdef Stream stream = open_stream(key, counter)
    cdef cnp.ndarray result = vector(count, cnp.NPY_INT64)
    cdef int64_t* out = <int64_t*>cnp.PyArray_DATA(result)
    cdef Py_ssize_t i, other
    with nogil:
        for i in range(count):
            out[i] = i
        for i in range(count - 1):
            other = i + next_word(&stream) % <uint64_t>(count - i)
            out[i], out[other] = out[other], out[i]
    return result
