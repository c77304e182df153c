"""Decision forests beside TensorFlow's and YDF's answers, which tools/record_forests.py recorded."""

import json
import pickle
import shutil
import tarfile
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from serving.harness import serving

import tfless
from scoring_models import run
from tfless import errors, ops
from tfless.kernels.forests import forest
from tfless.native.forests.trees import Trees

ARCHIVE = Path(__file__).with_name("recorded.tar.xz")
with tarfile.open(ARCHIVE) as _archive:
    NAMES = [name.removesuffix(".npz") for name in _archive.getnames() if name.endswith(".npz")]
NODES = "nodes-00000-of-00001"


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forests")
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(folder, filter="data")
    return folder


def case(recorded, name):
    arrays = dict(np.load(recorded / f"{name}.npz"))
    return [arrays.pop(f"arr_{place}") for place in range(6)], arrays


def run_ops(folder, inputs, width, **options):
    """The predictions, their names and the leaves."""
    graph = tfless.Graph()
    scope = tfless.Scope(graph)
    handle = ops.SimpleMLCreateModelResource(scope)
    loading = ops.SimpleMLLoadModelFromPathWithHandle(scope, handle, str(folder))
    features = [ops.Placeholder(scope, dtype=x.dtype).output for x in inputs]
    predicted = ops.SimpleMLInferenceOpWithHandle(scope, *features, handle, dense_output_dim=width)
    leaves = ops.SimpleMLInferenceLeafIndexOpWithHandle(scope, *features, handle)
    fetches = [predicted.dense_predictions, predicted.dense_col_representation, leaves.leaves]
    with tfless.Session(graph, **{"allow_read": folder, **options}) as session:
        session.run(loading)
        return session.run(fetches, dict(zip(features, inputs)))


def first_rows(inputs, count):
    return [*(matrix[:count] for matrix in inputs[:3]), *inputs[3:5], inputs[5][: count + 1]]


@pytest.mark.parametrize("name", NAMES)
def test_answers_are_tensorflows(recorded, name, monkeypatch):
    inputs, want = case(recorded, name)
    # Few rows, many rows and each width of vector have loops of their own.
    for rows, lanes in [(140, 16), (140, 8), (140, 4), (11, 16), (3, 16), (0, 16)]:
        monkeypatch.setattr(forest, "Trees", partial(Trees, most_lanes=lanes))
        predictions, names, leaves = run_ops(recorded / name, first_rows(inputs, rows), len(want["names"]))
        assert names.tolist() == want["names"].tolist()
        np.testing.assert_array_equal(leaves, want["leaves"][:rows], strict=True)
        np.testing.assert_allclose(predictions, want["predictions"][:rows], 1e-5, 1e-6, strict=True)


def test_neither_threads_nor_the_batch_change_a_bit(recorded):
    inputs, _ = case(recorded, "binary")
    many = [np.tile(matrix, (20, 1)) for matrix in inputs[:3]] + inputs[3:]
    alone = run_ops(recorded / "binary", first_rows(inputs, 5), 2)[0]
    together = run_ops(recorded / "binary", many, 2, threads=3)[0].reshape(20, -1, 2)
    assert (together == together[0]).all() and (together[0, :5] == alone).all()


def test_a_forest_that_is_found_by_its_identifier(recorded):
    inputs, want = case(recorded, "votes")
    graph = tfless.Graph()
    scope = tfless.Scope(graph)
    loading = ops.SimpleMLLoadModelFromPath(scope, str(recorded / "votes"), model_identifier="f")
    predicted = ops.SimpleMLInferenceOp(scope, *inputs, model_identifier="f", dense_output_dim=3)
    with tfless.Session(graph, allow_read=recorded) as session:
        with pytest.raises(errors.NotFoundError):
            session.run(predicted.dense_predictions)
        session.run(loading)
        np.testing.assert_allclose(session.run(predicted.dense_predictions), want["predictions"], 1e-6)


@pytest.mark.parametrize(
    ("place", "change", "message"),
    [
        (0, lambda x: x[:, 1:], "numerical features must be a matrix of 3"),
        (0, lambda x: x[1:], "different numbers of rows"),
        (0, lambda x: x[:0], "numerical features do not have a row"),
        (1, lambda x: x[:0], "numerical features do not have a row"),
        (2, lambda x: x[:0], "categorical features do not have a row"),
        (3, lambda x: x[:-9], "out of order"),
        (4, lambda x: x[::-1], "out of order"),
        (4, lambda x: x[:-1], "set features do not have a row"),
        (5, lambda x: x * 2, "each example must have 2 sets"),
    ],
)
def test_features_that_do_not_fit_are_refused(recorded, place, change, message):
    inputs, _ = case(recorded, "boosted_sets")
    inputs[place] = change(inputs[place])
    with pytest.raises(errors.InvalidArgumentError, match=message):
        run_ops(recorded / "boosted_sets", inputs, 1)


