"""Parsing tf.Example and SequenceExample."""

import numpy as np
import pytest
import tensorflow as tf

from oracle import Failure, check_graph, check_op, outcome, sample, strings, v1
from tfless.ir.dtypes import FLOAT32, INT64, STRING
from tfless.native.text.examples import Locator

KINDS = {"f": ("float_list", FLOAT32), "i": ("int64_list", INT64), "s": ("bytes_list", STRING)}
NONE = strings([])


def dtypes(keys):
    return [tf.as_dtype(KINDS[key[0]][1]) for key in keys]


def fill(rng, feature, key, count):
    """Now and then the feature gets the wrong length or kind, or no kind."""
    fault = rng.integers(100)
    field, dtype = KINDS["f" if fault == 0 else key[0]]
    if fault > 2:
        values = sample(rng, count + (fault == 3), dtype)
        getattr(feature, field).value.extend((values * 2**59 if dtype == INT64 else values).tolist())


def fill_map(rng, features, counts):
    for key, choices in counts.items():
        if rng.random() < 0.9:
            fill(rng, features.feature[key], key, rng.choice(choices))


DENSE = {"f_pair": [2], "s_one": [1], "i_grid": [4]}
OTHERS = {"i_any": [0, 1, 3], "s_any": [0, 2], "f_any": [0, 3], "f_rows": [0, 2, 4], "i_unused": [1]}


def example(rng):
    message = tf.train.Example()
    fill_map(rng, message.features, DENSE | OTHERS)
    return message.SerializeToString()


def records(rng, shape, make):
    # Two records end to end are one record, in which later features win.
    count = int(np.prod(shape))
    return strings([make(rng) + (make(rng) if rng.random() < 0.2 else b"") for _ in range(count)]).reshape(
        shape
    )


def dense_defaults(rng):
    return [np.float32([1, 2] if rng.integers(4) else []), strings("-"), np.int64([[1, 2], [3, 4]])]


@pytest.mark.parametrize("seed", range(24))
def test_parse_example(seed):
    rng = np.random.default_rng(seed)
    x = records(rng, [(), (0,), (1,), (4,)][seed % 4], example)
    dense, sparse = [*DENSE, "f_rows"], ["i_any", "s_any"]
    defaults = [*dense_defaults(rng), np.float32(9)]
    attrs = {"sparse_types": dtypes(sparse), "dense_shapes": [[2], [], [2, 2], [None, 2]]}
    ragged = {"ragged_value_types": [tf.float32], "ragged_split_types": [tf.int32]}
    check_op("ParseExampleV2", x, NONE, sparse, dense, ["f_any"], defaults, num_sparse=2, **attrs, **ragged)
    check_op("ParseExample", x, NONE, sparse, dense, defaults, **attrs)
    check_op("ParseSingleExample", x, defaults, num_sparse=2, sparse_keys=sparse, dense_keys=dense, **attrs)


def parse_dense(x, keys, defaults, shapes, names=NONE):
    attrs = {"num_sparse": 0, "sparse_types": [], "ragged_value_types": [], "ragged_split_types": []}
    return check_op("ParseExampleV2", x, names, NONE, keys, NONE, defaults, dense_shapes=shapes, **attrs)


def test_bad_requests():
    for result in [
        parse_dense([b""], ["a"], [np.float32([1, 2, 3])], [[2]]),
        parse_dense([b""], ["a"], [np.float32([1, 2])], [[None]]),
        parse_dense([b""], ["a", "b"], [1.0], [[]]),
        parse_dense([[b""]], ["a"], [1.0], [[]]),
        parse_dense([b""], ["a"], [1.0], [[]], names=["x", "y"]),
        parse_dense([b"not a record"], ["a"], [1.0], [[]]),
    ]:
        assert isinstance(result, Failure)


