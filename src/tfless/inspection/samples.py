"""Made-up inputs that a model accepts."""

from __future__ import annotations

import io
import itertools
import math
import wave
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from tfless.batch.features import find_features
from tfless.batch.fields import Field
from tfless.errors import InvalidArgumentError, OpError, UnimplementedError
from tfless.formats.signature_def import find_tensor
from tfless.inspection.calls import Call
from tfless.inspection.reach import Reach
from tfless.ir.dtypes import Array, DType, is_opaque, storage_dtype, string_array
from tfless.ir.facts import Shape, element_count
from tfless.ir.signatures import Ragged, Sparse, TensorSpec
from tfless.native.example_encoding import encode_examples
from tfless.resources.tables import Table
from tfless.runtime.signature import Signature, declared_shape

_PLAIN_WORDS = [b"the", b"quick", b"brown", b"fox", b"jumps", b"over", b"a", b"lazy", b"dog", b"42"]
_MOST_WORDS = 10_000
_MOST_ELEMENTS = 1 << 26
_PICTURE_SIDE = 96
_SOUND_SAMPLES = 16_000


class _Recipe(NamedTuple):
    """A guess at what the signature leaves unsaid."""

    rows: int
    size: int
    """Of each open dimension after the first."""
    rank: int
    """Of an input whose rank is open."""
    integers: range
    text: str


def generated_calls(signature: Signature, count: int, timeout: float) -> list[Call]:
    """Tries recipes on the model, whose state may change, and uses the first that it accepts.

    If it accepts none, the calls are from the likeliest recipe.
    """
    maker = _Maker(signature)
    recipes = list(maker.recipes())
    tried: set[bytes] = set()
    for recipe in recipes:
        try:
            (call,) = maker.calls(recipe, 1, timeout)
            if (fingerprint := _fingerprint(call)) in tried:
                continue
            tried.add(fingerprint)
            for call in (calls := maker.calls(recipe, count, timeout)):
                call.run(signature.session)
            return calls
        except InvalidArgumentError:
            continue
        except OpError:
            break  # other inputs would not help, and whoever makes the calls will meet the error
    return maker.calls(recipes[0], count, timeout)


def _fingerprint(call: Call) -> bytes:
    return repr([(x.shape, np.ravel(x)[:16].tolist()) for x in call.feeds.values()]).encode()


