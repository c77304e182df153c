import runpy
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from tensorflow.core.framework import tensor_pb2

import tfless
from oracle import BFLOAT16, COMPLEXES, FLOATS, INTEGERS, assert_same, check_op, outcome, sample, strings
from tfless.formats.tensors import parse_tensor, serialize_tensor

DTYPES = [*FLOATS, *INTEGERS, *COMPLEXES, np.dtype(bool), np.dtype(object)]
SHAPES = [(), (1,), (0, 3), (2, 3, 2)]


def test_descriptors_agree_with_tensorflow():
    tool = runpy.run_path(str(Path(__file__).parents[2] / "tools/derive_protos.py"))
    assert tool["TARGET"].read_bytes() == tool["derive"]()


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_serialize_and_parse(dtype):
    rng = np.random.default_rng(0)
    for shape in SHAPES:
        value = sample(rng, shape, dtype)
        (serialized,) = check_op("SerializeTensor", value)
        check_op("ParseTensor", serialized, out_type=tf.as_dtype(dtype))
        check_op("ParseTensor", serialized, out_type=tf.int32)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_listed_values_are_padded_as_in_tensorflow(dtype):
    rng = np.random.default_rng(1)
    for count in range(5):
        proto = tensor_pb2.TensorProto(dtype=tf.as_dtype(dtype).as_datatype_enum)
        for _ in range(count):
            proto.MergeFrom(tf.make_tensor_proto(sample(rng, (), dtype), dtype))
        proto.tensor_shape.CopyFrom(tf.TensorShape([3]).as_proto())
        data = proto.SerializeToString()
        got = parse_tensor(data)
        assert not got.flags.writeable
        assert_same(got, tf.io.parse_tensor(data, tf.as_dtype(dtype)).numpy(), rtol=0, atol=0)


def test_quantised_tensors_keep_their_label():
    data = tf.make_tensor_proto(np.int8([1, -2]).view(tf.qint8.as_numpy_dtype)).SerializeToString()
    assert_same(parse_tensor(data), np.array([1, -2], np.int8))
    assert serialize_tensor(parse_tensor(data), tfless.ir.dtypes.from_name("qint8")) == data


def test_strings_packed_in_content():
    proto = tensor_pb2.TensorProto(dtype=7, tensor_shape={"dim": [{"size": 2}]})
    proto.tensor_content = b"\x02\x81\x01a\0" + b"x" * 129
    data = proto.SerializeToString()
    assert_same(parse_tensor(data), tf.io.parse_tensor(data, tf.string).numpy())


def test_bad_tensors():
    good = tf.io.serialize_tensor(np.ones(3, BFLOAT16)).numpy()
    negative = tensor_pb2.TensorProto(dtype=14, tensor_shape={"dim": [{"size": -1}]}).SerializeToString()
    short = tensor_pb2.TensorProto(dtype=14, tensor_content=b"abc").SerializeToString()
    for data in (b"junk", good[:-1], negative, short, strings([good])):
        assert check_op("ParseTensor", data, out_type=tf.bfloat16).code == "INVALID_ARGUMENT"


@pytest.mark.parametrize("sizes", [[2**40], [1] * 65])
def test_declared_sizes_are_limited(sizes):
    proto = tensor_pb2.TensorProto(dtype=1, float_val=[1], tensor_shape={"dim": [{"size": n} for n in sizes]})
    assert outcome(parse_tensor, proto.SerializeToString()).code == "RESOURCE_EXHAUSTED"


def test_sharded_names():
    check_op("ShardedFilename", b"a/b", 3, 12)
    check_op("ShardedFilename", b"a", 123456, -1)
    check_op("ShardedFilename", [b"a"], 1, 2)
    check_op("ShardedFilespec", b"a", 7)
