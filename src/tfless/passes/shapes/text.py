"""Shape rules: TF Text."""

from __future__ import annotations

from typing import Any

from tfless.ir.facts import Dim, Fact, Shape, element_count
from tfless.passes.inference import shape_rule

_VECTOR: Shape = (None,)


def _splits_for(strings: Fact) -> Shape:
    """The shape of row splits that have a row for each string."""
    count = element_count(strings.shape)
    return (None if count is None else count + 1,)


def _rows_in(splits: Fact) -> Dim:
    count = element_count(splits.shape)
    return None if count is None else max(count - 1, 0)


@shape_rule("CaseFoldUTF8", "NormalizeUTF8")
def same_shape(strings: Fact) -> Shape:
    return strings.shape


@shape_rule("NormalizeUTF8WithOffsetsMap")
def with_offsets_map(strings: Fact) -> tuple[Shape, ...]:
    return strings.shape, strings.shape


@shape_rule("FindSourceOffsets")
def find_source_offsets(maps: Fact, offsets: Fact, splits: Fact) -> Shape:
    return (element_count(offsets.shape),)


@shape_rule("FastBertNormalize")
def fast_bert_normalize(strings: Fact, model: Fact) -> tuple[Shape, ...]:
    return strings.shape, _VECTOR, _VECTOR


@shape_rule(
    "SplitMergeTokenizeWithOffsets", "TFText>ByteSplitWithOffsets", "TFText>WhitespaceTokenizeWithOffsetsV2",
    "TokenizerFromLogits",
)  # fmt: skip
def tokens_with_offsets(strings: Fact, *others: Any) -> tuple[Shape, ...]:
    return _VECTOR, _splits_for(strings), _VECTOR, _VECTOR


@shape_rule("RegexSplitWithOffsets")
def regex_split(strings: Fact, *patterns: Fact) -> tuple[Shape, ...]:
    return _VECTOR, _VECTOR, _VECTOR, _splits_for(strings)


@shape_rule("UnicodeScriptTokenizeWithOffsets", "WhitespaceTokenizeWithOffsets")
def code_point_tokens(points: Fact, splits: Fact) -> tuple[Shape, ...]:
    return _VECTOR, _VECTOR, _VECTOR, _VECTOR, (element_count(splits.shape),)


@shape_rule("TFText>ByteSplitByOffsets")
def split_by_offsets(strings: Fact, starts: Fact, *others: Fact) -> tuple[Shape, ...]:
    return (element_count(starts.shape),), _splits_for(strings)


@shape_rule("TFText>Utf8Binarize")
def binarize(strings: Fact, *, word_length: int, bits_per_char: int) -> Shape:
    return None if strings.shape is None else (*strings.shape, max(word_length * bits_per_char, 0))


@shape_rule("WordpieceTokenizeWithOffsets")
def wordpiece(words: Fact, table: Fact, *, output_row_partition_type: str) -> tuple[Shape, ...]:
    partition = (
        _splits_for(words) if output_row_partition_type == "row_splits" else (element_count(words.shape),)
    )
    return _VECTOR, partition, _VECTOR, _VECTOR


@shape_rule("FastWordpieceTokenizeWithOffsets")
def fast_wordpiece(strings: Fact, model: Fact) -> tuple[Shape, ...]:
    return _VECTOR, _VECTOR, _splits_for(strings), _VECTOR, _VECTOR


@shape_rule("PhraseTokenize")
def phrases(strings: Fact, model: Fact) -> tuple[Shape, ...]:
    return _VECTOR, _VECTOR, _splits_for(strings)


@shape_rule("TFText>FastWordpieceDetokenize", "TFText>PhraseDetokenize")
def detokenize(ids: Fact, splits: Fact, model: Fact) -> Shape:
    return (_rows_in(splits),)


@shape_rule("SentencepieceOp", "SentencepieceVocabSizeOp")
def scalar(*inputs: Fact) -> Shape:
    return ()


@shape_rule("SentencepieceIdToStringOp", "SentencepieceStringToIdOp")
def sentencepiece_lookup(model: Fact, keys: Fact) -> Shape:
    return keys.shape


@shape_rule("SentencepieceTokenizeOp", "TFText>FastSentencepieceTokenize")
def sentencepiece(
    model: Fact, strings: Fact, *options: Fact, return_nbest: bool = False
) -> tuple[Shape, ...]:
    return _VECTOR, _VECTOR if return_nbest else _splits_for(strings)


@shape_rule("SentencepieceTokenizeWithOffsetsOp")
def sentencepiece_with_offsets(*inputs: Fact, return_nbest: bool) -> tuple[Shape, ...]:
    return *sentencepiece(*inputs, return_nbest=return_nbest), _VECTOR, _VECTOR


@shape_rule("SentencepieceDetokenizeOp", "TFText>FastSentencepieceDetokenize")
def sentencepiece_detokenize(model: Fact, tokens: Fact, splits: Fact, *options: Fact) -> Shape:
    return (_rows_in(splits),)


@shape_rule("SentenceFragments", "SentenceFragmentsV2")
def sentence_fragments(rows: Fact, *tokens: Fact) -> tuple[Shape, ...]:
    return _VECTOR, _VECTOR, _VECTOR, _VECTOR, (element_count(rows.shape),)


@shape_rule("TFText>NgramsStringJoin")
def join_ngrams(tokens: Fact, nested_splits: list[Fact]) -> tuple[Shape, list[Shape]]:
    if nested_splits:
        return _VECTOR, [splits.shape for splits in nested_splits]
    return (*tokens.shape[:-1], None) if tokens.shape else None, []


@shape_rule("TFText>RoundRobinGenerateMasks")
def round_robin_masks(budget: Fact, segments: list[Fact], splits: list[Fact]) -> list[Shape]:
    return [(element_count(values.shape),) for values in segments]


@shape_rule("TFText>RoundRobinTrim")
def round_robin_trim(
    budget: Fact, segments: list[Fact], splits: list[Fact]
) -> tuple[list[Shape], list[Shape]]:
    return [_VECTOR] * len(segments), [(element_count(bounds.shape),) for bounds in splits]


@shape_rule("ConstrainedSequence")
def constrained_sequence(scores: Fact, lengths: Fact, *transitions: Fact) -> tuple[Shape, ...]:
    return _VECTOR, _splits_for(lengths)


@shape_rule("RougeL")
def rouge_l(hypotheses: Fact, splits: Fact, *others: Fact) -> tuple[Shape, ...]:
    return ((_rows_in(splits),),) * 3


@shape_rule("TFText>OffsetsToBoiseTags")
def offsets_to_tags(starts: Fact, *others: Fact) -> Shape:
    return (element_count(starts.shape),)


@shape_rule("TFText>BoiseTagsToOffsets")
def tags_to_offsets(*inputs: Fact) -> tuple[Shape, ...]:
    return (_VECTOR,) * 4


@shape_rule("MaxSpanningTree")
def max_spanning_tree(node_counts: Fact, scores: Fact) -> tuple[Shape, ...]:
    batch = element_count(node_counts.shape)
    return (batch,), (batch, None)
