"""A model's names and strings stay text: in compiled code, in messages and on the terminal."""

import llvmlite.binding
import numpy as np
import pytest

import tfless
from tfless import errors, ops
from tfless.backends.dense.cpu import executable
from tfless.formats.protos import message_class

MARK = "hostile"
TEXT = f"\"'''\n{MARK} }} ; %0 \\22 \x1b[2J\x9b{{0}}"
every_mode = pytest.mark.parametrize("mode", ["never", "python", "always", "auto"])


def renamed(graph):
    """The graph with TEXT in the name of every node, function, frame and variable."""
    proto = message_class("tensorflow.GraphDef").FromString(graph.to_bytes())

    def spell(name):
        node, colon, port = name.partition(":")
        return node + TEXT + colon + port

    for function in proto.library.function:
        function.signature.name += TEXT
        for argument in function.signature.input_arg:
            argument.name += TEXT
        for results in (function.ret, function.control_ret):
            results.update({key: spell(name) for key, name in results.items()})
    for node in [*proto.node, *(node for function in proto.library.function for node in function.node_def)]:
        node.name += TEXT
        node.input[:] = map(spell, node.input[:])
        for key, attr in node.attr.items():
            if key in ("frame_name", "shared_name"):
                attr.s += TEXT.encode()
            elif attr.HasField("func"):
                attr.func.name += TEXT
    return tfless.Graph.from_bytes(proto.SerializeToString()), spell


def record_calls(monkeypatch, module, name):
    seen, original = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda x, *args, **kw: seen.append(x) or original(x, *args, **kw))
    return seen


@pytest.mark.parametrize("dataflow", [False, True])
def test_no_name_reaches_llvm(dataflow, monkeypatch):
    scope = tfless.Scope(graph := tfless.Graph())
    limit, counter = ops.Placeholder(scope, "int32", shape=[]), tfless.Variable(scope, 0)
    body = lambda i, total: (i + 1, total + counter.count_up_to(9876))  # noqa: E731
    _, total = tfless.while_loop(scope, lambda i, _: i < limit, body, (0, 0), dataflow=dataflow)
    sources, (hostile, spell) = record_calls(monkeypatch, llvmlite.binding, "parse_assembly"), renamed(graph)
    session = tfless.Session(hostile, compile="always")
    session.run([spell(node.name) for node in graph.initializers])
    assert session.run(spell(total.name_in(graph)), {spell(limit.name_in(graph)): 100}) == 4950
    assert any("9876" in source for source in sources) and not any(MARK in source for source in sources)


def test_no_name_reaches_the_native_engine(monkeypatch):
    scope = tfless.Scope(graph := tfless.Graph())
    x, eye = ops.Placeholder(scope, "float32", shape=[256, 256]), np.eye(256, dtype=np.float32)
    y = tfless.Function(scope, lambda x: ops.Ceil(scope, ops.MatMul(scope, x, -eye) + 0.5), ["float32"])(x)
    programs = record_calls(monkeypatch, executable, "Program")
    for named, spell in [(graph, str), renamed(graph)]:
        session = tfless.Session(named, compile="always")
        found = session.run(spell(y.name_in(graph)), {spell(x.name_in(graph)): eye})
        assert np.array_equal(found, 1 - eye)
    plain_words, hostile_words = programs
    assert np.array_equal(plain_words, hostile_words)


FAILURES = {
    "assertion": lambda s: ops.Assert(s, False, [TEXT]),
    "message attribute": lambda s: ops.CheckNumerics(s, np.float32("nan"), TEXT),
    "number": lambda s: ops.StringToNumber(s, TEXT),
    "pattern": lambda s: ops.RegexFullMatch(s, "a", TEXT + "("),
    "path": lambda s: ops.ReadFile(s, TEXT),
    "variable": lambda s: ops.ReadVariableOp(s, ops.VarHandleOp(s, "int32", [], shared_name=TEXT), "int32"),
}


@every_mode
@pytest.mark.parametrize("failure", FAILURES)
def test_messages_are_one_line_of_printable_text(failure, mode, capfd):
    scope = tfless.Scope(graph := tfless.Graph())
    name, (hostile, spell) = FAILURES[failure](scope).name_in(graph), renamed(graph)
    with pytest.raises(errors.OpError, match=MARK) as caught:
        tfless.Session(hostile, compile=mode).run(spell(name))
    assert str(caught.value).isprintable() and capfd.readouterr() == ("", "")


def test_printing_ops_send_no_terminal_controls(capsys):
    scope = tfless.Scope(graph := tfless.Graph())
    printing = [ops.PrintV2(scope, TEXT, output_stream="stdout"), ops.Print(scope, 0, [1], message=TEXT)]
    tfless.Session(graph).run(printing)
    for shown in capsys.readouterr():
        assert TEXT.replace("\x1b", r"\x1b").replace("\x9b", r"\x9b") in shown
