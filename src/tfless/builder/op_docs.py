"""Docstrings for the op classes."""

from __future__ import annotations

from inspect import cleandoc

from tfless.ir.op_defs import OpDef

_START = """
>>> import tfless
>>> from tfless import ops
>>> scope = tfless.Scope(graph := tfless.Graph())
>>> session = tfless.Session(graph)
"""

REFERENCE = {
    "ResourceCountUpTo": (
        """Draws the next number from a counter.

        In one atomic step, gives the variable's value as `output` and stores that value plus one. Once the
        value has reached `limit`, it raises `OutOfRangeError` and changes nothing. `resource` is an int32 or
        int64 scalar variable, whose dtype `T` is inferred.
        """,
        """
        >>> counter = tfless.Variable(scope, 0, dtype="int64")
        >>> ticket = ops.ResourceCountUpTo(scope, counter, limit=2)
        >>> session.initialize()
        >>> int(session.run(ticket)), int(session.run(ticket))
        (0, 1)
        >>> try:
        ...     session.run(ticket)
        ... except tfless.errors.OutOfRangeError as error:
        ...     print(error.code)
        OUT_OF_RANGE
        """,
    ),
    "LoopCond": (
        """Marks the boolean that decides whether a dataflow loop goes on, and passes it on as `output`.

        Each loop variable goes Enter, Merge, Switch (on this op's output), and then either Exit or the body
        and NextIteration, which leads back to the Merge. `tfless.while_loop` does this wiring for you.
        """,
        """
        >>> def enter(value, **options):
        ...     return ops.Enter(scope, value, frame_name="doubling", **options)
        >>> start = enter(1)
        >>> x = ops.Merge(scope, [start, start])
        >>> goes_on = ops.LoopCond(scope, x.output < enter(100, is_constant=True))
        >>> done, again = ops.Switch(scope, x.output, goes_on)
        >>> x.operation.set_input(1, ops.NextIteration(scope, again + again))
        >>> int(session.run(ops.Exit(scope, done)))
        128
        """,
    ),
    "RangeDataset": (
        """A dataset of the numbers from `start` up to but not including `stop`, in steps of `step`.

        The numbers are made as they are asked for. Each is a scalar of `output_types[0]`, by default int64.
        `metadata` and `replicate_on_split` change nothing in one process. `handle` is the dataset.
        """,
        """
        >>> numbers = ops.RangeDataset(scope, 10, 0, -4)
        >>> int(session.run(ops.DatasetCardinality(scope, numbers.handle)))
        3
        >>> [int(number) for number in tfless.Dataset.from_handle(numbers).elements(session)]
        [10, 6, 2]
        """,
    ),
    "LookupTableSize": (
        """The number of distinct keys in a table, as the int64 `size`.

        `table_handle` is a V1 ref, or a resource, for which the node is a LookupTableSizeV2. A static table
        has the size 0 until it is initialised.
        """,
        """
        >>> colours = tfless.StaticTable(scope, ["red", "green"], [0, 1], default=-1)
        >>> size = ops.LookupTableSize(scope, colours).size
        >>> int(session.run(size))
        0
        >>> session.initialize()
        >>> int(session.run(size))
        2
        """,
    ),
    "OrderedMapIncompleteSize": (
        """The number of keys in an ordered staging map that still lack parts, as the int32 `size`.

        A key stops counting when its last part arrives; from then on OrderedMapSize counts it. Ops share a
        map through `container` and `shared_name`. The first to run sets its `dtypes`, its `capacity` in
        tuples and its `memory_limit` in bytes (0 for no bound).
        """,
        """
        >>> area = {"dtypes": ["int32", "string"], "shared_name": "orders"}
        >>> waiting = ops.OrderedMapIncompleteSize(scope, **area).size
        >>> session.run(ops.OrderedMapStage(scope, 7, [0], [250], **area))
        >>> int(session.run(waiting))
        1
        >>> session.run(ops.OrderedMapStage(scope, 7, [1], ["paid"], **area))
        >>> int(session.run(waiting))
        0
        """,
    ),
}
"""A description and an example for the op at the head of each of the five families."""


def op_doc(definition: OpDef) -> str:
    if definition.name in REFERENCE:
        description, example = REFERENCE[definition.name]
        return f"{cleandoc(description)}\n{_START}{cleandoc(example)}\n"
    outputs = ", ".join(f"`{arg.name}`" for arg in definition.outputs)
    return f"TensorFlow's {definition.name} op. " + (
        f"Outputs: {outputs}." if outputs else "It has no output."
    )
