"""Rewrite rules of text: cleaning, splitting, and the ragged tensors that a split gives."""

from __future__ import annotations

from collections.abc import Callable

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import INT32, INT64, STRING, Array, DType
from tfless.ir.facts import Fact, Shape
from tfless.ir.graph import Node, Value
from tfless.ir.op_defs import attr_bytes, define_op
from tfless.kernels.registry import kernel_factory
from tfless.passes.inference import shape_rule
from tfless.passes.rewriting import Emit, late_rule, rule
from tfless.passes.rules.matching import entry, first_column_of, literal, made_by, uncast

_SPLITS = ("StringSplit", "StringSplitV2")

define_op("_TranslateBytes", ["strings: string"], ["translated: string"], {"table": "any", "dropped": "any"})
define_op("_CompareToText", ["strings: string"], ["answers: bool"], {"text": "any", "equal": "bool"})
define_op("_RowSplits", ["indices: int64", "dense_shape: int64"], ["splits: T"], {"T": "type"})
define_op(
    "_PadRows",
    ["values: T", "splits: I", "padding: T"],
    ["matrix: T"],
    {"T": "type", "I": "type", "width": "int"},
)


@kernel_factory("_TranslateBytes")
def translate_bytes(*, table: bytes, dropped: bytes) -> Callable[[Array], Array]:
    from tfless.native.text.strings import translate

    return lambda strings: translate(strings, table, dropped)


@late_rule("StaticRegexReplace")
def fuse_case_change_and_replacement(emit: Emit, node: Node) -> list[Value] | None:
    """Two passes through byte tables are one."""
    from tfless.kernels.strings.elementwise import CASE_TABLES
    from tfless.kernels.strings.regex import as_byte_class

    (cased,) = node.inputs
    if not made_by(cased, *CASE_TABLES) or cased.node.attrs["encoding"] or not node.attrs["replace_global"]:
        return None
    try:
        members = as_byte_class(attr_bytes(node.attrs["pattern"]))
    except InvalidArgumentError:
        return None  # The kernel will report it, if the node ever runs.
    if members is None or members.needs_ascii:
        return None
    if (second := members.as_translation(attr_bytes(node.attrs["rewrite"]))) is None:
        return None
    first = CASE_TABLES[cased.node.op]
    dropped = bytes(byte for byte in range(256) if first[byte] in second[1])
    return emit("_TranslateBytes", cased.node.inputs[0], table=first.translate(second[0]), dropped=dropped)


@kernel_factory("_CompareToText")
def compare_to_text(*, text: bytes, equal: bool) -> Callable[[Array], Array]:
    from tfless.native.text.strings import compare

    return lambda strings: compare(strings, text, equal)


@late_rule("Equal", "NotEqual")
def compare_strings_natively(emit: Emit, node: Node) -> list[Value] | None:
    strings, other = node.inputs
    if strings.dtype != STRING or not isinstance(text := literal(other), bytes) or not strings.fact.rank:
        return None
    return emit("_CompareToText", strings, text=text, equal=node.op == "Equal")


def _are_words(tokens: Value) -> bool:
    """Whether these come from a split that never gives an empty token."""
    split = tokens.node
    if made_by(tokens, "StringSplit", port=1):
        return split.attrs["skip_empty"]
    return (
        made_by(tokens, "StringSplitV2", port=1)
        and literal(split.inputs[1]) == b""
        and split.attrs["maxsplit"] < 0
    )


@rule("SelectV2")
def drop_masking_of_words(emit: Emit, node: Node) -> Value | None:
    """Keras gives the empty token an id of its own, but no word is empty."""
    is_mask, mask_id, ids = node.inputs
    if not made_by(is_mask, "Equal") or not made_by(ids, "LookupTableFindV2") or mask_id.fact.shape != ():
        return None
    (tokens, mask), (_, keys, default) = is_mask.node.inputs, ids.node.inputs
    return (
        ids
        if literal(mask) == b"" and keys == tokens and default.fact.shape == () and _are_words(tokens)
        else None
    )


