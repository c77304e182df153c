"""One or more formulas for each gradient rule. A rule for a gradient op is met in the second derivative."""

from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf
from gradients.checking import USUAL_VIEWS

from oracle import sample, v1

raw = tf.raw_ops
rng = np.random.default_rng(0)


class Case(NamedTuple):
    ops: list[str]
    formula: Any
    inputs: tuple[Any, ...]
    options: dict[str, Any]


CASES: list[Case] = []


def case(ops, formula, *inputs, **options):
    """An input is an array, or the shape of one of random doubles."""
    arrays = tuple(real(*x) if isinstance(x, tuple) else x for x in inputs)
    CASES.append(Case(ops.split(), formula, arrays, options))


def real(*shape):
    return sample(rng, shape, np.float64)


def single(*shape):
    return sample(rng, shape, np.float32)


def complex_(*shape):
    return sample(rng, shape, np.complex128)


def between(low, high, *shape):
    return rng.uniform(low, high, shape or (2, 3))


def unary(names, *inputs, **options):

    def formula(x):
        return [_positional(name, x) for name in names.split()]

    case(names, formula, *inputs, **options)


def binary(names, *inputs, **options):
    case(names, lambda a, b: [_positional(name, a, b) for name in names.split()], *inputs, **options)


def _positional(name, *inputs, **attrs):
    op = getattr(raw, name)
    return op(**dict(zip(op.__signature__.parameters, inputs)), **attrs)


SINGLE = {"step": 3e-3}
"""For ops that compute in float32."""
OWN = {"like_tensorflow": False}
"""TensorFlow has no rule, or one that finite differences refute."""
RANKED = {"views": [view for view in USUAL_VIEWS if view != "unknown ranks"]}
"""TensorFlow builds these only for a known rank."""

# Element-wise
unary("Neg Abs Sign Square Exp Expm1 Sin Cos Tan Atan Sinh Cosh Asinh Erf Erfc Tanh Sigmoid", (2, 3))
unary("Relu Relu6 Elu Selu Softplus Softsign LeakyRelu", real(4, 3) * 4)
unary("Sqrt Rsqrt Reciprocal Inv Log Log1p Acosh Lgamma", between(1.5, 3))
unary("Asin Acos Atanh Erfinv Ndtri", between(0.1, 0.8))
unary("Digamma", between(1.5, 3))
unary(
    "Neg Square Sqrt Rsqrt Reciprocal Exp Log Log1p Sin Cos Tan Sinh Cosh Tanh Sigmoid Conj", complex_(2, 3)
)
unary("Softmax LogSoftmax L2Loss", (2, 3))
case("Polygamma", lambda x: tf.math.polygamma(np.float64(2), x), between(1.5, 3))
case(
    "ReluGrad Relu6Grad EluGrad SeluGrad LeakyReluGrad SoftsignGrad TanhGrad SigmoidGrad",
    lambda x: [
        _positional(op, x * x - 1)
        for op in ("Relu", "Relu6", "Elu", "Selu", "LeakyRelu", "Softsign", "Tanh", "Sigmoid")
    ],
    real(4, 3) * 2,
)
binary("SqrtGrad RsqrtGrad ReciprocalGrad InvGrad SoftplusGrad", between(1, 2), (2, 3))
binary("Add AddV2 Sub Mul MulNoNan SquaredDifference Maximum Minimum Atan2", (2, 1, 3), (4, 1))
binary("Div RealDiv DivNoNan Pow FloorMod Xlogy Xlog1py Xdivy", between(1, 4, 2, 1, 3), between(1, 2, 4, 1))
binary("AddV2 Mul RealDiv Pow", complex_(2, 3), complex_(3))
case("Pow", lambda x: x**3.0, (2, 3))
case("DivNoNan", lambda a, b: tf.math.divide_no_nan(a, b * [1, 0, 1]), (2, 3), (3,))
case(
    "AddN AccumulateNV2",
    lambda a, b: [tf.add_n([a, b, a]), raw.AccumulateNV2(inputs=[a, b], shape=[3])],
    (3,),
    (3,),
    **OWN,
)
case(
    "ClipByValue",
    lambda x, a, b: raw.ClipByValue(t=x, clip_value_min=a, clip_value_max=b),
    (9,),
    -0.5,
    0.4,
    **OWN,
)
case("Select", lambda a, b: [v1.where([True, False], a, b), v1.where(a > 0, a, b)], (2, 3), (2, 3))
case("SelectV2", lambda a, b: tf.where([[[True]], [[False]]], a, b), (4, 3), (3,))
case("Cast", lambda x: tf.cast(tf.cast(x, tf.float64) ** 2, tf.complex128), single(3), **SINGLE)
case("Complex", tf.complex, (2, 3), (3,))
case(
    "Real Imag ComplexAbs Angle",
    lambda z: [tf.math.real(z), tf.math.imag(z), tf.abs(z), tf.math.angle(z)],
    complex_(4),
)
case(
    "FakeQuantWithMinMaxArgs",
    lambda x: tf.quantization.fake_quant_with_min_max_args(x, -1, 1, 4),
    single(9),
    order=0,
)
case(
    "FakeQuantWithMinMaxVars",
    tf.quantization.fake_quant_with_min_max_vars,
    single(9),
    np.float32(-0.5),
    np.float32(0.5),
    order=0,
)
case(
    "FakeQuantWithMinMaxVarsPerChannel",
    tf.quantization.fake_quant_with_min_max_vars_per_channel,
    single(5, 2),
    np.float32([-0.5, -1]),
    np.float32([0.5, 1]),
    order=0,
)

