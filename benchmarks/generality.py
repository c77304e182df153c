"""Whether the dense engine keeps its speed when a model differs a little from the usual.

python -m benchmarks.generality [--only PART ...]

Each figure is a ratio of wall times that were measured in turns, so 1 means no cost.
"""

from __future__ import annotations

import argparse
import statistics
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

import tfless
from benchmarks.measuring import print_row
from tfless import ops

Call = Callable[[], object]

ELEMENTWISE_OPS = (
    "Abs", "Acos", "Acosh", "Asin", "Asinh", "Atan", "Atanh", "Ceil", "Cos", "Cosh", "Digamma", "Elu", "Erf",
    "Erfc", "Erfinv", "Exp", "Expm1", "Floor", "LeakyRelu", "Lgamma", "Log", "Log1p", "Ndtri", "Neg",
    "Reciprocal", "Relu6", "Rint", "Rsqrt", "Selu", "Sigmoid", "Sign", "Sin", "Sinh", "Softplus", "Softsign",
    "Sqrt", "Square", "Tan", "Tanh",
)  # fmt: skip
CHANNELS, WIDTH, HEADS = 64, 256, 4
random = np.random.default_rng(0)


def weights(*shape: int, dtype: Any = np.float32) -> Any:
    return (random.standard_normal(shape) / np.sqrt(np.prod(shape[:-1]))).astype(dtype)


def as_function(scope: tfless.Scope, x: Any, y: Any) -> Callable[[Any], object]:
    session = tfless.Session(scope.graph, compile="always")
    return lambda given: session.run(y, {x: given})


def convolutional(fifth_op: str = "Relu", dtype: Any = np.float32) -> Callable[[Any], object]:
    """Ten layers. The fifth's sums lie near 0.5, or near 1.5 for Acosh, where its op is finite."""
    scope = tfless.Scope(tfless.Graph())
    x = y = ops.Placeholder(scope, dtype=dtype, shape=[None, None, None, 3])
    for layer in range(10):
        filters = weights(3, 3, CHANNELS if layer else 3, CHANNELS, dtype=dtype)
        bias = np.full(CHANNELS, 1.5 if fifth_op == "Acosh" else 0.5, dtype)
        if layer == 4:
            filters /= 100
        y = ops.BiasAdd(scope, ops.Conv2D(scope, y, filters, strides=[1] * 4, padding="SAME"), bias)
        y = getattr(ops, fifth_op if layer == 4 else "Relu")(scope, y)
    return as_function(scope, x, y)


def transformer(dtype: Any = np.float32) -> Callable[[Any], object]:
    scope = tfless.Scope(tfless.Graph())
    x = y = ops.Placeholder(scope, dtype=dtype, shape=[None, None, WIDTH])

    def einsum(equation: str, *operands: Any) -> Any:
        return ops.Einsum(scope, list(operands), equation=equation)

    for _ in range(4):
        query, key, value = (
            einsum("bnw,whd->bnhd", y, weights(WIDTH, HEADS, WIDTH // HEADS, dtype=dtype)) for _ in range(3)
        )
        shares = ops.Softmax(scope, einsum("bqhd,bkhd->bhqk", query, key))
        mixed = einsum("bhqk,bkhd->bqhd", shares, value)
        y = y + einsum("bnhd,hdw->bnw", mixed, weights(HEADS, WIDTH // HEADS, WIDTH, dtype=dtype))
        hidden = ops.Relu(scope, einsum("bnw,wv->bnv", y, weights(WIDTH, 4 * WIDTH, dtype=dtype)))
        y = y + einsum("bnv,vw->bnw", hidden, weights(4 * WIDTH, WIDTH, dtype=dtype))
        y = y * ops.Rsqrt(scope, ops.Mean(scope, y * y, -1, keep_dims=True))
    return as_function(scope, x, y)


def seconds(call: Call) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def ratio(call: Call, baseline: Call, turns: int = 30) -> float:
    for warm_up in (call, baseline) * 2:
        warm_up()
    return statistics.median(seconds(call) / seconds(baseline) for _ in range(turns))


def one_op_changed() -> None:
    picture = weights(1, 56, 56, 3) * 56
    baseline = partial(convolutional(), picture)
    for op in ELEMENTWISE_OPS:
        print_row(
            f"One Relu of ten changed to {op}",
            [f"{ratio(partial(convolutional(op), picture), baseline):.2f}"],
        )


def _cycling_ratio(model: Callable[[Any], object], inputs: Sequence[Any]) -> float:
    """The time of a call after one of another size, over that of a call after one of its own size."""
    for given in inputs:
        model(given)
    ratios = []
    for _ in range(5):
        pairs = [(seconds(partial(model, given)), seconds(partial(model, given))) for given in inputs]
        ratios.append(sum(first for first, _ in pairs) / sum(second for _, second in pairs))
    return statistics.median(ratios)


def _first_sight_ratio(model: Callable[[Any], object], inputs: Sequence[Any]) -> float:
    """The same for sizes that the model has never had, after it has had two others."""
    for given in (inputs[-1], inputs[-2]):
        model(given)
    pairs = [(seconds(partial(model, given)), seconds(partial(model, given))) for given in inputs[:-2]]
    return statistics.median(first / second for first, second in pairs)


def changing_sizes() -> None:
    pictures = [weights(1, 33 + size, 81 - size // 2, 3) for size in range(40)]
    sentences = [weights(1, 10 + 3 * size, WIDTH) for size in range(40)]
    for name, make, inputs in (
        ("picture sizes", convolutional, pictures),
        ("lengths", transformer, sentences),
    ):
        print_row(f"Cycling through 40 {name}", [f"{_cycling_ratio(make(), inputs):.2f}"])
        print_row(f"The first call with each of the {name}", [f"{_first_sight_ratio(make(), inputs):.2f}"])


def half_precision() -> None:
    for name, make, shape in (
        ("Convolutions", convolutional, (1, 56, 56, 3)),
        ("Transformer", transformer, (1, 128, WIDTH)),
    ):
        given = random.standard_normal(shape)
        baseline = partial(make(), given.astype(np.float32))
        half = partial(make(dtype=np.float16), given.astype(np.float16))
        print_row(f"{name} in half precision", [f"{ratio(half, baseline):.2f}"])


PARTS = {"ops": one_op_changed, "sizes": changing_sizes, "halves": half_precision}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.generality", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    for part in parser.parse_args().only:
        PARTS[part]()


if __name__ == "__main__":
    main()
