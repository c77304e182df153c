"""Builds the workloads with TensorFlow and Keras: python -m benchmarks.workloads FOLDER NAME ...

Weights are random, since only the form of the work matters.
"""

from __future__ import annotations

import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import layers

from benchmarks.catalogue import Workload

v1 = tf.compat.v1
random = np.random.default_rng(1)
ZERO = np.int64(0)


@dataclass
class Recipe:
    compute: Callable[[Any], Any]
    draw: Callable[[int], Any]
    """Gives a new input of some size."""
    sizes: Sequence[int]
    label: str = "batch {:,}"
    state: Any = ()
    """The variables, tables and layers that `compute` uses."""
    dataflow: bool = False
    """Export as TensorFlow 1 did, with loops made of Switch, Merge and LoopCond."""


def small_call() -> Recipe:
    mean, scale = tf.Variable(20.0), tf.Variable(0.125)
    return Recipe(lambda x: (x - mean) * scale, normal, [4], "{} numbers", [mean, scale])


def counter() -> Recipe:
    """Sums the last digits of numbers that a ResourceCountUpTo hands out."""

    def compute(trips: Any) -> Any:
        issued = v1.get_variable("issued", initializer=ZERO, use_resource=True)

        def take(last: Any, digits: Any) -> Any:
            with tf.control_dependencies([last]):
                number = issued.count_up_to(10**15)
            return number, digits + number % 10

        with tf.control_dependencies([issued.assign(ZERO)]):
            start = tf.identity(ZERO)
        return tf.while_loop(lambda last, _: last + 1 < trips, take, [start, start])[1]

    return Recipe(compute, about, [50_000], "{:,} trips", dataflow=True)


def collatz() -> Recipe:
    """The longest Collatz chain that starts at or below x."""

    def chain_length(start: Any) -> Any:
        value, length = start, tf.constant(ZERO)
        while value != 1:
            value = value * 3 + 1 if value % 2 == 1 else value // 2
            length += 1
        return length

    def compute(start: Any) -> Any:
        longest = tf.constant(ZERO)
        while start > 0:
            longest = tf.maximum(longest, chain_length(start))
            start -= 1
        return longest

    return Recipe(compute, about, [1000], "{:,} chains")


def pipeline() -> Recipe:
    def compute(count: Any) -> Any:
        scrambled = tf.data.Dataset.range(count).map(lambda i: i * 7919 % 1009)
        batches = scrambled.filter(lambda value: value > 300).batch(128)
        return batches.reduce(ZERO, lambda spread, batch: spread + tf.reduce_max(batch) - batch[0])

    return Recipe(compute, about, [20_000], "{:,} elements")


def staging() -> Recipe:
    """Orders arrive in two halves; each is counted while it waits, and taken out once it is whole."""

    def compute(orders: Any) -> Any:
        area = {"dtypes": [tf.int64] * 2, "shared_name": "orders"}

        def handle(key: Any, takings: Any) -> Any:
            put = partial(tf.raw_ops.OrderedMapStage, key=key, **area)
            price = after(takings, put, indices=[1], values=[key % 50])
            unfinished = after(price, tf.raw_ops.OrderedMapIncompleteSize, **area)
            amount = after(unfinished, put, indices=[0], values=[tf.cast(unfinished, tf.int64) + 2])
            halves = after(amount, tf.raw_ops.OrderedMapUnstage, key=key, indices=[0, 1], **area)
            return key + 1, tf.ensure_shape(takings + halves[0] * halves[1], [])

        return tf.while_loop(lambda key, _: key < orders, handle, [ZERO, ZERO])[1]

    return Recipe(compute, about, [5000], "{:,} keys", dataflow=True)


