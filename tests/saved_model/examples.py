"""Models saved by TensorFlow, each with a program that runs alike on TensorFlow's object and on tfless's.

An example takes a path, saves a model there, and gives `program(model, make)`, which yields results.
"""

import collections
import functools

import numpy as np
import tensorflow as tf

EXAMPLES = {}
Pair = collections.namedtuple("Pair", ["right", "left"])
X = np.arange(6, dtype=np.float32).reshape(2, 3) / 4
function = functools.partial(tf.function, autograph=False)


def example(save):
    EXAMPLES[save.__name__] = save
    return save


def spec(*shape, dtype=tf.float32, name=None):
    return tf.TensorSpec(shape, dtype, name)


def traced(python_function, *calls):
    """A `tf.function` with a trace for each tuple of arguments."""
    wrapped = function(python_function)
    for arguments in calls:
        wrapped.get_concrete_function(*arguments)
    return wrapped


@example
def arguments(path):
    class Model(tf.Module):
        @function
        def __call__(self, x, training=False, *, mode="sum"):
            return (tf.reduce_sum if mode == "sum" else tf.reduce_max)(x * (3.0 if training else 1.0), -1)

    m = Model()
    for training, mode in (False, "sum"), (True, "sum"), (False, "max"):
        m.__call__.get_concrete_function(spec(None, 3), training, mode=mode)
    m.by_dtype = traced(lambda x: x + x, *[[spec(None, dtype=x)] for x in ("string", "int32", "float64")])
    m.by_shape = traced(lambda x: x * len(x.shape) + (x.shape[0] or 0), [spec(None)], [spec(2)], [spec(2, 3)])
    m.by_value = traced(lambda x, n: x * (n if tf.is_tensor(n) else -n), [spec(), 2.0], [spec(), spec()])
    m.by_container = traced(lambda x: x[isinstance(x, list)], [[spec(), spec()]], [(spec(), spec())])
    m.spread = function(lambda x, *rest, **named: x + sum(rest) * 10 + named["a"] - named["b_c"])
    m.spread.get_concrete_function(spec(), spec(), spec(), b_c=spec(), a=spec())
    m.defaults = function(
        lambda x, by=2.0, on=True: tf.where(on, x * by, x), [spec(None), spec(), spec(dtype=tf.bool)]
    )
    m.short = function(lambda x, by=5.0: x * by, [spec(None)])
    m.tensor_default = traced(lambda x, y=tf.constant([1.0, 2.0]): x + y, [spec(2)])  # noqa: B008
    m.partial = traced(functools.partial(lambda a, b, c=1.0: a * b + c, b=4.0), [spec()])
    m.cast = traced(lambda x, dtype: tf.cast(x, dtype), [spec(None), tf.int32], [spec(None), tf.float16])
    m.nests = traced(
        lambda d, p: {"z": Pair([d["b"], None], (p.left,)), "a": (d["a"][1] - p.right, {}, "text")},
        [{"b": spec(None), "a": (spec(), spec())}, Pair(spec(), spec(dtype=tf.string))],
    )
    m.bare = function(lambda a, pair, k: a - pair[0] * pair[1] ** k).get_concrete_function(
        spec(), [spec(name="p"), spec(name="q")], 2
    )
    m.untraced = function(lambda x: x)
    odd = function(lambda x, y: {"a/b": x - y})
    odd = odd.get_concrete_function(spec(None, name="0/observation"), spec(name="a-b"))
    with_default = function(lambda x, y=tf.constant(7.0): x + y, [spec(), spec()])  # noqa: B008
    tf.saved_model.save(m, path, {"odd": odd, "one": m.short, "with_default": with_default})

    def program(m, make):
        c = make.constant
        yield m(c(X)), m(c(X), True), m(training=True, x=c(X)), m(c(X), mode="max"), m.__call__(c(X[:0]))
        yield m(X.tolist()), m([[1, 2, 3]], False)
        yield [m.by_dtype(c(x)) for x in ([b"a"], np.int32([4]), np.float64([0.1]))]
        yield m.by_dtype(["é", "b"]), m.by_dtype([1, 2]), m.by_dtype([1.5])
        yield [m.by_shape(c(x)) for x in (X[0], X[0, :2], X, X[0, :1], X[1, :2])]
        yield [m.by_value(c(X[0, 1]), n) for n in (2.0, 3.0, 2, c(np.float32(2)))]
        yield m.by_container([c(X[0, 1]), c(X[0, 2])]), m.by_container((c(X[0, 1]), c(X[0, 2])))
        yield m.spread(1.0, 2.0, 3.0, a=4.0, b_c=0.5)
        yield m.defaults([1, 2]), m.defaults([1, 2], 3), m.defaults([1, 2], on=False), m.short([1.0])
        yield m.tensor_default(c(X[0, :2])), m.tensor_default([1, 1], [5, 6]), m.partial(c(X[0, 1]))
        yield m.cast(c(X[1]), make.dtype("int32")), m.cast(c(X[1]), make.dtype("float16"))
        yield m.nests({"a": (1.0, c(X[1, 0])), "b": c(X[0])}, Pair(c(X[0, 1]), "left"))
        a, p, q = map(c, X[1])
        yield m.bare(a, [p, q], 2), m.bare(q=q, a=a, p=p), m.bare(a, p, q)
        yield m.by_dtype.concrete_functions[0].structured_outputs is not None
        yield m.signatures["odd"](**{"0/observation": c(X[0]), "a-b": a}), sorted(m.signatures)
        yield m.signatures["one"](c(X[0])), m.signatures["one"](x=c(X[0]))
        yield m.signatures["with_default"](x=a, y=p)

    return program


