"""Shape rules for the random ops."""

from __future__ import annotations

from tfless.errors import InvalidArgumentError
from tfless.ir.facts import Fact, Shape, refine
from tfless.passes.inference import shape_rule

_STATELESS = ("RandomUniform", "RandomUniformInt", "RandomUniformFullInt", "RandomNormal", "TruncatedNormal")


@shape_rule("RandomUniform", "RandomUniformInt", "RandomStandardNormal", "TruncatedNormal")
@shape_rule(*(f"Stateless{name}{version}" for name in _STATELESS for version in ("", "V2")))
def given_shape(shape: Fact, *others: Fact) -> Shape:
    refine(shape.shape, (None,))
    sizes = shape.integers()
    if any(size is not None and size < 0 for size in sizes or ()):
        raise InvalidArgumentError(f"{sizes} has a negative size")
    return sizes


@shape_rule("RandomShuffle", "StatelessShuffle")
def shuffle(value: Fact, *others: Fact) -> Shape:
    return value.shape


@shape_rule("Multinomial", "StatelessMultinomial")
def multinomial(logits: Fact, num_samples: Fact, *others: Fact) -> Shape:
    refine(num_samples.shape, ())
    rows, _ = refine(logits.shape, (None, None)) or ()
    count = None if num_samples.value is None else int(num_samples.value)
    if count is not None and count < 0:
        raise InvalidArgumentError("the number of samples must not be negative")
    return rows, count


@shape_rule("StatelessRandomGetKeyCounter")
def key_and_counter(seeds: Fact) -> tuple[Shape, ...]:
    refine(seeds.shape, (2,))
    return (1,), (2,)


@shape_rule("StatelessRandomGetKeyCounterAlg")
def key_counter_and_algorithm(seeds: Fact) -> tuple[Shape, ...]:
    return *key_and_counter(seeds), ()


@shape_rule("StatelessRandomGetAlg")
def algorithm() -> Shape:
    return ()


@shape_rule("RngReadAndSkip")
def generator_state(*inputs: Fact) -> Shape:
    return (3,)


@shape_rule(
    "StatefulUniform", "StatefulUniformInt", "StatefulUniformFullInt", "StatefulStandardNormalV2",
    "StatefulTruncatedNormal",
)  # fmt: skip
def from_variable(handle: Fact, algorithm: Fact, shape: Fact, *bounds: Fact) -> Shape:
    return given_shape(shape)
