import multiprocessing
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest
import tensorflow as tf
from runtime.exports import edit, export_v1, signature, v1_loaded, v1_session, vocabulary_table

import tfless
from oracle import MODES, assert_same, outcome, v1
from tfless import Ragged, Sparse, errors, limits

CALLS = [["red", "blue"], ["blue"], ["green", "blue"]]


def test_state_assets_and_tables(counting):
    with v1_loaded(counting) as theirs:
        wanted = [theirs(words=words) for words in CALLS]
    for mode in MODES:
        with tfless.load(counting, compile=mode) as model:
            assert_same([model(words=words) for words in CALLS], wanted, mode)
            spec = model.signatures["serving_default"].inputs["words"]
            assert (list(model.signatures), spec.dtype, spec.shape) == (["serving_default"], object, (None,))
    with pytest.raises(errors.FailedPreconditionError, match="closed"):
        model(words=["red"])


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({}, r"missing: \['words'\]"),
        ({"word": ["red"]}, r"no input 'word'; the inputs are \['words'\]"),
        ({"words": [["red"]]}, r"'words' must be string\[\?\]"),
        ({"words": [1]}, r"'words' must be string\[\?\]"),
    ],
)
def test_wrong_inputs_are_named_by_key(exported, inputs, message):
    with pytest.raises(errors.InvalidArgumentError, match=message):
        tfless.load(exported)(**inputs)


def count_blue(model):
    return model(words=["blue"])


def test_a_pickle_needs_no_files(counting):
    model = tfless.load(counting, compile="python")
    count_blue(model)
    copies = [pickle.dumps(model), pickle.dumps(model.signatures["serving_default"])]
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        from_worker = pool.apply(eval, ("model(words=['blue'])", {"model": model}))
    shutil.rmtree(counting)
    wanted = count_blue(model)
    assert_same(from_worker, wanted)
    for data in copies:
        twice = pickle.loads(pickle.dumps(pickle.loads(data)))
        assert twice.session.options["compile"] == "python"
        assert_same(count_blue(twice), wanted)


def test_a_subclass_pickles_as_its_base(counting):
    class OwnModel(tfless.Model):
        pass

    class OwnSignature(tfless.Signature):
        pass

    model = tfless.load(counting)
    assert_same(
        count_blue(pickle.loads(pickle.dumps(OwnModel(model.session, model.signatures)))), count_blue(model)
    )
    scope = tfless.Scope(tfless.Graph())
    x = tfless.ops.Placeholder(scope, "int32", shape=[])
    double = OwnSignature(tfless.Session(scope.graph), {"x": x}, {"y": x + x})
    assert pickle.loads(pickle.dumps(double))(x=4) == {"y": 8}


def test_loading_imports_nothing_heavy(exported):
    script = "import sys, tfless; tfless.load(sys.argv[1])(words=['red']); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script, exported], text=True).split()
    assert not {"tensorflow", "llvmlite", "scipy", "PIL", "ml_dtypes"} & set(modules)


@pytest.fixture(scope="module")
def odd_signatures(tmp_path_factory):
    with v1_session() as session:
        x, scale = v1.placeholder(tf.float32, [2]), v1.placeholder(tf.float32, [])
        shift, unused = v1.placeholder_with_default(1.0, []), v1.placeholder(tf.int32)
        total = v1.Variable(0.0, use_resource=False)
        sparse, ragged = v1.sparse_placeholder(tf.float32, [None, 3]), v1.ragged.placeholder(tf.int32, 2, [])
        y = x * scale + shift
        signatures = {
            "a/b": signature({"0/x": x, "self": scale, "shift": shift, "unused": unused}, {"y": y, "z": y}),
            "aliases": signature({"x": x, "same": x}, {"x": x}),
            "read": signature({}, {"total": total._ref()}),
            "add": signature({}, {}),
            "composite": signature({"s": sparse, "r": ragged}, {"s": sparse * 2.0, "r": ragged + 1}),
        }
        signatures["a/b"].defaults["self"].CopyFrom(tf.make_tensor_proto(10.0))
        signatures["add"].outputs["op"].name = v1.assign_add(total, 1.0).op.name
        signatures["aliases"].outputs["x"].ClearField("dtype")
        path = tmp_path_factory.mktemp("odd") / "model"
        export_v1(session, path, None)
    edit(path, lambda meta: [meta.signature_def[key].CopyFrom(x) for key, x in signatures.items()])
    return path


