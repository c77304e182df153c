"""XLA's ops beside TensorFlow, which runs them only inside a compiled function."""

import numpy as np
import pytest
import tensorflow as tf
from backends.dense.compiled import assert_compiled
from tensorflow.compiler.tf2xla.ops import gen_xla_ops as xla
from tensorflow.compiler.xla import xla_data_pb2 as messages

import tfless
from oracle import Failure, assert_same, outcome, sample
from tfless.formats.graph_def import parse_graph
from tfless.ir.facts import Fact, compatible
from tfless.passes.inference import infer

NO_AXES = np.zeros(0, np.int32)


def traced(build, inputs, shapes=None):
    specs = [tf.TensorSpec(shape, x.dtype) for x, shape in zip(inputs, shapes or [x.shape for x in inputs])]
    return tf.function(build, autograph=False).get_concrete_function(*specs)


def session_of(function, mode):
    graph = tfless.Graph.from_bytes(function.graph.as_graph_def().SerializeToString())
    return tfless.Session(graph, compile=mode)


def run(session, function, inputs):
    feeds = {placeholder.name: x for placeholder, x in zip(function.inputs, inputs)}
    return outcome(session.run, [x.name for x in function.outputs], feeds)


def check(build, *inputs, **tolerances):
    """`build` gives a list of results. It is compared as it stands, and also with its inputs' sizes open."""
    compiled = tf.function(build, jit_compile=True, autograph=False)
    want = [x.numpy() for x in tf.nest.flatten(compiled(*map(tf.constant, inputs)))]
    function = traced(build, inputs)
    for mode in ("never", "always"):
        with session_of(function, mode) as session:
            # A region is compiled after the kernels have accepted its inputs.
            for _ in range(2 if mode == "always" else 1):
                assert_same(run(session, function, inputs), want, mode, **tolerances)
    check_shape_rules(function, inputs)


def check_shape_rules(function, inputs):
    graph = parse_graph(function.graph.as_graph_def().SerializeToString())
    nodes = [node for node in graph.nodes.values() if node.op.startswith("Xla")]
    names = [value.name for node in nodes for value in (*node.inputs, *node.outputs)]
    with session_of(function, "python") as session:
        feeds = {placeholder.name: x for placeholder, x in zip(function.inputs, inputs)}
        values = dict(zip(names, map(np.asarray, session.run(names, feeds))))
    views = [
        lambda x: Fact(x.dtype, x.shape, x),
        lambda x: Fact(x.dtype, x.shape),
        lambda x: Fact(x.dtype, (None,) * x.ndim),
        lambda x: Fact(x.dtype),
    ]
    for node in nodes:
        for view in views:
            facts = infer(node, [view(values[value.name]) for value in node.inputs])
            for fact, value in zip(facts, node.outputs):
                assert compatible(fact.shape, values[value.name].shape), f"{node}: {fact}"


def scalar_function(function, *dtypes):
    return tf.function(function, autograph=False).get_concrete_function(
        *[tf.TensorSpec([], x) for x in dtypes]
    )


def binary(function, dtype=tf.float32):
    return scalar_function(lambda a, b: function(a, b), dtype, dtype)


def dot(a, b, contracting, batch=((), ()), dtype=None):
    numbers = messages.DotDimensionNumbers(
        lhs_contracting_dimensions=contracting[0],
        rhs_contracting_dimensions=contracting[1],
        lhs_batch_dimensions=batch[0],
        rhs_batch_dimensions=batch[1],
    )
    if dtype is None:
        return xla.xla_dot(a, b, numbers.SerializeToString(), "")
    return xla.xla_dot_v2(a, b, numbers.SerializeToString(), "", dtype)


