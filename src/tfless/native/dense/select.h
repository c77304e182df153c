/* Top k, by a heap of the best so far. Most vectors hold nothing better than its worst, and are skipped. */

#pragma once

#include "product.h"

enum { OFFERED_VECTORS = 4 };

#define RANK_OF_ZERO (UINT32_C(1) << 31)

/* From the top: the value's rank among floats, its distance from the last position, and its sign.
 * So both zeros have one rank, and of equal values the earlier is the larger candidate. */
INLINE Candidate candidate_of(float value, Index position) {
    const uint32_t bits = *(Word *)&value, sign = bits >> 31, size = value == 0 ? 0 : bits & INT32_MAX;
    const uint32_t rank = sign ? RANK_OF_ZERO - size : RANK_OF_ZERO + size;
    return (Candidate)rank << 32 | (uint32_t)(INT32_MAX - position) << 1 | sign;
}

INLINE Index position_of(Candidate candidate) { return INT32_MAX - ((uint32_t)candidate >> 1); }

/* A denormal comes back as zero, if the processor reads it so. */
INLINE float value_of(Candidate candidate) {
    const uint32_t rank = candidate >> 32, sign = candidate & 1;
    float value;
    *(Word *)&value = sign << 31 | (sign ? RANK_OF_ZERO - rank : rank - RANK_OF_ZERO);
    return value;
}

/* Puts `candidate` at `place` or below it, in a heap that has its worst on top. */
INLINE void sift_down(Candidate *heap, Index size, Index place, Candidate candidate) {
    for (Index child = 2 * place + 1; child < size; place = child, child = 2 * place + 1) {
        child += heap[least(child + 1, size - 1)] < heap[child]; /* A branch would be a coin's toss. */
        if (heap[child] >= candidate) break;
        heap[place] = heap[child];
    }
    heap[place] = candidate;
}

INLINE void offer(Candidate *heap, Index k, Candidate candidate) {
    if (candidate > heap[0]) sift_down(heap, k, 0, candidate);
}

/* A bit for each of the first floats that is a NaN, or that may be better than `worst`. */
INLINE uint64_t hopeful_floats(const float *x, Index count, Index position, Candidate worst) {
    const Floats limit = splat(value_of(worst));
    const int loses_ties = position_of(worst) < position;
    uint64_t bits = 0;
    UNROLL for (int i = 0; i < OFFERED_VECTORS * LANES; i += LANES) {
        if (i >= count) break;
        const Floats values = load(x + i, count - i);
        bits |= (uint64_t)lane_bits(~(loses_ties ? values <= limit : values < limit)) << i;
    }
    return count < OFFERED_VECTORS * LANES ? bits & ((UINT64_C(1) << count) - 1) : bits;
}

/* x[0] is at `position` in its row. Gives 0 if there is a NaN, which has no place in the order. */
INLINE int offer_floats(Candidate *heap, Index k, const float *x, Index count, Index position) {
    for (Index start = 0; start < count; start += OFFERED_VECTORS * LANES) {
        uint64_t bits = hopeful_floats(x + start, count - start, position + start, heap[0]);
        for (; bits; bits &= bits - 1) {
            const Index i = start + __builtin_ctzll(bits);
            if (x[i] != x[i]) return 0;
            offer(heap, k, candidate_of(x[i], position + i));
        }
    }
    return 1;
}

/* Empties a row's heap into the results. The values are copied from the row `x`, if there is one. */
static void write_best(const Call *call, const TopK *top, Index row, Candidate *heap, const float *x) {
    float *values = address(call, top->values);
    int32_t *positions = address(call, top->positions);
    for (Index size = top->k - 1; size >= 0; size--) {
        if (values) values[row * top->k + size] = x ? x[position_of(heap[0])] : value_of(heap[0]);
        if (positions) positions[row * top->k + size] = position_of(heap[0]);
        sift_down(heap, size, 0, heap[size]);
    }
}

static void top_k_task(void *context, size_t phase, size_t number, int thread) {
    Call *call = context;
    const TopK *top = call->step->details;
    const Index k = top->k;
    Candidate *heap = scratch_of(call, thread);
    for (Index row = number * top->block; row < least((number + 1) * top->block, top->rows); row++) {
        const float *x = (const float *)address(call, top->x) + row * top->length;
        int has_nan = 0;
        for (Index i = k - 1; i >= 0; i--) {
            has_nan |= x[i] != x[i];
            sift_down(heap, k, i, candidate_of(x[i], i));
        }
        if (has_nan || !offer_floats(heap, k, x + k, top->length - k, k)) call->outcome = DECLINED;
        else write_best(call, top, row, heap, x);
    }
}

static void run_top_k(Call *call) { run_tasks(call, top_k_task); }

INLINE Candidate *heap_of(const Call *call, int thread, Index row) {
    const Ranking *ranking = call->step->details;
    return (Candidate *)((char *)scratch_of(call, thread) + ranking->heaps_offset) + row * ranking->top->k;
}

/* One task of the product. Each panel of its scores is offered to the thread's heaps, and then forgotten. */
static void score_task(void *context, size_t phase, size_t number, int thread) {
    Call *call = context;
    const Ranking *ranking = call->step->details;
    const Product *product = ranking->product;
    const Share share = share_of(product, number);
    const Index first_row = share.matrix * product->rows + share.first_row;
    char *scratch = scratch_of(call, thread);
    float *scores = (float *)(scratch + ranking->scores_offset);
    Call inner = {.step = call->step + 1, .buffers = call->buffers, .trip = call->trip};
    Output output = output_of(&inner, &product->finish);
    output.y_stride = PANEL;
    for (Share part = share; part.first_column < share.stop_column; part.first_column += PANEL) {
        const Index columns = least(PANEL, share.stop_column - part.first_column);
        part.stop_column = part.first_column + columns;
        output.y = scores - first_row * PANEL - part.first_column;
        multiply_into(&inner, &output, part, scratch);
        for (Index row = 0; row < share.stop_row - share.first_row; row++) {
            Candidate *heap = heap_of(call, thread, first_row + row);
            if (!offer_floats(heap, ranking->top->k, scores + row * PANEL, columns, part.first_column))
                call->outcome = DECLINED;
        }
    }
}

/* One task of the top k. */
static void merge_task(void *context, size_t phase, size_t number, int thread) {
    const Call *call = context;
    const TopK *top = ((const Ranking *)call->step->details)->top;
    for (Index row = number * top->block; row < least((number + 1) * top->block, top->rows); row++) {
        Candidate *heap = heap_of(call, 0, row);
        for (int other = 1; other < call->step->threads; other++)
            for (Index i = 0; i < top->k; i++) offer(heap, top->k, heap_of(call, other, row)[i]);
        write_best(call, top, row, heap, NULL);
    }
}

static void run_ranking(Call *call) {
    const TopK *top = ((const Ranking *)call->step->details)->top;
    const Step *merge = call->step + 2;
    for (int thread = 0; thread < call->step->threads; thread++) {
        Candidate *heaps = heap_of(call, thread, 0);
        for (Index i = 0; i < top->rows * top->k; i++) heaps[i] = candidate_of(-INFINITY, INT32_MAX);
    }
    const double start = call->seconds ? dense_seconds() : 0;
    run_tasks(call, score_task);
    if (call->seconds) {
        const double seconds = dense_seconds() - start;
        call->seconds[1] += seconds;
        call->seconds[0] -= seconds;
    }
    call->host->run_tasks(merge->threads, 1, merge->tasks, merge_task, call);
}
