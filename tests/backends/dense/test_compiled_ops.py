"""Each dense op compiled, for fixed and for changing shapes, on ordinary and on extreme inputs."""

import numpy as np
import pytest
import tensorflow as tf
from backends.dense.harness import Subject, floats

from oracle import Failure, sample, v1
from tfless.ir.op_defs import op_def

raw = tf.raw_ops
DTYPES = {"f": np.float32, "d": np.float64, "i": np.int32, "l": np.int64, "b": np.bool_, "B": np.uint8}
"""In a case, "f:nm3" is a float32 input whose sizes n and m change from run to run."""

W = floats(3, 3, 3, 4)


def each(ops, *specs):
    def call(op):
        return lambda *args: getattr(raw, op)(**dict(zip((arg.name for arg in op_def(op).inputs), args)))

    return [pytest.param(call(op), spec, id=f"{op} {spec}") for op in ops.split() for spec in specs]


def case(function, spec):
    return pytest.param(function, spec, id=spec)


def transposed(x, stride, padding, kernel=3):
    n, h, w, _ = tf.unstack(tf.shape(x))
    extra = 0 if padding == "SAME" else max(kernel - stride, 0)
    shape = [n, h * stride + extra, w * stride + extra, 2]
    return tf.nn.conv2d_transpose(x, floats(kernel, kernel, 2, 3), shape, stride, padding)


def batch_norm(op, x, training=False):
    moments = dict.fromkeys(("mean", "variance"), np.abs(floats(0 if training else 3)))
    return op(x=x, scale=floats(3), offset=floats(3, seed=1), is_training=training, **moments)[0]


