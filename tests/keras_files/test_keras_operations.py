"""The operations of `keras.ops`, as nodes of a functional model."""

import inspect

import keras
import numpy as np
import pytest
from keras import ops

from keras_files.harness import Bench
from keras_files.operation_inputs import Inputs, assert_ranks_are_known
from tfless.keras.table import find_layer

NEED_CODE = "AssociativeScan Cond ForiLoop JVP Map Scan Switch VectorizedMap WhileLoop"
NOT_SUPPORTED = """CTCLoss ElasticTransform MapCoordinates PerspectiveTransform ReconstructPatches
    ScaleAndTranslate"""


def each(names, *args, **keywords):
    return [getattr(ops, name)(*args, **keywords) for name in names.split()]


def elementwise(t):
    yield each("abs ceil cos cosh erf erfc exp exp2 expm1 floor negative sign sin sinh tan tanh arctan", t.x)
    yield each("arcsinh cbrt copy deg2rad rad2deg fabs i0 round sinc square stop_gradient trunc angle", t.x)
    yield each("arccos arcsin arctanh erfinv lgamma log log10 log1p log2 reciprocal rsqrt sqrt", t.unit)
    yield each("isfinite isinf isnan isneginf isposinf signbit nan_to_num isreal real imag conj", t.odd)
    yield each("absolute bitwise_invert bitwise_not exp logical_not square", t.ints), ops.arccosh(t.unit + 1)
    yield each("add subtract multiply divide true_divide maximum minimum floor_divide mod fmod", t.x, t.y)
    yield each("arctan2 copysign hypot logaddexp logaddexp2 nextafter", t.x, t.y)
    yield each("equal not_equal greater greater_equal less less_equal", t.ints, 1)
    yield each("power float_power gammainc", t.unit, t.unit)
    yield each("fmax fmin heaviside isclose divide_no_nan", t.odd, t.gaps), ops.divide_no_nan(t.x, t.ints)
    yield each("bitwise_and bitwise_or bitwise_xor floor_divide mod fmod divide", t.ints, t.longs)
    yield each("left_shift right_shift bitwise_left_shift bitwise_right_shift", t.ints, 2)
    yield each("logical_and logical_or logical_xor", t.flags, t.ints)
    yield each("gcd lcm", t.labels, np.array([4, -6, 3, 0, 8], np.int32)), ops.ldexp(t.x, t.ints)
    yield ops.clip(t.x, -1, 0.5), ops.round(t.x, 2), ops.round(t.ints, -1), ops.nan_to_num(t.odd, 1, 2, 3)
    yield ops.cast(t.x, "int32"), ops.saturate_cast(t.x * 200, "uint8"), ops.array(t.ints, "float32")
    yield ops.convert_to_tensor(t.x), ops.view(t.x, "int32"), ops.view(t.ints, "int16")
    yield ops.where(t.flags, t.x, 0), ops.where(t.ints, 1, 0.5), ops.select([t.flags, t.x > 0], [t.x, t.y], 2)
    spiral = ops.polar(t.unit, t.x)
    yield ops.view_as_real(spiral), ops.conjugate(spiral), ops.abs(spiral)


def promotion(t):
    operands = [t.flags, t.ints, t.longs, t.half, t.x, ops.cast(t.longs, "uint8")]
    yield [a * b for number, a in enumerate(operands) for b in operands[number + 1 :]]
    yield [(a + 2, 0.5 - a, ops.sum(a), ops.mean(a, 1)) for a in operands if a is not t.half]
    yield t.half * 2, t.x + np.arange(4), t.ints + np.float32(2), ops.concatenate([t.ints, t.x], 1)