unary("BesselI0e BesselI1e", (2, 3))
binary("Mod TruncateMod NextAfter", real(2, 3) * 4, between(1, 2, 3), **OWN)
case("Igamma", lambda x: tf.math.igamma(np.float64([1.5, 2, 3]), x), between(0.5, 3))

# Reductions
for name in ("Sum", "Mean", "Max", "Min", "Prod", "EuclideanNorm"):
    case(
        name,
        lambda x, op=name: [
            _positional(op, x, axes, keep_dims=keeps)
            for axes, keeps in (([0, -1], False), (1, True), (tf.range(tf.rank(x)), False))
        ],
        (2, 3, 2),
    )
case("Max", lambda x: tf.reduce_max(tf.stack([x, x, x - 1]), 0), (3,))
case("Prod", lambda x: tf.reduce_prod(x, 1), real(3, 3) * [[1, 1, 1], [1, 0, 1], [0, 1, 0]])
case("Prod Mean", lambda z: [tf.reduce_prod(z, 0), tf.reduce_mean(z)], complex_(3, 2))
FLAGS = [(a, b) for a in (False, True) for b in (False, True)]
case(
    "Cumsum Cumprod",
    lambda x: [f(x, -1, *flags) for f in (tf.cumsum, tf.math.cumprod) for flags in FLAGS],
    (2, 3),
)
case(
    "Cumprod",
    lambda x: [tf.math.cumprod(x, 0, *flags) for flags in FLAGS],
    real(5) * [1, 0, 1, 0, 1],
    order=1,
    **OWN,
)

case(
    "CumulativeLogsumexp",
    lambda x: [tf.math.cumulative_logsumexp(x, 1), tf.math.cumulative_logsumexp(x, 1, True, True)[:, :2]],
    (2, 3),
)

# Products
case(
    "MatMul",
    lambda a, b: [raw.MatMul(a=a, b=b, transpose_a=x, transpose_b=y) for x, y in FLAGS],
    complex_(2, 2),
    complex_(2, 2),
)
case(
    "BatchMatMulV2",
    lambda a, b: [raw.BatchMatMulV2(x=a, y=b, adj_x=x, adj_y=y) for x, y in FLAGS],
    complex_(3, 1, 2, 2),
    complex_(2, 2, 2),
)
case(
    "BatchMatMulV2",
    lambda a, b: [raw.BatchMatMulV2(x=a, y=b, adj_x=x, adj_y=y) for x, y in FLAGS],
    (3, 2, 2),
    (2, 2),
)
case(
    "BatchMatMul BatchMatMulV3",
    lambda a, b: [raw.BatchMatMul(x=a, y=b), raw.BatchMatMulV3(x=a, y=b, Tout=a.dtype)],
    (2, 2, 3),
    (2, 3, 4),
)
for equation, shapes in {
    "abc,cd->abd": [(2, 3, 4), (4, 2)],
    "...ij,...jk->...ik": [(2, 1, 2, 3), (4, 3, 2)],
    "...c,cd->...d": [(2, 3, 4), (4, 2)],
    "ax...b,bby->...a": [(2, 3, 2, 4), (4, 4, 2)],
    "iij->j": [(3, 3, 2)],
    "a...b->...": [(2, 3, 4)],
}.items():
    case("Einsum", lambda *x, equation=equation: raw.Einsum(inputs=x, equation=equation), *shapes)
