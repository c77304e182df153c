import re
import subprocess
import sys
from contextlib import nullcontext

import numpy as np
import pytest
import tensorflow as tf

from inspecting import (
    HOSTILE,
    SENTIMENT,
    SENTIMENT_ROWS,
    SPELT_OUT,
    frozen,
    is_plain_text,
    output_of,
    saved,
    v1,
)
from oracle import strings, v1_control_flow
from scoring_models import tfless_command
from tfless.backends.dense.cpu.executable import Executable
from tfless.inspection import reference, verifying
from tfless.inspection.differences import Tolerance, difference
from tfless.kernels import registry

pytestmark = pytest.mark.usefixtures("brief_timing")


@pytest.fixture
def spoil(monkeypatch):
    """Has the results of an op's kernel pass through a function."""

    def replace(op, change):
        right = registry.find_kernel(op)

        def spoilt(function):
            return lambda *inputs, **keywords: change(function(*inputs, **keywords))

        wrong = (
            (lambda **keywords: spoilt(right.function(**keywords)))
            if right.is_factory
            else spoilt(right.function)
        )
        monkeypatch.setitem(registry._KERNELS, op, right._replace(function=wrong))

    return replace


@pytest.fixture
def without_a_session(monkeypatch):
    """Any attempt to give TensorFlow a graph is a crash."""
    monkeypatch.setattr(reference, "Reference", None)


def mismatch(*arguments):
    status, out, err = tfless_command("verify", "--calls", 2, *arguments)
    assert status == 1 and "MISMATCH" in out and "agrees" not in out, out + err
    return out


def test_agreement_on_data():
    status, out, err = tfless_command("verify", SENTIMENT, "--data", SENTIMENT_ROWS, "--batch-size", 3)
    assert status == 0 and "unconfined" in err
    assert "3 calls on all the data" in out and re.search(r"label +string\[\?\] +identical", out)
    assert re.search(r"takes .* in tfless and .* in TensorFlow", out) and "tfless agrees" in out


def test_it_says_when_it_took_only_some_of_the_data():
    out = output_of("verify", SENTIMENT, "--data", SENTIMENT_ROWS, "--batch-size", 3, "--calls", 2)
    assert "2 calls on the start of the data" in out


def examples():
    records = v1.placeholder(tf.string, [None])
    spec = {"pair": tf.io.FixedLenFeature([2], tf.float32), "tags": tf.io.VarLenFeature(tf.string)}
    return {"records": records}, tf.io.parse_example(records, spec)


def picture():
    jpeg = v1.placeholder(tf.string, [])
    return {"jpeg": jpeg}, {"pixels": tf.io.decode_jpeg(jpeg)}


def sound():
    wav = v1.placeholder(tf.string, [])
    return {"wav": wav}, {"samples": tf.audio.decode_wav(wav).audio}


def small_ids_and_digits():
    ids, text = v1.placeholder(tf.int32, [None, None]), v1.placeholder(tf.string, None)
    return {"ids": ids, "text": text}, {"a": tf.gather([1.0, 2, 3], ids), "b": tf.strings.to_number(text)}


def composites():
    sparse, ragged = v1.sparse_placeholder(tf.float32, [None, 3]), v1.ragged.placeholder(tf.int64, 2, [])
    return {"s": sparse, "r": ragged}, {"dense": tf.sparse.to_dense(sparse), "r": ragged + 1}


def base64_picture():
    text = v1.placeholder(tf.string, [])
    return {"text": text}, {"pixels": tf.io.decode_png(tf.io.decode_base64(text))}


def undeclared_shape():
    x = v1.placeholder(tf.float32)
    return {"x": x}, {"y": tf.raw_ops.MatMul(a=x, b=tf.ones([13, 2]))}


def counter():
    x, count = v1.placeholder(tf.int64, []), v1.get_variable("count", initializer=np.int64(0))
    return {"x": x}, {"y": x + count.count_up_to(2)}


@pytest.mark.parametrize(
    "build",
    [examples, picture, sound, small_ids_and_digits, composites, base64_picture, undeclared_shape, counter],
)
def test_made_up_inputs_are_valid(tmp_path, build):
    out = output_of("verify", saved(tmp_path / "model", build), "--calls", 2)
    assert "tfless agrees" in out and "refuse" not in out


