/* Top k, by a heap of the best so far. Most vectors hold nothing better than its worst, and are skipped. */

#pragma once

#include "steps.h"
#include "vectors.h"

typedef struct {
    float value;
    int32_t position;
} Candidate;

INLINE int is_worse(Candidate a, Candidate b) {
    return a.value < b.value || (a.value == b.value && a.position > b.position);
}

/* Puts `candidate` at `place` or below it, in a heap that has its worst on top. */
INLINE void sift_down(Candidate *heap, Index size, Index place, Candidate candidate) {
    for (Index child = 2 * place + 1; child < size; place = child, child = 2 * place + 1) {
        if (child + 1 < size && is_worse(heap[child + 1], heap[child])) child++;
        if (!is_worse(heap[child], candidate)) break;
        heap[place] = heap[child];
    }
    heap[place] = candidate;
}

/* Gives 0 if the row has a NaN, which has no place in the order. */
static int select_row(const float *x, Index length, Index k, Candidate *heap, int32_t *positions) {
    for (Index i = k - 1; i >= 0; i--) {
        if (x[i] != x[i]) return 0;
        sift_down(heap, k, i, (Candidate){x[i], i});
    }
    for (Index start = k; start < length; start += LANES) {
        const Floats worst = splat(heap[0].value);
        while (start + 4 * LANES < length) {
            const float *next = x + start;
            Ints are_worse = (AT(next) <= worst) & (AT(next + LANES) <= worst) &
                             (AT(next + 2 * LANES) <= worst) & (AT(next + 3 * LANES) <= worst);
            if (any(~are_worse)) break;
            start += 4 * LANES;
        }
        if (start + LANES <= length && !any(~(AT(x + start) <= worst))) continue;
        for (Index i = start; i < least(start + LANES, length); i++) {
            if (x[i] != x[i]) return 0;
            if (x[i] > heap[0].value) sift_down(heap, k, 0, (Candidate){x[i], i});
        }
    }
    for (Index size = k - 1; size >= 0; size--) {
        positions[size] = heap[0].position;
        sift_down(heap, size, 0, heap[size]);
    }
    return 1;
}

static void top_k_task(void *context, size_t phase, size_t number, int thread) {
    Call *call = context;
    const TopK *step = call->step->details;
    const float *x = address(call, step->x);
    int32_t *y = address(call, step->y);
    Candidate *heap = scratch_of(call, thread);
    for (Index row = number * step->block; row < least((number + 1) * step->block, step->rows); row++)
        if (!select_row(x + row * step->length, step->length, step->k, heap, y + row * step->k))
            call->outcome = DECLINED;
}

static void run_top_k(Call *call) { run_tasks(call, top_k_task); }