ENTRIES, SIZE = np.array([[0, 1], [1, 0], [1, 2], [2, 2]]), np.array([3, 3])
case(
    "SparseTensorDenseMatMul",
    lambda values, b: [
        raw.SparseTensorDenseMatMul(
            a_indices=ENTRIES, a_values=values, a_shape=SIZE, b=b, adjoint_a=x, adjoint_b=y
        )
        for x, y in FLAGS
    ],
    (4,),
    (3, 3),
)
binary("Cross", (2, 3), (2, 3))
MATRICES = real(2, 3, 3) + 3 * np.eye(3)
case("MatrixInverse MatrixDeterminant", lambda x: [tf.linalg.inv(x), tf.linalg.det(x)], MATRICES)
case("MatrixInverse", lambda x: tf.linalg.inv(x, adjoint=True), MATRICES + complex_(3, 3), **OWN)
case("LogMatrixDeterminant", lambda x: tf.linalg.slogdet(x)[1], MATRICES)
case("MatrixSolve", lambda a, b: [tf.linalg.solve(a, b, flag) for flag in (False, True)], MATRICES, (2, 3, 2))
case(
    "MatrixTriangularSolve",
    lambda a, b: [tf.linalg.triangular_solve(a, b, *flags) for flags in FLAGS],
    MATRICES,
    (3, 2),
)

case("Cholesky", lambda x: tf.linalg.cholesky(tf.matmul(x, x, adjoint_b=True)), MATRICES)
case("SelfAdjointEigV2", lambda x: [tf.linalg.eigh(x)[1] ** 2, tf.linalg.eigvalsh(x)], MATRICES)
case("Qr", lambda x: [part**2 for part in tf.linalg.qr(x)], (2, 4, 3), **OWN)
for shape in ((4, 2), (2, 3)):
    case(
        "Svd",
        lambda x: [*(part**2 for part in tf.linalg.svd(x)), tf.linalg.svd(x, compute_uv=False)],
        shape,
        views=["known sizes"],
    )

