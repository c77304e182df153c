/* Matrix products and convolutions, and the packing of their weights. */

#pragma once

#include "taps.h"

enum { CACHED_SUMS = 1 << 17 }; /* A larger result is not likely to be in the second-level cache. */

/* One panel of a matrix, whose rows are padded to whole vectors. */
static void
pack_panel(float *y, const float *x, Index depth, Index depth_stride, Index width, Index column_stride) {
    const Index padded = round_up(width, LANES);
    if (depth_stride == 1 && column_stride != 1)
        return read_transposed(y, padded, x, column_stride, depth, width);
    for (Index k = 0; k < depth; k++, x += depth_stride, y += padded) {
        AT(y + padded - LANES) = (Floats){0};
        read_run(y, x, FLOAT32, column_stride, width);
    }
}

static void pack_task(void *context, size_t phase, size_t number, int thread) {
    const Call *call = context;
    const Pack *pack = call->step->details;
    const Index panels = divide_up(pack->columns, PANEL), matrix = number / panels;
    const Index column = number % panels * PANEL, width = least(PANEL, pack->columns - column);
    const float *x = (const float *)address(call, pack->x) + offset_of(&pack->batch, matrix);
    float *y =
        (float *)address(call, pack->y) + (matrix * round_up(pack->columns, LANES) + column) * pack->depth;
    x += column * pack->column_stride;
    pack_panel(y, x, pack->depth, pack->depth_stride, width, pack->column_stride);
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

/* Fills the table with a pass's lines, for `s->rows` rows or for as many whole tiles as are evenly spaced. */
NOT_INLINE void point_at_lines(const Product *product, const Taps *taps, Sums *s) {
    const Axes *rows = &product->row_axes, *lines = &product->line_axes;
    const Index row_run = rows->sizes[rows->count - 1], line_run = lines->sizes[lines->count - 1];
    if (s->rows > TILE_ROWS)
        s->rows = greatest(least(s->rows, row_run - s->row % row_run) / TILE_ROWS, 1) * TILE_ROWS;
    const float *starts[TILE_ROWS], **entry = s->table;
    for (int i = 0; i < TILE_ROWS; i++) starts[i] = taps->x + offset_of(rows, s->row + least(i, s->rows - 1));
    for (Index line = taps->first_line; line < taps->stop_line;) {
        const Index stop = least(line - line % line_run + line_run, taps->stop_line);
        for (Index offset = offset_of(lines, line); line < stop; line++, entry += TABLE_ROW) {
            UNROLL for (int i = 0; i < TILE_ROWS; i++) entry[i] = starts[i] + offset;
            offset += lines->strides[lines->count - 1];
        }
    }
    s->taps = taps->stop_line - taps->first_line;
    s->run = product->line;
    s->x_advance = TILE_ROWS * rows->strides[rows->count - 1];
}

/* Goes down the share's rows with one panel of weights. A deep panel takes several passes, so that it stays
 * in the cache. That also makes a long sum one of shorter sums. */
static void multiply_panel(Call *call, const Output *output, Share share, Index column, char *scratch) {
    const Product *product = call->step->details;
    const Window *window = &product->window;
    const Map *epilogue = &product->finish.epilogue;
    /* A pass takes whole lines of the depth. A 3 by 3 window over 8 channels has 3 lines of 24 floats.
     * In a plain matrix, each float is a line. */
    const int has_window = product->source == WINDOWS;
    const Index line = has_window ? window->columns.size * product->depth : product->line;
    const Index lines = has_window ? window->planes.size * window->rows.size : product->depth / line;
    const Index passes = divide_up(lines, greatest(product->pass_depth / line, 1));
    const Index pass_lines = divide_up(lines, passes);
    const Index first_output_row = has_window ? 0 : share.matrix * product->rows;
    const float *x = (const float *)address(call, product->x) + offset_of(&product->x_batch, share.matrix);
    const int is_packed = product->arrangement == IN_PANELS;
    const float *panel = address(call, product->weights);
    panel += offset_of(&product->weight_batch, share.matrix);
    panel += column * (is_packed ? lines * line : product->weight_column_stride);

    Sums s = {
        .table = (const float **)(scratch + epilogue->scratch_bytes),
        .taps = 1,
        .x_stride = product->depth_stride,
        .out_stride = output->y_stride,
        .columns = least(PANEL, product->columns - column),
        .column = column + (has_window ? share.matrix * product->columns : 0),
        .prefetches_finish =
            product->finish.y.buffer != OUTGOING && product->rows * output->y_stride > CACHED_SUMS,
    };
    const Index padded = round_up(s.columns, LANES);
    const Index depth_stride = is_packed ? padded : product->weight_depth_stride;
    s.weight_stride = product->arrangement == BY_ROWS ? depth_stride : padded;
    Taps taps = {window, x, product->depth};
    taps.may_join = window->columns.dilation == 1 && window->pitch == product->depth;

    for (taps.first_line = 0; taps.first_line < lines; taps.first_line = taps.stop_line) {
        taps.stop_line = least(taps.first_line + pass_lines, lines);
        s.run = (taps.stop_line - taps.first_line) * line;
        const float *weights = panel + taps.first_line * line * depth_stride;
        if (product->arrangement == TO_BE_PACKED) {
            float *packed = (float *)(scratch + product->panel_offset);
            pack_panel(packed, weights, s.run, depth_stride, s.columns, product->weight_column_stride);
            weights = packed;
        }
        start_pass(&s, weights, is_packed ? s.run : 0);
        s.adds_to_out = taps.first_line > 0;
        s.output = taps.stop_line == lines ? output : NULL;
        Pixel at = has_window ? output_pixel(window, share.first_row) : (Pixel){0};
        Tile finished = {first_output_row + share.first_row, 0, s.column, s.columns};
        for (Index row = share.first_row; row < share.stop_row;) {
            s.rows = next_rows(share.stop_row - row);
            if (s.output && epilogue->length)
                s.rows = least(s.rows, rows_before_epilogue(epilogue, &finished));
            s.row = first_output_row + row;
            s.out = output->y + s.row * s.out_stride + s.column;
            if (has_window) find_taps(&taps, &at, &s);
            else if (product->source == LINES) point_at_lines(product, &taps, &s);
            else
                point_at_rows(
                    &s, x + row * product->row_stride + taps.first_line * s.x_stride, product->row_stride
                );
            multiply(&s);
            row += s.rows;
            finished.rows += s.rows;
            if (s.output) run_epilogue(call, epilogue, &finished, row == share.stop_row, scratch);
        }
    }
}

/* The dot products of one row with `count` columns, which are `stride` apart. */
INLINE Floats dot_products(const float *x, const float *weights, Index stride, Index depth, Index count) {
    /* Short columns are fetched as one stream, and long ones as a stream each. */
    const int are_short = depth == stride && depth < 16 * LINE_FLOATS;
    const float *next = weights + LANES * stride;
    Floats sums[LANES] = {0};
    for (Index k = 0; k < depth; k += LANES) {
        const Floats factors = load(x + k, depth - k);
        const float *column = weights + k, *prefetched = next + (are_short ? k * LANES : k);
        UNROLL EACH_LANE {
            __builtin_prefetch(prefetched, 0, 2);
            sums[lane] += factors * load(column, depth - k);
            column += lane + 1 < count ? stride : 0;
            prefetched += are_short ? LANES : stride;
        }
    }
    return combine_each(SUM, sums);
}

/* For a few rows, weights that lie column by column are read where they are. */
static void multiply_columns(Call *call, const Output *output, Share share, char *scratch) {
    const Product *product = call->step->details;
    const float *x = (const float *)address(call, product->x) + offset_of(&product->x_batch, share.matrix);
    const float *weights = address(call, product->weights);
    const Index stride = product->weight_column_stride, first_output_row = share.matrix * product->rows;
    weights += offset_of(&product->weight_batch, share.matrix);
    for (Index column = share.first_column; column < share.stop_column; column += LANES)
        for (Index row = share.first_row; row < share.stop_row; row++) {
            const Index count = share.stop_column - column;
            const Floats sums = dot_products(
                x + row * product->row_stride, weights + column * stride, stride, product->depth, count
            );
            finish_vector(output, first_output_row + row, column, count, sums);
        }
    Tile finished = {
        first_output_row + share.first_row, share.stop_row - share.first_row,
        share.first_column, share.stop_column - share.first_column,
    };
    run_epilogue(call, &product->finish.epilogue, &finished, 1, scratch);
}

static void multiply_into(Call *call, const Output *output, Share share, char *scratch) {
    const Product *product = call->step->details;
    if (product->arrangement == BY_COLUMNS) return multiply_columns(call, output, share, scratch);
    for (Index column = share.first_column; column < share.stop_column; column += PANEL)
        multiply_panel(call, output, share, column, scratch);
}

static void multiply_share(Call *call, Share share, char *scratch) {
    const Output output = output_of(call, &((const Product *)call->step->details)->finish);
    multiply_into(call, &output, share, scratch);
}

/* The result's rows run through a batch of matrices, but across a convolution's groups. */
static void product_rows(Call *call, Index first, Index stop, char *scratch) {
    const Product *product = call->step->details;
    if (product->source == WINDOWS) {
        for (Index group = 0; group < product->batch; group++)
            multiply_share(call, (Share){group, first, stop, 0, product->columns}, scratch);
        return;
    }
    for (Index matrix = first / product->rows; matrix * product->rows < stop; matrix++) {
        const Index start = matrix * product->rows;
        const Share share = {
            matrix, greatest(first - start, 0), least(stop - start, product->rows), 0, product->columns
        };
        multiply_share(call, share, scratch);
    }
}

static void product_task(void *context, size_t phase, size_t number, int thread) {
    Call *call = context;
    multiply_share(call, share_of(call->step->details, number), scratch_of(call, thread));
}

static void run_product(Call *call) { run_tasks(call, product_task); }
