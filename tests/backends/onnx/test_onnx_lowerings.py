"""The lowerings are all tried by the tests of compiled ops."""

from backends.dense.test_compiled_ops import CASES, subject_for

from tfless.backends.onnx import lowered_ops


def test_every_lowering_has_a_case():
    graphs = (subject_for(*case.values)[0].graph for case in CASES)
    covered = {op.type for graph in graphs for op in graph.get_operations()}
    assert {op for op in lowered_ops() - covered if not op.startswith(("TensorList", "TensorArray"))} == set()
