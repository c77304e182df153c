"""Convolution, pooling and patches."""

import numpy as np
import pytest
import tensorflow as tf

import tfless
from oracle import FLOATS, Failure, assert_same, check_op, outcome, sample, v1
from tfless.kernels.nn import correlation

ROUNDS = 3
PADDINGS = ("SAME", "VALID", "EXPLICIT")


def numbers(rng, low, high, count):
    return rng.integers(low, high + 1, count).tolist()


def framed(entries):
    return [1, *entries, 1]


def strides_for(rng, window):
    """Without oneDNN, TensorFlow misplaces 3-D windows whose stride is well over their size."""
    return framed(int(rng.integers(1, size + 2 if len(window) == 3 else 4)) for size in window)


def padded(rng, paddings, limits):
    padding = str(rng.choice(paddings))
    if padding != "EXPLICIT":
        return {"padding": padding}
    pads = [pad for limit in limits for pad in numbers(rng, 0, limit, 2)]
    return {"padding": padding, "explicit_paddings": [0, 0, *pads, 0, 0]}


def eighths(rng, shape, dtype):
    """Values whose sums are exact at any precision, so that the order of adding does not matter."""
    return (rng.integers(-2, 3, shape) / 8).astype(dtype)


def sizes_of(x):
    return np.array(x.shape, np.int32)


def run(op, *inputs, **attrs):
    """The op in tfless alone, for what TensorFlow cannot do on every CPU."""
    with tf.Graph().as_default() as graph:
        names = [arg.name for arg in graph.op_def_for_type(op).input_arg]
        getattr(tf.raw_ops, op)(**dict(zip(names, inputs)), **attrs, name="subject")
    with tfless.Session(tfless.Graph.from_bytes(graph.as_graph_def().SerializeToString())) as session:
        return outcome(session.run, "subject:0")


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
@pytest.mark.parametrize("rank", [2, 3])
def test_convolution_and_gradients(rank, dtype):
    rng = np.random.default_rng(rank)
    op, suffix = ("Conv2D", "") if rank == 2 else ("Conv3D", "V2")
    for _ in range(ROUNDS):
        batch, depth, outputs = numbers(rng, 1, 3, 3)
        x = eighths(rng, (batch, *numbers(rng, 3, 7, rank), depth), dtype)
        weights = eighths(rng, (*numbers(rng, 1, 3, rank), depth, outputs), dtype)
        attrs = {
            "strides": strides_for(rng, weights.shape[:rank]),
            **padded(rng, PADDINGS[: 5 - rank], [3] * rank),
        }
        (y,) = check_op(op, x, weights, **attrs)
        grad = eighths(rng, y.shape, dtype)
        check_op(f"{op}BackpropInput{suffix}", sizes_of(x), weights, grad, **attrs)
        check_op(f"{op}BackpropFilter{suffix}", x, sizes_of(weights), grad, **attrs)


def test_groups_and_dilations():
    rng = np.random.default_rng(0)
    for _ in range(4 * ROUNDS):
        groups, depth, outputs = numbers(rng, 1, 3, 3)
        x = sample(rng, (2, *numbers(rng, 5, 8, 2), groups * depth))
        weights = sample(rng, (*numbers(rng, 1, 3, 2), depth, groups * outputs))
        attrs = {"strides": framed(numbers(rng, 1, 2, 2)), "dilations": framed(numbers(rng, 1, 2, 2))}
        attrs |= padded(rng, PADDINGS, [2, 2])
        (y,) = check_op("Conv2D", x, weights, **attrs)
        # TensorFlow has no such gradients on CPUs, but each is the adjoint of a linear map.
        grad, other_x, other_weights = (sample(rng, like.shape) for like in (y, x, weights))
        x_grad = run("Conv2DBackpropInput", sizes_of(x), weights, grad, **attrs)
        weights_grad = run("Conv2DBackpropFilter", x, sizes_of(weights), grad, **attrs)
        assert_same(
            np.vdot(x_grad, other_x),
            np.vdot(grad, tf.raw_ops.Conv2D(input=other_x, filter=weights, **attrs)),
            atol=1e-3,
        )
        assert_same(
            np.vdot(weights_grad, other_weights),
            np.vdot(grad, tf.raw_ops.Conv2D(input=x, filter=other_weights, **attrs)),
            atol=1e-3,
        )


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_depthwise_and_gradients(dtype):
    rng = np.random.default_rng(1)
    for _ in range(ROUNDS):
        batch, depth, multiplier, stride = numbers(rng, 1, 3, 4)
        x = eighths(rng, (batch, *numbers(rng, 3, 7, 2), depth), dtype)
        weights = eighths(rng, (*numbers(rng, 1, 3, 2), depth, multiplier), dtype)
        attrs = {"strides": framed([stride] * 2), **padded(rng, PADDINGS, [2, 2])}
        (y,) = check_op("DepthwiseConv2dNative", x, weights, **attrs)
        grad = eighths(rng, y.shape, dtype)
        check_op("DepthwiseConv2dNativeBackpropInput", sizes_of(x), weights, grad, **attrs)
        check_op("DepthwiseConv2dNativeBackpropFilter", x, sizes_of(weights), grad, **attrs)


