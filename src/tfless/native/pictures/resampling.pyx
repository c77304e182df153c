# cython: boundscheck=False, wraparound=False, cdivision=True
"""Resizing batches of pictures, [batch, height, width, channels], into float32."""

cimport numpy as cnp
from libc.math cimport roundf
from libc.stdint cimport int32_t, uint8_t

cnp.import_array()

ctypedef fused sample:
    uint8_t
    float

cdef enum:
    PLAIN = cnp.NPY_ARRAY_IN_ARRAY | cnp.NPY_ARRAY_FORCECAST


cdef class Axis:
    """For each output along an axis of `length`, the inputs that it reads and their weights."""

    cdef cnp.ndarray index_array, weight_array
    cdef Py_ssize_t* indices
    cdef float* weights
    cdef readonly Py_ssize_t length, outputs, taps

    def __cinit__(self, indices, weights, Py_ssize_t length):
        """`indices` and `weights` are [taps, outputs]."""
        self.index_array = cnp.PyArray_FROMANY(indices.T.copy(), cnp.NPY_INTP, 2, 2, PLAIN)
        self.weight_array = cnp.PyArray_FROMANY(weights.T.copy(), cnp.NPY_FLOAT32, 2, 2, PLAIN)
        self.indices = <Py_ssize_t*>cnp.PyArray_DATA(self.index_array)
        self.weights = <float*>cnp.PyArray_DATA(self.weight_array)
        self.length, self.outputs, self.taps = length, self.index_array.shape[0], self.index_array.shape[1]
        if not cnp.PyArray_SAMESHAPE(self.index_array, self.weight_array):
            raise ValueError("each tap needs an index and a weight")
        cdef Py_ssize_t i
        for i in range(self.outputs * self.taps):
            if not 0 <= self.indices[i] < length:
                raise ValueError("a tap lies outside the picture")


cdef cnp.ndarray readable(cnp.ndarray images):
    """The pictures as contiguous uint8 or float32."""
    cdef int kind = cnp.NPY_UINT8 if cnp.PyArray_TYPE(images) == cnp.NPY_UINT8 else cnp.NPY_FLOAT32
    return cnp.PyArray_FROMANY(images, kind, 4, 4, PLAIN)


cdef cnp.ndarray blank(Py_ssize_t batch, Py_ssize_t height, Py_ssize_t width, Py_ssize_t channels):
    cdef cnp.npy_intp[4] shape = [batch, height, width, channels]
    return cnp.PyArray_EMPTY(4, shape, cnp.NPY_FLOAT32, 0)


cdef inline void blend_pixels(const sample* line, float* out, Axis columns,
                              Py_ssize_t channels) noexcept nogil:
    cdef Py_ssize_t x, c
    cdef const sample* left
    cdef const sample* right
    cdef float fraction
    for x in range(columns.outputs):
        left, right = line + columns.indices[2 * x] * channels, line + columns.indices[2 * x + 1] * channels
        fraction = columns.weights[2 * x + 1]
        for c in range(channels):
            out[x * channels + c] = left[c] + (<float>right[c] - <float>left[c]) * fraction


cdef void blend_across(const sample* line, float* out, Axis columns, Py_ssize_t channels) noexcept nogil:
    """With the usual numbers of channels as constants, the C compiler unrolls the innermost loop."""
    if channels == 3:
        blend_pixels(line, out, columns, 3)
    elif channels == 1:
        blend_pixels(line, out, columns, 1)
    else:
        blend_pixels(line, out, columns, channels)


cdef void blend(const sample* picture, float* out, float* lines, Axis rows, Axis columns,
                Py_ssize_t channels) noexcept nogil:
    """`lines` has room for two rows of the result. A row that was blended for the last output is reused."""
    cdef Py_ssize_t size = columns.outputs * channels, pitch = columns.length * channels, y, i
    cdef Py_ssize_t upper_row = -1, lower_row = -1
    cdef float* upper = lines
    cdef float* lower = lines + size
    cdef float fraction
    for y in range(rows.outputs):
        if upper_row != rows.indices[2 * y] == lower_row:
            upper, lower, upper_row, lower_row = lower, upper, lower_row, upper_row
        if upper_row != rows.indices[2 * y]:
            upper_row = rows.indices[2 * y]
            blend_across(picture + upper_row * pitch, upper, columns, channels)
        if lower_row != rows.indices[2 * y + 1]:
            lower_row = rows.indices[2 * y + 1]
            blend_across(picture + lower_row * pitch, lower, columns, channels)
        fraction = rows.weights[2 * y + 1]
        for i in range(size):
            out[y * size + i] = upper[i] + (lower[i] - upper[i]) * fraction


cdef void weigh(const sample* picture, float* out, float* line, Axis rows, Axis columns,
                Py_ssize_t channels) noexcept nogil:
    """`line` has room for one row of the picture."""
    cdef Py_ssize_t pitch = columns.length * channels, y, x, c, tap, i
    cdef const sample* source
    cdef float weight, total
    for y in range(rows.outputs):
        for i in range(pitch):
            line[i] = 0
        for tap in range(y * rows.taps, (y + 1) * rows.taps):
            source, weight = picture + rows.indices[tap] * pitch, rows.weights[tap]
            for i in range(pitch):
                line[i] += source[i] * weight
        for x in range(columns.outputs):
            for c in range(channels):
                total = 0
                for tap in range(x * columns.taps, (x + 1) * columns.taps):
                    total += line[columns.indices[tap] * channels + c] * columns.weights[tap]
                out[c] = total
            out += channels