def test_the_calls_that_are_timed_do_not_upset_a_model_with_state(tmp_path):
    def build():
        x, count = v1.placeholder(tf.int64, []), v1.get_variable("count", initializer=np.int64(0))
        with tf.control_dependencies([count.count_up_to(4)]):
            return {"x": x}, {"y": -x}

    assert "tfless agrees" in output_of(
        "verify", saved(tmp_path / "model", build), "--calls", 1, "--compile=auto"
    )


def test_an_old_graph_with_a_recorded_shape_and_dropout(tmp_path):
    def build():
        x, keep = v1.placeholder(tf.float32, None, "x"), v1.placeholder(tf.float32, None, "keep_prob")
        tf.multiply(x, tf.floor(tf.reshape(keep, []) + tf.random.uniform(tf.shape(x))), "y")

    def record_shape(graph_def):
        graph_def.node[0].attr["_output_shapes"].list.shape.append(tf.TensorShape([None, 6, 7]).as_proto())

    out = output_of("verify", frozen(tmp_path / "graph.pb", build, record_shape), "--calls", 1)
    assert re.search(r"y +float32\[4, 6, 7\] .* identical", out)


def test_inputs_that_both_refuse_verify_nothing(tmp_path):
    path = frozen(tmp_path / "graph.pb", lambda: tf.reshape(v1.placeholder(tf.float32, [None]), [7, 11]))
    status, out, err = tfless_command("verify", path, "--calls", 1)
    assert status == 1 and "agrees" not in out and "--data" in err


def test_random_outputs_are_not_compared(tmp_path):
    def build():
        x = v1.placeholder(tf.float32, [None], "x")
        tf.add(x, tf.random.uniform(tf.shape(x)), "noisy"), tf.negative(x, "plain")

    path = frozen(tmp_path / "graph.pb", build)
    out = output_of("verify", path, "--calls", 1)
    assert re.search("noisy .* random", out) and re.search("plain .* identical", out)
    status, out, err = tfless_command("verify", path, "--output", "noisy", "--calls", 1)
    assert status == 1 and "agrees" not in out and "every output is random" in err


