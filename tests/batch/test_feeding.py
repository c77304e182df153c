"""From columns to inputs, features and batches."""

import json

import numpy as np
import pytest
import tensorflow as tf

import tfless
from scoring_models import classifier, counter, example, examples, export, identity, scaled, score, written
from tfless.batch.features import find_features
from tfless.batch.feeding import Feeding
from tfless.batch.interface import describe
from tfless.batch.jobs import read_feeds
from tfless.batch.readers.listing import find_data
from tfless.formats.finding import find_model
from tfless.formats.model_files import read_model
from tfless.native.text.example_encoding import encode_examples

v1 = tf.compat.v1


def test_encoded_examples_are_what_protobuf_reads():
    random = np.random.default_rng(0)
    splits = np.concatenate([[0], random.choice([0, 1, 3, 200], 30).cumsum()])
    size = splits[-1]
    columns = {
        "é": np.array([random.bytes(n) for n in random.choice([0, 5, 300], size)], object),
        "floats": random.normal(size=size).astype(np.float32),
        "ints": random.integers(-(2**63), 2**63 - 1, size) >> random.integers(0, 64, size),
    }
    records = encode_examples(30, [(key.encode(), values, splits) for key, values in columns.items()])
    for record, start, stop in zip(records, splits, splits[1:]):
        expected = example(**{key: values[start:stop].tolist() for key, values in columns.items()})
        assert tf.train.Example.FromString(record).features == expected.features
    for wrong in ([0, 1], [0, 2, 1], [0, 1, size + 1], [-1, 0, 1]):
        with pytest.raises(ValueError, match="split"):
            encode_examples(2, [(b"k", columns["ints"], np.array(wrong))])


def test_examples_are_built_from_columns(tmp_path):
    content = 'Age,pair,city,ids\n1.5,"[1, 2]",007,5\n2,,,NA\n3,[3 4],"[\'a\', \'b\']","[1, 2, 3]"\n'
    records = [
        example(age=[1.5], pair=[1, 2], city=[b"007"], ids=[5]),
        example(age=[2.0]),
        example(age=[3.0], pair=[3, 4], city=[b"a", b"b"], ids=[1, 2, 3]),
    ]
    expected = examples().function(tf.constant([x.SerializeToString() for x in records]))
    for size in (1, 3):
        result = score(examples(), written(tmp_path, "in.csv", content), "--batch-size", size)
        assert result.column("city") == [text.decode() for text in expected["city"].numpy()]
        for key in ("age", "pair", "ids"):
            assert result.column(key) == expected[key].numpy().tolist()


def test_features_that_have_no_column(tmp_path):
    result = score(examples(), written(tmp_path, "a.csv", "key,age\n1,2\n"))
    assert result.rows == [{"age": 2, "pair": [7, 8], "city": "", "ids": 0}]
    assert all(repr(name) in result.err for name in ("pair", "city", "ids"))
    misspelt = written(tmp_path, "b.csv", "age,citty\n1,a\n")
    score(examples(), misspelt).check_error("--column city=citty", "--column city= ")
    assert score(examples(), misspelt, "--column", "city=citty").column("city") == ["a|"]
    assert score(examples(), misspelt, "--column", "city=").column("city") == [""]
    score(examples(), written(tmp_path, "c.csv", "city,ids\na,1\n")).check_error("'age'")
    score(examples(), written(tmp_path, "d.csv", "age,pair\n1,2\n")).check_error("line 2", "one value")
    score(examples(), written(tmp_path, "e.csv", "age,city\n,a\n")).check_error("line 2", "'age'")


def test_a_key_that_first_appears_late_is_read(tmp_path):
    lines = '{"age": 1}\n' * 2000 + '{"age": 1, "city": "a"}\n'
    assert score(examples(), written(tmp_path, "a.jsonl", lines)).column("city")[-2:] == ["", "a|"]


def test_a_key_in_two_spellings_is_not_dropped(tmp_path):
    lines = '{"age": 1, "city": "a"}\n{"age": 1, "City": "b"}\n'
    assert score(examples(), written(tmp_path, "a.jsonl", lines)).column("city") == ["a|", "b|"]


def test_columns_pack_into_features(tmp_path):
    data = written(tmp_path, "a.csv", "age,pair_2,pair_1,c,d\n1,20,10,a,b\n1,2,1,,c\n")
    result = score(examples(), data, "--column", "city=d,c")
    assert (result.column("pair"), result.column("city")) == ([[10, 20], [1, 2]], ["b|a|", "c|"])


