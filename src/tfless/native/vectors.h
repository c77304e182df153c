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
    const float shift = 0x3p22f + 127; /* leaves round(x / log 2) in the low bits, as a biased exponent */
    Floats shifted = x * 1.44269504f + shift, n = shifted - shift;
    Floats r = x - n * 0.693359375f + n * 2.12194440e-4f; /* log 2, in two parts */
    Floats power = (Floats)((Ints)shifted << 23), square = r * r;
    /* The best fit of its degree to exp(r) - 1: the relative error is 1.3e-8. */
    Floats tail = (r * 0.00138825228f + 0.00836651405f) * r + 0.0416671996f;
    Floats series = (tail * square + (r * 0.166665437f + 0.499999982f)) * square + r;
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
