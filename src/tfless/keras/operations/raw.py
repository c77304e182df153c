"""TensorFlow's functions that are one op each, whose arguments have the names in the op's definition."""

from __future__ import annotations

from functools import partial
from typing import Any

from tfless.builder.operands import Output
from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import FLOAT32, INT32
from tfless.ir.op_defs import op_def
from tfless.keras.operations.operands import cast, op, outputs_of, tensor
from tfless.keras.operations.registry import TF_FUNCTIONS, tf_function

# By module: the functions whose op has the same name, in capitalised words.
_NAMESAKES = {
    "": """bitcast broadcast_to dynamic_partition dynamic_stitch ensure_shape extract_volume_patches fill
        identity rank reshape scatter_nd slice stop_gradient tile unique unique_with_counts unravel_index""",
    "bitwise.": "bitwise_and bitwise_or bitwise_xor invert left_shift right_shift",
    "linalg.": "cholesky cross qr",
    "math.": """acos acosh add_n asin asinh atan atan2 atanh betainc ceil cos cosh digamma equal erf erfc
        erfinv exp expm1 floor greater greater_equal igamma igammac invert_permutation is_finite is_inf is_nan
        less less_equal lgamma log log1p logical_and logical_not logical_or maximum minimum ndtri not_equal
        polygamma pow reciprocal rint round rsqrt segment_max segment_mean segment_min segment_prod
        segment_sum sigmoid sign sin sinh softplus sqrt square squared_difference tan tanh
        unsorted_segment_max unsorted_segment_min unsorted_segment_prod unsorted_segment_sum xdivy xlog1py
        xlogy zeta""",
    "nn.": "elu l2_loss leaky_relu relu relu6 selu softsign",
    "strings.": "as_string regex_full_match regex_replace substr unicode_script unicode_transcode",
    "compat.v1.image.": "resize_area resize_bicubic resize_bilinear resize_nearest_neighbor",
}
_NAMESAKES_ALSO_IN_V1 = "shape size nn.depth_to_space nn.space_to_depth"
_OTHERS = {
    "batch_to_space": "BatchToSpaceND",
    "broadcast_dynamic_shape": "BroadcastArgs",
    "compat.v1.batch_to_space_nd": "BatchToSpaceND",
    "compat.v1.floor_div": "FloorDiv",
    "compat.v1.nn.depthwise_conv2d_native": "DepthwiseConv2dNative",
    "compat.v1.strings.length": "StringLength",
    "image.hsv_to_rgb": "HSVToRGB",
    "image.rgb_to_hsv": "RGBToHSV",
    "linalg.band_part": "MatrixBandPart",
    "linalg.det": "MatrixDeterminant",
    "linalg.eigh": "SelfAdjointEigV2",
    "linalg.inv": "MatrixInverse",
    "linalg.slogdet": "LogMatrixDeterminant",
    "linalg.solve": "MatrixSolve",
    "linalg.tensor_diag": "Diag",
    "linalg.tensor_diag_part": "DiagPart",
    "linalg.triangular_solve": "MatrixTriangularSolve",
    "math.divide_no_nan": "DivNoNan",
    "math.floordiv": "FloorDiv",
    "math.floormod": "FloorMod",
    "math.multiply": "Mul",
    "math.multiply_no_nan": "MulNoNan",
    "math.negative": "Neg",
    "math.nextafter": "NextAfter",
    "math.subtract": "Sub",
    "nn.local_response_normalization": "LRN",
    "nn.sigmoid": "Sigmoid",
    "nn.softplus": "Softplus",
    "nn.tanh": "Tanh",
    "quantization.fake_quant_with_min_max_args": "FakeQuantWithMinMaxArgs",
    "quantization.fake_quant_with_min_max_vars": "FakeQuantWithMinMaxVars",
    "realdiv": "RealDiv",
    "signal.fft": "FFT",
    "signal.fft2d": "FFT2D",
    "signal.fft3d": "FFT3D",
    "signal.ifft": "IFFT",
    "signal.ifft2d": "IFFT2D",
    "signal.ifft3d": "IFFT3D",
    "space_to_batch": "SpaceToBatchND",
    "space_to_batch_nd": "SpaceToBatchND",
    "stack": "Pack",
    "strings.length": "StringLength",
    "strings.lower": "StringLower",
    "strings.strip": "StringStrip",
    "strings.to_hash_bucket": "StringToHashBucket",
    "strings.to_hash_bucket_fast": "StringToHashBucketFast",
    "strings.to_hash_bucket_strong": "StringToHashBucketStrong",
    "strings.to_number": "StringToNumber",
    "strings.upper": "StringUpper",
    "tensor_scatter_nd_add": "TensorScatterAdd",
    "tensor_scatter_nd_max": "TensorScatterMax",
    "tensor_scatter_nd_min": "TensorScatterMin",
    "tensor_scatter_nd_sub": "TensorScatterSub",
    "tensor_scatter_nd_update": "TensorScatterUpdate",
    "truncatediv": "TruncateDiv",
    "truncatemod": "TruncateMod",
}


