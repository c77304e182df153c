"""The files of a Yggdrasil decision forest, which TF-DF and YDF put among a SavedModel's assets.

The numbers are those of the fields in Yggdrasil's messages. Malformed bytes raise `ValueError`.
"""

from __future__ import annotations

import enum
import io
import struct
from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from tfless import limits
from tfless.errors import UnimplementedError
from tfless.formats.columns import UINT8, Messages, Repeated
from tfless.formats.tfrecord import decompressed
from tfless.ir.dtypes import FLOAT32, FLOAT64, Array
from tfless.native.io.wire import split_records

E = TypeVar("E", bound=enum.IntEnum)

_NODE_FORMATS = (b"BLOB_SEQUENCE", b"BLOB_SEQUENCE_GZIP")
_SHARD_HEADER = struct.Struct("<2sHB3x")
"""The magic bytes, the version, and whether the rest is compressed."""
_CHUNK_BYTES = 1 << 20


class Task(enum.IntEnum):
    CLASSIFICATION = 1
    REGRESSION = 2
    RANKING = 3
    CATEGORICAL_UPLIFT = 4
    NUMERICAL_UPLIFT = 5


class ColumnType(enum.IntEnum):
    NUMERICAL = 1
    CATEGORICAL = 4
    CATEGORICAL_SET = 5
    BOOLEAN = 7
    DISCRETIZED_NUMERICAL = 9


class Loss(enum.IntEnum):
    BINOMIAL_LOG_LIKELIHOOD = 1
    SQUARED_ERROR = 2
    MULTINOMIAL_LOG_LIKELIHOOD = 3
    LAMBDA_MART_NDCG5 = 4
    XE_NDCG_MART = 5
    BINARY_FOCAL_LOSS = 6
    POISSON = 7
    MEAN_AVERAGE_ERROR = 8
    LAMBDA_MART_NDCG = 9


class ConditionType(enum.IntEnum):
    """Each is a field of the message Condition."""

    IS_MISSING = 1
    HIGHER = 2
    IS_TRUE = 3
    CONTAINS_LIST = 4
    CONTAINS_BITMAP = 5
    DISCRETIZED_HIGHER = 6
    OBLIQUE = 7


class Columns(NamedTuple):
    """The columns of the training data. Each array has an entry for each."""

    types: Array
    means: Array
    category_counts: Array
    """They count category 0, which stands for all that are unknown."""
    boundaries: Repeated


class Conditions(NamedTuple):
    """The conditions of the nodes that split. A row that meets one goes to the second child."""

    types: Array
    columns: Array
    if_missing: Array
    thresholds: Array
    """Of HIGHER and OBLIQUE."""
    buckets: Array
    """The thresholds of DISCRETIZED_HIGHER."""
    lists: Repeated
    bitmaps: Repeated
    oblique_columns: Repeated
    oblique_weights: Repeated
    oblique_replacements: Repeated


class Leaves:
    """What the leaves predict. Which of these they hold depends on the kind of forest."""

    def __init__(self, nodes: Messages) -> None:
        self._nodes = nodes

    def __len__(self) -> int:
        return len(self._nodes)

    def top_classes(self) -> Array:
        return self._output(1).scalar(1)

    def class_weights(self) -> tuple[Repeated, Array]:
        """The weight of each class, and their total."""
        distributions = self._output(1).message(2)
        return distributions.repeated(1, FLOAT64), distributions.scalar(2, FLOAT64)

    def values(self) -> Array:
        return self._output(2).scalar(1, FLOAT32)

    def treatment_effects(self) -> Repeated:
        return self._output(5).repeated(4, FLOAT32)

    def _output(self, number: int) -> Messages:
        if not self._nodes.has(number).all():
            raise ValueError("a leaf lacks its prediction")
        return self._nodes.message(number)


class Bagging(NamedTuple):
    winner_takes_all: bool


class Boosting(NamedTuple):
    loss: Loss
    initial: Array
    trees_per_iteration: int
    gives_logits: bool


class StoredForest(NamedTuple):
    task: Task
    ensemble: Bagging | Boosting
    columns: Columns
    features: Array
    """The columns that are inputs."""
    class_count: int
    """Of a categorical label, without the unknown class."""
    class_names: dict[int, bytes]
    """By category. It is empty if the label was an integer already."""
    gives_probabilities: bool
    tree_count: int
    is_split: Array
    """For each node of each tree, in pre-order."""
    conditions: Conditions
    leaves: Leaves


