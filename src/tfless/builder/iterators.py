"""A place in a dataset that lasts from one run to the next."""

from __future__ import annotations

from typing import Any

from tfless.builder.arguments import add_op
from tfless.builder.elements import Elements
from tfless.builder.operands import Operand, Output
from tfless.builder.scope import Scope
from tfless.builder.variables import named_resource
from tfless.ir.op_defs import op_def
from tfless.runtime.nests import mirror


class DatasetIterator(Operand):
    """What `Dataset.iterator` gives. `Session.initialize` starts it, and a checkpoint holds its position.

    Running `initializer` starts it again. As an operand, it is its `handle`.
    """

    def __init__(self, scope: Scope, dataset: Operand, elements: Elements) -> None:
        self._scope, self._elements = scope._plain(), elements
        self.handle = named_resource(
            scope, "IteratorV2", "iterator", shared_name="", container="", **elements.attrs
        )
        init = scope.with_init_scope()._derive(_prefix=self.handle.operation.name + "/", _name="Start")
        self.initializer = add_op(init, op_def("MakeIterator"), [dataset, self.handle], {})

    def as_output(self) -> Output:
        return self.handle

    def get_next(self, scope: Scope | None = None) -> Any:
        """Add an op that gives the next element whenever it runs, and `OutOfRangeError` after the last."""
        read = add_op(scope or self._scope, op_def("IteratorGetNext"), [self], self._elements.attrs)
        return mirror(self._elements.form, iter(read.outputs))