cdef void each_picture(const sample* pictures, cnp.ndarray result, float* scratch, Axis rows, Axis columns,
                       bint as_bilinear) noexcept:
    cdef Py_ssize_t batch = result.shape[0], channels = result.shape[3], _
    cdef float* out = <float*>cnp.PyArray_DATA(result)
    with nogil:
        for _ in range(batch):
            if as_bilinear:
                blend(pictures, out, scratch, rows, columns, channels)
            else:
                weigh(pictures, out, scratch, rows, columns, channels)
            pictures += rows.length * columns.length * channels
            out += rows.outputs * columns.outputs * channels


def resample(cnp.ndarray images not None, Axis rows not None, Axis columns not None,
             bint as_bilinear=False):
    """Weighted sums. `as_bilinear` computes `a + (b - a) * weight_of_b`, which rounds as TensorFlow does."""
    if as_bilinear and not rows.taps == columns.taps == 2:
        raise ValueError("bilinear interpolation has two taps")
    images = readable(images)
    if images.shape[1] != rows.length or images.shape[2] != columns.length:
        raise ValueError("the taps are for pictures of another size")
    cdef cnp.ndarray result = blank(images.shape[0], rows.outputs, columns.outputs, images.shape[3])
    if not cnp.PyArray_SIZE(result):
        return result
    cdef cnp.npy_intp room = images.shape[3] * (2 * columns.outputs if as_bilinear else columns.length)
    cdef cnp.ndarray lines = cnp.PyArray_EMPTY(1, &room, cnp.NPY_FLOAT32, 0)
    cdef float* scratch = <float*>cnp.PyArray_DATA(lines)
    if cnp.PyArray_TYPE(images) == cnp.NPY_UINT8:
        each_picture(<const uint8_t*>cnp.PyArray_DATA(images), result, scratch, rows, columns, as_bilinear)
    else:
        each_picture(<const float*>cnp.PyArray_DATA(images), result, scratch, rows, columns, as_bilinear)
    return result


cdef inline float crop_source(float start, float end, Py_ssize_t length, Py_ssize_t outputs,
                              Py_ssize_t output) noexcept nogil:
    if outputs == 1:
        return 0.5 * (start + end) * (length - 1)
    return start * <float>(length - 1) + <float>output * ((end - start) * <float>(length - 1) / (outputs - 1))


cdef void crop(const sample* picture, const cnp.npy_intp* shape, const float* box, float* out,
               Py_ssize_t rows, Py_ssize_t columns, bint nearest, float outside) noexcept nogil:
    cdef Py_ssize_t height = shape[1], width = shape[2], channels = shape[3], row, column, c, left, right
    cdef const sample* above
    cdef const sample* below
    cdef float y, x, down, across, upper, lower
    for row in range(rows):
        y = crop_source(box[0], box[2], height, rows, row)
        for column in range(columns):
            x = crop_source(box[1], box[3], width, columns, column)
            if not (0 <= y <= <double>(height - 1) and 0 <= x <= <double>(width - 1)):
                for c in range(channels):
                    out[c] = outside
            elif nearest:
                above = picture + (<Py_ssize_t>roundf(y) * width + <Py_ssize_t>roundf(x)) * channels
                for c in range(channels):
                    out[c] = above[c]
            else:
                down, across = y - <Py_ssize_t>y, x - <Py_ssize_t>x
                above, left = picture + <Py_ssize_t>y * width * channels, <Py_ssize_t>x * channels
                below, right = above + (down > 0) * width * channels, left + (across > 0) * channels
                for c in range(channels):
                    upper = above[left + c] + (<float>above[right + c] - <float>above[left + c]) * across
                    lower = below[left + c] + (<float>below[right + c] - <float>below[left + c]) * across
                    out[c] = upper + (lower - upper) * down
            out += channels


def crop_and_resize(cnp.ndarray images not None, given_boxes, given_owners, Py_ssize_t rows,
                    Py_ssize_t columns, bint nearest, float outside):
    """Each box, [top, left, bottom, right] in fractions of its owner's size, as `rows` by `columns`."""
    images = readable(images)
    cdef cnp.ndarray boxes = cnp.PyArray_FROMANY(given_boxes, cnp.NPY_FLOAT32, 2, 2, PLAIN)
    cdef cnp.ndarray owners = cnp.PyArray_FROMANY(given_owners, cnp.NPY_INT32, 1, 1, PLAIN)
    if boxes.shape[0] != owners.shape[0] or boxes.shape[1] != 4:
        raise ValueError("each index needs a box of 4 coordinates")
    cdef cnp.ndarray result = blank(boxes.shape[0], rows, columns, images.shape[3])
    cdef const cnp.npy_intp* shape = images.shape
    cdef bint is_bytes = cnp.PyArray_TYPE(images) == cnp.NPY_UINT8
    cdef Py_ssize_t count = boxes.shape[0], i, owner
    cdef void* picture
    cdef float* box
    cdef float* out
    with nogil:
        for i in range(count):
            owner = (<int32_t*>cnp.PyArray_DATA(owners))[i]
            if not 0 <= owner < shape[0]:
                raise ValueError("a box belongs to no picture")
            picture, box = cnp.PyArray_GETPTR1(images, owner), <float*>cnp.PyArray_GETPTR1(boxes, i)
            out = <float*>cnp.PyArray_GETPTR1(result, i)
            if is_bytes:
                crop(<const uint8_t*>picture, shape, box, out, rows, columns, nearest, outside)
            else:
                crop(<const float*>picture, shape, box, out, rows, columns, nearest, outside)
    return result