@pytest.mark.parametrize("name", ["is_missing", "oblique", "votes", "discretized", "probabilities"])
def test_damage_is_an_error_and_never_a_crash(recorded, name, tmp_path):
    inputs, want = case(recorded, name)
    folder = Path(shutil.copytree(recorded / name, tmp_path / name))
    rng = np.random.default_rng(0)
    for path in sorted(folder.glob("*[b1]")):
        whole = path.read_bytes()
        for length in (0, len(whole) // 2 + 1, len(whole) - 1) if path.name == NODES else (0,):
            path.write_bytes(whole[:length])
            with pytest.raises(errors.DataLossError, match=f"the forest at .*{name}.* is damaged"):
                run_ops(folder, inputs, len(want["names"]))
        # The files have no checksums, so a changed byte may still make a forest.
        for _ in range(30 if path.name == NODES else 8):
            damaged = bytearray(whole)
            damaged[rng.integers(len(whole))] = rng.integers(256)
            path.write_bytes(damaged)
            try:
                run_ops(folder, inputs, len(want["names"]), compile="never")
            except errors.OpError as error:
                assert not isinstance(error, errors.InternalError), error
        path.unlink()
        with pytest.raises(errors.NotFoundError, match=path.name):
            run_ops(folder, inputs, len(want["names"]))
        path.write_bytes(whole)


def test_no_file_is_read_outside_what_is_allowed(recorded, tmp_path):
    inputs, _ = case(recorded, "binary")
    with pytest.raises(errors.PermissionDeniedError):
        run_ops(recorded / "binary", inputs, 2, allow_read=())
    model = Path(shutil.copytree(recorded / "binary_export", tmp_path / "model"))
    (nodes,) = model.glob(f"assets/*{NODES}")
    nodes.symlink_to(nodes.rename(tmp_path / "outside"))
    with pytest.raises(errors.PermissionDeniedError):
        tfless.load(model)


def export(recorded, name):
    stored = json.loads((recorded / f"{name}_export.json").read_text())
    return recorded / f"{name}_export", stored["rows"], stored["predictions"]


def columns(rows):
    return {key: [row[key] for row in rows] for key in rows[0]}


def test_a_model_pickles_and_saves_even_after_its_folder_has_gone(recorded, tmp_path):
    folder, rows, want = export(recorded, "binary")
    model = tfless.load(shutil.copytree(folder, tmp_path / "first"))
    shutil.rmtree(tmp_path / "first")
    unpickled = pickle.loads(pickle.dumps(model))
    tfless.save(tmp_path / "second", unpickled.session)
    for copy in (model, unpickled, tfless.load(tmp_path / "second")):
        got = copy.signatures["serving_default"](**columns(rows))["output"]
        np.testing.assert_allclose(got, want, 1e-5)


def test_an_export_with_sets_answers_as_ydf_does(recorded):
    folder, rows, want = export(recorded, "boosted_sets")
    feeds = columns(rows)
    # TensorFlow's signature takes each ragged feature as two inputs, which it numbers.
    for name, values, splits in [("tags", "features", "features_1"), ("words", "features_2", "features_3")]:
        sets = feeds.pop(name)
        feeds[values] = [item for items in sets for item in items]
        feeds[splits] = np.cumsum([0, *map(len, sets)])
    got = tfless.load(folder).signatures["serving_default"](**feeds)["output"]
    np.testing.assert_allclose(got, want, 1e-5)


def test_rows_are_scored_as_ydf_scores_them(recorded, tmp_path):
    folder, rows, want = export(recorded, "binary")
    (data := tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    result = run(folder, "--data", data, "--out-format", "jsonl")
    np.testing.assert_allclose(result.column("output"), want, 1e-5)


def test_a_model_is_served(recorded):
    folder, rows, want = export(recorded, "binary")
    with serving(folder) as client:
        status, body = client.post(instances=rows)
    assert status == 200, body
    np.testing.assert_allclose(body["predictions"], want, 1e-5)
