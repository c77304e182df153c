#include "reader.h"

#include <string.h>

void require(Reader *reader, int holds, const char *fault) {
    if (holds) return;
    *reader->fault = fault;
    longjmp(reader->escape, 1);
}

Index times(Reader *reader, Index a, Index b) {
    Index product;
    int overflows = __builtin_mul_overflow(a, b, &product);
    require(reader, !overflows && product >= -LARGEST_SIZE && product <= LARGEST_SIZE, "a size is too large");
    return product;
}

Index read_between(Reader *reader, Index low, Index high) {
    require(reader, reader->words < reader->end, "the program ends within a step");
    Index word = *reader->words++;
    require(reader, low <= word && word <= high, "a number is out of range");
    return word;
}

Index read_size(Reader *reader) { return read_between(reader, 1, LARGEST_SIZE); }
Index read_stride(Reader *reader) { return read_between(reader, -LARGEST_SIZE, LARGEST_SIZE); }

float read_float(Reader *reader) {
    uint32_t bits = read_between(reader, 0, UINT32_MAX);
    float number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

void extend(Reader *reader, Reach *reach, Index size, Index stride) {
    Index distance = times(reader, size - 1, stride);
    if (distance < 0) reach->low += distance;
    else reach->high += distance;
}

Index read_axes(Reader *reader, Axes *axes, Reach *reach) {
    axes->count = read_between(reader, 1, MOST_AXES);
    axes->sizes = allocate(reader, 2 * axes->count * sizeof(Index));
    axes->strides = axes->sizes + axes->count;
    Index positions = 1;
    for (int axis = 0; axis < axes->count; axis++) {
        axes->sizes[axis] = read_between(reader, 0, LARGEST_SIZE);
        axes->strides[axis] = read_stride(reader);
        positions = times(reader, positions, axes->sizes[axis]);
        extend(reader, reach, axes->sizes[axis], axes->strides[axis]);
    }
    return positions;
}

/* A reach that ends before it starts touches nothing. */
Place read_place(Reader *reader, Type type, Reach reach, Use use) {
    const Index buffer = read_between(reader, OUTGOING, reader->buffer_count - 1);
    const Index offset = read_stride(reader), per_trip = read_stride(reader), item = item_size(type);
    if (buffer == ABSENT) {
        require(reader, use & OPTIONAL, "a tensor is missing");
    } else if (buffer < 0) {
        const int is_all_incoming = reader->incoming_floats && reach.high + 1 == reader->incoming_floats;
        const int is_there = buffer == INCOMING ? use & MAY_BE_INCOMING && is_all_incoming
                                                : use & MAY_BE_OUTGOING && reader->has_outgoing;
        require(
            reader, is_there && type == FLOAT32 && !offset && !per_trip, "a tensor does not fit its link"
        );
    } else if (reach.low <= reach.high) {
        extend(reader, &reach, reader->trips, per_trip);
        int fits =
            offset + reach.low >= 0 && (offset + reach.high + 1) * item <= reader->buffers[buffer].bytes;
        require(reader, fits, "a tensor reaches outside its buffer");
        require(
            reader, !(use & WRITTEN) || reader->buffers[buffer].is_writable, "a read-only buffer is written"
        );
    }
    return (Place){buffer, offset * item, per_trip * item};
}

Place read_tensor(Reader *reader, Type type, Index count, Use use) {
    return read_place(reader, type, (Reach){0, count - 1}, use);
}

void choose_threads(Reader *reader, Step *step, Index work) {
    step->work = work;
    step->threads = greatest(least(reader->threads, work / WORK_FOR_A_THREAD), 1);
}

Index divide_items(Reader *reader, Step *step, Index items, Index work) {
    choose_threads(reader, step, work);
    Index tasks =
        step->threads == 1 ? 1 : round_up(greatest(work / WORK_FOR_A_TASK, 2 * step->threads), step->threads);
    Index block = divide_up(items, tasks);
    step->tasks = divide_up(items, block);
    return block;
}