def call_op(name: str, /, *given: Any, **arguments: Any) -> Any:
    """The op's one output, or a list of all."""
    definition = op_def(name)
    names = [arg.name for arg in definition.inputs[len(given) :]]
    if missing := [name for name in names if name not in arguments]:
        raise InvalidArgumentError(f"the argument {missing[0]!r} is missing")
    inputs = [*given, *map(arguments.pop, names)]
    outputs = outputs_of(name, *inputs, **arguments)
    return outputs if len(outputs) > 1 or definition.has_list_output else outputs[0]


def _namesake(symbol: str) -> str:
    return "".join(word.capitalize() for word in symbol.rpartition(".")[2].split("_"))


for _symbol in (module + name for module, names in _NAMESAKES.items() for name in names.split()):
    tf_function(_symbol)(partial(call_op, _namesake(_symbol)))
for _symbol in _NAMESAKES_ALSO_IN_V1.split():
    tf_function(_symbol, v1=True)(partial(call_op, _namesake(_symbol)))
TF_FUNCTIONS.update({symbol: partial(call_op, name) for symbol, name in _OTHERS.items()})


@tf_function("compat.v1.nn.fused_batch_norm")
def fused_batch_norm(x: Output, mean: Any = (), variance: Any = (), **arguments: Any) -> list[Output]:
    arguments["epsilon"] = max(arguments.get("epsilon", 1e-3), 1.001e-5)
    return call_op("FusedBatchNormV3", x, mean=mean, variance=variance, U=FLOAT32, **arguments)[:3]


@tf_function("reverse_sequence")
def reverse_sequence(x: Output, seq_lengths: Any, seq_axis: int, batch_axis: int = 0) -> Output:
    return op("ReverseSequence", x, seq_lengths, seq_dim=seq_axis, batch_dim=batch_axis)


@tf_function("strings.reduce_join")
def reduce_join(x: Output, axis: Any = None, keepdims: bool = False, separator: str = "") -> Output:
    axes = op("Range", op("Rank", x) - 1, -1, -1) if axis is None else axis
    return op("ReduceJoin", x, axes, keep_dims=keepdims, separator=separator)


def _random(name: str, shape: Any, dtype: Any, seed: int | None) -> Output:
    return op(name, cast(tensor(shape, shape), INT32), dtype=dtype, **seeds(seed))


def seeds(seed: int | None) -> dict[str, int]:
    """The attributes that TensorFlow gives a random op when no global seed is set."""
    return {} if seed is None else {"seed": 87654321, "seed2": seed % (2**31 - 1)}


def _normal(
    name: str, shape: Any, mean: Any = 0, stddev: Any = 1, dtype: Any = FLOAT32, seed: int | None = None
) -> Output:
    return _random(name, shape, dtype, seed) * stddev + mean


tf_function("random.normal")(partial(_normal, "RandomStandardNormal"))
tf_function("random.truncated_normal")(partial(_normal, "TruncatedNormal"))


@tf_function("random.uniform")
def uniform(
    shape: Any, minval: Any = 0, maxval: Any = 1, dtype: Any = FLOAT32, seed: int | None = None
) -> Output:
    if "int" in str(dtype):
        return op("RandomUniformInt", shape, minval, maxval, Tout=dtype, **seeds(seed))
    return _random("RandomUniform", shape, dtype, seed) * (maxval - minval) + minval


@tf_function("nn.dropout")
def dropout(x: Output, rate: float, noise_shape: Any = None, seed: int | None = None) -> Output:
    shape = op("Shape", x) if noise_shape is None else tensor(noise_shape, x)
    return op("SelectV2", uniform(shape, dtype=x.dtype, seed=seed) >= rate, x / (1 - rate), 0)
