/* Reading the steps that work on whole rows: reductions, moves, top k and the Fourier transform. */

#include "reader.h"

enum {
    LONGEST_TRANSFORM = 1 << 16,
    FEW_LINES = 16,
    MOST_PARTS = 32,
    PART_ELEMENTS = 1 << 14,
    SHORTEST_PART = 64,
};

static Type read_index_type(Reader *reader) { return read_between(reader, INT32, INT64); }

static const Reduce *read_lines(Reader *reader, Step *step, int keeps_length) {
    Reduce *reduce = NEW(reader, Reduce);
    reduce->combiner = read_between(reader, SUM, PRODUCT);
    reduce->type = read_between(reader, 0, TYPE_COUNT - 1);
    require(reader, reduce->type == FLOAT32 || reduce->type == INT64, "only float32 and int64 are reduced");
    const int is_extreme = reduce->combiner == MAXIMUM || reduce->combiner == MINIMUM;
    require(reader, !(keeps_length && is_extreme), "only sums and products are scanned");
    reduce->outer = read_size(reader);
    reduce->length = read_size(reader);
    reduce->inner = read_size(reader);
    const Index results = times(reader, reduce->outer, reduce->inner);
    const Index count = times(reader, results, reduce->length);
    reduce->x = read_tensor(reader, reduce->type, count, READ);
    reduce->y = read_tensor(reader, reduce->type, keeps_length ? count : results, WRITTEN);
    const Index lines = reduce->outer * divide_up(reduce->inner, STRIP_VECTORS * reader->lanes);
    reduce->block = divide_items(reader, step, lines, count * MEMORY_WORK);
    /* The parts do not depend on the threads, so neither does the rounding. Products overflow in order. */
    reduce->parts = 1;
    if (!keeps_length && reduce->combiner != PRODUCT && lines < FEW_LINES) {
        const Index parts =
            least(reduce->length * reduce->inner / PART_ELEMENTS, reduce->length / SHORTEST_PART);
        reduce->parts = greatest(least(parts, MOST_PARTS) & ~1, 1);
    }
    if (reduce->parts > 1) {
        step->tasks = reduce->parts * reduce->outer;
        step->scratch_bytes = reduce->parts * results * item_size(reduce->type);
    }
    return reduce;
}

const void *read_reduce(Reader *reader, Step *step) { return read_lines(reader, step, 0); }
const void *read_scan(Reader *reader, Step *step) { return read_lines(reader, step, 1); }

const void *read_gather(Reader *reader, Step *step) {
    Gather *gather = NEW(reader, Gather);
    const Type type = read_between(reader, 0, TYPE_COUNT - 1);
    gather->index_type = read_index_type(reader);
    gather->batch = read_size(reader);
    gather->outer = read_size(reader);
    gather->length = read_size(reader);
    gather->count = read_size(reader);
    const Index width = read_size(reader), tables = times(reader, gather->batch, gather->outer);
    const Index items = times(reader, tables, gather->count);
    gather->item_bytes = width * item_size(type);
    gather->x = read_tensor(reader, type, times(reader, times(reader, tables, gather->length), width), READ);
    gather->indices = read_tensor(reader, gather->index_type, gather->batch * gather->count, READ);
    gather->y = read_tensor(reader, type, times(reader, items, width), WRITTEN);
    gather->block =
        divide_items(reader, step, items, items * round_up(width, reader->lanes) * 2 * MEMORY_WORK);
    return gather;
}

const void *read_segments(Reader *reader, Step *step) {
    Segments *rows = NEW(reader, Segments);
    rows->combiner = read_between(reader, SUM, MINIMUM);
    rows->index_type = read_index_type(reader);
    rows->count = read_size(reader);
    rows->segments = read_size(reader);
    rows->width = read_size(reader);
    rows->x = read_tensor(reader, FLOAT32, times(reader, rows->count, rows->width), READ);
    rows->ids = read_tensor(reader, rows->index_type, rows->count, READ);
    rows->y = read_tensor(reader, FLOAT32, times(reader, rows->segments, rows->width), WRITTEN);
    choose_threads(reader, step, (2 * rows->count + rows->segments) * rows->width * MEMORY_WORK);
    rows->block = round_up(divide_up(rows->width, step->threads), 4 * CACHE_LINE / sizeof(float));
    const Index blocks = divide_up(rows->width, rows->block);
    /* Each range goes through all the ids, which pays only for rows of a cache line or more. */
    rows->ranges = rows->width < LINE_FLOATS ? 1 : least(greatest(step->threads / blocks, 1), rows->segments);
    step->tasks = blocks * rows->ranges;
    return rows;
}

