"""A damaged object graph is refused with its cause, and leaves the signatures usable."""

import shutil

import pytest

import tfless
from inspecting import SENTIMENT, output_of
from tfless import errors, limits
from tfless.formats.protos import parse_message


def edited(folder, edit):
    path = shutil.copytree(SENTIMENT, folder / "model")
    model = parse_message("tensorflow.SavedModel", (path / "saved_model.pb").read_bytes())
    edit(model.meta_graphs[0].object_graph_def)
    (path / "saved_model.pb").write_bytes(model.SerializeToString())
    return path


def number_of(objects, *path):
    number = 0
    for name in path:
        number = next(x.node_id for x in objects.nodes[number].children if x.local_name == name)
    return number


def trace_of(objects, *path):
    return objects.concrete_functions[objects.nodes[number_of(objects, *path)].function.concrete_functions[0]]


def add_lists(objects, depth, last_index="0"):
    parent, name = objects.nodes[0], "nested"
    for _ in range(depth):
        parent.children.add(local_name=name, node_id=len(objects.nodes))
        parent, name = objects.nodes.add(user_object={"identifier": "trackable_list_wrapper"}), "0"
    parent.children.add(local_name=last_index, node_id=number_of(objects, "nested"))


def make_table_from_itself(objects):
    trace_of(objects, "table", "_create_resource").bound_inputs.append(number_of(objects, "table"))


def capture_the_root(objects):
    trace_of(objects, "serve").bound_inputs[0] = 0


DAMAGE = {
    "refers to object 999": lambda x: x.nodes[0].children.add(local_name="a", node_id=999),
    "refers to object -1": lambda x: trace_of(x, "serve").bound_inputs.append(-1),
    "of no known kind": lambda x: x.nodes.add(),
    "does not describe the function": lambda x: x.ClearField("concrete_functions"),
    "cycle of objects": make_table_from_itself,
    "object 0 is in a cycle": lambda x: x.nodes[0].dependencies.add(node_id=0),
    "does not take the tensors": lambda x: trace_of(x, "serve").bound_inputs.pop(),
    "has no tensor": capture_the_root,
    "empty value": lambda x: trace_of(x, "serve").output_signature.Clear(),
    "does not give the tensors": lambda x: trace_of(x, "serve").output_signature.dict_value.fields.pop(
        "score"
    ),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_damage_is_named(cause, tmp_path):
    path = edited(tmp_path, DAMAGE[cause])
    with pytest.raises(errors.DataLossError, match=cause):
        tfless.saved_model.load(path, compile="never").serve(["a fine film"])
    assert tfless.load(path, compile="never")(text=["a fine film"])["label"].shape == (1,)


def test_show_and_save_say_that_the_objects_are_damaged(tmp_path):
    path = edited(tmp_path, DAMAGE["refers to object 999"])
    assert "Callables: the model's object graph is damaged" in output_of("show", path)
    with pytest.warns(UserWarning, match="not the model's objects.*damaged"):
        tfless.save(tmp_path / "copy", tfless.load(path).session)
    assert list(tfless.saved_model.load(tmp_path / "copy").signatures) == ["serving_default"]


def test_a_copy_without_objects_never_replaces_the_original(tmp_path):
    path = edited(tmp_path, DAMAGE["refers to object 999"])
    before = (path / "saved_model.pb").read_bytes()
    with pytest.raises(errors.FailedPreconditionError, match="save it elsewhere"):
        tfless.save(path, tfless.load(path).session)
    assert (path / "saved_model.pb").read_bytes() == before


def test_lists_may_be_deep_and_hold_themselves_up_to_the_limits(tmp_path):
    path = edited(tmp_path / "deep", lambda x: add_lists(x, limits.MAX_OBJECT_DEPTH))
    inner = outer = tfless.saved_model.load(path).nested
    for _ in range(limits.MAX_OBJECT_DEPTH):
        (inner,) = inner
    assert inner is outer
    with pytest.raises(errors.ResourceExhaustedError, match="objects inside one another"):
        tfless.saved_model.load(edited(tmp_path / "deeper", lambda x: add_lists(x, 100_000)))
    with pytest.raises(errors.ResourceExhaustedError, match="items in a model's lists"):
        tfless.saved_model.load(edited(tmp_path / "long", lambda x: add_lists(x, 1, "9" * 30))).nested  # noqa: B018


def test_an_asset_path_stays_in_the_model(saved, tmp_path):
    path = shutil.copytree(saved("tables")[0], tmp_path / "model")
    (path / "assets/note.txt").unlink()
    (path / "assets/note.txt").symlink_to(__file__)
    with pytest.raises(errors.PermissionDeniedError, match="allow_read"):
        tfless.saved_model.load(path).note.asset_path  # noqa: B018