@pytest.mark.parametrize(
    ("op", "change", "name"),
    [
        ("StringLower", lambda x: x + b" not", "words/StringLower"),
        ("LookupTableFindV2", lambda x: x // 2, "words/None_Lookup/LookupTableFindV2"),
        ("Split", lambda parts: parts[::-1], "gru/while/body > gru/while/split"),
    ],
)
def test_a_wrong_kernel_is_found_inside_calls_and_loops(spoil, op, change, name):
    spoil(op, change)
    out = mismatch(SENTIMENT, "--compile", "never")
    assert re.search(rf"first node that differs is 'StatefulPartitionedCall > .*{name}' \({op}\)", out)


@pytest.mark.parametrize("control_flow", [nullcontext, v1_control_flow])
def test_a_kernel_that_goes_wrong_in_a_later_trip(tmp_path, spoil, control_flow):
    def build():
        x = v1.placeholder(tf.float32, [3])
        total = tf.while_loop(lambda i, y: i < 5, lambda i, y: (i + 1, tf.asinh(y) + 1), [0, x])[1]
        tf.identity(tf.sin(total), "y")

    with control_flow():
        path = frozen(tmp_path / "graph.pb", build)
    spoil("Asinh", lambda y: np.where(y > 1.4, y * 1.5, y))
    assert re.search(r"first node that differs is 'while/.*Asinh'", mismatch(path, "--compile", "python"))


def test_a_small_error_passes_only_with_a_wider_tolerance(tmp_path, spoil):
    path = frozen(tmp_path / "graph.pb", lambda: tf.asinh(v1.placeholder(tf.float32, [9])))
    spoil("Asinh", lambda y: y * np.float32(1.001))
    assert "'Asinh' (Asinh)" in mismatch(path, "--compile", "python")
    assert "within rounding" in output_of("verify", path, "--compile", "python", "--rtol", 0.002)


def test_a_failure_on_one_side_is_a_mismatch(tmp_path, spoil):
    path = frozen(tmp_path / "graph.pb", lambda: tf.asinh(v1.placeholder(tf.float32, [9])))
    spoil("Asinh", lambda y: y[99])
    assert re.search("tfless fails with INVALID_ARGUMENT.*Asinh.*TensorFlow succeeds", mismatch(path))


def test_compiled_code_is_verified_too(tmp_path, monkeypatch):
    def build():
        x, count = v1.placeholder(tf.float32, [None, 2]), v1.get_variable("count", initializer=0.0)
        return {"x": x}, {"y": tf.matmul(x, [[1.0], [2.0]]), "count": tf.identity(count.assign_add(1.0))}

    def wrong_program(*arguments):
        program = right_program(*arguments)
        return lambda *inputs: [x + 1 for x in program(*inputs)]

    right_program = Executable.program
    monkeypatch.setattr(Executable, "program", wrong_program)
    out = mismatch(saved(tmp_path / "model", build), "--compile", "auto")
    assert "'MatMul' (MatMul)" in out and "only once a compiled region" in out


def test_names_and_strings_stay_text(tmp_path, spoil):
    def build():
        text = v1.placeholder(tf.string, [])
        return {HOSTILE: text}, {HOSTILE: tf.strings.strip(text + HOSTILE)}

    spoil("StringStrip", lambda text: text + b"!")
    out = mismatch(saved(tmp_path / "model", build))
    assert is_plain_text(out) and SPELT_OUT in out


@pytest.mark.usefixtures("without_a_session")
@pytest.mark.parametrize("op", ["read", "write", "print", "list", "python"])
def test_tensorflow_never_gets_what_tfless_refuses(tmp_path, op):
    target = tmp_path / "target.txt"
    target.write_text("as it was")
    effects = {
        "read": lambda: tf.io.write_file(str(target), tf.io.read_file(str(target))),
        "write": lambda: tf.io.write_file(str(target), "changed"),
        "print": lambda: tf.print("changed", output_stream=f"file://{target}"),
        "list": lambda: tf.io.matching_files(str(target)),
        "python": lambda: v1.py_func(lambda: 1, [], tf.int64),
    }

    def build():
        x = v1.placeholder(tf.float32, [])
        with tf.control_dependencies([effects[op]()]):
            tf.negative(x, "y")

    status, _, err = tfless_command("verify", frozen(tmp_path / "graph.pb", build), "--output", "y")
    assert status == 1 and re.search("may not|tfless lacks", err) and target.read_text() == "as it was"


def test_allowed_files_reach_tensorflow_too(tmp_path):
    (tmp_path / "in.txt").write_text("text")

    def build():
        read = tf.function(lambda: tf.io.read_file(str(tmp_path / "in.txt")))
        joined = v1.placeholder(tf.string, []) + read()
        with tf.control_dependencies([tf.io.write_file(str(tmp_path / "out.txt"), joined)]):
            tf.identity(joined, "y")

    allowed = ["--allow-read", tmp_path / "in.txt", "--allow-write", tmp_path / "out.txt"]
    assert "tfless agrees" in output_of("verify", frozen(tmp_path / "graph.pb", build), *allowed)


@pytest.mark.parametrize("control_flow", [nullcontext, v1_control_flow])
def test_a_path_that_only_tensorflow_arrives_at_is_refused(tmp_path, spoil, control_flow):
    target = tmp_path / "target.txt"

    def write():
        with tf.control_dependencies([tf.io.write_file(str(target), "changed")]):
            return tf.constant(1.0)

    def build():
        x = v1.placeholder(tf.float32, [])
        tf.identity(tf.cond(tf.asinh(x) >= 0, write, lambda: x), "y")

    with control_flow():
        path = frozen(tmp_path / "graph.pb", build)
    spoil("Asinh", lambda y: y - 9)
    assert "did not allow this path" in mismatch(path, "--compile", "python") and not target.exists()


@pytest.mark.usefixtures("without_a_session")
def test_an_op_that_only_tensorflow_might_run_is_refused(tmp_path):
    def build():
        mapped = {"dtype": tf.float32, "shape": [], "memory_region_name": str(tmp_path / "file")}
        both = tf.function(lambda x: (-x, tf.raw_ops.ImmutableConst(**mapped)))
        tf.identity(both(v1.placeholder(tf.float32, []))[0], "y")

    def leave_unawaited(graph_def):
        for function in graph_def.library.function:
            function.ClearField("control_ret"), function.signature.ClearField("control_output")

    status, _, err = tfless_command("verify", frozen(tmp_path / "graph.pb", build, leave_unawaited))
    assert status == 1 and "TensorFlow is not given this model" in err and "ImmutableConst" in err


def test_without_tensorflow(monkeypatch):
    monkeypatch.setattr(verifying, "find_spec", lambda name: None)
    status, _, err = tfless_command("verify", SENTIMENT)
    assert status == 1 and "needs TensorFlow" in err


def test_nothing_else_imports_tensorflow():
    modules = "tfless.cli, tfless.inspection.verifying, tfless.inspection.summary, tfless.inspection.drawing"
    subprocess.run(
        [sys.executable, "-c", f"import sys, {modules}; assert 'tensorflow' not in sys.modules"], check=True
    )


@pytest.mark.parametrize(
    ("ours", "theirs", "agree"),
    [
        ([np.nan, np.inf, 1.0], [np.nan, np.inf, 1.00001], True),
        ([np.nan], [1.0], False),
        ([1.0], [np.nan], False),
        ([1.0], [np.inf], False),
        ([np.inf, 1.0], [np.inf, 2.0], False),
        ([0.001, 255.0], [0.0, 255.0], True),
        ([0.001, 1.0], [0.0, 1.0], False),
        ([2**62], [2**62 + 1], False),
        ([1], [1.0], False),
        ([[1]], [1], False),
        (True, False, False),
        (1j, 1.1j, False),
        (np.zeros(0), np.zeros(0), True),
        (b"a\0", b"a", False),
        (strings(["a"]), strings(["a"]), True),
    ],
)
def test_what_counts_as_a_difference(ours, theirs, agree):
    assert (difference(ours, theirs, Tolerance()).fault is None) == agree


def cancelling(x, weights):
    """The difference of two ways to one product is rounding error alone."""
    return (tf.reduce_sum(x[:, :, None] * weights, 1) - x @ weights) * 1e5


@pytest.mark.parametrize("rounded", ["input", "constant", "variable"])
def test_an_ill_conditioned_output_raises_no_alarm(tmp_path, rounded):
    def build():
        rng = np.random.default_rng(0)
        if rounded == "input":
            x, weights = v1.placeholder(tf.float32, [4, 300]), rng.integers(1, 9, (300, 16)).astype("f4")
            return {"x": x}, {"noise": cancelling(x, weights), "plain": tf.sin(x)}
        ids, weights = v1.placeholder(tf.int32, [4, 300]), rng.random((300, 16), np.float32)
        weights = v1.Variable(weights) if rounded == "variable" else weights
        return {"ids": ids}, {"noise": cancelling(tf.cast(ids, tf.float32), weights), "plain": ids + 1}

    out = output_of("verify", saved(tmp_path / "model", build), "--calls", 2, "--compile", "python")
    assert re.search(r"noise .* ill-conditioned: TensorFlow differs from itself", out) and "agrees" in out
    assert out.count("ill-conditioned") == 1


def test_ill_conditioning_hides_no_fault(tmp_path, spoil):
    def build():
        x = v1.placeholder(tf.float32, [4, 300])
        noise = cancelling(x, np.random.default_rng(0).random((300, 16), np.float32))
        whole = tf.round(x[:, :16] * 9)
        return {"x": x}, {"far": tf.negative(noise), "step": tf.math.ceil(whole * np.float32([1.0] * 16))}

    spoil("Neg", lambda y: y + 1000)
    spoil("Ceil", lambda y: y + 1)
    out = mismatch(saved(tmp_path / "model", build), "--compile", "never")
    assert out.count("DIFFERS") == 2 and "ill-conditioned" not in out
