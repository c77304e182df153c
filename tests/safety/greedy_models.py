"""Small graphs that ask for far too much. Run as a script, under caps: prints one's outcome in each mode."""

import json
import resource
import struct
import sys
import tempfile
import zlib
from pathlib import Path

import numpy as np

import tfless
from tfless import ops
from tfless.formats.checksums import masked_crc32c
from tfless.formats.protos import message_class

MEMORY_BYTES = 2**30
CPU_SECONDS = 60
INT32 = 3


def nested_calls(depth, width):
    """Each function calls the next `width` times in a row."""
    graph = message_class("tensorflow.GraphDef")()
    for level in range(depth + 1):
        arguments = {
            "input_arg": [{"name": "x", "type": INT32}],
            "output_arg": [{"name": "y", "type": INT32}],
        }
        function, last = graph.library.function.add(signature={"name": f"f{level}", **arguments}), "x"
        for call in range(width if level < depth else 0):
            function.node_def.add(name=f"c{call}", op=f"f{level + 1}", input=[last])
            last = f"c{call}:y:0"
        function.ret["y"] = last
    attrs = {"dtype": {"type": INT32}, "value": {"tensor": {"dtype": INT32}}}
    graph.node.add(name="x", op="Const", attr=attrs)
    graph.node.add(name="y", op="f0", input=["x"])
    return tfless.Graph.from_bytes(graph.SerializeToString()), "y:0"


def deep_calls(scope, folder):
    return nested_calls(3000, 1)


def exponential_calls(scope, folder):
    return nested_calls(38, 2)


def huge_constant(scope, folder):
    tensor = {"dtype": INT32, "int_val": [1], "tensor_shape": {"dim": [{"size": 2**40}]}}
    node = {"name": "y", "op": "Const", "attr": {"dtype": {"type": INT32}, "value": {"tensor": tensor}}}
    return tfless.Graph.from_bytes(
        message_class("tensorflow.GraphDef")(node=[node]).SerializeToString()
    ), "y:0"


def large_tensors(scope, size):
    """Each is a function of constants, and has `size` elements or so."""
    one, dims = np.ones(1, np.float32), np.array([size])
    return [
        ops.Fill(scope, dims, one[0]),
        ops.Tile(scope, one, dims),
        ops.Pad(scope, one, [[0, size]]),
        ops.Range(scope, np.int64(0), dims[0], np.int64(1)),
        ops.LinSpace(scope, 0.0, 1.0, dims[0]),
        ops.OneHot(scope, 0, size, 1.0, 0.0),
        ops.ScatterNd(scope, np.array([[0]]), one, dims),
        ops.SparseToDense(scope, np.array([[0]]), dims, one, 1.0),
        ops.UnsortedSegmentMax(scope, one, [0], dims[0]),
        ops.Neg(scope, ops.BroadcastTo(scope, one, dims)),
        ops.RaggedRange(scope, 0, size, 1).rt_dense_values,
        ops.DenseBincount(scope, [1], size, one),
        ops.SegmentProd(scope, one, [size]),
        ops.MatrixDiagV3(scope, one, 0, size, 1, 1.0),
    ]


def total(scope, tensors):
    sizes = [ops.Size(scope, ops.Where(scope, x)) for x in tensors]
    return ops.AddN(scope, sizes)


def untaken_branch(scope, compute):
    never = ops.RandomUniform(scope, np.zeros(0, np.int32), "float32") > 2
    return tfless.cond(scope, never, compute, lambda: 0)


def huge_shapes(scope, folder):
    return total(scope, large_tensors(scope, 2**31 - 2))


def large_shapes_in_an_untaken_branch(scope, folder):
    return untaken_branch(scope, lambda: total(scope, large_tensors(scope, 2**27)))


def huge_ranks_in_an_untaken_branch(scope, folder):
    def compute():
        dims = ops.Fill(scope, [2**27], 1)
        shaped = [ops.Fill(scope, dims, 1), ops.Reshape(scope, 1, dims), ops.BroadcastTo(scope, 1, dims)]
        return total(scope, [*shaped, ops.RandomUniform(scope, dims, "float32")])

    return untaken_branch(scope, compute)


def doubled(step, value):
    for _ in range(45):
        value = step([value, value])
    return value


def doubling_strings(scope, folder):
    return ops.StringLength(scope, doubled(lambda pair: ops.StringJoin(scope, pair), "ab"))


def doubling_in_an_untaken_branch(scope, folder):
    def compute():
        text = doubled(lambda pair: ops.StringJoin(scope, pair), "ab")
        numbers = doubled(lambda pair: ops.ConcatV2(scope, pair, 0), np.ones(100))
        return ops.StringLength(scope, text) + total(scope, [numbers])

    return untaken_branch(scope, compute)


def gzipped_zeros(path, head=b""):
    """A few megabytes that inflate to four gigabytes."""
    path.write_bytes(zlib.compress(head, wbits=31) + zlib.compress(bytes(2**22), wbits=31) * 2**10)
    return str(path)


def only_string(scope, dataset):
    return ops.DatasetToSingleElement(scope, dataset, ["string"], [[]]).components[0]


def endless_line(scope, folder):
    return only_string(scope, ops.TextLineDataset(scope, gzipped_zeros(folder / "lines"), "GZIP", 0))


def huge_record(scope, folder):
    length = struct.pack("<Q", 2**32)
    path = gzipped_zeros(folder / "records", length + struct.pack("<I", masked_crc32c(length)))
    return only_string(scope, ops.TFRecordDataset(scope, path, "GZIP", 0))


def huge_animation(scope, folder):
    frame = b"," + struct.pack("<4HB", 0, 0, 8192, 8192, 0) + b"\2\0"
    return ops.DecodeGif(scope, b"GIF89a" + bytes(7) + frame * 1000 + b";")


def nested_variants(scope, folder):
    wrap = lambda i, x: (i + 1, ops.OptionalFromValue(scope, [x]))  # noqa: E731
    _, nest = tfless.while_loop(
        scope, lambda i, x: i < 20_000, wrap, [0, ops.OptionalFromValue(scope, [1.0])]
    )
    return ops.OptionalHasValue(scope, ops.ZerosLike(scope, nest))


def long_pipeline(scope, folder):
    dataset = ops.TensorDataset(scope, ["a"], [[]])
    for _ in range(3000):
        dataset = ops.SkipDataset(scope, dataset, 0, ["string"], [[]])
    return only_string(scope, dataset)


def main(name):
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    scope, codes = tfless.Scope(graph := tfless.Graph()), []
    with tempfile.TemporaryDirectory() as folder:
        made = globals()[name](scope, Path(folder))
        graph, fetch = made if type(made) is tuple else (graph, made)
        sound = ops.Neg(tfless.Scope(graph), 7)
        for mode in ("never", "python", "always"):
            with tfless.Session(graph, compile=mode, allow_read=folder) as session:
                try:
                    session.run(fetch, timeout=0.2 if name == "exponential_calls" else None)
                    codes.append("OK")
                except tfless.errors.OpError as error:
                    codes.append(error.code)
                assert session.run(sound) == -7
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    print(json.dumps([codes, int(status["VmHWM"].split()[0]) >> 10]))


if __name__ == "__main__":
    main(sys.argv[1])
