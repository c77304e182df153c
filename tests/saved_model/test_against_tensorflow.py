"""Each example's program gives TensorFlow's results: on the loaded object, a pickle and saved copies."""

import pickle

import pytest
import tensorflow as tf
from saved_model.comparing import OURS, THEIRS, assert_same, outcome
from saved_model.examples import EXAMPLES

import tfless

pytestmark = pytest.mark.filterwarnings("error:the copy has")

WITHOUT_OBJECTS = ("tf1_saved_model", "tf1_hub_module")
COPIED_FOR_TENSORFLOW = ("tables_saved_twice", "without_a_saver", "custom_resource", "keras3_in_a_module")
"""Each has a kind of state of its own. TensorFlow loads slowly, so it is spared the others."""


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_program_gives_the_same_results(name, saved, tmp_path):
    """A second pass takes the shortcuts, and starts from the state that the first one left."""
    path, program = saved(name)
    theirs, ours = tf.saved_model.load(path), tfless.saved_model.load(path, compile="always")
    first, second = (outcome(program, theirs, THEIRS) for _ in range(2))
    assert_same([outcome(program, ours, OURS) for _ in range(2)], [first, second])

    unpickled = pickle.loads(pickle.dumps(tfless.saved_model.load(path, compile="never")))
    assert_same(outcome(program, unpickled, OURS), first)
    if name in (*WITHOUT_OBJECTS, "children"):  # a dataset's order starts again in a copy
        return
    tfless.save(tmp_path, unpickled)
    assert_same(outcome(program, tfless.saved_model.load(tmp_path, compile="never"), OURS), second)
    if name in COPIED_FOR_TENSORFLOW:
        assert_same(outcome(program, tf.saved_model.load(tmp_path), THEIRS), second)
