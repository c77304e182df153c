"""`tfless run`: its options. The work is in `scoring` for rows and in `single_call` for whole tensors."""

from __future__ import annotations

import math
import os
from dataclasses import replace
from enum import StrEnum
from itertools import accumulate, chain
from pathlib import Path
from typing import Annotated, Any

import typer

from tfless.batch.file_kinds import Format, OutFormat
from tfless.cli.common import (
    AllowReadOption,
    AllowWriteOption,
    CallableOption,
    CompileOption,
    CustomObjectsOption,
    DirOption,
    Mode,
    ModelArgument,
    SignatureOption,
    TagsOption,
    ThreadsOption,
    WeightsOption,
    model_path,
    open_model,
)
from tfless.cli.overwriting import files_at, files_opened_by_ops, model_files, refuse_overwriting
from tfless.errors import InvalidArgumentError
from tfless.resources.cores import available_cores

_BULK_BYTES = 2**20


class Decimal(StrEnum):
    point = "point"
    comma = "comma"


_DECIMAL_MARKS = {Decimal.point: ".", Decimal.comma: ","}


def _option(name: str, metavar: str | None, help: str, **settings: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=help, show_default=False, **settings)


DataOption = Annotated[
    list[Path] | None,
    _option("--data", "IN", "A file, a folder, a quoted pattern, or - for standard input. May be repeated."),
]
ColumnOption = Annotated[
    list[str] | None,
    _option("--column", "INPUT=COLUMNS", "Fill an input or feature from: a, or a,b,c, or a..c, or 'px*'."),
]
PixelsOption = Annotated[
    str | None, _option("--pixels", "LOW..HIGH", "A picture's black and white; a float input needs it.")
]
InputOption = Annotated[
    list[str] | None, _option("--input", "[KEY=]TENSOR", "An input of a graph that has no signature.")
]
OutputOption = Annotated[
    list[str] | None,
    _option("--output", "KEY", "Give only this output; for a graph with no signature, [KEY=]TENSOR."),
]


