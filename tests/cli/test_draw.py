import re
import shutil
from contextlib import nullcontext
from xml.etree import ElementTree

import pytest
import tensorflow as tf

from inspecting import (
    SENTIMENT,
    SPELT_OUT,
    collatz,
    frozen,
    is_plain_text,
    output_of,
    v1,
    with_hostile_names,
    with_unknown_op,
)
from oracle import v1_control_flow
from scoring_models import tfless_command

needs_graphviz = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")


def boxes(dot):
    """The back end of each box, by its label."""
    legend = dict(re.findall(r'bgcolor="(#\w+)">([^<]+)<', dot))
    return {label: legend[colour] for label, colour in re.findall(r'label="(.*?)" .*fillcolor="(#\w+)', dot)}


def edges(dot):
    """As pairs of the labels' first lines."""
    names = dict(re.findall(r'^(n\d+) \[label="([^\\"]*)', dot, re.MULTILINE))
    return {(names[tail], names[head]) for tail, head in re.findall(r"^(n\d+) -> (n\d+)$", dot, re.MULTILINE)}


def test_calls_are_seen_through_and_back_ends_coloured():
    dot = output_of("draw", SENTIMENT, "--compile", "auto")
    assert "PartitionedCall" not in dot and "Const" not in dot and 'label="loop while"' in dot
    backends = {label.partition("\\")[0]: backend for label, backend in boxes(dot).items()}
    assert (backends["StringLower"], backends["Tanh"]) == ("generated Python", "native engine")
    assert {("text", "StringLower"), ("SelectV2", "MatMul"), ("Sigmoid", "score")} <= edges(dot)


def test_scopes_fold():
    dot = output_of("draw", SENTIMENT, "--boxes", 1)
    assert {("text", "words"), ("words", "gru"), ("gru", "readout")} <= edges(dot) and "cluster" not in dot


@pytest.mark.parametrize("control_flow", [nullcontext, v1_control_flow])
def test_a_loop_is_a_box(tmp_path, control_flow):
    pytest.importorskip("llvmlite")
    with control_flow():
        dot = output_of("draw", frozen(tmp_path / "graph.pb", collatz), "--compile", "auto")
    inside = dot.partition('label="loop collatz"')[2].partition("\n}")[0]
    assert "FloorDiv" in inside and "dir=back" in dot and not re.search("Switch|Merge|Enter", dot)
    assert {backend for label, backend in boxes(dot).items() if "Floor" in label} == {"LLVM"}
    assert ("start", "AddV2") in edges(dot)


def test_a_branch_is_a_box(tmp_path):
    def build():
        x = v1.placeholder(tf.float32, [], "x")
        tf.identity(tf.cond(x > 0, lambda: tf.sin(x), lambda: tf.cos(x), name="sign"), "y")

    dot = output_of("draw", frozen(tmp_path / "graph.pb", build))
    assert 'label="branch sign"' in dot and {("x", "Sin"), ("Sin", "y"), ("Cos", "y")} <= edges(dot)


def test_a_graph_that_cannot_run_is_drawn_all_the_same(tmp_path):
    status, dot, err = tfless_command("draw", with_unknown_op(tmp_path / "graph.pb"))
    assert status == 0 and "without back ends" in err
    assert [label for label, backend in boxes(dot).items() if backend == "op missing"] == ["Sharpen\\nCos"]


@needs_graphviz
def test_names_stay_text(tmp_path):
    path = with_hostile_names(tmp_path / "graph.pb")
    assert is_plain_text(output_of("draw", path))
    output_of("draw", path, "--out", tmp_path / "graph.svg")
    svg = ElementTree.parse(tmp_path / "graph.svg")
    texts = {element.text for element in svg.iter("{http://www.w3.org/2000/svg}text")}
    assert SPELT_OUT in texts


@needs_graphviz
def test_pictures(tmp_path):
    output_of("draw", SENTIMENT, "--out", tmp_path / "graph.png")
    assert (tmp_path / "graph.png").read_bytes().startswith(b"\x89PNG")


def test_without_graphviz_there_is_still_dot(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    status, _, err = tfless_command("draw", SENTIMENT, "--out", tmp_path / "graph.svg")
    assert status == 1 and "needs Graphviz" in err and not list(tmp_path.iterdir())
    output_of("draw", SENTIMENT, "--out", tmp_path / "graph.dot")
    assert (tmp_path / "graph.dot").read_text() == output_of("draw", SENTIMENT)
    assert "--out takes" in tfless_command("draw", SENTIMENT, "--out", tmp_path / "graph.txt").err
