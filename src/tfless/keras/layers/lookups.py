"""Layers with a vocabulary."""

from __future__ import annotations

import re
import string
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tfless import limits
from tfless.builder.arguments import build
from tfless.builder.operands import Operand
from tfless.builder.scope import Scope
from tfless.builder.tables import StaticTable
from tfless.errors import DataLossError, PermissionDeniedError, UnimplementedError
from tfless.ir.dtypes import FLOAT32, INT32, INT64, STRING, Array, DType, is_float, string_array
from tfless.ir.signatures import Ragged
from tfless.keras.activations import activation_name
from tfless.keras.config import Config
from tfless.keras.layers.categories import checked, encode, hash_to_bins, output_mode
from tfless.keras.ragged import map_values, to_padded
from tfless.keras.table import layer
from tfless.keras.tensors import cast, rank_of, shape_of, size_of, sizes_of
from tfless.keras.weights import Weights

_KEYS = "max_tokens output_mode sparse pad_to_max_tokens vocabulary vocabulary_size idf_weights encoding"
_PUNCTUATION = f"[{re.escape(string.punctuation)}]"
_LEFT_OUT = np.iinfo(INT64).max
"""The number of the mask token where tokens are counted: it is past every depth."""


class Vocabulary(NamedTuple):
    """The numbers go to the mask token, then to the bins for unknown tokens, then to the known ones."""

    dtype: DType
    mask_token: Any
    unknown_token: Any
    first_unknown: int
    first_known: int

    @classmethod
    def of(cls, config: Config) -> Vocabulary:
        dtype = INT64 if config.class_name == "IntegerLookup" else STRING
        mask_token = config.get("mask_token", config.get("mask_value"))
        unknown_token = config.get("oov_token", config.get("oov_value"))
        first_unknown = int(mask_token is not None and output_mode(config) == "int")
        unknown_bins = config.get("num_oov_indices", 1)
        return cls(dtype, mask_token, unknown_token, first_unknown, first_unknown + unknown_bins)

    def as_array(self, tokens: Sequence[Any]) -> Array:
        if self.dtype == INT64:
            return np.array([int(token) for token in tokens], INT64)
        return string_array([x if isinstance(x, bytes) else str(x).encode() for x in tokens], (len(tokens),))

    def is_start_of(self, tokens: Array) -> bool:
        """Whether the tokens begin with the mask token and those for the unknown."""
        head = tokens[: self.first_known]
        special = [
            self.mask_token if n < self.first_unknown else self.unknown_token for n in range(len(head))
        ]
        is_whole = len(head) == self.first_known and None not in special
        return is_whole and np.array_equal(self.as_array(special), head)


def _stored_tokens(config: Config, holders: Sequence[Weights]) -> Sequence[Any]:
    """A vocabulary that was given is in the config, and one that was learned is an asset."""
    listed = config.get("vocabulary")
    if listed is not None and not isinstance(listed, str) and len(listed):
        return listed
    for holder in holders:
        if (asset := holder.asset("vocabulary.txt")) is not None:
            lines = _lines(asset)
            if (size := config.get("vocabulary_size")) not in (None, len(lines)):
                raise DataLossError(
                    f"its vocabulary has {size} tokens but is stored in {len(lines)} lines: "
                    "Keras cannot store a token with a line break"
                )
            return lines
    if isinstance(listed, str):
        raise PermissionDeniedError(
            f"its vocabulary is the file {listed!r} outside the model, which is not read"
        )
    raise DataLossError(
        "its vocabulary is not in the file: only a .keras file keeps one that `adapt` learned"
    )


def _lines(asset: bytes) -> list[str]:
    """Keras writes the file in the system's encoding, which on Windows is mostly this code page."""
    try:
        text = asset.decode()
    except UnicodeDecodeError:
        text = asset.decode("cp1252")
    return re.split("\r?\n", text) if text else []


def _idf_weights(config: Config, holders: Sequence[Weights], missing: int, depth: int) -> Array:
    """One for each number. `missing` is how many special tokens the config's list has no weights for."""
    stored = [holder.take_array("idf_weights") for holder in holders if holder.has("idf_weights")]
    given = np.asarray(stored[0] if stored else config["idf_weights"], FLOAT32)
    if not stored:
        given = np.concatenate([np.full(missing, given.mean()), given])
    limits.check(depth * FLOAT32.itemsize, limits.MAX_DECLARED_TENSOR_BYTES, "bytes of idf_weights")
    return np.pad(given, (0, depth - len(given)))


