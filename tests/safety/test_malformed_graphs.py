"""Graphs that TensorFlow would never write are refused with a fitting code, in every mode."""

import pytest

import tfless
from tfless import errors, ops
from tfless.formats.protos import message_class

INT32, STRING, INT64 = {"type": 3}, {"type": 7}, {"type": 9}
SEVEN, SCALAR = {"tensor": {"dtype": 3, "int_val": [7]}}, {"shape": {}}
SPEC = {"output_types": {"list": {"type": [3]}}, "output_shapes": {"list": {"shape": [{}]}}}


def node(name, op, *inputs, **attrs):
    return {"name": name, "op": op, "input": inputs, "attr": attrs}


def mapped(function):
    return [
        node(
            "one",
            "TensorDataset",
            "x",
            Toutput_types=SPEC["output_types"],
            output_shapes=SPEC["output_shapes"],
        ),
        node("map", "MapDataset", "one", f=function, Targuments={"list": {}}, **SPEC),
        node("y", "DatasetToSingleElement", "map", **SPEC),
    ]


GRAPHS = {
    "a value that is no tensor": [node("y", "Const", dtype=INT32, value={"i": 1})],
    "a value of another dtype": [node("y", "Const", dtype=STRING, value=SEVEN)],
    "a shape that is a function": [node("y", "EnsureShape", "x", T=INT32, shape={"func": {"name": "f"}})],
    "a shape that is a variable": [node("y", "EnsureShape", "x", T=INT32, shape={"placeholder": "s"})],
    "a fed shape that is a dtype": [
        node("x", "Placeholder", dtype=INT32, shape=INT64),
        node("y", "Neg", "x", T=INT32),
    ],
    "a missing output of a feed": [node("y", "Neg", "x:1", T=INT32)],
    "a list of dtypes that is a tensor": [
        node("y", "IdentityN", "x", T={"tensor": {"dtype": 3, "tensor_shape": {"dim": [{"size": 2}]}}})
    ],
    "a function that is a number": mapped({"i": 1}),
    "a function with too few parameters": mapped({"func": {"name": "f"}}),
    "segments of a scalar": [
        node("data", "Cast", "x", SrcT=INT32, DstT={"type": 1}),
        node("ids", "Pack", "x", T=INT32, N={"i": 1}),
        node("y", "SparseSegmentSum", "data", "ids", "ids", T={"type": 1}),
    ],
    "a queue that is a variable": [
        node("v", "VariableV2", dtype=STRING, shape=SCALAR),
        node("y", "QueueSize", "v"),
    ],
}


@pytest.mark.parametrize("mode", ["never", "python", "always"])
@pytest.mark.parametrize("name", GRAPHS)
def test_refusal(name, mode):
    nodes = {item["name"]: item for item in [node("x", "Placeholder", dtype=INT32), *GRAPHS[name]]}
    function = {
        "signature": {"name": "f", "output_arg": [{"name": "y", **INT32}]},
        "node_def": [node("c", "Const", dtype=INT32, value=SEVEN)],
        "ret": {"y": "c:output:0"},
    }
    proto = message_class("tensorflow.GraphDef")(node=nodes.values(), library={"function": [function]})
    proto.versions.producer = 2000
    session = tfless.Session(tfless.Graph.from_bytes(proto.SerializeToString()), compile=mode)
    with pytest.raises(errors.InvalidArgumentError):
        session.run("y:0", {"x:0": 1})


@pytest.mark.parametrize("mode", ["never", "python", "always"])
def test_dtypes_that_only_the_definition_allows(mode):
    scope = tfless.Scope(graph := tfless.Graph())
    session = tfless.Session(graph, compile=mode)
    for op in (ops.InplaceSub(scope, [True], [0], [True]), ops.TruncateDiv(scope, 1j, 1j)):
        with pytest.raises(errors.UnimplementedError, match="dtype"):
            session.run(op)
