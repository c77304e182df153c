"""Targets for Keras files: the bytes of HDF5, and the values in a config."""

import json
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

import h5py
import numpy as np

import tfless
from tools.fuzz.checkpoints import Case
from tools.fuzz.mutation import TEXTS, integer, mutate_bytes

_WINDOW = {"kernel_size": [2, 2], "strides": [1, 1], "padding": "same", "dilation_rate": [1, 1]}
_INNER = [{"class_name": "Dense", "config": {"name": "inner", "units": 2, "activation": "relu"}}]
_LAYERS = [
    ("InputLayer", "x", {"batch_input_shape": [None, 4, 4, 1], "dtype": "float32"}, []),
    ("Conv2D", "conv", {**_WINDOW, "filters": 2}, [(2, 2, 1, 2), (2,)]),
    ("BatchNormalization", "norm", {"axis": [3], "epsilon": 0.001}, [(2,)] * 4),
    ("MaxPooling2D", "pool", {"pool_size": [2, 2]}, []),
    ("Reshape", "steps", {"target_shape": [4, -1]}, []),
    ("SimpleRNN", "rnn", {"units": 3, "activation": "tanh"}, [(2, 3), (3, 3), (3,)]),
    ("Sequential", "inner", {"layers": _INNER}, [(3, 2), (2,)]),
]


def _architecture() -> dict[str, Any]:
    layers: list[dict[str, Any]] = []
    for class_name, name, config, _ in _LAYERS:
        nodes = [[[layers[-1]["name"], 0, 0, {}]]] if layers else []
        layers.append({"class_name": class_name, "name": name, "config": config, "inbound_nodes": nodes})
    config = {"layers": layers, "input_layers": [["x", 0, 0]], "output_layers": [["inner", 0, 0]]}
    return {"class_name": "Functional", "config": config, "keras_version": "2.15.0"}


def _write_model(path: Path) -> None:
    with h5py.File(path, "w") as file:
        file.attrs["model_config"] = json.dumps(_architecture())
        weights = file.create_group("model_weights")
        weights.attrs["layer_names"] = [name for _, name, _, _ in _LAYERS]
        for _, name, _, shapes in _LAYERS:
            group, names = weights.create_group(name), [f"{name}/w{x}:0" for x in range(len(shapes))]
            group.attrs["weight_names"] = np.array(names, "S")
            for weight, shape in zip(names, shapes):
                group[weight] = np.ones(shape, np.float32)


def hdf5(folder: Path) -> Case:
    _write_model(path := folder / "model.h5")
    original = path.read_bytes()
    tfless.load(path).close()
    in_use = [at for at in range(0, len(original) - 16, 8) if any(original[at : at + 8])]

    def case(rng: Random) -> None:
        """Most of the file is unused, and a change of its length would move all that follows."""
        data, at = bytearray(original), rng.choice(in_use)
        data[at : at + 16] = mutate_bytes(rng, original[at : at + 16])[:16].ljust(16, b"\0")
        path.write_bytes(data)
        tfless.load(path).close()

    return case


def _places(item: Any) -> Iterator[tuple[Any, Any]]:
    """Each container in `item`, with each of its keys."""
    if isinstance(item, dict | list):
        for key in item if isinstance(item, dict) else range(len(item)):
            yield item, key
            yield from _places(item[key])


def config(folder: Path) -> Case:
    _write_model(folder / "model.h5")
    path, text = folder / "model.json", json.dumps(_architecture())

    def case(rng: Random) -> None:
        architecture = json.loads(text)
        holder, key = rng.choice(list(_places(architecture)))
        other, other_key = rng.choice(list(_places(json.loads(text))))
        holder[key] = rng.choice([other[other_key], integer(rng), rng.choice(TEXTS), None, [], {}, 0.5, True])
        if rng.random() < 0.2:
            del holder[key]
        path.write_text(json.dumps(architecture))
        tfless.keras.load_model(path).close()

    return case
