"""Hand-written signatures of the kinds that people export from TensorFlow 2."""

import keras
import numpy as np
import pytest
import tensorflow as tf
from zoo.exporting import BATCHES, FULL_BATCHES, check_function, floats, spec

from oracle import strings

SENTENCES = strings(["The cat, the HAT!", "", "naïve  café\tcat", "a b c d e f g", "12 7.5 x"])


def variable(rng, *shape):
    return tf.Variable(floats(rng, *shape))


@pytest.mark.parametrize("name", ["Adam", "Adagrad"])
def test_training_with_sparse_updates(name):
    rng = np.random.default_rng(0)
    table, weights = variable(rng, 6, 4), variable(rng, 4, 3)
    schedule = keras.optimizers.schedules.CosineDecay(0.1, 8)
    optimizer = getattr(keras.optimizers, name)(schedule, clipnorm=1.0)
    optimizer.build([table, weights])

    def train(ids, labels):
        with tf.GradientTape() as tape:
            logits = tf.reduce_mean(tf.nn.embedding_lookup(table, ids), 1) @ weights
            loss = tf.reduce_sum(tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits))
        before = tf.identity(table)
        optimizer.apply_gradients(zip(tape.gradient(loss, [table, weights]), [table, weights]))
        return {"loss": loss, "before": before, "after": tf.identity(table)}

    calls = [(rng.integers(0, 6, (n, 2), np.int32), rng.integers(0, 3, n, np.int32)) for n in BATCHES]
    specs = {"ids": spec(None, 2, dtype=tf.int32), "labels": spec(None, dtype=tf.int32)}
    check_function(train, specs, calls, [table, weights, optimizer])


def test_greedy_and_sampled_decoding():
    rng = np.random.default_rng(0)
    table, mixing = variable(rng, 7, 4), variable(rng, 4, 4)

    def decode(first):
        def step(i, token, cache, done, written):
            query = tf.gather(table, token)[:, None]
            cache = tf.concat([cache, query @ mixing], 1)
            state = tf.nn.softmax(tf.matmul(query, cache, transpose_b=True)) @ cache
            logits = tf.matmul(state[:, 0], table, transpose_b=True)
            cutoff = tf.sort(logits, direction="DESCENDING")[:, 2:3]
            drawn = tf.random.stateless_categorical(
                tf.where(logits < cutoff, -1e9, logits), 1, [i, 1], tf.int32
            )
            token = tf.where(done, 0, tf.where(i % 2 == 0, tf.argmax(logits, 1, tf.int32), drawn[:, 0]))
            return i + 1, token, cache, done | (token == 1), written.write(i, token)

        written = tf.TensorArray(tf.int32, 0, dynamic_size=True, element_shape=[None])
        start = (0, first, tf.zeros([tf.size(first), 0, 4]), first < 0, written)
        shapes = (*map(tf.TensorShape, ([], [None], [None, None, 4], [None], None)),)
        *_, cache, _, written = tf.while_loop(
            lambda i, t, c, done, w: ~tf.reduce_all(done), step, start, shapes, maximum_iterations=6
        )
        return {"tokens": written.stack(), "cache": cache}

    calls = [(rng.integers(0, 7, n, np.int32),) for n in BATCHES] + [
        (np.int32([2, 7]),),
        (np.int32([-1, 2]),),
    ]
    check_function(decode, {"first": spec(None, dtype=tf.int32)}, calls, [table, mixing])


