"""`tfless explain`: how a signature is compiled, and where its time goes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from statistics import median
from typing import TYPE_CHECKING, Annotated

import typer

from tfless.backends.promotion import StepCost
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
    open_model,
)
from tfless.cli.reports import columns, duration, print_lines
from tfless.cli.run import ColumnOption, DataOption, InputOption, OutputOption, PixelsOption
from tfless.cli.sampling import BatchSizeOption, TimeoutOption, feeds_text, sample_calls
from tfless.errors import InvalidArgumentError, OpError
from tfless.ir.blocks import LOOP, REGION
from tfless.ir.graph import Node
from tfless.runtime.explanation import contents_of, explanation_lines, short_name, taker_of

if TYPE_CHECKING:
    from tfless.inspection.profiling import Cost, Profile

_MOST_COSTS = 15


def explain(
    model: ModelArgument = None,
    profile: Annotated[
        bool, typer.Option("--profile", help="Time a warm call, on --data or on made-up inputs.")
    ] = False,
    source: Annotated[bool, typer.Option("--source", help="Print the generated Python too.")] = False,
    everything: Annotated[bool, typer.Option("--all", help="Sum nothing up: a line for every op.")] = False,
    data: DataOption = None,
    column: ColumnOption = None,
    batch_size: BatchSizeOption = None,
    pixels: PixelsOption = None,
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
    """Show how a model is compiled, and where its time goes.

    It prints which ops go to the native engine or LLVM, and why the others stay in generated Python.
    With --data or --profile it first repeats one call until the model is warm, so that the plan shows what
    was compiled.
    """
    from tfless.inspection import profiling
    from tfless.inspection.calls import signature_to_inspect, warm_up
    from tfless.inspection.reach import feed_names, fetch_names

    with open_model(
        model_path(model, directory), tags, compile, threads, allow_read, allow_write, custom_objects, weights
    ) as loaded:
        chosen = signature_to_inspect(loaded, signature, input or (), output or (), callable)
        if not (profile or data or column or batch_size or pixels):
            plan = loaded.session.prepare(feed_names(chosen.definition), fetch_names(chosen.definition))
            print_lines(explanation_lines(plan, source=source, whole=everything))
            return
        (call,) = sample_calls(chosen, data, column, batch_size, pixels, 1, timeout)
        try:
            call.run(loaded.session)
        except InvalidArgumentError as error:
            if data is not None:
                raise
            raise InvalidArgumentError(f"the model refuses made-up inputs, so pass --data: {error}") from None
        try:
            plan = warm_up(call, loaded.session)
            measured = profiling.profile(call, plan) if profile else None
        except OpError as error:
            raise type(error)(
                f"the model cannot be warmed up, as it refuses a repeated call: {error}"
            ) from None
        print_lines(explanation_lines(plan, source=source, whole=everything))
        if measured:
            origin = "from the data" if data else "made up"
            print_lines(
                ["", f"A warm call takes {duration(measured.seconds)} on {feeds_text(call)} ({origin})."]
            )
            print_lines(_profile(measured, None if everything else _MOST_COSTS))


def _profile(profile: Profile, most: int | None) -> Iterator[str]:
    def row(seconds: float, runs: str, what: str) -> Sequence[str]:
        return f"{seconds / profile.measured:.1%}", duration(seconds), runs, what

    def rows(costs: Sequence[Cost]) -> list[Sequence[str]]:
        return [row(x.seconds, f"{x.runs:,.0f}" if x.node.op != LOOP else "", _title(x.node)) for x in costs]

    yield f"Timed op by op it takes {duration(profile.measured)}, of which:"
    listed = rows(profile.costs[:most])
    if others := profile.costs[len(listed) :]:
        listed.append(row(sum(x.seconds for x in others), "", f"{len(others):,} more (--all lists them)"))
    rest = max(profile.measured - sum(x.seconds for x in profile.costs), 0)
    listed.append(row(rest, "", "between the ops: feeds, results and scheduling"))
    yield from columns([("share", "time", "runs", ""), *listed], right=3)
    if any(x.node.op == LOOP and taker_of(x.node) for x in profile.costs):
        yield "A native loop is timed as a whole; --compile python times each of its ops."
    if profile.steps:
        yield from ("", "The native engine's steps, each with the ops that are fused into it:")
        yield from _steps(profile, most)
    if profile.loops:
        yield from ("", "Loops, each with all that is in it:")
        loops = [row(x.seconds, "", f"loop {short_name(x.node.name)!r}") for x in profile.loops[:most]]
        yield from columns([(share, time, what) for share, time, _, what in loops], right=2)


def _steps(profile: Profile, most: int | None) -> Iterator[str]:
    def row(step: StepCost, seconds: float) -> Sequence[str]:
        lap = median(step.laps)
        arithmetic = f"{2 * step.multiplications / lap / 1e9:.1f}" if step.multiplications and lap else ""
        traffic = f"{step.memory_bytes / lap / 1e9:.1f}" if lap else ""
        what = f"{short_name(step.node_name)!r}: {step.title}"
        return f"{seconds / profile.measured:.1%}", duration(seconds), arithmetic, traffic, what

    listed = [row(*step) for step in profile.steps[:most]]
    if others := profile.steps[len(listed) :]:
        seconds = sum(seconds for _, seconds in others)
        rest = f"{len(others):,} more (--all lists them)"
        listed.append((f"{seconds / profile.measured:.1%}", duration(seconds), "", "", rest))
    yield from columns([("share", "time", "GFLOP/s", "GB/s", ""), *listed], right=4)


def _title(node: Node) -> str:
    name = repr(short_name(node.name))
    if node.op == REGION:
        return f"region up to {name}: {contents_of(node, 3)}"
    if node.op == LOOP:
        backend = taker_of(node)
        return f"loop {name}: its time in {backend}" if backend else f"loop {name}: its own upkeep"
    return f"{node.op} {name}"