@example
def composites(path):
    class Masked(tf.experimental.ExtensionType):
        __name__ = "examples.Masked"
        values: tf.Tensor
        extra: tuple[tf.RaggedTensor, int]
        mask: tf.Tensor

    m = tf.Module()
    m.w = tf.Variable(X)
    twice_ragged = tf.RaggedTensorSpec([None, None, None, 2], tf.float32, 2, tf.int32)
    m.ragged = traced(lambda x: (x * 2, x.row_lengths()), [twice_ragged])
    m.either = traced(lambda x: tf.reduce_sum(x, 1), [spec(None, None)], [tf.RaggedTensorSpec([None, None])])
    m.split = traced(lambda x: tf.strings.bytes_split(tf.strings.split(x)), [spec(None, dtype=tf.string)])
    m.sparse = traced(tf.sparse.transpose, [tf.SparseTensorSpec([None, 3])])
    m.mask = traced(lambda x: Masked(x, (tf.ragged.range([2, 1]), 5), x > 0.3), [spec(None, 3)])
    m.unmask = traced(
        lambda x: tf.where(x.mask, x.values, x.extra[1]) + tf.cast(tf.reduce_sum(x.extra[0]), "float32"),
        [tf.type_spec_from_value(m.mask(X))],
    )
    m.slices = traced(lambda i: tf.gradients(tf.gather(m.w, i), m.w)[0], [spec(None, dtype=tf.int32)])
    m.bump = traced(lambda variable, by: variable.assign_add(by), [m.w, spec(2, 3)])
    m.squares = traced(
        lambda n: tf.data.Dataset.range(n).map(function(lambda i: {"i": i, "sq": (i * i,)})),
        [spec(dtype=tf.int64)],
    )
    m.total = traced(
        lambda rows: rows.reduce(np.int64(0), lambda a, x: a + x["sq"][0]), [m.squares(np.int64(1))]
    )
    m.halves = traced(
        lambda x: (tf.cast(x, "bfloat16"), x > 0, tf.complex(x, x), tf.cast(x, "uint8")), [spec()]
    )
    tf.saved_model.save(m, path, {"split": m.split.get_concrete_function(spec(None, dtype=tf.string))})

    def program(m, make):
        inner = make.ragged(make.constant(X.reshape(3, 2)), make.constant(np.int32([0, 1, 1, 3])))
        doubled, _ = result = m.ragged(make.ragged(inner, make.constant(np.int32([0, 0, 3]))))
        yield result, m.ragged(doubled), doubled.to_tensor(), doubled.to_list(), doubled[1], doubled[1:]
        yield doubled.to_tensor(-1, shape=[1, None, 3, 2]), doubled.bounding_shape(), doubled.flat_values
        yield m.either(make.constant(X)), m.either(make.ragged(make.constant(X[1]), np.int64([0, 2, 3])))
        pieces = m.split(["ab c", "", "d"])
        yield pieces, pieces.to_list(), pieces.to_tensor(), list(pieces), pieces.nrows(), pieces.row_lengths()
        yield [row.tolist() for row in pieces[0].numpy()], m.split(["ab cd"]).numpy()
        yield m.signatures["split"](make.constant([b"x yz"]))
        yield m.sparse(make.sparse(np.int64([[0, 2], [1, 0]]), X[1, :2], np.int64([2, 3])))
        masked = m.mask(make.constant(X))
        yield masked.values, masked.mask, masked.extra, m.unmask(masked)
        slices = m.slices([1, 1, 0])
        yield slices.values, slices.indices, slices.dense_shape
        yield list(m.squares(3)), list(m.squares(2).as_numpy_iterator()), m.total(m.squares(4))
        yield m.halves(1.5)

    return program


