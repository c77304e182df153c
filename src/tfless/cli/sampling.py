"""The inputs on which `explain` and `verify` call a model."""

from __future__ import annotations

from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tfless.cli.run import column_choices, pixel_range
from tfless.errors import InvalidArgumentError
from tfless.ir.facts import Fact
from tfless.runtime.signature import Signature

if TYPE_CHECKING:
    from tfless.inspection.calls import Call

_MOST_FEEDS_SHOWN = 4

BatchSizeOption = Annotated[
    int | None, typer.Option("--batch-size", min=1, metavar="N", help="Rows of --data in each call.")
]
TimeoutOption = Annotated[
    float, typer.Option("--timeout", min=0.001, metavar="SECONDS", help="The longest that one call may take.")
]


def sample_calls(
    signature: Signature,
    data: list[Path] | None,
    columns: list[str] | None,
    batch_size: int | None,
    pixels: str | None,
    count: int,
    timeout: float,
) -> list[Call]:
    """The first `count` calls that `tfless run` would make on the data, or as many with made-up inputs."""
    from tfless.batch.feeding import Feeding
    from tfless.batch.jobs import read_feeds
    from tfless.batch.pictures import Pictures
    from tfless.batch.readers.listing import find_data
    from tfless.inspection.calls import Call
    from tfless.inspection.samples import generated_calls

    if data is None:
        if columns or batch_size or pixels:
            raise InvalidArgumentError("--column, --batch-size and --pixels are for the rows of --data")
        return generated_calls(signature, count, timeout)
    feeding = Feeding(column_choices(columns), batch_size=batch_size, pictures=Pictures(pixel_range(pixels)))
    found = find_data(data)
    batches = islice(read_feeds(found, signature, feeding), count)
    if not (calls := [Call.of(signature, inputs, timeout) for inputs in batches]):
        raise InvalidArgumentError(f"{found.label} has no rows")
    return calls


def feeds_text(call: Call) -> str:
    facts = [str(Fact(tensor.dtype, tensor.shape)) for tensor in call.feeds.values()]
    text = ", ".join(facts[:_MOST_FEEDS_SHOWN]) or "no inputs"
    if len(facts) > _MOST_FEEDS_SHOWN:
        text += f" and {len(facts) - _MOST_FEEDS_SHOWN} more"
    return text