def test_json_gives_unpacked_records_that_parse():
    lists = '"z": {"int64List": {"value": [-1, "2"]}}, "a": {"float_list": {"value": [1, 2.5]}}'
    rest = '"m": {"bytesList": {"value": ["YQ=="]}}, "e": {}, "f": {"floatList": {"value": []}}'
    whole = f'{{"features": {{"feature": {{{lists}, {rest}}}}}}}'
    (x,) = check_op("DecodeJSONExample", [whole, "{}", '{"features": {}}'])
    z, a = parse_dense(x[:1], ["z", "a"], [np.int64([]), np.float32([])], [[2], [2]])
    assert (z.tolist(), a.tolist()) == ([[-1, 2]], [[1, 2.5]])
    for bad in ("", "[]", '{"x": 1}', '{"features": 3}'):
        assert isinstance(check_op("DecodeJSONExample", bad), Failure)


LISTS = {"f_steps": [2], "s_steps": [1], "i_bag": [0, 1, 3], "s_bag": [0, 2]}


def sequence_example(rng):
    message = tf.train.SequenceExample()
    fill_map(rng, message.context, DENSE | OTHERS)
    for key, choices in LISTS.items():
        if rng.random() < 0.9:
            steps = message.feature_lists.feature_list[key].feature
            for _ in range(rng.integers(3)):
                fill(rng, steps.add(), key, rng.choice(choices))
    return message.SerializeToString()


@pytest.mark.parametrize("seed", range(24))
def test_parse_sequence_example(seed):
    rng = np.random.default_rng(seed)
    x = records(rng, [(0,), (1,), (3,)][seed % 3], sequence_example)
    keys = [["i_any"], list(DENSE), ["s_any"], ["i_bag"], ["f_steps", "s_steps"], ["s_bag"]]
    check_op(
        "ParseSequenceExampleV2",
        *(x, NONE, *keys, [True, bool(seed % 4)], dense_defaults(rng)),
        Ncontext_sparse=1,
        context_sparse_types=[tf.int64],
        context_dense_shapes=[[2], [], [2, 2]],
        context_ragged_value_types=[tf.string],
        context_ragged_split_types=[tf.int64],
        Nfeature_list_sparse=1,
        feature_list_sparse_types=[tf.int64],
        Nfeature_list_dense=2,
        feature_list_dense_types=[tf.float32, tf.string],
        feature_list_dense_shapes=[[2], []],
        feature_list_ragged_value_types=[tf.string],
        feature_list_ragged_split_types=[tf.int32],
    )


def test_parse_lone_sequence_example():
    """TensorFlow leaves the outermost row splits of a lone record unset, so this goes through `tf.io`."""
    rng = np.random.default_rng(0)

    def build():
        x = v1.placeholder(tf.string, [])
        context = {
            "f_pair": tf.io.FixedLenFeature([2], tf.float32, [1, 2]),
            "i_any": tf.io.VarLenFeature(tf.int64),
            "s_any": tf.io.RaggedFeature(tf.string),
        }
        lists = {
            "f_steps": tf.io.FixedLenSequenceFeature([2], tf.float32, allow_missing=True),
            "i_bag": tf.io.VarLenFeature(tf.int64),
            "s_bag": tf.io.RaggedFeature(tf.string),
        }
        fetches = tf.nest.flatten(tf.io.parse_sequence_example(x, context, lists), expand_composites=True)
        return [(fetches, {x: sequence_example(rng)}) for _ in range(12)]

    check_graph(build)


def test_damaged_records_give_a_result_or_an_op_error():
    rng = np.random.default_rng(0)

    def parse(x, keys, lists):
        locate = Locator([key.encode() for key in keys], [KINDS[key[0]][1] for key in keys], 0, lists)
        return [(column.steps()[0] if lists else column).sparse() for column in locate(x)]

    codes = set()
    for _ in range(40):
        whole = sequence_example(rng)
        for _ in range(100):
            damaged = bytearray(whole[: rng.integers(1, 4 * len(whole))])
            damaged[rng.integers(len(damaged))] = rng.integers(256)
            for keys, lists in [(DENSE | OTHERS, False), (LISTS, True)]:
                codes.add(getattr(outcome(parse, strings([bytes(damaged)]), keys, lists), "code", "OK"))
    assert codes == {"OK", "INVALID_ARGUMENT"}
