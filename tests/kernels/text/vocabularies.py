"""Small vocabularies for the generated text."""

import io
import random
import tempfile
from functools import cache

import sentencepiece
from kernels.text.texts import ALPHABETS, lexicon, random_text

SMALL_RULES = "41\t61\n9\t20\nFB01\t66 69\n200B\t\n65 301\tE9\n3000\t20\n"
"""Normalization rules of each kind, to stand in for NFKC's quarter of a megabyte."""


@cache
def wordpieces(suffix="##"):
    rng = random.Random(1)
    words = [*lexicon(), *(word.lower() for word in lexicon())]
    letters = [x for alphabet in ALPHABETS.values() for x in alphabet[:30]]
    starts = [word[: rng.randint(1, 4)] for word in words] + rng.sample(words, 100) + letters
    ends = [suffix + x for x in [word[rng.randrange(len(word)) :] for word in words] + letters]
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *".,!?'#\u3002", *starts, *ends]
    return [token.encode() for token in dict.fromkeys(tokens)]


@cache
def phrases():
    rng = random.Random(2)
    pairs = [" ".join(rng.sample(lexicon(), 2)) for _ in range(300)]
    return list(
        dict.fromkeys(["<UNK>", ".", "'s", "!", *lexicon(), *pairs, *(f"{x} ." for x in lexicon()[::3])])
    )


@cache
def sentencepiece_model(rules="small", **options):
    rng = random.Random(3)
    sentences = [random_text(rng, is_clean=True) for _ in range(1500)]
    model = io.BytesIO()
    with tempfile.NamedTemporaryFile("w") as file:
        file.write(SMALL_RULES)
        file.flush()
        normalization = (
            {"normalization_rule_tsv": file.name} if rules == "small" else {"normalization_rule_name": rules}
        )
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(sentences),
            model_writer=model,
            **{
                "vocab_size": 1500,
                "character_coverage": 0.98,
                "hard_vocab_limit": False,
                **normalization,
                **options,
            },
            num_threads=1,
            minloglevel=2,
        )
    return model.getvalue()
