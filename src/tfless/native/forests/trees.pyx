# cython: boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False
"""Walks rows through decision trees. `kernels/forests/splits.py` explains nodes and keys."""

import numpy as np

cimport cython
from libc.math cimport INFINITY, isnan
from libc.stdint cimport INT32_MAX, INT32_MIN, int32_t, int64_t, uint8_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy

from tfless.native.threads.pool cimport run_tasks

cdef extern from "walks.h" nogil:
    enum: WALKS, SWEPT_VECTORS

    ctypedef struct Node:
        int32_t key, threshold, first_bit, child

    ctypedef struct Step:
        int32_t key, mask, threshold, source, target

    ctypedef struct Block:
        const Node* nodes
        const uint8_t* bits
        const int32_t* keys
        size_t stride

    ctypedef int (*Passes)(const void* context, int32_t test, size_t row) noexcept nogil

    void descend(Block, size_t row, size_t row_step, int32_t* at, int32_t levels, Passes, const void* context)
    void sweep(int lanes, Block, const Step*, size_t count, int32_t first_leaf, int32_t* leaves, size_t rows)
    int widest_lanes()

cdef enum:
    BLOCK_ROWS = 128  # rows that pass through a tree while it is in the cache
    LEAST_SHARED_WALKS = 8192
    STEPS_PER_LEVEL = 4  # a sweep takes one vector through this many in the time that a row descends a level
    MOST_SWEPT_LEVELS = 8  # of a taller tree, most rows descend only a part
    LINE_KEYS = 16  # in a line of the cache
    ONE_HOT_BITS = 31  # in a key, whose sign stays clear
    MOST_ONE_HOT_KEYS = 8  # for one feature

cpdef enum Kind:
    OBLIQUE
    CATEGORY_IN_LIST
    CATEGORY_IN_BITMAP
    SET_MEETS_LIST
    SET_MEETS_BITMAP

cdef struct Test:
    int32_t kind
    int32_t column
    int32_t start
    int32_t end
    int32_t if_missing
    float threshold

cdef struct Term:
    int32_t column
    float weight
    float replacement

NODE = np.dtype([(name, "i4") for name in ("key", "threshold", "first_bit", "child")])
TEST = np.dtype(
    [(name, "i4") for name in ("kind", "column", "start", "end", "if_missing")] + [("threshold", "f4")]
)
STEP = np.dtype([(name, "i4") for name in ("key", "mask", "threshold", "source", "target")])
TERM = np.dtype([("column", "i4"), ("weight", "f4"), ("replacement", "f4")])

cdef struct Batch:
    void* trees
    Py_ssize_t rows
    const float* numbers
    const int32_t* categories
    const int32_t* items
    const int64_t* item_splits
    int32_t* keys  # room for a block of rows in each thread
    Py_ssize_t stride, block_keys
    float* sums  # NULL if the leaves are wanted
    int32_t* leaves

cdef struct Rows:
    const Batch* batch
    Py_ssize_t first, count


cdef inline int32_t ordered(float x) noexcept nogil:
    """An integer that sorts as the float does."""
    cdef int32_t bits
    memcpy(&bits, &x, sizeof(float))
    return -(bits & INT32_MAX) if bits < 0 else bits


def number_keys(const float[::1] numbers not None):
    """The keys of numbers that are not NaN."""
    keys = np.empty(numbers.shape[0], np.int32)
    cdef int32_t[::1] view = keys
    cdef Py_ssize_t i
    for i in range(numbers.shape[0]):
        view[i] = ordered(numbers[i])
    return keys


def lay_out(const uint8_t[::1] is_split not None):
    """Places nodes that come in pre-order so that siblings are adjacent.

    Gives each node's place, the place of its first child or else its own, and the places of the roots.
    """
    cdef Py_ssize_t count = is_split.shape[0], i, pending = 0, trees = 0
    if count > INT32_MAX // 4:
        raise ValueError("there are too many nodes")
    places, children, roots = np.empty((3, count), np.int32)
    cdef int32_t[::1] places_view = places, children_view = children, roots_view = roots
    cdef int32_t[::1] stack = np.empty(count + 1, np.int32)
    cdef int32_t unused = 0
    for i in range(count):
        if pending:
            pending -= 1
            places_view[i] = stack[pending]
        else:
            places_view[i] = roots_view[trees] = unused
            trees += 1
            unused += 1
        children_view[i] = places_view[i]
        if is_split[i]:
            children_view[i] = unused
            stack[pending] = unused + 1
            stack[pending + 1] = unused
            pending += 2
            unused += 2
    if pending:
        raise ValueError("the last tree is cut short")
    return places, children, roots[:trees].copy()


