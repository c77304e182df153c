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

/* Combines `count` floats, whose vectors are `stride` floats apart, lane by lane. */
INLINE Floats combine_vectors(const Combiner combiner, const float *x, Index stride, Index count) {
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
    return total;
}

/* Combines the lanes of a and those of b in pairs, and interleaves the two halved results. */
INLINE Floats halve(const Combiner combiner, Floats a, Floats b) {
    return combine(combiner, INTERLEAVE(a, b, LOW_HALVES), INTERLEAVE(a, b, HIGH_HALVES));
}

/* Every lane has the result. */
INLINE Floats combine_lanes(const Combiner combiner, Floats x) {
    UNROLL for (int round = 1; round < LANES; round *= 2) x = halve(combiner, x, x);
    return x;
}

/* Each lane of the result is what `combine_lanes` gives for one of the vectors, to the bit. */
INLINE Floats combine_each(const Combiner combiner, Floats vectors[LANES]) {
    UNROLL for (int left = LANES / 2; left; left /= 2)
        UNROLL for (int i = 0; i < left; i++) vectors[i] = halve(combiner, vectors[i], vectors[i + left]);
    return vectors[0];
}

INLINE float combine_row(const Combiner combiner, const float *x, Index count) {
    return combine_lanes(combiner, combine_vectors(combiner, x, LANES, count))[0];
}