@kernel_factory("_RowSplits")
def row_splits(*, T: DType) -> Callable[[Array, Array], Array]:
    from tfless.native.text.crosses import row_splits_of

    return lambda indices, shape: row_splits_of(indices, shape.item(0)).astype(T, copy=False)


@shape_rule("_RowSplits")
def row_splits_shape(indices: Fact, dense_shape: Fact) -> Shape:
    rows = (dense_shape.integers() or (None,))[0]
    return (None if rows is None else rows + 1,)


def _split_with_rows(row_ids: Value) -> Node | None:
    """The split, if the value is the row of each of its tokens."""
    indices = first_column_of(uncast(row_ids))
    return indices.node if indices is not None and made_by(indices, *_SPLITS) else None


def _counts_rows(count: Value, split: Node) -> bool:
    if (source := entry(uncast(count))) is not None:
        return source == (Value(split, 2), 0)
    return type(known := literal(count)) is int and (known,) == split.inputs[0].fact.shape


@rule("ConcatV2")
def find_row_splits_of_tokens(emit: Emit, node: Node) -> list[Value] | None:
    """A split's rows are in order and in range, so they need no counting and summing."""
    if len(node.inputs) != 3:
        return None
    zero, ends, axis = node.inputs
    if (
        not made_by(ends, "Cumsum")
        or ends.dtype not in (INT32, INT64)
        or (literal(zero), literal(axis)) != ([0], 0)
    ):
        return None
    counts, along = ends.node.inputs
    if literal(along) != 0 or ends.node.attrs["exclusive"] or ends.node.attrs["reverse"]:
        return None
    if not made_by(counts, "Bincount", "DenseBincount") or counts.node.attrs.get("binary_output"):
        return None
    row_ids, size, weights = counts.node.inputs
    split = _split_with_rows(row_ids)
    if split is None or literal(weights) != [] or not _counts_rows(size, split):
        return None
    return emit("_RowSplits", Value(split, 0), Value(split, 2), T=ends.dtype)


@kernel_factory("_PadRows")
def pad_rows(*, width: int) -> Callable[[Array, Array, Array], Array]:
    from tfless.native.text.strings import pad_rows

    return lambda values, splits, padding: pad_rows(values, splits, padding, width)


@shape_rule("_PadRows")
def pad_rows_shape(values: Fact, splits: Fact, padding: Fact, *, width: int) -> Shape:
    bounds = (splits.shape or (None,))[0]
    return (None if bounds is None else bounds - 1, None if width < 0 else width)


@rule("RaggedTensorToTensor")
def pad_tokens(emit: Emit, node: Node) -> list[Value] | None:
    """One number for each token of a split, as a matrix."""
    shape, values, padding, *partitions = node.inputs
    if values.fact.rank != 1 or values.dtype.kind not in "biuf" or padding.fact.shape != ():
        return None
    match literal(shape):
        case -1:
            width = -1
        case [-1, int(width)] if width == -1 or width > 0:
            pass
        case _:
            return None
    match node.attrs["row_partition_types"], partitions:
        case ["ROW_SPLITS"], [splits] if made_by(splits, "_RowSplits"):
            pass
        case ["FIRST_DIM_SIZE", "VALUE_ROWIDS"], [count, row_ids]:
            if (split := _split_with_rows(row_ids)) is None or not _counts_rows(count, split):
                return None
            (splits,) = emit("_RowSplits", Value(split, 0), Value(split, 2), T=INT64)
        case _:
            return None
    return emit("_PadRows", values, splits, padding, width=width)


@rule("SparseToDense")
def pad_crosses(emit: Emit, node: Node) -> list[Value] | None:
    """A cross fills each row from the left, and makes the matrix as wide as its longest row."""
    indices, shape, values, padding = node.inputs
    if not made_by(indices, "SparseCross", "SparseCrossHashed") or padding.fact.shape != ():
        return None
    if [indices, values, shape] != indices.node.outputs or values.dtype != INT64:
        return None
    return emit("_PadRows", values, *emit("_RowSplits", indices, shape, T=INT64), padding, width=-1)