def read_forest(read: Callable[[str], bytes]) -> StoredForest:
    """`read` gives the contents of a file, from its name without the forest's prefix."""
    model = Messages(read("header.pb"))
    (kind,) = model.strings(1)
    if kind == b"RANDOM_FOREST":
        header = Messages(read("random_forest_header.pb"))
        ensemble: Bagging | Boosting = Bagging(winner_takes_all=bool(_number(header, 3, default=True)))
    elif kind == b"GRADIENT_BOOSTED_TREES":
        header = Messages(read("gradient_boosted_trees_header.pb"))
        ensemble = _boosting(header)
    elif kind:
        raise UnimplementedError(f"a forest of the kind {kind.decode(errors='replace')!r} is not supported")
    else:
        raise ValueError("the header names no kind of forest")

    columns = Messages(read("data_spec.pb")).messages(1)
    features, label = model.repeated(5).values, _number(model, 3)
    if not all(0 <= column < len(columns) for column in (label, *features)):
        raise ValueError("the header names a column that does not exist")
    classes = columns[[label]].message(6)
    vocabulary = classes.messages(7)

    nodes = _read_nodes(read, header)
    is_split = nodes.has(3)
    return StoredForest(
        task=_member(Task, _number(model, 2)),
        ensemble=ensemble,
        columns=_columns(columns),
        features=features,
        class_count=_number(classes, 2) - 1,
        class_names=dict(zip(vocabulary.message(2).scalar(1).tolist(), vocabulary.strings(1))),
        gives_probabilities=bool(_number(model, 8, default=True)),
        tree_count=_number(header, 2),
        is_split=is_split,
        conditions=_conditions(nodes[is_split].message(3)),
        leaves=Leaves(nodes[~is_split]),
    )


def _number(message: Messages, field: int, default: int = 0) -> int:
    return message.scalar(field, default=default).item()


def _member(kind: type[E], number: int) -> E:
    if number == 0:
        raise ValueError(f"the header names no {kind.__name__.lower()}")
    if number not in list(kind):
        raise UnimplementedError(f"a forest's {kind.__name__.lower()} number {number} is not supported")
    return kind(number)


def _boosting(header: Messages) -> Boosting:
    return Boosting(
        loss=_member(Loss, _number(header, 3)),
        initial=header.repeated(4, FLOAT32).values,
        trees_per_iteration=_number(header, 5, default=1),
        gives_logits=bool(_number(header, 9)),
    )


def _columns(columns: Messages) -> Columns:
    return Columns(
        types=columns.scalar(1),
        means=columns.message(5).scalar(1, FLOAT64),
        category_counts=columns.message(6).scalar(2),
        boundaries=columns.message(8).repeated(1, FLOAT32),
    )


def _conditions(splits: Messages) -> Conditions:
    conditions = splits.message(3)
    types = np.zeros(len(splits), np.int8)
    for condition_type in ConditionType:
        types[conditions.has(condition_type)] = condition_type
    if not types.all():
        raise ValueError("a node has no condition of a known type")
    higher, oblique = conditions.message(ConditionType.HIGHER), conditions.message(ConditionType.OBLIQUE)
    is_oblique = types == ConditionType.OBLIQUE
    return Conditions(
        types=types,
        columns=splits.scalar(2),
        if_missing=(splits.scalar(1) != 0) | (types == ConditionType.IS_MISSING),
        thresholds=np.where(is_oblique, oblique.scalar(3, FLOAT32), higher.scalar(1, FLOAT32)),
        buckets=conditions.message(ConditionType.DISCRETIZED_HIGHER).scalar(1),
        lists=conditions.message(ConditionType.CONTAINS_LIST).repeated(1),
        bitmaps=conditions.message(ConditionType.CONTAINS_BITMAP).repeated(1, UINT8),
        oblique_columns=oblique.repeated(1),
        oblique_weights=oblique.repeated(2, FLOAT32),
        oblique_replacements=oblique.repeated(4, FLOAT32),
    )


def _read_nodes(read: Callable[[str], bytes], header: Messages) -> Messages:
    (node_format,) = header.strings(7)
    if not node_format:
        raise ValueError("the header names no format for the nodes")
    if node_format not in _NODE_FORMATS:
        raise UnimplementedError(
            f"nodes in the format {node_format.decode(errors='replace')!r} are not supported"
        )
    shards = _number(header, 1)
    records = b"".join(_records(read(f"nodes-{shard:05}-of-{shards:05}")) for shard in range(shards))
    return Messages(records, split_records(records))


def _records(shard: bytes) -> bytes | bytearray:
    if len(shard) < _SHARD_HEADER.size:
        raise ValueError("a file of nodes is cut short")
    magic, version, is_compressed = _SHARD_HEADER.unpack_from(shard)
    if magic != b"BS" or version > 1:
        raise ValueError("a file of nodes has an unknown format")
    body = shard[_SHARD_HEADER.size :]
    if version == 0 or not is_compressed:
        return body
    stream, records = decompressed(io.BytesIO(body), "GZIP"), bytearray()
    while chunk := stream.read(_CHUNK_BYTES):
        records += chunk
        limits.check(len(records), limits.MAX_DECOMPRESSED_BYTES, "bytes in a forest's compressed nodes")
    return records