@example
def children(path):
    class Block(tf.Module):
        def __init__(self, scale):
            self.w = tf.Variable(scale, name="w")

        @functools.partial(function, input_signature=[spec(None)])
        def __call__(self, x):
            return x * self.w

    m = tf.Module()
    m.blocks = [Block(2.0), "not saved", (Block(3.0), [Block(4.0)])]
    m.heads = {"a.b/c": Block(5.0), "..S": Block(6.0), "": {"deep": Block(7.0)}}
    m.named = Pair(Block(8.0), tf.Variable([b"text"]))
    m.blocks[0].parent, m.same = m, m.blocks[0]
    m.session = tf.Variable(9)
    m.close = traced(lambda: m.session + 1, [])
    m.growing = tf.Variable([1], shape=[None], trainable=False)
    m.grow = traced(lambda: m.growing.assign(tf.concat([m.growing, m.growing], 0)), [])
    m.reset = traced(lambda: (m.same.w.assign(0.0), None)[1], [])
    m.generator = tf.random.Generator.from_seed(3)
    m.noise = traced(lambda: m.generator.uniform([3]), [])
    m.shuffled = tf.data.Dataset.range(5).cache().shuffle(5, seed=1).batch(5)
    m.epoch = traced(lambda: m.shuffled.get_single_element(), [])
    names = tf.constant([b"no", b"yes"])
    m.label = traced(lambda x: tf.gather(names, tf.cast(x > m.same.w, "int32")), [spec(None)])
    m.rounded = traced(tf.custom_gradient(lambda x: (tf.round(x), lambda dy: dy * 3)), [spec(None)])
    tf.saved_model.save(m, path, m.same.__call__)

    def program(m, make):
        x = make.constant(X[1])
        yield m.blocks[0](x), m.blocks[1], m.blocks[2][0](x), m.blocks[2][1][0](x), len(m.blocks)
        yield m.heads["a.b/c"](x), m.heads["..S"].w, m.heads[""]["deep"](x), sorted(m.heads), m.named[1]
        yield m.same is m.blocks[0], m.same.parent is m, m.same.parent.same.parent.named[0](x)
        yield m.session, m.close(), m.same.w.name, m.same.w.trainable, m.growing.trainable
        yield m.grow(), m.growing.assign([5, 6, 7]).numpy(), m.grow(), m.growing.numpy()
        yield m.signatures["serving_default"](x), m.label(x), m.label(x)[2].numpy()
        yield m.same.w.assign_add(1.5).assign_sub(3).numpy(), m.signatures["serving_default"](x), m.label(x)
        yield m.same.w * 2 + x, m.reset(), m.same(x)
        yield m.noise(), m.noise(), m.epoch(), m.epoch(), m.rounded(x), m.tensorflow_version

    return program


def tables_module(folder, anonymous=False):
    options = {"experimental_is_anonymous": anonymous}
    (folder / "words.txt").write_text("a\nb\nc\n")
    (folder / "note.txt").write_text("hello")
    m = tf.Module()
    m.note = tf.saved_model.Asset(str(folder / "note.txt"))
    words = tf.lookup.TextFileInitializer(str(folder / "words.txt"), tf.string, -2, tf.int64, -1)
    m.ids = tf.lookup.StaticVocabularyTable(words, 2, **options)
    m.names = tf.lookup.StaticHashTable(
        tf.lookup.KeyValueTensorInitializer([1, 2], ["x", "y"]), "?", **options
    )
    m.seen = tf.lookup.experimental.MutableHashTable(tf.string, tf.int64, 0, **options)
    m.dense = tf.lookup.experimental.DenseHashTable(tf.int64, tf.float32, -1.0, -8, -9, **options)
    m.seen.insert(["a"], [10])
    m.dense.insert(np.int64([1]), [0.5])

    def count(words):
        ids = m.ids.lookup(words)
        m.seen.insert(words, m.seen.lookup(words) + 1)
        m.dense.insert(ids, m.dense.lookup(ids) * 2)
        return {"seen": m.seen.lookup(words), "dense": m.dense.lookup(ids)}

    m.count = function(count, [spec(None, dtype=tf.string)])
    m.name_of = traced(m.names.lookup, [spec(None, dtype=tf.int32)])
    m.read = traced(lambda: tf.io.read_file(m.note), [])
    return m


