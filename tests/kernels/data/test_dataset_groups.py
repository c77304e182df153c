"""Stages that group, cut anew, choose or parse, and the functions and positions that go with them."""

import numpy as np
import pytest
import tensorflow as tf
from kernels.data.pipelines import check_pipeline, open_session
from tensorflow.python.data.ops import dataset_ops

from oracle import check_graph, outcome, v1

Dataset, raw, experimental = tf.data.Dataset, tf.raw_ops, tf.data.experimental


def wrap(op, spec, **arguments):
    """The dataset of a raw op."""
    flat = dataset_ops.structure
    attrs = {
        "output_types": flat.get_flat_tensor_types(spec),
        "output_shapes": flat.get_flat_tensor_shapes(spec),
    }
    return experimental.from_variant(op(**arguments, **attrs), spec)


def staged(op, source, spec=None, **arguments):
    return wrap(op, spec or source.element_spec, input_dataset=experimental.to_variant(source), **arguments)


def failing(count, bad):
    return Dataset.range(count).map(lambda x: x + 0 * (1 // (x - bad)))


def vectors(count):
    return Dataset.range(count).map(lambda x: tf.fill([x], x))


def examples():
    def example(number):
        features = {
            "n": {"int64_list": {"value": [number]}},
            "f": {"float_list": {"value": [0.5] * number}},
            "s": {"bytes_list": {"value": [b"a"] * (number % 3)}},
        }
        return tf.train.Example(features={"feature": features}).SerializeToString()

    return Dataset.from_tensor_slices([*map(example, range(5)), b"\x0b", example(1)]).batch(2)


FEATURES = {
    "s": tf.io.RaggedFeature(tf.string),
    "n": tf.io.FixedLenFeature([], tf.int64),
    "f": tf.io.VarLenFeature(tf.float32),
    "absent": tf.io.FixedLenFeature([2], tf.string, ["x", "y"]),
}
NUMBER, VECTOR = tf.TensorSpec([], tf.int64), tf.TensorSpec([None], tf.int64)
MEAN = experimental.Reducer(lambda key: (key, 0.0), lambda s, x: (s[0] + x, s[1] + 1), lambda *s: s)


def by_generator(reshuffle):
    generator, _ = raw.AnonymousSeedGenerator(seed=1, seed2=2, reshuffle=reshuffle)
    return staged(raw.ShuffleDatasetV2, Dataset.range(5), buffer_size=3, seed_generator=generator).repeat(2)


def shuffled_repeats(op, count, **more):
    return staged(op, Dataset.range(5), buffer_size=3, seed=1, seed2=2, count=count, **more).batch(5)


def sliding(source, size, shift, stride, **more):
    sizes = {"window_size": size, "window_shift": shift, "window_stride": stride}
    return staged(raw.SlidingWindowDataset, source, VECTOR, **sizes, **more)


def interleaved(cycle, block):
    return experimental.parallel_interleave(lambda x: failing(x, 2).map(lambda y: 10 * x + y), cycle, block)


def first_interleave():
    function = tf.function(lambda x: experimental.to_variant(Dataset.range(x))).get_concrete_function(NUMBER)
    tuning = {"sloppy": False, "buffer_output_elements": 1, "prefetch_input_elements": 0}
    sizes = {"cycle_length": 2, "block_length": 2}
    return staged(
        raw.ParallelInterleaveDataset, Dataset.range(5), other_arguments=[], f=function, **sizes, **tuning
    )


def chosen(choices, stop):
    sources = [Dataset.range(2), failing(14, 1).map(lambda x: x + 10).take(3), Dataset.range(0)]
    return Dataset.choose_from_datasets(sources, Dataset.from_tensor_slices(np.int64(choices)), stop)


def sparse_rows(indices):
    return v1.data.Dataset.from_sparse_tensor_slices(tf.SparseTensor(indices, ["a", "b", "c"], [4, 2, 2]))


PIPELINES = {
    "group_by_window": lambda: failing(11, 4).group_by_window(
        lambda x: -x % 3,
        lambda key, window: window.batch(9).map(lambda x: x * key),
        None,
        lambda key: key + 1,
    ),
    "empty windows": lambda: Dataset.range(3).group_by_window(lambda x: x, lambda _, w: w, None, lambda k: k),
    "buckets": lambda: vectors(9).bucket_by_sequence_length(lambda x: tf.shape(x)[0], [3, 6], [2, 3, 2]),
    "group_by_reducer": lambda: failing(9, 4).apply(experimental.group_by_reducer(lambda x: -x % 3, MEAN)),
    "map_and_batch": lambda: Dataset.range(11).apply(experimental.map_and_batch(lambda x: 8 // (x - 4), 3)),
    "map_and_batch, whole": lambda: Dataset.range(99).apply(
        experimental.map_and_batch(lambda x: (x * x, tf.as_string(x)), 40, drop_remainder=True)
    ),
    "map_and_batch, uneven": lambda: vectors(3).apply(experimental.map_and_batch(lambda x: x, 2)),
    "shuffle by generator": lambda: by_generator(True),
    "shuffle by fixed generator": lambda: by_generator(False),
    "shuffle_and_repeat": lambda: shuffled_repeats(raw.ShuffleAndRepeatDataset, 3),
    "shuffle_and_repeat, never": lambda: shuffled_repeats(raw.ShuffleAndRepeatDataset, 0),
    "shuffle_and_repeat, alike": lambda: shuffled_repeats(
        raw.ShuffleAndRepeatDataset, 2, reshuffle_each_iteration=False
    ),
    "shuffle_and_repeat V2": lambda: shuffled_repeats(
        raw.ShuffleAndRepeatDatasetV2, -1, seed_generator=raw.DummySeedGenerator()
    ),
    "random": lambda: wrap(raw.RandomDataset, NUMBER, seed=1, seed2=2).batch(700),
    "random anew": lambda: Dataset.random(4, rerandomize_each_iteration=True).take(2).repeat(3),
    "sampling": lambda: Dataset.sample_from_datasets([Dataset.range(4), Dataset.range(9, 99)], [0.7, 0.3], 5),
    "choosing": lambda: chosen([0, 2, 1, 0, 0, 1, 3, 1, 1, 1, 0], False),
    "choosing until empty": lambda: chosen([0, 1, 0, 0, 1], True),
    "rebatch": lambda: Dataset.range(13).map(lambda x: (x, [tf.as_string(x)])).batch(4).rebatch([3, 0, 5]),
    "rebatch, whole": lambda: failing(14, 5).batch(2).rebatch(3, drop_remainder=True),
    "sliding": lambda: sliding(failing(12, 2), 3, 2, 2),
    "sliding, with the rest": lambda: sliding(Dataset.range(8), 3, 2, 2, drop_remainder=False),
    "sliding, with gaps": lambda: sliding(Dataset.range(11), 2, 4, 1, drop_remainder=False),
    "sparse batch": lambda: vectors(7).sparse_batch(2, [4]),
    "sparse batch of matrices": lambda: (
        Dataset.range(4).map(lambda x: tf.fill([x, 2], "a")).sparse_batch(3, [None, 3])
    ),
    "sparse batch of another rank": lambda: vectors(2).sparse_batch(2, [4, 4]),
    "sparse slices": lambda: sparse_rows([[0, 0, 1], [2, 0, 0], [2, 1, 1]]),
    "sparse slices in disorder within a row": lambda: sparse_rows([[0, 0, 1], [2, 1, 1], [2, 0, 0]]),
    "sparse slices in disorder": lambda: sparse_rows([[2, 0, 1], [1, 1, 1], [2, 0, 0]]),
    # Once the inputs run out while several are open, TensorFlow's order changes from run to run.
    "legacy interleave": lambda: Dataset.range(9).apply(interleaved(3, 2)),
    "legacy interleave, to the end": lambda: Dataset.range(4, 5).apply(interleaved(3, 2)),
    "first interleave": first_interleave,
    "parsing": lambda: examples().apply(experimental.parse_example_dataset(FEATURES)),
    "parsing, first version": lambda: staged(
        raw.ParseExampleDataset,
        examples(),
        tf.TensorSpec([None, None], tf.float32),
        num_parallel_calls=1,
        dense_defaults=[-1.0],
        sparse_keys=[],
        dense_keys=["f"],
        sparse_types=[],
        dense_shapes=[[None]],
    ),
}


@pytest.mark.parametrize("name", PIPELINES)
def test_pipelines(name):
    check_pipeline(PIPELINES[name], 16)


def test_map_defun():
    def build():
        rows, scale = v1.placeholder(tf.int64), tf.constant(6, tf.int64)
        function = tf.function(lambda x, y: (y // x, tf.as_string(x[0]))).get_concrete_function(
            VECTOR, NUMBER
        )
        types = {"output_types": [tf.int64, tf.string], "output_shapes": [[2], []]}
        results = raw.MapDefun(arguments=[rows], captured_inputs=[scale], f=function, **types)
        feeds = [[[1, 2], [3, 4]], np.ones((40, 2)), np.ones((0, 2)), [[1, 0]], [[1, 2, 3]], 5]
        return [(results, {rows: np.int64(feed)}) for feed in feeds]

    check_graph(build)


def saveable_iterator():
    iterator = v1.data.make_initializable_iterator(Dataset.range(9).shuffle(4, seed=1).repeat(2))
    saver = v1.train.Saver([experimental.make_saveable_from_iterator(iterator)]).saver_def
    names = [saver.filename_tensor_name, saver.save_tensor_name, saver.restore_op_name]
    return iterator.initializer, iterator.get_next(), *map(v1.get_default_graph().as_graph_element, names)


def test_a_saver_holds_an_iterator(tmp_path):
    def stop_and_resume(session, start, element, prefix, save, restore):
        feeds = {prefix: str(tmp_path / "saved")}
        steps = [restore, start, *[element] * 7, save, *[element] * 4, restore, *[element] * 12]
        results = [outcome(session.run, step, feeds) for step in steps]
        return [getattr(result, "code", result) for result in results]

    session, names = open_session(saveable_iterator, allow_write=tmp_path)
    got = stop_and_resume(session, *names)
    for file in tmp_path.iterdir():
        file.unlink()
    with tf.Graph().as_default(), v1.Session() as reference:
        want = stop_and_resume(reference, *saveable_iterator())
    assert [str(x) for x in got[:9] + got[10:]] == [str(x) for x in want[:9] + want[10:]]
    *_, prefix, _, restore = names
    refusal = outcome(session.run, restore, {prefix: str(tmp_path / "saved")})
    assert refusal.code == "UNIMPLEMENTED" and "tensorflow::Iterator" in refusal.message
