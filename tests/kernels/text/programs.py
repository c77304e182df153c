"""The programs on which tfless is compared with TF Text, which this module needs."""

import itertools
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import tensorflow as tf
import tensorflow_text as text
from kernels.text import vocabularies
from kernels.text.texts import random_texts, random_words
from tensorflow.python.framework.op_def_library import apply_op


class Program(NamedTuple):
    build: Callable
    """From placeholders to a nest of tensors."""
    draw: Callable
    """From a random generator and a number of rows to the feeds."""
    is_recorded: bool = True
    mistakes: Sequence = ()
    """Feeds that TensorFlow refuses."""
    sweeps_unicode: bool = False
    """Whether the long form also gives it every code point, since it has tables of them."""
    crashes_if_empty: bool = False
    """Whether TensorFlow cannot be asked about a batch of no rows."""
    corrupts_memory: bool = False
    """Whether TensorFlow crashes sooner or later after running it. It is then only recorded."""


PROGRAMS = {}


def texts(rng, count):
    return [random_texts(rng, count)]


def words(rng, count):
    return [random_words(rng, count)]


def add(name, build, draw=texts, **options):
    """Options that are not a program's own go to `build`."""
    own = {key: options.pop(key) for key in Program._fields if key in options}
    PROGRAMS[name] = Program(partial(build, **options), draw, **own)


def numbers(rng):
    return np.random.default_rng(rng.getrandbits(32))


def strings(*items):
    return np.array(items, object)


def ragged(rng, count, draw_values, longest=8, dtype=np.int64):
    splits = np.cumsum([0, *(rng.randint(0, longest) for _ in range(count))], dtype=dtype)
    return [draw_values(splits[-1]), splits]


def integers(rng, high, dtype=np.int32):
    return lambda size: numbers(rng).integers(0, high, size).astype(dtype)


@cache
def with_ids(vocabulary_size):
    return lambda rng, count: [*texts(rng, count), *ragged(rng, count, integers(rng, vocabulary_size))]


# Normalizing


def with_offsets(rng, count):
    return [*texts(rng, count), numbers(rng).integers(-2, 60, (count, 12))]


def offsets_map(x, offsets, form):
    normalized, maps = text.normalize_utf8_with_offsets_map(x, form)
    return normalized, text.find_source_offsets(maps, offsets), text.find_source_offsets(maps[::-1], offsets)


add("case_fold", text.case_fold_utf8, sweeps_unicode=True)
for form in ("NFC", "NFD", "NFKC", "nfkd"):
    add(f"normalize_{form}", text.normalize_utf8, normalization_form=form, sweeps_unicode=True)
    add(f"offsets_map_{form}", offsets_map, with_offsets, form=form, crashes_if_empty=True)
add("unknown_form", text.normalize_utf8, normalization_form="NFX")
for lower in (False, True):
    add(
        f"fast_normalizer_{'lower' if lower else 'cased'}",
        lambda x, lower: [(n := text.FastBertNormalizer(lower)).normalize_with_offsets(x), n.normalize(x)],
        lower=lower,
    )
add(
    "replace_classes",
    lambda x: [
        tf.strings.regex_replace(x, pattern, rewrite)
        for pattern, rewrite in [
            (r"\p{Cc}|\p{Cf}", " "),
            (r"\p{Mn}", ""),
            (r"\.\. ", r"\0\0"),
            (r"(\pP|[^\pL\s]+|é)", r"<\1\0>"),
        ]
    ],
)

# Splitting


def code_points(rng, count):
    rows = [list(map(ord, x.decode(errors="surrogateescape"))) for x in random_texts(rng, count)]
    rows = [[rng.choice([-5, 0x110000]) if point == 0xFFFD else point for point in row] for row in rows]
    return [np.array([*itertools.chain(*rows)], np.int32), np.cumsum([0, *map(len, rows)], dtype=np.int32)]


def labelled(rng, count):
    # TensorFlow reads past the end of a string whose last character is cut short.
    padded = random_texts(rng, count, most_parts=4) + b"end"
    splits = np.cumsum([0, *map(len, padded)], dtype=np.int32)
    return [padded, integers(rng, 3)(splits[-1]), splits]


def with_logits(rng, count):
    padded = np.array([x[:30] + b"end" for x in random_texts(rng, count)], object)
    return [padded, integers(rng, 3, np.float32)((count, 33, 2))]


