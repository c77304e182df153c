/* Special functions. The gamma functions are worked out in doubles, since their terms cancel near a zero. */

#pragma once

#include "functions.h"

typedef int64_t Longs __attribute__((vector_size(8 * LANES)));

enum { GAMMA_SHIFT = 7 }; /* From here on, Stirling's series is as good as a double. */

#define WIDE(x) CONVERT(x, Doubles)

/* For positive, finite numbers. */
INLINE Doubles log_of_doubles(Doubles x) {
    Longs exponent = ((Longs)x - 0x3fe6a09e667f3bcd) >> 52; /* counted from the square root of a half */
    Doubles fraction = (Doubles)((Longs)x - exponent * ((int64_t)1 << 52));
    Doubles ratio = (fraction - 1) / (fraction + 1), square = ratio * ratio, series = {0};
    UNROLL for (int odd = 19; odd > 0; odd -= 2) series = series * square + 2.0 / odd;
    return WIDE(CONVERT(exponent, Ints)) * M_LN2 + series * ratio;
}

/* The Taylor series of the cosine, or with `odd` of the sine over its angle, for up to a quarter turn. */
INLINE Doubles taylor_wave(Doubles angle, const int odd) {
    Doubles square = angle * angle, sum = (Doubles){0} + 1;
    UNROLL for (int n = 18 + odd; n > 1; n -= 2) sum = 1 - sum * square * (1.0 / (n * (n - 1)));
    return sum;
}

/* A negative x is reflected to 1 - x. Then that is shifted up, by way of x (x + 1) (x + 2) and so on. */
typedef struct {
    Doubles is_reflected, angle, shifted, product, derivative;
} GammaTerms;

INLINE GammaTerms gamma_terms(Floats x) {
    GammaTerms terms = {WIDE(truth(x < 0)), WIDE(choose(x < 0, x - round_to_even(x), splat(0.5f))) * M_PI};
    terms.shifted = WIDE(magnitude(x)) + terms.is_reflected;
    terms.product += 1;
    UNROLL for (int i = 0; i < GAMMA_SHIFT; i++) {
        terms.derivative = terms.derivative * terms.shifted + terms.product;
        terms.product *= terms.shifted;
        terms.shifted += 1;
    }
    return terms;
}

INLINE Ints is_pole_of_gamma(Floats x) { return (x <= 0) & (round_down(x) == x); }

/* 1 ulp, or within 1e-13 beside a zero. */
INLINE Floats vector_lgamma(Floats x) {
    GammaTerms terms = gamma_terms(x);
    Doubles z = terms.shifted, inverse = 1 / z, w = inverse * inverse;
    Doubles series =
        1.0 / 12 -
        w * (1.0 / 360 -
             w * (1.0 / 1260 - w * (1.0 / 1680 - w * (1.0 / 1188 - w * (691.0 / 360360 - w / 156)))));
    Doubles result = (z - 0.5) * log_of_doubles(z) - z + 0.918938533204672742 + series * inverse;
    result -= log_of_doubles(terms.product);
    if (any(x < 0)) {
        Doubles sine = terms.angle * taylor_wave(terms.angle, 1);
        result += terms.is_reflected * (1.14472988584940017 - 0.5 * log_of_doubles(sine * sine) - 2 * result);
    }
    Floats rounded = choose((x == 1) | (x == 2), splat(0), CONVERT(result, Floats));
    return choose(x != x, x, choose(is_pole_of_gamma(x) | (x == INFINITY), splat(INFINITY), rounded));
}

/* 1 ulp, or within 1e-13 beside a zero. */
INLINE Floats vector_digamma(Floats x) {
    GammaTerms terms = gamma_terms(x);
    Doubles inverse = 1 / terms.shifted, w = inverse * inverse;
    Doubles series =
        1.0 / 12 -
        w * (1.0 / 120 - w * (1.0 / 252 - w * (1.0 / 240 - w * (1.0 / 132 - w * (691.0 / 32760 - w / 12)))));
    Doubles result =
        log_of_doubles(terms.shifted) - 0.5 * inverse - w * series - terms.derivative / terms.product;
    if (any(x < 0))
        result -= terms.is_reflected * M_PI * taylor_wave(terms.angle, 0) /
                  (terms.angle * taylor_wave(terms.angle, 1));
    Floats rounded = choose(is_pole_of_gamma(x), splat(NAN), CONVERT(result, Floats));
    return choose(x == 0, splat(-INFINITY), choose(x < INFINITY, rounded, x));
}

/* The y >= 0 whose erf is `share`. `rest` is 1 - share, given apart so that neither loses its small values.
 * Winitzki's estimate is improved by Halley's method. 6 ulps. */
INLINE Floats vector_inverse_erf(Floats share, Floats rest) {
    Ints is_tail = rest < 0.5f;
    Floats logarithm = vector_log(rest * (1.0f + share));
    Floats middle = 4.33074675f + 0.5f * logarithm;
    Floats y =
        square_root(at_least(splat(0), square_root(middle * middle - 6.80272109f * logarithm) - middle));
    y = choose(share < 0.05f, 0.886226925f * share, y);
    for (int round = 0; round < 2; round++) {
        Floats high = (Floats)((Ints)y & ~0xfff);
        Floats growth = exp_of_sum(high * high, (y - high) * (y + high));
        /* Scaled so, the tail's terms do not become denormal. */
        Floats excess = choose(is_tail, rest * growth - scaled_erfc(y), (vector_erf(y) - share) * growth);
        Floats step = 0.886226925f * excess;
        y -= step / (1.0f + y * step);
    }
    return choose(rest == 0, splat(INFINITY), choose(rest < 0, splat(NAN), y));
}
