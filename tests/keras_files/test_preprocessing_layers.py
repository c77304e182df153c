import zipfile

import numpy as np
import pytest
import tensorflow as tf

import tfless
from keras_files.harness import (
    Bench,
    answer_of,
    assert_same,
    both_versions,
    check_model,
    keras2,
    keras3,
    save,
)

TEXTS = ["The cat, the HAT!", "Ünï\tcode  cat's", "", "a b c d e f hat"]
TOKENS = np.array([["a", "zz", ""], ["é", "a", "a"]], object)
NUMBERS = np.array([[3, 0, -7], [12, 3, 5]], np.int64)
BINS = np.array([[0, 2, 2], [3, 1, 0]], np.int32)
MODES = ("int", "multi_hot", "count")


def adapted(layer, data):
    if hasattr(layer, "compile"):
        layer.compile(run_eagerly=True)
    layer.adapt(np.asarray(data))
    return layer


@both_versions
def test_lookups(keras, tmp_path):
    layers, bench = keras.layers, Bench(keras)
    tokens, numbers, bins = (bench.input(value=x) for x in (TOKENS, NUMBERS, BINS))
    for mode in MODES:
        bench.add(layers.StringLookup(vocabulary=["é", "a"], mask_token="", output_mode=mode)(tokens))
        bench.add(layers.IntegerLookup(8, 3, 0, vocabulary=[5, 3], output_mode=mode)(numbers))
    padded = {"max_tokens": 6, "pad_to_max_tokens": True, "output_mode": "tf_idf"}
    bench.add(layers.StringLookup(vocabulary=["a", "b"], idf_weights=[0.5, 2.0], **padded)(tokens))
    bench.add(layers.StringLookup(num_oov_indices=2, vocabulary=["[UNK]", "[UNK]", "a"])(tokens))
    bench.add(
        layers.IntegerLookup(num_oov_indices=0, vocabulary=[3, 0, 1], output_mode="one_hot")(bins[:, :1])
    )
    bench.add(layers.StringLookup(vocabulary=["x", "y"], mask_token="-", invert=True)(bins))
    bench.add(layers.IntegerLookup(vocabulary=[7, 9], invert=True)(bins))
    if keras is keras3:
        bench.add(layers.IntegerLookup(None, 3, vocabulary=[3], oov_method="farmhash", salt=5)(numbers))
        bench.add(layers.StringLookup(vocabulary=["a"], output_mode="one_hot")(tokens))
    bench.check(tmp_path, random_weights=False)


@both_versions
def test_text_and_learned_vocabularies(keras, tmp_path):
    layers, bench = keras.layers, Bench(keras)
    texts, tokens = (
        bench.input(value=np.array(TEXTS, object)[:, None]),
        bench.input(value=np.tile(TOKENS, (2, 1))),
    )
    for options in ({"output_sequence_length": 5}, {"output_mode": "tf_idf", "ngrams": 2, "max_tokens": 9}):
        bench.add(adapted(layers.TextVectorization(**options), TEXTS[:2])(texts))
    bench.add(
        adapted(layers.IntegerLookup(mask_token=0), NUMBERS)(bench.input(value=np.tile(NUMBERS, (2, 1))))
    )
    known = {"vocabulary": ["a", "cat", "The", "ü", "Ü", "a a", "c d e"]}
    for options in (
        {"standardize": None, "split": "character"},
        {"standardize": "lower", "output_mode": "multi_hot", "ngrams": (1, 3)},
        {"standardize": "strip_punctuation", "ragged": True},
    ):
        bench.add(layers.TextVectorization(**known, **options)(texts))
    bench.add(layers.TextVectorization(**known, split=None, ngrams=2, output_sequence_length=7)(tokens))
    bench.check(tmp_path, formats=["keras"], random_weights=False)


@both_versions
def test_bins_and_hashes(keras, tmp_path):
    layers, bench = keras.layers, Bench(keras)
    tokens, numbers, bins = (bench.input(value=x) for x in (TOKENS, NUMBERS, BINS))
    x = bench.input((3,))
    for mode in MODES:
        bench.add(layers.Hashing(5, "a", output_mode=mode)(tokens), layers.Hashing(7, 0, 11, mode)(numbers))
        bench.add(layers.Discretization([-0.5, 0.1], output_mode=mode)(x))
    bench.add(layers.CategoryEncoding(4)(bins), layers.CategoryEncoding(4, "one_hot")(bins[:, 0]))
    bench.add(layers.CategoryEncoding(4, "count")(bins, count_weights=x))
    bench.add(layers.HashedCrossing(9)((tokens[:, :1], numbers[:, :1])))
    bench.add(layers.HashedCrossing(5, "one_hot")((bins[:, 0], numbers[:, 0])))
    bench.add(adapted(layers.Discretization(num_bins=4), np.linspace(-1, 1, 300))(x))
    sparse = layers.CategoryEncoding(4, "count", sparse=True)(bins)
    bench.add(sparse, layers.Dense(2)(sparse))
    bench.check(tmp_path, formats=["keras"], random_weights=False)