def byte_ranges(rng, count):
    items = random_texts(rng, count)
    rows = [[sorted(rng.choices(range(len(x) + 1), k=2)) for _ in range(rng.randint(0, 3))] for x in items]
    starts, ends = np.array([*itertools.chain(*rows)], np.int32).reshape(-1, 2).T
    return [items, starts, ends, np.cumsum([0, *map(len, rows)])]


add("whitespace", lambda x: text.WhitespaceTokenizer().tokenize_with_offsets(x))
add(
    "code_points",
    lambda x, splits: [
        apply_op(op, input_values=x, input_splits=splits, **options)
        for op, options in [
            ("WhitespaceTokenizeWithOffsets", {}),
            ("UnicodeScriptTokenizeWithOffsets", {"keep_whitespace": False}),
            ("UnicodeScriptTokenizeWithOffsets", {"keep_whitespace": True}),
        ]
    ],
    code_points,
    crashes_if_empty=True,
)
add("script", lambda x: text.UnicodeScriptTokenizer().tokenize_with_offsets(x))
add("characters", lambda x: text.UnicodeCharTokenizer().tokenize_with_offsets(x))
add("bytes", lambda x: text.ByteSplitter().split_with_offsets(x))
add(
    "bytes_by_offsets",
    lambda x, starts, ends, splits: apply_op(
        "TFText>ByteSplitByOffsets",
        input_values=x,
        input_start_offsets=starts,
        input_end_offsets=ends,
        input_row_splits=splits,
    ),
    byte_ranges,
    mistakes=[[strings(b"abc"), [start], [end], [0, 1]] for start, end in [(-1, 2), (0, 4), (2, 1)]],
)
add("binarize", lambda x: text.utf8_binarize(x, word_length=3, bits_per_char=9, replacement_char=77), words)
for name, (pattern, kept) in {
    "classes": (r"\s+|\pP|[\p{Han}a]|\p{Lu}+", r"\pP|\s\s|\p{Lu}+"),
    "overlapping_classes": (r"e|[a-m]+|[^\pL]", ""),
    "words": (r"\[unused\d+\]|'s|\s+|\pN{2}", r"\S+"),
    "anchors": (r"^\pL|\bt|.$", "."),
    "invalid": ("[a", ""),
}.items():
    add(
        f"regex_{name}",
        text.regex_split_with_offsets,
        delim_regex_pattern=pattern,
        keep_delim_regex_pattern=kept,
    )
add(
    "regex_groups",
    lambda x: [
        apply_op("RegexSplitWithOffsets", input=x, delim_regex_pattern=pattern, keep_delim_regex_pattern=".")
        for pattern in (" ", "e(.)t?", r"(a)(\pL)")
    ],
)
add(
    "split_merge",
    lambda x, labels, splits: [
        text.SplitMergeTokenizer().tokenize_with_offsets(
            x, tf.RaggedTensor.from_row_splits(labels, splits), force
        )
        for force in (False, True)
    ],
    labelled,
    mistakes=[[strings(b"abc"), [0, 1], [0, 2]]],
)
add(
    "split_merge_logits",
    lambda x, logits: [
        text.SplitMergeFromLogitsTokenizer(force).tokenize_with_offsets(x, logits) for force in (False, True)
    ],
    with_logits,
    mistakes=[[strings(b"abc"), np.zeros(shape)] for shape in [(1, 2, 2), (2, 3, 2), (1, 3, 3)]],
)

# WordPiece


def table(suffix="##", is_mutable=False):
    tokens = vocabularies.wordpieces(suffix)
    ids = np.arange(len(tokens))
    if not is_mutable:
        return tf.lookup.StaticVocabularyTable(tf.lookup.KeyValueTensorInitializer(tokens, ids), 1)
    mutable = tf.lookup.experimental.MutableHashTable(tf.string, tf.int64, -1)
    tf.compat.v1.add_to_collection("table_initializer", mutable.insert(tokens, np.where(ids % 9, ids, -1)))
    return mutable


def wordpiece(x, suffix="##", is_mutable=False, **options):
    tokenizer = text.WordpieceTokenizer(
        table(suffix, is_mutable), suffix, token_out_type=tf.string, **options
    )
    return tokenizer.tokenize_with_offsets(x)


def fast_wordpiece(x, ids, splits, suffix="##", without=(), **options):
    tokens = [token for token in vocabularies.wordpieces(suffix) if token not in without]
    make = partial(text.FastWordpieceTokenizer, tokens, suffix, support_detokenization=True, **options)
    return [
        make().tokenize_with_offsets(x),
        make(token_out_type=tf.string).tokenize(x),
        make().detokenize(tf.RaggedTensor.from_row_splits(ids, splits)),
    ]


