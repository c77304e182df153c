import numpy as np
import pytest

import tfless
from oracle import MODES
from tfless import errors, ops


@tfless.register_kernel(
    "TestRunningSum",
    inputs=["x: T"],
    outputs=["sums: T", "count: int64"],
    attrs={"T": "type", "start": {"type": "float", "default": 0.0}},
)
def running_sum(x, *, start):
    return np.cumsum(x) + start, x.size


@pytest.mark.parametrize("mode", MODES)
def test_a_custom_op_runs_also_in_a_function_of_a_stored_graph(mode):
    scope = tfless.Scope(tfless.Graph())
    function = tfless.Function(scope, lambda x: list(ops.TestRunningSum(scope, x, start=0.5)), ["float32"])
    names = [output.name for output in function(ops.Placeholder(scope, "float32"))]
    session = tfless.Session(tfless.Graph.from_bytes(scope.graph.to_bytes()), compile=mode)
    sums, count = session.run(names, {"Placeholder:0": [1, 2]})
    assert sums.tolist() == [1.5, 3.5] and sums.dtype == np.float32 and type(count) is np.int64


def test_a_result_that_does_not_fit_is_reported():
    scope = tfless.Scope(tfless.Graph())
    with pytest.raises(errors.InternalError, match=r"does not fit.*TestRunningSum"):
        tfless.Session(scope.graph).run(ops.TestRunningSum(scope, [1, 2], start=0.5).sums)


def test_registration_is_checked():
    with pytest.raises(errors.AlreadyExistsError):
        tfless.register_kernel("MatMul")
    with pytest.raises(errors.InvalidArgumentError, match="give its inputs and outputs"):
        tfless.register_kernel("TestUnknown")
    with pytest.raises(errors.InvalidArgumentError, match="no attribute 'typo'"):
        tfless.register_kernel("TestUnknown", inputs=["x: int32"], outputs=[])(lambda x, *, typo: None)