# Arrays
case(
    "Identity IdentityN PlaceholderWithDefault EnsureShape CheckNumerics Print",
    lambda a, b: [
        tf.identity_n([a, b])[1],
        v1.placeholder_with_default(a, None),
        tf.ensure_shape(a, [3]),
        tf.debugging.check_numerics(b, "b"),
        v1.Print(a, [b], first_n=0),
    ],
    (3,),
    (2,),
)
unary("Snapshot DeepCopy", (3,), **OWN)
case(
    "Reshape ExpandDims Squeeze",
    lambda x: [tf.reshape(x, [-1]), tf.expand_dims(x, -1), tf.squeeze(x)],
    (2, 1, 3),
)
case(
    "Transpose ConjugateTranspose",
    lambda z: [tf.transpose(z, [1, 2, 0], True), tf.transpose(z)],
    complex_(2, 3, 2),
)
case("Fill", lambda x: tf.fill([2, 3], x), ())
case("BroadcastTo Tile", lambda x: [tf.broadcast_to(x, [2, 2, 4, 3]), tf.tile(x, [2, 3, 1])], (2, 1, 3))
case("Pack Unpack", lambda a, b: [tf.stack([a, b, a], -1), tf.unstack(a, 3, 1)[1]], (2, 3), (2, 3))
case(
    "ConcatV2 Concat",
    lambda a, b: [tf.concat([a, b, a], -1), raw.Concat(concat_dim=1, values=[b, a])],
    (2, 3),
    (2, 1),
)
case(
    "Split SplitV",
    lambda x: [
        tf.split(x, 2, 1)[1],
        *tf.split(x, [1, -1, 2], -1)[:2],
        raw.Split(axis=0, value=x, num_split=1),
    ],
    (2, 4),
)
case(
    "Slice StridedSlice StridedSliceGrad",
    lambda x: [tf.slice(x, [1, 0], [-1, 2]), x[None, ::-2, 1] ** 2],
    (3, 4),
)
case(
    "Pad MirrorPad MirrorPadGrad",
    lambda x: [tf.pad(x, [[1, 0], [2, 1]], mode) ** 2 for mode in ("CONSTANT", "REFLECT", "SYMMETRIC")],
    (2, 3),
)
case(
    "PadV2",
    lambda x, value: raw.PadV2(input=x, paddings=[[1, 0], [2, 1]], constant_values=value),
    (2, 3),
    (),
    **OWN,
)
case(
    "Reverse ReverseV2 ReverseSequence Roll MatrixBandPart",
    lambda x: [
        raw.Reverse(tensor=x, dims=[True, False]),
        tf.reverse(x, [-1]),
        tf.reverse_sequence(x, [3, 2], 1, 0),
        tf.roll(x, [1, -2], [0, 1]),
        tf.linalg.band_part(x, 0, 1),
    ],
    (2, 4),
)
case(
    "SpaceToDepth DepthToSpace SpaceToBatch BatchToSpace SpaceToBatchND BatchToSpaceND",
    lambda x: [
        tf.nn.space_to_depth(x, 2),
        tf.nn.depth_to_space(x, 2),
        raw.SpaceToBatch(input=x, paddings=[[1, 1], [0, 0]], block_size=2),
        raw.BatchToSpace(input=x, crops=[[1, 0], [0, 1]], block_size=2),
        tf.space_to_batch(x, [3], [[1, 0]]),
        tf.batch_to_space(x, [2], [[1, 0]]),
    ],
    (4, 2, 2, 4),
)
unary("Diag DiagPart MatrixDiag MatrixDiagPart", (3, 3))

# Indices
case(
    "Gather GatherV2",
    lambda x: [
        raw.Gather(params=x, indices=[[1, 1], [0, 1]]),
        tf.gather(x, 1),
        tf.gather(x, [[2, 0, 2]], axis=-2),
        raw.GatherV2(params=x, indices=[[1, 1], [0, 1]], axis=2, batch_dims=1),
    ],
    (2, 3, 2),
    **RANKED,
)
case(
    "GatherV2",
    lambda x: raw.GatherV2(params=x, indices=[[1, 1], [0, 2]], axis=-2, batch_dims=-1),
    (2, 3, 2),
    **OWN,
)
case(
    "GatherNd", lambda x: [tf.gather_nd(x, index) for index in ([[1, 2], [1, 2], [0, 0]], [[[0]]])], (2, 3, 2)
)
case("GatherNd", lambda x: tf.gather_nd(x, [1]), (2, 3), **OWN)
case(
    "ScatterNd TensorScatterAdd TensorScatterSub TensorScatterUpdate",
    lambda x, rows: [
        tf.scatter_nd([[1], [1]], rows, [3, 2]),
        tf.tensor_scatter_nd_add(x, [[2], [2]], rows),
        tf.tensor_scatter_nd_sub(x, [[2], [0]], rows),
        tf.tensor_scatter_nd_update(x, [[2], [0]], rows),
    ],
    (3, 2),
    (2, 2),
)
case(
    "TensorStridedSliceUpdate",
    lambda x, y: raw.TensorStridedSliceUpdate(input=x, begin=[0], end=[3], strides=[2], value=y),
    (3, 2),
    (2, 2),
)
case("TopKV2", lambda x: tf.math.top_k(x, 2).values, (2, 2, 4))
case("OneHot", lambda on, off: tf.one_hot([1, -1, 2], 3, on, off), (), (), **OWN)
case(
    "SegmentSum SegmentMean SegmentMax SegmentMin",
    lambda x: [_positional(f"Segment{how}", x, [0, 0, 2, 2, 2]) for how in ("Sum", "Mean", "Max", "Min")],
    (5, 2),
)
case(
    "UnsortedSegmentSum UnsortedSegmentMax UnsortedSegmentMin",
    lambda x: [
        _positional(f"UnsortedSegment{how}", x, [[1, -1, 0], [1, 1, -3]], 2) for how in ("Sum", "Max", "Min")
    ],
    (2, 3, 2),
)
for name in ("SparseSegmentSum", "SparseSegmentMean", "SparseSegmentSqrtN"):
    case(
        f"{name} {name}WithNumSegments",
        lambda x, op=name: [
            _positional(op, x, [3, 1, 1, 0], [0, 0, 0, 2]),
            _positional(f"{op}WithNumSegments", x, [3, 1], [1, 1], 3),
        ],
        (4, 2),
    )
