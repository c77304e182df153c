/* Reading products and windows, and dividing their work among threads. */

#include "reader.h"

enum {
    LONGEST_AXIS = 1 << 30,
    MOST_TAPS = 1 << 20,
    CACHED_WEIGHTS = 1 << 16,
    LONGEST_BLOCK = 1020,
    /* Each pass over the rows reads and writes their sums again, so with many rows a pass is deep. With few,
     * it is shallow enough that the next pass's weights can be fetched meanwhile. */
    FEW_ROWS = 256,
    SHALLOW_PASS = 384,
    DEEP_PASS = 2048,
    MOST_SQUARES = 30, /* With more, Winograd's planes would leave the cache. */
};

static Span read_span(Reader *reader) {
    Span span;
    span.inputs = read_between(reader, 1, LONGEST_AXIS);
    span.outputs = read_between(reader, 1, LONGEST_AXIS);
    span.size = read_between(reader, 1, MOST_TAPS);
    span.stride = read_between(reader, 1, LONGEST_AXIS);
    span.dilation = read_between(reader, 1, LONGEST_AXIS);
    span.before = read_between(reader, -LONGEST_AXIS, LONGEST_AXIS);
    return span;
}

/* Gives the floats in the input. */
static Index read_window(Reader *reader, Window *window, float blank) {
    window->samples = window->pixels = read_size(reader);
    window->pitch = read_between(reader, 1, LONGEST_AXIS);
    window->taps = 1;
    Index inputs = times(reader, window->samples, window->pitch);
    Span *spans[] = {&window->planes, &window->rows, &window->columns};
    for (int axis = 0; axis < 3; axis++) {
        const Span span = *spans[axis] = read_span(reader);
        inputs = times(reader, inputs, span.inputs);
        window->pixels = times(reader, window->pixels, span.outputs);
        window->taps = times(reader, window->taps, span.size);
    }
    require(reader, window->taps <= MOST_TAPS, "a window is too large");
    const Index longest_tap = times(reader, window->pitch, window->columns.size);
    float *blanks = allocate(reader, longest_tap * sizeof(float));
    /* Only convolutions join taps, and their blank is 0. */
    for (Index i = 0; blank != 0 && i < window->pitch; i++) blanks[i] = blank;
    window->blank = blanks;
    return inputs;
}

static Index table_bytes(const Window *window) { return window->taps * TABLE_ROW * sizeof(float *); }

static Place read_matrix(Reader *reader, Index rows, Index columns, Index *stride, Use use) {
    Reach reach = {0, columns - 1};
    *stride = read_between(reader, 0, LARGEST_SIZE);
    extend(reader, &reach, rows, *stride);
    if (use & WRITTEN && *stride == columns) use |= MAY_BE_OUTGOING;
    return read_place(reader, FLOAT32, reach, use);
}

/* Gives the epilogue's work. */
static Index read_finish(Reader *reader, Finish *finish, Index rows, Index columns, Index widest) {
    finish->y = read_matrix(reader, rows, columns, &finish->y_stride, WRITTEN);
    finish->scale = read_tensor(reader, FLOAT32, columns, OPTIONAL);
    finish->bias = read_tensor(reader, FLOAT32, columns, OPTIONAL);
    finish->addend = read_matrix(reader, rows, columns, &finish->addend_stride, OPTIONAL);
    finish->low = read_float(reader);
    finish->high = read_float(reader);
    Index work = read_instructions(reader, &finish->epilogue, widest, MAY_BE_OUTGOING);
    int agrees = finish->epilogue.rows == rows && finish->epilogue.columns == columns;
    require(reader, agrees, "an epilogue has another shape than its sums");
    return work;
}

static Index packed_floats(Reader *reader, Index depth, Index columns) {
    return times(reader, depth, round_up(columns, reader->lanes));
}