def tables_program(m, make):
    yield m.count(["a", "b", "zz"]), m.count(["b"]), m.name_of([2, 3]), m.read()
    with open(m.note.asset_path.numpy()) as file:
        yield file.read()
    yield [signature(make.constant([b"b"])) for signature in m.signatures.values()]


@example
def tables(path):
    m = tables_module(path.parent)
    tf.saved_model.save(m, path, m.count)
    return tables_program


@example
def anonymous_tables(path):
    tf.saved_model.save(tables_module(path.parent, anonymous=True), path)
    return tables_program


@example
def tables_saved_twice(path):
    m = tables_module(path.parent, anonymous=True)
    tf.saved_model.save(m, path.parent / "first")
    outer = tf.saved_model.load(path.parent / "first")
    tf.saved_model.save(outer, path, outer.count)
    return tables_program


@example
def without_a_saver(path):
    m = tables_module(path.parent)
    m.used, m.unused = tf.Variable(X), tf.Variable(-X)
    options = tf.saved_model.SaveOptions(experimental_skip_saver=True)
    m.count_more = function(lambda x: m.count(x) | {"used": m.used + 0}, [spec(None, dtype=tf.string)])
    tf.saved_model.save(m, path, m.count_more, options)
    return lambda m, make: [*tables_program(m, make), m.used, m.unused]


@example
def custom_resource(path):
    """Its state is no tracked variable, and is saved in another form than it is held in."""

    class Counter(tf.saved_model.experimental.TrackableResource):
        def _create_resource(self):
            return tf.raw_ops.MutableHashTableV2(
                key_dtype=tf.string, value_dtype=tf.float32, shared_name="counter"
            )

        def _serialize_to_tensors(self):
            return {"negated": -self.read()}

        def _restore_from_tensors(self, tensors):
            return self.write(-tensors["negated"])

        def read(self):
            return tf.raw_ops.LookupTableFindV2(
                table_handle=self.resource_handle, keys="n", default_value=0.0
            )

        def write(self, value):
            return tf.raw_ops.LookupTableInsertV2(table_handle=self.resource_handle, keys="n", values=value)

    def add(x):
        m.counter.write(m.counter.read() + x)
        return m.counter.read()

    m = tf.Module()
    m.counter = Counter()
    m.counter.write(4.0)
    m.add = traced(add, [spec()])
    tf.saved_model.save(m, path, {})
    return lambda m, make: [m.add(1.0), m.add(2.0)]


def keras_model(keras):
    text, numbers = keras.Input((), dtype="string", name="text"), keras.Input((3,), name="numbers")
    ids = keras.layers.StringLookup(vocabulary=["a", "b"])(text)
    joined = keras.layers.Concatenate()([keras.layers.Embedding(3, 2)(ids), numbers])
    normal = keras.layers.BatchNormalization()(keras.layers.Dense(2)(joined))
    return keras.Model({"text": text, "numbers": numbers}, {"y": normal})


def keras_inputs(make):
    return {"text": make.constant([b"b", b"?"]), "numbers": make.constant(X)}


@example
def keras3_export(path):
    import keras

    keras_model(keras).export(path, verbose=False)

    def program(m, make):
        yield m.serve(keras_inputs(make)), list(m.variables), [x.name for x in m.trainable_variables]
        m.trainable_variables[-1].assign([3, 4])
        yield m.serve(keras_inputs(make)), m.signatures["serving_default"](**keras_inputs(make))

    return program


@example
def keras3_in_a_module(path):
    import keras

    m = tf.Module()
    m.model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(2), keras.layers.BatchNormalization()])
    m.run = traced(
        lambda x, training=False: m.model(x, training=training), [spec(None, 3)], [spec(None, 3), True]
    )
    m.kernel = m.model.weights[0]
    tf.saved_model.save(m, path, m.run.get_concrete_function(spec(None, 3)))

    def program(m, make):
        x = make.constant(X)
        yield m.run(x), m.run(x, True), m.run(x), m.signatures["serving_default"](x), m.kernel
        m.kernel.assign(X.T)
        yield m.run(x), m.signatures["serving_default"](x)

    return program


