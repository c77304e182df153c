"""A SavedModel as the Python object that its author saved, as `tf.saved_model.load` gives it."""

from tfless.saved_model.assets import Asset
from tfless.saved_model.functions import ArgumentError, Function
from tfless.saved_model.loading import load
from tfless.saved_model.objects import SavedObject
from tfless.saved_model.tables import Table
from tfless.saved_model.tensors import RaggedTensor, Tensor
from tfless.saved_model.variables import Variable

__all__ = [
    "ArgumentError",
    "Asset",
    "Function",
    "RaggedTensor",
    "SavedObject",
    "Table",
    "Tensor",
    "Variable",
    "load",
]
