"""TensorFlow's functions, as the layers that Keras 2 makes of them."""

import json

import h5py
import numpy as np
import pytest
import tensorflow as tf
import tf_keras as keras
from tf_keras.src.engine.base_layer import TensorFlowOpLayer

import tfless
from keras_files.harness import Bench, save
from keras_files.operation_inputs import Inputs, assert_ranks_are_known

v1 = tf.compat.v1


def each(module, names, *args, **keywords):
    return [getattr(module, name)(*args, **keywords) for name in names.split()]


def elementwise(t):
    yield t.x + 1, 2 - t.x, t.x * t.y, 1 / t.unit, t.unit**2, -t.x, abs(t.x), t.x // t.unit, t.x % t.unit
    yield t.x > 0, t.x >= t.y, t.x < 0, t.x <= t.y, t.ints / 2, t.x * t.floats(4)
    yield t.flags & (t.x > 0), t.flags | (t.x > 0), t.flags ^ (t.x > 0), ~t.flags, v1.div(t.ints, 2)
    yield each(tf.math, "asinh atan ceil cos cosh erf erfc exp expm1 floor log_sigmoid rint round", t.x)
    yield each(tf.math, "sigmoid sign sin sinh softplus square tan tanh angle conj real imag", t.x)
    yield each(tf.math, "acos asin atanh digamma erfinv erfcinv lgamma log log1p ndtri reciprocal", t.unit)
    yield (
        each(tf.math, "rsqrt sqrt reciprocal_no_nan", t.unit),
        each(tf.math, "is_finite is_inf is_nan", t.odd),
    )
    yield each(tf.math, "add divide maximum minimum atan2 squared_difference divide_no_nan equal", t.x, t.y)
    yield each(
        tf.math, "xdivy xlogy xlog1py multiply_no_nan nextafter not_equal igamma igammac", t.unit, t.unit
    )
    yield each(tf.bitwise, "bitwise_and bitwise_or bitwise_xor left_shift right_shift", t.ints, 2)
    yield each(tf, "truncatediv truncatemod", t.ints, 4), tf.realdiv(t.x, 3), tf.bitwise.invert(t.ints)
    yield tf.add_n([t.x, t.y]), tf.math.scalar_mul(2.0, t.x), tf.math.polyval([t.x, t.y, t.x], t.unit)
    yield tf.cast(t.x, tf.int64), tf.saturate_cast(t.x * 200, tf.int8), tf.bitcast(t.x, tf.int32)
    yield tf.clip_by_value(t.x, -1, t.unit), tf.clip_by_norm(t.x, 2.0, [2]), tf.abs(tf.complex(t.x, t.y))
    yield each(tf, "identity stop_gradient convert_to_tensor", t.x), tf.ensure_shape(t.x, [None, 3, 4])
    yield tf.where(t.flags, t.x, 0.0), tf.where(t.flags), v1.where(t.flags[:, 0, 0], t.x, t.y)
    yield tf.acosh(t.unit + 1), tf.quantization.fake_quant_with_min_max_args(t.x, -1, 1)


def reductions(t):
    names = "sum mean max min prod std variance logsumexp euclidean_norm"
    yield [getattr(tf.math, f"reduce_{name}")(t.x, [0, 2], keepdims=True) for name in names.split()]
    yield tf.reduce_all(t.flags, 1), tf.reduce_any(t.flags), tf.reduce_mean(t.ints, 1)
    yield v1.reduce_sum(t.x, reduction_indices=1, keep_dims=True), v1.argmax(t.x, dimension=1)
    yield each(tf.math, "argmax argmin cumsum cumprod cumulative_logsumexp count_nonzero", t.x, 1)
    yield tf.argmax(t.x, output_type=tf.int32), tf.cumsum(t.x, 2, True, True), tf.nn.moments(t.x, [1])
    yield tf.math.top_k(t.x, 2), tf.math.in_top_k(t.ids[:, 0], t.x[:, 0], 2), tf.sort(t.x, 1, "DESCENDING")
    yield tf.argsort(t.x), tf.unique(t.labels), tf.unique_with_counts(t.labels)
    ordered = tf.sort(t.labels)
    for name in ("sum", "mean", "max", "min", "prod"):
        yield getattr(tf.math, f"segment_{name}")(t.vector, ordered)
        yield getattr(tf.math, f"unsorted_segment_{name}")(t.vector, t.labels, 3)


