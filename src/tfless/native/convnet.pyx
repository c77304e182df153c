"""Runs the layers of a network. convnet.h says what a layer does.

A layer's tensors are places in numbered buffers, and each is checked against its buffer's size.
"""

cimport cython
cimport numpy as cnp
from cpython.mem cimport PyMem_Calloc, PyMem_Free

from tfless.native.threads.pool cimport Task, run_tasks

cnp.import_array()


cdef extern from "convnet.h" nogil:
    enum:
        PRODUCT, WINOGRAD, DEPTHWISE, MAX_POOL, MEAN_POOL, GLOBAL_MEAN, MAP, SOFTMAX, NORM, ATTENTION, COPY
        STRAIGHT, SIGMOID, SWISH, TANH, GELU, GELU_BY_TANH
        TILE, TABLE_ROW, SKEW

    ctypedef int atomic_int

    ctypedef struct Axis:
        Py_ssize_t inputs, outputs, size, stride, dilation, before

    ctypedef struct Strides:
        size_t sample, head, pixel

    ctypedef struct Layer:
        int kind, curve, hides
        size_t batch, depth, channels, y_stride
        Strides factor_strides, addend_strides
        Axis rows, columns
        float low, high, epsilon, scale, hidden
        const float *x
        const float *weights
        const float *bias
        const float *slope
        const float *factor
        const float *addend
        const float *blank
        const float *keys
        const float *values
        float *y
        float *scratch
        size_t units, block, blocks, groups, scratch_size
        atomic_int *met_non_finite

    int widest_lanes()
    Task task_for(int lanes)


WIDEST_LANES = widest_lanes()
_KINDS = {
    "product": PRODUCT, "winograd": WINOGRAD, "depthwise": DEPTHWISE, "max_pool": MAX_POOL,
    "mean_pool": MEAN_POOL, "global_mean": GLOBAL_MEAN, "map": MAP, "softmax": SOFTMAX, "norm": NORM,
    "attention": ATTENTION, "copy": COPY,
}
_CURVES = {
    None: STRAIGHT, "Sigmoid": SIGMOID, "Swish": SWISH, "Tanh": TANH, "Gelu": GELU, "GeluByTanh": GELU_BY_TANH
}
_OPERANDS = ("x", "weights", "bias", "slope", "factor", "addend", "blank", "y", "keys", "values")

cdef enum:
    OPERANDS = 10
    LARGEST_SIZE = 1 << 30  # Of anything along an axis, so that a product of two cannot overflow.
    CACHED_WEIGHTS = 1 << 16
    WORK_FOR_A_THREAD = 1 << 17  # In multiplications, as are the other amounts of work.
    WORK_FOR_A_TASK = 1 << 21
    SQUARES = 30  # With more, Winograd's planes would leave the cache.
    LONGEST_BLOCK = 1020


cdef struct Step:
    Layer layer
    int threads
    Py_ssize_t buffers[OPERANDS]
    Py_ssize_t offsets[OPERANDS]


def panel_width(lanes):
    return lanes * lanes // 4


