/* Whole sequences through an LSTM or a GRU. `Recurrent` in steps.h tells how the work is laid out. */

#pragma once

#include "sums.h"

enum {
    CELL_PANEL = 4 * LANES,
    CELL_TILE_ROWS = LANES == 16 ? 6 : LANES == 8 ? 3 : 4,
};

/* out = start + left times weights. */
typedef struct {
    float *out;
    const float *start, *left, *weights;
    Index out_stride, start_stride, left_stride, depth;
} CellProduct;

/* Some of the steps of a run. */
typedef struct {
    const Call *call;
    Index first_phase, phases;
} Stretch;

/* One slab of one group, at one step. The states' rows are `stride` long. */
typedef struct {
    Index rows, stride, first_unit, first_item;
    int backwards;
    const float *h, *recurrent, *recurrent_bias;
    float *gates, *spare, *next_h, *c, *reset_h;
} Piece;

INLINE void multiply_cell_tile(const int rows, const CellProduct *p, Index row, Index panel, int backwards) {
    const float *left = p->left + row * p->left_stride, *weights = p->weights + panel * p->depth * CELL_PANEL;
    const float *start = p->start + row * p->start_stride + panel * CELL_PANEL;
    float *out = p->out + row * p->out_stride + panel * CELL_PANEL;
    Floats sums[CELL_TILE_ROWS][4];
    EACH_SUM(rows, 4) sums[i][j] = AT(start + i * p->start_stride + j * LANES);
    Index direction = backwards ? -1 : 1, k = backwards ? p->depth - 1 : 0;
    for (Index to_do = p->depth; to_do; to_do--, k += direction)
        if (rows == 2)
            UNROLL for (int j = 0; j < 4; j++) {
                Floats weight = AT(weights + k * CELL_PANEL + j * LANES);
                KEEP_IN_REGISTER(weight);
                UNROLL for (int i = 0; i < rows; i++) sums[i][j] += left[i * p->left_stride + k] * weight;
            }
        else
            EACH_SUM(rows, 4)
                sums[i][j] += left[i * p->left_stride + k] * AT(weights + k * CELL_PANEL + j * LANES);
    EACH_SUM(rows, 4) AT(out + i * p->out_stride + j * LANES) = sums[i][j];
}

/* Going through the weights in alternate directions finds the last of them still in the cache. */
NOT_INLINE void multiply_cell(const CellProduct p, Index rows, Index columns, int backwards) {
    const Index panels = columns / CELL_PANEL;
    for (Index n = 0; n < panels; n++) {
        Index panel = backwards ? panels - 1 - n : n, row = 0;
        /* A row alone has too few sums to keep the multipliers busy, so four rows go as two pairs. */
        for (; rows - row >= CELL_TILE_ROWS && (CELL_TILE_ROWS != 3 || rows - row != 4);
             row += CELL_TILE_ROWS)
            multiply_cell_tile(CELL_TILE_ROWS, &p, row, panel, backwards);
#if LANES == 16
        for (; rows - row >= 4; row += 4) multiply_cell_tile(4, &p, row, panel, backwards);
#endif
        for (; rows - row >= 2; row += 2) multiply_cell_tile(2, &p, row, panel, backwards);
        if (row < rows) multiply_cell_tile(1, &p, row, panel, backwards);
    }
}

/* Short loops of one function each let the processor overlap their long chains of latency. */
INLINE void apply_sigmoid_to(float *x, Index count) {
    for (Index u = 0; u < count; u += LANES) AT(x + u) = vector_sigmoid(AT(x + u));
}

INLINE void apply_tanh_to(float *x, Index count) {
    for (Index u = 0; u < count; u += LANES) AT(x + u) = vector_tanh(AT(x + u));
}

/* These two leave one row's new h at the start of its gates. */
INLINE void update_lstm(Index width, float *gates, float *c, int advances) {
    float *forget = gates + width, *candidate = forget + width, *output = candidate + width;
    apply_sigmoid_to(gates, 2 * width);
    apply_tanh_to(candidate, width);
    apply_sigmoid_to(output, width);
    for (Index u = 0; u < width; u += LANES) {
        Floats next_c = AT(forget + u) * AT(c + u) + AT(gates + u) * AT(candidate + u);
        if (advances) AT(c + u) = next_c;
        AT(gates + u) = vector_tanh(next_c) * AT(output + u);
    }
}

