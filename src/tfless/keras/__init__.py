"""Keras files of every version, for inference, with neither Keras nor TensorFlow."""

from tfless.keras.model import Model, load_model

__all__ = ["Model", "load_model"]