@pytest.mark.parametrize("choice", ["a,b,c,d", "a..d", "*", "?", "A..B,c,D"])
def test_columns_pack_into_an_input(tmp_path, choice):
    data = written(tmp_path, "a.csv", "id,a,b,c,d\n007,1,2,3,4\n")
    rows = score(identity((None, 2, 2)), data, "--keep", "id", "--column", f"x={choice}").rows
    assert rows == [{"id": "007", "y": [[1, 2], [3, 4]]}]


def test_the_order_of_packed_columns_is_never_guessed(tmp_path):
    data, model = written(tmp_path, "a.csv", "a,b,c,d\n1,2,3,4\n"), identity((None, 4))
    score(model, data).check_error("--column x=a,b,c,d")
    score(model, data, "--column", "x=a..c").check_error("3 values")
    score(model, data, "--column", "z=a").check_error("no input or feature 'z'")
    assert score(model, written(tmp_path, "b.csv", "1,2,3,4\n"), "--no-header").column("y") == [[1, 2, 3, 4]]


def test_rows_of_different_lengths_keep_their_order(tmp_path):
    lists = [[1], [2, 3], [4, 5], [], [6]]
    data = written(tmp_path, "a.json", json.dumps(lists))
    assert score(identity((None, None)), data).column("y") == lists


def test_a_fixed_batch_is_filled_and_trimmed(tmp_path):
    data = written(tmp_path, "a.csv", "x\n" + "\n".join(map(str, range(7))))
    assert score(identity((3,)), data).column("y") == list(range(7))
    score(identity((3,)), data, "--batch-size", 2).check_error("batches of 3")


def test_scalar_inputs(tmp_path):
    assert score(scaled(), written(tmp_path, "a.csv", "x\n1\n2\n"), "--input_exprs", "factor=3").column(
        "y"
    ) == [3, 6]
    assert score(scaled(), written(tmp_path, "b.csv", "x,factor\n1,2\n3,4\n")).column("y") == [[2], [12]]


def test_sparse_and_ragged_inputs_and_outputs(tmp_path):
    with tf.Graph().as_default(), v1.Session() as session:
        tensors = {
            "s": v1.sparse_placeholder(tf.int64, [None, None]),
            "r": v1.ragged.placeholder(tf.string, 1, []),
        }
        infos = {key: v1.saved_model.build_tensor_info(x) for key, x in tensors.items()}
        builder = v1.saved_model.Builder(str(tmp_path / "model"))
        builder.add_meta_graph_and_variables(
            session, ["serve"], {"f": v1.saved_model.build_signature_def(infos, infos)}
        )
        builder.save()
    data = written(tmp_path, "a.jsonl", '{"s": [5, 6], "r": "a"}\n{"r": []}\n{"s": 7, "r": ["b", "c"]}\n')
    assert score(classifier()._replace(path=tmp_path / "model"), data).rows == [
        {"r": ["a"], "s_indices": [[0], [1]], "s_values": [5, 6]},
        {"r": [], "s_indices": [], "s_values": []},
        {"r": ["b", "c"], "s_indices": [[0]], "s_values": [7]},
    ]


def features_of(path):
    stored = read_model(find_model(path))
    found = find_features(stored.graph, stored.signatures["serving_default"])
    return {
        key: {x.name: (x.dtype.name, x.shape, x.optional) for x in fields} for key, fields in found.items()
    }


def test_the_feature_spec_is_found():
    assert features_of(examples().path) == {
        "records": {
            "age": ("float32", (), False),
            "pair": ("int64", (2,), True),
            "city": ("object", (None,), True),
            "ids": ("int64", (None,), True),
        }
    }

    def serve(records, encoded):
        def parse(record):
            return tf.io.parse_single_example(record, {"a": tf.io.FixedLenFeature([], tf.int64)})["a"]

        return {
            "y": tf.map_fn(parse, records, fn_output_signature=tf.int64),
            "z": parse(tf.io.decode_base64(encoded[0])),
        }

    text = tf.TensorSpec([None], tf.string)
    assert features_of(export("mapped", serve, records=text, encoded=text).path) == {
        "records": {"a": ("int64", (), False)}
    }


def test_only_writes_count_as_a_change_of_state():
    def change(model):
        stored = read_model(find_model(model.path))
        return describe(stored.graph, stored.signatures["serving_default"]).state_change

    assert "AssignAddVariableOp" in change(counter())
    assert change(classifier()) is None


def test_read_feeds(tmp_path):
    with tfless.load(classifier().path) as model:
        data = find_data([written(tmp_path, "a.csv", "word,x\na,2\n")])
        (feeds,) = read_feeds(data, model.signatures["serving_default"], Feeding())
    assert {key: value.tolist() for key, value in feeds.items()} == {"word": [b"a"], "x": [2]}
