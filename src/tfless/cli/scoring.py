"""`tfless run --data`: from the source through the scorer to the destination, with progress."""

from __future__ import annotations

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tfless.batch.feeding import Feeding
from tfless.batch.file_kinds import STANDARD_STREAM, OutFormat, out_format_of
from tfless.batch.interface import describe
from tfless.batch.jobs import Job, open_job
from tfless.batch.ranking import Ranking
from tfless.batch.readers import Reading
from tfless.batch.readers.source import Source
from tfless.batch.rows import BadRow, Column, Origin
from tfless.batch.scoring import Scored, Scorer
from tfless.batch.texts import as_json
from tfless.batch.writers import Writer, open_writer
from tfless.cli.common import console, note
from tfless.errors import InvalidArgumentError
from tfless.runtime.signature import Signature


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
    *,
    row_by_row: bool = False,
    spark: str | None = None,
) -> None:
    out, side = destination.out or STANDARD_STREAM, destination.bad_rows
    out_format = destination.format or out_format_of(out)
    is_on_terminal = out == STANDARD_STREAM and sys.stdout.isatty()
    _protect(signature, data, out, side)
    interface = describe(signature.session.graph.ir, signature.definition, feeding.constants, row_by_row)
    with _tidy_on_termination(), ExitStack() as stack:
        job = stack.enter_context(open_job(data, interface, reading, feeding))
        # Once rows may be left out, the others need something by which to tell them.
        numbered = job.sample.unit if side and not job.feeder.kept else None
        scorer = Scorer(job.feeder, destination.ranking, [numbered] if numbered else [])
        results: Iterable[Scored | BadRow]
        if spark:
            from tfless.batch.cluster import refuse_state_change, score_on_spark, spark_context

            refuse_state_change(interface)
            results = score_on_spark(
                stack.enter_context(spark_context(spark)), signature, scorer, job.stretches
            )
        else:
            results = (result for rows in job.stretches for result in scorer.score(signature, rows))
        writer: Writer
        if is_on_terminal and not destination.format:
            from tfless.cli.tables import terminal_table

            writer = stack.enter_context(terminal_table(scorer.outputs))
        else:
            writer = stack.enter_context(open_writer(out, out_format, scorer.outputs))
        rejects = stack.enter_context(open_writer(side, out_format_of(side))) if side else None
        with _progress(job.source, wanted=not (is_on_terminal and destination.format)) as advance:
            good, bad = _write(results, job, scorer, writer, rejects, numbered, advance)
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
    numbered: str | None,
    advance: Callable[[int], None],
) -> tuple[int, int]:
    """Gives the numbers of good and bad rows."""

    def columns(scored: Scored) -> dict[str, Column]:
        numbers = {numbered: np.array(scored.positions, np.int64)} if numbered else {}
        return {**numbers, **scored.kept, **scored.outputs}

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


def _listing(rows: list[BadRow], job: Job) -> dict[str, Column]:
    is_file = job.sample.origin is Origin.FILES
    return {
        job.sample.unit: [row.values[job.sample.unit] if is_file else row.position for row in rows],
        "column": [row.column or "" for row in rows],
        "problem": [row.problem for row in rows],
        "values": [as_json(row.values) for row in rows],
    }


def _protect(signature: Signature, data: Path, out: Path, side: Path | None) -> None:
    """Refuse to write over anything that is being read, under whatever name."""
    stored = signature.session.graph.stored
    read = [Path(asset.path) for asset in stored.assets.values()] if stored else []
    for target in filter(None, (out, side)):
        if target == STANDARD_STREAM or not target.is_file():
            continue
        if data == STANDARD_STREAM:
            is_data = os.path.samestat(target.stat(), os.fstat(0))
        else:
            is_data = data.exists() and any(data.samefile(x) for x in (target, *target.resolve().parents))
        if is_data or any(path.exists() and path.samefile(target) for path in read):
            raise InvalidArgumentError(f"{str(target)!r} is among what is read, so it is not overwritten")
    if side is not None and os.path.realpath(side) == os.path.realpath(out):
        raise InvalidArgumentError("the scores and the bad rows need a file each")


@contextmanager
def _tidy_on_termination() -> Iterator[None]:
    """SIGTERM unwinds like Ctrl-C, so that no half-written file stays behind."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)


@contextmanager
def _progress(source: Source, wanted: bool) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with the number of rows that are done."""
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
