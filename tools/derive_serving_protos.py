"""Write src/tfless/serving/protos.binpb from the descriptors of the installed tensorflow-serving-api."""

from __future__ import annotations

import importlib
from pathlib import Path

import derive_protos
from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorProto, FileDescriptorSet

TARGET = Path(__file__).parents[1] / "src/tfless/serving/protos.binpb"
MODULES = ("prediction_service", "model_service", "prediction_log")

_INTEGER, _FLAG, _TEXT = (f".google.protobuf.{kind}Value" for kind in ("Int64", "Bool", "String"))
# The package leaves out these files' messages. They are only ever text, in which numbers play no part.
CONFIG_FILES = {
    "BatchingParameters": {
        "max_batch_size": _INTEGER,
        "batch_timeout_micros": _INTEGER,
        "max_enqueued_batches": _INTEGER,
        "num_batch_threads": _INTEGER,
        "thread_pool_name": _TEXT,
        "allowed_batch_sizes": "repeated int64",
        "pad_variable_length_inputs": "bool",
        "enable_large_batch_splitting": _FLAG,
        "max_execution_batch_size": _INTEGER,
    },
    "PrometheusConfig": {"enable": "bool", "path": "string"},
    "MonitoringConfig": {"prometheus_config": ".tensorflow.serving.PrometheusConfig"},
    "SSLConfig": {
        "server_key": "string",
        "server_cert": "string",
        "custom_ca": "string",
        "client_verify": "bool",
    },
}


def config_files() -> FileDescriptorProto:
    file = FileDescriptorProto(
        name="tfless/serving/config_files.proto",
        package="tensorflow.serving",
        syntax="proto3",
        dependency=["google/protobuf/wrappers.proto"],
    )
    for name, fields in CONFIG_FILES.items():
        message = file.message_type.add(name=name)
        for number, (field_name, declaration) in enumerate(fields.items(), start=1):
            label, _, kind = declaration.rpartition(" ")
            field = message.field.add(name=field_name, number=number)
            field.label = FieldDescriptorProto.Label.Value(f"LABEL_{label.upper() or 'OPTIONAL'}")
            if kind.startswith("."):
                field.type, field.type_name = FieldDescriptorProto.TYPE_MESSAGE, kind
            else:
                field.type = FieldDescriptorProto.Type.Value(f"TYPE_{kind.upper()}")
    return file


def derive() -> bytes:
    """Only the files that TensorFlow's own messages have not put in the pool already."""
    files: dict[str, FileDescriptorProto] = {}
    for module in MODULES:
        descriptor = importlib.import_module(f"tensorflow_serving.apis.{module}_pb2").DESCRIPTOR
        derive_protos.collect(descriptor, files)
    present = {file.name for file in FileDescriptorSet.FromString(derive_protos.TARGET.read_bytes()).file}
    wanted = [file for file in files.values() if file.name not in present]
    return FileDescriptorSet(file=[*wanted, config_files()]).SerializeToString(deterministic=True)


if __name__ == "__main__":
    TARGET.write_bytes(derive())
