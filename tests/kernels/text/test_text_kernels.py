"""What no recording can hold: samples, changing vocabularies, and inputs on which TF Text crashes."""

import random
from functools import partial
from itertools import pairwise

import numpy as np
import pytest
from kernels.text import recording
from kernels.text.texts import lexicon

import tfless
from oracle import MODES, assert_same, outcome, strings
from tfless import errors, ops
from tfless.formats.graph_def import parse_graph
from tfless.ir.op_defs import attr_bytes, attr_text

ROUNDS_OF_DAMAGE = 150


def run(build):
    scope = tfless.Scope(graph := tfless.Graph())
    return tfless.Session(graph).run([*build(scope).operation.outputs])


def first_node(case_name, op):
    case = recording.read()[case_name]
    return case, next(node for node in parse_graph(case.graph).nodes.values() if node.op == op)


def sentencepiece_model(case_name="unigram"):
    return first_node(case_name, "SentencepieceOp")[1].attrs["model"]


def damaged(rng, data):
    """Cut short, or with a few bytes changed. A FlatBuffer's tables are at its start."""
    if rng.random() < 0.1:
        return data[: rng.randrange(len(data))]
    changed = bytearray(data)
    reach = min(rng.choice([100, len(data)]), len(data))
    for _ in range(1 + reach // 200):
        changed[rng.randrange(reach)] = rng.choice([0, 1, 0x7F, 0x80, 0xFF, rng.randrange(256)])
    return bytes(changed)


FLAT_OPS = [
    ("fast_normalizer_lower", "FastBertNormalize"),
    ("fast_wordpiece", "FastWordpieceTokenizeWithOffsets"),
    ("fast_wordpiece_words", "FastWordpieceTokenizeWithOffsets"),
    ("fast_wordpiece_words", "TFText>FastWordpieceDetokenize"),
    ("fast_unigram", "TFText>FastSentencepieceTokenize"),
    ("fast_unigram", "TFText>FastSentencepieceDetokenize"),
    ("phrases_whole", "PhraseTokenize"),
    ("phrases_whole", "TFText>PhraseDetokenize"),
]


@pytest.mark.parametrize(("case_name", "op"), FLAT_OPS)
def test_a_damaged_flat_buffer_gives_an_answer_or_a_clear_error(case_name, op):
    case, node = first_node(case_name, op)
    (model,) = [value for value in node.inputs if value.dtype == np.uint8]
    session = tfless.Session(tfless.Graph.from_bytes(case.graph))
    feeds, fetch, rng = case.runs[0].feeds, node.outputs[0].name, random.Random(0)
    sound, want = session.run([model.name, fetch], feeds)
    refusals = 0
    for _ in range(ROUNDS_OF_DAMAGE):
        try:
            session.run(fetch, {**feeds, model.name: np.frombuffer(damaged(rng, sound.tobytes()), np.uint8)})
        except errors.OpError as error:
            assert "vocabulary" in str(error) or "FlatBuffer is damaged" in str(error)
            refusals += 1
    assert refusals > ROUNDS_OF_DAMAGE // 10
    # The same array, changed in place, is another model.
    fed = sound.copy()
    assert_same(session.run(fetch, {**feeds, model.name: fed}), want)
    fed[:4] = 0xFF
    assert outcome(session.run, fetch, {**feeds, model.name: fed}).code == "INVALID_ARGUMENT"


def tokenize(scope, model, texts, nbest_size=0, alpha=1.0):
    handle = ops.SentencepieceOp(scope, model=model)
    return ops.SentencepieceTokenizeWithOffsetsOp(
        scope, handle, texts, nbest_size, alpha, False, False, False, out_type="string"
    )


@pytest.mark.parametrize("case_name", ["unigram", "bpe_bytes"])
def test_a_damaged_sentencepiece_model_gives_an_answer_or_a_clear_error(case_name):
    sound, rng = attr_bytes(sentencepiece_model(case_name)), random.Random(0)
    texts = recording.read()[case_name].runs[0].feeds["Placeholder:0"]
    refusals = 0
    for _ in range(ROUNDS_OF_DAMAGE // 3):
        changed = bytearray(sound)
        changed[rng.randrange(len(sound))] = rng.randrange(256)
        try:
            run(partial(tokenize, model=attr_text(bytes(changed)), texts=texts))
        except errors.OpError as error:
            assert "SentencePiece" in str(error)
            refusals += 1
    assert refusals


@pytest.mark.parametrize("mode", MODES)
def test_sampled_pieces_vary_and_spell_the_text(mode):
    scope = tfless.Scope(graph := tfless.Graph())
    text = " ".join(lexicon()[:8]).lower().encode()
    sampled = tokenize(scope, sentencepiece_model(), [text] * 2, nbest_size=[1, -1], alpha=0.01)
    session, best, samples = tfless.Session(graph, compile=mode), set(), set()
    for _ in range(20):
        pieces, splits, starts, ends = session.run([*sampled.operation.outputs])
        for seen, (first, last) in zip((best, samples), pairwise(splits)):
            seen.add(tuple(pieces[first:last]))
            assert (
                b"".join(text[start:end] for start, end in zip(starts[first:last], ends[first:last])) == text
            )
    assert len(best) == 1 and len(samples) > 1


def test_two_private_sentencepiece_models_stay_apart():
    scope = tfless.Scope(graph := tfless.Graph())
    handles = [ops.SentencepieceOp(scope, model=sentencepiece_model(x)) for x in ("unigram", "bpe_bytes")]
    pieces = tfless.Session(graph).run([ops.SentencepieceIdToStringOp(scope, x, [3]) for x in handles])
    assert pieces[1].tolist() == [b"<0x00>"] != pieces[0].tolist()


def test_an_id_outside_a_sentencepiece_model_is_refused():
    model = sentencepiece_model()
    with pytest.raises(errors.InvalidArgumentError, match="-1"):
        run(lambda scope: ops.SentencepieceIdToStringOp(scope, ops.SentencepieceOp(scope, model=model), [-1]))


def test_wordpiece_sees_a_mutable_table_change():
    scope = tfless.Scope(graph := tfless.Graph())
    table = ops.MutableHashTableV2(scope, key_dtype="string", value_dtype="int64")
    options = {
        "suffix_indicator": "##",
        "max_bytes_per_word": 9,
        "use_unknown_token": True,
        "unknown_token": "?",
    }
    tokens = ops.WordpieceTokenizeWithOffsets(scope, ["ab"], table, **options).output_values
    session = tfless.Session(graph)
    assert session.run(tokens).tolist() == [b"?"]
    session.run(ops.LookupTableInsertV2(scope, table, ["a", "##b"], np.int64([0, 1])))
    assert session.run(tokens).tolist() == [b"a", b"##b"]


@pytest.mark.parametrize("pattern", ["(x*)", "(a)|b"])
def test_a_split_without_a_delimiter_is_refused(pattern):
    with pytest.raises(errors.InvalidArgumentError, match="without a delimiter"):
        run(lambda scope: ops.RegexSplitWithOffsets(scope, ["abc"], pattern, ""))


def test_a_character_that_is_cut_short_ends_with_its_string():
    labels, splits = np.int32([0, 0]), np.int32([0, 2])
    tokens, _, _, ends = run(
        lambda scope: ops.SplitMergeTokenizeWithOffsets(scope, [b"a\xf0\x9f"], labels, splits)
    )
    assert (tokens.tolist(), ends.tolist()) == ([b"a", b"\xf0\x9f"], [1, 3])


@pytest.mark.parametrize("splits", [[], [1, 2], [0, 3], [0, 2, 1, 2], [[0, 2]]])
def test_row_splits_that_do_not_divide_the_values_are_refused(splits):
    with pytest.raises(errors.InvalidArgumentError, match="row splits"):
        run(lambda scope: ops.WhitespaceTokenizeWithOffsets(scope, [97, 98], np.int64(splits)))


def test_no_rows_have_no_source_offsets():
    def build(scope):
        maps = ops.NormalizeUTF8WithOffsetsMap(scope, strings([]), normalization_form="NFC").offsets_map
        return ops.FindSourceOffsets(scope, maps, np.int64([]), np.int64([0]))

    assert_same(run(build), [np.int64([])])


def test_a_long_run_of_marks_is_put_in_order():
    above, below = "\u0305" * 200_000, "\u0316" * 200_000
    (result,) = run(lambda scope: ops.NormalizeUTF8(scope, "x" + above + below, normalization_form="NFC"))
    assert np.asarray(result).item() == ("x" + below + above).encode()


@pytest.mark.parametrize(
    ("form", "text", "sources"),
    [
        ("NFD", " \u0335\u0312\u0318", [0, 1, 2, 3, 7, 7, 7]),
        ("NFKC", "\u3219\u0f80", [0, 6, 6, 6, 6, 6, 6]),
    ],
)
def test_a_change_starts_and_ends_where_icu_has_it(form, text, sources):
    def build(scope):
        maps = ops.NormalizeUTF8WithOffsetsMap(scope, [text], normalization_form=form).offsets_map
        return ops.FindSourceOffsets(scope, maps, np.arange(7), np.int64([0, 7]))

    assert run(build)[0].tolist() == sources


def test_a_nan_score_does_not_change_how_viterbi_breaks_ties():
    """The answer is TensorFlow's. Ties depend on the rounding of the rescaled totals."""
    scores = [
        [1.7, 0.5, 0.1, np.nan],
        [0.5, 0.5, 1.7, 1],
        [0.5, 0.5, 0.1, -0.3],
        [-0.3, np.nan, -0.3, 1],
        [0.1, 0.5, -0.3, 0.5],
    ]
    allowed = np.array([[1, 0, 1, 1], [0, 0, 0, 0], [0, 1, 1, 1], [0, 0, 1, 0]], bool)
    attrs = {"use_viterbi": True, "use_log_space": False, "use_start_and_end_states": False}
    states, _ = run(lambda scope: ops.ConstrainedSequence(scope, [scores], [5], allowed, [], **attrs))
    assert states.tolist() == [0, 0, 3, 2, 3]