def table(universe: Any) -> Recipe:
    """A table that holds ten in eleven of the keys that it is asked for."""
    known = universe[: len(universe) * 10 // 11]
    contents = tf.lookup.KeyValueTensorInitializer(tf.constant(known), random.permutation(len(known)))
    ids = tf.lookup.StaticHashTable(contents, default_value=-1)

    def draw(count: int) -> Any:
        keys = random.choice(universe, count)
        # Like a request's strings, these share no objects and no cached hashes with one another.
        return byte_strings(key.decode() for key in keys) if keys.dtype == object else keys

    return Recipe(ids.lookup, draw, [100_000], "{:,} lookups", ids)


def wide_and_deep() -> Recipe:
    """A click model: a linear part on a hashed cross, and a network on embeddings and numbers."""
    buckets, listed, hashed = 4096, ("country", "device", "topic"), ("site", "advert", "user")
    vocabularies = {
        name: layers.StringLookup(vocabulary=[f"{name}-{i}" for i in range(buckets - 1)]) for name in listed
    }
    embeddings = {name: tf.Variable(normal(buckets, 24)) for name in (*listed, *hashed, "clicked")}
    wide = tf.Variable(normal(buckets, 1))
    deep = keras.Sequential([layers.Dense(192, "relu"), layers.Dense(96, "relu"), layers.Dense(1)])
    deep.build((None, 24 * len(embeddings) + 12))
    schema = dict.fromkeys((*listed, *hashed), tf.io.FixedLenFeature([], tf.string))
    schema.update(counts=tf.io.FixedLenFeature([12], tf.float32), clicked=tf.io.VarLenFeature(tf.int64))

    def compute(records: Any) -> Any:
        parsed = tf.io.parse_example(records, schema)
        bucket = partial(tf.strings.to_hash_bucket_fast, num_buckets=buckets)
        columns = [parsed["counts"]]
        for name in (*listed, *hashed):
            columns.append(tf.gather(embeddings[name], vocabularies.get(name, bucket)(parsed[name])))
        columns.append(tf.nn.safe_embedding_lookup_sparse(embeddings["clicked"], parsed["clicked"]))
        cross = bucket(tf.strings.join([parsed["site"], parsed["advert"]], "/"))
        return tf.sigmoid(deep(tf.concat(columns, axis=1)) + tf.gather(wide, cross))

    def record() -> bytes:
        example = tf.train.Example()
        features = example.features.feature
        features["counts"].float_list.value[:] = normal(12)
        features["clicked"].int64_list.value[:] = random.choice(buckets, random.poisson(8))
        for name in (*listed, *hashed):
            features[name].bytes_list.value[:] = [f"{name}-{random.integers(buckets + 400)}".encode()]
        return example.SerializeToString()

    state = [embeddings, wide, weights_of(deep), [lookup.lookup_table for lookup in vocabularies.values()]]
    return Recipe(compute, lambda n: np.array([record() for _ in range(n)], object), [1, 256], state=state)


def text() -> Recipe:
    """Sentences are lower-cased, stripped of punctuation, split, looked up, embedded and classified."""
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    words = np.unique(["".join(random.choice(letters, random.integers(3, 10))) for _ in range(16_000)])
    words = random.permutation(words)
    tokenizer = layers.TextVectorization(vocabulary=words[:15_000].tolist(), output_sequence_length=48)
    pooled = [layers.Embedding(15_002, 96), layers.GlobalAveragePooling1D()]
    classifier = keras.Sequential([*pooled, layers.Dense(48, "tanh"), layers.Dense(5)])
    classifier.build((None, 48))

    def review() -> str:
        return " ".join(" ".join(random.choice(words, 12)).capitalize() + end for end in ".!?")

    return Recipe(
        lambda reviews: classifier(tokenizer(reviews)),
        lambda n: byte_strings(review() for _ in range(n)),
        [1, 256],
        state=[weights_of(classifier), tokenizer._lookup_layer.lookup_table],
    )


def lstm() -> Recipe:
    frames = keras.Input((80, 40))
    model = keras.Model(frames, layers.Dense(12)(layers.LSTM(128)(frames)))
    return Recipe(model, lambda n: normal(n, 80, 40), [1, 32], state=weights_of(model))


def transformer() -> Recipe:
    """Four blocks of width 256 that normalise before each part, on 128 tokens."""
    ids = keras.Input((128,), dtype="int32")
    stream = layers.Embedding(10_000, 256)(ids) + normal(1, 128, 256) / 20
    # The exact form needs Erfc, which would leave tf2onnx out of the race.
    gelu = partial(keras.activations.gelu, approximate=True)
    for _ in range(4):
        normalized = layers.LayerNormalization()(stream)
        stream += layers.MultiHeadAttention(num_heads=8, key_dim=32)(normalized, normalized)
        widened = layers.Dense(1024, activation=gelu)(layers.LayerNormalization()(stream))
        stream += layers.Dense(256)(widened)
    model = keras.Model(ids, layers.Dense(3)(layers.GlobalAveragePooling1D()(stream)))
    return Recipe(
        model, lambda n: random.integers(10_000, size=(n, 128), dtype=np.int32), [1], state=weights_of(model)
    )


def image_classifier(make: Callable[..., Any]) -> Recipe:
    model = make(weights=None, classifier_activation="linear")
    # With its initial statistics, batch norm lets the signal fade, and any engine's answer would pass.
    for norm in (layer for layer in model.layers if hasattr(layer, "moving_mean")):
        norm.momentum = 0.0
    model(normal(4, 224, 224, 3), training=True)
    return Recipe(model, lambda n: normal(n, 224, 224, 3), [1], state=weights_of(model))


RECIPES: dict[str, Callable[[], Recipe]] = {
    **{make.__name__: make for make in (small_call, counter, collatz, pipeline, staging)},
    "int_table": lambda: table(random.choice(1 << 48, 1_100_000, replace=False)),
    "string_table": lambda: table(byte_strings(f"sku-{i:x}" for i in random.choice(1 << 32, 110_000, False))),
    **{make.__name__: make for make in (wide_and_deep, text, lstm, transformer)},
    "mobilenet_v2": partial(image_classifier, keras.applications.MobileNetV2),
    "resnet50": partial(image_classifier, keras.applications.ResNet50),
}


def normal(*shape: int) -> Any:
    return random.standard_normal(shape, np.float32)


def about(count: int) -> Any:
    return np.array(count + random.integers(-count // 200, count // 200), np.int64)


def byte_strings(texts: Any) -> Any:
    return np.array([text.encode() for text in texts], object)


def weights_of(model: Any) -> list[Any]:
    return [weight.value for weight in model.weights]


def after(earlier: Any, op: Callable[..., Any], **arguments: Any) -> Any:
    with tf.control_dependencies([earlier]):
        return op(**arguments)


def export(recipe: Recipe, example: Any, path: str) -> None:
    dtype = tf.string if example.dtype == object else example.dtype
    spec = tf.TensorSpec([None, *example.shape[1:]] if example.ndim else [], dtype, name="x")
    if not recipe.dataflow:
        root = tf.train.Checkpoint(state=[recipe.state])
        serve = tf.function(lambda x: {"y": recipe.compute(x)}).get_concrete_function(spec)
        tf.saved_model.save(root, path, {"serving_default": serve})
        return
    v1.disable_control_flow_v2()
    with v1.Session(graph=tf.Graph()) as session:
        x = v1.placeholder(spec.dtype, spec.shape, spec.name)
        outputs = {"y": recipe.compute(x)}
        v1.global_variables_initializer().run()
        v1.saved_model.simple_save(session, path, {"x": x}, outputs)
    v1.enable_control_flow_v2()


def build(workload: Workload) -> None:
    keras.utils.set_random_seed(1)
    recipe = RECIPES[workload.folder.name]()
    cases = {recipe.label.format(size): [recipe.draw(size) for _ in range(2)] for size in recipe.sizes}
    if workload.folder.exists():
        shutil.rmtree(workload.folder)
    export(recipe, recipe.draw(recipe.sizes[0]), str(workload.model))
    workload.write_cases(cases)


if __name__ == "__main__":
    tf.get_logger().setLevel("ERROR")
    for name in sys.argv[2:]:
        print(f"building {name}", file=sys.stderr)
        build(Workload(Path(sys.argv[1], name)))