def reductions(t):
    yield each(
        "sum mean max min amax amin prod std var ptp logsumexp median", t.x, axis=(0, 2), keepdims=True
    )
    yield each("sum mean max argmax argmin cumsum cumprod count_nonzero average median", t.x)
    yield each("argmax argmin cumsum sort argsort count_nonzero all any diff", t.ints, axis=1)
    yield each("nansum nanprod nanmean nanmax nanmin nanstd nanvar nanargmax nanargmin", t.gaps, axis=-1)
    yield (
        each("nanmax nanargmin nanmean", t.odd, axis=2, keepdims=True),
        each("nancumsum nancumprod", t.gaps, 1),
    )
    yield ops.max(t.x, 1, initial=1.0), ops.max(t.flags, 1), ops.argmax(t.x, 1, keepdims=True)
    yield ops.average(t.x, 1, np.array([1, 2, 3], np.float32)), ops.average(t.x, -1, t.unit)
    yield ops.moments(t.x, [1]), ops.allclose(t.x, t.y, atol=9), ops.diff(t.x, 2), ops.sort(t.steps, 1)
    yield ops.trapezoid(t.x, dx=2.0, axis=1), ops.top_k(t.x, 2), ops.in_top_k(t.ids, t.x, 2)
    yield [
        ops.percentile(t.x, [30, 90], 2, how) for how in ("linear", "lower", "higher", "midpoint", "nearest")
    ]
    yield ops.quantile(t.steps, 0.4, 1, "lower"), ops.nanmedian(t.gaps, 2), ops.argpartition(t.matrix, 1)
    yield ops.nanquantile(t.gaps, 0.3, 2), ops.nanpercentile(t.gaps, 30, 1)
    yield each("segment_sum segment_max segment_min segment_prod", t.vector, t.labels, 3)
    yield ops.bincount(t.labels, minlength=4), ops.bincount(t.ids), ops.histogram(t.vector, 3)


def arranging(t):
    yield ops.reshape(t.x, (-1, 2, 6)), ops.transpose(t.x), ops.swapaxes(t.x, 0, 2), ops.moveaxis(t.x, 0, -1)
    yield ops.squeeze(ops.expand_dims(t.x, (1, -1)), 1), ops.broadcast_to(t.matrix, (2, 3, 4))
    yield (
        each("ravel flip fliplr flipud zeros_like ones_like empty_like tril triu", t.x),
        ops.tril(t.steps, -1),
    )
    yield ops.rot90(t.x, 3, (1, 2)), ops.roll(t.x, 5), ops.roll(t.x, (1, 2), (1, 2)), ops.tile(t.x, (2, 1))
    yield ops.repeat(t.steps, 2, 1), ops.repeat(t.x, [2, 0, 1], 1), ops.full_like(t.x, 3, "int32")
    yield ops.pad(t.x, [(0, 0), (1, 2), (0, 1)], constant_values=2), ops.pad(t.matrix, 1, "reflect")
    yield each("concatenate stack vstack hstack dstack column_stack", [t.matrix, t.matrix * 2])
    yield each("dstack column_stack", [t.vector, t.vector]), ops.append(t.x, t.y), ops.unstack(t.x, axis=1)
    yield ops.split(t.x, [1, 3], 2), ops.array_split(t.x, 3, 2), ops.vsplit(t.matrix, 3), ops.hsplit(t.x, [1])
    yield ops.dsplit(t.x, 2), ops.meshgrid(t.vector, t.vector[:2,]), ops.full((2, 3), t.vector[0])
    yield ops.rearrange(t.matrix, "h (w c) -> (c h) w", c=2)
    yield each("linspace logspace geomspace", abs(t.vector[0]), 3.0, 4), ops.linspace(t.vector, 2.0, 3, False)


def indexing(t):
    yield t.x[:, -1], t.x[..., None, ::-2], t.steps[:, 1:-1]
    yield ops.slice(t.matrix, (1, 1), (2, 2)), ops.slice_update(t.matrix, (2, 1), t.matrix[:2, :2])
    yield ops.take(t.x, [-1, 0], 2), ops.take(t.vector, t.ids), ops.take_along_axis(t.x, t.ids[..., None], 2)
    places = t.labels[:, None]
    yield ops.scatter(places, t.vector, (4,)), ops.scatter_update(t.vector, places[2:4,], t.vector[:2,])
    yield [ops.scatter_update(t.vector, places, t.vector, how) for how in ("add", "max", "min", "mul")]
    yield (
        ops.nonzero(t.flags),
        ops.one_hot(t.ids, 4, 1),
        ops.multi_hot(t.ids, 4),
        ops.isin(t.ids, t.labels[2:,]),
    )
    yield (
        ops.digitize(t.x, np.array([-1, 0.5], np.float32)),
        ops.searchsorted(ops.sort(t.vector), t.x, "right"),
    )
    yield ops.unravel_index(t.labels + 3, (2, 3)), ops.unique(t.ints, True, True, True, True)
    yield ops.diag(t.vector, 1), ops.diag(t.matrix, -1), ops.diagflat(t.matrix), ops.diagonal(t.x, 1, 1, 2)


