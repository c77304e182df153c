"""Kernels of TF Text. Tokens and offsets are TensorFlow's, oddities included."""

from tfless.kernels.registry import family

with family("text"):
    from tfless.kernels.text import (  # noqa: F401
        fast_bert,
        fast_sentence_piece,
        normalizing,
        phrases,
        regex_split,
        rouge,
        sentence_piece,
        sentences,
        sequences,
        spanning_trees,
        spans,
        splitting,
        tagging,
        wordpiece,
    )
