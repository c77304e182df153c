import gzip
import zlib

import numpy as np
import pytest
import tensorflow as tf
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, text_format
from google.protobuf.descriptor_pb2 import FieldDescriptorProto as Field

from oracle import check_op, strings

ONCE = {"modes": ["never"]}
KINDS = {
    "DOUBLE": (tf.float64, -1.5),
    "FLOAT": (tf.float32, 2.5),
    "INT64": (tf.int64, -(2**40)),
    "UINT64": (tf.uint64, 2**63 + 1),
    "INT32": (tf.int32, -3),
    "FIXED64": (tf.uint64, 2**63),
    "FIXED32": (tf.uint32, 2**31),
    "BOOL": (tf.bool, True),
    "STRING": (tf.string, "é"),
    "BYTES": (tf.string, b"a\0"),
    "UINT32": (tf.uint64, 2**32 - 1),
    "SFIXED32": (tf.int64, -4),
    "SFIXED64": (tf.int64, -5),
    "SINT32": (tf.int32, -6),
    "SINT64": (tf.int64, -(2**50)),
    "ENUM": (tf.int32, 8),
}


def schema():
    """For each kind of field, a lone one, a repeated one and, for numbers, a packed one."""
    file = descriptor_pb2.FileDescriptorProto(name="all.proto", package="test")
    file.enum_type.add(name="Level", value=[{"name": "LOW", "number": 7}, {"name": "HIGH", "number": 8}])
    message = file.message_type.add(name="All", extension_range=[{"start": 900, "end": 901}])
    message.nested_type.add(name="Group", field=[{"name": "inner", "number": 1, "type": Field.TYPE_INT32}])
    dtypes = {}

    def add(name, kind, dtype, **more):
        message.field.add(name=name, number=3 * len(dtypes) + 1, type=f"TYPE_{kind}", **more)
        dtypes[name] = dtype

    for kind, (dtype, _) in KINDS.items():
        named = {"type_name": ".test.Level"} if kind == "ENUM" else {}
        add(f"lone_{kind}", kind, dtype, **named)
        add(f"many_{kind}", kind, dtype, label="LABEL_REPEATED", **named)
        if dtype != tf.string:
            add(f"packed_{kind}", kind, dtype, label="LABEL_REPEATED", options={"packed": True}, **named)
    add("given", "STRING", tf.string, default_value="default")
    add("child", "MESSAGE", tf.string, type_name=".test.All")
    message.field.add(name="group", number=800, type="TYPE_GROUP", type_name=".test.All.Group")
    file.extension.add(name="extra", number=900, type="TYPE_INT32", extendee=".test.All")
    return file, {**dtypes, "test.extra": tf.int32}


def test_protobuf_messages():
    file, dtypes = schema()
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    fields = {name: KINDS[name.partition("_")[2]][1] for name in dtypes if "_" in name}
    fields = {name: value if name.startswith("lone") else [value] * 2 for name, value in fields.items()}
    message = message_factory.GetMessageClass(pool.FindMessageTypeByName("test.All"))
    full = message(**fields, child={"lone_INT32": 1}, group={"inner": 2})
    full.Extensions[pool.FindExtensionByName("test.extra")] = 9
    data, source = full.SerializeToString(), descriptor_pb2.FileDescriptorSet(file=[file]).SerializeToString()

    def check(messages, wanted=dtypes, **attrs):
        described = {"message_type": "test.All", "descriptor_source": b"bytes://" + source, **attrs}
        listed = {"field_names": list(wanted), "output_types": list(wanted.values())}
        return check_op("DecodeProtoV2", strings(messages), **described, **listed, **ONCE)

    assert isinstance(
        check([[data, b""], [data + message(lone_INT32=4).SerializeToString(), data * 2]]), list
    )
    check(data * 2, sanitize=True)
    check([text_format.MessageToString(full)], message_format="text")
    check(data, {"many_FLOAT": tf.float64})
    check([])
    assert check([data[:-1]]).code == check(["nonsense"], message_format="text").code == "DATA_LOSS"
    for wanted in ({"absent": tf.int32}, {"lone_INT64": tf.int32}):
        assert check([data], wanted).code == "INVALID_ARGUMENT"


def test_messages_that_are_built_in():
    data = tf.TensorShape([2, 3]).as_proto().SerializeToString()
    for name in ("tensorflow.TensorShapeProto", "nobody.Knows"):
        check_op("DecodeProtoV2", [data], message_type=name, field_names=["dim"], output_types=[tf.string])


@pytest.mark.parametrize(
    ("kind", "compress"), [("", bytes), ("GZIP", gzip.compress), ("ZLIB", zlib.compress)]
)
def test_compressed_strings(kind, compress):
    text = compress(np.arange(300).tobytes())
    for given in (
        [[text], [compress(b"")]],
        b"",
        text[:-30],
        b"not compressed",
        *[text * 2][: kind == "GZIP"],
    ):
        check_op("DecodeCompressed", strings(given), compression_type=kind, **ONCE)
