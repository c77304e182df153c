/* A 3 by 3 convolution by Winograd's F(2, 3): 16 multiplications for a square of four outputs, not 36.
 *
 * Larger squares would save more, but their rounding errors grow, and reach an output from inputs that lie
 * outside its window. Infinities can cancel to NaN here, so a result that is not finite is declined. */

#pragma once

#include "product.h"

enum { SQUARE_FLOATS = 16 * PANEL + SKEW }; /* the sums of one square for one panel */

INLINE void next_square(const Window *window, Pixel *at) {
    advance(at, 1, divide_up(window->rows.outputs, 2), divide_up(window->columns.outputs, 2));
}

/* The 4 by 4 patches under `count` squares, as 16 planes of [count, depth]. */
static void transform_inputs(
    const Window *window, const float *x, Pixel at, Index count, float *planes, Index plane
) {
    const Span down = window->rows, across = window->columns;
    const Index depth = window->pitch;
    for (; count; count--, planes += depth, next_square(window, &at)) {
        const float *taps[4][4];
        EACH_SUM(4, 4) {
            Index row = 2 * at.row + i - down.before, column = 2 * at.column + j - across.before;
            taps[i][j] = window->blank;
            if (row >= 0 && row < down.inputs && column >= 0 && column < across.inputs)
                taps[i][j] = x + ((at.sample * down.inputs + row) * across.inputs + column) * depth;
        }
        for (Index c = 0; c < depth; c += LANES) {
            Floats d[4][4];
            UNROLL for (int j = 0; j < 4; j++) {
                Floats column[4];
                UNROLL for (int i = 0; i < 4; i++) column[i] = load(taps[i][j] + c, depth - c);
                d[0][j] = column[0] - column[2];
                d[1][j] = column[1] + column[2];
                d[2][j] = column[2] - column[1];
                d[3][j] = column[1] - column[3];
            }
            UNROLL for (int i = 0; i < 4; i++) {
                Floats row[4] = {d[i][0] - d[i][2], d[i][1] + d[i][2], d[i][2] - d[i][1], d[i][1] - d[i][3]};
                UNROLL for (int j = 0; j < 4; j++) store(planes + (4 * i + j) * plane + c, depth - c, row[j]);
            }
        }
    }
}

static void transform_outputs(
    Call *call, Pixel at, Index count, const float *sums, Index column, char *scratch
) {
    const Product *product = call->step->details;
    const Output output = output_of(call, &product->finish);
    const Index rows = product->window.rows.outputs, columns = product->window.columns.outputs;
    const Index width = least(product->columns - column, PANEL);
    Floats zeros = {0}; /* or NaN, once it has met anything that is not finite */
    Index finished = 0; /* pixels along the row that await the epilogue */
    for (; count; count--, sums += SQUARE_FLOATS) {
        const Index corner = (at.sample * rows + 2 * at.row) * columns + 2 * at.column;
        const int tall = least(rows - 2 * at.row, 2), wide = least(columns - 2 * at.column, 2);
        for (Index c = 0; c < width; c += LANES) {
            Floats m[2][4];
            UNROLL for (int j = 0; j < 4; j++) {
                const float *top = sums + j * PANEL + c;
                m[0][j] = AT(top) + AT(top + 4 * PANEL) + AT(top + 8 * PANEL);
                m[1][j] = AT(top + 4 * PANEL) - AT(top + 8 * PANEL) - AT(top + 12 * PANEL);
            }
            EACH_SUM(2, 2) if (i < tall && j < wide) {
                Floats y = j ? m[i][1] - m[i][2] - m[i][3] : m[i][0] + m[i][1] + m[i][2];
                zeros += y * 0;
                finish_vector(&output, corner + i * columns + j, column + c, width - c, y);
            }
        }
        finished += wide;
        next_square(&product->window, &at);
        if (product->finish.epilogue.length && (at.column == 0 || count == 1)) {
            for (int i = 0; i < tall; i++) {
                Tile part = {corner + wide - finished + i * columns, finished, column, width};
                map_part(call, &product->finish.epilogue, part, scratch);
            }
            finished = 0;
        }
    }
    if (any(zeros != 0)) call->outcome = DECLINED;
}

static void winograd_task(void *context, size_t phase, size_t number, int thread) {
    Call *call = context;
    const Product *product = call->step->details;
    const Window *window = &product->window;
    const Share share = share_of(product, number);
    const Index count = share.stop_row - share.first_row, depth = product->depth;
    const Index plane = round_up(count * depth, SKEW) + SKEW;
    const Pixel at = pixel_at(
        share.first_row, 1, divide_up(window->rows.outputs, 2), divide_up(window->columns.outputs, 2)
    );
    const float *weights = address(call, product->weights), *table[TABLE_ROW];
    char *scratch = scratch_of(call, thread);
    float *planes = (float *)(scratch + product->finish.epilogue.scratch_bytes), *sums = planes + 16 * plane;

    transform_inputs(window, address(call, product->x), at, count, planes, plane);
    for (Index column = share.first_column; column < share.stop_column; column += PANEL) {
        const Index width = round_up(least(product->columns - column, PANEL), LANES);
        Sums s = {table, .taps = 1, .run = depth, .x_stride = 1, .weight_stride = width};
        s.out_stride = SQUARE_FLOATS;
        s.columns = width;
        for (Index place = 0; place < 16; place++) {
            s.weights = weights + (16 * column + place * width) * depth;
            for (Index square = 0, tile = 0; square < count; square += s.rows, tile++) {
                s.rows = next_tile_rows(count - square);
                s.out = sums + square * SQUARE_FLOATS + place * PANEL;
                s.prefetched = prefetch_start(s.weights, depth, width, tile);
                point_at_rows(&s, planes + place * plane + square * depth, depth);
                multiply(&s);
            }
        }
        transform_outputs(call, at, count, sums, column, scratch);
    }
}

static void run_winograd(Call *call) { run_tasks(call, winograd_task); }
