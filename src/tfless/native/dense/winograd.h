/* A 3 by 3 convolution by Winograd's F(2, 3): 16 multiplications for a square of four outputs, not 36.
 *
 * Larger squares would save more, but their rounding errors grow, and reach an output from inputs that lie
 * outside its window. Infinities can cancel to NaN here, so a result that is not finite is declined. */

#pragma once

#include "product.h"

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
        const Index top = 2 * at.row - down.before, left = 2 * at.column - across.before;
        const Index corner = ((at.sample * down.inputs + top) * across.inputs + left) * depth;
        if (top >= 0 && top + 3 < down.inputs && left >= 0 && left + 3 < across.inputs)
            EACH_SUM(4, 4) taps[i][j] = x + corner + (i * across.inputs + j) * depth;
        else
            EACH_SUM(4, 4) {
                const Index row = top + i, column = left + j;
                taps[i][j] = window->blank;
                if (row >= 0 && row < down.inputs && column >= 0 && column < across.inputs)
                    taps[i][j] = x + (corner + (i * across.inputs + j) * depth);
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
    const Index width = least(product->columns - column, PANEL), place = round_up(width, LANES);
    Floats zeros = {0}; /* or NaN, once it has met anything that is not finite */
    Index finished = 0; /* pixels along the row that await the epilogue */
    for (; count; count--, sums += 16 * place + SKEW) {
        const Index corner = (at.sample * rows + 2 * at.row) * columns + 2 * at.column;
        const int tall = least(rows - 2 * at.row, 2), wide = least(columns - 2 * at.column, 2);
        for (Index c = 0; c < width; c += LANES) {
            Floats m[2][4];
            UNROLL for (int j = 0; j < 4; j++) {
                const float *top = sums + j * place + c;
                m[0][j] = AT(top) + AT(top + 4 * place) + AT(top + 8 * place);
                m[1][j] = AT(top + 4 * place) - AT(top + 8 * place) - AT(top + 12 * place);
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

static void convolve_squares(Call *call, Share share, char *scratch) {
    const Product *product = call->step->details;
    const Window *window = &product->window;
    const Index count = share.stop_row - share.first_row, depth = product->depth;
    const Index plane = round_up(count * depth, SKEW) + SKEW;
    const Pixel at = pixel_at(
        share.first_row, 1, divide_up(window->rows.outputs, 2), divide_up(window->columns.outputs, 2)
    );
    const float *weights = address(call, product->weights), *table[TABLE_ROW];
    float *planes = (float *)(scratch + product->finish.epilogue.scratch_bytes), *sums = planes + 16 * plane;

    transform_inputs(window, address(call, product->x), at, count, planes, plane);
    for (Index column = share.first_column; column < share.stop_column; column += PANEL) {
        const Index width = round_up(least(product->columns - column, PANEL), LANES);
        Sums s = {table, .taps = 1, .run = depth, .x_stride = 1, .weight_stride = width};
        s.out_stride = 16 * width + SKEW;
        s.columns = width;
        for (Index place = 0; place < 16; place++) {
            start_pass(&s, weights + (16 * column + place * width) * depth, depth);
            for (Index square = 0; square < count; square += s.rows) {
                s.rows = next_rows(count - square);
                s.out = sums + square * s.out_stride + place * width;
                point_at_rows(&s, planes + place * plane + square * depth, depth);
                multiply(&s);
            }
        }
        transform_outputs(call, at, count, sums, column, scratch);
    }
}

INLINE Index squares_before(const Window *window, Index pixel) {
    const Pixel at = output_pixel(window, pixel);
    const Index line = at.sample * divide_up(window->rows.outputs, 2) + at.row / 2;
    return line * divide_up(window->columns.outputs, 2);
}

/* These rows of the result start and end with a row of squares. */
static void winograd_rows(Call *call, Index first, Index stop, char *scratch) {
    const Product *product = call->step->details;
    const Index end = squares_before(&product->window, stop);
    for (Index square = squares_before(&product->window, first), count; square < end; square += count) {
        count = divide_up(end - square, divide_up(end - square, product->block_rows));
        convolve_squares(call, (Share){0, square, square + count, 0, product->columns}, scratch);
    }
}

static void winograd_task(void *context, size_t phase, size_t number, int thread) {
    Call *call = context;
    convolve_squares(call, share_of(call->step->details, number), scratch_of(call, thread));
}

static void run_winograd(Call *call) { run_tasks(call, winograd_task); }