def words_and_ids(rng, count):
    return [*words(rng, count), *ragged(rng, count, integers(rng, 500))]


add("wordpiece", wordpiece, words)
add("wordpiece_short", wordpiece, words, suffix="", max_bytes_per_word=12, max_chars_per_token=2)
add("wordpiece_split_unknown", wordpiece, words, split_unknown_characters=True, is_mutable=True)
add("wordpiece_no_unknown", wordpiece, words, unknown_token=None, max_bytes_per_word=12)
add("wordpiece_split_no_unknown", wordpiece, words, unknown_token=None, split_unknown_characters=True)
for name, options in {
    "lower": {"lower_case": True, "sweeps_unicode": True},
    "cased": {"normalization_form": "NFKC", "keep_whitespace": True},
    "unused": {"lower_case": True, "preserve_unused_token": True},
}.items():
    add(
        f"bert_{name}",
        lambda x, **options: text.BertTokenizer(table(), **options).tokenize_with_offsets(x),
        **options,
    )
add("fast_wordpiece", fast_wordpiece, with_ids(500))
add("fast_wordpiece_short", fast_wordpiece, with_ids(500), max_bytes_per_word=5, suffix="", is_recorded=False)
add("fast_wordpiece_no_hash", fast_wordpiece, with_ids(500), without=[b"#"], is_recorded=False)
add("fast_wordpiece_words", fast_wordpiece, words_and_ids, no_pretokenization=True, max_bytes_per_word=20)
add(
    "fast_bert",
    lambda x: text.FastBertTokenizer(
        vocabularies.wordpieces(), lower_case_nfd_strip_accents=True
    ).tokenize_with_offsets(x),
    is_recorded=False,
    sweeps_unicode=True,
)
add(
    "fast_wordpiece_cannot_detokenize",
    lambda x, ids, splits: text.FastWordpieceTokenizer(["a", "[UNK]"], no_pretokenization=True).detokenize(
        [[0]]
    ),
    with_ids(2),
)
for splits_endings in (False, True):
    add(
        f"phrases_{'split' if splits_endings else 'whole'}",
        lambda x, ids, splits, **options: [
            text.PhraseTokenizer(vocabularies.phrases(), **options).tokenize(x),
            text.PhraseTokenizer(vocabularies.phrases(), tf.string, **options).tokenize(x),
            text.PhraseTokenizer(vocabularies.phrases(), **options).detokenize(
                tf.RaggedTensor.from_row_splits(ids, splits)
            ),
        ],
        with_ids(20),
        split_end_punctuation=splits_endings,
        prob=100 * splits_endings,
    )

# SentencePiece


def sentencepiece(x, ids, splits, framing=(), **training):
    model = vocabularies.sentencepiece_model(**training)
    options = dict.fromkeys(framing, True)
    by_id, by_piece = (
        text.SentencepieceTokenizer(model, dtype, **options) for dtype in (tf.int32, tf.string)
    )
    return [
        by_id.tokenize(x),
        by_piece.tokenize(x),
        by_id.tokenize_with_offsets(x),
        by_id.detokenize(by_id.tokenize(x)),
        by_id.detokenize(tf.RaggedTensor.from_row_splits(ids, splits)),
        by_piece.detokenize(by_piece.tokenize(x)),
        by_id.string_to_id(by_piece.tokenize(x)),
        by_id.id_to_string(ids),
        by_id.vocab_size(),
    ]


def best_segmentations(x):
    tokenizer = text.SentencepieceTokenizer(
        vocabularies.sentencepiece_model(), nbest_size=3, return_nbest=True
    )
    return tokenizer.tokenize(x), tokenizer.tokenize_with_offsets(x)


def fast_sentencepiece(x, ids, splits, framing=(), **training):
    model = vocabularies.sentencepiece_model(**training)
    tokenizer = text.FastSentencepieceTokenizer(model, **dict.fromkeys(framing, True))
    return tokenizer.tokenize(x), tokenizer.detokenize(tf.RaggedTensor.from_row_splits(ids, splits))


