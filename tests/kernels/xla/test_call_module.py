"""XlaCallModule, on what tools/record_jax_exports.py recorded and on modules that are written here."""

import pickle
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from jaxlib.mlir._mlir_libs import _stablehlo
from serving.harness import serving

import tfless
from scoring_models import run
from tfless import errors, ops
from tfless.ir.op_defs import attr_text

RECORDED = dict(np.load(Path(__file__).with_name("jax_exports.npz")))
NAMES = [key.removeprefix("graph/") for key in RECORDED if key.startswith("graph/")]
SLOW_TO_COMPILE = ("control_flow", "functions")
EXPORTS = [pytest.param(name, marks=pytest.mark.long) if name in SLOW_TO_COMPILE else name for name in NAMES]
VECTOR = "tensor<?xf32>"
SQUARE = f"%y = stablehlo.multiply %x, %x : {VECTOR}"


def artifact(body, parameters=f"%x: {VECTOR}", results=f"%y : {VECTOR}", attributes=""):
    result_types = results.partition(":")[2]
    text = f"""module attributes {{{attributes}}} {{
        func.func @main({parameters}) -> ({result_types}) {{ {body} \n return {results} }}
    }}"""
    return _stablehlo.serialize_portable_artifact_str(text, "1.0.0")


def signature_of(module, weights=(), dtype="float32", shape=None, **attrs):
    """The module as a function of the weights, which are variables, and then of `x`."""
    graph = tfless.Graph()
    scope = tfless.Scope(graph)
    x = ops.Placeholder(scope, dtype=dtype, shape=shape).output
    variables = [tfless.Variable(scope, weight) for weight in weights]
    attrs = {"version": 9, "platforms": ["CPU"], "Sout": [(None,)], "Tout": [dtype], **attrs}
    (y,) = ops.XlaCallModule(scope, [*variables, x], module=attr_text(module), **attrs).output
    session = tfless.Session(graph)
    session.initialize()
    return tfless.Signature(session, {"x": x}, {"y": y}), variables


def call(module, x=(1, 2, 3), dtype="float32", **attrs):
    return signature_of(module, dtype=dtype, **attrs)[0](x=np.array(x, dtype))["y"].tolist()


@pytest.mark.parametrize("name", EXPORTS)
def test_answers_are_jaxs(name):
    with tfless.Session(tfless.Graph.from_bytes(RECORDED[f"graph/{name}"].tobytes())) as session:
        for rows in (3, 1, 3):
            wanted = [value for key, value in RECORDED.items() if key.startswith(f"{name}/{rows}/")]
            got = session.run(
                [f"results:{port}" for port in range(len(wanted))], {"x:0": RECORDED[f"x/{rows}"]}
            )
            for result, want in zip(got, wanted, strict=True):
                np.testing.assert_allclose(result, want, 1e-5, 1e-6, strict=True)
                assert result.flags.writeable


def test_a_shape_assertion_gives_its_message():
    session = tfless.Session(tfless.Graph.from_bytes(RECORDED["graph/dtypes"].tobytes()))
    with pytest.raises(errors.InvalidArgumentError, match="Expected value >= 1 for dimension variable 'b'"):
        session.run("results:0", {"x:0": np.zeros((0, 4), np.float32)})


def test_effect_tokens_are_made_and_dropped():
    module = artifact(SQUARE, f"%t: !stablehlo.token, %x: {VECTOR}", f"%t, %y : !stablehlo.token, {VECTOR}")
    assert call(module) == [1, 4, 9]


@pytest.mark.parametrize(("dtype", "spelling"), [("bool", "i1"), ("int64", "i64"), ("bfloat16", "bf16")])
def test_a_scalar_passes_through(dtype, spelling):
    module = artifact("", f"%x: tensor<{spelling}>", f"%x : tensor<{spelling}>")
    assert call(module, 1, dtype, Sout=[()]) == 1


def test_inputs_are_neither_changed_nor_remembered():
    module = artifact(SQUARE, f"%x: {VECTOR} {{tf.aliasing_output = 0 : i32}}")
    signature, _ = signature_of(module)
    room = np.zeros(80, np.float32)
    # XLA reads an aligned array in place, and copies any other.
    for start in range(17):
        x = room[start : start + 8 : 1 + start // 16]
        for value in (2, 3):
            x[:] = value
            assert (signature(x=x)["y"] == value**2).all() and (x == value).all()


def test_weights_follow_their_variables_and_the_model_pickles(tmp_path):
    module = artifact(
        "%y = stablehlo.add %w, %x : tensor<2xf32>",
        "%w: tensor<2xf32>, %x: tensor<2xf32>",
        "%y : tensor<2xf32>",
    )
    signature, (weight,) = signature_of(module, [np.float32([1, 2])])
    x = np.float32([10, 20])
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda n: signature(x=x * n)["y"][1], range(20))) == list(range(2, 400, 20))
    signature.session.run(weight.assign_add(np.float32([1, 1])))
    tfless.save(tmp_path / "model", signature.session, signature)
    saved = tfless.load(tmp_path / "model").signatures["serving_default"]
    for copy in (signature, saved, pickle.loads(pickle.dumps(signature))):
        assert copy(x=x)["y"].tolist() == [12, 23]


