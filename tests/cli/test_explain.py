import re

import numpy as np
import pytest
import tensorflow as tf

import tfless
from inspecting import (
    SENTIMENT,
    SENTIMENT_ROWS,
    collatz,
    frozen,
    is_plain_text,
    output_of,
    v1,
    with_hostile_names,
    with_unknown_op,
)
from oracle import assert_same
from scoring_models import tfless_command
from tfless.inspection.calls import Call
from tfless.inspection.profiling import profile

pytestmark = pytest.mark.usefixtures("brief_timing")


def test_it_says_what_goes_where_and_why():
    text = output_of("explain", SENTIMENT, "--compile", "auto")
    assert re.search(r"StringLower 'words/StringLower'.*stays: the op has no lowering", text)
    assert re.search(r"native engine: region .*\n.* with 1 loop .*MatMul", text)
    assert "def run(" not in text and "def run(" in output_of(
        "explain", SENTIMENT, "--source", "--compile=auto"
    )
    assert "dataflow executor runs them all" in output_of("explain", SENTIMENT, "--compile", "never")


def test_with_data_it_shows_what_was_compiled():
    text = output_of("explain", SENTIMENT, "--data", SENTIMENT_ROWS, "--compile", "always")
    assert re.search(r"GatherV2.*\n *now: compiled to \d+ steps\n", text)


def test_a_large_plan_is_summed_up(tmp_path):
    def build():
        text = v1.placeholder(tf.string, [None], "text")
        for _ in range(100):
            text = tf.strings.strip(text + " ")

    path = frozen(tmp_path / "graph.pb", build)
    brief, whole = (output_of("explain", path, "--compile", "auto", *more) for more in ([], ["--all"]))
    assert len(brief.splitlines()) < 12 and "the op has no lowering: 100 StringStrip" in brief
    assert whole.count("StringStrip '") == 100


@pytest.mark.parametrize("mode", ["never", "python"])
def test_a_profile_counts_the_runs_of_each_node(mode):
    text = output_of("explain", SENTIMENT, "--profile", "--all", "--data", SENTIMENT_ROWS, "--compile", mode)
    longest_row = 10
    assert re.search(rf"% .* {longest_row}  Tanh 'gru/while/body > ", text)
    assert re.search(r"% .* 1  StringLower ", text)
    assert ("%" in text.partition("Loops, each")[2]) == (mode == "python")


def test_a_profile_adds_up_and_leaves_the_plan_as_it_was():
    with tfless.load(SENTIMENT, compile="python") as model:
        call = Call.of(model.signatures["serving_default"], {"text": ["not bad"]}, 60)
        plan, before = call.plan(model.session), call.run(model.session)
        code = plan.compilation.code.function.__code__
        measured = profile(call, plan)
        assert plan.compilation.code.function.__code__ is code and "mark" not in code.co_names
        assert_same(call.run(model.session), before)
    (loop,) = measured.loops
    inside = [cost.seconds for cost in measured.costs if "gru/while" in cost.node.name]
    assert max(inside) <= loop.seconds < sum(cost.seconds for cost in measured.costs) < measured.measured


def test_a_profile_sees_each_layer_of_a_region(tmp_path):
    def layers():
        x = v1.placeholder(tf.float32, [1, 64, 64, 4])
        x = tf.nn.relu(tf.nn.conv2d(x, tf.fill([1, 1, 4, 32], 0.1), 1, "SAME", name="widen"))
        x = tf.nn.depthwise_conv2d(x, np.ones((3, 3, 32, 1), np.float32), [1] * 4, "SAME", name="blur")
        return tf.reduce_max(x, [1, 2], name="brightest")

    # A chain's stages are timed on the caller's thread, from which another might take all the work.
    options = "--profile", "--compile", "always", "--threads", 1
    text = output_of("explain", frozen(tmp_path / "graph.pb", layers), *options)
    steps = text.partition("The native engine's steps")[2]
    assert re.search(r"% .*s +[\d.]+ +[\d.]+  'widen': product of \[4096, 4\] by \[4, 32\]: maximum", steps)
    assert "'blur': depthwise of [1, 64, 64, 32] by [3, 3, 32]" in steps
    assert "'brightest': reduce of [1, 4096, 32]" in steps


def test_a_native_loop_is_profiled(tmp_path):
    pytest.importorskip("llvmlite")
    text = output_of("explain", frozen(tmp_path / "graph.pb", collatz), "--profile", "--compile", "always")
    assert "LLVM: loop 'collatz'" in text and "loop 'collatz': its time in LLVM" in text


def test_inputs_that_cannot_be_made_up(tmp_path):
    path = frozen(tmp_path / "graph.pb", lambda: tf.reshape(v1.placeholder(tf.float32, [None]), [7, 11]))
    status, _, err = tfless_command("explain", path, "--profile")
    assert status == 1 and "pass --data" in err


def test_missing_ops_are_named(tmp_path):
    status, _, err = tfless_command("explain", with_unknown_op(tmp_path / "graph.pb"))
    assert status == 1 and "Sharpen" in err


def test_names_stay_text(tmp_path):
    path = with_hostile_names(tmp_path / "graph.pb")
    text = output_of("explain", path, "--source", "--profile", "--compile", "python")
    assert is_plain_text(text) and text.count("\\n\\x1b[2J\\u202e/second") == 3
