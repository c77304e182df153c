/* Sums, extremes and products of many floats. */

#pragma once

#include "functions.h"
#include "steps.h"

enum { SUM_BLOCK = 32 }; /* Sums of this many vectors are added up, which loses less than one long sum. */

INLINE Floats identity_of(const Combiner combiner) {
    if (combiner == MAXIMUM) return splat(-INFINITY);
    if (combiner == MINIMUM) return splat(INFINITY);
    return splat(combiner == PRODUCT);
}

INLINE Floats combine(const Combiner combiner, Floats a, Floats b) {
    if (combiner == MAXIMUM) return maximum(a, b);
    if (combiner == MINIMUM) return minimum(a, b);
    return combiner == PRODUCT ? a * b : a + b;
}

/* Combines `count` floats, whose vectors are `stride` floats apart. Every lane has the result. */
INLINE Floats combine_row(const Combiner combiner, const float *x, Index stride, Index count) {
    const Floats identity = identity_of(combiner);
    Floats total = identity;
    while (count >= 2 * LANES) {
        Floats even = identity, odd = identity;
        for (int i = 0; i < SUM_BLOCK && count >= 2 * LANES; i++, count -= 2 * LANES, x += 2 * stride) {
            even = combine(combiner, even, AT(x));
            odd = combine(combiner, odd, AT(x + stride));
        }
        total = combine(combiner, total, combine(combiner, even, odd));
    }
    for (; count > 0; count -= LANES, x += stride)
        total = combine(combiner, total, first_lanes(count, load(x, count), identity));
    UNROLL for (int round = 1; round < LANES; round *= 2) {
        Floats low = INTERLEAVE(total, total, LOW_HALVES), high = INTERLEAVE(total, total, HIGH_HALVES);
        total = combine(combiner, low, high);
    }
    return total;
}
