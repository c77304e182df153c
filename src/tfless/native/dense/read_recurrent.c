/* Reading a recurrent step, and laying out its scratch memory. */

#include "reader.h"

enum {
    PAGE_FLOATS = 1024, /* No two threads should write one page, which prefetchers read ahead in. */
    FEWEST_ROWS = 4,    /* With fewer, reading the weights would cost more than multiplying by them. */
    MOST_ROWS = 24,     /* With more, a task's gates would leave the cache. */
    CACHED_WEIGHTS = 1 << 18,
    STEP_FOR_A_THREAD = 1 << 14, /* multiplications that outweigh waiting for the others at each step */
    RUN_FOR_A_THREAD = 1 << 20,  /* and that outweigh waking it */
    LARGEST_WIDTH = 1 << 16,
};

static void read_slabs(Reader *reader, Recurrent *cell) {
    const Index panel = 4 * reader->lanes;
    cell->width = read_between(reader, 1, LARGEST_WIDTH);
    require(reader, cell->width % reader->lanes == 0, "a slab is not whole vectors");
    cell->slabs = divide_up(cell->units, cell->width);
    cell->candidate_column = cell->kind == LSTM ? 2 * cell->width : round_up(2 * cell->width, panel);
    cell->columns =
        cell->kind == LSTM ? 4 * cell->width : round_up(cell->candidate_column + cell->width, panel);
}

static void divide_batch(Reader *reader, Step *step, Recurrent *cell) {
    const Index weights = (cell->kind == LSTM ? 4 : 3) * cell->units * (cell->inputs + cell->units);
    const Index each_step = times(reader, cell->batch, weights);
    step->work = times(reader, cell->steps, divide_up(each_step, 1024)) * 1024;
    step->threads = greatest(
        least(reader->threads, least(each_step / STEP_FOR_A_THREAD, step->work / RUN_FOR_A_THREAD)), 1
    );
    /* Threads with rows of their own exchange no states, but each reads all the weights. */
    cell->by_rows = cell->batch >= FEWEST_ROWS * step->threads && weights <= CACHED_WEIGHTS;
    const Index sharers = cell->by_rows ? step->threads : divide_up(step->threads, cell->slabs);
    const Index groups = round_up(divide_up(cell->batch, MOST_ROWS), sharers);
    cell->group_rows = least(greatest(divide_up(cell->batch, groups), FEWEST_ROWS), cell->batch);
    cell->groups = divide_up(cell->batch, cell->group_rows);

    if (cell->batch == 1) cell->x_row_stride = cell->x_step_stride;
    const int steps_follow_on = cell->groups == 1 && cell->x_step_stride == cell->batch * cell->x_row_stride;
    cell->span = steps_follow_on ? greatest(MOST_ROWS / cell->batch, 1) : 1;
}

static void lay_out_scratch(Reader *reader, Step *step, Recurrent *cell) {
    cell->state_floats = round_up(cell->group_rows * cell->slabs * cell->width, LINE_FLOATS);
    cell->gates_offset = round_up(4 * cell->state_floats, PAGE_FLOATS) + PAGE_FLOATS;
    cell->slab_floats =
        round_up((cell->span + 1) * cell->group_rows * cell->columns, PAGE_FLOATS) + PAGE_FLOATS;
    cell->group_floats = cell->gates_offset + cell->slabs * cell->slab_floats;
    step->scratch_bytes =
        divide_up(times(reader, cell->groups, cell->group_floats) * sizeof(float), step->threads);
}

const void *read_recurrent(Reader *reader, Step *step) {
    Recurrent *cell = NEW(reader, Recurrent);
    cell->kind = read_between(reader, LSTM, GRU_RESET_BEFORE);
    cell->steps = read_size(reader);
    cell->batch = read_size(reader);
    cell->inputs = read_between(reader, 1, 16 * LARGEST_WIDTH);
    cell->units = read_between(reader, 1, LARGEST_WIDTH);
    read_slabs(reader, cell);

    Reach reach = {0, cell->inputs - 1};
    cell->x_step_stride = read_stride(reader);
    cell->x_row_stride = read_stride(reader);
    extend(reader, &reach, cell->steps, cell->x_step_stride);
    extend(reader, &reach, cell->batch, cell->x_row_stride);
    const Index state = times(reader, cell->batch, cell->units), columns = cell->slabs * cell->columns;
    cell->x = read_place(reader, FLOAT32, reach, READ);
    cell->mask = read_tensor(reader, BOOL, times(reader, cell->steps, cell->batch), OPTIONAL);
    cell->first_h = read_tensor(reader, FLOAT32, state, READ);
    cell->first_c = read_tensor(reader, FLOAT32, state, OPTIONAL);
    cell->kernel = read_tensor(reader, FLOAT32, cell->inputs * columns, READ);
    cell->bias = read_tensor(reader, FLOAT32, columns, READ);
    cell->recurrent = read_tensor(reader, FLOAT32, cell->units * columns, READ);
    cell->recurrent_bias = read_tensor(reader, FLOAT32, columns, READ);
    cell->last_h = read_tensor(reader, FLOAT32, state, WRITTEN | OPTIONAL);
    cell->last_c = read_tensor(reader, FLOAT32, state, WRITTEN | OPTIONAL);
    cell->y = read_tensor(reader, FLOAT32, times(reader, cell->steps, state), WRITTEN | OPTIONAL);
    divide_batch(reader, step, cell);
    lay_out_scratch(reader, step, cell);
    return cell;
}