def algebra(t):
    yield (
        ops.matmul(t.x, t.vector[:4,]),
        t.definite @ t.x,
        ops.dot(t.x, ops.transpose(t.matrix)),
        ops.inner(t.x, t.matrix),
    )
    yield (
        ops.tensordot(t.x, t.matrix),
        ops.tensordot(t.x, t.y, [[0, 2], [0, 2]]),
        ops.vdot(t.vector, t.vector),
    )
    yield ops.einsum("bij,bik,bkl->bjl", t.x, t.definite, t.y), ops.einsum("...i,ji", t.x, t.matrix)
    yield each("outer kron", t.matrix, t.vector), ops.trace(t.x, 1, 1, 2), ops.vander(t.vector, 3)
    yield ops.cross(t.x, t.y, axis=1), ops.cross(t.x[..., :2], t.y[..., :2]), each("cov corrcoef", t.matrix)
    short = t.vector[:2,]
    yield (
        [ops.correlate(*pair, "same") for pair in [(t.vector, short), (short, t.vector)]],
        ops.cdist(t.x, t.y),
    )
    yield ops.correlate(t.vector, short), ops.correlate(short, t.vector, "full")
    yield [ops.norm(t.x, order, -1) for order in (None, 0, 1, 3, np.inf)]
    yield (
        [ops.norm(t.x, order, (1, 2), True) for order in ("fro", "nuc", 1, -2, np.inf)],
        ops.norm(t.matrix, 1),
    )
    yield ops.normalize(t.x), ops.normalize(t.x, 1, 1), ops.svd(t.x, compute_uv=False)
    yield each("cholesky det inv logdet slogdet", t.definite), ops.cholesky(t.definite, upper=True)
    yield ops.cholesky_inverse(ops.cholesky(t.definite)), ops.linalg.matrix_power(t.definite, -3)
    yield (
        ops.solve(t.definite, t.x),
        ops.solve_triangular(t.definite, t.x),
        ops.lstsq(t.matrix, t.vector[:3,]),
    )
    yield ops.linalg.pinv(t.matrix), ops.linalg.matrix_rank(t.x)
    # A factor's sign, and the order of eigenvalues, are open.
    yield [abs(x) for x in (*ops.qr(t.definite), *ops.eigh(t.definite), *ops.svd(t.definite))]


def general_decompositions(t):
    yield ops.sort(ops.real(ops.eig(t.definite)[0])), ops.lu_factor(t.definite[0])


def neural(t):
    yield each("celu elu gelu glu hard_shrink hard_sigmoid hard_silu hard_tanh leaky_relu log_sigmoid", t.x)
    yield each("relu relu6 selu sigmoid silu soft_shrink softplus softsign sparse_plus sparse_sigmoid", t.x)
    yield each("squareplus tanh_shrink", t.x), ops.threshold(t.x, 0.5, 2.0), ops.gelu(t.x, False)
    yield each("celu elu hard_shrink leaky_relu soft_shrink", t.x, 0.7), ops.softmax(t.x, (1, 2))
    yield each("softmax log_softmax", t.x, 1), ops.sparsemax(t.matrix, 0)
    kernel, first = t.floats(3, 3, 3, 2), {"data_format": "channels_first"}
    yield ops.conv(t.pictures, kernel, 2, "same"), ops.depthwise_conv(t.pictures, kernel, dilation_rate=2)
    yield (
        ops.separable_conv(t.pictures, kernel, t.floats(1, 1, 6, 2)),
        ops.conv(t.x, t.floats(2, 3, 2), **first),
    )
    yield ops.conv_transpose(t.pictures, t.floats(3, 3, 2, 3), 2), ops.max_pool(t.x, 2, **first)
    yield each("max_pool average_pool", t.pictures, 3, 2, "same")
    yield each("adaptive_max_pool adaptive_average_pool", t.pictures, (4, 3))
    yield ops.fold(ops.unfold(t.pictures, (3, 2), 1, 1, 2), (8, 3), (3, 2), 1, 1, 2)
    yield ops.depth_to_space(t.volumes[..., 0], 2), ops.space_to_depth(t.pictures, 2)
    three, four = t.floats(3, low=0.5), t.floats(4)
    yield ops.batch_normalization(t.x, three, three, 1, three, three), ops.rms_normalization(t.x, four)
    yield ops.layer_normalization(t.x, four, four), ops.layer_normalization(t.x, axis=(1, 2), epsilon=0.1)
    heads = t.volumes[..., 0]
    yield ops.dot_product_attention(heads, heads[:, :, :2], heads[:, :, 2:], is_causal=True)
    yield ops.dot_product_attention(heads, heads, heads, bias=heads, mask=heads > 0, scale=0.3)
    yield (
        each("binary_crossentropy categorical_crossentropy", t.unit[:, ::-1], t.unit),
        ops.psnr(t.x, t.y, 2.0),
    )
    yield each("binary_crossentropy categorical_crossentropy", t.unit, t.x, from_logits=True)
    yield [ops.sparse_categorical_crossentropy(t.ids, t.unit, flag) for flag in (False, True)]
    yield [ops.ctc_decode(t.x, t.ids[:, 0] + 1, way, 4, 2, mask_index=1) for way in ("greedy", "beam_search")]