SPARSE = Sparse(np.int64([[0, 1], [1, 2]]), np.float32([1, 2]), np.int64([2, 3]))
RAGGED = Ragged(Ragged(np.int32([1, 2, 3]), np.int64([0, 1, 1, 3])), np.int64([0, 2, 3]))


@pytest.mark.parametrize("resaved", [False, True])
def test_odd_signatures(odd_signatures, tmp_path, resaved):
    model = tfless.load(odd_signatures)
    if resaved:
        tfless.save(tmp_path / "copy", model.session)
        model = tfless.load(tmp_path / "copy")
    signatures = model.signatures
    result = signatures["a/b"](**{"0/x": [1, 2]})
    assert_same(result, {"y": np.float32([11, 21]), "z": np.float32([11, 21])})
    assert not np.shares_memory(result["y"], result["z"])
    assert_same(signatures["a/b"](**{"shift": 0, "self": 2, "0/x": [1, 2]})["y"], np.float32([2, 4]))
    for inputs in ({"x": [1, 2]}, {"same": [1, 2]}, {"x": [1, 2], "same": [1, 2]}):
        assert_same(signatures["aliases"].run(inputs, timeout=9), {"x": np.float32([1, 2])})
    assert (signatures["add"](), signatures["read"]()) == ({}, {"total": 1})
    result = signatures["composite"](s=SPARSE, r=RAGGED)
    plus_one = Ragged(Ragged(RAGGED.values.values + 1, RAGGED.values.row_splits), RAGGED.row_splits)
    assert_same(result, {"s": SPARSE._replace(values=SPARSE.values * 2), "r": plus_one})
    assert (type(result["s"]), type(result["r"].values)) == (Sparse, Ragged)
    assert signatures["composite"].inputs["r"][1:] == (np.int32, (None, None, None))
    with pytest.raises(errors.InvalidArgumentError, match=r"'r' must be a Ragged\(values, row_splits\)"):
        signatures["composite"](s=SPARSE, r=[[1], [2]])
    with pytest.raises(errors.InvalidArgumentError, match="no default signature"):
        model()


def test_composite_signatures_are_written_as_tensorflow_writes_them(odd_signatures, tmp_path):
    tfless.save(tmp_path / "copy", tfless.load(odd_signatures).session)
    infos = []
    for path in (odd_signatures, tmp_path / "copy"):
        with v1_session() as session:
            infos.append(v1.saved_model.load(session, ["serve"], str(path)).signature_def["composite"].inputs)
    assert infos[0]["s"] == infos[1]["s"]
    theirs, ours = (info["r"].composite_tensor for info in infos)
    assert theirs.type_spec == ours.type_spec
    assert [x.name for x in theirs.components] == [x.name for x in ours.components]


@pytest.mark.parametrize("as_text", [False, True])
def test_tags(tmp_path, as_text):
    builder = v1.saved_model.Builder(str(tmp_path / "m"))
    for number, tags in enumerate([["train", "gpu"], ["serve"]]):
        with v1_session() as session:
            signatures = {"only": signature({}, {"n": tf.constant(number)})}
            if number == 0:
                builder.add_meta_graph_and_variables(session, tags, signatures)
            else:
                builder.add_meta_graph(tags, signatures)
    builder.save(as_text)
    choices = [None, "serve", ["gpu", "train"], "train,gpu"]
    assert [tfless.load(tmp_path / "m", tags)()["n"] for tags in choices] == [1, 1, 0, 0]
    assert tfless.load(next((tmp_path / "m").glob("saved_model.*")))() == {"n": 1}
    with pytest.raises(errors.NotFoundError, match=r"it has \[\['gpu', 'train'\], \['serve'\]\]"):
        tfless.load(tmp_path / "m", ["train"])


@pytest.mark.parametrize("name", ["frozen.pb", "frozen.pbtxt"])
def test_frozen_graph_with_tables(tmp_path, name):
    with v1_session() as session:
        table = vocabulary_table(tmp_path / "colours.txt")
        tf.identity(table.lookup(v1.placeholder(tf.string, [None], "in")), "out")
        v1.tables_initializer()
        tf.io.write_graph(session.graph, str(tmp_path), name, as_text=name.endswith("txt"))
    model = tfless.load(tmp_path / name, allow_read=tmp_path / "colours.txt")
    lookup = model.signature(inputs={"x": "in:0"}, outputs={"y": "out"})
    assert lookup.inputs == {"x": tfless.TensorSpec("in:0", np.dtype(object), (None,))}
    assert_same(lookup(x=["blue", "pink"]), {"y": np.int64([2, -1])})
    with pytest.raises(errors.PermissionDeniedError, match="allow_read"):
        tfless.load(tmp_path / name)
    (tmp_path / "colours.txt").unlink()
    with pytest.warns(UserWarning, match="tables could not be initialised"):
        tfless.load(tmp_path / name, allow_read=tmp_path)