def run(
    model: ModelArgument = None,
    data: DataOption = None,
    out: Annotated[
        Path | None, _option("--out", "OUT", "A .csv, .tsv, .jsonl, .parquet or .npz file.")
    ] = None,
    column: ColumnOption = None,
    keep: Annotated[
        list[str] | None, _option("--keep", "COLUMNS", "Carry these through; '*' for all.")
    ] = None,
    output: OutputOption = None,
    top: Annotated[int | None, _option("--top", "K", "Give only each row's K best classes.", min=1)] = None,
    labels: Annotated[Path | None, _option("--labels", "FILE", "The classes' names: lines, or JSON.")] = None,
    bad_rows: Annotated[Path | None, _option("--bad-rows", "FILE", "List bad rows here, and go on.")] = None,
    fill: Annotated[
        list[str] | None,
        _option("--fill", "[NAME=]VALUE", "For empty cells: of one column or input, or all."),
    ] = None,
    jobs: Annotated[int, _option("--jobs", "N", "Score in this many processes.", min=1)] = 1,
    batch_size: Annotated[int | None, _option("--batch-size", "N", "Rows in each call.", min=1)] = None,
    row_by_row: Annotated[
        bool, _option("--row-by-row", None, "Each row is a call's whole inputs, and gets its whole outputs.")
    ] = False,
    format: Annotated[Format | None, _option("--format", None, "Of IN, if its name does not tell.")] = None,
    out_format: Annotated[OutFormat | None, _option("--out-format", None, "The same for OUT.")] = None,
    encoding: Annotated[str, _option("--encoding", "NAME", "Of IN, if it is not UTF-8.")] = "utf-8-sig",
    delimiter: Annotated[str | None, _option("--delimiter", "CHAR", "Between cells; or 'tab'.")] = None,
    decimal: Annotated[Decimal | None, _option("--decimal", None, "The decimal mark.")] = None,
    header_line: Annotated[int | None, _option("--header-line", "N", "The header's line.", min=1)] = None,
    no_header: Annotated[bool, _option("--no-header", None, "The columns are called 1, 2, 3...")] = False,
    no_quotes: Annotated[bool, _option("--no-quotes", None, "Quotes in cells are plain text.")] = False,
    tidy_text: Annotated[
        bool, _option("--tidy-text", None, "Tidy the spaces and accents of text inputs.")
    ] = False,
    pixels: PixelsOption = None,
    resize: Annotated[
        bool, _option("--resize", None, "Stretch pictures, and cut or pad sounds, to fit.")
    ] = False,
    grey: Annotated[bool, _option("--grey", None, "One channel, if the input leaves that open.")] = False,
    sample_rate: Annotated[
        int | None, _option("--sample-rate", "HZ", "Of every sound; by default, the first one's.", min=1)
    ] = None,
    mono: Annotated[bool, _option("--mono", None, "Average a sound's channels.")] = False,
    files_in: Annotated[
        Path | None, _option("--files-in", "FOLDER", "Where a column's paths start from.")
    ] = None,
    spark: Annotated[str | None, _option("--spark", "MASTER", "Score on Spark; or sc://HOST.")] = None,
    signature: SignatureOption = None,
    callable: CallableOption = None,
    tags: TagsOption = None,
    input: InputOption = None,
    compile: CompileOption = None,
    threads: ThreadsOption = None,
    allow_read: AllowReadOption = None,
    allow_write: AllowWriteOption = None,
    custom_objects: CustomObjectsOption = None,
    weights: WeightsOption = None,
    directory: DirOption = None,
    inputs: Annotated[str, _option("--inputs", "TEXT", "Whole inputs: 'x=a.npy;y=b.npz[name]'.")] = "",
    input_exprs: Annotated[str, _option("--input_exprs", "TEXT", "Whole inputs: 'x=[1, 2];y=0.5'.")] = "",
    input_examples: Annotated[
        str, _option("--input_examples", "TEXT", """tf.Examples: 'x=[{"age": [22]}]'.""")
    ] = "",
    outdir: Annotated[Path | None, _option("--outdir", "FOLDER", "Save each output as KEY.npy.")] = None,
    overwrite: Annotated[bool, _option("--overwrite", None, "Replace files in --outdir.")] = False,
) -> None:
    """Score files of rows, pictures or sounds.

    Without --data, it makes one call with whole inputs, as saved_model_cli does. With --data, whole inputs
    are the same for every call.
    """
    from tfless.batch.choosing import signature_to_run
    from tfless.batch.feeding import Feeding
    from tfless.batch.filling import Fills
    from tfless.batch.literals import array_files
    from tfless.batch.paths import Paths
    from tfless.batch.pictures import Pictures
    from tfless.batch.ranking import Ranking, read_labels
    from tfless.batch.readers.listing import find_data
    from tfless.batch.readers.source import Reading
    from tfless.batch.sounds import Sounds
    from tfless.cli.scoring import Destination, score
    from tfless.cli.single_call import call_once, whole_inputs

    for_rows = (out, out_format, column, keep, top, labels, bad_rows, fill, spark, jobs > 1)
    if data is None and any(for_rows):
        raise InvalidArgumentError("name the rows to score with --data, which may be - for standard input")
    if data is not None and outdir:
        raise InvalidArgumentError("--outdir is for a single call; with --data, use --out")
    if spark and jobs > 1:
        raise InvalidArgumentError("--jobs and --spark cannot go together")
    if no_header and header_line:
        raise InvalidArgumentError("--no-header and --header-line cannot go together")
    reading = Reading(format, encoding, _delimiter(delimiter), 0 if no_header else header_line, not no_quotes)
    replaced = tuple(target for target in (out, bad_rows, outdir) if target and target.exists())
    feeding = Feeding(
        columns=column_choices(column),
        keep=keep or (),
        batch_size=batch_size,
        decimal=_DECIMAL_MARKS[decimal] if decimal else None,
        pictures=Pictures(pixel_range(pixels), resize, grey),
        sounds=Sounds(sample_rate, resize, mono),
        paths=Paths(files_in, targets=replaced),
        fills=Fills.parse(fill or ()),
        tidy_text=tidy_text,
    )
    found = find_data(data) if data else None
    data_paths = found.paths if found else []
    compile = compile or _mode_for(data_paths)
    if jobs > 1:
        threads = threads or max(available_cores() // jobs, 1)
    path = model_path(model, directory)
    with open_model(path, tags, compile, threads, allow_read, allow_write, custom_objects, weights) as loaded:
        stored, access = loaded.graph.stored, loaded.session.files
        assert stored is not None
        # The record of what ops open grows with each file, so it is kept only if there is a file to lose.
        if replaced:
            access.granted = set()

        def protect_reads(targets: list[Path]) -> None:
            named = filter(
                None,
                [*data_paths, labels, custom_objects, *(file for file, _ in array_files(inputs).values())],
            )
            sources = chain(named, model_files(path, stored), files_opened_by_ops(stored, access))
            if spark:  # what its workers open is not seen here, so all that they may open is spared
                sources = chain(sources, allow_read or ())
            refuse_overwriting(targets, sources)

        chosen = signature_to_run(loaded, signature, input or (), output or (), callable)
        constants = whole_inputs(chosen, inputs, input_exprs, input_examples)
        if found is None:
            call_once(chosen, constants, outdir, overwrite, protect_reads)
            return
        feeding = replace(feeding, constants=constants)
        destination = Destination(
            out, out_format, bad_rows, Ranking(top, read_labels(labels) if labels else None)
        )
        score(
            chosen,
            found,
            reading,
            feeding,
            destination,
            protect_reads,
            row_by_row=row_by_row,
            jobs=jobs,
            spark=spark,
        )


def column_choices(options: list[str] | None) -> dict[str, str]:
    choices = {}
    for option in options or ():
        name, equals, columns = option.partition("=")
        if not equals or name in choices:
            raise InvalidArgumentError(f"--column takes INPUT=COLUMNS, once for each input, not {option!r}")
        choices[name] = columns
    return choices


def _delimiter(text: str | None) -> str | None:
    text = "\t" if text in ("tab", "\\t") else text
    if text is not None and (len(text) != 1 or text in '"\r\n'):
        raise InvalidArgumentError(
            f"--delimiter takes one character other than a quote, or 'tab', not {text!r}"
        )
    return text


def pixel_range(text: str | None) -> tuple[float, float] | None:
    if text is None:
        return None
    try:
        black, white = map(float, text.split(".."))
    except ValueError:
        black = white = 0.0
    if black == white or not math.isfinite(white - black):
        raise InvalidArgumentError(f"--pixels takes the likes of 0..1 or -1..1, not {text!r}")
    return black, white


def _mode_for(data: list[Path]) -> Mode | None:
    """Much data is compiled for at once, so that memory use and a score's last bits stay steady."""
    files = filter(os.path.isfile, chain.from_iterable(map(files_at, data)))
    is_bulk = any(total >= _BULK_BYTES for total in accumulate(map(os.path.getsize, files)))
    return Mode.always if is_bulk and not os.environ.get("TFLESS_COMPILE") else None
