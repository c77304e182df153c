/* Matrix products and convolutions, and the packing of their weights. */

#pragma once

#include "taps.h"

static void pack_task(void *context, size_t phase, size_t number, int thread) {
    const Call *call = context;
    const Pack *pack = call->step->details;
    const Index panels = divide_up(pack->columns, PANEL), matrix = number / panels;
    const Index column = number % panels * PANEL;
    const Index width = least(PANEL, pack->columns - column), padded = round_up(width, LANES);
    const float *x = (const float *)address(call, pack->x) + offset_of(&pack->batch, matrix);
    float *y =
        (float *)address(call, pack->y) + (matrix * round_up(pack->columns, LANES) + column) * pack->depth;
    x += column * pack->column_stride;
    if (pack->depth_stride == 1 && pack->column_stride != 1)
        return read_transposed(y, padded, x, pack->column_stride, pack->depth, width);
    for (Index k = 0; k < pack->depth; k++, x += pack->depth_stride, y += padded) {
        AT(y + padded - LANES) = (Floats){0};
        read_run(y, x, FLOAT32, pack->column_stride, width);
    }
}

static void run_pack(Call *call) { run_tasks(call, pack_task); }

/* The share of a product that one task computes. */
typedef struct {
    Index matrix, first_row, stop_row, first_column, stop_column;
} Share;

INLINE Share share_of(const Product *product, Index number) {
    const Index block = number % product->blocks, rest = number / product->blocks;
    const Index group = rest % product->groups, panels = divide_up(product->columns, PANEL);
    return (Share){
        .matrix = rest / product->groups,
        .first_row = block * product->block_rows,
        .stop_row = least((block + 1) * product->block_rows, product->rows),
        .first_column = panels * group / product->groups * PANEL,
        .stop_column = least(panels * (group + 1) / product->groups * PANEL, product->columns),
    };
}

/* Goes down the share's rows with one panel of weights. A deep panel takes several passes, so that it stays
 * in the cache. That also makes a long sum one of shorter sums. */
static void multiply_panel(Call *call, const Output *output, Share share, Index column, char *scratch) {
    const Product *product = call->step->details;
    const Window *window = &product->window;
    const Map *epilogue = &product->finish.epilogue;
    /* A pass takes whole lines of the depth. A 3 by 3 window over 8 channels has 3 lines of 24 floats.
     * Without a window, each float is a line. */
    const Index line = product->has_window ? window->columns.size * product->depth : 1;
    const Index lines = product->has_window ? window->planes.size * window->rows.size : product->depth;
    const Index passes = divide_up(lines, greatest(product->pass_depth / line, 1));
    const Index pass_lines = divide_up(lines, passes);
    const Index first_output_row = product->has_window ? 0 : share.matrix * product->rows;
    const float *x = (const float *)address(call, product->x) + offset_of(&product->x_batch, share.matrix);
    const float *panel = address(call, product->weights);
    panel += offset_of(&product->weight_batch, share.matrix) +
             column * (product->weight_stride ? 1 : lines * line);

    Sums s = {
        .table = (const float **)(scratch + epilogue->scratch_bytes),
        .taps = 1,
        .x_stride = product->depth_stride,
        .out_stride = output->y_stride,
        .columns = least(PANEL, product->columns - column),
        .column = column + (product->has_window ? share.matrix * product->columns : 0),
    };
    s.weight_stride = product->weight_stride ? product->weight_stride : round_up(s.columns, LANES);
    Taps taps = {window, x, product->depth};
    taps.may_join = window->columns.dilation == 1 && window->pitch == product->depth;

    for (taps.first_line = 0; taps.first_line < lines; taps.first_line = taps.stop_line) {
        taps.stop_line = least(taps.first_line + pass_lines, lines);
        const Index depth = s.run = (taps.stop_line - taps.first_line) * line;
        s.weights = s.prefetched = panel + taps.first_line * line * s.weight_stride;
        s.adds_to_out = taps.first_line > 0;
        s.output = taps.stop_line == lines ? output : NULL;
        Pixel at = product->has_window ? output_pixel(window, share.first_row) : (Pixel){0};
        Tile finished = {first_output_row + share.first_row, 0, s.column, s.columns};
        for (Index row = share.first_row, tile = 0; row < share.stop_row; tile++) {
            s.rows = next_tile_rows(share.stop_row - row);
            s.row = first_output_row + row;
            s.out = output->y + s.row * s.out_stride + s.column;
            if (!product->weight_stride)
                s.prefetched = prefetch_start(s.weights, depth, s.weight_stride, tile);
            if (product->has_window) find_taps(&taps, &at, &s);
            else
                point_at_rows(
                    &s, x + row * product->row_stride + taps.first_line * s.x_stride, product->row_stride
                );
            multiply(&s);
            row += s.rows;
            finished.rows += s.rows;
            if (s.output && epilogue->length && (finished.rows >= EPILOGUE_ROWS || row == share.stop_row)) {
                map_part(call, epilogue, finished, scratch);
                finished.row += finished.rows;
                finished.rows = 0;
            }
        }
    }
}

static void product_task(void *context, size_t phase, size_t number, int thread) {
    Call *call = context;
    const Product *product = call->step->details;
    const Output output = output_of(call, &product->finish);
    const Share share = share_of(product, number);
    for (Index column = share.first_column; column < share.stop_column; column += PANEL)
        multiply_panel(call, &output, share, column, scratch_of(call, thread));
}

static void run_product(Call *call) { run_tasks(call, product_task); }
