"""Finds a checkpoint among those that training left, and the `.meta` file that holds its graph."""

from __future__ import annotations

import os
import re
from pathlib import Path

from google.protobuf import text_encoding

from tfless.errors import DataLossError, InvalidArgumentError, NotFoundError
from tfless.formats.checkpoints.table import is_table
from tfless.formats.disk import open_regular
from tfless.formats.sniffing import refuse_other_kind

_STATE_FILE = "checkpoint"
_SHARD = r"-[\d?]{5}-of-[\d?]{5}"
_SUFFIX = re.compile(rf"(\.index|(\.data)?{_SHARD})$")
_STEP = re.compile(r"(.*?)(?:-(\d{1,18}))?", re.DOTALL)
_NEWEST = re.compile(rb"""(?:\xef\xbb\xbf)?\s*model_checkpoint_path\s*:\s*(["'])(.+)\1""")
_MOST_STATE_BYTES = 2**20
_MOST_LISTED = 5


def prefix_of(path: Path) -> Path | None:
    """The prefix of the checkpoint that a path stands for: its prefix, one of its files, or its folder."""
    if path.is_dir():
        return _newest_in(path)
    if not path.exists():
        return path if _exists(path) else None
    if _SUFFIX.search(path.name) or is_table(path):
        return path.with_name(_SUFFIX.sub("", path.name))
    return _newest_in(path.parent) if path.name == _STATE_FILE else None


def meta_file_of(prefix: Path) -> Path:
    """Often only a run's first step has a `.meta`, since its graph does not change."""
    if (own := Path(f"{prefix}.meta")).exists():
        return own
    run, step = _run_and_step(prefix.name)
    metas = {path: _run_and_step(path.stem) for path in _visible(prefix.parent) if path.suffix == ".meta"}
    steps = {path: meta_step for path, (meta_run, meta_step) in metas.items() if meta_run == run}
    if earlier := [path for path in steps if steps[path] <= step]:
        return max(earlier, key=steps.__getitem__)
    if steps:
        return min(steps, key=steps.__getitem__)
    if len(metas) == 1:
        return next(iter(metas))
    if metas:
        raise InvalidArgumentError(
            f"the checkpoint {str(prefix)!r} has no .meta file of its own, and could belong with any of"
            f" {_listed(list(metas))}; copy the right one to {own.name!r}"
        )
    raise NotFoundError(
        f"the checkpoint {str(prefix)!r} holds weights, but there is no .meta file with their graph;"
        " export a SavedModel from the program that wrote it"
    )


def prefixes_in(folder: Path) -> list[Path]:
    """The folder's checkpoints. One of TensorFlow 0.x may be a file with no suffix, beside its `.meta`."""
    names = {path.name for path in _visible(folder) if path.is_file()}
    suffixed = {_SUFFIX.sub("", name) for name in names if _SUFFIX.search(name)}
    plain = {name for name in names if f"{name}.meta" in names}
    prefixes = [folder / name for name in sorted(suffixed | plain, key=_run_and_step)]
    return list(filter(_exists, prefixes))


def _newest_in(folder: Path) -> Path | None:
    if (folder / _STATE_FILE).is_file() and not is_table(folder / _STATE_FILE):
        return _named_by(folder / _STATE_FILE)
    prefixes = prefixes_in(folder)
    newest = {_run_and_step(prefix.name)[0]: prefix for prefix in prefixes}
    if len(newest) > 1:
        raise InvalidArgumentError(
            f"the folder {str(folder)!r} has no {_STATE_FILE!r} file to choose among its checkpoints,"
            f" so name one: {_listed(list(newest.values()))}"
        )
    return prefixes[-1] if prefixes else None


def _named_by(state_file: Path) -> Path:
    """The file often has a path on its author's machine. Only the end of it that lies here counts."""
    with open_regular(state_file) as file:
        lines = file.read(_MOST_STATE_BYTES).splitlines()
    line = next(filter(None, map(_NEWEST.match, lines)), None)
    try:
        written = os.fsdecode(text_encoding.CUnescape(os.fsdecode(line[2]))) if line else ""
    except ValueError:
        written = ""
    parts = re.split(r"[/\\]", re.sub(f"{_SHARD}$", "", written))
    if parts[-1] in ("", ".", "..") or "\0" in written:
        refuse_other_kind(state_file)
        raise DataLossError(f"{str(state_file)!r} has no line with a model_checkpoint_path")
    folder = state_file.parent
    if ".." not in parts and _exists(below := folder.joinpath(*parts)):
        return below
    if _exists(beside := folder / parts[-1]):
        return beside
    others = prefixes_in(folder)
    advice = f"; name one of {_listed(others)}" if others else ""
    raise NotFoundError(f"{str(state_file)!r} names {parts[-1]!r}, which is not in its folder{advice}")


def _exists(prefix: Path) -> bool:
    if os.path.isfile(f"{prefix}.index") or os.path.isfile(prefix):
        return True
    first_shard = re.compile(re.escape(prefix.name) + r"-00000-of-\d{5}")
    return os.path.isdir(prefix.parent) and any(map(first_shard.fullmatch, os.listdir(prefix.parent)))


def _run_and_step(name: str) -> tuple[str, int]:
    """The name "model-900" is the step 900 of the run "model". One with no step has -1."""
    match = _STEP.fullmatch(name)
    assert match is not None
    return match[1], int(match[2] or -1)


def _visible(folder: Path) -> list[Path]:
    """macOS adds a hidden twin to each file that it copies."""
    return sorted(path for path in folder.iterdir() if not path.name.startswith("."))


def _listed(paths: list[Path]) -> str:
    return ", ".join(repr(str(path)) for path in paths[-_MOST_LISTED:])
