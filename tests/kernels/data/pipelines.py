"""Comparing whole pipelines with TensorFlow's."""

import tensorflow as tf

import tfless
from oracle import check_graph, v1

MODES = ("never", "python")


def iterate(dataset):
    """The op that starts an iterator, and the flat tensors of its next element."""
    options = tf.data.Options()
    # TensorFlow's rewrites would read ahead, and fuse stages in ways that move errors.
    options.experimental_optimization.apply_default_optimizations = False
    options.autotune.enabled = False
    iterator = v1.data.make_initializable_iterator(dataset.with_options(options))
    return iterator.initializer, tf.nest.flatten(iterator.get_next(), expand_composites=True)


def check_pipeline(make, reads, modes=MODES):
    """Compare the cardinality and `reads` reads, and then a restart. Gives the outcomes of the reads."""

    def build():
        dataset = make()
        start, element = iterate(dataset)
        return [[dataset.cardinality()], [start], *[element] * reads, [start], element]

    return check_graph(build, modes)[2:-2]


def open_session(build, **options):
    """A tfless session on the graph that `build` makes, and the names of what it returns."""
    with tf.Graph().as_default() as graph:
        names = tf.nest.map_structure(lambda item: item.name, build())
    graph = tfless.Graph.from_bytes(graph.as_graph_def().SerializeToString())
    return tfless.Session(graph, **options), names