def arranging(t):
    batch, length = tf.shape(t.steps)[0], tf.shape(t.steps)[1]
    yield tf.reshape(t.steps, [batch, -1, 2]), tf.tile(t.x, [1, length, 1]), tf.transpose(t.x), tf.size(t.x)
    yield tf.squeeze(tf.expand_dims(t.x, -1), [-1]), tf.broadcast_to(t.matrix, [batch, 3, 4]), tf.rank(t.x)
    yield tf.concat([t.x, t.steps], 1), tf.stack([t.x, t.y], 1), tf.unstack(t.x, axis=2), tf.reverse(t.x, [1])
    yield tf.split(t.x, [1, -1], 2), tf.split(t.x, 3, 1), tf.roll(t.x, 1, 2), tf.repeat(t.x, length, 1)
    yield tf.pad(t.x, [[0, 0], [1, 2], [0, 1]], constant_values=2), tf.pad(t.matrix, [[1, 1]] * 2, "reflect")
    yield tf.zeros_like(t.x), tf.ones_like(t.x, tf.int32), tf.zeros([batch, 2]), tf.ones([length], tf.int64)
    yield tf.fill([batch, 2], 3.0), tf.range(length), tf.range(1, length, 2, tf.float32), tf.eye(length)
    yield tf.eye(2, batch_shape=[batch]), tf.linspace(0.0, 1.0, length), tf.sequence_mask(t.labels, 3)
    yield tf.sequence_mask(t.ids), tf.reverse_sequence(t.x, t.ids[:, 0], 1), tf.linalg.band_part(t.x, -1, 0)
    yield t.x[:, -1], t.x[..., None, ::-2], t.steps[:, : length - 1], t.x[t.flags], t.x[batch - 1]
    yield (
        tf.slice(t.x, [0, 1, 0], [-1, 2, 2]),
        tf.strided_slice(t.x, [0, 0], [2, 3], [1, 2], shrink_axis_mask=1),
    )
    yield tf.boolean_mask(t.x, [True, False, True], 1), tf.gather(t.x, [2, 0], axis=2)
    yield tf.gather(t.x, t.ids, batch_dims=1), tf.gather_nd(t.x, t.ids[:, None, :2], batch_dims=1)
    yield tf.gather(t.floats(3, 2), t.ids), tf.nn.embedding_lookup(t.matrix, t.ids), tf.one_hot(t.ids, 3)
    yield tf.one_hot(t.ids, 3, 5, -1, axis=1), tf.searchsorted(tf.sort(t.x), t.y)
    places = t.labels[2:4, None]
    yield [
        getattr(tf, f"tensor_scatter_nd_{how}")(t.vector, places, [1.0, 2.0])
        for how in ("add", "sub", "update")
    ]
    yield tf.scatter_nd(places, t.vector[:2], [4]), tf.nn.space_to_depth(t.pictures, 2)
    yield tf.nn.depth_to_space(t.volumes[..., 0], 2), tf.space_to_batch(t.pictures, [2, 2], [[0, 0], [1, 1]])


def algebra(t):
    yield tf.matmul(t.x, t.y, transpose_a=True), t.x @ t.floats(4, 2), tf.linalg.matvec(t.x, t.y[:, 0])
    yield tf.tensordot(t.x, t.matrix, [[2], [1]]), tf.linalg.matrix_transpose(t.x), tf.linalg.adjoint(t.x)
    yield (
        tf.norm(t.x),
        tf.norm(t.x, 1, 2, True),
        tf.linalg.normalize(t.x, axis=1),
        tf.math.l2_normalize(t.x, -1),
    )
    yield each(tf.linalg, "cholesky det inv logdet trace diag_part eigvalsh pinv matrix_rank", t.definite)
    yield each(tf.linalg, "solve triangular_solve", t.definite, t.x), tf.linalg.svd(t.x, compute_uv=False)
    yield tf.linalg.diag(t.x), tf.linalg.set_diag(t.x, t.y[..., 0]), tf.linalg.cross(t.x[..., 0], t.y[..., 0])


