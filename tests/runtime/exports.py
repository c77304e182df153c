"""Small models, exported by TensorFlow, for the tests in this folder."""

import contextlib

import tensorflow as tf
from tensorflow.core.protobuf import saved_model_pb2

v1 = tf.compat.v1


def describe(tensors):
    return {key: v1.saved_model.build_tensor_info(tensor) for key, tensor in tensors.items()}


def signature(inputs, outputs):
    return v1.saved_model.build_signature_def(
        describe(inputs), describe(outputs), "tensorflow/serving/predict"
    )


@contextlib.contextmanager
def v1_session():
    with tf.Graph().as_default(), v1.Session() as session:
        yield session


def export_v1(session, path, signatures, **options):
    session.run(v1.global_variables_initializer())
    builder = v1.saved_model.Builder(str(path))
    assets = v1.get_collection(v1.GraphKeys.ASSET_FILEPATHS) or None
    builder.add_meta_graph_and_variables(session, ["serve"], signatures, assets, **options)
    builder.save()
    return path


def vocabulary_table(path):
    path.write_text("red\ngreen\nblue\n")
    initializer = tf.lookup.TextFileInitializer(str(path), tf.string, -2, tf.int64, -1)
    return tf.lookup.StaticHashTable(initializer, -1)


def export_counting_v1(folder):
    """Has an asset, a partitioned variable, a ref variable, and a mutable table that calls change."""
    with v1_session() as session:
        words = v1.placeholder(tf.string, [None])
        ids = vocabulary_table(folder / "colours.txt").lookup(words)
        weights = v1.get_variable("weights", [3, 2], partitioner=v1.fixed_size_partitioner(2))
        calls = v1.Variable(0, dtype=tf.int64, use_resource=False)
        seen = tf.lookup.experimental.MutableHashTable(tf.string, tf.int64, 0)
        counts = seen.lookup(words) + 1
        with tf.control_dependencies([seen.insert(words, counts)]):
            outputs = {
                "rows": tf.gather(tf.convert_to_tensor(weights), ids),
                "counts": tf.identity(counts),
                "calls": tf.identity(v1.assign_add(calls, 1)),
            }
        signatures = {"serving_default": signature({"words": words}, outputs)}
        export_v1(session, folder / "model", signatures, main_op=v1.tables_initializer())
    (folder / "colours.txt").unlink()
    return folder / "model"


def export_counting_v2(folder):
    """The same from TensorFlow 2, with a dense table and a string variable."""
    module = tf.Module()
    module.table = vocabulary_table(folder / "colours.txt")
    module.weights = tf.Variable(tf.random.stateless_normal([3, 2], [1, 2]))
    module.calls, module.label = tf.Variable(0), tf.Variable([b"a\0", b""])
    module.seen = tf.lookup.experimental.DenseHashTable(tf.string, tf.int64, 0, "<empty>", "<gone>", 8)
    module.seen.insert(["red"], tf.constant([10], tf.int64))

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string)])
    def count(words):
        counts = module.seen.lookup(words) + 1
        module.seen.insert(words, counts)
        rows = tf.gather(module.weights, module.table.lookup(words))
        return {"rows": rows, "counts": counts, "calls": module.calls.assign_add(1), "label": module.label}

    tf.saved_model.save(module, str(folder / "model"), count)
    (folder / "colours.txt").unlink()
    return folder / "model"


@contextlib.contextmanager
def v1_loaded(path):
    """The default signature as a function, through TensorFlow 1's loader."""
    with v1_session() as session:
        spec = v1.saved_model.load(session, ["serve"], str(path)).signature_def["serving_default"]
        fetches = {key: info.name for key, info in spec.outputs.items()}
        yield lambda **inputs: session.run(fetches, {spec.inputs[key].name: x for key, x in inputs.items()})


@contextlib.contextmanager
def v2_loaded(path):
    model = tf.saved_model.load(str(path))
    function = model.signatures["serving_default"]
    yield lambda **inputs: {
        key: tensor.numpy()
        for key, tensor in function(**{k: tf.constant(x) for k, x in inputs.items()}).items()
    }


def edit(path, change):
    """Changes a SavedModel's first MetaGraph in place."""
    file = path / "saved_model.pb"
    saved_model = saved_model_pb2.SavedModel.FromString(file.read_bytes())
    change(saved_model.meta_graphs[0])
    file.write_bytes(saved_model.SerializeToString())
