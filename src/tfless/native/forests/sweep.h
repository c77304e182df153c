/* A sweep at one width of vector. walks.h includes this for each SWEEP, TARGET and LANES. */

TARGET static void SWEEP(Block block, const Step *steps, size_t count, int32_t first_leaf, int32_t *leaves,
                         size_t rows) {
    typedef int32_t Vector __attribute__((vector_size(LANES * sizeof(int32_t)), aligned(4), may_alias));
    for (size_t row = 0; row < rows; row += SWEPT_VECTORS * LANES) {
        Vector at[SWEPT_VECTORS];
        UNROLLED for (int i = 0; i < SWEPT_VECTORS; i++) at[i] = (Vector){0} + first_leaf;
        for (const Step *step = steps; step < steps + count; step++) {
            const Vector *keys = (const Vector *)(block.keys + step->key * block.stride + row);
            UNROLLED for (int i = 0; i < SWEPT_VECTORS; i++) {
                Vector moves = ((keys[i] & step->mask) > step->threshold) & (at[i] == step->source);
                at[i] = (moves & step->target) | (~moves & at[i]);
            }
        }
        UNROLLED for (int i = 0; i < SWEPT_VECTORS; i++) ((Vector *)(leaves + row))[i] = at[i];
    }
}

#undef SWEEP
#undef TARGET
#undef LANES