PAST_THE_END = [[strings(b"a"), [100_000], [0, 1]]]
ALL_FRAMING = ("add_bos", "add_eos", "reverse")
add("unigram", sentencepiece, with_ids(400), framing=ALL_FRAMING)
add("unigram_nfkc", sentencepiece, with_ids(400), rules="nmt_nfkc", is_recorded=False)
add("bpe_bytes", sentencepiece, with_ids(400), model_type="bpe", byte_fallback=True, framing=["add_eos"])
add(
    "unigram_bytes_raw",
    sentencepiece,
    with_ids(400),
    is_recorded=False,
    byte_fallback=True,
    rules="identity",
    add_dummy_prefix=False,
    remove_extra_whitespaces=False,
    user_defined_symbols="##,[UNK]",
)
add("bpe_nfkc", sentencepiece, with_ids(400), model_type="bpe", rules="nfkc_cf", is_recorded=False)
add("sentencepiece_words", sentencepiece, with_ids(100), model_type="word", is_recorded=False)
add("sentencepiece_characters", sentencepiece, with_ids(100), model_type="char", is_recorded=False)
add("unigram_best", best_segmentations, words)
add("sentencepiece_damaged", lambda x: text.SentencepieceTokenizer(b"not a model").tokenize(x))
add("fast_unigram", fast_sentencepiece, with_ids(400), framing=ALL_FRAMING, mistakes=PAST_THE_END)
add("fast_unigram_nfkc", fast_sentencepiece, with_ids(400), rules="nmt_nfkc", is_recorded=False)
add(
    "fast_unigram_raw",
    fast_sentencepiece,
    with_ids(400),
    is_recorded=False,
    add_dummy_prefix=False,
    remove_extra_whitespaces=False,
)

# Sentences


def sentence_tokens(rng, count):
    choices = [*'a.!?()<"\u2026\u3002-', "...", "''", "U.S.", ":)", "word", "?!"]
    tokens, splits = ragged(
        rng, count, lambda size: strings(*(x.encode() for x in rng.choices(choices, k=size))), 14
    )
    return [
        tokens,
        np.array(rng.choices([0, 0, 0, 0, 0x7F, 0x80, 0x100], k=len(tokens)), np.int64),
        np.diff(splits),
    ]


add("sentences", lambda x: apply_op("SentenceFragmentsV2", doc=x), sweeps_unicode=True)
add("sentence_breaker", lambda x: text.StateBasedSentenceBreaker().break_sentences_with_offsets(x))
add(
    "sentences_of_tokens",
    lambda tokens, properties, lengths: apply_op(
        "SentenceFragments",
        row_lengths=lengths,
        token_start=properties,
        token_end=properties,
        token_word=tokens,
        token_properties=properties,
        input_encoding="UTF-8",
        errors="replace",
        replacement_char=0xFFFD,
        replace_control_characters=False,
    ),
    sentence_tokens,
    mistakes=[[strings(b""), [0], [1]], [strings(b"a"), [0], [2]]],
)

# Sequences


def segments(rng, count):
    three = [part for _ in range(3) for part in ragged(rng, count, integers(rng, 99))]
    return [np.int32(rng.randint(-1, 16)), *three]


def trim(budget, *parts):
    inputs = {
        "max_sequence_length": budget,
        "input_values": list(parts[::2]),
        "input_row_splits": list(parts[1::2]),
    }
    return apply_op("TFText>RoundRobinTrim", **inputs), apply_op("TFText>RoundRobinGenerateMasks", **inputs)


def ngrams(tokens):
    return [text.ngrams(tokens, width, -1, text.Reduction.STRING_JOIN, "|") for width in (1, 3, 5)]


def transitions(rng, count):
    draw = numbers(rng)
    # Few distinct scores make ties, and -inf and NaN rule states out.
    scores = draw.choice(
        [0, 0.1, 0.5, 1, 1.7, -0.3, -np.inf, np.nan], (count, 5, 4), p=[0.16] * 6 + [0.02] * 2
    )
    weights = draw.choice([0, 0.3, 1, 2], (5, 5))
    return [
        scores.astype(np.float32),
        draw.integers(0, 6, count),
        draw.random((5, 5)) < 0.6,
        weights.astype(np.float32),
    ]


def constrained_sequences(scores, lengths, allowed, weights):
    results = []
    for viterbi, log_space, has_ends, is_weighted in itertools.product([False, True], repeat=4):
        size = 5 if has_ends else 4
        results += apply_op(
            "ConstrainedSequence",
            scores=scores,
            sequence_lengths=lengths,
            allowed_transitions=allowed[:size, :size],
            transition_weights=weights[:size, :size] if is_weighted else tf.zeros([0]),
            use_viterbi=viterbi,
            use_log_space=log_space,
            use_start_and_end_states=has_ends,
        )
    return results


