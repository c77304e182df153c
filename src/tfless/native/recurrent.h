/* Recurrent cells, compiled for each width of vector that the processor may have. */

#include <stddef.h>
#include <string.h>

enum { LSTM, GRU_RESET_AFTER, GRU_RESET_BEFORE };

/* out = start + left @ weights, where the weights are packed in panels of four vectors. */
typedef struct {
    float *out;
    const float *start, *left, *weights;
    ptrdiff_t stride, start_stride, left_stride, depth;
} Product;

/* The units are divided into slabs of `width`, whole vectors, and each slab's weights lie together, so that
 * a thread can keep them in its cache. Within a slab a gate is `width` of the `columns`.
 * An LSTM's gates are input, forget, candidate and output.
 * A GRU's are update, reset and candidate, which starts a new panel. */
typedef struct {
    int kind;
    size_t inputs, units, slabs, width, columns, candidate_column;
    const float *kernel, *bias, *recurrent, *recurrent_bias;
} Cell;

/* Some adjacent rows of a batch, in groups. x, mask and y are [steps, batch, ...], and point at the first.
 * x's steps and rows are `x_step` and `x_row` floats apart, and it is contiguous if `span` exceeds 1.
 * The states' rows are `slabs * width` long. A step reads one `h` and writes the other.
 * Each slab of a group has `span + 1` times `group_rows` rows of `gates`, `piece_floats` from the next's.
 * The states and the gates of one group are `group_floats` from the next group's.
 * A phase is a step, or half a step of a GRU that must reset every slab before it can go on.
 * A task is a group through all the phases if `by_rows`, and otherwise one slab of a group in one phase. */
typedef struct {
    const Cell *cell;
    size_t steps, phases, batch, rows, groups, group_rows, span, group_floats, piece_floats;
    ptrdiff_t x_step, x_row;
    int by_rows;
    const float *x;
    const unsigned char *mask;
    float *h[2], *c, *reset_h, *y, *gates;
} Work;

/* One task's part of all that, at one step. */
typedef struct {
    size_t rows, stride, unit, place;
    int backwards;
    const float *h, *recurrent, *recurrent_bias;
    float *gates, *spare, *next_h, *c, *reset_h;
} Piece;

#define KERNELS "recurrent_steps.h"
#define NARROWEST_LANES 4
#include "each_width.h"

static void (*task_for(int lanes))(void *, size_t, size_t, int) {
#if defined(__x86_64__)
    if (lanes == 16) return task_16;
    if (lanes == 8) return task_8;
#endif
    return task_4;
}
