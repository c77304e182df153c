/* Vectors of LANES floats, and then the file KERNELS that uses them. See each_width.h. */

typedef float NAME(floats) __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef int NAME(ints) __attribute__((vector_size(4 * LANES)));
#define Floats NAME(floats)
#define Ints NAME(ints)
#define AT(pointer) (*(Floats *)(pointer))
#define INLINE TARGET static inline __attribute__((always_inline))

/* These work in place on up to four vectors, in step, so that their long chains of latency overlap. */
#define EACH UNROLL for (int v = 0; v < count; v++)

/* exp(x) - less, which keeps tanh accurate near zero if that is 1. NaN passes through. */
INLINE void NAME(exps_less)(const int count, Floats *x, float less) {
    const Floats limit = (Floats){0} + 87.0f;
    const float shift = 0x3p22f + 127; /* leaves round(x / log 2) in the low bits, as a biased exponent */
    Floats shifted[4], sum[4];
    EACH x[v] = AT_MOST(limit, AT_LEAST(-limit, x[v]));
    EACH shifted[v] = x[v] * 1.44269504f + shift;
    EACH x[v] -= (shifted[v] - shift) * 0.693359375f; /* log 2, in two parts */
    EACH x[v] += (shifted[v] - shift) * 2.12194440e-4f;
    /* The best fit of its degree to (exp(x) - 1) / x: the relative error is 1.3e-8. */
    EACH sum[v] = x[v] * 0.00138825228f + 0.00836651405f;
    EACH sum[v] = sum[v] * x[v] + 0.0416671996f;
    EACH sum[v] = sum[v] * x[v] + 0.166665437f;
    EACH sum[v] = sum[v] * x[v] + 0.499999982f;
    EACH sum[v] = sum[v] * (x[v] * x[v]) + x[v];
    EACH shifted[v] = (Floats)((Ints)shifted[v] << 23);
    EACH x[v] = shifted[v] * sum[v] + (shifted[v] - less);
}

INLINE void NAME(sigmoids)(const int count, Floats *x) {
    EACH x[v] = -x[v];
    NAME(exps_less)(count, x, -1);
    EACH x[v] = 1.0f / x[v];
}

INLINE void NAME(tanhs)(const int count, Floats *x) {
    EACH x[v] += x[v];
    NAME(exps_less)(count, x, 1);
    EACH x[v] /= x[v] + 2.0f;
}

#undef EACH

INLINE Floats NAME(exp)(Floats x) { return NAME(exps_less)(1, &x, 0), x; }
INLINE Floats NAME(sigmoid)(Floats x) { return NAME(sigmoids)(1, &x), x; }
INLINE Floats NAME(tanh)(Floats x) { return NAME(tanhs)(1, &x), x; }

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
