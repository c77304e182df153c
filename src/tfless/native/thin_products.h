/* Products with few rows, for which BLAS would spend longer packing the weights than multiplying by them. */

#include <stddef.h>

/* out = left @ right. Strides are in floats, and the rows of `right` and `out` are contiguous. */
typedef struct {
    const float *left, *right;
    float *out;
    ptrdiff_t rows, depth, columns, left_row, left_column, right_row, out_row;
} Product;

#define KERNELS "thin_products_tiles.h"
#define NARROWEST_LANES 8
#include "each_width.h"

/* With the arguments of NumPy's loop for matmul. `data` is the number of lanes, 8 or 16. */
static void thin_product(char **places, const npy_intp *sizes, const npy_intp *strides, void *data) {
#if defined(__x86_64__)
    for (npy_intp i = 0; i < sizes[0]; i++) {
        Product p = {
            (float *)(places[0] + i * strides[0]), (float *)(places[1] + i * strides[1]),
            (float *)(places[2] + i * strides[2]), sizes[1], sizes[2], sizes[3],
            strides[3] / 4, strides[4] / 4, strides[5] / 4, strides[7] / 4,
        };
        ((size_t)data == 16 ? multiply_16 : multiply_8)(&p);
    }
#endif
}