def test_dilated_depthwise():
    rng = np.random.default_rng(2)
    x, weights = sample(rng, (2, 9, 8, 3)), sample(rng, (3, 2, 3, 1))
    want = tf.nn.depthwise_conv2d(x, weights, [1] * 4, "SAME", dilations=[2, 3]).numpy()
    assert_same(
        run("DepthwiseConv2dNative", x, weights, strides=[1] * 4, padding="SAME", dilations=[1, 2, 3, 1]),
        want,
    )


@pytest.mark.parametrize("shape", [(40, 5, 5, 2), (2, 30, 30, 2), (2, 2, 700, 2)])
def test_convolution_in_blocks(shape, monkeypatch):
    monkeypatch.setattr(correlation, "_BLOCK_ELEMENTS", 1)
    rng = np.random.default_rng(3)
    x, weights = eighths(rng, shape, np.float32), eighths(rng, (2, 3, 2, 3), np.float32)
    (y,) = check_op("Conv2D", x, weights, strides=[1] * 4, padding="SAME")
    check_op("Conv2DBackpropFilter", x, sizes_of(weights), y, strides=[1] * 4, padding="SAME")


def test_general_convolution():
    rng = np.random.default_rng(4)
    for rank in (2, 3):
        for batch in ((2,), (2, 3)):
            x, weights = sample(rng, (*batch, *[5] * rank, 2)), sample(rng, (*[2] * rank, 2, 3))
            check_op(
                "Conv",
                x,
                weights,
                strides=framed(numbers(rng, 1, 2, rank)),
                padding="SAME",
                batch_dims=len(batch),
            )
    check_op(
        "Conv",
        sample(rng, (1, 5, 5, 4)),
        sample(rng, (2, 2, 2, 4)),
        strides=[1] * 4,
        padding="VALID",
        groups=2,
    )


def test_integer_and_empty_convolutions():
    rng = np.random.default_rng(5)
    attrs = {"strides": [1, 2, 1, 1], "padding": "VALID"}
    x, weights = sample(rng, (1, 5, 4, 2), np.int32), sample(rng, (2, 2, 2, 3), np.int32)
    (y,) = check_op("Conv2D", x, weights, **attrs)
    check_op("Conv2DBackpropInput", sizes_of(x), weights, y, **attrs)
    # In float64, since oneDNN gives the wrong shape for an empty batch.
    weights = sample(rng, (2, 2, 2, 3), np.float64)
    for shape in ((0, 5, 4, 2), (1, 1, 4, 2), (1, 5, 1, 2), (1, 5, 4, 2)):
        x = sample(rng, shape, np.float64)
        (y,) = check_op("Conv2D", x, weights, **attrs)
        check_op("DepthwiseConv2dNative", x, weights, strides=[1] * 4, padding="VALID")
        if y.size == 0:
            # TensorFlow can crash on these.
            assert_same(run("Conv2DBackpropInput", sizes_of(x), weights, y, **attrs), np.zeros_like(x))
            assert_same(run("Conv2DBackpropFilter", x, sizes_of(weights), y, **attrs), np.zeros_like(weights))
    check_op("Conv2DBackpropInput", sizes_of(x)[1:3], weights, y, **attrs)