def look_up(scope: Scope, config: Config, holders: Sequence[Weights], x: Any) -> Any:
    vocabulary, mode = Vocabulary.of(config), output_mode(config)
    tokens = vocabulary.as_array(_stored_tokens(config, holders))
    missing = 0 if vocabulary.is_start_of(tokens) else vocabulary.first_known
    tokens = tokens[vocabulary.first_known - missing :]
    numbers = np.arange(len(tokens), dtype=INT64) + vocabulary.first_known
    if config.get("invert"):
        table = StaticTable(scope, numbers, tokens, vocabulary.unknown_token)
        return map_values(lambda values: _tokens_of(scope, vocabulary, table, values), x)
    has_one_bin = vocabulary.first_known - vocabulary.first_unknown == 1
    table = StaticTable(scope, tokens, numbers, vocabulary.first_unknown if has_one_bin else -1)
    bins = map_values(lambda values: _numbers_of(scope, config, vocabulary, table, values), x)
    if mode == "int":
        return bins
    depth = vocabulary.first_known + len(tokens)
    if config.get("pad_to_max_tokens") and config.get("max_tokens"):
        depth = config["max_tokens"]
    dtype = config.compute_dtype if is_float(config.compute_dtype) else FLOAT32
    if config.is_keras3:
        dtype = FLOAT32 if mode == "tf_idf" else INT64
    idf_weights = _idf_weights(config, holders, missing, depth) if mode == "tf_idf" else None
    return encode(scope, config, bins, depth, dtype, mode, idf_weights)


def _tokens_of(scope: Scope, vocabulary: Vocabulary, table: StaticTable, x: Operand) -> Operand:
    tokens = table.lookup(cast(scope, x, INT64))
    if vocabulary.mask_token is None:
        return tokens
    return build(scope, "SelectV2", build(scope, "Equal", x, 0), vocabulary.mask_token, tokens)


def _numbers_of(
    scope: Scope, config: Config, vocabulary: Vocabulary, table: StaticTable, x: Operand
) -> Operand:
    x = cast(scope, x, vocabulary.dtype)
    numbers = table.lookup(x)
    if vocabulary.mask_token is not None:
        number = 0 if output_mode(config) == "int" else _LEFT_OUT
        numbers = build(scope, "SelectV2", build(scope, "Equal", x, vocabulary.mask_token), number, numbers)
    bins = vocabulary.first_known - vocabulary.first_unknown
    if bins == 1:
        return numbers
    if bins == 0:
        unknown = build(scope, "GatherNd", x, build(scope, "Where", numbers < 0))
        return checked(scope, numbers, numbers >= 0, f"these are not in the vocabulary of {config}:", unknown)
    is_hashed = x.dtype == STRING or config.get("oov_method") == "farmhash"
    spread = hash_to_bins(scope, x, bins, config.get("salt")) if is_hashed else x % bins
    return build(scope, "SelectV2", numbers < 0, spread + vocabulary.first_unknown, numbers)


@layer(
    "StringLookup",
    "IntegerLookup",
    keys=f"""{_KEYS} invert num_oov_indices oov_token mask_token vocabulary_dtype oov_method salt
        has_input_vocabulary oov_value mask_value max_values""",
    casts=False,
    composite=True,
)
def lookup(scope: Scope, config: Config, weights: Weights, x: Any) -> Any:
    return look_up(scope, config, [weights], x)


def _custom_step(config: Config, key: str) -> Any:
    name = activation_name(config[key]) or ""
    objects = config.origin.custom_objects
    if (function := objects.get(name, objects.get(name.rpartition(">")[2]))) is None:
        raise UnimplementedError(
            f"its {key} is the Python function {name!r}, which is not run; "
            f"give custom_objects={{{name!r}: function}}, where `function(scope, texts)` builds its ops"
        )
    return function


