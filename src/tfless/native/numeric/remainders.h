/* Remainders by floating-point arithmetic, which vector units have where they lack integer division. */

#include <stddef.h>
#include <stdint.h>

/* Up to here, a rounded quotient is off by less than one, and its product with the divisor is exact. */
enum { EXACT_BITS = 50 };

#if defined(__x86_64__)
#define REDUCE reduce_16
#define TARGET __attribute__((target("avx512f,fma")))
#define LANES 16
#include "remainders_loop.h"

#define REDUCE reduce_8
#define TARGET __attribute__((target("avx2,fma")))
#define LANES 8
#include "remainders_loop.h"
#endif

#define REDUCE reduce_4
#define TARGET
#define LANES 4
#include "remainders_loop.h"

static int widest_lanes(void) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512f")) return 16;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return 8;
#endif
    return 4;
}

/* On `count` numbers, a multiple of half the `lanes`. Gives whether all were small enough. */
static int reduce(int lanes, const int64_t *given, int64_t *out, size_t count, uint64_t divisor) {
#if defined(__x86_64__)
    if (lanes == 16) return reduce_16(given, out, count, divisor);
    if (lanes == 8) return reduce_8(given, out, count, divisor);
#endif
    return reduce_4(given, out, count, divisor);
}
