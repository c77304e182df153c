"""TF Text's models beside TensorFlow, warm and from a cold start. Run it in the add-ons' environment.

python -m benchmarks.text [--conformance FOLDER] [--cold]

With --conformance, the cases of the suite addons-text are timed too.
"""

from __future__ import annotations

import argparse
import base64
import importlib
import io
import pickle
import random
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.measuring import duration_text, durations, print_row, run_module

WORDS = 25_000
LENGTH = 128
ROUNDS = 3
WARM_UP_SECONDS = 0.25
LETTERS = "eeeeettttaaaooooiiinnnssshhrrddllcumwfgypbvké"


class Case(NamedTuple):
    """A call of a SavedModel's signature or of its object's attribute, or a run of a serialized graph."""

    label: str
    model: str | bytes
    feeds: Any
    fetches: list[str] | None = None
    initializers: tuple[str, ...] = ()
    attribute: list[str] | None = None


def made_up_language() -> tuple[list[str], list[str]]:
    """Words, commonest first, and sentences of about 20 of them. One word in ten gets an ending."""
    rng = random.Random(0)
    words = list(dict.fromkeys("".join(rng.choices(LETTERS, k=rng.randint(2, 9))) for _ in range(WORDS)))
    drawn = iter(rng.choices(words, [1 / rank for rank in range(1, len(words) + 1)], k=100_000))

    def word() -> str:
        return next(drawn) + rng.choices(["", ",", next(drawn)[:3]], [8, 1, 1])[0]

    return words, [
        " ".join(word() for _ in range(rng.randint(10, 30))).capitalize() + "." for _ in range(2000)
    ]


def made_cases(folder: Path) -> Iterator[Case]:
    import sentencepiece
    import tensorflow as tf
    import tensorflow_text as text

    words, sentences = made_up_language()
    endings = [f"##{x}" for x in (*LETTERS, *words[:5000])]
    vocabulary = list(dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", "[SEP]", *".,", *LETTERS, *words, *endings]))
    (folder / "vocabulary.txt").write_text("\n".join(vocabulary), "utf-8")
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(sentences),
        model_writer=(pieces := io.BytesIO()),
        vocab_size=4000,
        minloglevel=2,
    )
    tokenizers = {
        "BERT": text.BertTokenizer(str(folder / "vocabulary.txt"), lower_case=True),
        "Fast BERT": text.FastBertTokenizer(vocabulary, lower_case_nfd_strip_accents=True),
        "SentencePiece": text.SentencepieceTokenizer(pieces.getvalue()),
    }

    def preprocess(tokenizer: Any, sentences: Any) -> dict[str, Any]:
        ids = tf.cast(tokenizer.tokenize(sentences), tf.int32).merge_dims(1, -1)
        ids, segments = text.combine_segments(text.RoundRobinTrimmer(LENGTH - 2).trim([ids]), 2, 3)
        ids, mask = text.pad_model_inputs(ids, LENGTH)
        return {"ids": ids, "mask": mask, "segments": text.pad_model_inputs(segments, LENGTH)[0]}

    for name, tokenizer in tokenizers.items():
        module = tf.Module()
        module.tokenizer = tokenizer
        serve = tf.function(partial(preprocess, tokenizer), [tf.TensorSpec([None], tf.string, "sentences")])
        tf.saved_model.save(module, str(folder / name), serve)
        for count in (1, 256):
            batch = np.array([x.encode() for x in sentences[:count]], object)
            yield Case(f"{name}, {count} at once", str(folder / name), {"sentences": batch})


def suite_cases(conformance: Path) -> Iterator[Case]:
    """The first step of each case that is fed."""
    sys.path.append(str(conformance))
    cases = importlib.import_module("cases")
    for case in cases.read_suite(conformance / "suites/addons-text.jsonl.xz"):
        model = (
            str((conformance / case["model"]).resolve())
            if "model" in case
            else base64.b64decode(case["graph"])
        )
        place, step = next(
            (place, x) for place, x in enumerate(case["steps"]) if x.get("feeds") or "call" in x
        )
        if "call" in step:
            yield Case(
                case["name"],
                model,
                cases.decode_nest(step["args"], tensor=np.asarray),
                attribute=step["call"],
            )
        else:
            feeds = {name: cases.decode(tensor) for name, tensor in step["feeds"].items()}
            initializers = tuple(name for earlier in case["steps"][:place] for name in earlier["fetches"])
            yield Case(case["name"], model, feeds, step.get("fetches"), initializers)


