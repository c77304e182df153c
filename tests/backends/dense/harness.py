"""Runs a TensorFlow function compiled in tfless, in the kernels and in TensorFlow."""

import numpy as np
import tensorflow as tf
from backends.dense import compiled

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
        assert_same(self.run(*args), want, self.explained().text, **tolerances)
        return want

    def check_with_kernels(self, *args):
        """For inputs on which TensorFlow's own answer depends on the processor."""
        sizes = (np.abs(x[np.isfinite(x)]).max(initial=0) for x in args if x.dtype.kind == "f")
        cancellation = 1e-6 * max([10, *sizes])
        where = f"on {[x.shape for x in args]}: {self.explained().text}"
        assert_same(self.run(*args), self.run(*args, session=self.kernels), where, atol=cancellation)

    def explained(self):
        return compiled.explained(self.session, self.fetches, self.feeds)

    def assert_compiled(self, *ops):
        compiled.assert_compiled(self.session, self.fetches, self.feeds, *ops)


def floats(*shape, seed=None):
    """The same shape and seed give the same numbers."""
    return np.random.default_rng([*shape, seed or 0]).standard_normal(shape).astype(np.float32)


def check_compiled(function, *args, threads=3, **tolerances):
    """The whole function runs compiled, and gives TensorFlow's answer."""
    subject = Subject(function, *((x.dtype, x.shape) for x in args), threads=threads)
    subject.check(*args, **tolerances)
    subject.assert_compiled()
