import doctest
import inspect
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

import tfless
from oracle import assert_same, v1
from tfless import errors, ops
from tfless.builder.op_docs import REFERENCE

ROOT = Path(__file__).parents[2]


@pytest.fixture
def scope():
    return tfless.Scope(tfless.Graph())


def run(scope, fetches, feeds=None):
    with tfless.Session(scope.graph) as session:
        session.initialize()
        return session.run(fetches, feeds)


@pytest.mark.parametrize("name", REFERENCE)
def test_the_reference_examples_run(name):
    example = doctest.DocTestParser().get_doctest(getattr(ops, name).__doc__, {}, name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert not failed and attempted > 5


def test_the_five_reference_signatures():
    assert {name: list(inspect.signature(getattr(ops, name)).parameters)[1:] for name in REFERENCE} == {
        "ResourceCountUpTo": ["resource", "limit", "T"],
        "LoopCond": ["input"],
        "RangeDataset": [
            "start",
            "stop",
            "step",
            "output_types",
            "output_shapes",
            "metadata",
            "replicate_on_split",
        ],
        "LookupTableSize": ["table_handle"],
        "OrderedMapIncompleteSize": ["dtypes", "capacity", "memory_limit", "container", "shared_name"],
    }


def test_every_supported_op_has_a_class():
    classes = [getattr(ops, name) for name in dir(ops)]
    assert len(classes) > 600 and [cls.OP_NAME for cls in classes] == dir(ops)
    with pytest.raises(AttributeError, match="no op 'PyFunc'"):
        _ = ops.PyFunc


def test_an_op_shows_its_parts(scope):
    counter = tfless.Variable(scope, 0, dtype="int64")
    ticket = ops.ResourceCountUpTo.create(scope.with_name("ticket"), counter, limit=3)
    assert ticket.output == ticket.as_output() == ticket.operation.outputs[0] == scope.output("ticket:0")
    assert (ticket.OP_NAME, ticket.operation.name, ticket.dtype, ticket.shape) == (
        "ResourceCountUpTo",
        "ticket",
        np.int64,
        (),
    )
    assert (ticket.inputs.resource, ticket.inputs.limit, ticket.inputs.T) == (counter.handle, 3, np.int64)
    values, indices = top = ops.TopKV2(scope, [[1.0, 3.0, 2.0]], 2)
    assert (top.values, top.indices, indices.shape) == (values, indices, (1, 2))
    assert [x.shape for x in ops.Split(scope, 0, np.ones((4, 3)), 2)] == [(2, 3), (2, 3)]
    assert values.expect("float32") is values and run(scope, ticket + 1) == 1


def test_lookup_table_size_emits_the_op_that_fits_the_handle(scope):
    handles = [cls(scope, "string", "int64") for cls in (ops.HashTable, ops.HashTableV2)]
    sizes = [ops.LookupTableSize(scope, handle) for handle in handles]
    assert [size.operation.type for size in sizes] == ["LookupTableSize", "LookupTableSizeV2"]
    assert run(scope, [ops.LookupTableSize.wrap(size.operation) for size in sizes]) == [0, 0]


def test_names_controls_and_devices(scope):
    inner = scope.with_sub_scope("a")
    first = ops.NoOp(inner)
    later = inner.with_control_dependencies([first]).with_device("/cpu:0").with_name("x")
    made = [first, ops.NoOp(inner), ops.NoOp(later), ops.NoOp(later), ops.NoOp(scope.with_sub_scope("a"))]
    assert [op.operation.name for op in made] == ["a/NoOp", "a/NoOp_1", "a/x", "a/x_1", "a_1/NoOp"]
    assert made[2].operation.control_inputs == [first.operation] and made[2].operation.device == "/cpu:0"
    assert (
        made[1].operation.control_inputs
        == ops.NoOp(later.with_control_dependencies([])).operation.control_inputs
        == []
    )
    assert later.with_init_scope().constant(1).operation.control_inputs == []
    assert ops.NoOp(tfless.Scope(scope.graph).with_name("a/x")).operation.name == "a/x_4"


def test_an_init_scope_collects_what_sets_state(scope):
    init = scope.with_init_scope()
    variable = ops.VariableV2(init, [], "int32")
    ops.Assign(init, variable, 4)
    assert run(scope, ops.CountUpTo(scope, variable, 9)) == 4 and len(scope.graph.initializers) == 1


MISTAKES = [
    (lambda s: ops.LoopCond(s, s.constant(1)), r"LoopCond.*'input' must be bool, not int32"),
    (lambda s: s.constant(1) + s.constant(1.0), r"AddV2.*'y' must be int32, not float32"),
    (lambda s: s.constant(1) + 0.5, r"AddV2.*'y' is wrong.*0.5"),
    (lambda s: ops.Sqrt(s, s.constant(4)), r"Sqrt.*'x' is int32, not one of"),
    (lambda s: ops.MatMul(s, s.constant([1.0]), [[1.0]]), r"MatMul.*\('a' is float32\[1\]\)"),
    (lambda s: ops.RangeDataset(s, [0], 5, 1), r"RangeDataset.*\('start' is int64\[1\]\)"),
    (
        lambda s: ops.RangeDataset(s, 0, 5, 1, metadat=""),
        r"RangeDataset: the argument 'metadat' is not one of",
    ),
    (lambda s: ops.RangeDataset(s, 0, 5), r"RangeDataset: the argument 'step' is missing"),
    (lambda s: ops.LoopCond(s, True, 1), r"LoopCond takes only"),
    (lambda s: ops.LoopCond(True, True), r"must be a Scope"),
    (lambda s: ops.OrderedMapIncompleteSize(s, ["int64"], capacity=-1), r"'capacity' must be at least 0"),
    (lambda s: ops.OrderedMapIncompleteSize(s, "int64"), r"'dtypes' is wrong.*list\(type\)"),
    (
        lambda s: ops.ResourceCountUpTo(s, tfless.Variable(s, 0), 3, "int64"),
        r"'resource' is int32, but T is int64",
    ),
    (lambda s: ops.ResourceCountUpTo(s, tfless.Variable(s, 0.0), 3), r"'T' is 'float32'"),
    (lambda s: ops.ResourceCountUpTo(s, tfless.Variable(s, [0]), 3), r"ResourceCountUpTo.*scalar"),
    (lambda s: ops.CountUpTo(s, s.constant(0), 3), r"'ref' must be a ref"),
    (
        lambda s: ops.Neg(s, tfless.Scope(tfless.Graph()).constant(1)),
        r"Neg.*'x' is an operand of another graph",
    ),
    (lambda s: ops.AddN(s, s.constant(1)), r"'inputs' must be a list"),
    (lambda s: ops.Neg.wrap(s.constant(1).operation), r"is a Const, not a Neg"),
    (lambda s: s.constant(1).expect("int64"), r"is int32, not int64"),
    (lambda s: s.constant([1, 2])[[0]], r"not an integer scalar"),
    (lambda s: s.with_name("no spaces"), r"not a valid name"),
    (lambda s: tfless.Session(tfless.Graph()).run(s.constant(1)), r"another graph"),
    (lambda s: tfless.Variable(s, [1.0, 2.0]).assign([1.0]), r"AssignVariableOp.*\[2\]"),
]


@pytest.mark.parametrize(("mistake", "words"), MISTAKES)
def test_mistakes_are_caught_where_they_are_made(scope, mistake, words):
    with pytest.raises(errors.InvalidArgumentError, match=words):
        mistake(scope)


EXPRESSIONS = [
    "x + 1", "2 - x", "x * x", "x / 2", "x // 2", "7 % (abs(x) + 1)", "x ** 2", "-x", "x < 0", "3 >= x",
    "(x > 0) & (x < 5) | ~(x > -3)", "x & 3", "(x > 0) ^ (x > 2)", "~x", "np.ones((4, 2), np.int32) @ x",
    "x[0]", "x[-1, -1]", "x[:, ::-1]", "x[..., None, 1:]", "x[x[1, 0] % 2]", "x[:, : x[1, 0]]", "x[:2**40]",
]  # fmt: skip


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_operators_and_slicing_agree_with_numpy_here_and_in_tensorflow(scope, expression):
    given = np.array([[-4, 5, 0], [1, -2, 9]], np.int32)
    y = eval(expression, {"x": (x := ops.Placeholder(scope, "int32", shape=[None, 3])), "np": np})
    assert_same(run(scope, y, {x: given}), want := eval(expression, {"x": given, "np": np}))
    assert y.dtype == want.dtype and len(y.shape) == want.ndim
    with tf.Graph().as_default(), v1.Session() as session:
        tf.import_graph_def(v1.GraphDef.FromString(scope.graph.to_bytes()), name="")
        assert_same(session.run(y.name, {"Placeholder:0": given}), want)


def test_literals_get_the_dtypes_that_the_op_wants(scope):
    x = scope.constant([1, 2], "int64")
    made = [
        ops.AddV2(scope, 1, 2.5), ops.AddV2(scope, np.float64(1), 2), ops.Sqrt(scope, 4),
        ops.Identity(scope, 2**40), ops.Sum(scope, x, []), ops.Reshape(scope, x, [ops.Size(scope, x), 1]),
        ops.Const(scope, "é"), ops.Const(scope, [1], "float16"),
    ]  # fmt: skip
    assert [op.dtype for op in made] == ["f4", "f8", "f4", "i8", "i8", "i8", "O", "f2"]
    assert made[5].shape == (2, 1) and run(scope, made[6]) == "é".encode()
    given = np.ones(2)
    constant = scope.constant(given)
    given[:] = 0
    assert run(scope, constant).tolist() == [1, 1]


def test_a_loaded_graph_can_be_read_and_grown():
    with tf.Graph().as_default() as built:
        x = v1.placeholder(tf.float32, [None, 3], "x")
        tf.nn.relu(tf.matmul(x, tf.ones([2, 3]), transpose_b=True, name="product"), "y")
    scope = tfless.Scope(tfless.Graph.from_bytes(built.as_graph_def().SerializeToString()))
    session = tfless.Session(scope.graph)
    product = ops.MatMul.wrap(scope.operation("product"))
    assert (
        product.inputs.transpose_b
        and product.inputs.a.name == "x:0"
        and scope.output("y:0").shape == (None, 2)
    )
    assert session.run("y:0", {"x:0": [[1, 2, 3]]}).tolist() == [[6, 6]]
    assert session.run(scope.output("y:0")[0, 0] * 2, {"x:0": [[1, 2, 3]]}) == 12
    product.operation.set_input(0, product.inputs.a * 10)
    assert session.run("y:0", {"x:0": [[1, 2, 3]]}).tolist() == [[60, 60]]


def test_the_stub_is_current():
    tool = runpy.run_path(str(ROOT / "tools/generate_ops_stub.py"))
    assert tool["generate"]() == tool["TARGET"].read_text(), "run tools/generate_ops_stub.py"


def test_the_op_definitions_agree_with_tensorflows():
    tool = runpy.run_path(str(ROOT / "tools/derive_op_defs.py"))
    derived = set(tool["spell_ops"](tool["registered_ops"]().values()).splitlines())
    assert set(tool["TARGET"].read_text().splitlines()) <= derived


def test_mypy_flags_a_misspelt_output_or_option(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import tfless\nfrom tfless import ops\n"
        "scope = tfless.Scope(tfless.Graph())\n"
        "good = ops.OrderedMapIncompleteSize(scope, ['int64'], capacity=8).size + 1\n"
        "ops.ResourceCountUpTo.create(scope, tfless.Variable(scope, 0), limit=3).inputs.limit + 1\n"
        "ops.OrderedMapIncompleteSize(scope, ['int64']).sise\n"
        "ops.OrderedMapIncompleteSize(scope, ['int64'], capacty=8)\n"
    )
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", str(script)]
    report = subprocess.run(command, capture_output=True, text=True, cwd=ROOT).stdout
    flagged = [line.split(":")[1] for line in report.splitlines() if ": error:" in line]
    assert flagged == ["6", "7"] and "sise" in report and "capacty" in report


def test_checking_common_dtypes_does_not_import_the_rare_ones():
    script = (
        "import sys, tfless; from tfless import ops; scope = tfless.Scope(tfless.Graph()); "
        "ops.Tanh(scope, ops.AddV2(scope, 1.0, 2.0)); print(*sys.modules)"
    )
    assert "ml_dtypes" not in subprocess.check_output([sys.executable, "-c", script], text=True).split()
