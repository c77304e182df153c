/* Running a chain: each piece of the last stage pulls the rows that it needs through the stages before it. */

#pragma once

#include "depthwise.h"
#include "winograd.h"

/* One task's way through a chain. */
typedef struct {
    Call call;
    const Step *steps;
    const Stage *stages;
    char *scratch;
    double *seconds;
    Range *held; /* the rows in each stage's link */
} Passage;

static void (*const row_kernels[])(Call *, Index first, Index stop, char *scratch) = {
    [STEP_map] = map_rows,
    [STEP_product] = product_rows,
    [STEP_winograd] = winograd_rows,
    [STEP_depthwise] = depthwise_rows,
};

INLINE Index unit_start(const Stage *stage, Index row) { return row - row % stage->period % stage->unit; }
INLINE Index sample_end(const Stage *stage, Index row) { return row - row % stage->period + stage->period; }

INLINE Index unit_end(const Stage *stage, Index row) {
    return least(unit_start(stage, row) + stage->unit, sample_end(stage, row));
}

INLINE Range range_under(const Span *span, Index first, Index last) {
    const Index stop = window_start(span, last) + (span->size - 1) * span->dilation + 1;
    return (Range){
        least(greatest(window_start(span, first), 0), span->inputs), least(greatest(stop, 0), span->inputs)
    };
}

/* The floats of its input that these rows of a stage read. */
static Range inputs_of(const Stage *stage, Index first, Index stop) {
    const Window *window = stage->window;
    if (!window) return (Range){first * stage->input_columns, stop * stage->input_columns};
    const Pixel start = output_pixel(window, first), end = output_pixel(window, stop - 1);
    const Index line = window->columns.inputs * window->pitch, sample = window->rows.inputs * line;
    const Range under = stage->lines
                            ? range_under(&window->rows, start.row, round_up(end.row + 1, stage->lines) - 1)
                            : range_under(&window->columns, start.column, end.column);
    const Index floats = stage->lines ? line : window->pitch;
    return (Range){start.sample * sample + under.first * floats, end.sample * sample + under.stop * floats};
}

INLINE char *link_origin(const Passage *passage, Index number) {
    const Stage *stage = passage->stages + number;
    return passage->scratch + stage->link_offset - passage->held[number].first * stage->columns * 4;
}

static void compute_rows(Passage *passage, Index number, Index first, Index stop);

/* Makes a stage's link hold these floats. Those that it holds already are kept. */
static void fill_link(Passage *passage, Index number, Range floats) {
    if (floats.first >= floats.stop) return;
    const Stage *stage = passage->stages + number;
    const Index row_bytes = stage->columns * sizeof(float);
    const Range held = passage->held[number];
    const Range wanted = {
        unit_start(stage, floats.first / stage->columns), unit_end(stage, (floats.stop - 1) / stage->columns)
    };
    if (wanted.first >= held.first && wanted.stop <= held.stop) return;
    const Index kept = wanted.first >= held.first ? greatest(held.stop - wanted.first, 0) : 0;
    char *link = passage->scratch + stage->link_offset;
    if (kept) memmove(link, link + (wanted.first - held.first) * row_bytes, kept * row_bytes);
    passage->held[number] = wanted;
    compute_rows(passage, number, wanted.first + kept, wanted.stop);
}

static void compute_rows(Passage *passage, Index number, Index first, Index stop) {
    const Stage *stage = passage->stages + number;
    Call *call = &passage->call;
    for (Index end; first < stop; first = end) {
        end = first + stage->piece;
        if (stage->piece < stage->period) end = least(end, sample_end(stage, first));
        else if (end < stop) end -= end % stage->period;
        end = least(end, stop);
        if (number) {
            fill_link(passage, number - 1, inputs_of(stage, first, end));
            call->incoming = link_origin(passage, number - 1);
        }
        call->outgoing = link_origin(passage, number);
        call->step = passage->steps + number;
        const double start = passage->seconds ? dense_seconds() : 0;
        row_kernels[call->step->kind](call, first, end, passage->scratch);
        if (passage->seconds) {
            const double seconds = dense_seconds() - start;
            passage->seconds[1 + number] += seconds;
            passage->seconds[0] -= seconds;
        }
    }
}

INLINE Range *held_by(const Call *call, int thread) {
    const Chain *chain = call->step->details;
    return (Range *)((char *)scratch_of(call, thread) + chain->held_offset);
}

/* A profile has the times of the caller's thread. */
static void chain_task(void *context, size_t phase, size_t number, int thread) {
    Call *call = context;
    const Chain *chain = call->step->details;
    const Index last = call->step->inner_steps - 1;
    const Stage *stage = chain->stages + last;
    Passage passage = {
        .call = {.buffers = call->buffers, .trip = call->trip, .outcome = FINISHED},
        .steps = call->step + 1,
        .stages = chain->stages,
        .scratch = scratch_of(call, thread),
        .seconds = thread == 0 ? call->seconds : NULL,
        .held = held_by(call, thread),
    };
    const Index first = unit_start(stage, least(number * chain->block, stage->rows));
    compute_rows(&passage, last, first, unit_start(stage, least((number + 1) * chain->block, stage->rows)));
    if (passage.call.outcome != FINISHED) call->outcome = passage.call.outcome;
}

static void run_chain(Call *call) {
    for (int thread = 0; thread < call->step->threads; thread++)
        memset(held_by(call, thread), 0, call->step->inner_steps * sizeof(Range));
    run_tasks(call, chain_task);
}