@pytest.mark.parametrize(
    ("op", "shapes", "attrs"),
    [
        ("Conv2D", [(1, 4, 4, 3), (2, 2, 2, 2)], {}),
        ("Conv2D", [(1, 4, 4, 4), (2, 2, 2, 3)], {}),
        ("Conv2D", [(1, 4, 4), (2, 2, 2, 2)], {}),
        ("Conv2D", [(1, 4, 4, 2), (2, 2, 2)], {}),
        ("Conv2D", [(1, 4, 4, 2), (0, 2, 2, 2)], {}),
        ("Conv2D", [(1, 2, 2, 2), (5, 5, 2, 2)], {}),
        ("Conv2D", [(2, 4, 4, 2), (2, 2, 2, 2)], {"strides": [2, 1, 1, 1]}),
        ("Conv", [(2, 4, 4, 2), (2, 2, 2, 2)], {"strides": [2, 1, 1, 1]}),
        ("Conv", [(2, 4, 4, 4), (2, 2, 2, 2)], {}),
        ("Conv3D", [(2, 4, 4, 4, 2), (2, 2, 2, 2, 2)], {"strides": [2, 1, 1, 1, 1]}),
        ("DepthwiseConv2dNative", [(1, 4, 4, 3), (2, 2, 2, 2)], {}),
        ("MaxPool", [(1, 4, 4)], {"ksize": [1, 2, 2, 1]}),
        ("MaxPool", [(2, 4, 4, 2)], {"ksize": [2, 1, 1, 1]}),
        ("MaxPool", [(1, 4, 4, 4)], {"ksize": [1, 2, 2, 2]}),
        ("MaxPool", [(1, 4, 4, 4)], {"ksize": [1, 1, 1, 3], "strides": [1, 1, 1, 3]}),
        ("AvgPool", [(1, 2, 2, 1)], {"ksize": [1, 5, 5, 1]}),
        ("AvgPool", [(1, 2, 2, 2)], {"ksize": [1, 1, 1, 2], "strides": [1, 1, 1, 2]}),
        ("MaxPoolGrad", [(1, 4, 4, 1), (1, 3, 3, 1), (1, 2, 3, 1)], {"ksize": [1, 2, 2, 1]}),
        ("Dilation2D", [(1, 4, 4, 2), (2, 2, 3)], {"rates": [1] * 4}),
    ],
)
def test_refusals(op, shapes, attrs):
    inputs = [np.ones(shape) for shape in shapes]
    assert isinstance(check_op(op, *inputs, **{"strides": [1] * 4, "padding": "VALID", **attrs}), Failure)


