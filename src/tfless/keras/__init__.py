"""Keras files of every version, for inference, with neither Keras nor TensorFlow."""

from tfless.keras.calling import apply_layer
from tfless.keras.config import Config
from tfless.keras.model import Model, load_model
from tfless.keras.tensors import with_mask
from tfless.keras.views import Layer, Weight
from tfless.keras.weights import Weights

__all__ = ["Config", "Layer", "Model", "Weight", "Weights", "apply_layer", "load_model", "with_mask"]
