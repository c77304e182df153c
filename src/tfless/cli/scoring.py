"""`tfless run --data`: from the source through the scorer to the destination, with progress."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from tfless.batch.feeding import Feeding
from tfless.batch.file_kinds import STANDARD_STREAM, OutFormat, out_format_of
from tfless.batch.interface import describe
from tfless.batch.jobs import Job, open_job
from tfless.batch.ranking import Ranking
from tfless.batch.readers.listing import Data
from tfless.batch.readers.source import Reading, Source
from tfless.batch.results import Encoded, Results, place_columns
from tfless.batch.rows import BadRow, Rows
from tfless.batch.scoring import Scorer
from tfless.batch.writers.tables import open_writer
from tfless.batch.writers.writer import Writer
from tfless.cli.common import console, note
from tfless.cli.overwriting import file_identity
from tfless.cli.process import unwinding_on_signals
from tfless.errors import InvalidArgumentError
from tfless.runtime.signature import Signature


class Destination(NamedTuple):
    out: Path | None
    format: OutFormat | None
    bad_rows: Path | None
    ranking: Ranking


def score(
    signature: Signature,
    data: Data,
    reading: Reading,
    feeding: Feeding,
    destination: Destination,
    protect_reads: Callable[[list[Path]], None],
    *,
    row_by_row: bool,
    jobs: int,
    spark: str | None,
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
        scorer = Scorer(
            job.feeder, destination.ranking, place_columns(job.sample, [], None) if is_numbered else []
        )
        writer: Writer
        if is_on_terminal and not destination.format:
            from tfless.cli.tables import terminal_table

            writer = stack.enter_context(terminal_table(scorer.outputs))
        else:
            writer = stack.enter_context(open_writer(out, out_format, scorer.outputs))
        rejects = stack.enter_context(open_writer(side, out_format_of(side))) if side else None
        results = Results(job.sample, writer, rejects, is_numbered=is_numbered)
        encoded: Iterable[Encoded | BadRow]
        if spark:
            encoded = stack.enter_context(_on_spark(spark, signature, job, scorer, results))
        elif jobs > 1:
            encoded = stack.enter_context(_in_processes(jobs, signature, job, scorer, results))
        else:
            encoded = results.encode(x for rows in job.chunks for x in scorer.score(signature, rows))
        with _progress(job.source, wanted=not (is_on_terminal and destination.format)) as advance:
            for result in encoded:
                results.add(result)
                advance(results.good + results.bad)
        results.finish(scorer)
        protect_reads(targets)  # by now, the model's ops have read their files too
    if not results.good:
        note(f"tfless: warning: {job.source} has no rows")
    elif results.bad:
        note(f"tfless: {results.good:,} scored; {results.bad:,} bad, listed in {str(side)!r}")
    elif out != STANDARD_STREAM and sys.stderr.isatty():
        note(f"tfless: {results.good:,} scored, in {str(out)!r}")


@contextmanager
def _on_spark(
    address: str, signature: Signature, job: Job, scorer: Scorer, results: Results
) -> Iterator[Iterable[Encoded | BadRow]]:
    from tfless.batch.cluster import WHY_NO_STATE
    from tfless.batch.spark_driver import score_on_spark, spark_session

    job.feeder.interface.refuse_state_change(WHY_NO_STATE)
    with spark_session(address) as session:
        yield results.encode(score_on_spark(session, signature, scorer, job.chunks))


@contextmanager
def _in_processes(
    count: int, signature: Signature, job: Job, scorer: Scorer, results: Results
) -> Iterator[Iterable[Encoded | BadRow]]:
    from tfless.batch.processes import forked_workers

    job.feeder.interface.refuse_state_change(
        "each process would change a copy of its own, so leave out --jobs"
    )
    opened_files = signature.session.files.granted

    def work(rows: Rows) -> Iterator[Encoded | BadRow | set[tuple[str, str]]]:
        yield from results.encode(scorer.score(signature, rows))
        if opened_files:  # the parent must not overwrite what a worker's ops have read
            yield set(opened_files)
            opened_files.clear()

    def gather() -> Iterator[Encoded | BadRow]:
        for result in workers.map(job.chunks):
            if not isinstance(result, set):
                yield result
            elif opened_files is not None:
                opened_files.update(result)

    with forked_workers(work, count, job.feeder.batch_size) as workers:
        yield gather()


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