cdef _parts(total, part):
    return -(-total // part)


cdef _round_up(size, multiple):
    return _parts(size, multiple) * multiple


cdef Axis _axis(numbers) except *:
    inputs, outputs, size, stride, dilation, before = numbers
    if min(numbers[:5]) < 1 or before < 0 or max(*numbers, size * dilation, outputs * stride) > LARGEST_SIZE:
        raise ValueError("a window does not fit its picture")
    return Axis(inputs, outputs, size, stride, dilation, before)


cdef Strides _strides(numbers) except *:
    sample, head, pixel = numbers
    return Strides(sample, head, pixel)


cdef _last_row(Strides strides, samples, heads, pixels):
    return (samples - 1) * strides.sample + (heads - 1) * strides.head + (pixels - 1) * strides.pixel


cdef dict _extents(const Layer *layer, lanes):
    """The floats that a layer reaches, for each operand that it must have or may have."""
    cdef object batch = layer.batch, depth = layer.depth, channels = layer.channels
    cdef object taps = layer.rows.size * layer.columns.size
    cdef object inputs = layer.rows.inputs * layer.columns.inputs
    cdef object outputs = layer.rows.outputs * layer.columns.outputs
    padded, is_mixing = _round_up(channels, lanes), layer.kind in (PRODUCT, WINOGRAD)
    if (
        min(batch, depth, channels) < 1 or layer.y_stride < layer.channels
        or (not is_mixing and layer.kind not in (ATTENTION, COPY) and depth != channels)
        or (layer.kind in (MAP, SOFTMAX, NORM, COPY) and inputs != outputs)
        or (layer.kind == ATTENTION and layer.rows.inputs != layer.rows.outputs)
        or (layer.kind == GLOBAL_MEAN and outputs != 1)
    ):
        raise ValueError("a layer's sizes do not agree")
    written = (batch * outputs - 1) * layer.y_stride + channels
    if layer.kind == COPY:
        return {"x": (batch * inputs - 1) * depth + channels, "y": written}
    if layer.kind == ATTENTION:
        heads, queries, keys = layer.rows.inputs, layer.columns.outputs, layer.columns.inputs
        return {
            "x": batch * outputs * depth, "keys": batch * inputs * depth, "values": batch * inputs * channels,
            "addend": _last_row(layer.addend_strides, batch, heads, queries) + keys,
            "factor": _last_row(layer.factor_strides, batch, heads, queries) + keys,
            "y": written, "blank": panel_width(lanes),
        }
    weights = {PRODUCT: taps * depth, WINOGRAD: 16 * depth, DEPTHWISE: taps}.get(layer.kind, 0) * padded
    return {
        "x": batch * inputs * depth, "y": written,
        "weights": weights, "bias": padded, "slope": padded, "addend": batch * outputs * channels,
        "factor": _last_row(layer.factor_strides, batch, 1, outputs) + channels,
        "blank": depth * layer.columns.size + panel_width(lanes),
    }


cdef int _divide_attention(Step *step, int most_threads, lanes) except -1:
    """Each task lays out its head's keys and values anew, so a head is split only if there are few."""
    cdef Layer *layer = &step.layer
    cdef object batch = layer.batch, depth = layer.depth, channels = layer.channels
    cdef object keys = layer.columns.inputs, queries = layer.columns.outputs
    groups = batch * layer.rows.inputs
    work = groups * (queries + TILE) * keys * (depth + channels)
    threads = max(min(most_threads, work // WORK_FOR_A_THREAD), 1)
    blocks = min(_parts(2 * threads, groups), _parts(queries, 4 * TILE)) if threads > 1 else 1
    step.threads, layer.units, layer.groups = threads, queries, groups
    layer.block = _parts(queries, blocks)
    layer.blocks = _parts(queries, layer.block)
    panels = depth * _round_up(keys, lanes) + keys * _round_up(channels, lanes)
    layer.scratch_size = _round_up(panels + TILE * (_round_up(keys, lanes) + SKEW), SKEW)
    return 0


cdef int _divide(Step *step, weights, int most_threads, lanes) except -1:
    """Weights that outgrow the cache are shared out among the threads, and otherwise the pixels are."""
    cdef Layer *layer = &step.layer
    cdef object batch = layer.batch, depth = layer.depth, taps = layer.rows.size * layer.columns.size
    panel = panel_width(lanes)
    units, panels = batch * layer.rows.outputs * layer.columns.outputs, _parts(layer.channels, panel)
    if layer.kind == WINOGRAD:
        units = batch * _parts(layer.rows.outputs, 2) * _parts(layer.columns.outputs, 2)
    # The other kinds wait for memory, at about a quarter of the pace.
    is_mixing = layer.kind in (PRODUCT, WINOGRAD)
    work = units * (weights if is_mixing else 4 * taps * _round_up(layer.channels, lanes))
    threads = max(min(most_threads, work // WORK_FOR_A_THREAD), 1)
    if layer.kind == WINOGRAD:
        groups = min(_parts(threads, _parts(units, SQUARES)), panels)
        blocks = _round_up(_parts(units, SQUARES), max(threads // groups, 1))
    elif layer.kind == PRODUCT and (weights > CACHED_WEIGHTS or units < 2 * TILE * threads):
        groups = panels
        blocks = max(_parts(units, LONGEST_BLOCK), _parts(4 * threads, panels) if threads > 1 else 1)
        blocks = min(blocks, max(units // (4 * TILE), _parts(threads, panels)))
    else:
        groups = min(threads, panels) if layer.kind == GLOBAL_MEAN else 1
        tasks = max(work // WORK_FOR_A_TASK, _parts(units, LONGEST_BLOCK), 4 * threads if threads > 1 else 1)
        blocks = _round_up(min(tasks, _parts(units, 4 * TILE)), threads)
    block = _parts(units, blocks)
    if layer.kind not in (WINOGRAD, GLOBAL_MEAN) and block > 10 * TILE:
        block = _round_up(block, TILE)
    step.threads, layer.units, layer.groups = threads, units, groups
    layer.block, layer.blocks = block, _parts(units, block)
    if layer.kind == WINOGRAD:
        layer.scratch_size = 16 * (_round_up(block * depth, SKEW) + SKEW) + block * (16 * panel + SKEW)
    elif layer.kind not in (MAP, SOFTMAX, GLOBAL_MEAN, NORM, COPY):
        layer.scratch_size = 2 * TABLE_ROW * taps
    return 0


@cython.final
cdef class Network:
    """`layers` are dicts with the fields of a Layer. An operand is a buffer's number and an offset."""

    cdef Step *steps
    cdef Py_ssize_t count
    cdef Task task
    cdef list sizes, written
    cdef readonly Py_ssize_t scratch_size

    def __cinit__(self, list layers not None, sizes, int threads, int lanes=WIDEST_LANES):
        self.task = task_for(lanes)
        if self.task == NULL or lanes > WIDEST_LANES:
            raise ValueError(f"there are no layers for vectors of {lanes} floats on this processor")
        self.steps, self.count = <Step *>PyMem_Calloc(len(layers), sizeof(Step)), len(layers)
        if self.steps == NULL:
            raise MemoryError
        self.sizes, self.written = list(sizes), [False] * len(sizes)
        for number in range(self.count):
            self._read_layer(self.steps + <Py_ssize_t>number, layers[number], threads, lanes)

    def __dealloc__(self):
        PyMem_Free(self.steps)

    cdef int _read_layer(self, Step *step, dict given, int threads, lanes) except -1:
        cdef Layer *layer = &step.layer
        layer.kind, layer.curve = _KINDS[given["kind"]], _CURVES[given["curve"]]
        layer.batch, layer.depth, layer.channels = given["batch"], given["depth"], given["channels"]
        layer.rows, layer.columns = _axis(given["rows"]), _axis(given["columns"])
        layer.y_stride, layer.low, layer.high = given["y_stride"], given["low"], given["high"]
        layer.factor_strides = _strides(given.get("factor_strides", (0, 0, 0)))
        layer.addend_strides = _strides(given.get("addend_strides", (0, 0, 0)))
        layer.epsilon, layer.scale = given.get("epsilon", 0), given.get("scale", 1)
        layer.hides, layer.hidden = "hidden" in given, given.get("hidden", 0)
        optional = ("slope", "addend") if layer.kind == NORM else ("slope", "addend", "factor")
        extents = _extents(layer, lanes)
        for place, name in enumerate(_OPERANDS):
            step.buffers[place] = -1
            if extents.get(name) and (name in given or name not in optional):
                buffer, offset = given[name]
                if buffer < 0 or offset < 0 or offset + extents[name] > self.sizes[buffer]:
                    raise ValueError(f"a layer's {name} reaches outside its buffer")
                step.buffers[place], step.offsets[place] = buffer, offset
        self.written[given["y"][0]] = True
        if layer.kind == ATTENTION:
            _divide_attention(step, threads, lanes)
        else:
            _divide(step, extents.get("weights"), threads, lanes)
        self.scratch_size = max(self.scratch_size, <Py_ssize_t>(step.threads * layer.scratch_size))
        return 0

    def run(self, list buffers not None, scratch):
        """Gives False if a max pool, a Winograd layer or attention met a number that is not finite."""
        cdef Py_ssize_t number, place
        cdef atomic_int met_non_finite = 0
        cdef float *spare = _floats(scratch, self.scratch_size, True)
        cdef float **starts = <float **>PyMem_Calloc(len(self.sizes), sizeof(float *))
        cdef float *found[OPERANDS]
        cdef Step *step
        cdef Layer layer
        if starts == NULL:
            raise MemoryError
        try:
            for number in range(len(self.sizes)):
                starts[number] = _floats(buffers[number], self.sizes[number], self.written[number])
            with nogil:
                for number in range(self.count):
                    step = self.steps + number
                    for place in range(OPERANDS):
                        found[place] = NULL
                        if step.buffers[place] >= 0:
                            found[place] = starts[step.buffers[place]] + step.offsets[place]
                    layer = step.layer
                    layer.x, layer.weights, layer.bias, layer.slope = found[0], found[1], found[2], found[3]
                    layer.factor, layer.addend, layer.blank, layer.y = found[4], found[5], found[6], found[7]
                    layer.keys, layer.values = found[8], found[9]
                    layer.scratch, layer.met_non_finite = spare, &met_non_finite
                    run_tasks(step.threads, 1, layer.blocks * layer.groups, self.task, &layer)
        finally:
            PyMem_Free(starts)
        return not met_non_finite


cdef float *_floats(cnp.ndarray array, Py_ssize_t size, bint is_written) except? NULL:
    if not (
        array is not None and cnp.PyArray_TYPE(array) == cnp.NPY_FLOAT32 and cnp.PyArray_SIZE(array) >= size
        and (cnp.PyArray_ISCARRAY(array) if is_written else cnp.PyArray_ISCARRAY_RO(array))
    ):
        raise ValueError("a buffer is not a large enough block of floats")
    return <float *>cnp.PyArray_DATA(array)