const void *read_interpolate(Reader *reader, Step *step) {
    Interpolate *resize = NEW(reader, Interpolate);
    resize->type = read_between(reader, 0, TYPE_COUNT - 1);
    require(
        reader, resize->type == FLOAT32 || resize->type == UINT8, "only floats and bytes are interpolated"
    );
    resize->samples = read_size(reader);
    resize->rows = read_size(reader);
    resize->columns = read_size(reader);
    resize->channels = read_size(reader);
    resize->output_rows = read_size(reader);
    resize->output_columns = read_size(reader);
    const Index input_line = times(reader, resize->columns, resize->channels);
    const Index line = times(reader, resize->output_columns, resize->channels);
    const Index lines = times(reader, resize->samples, resize->output_rows);
    resize->x = read_tensor(
        reader, resize->type, times(reader, times(reader, resize->samples, resize->rows), input_line), READ
    );
    resize->row_positions = read_tensor(reader, FLOAT32, resize->output_rows, READ);
    resize->column_positions = read_tensor(reader, FLOAT32, resize->output_columns, READ);
    resize->y = read_tensor(reader, FLOAT32, times(reader, lines, line), WRITTEN);
    const Index work =
        lines * resize->output_columns * round_up(resize->channels, reader->lanes) * 4 * MEMORY_WORK;
    resize->block = divide_items(reader, step, lines, work);
    /* Each column's neighbours, two lines, and an input row as floats. */
    step->scratch_bytes = resize->output_columns * 3 * sizeof(Index) +
                          (2 * (line + reader->lanes) + input_line) * sizeof(float);
    return resize;
}

const void *read_top_k(Reader *reader, Step *step) {
    TopK *top = NEW(reader, TopK);
    top->rows = read_size(reader);
    top->length = read_between(reader, 1, INT32_MAX);
    top->k = read_between(reader, 1, top->length);
    top->x = read_tensor(reader, FLOAT32, times(reader, top->rows, top->length), MAY_BE_INCOMING);
    top->values = read_tensor(reader, FLOAT32, top->rows * top->k, WRITTEN | OPTIONAL);
    top->positions = read_tensor(reader, INT32, top->rows * top->k, WRITTEN | OPTIONAL);
    const Index scanned = top->x.buffer == INCOMING ? 0 : top->length;
    top->block = divide_items(reader, step, top->rows, top->rows * (scanned + 256 * top->k) * MEMORY_WORK);
    step->scratch_bytes = top->k * sizeof(Candidate);
    return top;
}

const void *read_ranking(Reader *reader, Step *step) {
    Ranking *ranking = NEW(reader, Ranking);
    step->inner_steps = read_between(reader, 2, least(2, reader->last_step - step));
    Step *scoring = step + 1, *selecting = step + 2;
    reader->has_outgoing = 1;
    read_step(reader, scoring, STEP_product);
    reader->has_outgoing = 0;
    require(reader, scoring->kind == STEP_product, "a ranking does not start with a product");
    const Product *product = ranking->product = scoring->details;
    const Map *scores = &product->finish.epilogue;
    const int is_plain = product->source == MATRICES && !scores->length && product->finish.y.buffer == OUTGOING;
    require(reader, is_plain, "a product cannot be ranked");

    reader->incoming_floats = times(reader, scores->rows, scores->columns);
    read_step(reader, selecting, STEP_top_k);
    reader->incoming_floats = 0;
    require(reader, selecting->kind == STEP_top_k, "a ranking does not end with a top k");
    const TopK *top = ranking->top = selecting->details;
    require(reader, top->x.buffer == INCOMING && top->length == scores->columns, "two stages do not fit");

    step->threads = scoring->threads;
    step->tasks = scoring->tasks;
    step->work = scoring->work + selecting->work;
    ranking->scores_offset = scoring->scratch_bytes;
    ranking->heaps_offset = ranking->scores_offset + product->block_rows * reader->panel * sizeof(float);
    step->scratch_bytes = ranking->heaps_offset + top->rows * top->k * sizeof(Candidate);
    return ranking;
}

const void *read_fourier(Reader *reader, Step *step) {
    Fourier *fourier = NEW(reader, Fourier);
    fourier->rows = read_size(reader);
    fourier->length = read_between(reader, 1, LONGEST_TRANSFORM);
    fourier->bins = read_between(reader, 1, fourier->length);
    const Index count = times(reader, fourier->rows, fourier->length);
    fourier->real = read_tensor(reader, FLOAT32, count, READ);
    fourier->imaginary = read_tensor(reader, FLOAT32, count, OPTIONAL);
    fourier->roots = read_tensor(reader, FLOAT32, 2 * fourier->length, READ);
    fourier->y = read_tensor(reader, FLOAT32, 2 * fourier->rows * fourier->bins, WRITTEN);
    choose_threads(reader, step, count * 64);
    step->tasks = divide_up(fourier->rows, reader->lanes);
    step->scratch_bytes = 4 * fourier->length * reader->lanes * sizeof(float); /* two complex copies */
    return fourier;
}