case(
    "SparseTensorDenseAdd SparseToDense",
    lambda values, b: [
        tf.sparse.add(tf.SparseTensor(ENTRIES, values, SIZE), b),
        tf.sparse.to_dense(tf.SparseTensor(ENTRIES, values, SIZE), b[0, 0]),
    ],
    (4,),
    (3, 3),
)
case(
    "SparseReorder SparseSlice SparseFillEmptyRows",
    lambda values, blank: [
        tf.sparse.reorder(tf.SparseTensor(ENTRIES[::-1], values, SIZE)).values,
        tf.sparse.slice(tf.SparseTensor(ENTRIES, values, SIZE), [1, 1], [2, 2]).values,
        tf.sparse.fill_empty_rows(tf.SparseTensor(ENTRIES * 2, values, SIZE * 2), blank)[0].values,
    ],
    (4,),
    (),
)
case(
    "DynamicPartition DynamicStitch ParallelDynamicStitch",
    lambda a, b: [
        tf.dynamic_partition(a, [1, 0, 1], 3)[1],
        tf.dynamic_stitch([[3, 0, 2], 1], [a, b]),
        raw.ParallelDynamicStitch(indices=[[3, 0, 2], 1], data=[a, b]),
    ],
    (3, 2),
    (2,),
)
case("DynamicStitch", lambda a: tf.dynamic_stitch([[1, 0, 1]], [a]), (3, 2), **OWN)
case(
    "MatrixDiagV3 MatrixDiagPartV3 MatrixSetDiag MatrixSetDiagV3",
    lambda x, d: [
        tf.linalg.diag(d, k=1),
        tf.linalg.diag_part(x, k=(-1, 1)),
        raw.MatrixSetDiag(input=x, diagonal=d),
        tf.linalg.set_diag(x, d[1:], k=1),
    ],
    (3, 3),
    (3,),
    views=["known sizes"],
)
case(
    "ExtractImagePatches",
    lambda x: tf.image.extract_patches(x, [1, 2, 3, 1], [1, 1, 2, 1], [1] * 4, "SAME"),
    (1, 3, 4, 2),
    **RANKED,
)
case(
    "ExtractVolumePatches",
    lambda x: tf.extract_volume_patches(x, [1, 2, 2, 1, 1], [1] * 5, "SAME"),
    (1, 2, 3, 2, 1),
    **OWN,
)
case(
    "RaggedTensorToTensor RaggedGather",
    lambda values: [
        (rows := tf.RaggedTensor.from_row_splits(values, [0, 3, 3, 4])).to_tensor(),
        tf.gather(rows, [2, 0, 0]).values,
    ],
    (4, 2),
    **RANKED,
)

case(
    "TensorScatterMax TensorScatterMin",
    lambda x, rows: [
        f(x, [[1], [1], [0]], rows) for f in (tf.tensor_scatter_nd_max, tf.tensor_scatter_nd_min)
    ],
    (3, 2),
    (3, 2),
)
case("UnsortedSegmentProd", lambda x: tf.math.unsorted_segment_prod(x, [1, -1, 1, 0], 2), (4, 2))
case(
    "UnsortedSegmentProd",
    lambda x: tf.math.unsorted_segment_prod(x, [1, 1, 0, 0], 2),
    [0.0, 2, 0, 0],
    order=1,
)
case(
    "Bincount DenseBincount",
    lambda x: [
        raw.Bincount(arr=[1, 5, 1], size=3, weights=x[0]),
        raw.DenseBincount(input=[[1, 5, 1], [0, 2, 2]], size=3, weights=x),
    ],
    (2, 3),
    **OWN,
    **RANKED,
)

