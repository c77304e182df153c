/* Remainders by floating-point arithmetic, which vector units have where they lack integer division. */

#include <stddef.h>
#include <stdint.h>

/* Up to here, a rounded quotient is off by less than one, and its product with the divisor is exact. */
enum { EXACT_BITS = 50 };

#define KERNELS "remainders_loop.h"
#define NARROWEST_LANES 4
#include "each_width.h"

/* On `count` numbers, a multiple of half the `lanes`. Gives whether all were small enough. */
static int reduce(int lanes, const int64_t *given, int64_t *out, size_t count, uint64_t divisor) {
#if defined(__x86_64__)
    if (lanes == 16) return reduce_16(given, out, count, divisor);
    if (lanes == 8) return reduce_8(given, out, count, divisor);
#endif
    return reduce_4(given, out, count, divisor);
}
