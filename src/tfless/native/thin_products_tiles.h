/* The loops of thin_products.h, on vectors of LANES floats. */

/* A tile of no vectors is the columns that are left over. */
INLINE void NAME(tile)(const int rows, const int vectors, const Product *p, ptrdiff_t row, ptrdiff_t column) {
    const float *left = p->left + row * p->left_row, *right = p->right + column;
    const size_t rest = p->columns - column;
    Floats sums[4][8] = {0};
    for (ptrdiff_t k = 0; k < p->depth; k++, left += p->left_column, right += p->right_row)
        UNROLL for (int i = 0; i < rows; i++) {
            if (!vectors) sums[i][0] += left[i * p->left_row] * LOAD_FIRST(rest, right);
            UNROLL for (int j = 0; j < vectors; j++)
                sums[i][j] += left[i * p->left_row] * AT(right + j * LANES);
        }
    UNROLL for (int i = 0; i < rows; i++) {
        float *out = p->out + (row + i) * p->out_row + column;
        if (!vectors) STORE_FIRST(rest, out, sums[i][0]);
        UNROLL for (int j = 0; j < vectors; j++) AT(out + j * LANES) = sums[i][j];
    }
}

INLINE void NAME(band)(const int rows, const int vectors, const Product *p, ptrdiff_t row) {
    ptrdiff_t column = 0;
    for (; p->columns - column >= vectors * LANES; column += vectors * LANES)
        NAME(tile)(rows, vectors, p, row, column);
    for (; p->columns - column >= 2 * LANES; column += 2 * LANES) NAME(tile)(rows, 2, p, row, column);
    for (; p->columns - column >= LANES; column += LANES) NAME(tile)(rows, 1, p, row, column);
    if (column < p->columns) NAME(tile)(rows, 0, p, row, column);
}

TARGET static void NAME(multiply)(const Product *p) {
    ptrdiff_t row = 0;
    for (; p->rows - row > 4 || p->rows - row == 3; row += 3) NAME(band)(3, 4, p, row);
    if (p->rows - row == 4) NAME(band)(4, 2, p, row);
    if (p->rows - row == 2) NAME(band)(2, 4, p, row);
    if (p->rows - row == 1) NAME(band)(1, 8, p, row);
}