@both_versions
def test_scaling(keras, tmp_path):
    layers, bench = keras.layers, Bench(keras)
    x = bench.input((2, 3))
    data = bench.rng.uniform(0, 9, (4, 2, 3))
    bench.add(*(adapted(layers.Normalization(axis), data)(x) for axis in (-1, None, 1, (1, 2))))
    bench.add(
        layers.Normalization(1, [1, 2], [4, 0.5], invert=True)(x), layers.Normalization(-1, 1.0, 0.0)(x)
    )
    bench.add(layers.Rescaling(0.5, -1)(bench.input(value=BINS)), layers.Rescaling([1.0, 2.0, 3.0])(x))
    if keras is keras3:
        bench.add(layers.Pipeline([layers.Rescaling(2), adapted(layers.Normalization(), data)])(x))
    bench.check(tmp_path, formats=["keras"], random_weights=False)


@both_versions
def test_pictures(keras, tmp_path):
    layers, bench = keras.layers, Bench(keras)
    x, of_any_size = bench.input((6, 9, 3)), bench.input((6, 9, 3), declared=(None, None, 3))
    bench.add(*(layers.Resizing(4, 11, method)(x) for method in ("nearest", "bicubic", "lanczos5")))
    bench.add(layers.Resizing(4, 3, crop_to_aspect_ratio=True)(of_any_size), layers.RandomCrop(3, 4)(x))
    bench.add(layers.CenterCrop(3, 4)(of_any_size), layers.CenterCrop(8, 4)(x))
    if keras is keras2:
        bench.add(
            layers.CenterCrop(8, 4)(of_any_size), layers.RandomHeight(0.5)(x), layers.RandomWidth(0.5)(x)
        )
    bench.add(layers.RandomFlip()(x), layers.RandomTranslation(0.5, 0.5)(x))
    bench.add(
        *(getattr(layers, f"Random{kind}")(0.5)(x) for kind in ("Brightness", "Contrast", "Rotation", "Zoom"))
    )
    bench.check(tmp_path, formats=["keras"])


def test_the_pictures_of_keras_3(tmp_path):
    layers, bench = keras3.layers, Bench(keras3)
    pixels = np.random.default_rng(0).random((2, 7, 9, 3), np.float32)
    pixels[0, ..., 1] = 0.5
    x = bench.input(value=pixels)
    first = {"data_format": "channels_first"}
    bench.add(layers.Resizing(2, 5, antialias=True, **first)(x), layers.CenterCrop(4, 2, **first)(x))
    bench.add(
        layers.Resizing(4, 4, pad_to_aspect_ratio=True, fill_value=3)(x), layers.AutoContrast((0, 1))(x)
    )
    bench.add(layers.ContrastLimitedAdaptiveHistogramEqualization((0, 1), 30.0, (2, 3))(x))
    bench.add(
        layers.ContrastLimitedAdaptiveHistogramEqualization(clip_limit=0, tile_grid_size=(2, 2))(x * 255)
    )
    plain = """AugMix CutMix MixUp Mosaic RandAugment RandomColorJitter RandomElasticTransform
        RandomErasing RandomGaussianBlur RandomGrayscale RandomInvert RandomPerspective RandomShear
        Solarization"""
    bench.add(*(getattr(layers, name)()(x) for name in plain.split()), layers.RandomPosterization(4)(x))
    with_factor = ("ColorDegeneration", "Hue", "Saturation", "Sharpness")
    bench.add(*(getattr(layers, f"Random{name}")(0.5)(x) for name in with_factor))
    bench.check(tmp_path, formats=["keras"])


def test_spectrograms(tmp_path):
    layers, bench = keras3.layers, Bench(keras3)
    sound, stereo = bench.input((100,)), bench.input((40, 2), declared=(None, 2))
    bench.add(layers.MelSpectrogram(32, 12, 21, num_mel_bins=5, top_db=12, ref_power=2.0)(sound))
    bench.add(layers.MelSpectrogram(16, 8, None, "hamming", 800, 4, 50, 300, False, mag_exp=1.0)(sound))
    for number, mode in enumerate(["log", "magnitude", "psd", "real", "imag", "angle", "stft"]):
        options = {"padding": ["valid", "same"][number % 2], "expand_dims": number % 3 == 0}
        bench.add(layers.STFTSpectrogram(mode, 8, 3, **options)(stereo))
    first = bench.input((2, 30))
    bench.add(
        *(
            layers.STFTSpectrogram("psd", 6, expand_dims=x, data_format="channels_first")(first)
            for x in (0, 1)
        )
    )
    bench.check(tmp_path, formats=["keras"])


def vectorizer(**options):
    layer = adapted(keras3.layers.TextVectorization(**options), ["déjà vu", "vu"])
    return keras3.Sequential([keras3.Input((), dtype="string"), layer])


def rewrite_archive(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, change(name, data))


def test_a_vocabulary_that_was_saved_on_windows(tmp_path):
    def as_on_windows(name, data):
        return data.decode().replace("\n", "\r\n").encode("cp1252") if name.endswith(".txt") else data

    model = vectorizer()
    rewrite_archive(path := save(model, tmp_path, "keras"), as_on_windows)
    assert_same(tfless.keras.load_model(path)(["vu déjà x"]), answer_of(model, np.array(["vu déjà x"])))


