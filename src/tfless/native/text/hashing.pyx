# cython: cdivision=True
"""The hash functions whose values models depend on: FarmHash, MurmurHash64A and SipHash-2-4."""

cimport numpy as cnp
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from tfless.native.text.string_arrays cimport Span, contiguous, item_at, new_like, span_of

cnp.import_array()

cdef extern from *:
    """
    #define FARM_0 0xc3a5c85c97cb3127ULL
    #define FARM_1 0xb492b66fbe98f273ULL
    #define FARM_2 0x9ae16a3b2f90404fULL
    #define MURMUR 0xc6a4a7935bd1e995ULL
    """
    const uint64_t FARM_0, FARM_1, FARM_2, MURMUR

ctypedef struct Pair:
    uint64_t first
    uint64_t second

ctypedef uint64_t (*Hash)(const uint8_t* data, size_t size, Pair key) noexcept


cdef inline uint64_t load64(const uint8_t* data) noexcept:
    cdef uint64_t word
    memcpy(&word, data, 8)
    return word


cdef inline uint64_t load32(const uint8_t* data) noexcept:
    cdef uint32_t word
    memcpy(&word, data, 4)
    return word


cdef inline uint64_t load_tail(const uint8_t* data, size_t size) noexcept:
    """The bytes after the last whole word."""
    cdef uint64_t word = 0
    memcpy(&word, data + size - size % 8, size % 8)
    return word


cdef inline uint64_t right(uint64_t word, int bits) noexcept:
    return (word >> bits) | (word << (64 - bits))


cdef inline uint64_t left(uint64_t word, int bits) noexcept:
    return right(word, 64 - bits)


cdef inline uint64_t fold(uint64_t word) noexcept:
    return word ^ (word >> 47)


cdef inline uint64_t farm_mix(uint64_t u, uint64_t v, uint64_t factor) noexcept:
    return fold((v ^ fold((u ^ v) * factor)) * factor) * factor


cdef inline Pair farm_block(const uint8_t* data, uint64_t a, uint64_t b) noexcept:
    cdef uint64_t last = load64(data + 24)
    a += load64(data)
    cdef uint64_t total = a + load64(data + 8) + load64(data + 16)
    return Pair(total + last, right(b + a + last, 21) + right(total, 44) + a)


