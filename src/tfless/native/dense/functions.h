/* The element-wise functions, each stated once and good over the whole range of float32.
 *
 * The bounds are in units in the last place, and `tests/native/dense` sweeps them. Denormal numbers count as
 * zero. The polynomials are minimax fits, with the highest power first. */

#pragma once

#include "vectors.h"

#define POLYNOMIAL(x, ...) \
    polynomial(x, (const float[]){__VA_ARGS__}, sizeof((const float[]){__VA_ARGS__}) / sizeof(float))

#define LOG_2 0.693147181f
#define HALF_PI 1.57079633f

INLINE Floats polynomial(Floats x, const float *coefficients, int count) {
    Floats sum = splat(coefficients[0]);
    UNROLL for (int i = 1; i < count; i++) sum = sum * x + coefficients[i];
    return sum;
}

INLINE Floats truth(Ints mask) { return choose(mask, splat(1), splat(0)); }
INLINE Floats clamp(Floats x, float low, float high) { return at_most(splat(high), at_least(splat(low), x)); }

/* Either is NaN if a or b is. Of equals, such as the two zeros, they give b. */
INLINE Floats maximum(Floats a, Floats b) { return choose(a != a, a, at_least(a, b)); }
INLINE Floats minimum(Floats a, Floats b) { return choose(a != a, a, at_most(a, b)); }

/* Rounds towards zero. A divisor of 0 gives any number: `require_nonzero` is there to refuse it.
 * Dividing doubles is several times quicker than dividing integers, and as exact while they fit. */
INLINE int64_t truncate_divide(int64_t a, int64_t b) {
    if (b == 0 || b == -1) return -a;
    const uint64_t limit = (uint64_t)1 << 52;
    if (((a + limit) | (b + limit)) < 2 * limit) return (int64_t)((double)a / (double)b);
    return a / b;
}

INLINE int64_t floor_divide(int64_t a, int64_t b) {
    int64_t quotient = truncate_divide(a, b);
    return quotient - ((quotient * b != a) & ((a ^ b) < 0));
}

/* Adding a power of two that is 2^13 times as large leaves just the bits that a half has. */
INLINE Floats round_to_float16(Floats x) {
    Floats size = magnitude(x);
    Floats large = (Floats)((Ints)clamp(size, 0x1p-14f, 0x1p16f) & 0x7f800000) * 0x1p13f;
    return with_sign_of(x, choose(size >= 65520.0f, splat(INFINITY), size + large - large));
}

INLINE Floats round_to_bfloat16(Floats x) {
    Bits bits = (Bits)x;
    Bits rounded = (bits + 0x7fff + (bits >> 16 & 1)) & 0xffff0000;
    return choose(x != x, splat(NAN), (Floats)rounded);
}

/* 3 ulps. */
INLINE Floats hypotenuse(Floats a, Floats b) {
    Floats x = magnitude(a), y = magnitude(b);
    Floats large = maximum(x, y);
    Floats ratio = choose(large == 0, large, at_most(x, y) / large);
    Floats length = large * square_root(ratio * ratio + 1.0f);
    return choose((x == INFINITY) | (y == INFINITY), splat(INFINITY), length);
}

/* Finds the whole `power` for which exp(x + small) = (1 + the result) * 2^power. */
INLINE Floats split_exp(Floats x, Floats small, Floats *power) {
    Floats n = x * 1.44269504f + 0x3p22f - 0x3p22f;
    Floats rest = x - n * 0.693359375f; /* log 2 in two parts, of which the first multiplies exactly */
    rest += n * 2.12194440e-4f + small;
    *power = n;
    Floats series =
        POLYNOMIAL(rest, 0.00138825228f, 0.00836651405f, 0.0416671996f, 0.166665437f, 0.499999982f);
    return series * (rest * rest) + rest;
}

INLINE Floats exp_of_sum(Floats x, Floats small) {
    Floats power, fraction = split_exp(clamp(x, -110, 90), small, &power);
    return times_power_of_two(fraction + 1.0f, power);
}

/* 2 ulps. */
INLINE Floats vector_exp(Floats x) { return exp_of_sum(x, splat(-0.0f)); }

/* 3 ulps. */
INLINE Floats vector_expm1(Floats x) {
    Floats power, fraction = split_exp(clamp(x, -20, 90), splat(-0.0f), &power);
    Floats result = times_power_of_two(fraction + (1.0f - times_power_of_two(splat(1), -power)), power);
    return with_sign_of(x, result);
}

/* 3 ulps. */
INLINE Floats vector_sigmoid(Floats x) { return reciprocal(vector_exp(-x) + 1.0f); }

