/* The steps of a program, as the kernels see them. Strides count elements, and tensors are row-major. */

#pragma once

#include <stdatomic.h>

#include "engine.h"
#include "operations.h"

/* Each has a reader `read_NAME`, and a kernel `run_NAME`. */
#define STEP_KINDS(X)                                                                                   \
    X(map) X(pack) X(product) X(winograd) X(depthwise) X(max_pool_gradient) X(reduce) X(scan) X(gather) \
    X(segments) X(interpolate) X(top_k) X(fourier) X(recurrent) X(chain) X(ranking)

#define AS_STEP_KIND(name) STEP_##name,
typedef enum { STEP_KINDS(AS_STEP_KIND) STEP_loop, STEP_KIND_COUNT } StepKind;
#undef AS_STEP_KIND

/* Those before INT8 are computed as floats. */
typedef enum { FLOAT32, FLOAT16, BFLOAT16, BOOL, INT8, UINT8, INT16, UINT16, INT32, INT64, TYPE_COUNT } Type;
typedef enum { SUM, MAXIMUM, MINIMUM, PRODUCT, WEIGHTED_SUM } Combiner;

enum {
    MOST_AXES = 8,
    MOST_REGISTERS = 64,
    CACHE_LINE = 64,
    LINE_FLOATS = 16,
    TILE_ROWS = 6,     /* the rows of a product whose sums are in registers together */
    TALL_ROWS = 12,    /* likewise, if the panel is no more than half as wide */
    TABLE_ROW = 8,     /* the pointers that a table of taps has room for at each tap */
    MOST_STAGES = 16,
    SKEW = 16,         /* floats between planes that would otherwise share cache sets */
    STRIP_VECTORS = 4, /* the width of the columns that a reduction goes down together */
    WORK_BETWEEN_CHECKS = 1 << 29, /* for a time-out or Ctrl-C */
};

/* As many as leave a tile's sums in registers. AVX2 has half the registers of the others. */
#define PANEL_VECTORS(lanes) ((lanes) == 8 ? 2 : 4)

/* In place of a buffer's number: a tensor that is not there, and the links of a stage in a chain. */
enum { ABSENT = -1, INCOMING = -2, OUTGOING = -3 };

/* Where a tensor starts, in bytes. Inside a loop that may differ from trip to trip. */
typedef struct {
    Index buffer;
    Index offset, per_trip;
} Place;

/* Axes that one counter runs through, the last fastest. There is at least one. */
typedef struct {
    int count;
    Index *sizes, *strides;
} Axes;

/* A matrix that a map reads or writes. */
typedef struct {
    Place place;
    Type type;
    Axes rows;
    Index column_stride;
    Index readable; /* the elements from its place to the end of its buffer */
} Operand;

/* A narrow instruction has one value for each row, side by side. A wide one has one for each element. */
typedef struct {
    uint8_t opcode, is_narrow, gives_integers, result, inputs[3];
    union {
        const Operand *operand;
        Index bits;
    };
} Instruction;

/* Element-wise work and reductions of rows, done a tile at a time in registers that fit the cache. */
typedef struct {
    Index rows, columns, tile_rows, tile_columns, register_bytes, scratch_bytes, length;
    Instruction *instructions;
} Map;

/* What becomes of sums: y = sums * scale + bias + addend, kept within `low` and `high`.
 * Then the epilogue, if it has any instructions, runs on that part of y while it is in the cache. */
typedef struct {
    Place y, scale, bias, addend;
    Index y_stride, addend_stride;
    float low, high;
    Map epilogue;
} Finish;

/* How a window moves along one axis. It starts `before` elements ahead of the input. */
typedef struct {
    Index inputs, outputs, size, stride, dilation, before;
} Span;

/* Windows over [samples, planes, rows, columns, pitch]. Taps that lie outside read `blank`. */
typedef struct {
    Index samples, pitch, taps, pixels;
    Span planes, rows, columns;
    const float *blank;
} Window;

/* Copies each [depth, columns] matrix of a batch into panels: runs of adjacent columns, each stored row by
 * row and padded to whole vectors. */
typedef struct {
    Place x, y;
    Axes batch;
    Index depth, columns, depth_stride, column_stride;
} Pack;

