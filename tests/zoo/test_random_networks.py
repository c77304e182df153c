"""Set TFLESS_TEST_SEEDS for a longer run."""

import contextlib
import os

import numpy as np
import pytest
import tensorflow as tf
from zoo.random_networks import Recipe
from zoo.random_recurrences import Recurrence

import tfless
from oracle import Failure, assert_same, check_graph, outcome, v1_control_flow

SEEDS = int(os.environ.get("TFLESS_TEST_SEEDS", 30))


def flavour(seed):
    return v1_control_flow() if seed % 3 == 0 else contextlib.nullcontext()


def spoiled(rng, x):
    return np.where(rng.random(x.shape) < 0.1, rng.choice([np.nan, np.inf, -np.inf], x.shape), x)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_chain_is_the_same_in_every_mode(seed):
    """The dataflow executor is the reference, as TensorFlow's kernels disagree on empty tensors and NaN."""
    recipe = Recipe(seed)
    with tf.Graph().as_default() as graph, flavour(seed):
        steps = recipe.build()
    fetches = [tensor.name for tensor in steps[0][0]]
    feeds = [{tensor.name: value for tensor, value in step[1].items()} for step in steps]
    feeds.append({name: spoiled(recipe.draw.rng, x) for name, x in feeds[0].items()})
    data, outcomes = graph.as_graph_def().SerializeToString(), {}
    for mode in ("never", "python", "always"):
        with tfless.Session(tfless.Graph.from_bytes(data), compile=mode) as session:
            outcomes[mode] = [outcome(session.run, fetches, feed) for feed in feeds]
    for mode in ("python", "always"):
        assert_same(outcomes[mode], outcomes["never"], mode, rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("seed", range(SEEDS // 5))
def test_chain_as_the_map_of_a_dataset(seed):
    check_graph(Recipe(seed).build_dataset, rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("seed", range(SEEDS // 5))
def test_recurrence(seed):
    with flavour(seed):
        wanted = check_graph(Recurrence(seed).build, modes=("always",))
    assert not isinstance(wanted[0], Failure)