def conv(x, filters, layouts, strides, padding, spread=None, dilation=None, groups=1, batch_groups=1):
    """`layouts` spells the axes of the input, the filters and the output, as in "b01f 01io b01f"."""
    lhs, rhs, output = layouts.split()
    spatial = [[layout.index(str(axis)) for axis in range(len(lhs) - 2)] for layout in (lhs, rhs, output)]
    numbers = messages.ConvolutionDimensionNumbers(
        input_batch_dimension=lhs.index("b"),
        input_feature_dimension=lhs.index("f"),
        input_spatial_dimensions=spatial[0],
        kernel_input_feature_dimension=rhs.index("i"),
        kernel_output_feature_dimension=rhs.index("o"),
        kernel_spatial_dimensions=spatial[1],
        output_batch_dimension=output.index("b"),
        output_feature_dimension=output.index("f"),
        output_spatial_dimensions=spatial[2],
    )
    steps = [np.int32(step or [1] * len(strides)) for step in (strides, spread, dilation)]
    return xla.xla_conv_v2(
        x, filters, steps[0], np.int32(padding).reshape(-1, 2), *steps[1:], groups,
        numbers.SerializeToString(), "", x.dtype, batch_groups,
    )  # fmt: skip


def gather(x, indices, sizes, offsets, collapsed, indexed, vector_axis, batching=((), ())):
    numbers = messages.GatherDimensionNumbers(
        offset_dims=offsets,
        collapsed_slice_dims=collapsed,
        start_index_map=indexed,
        index_vector_dim=vector_axis,
        operand_batching_dims=batching[0],
        start_indices_batching_dims=batching[1],
    )
    return xla.xla_gather(x, indices, tf.constant(sizes, indices.dtype), numbers.SerializeToString(), False)


def scatter(x, indices, updates, combine, window, inserted, indexed, vector_axis, batching=((), ())):
    numbers = messages.ScatterDimensionNumbers(
        update_window_dims=window,
        inserted_window_dims=inserted,
        scatter_dims_to_operand_dims=indexed,
        index_vector_dim=vector_axis,
        input_batching_dims=batching[0],
        scatter_indices_batching_dims=batching[1],
    )
    return xla.xla_scatter(x, indices, updates, binary(combine, x.dtype), numbers.SerializeToString(), False)


def pool(x, initial, combine, sizes, strides=None, padding=None, spread=None, dilation=None):
    steps = [step or [1] * len(sizes) for step in (strides, spread, dilation)]
    padding = padding or [(0, 0)] * len(sizes)
    return xla.xla_reduce_window(
        x, tf.constant(initial, x.dtype), sizes, *steps, padding, binary(combine, x.dtype)
    )


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_slices_are_moved_back_inside(rng):
    def build(x, integers, starts):
        return [
            [
                xla.xla_dynamic_slice(tensor, start, [2, 5, 1]),
                xla.xla_dynamic_slice(tensor, start, [0, 1, 6]),
                xla.xla_dynamic_update_slice(tensor, -tensor[:2, :, :1], start),
                xla.xla_dynamic_update_slice(tensor, -tensor[:0], start),
                xla.xla_dynamic_update_slice(tensor, -tensor, start),
            ]
            for tensor in (x, integers)
            for start in [*tf.unstack(starts), [1, 9, -2]]
        ] + [
            xla.xla_dynamic_update_slice(x[0, 0, 0], x[1, 1, 1], NO_AXES),
            xla.xla_dynamic_slice(x[0, 0, 0], NO_AXES, NO_AXES),
        ]

    check(
        build,
        sample(rng, (4, 5, 6)),
        sample(rng, (4, 5, 6), np.int64),
        np.int32([[1, 0, 3], [9, -4, 2**31 - 1]]),
    )


def test_padding_may_cut_and_spread(rng):
    paddings = [
        ([1, 0], [2, 3], [0, 0]),
        ([-1, 2], [0, -3], [0, 0]),
        ([-3, -1], [-2, 4], [2, 1]),
        ([-4, 5], [4, -7], [0, 0]),
        ([0, 0], [-3, 0], [0, 3]),
    ]

    def build(x, filler):
        return [xla.xla_pad(x, filler, *padding) for padding in paddings], xla.xla_pad(
            x[:0], filler, [1, 0], [1, 0], [2, 1]
        )

    check(build, sample(rng, (3, 4)), np.float32(7))


