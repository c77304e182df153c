"""Score a PySpark DataFrame. The workers need tfless, but neither TensorFlow nor the model's files."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from tfless.batch.arrow import arrow_type, pa, rank_of, rows_of, to_arrow
from tfless.batch.choosing import choose_signature, with_callable, with_outputs
from tfless.batch.cluster import WHY_NO_STATE, ShippedSignature
from tfless.batch.feeding import Feeder, Feeding
from tfless.batch.filling import Fills
from tfless.batch.interface import describe
from tfless.batch.matching import expected_names
from tfless.batch.nesting import Nesting
from tfless.batch.paths import Paths
from tfless.batch.pictures import Pictures
from tfless.batch.ranking import Ranking
from tfless.batch.rows import BadRow, Rows
from tfless.batch.scoring import Scorer
from tfless.batch.sounds import Sounds
from tfless.batch.texts import as_json
from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import DType
from tfless.loading import load
from tfless.runtime.model import Model
from tfless.runtime.signature import Signature

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

    from tfless import keras

__all__ = ["predict"]

_PROBED_ROWS = 8


def predict(
    dataframe: DataFrame,
    model: Model | keras.Model | Signature | str | os.PathLike[str],
    *,
    signature: str | None = None,
    columns: Mapping[str, str | Sequence[str]] | None = None,
    constants: Mapping[str, Any] | None = None,
    keep: Sequence[str] | None = None,
    outputs: Sequence[str] = (),
    top: int | None = None,
    labels: Sequence[str] | Mapping[str, str] | None = None,
    batch_size: int | None = None,
    row_by_row: bool = False,
    pixels: tuple[float, float] | None = None,
    resize: bool = False,
    sample_rate: int | None = None,
    mono: bool = False,
    files_in: str | os.PathLike[str] | None = None,
    fill: float | str | Mapping[str, Any] | None = None,
    error_column: str | None = None,
) -> DataFrame:
    """The DataFrame with a column for each of the model's outputs.

    Columns are matched to inputs and tf.Example features by name. `columns` gives others: one name, or
    several to pack. `constants` are inputs that are the same for every call. `keep` lists the columns
    to carry through, by default all. A bad row fails the job, unless there is an `error_column`, which
    then has the reason beside null outputs. `fill` stands in for nulls: one value, or a value for each
    column or input. The other options are those of `tfless run`.
    """
    from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema
    from pyspark.sql.types import StructType

    if any(value is not None and value < 1 for value in (top, batch_size)):
        raise InvalidArgumentError("top and batch_size must be at least 1")
    with ExitStack() as stack:
        if isinstance(model, str | bytes | os.PathLike):
            model = stack.enter_context(load(model))
        elif not isinstance(model, Model | Signature):
            model = model.signature
        if isinstance(model, Signature):
            chosen = model
        else:
            chosen = choose_signature(with_callable(model, None).signatures, signature)
        chosen = with_outputs(chosen, outputs)
        interface = describe(chosen.session.graph.ir, chosen.definition, constants or (), row_by_row)
        interface.refuse_state_change(WHY_NO_STATE)

        feeding = Feeding(
            columns=columns or {},
            keep=keep or (),
            constants=constants or {},
            batch_size=batch_size,
            pictures=Pictures(pixels, resize),
            sounds=Sounds(sample_rate, resize, mono),
            paths=Paths(None if files_in is None else Path(files_in)),
            fills=Fills.of(fill),
        )
        nesting = Nesting(expected_names(interface, feeding.columns, feeding.keep))
        empty = pa.RecordBatch.from_pylist([], to_arrow_schema(dataframe.schema))
        sample = nesting.opened(rows_of(empty, 0))
        feeder = Feeder(interface, sample, feeding)
        if sample_rate is None and _may_read_sounds(feeder, sample):
            for batch in _first_rows(dataframe)[:1]:
                feeder = Feeder(interface, nesting.opened(rows_of(batch, 0)), feeding)
        for _, field, names in feeder.bindings:
            if not feeder.sounds.sample_rate and any(_is_binary(sample.columns[x].type) for x in names):
                feeding.pictures.check_range(field)  # here, and not in each task
        kept = empty.schema.names if keep is None else feeder.kept
        if error_column in kept:
            raise InvalidArgumentError(f"there is a column {error_column!r} already")
        error_columns = [error_column] if error_column else []
        scorer = Scorer(feeder, Ranking(top, labels), [*kept, *error_columns])
        ranks = _ranks(dataframe, chosen, scorer, nesting)
        fields = [pa.field(x.name, arrow_type(_signed(x.dtype), ranks[x.name])) for x in scorer.outputs]
        shipped = ShippedSignature(dataframe.sparkSession, chosen)

    added = [*fields, *(pa.field(name, pa.string()) for name in error_columns)]
    members = [pa.field(name, sample.columns[name].type) for name in sample.member_roots]
    all_fields = [*dataframe.schema.fields, *from_arrow_schema(pa.schema(members)).fields]
    by_name = {field.name: field for field in all_fields}
    result = [*(by_name[name] for name in kept), *from_arrow_schema(pa.schema(added)).fields]
    used = [*kept, *(name for binding in feeder.bindings for name in binding.columns)]
    needed = list(dict.fromkeys(sample.member_roots.get(name, name) for name in used))
    feeder.restrict_to(nesting.opened(rows_of(empty.select(needed), 0)).columns)
    # mapInArrow reads a dot in a column's name as a path, so the columns go to it under plain names.
    plain_names = {name: f"c{place}" for place, name in enumerate(empty.schema.names)}
    source = dataframe.toDF(*plain_names.values()).select(*(plain_names[name] for name in needed))
    task = partial(_score_batches, shipped, scorer, nesting, needed, kept, fields, error_column)
    return source.mapInArrow(task, StructType(result))


def _may_read_sounds(feeder: Feeder, sample: Rows) -> bool:
    """Whether bytes or paths fill a numeric input, so that the first rows must show the sample rate."""
    kinds = [
        sample.columns[names[0]].type for _, x, names in feeder.bindings if not x.is_text and x.shape != ()
    ]
    return any(_is_binary(kind) or kind in (pa.string(), pa.large_string()) for kind in kinds)


def _first_rows(dataframe: DataFrame) -> list[Any]:
    """Arrow batches, none of them empty."""
    return [batch for batch in dataframe.limit(_PROBED_ROWS).toArrow().to_batches() if batch.num_rows]


def _is_binary(kind: Any) -> bool:
    return pa.types.is_binary(kind) or pa.types.is_large_binary(kind)


def _signed(dtype: DType) -> DType:
    """Spark has no unsigned integers."""
    return np.dtype(f"i{min(2 * dtype.itemsize, 8)}") if dtype.kind == "u" else dtype


def _ranks(dataframe: DataFrame, signature: Signature, scorer: Scorer, nesting: Nesting) -> dict[str, int]:
    """Spark needs the types first, so where the model does not declare a rank, a few rows are scored here."""
    ranks = {output.name: len(output.shape) for output in scorer.outputs if output.shape is not None}
    if len(ranks) == len(scorer.outputs):
        return ranks
    problem = "the DataFrame is empty"
    for batch in _first_rows(dataframe):
        for result in scorer.score(signature, nesting.opened(rows_of(batch, 0))):
            if not isinstance(result, BadRow):
                return {name: rank_of(column) for name, column in result.outputs.items()} | ranks
            problem = str(result)
    raise InvalidArgumentError(f"the outputs' ranks are not declared, and no row shows them: {problem}")


def _score_batches(
    shipped: ShippedSignature,
    scorer: Scorer,
    nesting: Nesting,
    names: Sequence[str],
    kept: Sequence[str],
    fields: Sequence[Any],
    error_column: str | None,
    batches: Iterable[Any],
) -> Iterator[Any]:
    signature = shipped.signature()
    for batch in (unnamed.rename_columns(names) for unnamed in batches):
        parts: list[list[Any]] = [[pa.array([], field.type)] for field in fields]
        problems: list[str | None] = [None] * batch.num_rows
        rows = nesting.opened(rows_of(batch, 0))
        for result in scorer.score(signature, rows):
            if isinstance(result, BadRow):
                problem = f"column {result.column!r}: {result.problem}" if result.column else result.problem
                if not error_column:
                    raise InvalidArgumentError(f"{problem}; the row is {as_json(result.values)[:500]}")
                problems[result.position - 1] = problem
            else:
                for part, field in zip(parts, fields):
                    part.append(to_arrow(result.outputs[field.name], field.type))
        arrays = {field.name: pa.concat_arrays(part) for field, part in zip(fields, parts)}
        if error_column:
            is_bad = np.array([problem is not None for problem in problems], bool)
            places = pa.array(np.cumsum(~is_bad) - 1, mask=is_bad)
            arrays = {name: array.take(places) for name, array in arrays.items()}
            arrays[error_column] = pa.array(problems, pa.string())
        yield pa.RecordBatch.from_pydict({**{name: rows.columns[name] for name in kept}, **arrays})