@cython.final
cdef class Trees:
    """Owns its arrays, which it checks once, and never changes."""

    cdef const Node[::1] nodes
    cdef const int32_t[::1] roots
    cdef const uint8_t[::1] bits
    cdef const Test[::1] tests
    cdef const Term[::1] terms
    cdef const int32_t[::1] lists
    cdef const uint8_t[::1] bitmaps
    cdef const float[:, ::1] leaf_values
    cdef const int32_t[::1] leaf_columns
    cdef const float[::1] initial
    cdef const int64_t[::1] category_counts
    cdef const int64_t[::1] item_counts
    cdef Py_ssize_t number_count, first_category_key, key_count
    cdef int32_t[::1] heights, first_leaves  # of each tree
    cdef int lanes
    cdef Step[::1] steps
    cdef int64_t[::1] step_splits  # a tree that is too large to sweep has no steps
    cdef int64_t[::1] one_hot_splits  # of the keys that have a bit for each value of a category

    def __cinit__(
        self, *, nodes, roots, bits, tests, terms, lists, bitmaps, leaf_values, leaf_columns, initial,
        number_count, category_counts, item_counts, int most_lanes=16,
    ):
        if most_lanes not in (4, 8, 16):
            raise ValueError("a vector has 4, 8 or 16 lanes")
        self.lanes = min(most_lanes, widest_lanes())
        self.nodes, self.roots, self.bits, self.tests = nodes, roots, bits, tests
        self.terms, self.lists, self.bitmaps = terms, lists, bitmaps
        self.leaf_values, self.leaf_columns, self.initial = leaf_values, leaf_columns, initial
        self.number_count, self.category_counts, self.item_counts = number_count, category_counts, item_counts
        self.first_category_key = 1 + 2 * self.number_count
        self.key_count = self.first_category_key + len(category_counts)
        if not (self.number_count >= 0 and self.has_sound_nodes() and self.has_sound_tables()):
            raise ValueError("a node refers to something that does not exist")
        one_hot_counts = np.maximum(category_counts, 0) // ONE_HOT_BITS + 1
        one_hot_counts[one_hot_counts > MOST_ONE_HOT_KEYS] = 0
        self.one_hot_splits = np.cumsum([self.key_count, *one_hot_counts])
        self.plan_sweeps()

    cdef bint has_sound_nodes(self) noexcept:
        cdef Py_ssize_t count = self.nodes.shape[0], i
        cdef Node node
        for i in range(self.roots.shape[0]):
            if not 0 <= self.roots[i] < count:
                return False
        for i in range(count):
            node = self.nodes[i]
            if node.child == i:
                if node.key or node.first_bit or not 0 <= node.threshold < self.leaf_values.shape[0]:
                    return False
            elif not (i < node.child < count - 1 and -self.tests.shape[0] <= node.key < self.key_count):
                return False
            elif node.first_bit and not self.has_bits_for(node):
                return False
        return self.bits.shape[0] > 0 and self.bits[0] == 0

    cdef bint has_bits_for(self, Node node) noexcept:
        cdef Py_ssize_t column = node.key - self.first_category_key
        if column < 0 or node.first_bit < 0:
            return False
        return 0 < self.category_counts[column] < 8 * self.bits.shape[0] - node.first_bit

    cdef bint has_sound_tables(self) noexcept:
        cdef Py_ssize_t i, columns, length
        cdef Test test
        if self.leaf_columns.shape[0] != self.leaf_values.shape[0]:
            return False
        for i in range(self.leaf_columns.shape[0]):
            if not 0 <= self.leaf_columns[i] <= self.initial.shape[0] - self.leaf_values.shape[1]:
                return False
        for i in range(self.terms.shape[0]):
            if not 0 <= self.terms[i].column < self.number_count:
                return False
        for i in range(self.tests.shape[0]):
            test = self.tests[i]
            if test.kind == OBLIQUE:
                columns, length = 1, self.terms.shape[0]
            else:
                columns = self.item_counts.shape[0] if is_on_set(test.kind) else self.category_counts.shape[0]
                length = self.bitmaps.shape[0] if has_bitmap(test.kind) else self.lists.shape[0]
            if not (0 <= test.column < columns and 0 <= test.start <= test.end <= length):
                return False
        return True

    cdef int plan_sweeps(self) except -1:
        """Finds each tree's height and first leaf, and writes the steps of those that are small enough."""
        cdef Py_ssize_t count = self.nodes.shape[0], i, tree, written = 0
        heights, first_leaves, costs = np.zeros(count, np.int32), np.zeros(count, np.int32), np.zeros(count)
        cdef int32_t[::1] height = heights, first_leaf = first_leaves
        cdef double[::1] cost = costs
        cdef Node node
        for i in reversed(range(count)):
            node = self.nodes[i]
            if node.child == i:
                first_leaf[i] = node.threshold
            else:
                first_leaf[i] = first_leaf[node.child]
                height[i] = 1 + max(height[node.child], height[node.child + 1])
                cost[i] = self.step_count(node) + cost[node.child] + cost[node.child + 1]
        roots = np.asarray(self.roots)
        self.heights, self.first_leaves = heights[roots], first_leaves[roots]
        most_steps = np.minimum(heights[roots], MOST_SWEPT_LEVELS) * (self.lanes * STEPS_PER_LEVEL)
        is_swept = costs[roots] <= most_steps
        self.steps = np.empty(int(costs[roots[is_swept]].sum()), STEP)
        self.step_splits = np.zeros(len(roots) + 1, np.int64)
        for tree in range(self.roots.shape[0]):
            if is_swept[tree]:
                written = self.write_steps(self.roots[tree], &first_leaf[0], written)
            self.step_splits[tree + 1] = written
        return 0

    cdef double step_count(self, Node node) noexcept:
        """How many steps a node takes in a sweep; infinity if it cannot be swept."""
        if node.key < 0:
            return INFINITY
        if not node.first_bit:
            return 1
        cdef Py_ssize_t column = node.key - self.first_category_key
        cdef int64_t keys = self.one_hot_splits[column + 1] - self.one_hot_splits[column]
        return keys if keys else INFINITY

    cdef Py_ssize_t write_steps(self, int32_t index, const int32_t* first_leaf, Py_ssize_t written) noexcept:
        """Writes the steps of a node and of all below it. Gives how many steps there are by then."""
        cdef Node node = self.nodes[index]
        if node.child == index:
            return written
        cdef Step step = Step(node.key, -1, node.threshold, first_leaf[index], first_leaf[node.child + 1])
        cdef Py_ssize_t column = node.key - self.first_category_key, value, bit
        if node.first_bit:
            for value in range(self.category_counts[column] + 1):
                if value % ONE_HOT_BITS == 0:
                    step.key = self.one_hot_splits[column] + value // ONE_HOT_BITS
                    step.mask = step.threshold = 0
                    self.steps[written] = step
                    written += 1
                bit = node.first_bit + value
                self.steps[written - 1].mask |= (self.bits[bit // 8] >> bit % 8 & 1) << value % ONE_HOT_BITS
        else:
            self.steps[written] = step
            written += 1
        written = self.write_steps(node.child, first_leaf, written)
        return self.write_steps(node.child + 1, first_leaf, written)

    def sums(self, numbers, categories, items, item_splits, Py_ssize_t rows, int threads):
        """For each row, the initial values plus those of the leaves that it reaches, tree by tree."""
        result = np.empty((rows, self.initial.shape[0]), np.float32)
        cdef float[:, ::1] view = result
        cdef Batch batch
        batch.rows, batch.sums, batch.leaves = rows, &view[0, 0], NULL
        self.run(&batch, numbers, categories, items, item_splits, threads)
        return result

    def leaves(self, numbers, categories, items, item_splits, Py_ssize_t rows, int threads):
        """The number of the leaf that each row reaches in each tree."""
        result = np.empty((rows, self.roots.shape[0]), np.int32)
        cdef int32_t[:, ::1] view = result
        cdef Batch batch
        batch.rows, batch.sums, batch.leaves = rows, NULL, &view[0, 0]
        self.run(&batch, numbers, categories, items, item_splits, threads)
        return result

    cdef int run(
        self,
        Batch* batch,
        const float[::1] numbers,
        const int32_t[::1] categories,
        const int32_t[::1] items,
        const int64_t[::1] item_splits,
        int threads,
    ) except -1:
        """The features are flat, row after row."""
        cdef Py_ssize_t rows = batch.rows, sets = rows * self.item_counts.shape[0], i
        if not rows:
            return 0
        if numbers.shape[0] != rows * self.number_count:
            raise ValueError("the numerical features do not have a row for each example")
        if categories.shape[0] != rows * self.category_counts.shape[0]:
            raise ValueError("the categorical features do not have a row for each example")
        if sets and item_splits.shape[0] <= sets:
            raise ValueError("the set features do not have a row for each example")
        for i in range(sets):
            if not 0 <= item_splits[i] <= item_splits[i + 1] <= items.shape[0]:
                raise ValueError("the row splits of the set features are out of order")

        cdef Py_ssize_t blocks = (rows + BLOCK_ROWS - 1) // BLOCK_ROWS
        if threads < 1 or rows * self.roots.shape[0] < LEAST_SHARED_WALKS:
            threads = 1
        threads = min(threads, blocks)
        batch.trees = <void*>self
        batch.numbers, batch.categories = &numbers[0], &categories[0]
        batch.items, batch.item_splits = &items[0], &item_splits[0]
        # One line more than the rows need keeps the keys of a row from all sharing one set of the cache.
        batch.stride = BLOCK_ROWS + LINE_KEYS if rows >= WALKS else rows
        batch.block_keys = batch.stride * self.one_hot_splits[self.category_counts.shape[0]]
        batch.keys = <int32_t*>calloc(threads * batch.block_keys, sizeof(int32_t))
        if batch.keys == NULL:
            raise MemoryError
        with nogil:
            run_tasks(threads, 1, blocks, run_block, batch)
        free(batch.keys)
        return 0

    cdef void run_rows(self, const Rows* rows, int32_t* keys) noexcept nogil:
        cdef const Batch* batch = rows.batch
        cdef Py_ssize_t width = self.initial.shape[0], row
        for row in range(rows.count):
            self.write_keys(batch, rows.first + row, keys + row)
            if batch.sums != NULL:
                memcpy(batch.sums + (rows.first + row) * width, &self.initial[0], width * sizeof(float))
        cdef Block block = Block(&self.nodes[0], &self.bits[0], keys, batch.stride)
        if rows.count >= WALKS:
            self.walk_tree_by_tree(block, rows)
        else:
            self.walk_row_by_row(block, rows)

    cdef inline void write_keys(self, const Batch* batch, Py_ssize_t row, int32_t* keys) noexcept nogil:
        cdef Py_ssize_t columns = self.category_counts.shape[0], i, key, bit
        cdef float number
        cdef int32_t category
        for i in range(self.number_count):
            number = batch.numbers[row * self.number_count + i]
            keys[(2 * i + 1) * batch.stride] = INT32_MIN if isnan(number) else ordered(number)
            keys[(2 * i + 2) * batch.stride] = INT32_MAX if isnan(number) else ordered(number)
        for i in range(columns):
            category = known_or_zero(batch.categories[row * columns + i], self.category_counts[i])
            keys[(self.first_category_key + i) * batch.stride] = category + 1
            for key in range(self.one_hot_splits[i], self.one_hot_splits[i + 1]):
                bit = category + 1 - (key - self.one_hot_splits[i]) * ONE_HOT_BITS
                keys[key * batch.stride] = 1 << bit if 0 <= bit < ONE_HOT_BITS else 0

    cdef void walk_tree_by_tree(self, Block block, const Rows* rows) noexcept nogil:
        """The rows are rounded up with others, whose keys are sound and whose leaves are ignored."""
        cdef Py_ssize_t pass_rows = SWEPT_VECTORS * self.lanes, tree, first, steps, group, i
        cdef Py_ssize_t vectors = (rows.count + pass_rows - 1) // pass_rows * SWEPT_VECTORS
        cdef int32_t[BLOCK_ROWS] at
        for tree in range(self.roots.shape[0]):
            first = self.step_splits[tree]
            steps = self.step_splits[tree + 1] - first
            if 0 < steps * vectors <= self.heights[tree] * rows.count * STEPS_PER_LEVEL:
                sweep(self.lanes, block, &self.steps[first], steps, self.first_leaves[tree], at, rows.count)
            else:
                for group in range((rows.count + WALKS - 1) // WALKS):
                    for i in range(WALKS):
                        at[group * WALKS + i] = self.roots[tree]
                    self.walk(block, rows, group * WALKS, 1, at + group * WALKS, self.heights[tree])
            self.record(rows.batch, rows.first, tree, at, rows.count)

    cdef void walk_row_by_row(self, Block block, const Rows* rows) noexcept nogil:
        """With too few rows to walk together, each goes down several trees at once."""
        cdef Py_ssize_t trees = self.roots.shape[0], row, group, tree, i
        cdef int32_t[WALKS] at
        cdef int32_t levels
        for row in range(rows.count):
            for group in range((trees + WALKS - 1) // WALKS):
                levels = 0
                for i in range(WALKS):
                    tree = min(group * WALKS + i, trees - 1)
                    at[i] = self.roots[tree]
                    levels = max(levels, self.heights[tree])
                self.walk(block, rows, row, 0, at, levels)
                for i in range(min(WALKS, trees - group * WALKS)):
                    self.record(rows.batch, rows.first + row, group * WALKS + i, at + i, 1)

    cdef inline void walk(
        self, Block block, const Rows* rows, size_t row, size_t row_step, int32_t* at, int32_t levels
    ) noexcept nogil:
        if self.tests.shape[0]:
            descend(block, row, row_step, at, levels, row_passes, rows)
        else:
            descend(block, row, row_step, at, levels, NULL, NULL)

    cdef inline void record(
        self, const Batch* batch, Py_ssize_t first_row, Py_ssize_t tree, const int32_t* leaves, int rows
    ) noexcept nogil:
        """Take note of the leaves that some rows have reached in one tree."""
        cdef Py_ssize_t width = self.initial.shape[0], count = self.leaf_values.shape[1], row, leaf, i
        cdef const float* values = &self.leaf_values[0, 0]
        cdef const int32_t* columns = &self.leaf_columns[0]
        if batch.sums == NULL:
            for row in range(rows):
                batch.leaves[(first_row + row) * self.roots.shape[0] + tree] = leaves[row]
            return
        cdef float* sums = batch.sums + first_row * width
        if width == count == 1:
            for row in range(rows):
                sums[row] += values[leaves[row]]
            return
        for row in range(rows):
            leaf = leaves[row]
            for i in range(count):
                sums[row * width + columns[leaf] + i] += values[leaf * count + i]

    cdef bint passes(self, const Batch* batch, int32_t number, Py_ssize_t row) noexcept nogil:
        cdef const Test* test = &self.tests[number]
        if test.kind == OBLIQUE:
            return self.is_above_plane(test, batch.numbers + row * self.number_count)
        cdef const int32_t* items
        cdef const int64_t* splits
        cdef int64_t length, count, i
        if is_on_set(test.kind):
            splits = batch.item_splits + row * self.item_counts.shape[0] + test.column
            items, length = batch.items + splits[0], splits[1] - splits[0]
            count = self.item_counts[test.column]
        else:
            items, length = batch.categories + row * self.category_counts.shape[0] + test.column, 1
            count = self.category_counts[test.column]
        if length and items[0] == -1:
            return test.if_missing != 0
        for i in range(length):
            if self.contains(test, known_or_zero(items[i], count)):
                return True
        return False

    cdef inline bint is_above_plane(self, const Test* test, const float* numbers) noexcept nogil:
        cdef float total = 0, number
        cdef Py_ssize_t i
        for i in range(test.start, test.end):
            number = numbers[self.terms[i].column]
            if isnan(number):
                number = self.terms[i].replacement
                if isnan(number):
                    return test.if_missing != 0
            total += self.terms[i].weight * number
        return total >= test.threshold

    cdef inline bint contains(self, const Test* test, int32_t category) noexcept nogil:
        cdef Py_ssize_t low = test.start, high = test.end, middle
        if has_bitmap(test.kind):
            return 0 <= category < 8 * (high - low) and self.bitmaps[low + category // 8] >> category % 8 & 1
        while low < high:
            middle = (low + high) // 2
            if self.lists[middle] < category:
                low = middle + 1
            else:
                high = middle
        return low < test.end and self.lists[low] == category


cdef inline bint is_on_set(int32_t kind) noexcept nogil:
    return kind == SET_MEETS_LIST or kind == SET_MEETS_BITMAP


cdef inline bint has_bitmap(int32_t kind) noexcept nogil:
    return kind == CATEGORY_IN_BITMAP or kind == SET_MEETS_BITMAP


cdef inline int32_t known_or_zero(int32_t category, int64_t count) noexcept nogil:
    """Category 0 stands for all that are unknown, and -1 for one that is missing."""
    return category if -1 <= category < count else 0


cdef int row_passes(const void* context, int32_t test, size_t row) noexcept nogil:
    cdef const Rows* rows = <const Rows*>context
    if <Py_ssize_t>row >= rows.count:
        return False
    return (<Trees>rows.batch.trees).passes(rows.batch, test, rows.first + row)


cdef void run_block(void* context, size_t phase, size_t block, int thread) noexcept nogil:
    cdef const Batch* batch = <const Batch*>context
    cdef Py_ssize_t first = block * BLOCK_ROWS
    cdef Rows rows = Rows(batch, first, min(BLOCK_ROWS, batch.rows - first))
    (<Trees>batch.trees).run_rows(&rows, batch.keys + thread * batch.block_keys)
