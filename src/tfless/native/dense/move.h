/* Moves that follow indices in the data. Any index out of range makes the run decline. */

#pragma once

#include "steps.h"
#include "vectors.h"

INLINE Index index_at(const void *indices, Type type, Index position) {
    return type == INT32 ? ((const int32_t *)indices)[position] : ((const int64_t *)indices)[position];
}

INLINE void copy_item(char *to, const char *from, Index bytes) {
    if (bytes == 4) memcpy(to, from, 4);
    else if (bytes % 4 || bytes > 1024) memcpy(to, from, bytes);
    else
        for (Index done = 0, count = bytes / 4; done < count; done += LANES)
            store((float *)to + done, count - done, load((const float *)from + done, count - done));
}

static void gather_task(void *context, size_t phase, size_t number, int thread) {
    Call *call = context;
    const Gather step = *(const Gather *)call->step->details;
    const void *indices = address(call, step.indices);
    const Index first = number * step.block;
    const Index stop = least(first + step.block, step.batch * step.outer * step.count);
    char *y = (char *)address(call, step.y) + first * step.item_bytes;
    for (Index done = first; done < stop;) {
        const Index table = done / step.count, start = done % step.count;
        const Index end = least(step.count, start + stop - done);
        const Index first_index = table / step.outer * step.count;
        const char *x = (const char *)address(call, step.x) + table * step.length * step.item_bytes;
        for (Index i = start; i < end; i++, y += step.item_bytes) {
            Index index = index_at(indices, step.index_type, first_index + i);
            if (index < 0 || index >= step.length) {
                call->outcome = DECLINED;
                return;
            }
            copy_item(y, x + index * step.item_bytes, step.item_bytes);
        }
        done += end - start;
    }
}

static void run_gather(Call *call) { run_tasks(call, gather_task); }

/* A task has some of the columns. Rows are added in order and as floats, which is how TensorFlow rounds. */
static void segment_sum_task(void *context, size_t phase, size_t number, int thread) {
    Call *call = context;
    const SegmentSum step = *(const SegmentSum *)call->step->details;
    const Index column = number * step.block, width = least(step.block, step.width - column);
    const void *ids = address(call, step.ids);
    const float *x = (const float *)address(call, step.x) + column;
    float *y = (float *)address(call, step.y) + column;
    for (Index segment = 0; segment < step.segments; segment++)
        for (Index c = 0; c < width; c += LANES) store(y + segment * step.width + c, width - c, (Floats){0});
    for (Index row = 0; row < step.count; row++, x += step.width) {
        Index id = index_at(ids, step.index_type, row);
        if (id >= step.segments) call->outcome = DECLINED;
        if (id < 0 || id >= step.segments) continue;
        float *total = y + id * step.width;
        for (Index c = 0; c < width; c += LANES)
            store(total + c, width - c, load(total + c, width - c) + load(x + c, width - c));
    }
}

static void run_segment_sum(Call *call) { run_tasks(call, segment_sum_task); }