@pytest.mark.parametrize("rank", [2, 3])
def test_channels_first(rank):
    rng = np.random.default_rng(6)
    x, weights = sample(rng, (2, *[6, 7, 5][:rank], 3)), sample(rng, (*[2, 3, 2][:rank], 3, 2))
    steps, window = [2, 1, 2][:rank], [3, 2, 2][:rank]
    last = {"strides": framed(steps), "padding": "SAME"}
    first = {"strides": [1, 1, *steps], "padding": "SAME", "data_format": "NCHW" if rank == 2 else "NCDHW"}

    def moved(x):
        return np.moveaxis(x, -1, 1)

    for op in ("Conv2D", "DepthwiseConv2dNative") if rank == 2 else ("Conv3D",):
        suffix = "" if rank == 2 else "V2"
        y = run(op, x, weights, **last)
        assert_same(run(op, moved(x), weights, **first), moved(y))
        back = f"{op}BackpropInput{suffix}"
        assert_same(
            run(back, sizes_of(moved(x)), weights, moved(y), **first),
            moved(run(back, sizes_of(x), weights, y, **last)),
        )
        back = f"{op}BackpropFilter{suffix}"
        assert_same(
            run(back, moved(x), sizes_of(weights), moved(y), **first),
            run(back, x, sizes_of(weights), y, **last),
        )
    last["ksize"], first["ksize"] = framed(window), [1, 1, *window]
    maximum, average = ("MaxPool", "AvgPool") if rank == 2 else ("MaxPool3D", "AvgPool3D")
    for op in (average, maximum):
        y = run(op, x, **last)
        assert_same(run(op, moved(x), **first), moved(y))
    assert_same(
        run(f"{maximum}Grad", *map(moved, (x, y, y)), **first), moved(run(f"{maximum}Grad", x, y, y, **last))
    )
    assert_same(
        run(f"{average}Grad", sizes_of(moved(x)), moved(y), **first),
        moved(run(f"{average}Grad", sizes_of(x), y, **last)),
    )


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_pooling_2d(dtype):
    rng = np.random.default_rng(7)
    for _ in range(ROUNDS):
        x, window = eighths(rng, (2, *numbers(rng, 4, 8, 2), 2), dtype), numbers(rng, 1, 4, 2)
        attrs = {"ksize": framed(window), "strides": framed(numbers(rng, 1, 3, 2))}
        attrs |= padded(rng, PADDINGS, [size - 1 for size in window])
        (y,) = check_op("MaxPool", x, **attrs)
        grad = eighths(rng, y.shape, dtype)
        if attrs["padding"] == "EXPLICIT":
            continue
        check_op("AvgPool", x, **attrs)
        check_op("AvgPoolGrad", sizes_of(x), grad, **attrs)
        check_op("MaxPoolGrad", x, y, grad, **attrs)
        check_op("MaxPoolGradGrad", x, y, sample(rng, x.shape, dtype), **attrs)
        check_op("MaxPoolV2", x, attrs["ksize"], attrs["strides"], padding=attrs["padding"])
        check_op("MaxPoolGradV2", x, y, grad, attrs["ksize"], attrs["strides"], padding=attrs["padding"])
        attrs["include_batch_in_index"] = bool(rng.integers(2))
        _, argmax = check_op("MaxPoolWithArgmax", x, **attrs)
        check_op("MaxPoolGradWithArgmax", x, grad, argmax, **attrs)


def test_pooling_3d():
    rng = np.random.default_rng(8)
    for _ in range(ROUNDS):
        x = sample(rng, (2, *numbers(rng, 3, 6, 3), 2))
        window = numbers(rng, 1, 3, 3)
        attrs = {"ksize": framed(window), "strides": strides_for(rng, window)}
        attrs |= padded(rng, PADDINGS[:2], [])
        (y,) = check_op("MaxPool3D", x, **attrs)
        grad = sample(rng, y.shape)
        check_op("AvgPool3D", x, **attrs)
        check_op("AvgPool3DGrad", sizes_of(x), grad, **attrs)
        check_op("MaxPool3DGrad", x, y, grad, **attrs)
        check_op("MaxPool3DGradGrad", x, y, sample(rng, x.shape), **attrs)


def test_unusual_pooling():
    rng = np.random.default_rng(9)
    attrs = {"ksize": [1, 2, 2, 1], "strides": [1, 1, 2, 1], "padding": "SAME"}
    check_op("MaxPoolV2", sample(rng, (1, 1, 1, 1)), [1, 2, 2, 1], [1] * 4, padding="VALID")
    for dtype in (np.int8, np.uint8, np.int32, np.int64):
        check_op("MaxPool", sample(rng, (1, 3, 3, 2), dtype), **attrs)
    for op in ("MaxPool", "AvgPool"):
        check_op(op, sample(rng, (0, 3, 3, 2)), **attrs)
        check_op(op, sample(rng, (1, 3, 3, 2), np.float64), **attrs | {"ksize": [1, 1000, 1000, 1]})
    check_op(
        "MaxPool",
        sample(rng, (1, 2, 2, 6), np.float64),
        ksize=[1, 1, 1, 3],
        strides=[1, 1, 1, 3],
        padding="SAME",
    )
    for op in ("MaxPool", "MaxPoolWithArgmax"):
        x = np.array([np.nan, 1, 2, np.nan, np.nan, np.nan, -np.inf, -np.inf], np.float32)
        check_op(op, x.reshape(1, 1, 8, 1), **attrs)
    check_op(
        "MaxPoolWithArgmax", x.reshape(1, 1, 2, 4), ksize=[1, 1, 1, 2], strides=[1, 1, 1, 2], padding="SAME"
    )
    x = sample(rng, (1, 4, 4, 2))
    attrs |= {"padding": "EXPLICIT", "explicit_paddings": [0, 0, 1, 0, 1, 1, 0, 0]}
    with tf.GradientTape() as tape:
        tape.watch(source := tf.constant(x))
        y = tf.nn.max_pool(
            tf.pad(source, [[0, 0], [1, 0], [1, 1], [0, 0]], constant_values=-9), 2, [1, 2], "VALID"
        )
    assert_same(run("MaxPoolGrad", x, y.numpy(), y.numpy(), **attrs), tape.gradient(y, source, y).numpy())


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.int32, np.uint8])
def test_patches_and_dilation(dtype):
    rng = np.random.default_rng(10)
    for _ in range(ROUNDS):
        x, window = sample(rng, (2, *numbers(rng, 4, 8, 2), 2), dtype), numbers(rng, 1, 3, 2)
        attrs = {"strides": framed(numbers(rng, 1, 3, 2)), "rates": framed(numbers(rng, 1, 2, 2))}
        attrs |= padded(rng, PADDINGS[:2], [])
        check_op("ExtractImagePatches", x, ksizes=framed(window), **attrs)
        check_op("Dilation2D", x, sample(rng, (*window, 2), dtype), **attrs)
    check_op(
        "ExtractVolumePatches",
        sample(rng, (1, 3, 4, 5, 2), dtype),
        ksizes=[1, 2, 2, 3, 1],
        strides=[1, 1, 2, 2, 1],
        padding="SAME",
    )


