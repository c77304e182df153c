"""Outputs that have no axis for the rows: a row's score never depends on its neighbours."""

import tensorflow as tf

import tfless
from scoring_models import counter, export, score, written
from tfless.batch.interface import describe

VECTOR = tf.TensorSpec([None])


def batch_size_of(model):
    with tfless.load(model.path) as loaded:
        return describe(loaded.graph.ir, loaded.signatures["serving_default"].definition).batch_size()


def test_each_row_gets_its_own_total(tmp_path):
    def serve(x):
        return {"y": x * 2, "mean": tf.reduce_mean(x), "maxima": tf.reduce_max(x, 0)}

    model = export("totals", serve, x=tf.TensorSpec([None, 2]))
    data = written(tmp_path, "in.json", "[[1, 3], [10, 20]]")
    for options in ([], ["--batch-size", 2]):
        result = score(model, data, *options)
        assert result.rows == [
            {"y": [2, 6], "mean": 2, "maxima": [1, 3]},
            {"y": [20, 40], "mean": 15, "maxima": [10, 20]},
        ]
        assert not result.err


def test_a_total_from_a_loop_or_from_state_counts_too(tmp_path):
    def serve(x):
        return {
            "total": tf.while_loop(lambda i, _: i < tf.size(x), lambda i, s: (i + 1, s + x[i]), [0, 0.0])[1]
        }

    data = written(tmp_path, "in.csv", "x\n1\n2\n2\n")
    assert score(export("looped", serve, x=VECTOR), data).column("total") == [1, 2, 2]
    assert score(counter(), data).column("total") == [1, 3, 5]


def test_an_output_that_ignores_the_rows_leaves_them_in_batches(tmp_path):
    module = tf.Module()
    module.version = tf.Variable(7)
    model = export("versioned", lambda x: {"y": x, "version": module.version + 0}, module, x=VECTOR)
    result = score(model, written(tmp_path, "in.csv", "x\n1\n2\n"))
    assert (result.column("version"), result.err) == ([7, 7], "")
    assert batch_size_of(model) > 1


def test_a_fixed_batch_with_a_total_is_refused(tmp_path):
    model = export("fixed-total", lambda x: {"y": x, "total": tf.reduce_sum(x)}, x=tf.TensorSpec([2]))
    data = written(tmp_path, "in.csv", "x\n1\n2\n")
    score(model, data).check_error("'total'", "--output")
    assert score(model, data, "--output", "y").column("y") == [1, 2]


def test_an_output_that_is_as_long_as_its_batch_by_chance_is_refused(tmp_path):
    sums = export("column-sums", lambda x: {"y": tf.reduce_sum(x, 0)}, x=tf.TensorSpec([None, None]))
    square = written(tmp_path, "in.json", "[[1, 2], [3, 4]]")
    score(sums, square).check_error("'y'", "--row-by-row")
    distinct = export("distinct", lambda x: {"y": tf.unique(x).y}, x=VECTOR)
    for content in ("x\n1\n2\n2\n", "x\n1\n2\n3\n"):
        score(distinct, written(tmp_path, "in.csv", content)).check_error("'y'", "--row-by-row")


def test_a_graph_that_squeezes_its_batch_is_scored(tmp_path):
    model = export("squeezed", lambda x: {"y": tf.squeeze(x)}, x=tf.TensorSpec([None, 2]))
    assert score(model, written(tmp_path, "in.json", "[[1, 2], [3, 4]]")).column("y") == [[1, 2], [3, 4]]


def test_copies_never_reach_a_models_state(tmp_path):
    module = tf.Module()
    module.total = tf.Variable(0.0)
    serve = lambda x: {"y": x + module.total.assign_add(tf.reduce_sum(x))}  # noqa: E731
    model = export("fixed-counter", serve, module, x=tf.TensorSpec([2]))
    data = written(tmp_path, "in.csv", "x\n1\n2\n4\n")
    score(model, data).check_error("line 4", "state")
    assert score(model, data, "--bad-rows", tmp_path / "bad.csv").column("y") == [4, 5]
