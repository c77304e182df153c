"""Saves that meet other saves, loads and restores."""

import itertools
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tfless
from oracle import outcome
from tfless import ops
from tfless.formats.checkpoints import writing


def version(number, folder):
    """A signature whose graph, two variables and vocabulary each give `number`."""
    (words := folder / f"{number}/words.txt").parent.mkdir(exist_ok=True)
    words.write_text("".join(f"filler{line}\n" for line in range(number)) + "word\n")
    scope = tfless.Scope(tfless.Graph())
    variables = [tfless.Variable(scope.with_name(name), np.int64(number)) for name in "ab"]
    found = tfless.StaticTable.from_file(scope, words).lookup("word")
    parts = ops.Pack(scope, [*(variable.read() for variable in variables), found, np.int64(number)])
    session = tfless.Session(scope.graph, compile="never")
    session.initialize()
    return tfless.Signature(session, {}, {"parts": parts})


class Interruptions:
    """Calls `interrupt` just before this thread opens a file in a folder for the `step`th time."""

    def __init__(self):
        self.folder = None
        sys.addaudithook(self._on_event)

    def during(self, work, folder, step, interrupt):
        """What `work` gives, and whether it was interrupted."""
        self.folder, self.left, self.interrupt = str(folder), step, interrupt
        try:
            return work(), self.left < 0
        finally:
            self.folder = None

    def _on_event(self, event, arguments):
        if self.folder and event == "open" and str(arguments[0]).startswith(self.folder):
            self.left -= 1
            if self.left == -1:
                self.interrupt()


@pytest.fixture(scope="module")
def interruptions():
    return Interruptions()


@pytest.mark.parametrize("name", ["", "saved_model.pb"])
def test_a_load_that_a_save_overtakes_gives_one_version(tmp_path, interruptions, name):
    old, new, path = version(1, tmp_path), version(2, tmp_path), tmp_path / "model"
    for step in itertools.count():
        tfless.save(path, old.session, old)
        model, was_interrupted = interruptions.during(
            lambda: tfless.load(path / name, iter(["serve"])),
            path,
            step,
            lambda: tfless.save(path, new.session, new),
        )
        assert set(model()["parts"]) == {2 if was_interrupted else 1}
        if not was_interrupted:
            break
    assert step > 5


def test_a_restore_that_a_save_overtakes_gives_one_version(tmp_path, interruptions):
    old, new, reader = (version(number, tmp_path) for number in (1, 2, 0))
    prefix = tmp_path / "run/state"
    for step in itertools.count():
        old.session.save_checkpoint(prefix)
        _, was_interrupted = interruptions.during(
            lambda: reader.session.restore_checkpoint(prefix),
            prefix,
            step,
            lambda: new.session.save_checkpoint(prefix),
        )
        assert set(reader()["parts"][:2]) == {2 if was_interrupted else 1}
        if not was_interrupted:
            break
    assert step > 5


def test_a_load_that_is_always_overtaken_is_aborted(tmp_path, monkeypatch):
    model, path, start = version(1, tmp_path), tmp_path / "model", tfless.runtime.loading.start
    tfless.save(path, model.session, model)
    times = itertools.count()

    def start_after_a_change(*arguments):
        os.utime(path / "saved_model.pb", (0, next(times)))
        return start(*arguments)

    monkeypatch.setattr(tfless.runtime.loading, "start", start_after_a_change)
    assert outcome(tfless.load, path).code == "ABORTED"


def test_checkpoint_saves_take_turns(tmp_path, monkeypatch):
    first, second, reader = (version(number, tmp_path) for number in (1, 2, 0))
    prefix, write_index = tmp_path / "run/state", writing._write_index
    rival = threading.Thread(target=second.session.save_checkpoint, args=[prefix])

    def write_index_late(*arguments):
        if rival.ident is None:
            rival.start()
            rival.join(0.5)
        write_index(*arguments)

    monkeypatch.setattr(writing, "_write_index", write_index_late)
    first.session.save_checkpoint(prefix)
    rival.join()
    reader.session.restore_checkpoint(prefix)
    assert set(reader()["parts"][:2]) == {2}
    assert sorted(os.listdir(prefix.parent)) == ["state.data-00000-of-00001", "state.index"]


def test_model_saves_at_once_all_succeed_and_leave_one_version(tmp_path):
    versions, path = [version(number, tmp_path) for number in (1, 2, 3)], tmp_path / "models/model"
    with ThreadPoolExecutor(len(versions)) as pool:
        for attempt in range(5):
            list(pool.map(lambda model: tfless.save(path, model.session, model), versions))
            assert len(set(tfless.load(path)()["parts"])) == 1
            assert os.listdir(path.parent) == ["model"]
            assert attempt == 0 or (path / "README").read_text() == "notes"
            (path / "README").write_text("notes")