/* 4 ulps, and never beyond 1. */
INLINE Floats vector_tanh(Floats x) {
    Floats power, fraction = split_exp(at_most(splat(20), magnitude(x) * 2.0f), splat(-0.0f), &power);
    Floats scale = times_power_of_two(splat(1), power);
    Floats growth = scale * fraction + (scale - 1.0f);
    return with_sign_of(x, growth / (growth + 2.0f));
}

/* Finds the whole `power` for which x = (1 + the result) * 2^power, with the result near zero. */
INLINE Floats split_log(Floats x, Floats *power) {
    Ints exponent = ((Ints)x - 0x3f3504f3) >> 23; /* counted from the square root of a half */
    *power = CONVERT(exponent, Floats);
    return (Floats)((Bits)x - ((Bits)exponent << 23)) - 1.0f;
}

/* 2 ulps. */
INLINE Floats vector_log(Floats x) {
    Floats power, m = split_log(x, &power);
    Floats series = POLYNOMIAL(
        m, -0.0782337785f, 0.13004832f, -0.132087961f, 0.141634688f, -0.166111499f, 0.200030163f,
        -0.250015229f, 0.333333075f, -0.499999881f
    );
    Floats result = power * 0.693359375f + (series * (m * m) - power * 2.12194440e-4f + m);
    result = choose(x < INFINITY, result, x);
    result = choose(x < 0, splat(NAN), result);
    return choose(x == 0, splat(-INFINITY), result);
}

/* 3 ulps. */
INLINE Floats vector_log1p(Floats x) {
    Floats sum = x + 1.0f;
    Floats lost = (x - (sum - 1.0f)) / sum;
    return with_sign_of(x, vector_log(sum) + choose((sum > 0) & (sum < 0x1p30f), lost, splat(0)));
}

/* 2 ulps. The exponent is worked out in doubles, since its error is the result's relative error. */
INLINE Floats vector_power(Floats x, Floats y) {
    Floats power, m = split_log(magnitude(x), &power);
    Doubles ratio = CONVERT(m, Doubles) / (CONVERT(m, Doubles) + 2), square = ratio * ratio;
    Doubles series = square * (2.0 / 13) + 2.0 / 11;
    UNROLL for (int odd = 9; odd > 0; odd -= 2) series = series * square + 2.0 / odd;
    Doubles exponent = CONVERT(y, Doubles) * (CONVERT(power, Doubles) * M_LN2 + series * ratio);
    Floats high = CONVERT(exponent, Floats);
    Floats low = CONVERT(exponent - CONVERT(high, Doubles), Floats);
    Floats result = exp_of_sum(high, choose(magnitude(high) < 100.0f, low, splat(0)));

    Floats at_zero = choose(y > 0, splat(0), choose(y < 0, splat(INFINITY), splat(1)));
    result = choose(x == 0, at_zero, result);
    Ints is_whole = round_down(y) == y;
    Ints is_odd = is_whole & (round_down(y * 0.5f) != y * 0.5f);
    result = choose(is_odd, with_sign_of(x, result), result);
    result = choose((x < 0) & ~is_whole, splat(NAN), result);
    Ints is_finite = (magnitude(x) < INFINITY) & (magnitude(y) < INFINITY);
    if (any(~is_finite))
        EACH_LANE if (!is_finite[lane]) result[lane] = powf(x[lane], y[lane]);
    return result;
}

/* 2 ulps. */
INLINE Floats vector_erf(Floats x) {
    Floats size = at_most(splat(4), magnitude(x));
    Floats near = POLYNOMIAL(
        size * size, -0.000611129391f, 0.00501622865f, -0.0267819576f, 0.112822302f, -0.376125336f,
        0.128379151f
    );
    Floats far = POLYNOMIAL(
        size, -1.07631631e-05f, 0.000318059581f, -0.00362291839f, 0.0237201862f, -0.106187612f,
        -0.635181487f, -0.128640965f
    );
    Floats power, fraction = split_exp(far * size - size, splat(-0.0f), &power);
    Floats tail = times_power_of_two(fraction + 1.0f, power);
    return with_sign_of(x, choose(size < 0.9f, (near + 1.0f) * size, 1.0f - tail));
}

/* erfc(x) times exp(x * x), for x from 0 to 10.1. */
INLINE Floats scaled_erfc(Floats x) {
    Floats inverse = reciprocal(x + 2.0f);
    Floats series = POLYNOMIAL(
        (x - 2.0f) * inverse, -0.000461700576f, -0.000755073677f, 0.00297902199f, 0.00643753493f,
        -0.021483507f, -0.0364352241f, 0.279469609f, -0.687160969f, 1.02158272f
    );
    return series * inverse;
}

