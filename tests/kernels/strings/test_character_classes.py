"""Patterns that are run without RE2's search, and their near misses, give TensorFlow's answers."""

import random

import pytest
from kernels.text.texts import random_texts

from oracle import check_op
from tfless.kernels.strings.regex import as_character_classes

TEXTS = random_texts(random.Random(0), 60)
CLASSES = [
    r"\p{Mn}", r"\pL+|\P{L}", r"(\p{Cc}|\p{Cf}|\s+)", r"e|[a-m]+|.",
    r"[^\]|]+|\|", r"\x{3002}|\x41+|é+", r"[[:punct:]]|\d+",
]  # fmt: skip
NEAR_MISSES = [
    r"\pL+?",
    r"\pL*",
    r"(e)|(t)",
    r"e|",
    r"\b",
    r"(?i)e|t",
    r"et|e",
    r"\Qe\E",
    r"\C",
    r"\. ",
    r"e\+",
    "é!",
]


@pytest.mark.parametrize("pattern", CLASSES + NEAR_MISSES)
def test_replacing(pattern):
    assert (as_character_classes(pattern.encode()) is not None) == (pattern in CLASSES)
    for everywhere in (True, False):
        check_op("RegexReplace", TEXTS, pattern, r"<\0>", replace_global=everywhere, modes=("never",))