def test_vocabularies_that_the_file_does_not_hold(tmp_path):
    with pytest.raises(tfless.errors.DataLossError, match="vocabulary is not in the file"):
        tfless.keras.load_model(save(vectorizer(), tmp_path, "h5"))
    broken = keras3.Sequential(
        [keras3.Input((), dtype="string"), adapted(keras3.layers.StringLookup(), ["a\nb"])]
    )
    with pytest.raises(tfless.errors.DataLossError, match="line break"):
        tfless.keras.load_model(save(broken, tmp_path, "keras"))
    (outside := tmp_path / "words.txt").write_text("a\nb")
    linked = keras2.Sequential(
        [keras2.Input((), dtype="string"), keras2.layers.StringLookup(vocabulary=str(outside))]
    )
    with pytest.raises(tfless.errors.PermissionDeniedError, match="outside the model"):
        tfless.keras.load_model(save(linked, tmp_path, "h5"))


def test_a_standardizer_of_the_authors(tmp_path):
    def shout(texts):
        return tf.strings.upper(texts)

    model = vectorizer(standardize=shout)
    path = save(model, tmp_path, "keras")
    with pytest.raises(tfless.errors.UnimplementedError, match="'shout'"):
        tfless.keras.load_model(path)
    loaded = tfless.keras.load_model(path, {"shout": tfless.ops.StringUpper})
    assert_same(loaded(["Vu x"]), answer_of(model, np.array(["Vu x"])))


def test_inputs_out_of_range_are_refused_as_keras_refuses_them(tmp_path):
    x = keras2.Input((1,), dtype="int64")
    for layer in (
        keras2.layers.IntegerLookup(vocabulary=[1], num_oov_indices=0),
        keras2.layers.CategoryEncoding(2),
    ):
        model = keras2.Model(x, layer(x))
        with pytest.raises(tf.errors.InvalidArgumentError):
            answer_of(model, np.array([[2]]))
        with pytest.raises(tfless.errors.InvalidArgumentError, match=layer.name):
            tfless.keras.load_model(save(model, tmp_path, "h5"))([[2]])


def test_feature_columns(tmp_path):
    columns = tf.feature_column
    features = {
        "size": np.float32([[0.5, 2], [-1, 0.1]]),
        "word": TOKENS,
        "share": np.float32([[1, 2, 0], [0.5, 3, 1]]),
        "code": np.array([[1, -1], [7, 2]], np.int64),
    }
    size = columns.numeric_column("size", 2)
    buckets = columns.bucketized_column(size, [0, 1])
    word = columns.categorical_column_with_vocabulary_list("word", ["a", "é"])
    code = columns.categorical_column_with_identity("code", 4, default_value=0)
    categorical = [
        word,
        columns.categorical_column_with_vocabulary_list("code", [2, 1], num_oov_buckets=2),
        columns.crossed_column([buckets, "word", code], 7),
    ]
    hashed = columns.categorical_column_with_hash_bucket("word", 5)
    embeddings = [
        columns.embedding_column(word, 2, max_norm=0.3),
        columns.embedding_column(code, 2, "sum"),
        columns.embedding_column(columns.weighted_categorical_column(hashed, "share"), 3, "sqrtn"),
    ]
    layer = keras2.layers.DenseFeatures(
        [size, buckets, *map(columns.indicator_column, categorical), *embeddings]
    )
    inputs = {
        key: keras2.Input(x.shape[1:], name=key, dtype=tf.as_dtype(x.dtype)) for key, x in features.items()
    }
    check_model(keras2.Model(inputs, layer(inputs)), features, tmp_path)
    first = keras2.Sequential([keras2.layers.DenseFeatures([size, columns.indicator_column(word)])])
    check_model(first, {"size": features["size"], "word": TOKENS[:, :1]}, tmp_path)


def test_a_model_on_the_features_of_a_feature_space(tmp_path):
    space = keras3.utils.FeatureSpace({"a": "float", "b": "integer_hashed"}, hashing_dim=4)
    model = keras3.Model(space.get_inputs(), space.get_encoded_features())
    check_model(model, {"a": np.float32([[1], [2]]), "b": BINS[:, :1]}, tmp_path, formats=["keras"])


def test_the_experimental_layers_of_keras_2(tmp_path):
    layers, bench = keras2.layers.experimental, Bench(keras2)
    bench.add(layers.RandomFourierFeatures(4, scale=2.0)(bench.input((3,))))
    tokens, numbers = bench.input(value=TOKENS), bench.input(value=NUMBERS)
    bench.add(layers.DynamicLookup(3, tf.constant([5, 3, 5], tf.int64))(numbers, learn_vocab=False))
    bench.add(layers.DynamicEmbedding(2, 3, tf.constant(["zz", "a"]))(tokens, learn_vocab=False))
    bench.check(tmp_path, formats=["keras"], random_weights=False)