def neural(t):
    nn, kernel = tf.nn, t.floats(3, 3, 3, 2)
    yield each(nn, "crelu elu gelu l2_loss leaky_relu log_softmax relu relu6 selu silu softmax softsign", t.x)
    yield (
        nn.gelu(t.x, True),
        nn.leaky_relu(t.x, 0.1),
        nn.softmax(t.x, 1),
        nn.silu(t.x, 1.7),
        nn.lrn(t.pictures),
    )
    yield nn.conv2d(t.pictures, kernel, 2, "SAME"), nn.conv1d(t.x, t.floats(2, 4, 2), 1, "VALID")
    yield nn.conv2d(t.pictures, kernel, [1] * 4, [[0, 0], [1, 2], [0, 1], [0, 0]], dilations=2)
    yield nn.convolution(t.pictures, kernel), nn.depthwise_conv2d(t.pictures, kernel, [1, 2, 2, 1], "VALID")
    yield nn.conv2d_transpose(t.pictures, t.floats(3, 3, 2, 3), [2, 12, 16, 2], 2)
    yield each(nn, "max_pool avg_pool max_pool2d avg_pool2d", t.pictures, [1, 2, 3, 1], 2, "SAME")
    yield each(nn, "max_pool1d avg_pool1d", t.x, 2, 1, "VALID"), nn.max_pool3d(t.volumes, 2, 2, "VALID")
    three = t.floats(3, low=0.5)
    yield nn.bias_add(t.x, t.floats(4)), nn.batch_normalization(t.x, t.y, t.unit, None, t.y, 0.01)
    yield v1.nn.fused_batch_norm(t.pictures, three, three, three, three, is_training=False)[0]
    yield v1.nn.fused_batch_norm(t.pictures, three, three)
    yield each(nn, "sigmoid_cross_entropy_with_logits softmax_cross_entropy_with_logits", t.unit, t.x)
    yield nn.sparse_softmax_cross_entropy_with_logits(t.ids, t.x)


def signals_and_text(t):
    signal, strings, spectrum = tf.signal, tf.strings, tf.complex(t.x, t.y)
    yield each(signal, "fft ifft fft2d ifft2d fftshift ifftshift", spectrum)
    yield signal.mfccs_from_log_mel_spectrograms(t.x)
    yield (
        signal.frame(t.steps, 3, 2, True, 1.0, 1),
        signal.overlap_and_add(t.x, 3),
        signal.stft(t.sound, 7, 3),
    )
    yield each(strings, "lower upper strip length", t.texts), strings.regex_replace(t.texts, "[eo]", "-")
    yield (
        strings.join([t.texts, t.texts], "+"),
        strings.reduce_join(t.texts, 1),
        strings.substr(t.texts, 1, 2),
    )
    yield strings.to_number(strings.as_string(t.ints)), strings.to_hash_bucket_fast(t.texts, 9)


def pictures(t):
    image, x = tf.image, t.pictures
    yield [image.resize(x, (4, 9), method) for method in ("bilinear", "nearest", "gaussian")]
    yield (
        image.resize(x, tf.shape(t.steps)[1:], antialias=True),
        image.resize(x, (5, 5), preserve_aspect_ratio=True),
    )
    yield v1.image.resize(x, (4, 9), align_corners=True), v1.image.resize_bilinear(x, (4, 9))
    yield image.resize_with_pad(x, 5, 5), image.resize_with_crop_or_pad(x, 9, 5), image.central_crop(x, 0.6)
    yield image.crop_to_bounding_box(x, 1, 2, 3, 4), image.pad_to_bounding_box(x, 1, 2, 9, 11)
    yield each(image, "flip_left_right flip_up_down transpose rot90 rgb_to_hsv hsv_to_rgb sobel_edges", x)
    yield image.grayscale_to_rgb(image.rgb_to_grayscale(x)), image.per_image_standardization(t.pixels)
    yield each(image, "adjust_brightness adjust_contrast adjust_gamma adjust_hue adjust_saturation", x, 0.3)
    yield [image.convert_image_dtype(t.pixels, dtype) for dtype in (tf.float32, tf.uint16, tf.int8)]
    yield image.convert_image_dtype(x, tf.uint8), image.adjust_brightness(t.pixels, 0.2)
    yield image.extract_patches(x, [1, 2, 2, 1], [1, 2, 2, 1], [1] * 4, "VALID")
    yield image.crop_and_resize(x, [[0, 0.1, 0.8, 1]], [1], (3, 3))