def test_products(rng):
    def build(a, b, small):
        halves = tf.cast(small, tf.bfloat16)
        return [
            dot(a, b, ([2], [1]), ([0], [2])),
            dot(a, b, ([2, 0], [1, 2]), dtype=tf.float32),
            dot(a, b, ([], []), ([2, 0], [1, 2])),
            dot(a[0, 0], b[0, :, 0], ([0], [0])),
            dot(a[0, 0, 0], b, ([], [])),
            dot(a[:, :, :0], b[:, :0], ([2], [1])),
            dot(small, small, ([0], [0]), dtype=tf.int32),
            dot(small, small, ([1], [1])),
            dot(halves, halves, ([0], [0]), dtype=tf.float32),
            dot(tf.complex(a, a), tf.complex(b, -b), ([2], [1])),
            xla.xla_einsum(a, b, "abc,dca->bd"),
        ]

    check(build, sample(rng, (2, 3, 4)), sample(rng, (5, 4, 2)), rng.integers(-128, 128, (6, 3), np.int8))


def test_convolutions(rng):
    def build(x, filters):
        same, plain = [(1, 1), (0, 1)], "b01f 01io b01f"
        return [
            conv(x, filters, plain, [1, 2], same),
            conv(x, filters, plain, [1, 1], [(2, 2), (-1, 3)], spread=[2, 3]),
            conv(x, filters, plain, [2, 1], same, dilation=[2, 3]),
            conv(x, filters[:, :, :2], plain, [1, 1], same, groups=2),
            conv(x, filters[:, :, :1, :4], plain, [1, 1], same, groups=4),
            conv(x, filters, plain, [1, 1], same, batch_groups=2),
            conv(x, filters, "1b0f 0oi1 f10b", [1, 1], [(3, 2), (4, 4)]),
            conv(x, filters, plain, [1, 1], [(0, 0), (0, 0)], dilation=[9, 1]),
            conv(x[:, 0], filters[0], "b0f 0io bf0", [2], [(1, 0)]),
            conv(x[None], filters[None], "b012f 012io b012f", [1, 1, 1], [(0, 0), *same]),
            conv(tf.cast(9 * x, tf.int32), tf.cast(9 * filters, tf.int32), plain, [1, 1], same),
        ]

    check(build, sample(rng, (2, 6, 7, 4)), sample(rng, (3, 2, 4, 6)))


def test_gathers_clamp_their_windows(rng):
    def build(x, indices):
        return [
            gather(x, indices, [1, 5, 6], [3, 4], [0], [0], 3),
            gather(x, indices, [1, 2, 1], [0], [0, 2], [2, 0], 2),
            gather(x, indices, [2, 1, 3], [0, 2], [1], [1, 0, 2], 1),
            gather(x, tf.cast(indices[0, 0], tf.int64), [2, 2, 1], [0, 1, 2], [], [1, 2], 0),
            gather(x, indices, [1, 1, 2], [2], [1], [1, 2], 2, batching=([0], [0])),
            gather(x, indices, [1, 0, 6], [2, 3], [0], [0, 2], 2),
            gather(x, indices[:0], [1, 5, 1], [2], [0, 2], [0, 2], 2),
            gather(x > 0, indices[0, 0, 0], [1, 1, 1], [], [0, 1, 2], [1], 0),
        ]

    check(build, sample(rng, (4, 5, 6)), rng.integers(-2, 8, (4, 3, 2), np.int32))


def test_scatters_skip_windows_that_overhang(rng):
    combiners = [tf.add, tf.maximum, lambda old, new: new, lambda old, new: old * 0.5 + new]

    def build(x, indices, updates):
        return [
            [
                scatter(x, indices, updates, combine, [0], [0, 2], [2, 0], 2),
                scatter(x, indices[0, :, :1], updates, combine, [0, 1], [1], [2], 1),
                scatter(x, indices[:, :, 0], updates[0], combine, [], [1, 2], [1], 2, batching=([0], [0])),
                scatter(x, indices[:0], updates[:, :0], combine, [0], [0, 2], [2, 0], 2),
            ]
            for combine in combiners
        ]

    check(build, sample(rng, (4, 5, 6)), rng.integers(-1, 5, (4, 7, 2), np.int32), sample(rng, (2, 4, 7)))