# Networks
case(
    "BiasAdd BiasAddV1 BiasAddGrad",
    lambda x, b: [
        tf.nn.bias_add(x, b) ** 2,
        tf.nn.bias_add(x, b, "NCHW") ** 2,
        raw.BiasAddV1(value=x, bias=b),
    ],
    (2, 3, 2, 3),
    (3,),
)
case(
    "SparseSoftmaxCrossEntropyWithLogits",
    lambda x: raw.SparseSoftmaxCrossEntropyWithLogits(features=x, labels=[2, 0])[0] ** 2,
    (2, 3),
)
case(
    "SoftmaxCrossEntropyWithLogits",
    lambda x, y: raw.SoftmaxCrossEntropyWithLogits(features=x, labels=tf.nn.softmax(y))[0] ** 2,
    (2, 3),
    (2, 3),
)
case(
    "CTCLoss",
    lambda x: raw.CTCLoss(
        inputs=x, labels_indices=np.int64([[0, 0], [1, 0]]), labels_values=[1, 0], sequence_length=[3, 2]
    )[0],
    single(3, 2, 3),
    order=1,
    **SINGLE,
)
case(
    "Conv2D Conv2DBackpropInput Conv2DBackpropFilter",
    lambda x, w: [
        tf.nn.conv2d(x, w, [2, 1], "SAME") ** 2,
        tf.nn.conv2d(x, w, 1, [[0, 0], [1, 0], [0, 2], [0, 0]]),
    ],
    (2, 4, 3, 2),
    (3, 2, 2, 3),
)
case(
    "Conv2D",
    lambda x, w: raw.Conv2D(input=x, filter=w, strides=[1] * 4, padding="SAME", dilations=[1, 2, 1, 1]) ** 2,
    (1, 4, 3, 4),
    (2, 2, 2, 4),
    **OWN,
)
case(
    "Conv3D Conv3DBackpropInputV2 Conv3DBackpropFilterV2",
    lambda x, w: tf.nn.conv3d(x, w, [1, 1, 2, 1, 1], "SAME") ** 2,
    (1, 2, 3, 2, 2),
    (2, 2, 1, 2, 2),
)
case(
    "DepthwiseConv2dNative DepthwiseConv2dNativeBackpropInput DepthwiseConv2dNativeBackpropFilter",
    lambda x, w: raw.DepthwiseConv2dNative(input=x, filter=w, strides=[1, 2, 2, 1], padding="SAME") ** 2,
    (1, 4, 3, 2),
    (2, 2, 2, 2),
)
WINDOW = {"ksize": [1, 2, 3, 1], "strides": [1, 2, 1, 1], "padding": "SAME"}
WINDOW_3D = {"ksize": [1, 2, 2, 1, 1], "strides": [1, 1, 2, 1, 1], "padding": "VALID"}
case(
    "AvgPool AvgPoolGrad MaxPool MaxPoolGrad MaxPoolV2 MaxPoolGradV2",
    lambda x: [_positional(op, x, **WINDOW) ** 2 for op in ("AvgPool", "MaxPool", "MaxPoolV2")],
    (2, 3, 4, 2),
)
DISTINCT = rng.permutation(24).reshape(1, 3, 4, 2, 1).astype(np.float32) / 8
case(
    "AvgPool3D AvgPool3DGrad MaxPool3D MaxPool3DGrad",
    lambda x: [_positional(op, x, **WINDOW_3D) ** 2 for op in ("AvgPool3D", "MaxPool3D")],
    DISTINCT,
    **SINGLE,
)
PICTURE = real(1, 3, 4, 1)
case(
    "MaxPoolGradGrad MaxPoolGradGradV2",
    lambda x: [
        _positional(op, PICTURE, raw.MaxPool(input=PICTURE, **WINDOW), x, **WINDOW)
        for op in ("MaxPoolGradGrad", "MaxPoolGradGradV2")
    ],
    (1, 3, 4, 1),
    **OWN,
)
case(
    "MaxPool3DGradGrad",
    lambda x: _positional(
        "MaxPool3DGradGrad", DISTINCT, raw.MaxPool3D(input=DISTINCT, **WINDOW_3D), x, **WINDOW_3D
    ),
    DISTINCT,
    **SINGLE,
)
for name in ("ResizeNearestNeighbor", "ResizeBilinear", "ResizeBicubic"):
    case(
        f"{name} {name}Grad",
        lambda x, op=name: [
            _positional(op, x, [5, 3], half_pixel_centers=True) ** 2,
            _positional(op, x, [2, 6], align_corners=True),
        ],
        single(1, 3, 4, 2),
        **SINGLE,
    )
