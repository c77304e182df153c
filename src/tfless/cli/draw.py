"""`tfless draw`: a picture of what a signature runs."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated

import typer

from tfless.cli.common import (
    AllowReadOption,
    CallableOption,
    CompileOption,
    CustomObjectsOption,
    DirOption,
    ModelArgument,
    SignatureOption,
    TagsOption,
    WeightsOption,
    model_path,
    note,
    on_disk,
    read_custom_objects,
)
from tfless.cli.overwriting import model_files, refuse_overwriting
from tfless.cli.process import unwinding_on_signals
from tfless.cli.run import InputOption, OutputOption
from tfless.errors import InvalidArgumentError, OpError
from tfless.formats.finding import find_model
from tfless.loading import read
from tfless.runtime.graph import Graph
from tfless.runtime.loading import start
from tfless.runtime.model import Model
from tfless.runtime.session import Session
from tfless.runtime.signature import Signature

_DOT_SUFFIXES, _PICTURE_SUFFIXES = (".dot", ".gv"), (".svg", ".png", ".pdf")


def draw(
    model: ModelArgument = None,
    out: Annotated[
        Path | None,
        typer.Option(
            "--out", metavar="FILE", help="A .svg, .png, .pdf or .dot file; by default DOT is printed."
        ),
    ] = None,
    boxes: Annotated[
        int,
        typer.Option("--boxes", min=1, metavar="N", help="Open name scopes while there are at most N boxes."),
    ] = 50,
    signature: SignatureOption = None,
    callable: CallableOption = None,
    tags: TagsOption = None,
    input: InputOption = None,
    output: OutputOption = None,
    compile: CompileOption = None,
    allow_read: AllowReadOption = None,
    custom_objects: CustomObjectsOption = None,
    weights: WeightsOption = None,
    directory: DirOption = None,
) -> None:
    """Draw a model's graph, coloured by back end.

    Calls are seen through, loops and branches are boxes, and constants and weights are left out. A name scope
    that does not fit is folded into one box. SVG, PNG and PDF need Graphviz.
    """
    from tfless.batch.writers.targets import open_target
    from tfless.inspection import drawing
    from tfless.inspection.calls import signature_to_inspect
    from tfless.inspection.reach import Reach, feed_names, fetch_names

    suffix = out.suffix.lower() if out else ".dot"
    if suffix not in (*_DOT_SUFFIXES, *_PICTURE_SUFFIXES):
        raise InvalidArgumentError(f"--out takes a .svg, .png, .pdf or .dot file, not {str(out)!r}")
    path = model_path(model, directory)
    with on_disk(path) as place:
        file = find_model(place).for_keras(read_custom_objects(custom_objects), weights)
        stored = read(file, tags)
        refuse_overwriting([out] if out else [], model_files(path, stored))
        with Session(
            Graph.from_ir(stored.graph),
            compile=compile.value if compile else None,
            allow_read=allow_read or (),
        ) as session:
            session.graph.stored = stored
            signatures = {key: Signature.from_definition(session, x) for key, x in stored.signatures.items()}
            chosen = signature_to_inspect(
                Model(session, signatures), signature, input or (), output or (), callable
            ).definition
            try:
                plan = start(session, stored).session.prepare(feed_names(chosen), fetch_names(chosen))
            except OpError as error:
                note(f"tfless: warning: the graph is drawn without back ends, since it cannot run: {error}")
                plan = None
            dot = drawing.draw(Reach.of_signature(stored.graph, chosen), chosen, plan, boxes)
    if out is None:
        sys.stdout.write(dot)
        return
    content = dot.encode() if suffix in _DOT_SUFFIXES else drawing.render(dot, suffix[1:])
    with unwinding_on_signals(), open_target(out) as target:
        target.write(content)