def test_beam_search():
    rng = np.random.default_rng(0)
    table, cell, width = variable(rng, 6, 4), variable(rng, 4, 4), 3

    def search(state):
        batch = tf.shape(state)[0]

        def step(i, paths, scores, state):
            state = tf.tanh(tf.tensordot(state, cell, 1) + tf.gather(table, paths[:, :, i]))
            totals = scores[..., None] + tf.nn.log_softmax(tf.einsum("bkd,vd->bkv", state, table))
            scores, best = tf.math.top_k(tf.reshape(totals, [batch, width * 6]), width)
            parents = tf.stack([tf.tile(tf.range(batch)[:, None], [1, width]), best // 6], 2)
            paths = tf.gather_nd(paths, parents) + (best % 6)[..., None] * tf.one_hot(
                i + 1, 5, dtype=tf.int32
            )
            return (
                i + 1,
                tf.ensure_shape(paths, [None, width, 5]),
                scores,
                tf.gather(state, best // 6, batch_dims=1),
            )

        scores = tf.tile([[0.0, -np.inf, -np.inf]], [batch, 1])
        start = (0, tf.zeros([batch, width, 5], tf.int32), scores, tf.repeat(state[:, None], width, 1))
        _, paths, scores, _ = tf.while_loop(lambda i, *_: i < 4, step, start)
        return {
            "paths": paths,
            "scores": scores / tf.pow((5.0 + tf.math.count_nonzero(paths, 2, dtype=tf.float32)) / 6, 0.6),
        }

    check_function(search, {"state": spec(None, 4)}, [(floats(rng, n, 4),) for n in BATCHES], [table, cell])


def test_detection_post_processing():
    rng = np.random.default_rng(0)

    def detect(deltas, logits, picture):
        centres, sizes = tf.split(deltas, 2, -1)
        centres, sizes = tf.sigmoid(centres), 0.3 * tf.exp(sizes / 3)
        boxes = tf.clip_by_value(tf.concat([centres - sizes, centres + sizes], -1), 0, 1)
        scores = tf.sigmoid(logits)

        def one(pair):
            likely = tf.reduce_max(pair[1], 1) > 0.5
            corners, best = (
                tf.boolean_mask(pair[0], likely),
                tf.boolean_mask(tf.reduce_max(pair[1], 1), likely),
            )
            kept, soft = tf.image.non_max_suppression_with_scores(corners, best, 4, soft_nms_sigma=0.5)
            rows = tf.concat([tf.gather(corners, kept), soft[:, None]], 1)
            return tf.pad(rows, [[0, 4 - tf.size(kept)], [0, 0]])

        found = tf.map_fn(one, (boxes, scores), fn_output_signature=spec(4, 5))
        owners = tf.repeat(tf.range(tf.shape(boxes)[0]), 4)
        combined = tf.image.combined_non_max_suppression(boxes[:, :, None], scores, 3, 5, 0.4, 0.3)
        padded = tf.image.non_max_suppression_padded(
            boxes, scores[..., 0], 4, pad_to_max_output_size=True, tile_size=8
        )
        crops = tf.image.crop_and_resize(picture, tf.reshape(found[..., :4], [-1, 4]) * 0.99, owners, [2, 2])
        return {"found": found, "crops": crops, "padded": padded[0], **combined._asdict()}

    specs = {"deltas": spec(None, 12, 4), "logits": spec(None, 12, 2), "picture": spec(None, 6, 6, 1)}
    check_function(
        detect,
        specs,
        [(floats(rng, n, 12, 4), floats(rng, n, 12, 2), floats(rng, n, 6, 6, 1)) for n in FULL_BATCHES],
    )


def test_audio_front_end():
    rng = np.random.default_rng(0)

    def features(wave):
        spectrum = tf.signal.stft(wave, 50, 20, pad_end=True)
        mel = tf.abs(spectrum) ** 2 @ tf.signal.linear_to_mel_weight_matrix(8, 33, 8000, 100, 3800)
        logs = tf.math.log(mel + 1e-3)
        paths, _ = tf.nn.ctc_greedy_decoder(
            tf.transpose(logs, [1, 0, 2]), tf.fill(tf.shape(wave)[:1], tf.shape(logs)[1])
        )
        return {
            "mfcc": tf.signal.mfccs_from_log_mel_spectrograms(logs),
            "inverse": tf.signal.inverse_stft(
                spectrum, 50, 20, window_fn=tf.signal.inverse_stft_window_fn(20)
            ),
            "shifted": tf.math.real(tf.signal.fftshift(tf.signal.fft(tf.cast(wave, tf.complex64)), 1)),
            "text": tf.sparse.to_dense(paths[0], -1),
        }

    check_function(
        features, {"wave": spec(None, None)}, [(floats(rng, n, 90 + 7 * n),) for n in BATCHES], atol=1e-3
    )


def test_ragged_text_pipeline():
    rng = np.random.default_rng(0)
    pairs = tf.lookup.KeyValueTensorInitializer(["cat", "the", "a"], tf.range(3, dtype=tf.int64))
    vocabulary, table = tf.lookup.StaticVocabularyTable(pairs, 4), variable(rng, 7, 3)
    seen = tf.lookup.experimental.MutableHashTable(tf.string, tf.int32, 0)

    def encode(text):
        words = tf.strings.split(tf.strings.regex_replace(tf.strings.lower(text), r"([[:punct:]])", r" \1 "))
        ids = vocabulary.lookup(words)
        marks = tf.fill([ids.nrows(), 1], tf.constant(6, tf.int64))
        letters = tf.strings.unicode_decode(words, "UTF-8")
        distinct, _, counts = tf.unique_with_counts(words.flat_values)
        seen.insert(distinct, seen.lookup(distinct) + counts)
        vectors = tf.gather(table, ids)
        return {
            "ids": tf.concat([marks, ids[:, :4], marks], 1).to_tensor(-1),
            "letters": letters[:, :, -2:].to_tensor(shape=[None, 3, 2]),
            "upside_down": tf.strings.reduce_join(
                tf.strings.unicode_encode(tf.reverse(letters, [2]), "UTF-8"), 1, separator="|"
            ),
            "pairs": tf.strings.ngrams(words, 2, pad_values="#").to_tensor(),
            "long": tf.ragged.boolean_mask(words, tf.strings.length(words) > 2).to_tensor(),
            "centred": (vectors - tf.reduce_mean(vectors, 1, keepdims=True)).to_tensor(),
            "bag": tf.nn.safe_embedding_lookup_sparse(table, ids.to_sparse(), combiner="sqrtn"),
            "crossed": tf.ragged.cross_hashed([words[:, :2], ids[:, -1:]], 9).to_tensor(),
            "seen": seen.lookup(words.flat_values),
        }

    calls = [(rng.choice(SENTENCES, n),) for n in BATCHES] + [(strings([""]),)]
    check_function(encode, {"text": spec(None, dtype=tf.string)}, calls, [vocabulary, table, seen])


def test_datasets_inside_a_signature():
    rng = np.random.default_rng(0)
    weights, total = variable(rng, 3, 2), tf.Variable(0.0)

    def summarise(x):
        rows = tf.data.Dataset.from_tensor_slices(x)
        batches = (
            rows.map(lambda row: row * 2 - tf.reduce_max(row))
            .filter(lambda row: row[0] < 1)
            .batch(2)
            .map(lambda b: b @ weights)
        )
        windows = rows.window(2, 1, drop_remainder=True).flat_map(lambda w: w.batch(2)).enumerate()
        ragged = rows.shuffle(4, seed=1).map(lambda row: row[row > 0]).padded_batch(8).prefetch(1)
        running = rows.scan(0.0, lambda s, row: (s + row[0], s)).repeat(2).take(5)
        return {
            "total": total.assign_add(batches.reduce(0.0, lambda s, b: s + tf.reduce_sum(b))),
            "windows": windows.reduce(tf.zeros([2, 3]), lambda s, w: s + tf.cast(w[0], tf.float32) * w[1]),
            "padded": next(iter(ragged)),
            "running": running.batch(9).get_single_element(),
        }

    check_function(summarise, {"x": spec(None, 3)}, [(floats(rng, n, 3),) for n in BATCHES], [weights, total])


def test_random_generator():
    generator = tf.random.Generator.from_seed(7)
    children = generator.split(2)

    def draw(n):
        return {
            "normal": generator.normal([n, 2]),
            "integers": generator.uniform([n], 0, 9, tf.int64),
            "truncated": children[0].truncated_normal([n]),
            "bits": children[1].uniform_full_int([n], tf.uint32),
            "folded": tf.random.stateless_normal([n], tf.random.fold_in(generator.make_seeds(1)[:, 0], 3)),
            "shuffled": tf.random.experimental.stateless_shuffle(tf.range(n), [n, 1]),
        }

    check_function(
        draw, {"n": spec(dtype=tf.int32)}, [(np.int32(n),) for n in BATCHES], [generator, *children]
    )
