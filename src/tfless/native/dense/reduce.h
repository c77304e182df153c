/* Reductions and running totals along the middle axis of [outer, length, inner].
 *
 * A task is a block of lines. A line is a row if `inner` is 1, and otherwise a strip of columns. */

#pragma once

#include "combining.h"

enum { ROW_PIECE = 1 << 14 }; /* The sums of pieces this long are added up as doubles. */

INLINE float reduce_row(const Combiner combiner, const float *x, Index length) {
    if (combiner != SUM) return combine_row(combiner, x, length);
    double total = 0;
    for (Index done = 0; done < length; done += ROW_PIECE)
        total += combine_row(SUM, x + done, least(ROW_PIECE, length - done));
    return total;
}

INLINE void reduce_strip(
    const Combiner combiner, const float *x, Index length, Index inner, Index width, float *y
) {
    Doubles sums[STRIP_VECTORS] = {0};
    Floats parts[STRIP_VECTORS] = {0};
    const Index piece = combiner == SUM ? 2 * SUM_BLOCK : length;
    for (Index done = 0; done < length; done += piece) {
        UNROLL for (int j = 0; j < STRIP_VECTORS; j++) parts[j] = identity_of(combiner);
        for (Index left = least(piece, length - done); left; left--, x += inner)
            UNROLL for (int j = 0; j < STRIP_VECTORS; j++)
                if (j * LANES < width)
                    parts[j] = combine(combiner, parts[j], load(x + j * LANES, width - j * LANES));
        if (combiner == SUM)
            UNROLL for (int j = 0; j < STRIP_VECTORS; j++) sums[j] += CONVERT(parts[j], Doubles);
    }
    UNROLL for (int j = 0; j < STRIP_VECTORS; j++)
        if (j * LANES < width)
            store(y + j * LANES, width - j * LANES, combiner == SUM ? CONVERT(sums[j], Floats) : parts[j]);
}

INLINE void reduce_floats(
    const Combiner combiner, const Reduce *step, const float *x, Index width, float *y
) {
    if (step->inner == 1 && combiner != PRODUCT) *y = reduce_row(combiner, x, step->length);
    else reduce_strip(combiner, x, step->length, step->inner, width, y);
}

INLINE Index combine_integers(Combiner combiner, Index a, Index b) {
    if (combiner == MAXIMUM) return greatest(a, b);
    if (combiner == MINIMUM) return least(a, b);
    return combiner == PRODUCT ? a * b : a + b;
}

static void reduce_line(const Reduce *step, const void *x, Index width, void *y) {
    if (step->type == INT64) {
        const Index *values = x;
        Index *totals = y;
        for (Index column = 0; column < width; column++) {
            Index total = values[column];
            for (Index i = 1; i < step->length; i++)
                total = combine_integers(step->combiner, total, values[i * step->inner + column]);
            totals[column] = total;
        }
    } else if (step->combiner == SUM) reduce_floats(SUM, step, x, width, y);
    else if (step->combiner == MAXIMUM) reduce_floats(MAXIMUM, step, x, width, y);
    else if (step->combiner == MINIMUM) reduce_floats(MINIMUM, step, x, width, y);
    else reduce_floats(PRODUCT, step, x, width, y);
}

/* Floats are added in order and as floats, which is how TensorFlow rounds them. */
static void scan_line(const Reduce *step, const void *x, Index width, void *y) {
    const Index inner = step->inner;
    memcpy(y, x, width * item_size(step->type));
    for (Index start = inner; start < step->length * inner; start += inner)
        for (Index i = start; i < start + width; i++)
            if (step->type == INT64) {
                ((Index *)y)[i] =
                    combine_integers(step->combiner, ((Index *)y)[i - inner], ((const Index *)x)[i]);
            } else {
                float total = ((float *)y)[i - inner], value = ((const float *)x)[i];
                ((float *)y)[i] = step->combiner == PRODUCT ? total * value : total + value;
            }
}

static void lines_task(void *context, size_t phase, size_t number, int thread) {
    const Call *call = context;
    const Reduce *step = call->step->details;
    const int scans = call->step->kind == STEP_scan;
    const Index strip = STRIP_VECTORS * LANES, strips = divide_up(step->inner, strip);
    const Index item = item_size(step->type), stop = least((number + 1) * step->block, step->outer * strips);
    for (Index line = number * step->block; line < stop; line++) {
        Index outer = line / strips, column = line % strips * strip;
        Index start = outer * step->length * step->inner + column, width = least(strip, step->inner - column);
        const char *x = (const char *)address(call, step->x) + start * item;
        char *y = address(call, step->y);
        if (scans) scan_line(step, x, width, y + start * item);
        else reduce_line(step, x, width, y + (outer * step->inner + column) * item);
    }
}

/* The parts' results are [parts, outer, inner], at the start of scratch memory. */
static void part_task(void *context, size_t phase, size_t number, int thread) {
    const Call *call = context;
    const Reduce *step = call->step->details;
    const Index part = number / step->outer, outer = number % step->outer, item = item_size(step->type);
    const Index first = step->length * part / step->parts, strip = STRIP_VECTORS * LANES;
    const char *x =
        (const char *)address(call, step->x) + (outer * step->length + first) * step->inner * item;
    char *y = call->scratch + number * step->inner * item;
    Reduce shorter = *step;
    shorter.length = step->length * (part + 1) / step->parts - first;
    for (Index column = 0; column < step->inner; column += strip)
        reduce_line(&shorter, x + column * item, least(strip, step->inner - column), y + column * item);
}

static void run_reduce(Call *call) {
    const Reduce *step = call->step->details;
    if (step->parts == 1) return run_tasks(call, lines_task);
    run_tasks(call, part_task);
    const Index item = item_size(step->type), strip = STRIP_VECTORS * LANES;
    const Reduce parts = {
        step->combiner, step->type, .length = step->parts, .inner = step->outer * step->inner};
    char *y = address(call, step->y);
    for (Index column = 0; column < parts.inner; column += strip)
        reduce_line(
            &parts, call->scratch + column * item, least(strip, parts.inner - column), y + column * item
        );
}

static void run_scan(Call *call) { run_tasks(call, lines_task); }
