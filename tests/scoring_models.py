"""Models for the tests of scoring, exported by TensorFlow, and a way to run the command in this process."""

import contextlib
import csv
import functools
import io
import json
import tempfile
import wave
from pathlib import Path
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from tfless.cli import main

_FOLDER = tempfile.TemporaryDirectory(prefix="tfless-tests-")


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        """The output, if it is JSON Lines."""
        assert self.status == 0, self.err
        return [json.loads(line) for line in self.out.split("\n")[:-1]]

    @property
    def cells(self):
        """The output, if it is CSV."""
        assert self.status == 0, self.err
        return list(csv.reader(io.StringIO(self.out, newline="")))

    def column(self, name):
        return [row[name] for row in self.rows]

    def check_error(self, *parts):
        assert self.status == 1
        (line,) = [line for line in self.err.splitlines() if not line.startswith("tfless: warning:")]
        assert line.startswith("tfless: error: ")
        for part in parts:
            assert part in line


def tfless_command(*arguments):
    out, err = io.TextIOWrapper(io.BytesIO(), "utf-8", newline=""), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            main(list(map(str, arguments)))
        except SystemExit as end:
            status = end.code
    out.flush()
    return Result(status or 0, out.buffer.getvalue().decode(), err.getvalue())


def run(*arguments):
    return tfless_command("run", *arguments)


def score(model, data, *options):
    return run(model.path, "--data", data, "--out-format", "jsonl", *options)


class Exported(NamedTuple):
    path: Path
    function: object
    """TensorFlow's own, to compare with."""
    module: object


def export(label, function, module=None, /, **specs):
    module = module or tf.Module()
    traced = tf.function(function, autograph=False).get_concrete_function(**specs)
    path = Path(_FOLDER.name, label)
    tf.saved_model.save(module, str(path), signatures=traced)
    return Exported(path, traced, module)


@functools.cache
def echo():
    """Gives back what it was fed, which shows how a file was read."""
    return export(
        "echo",
        lambda name, x, n: {"name": name, "x": x, "n": n},
        name=tf.TensorSpec([None], "string"),
        x=tf.TensorSpec([None], "float32"),
        n=tf.TensorSpec([None], "int64"),
    )


@functools.cache
def identity(shape, dtype="float32", kind=tf.TensorSpec):
    label = f"identity-{kind.__name__}-{dtype}-{shape}"
    return export(label, lambda x: {"y": x}, x=kind(shape, dtype))


@functools.cache
def scaled():
    specs = {"x": tf.TensorSpec([None], "float32"), "factor": tf.TensorSpec([], "float32")}
    return export("scaled", lambda x, factor: {"y": x * factor}, **specs)


FEATURES = {
    "age": tf.io.FixedLenFeature([], tf.float32),
    "pair": tf.io.FixedLenFeature([2], tf.int64, [7, 8]),
    "city": tf.io.VarLenFeature(tf.string),
    "ids": tf.io.RaggedFeature(tf.int64),
}


@functools.cache
def examples():
    def serve(records):
        parsed = tf.function(lambda x: tf.io.parse_example(x, FEATURES))(records)
        cities = tf.RaggedTensor.from_sparse(parsed["city"])
        return {
            "age": parsed["age"],
            "pair": parsed["pair"],
            "city": tf.strings.reduce_join(cities + "|", axis=1),
            "ids": tf.reduce_sum(parsed["ids"], axis=1),
        }

    return export("examples", serve, records=tf.TensorSpec([None], "string"))


@functools.cache
def classifier():
    """Has a table, a variable and the outputs of a classification signature. It refuses a negative `x`."""
    module = tf.Module()
    module.table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["a", "b"], [1, 2]), 0)
    module.weights = tf.Variable([[3.0, 1.0, 0.0], [0.0, 3.0, 1.0], [1.0, 0.0, 3.0]])

    def serve(word, x):
        with tf.control_dependencies([tf.debugging.assert_non_negative(x)]):
            logits = tf.gather(module.weights, module.table.lookup(word)) * x[:, None]
        classes = tf.tile([["none", "first", "second"]], [tf.size(x), 1])
        return {"classes": classes, "scores": tf.nn.softmax(logits)}

    specs = {"word": tf.TensorSpec([None], "string"), "x": tf.TensorSpec([None], "float32")}
    return export("classifier", serve, module, **specs)


@functools.cache
def counter():
    module = tf.Module()
    module.total = tf.Variable(0.0)

    def serve(x):
        with tf.control_dependencies([tf.debugging.assert_non_negative(x)]):
            return {"total": module.total.assign_add(tf.reduce_sum(x)), "y": x + 1}

    return export("counter", serve, module, x=tf.TensorSpec([None], "float32"))


@functools.cache
def counter_by_row():
    """Like `counter`, but its only output has an axis for the rows, so that it is run in batches."""
    source = counter()
    serve = lambda x: {"y": source.function(x)["y"]}  # noqa: E731
    return export("counter-by-row", serve, source.module, x=tf.TensorSpec([None], "float32"))


def example(**features):
    def feature(values):
        if isinstance(values[0], bytes):
            return tf.train.Feature(bytes_list={"value": values})
        return tf.train.Feature(
            **{"float_list" if isinstance(values[0], float) else "int64_list": {"value": values}}
        )

    listed = {name: feature(values) for name, values in features.items() if len(values)}
    return tf.train.Example(features={"feature": listed})


def wav(samples, rate=8000):
    """A file of these 16-bit samples: a list, or a list with a list of channels for each."""
    frames = np.array(samples, "<i2").reshape(len(samples), -1)
    with wave.open(content := io.BytesIO(), "wb") as file:
        file.setparams((frames.shape[1], 2, rate, 0, "NONE", ""))
        file.writeframes(frames.tobytes())
    return content.getvalue()


def written(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path