INLINE void update_gru(const Recurrent *cell, float *gates, const float *fed_back, const float *h) {
    const Index width = cell->width, last = cell->candidate_column;
    if (cell->kind == GRU_RESET_AFTER) {
        for (Index u = 0; u < 2 * width; u += LANES)
            AT(gates + u) = vector_sigmoid(AT(gates + u) + AT(fed_back + u));
        for (Index u = 0; u < width; u += LANES)
            AT(gates + last + u) += AT(gates + width + u) * AT(fed_back + last + u);
    } else {
        apply_sigmoid_to(gates, width);
    }
    for (Index u = 0; u < width; u += LANES)
        AT(gates + u) =
            AT(gates + u) * AT(h + u) + (1.0f - AT(gates + u)) * vector_tanh(AT(gates + last + u));
}

/* Adds the state's share to the gates, except what a GRU has yet to reset. */
INLINE void feed_back(const Recurrent *cell, const Piece *p) {
    const Index columns = cell->columns;
    CellProduct product = {p->gates, p->gates, p->h, p->recurrent, columns, columns, p->stride, cell->units};
    if (cell->kind == GRU_RESET_AFTER) {
        product.out = p->spare;
        product.start = p->recurrent_bias;
        product.start_stride = 0;
    }
    multiply_cell(
        product, p->rows, cell->kind == GRU_RESET_BEFORE ? cell->candidate_column : columns, p->backwards
    );
}

INLINE void reset_state(const Recurrent *cell, const Piece *p) {
    for (Index row = 0; row < p->rows; row++)
        for (Index u = 0; u < cell->width; u += LANES) {
            Index at = row * p->stride + p->first_unit + u;
            AT(p->reset_h + at) =
                vector_sigmoid(AT(p->gates + row * cell->columns + cell->width + u)) * AT(p->h + at);
        }
}

INLINE void feed_back_reset_state(const Recurrent *cell, const Piece *p) {
    const Index columns = cell->columns, first = cell->candidate_column;
    float *gates = p->gates + first;
    const float *weights = p->recurrent + first * cell->units;
    CellProduct product = {gates, gates, p->reset_h, weights, columns, columns, p->stride, cell->units};
    multiply_cell(product, p->rows, columns - first, p->backwards);
}

/* y has each step's new h, whether or not the mask lets the state keep it. */
INLINE void update_state(const Call *call, const Recurrent *cell, const Piece *p) {
    const Index width = cell->width, units = least(cell->units - p->first_unit, width);
    const uint8_t *mask = address(call, cell->mask);
    float *y = address(call, cell->y);
    for (Index row = 0; row < p->rows; row++) {
        const Index at = row * p->stride + p->first_unit, item = p->first_item + row;
        const int advances = !mask || mask[item];
        float *gates = p->gates + row * cell->columns;
        if (cell->kind == LSTM) update_lstm(width, gates, p->c + at, advances);
        else update_gru(cell, gates, p->spare + row * cell->columns, p->h + at);
        for (Index u = 0; u < width; u += LANES)
            AT(p->next_h + at + u) = AT((advances ? gates : p->h + at) + u);
        if (y) write_run(y + item * cell->units + p->first_unit, gates, FLOAT32, 1, units);
    }
}

/* The states are h at even steps, h at odd steps, c, and a GRU's reset h. */
INLINE float *state_of(const Call *call, const Recurrent *cell, Index group, int state) {
    return (float *)call->scratch + group * cell->group_floats + state * cell->state_floats;
}

