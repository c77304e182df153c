"""A target that changes a SavedModel's object graph, and then uses every object that it can reach."""

import pickle
import pydoc
import shutil
from contextlib import suppress
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import tfless
from tfless.errors import OpError
from tfless.formats.protos import Message, parse_message, parse_text_message
from tfless.saved_model import Asset, Function, SavedObject, Table, Variable
from tfless.saved_model.callables import Callables
from tools.fuzz import supervisor
from tools.fuzz.checkpoints import Case
from tools.fuzz.mutation import TEXTS, integer, messages_in, mutate_message

_MODEL = Path(__file__).parents[2] / "examples/sentiment/model"
_IDENTIFIERS = ("trackable_list_wrapper", "trackable_dict_wrapper", "signature_map", "_generic_user_object")
_TEXT = "tensor_spec_value { dtype: DT_STRING shape { dim { size: -1 } } }"
_SHAPE = "tensor_shape_value { dim { size: -1 } dim { size: 2 } }"
_STRING, _INT64 = "tensor_dtype_value: DT_STRING", "tensor_dtype_value: DT_INT64"


def _tuple(*items: str) -> str:
    return f"tuple_value {{ {' '.join(f'values {{ {item} }}' for item in items)} }}"


def _type_spec(kind: str, *state: str) -> str:
    return f"type_spec_value {{ type_spec_class: {kind} type_state {{ {_tuple(*state)} }} }}"


_STRUCTURES = (
    _TEXT, _SHAPE, _STRING, "bool_value: true", "none_value {}", _tuple(_TEXT, "int64_value: 1"),
    "numpy_value { dtype: DT_INT32 tensor_shape { dim { size: 2 } } int_val: 1 }",
    f"dict_value {{ fields {{ key: 'a' value {{ {_TEXT} }} }} }}",
    f"named_tuple_value {{ name: 'T' values {{ key: 'a' value {{ {_TEXT} }} }} }}",
    _type_spec("RAGGED_TENSOR_SPEC", _SHAPE, _STRING, "int64_value: 1", _INT64),
    _type_spec("RAGGED_TENSOR_SPEC", _SHAPE, _STRING, "int64_value: 0", _INT64, _TEXT),
    _type_spec("SPARSE_TENSOR_SPEC", _SHAPE, _STRING),
    _type_spec("INDEXED_SLICES_SPEC", _SHAPE, _STRING, _INT64, _INT64, _SHAPE),
    _type_spec("VARIABLE_SPEC", _SHAPE, _STRING),
    _type_spec("DATA_DATASET_SPEC", _TEXT, _SHAPE),
    _type_spec("EXTENSION_TYPE_SPEC", _tuple("string_value: 'a'", _TEXT)),
    _type_spec("OPTIONAL_SPEC", _TEXT),
)  # fmt: skip
"""What the example's own functions lack."""

_WORDS = ["a fine film"]
_ARGUMENTS = (
    _WORDS,
    _WORDS,
    {"a": _WORDS},
    (_WORDS, 1),
    [_WORDS],
    True,
    tfless.Sparse([[0, 0]], _WORDS, [1, 2]),
)


def _change(rng: Random, objects: Message) -> None:
    node = rng.choice(objects.nodes)
    number = (
        rng.randrange(len(objects.nodes)) if rng.random() < 0.9 else max(-1, min(integer(rng), 2**31 - 1))
    )
    function = objects.concrete_functions[rng.choice(sorted(objects.concrete_functions))]
    match rng.randrange(10):
        case 0:
            names = ("0", "3", "9999999", "__call__", "_create_resource", "signatures", *TEXTS)
            rng.choice([node.children, node.children, node.dependencies]).add(
                local_name=rng.choice(names), node_id=number
            )
        case 1 if node.children:
            rng.choice(node.children).node_id = number
        case 2:
            node.user_object.identifier = rng.choice(_IDENTIFIERS)
        case 3 if function.bound_inputs:
            function.bound_inputs[rng.randrange(len(function.bound_inputs))] = number
        case 4 | 5 | 6:
            inside = messages_in(rng.choice([node, function, function]))
            values = [message for message in inside if message.DESCRIPTOR.name == "StructuredValue"]
            for value in rng.sample(values, min(1, len(values))):
                value.CopyFrom(
                    parse_text_message("tensorflow.StructuredValue", rng.choice(_STRUCTURES).encode())
                )
                if rng.random() < 0.3:
                    mutate_message(rng, value)
        case _:
            mutate_message(rng, rng.choice([node, node, function]))


def _uses(rng: Random, item: Any) -> list[Any]:
    uses = [lambda: repr(item), lambda: dir(item)]
    if isinstance(item, Function):
        given = rng.choice(_ARGUMENTS)
        return [*uses, lambda: [item(given), item(given)], item, lambda: item(text=given)]
    if isinstance(item, Variable):
        return [*uses, lambda: item.assign(item.numpy())]
    if isinstance(item, Table):
        return [*uses, item.size, lambda: item.lookup(_WORDS)]
    return (
        [*uses, lambda: item.asset_path] if isinstance(item, Asset) else [*uses, lambda: pydoc.getdoc(item)]
    )


def _attempt(use: Any) -> Any:
    """A refusal of one object must not spare the others their turn."""
    try:
        return use()
    except OpError as error:
        if supervisor.fault_in(error):
            raise
        return None


def _use_all(rng: Random, root: Any) -> None:
    pending, seen = [root], {}
    while pending:
        if id(item := pending.pop()) in seen:
            continue
        seen[id(item)] = item
        if isinstance(item, list | dict):
            pending += filter(
                lambda child: child is not None, item.values() if isinstance(item, dict) else item
            )
        elif isinstance(item, SavedObject):
            for use in _uses(rng, item):
                _attempt(use)
            children = item._origin.children
            pending += [_attempt(partial(children.get, name)) for name in children if "destroy" not in name]


def object_graph(folder: Path) -> Case:
    path = shutil.copytree(_MODEL, folder / "model")
    original = (path / "saved_model.pb").read_bytes()

    def case(rng: Random) -> None:
        model = parse_message("tensorflow.SavedModel", original)
        for _ in range(rng.choice((1, 1, 2, 4))):
            _change(rng, model.meta_graphs[0].object_graph_def)
        (path / "saved_model.pb").write_bytes(model.SerializeToString())
        root = tfless.saved_model.load(path, compile="never")
        _use_all(rng, root)
        if isinstance(root, SavedObject):
            callables = Callables(root._origin.session.graph.stored)
            for name in callables.numbers:
                _attempt(partial(callables.signature, name))
            if rng.random() < 0.2:
                pickle.loads(pickle.dumps(root))

    with suppress(OpError):
        case(Random(0))  # so that no input is charged for the imports
    return case
