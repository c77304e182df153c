"""A model that takes raw strings loads, pickles, saves, scores and serves like any other."""

import io
import json
import pickle
import re
import sys
import tarfile

import pytest
from kernels.text import recording
from serving.harness import serving

import tfless
from oracle import MODES, assert_same
from scoring_models import run, tfless_command
from tfless import errors

CASE = recording.read()[recording.SAVED_MODEL]
((FEEDS, ANSWERS),) = CASE.runs
WANTED = dict(zip(CASE.fetches, ANSWERS))
SENTENCES = [sentence.decode() for sentence in FEEDS["sentence"]]
ROWS = [{key: column[row].tolist() for key, column in WANTED.items()} for row in range(len(SENTENCES))]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("text") / "model"
    with tarfile.open(fileobj=io.BytesIO(CASE.graph)) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.mark.parametrize("mode", MODES)
def test_it_runs(path, mode):
    assert_same(tfless.load(path, compile=mode)(**FEEDS), WANTED)


def test_it_pickles_and_saves_after_a_run(path, tmp_path):
    model = tfless.load(path)
    model(**FEEDS)
    assert_same(pickle.loads(pickle.dumps(model))(**FEEDS), WANTED)
    tfless.save(tmp_path / "copy", model.session)
    assert_same(tfless.load(tmp_path / "copy")(**FEEDS), WANTED)


def test_it_is_an_object_too(path):
    assert_same(tfless.saved_model.load(path)(FEEDS["sentence"]), WANTED)


def test_it_scores_a_file(path, tmp_path):
    (tmp_path / "rows.jsonl").write_text("".join(json.dumps({"sentence": x}) + "\n" for x in SENTENCES))
    rows = run(path, "--data", tmp_path / "rows.jsonl", "--out-format", "jsonl").rows
    assert [{key: row[key] for key in WANTED} for row in rows] == ROWS


def test_it_is_served(path):
    with serving(path) as client:
        assert client.post(instances=SENTENCES) == (200, {"predictions": ROWS})


@pytest.mark.parametrize("library", ["flatbuffers", "sentencepiece"])
def test_it_says_which_extra_to_install(path, library, monkeypatch):
    monkeypatch.setitem(sys.modules, library, None)
    assert "pip install 'tfless[text]'" in tfless_command("show", path).out
    with pytest.raises(errors.UnimplementedError, match=re.escape("pip install 'tfless[text]'")):
        tfless.load(path)(**FEEDS)


def test_the_classic_bert_tokenizer_needs_no_extra(monkeypatch):
    for library in ("flatbuffers", "sentencepiece"):
        monkeypatch.setitem(sys.modules, library, None)
    case = recording.read()["bert_lower"]
    session = tfless.Session(tfless.Graph.from_bytes(case.graph))
    session.run(recording.INITIALIZER)
    assert_same(session.run(case.fetches, case.runs[0].feeds), case.runs[0].outcome)


def test_verify_says_what_tensorflow_lacks(path, monkeypatch):
    monkeypatch.setitem(sys.modules, "tensorflow_text", None)
    assert "needs tensorflow-text" in tfless_command("verify", path).err