def rouge(*parts):
    hypotheses, references = (
        tf.RaggedTensor.from_row_splits(*parts[:2]),
        tf.RaggedTensor.from_row_splits(*parts[2:]),
    )
    as_strings = partial(tf.ragged.map_flat_values, tf.as_string)
    return [
        *(text.metrics.rouge_l(hypotheses, references, alpha) for alpha in (0.0, 0.3, -1.0)),
        text.metrics.rouge_l(as_strings(hypotheses), as_strings(references)),
    ]


def random_spans(rng, count, labels):
    lengths = [rng.randint(0, 6) for _ in range(count)]
    offsets = [np.cumsum(rng.choices(range(4), k=2 * length)) for length in lengths]
    starts, ends = np.concatenate([[], *offsets]).astype(np.int32).reshape(-1, 2).T
    return [starts, ends, strings(*rng.choices(labels, k=len(starts))), np.cumsum([0, *lengths])]


def tokens_and_spans(rng, count):
    tags = [b"O", b"B-a", b"I-a", b"I-b", b"E-b", b"S-c", b"other"]
    return [*random_spans(rng, count, tags), *random_spans(rng, count, [b"a", b"b"])]


def boise(*parts):
    starts, ends, tags = (tf.RaggedTensor.from_row_splits(x, parts[3]) for x in parts[:3])
    spans = [tf.RaggedTensor.from_row_splits(x, parts[7]) for x in parts[4:7]]
    tagged = [text.offsets_to_boise_tags(starts, ends, *spans, is_strict) for is_strict in (False, True)]
    return tagged, text.boise_tags_to_offsets(starts, ends, tags)


def graphs(rng, count):
    scores = numbers(rng).standard_normal((count, 6, 6))
    scores[:, 1:, 1:][scores[:, 1:, 1:] < -0.5] = -np.inf
    return [integers(rng, 6)(count) + 1, scores]


SCORES, ALLOWED, WEIGHTS = np.zeros((1, 5, 4)), np.ones((5, 5)), np.ones((5, 5))
add("trim", trim, segments)
add(
    "ngrams",
    lambda tokens, splits: ngrams(tf.RaggedTensor.from_row_splits(tokens, splits)[None]),
    lambda rng, count: ragged(rng, count, partial(random_words, rng), 5),
)
add("dense_ngrams", ngrams, lambda rng, count: [random_words(rng, 8).reshape(2, 4)], corrupts_memory=True)
add(
    "constrained_sequences",
    constrained_sequences,
    transitions,
    mistakes=[
        [SCORES, [6], ALLOWED, WEIGHTS],
        [SCORES, [1, 1], ALLOWED, WEIGHTS],
        [SCORES, [1], ALLOWED, -WEIGHTS],
        [SCORES, [1], ALLOWED[:3], WEIGHTS],
    ],
)
add(
    "rouge", rouge, lambda rng, count: [x for _ in range(2) for x in ragged(rng, count, integers(rng, 5), 12)]
)
add("boise", boise, tokens_and_spans)
add(
    "spanning_trees",
    lambda counts, scores: [text.max_spanning_tree(counts, scores, forest) for forest in (False, True)],
    graphs,
    mistakes=[
        [[2], [[[0, -np.inf], [-np.inf, 0]]]],
        [[2], [[[-np.inf, 0], [0, -np.inf]]]],
        [[3], np.zeros((1, 2, 2))],
        [[0], np.zeros((1, 2, 2))],
    ],
)


class Preprocessor(tf.Module):
    """A SavedModel with a vocabulary of each kind: in an asset, in an attribute and in a FlatBuffer."""

    def __init__(self):
        Path("vocabulary.txt").write_bytes(b"\n".join(vocabularies.wordpieces()))
        self.bert = text.BertTokenizer("vocabulary.txt", lower_case=True)
        self.unigram = text.SentencepieceTokenizer(vocabularies.sentencepiece_model())

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string)])
    def __call__(self, sentence):
        normalized = text.FastBertNormalizer().normalize(sentence)
        return {
            "wordpieces": self.bert.tokenize(normalized).merge_dims(1, 2).to_tensor(shape=[None, 6]),
            "pieces": self.unigram.tokenize(sentence).to_tensor(shape=[None, 6]),
        }