def signals(t):
    yield each("fft fft2 ifft2 irfft", (t.x, t.y)), ops.rfft(t.x, 6), ops.irfft((t.x, t.y), 9)
    yield ops.extract_sequences(t.sound, 6, 4), ops.stft(t.sound, 7, 3, 8, "hamming", False)
    yield ops.istft(ops.stft(t.sound, 8, 2, 10), 8, 2, 10), ops.stft(t.sound, 6, 4, 8, None)


def pictures(t):
    image, x, first = ops.image, t.pictures, {"data_format": "channels_first"}
    for method in ("bilinear", "nearest", "bicubic", "lanczos3", "area"):
        yield (
            image.resize(x, (4, 9), method),
            image.resize(x, (3, 3), method, True, crop_to_aspect_ratio=True),
        )
    yield (
        image.resize(x, (5, 3), pad_to_aspect_ratio=True, fill_value=2.0),
        image.resize(t.matrix[..., None], (2, 2)),
    )
    yield image.rgb_to_grayscale(x), image.hsv_to_rgb(image.rgb_to_hsv(x)), image.resize(x, (4, 2), **first)
    yield image.pad_images(x, 1, 2, target_height=9, right_padding=1)
    yield image.crop_images(x, 1, None, 2, 1, target_width=3), image.sobel_edges(x)
    yield image.gaussian_blur(x, (3, 5), (1.0, 2.0)), image.ssim(x, x * x, filter_size=3)
    yield image.affine_transform(x, np.array([1, 0.2, 0, 0.1, 1, 1, 0, 0], np.float32), fill_mode="reflect")
    yield image.extract_patches(x, 3, 2, padding="same"), image.extract_patches(t.volumes, (2, 2, 2))


LONG = [elementwise, reductions, algebra, general_decompositions, neural, signals, pictures]
FAMILIES = [promotion, arranging, indexing, *(pytest.param(x, marks=pytest.mark.long) for x in LONG)]


@pytest.mark.parametrize("family", FAMILIES)
def test_operations(family, tmp_path):
    bench = Bench(keras)
    bench.add(*family(Inputs(bench)))
    loaded = bench.check(tmp_path, formats=["keras"])
    assert_ranks_are_known(bench, loaded)


def test_hdf5_tells_operations_from_layers_of_the_same_name(tmp_path):
    bench = Bench(keras)
    t = Inputs(bench)
    bench.add(t.x + 1, keras.layers.Add()([t.x, t.y]), ops.softmax(t.x, 1), keras.layers.Softmax()(t.x))
    bench.add(ops.concatenate([t.x, t.y]), keras.layers.Concatenate()([t.x, t.y]))
    bench.check(tmp_path, formats=["h5"])


def test_every_operation_is_supported_or_listed():
    modules = [
        getattr(keras.src.ops, x) for x in ("core", "einops", "image", "linalg", "math", "nn", "numpy")
    ]
    classes = {item for module in modules for item in vars(module).values() if inspect.isclass(item)}
    bases = {base for item in classes for base in item.__bases__ if "Operation" in base.__name__}
    names = {item.__name__ for item in classes - bases if issubclass(item, keras.Operation)}
    lacking = {name for name in names - {"SegmentReduction"} if find_layer(f"ops.{name}") is None}
    assert lacking == set(f"{NEED_CODE} {NOT_SUPPORTED}".split())
