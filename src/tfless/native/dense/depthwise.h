/* Windows in which each channel keeps to itself: depthwise convolutions, pools, and a max pool's gradient. */

#pragma once

#include <float.h>

#include "taps.h"

/* As in TensorFlow, a max pool passes over NaN, and gives no less than the lowest finite number. */
INLINE void slide_fixed(const Combiner combiner, const int vectors, const Sums *s) {
    const Index last = s->columns - (vectors - 1) * LANES;
    Floats sums[TILE_ROWS][VECTORS];
    EACH_SUM(TILE_ROWS, vectors) sums[i][j] = splat(combiner == MAXIMUM ? -FLT_MAX : 0);
    for (Index tap = 0; tap < s->taps; tap++) {
        Floats weights[VECTORS];
        if (combiner == WEIGHTED_SUM)
            EACH_SUM(1, vectors)
                weights[j] = load(s->weights + tap * s->weight_stride + s->column + j * LANES, COUNT(j));
        EACH_SUM(TILE_ROWS, vectors) {
            Floats x = load(s->table[tap * TABLE_ROW + i] + s->column + j * LANES, COUNT(j));
            if (combiner == MAXIMUM) sums[i][j] = at_least(x, sums[i][j]);
            else if (combiner == SUM) sums[i][j] += x;
            else sums[i][j] += x * weights[j];
        }
    }
    finish_sums(TILE_ROWS, vectors, s, sums);
}

NOT_INLINE void slide(Combiner combiner, const Sums *s) {
    if (combiner == WEIGHTED_SUM) WITH_VECTORS(slide_fixed, WEIGHTED_SUM, s)
    else if (combiner == MAXIMUM) WITH_VECTORS(slide_fixed, MAXIMUM, s)
    else WITH_VECTORS(slide_fixed, SUM, s)
}

static void depthwise_task(void *context, size_t phase, size_t number, int thread) {
    Call *call = context;
    const Depthwise *step = call->step->details;
    const Window *window = &step->window;
    const Map *epilogue = &step->finish.epilogue;
    const Output output = output_of(call, &step->finish);
    const Index channels = window->pitch, first = number * step->block_rows;
    const Index stop = least(first + step->block_rows, window->pixels);
    const Taps taps = {window, address(call, step->x), channels, 0, window->planes.size * window->rows.size};
    char *scratch = scratch_of(call, thread);
    Sums s = {
        .table = (const float **)(scratch + epilogue->scratch_bytes),
        .weights = address(call, step->weights),
        .weight_stride = channels,
        .out_stride = output.y_stride,
        .output = &output,
    };
    Pixel at = output_pixel(window, first);
    Tile finished = {first, 0, 0, channels};
    for (s.row = first; s.row < stop; s.row += s.rows) {
        s.rows = least(stop - s.row, TILE_ROWS);
        find_taps(&taps, &at, &s);
        for (s.column = 0; s.column < channels; s.column += PANEL) {
            s.columns = least(channels - s.column, PANEL);
            s.out = output.y + s.row * output.y_stride + s.column;
            slide(step->combiner, &s);
        }
        finished.rows += s.rows;
        if (epilogue->length &&
            (finished.rows * channels >= EPILOGUE_ROWS * PANEL || s.row + s.rows == stop)) {
            map_part(call, epilogue, finished, scratch);
            finished.row += finished.rows;
            finished.rows = 0;
        }
    }
}

static void run_depthwise(Call *call) { run_tasks(call, depthwise_task); }

/* Adds a pixel's gradient to the first largest input of its window. `y` is laid out as `x` is. */
INLINE void send_to_largest(
    const Window *window, const Sums *s, int pixel, const float *gradient, const float *x, float *y
) {
    for (Index c = 0, left = window->pitch; left > 0; c += LANES, left -= LANES) {
        Floats largest = {0}, winner = splat(-1);
        for (Index tap = 0; tap < s->taps; tap++) {
            const float *input = s->table[tap * TABLE_ROW + pixel];
            if (input == window->blank) continue;
            Floats value = load(input + c, left);
            Ints wins = (value > largest) | (winner < 0);
            largest = choose(wins, value, largest);
            winner = choose(wins, splat(tap), winner);
        }
        Floats share = load(gradient + c, left);
        for (Index tap = 0; tap < s->taps; tap++) {
            const float *input = s->table[tap * TABLE_ROW + pixel];
            if (input == window->blank) continue;
            float *target = y + (input - x) + c;
            store(target, left, load(target, left) + choose(winner == (float)tap, share, splat(0)));
        }
    }
}

static void max_pool_gradient_task(void *context, size_t phase, size_t sample, int thread) {
    const Call *call = context;
    const MaxPoolGradient *step = call->step->details;
    const Window *window = &step->window;
    const Index channels = window->pitch, pixels = window->pixels / window->samples;
    const Index floats = window->planes.inputs * window->rows.inputs * window->columns.inputs * channels;
    const Taps taps = {window, address(call, step->x), channels, 0, window->planes.size * window->rows.size};
    const float *gradient = (const float *)address(call, step->gradient) + sample * pixels * channels;
    float *y = address(call, step->y);
    Sums s = {.table = scratch_of(call, thread)};
    Pixel at = {.sample = sample};
    memset(y + sample * floats, 0, floats * sizeof(float));
    for (Index left = pixels; left; left -= s.rows) {
        s.rows = least(left, TILE_ROWS);
        find_taps(&taps, &at, &s);
        for (int pixel = 0; pixel < s.rows; pixel++, gradient += channels)
            send_to_largest(window, &s, pixel, gradient, taps.x, y);
    }
}

static void run_max_pool_gradient(Call *call) { run_tasks(call, max_pool_gradient_task); }
