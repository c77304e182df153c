"""`--callable`, and the default callable of a model without signatures."""

import json

import pytest
import tensorflow as tf
from saved_model.examples import spec, traced
from serving.harness import serving

from inspecting import output_of
from scoring_models import tfless_command
from tfless.inspection import calls


@pytest.fixture(scope="module")
def unsigned(tmp_path_factory):
    m = tf.Module()
    m.w = tf.Variable(2.0)
    column = spec(None)
    m.__call__ = traced(lambda x, training=False: x * m.w * (not training), [column, True], [column, False])
    m.head = tf.Module()
    m.head.mix = traced(
        lambda row: {"sum": row["a"] + row["b"], "more": [row["a"]]}, [{"a": column, "b": column}]
    )
    m.shift = traced(lambda x, by=tf.constant(5.0): x + by, [column, spec()])  # noqa: B008
    m.twice = traced(lambda x: x + x, [column], [spec(None, dtype=tf.string)])
    path = tmp_path_factory.mktemp("unsigned") / "model"
    tf.saved_model.save(m, path, {})
    (path.parent / "rows.csv").write_text("b,a\n1,2\n3,5\n")
    return path


def refusal(*arguments):
    status, _, err = tfless_command(*arguments)
    assert status == 1
    return err


def test_run(unsigned):
    rows = unsigned.parent / "rows.csv"
    assert output_of("run", unsigned, "--data", rows, "--column", "x=a").split() == [
        "output_0",
        "4.0",
        "10.0",
    ]
    assert output_of("run", unsigned, "--data", rows, "--callable", "head.mix").split()[:2] == [
        "more_0,sum",
        "2.0,3.0",
    ]
    assert "[6.]" in output_of("run", unsigned, "--callable", "shift", "--input_exprs", "x=[1]")
    assert "[0.]" in output_of("run", unsigned, "--callable", "__call__:1", "--input_exprs", "x=[1]")
    assert "2.0" in output_of("run", unsigned, "--output", "Variable/Read/ReadVariableOp:0")


def test_a_choice_that_is_missing_or_wrong_lists_the_choices(unsigned, saved):
    assert "'twice:2' for (x: " in refusal("run", unsigned, "--callable", "twice")
    assert "no trace 'twice:3'" in refusal("run", unsigned, "--callable", "twice:3")
    assert "'head.mix'" in refusal("run", unsigned, "--callable", "head")
    assert "cannot go with" in refusal("run", unsigned, "--callable", "shift", "--signature", "a")
    assert "['count', 'name_of', 'read'] with --callable" in refusal("run", saved("anonymous_tables")[0])
    assert "has no callables" in refusal("run", saved("tf1_hub_module")[0], "--callable", "f")
    assert "only Python" in refusal("run", saved("composites")[0], "--callable", "squares")


def test_show(unsigned):
    (graph,) = json.loads(output_of("show", unsigned, "--json"))["graphs"]
    assert list(graph["callables"]) == ["__call__", "shift", "twice", "head.mix"]
    assert graph["callables"]["shift"] == ["(x: float32[?], by: float32[]) -> float32[?]"]
    assert graph["chosen_callable"]["path"] == "__call__" and graph["likely_signature"] is None
    shown = output_of("show", unsigned, "--callable", "head.mix")
    assert f"tfless run {unsigned} --callable head.mix --data rows.csv" in shown
    assert "__call__:2  (x: float32[?], training=False) -> float32[?]" in shown


def test_verify_explain_and_draw(unsigned, saved, monkeypatch):
    monkeypatch.setattr(calls, "_WARMING_SECONDS", 0)
    monkeypatch.setattr(calls, "_TIMING_SECONDS", 0)
    assert "agrees" in output_of("verify", unsigned)
    assert "agrees" in output_of("verify", saved("anonymous_tables")[0], "--callable", "count")
    assert "AddV2" in output_of("explain", unsigned, "--callable", "shift")
    assert "Mul" in output_of("draw", unsigned)


@pytest.mark.parametrize(
    ("choice", "inputs", "outputs"),
    [(None, [1], [2]), ("head.mix", {"a": [1], "b": [2]}, {"more_0": [1], "sum": [3]})],
)
def test_serve(unsigned, choice, inputs, outputs):
    with serving(unsigned, callable=choice) as client:
        assert client.outputs(inputs=inputs) == outputs
        metadata = client.get("m/metadata")[1]["metadata"]["signature_def"]["signature_def"]
        assert set(metadata["serving_default"]["inputs"]) == ({"x"} if choice is None else {"a", "b"})