def test_a_model_is_scored_and_served_and_names_its_extra(tmp_path, monkeypatch):
    signature, _ = signature_of(artifact(SQUARE), shape=[None])
    tfless.save(model := tmp_path / "model", signature.session, signature)
    (data := tmp_path / "rows.csv").write_text("x\n1\n2\n3\n")
    assert run(model, "--data", data, "--out-format", "jsonl").column("y") == [1, 4, 9]
    with serving(model) as client:
        assert client.post(instances=[4, 5]) == (200, {"predictions": [16, 25]})
    monkeypatch.setitem(sys.modules, "jaxlib", None)
    run(model, "--data", data).check_error("pip install 'tfless[jax]'")


def custom_call(target):
    return f'%y = stablehlo.custom_call @"{target}"(%x) : ({VECTOR}) -> {VECTOR}'


IN_A_BRANCH = f"""
    %yes = stablehlo.constant dense<true> : tensor<i1>
    %z = "stablehlo.if"(%yes) ({{ stablehlo.return %x : {VECTOR} }}, {{
        {custom_call("xla_python_cpu_callback")}
        stablehlo.return %y : {VECTOR}
    }}) : (tensor<i1>) -> {VECTOR}"""
OUTFEED = f"""
    %t = stablehlo.after_all : !stablehlo.token
    %u = "stablehlo.outfeed"(%x, %t) {{outfeed_config = ""}}
        : ({VECTOR}, !stablehlo.token) -> !stablehlo.token"""


@pytest.mark.parametrize(
    ("module", "message"),
    [
        (artifact(custom_call("xla_ffi_python_cpu_callback")), "xla_ffi_python_cpu_callback"),
        (artifact(custom_call("tf.call_tf_function")), "only listed numerical routines"),
        (artifact(custom_call("Sharding_and_more")), "only listed numerical routines"),
        (artifact(IN_A_BRANCH, results=f"%z : {VECTOR}"), "xla_python_cpu_callback"),
        (artifact(SQUARE + OUTFEED), "outfeed"),
        (artifact(SQUARE, attributes="mhlo.num_partitions = 2 : i32"), "several devices"),
    ],
    ids=range(6),
)
def test_what_does_more_than_compute_is_refused(module, message):
    with pytest.raises(errors.UnimplementedError, match=message):
        call(module)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"x": [[1]]}, errors.InvalidArgumentError, r"takes float32\[\?\], not float32\[1, 1\]"),
        ({"dtype": "int32"}, errors.InvalidArgumentError, r"takes float32\[\?\], not int32"),
        ({"weights": [np.float32([1])]}, errors.InvalidArgumentError, "takes 1, not 2"),
        ({"Sout": [(2,)]}, errors.InvalidArgumentError, r"gives float32\[3\], and its node float32\[2\]"),
        ({"version": 11}, errors.InvalidArgumentError, "version 11"),
        ({"platforms": ["TPU"]}, errors.NotFoundError, "exported for TPU"),
    ],
)
def test_a_node_that_does_not_fit_its_module_is_refused(options, error, message):
    with pytest.raises(error, match=message):
        call(artifact(SQUARE), **options)


def test_the_platform_check_can_be_disabled():
    assert call(artifact(SQUARE), platforms=["TPU"], disabled_checks=["platform"]) == [1, 4, 9]


def test_a_module_that_is_cut_short_is_refused_quietly(capfd):
    module = artifact(SQUARE)
    for damaged in [b"module {}", *(module[:length] for length in range(0, len(module), 9))]:
        with pytest.raises(errors.InvalidArgumentError, match="the module is damaged"):
            call(damaged)
    assert capfd.readouterr() == ("", "")


@pytest.mark.long
def test_a_forked_child_runs_or_raises_and_ends_cleanly(tmp_path):
    signature, _ = signature_of(artifact(SQUARE))
    tfless.save(tmp_path / "model", signature.session, signature)
    program = """
        import os, signal, sys, tfless

        def answer(x):
            try:
                return signature(x=x)["y"].tolist()
            except tfless.errors.FailedPreconditionError as error:
                return "forked" in str(error)

        def in_child():
            if not (child := os.fork()):
                signal.alarm(300)
                print(answer([2.0]), answer([3.0, 4.0]))
                sys.exit()
            print(os.waitpid(child, 0)[1], flush=True)

        signature = tfless.load(sys.argv[1]).signatures["serving_default"]
        in_child()
        answer([1.0])
        in_child()
        print(answer([5.0, 6.0]))
    """
    printed = subprocess.check_output(
        [sys.executable, "-c", textwrap.dedent(program), tmp_path / "model"], text=True
    )
    assert printed.splitlines() == ["[4.0] [9.0, 16.0]", "0", "True True", "0", "[25.0, 36.0]"]