@example
def keras2_with_an_optimizer(path):
    import tf_keras

    model = keras_model(tf_keras)
    optimizer = tf_keras.optimizers.legacy.Adam(0.1)

    def train(inputs):
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(model(inputs, training=True)["y"] ** 3)
        optimizer.minimize(loss, model.trainable_variables[-2:], tape=tape)
        return loss

    model.adam, model.train = optimizer, function(train)
    model.train(keras_inputs(tf))
    model.save(path)

    def program(m, make):
        inputs = keras_inputs(make)
        yield m(inputs), m(inputs, training=True), m(inputs, False, None), m.train(inputs), m.train(inputs)
        yield list(m.variables), m.signatures["serving_default"](**inputs)

    return program


def tf1_graph(folder):
    tf1 = tf.compat.v1
    (folder / "tokens.txt").write_text("a\nb\n")
    x, words = tf1.placeholder("float32", [None, 3], "x"), tf1.placeholder("string", [None], "words")
    sparse = tf1.sparse_placeholder("float32", name="sparse")
    old = tf1.Variable(X[0], name="old", use_resource=False)
    new = tf1.Variable(X[1], name="new", use_resource=True)
    halves = tf1.get_variable("halves", [3, 2], use_resource=False, partitioner=tf1.fixed_size_partitioner(2))
    calls = tf1.Variable(
        10, name="calls", use_resource=True, collections=["local_variables"], trainable=False
    )
    path = tf.constant(str(folder / "tokens.txt"), name="path")
    tf1.add_to_collection(tf1.GraphKeys.ASSET_FILEPATHS, path)
    table = tf.lookup.StaticHashTable(tf.lookup.TextFileInitializer(path, tf.string, -2, tf.int64, -1), -1)
    y = tf.matmul(tf.add(x * old, new, "hidden"), halves, name="y")
    tf.group(new.assign_add(X[1]), name="step")
    build = tf1.saved_model.predict_signature_def
    return {
        "default": build({"x": x}, {"y": y, "calls": tf.identity(calls.assign_add(1))}),
        "both": build({"x": x, "a/words": words}, {"y": y, "ids": table.lookup(words)}),
        "sparse": build({"s": sparse}, {"negated": sparse.with_values(-sparse.values)}),
    }


def sparse_parts(make):
    parts = {"s_indices": np.int64([[1]]), "s_values": X[1, :1], "s_dense_shape": np.int64([3])}
    return {name: make.constant(part) for name, part in parts.items()}


def tf1_program(m, make):
    c = make.constant
    x = c(X)
    yield m.signatures["default"](x), m.signatures["default"](x=x), [v.name for v in m.variables]
    yield m.signatures["both"](x=x, **{"a/words": c([b"b", b"?"])}), list(m.variables), len(m.asset_paths)
    yield m.signatures["sparse"](**sparse_parts(make))
    m.variables[0].assign([1, 2, 3])
    yield m.prune("x:0", "y:0")(x), m.prune(["hidden:0"], {"y": [m.graph.get_tensor_by_name("y:0")]})(x)
    yield m.prune([], "step")(), m.variables[0]


def save_tf1(path, has_saver):
    tf1 = tf.compat.v1
    with tf.Graph().as_default(), tf1.Session() as session:
        signatures = tf1_graph(path.parent)
        session.run(tf1.global_variables_initializer())
        session.run("step")
        builder = tf1.saved_model.Builder(str(path))
        assets = tf1.get_collection(tf1.GraphKeys.ASSET_FILEPATHS)
        builder.add_meta_graph_and_variables(session, ["serve"], signatures, assets)
        if not has_saver:
            builder._saved_model.meta_graphs[0].ClearField("saver_def")
        builder.save()


@example
def tf1_saved_model(path):
    save_tf1(path, has_saver=True)
    return tf1_program


@example
def tf1_hub_module(path):
    save_tf1(path, has_saver=False)
    return tf1_program


@example
def tf1_inside_an_object(path):
    """As when a TF1 Hub module is a layer of a newer model."""
    save_tf1(path.parent / "old", has_saver=True)
    m = tf.Module()
    m.old = tf.saved_model.load(path.parent / "old")
    words = m.old.signatures["both"]
    m.run = traced(lambda x: words(x=tf.constant(X), **{"a/words": x})["ids"], [spec(None, dtype=tf.string)])
    m.hidden, m.sparse = m.old.prune("x:0", "x:0"), m.old.signatures["sparse"]
    m.old = [m.old.initializer, m.old.variables, m.old.asset_paths]
    tf.saved_model.save(m, path, {})

    def program(m, make):
        yield m.run(["b", "c"]), m.hidden(make.constant(X)), list(m.old[1])

    return program
