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
    finish_sums(TILE_ROWS, vectors, s, 0, s->rows, sums);
}

/* Calls a function with the number of vectors as a constant, so that its loops unroll. */
#define WITH_VECTORS(function, first, s)                                     \
    switch (((s)->columns - 1) / LANES) {                                    \
    case 0: function(first, 1, s); break;                                    \
    case 1: function(first, 2, s); break;                                    \
    case 2: function(first, VECTORS > 2 ? 3 : 1, s); break;                  \
    default: function(first, VECTORS, s);                                    \
    }

NOT_INLINE void slide(Combiner combiner, const Sums *s) {
    if (combiner == WEIGHTED_SUM) WITH_VECTORS(slide_fixed, WEIGHTED_SUM, s)
    else if (combiner == MAXIMUM) WITH_VECTORS(slide_fixed, MAXIMUM, s)
    else WITH_VECTORS(slide_fixed, SUM, s)
}

/* Any window: a tile of pixels at a time, with a load for each tap. Gives the pixels that it has done. */
static Index slide_tile(const Depthwise *step, const Taps *taps, Pixel *at, Sums *s, Index most) {
    const Index channels = step->window.pitch;
    s->rows = least(most, TILE_ROWS);
    find_taps(taps, at, s);
    for (s->column = 0; s->column < channels; s->column += PANEL) {
        s->columns = least(channels - s->column, PANEL);
        s->out = s->output->y + s->row * s->out_stride + s->column;
        slide(step->combiner, s);
    }
    return s->rows;
}

/* A strip is some pixels in a row. For each line of the window, its table has the inputs under them all. */
enum { STRIP_PIXELS = 8, STRIP_INPUTS = 3 * TABLE_ROW };

/* Each input is loaded once for all the pixels that it reaches. */
INLINE void convolve_strip(const int pixels, const int size, const int stride, const Sums *given) {
    const Output output = *given->output;
    Sums s = {.out_stride = output.y_stride, .columns = LANES, .output = &output, .row = given->row};
    const Index channels = given->weight_stride, lines = given->taps, real_pixels = given->rows;
    for (Index channel = 0; channel < channels; channel += LANES) {
        s.column = least(channel, channels - LANES); /* the last vector may overlap the one before */
        const float *weights = given->weights + s.column, **inputs = given->table;
        Floats sums[STRIP_PIXELS][VECTORS];
        EACH_SUM(pixels, 1) sums[i][0] = (Floats){0};
        for (Index line = 0; line < lines; line++, inputs += STRIP_INPUTS) {
            Floats factors[7];
            UNROLL for (int tap = 0; tap < size; tap++, weights += channels) factors[tap] = AT(weights);
            UNROLL for (int input = 0; input < (pixels - 1) * stride + size; input++) {
                Floats x = AT(inputs[input] + s.column);
                KEEP_IN_REGISTER(x);
                EACH_SUM(pixels, 1)
                    if (input >= i * stride && input < i * stride + size)
                        sums[i][0] += x * factors[input - i * stride];
            }
        }
        s.out = output.y + s.row * s.out_stride + s.column;
        finish_sums(pixels, 1, &s, 0, real_pixels, sums);
    }
}

#define STRIP_SHAPES(X) X(3, 1) X(3, 2) X(5, 1) X(5, 2) X(7, 1)

typedef void (*StripKernel)(const Sums *s);

#define DEFINE_STRIP(size, stride)                                                     \
    static void strip_##size##_##stride(const Sums *s) {                               \
        if (s->rows > STRIP_PIXELS / 2) convolve_strip(STRIP_PIXELS, size, stride, s); \
        else convolve_strip(STRIP_PIXELS / 2, size, stride, s);                        \
    }
STRIP_SHAPES(DEFINE_STRIP)

/* NULL for a window that has none. */
static StripKernel strip_kernel(const Depthwise *step) {
    const Span *across = &step->window.columns;
    if (step->combiner != WEIGHTED_SUM || across->dilation != 1 || step->window.pitch < LANES) return NULL;
#define MATCH_STRIP(its_size, its_stride) \
    if (across->size == its_size && across->stride == its_stride) return strip_##its_size##_##its_stride;
    STRIP_SHAPES(MATCH_STRIP)
    return NULL;
}

/* Like `slide_tile`. */
static Index slide_strip(StripKernel kernel, const Taps *taps, Pixel *at, Sums *s, Index most) {
    const Window *window = taps->window;
    const Span *back = &window->planes, *down = &window->rows, *across = &window->columns;
    s->rows = least(least(most, across->outputs - at->column), STRIP_PIXELS);
    s->taps = taps->stop_line;
    const Index pixel_bytes = window->pitch * sizeof(float), left = window_start(across, at->column);
    const Index right = least(left + (s->rows - 1) * across->stride + across->size, across->inputs) - 1;
    const Addresses blanks = (Addresses){0} + (intptr_t)window->blank;
    Addresses x;
    UNROLL for (int i = 0; i < ADDRESSES; i++) x[i] = left + i;
    for (int i = 0; i < (STRIP_PIXELS - 1) * across->stride + across->size; i += ADDRESSES, x += ADDRESSES) {
        const Addresses is_outside = (x | (right - x)) < 0, offsets = x * pixel_bytes;
        EACH_LINE(line, taps) {
            const Index z = window_start(back, at->plane) + line.back;
            const Index y = window_start(down, at->row) + line.down;
            const Index row = (at->sample * back->inputs + z) * down->inputs + y;
            const Addresses inputs = offsets + ((intptr_t)taps->x + row * across->inputs * pixel_bytes);
            const int is_line_outside = z < 0 || z >= back->inputs || y < 0 || y >= down->inputs;
            const Addresses is_blank = is_outside | -(int64_t)is_line_outside;
            *(Addresses *)(s->table + line.number * STRIP_INPUTS + i) =
                (inputs & ~is_blank) | (blanks & is_blank);
        }
    }
    kernel(s);
    at->column += s->rows - 1;
    advance(at, back->outputs, down->outputs, across->outputs);
    return s->rows;
}

static void depthwise_rows(Call *call, Index first, Index stop, char *scratch) {
    const Depthwise *step = call->step->details;
    const Window *window = &step->window;
    const Map *epilogue = &step->finish.epilogue;
    const Output output = output_of(call, &step->finish);
    const Index channels = window->pitch;
    const Taps taps = {window, address(call, step->x), channels, 0, window->planes.size * window->rows.size};
    const StripKernel kernel = strip_kernel(step);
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
        const Index left = stop - s.row;
        finished.rows +=
            kernel ? slide_strip(kernel, &taps, &at, &s, left) : slide_tile(step, &taps, &at, &s, left);
        run_epilogue(call, epilogue, &finished, s.rows == left, scratch);
    }
}

static void depthwise_task(void *context, size_t phase, size_t number, int thread) {
    Call *call = context;
    const Depthwise *step = call->step->details;
    const Index first = number * step->block_rows;
    depthwise_rows(
        call, first, least(first + step->block_rows, step->window.pixels), scratch_of(call, thread)
    );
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
