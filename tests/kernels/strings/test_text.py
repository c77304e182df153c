"""Element-wise string ops, splitting, joining and regular expressions."""

import itertools
import string

import numpy as np
import pytest
import tensorflow as tf

from oracle import Failure, check_op, strings
from tfless.kernels.strings.regex import as_byte_class

PIECES = [*(c.encode() for c in "abAZ  ,.-1\t\n\0éΣß中😀"), b"\xff", b"\x80"]
SHAPES = [(), (0,), (7,), (2, 3), (2, 0)]


def texts(rng, shape, pieces=PIECES, longest=9):
    def one():
        return b"".join(pieces[i] for i in rng.integers(len(pieces), size=rng.integers(longest)))

    return strings([one() for _ in range(int(np.prod(shape)))]).reshape(shape)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("shape", SHAPES)
def test_elementwise(rng, shape):
    x = texts(rng, shape)
    for op, encoding in itertools.product(("StringLower", "StringUpper"), ("", "utf-8", "latin-1")):
        check_op(op, x, encoding=encoding)
    check_op("StringStrip", x)
    for unit in ("BYTE", "UTF8_CHAR"):
        check_op("StringLength", x, unit=unit)
    for pad in (False, True):
        (encoded,) = check_op("EncodeBase64", x, pad=pad)
        check_op("DecodeBase64", strings(encoded))


@pytest.mark.parametrize("text", ["YQ=", "Y", "YWI==", "YQ==YQ==", "+/+/", "YR", "Y Q", "====", "Y==="])
def test_odd_base64(text):
    check_op("DecodeBase64", text)


NUMBERS = [
    "", " ", " 1 ", "\v1\f", "+1", "+-1", "-0", "- 1", "1.", ".5", ".", "1e", "1e+2", "0x1f", "-0x1.8p3",
    "0x", "inf", "-Infinity", "infin", "-NAN", "nan(1)", "1e999", "1e-999", "1_0", "1\0", "1f",
    "0" * 40 + "1",
    *(str(sign * 2**bits + step) for sign in (1, -1) for bits in (31, 32, 63, 64) for step in (-1, 0)),
]  # fmt: skip


@pytest.mark.parametrize("dtype", [tf.float32, tf.float64, tf.int32, tf.int64, tf.uint32, tf.uint64])
def test_string_to_number(dtype):
    for text in NUMBERS:
        check_op("StringToNumber", text, out_type=dtype, modes=("never",))
    check_op("StringToNumber", [["1", "2"], ["3", "4"]], out_type=dtype)


@pytest.mark.parametrize("unit", ["BYTE", "UTF8_CHAR"])
def test_substr(rng, unit):
    for position, length in itertools.product((-5, -4, -1, 0, 2, 4, 5, 11), (-1, 0, 2, 20)):
        check_op("Substr", "aé中😀", position, length, unit=unit, modes=("never",))
    for shape, other in [
        ((2, 3), (3,)),
        ((), (2,)),
        ((2, 1), (1, 3)),
        ((2,), (3,)),
        ((2, 1, 2), (2,)),
        ((0,), ()),
    ]:
        x = strings(np.full(shape, "déjà vu", object))
        check_op("Substr", x, rng.integers(-3, 4, other), rng.integers(0, 4, other), unit=unit)
    check_op("Substr", ["ab"], [0], 1, unit=unit)


def test_split(rng):
    x = texts(rng, (40,))
    for delimiters, skip_empty in itertools.product(("", " ", ", ", "é"), (False, True)):
        check_op("StringSplit", x, delimiters, skip_empty=skip_empty)
    x = texts(rng, (40,), [b"a", b"b", b" ", b"\n"], 12)
    for separator, most in itertools.product(("", " ", "ab", "aa"), (-2, -1, 0, 1, 2)):
        check_op("StringSplitV2", x, separator, maxsplit=most)
    for op in ("StringSplit", "StringSplitV2"):
        check_op(op, x[:0], " ")
        assert isinstance(check_op(op, "a b", " "), Failure)
        assert isinstance(check_op(op, ["a b"], [" "]), Failure)