const void *read_pack(Reader *reader, Step *step) {
    Pack *pack = NEW(reader, Pack);
    Reach reach = {0};
    const Index batch = read_axes(reader, &pack->batch, &reach);
    require(reader, batch > 0, "a batch is empty");
    pack->depth = read_size(reader);
    pack->depth_stride = read_stride(reader);
    pack->columns = read_size(reader);
    pack->column_stride = read_stride(reader);
    extend(reader, &reach, pack->depth, pack->depth_stride);
    extend(reader, &reach, pack->columns, pack->column_stride);
    const Index floats = times(reader, batch, packed_floats(reader, pack->depth, pack->columns));
    pack->x = read_place(reader, FLOAT32, reach, READ);
    pack->y = read_tensor(reader, FLOAT32, floats, WRITTEN);
    choose_threads(reader, step, floats * 2 * MEMORY_WORK);
    step->tasks = batch * divide_up(pack->columns, reader->panel);
    return pack;
}

static void read_weights(Reader *reader, Product *product, Index depth) {
    Reach reach = {0};
    product->columns = read_size(reader);
    product->batch = read_axes(reader, &product->weight_batch, &reach);
    require(reader, product->batch > 0, "a batch is empty");
    const Arrangement arrangement = product->arrangement =
        read_between(reader, IN_PANELS, product->source == MATRICES ? TO_BE_PACKED : BY_ROWS);
    if (arrangement == IN_PANELS) {
        extend(reader, &reach, packed_floats(reader, depth, product->columns), 1);
    } else {
        const Index down = product->weight_depth_stride = read_stride(reader);
        const Index across = product->weight_column_stride = read_stride(reader);
        require(reader, arrangement != BY_ROWS || across == 1, "rows of weights need adjacent floats");
        require(
            reader, arrangement != BY_COLUMNS || (down == 1 && product->depth_stride == 1),
            "dot products need adjacent floats"
        );
        extend(reader, &reach, depth, down);
        extend(reader, &reach, round_up(product->columns, arrangement == BY_ROWS ? reader->lanes : 1), across);
    }
    product->weights = read_place(reader, FLOAT32, reach, READ);
}

static Index one_matrix = 1;

/* Reads all but the weights and the finish. */
static void read_convolution(Reader *reader, Product *product) {
    const Index inputs = read_window(reader, &product->window, 0);
    product->depth = read_size(reader);
    product->x = read_tensor(reader, FLOAT32, inputs, MAY_BE_INCOMING);
    product->rows = product->window.pixels;
    product->depth_stride = 1;
    product->x_batch = (Axes){1, &one_matrix, &product->depth};
}

/* Likewise. Each line of a pass is one tap. */
static void read_lines(Reader *reader, Product *product) {
    Reach reach = {0};
    product->rows = read_axes(reader, &product->row_axes, &reach);
    const Index lines = read_axes(reader, &product->line_axes, &reach);
    require(reader, product->rows > 0 && lines > 0, "a product is empty");
    product->line = read_size(reader);
    product->depth_stride = read_size(reader);
    extend(reader, &reach, product->line, product->depth_stride);
    product->depth = times(reader, lines, product->line);
    product->x = read_place(reader, FLOAT32, reach, READ);
    product->x_batch = (Axes){1, &one_matrix, &product->depth};
    product->window.taps = least(lines, DEEP_PASS);
}

static void set_tasks(Step *step, Product *product, Index block_rows) {
    product->block_rows = block_rows;
    product->blocks = divide_up(product->rows, block_rows);
    step->tasks = product->batch * product->groups * product->blocks;
}

