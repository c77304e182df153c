/* Reading chains, and choosing how many rows each stage computes at a time. */

#include "reader.h"

enum {
    LINK_BYTES = 3 << 17, /* for all of a task's links, which leaves room for weights in the second cache */
    FEWEST_ROWS = 4 * TALL_ROWS,
    FEWEST_TASK_ROWS = 8 * TALL_ROWS,
    TASKS_FOR_A_THREAD = 6,
};

static void describe_window(Reader *reader, Stage *stage, const Window *window, Index lines) {
    const Span *planes = &window->planes;
    require(
        reader, planes->inputs == 1 && planes->outputs == 1 && planes->size == 1 && !planes->before,
        "a window in a chain is not flat"
    );
    stage->window = window;
    stage->period = window->pixels / window->samples;
    stage->lines = lines;
    stage->unit = lines ? lines * window->columns.outputs : TALL_ROWS;
}

/* A stage that goes row by row keeps to the samples of the one before it. */
static Stage describe_stage(Reader *reader, const Step *step, const Stage *before) {
    const Product *product = step->details;
    const Depthwise *depthwise = step->details;
    require(reader, step->kind != STEP_pack, "a step cannot be part of a chain");
    const Map *map = step->kind == STEP_map         ? step->details
                     : step->kind == STEP_depthwise ? &depthwise->finish.epilogue
                                                    : &product->finish.epilogue;
    require(reader, map->rows > 0 && map->columns > 0, "a stage is empty");
    Stage stage = {NULL, map->rows, map->columns, map->columns, .period = map->rows, .unit = TALL_ROWS};
    if (before && before->rows == stage.rows) {
        stage.period = before->period;
        stage.unit = before->unit;
    }
    if (step->kind == STEP_map) return stage;
    if (step->kind == STEP_depthwise || product->source == WINDOWS || step->kind == STEP_winograd) {
        const Window *window = step->kind == STEP_depthwise ? &depthwise->window : &product->window;
        describe_window(reader, &stage, window, step->kind == STEP_winograd ? 2 : !is_one_line(window));
        return stage;
    }
    require(reader, product->source == MATRICES, "a step cannot be part of a chain");
    stage.input_columns = product->depth;
    if (product->batch > 1) {
        stage.period = product->rows;
        stage.unit = TALL_ROWS;
    }
    return stage;
}

static Index inputs_under(Reader *reader, const Span *span, Index outputs) {
    const Index reach = times(reader, span->size - 1, span->dilation) + 1;
    return least(times(reader, outputs - 1, span->stride) + reach, span->inputs);
}

static Index all_inputs(Reader *reader, const Stage *stage) {
    const Window *window = stage->window;
    if (!window) return times(reader, stage->rows, stage->input_columns);
    return window->samples * window->rows.inputs * window->columns.inputs * window->pitch;
}

/* The most floats that one piece reads. */
static Index input_floats(Reader *reader, const Stage *stage) {
    const Window *window = stage->window;
    if (!window) return times(reader, stage->piece, stage->input_columns);
    const Index line = window->columns.inputs * window->pitch;
    if (stage->piece >= stage->period)
        return least(stage->piece / stage->period + 2, window->samples) * window->rows.inputs * line;
    if (!stage->lines) return inputs_under(reader, &window->columns, stage->piece) * window->pitch;
    return inputs_under(reader, &window->rows, stage->piece / window->columns.outputs) * line;
}

/* The last stage sets the pace. Each of the others must hold what one piece of the next reads. */
static void choose_pieces(Reader *reader, Step *step, Stage *stages) {
    Stage *last = stages + step->inner_steps - 1;
    double link_bytes = 0;
    for (const Stage *stage = stages; stage < last; stage++)
        link_bytes += (double)stage->rows * stage->columns * sizeof(float);
    const double share = link_bytes > LINK_BYTES ? LINK_BYTES / link_bytes : 1;
    const Index wanted = least(greatest(share * last->rows, FEWEST_ROWS), last->rows);
    last->piece = wanted >= last->period ? wanted - wanted % last->period : round_up(wanted, last->unit);
    for (Stage *stage = last - 1; stage >= stages; stage--) {
        const Index rows = divide_up(input_floats(reader, stage + 1), stage->columns) + 2 * stage->unit;
        stage->piece = least(round_up(rows, stage->unit), stage->rows);
        stage->link_offset = step->scratch_bytes;
        /* A map may read up to a vector beyond a row. */
        const Index bytes = times(reader, stage->piece, stage->columns) * sizeof(float) + CACHE_LINE;
        step->scratch_bytes += round_up(bytes, CACHE_LINE);
    }
}

const void *read_chain(Reader *reader, Step *step) {
    Chain *chain = NEW(reader, Chain);
    const Index count = read_between(reader, 2, least(MOST_STAGES, reader->last_step - step));
    double work = 0;
    for (Index number = 0; number < count; number++) {
        Step *inner = step + 1 + number;
        Stage *stage = chain->stages + number;
        reader->has_outgoing = number + 1 < count;
        read_step(reader, inner, STEP_depthwise);
        *stage = describe_stage(reader, inner, number ? stage - 1 : NULL);
        require(
            reader, !number || all_inputs(reader, stage) == reader->incoming_floats, "two stages do not fit"
        );
        reader->incoming_floats = times(reader, stage->rows, stage->columns);
        step->scratch_bytes = greatest(step->scratch_bytes, inner->scratch_bytes);
        work += inner->work;
    }
    reader->incoming_floats = 0;
    step->inner_steps = count;
    choose_pieces(reader, step, chain->stages);
    chain->held_offset = step->scratch_bytes;
    step->scratch_bytes += count * sizeof(Range);
    choose_threads(reader, step, work < 1e18 ? work : 1e18);

    /* A thread that is ahead takes the last tasks of another. It then computes again what lies under the
     * windows at their edges, so a task is not small. */
    const Stage *last = chain->stages + count - 1;
    const Index parts = last->rows / greatest(FEWEST_TASK_ROWS, 2 * last->unit);
    const Index turns = greatest(least(parts / step->threads, TASKS_FOR_A_THREAD), 1);
    step->tasks = step->threads > 1 ? turns * step->threads : 1;
    chain->block = divide_up(last->rows, step->tasks);
    return chain;
}
