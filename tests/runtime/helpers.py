import contextlib

import tensorflow as tf

import tfless


@contextlib.contextmanager
def building():
    """Build with TensorFlow; the value, called afterwards, opens a tfless session on the graph."""
    with tf.Graph().as_default() as graph:
        yield lambda mode="auto", **options: tfless.Session(
            tfless.Graph.from_bytes(graph.as_graph_def().SerializeToString()), compile=mode, **options
        )


def from_text(text):
    from google.protobuf import text_format

    return tfless.Graph.from_bytes(text_format.Parse(text, tf.compat.v1.GraphDef()).SerializeToString())