def test_reductions(rng):
    def first_greatest(value, index, other, other_index):
        wins = (value > other) | ((value == other) & (index < other_index))
        return tf.where(wins, value, other), tf.where(wins, index, other_index)

    def build(x, long):
        positions = tf.broadcast_to(tf.range(77), long.shape)
        arg_max = scalar_function(first_greatest, tf.int32, tf.int32, tf.int32, tf.int32)
        pair = scalar_function(lambda a, b, c, d: (a + c, tf.minimum(b, d)), *[tf.float32] * 4)
        return [
            [xla.xla_reduce(x, 0.0, axes, binary(tf.add)) for axes in ([], [0], [2, 0], [0, 1, 2])],
            xla.xla_reduce(x, 0.5, [1], binary(tf.maximum)),
            xla.xla_reduce(x[:, :0], 1.0, [1], binary(tf.multiply)),
            xla.xla_reduce(x[:0], 1.0, [1], binary(lambda a, b: a + b + 1)),
            xla.xla_reduce(x, 0.0, [1], binary(lambda total, element: total + element * element)),
            xla.xla_reduce(x > 0, True, [0], binary(tf.logical_and, tf.bool)),
            xla.xla_reduce(tf.cast(long, tf.int8), np.int8(0), [1], binary(tf.add, tf.int8)),
            xla.xla_variadic_reduce([x, -x], [0.0, np.inf], [0, 2], pair),
            xla.xla_variadic_reduce_v2([long, positions], [-99, 0], [1], arg_max),
        ]

    check(build, sample(rng, (2, 3, 4)), rng.integers(0, 9, (3, 77), np.int32))


def test_windows(rng):
    def build(x, odd):
        same = [(0, 0), (1, 1), (0, 2), (0, 0)]
        softly = lambda a, b: tf.where(a > b, a, b)  # noqa: E731
        return [
            [
                pool(x, initial, combine, [1, 3, 2, 1], [1, 2, 2, 1], same),
                pool(
                    x,
                    initial,
                    combine,
                    [2, 1, 1, 3],
                    dilation=[1, 1, 1, 1],
                    padding=[(1, 0), (0, 0), (0, 0), (0, 1)],
                ),
                pool(
                    x[0, :, :, 0],
                    initial,
                    combine,
                    [2, 2],
                    padding=[(-1, 2), (1, -2)],
                    spread=[2, 1],
                    dilation=[1, 2],
                ),
                pool(x[0, :, :, 0], initial, combine, [2, 1], dilation=[3, 1]),
                pool(x[0, 0, 0], initial, combine, [9]),
            ]
            for initial, combine in [
                (0.0, tf.add),
                (-np.inf, tf.maximum),
                (0.3, tf.minimum),
                (1.0, tf.multiply),
                (-9.0, softly),
            ]
        ] + [
            pool(odd, -np.inf, tf.maximum, [2], padding=[(2, 0)]),
            pool(x[0, 0], 2.0, tf.add, [2, 1], padding=[(2, 0), (0, 0)]),
            pool(x[0, 0] > 0, False, tf.logical_or, [2, 2], padding=[(1, 1), (0, 0)]),
            xla.xla_select_and_scatter(
                tf.round(x),
                [1, 3, 2, 1],
                [1, 2, 2, 1],
                same,
                x[:, :3, :4],
                0.5,
                binary(tf.greater_equal),
                binary(tf.add),
            ),
        ]

    check(build, sample(rng, (2, 5, 6, 3)), np.float32([1, np.nan, 2, -np.inf, -np.inf, np.inf]))


def test_sorts_are_stable(rng):
    def build(keys, values, odd):
        def sort(comparator, axis):
            precedes = scalar_function(comparator, tf.int32, tf.int32, tf.float32, tf.float32)
            return xla.xla_variadic_sort([keys, values], axis, precedes, True)

        return [
            sort(lambda a, b, c, d: a < b, 1),
            sort(lambda a, b, c, d: a > b, 0),
            sort(lambda a, b, c, d: d < c, 1),
            sort(lambda a, b, c, d: tf.abs(a) < tf.abs(b), 1),
            sort(lambda a, b, c, d: (a < b) | ((a == b) & (c > d)), 0),
            xla.xla_key_value_sort(values, keys),
            tf.bitcast(xla.xla_sort(odd), tf.int32),
        ]

    odd = np.float32([np.nan, 0, -0.0, np.inf, -np.nan, -1, -np.inf, 2])
    check(build, rng.integers(-3, 4, (5, 13), np.int32), sample(rng, (5, 13)), odd)


