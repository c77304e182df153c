/* The inner loops of a forest: two ways to take rows from a tree's root to its leaves.
 *
 * A *descent* follows each row's own path. A *sweep* tries every condition of the tree on every row, which for a
 * small tree is far faster, since vectors take many rows at once and nothing branches. */

#pragma once

#include <stddef.h>
#include <stdint.h>

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")

enum { WALKS = 8, SWEPT_VECTORS = 8 };

typedef struct {
    int32_t key, threshold, first_bit, child;
} Node;

/* In a sweep, a row is at the first leaf below the node that it has reached, so one that fails a condition
 * stays where it is. One that is at `source` moves to `target` if `(key & mask) > threshold`. */
typedef struct {
    int32_t key, mask, threshold, source, target;
} Step;

/* A forest's tables, and the keys of some rows: key `k` of row `r` is `keys[k * stride + r]`. */
typedef struct {
    const Node *nodes;
    const uint8_t *bits;
    const int32_t *keys;
    size_t stride;
} Block;

/* Whether a row passes one of the tests that keys cannot express. */
typedef int (*Passes)(const void *context, int32_t test, size_t row);

INLINE int32_t passes_by_key(const Node *node, int32_t key, const uint8_t *bits) {
    uint32_t on_category = -(uint32_t)(node->first_bit != 0);
    uint32_t bit = ((uint32_t)node->first_bit + (uint32_t)key) & on_category;
    return (key > node->threshold) | (bits[bit / 8] >> bit % 8 & 1);
}

/* Takes WALKS entries of `at` from nodes to the numbers of leaves, which are at most `levels` below. They advance
 * in step, so that their loads overlap. Each one's row is `row_step` after the one before. `passes` is NULL if no
 * node has a test. */
INLINE void descend(Block block, size_t row, size_t row_step, int32_t *restrict at, int32_t levels, Passes passes,
                    const void *context) {
    for (int32_t moved = 1; moved && levels > 0; levels--) {
        moved = 0;
        UNROLLED for (size_t walk = 0; walk < WALKS; walk++) {
            const Node *node = block.nodes + at[walk];
            size_t own_row = row + walk * row_step;
            moved |= node->child ^ at[walk];
            if (passes && node->key < 0) {
                at[walk] = node->child + passes(context, ~node->key, own_row);
            } else {
                int32_t key = block.keys[node->key * block.stride + own_row];
                at[walk] = node->child + passes_by_key(node, key, block.bits);
            }
        }
    }
    UNROLLED for (size_t walk = 0; walk < WALKS; walk++) at[walk] = block.nodes[at[walk]].threshold;
}

#if defined(__x86_64__)
#define SWEEP sweep_16
#define TARGET __attribute__((target("avx512f")))
#define LANES 16
#include "sweep.h"

#define SWEEP sweep_8
#define TARGET __attribute__((target("avx2")))
#define LANES 8
#include "sweep.h"
#endif

#define SWEEP sweep_4
#define TARGET
#define LANES 4
#include "sweep.h"

static int widest_lanes(void) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512f")) return 16;
    if (__builtin_cpu_supports("avx2")) return 8;
#endif
    return 4;
}

/* Reads keys and writes leaves for `rows` rounded up to a multiple of SWEPT_VECTORS vectors. */
static void sweep(int lanes, Block block, const Step *steps, size_t count, int32_t first_leaf, int32_t *leaves,
                  size_t rows) {
#if defined(__x86_64__)
    if (lanes == 16) return sweep_16(block, steps, count, first_leaf, leaves, rows);
    if (lanes == 8) return sweep_8(block, steps, count, first_leaf, leaves, rows);
#endif
    sweep_4(block, steps, count, first_leaf, leaves, rows);
}