/* Weights that outgrow the cache are shared out among the threads, and otherwise the rows are. */
static void divide_product(Reader *reader, Step *step, Product *product, Index weights) {
    const Index panels = divide_up(product->columns, reader->panel), rows = product->rows;
    const Index threads = product->batch >= 2 * step->threads ? 1 : step->threads;
    const Index fewest_tasks = threads > 1 ? 4 * threads : 1;
    Index blocks = divide_up(rows, LONGEST_BLOCK);
    if (weights > CACHED_WEIGHTS || (threads > 1 && rows < 2 * TILE_ROWS * threads)) {
        product->groups = panels;
        blocks = greatest(blocks, divide_up(fewest_tasks, panels));
        blocks = least(blocks, greatest(rows / (4 * TILE_ROWS), divide_up(threads, panels)));
    } else {
        product->groups = 1;
        blocks = greatest(greatest(blocks, fewest_tasks), step->work / product->batch / WORK_FOR_A_TASK);
        blocks = round_up(least(blocks, divide_up(rows, 4 * TILE_ROWS)), threads);
    }
    Index block_rows = divide_up(rows, blocks);
    set_tasks(step, product, block_rows > 10 * TILE_ROWS ? round_up(block_rows, TILE_ROWS) : block_rows);
}

/* Does not overflow, however large the product. */
static Index product_work(Index rows, Index weights) {
    return (Index)((double)rows * weights < 1e18 ? (double)rows * weights : 1e18);
}

static int has_adjacent_rows(Reader *reader, const Product *product) {
    const Axes *batch = &product->x_batch;
    const Index matrix = times(reader, product->rows, product->depth);
    const int are_matrices_adjacent = batch->sizes[0] == 1 || batch->strides[0] == matrix;
    const int are_rows_adjacent = product->rows == 1 || product->row_stride == product->depth;
    return batch->count == 1 && are_matrices_adjacent && are_rows_adjacent && product->depth_stride == 1;
}

const void *read_product(Reader *reader, Step *step) {
    Product *product = NEW(reader, Product);
    product->source = read_between(reader, MATRICES, LINES);
    Index depth, rows, columns;
    if (product->source == WINDOWS) {
        read_convolution(reader, product);
        depth = times(reader, product->window.taps, product->depth);
        read_weights(reader, product, depth);
        require(
            reader, times(reader, product->batch, product->depth) == product->window.pitch,
            "the groups do not fit"
        );
        rows = product->rows;
        columns = times(reader, product->batch, product->columns);
    } else if (product->source == LINES) {
        read_lines(reader, product);
        read_weights(reader, product, product->depth);
        require(reader, product->batch == 1, "the operands of a product have different batches");
        depth = product->depth;
        rows = product->rows;
        columns = product->columns;
    } else {
        Reach reach = {0};
        const Index batch = read_axes(reader, &product->x_batch, &reach);
        product->rows = read_size(reader);
        product->row_stride = read_stride(reader);
        depth = product->depth = read_size(reader);
        product->depth_stride = read_size(reader);
        extend(reader, &reach, product->rows, product->row_stride);
        extend(reader, &reach, depth, product->depth_stride);
        const Use use = has_adjacent_rows(reader, product) ? MAY_BE_INCOMING : READ;
        product->x = read_place(reader, FLOAT32, reach, use);
        read_weights(reader, product, depth);
        require(reader, product->batch == batch, "the operands of a product have different batches");
        product->window.taps = product->line = 1;
        rows = times(reader, batch, product->rows);
        columns = product->columns;
    }
    const Index epilogue_work = read_finish(reader, &product->finish, rows, columns, reader->panel);
    const Index weights = packed_floats(reader, depth, product->columns);
    /* With few rows the time goes on reading the weights. */
    const Index paced_rows = times(reader, product->batch, greatest(product->rows, MEMORY_WORK));
    choose_threads(reader, step, product_work(paced_rows, weights) + epilogue_work);
    product->pass_depth = product->rows <= FEW_ROWS ? SHALLOW_PASS : DEEP_PASS;
    divide_product(reader, step, product, weights);
    step->scratch_bytes = product->finish.epilogue.scratch_bytes + table_bytes(&product->window);
    if (product->arrangement == TO_BE_PACKED) {
        product->panel_offset = step->scratch_bytes;
        step->scratch_bytes += least(depth, product->pass_depth) * reader->panel * sizeof(float);
    }
    return product;
}