def test_a_comparator_that_is_no_order_still_gives_a_permutation():
    x = np.arange(37, dtype=np.int32)
    precedes = binary(lambda a, b: (a * 7 + b * 3) % 5 < 2, tf.int32)
    function = traced(lambda x: xla.xla_variadic_sort([x], 0, precedes, True), [x])
    with session_of(function, "python") as session:
        assert sorted(run(session, function, [x])[0]) == list(x)


@pytest.mark.long
def test_random_bits():
    philox, threefry, default = 1, 2, 3
    cases = [
        (philox, 3, [3, 5], tf.uint32),
        (philox, 2, [3], tf.uint64),
        (default, 3, [], tf.uint8),
        (threefry, 2, [3, 5], tf.uint32),
        (threefry, 2, [3, 2], tf.uint8),
        (threefry, 2, [3], tf.uint64),
    ]

    def build(state):
        return [
            xla.xla_rng_bit_generator(algorithm, state[:length], np.int32(shape), dtype)
            for algorithm, length, shape, dtype in cases
        ]

    check(build, np.uint64([2**63 + 12345, 2**64 - 2, 7]))


@pytest.mark.long
def test_reduced_precision_and_dequantizing(rng):
    special = [0, -0.0, np.inf, np.nan, 65504, 65520, 6e-5, 6.2e-5, 1 + 2**-11, 1 + 3 * 2**-11, 3.4e38]

    def build(x, packed):
        floats = [x, tf.cast(x, tf.float64), tf.cast(x, tf.bfloat16)]
        return [
            [
                xla.xla_reduce_precision(x, *bits)
                for x in floats
                for bits in [(5, 10), (8, 7), (2, 0), (11, 60)]
            ],
            [
                xla.xla_dequantize(packed, -1.5, 4.0, "MIN_COMBINED", transposes)
                for transposes in (False, True)
            ],
        ]

    check(
        build,
        np.float32([*special, *sample(rng, 30) * 9]),
        rng.integers(0, 2**32, (2, 3), np.uint32),
        rtol=0,
        atol=0,
    )


@pytest.mark.long
def test_decompositions(rng):
    def build(x):
        square = x[:, :3]
        eigenvalues, vectors = xla.xla_self_adjoint_eig(square, True, 50, 1e-7)
        upper, _ = xla.xla_self_adjoint_eig(square, False, 50, 1e-7)
        values, left, right = xla.xla_svd(x, 50, 1e-7, "")
        return [eigenvalues, upper, tf.abs(vectors), values, tf.abs(left), tf.abs(right)]

    check(build, sample(rng, (2, 4, 3)), atol=1e-4)


def test_hints_and_grids(rng):
    def build(x):
        parts = tf.raw_ops.XlaSplitND(input=x, N=6, num_splits=[2, 3], paddings=[1, 2])
        return [
            parts,
            tf.raw_ops.XlaConcatND(inputs=parts, num_concats=[3, 2], paddings=[2, 1]),
            xla.xla_sharding(x),
            xla.xla_optimization_barrier([x, x > 0]),
            xla.xla_broadcast_helper(x, x[:, 0], [0]),
            xla.xla_broadcast_helper(x[0, 0], x, NO_AXES),
        ]

    check(build, sample(rng, (3, 4)))


def test_control_flow_and_dynamic_sizes():
    """TensorFlow refuses XlaIf, and crashes on the rest together, so the answers are worked out by hand."""
    state = tf.int32, tf.float32
    loop = [scalar_function(part, *state) for part in (lambda i, x: i > 0, lambda i, x: (i - 1, x * 2))]
    branches = [scalar_function(branch, tf.float32) for branch in (lambda x: [x + 1], lambda x: [x * x])]

    def build(count, x):
        return [
            xla.xla_while([count, x], *loop)[1],
            xla.xla_if(x > 0, [x], *branches, [tf.float32]),
            tf.reduce_sum(xla.xla_set_dynamic_dimension_size([1, 2, 4, 8], 0, xla.xla_set_bound(count, 4))),
            xla.xla_replica_id(),
        ]

    function = traced(build, [np.int32(0), np.float32(0)])
    for mode in ("never", "always"):
        with session_of(function, mode) as session:
            assert run(session, function, [np.int32(3), np.float32(2)]) == [16, 3, 7, 0]
            assert run(session, function, [np.int32(0), np.float32(-3)]) == [-3, 9, 0, 0]


