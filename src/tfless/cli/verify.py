"""`tfless verify`: the same calls in tfless and in TensorFlow."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from tfless.cli.common import (
    AllowReadOption,
    AllowWriteOption,
    CallableOption,
    CompileOption,
    CustomObjectsOption,
    DirOption,
    ModelArgument,
    SignatureOption,
    TagsOption,
    ThreadsOption,
    WeightsOption,
    model_path,
    note,
    on_disk,
    open_model,
)
from tfless.cli.reports import columns, duration, print_lines
from tfless.cli.run import ColumnOption, DataOption, InputOption, OutputOption, PixelsOption
from tfless.cli.sampling import BatchSizeOption, TimeoutOption, feeds_text, sample_calls
from tfless.errors import FailedPreconditionError
from tfless.formats.finding import Form
from tfless.loading import read
from tfless.runtime.explanation import counted

if TYPE_CHECKING:
    from tfless.inspection.verifying import OutputVerdict, Verdict


def verify(
    model: ModelArgument = None,
    data: DataOption = None,
    column: ColumnOption = None,
    batch_size: BatchSizeOption = None,
    pixels: PixelsOption = None,
    calls: Annotated[
        int, typer.Option("--calls", min=1, metavar="N", help="The most calls to compare.")
    ] = 10,
    rtol: Annotated[
        float, typer.Option("--rtol", min=0, metavar="X", help="A float may be off by X times itself...")
    ] = 1e-4,
    atol: Annotated[
        float,
        typer.Option(
            "--atol", min=0, metavar="X", help="...plus X times its tensor's largest value, or 1 if more."
        ),
    ] = 1e-5,
    timeout: TimeoutOption = 60,
    signature: SignatureOption = None,
    callable: CallableOption = None,
    tags: TagsOption = None,
    input: InputOption = None,
    output: OutputOption = None,
    compile: CompileOption = None,
    threads: ThreadsOption = None,
    allow_read: AllowReadOption = None,
    allow_write: AllowWriteOption = None,
    custom_objects: CustomObjectsOption = None,
    weights: WeightsOption = None,
    directory: DirOption = None,
) -> None:
    """Check that TensorFlow gives the same answers.

    It runs both on --data or on made-up inputs, and prints the largest differences and both times. On a
    mismatch it looks for the first node that differs, and the exit status is 1.

    TensorFlow must be installed, and it runs the model unconfined. tfless goes first, and stops if the model
    wants a file or an op that tfless refuses. Still, verify only models that you would load in TensorFlow.
    """
    from tfless.inspection import verifying
    from tfless.inspection.calls import output_labels, signature_to_inspect
    from tfless.inspection.differences import Tolerance
    from tfless.inspection.trials import Trial

    verifying.require_tensorflow()
    with on_disk(model_path(model, directory)) as path:
        with open_model(
            path, tags, compile, threads, allow_read, allow_write, custom_objects, weights
        ) as loaded:
            chosen = signature_to_inspect(loaded, signature, input or (), output or (), callable)
            # One call more than is compared shows whether the data goes on.
            count = calls if data is None else calls + 1
            sample = sample_calls(chosen, data, column, batch_size, pixels, count, timeout)
        assert loaded.graph.stored is not None
        stored = loaded.graph.stored
        if stored.file is not None and stored.file.form is Form.KERAS:
            stored = read(stored.file)  # its weights went with the session
        trial = Trial(stored, loaded.session.options, sample[:calls], Tolerance(rtol, atol))
        note("tfless: note: TensorFlow runs the model unconfined, once tfless has run it and refused nothing")
        verdict = verifying.verify(trial, output_labels(chosen.definition))
    origin = "made-up inputs" if data is None else "all the data"
    if sample[calls:]:
        origin = "the start of the data (--calls takes more)"
    print_lines(
        [f"{counted(len(trial.calls), 'call')} on {origin}, the first on {feeds_text(sample[0])}.", ""]
    )
    print_lines(_report(verdict))
    if not verdict.agrees:
        raise typer.Exit(1)
    if verdict.outputs and all(x.is_random for x in verdict.outputs):
        raise FailedPreconditionError("no value could be compared, since every output is random")
    print(f"tfless agrees with TensorFlow {verdict.version}.")


def _report(verdict: Verdict) -> Iterator[str]:
    if compared := [x for x in verdict.outputs if x.fact]:
        yield from columns([("output", "type", "largest difference", ""), *map(_row, compared)])
        yield ""
    if verdict.our_seconds and verdict.their_seconds:
        ours, theirs = duration(verdict.our_seconds), duration(verdict.their_seconds)
        yield f"A warm call takes {ours} in tfless and {theirs} in TensorFlow's Session.run."
    if verdict.refused:
        yield f"Both refuse {counted(verdict.refused, 'call')}, with the same error code."
    if verdict.agrees:
        return
    yield f"MISMATCH with TensorFlow {verdict.version}:"
    if verdict.failure:
        yield f"  {verdict.failure}"
    yield from (f"  {x.label}: {x.fault}" for x in verdict.outputs if x.fault)
    if culprit := verdict.culprit:
        yield f"The first node that differs is {culprit.name!r} ({culprit.op}):"
        yield f"  output {culprit.port}: {culprit.fault}"
    elif not verdict.failure:
        yield "No single node was found at fault. If --compile never agrees, the fault is the compiler's."
    if verdict.only_when_compiled:
        yield "It shows only once a compiled region or loop has taken over; --compile python avoids it."


def _row(output: OutputVerdict) -> tuple[str, ...]:
    assert output.fact is not None
    if output.is_random and not output.fault:
        return output.label, str(output.fact), "", "not compared: random in TensorFlow too"
    largest = "" if output.fact.dtype.kind == "O" else f"{output.largest:.2g}"
    if output.fault:
        state = "DIFFERS"
    elif output.their_largest is not None:
        state = f"ill-conditioned: TensorFlow differs from itself by {output.their_largest:.2g}"
    elif output.largest:
        state = "within rounding"
    else:
        state = "identical"
    return output.label, str(output.fact), largest, state