@pytest.mark.parametrize("sharded", [False, True])
@pytest.mark.parametrize("version", [1, 2])
def test_meta_graph_beside_its_checkpoint(tmp_path, version, sharded):
    with v1_session() as session:
        tf.identity(v1.Variable([1.5, 2.5], use_resource=False) * 2, "y")
        session.run(v1.global_variables_initializer())
        v1.train.Saver(write_version=version, sharded=sharded).save(session, str(tmp_path / "model.ckpt"))
    assert_same(tfless.load(tmp_path / "model.ckpt.meta").session.run("y:0"), np.float32([3, 5]))
    for path in set(tmp_path.iterdir()) - {tmp_path / "model.ckpt.meta"}:
        path.unlink()
    with pytest.raises(errors.NotFoundError, match="no checkpoint"):
        tfless.load(tmp_path / "model.ckpt.meta")


def test_wrong_paths(counting, tmp_path):
    with pytest.raises(errors.NotFoundError, match="no model at"):
        tfless.load(tmp_path / "absent")
    with pytest.raises(errors.NotFoundError, match=f"did you mean '{counting}'"):
        tfless.load(tmp_path)
    for name, data in {"a.pb": b"", "b.pb": b"hello", "c.pbtxt": b"nodes {}", "d.pbtxt": b"\xff"}.items():
        (tmp_path / name).write_bytes(data)
        with pytest.raises(errors.DataLossError, match=name):
            tfless.load(tmp_path / name)
    assert outcome(tfless.load, "a\0b").code == "INVALID_ARGUMENT"


@pytest.mark.parametrize("name", ["saved_model.pb", "variables.index", "variables.data-*"])
def test_cut_and_missing_files(counting, name):
    path = next(counting.rglob(name))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(errors.DataLossError, match=path.name):
        tfless.load(counting)
    path.unlink()
    assert outcome(tfless.load, counting).code == "NOT_FOUND"


def test_file_size_and_nesting_are_limited(tmp_path):
    with (tmp_path / "big.pb").open("wb") as file:
        file.truncate(limits.MAX_GRAPH_FILE_BYTES + 1)
    assert outcome(tfless.load, tmp_path / "big.pb").code == "RESOURCE_EXHAUSTED"
    for depth in (50, 5000):
        nested = 'attr { key: "f" value { func { name: "f" ' * depth + "} } }" * depth
        (tmp_path / "deep.pbtxt").write_text(f'node {{ name: "n" op: "NoOp" {nested} }}')
        assert outcome(tfless.load, tmp_path / "deep.pbtxt").code == "DATA_LOSS"


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on address space")
def test_a_constant_that_does_not_fit_in_memory(tmp_path):
    tensor = {"dtype": 1, "float_val": [1], "tensor_shape": {"dim": [{"size": 2**29}]}}
    node = {"name": "c", "op": "Const", "attr": {"dtype": {"type": 1}, "value": {"tensor": tensor}}}
    (tmp_path / "c.pb").write_bytes(v1.GraphDef(node=[node]).SerializeToString())
    script = """if True:
        import resource, sys, tfless
        model = tfless.load(sys.argv[1])
        resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
        try:
            model.session.run("c:0")
        except tfless.errors.OpError as error:
            print(error.code)"""
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "c.pb"], text=True)
    assert printed == "RESOURCE_EXHAUSTED\n"


def test_only_op_errors_escape_from_a_damaged_graph_file(counting):
    rng, path = np.random.default_rng(0), counting / "saved_model.pb"
    original, codes = path.read_bytes(), set()
    for _ in range(150):
        data = bytearray(original)
        data[rng.integers(len(data))] = rng.integers(128)
        path.write_bytes(data)
        codes.add(getattr(outcome(lambda: tfless.load(counting)(words=["red"])), "code", "OK"))
    assert codes >= {"OK", "DATA_LOSS", "INVALID_ARGUMENT"}
