"""Models of keys, features, candidates and graphs."""

from __future__ import annotations

from functools import partial
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import layers

from benchmarks.recipes.recipe import Recipe, byte_strings, normal, random, weights_of


def int_table() -> Recipe:
    return table(random.choice(1 << 48, 1_100_000, replace=False))


def string_table() -> Recipe:
    return table(byte_strings(f"sku-{i:x}" for i in random.choice(1 << 32, 110_000, False)))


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


def interactions() -> Recipe:
    """A ranking model that takes the dot product of each pair of its twenty embeddings."""
    fields, buckets = 20, 20_000
    embeddings = tf.Variable(normal(fields * buckets, 32) / 6)
    top = keras.Sequential([layers.Dense(256, "relu"), layers.Dense(128, "relu"), layers.Dense(1)])
    above_diagonal = np.flatnonzero(np.triu(np.ones((fields, fields)), 1))
    top.build((None, len(above_diagonal) + 32))

    def compute(ids: Any) -> Any:
        vectors = tf.gather(embeddings, ids + np.arange(fields, dtype=np.int32) * buckets)
        pairs = tf.reshape(tf.matmul(vectors, vectors, transpose_b=True), [-1, fields * fields])
        return top(tf.concat([tf.gather(pairs, above_diagonal, axis=1), vectors[:, 0]], 1))

    def draw(count: int) -> Any:
        return random.integers(buckets, size=(count, fields), dtype=np.int32)

    return Recipe(compute, draw, [512], state=[embeddings, weights_of(top)])


def nearest_neighbours() -> Recipe:
    """The scores of the 20 nearest of 150,000 vectors."""
    catalogue = tf.Variable(normal(150_000, 96))

    def compute(queries: Any) -> Any:
        return tf.math.top_k(tf.matmul(tf.nn.l2_normalize(queries, 1), catalogue, transpose_b=True), 20)[0]

    return Recipe(compute, lambda n: normal(n, 96), [1, 24], state=catalogue)


def graph_attention() -> Recipe:
    """Three rounds in which each node takes a softmax over the edges that reach it."""
    nodes, heads, width = 4000, 4, 16
    senders, receivers = random.integers(nodes, size=(2, 8 * nodes), dtype=np.int32)
    projections = [tf.Variable(normal(heads * width, heads * width) / 8) for _ in range(3)]
    probes = [tf.Variable(normal(2, heads, width) / 4) for _ in range(3)]

    def compute(states: Any) -> Any:
        for projection, probe in zip(projections, probes):
            values = tf.reshape(states @ projection, [-1, heads, width])
            sending, receiving = (tf.reduce_sum(values * probe[side], -1) for side in range(2))
            scores = tf.nn.leaky_relu(tf.gather(sending, senders) + tf.gather(receiving, receivers))
            highest = tf.math.unsorted_segment_max(scores, receivers, nodes)
            powers = tf.exp(scores - tf.gather(highest, receivers))
            shares = powers / tf.gather(tf.math.unsorted_segment_sum(powers, receivers, nodes), receivers)
            messages = tf.gather(values, senders) * shares[..., None]
            received = tf.math.unsorted_segment_sum(messages, receivers, nodes)
            states += tf.nn.elu(tf.reshape(received, [-1, heads * width]))
        return states

    return Recipe(compute, lambda n: normal(n, heads * width), [nodes], "{:,} nodes", [projections, probes])


def point_cloud() -> Recipe:
    """Each of 1,024 points is compared with its 16 nearest, twice over."""
    edge_layers = [layers.Dense(64, "relu") for _ in range(2)]
    for layer, channels in zip(edge_layers, (3, 64)):
        layer.build((None, None, None, 2 * channels))

    def compute(points: Any) -> Any:
        # The neighbours are found once, since rounding could order near ties among features otherwise.
        distances = tf.reduce_sum(tf.square(points[:, :, None] - points[:, None]), -1)
        nearest = tf.math.top_k(-distances, 16).indices
        for layer in edge_layers:
            centres = tf.tile(points[:, :, None], [1, 1, 16, 1])
            offsets = tf.gather(points, nearest, batch_dims=1) - centres
            points = tf.reduce_max(layer(tf.concat([centres, offsets], -1)), 2)
        return tf.reduce_max(points, 1)

    return Recipe(compute, lambda n: normal(n, 1024, 3), [1], state=list(map(weights_of, edge_layers)))
