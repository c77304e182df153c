/* Vectors of LANES floats, and then the file KERNELS that uses them. See each_width.h. */

typedef float NAME(floats) __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef int NAME(ints) __attribute__((vector_size(4 * LANES)));
#define Floats NAME(floats)
#define Ints NAME(ints)
#define AT(pointer) (*(Floats *)(pointer))
#define INLINE TARGET static inline __attribute__((always_inline))

/* exp(x) - less, which keeps tanh accurate near zero if that is 1. NaN passes through. */
INLINE Floats NAME(exp_less)(Floats x, float less) {
    Floats limit = (Floats){0} + 87.0f;
    x = AT_MOST(limit, AT_LEAST(-limit, x));
    Floats shifted = x * 1.44269504f + 12582912.0f; /* the low bits now hold round(x / log 2) */
    Floats n = shifted - 12582912.0f;
    Floats r = x - n * 0.693359375f + n * 2.12194440e-4f; /* log 2, in two parts */
    Floats power = (Floats)(((Ints)shifted + 127) << 23);
    Floats square = r * r, tail = (r * (1.0f / 5040) + 1.0f / 720) * square + (r * (1.0f / 120) + 1.0f / 24);
    Floats series = (tail * square + (r * (1.0f / 6) + 0.5f)) * square + r;
    return power * series + (power - less);
}

INLINE Floats NAME(sigmoid)(Floats x) { return 1.0f / (NAME(exp_less)(-x, 0) + 1.0f); }

INLINE Floats NAME(tanh)(Floats x) {
    Floats grown = NAME(exp_less)(x + x, 1);
    return grown / (grown + 2.0f);
}

#include KERNELS

#undef Floats
#undef Ints
#undef AT
#undef INLINE
#undef NAME
#undef TARGET
#undef LANES
#undef AT_MOST
#undef AT_LEAST
#undef LOAD_FIRST
#undef STORE_FIRST
