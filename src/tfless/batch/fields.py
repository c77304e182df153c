"""What a model wants from each row, and what it gives back."""

from __future__ import annotations

import enum
from typing import NamedTuple

from tfless.ir.dtypes import DType, name_of
from tfless.ir.facts import Shape, shape_text


class Form(enum.Enum):
    DENSE = enum.auto()
    SPARSE = enum.auto()
    RAGGED = enum.auto()
    FEATURE = enum.auto()
    """A feature of a tf.Example. A sparse or ragged one has the shape `(None,)`."""


class Field(NamedTuple):
    """An input, or a feature within one. `shape` is that of one row's share."""

    name: str
    dtype: DType
    shape: Shape
    form: Form = Form.DENSE
    optional: bool = False

    @property
    def is_text(self) -> bool:
        return self.dtype.kind == "O"

    @property
    def may_be_empty(self) -> bool:
        """Whether a row may give it no value."""
        return self.optional if self.form is Form.FEATURE else self.form is not Form.DENSE

    def __str__(self) -> str:
        kind = "feature" if self.form is Form.FEATURE else "input"
        shape = shape_text(self.shape) if self.shape else ""
        return f"the {kind} {self.name!r} ({name_of(self.dtype)}{shape})"


class Output(NamedTuple):
    """A column of results. `shape` is that of one row's share."""

    name: str
    dtype: DType
    shape: Shape
