"""Generated text in many scripts, with marks, controls, odd spaces and malformed UTF-8."""

import random
import sys
from functools import cache

import numpy as np

from tfless.kernels.text.sentences import EMOTICONS


def span(first, last):
    return "".join(map(chr, range(first, last + 1)))


ALPHABETS = {
    "English": "etaoinshrdlucmfwypETA",
    "accented Latin": "aeinost" * 9 + span(0xC0, 0x17F) + span(0x1E9E, 0x1EB9),
    "Greek": span(0x386, 0x3CE) + span(0x1F80, 0x1F8F),
    "Cyrillic": span(0x400, 0x45F),
    "Hebrew": span(0x5B0, 0x5C7) + span(0x5D0, 0x5EA),
    "Arabic": span(0x621, 0x655) + span(0xFEF5, 0xFEFC) + "\ufdfa",
    "Indic": span(0x915, 0x95F)
    + span(0x9BC, 0x9DF)
    + span(0xBBE, 0xBD7)
    + span(0xCBF, 0xCD6)
    + span(0xDCA, 0xDDF),
    "Thai": span(0xE01, 0xE4E),
    "Tibetan": span(0xF40, 0xF84),
    "Han": span(0x4E00, 0x4E3F) + span(0xF900, 0xF907) + span(0x20000, 0x20003) + span(0x2CEAE, 0x2CEB1),
    "kana": span(0x3041, 0x30FF) + span(0xFF66, 0xFF9F),
    "Hangul": span(0xAC00, 0xAC3B)
    + span(0x1100, 0x1112)
    + span(0x1161, 0x1175)
    + span(0x11A7, 0x11C3)
    + "\u3131\u314f\u3133",
    "emoji": span(0x1F600, 0x1F60F) + "\u200d\ufe0f\U0001f3fb",
    "digits and signs": "0123456789" * 3
    + span(0xFF10, 0xFF2F)
    + span(0x2150, 0x216F)
    + span(0xFB00, 0xFB06)
    + "\u2126\u212b",
    "marks": "aeoAU<=\u03b1\uac00" * 4 + span(0x300, 0x345) + "\u00ad\u034f\u11a8",
    "new in Unicode 16": span(0x16D63, 0x16D6A)
    + span(0x1611E, 0x16129)
    + span(0x113B8, 0x113C9)
    + "\U00011382\U0001138b\U000105d2\u0307",
}
SEPARATORS = [" "] * 40 + [
    "",
    "  ",
    "\t",
    "\n",
    "\r\n",
    "\x0b",
    "\x1c",
    "\x85",
    "\xa0",
    "\u1680",
    "\u2003",
    "\u2028",
    "\u3000",
]
SIGNS = [
    *"....,,!?'\"()[]<>#$-~`",
    *"\u2026\u3002\uff01\uff09\u00bf\u00bb\u201d\u0964\u055c\u037e\ufd3f\u2581\ufffd\x01\x7f\u200b\ufeff",
    "...", "''", "##", "##a", "U.S.", "A.", "'s", "'ll", ".)", "?!", "[unused1]", "[UNK]", "<s>",
    "1000", "....", "eee",
]  # fmt: skip
MALFORMED = [
    b"\x80", b"\xbf\xbf", b"\xc0\xaf", b"\xc3", b"\xe0\x80\x80", b"\xe2\x82", b"\xed\xa0\x80",
    b"\xf0\x9f\x98", b"\xf4\x90\x80\x80", b"\xf8", b"\xff", b"\0",
]  # fmt: skip
NEW_IN_UNICODE_15_1 = {*range(0x2FFC, 0x3000), 0x31EF, *range(0x2EBF0, 0x2EE5E)}
"""A known difference: TensorFlow's RE2 has them in no class, and the google-re2 package has."""


def random_word(rng, alphabet, longest=7):
    return "".join(rng.choices(alphabet, k=rng.randint(1, longest)))


@cache
def lexicon():
    """Words that come often enough for a vocabulary to hold them."""
    rng = random.Random(0)
    return [random_word(rng, x) for x in [*ALPHABETS.values(), *[ALPHABETS["English"]] * 8] for _ in range(8)]


def any_character(rng):
    point = rng.randrange(rng.choice([0x3400, 0x10000, 0x20000, sys.maxunicode + 1]))
    return b"?" if point in NEW_IN_UNICODE_15_1 else chr(point).encode(errors="surrogatepass")


def random_part(rng, is_clean):
    draw = rng.random()
    if draw < 0.45:
        return rng.choice(lexicon()).encode()
    if draw < 0.68:
        return random_word(rng, rng.choice(list(ALPHABETS.values()))).encode()
    if draw < 0.88 or is_clean:
        return rng.choice(SIGNS).encode()
    if draw < 0.9:
        return rng.choice(EMOTICONS).encode()
    if draw < 0.905:
        return random_word(rng, ALPHABETS["English"], 150).encode()
    return any_character(rng) if draw < 0.98 else rng.choice(MALFORMED)


def random_text(rng, most_parts=9, is_clean=False):
    parts = [random_part(rng, is_clean) for _ in range(rng.randint(0, most_parts))]
    text = b"".join(rng.choice(SEPARATORS if rng.random() < 0.7 else [""]).encode() + part for part in parts)
    return text if rng.random() < 0.8 else text + rng.choice(SEPARATORS).encode()


def random_texts(rng, count, most_parts=9):
    return np.array([random_text(rng, most_parts) for _ in range(count)], object)


def random_words(rng, count):
    words = [
        b"".join(random_part(rng, False) for _ in range(rng.choice([0, 1, 1, 1, 2]))) for _ in range(count)
    ]
    return np.array(words, object)


@cache
def every_character():
    """Each code point that may have a meaning, after a letter and before an accent and after a full stop."""
    characters = [
        chr(x).encode(errors="surrogatepass") for x in [*range(1, 0x33000), *range(0xE0000, 0xE1000)]
    ]
    groups = (characters[start : start + 64] for start in range(0, len(characters), 64))
    return np.array([b" ".join(b"a%s\xcc\x81.%s" % (x, x) for x in group) for group in groups], object)
