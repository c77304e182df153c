"""`tfless show`: what a model holds, and what running it would need."""

from __future__ import annotations

import json
import math
import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any

import typer

from tfless.batch.rows import listed
from tfless.cli.common import (
    CustomObjectsOption,
    DirOption,
    ModelArgument,
    TagsOption,
    WeightsOption,
    harmless,
    model_path,
    on_disk,
    read_custom_objects,
)
from tfless.cli.reports import columns, print_lines
from tfless.errors import UnimplementedError
from tfless.formats.finding import find_model
from tfless.ir.facts import shape_text
from tfless.kernels.extras import install_command
from tfless.runtime.explanation import counted

_MOST_LISTED = 12


def show(
    model: ModelArgument = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Show every graph of a SavedModel, and cut no list short.")
    ] = False,
    list_ops: Annotated[bool, typer.Option("--list-ops", "--list_ops", help="List every op.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with no list cut short.")] = False,
    signature: Annotated[
        str | None, typer.Option("--signature", "--signature_def", metavar="KEY", help="Show only this one.")
    ] = None,
    callable: Annotated[
        str | None, typer.Option("--callable", metavar="PATH", help="Show what running this function needs.")
    ] = None,
    tags: TagsOption = None,
    custom_objects: CustomObjectsOption = None,
    weights: WeightsOption = None,
    directory: DirOption = None,
) -> None:
    """Describe a model without running it.

    It lists the signatures, each with the ops and extras that are missing, the ops that touch files and a
    command that runs it, and then the callables, variables, tables, assets and ops.

    The exit status is 1 if an op is missing.
    """
    from tfless.inspection.summary import summarize

    path = model_path(model, directory)
    with on_disk(path) as place:
        file = find_model(place).for_keras(read_custom_objects(custom_objects), weights)
        summary = summarize(path, file, tags, signature, callable, everything, custom_objects)
    if as_json:
        print(json.dumps(summary, indent=2))
    else:
        print_lines(_heading(summary))
        for graph in summary["graphs"]:
            print_lines(_graph(graph, None if everything else _MOST_LISTED, everything or list_ops))
    if missing := _missing_ops(summary):
        raise UnimplementedError(f"the model needs ops that are missing: {listed(missing)}")


def _heading(summary: Mapping[str, Any]) -> Iterator[str]:
    checkpoint = f", with the checkpoint {summary['checkpoint']}" if summary["checkpoint"] else ""
    yield f"{summary['path']}: a {summary['format']}{checkpoint}"
    if len(summary["tag_sets"]) > 1:
        yield "Its graphs have the tags " + "; ".join(",".join(tags) or "''" for tags in summary["tag_sets"])


def _missing_ops(summary: Mapping[str, Any]) -> list[str]:
    """The ops that loading or a shown signature needs, and that tfless lacks or lacks an extra for."""
    missing: set[str] = set()
    for graph in summary["graphs"]:
        others = [graph["loading"], graph["likely_signature"], graph["chosen_callable"]]
        for needs in filter(None, [*others, *graph["signatures"].values()]):
            missing.update(needs["missing_ops"], *needs["missing_extras"].values())
    return sorted(missing)


def _graph(graph: Mapping[str, Any], most: int | None, all_ops: bool) -> Iterator[str]:
    if graph["tags"]:
        version = graph["tensorflow_version"]
        yield from ("", f"Tags: {','.join(graph['tags'])}" + (f" (TensorFlow {version})" if version else ""))
    for key, signature in graph["signatures"].items():
        yield from ("", f"Signature {key}", *_signature(signature))
    if graph["likely_signature"]:
        yield from ("", "No signature. The likely ends of the graph:")
        yield from _signature(graph["likely_signature"])
    elif chosen := graph["chosen_callable"]:
        yield from ("", f"Callable {chosen['path']}", *_signature(chosen))
    elif not graph["signatures"] and graph["callables"]:
        yield from ("", "No signature. Choose a callable with --callable.")
    elif not graph["signatures"]:
        yield from ("", "No signature, and no tensor that looks like an output.")
    yield from _callables(graph, most)
    if needs := list(_needs(graph["loading"])):
        yield from ("", "Loading", *needs)
    if variables := graph["variables"]:
        shapes = [x["shape"] for x in variables if x["shape"] is not None and None not in x["shape"]]
        count = sum(map(math.prod, shapes))
        yield from ("", f"Variables: {len(variables):,}, with {counted(count, 'element')}")
        yield from _listing([(_type(x), x["name"]) for x in variables], most)
    if graph["tables"]:
        yield from ("", f"Tables: {len(graph['tables']):,}")
        yield from _listing(list(map(_table, graph["tables"])), most)
    if assets := graph["assets"]:
        yield from ("", f"Assets: {len(assets):,}")
        yield from _listing([(x["name"], x["problem"] or counted(x["bytes"], "byte")) for x in assets], most)
    yield from ("", *_ops(graph, None if all_ops else most))


