/* Moves that follow indices in the data. Any index out of range makes the run decline. */

#pragma once

#include <float.h>

#include "combining.h"

enum {
    ITEMS_AHEAD = 16, /* how far ahead in the indices their rows are prefetched */
    IDS_AT_A_TIME = 256,
    SHORT_ROW = 4,
};

INLINE Index index_at(const void *indices, Type type, Index position) {
    return type == INT32 ? ((const int32_t *)indices)[position] : ((const int64_t *)indices)[position];
}

INLINE void copy_item(char *to, const char *from, Index bytes) {
    if (bytes == 4) memcpy(to, from, 4);
    else if (bytes == 8) memcpy(to, from, 8);
    else if (bytes == 16) memcpy(to, from, 16);
    else if (bytes == 32) memcpy(to, from, 32);
    else if (bytes % 4 || bytes > 1024) memcpy(to, from, bytes);
    else
        for (Index done = 0, count = bytes / 4; done < count; done += LANES)
            store((float *)to + done, count - done, load((const float *)from + done, count - done));
}

INLINE void prefetch_item(uintptr_t start, Index bytes) {
    const uintptr_t end = start + least(bytes, 4 * CACHE_LINE);
    for (uintptr_t line = start - start % CACHE_LINE; line < end; line += CACHE_LINE)
        __builtin_prefetch((const void *)line);
}

/* Gives 0 if an index is out of range. */
INLINE int gather_items(
    const Type type, const Index bytes, char *y, const char *x, Index length, const void *indices, Index count
) {
    for (Index i = 0; i < count; i++) {
        const Index index = index_at(indices, type, i);
        if ((uint64_t)index >= (uint64_t)length) return 0;
        if (bytes >= CACHE_LINE / 2 && i + ITEMS_AHEAD < count)
            prefetch_item((uintptr_t)x + (uintptr_t)index_at(indices, type, i + ITEMS_AHEAD) * bytes, bytes);
        copy_item(y + i * bytes, x + index * bytes, bytes);
    }
    return 1;
}

/* Single floats get loops of their own, since choosing how to copy one would cost more than the copy. */
static int gather_run(const Gather *step, char *y, const char *x, const void *indices, Index count) {
    if (step->item_bytes != 4)
        return gather_items(step->index_type, step->item_bytes, y, x, step->length, indices, count);
    if (step->index_type == INT32) return gather_items(INT32, 4, y, x, step->length, indices, count);
    return gather_items(INT64, 4, y, x, step->length, indices, count);
}

static void gather_task(void *context, size_t phase, size_t number, int thread) {
    Call *call = context;
    const Gather *step = call->step->details;
    const char *x = address(call, step->x), *indices = address(call, step->indices);
    char *y = address(call, step->y);
    const Index stop = least((number + 1) * step->block, step->batch * step->outer * step->count);
    for (Index done = number * step->block, count; done < stop; done += count) {
        const Index table = done / step->count, start = done % step->count;
        const Index first_index = table / step->outer * step->count + start;
        count = least(step->count - start, stop - done);
        const int are_in_range = gather_run(
            step, y + done * step->item_bytes, x + table * step->length * step->item_bytes,
            indices + first_index * item_size(step->index_type), count
        );
        if (!are_in_range) call->outcome = DECLINED;
    }
}

static void run_gather(Call *call) { run_tasks(call, gather_task); }

/* A masked load must wait until an earlier store to any float of its vector is done, so a short row goes
 * float by float. Gives whether an extreme met a NaN. */
INLINE int combine_floats(const Combiner combiner, float *total, const float *x, Index width) {
    int has_nan = 0;
    for (Index c = 0; c < width; c++) {
        if (combiner == SUM) total[c] += x[c];
        else if (combiner == MAXIMUM) total[c] = total[c] > x[c] ? total[c] : x[c];
        else total[c] = total[c] < x[c] ? total[c] : x[c];
        has_nan |= combiner != SUM && x[c] != x[c];
    }
    return has_nan;
}

/* Rows are added in order and as floats, which is how TensorFlow rounds. An extreme declines a NaN. */
INLINE void combine_segments(const Combiner combiner, Call *call, size_t number) {
    const Segments step = *(const Segments *)call->step->details;
    const Index column = number / step.ranges * step.block, width = least(step.block, step.width - column);
    const Index range = divide_up(step.segments, step.ranges), first = number % step.ranges * range;
    const Index stop = least(first + range, step.segments);
    const void *ids = address(call, step.ids);
    const float *x = (const float *)address(call, step.x) + column;
    float *y = (float *)address(call, step.y) + column;
    const Floats blank = splat(combiner == SUM ? 0 : combiner == MAXIMUM ? -FLT_MAX : FLT_MAX);
    for (Index segment = first; segment < stop; segment++)
        for (Index c = 0; c < width; c += LANES) store(y + segment * step.width + c, width - c, blank);

    const int is_short = width < LANES && width <= SHORT_ROW;
    Ints has_nan = {0};
    int short_has_nan = 0;
    for (Index start = 0; start < step.count; start += IDS_AT_A_TIME) {
        /* The task's own rows are listed first, since a branch on each id would often be mispredicted. */
        Index rows[IDS_AT_A_TIME], count = 0;
        for (Index row = start; row < least(start + IDS_AT_A_TIME, step.count); row++) {
            const Index id = index_at(ids, step.index_type, row);
            if (id >= step.segments) call->outcome = DECLINED;
            rows[count] = row;
            count += (id >= first) & (id < stop);
        }
        for (Index i = 0; i < count; i++) {
            const Index later = rows[least(i + ITEMS_AHEAD, count - 1)];
            if (!is_short) prefetch_item((uintptr_t)(x + later * step.width), width * sizeof(float));
            const Index id = index_at(ids, step.index_type, rows[i]);
            if (id < first || id >= stop) continue; /* Another thread of the caller's may have changed it. */
            float *total = y + id * step.width;
            if (is_short) {
                short_has_nan |= combine_floats(combiner, total, x + rows[i] * step.width, width);
                continue;
            }
            for (Index c = 0; c < width; c += LANES) {
                const Floats values = load(x + rows[i] * step.width + c, width - c);
                if (combiner != SUM) has_nan |= values != values;
                store(total + c, width - c, combine(combiner, load(total + c, width - c), values));
            }
        }
    }
    if (any(has_nan) || short_has_nan) call->outcome = DECLINED;
}

static void segments_task(void *context, size_t phase, size_t number, int thread) {
    Call *call = context;
    const Combiner combiner = ((const Segments *)call->step->details)->combiner;
    if (combiner == SUM) combine_segments(SUM, call, number);
    else if (combiner == MAXIMUM) combine_segments(MAXIMUM, call, number);
    else combine_segments(MINIMUM, call, number);
}

static void run_segments(Call *call) { run_tasks(call, segments_task); }