@pytest.mark.parametrize("op", ["_FusedConv2D", "_FusedDepthwiseConv2dNative", "_FusedMatMul"])
@pytest.mark.parametrize("activation", [None, "Relu", "Relu6", "Elu", "LeakyRelu"])
@pytest.mark.parametrize("first", ["BiasAdd", "FusedBatchNorm"])
def test_fused_ops_match_their_parts(op, activation, first):
    rng = np.random.default_rng(11)
    shapes = (
        [(5, 3), (3, 3)] if op == "_FusedMatMul" else [(1, 4, 4, 3), (2, 2, 3, 1 if "Depthwise" in op else 3)]
    )
    attrs = {} if op == "_FusedMatMul" else {"strides": [1] * 4, "padding": "SAME"}
    with tf.Graph().as_default() as graph:
        x, weights = (tf.constant(3 * sample(rng, shape)) for shape in shapes)
        args = [tf.constant(abs(sample(rng, 3))) for _ in range(1 if first == "BiasAdd" else 4)]
        names = ("a", "b") if op == "_FusedMatMul" else ("input", "filter")
        y = getattr(tf.raw_ops, op.removeprefix("_Fused"))(
            **dict(zip(names, (x, weights))), **attrs, name="fused"
        )
        y = (
            y + args[0]
            if first == "BiasAdd"
            else tf.nn.batch_normalization(y, *args[2:], args[1], args[0], 1e-4)
        )
        y = getattr(tf.raw_ops, activation)(features=y) if activation else y
    with v1.Session(graph=graph) as session:
        want = session.run(y)
    graph_def = graph.as_graph_def()
    (node,) = (node for node in graph_def.node if node.name == "fused")
    node.op = op
    node.input.extend(arg.name for arg in args)
    node.attr["num_args"].i = len(args)
    node.attr["fused_ops"].list.s.extend(name.encode() for name in (first, activation) if name)
    for name in ("grad_a", "grad_b", "explicit_paddings"):
        node.attr.pop(name, None)
    if op == "_FusedConv2D":
        node.attr["TArgs"].list.type.extend([tf.float32.as_datatype_enum] * len(args))
    with tfless.Session(tfless.Graph.from_bytes(graph_def.SerializeToString())) as session:
        assert_same(session.run("fused:0"), want, atol=1e-4)


@pytest.mark.parametrize("window", [[1, 1, 0], [1e-6, 2e-6, 0], [0, 2e-5, -1]])
def test_a_max_pool_in_three_dimensions_gives_its_gradient_to_all_ties(window):
    x = np.float32(window).reshape(1, 1, 1, 3, 1)
    attrs = {"ksize": [1, 1, 1, 3, 1], "strides": [1] * 5, "padding": "VALID"}
    y = x.max(keepdims=True)
    check_op("MaxPool3DGrad", x, y, np.ones_like(y), **attrs)
