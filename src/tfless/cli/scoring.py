"""`tfless run --data`: from the source through the scorer to the destination, with progress."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tfless.batch.columns import Column
from tfless.batch.feeding import Feeding
from tfless.batch.file_kinds import STANDARD_STREAM, OutFormat, out_format_of
from tfless.batch.interface import describe
from tfless.batch.jobs import Job, open_job
from tfless.batch.ranking import Ranking
from tfless.batch.readers.source import Reading, Source
from tfless.batch.rows import FILE, BadRow, Origin
from tfless.batch.scoring import Scored, Scorer
from tfless.batch.texts import as_json
from tfless.batch.writers.tables import Writer, open_writer
from tfless.cli.common import console, note
from tfless.cli.overwriting import file_identity
from tfless.cli.process import unwinding_on_signals
from tfless.errors import InvalidArgumentError
from tfless.runtime.signature import Signature

_PART = "part"
"""The column that names a row's file, in a table of several."""


class Destination(NamedTuple):
    out: Path | None
    format: OutFormat | None
    bad_rows: Path | None
    ranking: Ranking


def score(
    signature: Signature,
    data: Path,
    reading: Reading,
    feeding: Feeding,
    destination: Destination,
    protect_reads: Callable[[list[Path]], None],
    *,
    row_by_row: bool = False,
    spark: str | None = None,
) -> None:
    """`protect_reads` raises if any of the given paths has been read, or is about to be."""
    out, side = destination.out or STANDARD_STREAM, destination.bad_rows
    out_format = destination.format or out_format_of(out)
    is_on_terminal = out == STANDARD_STREAM and sys.stdout.isatty()
    if side and _is_same_file(out, side):
        raise InvalidArgumentError("the scores and the bad rows need a file each")
    targets = [out, side] if side else [out]
    protect_reads(targets)
    interface = describe(signature.session.graph.ir, signature.definition, feeding.constants, row_by_row)
    with unwinding_on_signals(), ExitStack() as stack:
        job = stack.enter_context(open_job(data, interface, reading, feeding))
        # Once rows may be left out, the others need something by which to tell them.
        is_numbered = side is not None and not job.feeder.kept
        scorer = Scorer(job.feeder, destination.ranking, _places(job, [], None) if is_numbered else [])
        results: Iterable[Scored | BadRow]
        if spark:
            from tfless.batch.cluster import refuse_state_change, score_on_spark, spark_context

            refuse_state_change(interface)
            results = score_on_spark(stack.enter_context(spark_context(spark)), signature, scorer, job.chunks)
        else:
            results = (result for rows in job.chunks for result in scorer.score(signature, rows))
        writer: Writer
        if is_on_terminal and not destination.format:
            from tfless.cli.tables import terminal_table

            writer = stack.enter_context(terminal_table(scorer.outputs))
        else:
            writer = stack.enter_context(open_writer(out, out_format, scorer.outputs))
        rejects = stack.enter_context(open_writer(side, out_format_of(side))) if side else None
        with _progress(job.source, wanted=not (is_on_terminal and destination.format)) as advance:
            good, bad = _write(results, job, scorer, writer, rejects, is_numbered, advance)
        protect_reads(targets)  # by now, the model's ops have read their files too
    if bad:
        note(f"tfless: {good:,} scored; {bad:,} bad, listed in {str(side)!r}")
    elif out != STANDARD_STREAM and sys.stderr.isatty():
        note(f"tfless: {good:,} scored, in {str(out)!r}")


def _write(
    results: Iterable[Scored | BadRow],
    job: Job,
    scorer: Scorer,
    writer: Writer,
    rejects: Writer | None,
    is_numbered: bool,
    advance: Callable[[int], None],
) -> tuple[int, int]:
    """Write the results, and give the numbers of good and bad rows."""

    def columns(scored: Scored) -> dict[str, Column]:
        places = _places(job, scored.positions, scored.part_name) if is_numbered else {}
        return {**places, **scored.kept, **scored.outputs}

    good, bad, first_bad = 0, 0, None
    for result in results:
        if isinstance(result, Scored):
            writer.write(columns(result))
            good += len(result.positions)
        elif rejects is None:
            raise InvalidArgumentError(f"{result} (--bad-rows FILE sets such rows aside)")
        else:
            rejects.write(_listing([result], job))
            bad, first_bad = bad + 1, first_bad or result
        advance(good + bad)
    if first_bad and not good:
        raise InvalidArgumentError(f"every row is bad, such as {first_bad}")
    if not good:
        note(f"tfless: warning: {job.source} has no rows")
        writer.write(columns(scorer.nothing(job.sample)))
    if rejects and not bad:
        rejects.write(_listing([], job))
    return good, bad


def _places(job: Job, positions: Sequence[int], part_name: str | None) -> dict[str, Column]:
    """The columns that say where in the source these rows are."""
    numbers = {job.sample.unit: np.array(positions, np.int64)}
    if job.sample.part_name is None:
        return numbers
    return {_PART: [part_name] * len(positions), **numbers}


def _listing(rows: list[BadRow], job: Job) -> dict[str, Column]:
    """The columns of the --bad-rows file, for rows of one part."""
    if job.sample.origin is Origin.FILES:
        places = {FILE: [row.values[FILE] for row in rows]}
    else:
        places = _places(job, [row.position for row in rows], rows[0].part_name if rows else None)
    return {
        **places,
        "column": [row.column or "" for row in rows],
        "problem": [row.problem for row in rows],
        "values": [as_json(row.values) for row in rows],
    }


def _is_same_file(first: Path, second: Path) -> bool:
    identity = file_identity(first, sys.stdout)
    if identity is not None and identity == file_identity(second, sys.stdout):
        return True
    return os.path.realpath(first) == os.path.realpath(second)


@contextmanager
def _progress(source: Source, wanted: bool) -> Iterator[Callable[[int], None]]:
    """Show a progress bar, and give a function to call with the number of rows that are done."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda rows: None
        return
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

    parts = (
        TextColumn("{task.fields[rows]:,} rows"),
        BarColumn(),
        TimeElapsedColumn(),
        TimeRemainingColumn(),
    )
    with Progress(*parts, console=console(stderr=True), transient=True, redirect_stdout=False) as progress:
        task = progress.add_task("", total=None if source.share_read(0) is None else 1, rows=0)
        yield lambda rows: progress.update(task, completed=source.share_read(rows), rows=rows)