def object_call(loaded: Any, case: Case, feeds: list[Any]) -> Callable[[], Any]:
    for name in case.attribute or ():
        loaded = getattr(loaded, name)
    return partial(loaded, *feeds)


def tfless_call(case: Case) -> Callable[[], Any]:
    import tfless

    if case.attribute is not None:
        return object_call(tfless.saved_model.load(case.model), case, case.feeds)
    if isinstance(case.model, str):
        return partial(tfless.load(case.model).signatures["serving_default"], **case.feeds)
    session = tfless.Session(tfless.Graph.from_bytes(case.model))
    session.run(list(case.initializers))
    return partial(session.run, case.fetches, case.feeds)


def tensorflow_call(case: Case) -> Callable[[], Any]:
    import tensorflow as tf
    import tensorflow_text  # noqa: F401

    if case.attribute is not None:
        loaded = tf.saved_model.load(case.model)
        call = object_call(loaded, case, list(map(tf.constant, case.feeds)))
        return lambda keep_alive=loaded: call()
    session, v1 = tf.compat.v1.Session(graph=tf.Graph()), tf.compat.v1
    with session.graph.as_default():
        if isinstance(case.model, str):
            signature = v1.saved_model.load(session, ["serve"], case.model).signature_def["serving_default"]
            fetches: Any = {key: tensor.name for key, tensor in signature.outputs.items()}
            fed = [signature.inputs[key].name for key in case.feeds]
        else:
            v1.import_graph_def(v1.GraphDef.FromString(case.model), name="")
            session.run(list(case.initializers))
            fetches, fed = case.fetches, list(case.feeds)
    return partial(session.run, fetches, dict(zip(fed, case.feeds.values())))


ENGINES = {"tensorflow": tensorflow_call, "tfless": tfless_call}


def warm_times(case: Case, seconds: float) -> list[float]:
    """Each engine's median call, in the best of a few rounds that they take in turn."""
    theirs, ours = (load(case) for load in ENGINES.values())
    wanted, answers = theirs(), ours()
    for key in wanted if isinstance(wanted, dict) else ():
        is_float = np.asarray(wanted[key]).dtype.kind == "f"
        check = partial(np.testing.assert_allclose, atol=1e-5) if is_float else np.testing.assert_array_equal
        check(answers[key], wanted[key], err_msg=case.label)
    for call in (theirs, ours):
        durations(call, WARM_UP_SECONDS)
    rounds = [[statistics.median(durations(call, seconds)) for call in (theirs, ours)] for _ in range(ROUNDS)]
    return list(map(min, zip(*rounds)))


def cold_times(case: Case, folder: Path) -> Iterator[float]:
    """From the start of a process to its end, with one answer between."""
    (folder / "case.pickle").write_bytes(pickle.dumps(tuple(case)))
    for engine in ENGINES:
        before = time.perf_counter()
        run_module("benchmarks.text", "--answer-once", engine, folder / "case.pickle")
        yield time.perf_counter() - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--conformance", type=Path)
    parser.add_argument("--only", default="", help="a regular expression for the labels of the cases")
    parser.add_argument("--cold", action="store_true")
    parser.add_argument("--seconds", type=float, default=0.2, help="for each round")
    parser.add_argument("--answer-once", nargs=2, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.answer_once:
        engine, path = args.answer_once
        ENGINES[engine](Case(*pickle.loads(Path(path).read_bytes())))()
        return
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cases = [*made_cases(folder), *(suite_cases(args.conformance) if args.conformance else ())]
        print_row("cold start" if args.cold else "warm call", [*ENGINES, "ratio"])
        for case in cases:
            if re.search(args.only, case.label):
                theirs, ours = cold_times(case, folder) if args.cold else warm_times(case, args.seconds)
                print_row(case.label, [duration_text(theirs), duration_text(ours), f"{theirs / ours:.1f}x"])


if __name__ == "__main__":
    main()