/* How a matrix of weights lies: packed, or with adjacent floats along each row, or down each column.
 * One that lies any other way is packed by each task, a pass at a time, into scratch memory. */
typedef enum { IN_PANELS, BY_ROWS, BY_COLUMNS, TO_BE_PACKED } Arrangement;

/* What a product's rows are read from. */
typedef enum { MATRICES, WINDOWS, LINES } Source;

/* A batch of [rows, depth] matrices times [depth, columns] weights.
 *
 * With a window it is a convolution: a row is the `depth` channels under each tap, and the batch counts the
 * groups, whose results lie side by side. Weights that are not packed have strides.
 * In lines, `row_axes` count the rows, and the depth is `line_axes` of lines that have `line` floats each.
 * A task is one of `blocks` of rows by one of `groups` of panels. Winograd's rows are squares of four. */
typedef struct {
    Place x, weights;
    Source source;
    Axes x_batch, weight_batch, row_axes, line_axes;
    Index line;
    Index batch, rows, depth, columns, row_stride, depth_stride, weight_depth_stride, weight_column_stride;
    Arrangement arrangement;
    Window window;
    Finish finish;
    Index pass_depth; /* about how many rows of a panel are used at a time */
    Index panel_offset; /* where in scratch memory a task packs weights */
    Index block_rows, blocks, groups;
} Product;

/* A window in which each channel keeps to itself: a depthwise convolution or a pool. */
typedef struct {
    Combiner combiner;
    Place x, weights;
    Window window;
    Finish finish;
    Index block_rows;
} Depthwise;

typedef struct {
    Place x, gradient, y;
    Window window;
} MaxPoolGradient;

/* Combines, or scans, the middle axis of [outer, length, inner].
 * A few long lines are each combined in `parts`, so that threads can share them. */
typedef struct {
    Combiner combiner;
    Type type;
    Place x, y;
    Index outer, length, inner, parts, block;
} Reduce;

/* y[batch, outer, i] = x[batch, outer, indices[batch, i]], where each item is `item_bytes` long. */
typedef struct {
    Type index_type;
    Place x, indices, y;
    Index batch, outer, length, count, item_bytes, block;
} Gather;

/* Combines each row x[i] of `width` floats into y[ids[i]]. Rows with a negative id are dropped.
 * A task has `block` of the columns, or else one of `ranges` of the segments. */
typedef struct {
    Combiner combiner;
    Type index_type;
    Place x, ids, y;
    Index count, segments, width, block, ranges;
} Segments;

/* Reads pictures [samples, rows, columns, channels], of floats or bytes, between their pixels.
 * Each output row and column has a position in the input, as a float. */
typedef struct {
    Type type;
    Place x, row_positions, column_positions, y;
    Index samples, rows, columns, channels, output_rows, output_columns, block;
} Interpolate;

/* The k largest floats of each row and their positions, in order. Of equals, the earlier comes first.
 * Either result need not be there. */
typedef struct {
    Place x, values, positions;
    Index rows, length, k, block;
} TopK;

/* A float and its position, as one number. */
typedef uint64_t Candidate;

/* Runs the product and the top k that follow it as one, so that the scores are never stored.
 * In scratch memory, a thread has a panel of scores for one task's rows, and k candidates for every row. */
typedef struct {
    const Product *product;
    const TopK *top;
    Index scores_offset, heaps_offset;
} Ranking;

/* The first `bins` frequencies of each row. y has all the real parts and then all the imaginary ones.
 * `roots` has the cosines and then the sines of -2 pi i / length. `imaginary` need not be there. */
typedef struct {
    Place real, imaginary, roots, y;
    Index rows, length, bins;
} Fourier;

typedef enum { LSTM, GRU_RESET_AFTER, GRU_RESET_BEFORE } CellKind;

/* A whole sequence through an LSTM or a GRU. x, mask and y are [steps, batch, ...].
 *
 * The units are divided into slabs of `width`, and each slab's weights lie together, so that a thread can
 * keep them in its cache. Within a slab a gate is `width` of the `columns`. An LSTM's gates are input,
 * forget, candidate and output. A GRU's are update, reset and candidate, which starts a new panel.
 *
 * The batch is divided into groups. In scratch memory, a group has four states and then each slab's gates.
 * The inputs of `span` steps share one pass over their weights. A phase is a step, or half a step of a GRU
 * that must reset every slab before it can go on. A task is a group through all phases if `by_rows`, and
 * otherwise one slab of a group in one phase. */
