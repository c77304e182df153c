/* Bilinear interpolation, first along each input row that is needed and then between two such rows. */

#pragma once

#include "steps.h"
#include "vectors.h"

typedef struct {
    Index low, high;
    float fraction;
} Neighbours;

/* Any position, even NaN, gives pixels inside the picture. */
INLINE Neighbours neighbours_of(float position, Index length) {
    const float low = floorf(position), high = ceilf(position), last = length - 1;
    return (Neighbours){
        least(low > 0 ? (low < last ? low : last) : 0, length - 1),
        least(high > 0 ? (high < last ? high : last) : 0, length - 1),
        position - low,
    };
}

/* One input row, at the output's columns. The result has room for a vector beyond its end. */
typedef struct {
    Index source; /* the row's number, counted through all samples */
    float *values;
} Line;

/* A picture's few channels would leave a whole vector mostly empty, and across two cache lines. */
enum { FEW_CHANNELS = 4 };
typedef float Colour __attribute__((vector_size(4 * FEW_CHANNELS), aligned(4), may_alias));
typedef int32_t WholeColour __attribute__((vector_size(4 * FEW_CHANNELS)));

INLINE Colour colour_at(const Type type, const void *x, Index offset) {
    if (type == FLOAT32) return *(const Colour *)((const float *)x + offset);
    int32_t bytes;
    memcpy(&bytes, (const uint8_t *)x + offset, sizeof bytes);
    return CONVERT(((WholeColour){0} + bytes) >> (WholeColour){0, 8, 16, 24} & 255, Colour);
}

/* Reads up to a colour's length beyond the input row. */
INLINE void fill_with_colours(
    const Type type, const Interpolate *step, const void *x, Index start, const Neighbours *columns, float *y
) {
    const Index channels = step->channels;
    const Neighbours *const end = columns + step->output_columns;
    for (const Neighbours *at = columns; at < end; at++, y += channels) {
        const Colour low = colour_at(type, x, start + at->low * channels);
        const Colour high = colour_at(type, x, start + at->high * channels);
        *(Colour *)y = low + (high - low) * at->fraction;
    }
}

static void fill_line(const Call *call, Line *line, Index source, const Neighbours *columns, float *widened) {
    const Interpolate *step = call->step->details;
    const Index channels = step->channels, length = step->columns * channels;
    const Index beyond = (step->samples * step->rows - source - 1) * length;
    line->source = source;
    if (channels <= FEW_CHANNELS && beyond >= FEW_CHANNELS) {
        const void *x = address(call, step->x);
        if (step->type == UINT8) fill_with_colours(UINT8, step, x, source * length, columns, line->values);
        else fill_with_colours(FLOAT32, step, x, source * length, columns, line->values);
        return;
    }
    const float *x = widened;
    if (step->type == UINT8) {
        const uint8_t *restrict bytes = (const uint8_t *)address(call, step->x) + source * length;
        for (Index i = 0; i < length; i++) widened[i] = bytes[i];
    } else {
        x = (const float *)address(call, step->x) + source * length;
    }
    float *y = line->values;
    for (const Neighbours *at = columns; at < columns + step->output_columns; at++, y += channels)
        for (Index c = 0; c < channels; c += LANES) {
            Floats low = load(x + at->low * channels + c, channels - c);
            Floats high = load(x + at->high * channels + c, channels - c);
            AT(y + c) = low + (high - low) * at->fraction;
        }
}

static void interpolate_task(void *context, size_t phase, size_t number, int thread) {
    const Call *call = context;
    const Interpolate *step = call->step->details;
    const Index length = step->output_columns * step->channels;
    const Index stop = least((number + 1) * step->block, step->samples * step->output_rows);
    const float *row_positions = address(call, step->row_positions);
    const float *column_positions = address(call, step->column_positions);
    Neighbours *columns = scratch_of(call, thread);
    float *floats = (float *)(columns + step->output_columns), *widened = floats + 2 * (length + LANES);
    Line top = {-1, floats}, bottom = {-1, floats + length + LANES};
    for (Index i = 0; i < step->output_columns; i++)
        columns[i] = neighbours_of(column_positions[i], step->columns);

    for (Index row = number * step->block; row < stop; row++) {
        const Neighbours at = neighbours_of(row_positions[row % step->output_rows], step->rows);
        const Index first = row / step->output_rows * step->rows;
        if (top.source != first + at.low && bottom.source == first + at.low) {
            Line spare = top;
            top = bottom;
            bottom = spare;
        }
        if (top.source != first + at.low) fill_line(call, &top, first + at.low, columns, widened);
        if (bottom.source != first + at.high) fill_line(call, &bottom, first + at.high, columns, widened);
        float *y = (float *)address(call, step->y) + row * length;
        for (Index i = 0; i < length; i += LANES)
            store(
                y + i, length - i,
                AT(top.values + i) + (AT(bottom.values + i) - AT(top.values + i)) * at.fraction
            );
    }
}

static void run_interpolate(Call *call) { run_tasks(call, interpolate_task); }