static void run_piece(const Call *call, Index phase, Index slab, Index group) {
    const Recurrent *cell = call->step->details;
    const int is_halved = cell->kind == GRU_RESET_BEFORE;
    const Index time = phase >> is_halved, ahead = time % cell->span, columns = cell->columns;
    const Index first_row = group * cell->group_rows, step_floats = cell->group_rows * columns;
    float *gates = state_of(call, cell, group, 0) + cell->gates_offset + slab * cell->slab_floats;
    const Piece p = {
        .rows = least(cell->batch - first_row, cell->group_rows),
        .stride = cell->slabs * cell->width,
        .first_unit = slab * cell->width,
        .first_item = time * cell->batch + first_row,
        .backwards = time & 1,
        .h = state_of(call, cell, group, time & 1),
        .next_h = state_of(call, cell, group, ~time & 1),
        .c = state_of(call, cell, group, 2),
        .reset_h = state_of(call, cell, group, 3),
        .recurrent = (const float *)address(call, cell->recurrent) + slab * cell->units * columns,
        .recurrent_bias = (const float *)address(call, cell->recurrent_bias) + slab * columns,
        .gates = gates + ahead * step_floats,
        .spare = gates + cell->span * step_floats,
    };
    if (phase & is_halved) {
        feed_back_reset_state(cell, &p);
        update_state(call, cell, &p);
        return;
    }
    if (ahead == 0) {
        const float *x = (const float *)address(call, cell->x) + time * cell->x_step_stride;
        const float *kernel = (const float *)address(call, cell->kernel) + slab * cell->inputs * columns;
        const float *bias = (const float *)address(call, cell->bias) + slab * columns;
        CellProduct product = {
            .out = gates, .start = bias, .left = x + first_row * cell->x_row_stride, .weights = kernel,
            .out_stride = columns, .left_stride = cell->x_row_stride, .depth = cell->inputs,
        };
        multiply_cell(product, least(cell->steps - time, cell->span) * p.rows, columns, 0);
    }
    feed_back(cell, &p);
    if (is_halved) reset_state(cell, &p);
    else update_state(call, cell, &p);
}

static void slab_task(void *context, size_t phase, size_t number, int thread) {
    const Stretch *stretch = context;
    const Recurrent *cell = stretch->call->step->details;
    run_piece(stretch->call, stretch->first_phase + phase, number / cell->groups, number % cell->groups);
}

static void group_task(void *context, size_t phase, size_t group, int thread) {
    const Stretch *stretch = context;
    const Recurrent *cell = stretch->call->step->details;
    for (Index done = 0; done < stretch->phases; done++)
        for (Index slab = 0; slab < cell->slabs; slab++)
            run_piece(stretch->call, stretch->first_phase + done, slab, group);
}

static void copy_state(const Call *call, const Recurrent *cell, int state, Place place, int is_last) {
    float *tensor = address(call, place);
    for (Index row = 0; tensor && row < cell->batch; row++, tensor += cell->units) {
        float *held = state_of(call, cell, row / cell->group_rows, state);
        held += row % cell->group_rows * cell->slabs * cell->width;
        memcpy(is_last ? tensor : held, is_last ? held : tensor, cell->units * sizeof(float));
    }
}

static void run_recurrent(Call *call) {
    const Step *step = call->step;
    const Recurrent *cell = step->details;
    for (Index group = 0; group < cell->groups; group++)
        memset(state_of(call, cell, group, 0), 0, 4 * cell->state_floats * sizeof(float));
    copy_state(call, cell, 0, cell->first_h, 0);
    copy_state(call, cell, 2, cell->first_c, 0);

    const Index phases = cell->steps << (cell->kind == GRU_RESET_BEFORE);
    const Index longest = divide_up(phases, divide_up(step->work, WORK_BETWEEN_CHECKS));
    for (Stretch stretch = {call}; stretch.first_phase < phases; stretch.first_phase += longest) {
        if (stretch.first_phase && call->host->should_stop()) {
            call->outcome = STOPPED;
            return;
        }
        stretch.phases = least(longest, phases - stretch.first_phase);
        if (cell->by_rows) call->host->run_tasks(step->threads, 1, cell->groups, group_task, &stretch);
        else
            call->host->run_tasks(
                step->threads, stretch.phases, cell->slabs * cell->groups, slab_task, &stretch
            );
    }
    copy_state(call, cell, cell->steps & 1, cell->last_h, 1);
    copy_state(call, cell, 2, cell->last_c, 1);
}
