"""A saved copy keeps the objects beside whatever signatures and state a program has added."""

import numpy as np
import pytest
import tensorflow as tf
from saved_model.examples import X

import tfless
from tfless import ops

pytestmark = pytest.mark.filterwarnings("error:the copy has")


def test_signatures_of_a_programs_own_become_functions(saved, tmp_path):
    model = tfless.load(saved("tables")[0])
    own = model.signatures["serving_default"]
    scope = tfless.Scope(model.graph)
    doubled = ops.Mul(scope, scope.output(own.outputs["seen"].name), 2)
    signatures = {"renamed": own, "doubled": model.signature({"a/b": own.inputs["words"]}, {"y": doubled})}
    tfless.save(tmp_path / "first", model.session, signatures)
    tfless.save(tmp_path / "second", tfless.load(tmp_path / "first").session)
    for load in (tf.saved_model.load, tfless.saved_model.load):
        copy, words = load(tmp_path / "second"), tf.constant(["a"])
        assert sorted(copy.signatures) == ["doubled", "renamed"]
        assert copy.count(words)["seen"].numpy() == [11]
        assert copy.signatures["renamed"](words)["seen"].numpy() == [12]
        assert copy.signatures["doubled"](**{"a/b": words})["y"].numpy() == [26]


def test_state_outside_the_objects_is_kept_and_a_signature_on_it_drops_them(saved, tmp_path):
    model = tfless.load(saved("children")[0])
    added = tfless.Variable(tfless.Scope(model.graph).with_name("added"), X)
    read = ops.Identity(tfless.Scope(model.graph).with_name("read"), added)
    model.session.initialize()
    model.session.run(added.assign(-X))
    tfless.save(tmp_path / "first", model.session)
    tfless.save(tmp_path / "second", tfless.load(tmp_path / "first").session)
    copy = tfless.saved_model.load(tmp_path / "second")
    np.testing.assert_array_equal(copy.same.session.run("read:0"), -X)
    theirs = tf.saved_model.load(tmp_path / "second")
    assert copy.same([1]) == theirs.same([1.0]).numpy() == 2

    with tf.GradientTape() as tape:
        tape.watch(x := tf.constant([0.2]))
        y = theirs.rounded(x)
    assert tape.gradient(y, x).numpy() == [3]

    with pytest.warns(UserWarning, match="not the model's objects.*'serving_default'.*'added'"):
        tfless.save(tmp_path / "plain", model.session, model.signature({}, {"y": read}))
    np.testing.assert_array_equal(tfless.load(tmp_path / "plain")()["y"], -X)


def test_tensorflow_1_loads_the_copy(saved, tmp_path):
    m = tfless.saved_model.load(saved("tables")[0])
    m.count(["a"])
    tfless.save(tmp_path, m.session)
    with tf.compat.v1.Session(graph=tf.Graph()) as session:
        signature = tf.compat.v1.saved_model.load(session, ["serve"], str(tmp_path)).signature_def[
            "serving_default"
        ]
        assert session.run(signature.outputs["seen"].name, {signature.inputs["words"].name: ["a"]}) == [12]
