"""Build, load and run TensorFlow graphs without TensorFlow."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tfless.ir.collector import collector_paused as _collector_paused

with _collector_paused():
    from tfless import errors
    from tfless.ir.signatures import Ragged, Sparse, TensorSpec
    from tfless.loading import load
    from tfless.runtime import pickling as _pickling  # noqa: F401 (registers how models are pickled)
    from tfless.runtime.graph import Graph
    from tfless.runtime.model import Model
    from tfless.runtime.session import Session
    from tfless.runtime.signature import Signature

if TYPE_CHECKING:
    from tfless import keras, ops, optimizers, saved_model
    from tfless.builder.branches import cond
    from tfless.builder.datasets import Dataset
    from tfless.builder.functions import Function
    from tfless.builder.gradients import SparseGradient, gradients
    from tfless.builder.iterators import DatasetIterator
    from tfless.builder.loops import while_loop
    from tfless.builder.operands import Operand, Operation, Output
    from tfless.builder.scope import Scope
    from tfless.builder.staging import StagingArea
    from tfless.builder.tables import MutableTable, StaticTable
    from tfless.builder.variables import Variable
    from tfless.runtime.custom_ops import register_kernel
    from tfless.runtime.eager import EagerSession
    from tfless.runtime.saving import save

__version__ = "0.1.0"

__all__ = [
    "Dataset",
    "DatasetIterator",
    "EagerSession",
    "Function",
    "Graph",
    "Model",
    "MutableTable",
    "Operand",
    "Operation",
    "Output",
    "Ragged",
    "Scope",
    "Session",
    "Signature",
    "Sparse",
    "SparseGradient",
    "StagingArea",
    "StaticTable",
    "TensorSpec",
    "Variable",
    "cond",
    "errors",
    "gradients",
    "keras",
    "load",
    "ops",
    "optimizers",
    "register_kernel",
    "save",
    "saved_model",
    "while_loop",
]

_LAZY = {
    "Dataset": "tfless.builder.datasets",
    "DatasetIterator": "tfless.builder.iterators",
    "EagerSession": "tfless.runtime.eager",
    "Function": "tfless.builder.functions",
    "MutableTable": "tfless.builder.tables",
    "Operand": "tfless.builder.operands",
    "Operation": "tfless.builder.operands",
    "Output": "tfless.builder.operands",
    "Scope": "tfless.builder.scope",
    "SparseGradient": "tfless.builder.gradients",
    "StagingArea": "tfless.builder.staging",
    "StaticTable": "tfless.builder.tables",
    "Variable": "tfless.builder.variables",
    "cond": "tfless.builder.branches",
    "gradients": "tfless.builder.gradients",
    "register_kernel": "tfless.runtime.custom_ops",
    "while_loop": "tfless.builder.loops",
    "save": "tfless.runtime.saving",
}
"""The modules of names that a program which only runs a model has no need to import."""

if not TYPE_CHECKING:  # a type checker that saw this would accept any misspelt name

    def __getattr__(name: str) -> Any:
        if name in ("keras", "ops", "optimizers", "saved_model"):
            return import_module(f"tfless.{name}")
        if name not in _LAZY:
            raise AttributeError(f"module 'tfless' has no attribute {name!r}")
        return getattr(import_module(_LAZY[name]), name)
