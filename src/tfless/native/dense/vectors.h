/* Vectors of LANES floats. This is the only file that knows one processor from another. */

#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))
#define NOT_INLINE static __attribute__((noinline))
#define UNROLL _Pragma("GCC unroll 32")
#define EACH_LANE for (int lane = 0; lane < LANES; lane++)

typedef float Floats __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef int32_t Ints __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef uint32_t Bits __attribute__((vector_size(4 * LANES)));
typedef double Doubles __attribute__((vector_size(8 * LANES), aligned(8), may_alias));

#define AT(pointer) (*(Floats *)(pointer))
#define CONVERT __builtin_convertvector

#if LANES == 16
#define LANE_NUMBERS ((Ints){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15})
#define LOW_HALVES 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23
#define HIGH_HALVES 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31
#elif LANES == 8
#define LANE_NUMBERS ((Ints){0, 1, 2, 3, 4, 5, 6, 7})
#define LOW_HALVES 0, 8, 1, 9, 2, 10, 3, 11
#define HIGH_HALVES 4, 12, 5, 13, 6, 14, 7, 15
#else
#define LANE_NUMBERS ((Ints){0, 1, 2, 3})
#define LOW_HALVES 0, 4, 1, 5
#define HIGH_HALVES 2, 6, 3, 7
#endif

#if defined(__clang__)
#define INTERLEAVE(a, b, halves) __builtin_shufflevector(a, b, halves)
#else
#define INTERLEAVE(a, b, halves) __builtin_shuffle(a, b, (Ints){halves})
#endif

INLINE Floats splat(float x) { return x - (Floats){0}; }
INLINE Floats choose(Ints mask, Floats a, Floats b) { return (Floats)((mask & (Ints)a) | (~mask & (Ints)b)); }
INLINE Floats magnitude(Floats x) { return (Floats)((Ints)x & INT32_MAX); }
INLINE Ints sign_bit(Floats x) { return (Ints)x & INT32_MIN; }
INLINE Floats with_sign_of(Floats x, Floats size) { return (Floats)((Ints)size | sign_bit(x)); }

/* For each processor:
 * at_most and at_least give their second argument if either is NaN, or if they are equal.
 * lane_bits has a bit for each lane of a comparison that holds.
 * load_first and store_first touch only the first `count` floats, and the other lanes load as 0. */
#if defined(USE_AVX512)

INLINE Floats at_most(Floats limit, Floats x) { return _mm512_min_ps(limit, x); }
INLINE Floats at_least(Floats limit, Floats x) { return _mm512_max_ps(limit, x); }
INLINE Floats square_root(Floats x) { return _mm512_sqrt_ps(x); }
INLINE Floats round_down(Floats x) { return _mm512_roundscale_ps(x, _MM_FROUND_FLOOR); }
INLINE Floats round_to_even(Floats x) { return _mm512_roundscale_ps(x, _MM_FROUND_NINT); }
INLINE int lane_bits(Ints mask) { return _mm512_test_epi32_mask((__m512i)mask, (__m512i)mask); }
INLINE Floats load_first(int count, const float *x) { return _mm512_maskz_loadu_ps((1u << count) - 1, x); }
INLINE void store_first(int count, float *y, Floats x) { _mm512_mask_storeu_ps(y, (1u << count) - 1, x); }

#elif defined(USE_AVX2)

INLINE Floats at_most(Floats limit, Floats x) { return _mm256_min_ps(limit, x); }
INLINE Floats at_least(Floats limit, Floats x) { return _mm256_max_ps(limit, x); }
INLINE Floats square_root(Floats x) { return _mm256_sqrt_ps(x); }
INLINE Floats round_down(Floats x) { return _mm256_round_ps(x, _MM_FROUND_FLOOR); }
INLINE Floats round_to_even(Floats x) { return _mm256_round_ps(x, _MM_FROUND_NINT); }
INLINE int lane_bits(Ints mask) { return _mm256_movemask_ps((__m256)mask); }

INLINE Floats load_first(int count, const float *x) {
    return _mm256_maskload_ps(x, (__m256i)(LANE_NUMBERS < count));
}

/* AVX2's masked store takes dozens of cycles on AMD's processors. */
INLINE void store_first(int count, float *y, Floats x) {
    __m128 rest = _mm256_castps256_ps128(x);
    if (count & 4) {
        _mm_storeu_ps(y, rest);
        rest = _mm256_extractf128_ps(x, 1);
        y += 4;
    }
    if (count & 2) {
        _mm_storel_pi((__m64 *)y, rest);
        rest = _mm_movehl_ps(rest, rest);
        y += 2;
    }
    if (count & 1) _mm_store_ss(y, rest);
}

#else