typedef struct {
    CellKind kind;
    Index steps, batch, inputs, units, slabs, width, columns, candidate_column, x_step_stride, x_row_stride;
    Place x, mask, first_h, first_c, kernel, bias, recurrent, recurrent_bias, last_h, last_c, y;
    int by_rows;
    Index groups, group_rows, span, state_floats, gates_offset, slab_floats, group_floats;
} Recurrent;

/* One step of a chain. Its result is [rows, columns], and it computes at most `piece` rows at a time.
 *
 * The rows fall into samples of `period`. A piece starts a whole number of `unit` rows into a sample.
 * Without a window, each row of the result is made from one row of `input_columns` floats. */
typedef struct {
    const Window *window;
    Index rows, columns, input_columns, period, unit, piece;
    Index lines; /* of a picture, in a unit; or 0 if the window moves along only one line */
    Index link_offset; /* where in scratch memory its latest piece is held for the next stage */
} Stage;

typedef struct {
    Index first, stop;
} Range;

/* Runs the steps that follow it depth first. Each passes its result to the next through a link, which holds
 * only the few rows that are needed just now, and so stays in the cache.
 * A task is `block` of the last step's rows. A thread's links last from one of its tasks to the next. */
typedef struct {
    Stage stages[MOST_STAGES];
    Index block;
    Index held_offset; /* where in scratch memory each link has the Range of its rows */
} Chain;

/* Repeats the steps that follow it. */
typedef struct {
    Index trips;
} Loop;

typedef struct {
    StepKind kind;
    int threads;
    Index inner_steps; /* of a chain, a ranking or a loop */
    Index tasks, work;
    Index scratch_bytes; /* for each thread */
    const void *details; /* one of the structs above */
} Step;

/* One step of one run. */
typedef struct {
    const Step *step;
    char *const *buffers;
    char *scratch;
    char *incoming, *outgoing; /* where the links' first rows would lie */
    Index trip;
    const Host *host;
    double *seconds; /* this step's place among the host's totals, or NULL */
    atomic_int outcome;
} Call;

typedef void (*Kernel)(Call *call);
extern const Kernel dense_kernels_4[], dense_kernels_8[], dense_kernels_16[];

double dense_seconds(void);

static inline Index least(Index a, Index b) { return a < b ? a : b; }
static inline Index greatest(Index a, Index b) { return a > b ? a : b; }
static inline Index divide_up(Index total, Index part) { return (total + part - 1) / part; }
static inline Index round_up(Index size, Index multiple) { return divide_up(size, multiple) * multiple; }

static inline int is_integer(Type type) { return type >= INT8; }

static inline Index item_size(Type type) {
    static const uint8_t sizes[TYPE_COUNT] = {4, 2, 2, 1, 1, 1, 2, 2, 4, 8};
    return sizes[type];
}

static inline int is_one_line(const Window *window) {
    return window->rows.inputs == 1 && window->rows.outputs == 1;
}

static inline void *address(const Call *call, Place place) {
    if (place.buffer == ABSENT) return NULL;
    if (place.buffer < 0) return place.buffer == INCOMING ? call->incoming : call->outgoing;
    return call->buffers[place.buffer] + place.offset + call->trip * place.per_trip;
}

static inline void *scratch_of(const Call *call, int thread) {
    return call->scratch + thread * call->step->scratch_bytes;
}

static inline Index offset_of(const Axes *axes, Index position) {
    Index offset = 0;
    for (int axis = axes->count - 1; axis > 0; axis--) {
        offset += position % axes->sizes[axis] * axes->strides[axis];
        position /= axes->sizes[axis];
    }
    return offset + position * axes->strides[0];
}

static inline void run_tasks(Call *call, Task task) {
    const Step *step = call->step;
    if (step->threads > 1) call->host->run_tasks(step->threads, 1, step->tasks, task, call);
    else
        for (Index number = 0; number < step->tasks; number++) task(call, 0, number, 0);
}