def test_a_network_is_one_region_for_any_batch(rng):
    filters, weights, table = sample(rng, (3, 3, 2, 4)), sample(rng, (4, 5)), sample(rng, (7, 5))

    def build(x, ids):
        x = conv(x, filters, "b01f 01io b01f", [1, 1], [(1, 1), (1, 1)])
        x = pool(tf.tanh(x), -np.inf, tf.maximum, [1, 2, 2, 1], [1, 2, 2, 1])
        x = pool(x, 0.0, tf.add, [1, 3, 3, 1])
        x = dot(tf.reshape(x, [-1, 4]), weights, ([1], [0])) + gather(table, ids, [1, 5], [1], [0], [0], 1)
        part = xla.xla_dynamic_slice(x, ids[:2], [1, 3])
        return [
            xla.xla_pad(xla.xla_dynamic_update_slice(x, part * 2, ids[-2:]), 0.0, [0, 1], [0, -1], [0, 1])
        ]

    batches = [[sample(rng, (rows, 6, 6, 2)), rng.integers(-1, 9, rows, np.int32)] for rows in (3, 5, 4)]
    function = traced(build, batches[0], [(None, 6, 6, 2), (None,)])
    with session_of(function, "never") as kernels, session_of(function, "always") as compiled:
        for inputs in batches:
            assert_same(run(compiled, function, inputs), run(kernels, function, inputs))
        assert_compiled(compiled, [x.name for x in function.outputs], [x.name for x in function.inputs])


MISTAKES = {
    "a slice that is too large": lambda x, i: xla.xla_dynamic_slice(x, i, [4, 1]),
    "too few starts": lambda x, i: xla.xla_dynamic_update_slice(x, x, i[:1]),
    "an update that is too large": lambda x, i: xla.xla_dynamic_update_slice(x[:1], x, i),
    "cutting off too much": lambda x, i: xla.xla_pad(x, 0.0, [-2, 0], [-2, 0], [0, 0]),
    "axes of two sizes": lambda x, i: dot(x, x, ([0], [1])),
    "an axis used twice": lambda x, i: dot(x, x, ([0], [0]), ([0], [0])),
    "numbers that are no message": lambda x, i: xla.xla_dot(x, x, b"\xff", ""),
    "channels that differ": lambda x, i: conv(x[None], x[None, :2], "b0f 0io b0f", [1], [(0, 0)]),
    "a stride of 0": lambda x, i: pool(x, 0.0, tf.add, [1, 1], [0, 1]),
    "a window that is too large": lambda x, i: gather(x, i, [9, 1], [0], [1], [0, 1], 0),
    "vectors of the wrong length": lambda x, i: gather(x, i, [1, 1], [0], [1], [0], 0),
    "updates of the wrong shape": lambda x, i: scatter(x, i, x, tf.add, [0], [1], [0, 1], 0),
    "a reducer of another dtype": lambda x, i: xla.xla_reduce(x, 0.0, [0], binary(tf.add, tf.int32)),
    "a reducer that gives vectors": lambda x, i: xla.xla_reduce(
        x, 0.0, [0], binary(lambda a, b: tf.stack([a, b]))
    ),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_mistakes_are_invalid_arguments(mistake):
    inputs = [np.ones((3, 4), np.float32), np.int32([0, 1])]
    # Open shapes get past TensorFlow's own checks.
    function = traced(MISTAKES[mistake], inputs, [None, None])
    for mode in ("never", "always"):
        with session_of(function, mode) as session:
            assert_same(run(session, function, inputs), Failure("INVALID_ARGUMENT", ""), mode)