case(
    "CropAndResize",
    lambda x, boxes: tf.image.crop_and_resize(x, boxes, [0], [2, 2]),
    single(1, 3, 3, 2),
    np.float32([[0.1, 0.2, 0.8, 0.7]]),
    order=1,
    **SINGLE,
)
for name, backward in (
    ("FusedBatchNorm", "FusedBatchNormGradV2"),
    ("FusedBatchNormV2", ""),
    ("FusedBatchNormV3", "FusedBatchNormGradV3"),
):
    case(
        f"{name} {backward}",
        lambda x, scale, offset, op=name: _positional(op, x, scale, offset, [], [])[0],
        single(2, 2, 2, 3),
        single(3),
        single(3),
        **SINGLE,
    )
STATISTICS = (single(2), single(2), single(2), np.float32([1, 2]))
case(
    "FusedBatchNormV3",
    lambda *x: _positional("FusedBatchNormV3", *x, is_training=False, data_format="NCHW")[0],
    single(2, 2, 1, 3),
    *STATISTICS,
    **SINGLE,
    **OWN,
)
case(
    "FusedBatchNormV3",
    lambda *x: _positional("FusedBatchNormV3", *x, *STATISTICS[2:], is_training=False)[0],
    single(2, 2, 1, 2),
    *STATISTICS[:2],
    **SINGLE,
)
case(
    "FusedBatchNormGrad",
    lambda *x: _positional("FusedBatchNormGrad", *x, is_training=False)[:3],
    single(2, 1, 2, 2),
    single(2, 1, 2, 2),
    *STATISTICS[1:],
    **SINGLE,
    **OWN,
)
case("LRN", lambda x: tf.nn.lrn(x, 1, 2.0, 0.5, 0.75), single(1, 2, 2, 4), **SINGLE)

# Pictures
case(
    "ScaleAndTranslate ScaleAndTranslateGrad",
    lambda x: raw.ScaleAndTranslate(images=x, size=[2, 5], scale=[0.7, 1.2], translation=[0.2, 0.0]) ** 2,
    single(1, 3, 4, 2),
    **SINGLE,
)
case("ResizeArea", lambda x: raw.ResizeArea(images=x, size=[2, 5]), single(2, 3, 4, 2), **SINGLE, **OWN)
WARP = {"transforms": [[0.8, 0.3, -0.4, -0.2, 1.1, 0.6, 0, 0]], "output_shape": [4, 4], "fill_value": 2.0}
case(
    "ImageProjectiveTransformV3",
    lambda x: [
        raw.ImageProjectiveTransformV3(images=x, interpolation=how, fill_mode=edge, **WARP) ** 2
        for how, edge in (("NEAREST", "WRAP"), ("BILINEAR", "CONSTANT"), ("BILINEAR", "REFLECT"))
    ],
    (2, 3, 4, 2),
    **SINGLE,
    **OWN,
)
COLOURS = np.array([[[[0.9, 0.3, 0.5], [0.2, 0.8, 0.4]], [[0.3, 0.5, 0.9], [0.7, 0.6, 0.3]]]])
unary("RGBToHSV HSVToRGB", COLOURS, **OWN)
binary("AdjustContrastv2 AdjustHue AdjustSaturation", np.float32(COLOURS), np.float32(0.3), **SINGLE, **OWN)

# Fourier transforms
unary("FFT IFFT FFT2D IFFT2D FFT3D IFFT3D", complex_(2, 3, 4))
case("RFFT", lambda x: [tf.signal.rfft(x, [n]) for n in (4, 5, 8)], (2, 5), **OWN)
case("RFFT RFFT2D", lambda x: [tf.signal.rfft(x), tf.signal.rfft2d(x)], (2, 3, 4), **SINGLE)
case(
    "IRFFT IRFFT2D",
    lambda z: [tf.signal.irfft(z, [4]), tf.signal.irfft2d(z, [4, 4])],
    complex_(2, 4, 3),
    **SINGLE,
)
case(
    "RFFT3D IRFFT3D IRFFT",
    lambda x, z: [tf.signal.rfft3d(x, [2, 4, 3]), tf.signal.irfft3d(z, [3, 2, 5]), tf.signal.irfft(z, [2])],
    (2, 3, 4),
    complex_(2, 3, 3),
    **OWN,
)


