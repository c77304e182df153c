"""What the tests of show, explain, draw and verify share."""

from pathlib import Path

import tensorflow as tf

from scoring_models import tfless_command

v1 = tf.compat.v1
EXAMPLES = Path(__file__).parents[1] / "examples"
SENTIMENT, SENTIMENT_ROWS = EXAMPLES / "sentiment" / "model", EXAMPLES / "sentiment" / "rows.csv"
HOSTILE = "a\"b'\\N<b>[red]&lt;$(x)\n\x1b[2J\u202e"
SPELT_OUT = "a\"b'\\N<b>[red]&lt;$(x)\\n\\x1b[2J\\u202e"


def output_of(*arguments):
    status, out, err = tfless_command(*arguments)
    assert status == 0, out + err
    return out


def is_plain_text(text):
    return all(line.isprintable() for line in text.split("\n"))


def frozen(path, build, edit=None):
    """A .pb of the graph that `build()` makes, which `edit(graph_def)` may change first."""
    with tf.Graph().as_default() as graph:
        build()
    graph_def = graph.as_graph_def()
    if edit:
        edit(graph_def)
    path.write_bytes(graph_def.SerializeToString())
    return path


def saved(path, build, tags=("serve",), key="serving_default"):
    """A SavedModel with a graph for each tag. `build()` gives the inputs and the outputs, by key."""
    builder = v1.saved_model.Builder(str(path))
    for number, tag in enumerate(tags):
        with tf.Graph().as_default(), v1.Session() as session:
            signatures = {key: v1.saved_model.predict_signature_def(*build())}
            session.run(v1.global_variables_initializer())
            assets = v1.get_collection(v1.GraphKeys.ASSET_FILEPATHS)
            if number:
                builder.add_meta_graph([tag], signatures, assets, main_op=v1.tables_initializer())
            else:
                builder.add_meta_graph_and_variables(
                    session, [tag], signatures, assets, main_op=v1.tables_initializer()
                )
    builder.save()
    return path


def with_hostile_names(path):
    """A frozen graph whose input, scope and output have names that TensorFlow would refuse."""

    def build():
        x = v1.placeholder(tf.float32, [None], "NAME_in")
        tf.sin(tf.cos(tf.sin(x, "NAME/first"), "NAME/second"), "NAME_out")

    def rename(graph_def):
        for node in graph_def.node:
            node.name = node.name.replace("NAME", HOSTILE)
            node.input[:] = [name.replace("NAME", HOSTILE) for name in node.input]

    return frozen(path, build, rename)


def with_unknown_op(path):
    def rename(graph_def):
        graph_def.node[-2].op = "Sharpen"

    return frozen(path, lambda: tf.sin(tf.cos(v1.placeholder(tf.float32, [None], "x")), "y"), rename)


def collatz():
    """A loop of scalars, which is LLVM's kind of work."""
    start = v1.placeholder(tf.int64, [], "start")

    def step(n, steps):
        return tf.where(tf.equal(n % 2, 0), n // 2, 3 * n + 1), steps + 1

    steps = tf.while_loop(lambda n, _: n > 1, step, [start + 27, tf.constant(0, tf.int64)], name="collatz")[1]
    tf.identity(steps, "steps")