class _Maker:
    def __init__(self, signature: Signature) -> None:
        self._signature, self._graph = signature, signature.session.graph.ir
        self._features = find_features(self._graph, signature.definition)
        self._ops = {node.op for node in Reach.of_signature(self._graph, signature.definition).all_nodes()}
        self._words = _known_words(signature) or [_PLAIN_WORDS]
        self._rng = np.random.default_rng(0)

    def recipes(self) -> Iterator[_Recipe]:
        """The likeliest first."""
        decoded = [kind for op, kind in _DECODERS.items() if op in self._ops]
        texts = list(dict.fromkeys([*decoded, "words", "digits"]))
        axes = [(4, 1), (16, 64, 1, 224, 3), (1, 0, 2, 3, 4), (range(10), range(1, 3), range(1)), texts]
        ranked = itertools.product(*(list(enumerate(choices)) for choices in axes))  # type: ignore[arg-type]
        for choice in sorted(ranked, key=lambda pairs: sum(rank for rank, _ in pairs)):
            yield _Recipe(*(value for _, value in choice))

    def calls(self, recipe: _Recipe, count: int, timeout: float) -> list[Call]:
        self._rng = np.random.default_rng(0)
        return [Call.of(self._signature, self._inputs(recipe), timeout) for _ in range(count)]

    def _inputs(self, recipe: _Recipe) -> dict[str, Any]:
        specs = self._signature.inputs
        return {
            key: self._input(key, spec, recipe) for key, spec in specs.items() if not self._has_default(key)
        }

    def _has_default(self, key: str) -> bool:
        name = self._signature.inputs[key].name
        if not isinstance(name, str) or len(self._signature.inputs) == 1:
            return False
        is_optional = find_tensor(self._graph, name).node.op == "PlaceholderWithDefault"
        return is_optional or key in self._signature.definition.defaults

    def _input(self, key: str, spec: TensorSpec, recipe: _Recipe) -> Any:
        if is_opaque(spec.dtype) or type(spec.name) is tuple:
            raise UnimplementedError(f"values for the input {key!r} cannot be made up")
        if isinstance(spec.name, Ragged):
            return self._ragged(
                spec.name, spec.dtype, _settled(spec.shape, recipe._replace(rank=2))[0], recipe
            )
        if isinstance(spec.name, Sparse):
            shape = _settled(spec.shape, recipe._replace(rank=2, size=1))
            indices = np.argwhere(np.ones(shape, bool))
            return Sparse(indices, self._values(spec.dtype, (len(indices),), recipe), np.array(shape))
        shape = _settled(self._shape(spec), recipe)
        if key in self._features:
            return self._examples(self._features[key], math.prod(shape), recipe).reshape(shape)
        return self._values(spec.dtype, shape, recipe)

    def _shape(self, spec: TensorSpec) -> Shape:
        return declared_shape(find_tensor(self._graph, spec.name)) if spec.shape is None else spec.shape

    def _ragged(self, names: Any, dtype: DType, rows: int, recipe: _Recipe) -> Any:
        if not isinstance(names, Ragged):
            declared = declared_shape(find_tensor(self._graph, names)) or (None,)
            return self._values(dtype, _settled((rows, *declared[1:]), recipe), recipe)
        splits = np.cumsum([0, *self._rng.integers(1, 4, rows)])
        return Ragged(self._ragged(names.values, dtype, int(splits[-1]), recipe), splits)

    def _examples(self, features: list[Field], rows: int, recipe: _Recipe) -> Array:
        columns = []
        for feature in features:
            # Most features of open length hold one value, and graphs often count on it.
            each = element_count(tuple(1 if size is None else size for size in feature.shape or ()))
            assert each is not None
            values = self._values(feature.dtype, (rows * each,), recipe, most_words=1)
            columns.append(
                (feature.name.encode(errors="surrogateescape"), values, np.arange(rows + 1) * each)
            )
        return encode_examples(rows, columns)

    def _values(self, dtype: DType, shape: tuple[int, ...], recipe: _Recipe, most_words: int = 12) -> Array:
        dtype, rng = storage_dtype(dtype), self._rng
        if dtype.kind == "O":
            texts = [self._text(recipe, most_words) for _ in range(math.prod(shape))]
            return string_array(texts, shape)
        if dtype.kind == "b":
            return np.asarray(rng.random(shape) < 0.5)
        if dtype == np.uint8 and len(shape) >= 3:
            return rng.integers(0, 256, shape, np.uint8)
        if dtype.kind in "iu":
            return np.asarray(rng.choice(recipe.integers, shape)).astype(dtype)
        return np.asarray(rng.random(shape) + (1j * rng.random(shape) if dtype.kind == "c" else 0)).astype(
            dtype
        )

    def _text(self, recipe: _Recipe, most_words: int) -> bytes:
        rng = self._rng
        if recipe.text in _ENCODERS:
            return _ENCODERS[recipe.text](rng)
        if recipe.text == "digits":
            return b"%d" % rng.choice(recipe.integers)
        splits = any(op.startswith(("StringSplit", "UnicodeDecode")) for op in self._ops)
        vocabularies = [*self._words * 4, _PLAIN_WORDS]  # now and then, a word that the model may not know
        picks = rng.integers(len(vocabularies), size=rng.integers(most_words) + 1 if splits else 1)
        return b" ".join(vocabularies[pick][rng.integers(len(vocabularies[pick]))] for pick in picks)


def _settled(shape: Shape, recipe: _Recipe) -> tuple[int, ...]:
    sizes = (None,) * recipe.rank if shape is None else shape
    settled = tuple(
        (recipe.size if axis else recipe.rows) if x is None else x for axis, x in enumerate(sizes)
    )
    if math.prod(settled) > _MOST_ELEMENTS:
        raise InvalidArgumentError(
            f"an input of the shape {list(settled)} is too large to make up; pass --data"
        )
    return settled


def _known_words(signature: Signature) -> list[list[bytes]]:
    """The keys of each table of strings."""
    found = []
    for handle in list(signature.session.resources.handles.values()):
        if isinstance(table := handle.resource, Table) and table.key_dtype.kind == "O":
            with suppress(OpError):  # a table that is not initialised
                found.append(sorted(table.export()[0].reshape(-1)[:_MOST_WORDS].tolist()))
    return [words for words in found if words]


def _picture(kind: str) -> Callable[[np.random.Generator], bytes]:
    def encode(rng: np.random.Generator) -> bytes:
        from PIL import Image

        blots = Image.fromarray(rng.integers(0, 256, (6, 6, 3), np.uint8))
        blots.resize((_PICTURE_SIDE, _PICTURE_SIDE)).save(file := io.BytesIO(), kind)
        return file.getvalue()

    return encode


def _sound(rng: np.random.Generator) -> bytes:
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, _SOUND_SAMPLES, 0, "NONE", ""))
        writer.writeframes(rng.integers(-8000, 8000, _SOUND_SAMPLES, np.int16).tobytes())
    return file.getvalue()


_ENCODERS = {"wav": _sound, **{kind: _picture(kind) for kind in ("jpeg", "png", "gif", "bmp")}}
_DECODERS = {
    "DecodeJpeg": "jpeg", "DecodeAndCropJpeg": "jpeg", "DecodeImage": "jpeg", "DecodePng": "png",
    "DecodeGif": "gif", "DecodeBmp": "bmp", "DecodeWav": "wav",
}  # fmt: skip