def _callables(graph: Mapping[str, Any], most: int | None) -> Iterator[str]:
    if callables := graph["callables"]:
        rows = [
            (path if len(traces) == 1 else f"{path}:{number}", trace)
            for path, traces in callables.items()
            for number, trace in enumerate(traces, 1)
        ]
        yield from ("", f"Callables: {len(callables):,}", *_listing(rows, most))
    if graph["callables_problem"]:
        yield from ("", f"Callables: {graph['callables_problem']}")


def _signature(signature: Mapping[str, Any]) -> Iterator[str]:
    rows: list[Sequence[str]] = []
    for side in ("inputs", "outputs"):
        for key, spec in signature[side].items():
            rows.append((side.removesuffix("s"), key, _type(spec), ", ".join(spec["tensors"])))
            features = spec.get("features", {}).items()
            rows += [
                ("  feature", name, _type(x), "optional" if x["optional"] else "") for name, x in features
            ]
    yield from ("  " + line for line in columns(rows))
    yield from _needs(signature)
    if signature["problem"]:
        yield f"  cannot run: {signature['problem']}"
    elif not signature["missing_ops"] and not signature["missing_extras"]:
        yield "  tfless has all its ops. To run it:"
        yield f"    {signature['command']}"


def _needs(needs: Mapping[str, Any]) -> Iterator[str]:
    if needs["missing_ops"]:
        yield f"  missing ops: {', '.join(needs['missing_ops'])}"
    for extra, ops in needs["missing_extras"].items():
        yield f"  missing extra, for {', '.join(ops)}: {install_command([extra])}"
    for access in ("read", "write"):
        if counts := Counter(x["op"] for x in needs["file_ops"] if x["access"] == access):
            yield f"  may {access} files: " + ", ".join(f"{count} {op}" for op, count in counts.items())


def _type(spec: Mapping[str, Any]) -> str:
    shape = None if spec["shape"] is None else tuple(spec["shape"])
    kind = "" if spec.get("kind", "dense") == "dense" else f"{spec['kind']} "
    return kind + (spec["dtype"] or "unknown") + shape_text(shape)


def _table(table: Mapping[str, Any]) -> Sequence[str]:
    size = "size unknown" if table["size"] is None else counted(table["size"], "key")
    if table["mutable"]:
        size += ", mutable"
    return f"{table['keys']} -> {table['values']}", size, table["name"]


def _listing(rows: Sequence[Sequence[str]], most: int | None) -> Iterator[str]:
    yield from ("  " + line for line in columns(rows[:most]))
    if most is not None and len(rows) > most:
        yield f"  and {len(rows) - most:,} more (--all lists them)"


def _ops(graph: Mapping[str, Any], most: int | None) -> Iterator[str]:
    ops = graph["ops"]
    heading = f"Ops: {counted(graph['nodes'], 'node')} of {counted(len(ops), 'kind')}"
    if graph["functions"]:
        heading += f", in the main graph and {counted(graph['functions'], 'function')}"
    yield heading
    parts = [f"{count}\0{harmless(op)}" for op, count in ops.items()][:most]
    if len(parts) < len(ops):
        parts.append(f"and {len(ops) - len(parts)} more (--list-ops)".replace(" ", "\0"))
    for line in textwrap.wrap(", ".join(parts), 98, break_long_words=False, break_on_hyphens=False):
        yield "  " + line.replace("\0", " ")  # NUL stood for the spaces at which no line may break
