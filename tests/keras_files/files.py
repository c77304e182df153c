"""Writes Keras's HDF5 files by hand: those of versions that are gone, and damaged ones. It is quick, too."""

import json

import h5py
import numpy as np


def random(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).standard_normal(shape, np.float32)


def layer(class_name, name, **config):
    return {"class_name": class_name, "config": {"name": name, **config}}


def sequential(*layers):
    return {"class_name": "Sequential", "config": list(layers)}


def functional(layers, inputs, outputs):
    """`layers` pairs each layer with the names of the layers that it takes."""
    listed = [
        {
            **item,
            "name": item["config"]["name"],
            "inbound_nodes": [[[x, 0, 0] for x in sources]] * bool(sources),
        }
        for item, sources in layers
    ]
    ends = {"input_layers": [[x, 0, 0] for x in inputs], "output_layers": [[x, 0, 0] for x in outputs]}
    return {"class_name": "Model", "config": {"name": "model", "layers": listed, **ends}}


def write(path, architecture, weights, version="2.15.0", suffix=":0", **attrs):
    """`weights` has a list of arrays for each layer that has any."""
    with h5py.File(path, "w") as file:
        file.attrs.update(model_config=json.dumps(architecture), keras_version=version, **attrs)
        model = file.create_group("model_weights")
        model.attrs["layer_names"] = list(weights)
        for name, arrays in weights.items():
            group, names = model.create_group(name), [f"w{number}{suffix}" for number in range(len(arrays))]
            group.attrs["weight_names"] = names
            group.update(zip(names, arrays))
    return path


KERNEL, BIAS = random(3, 2), random(2)


def write_dense(path, *after, version="2.15.0", **config):
    """A model whose first layer gives `x @ KERNEL + BIAS`."""
    dense = layer("Dense", "dense", units=2, batch_input_shape=[None, 3], **config)
    return write(path, sequential(dense, *after), {"dense": [KERNEL, BIAS]}, version)
