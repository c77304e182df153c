"""Write src/tfless/formats/protos.binpb from the message descriptors of the installed TensorFlow."""

from __future__ import annotations

import importlib
from pathlib import Path
from typing import Any

from google.protobuf import descriptor_pb2

TARGET = Path(__file__).parents[1] / "src/tfless/formats/protos.binpb"
MODULES = (
    "example.example",
    "framework.dataset_metadata",
    "framework.dataset_options",
    "framework.summary",
    "framework.variable",
    "protobuf.saved_model",
    "protobuf.tensor_bundle",
    "util.saved_tensor_slice",
)


def collect(file: Any, files: dict[str, descriptor_pb2.FileDescriptorProto]) -> None:
    """Add a file after those that it imports, keeping only names, numbers and types."""
    if file.name in files:
        return
    for dependency in file.dependencies:
        collect(dependency, files)
    proto = descriptor_pb2.FileDescriptorProto.FromString(file.serialized_pb)
    proto.ClearField("source_code_info")
    proto.ClearField("options")
    files[file.name] = proto


def derive() -> bytes:
    files: dict[str, descriptor_pb2.FileDescriptorProto] = {}
    for module in MODULES:
        collect(importlib.import_module(f"tensorflow.core.{module}_pb2").DESCRIPTOR, files)
    return descriptor_pb2.FileDescriptorSet(file=files.values()).SerializeToString(deterministic=True)


if __name__ == "__main__":
    TARGET.write_bytes(derive())
