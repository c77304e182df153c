"""The table of built-in layers.

A layer is a function, `layer(scope, config, weights, inputs)`, that builds ops and gives operands:

    @layer("Dense", keys="units activation use_bias", keeps_mask=True)
    def dense(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
        kernel = weights.take("kernel", (None, config["units"]))
        ...

It runs once for each call of the layer in the model. `inputs` is the call's first argument: an operand, or a
list or dict of them. The call's other arguments follow as Keras was given them, so the function names them as
Keras's `call` does. Two keywords are special, and are passed only to a function that has them:

- `mask` is the call's own, or else the masks of `inputs`, in their structure. See `keras/tensors.py`.
- `training` is true only where the model's author wrote `training=True`.

A layer inside another is `apply_layer(scope, config.sublayer("layer"), weights.child("layer"), x)`.
"""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple, TypeAlias, TypeVar

LayerFunction: TypeAlias = Callable[..., Any]
F = TypeVar("F", bound=LayerFunction)

FAMILIES = (
    "models",
    "core",
    "dropout",
    "nonlinear",
    "reshaping",
    "convolution",
    "pooling",
    "normalization",
    "merging",
    "scaling",
    "recurrent",
    "time_distributed",
    "attention",
    "lookups",
    "locally_connected",
    "conv_lstm",
    "pictures",
    "sound",
    "feature_columns",
    "experimental",
    "operations",
    "retired",
)
"""The modules of `keras/layers`, commonest first. Each is imported only when those before it lack a layer."""


class Entry(NamedTuple):
    function: LayerFunction
    keys: frozenset[str] | None = None
    """The config keys that the function knows, beyond those of every layer. None accepts all."""
    keeps_mask: bool = False
    casts: bool = True
    composite: bool = False
    verbatim: bool = False


_ENTRIES: dict[str, Entry] = {}


def layer(*names: str, keys: str | None = "", **traits: bool) -> Callable[[F], F]:
    """Register a function under class names. Those of `keras.ops` start with "ops.", as in "ops.Add".

    The functions that a TFOpLambda may hold start with "tf.", as in "tf.math.add".

    `keys` lists, with spaces between, the config keys that it obeys or that cannot change its answer. A file
    with any other key is refused. Names, dtypes, seeds, initialisers and regularisers need no listing.
    With `keeps_mask`, the outputs have the mask of the input. With `casts`, float inputs arrive in the
    layer's compute dtype. Only with `composite` can an input be `Ragged` or `Sparse`. With `verbatim`, the
    arguments are just those of the stored call.
    """

    def register(function: F) -> F:
        entry = Entry(function, None if keys is None else frozenset(keys.split()), **traits)
        _ENTRIES.update(dict.fromkeys(names, entry))
        return function

    return register


def find_layer(name: str) -> Entry | None:
    for family in FAMILIES:
        if name in _ENTRIES:
            break
        import_module(f"tfless.keras.layers.{family}")
    return _ENTRIES.get(name)
