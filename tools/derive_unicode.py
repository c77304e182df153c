"""Write the facts of Unicode that TF Text's ops need, by asking the version of ICU that they are built with.

Python's own `unicodedata` follows another version of Unicode in each release.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import icu

FOLDER = Path(__file__).parents[1] / "src/tfless/kernels/text"
ICU_VERSION = "77.1"
CHARACTERS = [chr(point) for point in range(sys.maxunicode + 1) if not 0xD800 <= point <= 0xDFFF]
FORMS = {
    "NFD": ("nfc", icu.UNormalizationMode2.DECOMPOSE),
    "NFC": ("nfc", icu.UNormalizationMode2.COMPOSE),
    "NFKD": ("nfkc", icu.UNormalizationMode2.DECOMPOSE),
    "NFKC": ("nfkc", icu.UNormalizationMode2.COMPOSE),
    "NFKC_CF": ("nfkc_cf", icu.UNormalizationMode2.COMPOSE),
}
PROPERTIES = {
    "space": "[:White_Space:]",
    "punctuation": "[:P:]",
    "dash": "[[:Dash:][:Hyphen:]]",
    "terminal": "[[:SB=ATerm:][:SB=STerm:]]",
    "opening": "[:LB=OP:]",
    "closing": "[[:LB=CL:][:LB=CP:]]",
    "quotation": "[:LB=QU:]",
}


def ranges_without(has_boundary: Callable[[str], bool]) -> list[list[int]]:
    """The first and last code point of each range."""
    ranges: list[list[int]] = []
    for point in (ord(character) for character in CHARACTERS if not has_boundary(character)):
        if ranges and ranges[-1][1] == point - 1:
            ranges[-1][1] = point
        else:
            ranges.append([point, point])
    return ranges


def ends_change(normalizer: icu.Normalizer2, decomposed: dict[str, str], character: str) -> bool:
    """Where ICU must compose a character's replacement again, it takes in the marks that follow too."""
    if character in decomposed and normalizer.normalize(character) not in (character, decomposed[character]):
        return False
    return normalizer.hasBoundaryAfter(character)


def decompositions(data_name: str) -> dict[str, str]:
    """Hangul syllables are left out, since arithmetic gives theirs."""
    decompose = icu.Normalizer2.getInstance(None, data_name, icu.UNormalizationMode2.DECOMPOSE).normalize
    found = ((x, decompose(x)) for x in CHARACTERS if not "\uac00" <= x <= "\ud7a3")
    return {character: parts for character, parts in found if parts != character}


def normalization() -> dict[str, object]:
    by_data_name = {name: decompositions(name) for name in ("nfc", "nfkc", "nfkc_cf")}
    canonical, compatible, folded = by_data_name.values()
    compose = icu.Normalizer2.getNFCInstance().normalize
    normalizers = {form: icu.Normalizer2.getInstance(None, *source) for form, source in FORMS.items()}
    return {
        "combining_classes": [
            [ord(x), number] for x in CHARACTERS if (number := icu.Char.getCombiningClass(x))
        ],
        "compositions": {
            compose(parts[:-1]) + parts[-1]: x for x, parts in canonical.items() if compose(parts) == x
        },
        # Each kind of decomposition holds only what differs from the kind before it.
        "canonical": canonical,
        "compatible": {x: parts for x, parts in compatible.items() if canonical.get(x) != parts},
        "folded": {x: parts for x, parts in folded.items() if compatible.get(x) != parts},
        "joins_previous": {form: ranges_without(x.hasBoundaryBefore) for form, x in normalizers.items()},
        "joins_next": {
            form: ranges_without(partial(ends_change, x, by_data_name[FORMS[form][0]]))
            for form, x in normalizers.items()
        },
    }


def write(name: str, facts: dict[str, object]) -> None:
    (FOLDER / name).write_text(json.dumps(facts, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    if icu.ICU_VERSION != ICU_VERSION:
        sys.exit(f"TF Text is built with ICU {ICU_VERSION}, but this is {icu.ICU_VERSION}")
    write("normalization.json", normalization())
    write("properties.json", {name: "".join(icu.UnicodeSet(pattern)) for name, pattern in PROPERTIES.items()})