INLINE Floats at_most(Floats limit, Floats x) { return choose(limit < x, limit, x); }
INLINE Floats at_least(Floats limit, Floats x) { return choose(limit > x, limit, x); }

#if defined(USE_NEON)
INLINE Floats square_root(Floats x) { return vsqrtq_f32(x); }
INLINE Floats round_down(Floats x) { return vrndmq_f32(x); }
INLINE Floats round_to_even(Floats x) { return vrndnq_f32(x); }
INLINE int lane_bits(Ints mask) { return vaddvq_s32((int32x4_t)(mask & (Ints){1, 2, 4, 8})); }
#else
INLINE Floats square_root(Floats x) {
    EACH_LANE x[lane] = sqrtf(x[lane]);
    return x;
}

INLINE Floats round_to_even(Floats x) {
    Floats size = magnitude(x);
    return with_sign_of(x, choose(size < 0x1p23f, size + 0x1p23f - 0x1p23f, size));
}

INLINE Floats round_down(Floats x) {
    Floats nearest = round_to_even(x);
    return choose(nearest > x, nearest - 1.0f, nearest);
}

INLINE int lane_bits(Ints mask) {
    int bits = 0;
    EACH_LANE bits |= mask[lane] & 1 << lane;
    return bits;
}
#endif

INLINE Floats load_first(int count, const float *x) {
    Floats first = {0};
    UNROLL EACH_LANE if (lane < count) first[lane] = x[lane];
    return first;
}

INLINE void store_first(int count, float *y, Floats x) {
    UNROLL EACH_LANE if (lane < count) y[lane] = x[lane];
}

#endif

INLINE int any(Ints mask) { return lane_bits(mask) != 0; }

/* x times 2 to the power n, for a whole n within 250 of zero. */
INLINE Floats times_power_of_two(Floats x, Floats n) {
#if defined(USE_AVX512)
    return _mm512_scalef_ps(x, n);
#else
    Ints whole = CONVERT(n, Ints);
    Ints half = whole >> 1;
    return x * (Floats)((Bits)(half + 127) << 23) * (Floats)((Bits)(whole - half + 127) << 23);
#endif
}

/* 1 / x within an ulp, for an x of at least 1. AVX-512 divides slowly, so it refines an estimate. */
INLINE Floats reciprocal(Floats x) {
#if defined(USE_AVX512)
    Floats estimate = _mm512_rcp14_ps(x);
    Floats error = _mm512_fnmadd_ps(x, estimate, splat(1));
    return _mm512_fmadd_ps(at_most(error, splat(1)), estimate, estimate); /* infinity's error is NaN */
#else
    return 1.0f / x;
#endif
}

/* Without this the compiler may load a vector again for each use. */
#if defined(USE_AVX512) || defined(USE_AVX2)
#define KEEP_IN_REGISTER(x) __asm__("" : "+v"(x))
#else
#define KEEP_IN_REGISTER(x)
#endif

/* Without this the compiler works out more addresses ahead of their use than there are registers for. */
#define KEEP_APART(index) __asm__("" : "+r"(index))

/* INTERLEAVED has GCC interleave independent vectors, whose long chains would fill the processor's queue.
 * TIGHT_LOOPS keeps it from moving sums from register to register in an inner loop. */
#if defined(__x86_64__) && !defined(__clang__)
#define INTERLEAVED __attribute__((optimize("schedule-insns", "sched-pressure")))
#define TIGHT_LOOPS __attribute__((optimize("ira-region=all")))
#else
#define INTERLEAVED
#define TIGHT_LOOPS
#endif

/* These two touch a whole vector, or only the `count` floats that are left. */
INLINE Floats load(const float *x, int64_t count) { return count >= LANES ? AT(x) : load_first(count, x); }

INLINE void store(float *y, int64_t count, Floats x) {
    if (count >= LANES) AT(y) = x;
    else store_first(count, y, x);
}

/* The first `count` lanes of x, and `rest` in the others. */
INLINE Floats first_lanes(int64_t count, Floats x, Floats rest) {
    return count >= LANES ? x : choose(LANE_NUMBERS < (int32_t)count, x, rest);
}

INLINE void transpose(Floats rows[LANES]) {
    UNROLL for (int round = 1; round < LANES; round *= 2) {
        Floats mixed[LANES];
        UNROLL for (int i = 0; i < LANES / 2; i++) {
            mixed[2 * i] = INTERLEAVE(rows[i], rows[i + LANES / 2], LOW_HALVES);
            mixed[2 * i + 1] = INTERLEAVE(rows[i], rows[i + LANES / 2], HIGH_HALVES);
        }
        UNROLL EACH_LANE rows[lane] = mixed[lane];
    }
}
