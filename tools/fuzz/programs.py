"""Small working graphs to mutate. Each is a function from a scope to what is fetched."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import tfless
from tfless import ops


def _input(scope: Any, feeds: dict[str, Any], value: Any) -> Any:
    dtype = "string" if value.dtype == object else value.dtype
    feeds[f"{(name := f'x{len(feeds)}')}:0"] = value
    return ops.Placeholder(scope.with_name(name), dtype, shape=[None, *value.shape[1:]] if value.ndim else [])


def _floats(*shape: int) -> Any:
    return np.sin(np.arange(np.prod(shape), dtype=np.float32)).reshape(shape)


def network(scope: Any, fed: Any) -> list[Any]:
    x, weights = fed(_floats(2, 6, 6, 2)), tfless.Variable(scope, _floats(16, 3))
    x = ops.Conv2D(scope, x, _floats(3, 3, 2, 4), strides=[1, 1, 1, 1], padding="SAME")
    x = ops.Relu(scope, ops.BiasAdd(scope, x, _floats(4)))
    x = ops.MaxPool(scope, x, ksize=[1, 3, 3, 1], strides=[1, 3, 3, 1], padding="VALID")
    x = ops.Softmax(scope, ops.MatMul(scope, ops.Reshape(scope, x, [-1, 16]), weights))
    return [x, ops.ArgMax(scope, x, 1)]


def shapes(scope: Any, fed: Any) -> list[Any]:
    x, ids = fed(_floats(3, 4)), fed(np.array([2, 0], np.int32))
    tiled = ops.Tile(scope, ops.Transpose(scope, x, [1, 0]), [1, 2])
    padded = ops.Pad(scope, ops.GatherV2(scope, tiled, ids, 0), [[0, 1], [1, 1]])
    joined = ops.ConcatV2(scope, [padded, ops.Fill(scope, ops.Shape(scope, x), 1.0)], 1)
    left, right = ops.Split(scope, 1, joined[1:, ::2], 2)
    return [
        ops.Mean(scope, left * right, [0]),
        ops.OneHot(scope, ids, 3, 1.0, 0.0),
        ops.Range(scope, 0, ids[0], 1),
    ]


def loops(scope: Any, fed: Any, dataflow: bool) -> list[Any]:
    counter, seen = tfless.Variable(scope, 0, "int64"), tfless.MutableTable(scope, "int64", "int64", 0)

    def body(i: Any, total: Any) -> tuple[Any, Any]:
        seen.insert(i, counter.count_up_to(99))
        step = tfless.cond(scope, i % 2 < 1, lambda: i // 2, lambda: seen.lookup(i), dataflow=dataflow)
        return i + 1, total + step

    limit, start = fed(np.int64(5)), [np.int64(0)] * 2
    return list(tfless.while_loop(scope, lambda i, _: i < limit, body, start, dataflow=dataflow))


def recurrence(scope: Any, fed: Any) -> list[Any]:
    steps = ops.TensorListFromTensor(scope, fed(_floats(3, 2, 4)), [-1, 4])
    cell = tfless.Function(scope, lambda x: ops.Tanh(scope, ops.MatMul(scope, x, _floats(4, 4))), ["float32"])

    def body(i: Any, state: Any) -> tuple[Any, Any]:
        return i + 1, cell(state + ops.TensorListGetItem(scope, steps, i, [-1, 4], "float32"))

    return list(tfless.while_loop(scope, lambda i, _: i < 3, body, [0, _floats(2, 4)], shapes=[[], None]))


def text(scope: Any, fed: Any) -> list[Any]:
    lines = ops.StaticRegexReplace(scope, fed(np.array([b"A b!", b"c"], object)), "[!?]", "")
    indices, words, _ = ops.StringSplitV2(scope, ops.StringLower(scope, lines), " ")
    ids = tfless.StaticTable(scope, ["a", "b"], np.array([1, 2]), np.int64(0)).lookup(words)
    pairs, _ = ops.StringNGrams(scope, words, np.array([0, 2, 3]), " ", [1, 2], "<", ">", 1, False)
    sums = ops.SparseSegmentSum(scope, _floats(3, 2), ids, indices[:, 0])
    return [sums, ops.StringToHashBucketFast(scope, pairs, 7)]


def datasets(scope: Any, fed: Any) -> list[Any]:
    numbers = tfless.Dataset.range(scope, fed(np.int64(9))).filter(lambda x: x % 3 < 2).map(lambda x: x * 2)
    rows = tfless.Dataset.from_tensor_slices(scope, np.arange(3)).repeat().skip(1)
    pairs = numbers.zip(rows).take(5).batch(2)
    return [pairs.reduce(np.int64(0), lambda total, pair: total + pair[0][0] + pair[1][0])]


def staging(scope: Any, fed: Any) -> list[Any]:
    area = tfless.StagingArea(scope, {"name": "string", "age": "int64"})
    after = scope.with_control_dependencies([area.put(2, ["Al", fed(np.int64(30))])])
    queue = ops.FIFOQueueV2(after, ["float32"], shapes=[[2]])
    after = after.with_control_dependencies([ops.QueueEnqueueManyV2(after, queue, [_floats(3, 2)])])
    return [*ops.QueueDequeueManyV2(after, queue, 2, ["float32"]), area.peek(2)["age"]]


def build(program: Callable[[Any, Any], list[Any]]) -> tuple[tfless.Graph, dict[str, Any], list[str]]:
    """The graph, its feeds, and its fetches."""
    scope, feeds = tfless.Scope(graph := tfless.Graph()), dict[str, Any]()
    fetches = program(scope, partial(_input, scope, feeds))
    return graph, feeds, [fetch.name_in(graph) for fetch in fetches]


PROGRAMS: list[Callable[[Any, Any], list[Any]]] = [
    network,
    shapes,
    partial(loops, dataflow=False),
    partial(loops, dataflow=True),
    recurrence,
    text,
    datasets,
    staging,
]
