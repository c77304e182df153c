import numpy as np

from keras_files.harness import Bench, both_versions


@both_versions
def test_dense_layers_and_embeddings(keras, tmp_path):
    layers, bench = keras.layers, Bench(keras)
    rows, steps = bench.input((3,)), bench.input((4, 3))
    words = bench.input(value=np.array([[1, 0, 4], [2, 2, 0]], np.int32))
    bench.add(layers.Dense(4, "relu")(rows), layers.Dense(2, use_bias=False)(steps))
    bench.add(layers.Embedding(5, 3)(words), layers.Masking(0.5)(steps))
    bench.check(tmp_path, formats=("keras", "h5", "json"))