def test_ngrams(rng):
    for _ in range(60):
        splits = np.cumsum([0, *rng.integers(0, 5, rng.integers(4))]).astype(rng.choice(["int32", "int64"]))
        check_op(
            "StringNGrams",
            texts(rng, (splits[-1] + (rng.random() < 0.1),), longest=3),
            splits,
            separator=str(rng.choice(["", "|", "--"])),
            ngram_widths=rng.integers(rng.random() > 0.1, 6, rng.integers(3)).tolist(),
            left_pad="<",
            right_pad=">>",
            pad_width=int(rng.integers(-1, 3)),
            preserve_short_sequences=bool(rng.integers(2)),
        )


def test_join(rng):
    for shapes in [[()], [(), ()], [(2, 3), (), (2, 3)], [(0,), ()], [(2,), (1,)]]:
        check_op("StringJoin", [texts(rng, shape) for shape in shapes], separator="\0")
    x = texts(rng, (2, 3, 2))
    for axes, keep in itertools.product([0, -1, [], [0, 1], [2, 0], [1, 2, 0], [3], [0, -3]], (False, True)):
        check_op("ReduceJoin", x, np.int32(axes), keep_dims=keep, separator=", ")
    for axis in (0, 1):
        check_op("ReduceJoin", texts(rng, (0, 2)), axis, separator="-")
    check_op("ReduceJoin", "a", np.int32([]))


def test_unsorted_segment_join(rng):
    for shape, rank, count in [((9,), 1, 3), ((6, 2), 1, 4), ((3, 2, 2), 2, 2), ((0,), 1, 2), ((4,), 1, 1)]:
        ids = rng.integers(0, 2, shape[:rank])
        check_op("UnsortedSegmentJoin", texts(rng, shape, longest=2), ids, count, separator="-")
    for ids, count in [([-1], 1), (0, 1), ([0, 0], 1), ([0], -1)]:
        assert isinstance(check_op("UnsortedSegmentJoin", ["a"], ids, count), Failure)


PATTERNS = [
    "a", "[a-b,]", "[^a ]", r"\s+", r"\W", r"\.", "[[:punct:]]", "[]a]", r"\pL", "[é]", ".", "a*", "", "^",
    r"\b", "(a)|(b)", "(?i)a+", "[ab][ab]", r"[\x41-\xff]", "$", "(", "([ab])", "([ ,]+)", "([a])+", r"a\1",
]  # fmt: skip


@pytest.mark.parametrize("pattern", PATTERNS)
def test_regex(rng, pattern):
    x, ascii_only = texts(rng, (4, 5)), texts(rng, (20,), PIECES[:13])
    for rewrite, everywhere in [
        ("", True),
        ("_", True),
        (r"<\0\1\\>", True),
        (r"x\y", True),
        (r" \0", True),
        ("-", False),
    ]:
        for subject in (x, ascii_only):
            attrs = {"pattern": pattern, "rewrite": rewrite, "replace_global": everywhere}
            check_op("StaticRegexReplace", subject, modes=("always",), **attrs)
    check_op("RegexReplace", x, pattern, r"\0\0")
    short = texts(rng, (30,), longest=3)
    check_op("StaticRegexFullMatch", short, pattern=pattern)
    check_op("RegexFullMatch", short, pattern)


def test_only_single_classes_become_byte_tables():
    keras_punctuation = rb'[!"#$%&()\*\+,-\./:;<=>?@\[\\\]^_`{|}~\']'
    assert as_byte_class(keras_punctuation) == (string.punctuation.encode(), False, False)
    assert as_byte_class(b"([^a-z]+)")[1:] == (True, True)
    for pattern in (b"[a][b]", b"a*", rb"\b", b"(a)+", b"(?i)a", b"."):
        assert as_byte_class(pattern) is None
