"""Runs a TensorFlow function through tfless, and shows what ONNX Runtime made of it."""

import re
from collections import Counter

import numpy as np
import tensorflow as tf

import tfless
from oracle import assert_same, outcome, v1


class Subject:
    """`function` of placeholders, each given as a dtype, or as a pair of a dtype and a shape."""

    def __init__(self, function, *specs, mode="always", **options):
        with tf.Graph().as_default() as self.graph:
            fed = [
                v1.placeholder(*spec) if isinstance(spec, tuple) else v1.placeholder(spec) for spec in specs
            ]
            self.fetches = tuple(tf.identity(x).name for x in tf.nest.flatten(function(*fed)))
        self.feeds = tuple(x.name for x in fed)
        config = v1.ConfigProto()
        config.graph_options.rewrite_options.disable_meta_optimizer = True
        self.oracle = v1.Session(graph=self.graph, config=config)
        data = self.graph.as_graph_def().SerializeToString()
        self.session = tfless.Session(tfless.Graph.from_bytes(data), compile=mode, **options)
        self.kernels = tfless.Session(tfless.Graph.from_bytes(data), compile="never")

    def run(self, *args, session=None, **options):
        return outcome(
            (session or self.session).run, list(self.fetches), dict(zip(self.feeds, args)), **options
        )

    def check(self, *args, **tolerances):
        """Compare with TensorFlow."""
        want = self.run(*args, session=self.oracle)
        assert_same(self.run(*args), want, self.describe(), **tolerances)
        return want

    def check_with_kernels(self, *args):
        """For inputs on which TensorFlow's own answer depends on the processor."""
        sizes = (np.abs(x[np.isfinite(x)]).max(initial=0) for x in args if x.dtype.kind == "f")
        cancellation = 1e-6 * max([10, *sizes])
        where = f"on {[x.shape for x in args]}: {self.describe()}"
        assert_same(self.run(*args), self.run(*args, session=self.kernels), where, atol=cancellation)

    @property
    def block(self):
        return self.session.prepare(self.feeds, self.fetches).compilation.block

    @property
    def regions(self):
        return [node.attrs["region"] for node in self.block.walk() if "region" in node.attrs]

    def describe(self):
        return " | ".join(region.describe() for region in self.regions)

    def lowered(self):
        """Assert that a region has run the whole function every time. Gives its newest compilation's ops."""
        text = self.describe()
        assert [node.op for node in self.block.nodes] == ["_Region"], text
        assert not re.search("Python|handed back", text), text
        ops = re.findall(r"(\d+) ([A-Z]\w+)", text.rpartition(" as ")[2])
        return Counter({op: int(count) for count, op in ops})


def floats(*shape, seed=None):
    """The same shape and seed give the same numbers."""
    return np.random.default_rng([*shape, seed or 0]).standard_normal(shape).astype(np.float32)


def ops_for(function, *args, **tolerances):
    subject = Subject(function, *((x.dtype, x.shape) for x in args))
    subject.check(*args, **tolerances)
    return subject.lowered()
