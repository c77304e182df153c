"""Trains the example model with TensorFlow and exports it: `python train.py [FOLDER]`.

The model takes raw text, looks its words up in a vocabulary file and reads them with a GRU. The sentences
come from the small grammar below, which also gives their labels. Word order matters in it: "not" turns the
next adjective round, and the clause after "but" decides. The model knows no other English.
"""

import random
import sys
import tempfile
from pathlib import Path

import tensorflow as tf

THINGS = ["film", "book", "food", "service", "hotel", "music", "story", "ending", "acting", "room", "coffee"]
ADJECTIVES = {
    True: ["good", "great", "wonderful", "excellent", "lovely", "superb", "brilliant", "delightful", "fun"],
    False: ["bad", "awful", "terrible", "boring", "dull", "poor", "dreadful", "horrible", "disappointing"],
}
VERBS = {True: ["loved", "liked", "enjoyed"], False: ["hated", "disliked", "regretted"]}
ADVERBS = ["", "", "", "very", "really", "quite"]
UNKNOWN_WORD = "xyzzy"
"""Left out of the vocabulary, so that the model learns to pass over words that it does not know."""
EMBEDDING_SIZE, STATE_SIZE, BATCH_SIZE, STEPS = 8, 16, 64, 1200


def clause(rng: random.Random, positive: bool) -> str:
    thing, adverb, negated = rng.choice(THINGS), rng.choice(ADVERBS), rng.random() < 0.3
    adjective = f"{'not ' * negated}{adverb} {rng.choice(ADJECTIVES[positive != negated])}"
    return rng.choice(
        [
            f"the {thing} {rng.choice(['was', 'is'])} {adjective}",
            f"{rng.choice(['', 'it was'])} {adjective}",
            f"{rng.choice(['', 'what'])} a {adverb} {rng.choice(ADJECTIVES[positive])} {thing}",
            f"{rng.choice(['i', 'we'])} {adverb} {rng.choice(VERBS[positive])} the {thing}",
        ]
    )


def sentence(rng: random.Random, positive: bool) -> str:
    opening = rng.choice(["", f"{clause(rng, positive)} and", f"{clause(rng, not positive)} but"])
    words = f"{opening} {clause(rng, positive)}".split()
    for _ in range(rng.randrange(3)):
        words.insert(rng.randrange(len(words) + 1), UNKNOWN_WORD)
    return " ".join(words)


def examples(rng: random.Random, count: int) -> tuple[list[str], list[bool]]:
    labels = [rng.random() < 0.5 for _ in range(count)]
    return [sentence(rng, label) for label in labels], labels


def weights(name: str, *shape: int) -> tf.Variable:
    return tf.Variable(tf.random.normal(shape, stddev=0.3), name=name)


class Sentiment(tf.Module):
    def __init__(self, vocabulary: Path, word_count: int) -> None:
        lines = tf.lookup.TextFileIndex
        words = tf.lookup.TextFileInitializer(
            str(vocabulary), tf.string, lines.WHOLE_LINE, tf.int64, lines.LINE_NUMBER
        )
        self.table = tf.lookup.StaticHashTable(words, default_value=word_count)
        self.embedding = weights("embedding", word_count + 1, EMBEDDING_SIZE)
        self.gates = weights("gates", EMBEDDING_SIZE + STATE_SIZE, 2 * STATE_SIZE)
        self.candidate = weights("candidate", EMBEDDING_SIZE + STATE_SIZE, STATE_SIZE)
        self.readout = weights("readout", STATE_SIZE, 1)

    def logits(self, text: tf.Tensor) -> tf.Tensor:
        with tf.name_scope("words"):
            letters = tf.strings.regex_replace(tf.strings.lower(text), "[^a-z]", " ")
            tokens = tf.compat.v1.strings.split(letters)
            ids = tf.sparse.to_dense(tokens.with_values(self.table.lookup(tokens.values)), default_value=-1)
            vectors = tf.gather(self.embedding, tf.maximum(ids, 0))
        with tf.name_scope("gru"):
            state = tf.zeros([tf.shape(ids)[0], STATE_SIZE])
            for step in tf.range(tf.shape(ids)[1]):
                word = vectors[:, step]
                update, reset = tf.split(tf.sigmoid(tf.concat([word, state], 1) @ self.gates), 2, axis=1)
                proposed = tf.tanh(tf.concat([word, reset * state], 1) @ self.candidate)
                state = tf.where(ids[:, step, None] >= 0, state + update * (proposed - state), state)
        with tf.name_scope("readout"):
            return tf.squeeze(state @ self.readout, 1)

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string)])
    def serve(self, text: tf.Tensor) -> dict[str, tf.Tensor]:
        score = tf.sigmoid(self.logits(text))
        return {"label": tf.where(score > 0.5, "positive", "negative"), "score": score}


def train(model: Sentiment, rng: random.Random, steps: int) -> None:
    optimizer = tf.keras.optimizers.Adam(0.01)

    @tf.function
    def learn(texts: tf.Tensor, labels: tf.Tensor) -> None:
        targets = 0.02 + 0.96 * tf.cast(labels, tf.float32)  # smoothed, so that scores do not saturate
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.nn.sigmoid_cross_entropy_with_logits(targets, model.logits(texts)))
        gradients = map(tf.convert_to_tensor, tape.gradient(loss, model.trainable_variables))
        optimizer.apply_gradients(zip(gradients, model.trainable_variables))

    for _ in range(steps):
        learn(*map(tf.constant, examples(rng, BATCH_SIZE)))


def main(folder: Path, steps: int = STEPS) -> None:
    rng = random.Random(0)
    tf.random.set_seed(0)
    words = sorted(set(" ".join(examples(rng, 2000)[0]).split()) - {UNKNOWN_WORD})
    with tempfile.TemporaryDirectory() as scratch:
        vocabulary = Path(scratch, "words.txt")
        vocabulary.write_text("".join(f"{word}\n" for word in words))
        model = Sentiment(vocabulary, len(words))
        train(model, rng, steps)
        tf.saved_model.save(model, str(folder), signatures=model.serve)
    texts, labels = examples(rng, 1000)
    right = (model.serve(texts)["score"].numpy() > 0.5) == labels
    print(f"{right.mean():.1%} right on {len(texts)} more sentences from the same grammar")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent / "model")