def _standardized(scope: Scope, config: Config, x: Operand) -> Operand:
    way = config.get("standardize")
    if way not in (None, "lower", "strip_punctuation", "lower_and_strip_punctuation"):
        return _custom_step(config, "standardize")(scope, x)
    if way and way.startswith("lower"):
        x = build(scope, "StringLower", x)
    if way and way.endswith("punctuation"):
        x = build(scope, "StaticRegexReplace", x, pattern=_PUNCTUATION, rewrite="")
    return x


def _split(scope: Scope, config: Config, texts: Operand) -> Ragged:
    """The tokens of each text of a vector."""
    if config["split"] == "whitespace":
        places, words, shape = build(scope, "StringSplitV2", texts, "").operation.outputs
        lengths = build(scope, "DenseBincount", places[:, 0], shape[0], np.zeros(0, INT64))
        return Ragged(words, build(scope, "Pad", build(scope, "Cumsum", lengths, 0), [[1, 0]]))
    if config["split"] == "character":
        splits, codes = build(scope, "UnicodeDecode", texts, input_encoding="UTF-8").operation.outputs
        one_each = build(scope, "Range", 0, size_of(scope, codes, 0) + 1, 1)
        characters = build(scope, "UnicodeEncode", codes, one_each, output_encoding="UTF-8")
        return Ragged(characters, splits)
    return _custom_step(config, "split")(scope, texts)


def _ngrams(scope: Scope, config: Config, tokens: Any) -> Any:
    widths = config["ngrams"]
    if isinstance(widths, int):
        limits.check(widths, limits.MAX_NODES, "widths of n-grams")
        widths = range(1, widths + 1)
    if isinstance(tokens, Ragged):
        unpadded = {"left_pad": "", "right_pad": "", "pad_width": 0, "preserve_short_sequences": False}
        joined = build(scope, "StringNGrams", *tokens, separator=" ", ngram_widths=widths, **unpadded)
        return Ragged(*joined.operation.outputs)
    *outer, length = sizes_of(scope, tokens)
    splits = build(scope, "Range", 0, build(scope, "Size", tokens) + 1, length)
    joined = _ngrams(scope, config, Ragged(build(scope, "Reshape", tokens, [-1]), splits)).values
    count = sum(max(length - width + 1, 0) for width in widths) if isinstance(length, int) else -1
    return build(scope, "Reshape", joined, [*outer, count])


def _with_length(scope: Scope, numbers: Operand, length: int) -> Operand:
    *outer, own = sizes_of(scope, numbers)
    margins = [*[[0, 0]] * len(outer), [0, build(scope, "Maximum", length - own, 0, T=INT32)]]
    return build(scope, "Reshape", build(scope, "Pad", numbers[..., :length], margins), [*outer, length])


@layer(
    "TextVectorization",
    keys=f"{_KEYS} standardize split ngrams output_sequence_length ragged",
    casts=False,
    composite=True,
)
def text_vectorization(scope: Scope, config: Config, weights: Weights, x: Any) -> Any:
    tokens, outer = map_values(lambda texts: _standardized(scope, config, texts), x), []
    if config.get("split") is not None:
        outer = sizes_of(scope, tokens)
        if rank_of(tokens) > 1 and shape_of(tokens)[-1] in (1, None):
            tokens, outer = build(scope, "Squeeze", tokens, squeeze_dims=[-1]), outer[:-1]
        tokens = _split(scope, config, build(scope, "Reshape", tokens, [-1]))
    if config.get("ngrams") is not None:
        tokens = _ngrams(scope, config, tokens)
    settings = config.replace(mask_token="", oov_token="[UNK]", dtype="float32")
    y = look_up(scope, settings, [weights, weights.child("_lookup_layer")], tokens)
    length = config.get("output_sequence_length")
    if output_mode(config) == "int" and not config.get("ragged"):
        if isinstance(y, Ragged):
            y = to_padded(scope, y, length)
        elif length is not None:
            y = _with_length(scope, y, length)
    if not isinstance(y, Operand) and len(outer) > 1:
        raise UnimplementedError("its output is ragged or sparse, and has more than two axes")
    return (
        build(scope, "Reshape", y, [*outer, size_of(scope, y, 1)]) if outer and isinstance(y, Operand) else y
    )