CASES = [
    *each("Abs Neg Square Sign", "f:nm", "l:n"),
    *each("Ceil Cos Exp Floor Inv IsFinite IsInf IsNan Log Log1p Reciprocal Relu Relu6", "f:nm", "d:n"),
    *each("Rint Round Rsqrt Sin Sqrt Tanh", "f:nm", "d:n"),
    *each("Elu Erf Erfc LeakyRelu LogSoftmax Selu Sigmoid Softmax Softplus Softsign", "f:nm"),
    *each("Add AddV2 Sub Mul Maximum Minimum SquaredDifference", "f:nm f:m", "l:nm l:n1", "i:n i:"),
    *each("Equal NotEqual Less LessEqual Greater GreaterEqual", "f:nm f:m", "l:n l:n"),
    *each("Div RealDiv DivNoNan MulNoNan Pow", "f:nm f:m"),
    *each("LogicalAnd LogicalOr", "b:nm b:m"),
    *each("LogicalNot", "b:n"),
    *each("OnesLike ZerosLike", "f:nm", "b:n"),
    *(case(lambda *args: v1.where(*args), spec) for spec in ("b:n f:nm f:nm", "b:n l:n l:n", "b: b:n b:n")),
    *each("SelectV2", "b:m f:nm f:"),
    *each("BiasAdd", "f:nkm f:m"),
    *each("MatMul", "f:nk f:km", "d:nk d:km"),
    *each("BatchMatMul", "f:knm f:kmn"),
    *each("BatchMatMulV2", "f:1nm f:kmn"),
    case(lambda a, b: raw.BatchMatMulV3(x=a, y=b, Tout=tf.float32, adj_x=True, adj_y=True), "f:kmn f:nm"),
    case(lambda a, b: tf.matmul(a, b, transpose_a=True, transpose_b=True), "f:kn f:mk"),
    case(lambda a, b: tf.add_n([a, b, a]), "f:nm f:nm"),
    case(lambda x: (x // 3, x % 3), "l:nm"),
    case(lambda x, y: (x // (tf.abs(y) + 1), x % (tf.abs(y) + 1)), "i:nm i:m"),
    case(lambda x: raw.ClipByValue(t=x, clip_value_min=-0.5, clip_value_max=1.0), "f:nm"),
    case(lambda x: [tf.cast(x, dtype) for dtype in (tf.int32, tf.int64, tf.bool, tf.float16)], "f:nm"),
    case(lambda x: tf.cast(x, tf.float32), "d:nm"),
    case(lambda x: [tf.cast(x, to) for to in (tf.int32, tf.uint8, tf.int16, tf.bool, tf.float32)], "l:nm"),
    case(lambda x: tf.cast(x, tf.float32) / 255, "B:nm"),
    case(lambda x: -raw.Snapshot(input=raw.PreventGradient(input=tf.stop_gradient(x))), "f:n"),
    case(lambda x: -tf.ensure_shape(x, [None, 3]), "f:n3"),
    case(lambda x, y: (tf.shape_n([x, y]), tf.size(x), raw.Rank(input=x) + tf.shape(y)), "f:nm f:k"),
    case(lambda x: tf.reshape(x, [tf.shape(x)[1], -1, 3]), "f:nm3"),
    case(lambda x: (tf.squeeze(x, [1]), tf.expand_dims(x, -1), tf.transpose(x, [2, 0, 1])), "f:n1m"),
    case(lambda x, y: (tf.concat([x, y], -1), raw.Concat(concat_dim=1, values=[y, x])), "f:nm f:nk"),
    case(lambda x, y: (tf.stack([x, y], 1), tf.stack([x, y], -1)), "l:nm l:nm"),
    case(lambda x, y: tf.fill(tf.shape(x), y) + x, "f:nm f:"),
    case(lambda x, y: tf.broadcast_to(y, tf.shape(x)), "f:nm f:m"),
    case(lambda x: (tf.tile(x, [2, tf.shape(x)[0]]), tf.tile(x[:, None], [1, 3, 1])), "f:nm"),
    case(lambda x: tf.range(tf.shape(x)[0]) + x, "i:n"),
    case(lambda x: tf.reverse(x, [0, -1]), "f:nkm"),
    case(lambda x, n: tf.reverse_sequence(x, tf.abs(n) % 5, 1, 0), "f:n4m l:n"),
    case(lambda x: (tf.pad(x, [[1, 0], [2, 3]]), tf.pad(x, [[0, 0], [1, 1]], constant_values=2.0)), "f:nm"),
    case(lambda x: [tf.pad(x, [[0, 1], [1, 1]], mode) for mode in ("REFLECT", "SYMMETRIC")], "f:nm"),
    case(lambda x: (tf.one_hot(x, 5), tf.one_hot(x, 4, 3, -1, axis=0)), "i:nm"),
    case(lambda x: (tf.linalg.band_part(x, -1, 0), tf.linalg.band_part(x, 1, 2)), "f:knm"),
    case(lambda x: (x[1:, ::2], x[-1], x[..., None, 0], x[::-1, :-1, None], x[:, : tf.shape(x)[0]]), "f:nmk"),
    case(lambda x: (x[3:0:-2], x[-9:9], x[2]), "f:5n"),
    case(lambda x: (tf.slice(x, [1, 0], [-1, 2]), tf.slice(x, [0, 1], tf.shape(x) - 1)), "f:nm"),
    case(lambda x: (tf.split(x, 3, 1), tf.split(x, [1, -1, 2], 1), tf.unstack(x, axis=1)), "f:n6"),
    case(lambda x, i: (tf.gather(x, i % 2, axis=1), raw.Gather(params=x, indices=i % 2)), "f:nm i:k2"),
    case(lambda x, i: tf.gather(x, i % 2, batch_dims=1), "f:nm3 l:nk"),
    case(lambda x, i: tf.gather_nd(x, i % 2), "f:nm3 l:k2"),
    *(
        case(lambda x, f=f: (f(x, [0, -1]), f(x, 1, keepdims=True), f(x, [])), spec)
        for f, specs in (
            (tf.reduce_sum, "fil"), (tf.reduce_max, "fl"), (tf.reduce_min, "di"), (tf.reduce_mean, "fd"),
            (tf.reduce_all, "b"), (tf.reduce_any, "b"),
        )
        for spec in (f"{dtype}:nmk" for dtype in specs)
    ),
    *(case(lambda x: tf.reduce_prod(x, 1), spec) for spec in ("f:nm", "i:nm")),
    case(lambda x: (tf.argmax(tf.round(x), 1), tf.argmin(tf.round(x), 0, tf.int32)), "f:nm"),
    case(lambda x: (tf.cumsum(x, 1), tf.cumsum(x, 0, exclusive=True, reverse=True)), "f:nm"),
    *(
        case(lambda *args, equation=equation: raw.Einsum(inputs=args, equation=equation), spec)
        for equation, spec in (
            ("abc,cde->abde", "f:nm3 f:3k2"), ("aecd,abcd->acbe", "f:nm2k f:n32k"), ("ab,b->a", "f:nm f:m"),
            ("abcd,cde->abe", "f:nm2k f:2k3"), ("...ab,...bc->...ca", "f:k1nm f:3m2"), ("a,b->ab", "f:n f:m"),
            ("abc->ca", "f:nmk"), ("ab,ab->", "f:nm f:nm"), ("abz,bc->c", "f:nm2 f:mk"),
        )
    ),
    case(lambda x: tf.nn.conv2d(x, W, 1, "SAME", dilations=[2, 1]), "f:nHW3"),
    case(lambda x: tf.nn.conv2d(x, W, 2, "SAME"), "f:nHW3"),
    case(lambda x: tf.nn.conv2d(x, W, [2, 3], "VALID"), "f:nHW3"),
    case(lambda x: tf.nn.conv2d(x, W, 2, [[0, 0], [1, 2], [0, 3], [0, 0]]), "f:nHW3"),
    case(lambda x: tf.nn.conv2d(x, W, 1, "SAME"), "f:nHW6"),
    case(lambda x: tf.nn.conv2d(x, W[:1, :1], 2, "SAME"), "f:nHW3"),
    case(lambda x, w: tf.nn.conv2d(x, w, 1, "VALID"), "f:nHW3 f:2234"),
    case(lambda x: tf.nn.conv1d(x, W[0], 2, "SAME") + 1, "f:nW3"),
    case(lambda x: tf.nn.conv3d(x, floats(2, 1, 2, 3, 2), [1, 1, 1, 2, 1], "SAME"), "f:nmkW3"),
    case(lambda x: tf.nn.depthwise_conv2d(x, W, [1, 2, 2, 1], "SAME"), "f:nHW3"),
    *(
        case(lambda x, args=args: transposed(x, *args), "f:nmk3")
        for args in ((2, "SAME"), (2, "VALID"), (3, "SAME", 2), (3, "VALID", 2), (1, "SAME", 4))
    ),
    case(lambda x: tf.nn.conv2d_transpose(x, W, [tf.shape(x)[0], 5, 6, 3], 2, "SAME"), "f:n334"),
    case(lambda x: tf.nn.conv3d_transpose(x, floats(2, 2, 2, 2, 3), [2, 4, 4, 4, 2], 2, "SAME"), "f:22223"),
    *(
        case(lambda x, f=pool: (f(x, 3, 2, "SAME"), f(x, 2, 3, "VALID"), f(x, 2, 1, "SAME")), spec)
        for pool, spec in (
            (tf.nn.max_pool2d, "f:nHW3"), (tf.nn.avg_pool2d, "f:nHW3"), (tf.nn.max_pool3d, "f:nHW32"),
            (tf.nn.avg_pool3d, "f:nHW32"),
        )
    ),
    *(
        case(lambda x, op=op: batch_norm(op, x), "f:nmk3")
        for op in (raw.FusedBatchNorm, raw.FusedBatchNormV2, raw.FusedBatchNormV3)
    ),
    case(lambda x: batch_norm(raw.FusedBatchNormV3, x, training=True), "f:nmk3"),
    case(lambda x: tf.nn.lrn(x, 2, 1.5, 0.3, 0.75), "f:nmk7"),
    case(lambda x: tf.nn.space_to_depth(tf.nn.depth_to_space(x, 2) * 2, 2), "f:nmk8"),
    case(lambda x: tf.nn.depth_to_space(x, 2), "f:nmk8"),
    case(lambda x: tf.space_to_batch(x, [2, 3], [[1, 0], [2, 0]]), "f:n542"),
    case(lambda x: tf.batch_to_space(x, [2, 3], [[1, 0], [2, 1]]), "f:6232"),
    *(
        case(lambda x, op=op, attrs=attrs: op(images=x, size=[6, 16], **attrs), "f:n342")
        for op, attrs in (
            (raw.ResizeBilinear, {}), (raw.ResizeBilinear, {"align_corners": True}),
            (raw.ResizeBilinear, {"half_pixel_centers": True}), (raw.ResizeNearestNeighbor, {}),
            (raw.ResizeNearestNeighbor, {"half_pixel_centers": True}),
        )
    ),
]  # fmt: skip


def subject_for(function, spec):
    inputs = [(DTYPES[dtype], dims) for dtype, dims in (item.split(":") for item in spec.split())]
    declared = [(dtype, [int(dim) if dim.isdigit() else None for dim in dims]) for dtype, dims in inputs]
    return Subject(function, *declared), inputs


def draw(rng, inputs, sizes):
    return [
        sample(rng, [sizes(dim) if dim.isalpha() else int(dim) for dim in dims], dtype)
        for dtype, dims in inputs
    ]


def extreme(rng, x):
    if x.dtype.kind == "f":
        values = [np.nan, np.inf, -np.inf, 0.0, -0.0, 1e-20, 30.0, -30.0, 100.0, -100.0]
    else:
        values = (
            [0, 1] if x.dtype.kind in "bu" else [np.iinfo(x.dtype).max, np.iinfo(x.dtype).min, 2**31 - 1, -1]
        )
    chosen = rng.choice(np.array(values, x.dtype), rng.integers(1, 3))
    return np.where(rng.random(x.shape) < rng.choice([0.05, 0.4, 1]), rng.choice(chosen, x.shape), x)


@pytest.mark.parametrize(("function", "spec"), CASES)
def test_op(function, spec):
    rng = np.random.default_rng(0)
    subject, inputs = subject_for(function, spec)
    for run in range(7):
        sizes = {"n": 2 + run, "m": 2 + run % 3, "k": 5 - run % 4, "H": 5 + run, "W": 11 - run % 5}
        assert not isinstance(subject.check(*draw(rng, inputs, sizes.get)), Failure)
    if "d:" in spec:  # The engine leaves doubles to the kernels.
        assert not subject.explained().compiled
    else:
        subject.assert_compiled()

    for _ in range(8):
        subject.check_with_kernels(*(extreme(rng, x) for x in draw(rng, inputs, sizes.get)))
    for _ in range(10):
        subject.check_with_kernels(*draw(rng, inputs, lambda _: rng.choice([0, 1, 1, 1, 2, 2, 2, 3])))


@pytest.mark.parametrize("dtype", [np.int32, np.int64])
@pytest.mark.parametrize("bad", [-1, -4, 4])
def test_a_bad_index_is_an_error_after_good_ones(dtype, bad):
    for function in (tf.gather, lambda x, i: tf.gather_nd(x, i[:, None])):
        subject = Subject(function, (np.float32, [4, 2]), (dtype, [2]))
        subject.check(floats(4, 2), dtype([0, 3]))
        subject.assert_compiled()
        assert subject.check(floats(4, 2), dtype([0, bad])).code == "INVALID_ARGUMENT"


@pytest.mark.parametrize("divisor", [0, -1, -3])
def test_integer_division_by_zero_or_a_negative_number(divisor):
    subject = Subject(lambda x, y: (x // y, x % y), (np.int32, [2]), (np.int32, []))
    subject.check(np.int32([-7, 7]), np.int32(2))
    subject.assert_compiled()
    subject.check(np.int32([-7, 7]), np.int32(divisor))


@pytest.mark.parametrize("function", [tf.sigmoid, tf.math.erfc, tf.math.log1p, tf.nn.softplus, tf.tanh])
def test_small_results_keep_their_relative_accuracy(function):
    subject = Subject(function, np.float32)
    subject.check(np.float32([-40, -17, -9, -1e-9, 1e-12, 1e-4, 3, 6, 9]), atol=0)
    subject.assert_compiled()