def ragged(t):
    rows = tf.RaggedTensor.from_tensor(t.x, lengths=t.ids[:, 0])
    unpadded = tf.RaggedTensor.from_tensor(t.ids, padding=0)
    rebuilt = tf.RaggedTensor.from_row_lengths(rows.values, rows.row_lengths())
    yield rows.flat_values, rows.row_splits, rows.nrows(), unpadded.to_tensor(7), rebuilt.to_tensor()


LONG = [elementwise, reductions, algebra, neural, signals_and_text, pictures, ragged]
FAMILIES = [arranging, *(pytest.param(x, marks=pytest.mark.long) for x in LONG)]


@pytest.mark.parametrize("family", FAMILIES)
def test_functions(family, tmp_path):
    bench = Bench(keras)
    bench.add(*family(Inputs(bench)))
    loaded = bench.check(tmp_path, formats=["h5", "keras"] if family is ragged else ["h5"])
    assert_ranks_are_known(bench, loaded)


def test_random_functions_have_their_distributions(tmp_path):
    x = keras.Input((4000,))
    shape = tf.shape(x)
    noise = [tf.random.normal(shape, 3, 2), tf.random.uniform(shape, 1, 4), tf.nn.dropout(x, 0.2)]
    model = tfless.keras.load_model(save(keras.Model(x, noise), tmp_path, "h5"))
    moments = [(y.mean(), y.std()) for y in model(np.ones((5, 4000)))]
    np.testing.assert_allclose(moments, [(3, 2), (2.5, 0.866), (1, 0.5)], atol=0.1)


def test_the_nodes_that_early_tensorflow_2_made_into_layers(tmp_path):
    def as_layer(function, *inputs):
        with tf.Graph().as_default():
            op = tf.nest.flatten(function(*(v1.placeholder(x.dtype, x.shape) for x in inputs)))[0].op
            values = dict(enumerate(map(tf.get_static_value, op.inputs)))
        constants = {position: value for position, value in values.items() if value is not None}
        return TensorFlowOpLayer(op.node_def.SerializeToString(), op.name, constants)(list(inputs))

    bench = Bench(keras)
    t = Inputs(bench)
    bench.add(as_layer(lambda x: 2.0 - x, t.x), as_layer(lambda x, y: tf.concat([x, y], 1), t.x, t.y))
    bench.add(as_layer(lambda x: x[:, 1, ::2], t.x), as_layer(lambda x: tf.split(x, 2, 2), t.x))
    bench.check(tmp_path, formats=["h5"])


def test_functions_that_are_not_built_in_are_listed_and_can_be_supplied(tmp_path):
    x = keras.Input((3,))
    path = save(keras.Model(x, [tf.math.zero_fraction(x), tf.signal.dct(x)]), tmp_path, "h5")
    with pytest.raises(
        tfless.errors.UnimplementedError, match=r"(?s)'tf.math.zero_fraction'.*'tf.signal.dct'"
    ):
        tfless.keras.load_model(path)
    entries = {
        "tf.math.zero_fraction": lambda scope, config, weights, x, **keywords: x + 1,
        "tf.signal.dct": lambda scope, config, weights, x, **keywords: x * 2,
    }
    np.testing.assert_equal(
        tfless.keras.load_model(path, entries)(np.full((1, 3), 3)), [[[4] * 3], [[6] * 3]]
    )


def test_an_unknown_argument_is_refused_by_name(tmp_path):
    x = keras.Input((3,))
    path = save(keras.Model(x, tf.reduce_sum(x, axis=1)), tmp_path, "h5")
    with h5py.File(path, "r+") as file:
        config = json.loads(file.attrs["model_config"])
        config["config"]["layers"][1]["inbound_nodes"][0][3]["skip_nans"] = True
        file.attrs["model_config"] = json.dumps(config)
    with pytest.raises(tfless.errors.UnimplementedError, match="'skip_nans'"):
        tfless.keras.load_model(path)
