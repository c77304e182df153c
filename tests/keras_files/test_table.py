"""No public layer of Keras 2 or Keras 3 is missing."""

import inspect
from importlib import import_module

from keras_files.harness import both_versions
from tfless.keras.table import find_layer

RUN_PYTHON = {"Lambda", "FlaxLayer", "JaxLayer", "TorchModuleWrapper"}
OUTSIDE_THE_FILE = {"TFSMLayer"}
"""It holds only the path of a SavedModel, and a model may not reach outside itself."""
ABSTRACT = {"Wrapper", "AbstractRNNCell", "PreprocessingLayer"}
"""They do nothing without the code of a subclass."""


def layers_in(module, base):
    classes = [item for item in vars(module).values() if inspect.isclass(item) and issubclass(item, base)]
    return {item.__name__ for item in classes}


@both_versions
def test_every_public_layer_is_in_the_table(keras):
    modules = [keras.layers]
    if hasattr(keras.layers, "experimental"):
        modules += [keras.layers.experimental, keras.layers.experimental.preprocessing]
    modules += [
        import_module(f"{keras.__name__}.src.applications.{x}") for x in ("convnext", "inception_resnet_v2")
    ]
    names = set().union(*(layers_in(module, keras.layers.Layer) for module in modules))
    assert len(names) > 100
    assert {name for name in names if find_layer(name) is None} <= RUN_PYTHON | OUTSIDE_THE_FILE | ABSTRACT