/* 6 ulps. The square is taken in two parts, of which the first is exact. */
INLINE Floats vector_erfc(Floats x) {
    Floats size = at_most(splat(10.1f), magnitude(x));
    Floats high = (Floats)((Ints)size & ~0xfff);
    Floats power, fraction = split_exp(-high * high, (high - size) * (high + size), &power);
    Floats scaled = scaled_erfc(size);
    Floats tail = times_power_of_two(scaled * fraction + scaled, power);
    return choose(x < 0, 2.0f - tail, tail);
}

/* The sine of x plus some quarter turns. */
INLINE Floats turned_sine(Floats x, int quarters) {
    Floats n = round_to_even(x * 0.636619772f);
    Doubles wide = CONVERT(n, Doubles); /* pi / 2 in two parts, of which the first multiplies exactly */
    Floats rest =
        CONVERT(CONVERT(x, Doubles) - wide * 1.57079632673412561417 - wide * 6.07710050650619e-11, Floats);
    Floats square = rest * rest;
    Floats sine = POLYNOMIAL(square, -0.000195135217f, 0.00833215099f, -0.166666552f) * square * rest + rest;
    Floats cosine = POLYNOMIAL(square, 2.44342136e-05f, -0.00138873316f, 0.0416666456f, -0.5f, 1.0f);
    Ints quadrant = CONVERT(n, Ints) + quarters;
    Floats result = choose((quadrant & 1) != 0, cosine, sine);
    result = choose((quadrant & 2) != 0, -result, result);
    Ints is_large = magnitude(x) > 1e5f;
    if (any(is_large))
        EACH_LANE if (is_large[lane]) result[lane] = quarters ? cosf(x[lane]) : sinf(x[lane]);
    return result;
}

/* 2 ulps each. */
INLINE Floats vector_sin(Floats x) { return choose(magnitude(x) < 1e-5f, x, turned_sine(x, 0)); }
INLINE Floats vector_cos(Floats x) { return turned_sine(x, 1); }

/* 3 ulps. */
INLINE Floats vector_atan2(Floats y, Floats x) {
    Floats across = magnitude(x), up = magnitude(y);
    Floats ratio = minimum(across, up) / maximum(across, up);
    ratio = choose(across == up, truth(up != 0), ratio);
    Floats square = ratio * ratio;
    Floats series = POLYNOMIAL(
        square, 0.00297458656f, -0.0165811684f, 0.0435535163f, -0.0758057609f, 0.106789395f, -0.142142087f,
        0.199941367f, -0.333331674f
    );
    Floats angle = series * square * ratio + ratio;
    angle = choose(up > across, HALF_PI - angle, angle);
    return with_sign_of(y, choose((Ints)x < 0, 2 * HALF_PI - angle, angle));
}

/* 4 ulps each. A large result is made from its square root, since exp(x) would overflow first. */
INLINE Floats vector_sinh(Floats x) {
    Floats size = magnitude(x);
    Ints is_large = size > 80.0f;
    Floats growth = vector_expm1(choose(is_large, size * 0.5f, size));
    Floats moderate = choose(size < 1e-5f, size, 0.5f * (growth + growth / (growth + 1.0f)));
    return with_sign_of(x, choose(is_large, 0.5f * growth * growth, moderate));
}

INLINE Floats vector_cosh(Floats x) {
    Floats size = magnitude(x);
    Ints is_large = size > 80.0f;
    Floats power = vector_exp(choose(is_large, size * 0.5f, size));
    return choose(is_large, 0.5f * power * power, 0.5f * power + 0.5f / power);
}

/* 4 ulps each. */
INLINE Floats vector_asinh(Floats x) {
    Floats size = magnitude(x);
    Ints is_large = size > 1e9f;
    Floats moderate = size + size * size / (square_root(size * size + 1.0f) + 1.0f);
    return with_sign_of(x, vector_log1p(choose(is_large, size, moderate)) + truth(is_large) * LOG_2);
}

INLINE Floats vector_acosh(Floats x) {
    Floats excess = x - 1.0f;
    Ints is_large = x > 1e9f;
    Floats moderate = excess + square_root(excess * (excess + 2.0f));
    Floats result = vector_log1p(choose(is_large, x, moderate)) + truth(is_large) * LOG_2;
    return choose(x < 1.0f, splat(NAN), result);
}

INLINE Floats vector_atanh(Floats x) {
    Floats size = magnitude(x);
    return with_sign_of(x, 0.5f * vector_log1p((size + size) / (1.0f - size)));
}
