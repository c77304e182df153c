"""What the commands share: the options that name a model, and safe output on a terminal."""

from __future__ import annotations

import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from tfless import __version__
from tfless.cli.process import unwinding_on_signals
from tfless.errors import InvalidArgumentError, NotFoundError, OpError
from tfless.formats.disk import file_errors
from tfless.formats.finding import is_archive, unpacked
from tfless.loading import load
from tfless.runtime.model import Model

if TYPE_CHECKING:
    from rich.console import Console


class Command(TyperCommand):
    """Refuses a second value for an option that takes one, where the parser would drop the first."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        values, left_over, given = self.make_parser(ctx).parse_args(list(args))
        if left_over and values.get("data"):
            raise InvalidArgumentError(
                f"{left_over[0]!r} is left over; repeat --data for each path, or put a pattern in quotes"
            )
        for option in given:
            takes_one_value = not option.multiple and not getattr(option, "is_flag", False)
            if takes_one_value and given.count(option) > 1:
                raise InvalidArgumentError(f"{option.opts[0]} takes one value, but is given more than once")
        return super().parse_args(ctx, args)


class Mode(StrEnum):
    auto = "auto"
    always = "always"
    python = "python"
    never = "never"


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"tfless {__version__}")
        raise typer.Exit


VersionOption = Annotated[
    bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
]
ModelArgument = Annotated[
    Path | None,
    typer.Argument(
        metavar="MODEL",
        show_default=False,
        help="A SavedModel, a Keras file, a frozen graph, a checkpoint or its folder, or an archive.",
    ),
]
DirOption = Annotated[
    Path | None, typer.Option("--dir", metavar="MODEL", help="The model, as saved_model_cli takes it.")
]
TagsOption = Annotated[
    str | None,
    typer.Option("--tags", "--tag_set", metavar="TAG,...", help="Which of a SavedModel's graphs to use."),
]
SignatureOption = Annotated[
    str | None,
    typer.Option("--signature", "--signature_def", metavar="KEY", help="By default, serving_default."),
]
CallableOption = Annotated[
    str | None,
    typer.Option("--callable", metavar="PATH", help="Use a saved function, such as encoder.tokenize."),
]
CompileOption = Annotated[Mode | None, typer.Option("--compile", help="How eagerly to compile the graph.")]
ThreadsOption = Annotated[
    int | None, typer.Option("--threads", min=1, metavar="N", help="The most threads that one op may use.")
]
AllowReadOption = Annotated[
    list[Path] | None,
    typer.Option("--allow-read", metavar="PATH", help="Let the model's ops read this file or folder."),
]
AllowWriteOption = Annotated[
    list[Path] | None,
    typer.Option("--allow-write", metavar="PATH", help="Let the model's ops write this file or folder."),
]
CustomObjectsOption = Annotated[
    Path | None,
    typer.Option(
        "--custom-objects", metavar="FILE", help="Run this Python file for a Keras model's custom_objects."
    ),
]
WeightsOption = Annotated[
    Path | None, typer.Option("--weights", metavar="FILE", help="The weights of a Keras model.")
]

# Control characters, those that reorder or break a line, and the surrogates of undecodable bytes.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def model_path(model: Path | None, directory: Path | None) -> Path:
    """The model's path, from the argument or from --dir."""
    path = model or directory
    if path is None or (model and directory):
        raise InvalidArgumentError("name one model, as the first argument or with --dir")
    return path


def open_model(
    path: Path,
    tags: str | None = None,
    compile: Mode | None = None,
    threads: int | None = None,
    allow_read: list[Path] | None = None,
    allow_write: list[Path] | None = None,
    custom_objects: Path | None = None,
    weights: Path | None = None,
) -> Model:
    with _cleaning_up_after(path):
        return load(
            path,
            tags,
            custom_objects=read_custom_objects(custom_objects),
            weights=weights,
            compile=compile.value if compile else None,
            threads=threads,
            allow_read=allow_read or (),
            allow_write=allow_write or (),
        )


def read_custom_objects(path: Path | None) -> dict[str, Any] | None:
    """Run the user's Python file, and give the dict that it defines."""
    if path is None:
        return None
    import runpy

    if not path.is_file():
        raise NotFoundError(f"there is no Python file at {str(path)!r}")
    try:
        found = runpy.run_path(str(path)).get("custom_objects")
    except Exception as error:
        raise InvalidArgumentError(f"{str(path)!r} raised {error!r}") from error
    if not isinstance(found, dict):
        raise InvalidArgumentError(f"{str(path)!r} does not define a dict called custom_objects")
    return found


@contextmanager
def on_disk(path: Path) -> Iterator[Path]:
    """The model's own path or, for an archive, where it lies unpacked within this block."""
    with _cleaning_up_after(path), unpacked(path) as model:
        yield model.path


def _cleaning_up_after(path: Path) -> AbstractContextManager[None]:
    return unwinding_on_signals() if is_archive(path) else nullcontext()


def harmless(text: str) -> str:
    """One line in which whatever a terminal would obey is spelled out, as in "\\x1b"."""
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def console(*, stderr: bool = False) -> Console:
    """A console that reads no markup or emoji codes in text. Pass strangers' text through `harmless` too."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def note(text: str) -> None:
    """Tell the user something, apart from the results."""
    print(harmless(text), file=sys.stderr)


@contextmanager
def reporting_errors() -> Iterator[None]:
    """Within this, a warning is one line, and an OpError or OSError is one line and the exit status 1."""
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: note(f"tfless: warning: {message}")
        try:
            with file_errors():
                yield
        except OpError as error:
            note("tfless: error: " + " ".join(line.strip() for line in str(error).split("\n")))
            raise SystemExit(1) from None