cdef uint64_t farm_up_to_16(const uint8_t* data, size_t size) noexcept:
    cdef uint64_t factor = FARM_2 + size * 2, a, b
    if size >= 8:
        a, b = load64(data) + FARM_2, load64(data + size - 8)
        return farm_mix(right(b, 37) * factor + a, (right(a, 25) + b) * factor, factor)
    if size >= 4:
        return farm_mix(size + (load32(data) << 3), load32(data + size - 4), factor)
    if size == 0:
        return FARM_2
    a, b = data[0] + (<uint64_t>data[size // 2] << 8), size + (<uint64_t>data[size - 1] << 2)
    return fold((a * FARM_2) ^ (b * FARM_0)) * FARM_2


cdef uint64_t farm_up_to_64(const uint8_t* data, size_t size) noexcept:
    cdef uint64_t factor = FARM_2 + size * 2
    cdef uint64_t a = load64(data) * (FARM_1 if size <= 32 else FARM_2), b = load64(data + 8)
    cdef uint64_t c = load64(data + size - 8) * factor
    cdef uint64_t y = right(a + b, 43) + right(c, 30) + load64(data + size - 16) * FARM_2
    cdef uint64_t z = farm_mix(y, a + right(b + FARM_2, 18) + c, factor)
    if size <= 32:
        return z
    cdef uint64_t e = load64(data + 16) * factor, f = load64(data + 24)
    cdef uint64_t g = (y + load64(data + size - 32)) * factor, h = (z + load64(data + size - 24)) * factor
    return farm_mix(right(e + f, 43) + right(g, 30) + h, e + right(f + a, 18) + g, factor)


cdef uint64_t farm(const uint8_t* data, size_t size, Pair key) noexcept:
    if size <= 16:
        return farm_up_to_16(data, size)
    if size <= 64:
        return farm_up_to_64(data, size)
    cdef uint64_t x = 81 * FARM_2 + load64(data), y = 81 * FARM_1 + 113
    cdef uint64_t z = fold(y * FARM_2 + 113) * FARM_2, factor = FARM_1, weight = 1
    cdef Pair v = Pair(0, 0), w = Pair(0, 0)
    cdef size_t blocks = (size - 1) // 64, index
    cdef const uint8_t* block
    for index in range(blocks + 1):
        block = data + 64 * index
        if index == blocks:
            # The last 64 bytes, which may overlap the block before, are mixed with other weights.
            block, factor, weight = data + size - 64, FARM_1 + ((z & 0xff) << 1), 9
            w.first += (size - 1) % 64
            v.first += w.first
            w.first += v.first
        x = (right(x + y + v.first + load64(block + 8), 37) * factor) ^ (w.second * weight)
        y = right(y + v.second + load64(block + 48), 42) * factor + v.first * weight + load64(block + 40)
        z = right(z + w.first, 33) * factor
        v = farm_block(block, v.second * factor, x + w.first)
        w = farm_block(block + 32, z + w.second, y + load64(block + 16))
        x, z = z, x
    return farm_mix(
        farm_mix(v.first, w.first, factor) + fold(y) * FARM_0 + z,
        farm_mix(v.second, w.second, factor) + x,
        factor,
    )


cdef uint64_t murmur(const uint8_t* data, size_t size, Pair key) noexcept:
    cdef uint64_t state = key.first ^ (size * MURMUR)
    cdef size_t word
    for word in range(size // 8):
        state = (state ^ (fold(load64(data + 8 * word) * MURMUR) * MURMUR)) * MURMUR
    if size % 8:
        state = (state ^ load_tail(data, size)) * MURMUR
    return fold(fold(state) * MURMUR)


cdef inline void sip_rounds(uint64_t* v, int count) noexcept:
    for _ in range(count):
        v[0] += v[1]
        v[2] += v[3]
        v[1] = left(v[1], 13) ^ v[0]
        v[3] = left(v[3], 16) ^ v[2]
        v[0] = left(v[0], 32) + v[3]
        v[2] += v[1]
        v[1] = left(v[1], 17) ^ v[2]
        v[3] = left(v[3], 21) ^ v[0]
        v[2] = left(v[2], 32)


cdef uint64_t sip(const uint8_t* data, size_t size, Pair key) noexcept:
    cdef uint64_t[4] v = [
        key.first ^ 0x736f6d6570736575ULL, key.second ^ 0x646f72616e646f6dULL,
        key.first ^ 0x6c7967656e657261ULL, key.second ^ 0x7465646279746573ULL,
    ]
    cdef uint64_t word
    cdef size_t index
    for index in range(size // 8 + 1):
        word = load64(data + 8 * index) if index < size // 8 else load_tail(data, size) | <uint64_t>size << 56
        v[3] ^= word
        sip_rounds(v, 2)
        v[0] ^= word
    v[2] ^= 0xff
    sip_rounds(v, 4)
    return v[0] ^ v[1] ^ v[2] ^ v[3]


cdef cnp.ndarray hash_each(tensor, Hash function, Pair key, uint64_t buckets):
    cdef cnp.ndarray strings = contiguous(tensor, cnp.NPY_OBJECT)
    cdef cnp.ndarray result = new_like(strings, cnp.NPY_INT64)
    cdef uint64_t* out = <uint64_t*>cnp.PyArray_DATA(result)
    cdef Py_ssize_t i
    cdef Span text
    for i in range(cnp.PyArray_SIZE(strings)):
        text = span_of(<bytes>item_at(strings, i))
        out[i] = function(text.start, text.end - text.start, key)
        if buckets:
            out[i] %= buckets
    return result


def farm_hash(strings, uint64_t buckets=0):
    """Each string's Fingerprint64, modulo `buckets` unless that is 0, as the bits of an int64."""
    return hash_each(strings, farm, Pair(0, 0), buckets)


def murmur_hash(strings, uint64_t seed, uint64_t buckets=0):
    return hash_each(strings, murmur, Pair(seed, 0), buckets)


def sip_hash(strings, uint64_t low_key, uint64_t high_key, uint64_t buckets=0):
    return hash_each(strings, sip, Pair(low_key, high_key), buckets)
