"""Limits on what a model file may ask for. Each is well above what real models need."""

from tfless.errors import ResourceExhaustedError

MAX_GRAPH_FILE_BYTES = 2**31 - 1
"""A binary graph, MetaGraph or SavedModel file. Protobuf allows no more."""

MAX_TEXT_FILE_BYTES = 2**28
"""A graph in protobuf's text format, which is far slower to parse."""

MAX_ARCHIVE_BYTES = 2**30
"""All that an archive unpacks to, unless `MAX_ARCHIVE_RATIO` allows more."""

MAX_ARCHIVE_RATIO = 100
"""How many times its own size a large archive may unpack to. Trained weights hardly compress."""

MAX_ARCHIVE_MEMBERS = 10_000
"""The files, links and folders in an archive."""

MAX_NODES = 2_000_000
"""In one graph or function."""

MAX_CALL_DEPTH = 100
"""Of functions, branches and loop bodies that call one another."""

MAX_LAYER_DEPTH = 32
"""Of Keras models and wrappers inside one another."""

MAX_OBJECT_DEPTH = 500
"""Of a SavedModel's objects, along the shortest path from the root to each."""

MAX_RANK = 64
"""NumPy's own limit."""

MAX_DECLARED_TENSOR_BYTES = 2**31
"""A tensor that a file declares without holding its bytes, such as one value repeated to fill a shape."""

MAX_DECOMPRESSED_BYTES = 2**31
"""One compressed block, record or line of text."""

MAX_CHECKPOINT_KEY_BYTES = 4096
"""A tensor's name in a checkpoint. Keys share prefixes, so a small index could spell out huge ones."""

MAX_PICTURE_PIXELS = 2**28
"""A picture to be decoded, counting all the frames of an animation."""

MAX_FOREST_CLASSES = 1_000_000
"""Of a decision forest's label. A file may declare them without listing them."""


def check(amount: int, limit: int, what: str) -> None:
    """Refuse an amount past its limit. `what` names the unit and the thing, as in "nodes in the graph"."""
    if amount > limit:
        raise ResourceExhaustedError(f"{amount:,} {what} is past the limit of {limit:,}")
