"""The functions of `keras.ops` and of TensorFlow that a model may hold as layers, built from ops."""