static int suits_winograd(const Span *span) {
    return span->size == 3 && span->stride == 1 && span->dilation == 1;
}

const void *read_winograd(Reader *reader, Step *step) {
    Product *product = NEW(reader, Product);
    const Window *window = &product->window;
    read_convolution(reader, product);
    read_weights(reader, product, times(reader, 16, product->depth));
    int is_flat = window->planes.inputs == 1 && window->planes.outputs == 1 && window->planes.size == 1;
    int is_plain =
        product->batch == 1 && product->depth == window->pitch && product->arrangement == IN_PANELS;
    require(
        reader, is_flat && is_plain && suits_winograd(&window->rows) && suits_winograd(&window->columns),
        "a convolution does not suit Winograd's method"
    );
    const Index epilogue_work =
        read_finish(reader, &product->finish, window->pixels, product->columns, reader->panel);
    product->rows =
        window->samples * divide_up(window->rows.outputs, 2) * divide_up(window->columns.outputs, 2);
    const Index weights = packed_floats(reader, 16 * product->depth, product->columns);
    choose_threads(reader, step, product_work(product->rows, weights) + epilogue_work);

    const int is_narrow = product->columns <= reader->panel / 2;
    const Index blocks = divide_up(product->rows, is_narrow ? 2 * TALL_ROWS : MOST_SQUARES);
    product->groups = least(divide_up(step->threads, blocks), divide_up(product->columns, reader->panel));
    set_tasks(
        step, product,
        divide_up(product->rows, round_up(blocks, greatest(step->threads / product->groups, 1)))
    );
    const Index plane = round_up(product->block_rows * product->depth, SKEW) + SKEW;
    const Index floats = 16 * plane + product->block_rows * (16 * reader->panel + SKEW);
    step->scratch_bytes = product->finish.epilogue.scratch_bytes + floats * sizeof(float);
    return product;
}

const void *read_depthwise(Reader *reader, Step *step) {
    Depthwise *depthwise = NEW(reader, Depthwise);
    const Window *window = &depthwise->window;
    const Combiner combiner = depthwise->combiner = read_between(reader, SUM, WEIGHTED_SUM);
    require(reader, combiner != MINIMUM && combiner != PRODUCT, "there is no such pool");
    const float blank = read_float(reader);
    const Index inputs = read_window(reader, &depthwise->window, blank);
    const Index channels = window->pitch;
    depthwise->x = read_tensor(reader, FLOAT32, inputs, MAY_BE_INCOMING);
    depthwise->weights =
        read_tensor(reader, FLOAT32, window->taps * channels, combiner == WEIGHTED_SUM ? READ : OPTIONAL);
    Index work = read_finish(reader, &depthwise->finish, window->pixels, channels, channels);
    work += product_work(window->pixels, MEMORY_WORK * packed_floats(reader, window->taps, channels));
    const Index unit = is_one_line(window) ? 2 * TALL_ROWS : window->columns.outputs;
    depthwise->block_rows = unit * divide_items(reader, step, divide_up(window->pixels, unit), work);
    step->scratch_bytes = depthwise->finish.epilogue.scratch_bytes + table_bytes(window);
    return depthwise;
}

const void *read_max_pool_gradient(Reader *reader, Step *step) {
    MaxPoolGradient *gradient = NEW(reader, MaxPoolGradient);
    const Window *window = &gradient->window;
    const Index inputs = read_window(reader, &gradient->window, 0);
    gradient->x = read_tensor(reader, FLOAT32, inputs, READ);
    gradient->gradient = read_tensor(reader, FLOAT32, times(reader, window->pixels, window->pitch), READ);
    gradient->y = read_tensor(reader, FLOAT32, inputs, WRITTEN);
    choose_threads(
        reader, step, product_work(window->pixels, 4 * MEMORY_WORK * window->taps * window->pitch)
    );
    step->tasks = window->samples;
    step->scratch_bytes = table_bytes(window);
    return gradient;
}
