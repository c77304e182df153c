import numpy as np
import pytest
import tensorflow as tf

from oracle import Failure, check_graph, v1
from tfless.ir.op_defs import op_def
from tfless.kernels.registry import all_kernels

OPS = sorted(op for op, entry in all_kernels().items() if entry.family == "training")
FLAGS = ("use_nesterov", "update_slots", "multiply_linear_by_lr")
SHAPE = (4, 3)


def check_update(op, dtype=np.float32, flip=False, initialise=True, **overrides):
    """Apply the op twice, comparing every variable after each time."""
    rng, definition = np.random.default_rng(0), op_def(op)

    def build():
        arguments, variables = {}, []
        for arg in definition.inputs:
            if arg.is_ref or arg.dtype == np.dtype([("resource", object)]):
                value = rng.uniform(*{"var": (-1, 1), "mg": (0, 0.1)}.get(arg.name, (0.5, 1)), SHAPE).astype(
                    dtype
                )
                initial = v1.placeholder_with_default(overrides.get(arg.name, value), None)
                variables.append(v1.Variable(initial, use_resource=not arg.is_ref, validate_shape=False))
                arguments[arg.name] = variables[-1]._ref() if arg.is_ref else variables[-1].handle
                continue
            if arg.name == "indices":
                value = np.array([2, 0, 2, 2])
            elif arg.name in ("grad", "delta"):
                value = rng.uniform(-1, 1, SHAPE).astype(dtype)
            else:
                value = dtype((-0.7 if flip else -0.5) if arg.name == "lr_power" else rng.uniform(0.2, 0.8))
            arguments[arg.name] = v1.placeholder_with_default(overrides.get(arg.name, value), None)
        flags = {name: definition.defaults[name] != flip for name in FLAGS if name in definition.attrs}
        update = getattr(tf.raw_ops, op)(**arguments, **flags)
        reads = [variable.read_value() for variable in variables]
        if not initialise:
            return [[update]]
        return [[v1.global_variables_initializer()], [update], reads, [update], reads]

    return check_graph(build, modes=("never", "python"))


@pytest.mark.parametrize("op", OPS)
def test_updates(op):
    results = check_update(op) + check_update(op, np.float64, flip=True)
    assert not any(isinstance(result, Failure) for result in results)


@pytest.mark.parametrize("op", ["ApplyAdam", "ResourceApplyMomentum", "SparseApplyAdagrad"])
def test_half_precision(op):
    assert not isinstance(check_update(op, np.float16)[1], Failure)


def test_no_rows():
    results = check_update(
        "SparseApplyFtrl", grad=np.zeros((0, 3), np.float32), indices=np.zeros(0, np.int32)
    )
    assert not isinstance(results[1], Failure)


@pytest.mark.parametrize(
    ("op", "overrides"),
    [
        ("ApplyGradientDescent", {"alpha": [0.1]}),
        ("ResourceApplyGradientDescent", {"delta": np.ones(3, np.float32)}),
        ("ResourceApplyMomentum", {"accum": np.ones((1, 3), np.float32)}),
        ("ApplyProximalAdagrad", {"lr": -1.0}),
        ("SparseApplyFtrl", {"lr_power": 1.0}),
        ("SparseApplyAdagrad", {"indices": [4, 0, 1, 2]}),
        ("SparseApplyAdagrad", {"indices": [-1, 0, 1, 2]}),
        ("SparseApplyAdagrad", {"indices": [0, 1]}),
    ],
)
def test_refusals(op, overrides):
    assert isinstance(check_update(op, **overrides)[1], Failure)


@pytest.mark.parametrize("op", ["ApplyAdam", "ResourceApplyAdam"])
def test_uninitialised_variables(op):
    assert isinstance(check_update(op, initialise=False)[0], Failure)