# Containers
def lists(x, item):
    kinds = {"element_dtype": x.dtype}
    items = raw.TensorListFromTensor(tensor=x, element_shape=-1)
    first = raw.TensorListGetItem(input_handle=items, index=0, element_shape=-1, **kinds)
    items = raw.TensorListSetItem(input_handle=items, index=1, item=item * first)
    items = raw.TensorListPushBack(input_handle=items, tensor=first * first)
    second = raw.TensorListGetItem(input_handle=items, index=1, element_shape=-1, **kinds)
    shorter, last = raw.TensorListPopBack(input_handle=items, element_shape=-1, **kinds)
    longer = raw.TensorListResize(input_handle=shorter, size=5)
    return [second * last, raw.TensorListStack(input_handle=longer, element_shape=-1, **kinds) ** 2]


def scattered_lists(x, rows):
    where = {"indices": [2, 0, 1], "element_shape": -1}
    items = raw.TensorListScatter(tensor=x, **where)
    items = raw.TensorListScatterIntoExistingList(input_handle=items, tensor=rows, indices=[1, 3])
    other = raw.TensorListScatterV2(tensor=x, num_elements=4, **where)
    return [
        raw.TensorListGather(
            input_handle=part, indices=[3, 1, 1, 0], element_shape=[2], element_dtype=x.dtype
        )
        ** 2
        for part in (items, other)
    ]


def split_lists(x):
    items = raw.TensorListSplit(tensor=x * x, element_shape=-1, lengths=np.int64([1, 2]))
    return [
        raw.TensorListConcat(input_handle=items, element_dtype=x.dtype)[0],
        raw.TensorListConcatV2(input_handle=items, element_shape=-1, leading_dims=[], element_dtype=x.dtype)[
            0
        ],
    ]


def optionals(a, b):
    optional = raw.OptionalFromValue(components=[a * b, b])
    return (
        raw.OptionalGetValue(optional=optional, output_types=[a.dtype] * 2, output_shapes=[None] * 2)[0] ** 2
    )


def arrays(x, item):
    handle, flow = raw.TensorArrayV3(size=4, dtype=x.dtype, clear_after_read=False)
    flow = raw.TensorArrayScatterV3(handle=handle, indices=[2, 0, 1], value=x, flow_in=flow)
    first = raw.TensorArrayReadV3(handle=handle, index=0, flow_in=flow, dtype=x.dtype)
    flow = raw.TensorArrayWriteV3(handle=handle, index=3, value=item * first, flow_in=flow)
    other, other_flow = raw.TensorArrayV3(size=2, dtype=x.dtype)
    other_flow = raw.TensorArraySplitV3(handle=other, value=x, lengths=np.int64([1, 2]), flow_in=other_flow)
    return [
        raw.TensorArrayGatherV3(handle=handle, indices=[3, 0], flow_in=flow, dtype=x.dtype) ** 2,
        raw.TensorArrayConcatV3(handle=other, flow_in=other_flow, dtype=x.dtype)[0] ** 2,
    ]


case(
    "TensorListFromTensor TensorListGetItem TensorListSetItem TensorListPushBack TensorListPopBack "
    "TensorListResize TensorListStack",
    lists,
    (3, 2),
    (2,),
)
case(
    "TensorListScatter TensorListScatterV2 TensorListScatterIntoExistingList TensorListGather",
    scattered_lists,
    (3, 2),
    (2, 2),
    **OWN,
)
case("TensorListSplit TensorListConcat TensorListConcatV2", split_lists, (3, 2), **OWN)
case("OptionalFromValue OptionalGetValue", optionals, (2,), (2,))
case(
    "TensorArrayScatterV3 TensorArrayReadV3 TensorArrayWriteV3 TensorArrayGatherV3 TensorArraySplitV3 "
    "TensorArrayConcatV3",
    arrays,
    (3, 2),
    (2,),
    order=1,
    **OWN,
)
