/* Compiles the file KERNELS once for each width of vector that the processor may have.
 *
 * NAME gives a function's name for that width. AT_MOST and AT_LEAST keep a NaN that is their second
 * argument. LOAD_FIRST and STORE_FIRST touch only the first few floats. */

#define UNROLL _Pragma("GCC unroll 8")
#define CHOOSE(mask, a, b) ((Floats)(((mask) & (Ints)(a)) | (~(mask) & (Ints)(b))))

#if defined(__x86_64__)
#include <immintrin.h>

/* Or the compiler loads the vector again for each use. */
#define KEEP_IN_REGISTER(x) __asm__("" : "+v"(x))

#define NAME(name) name##_16
#define TARGET __attribute__((target("avx512f,fma")))
#define LANES 16
#define AT_MOST _mm512_min_ps
#define AT_LEAST _mm512_max_ps
#define LOAD_FIRST(count, from) _mm512_maskz_loadu_ps((1u << (count)) - 1, from)
#define STORE_FIRST(count, to, x) _mm512_mask_storeu_ps(to, (1u << (count)) - 1, x)
#include "vectors.h"

/* AVX2's masked store takes dozens of cycles on AMD's processors. */
__attribute__((target("avx2"))) static inline void store_first_of_8(size_t count, float *to, __m256 x) {
    __m128 rest = _mm256_castps256_ps128(x);
    if (count & 4) _mm_storeu_ps(to, rest), to += 4, rest = _mm256_extractf128_ps(x, 1);
    if (count & 2) _mm_storel_pi((__m64 *)to, rest), to += 2, rest = _mm_movehl_ps(rest, rest);
    if (count & 1) _mm_store_ss(to, rest);
}

#define FIRST_OF_8(count) ((__m256i)((Ints){0, 1, 2, 3, 4, 5, 6, 7} < (int)(count)))
#define NAME(name) name##_8
#define TARGET __attribute__((target("avx2,fma")))
#define LANES 8
#define AT_MOST _mm256_min_ps
#define AT_LEAST _mm256_max_ps
#define LOAD_FIRST(count, from) _mm256_maskload_ps(from, FIRST_OF_8(count))
#define STORE_FIRST store_first_of_8
#include "vectors.h"
#else
#define KEEP_IN_REGISTER(x)
#endif

#if NARROWEST_LANES == 4
#define NAME(name) name##_4
#define TARGET
#define LANES 4
#define AT_MOST(limit, x) CHOOSE((x) > (limit), limit, x)
#define AT_LEAST(limit, x) CHOOSE((x) < (limit), limit, x)
#include "vectors.h"
#endif

static int widest_lanes(void) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512f")) return 16;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return 8;
#endif
    return 4;
}
