import numpy as np
import tensorflow as tf

from oracle import check_graph, v1

raw = tf.raw_ops


def test_array_ops_move_variants():
    def build():
        x, flag = v1.placeholder(tf.float32, [2, 2]), v1.placeholder(tf.bool, [])
        a, b = (raw.TensorListFromTensor(tensor=tensor, element_shape=[2]) for tensor in (x, x * 3))
        pair = tf.stack([a, b])
        lists = [
            *tf.unstack(pair),
            pair[1],
            a[None][0],
            tf.gather(pair, 1),
            tf.reshape(pair[1:], []),
            tf.tile(pair, [2])[2],
            tf.transpose(tf.reshape(pair, [1, 2]))[1, 0],
            tf.fill([2], b)[0],
            raw.Select(condition=flag, x=a, y=b),
            tf.where([True, False], a, pair)[1],
            tf.dynamic_stitch([1, 0], [a, b])[0],
            raw.ZerosLike(x=a),
            raw.AddN(inputs=[a, b, b]),
        ]
        stacked = [
            raw.TensorListStack(input_handle=h, element_shape=[2], element_dtype=x.dtype) for h in lists
        ]
        return [([*stacked, raw.Shape(input=a)], {x: np.float32([[1, 2], [3, 4]]), flag: np.False_})]

    check_graph(build)
