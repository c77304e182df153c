import numpy as np
import pytest
import tensorflow as tf
from google.protobuf import text_format

import tfless
from oracle import assert_same, outcome, v1
from tfless import limits
from tfless.formats.graph_def import parse_graph, serialize_graph
from tfless.ir.dtypes import FLOAT32
from tfless.ir.graph import AttrVariable, FunctionRef, Value


def from_text(text):
    return parse_graph(text_format.Parse(text, v1.GraphDef()).SerializeToString())


def looping_graph():
    @tf.function
    def halves(x):
        left, right = tf.split(x, 2)
        values, indices = tf.unique(left * right)
        return tf.while_loop(lambda x: tf.reduce_sum(x) < 99, lambda x: [x * 2], [values])[0], indices

    with tf.Graph().as_default() as graph:
        results = halves(v1.placeholder(tf.float32, [4], "x"))
        tf.constant(np.int8([1, 2]).view(tf.qint8.as_numpy_dtype))
    return graph.as_graph_def(), [result.name for result in results]


def test_what_was_read_is_written_unchanged():
    graph_def, _ = looping_graph()
    again = v1.GraphDef.FromString(serialize_graph(parse_graph(graph_def.SerializeToString())))
    assert (again.node, again.library) == (graph_def.node, graph_def.library)


def test_nodes_and_functions_made_in_memory_run_in_tensorflow():
    graph_def, fetches = looping_graph()
    graph = parse_graph(graph_def.SerializeToString())
    bodies = [function.body.nodes.values() for function in graph.library.values()]
    for item in [*graph.library.values(), *graph.nodes.values(), *(x for body in bodies for x in body)]:
        item.origin = None

    def run(data):
        with tf.Graph().as_default(), v1.Session() as session:
            tf.import_graph_def(v1.GraphDef.FromString(data), name="")
            return session.run(fetches, {"x:0": [1, 2, 3, 4]})

    assert_same(run(serialize_graph(graph)), run(graph_def.SerializeToString()))


def test_attribute_values():
    graph = from_text(r"""node { name: "n" op: "Custom"
        attr { key: "ref" value { type: DT_FLOAT_REF } }
        attr { key: "shapes" value { list { shape { dim { size: -1 } } shape { unknown_rank: true } } } }
        attr { key: "unset" value { } }
        attr { key: "none" value { func { } } }
        attr { key: "f" value { func { name: "f" attr { key: "T" value { placeholder: "U" } } } } }
        attr { key: "text" value { s: "\377" } } }""")
    wanted = {
        "ref": FLOAT32,
        "shapes": [(None,), None],
        "unset": [],
        "none": None,
        "f": FunctionRef("f", {"T": AttrVariable("U")}),
        "text": "\udcff",
    }
    assert (graph.nodes["n"].attrs, graph.nodes["n"].definition) == (wanted, None)


def test_any_order_and_cycles():
    graph = from_text(
        'node { name: "a" op: "X" input: "b:2" input: "^b" } node { name: "b" op: "X" input: "a" }'
    )
    a, b = graph.nodes.values()
    assert (a.inputs, a.controls, b.inputs) == ([Value(b, 2)], [b], [Value(a, 0)])


@pytest.mark.parametrize(("producer", "shape"), [(0, None), (21, None), (22, ())])
def test_old_placeholders_have_no_scalar_shape(producer, shape):
    node = 'node { name: "x" op: "Placeholder" attr { key: "shape" value { shape { } } } }'
    assert from_text(f"{node} versions {{ producer: {producer} }}").nodes["x"].attrs["shape"] == shape


def test_an_unknown_op_in_a_function_fails_only_when_it_is_needed():
    graph_def, fetches = looping_graph()
    for node in (node for function in graph_def.library.function for node in function.node_def):
        node.op = node.op.replace("Unique", "Exotic")
    with tfless.Session(tfless.Graph.from_bytes(graph_def.SerializeToString())) as session:
        assert_same(session.run("Const:0"), np.int8([1, 2]))
        with pytest.raises(tfless.errors.UnimplementedError, match="Exotic"):
            session.run(fetches, {"x:0": [1, 2, 3, 4]})


@pytest.mark.parametrize("rest", ['input: "b" }', 'input: "^b" }', 'input: "a:x" }', '} node { name: "a" }'])
def test_malformed_graphs(rest):
    assert outcome(from_text, f'node {{ name: "a" op: "NoOp" {rest}').code == "INVALID_ARGUMENT"


def test_a_long_chain_needs_no_recursion_and_the_node_count_is_limited(monkeypatch):
    nodes = [{"name": f"n{i}", "op": "NoOp", "input": [f"^n{i + 1}"]} for i in range(20_000)]
    data = v1.GraphDef(node=[*nodes, {"name": "n20000", "op": "NoOp"}]).SerializeToString()
    assert len(parse_graph(serialize_graph(parse_graph(data))).nodes) == 20_001
    monkeypatch.setattr(limits, "MAX_NODES", 20_000)
    assert outcome(parse_graph, data).code == "RESOURCE_EXHAUSTED"
