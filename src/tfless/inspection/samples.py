"""Made-up inputs that a model accepts."""

from __future__ import annotations

import base64
import io
import itertools
import math
import re
import wave
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from tfless.batch.features import find_features
from tfless.batch.fields import Field
from tfless.errors import InvalidArgumentError, OpError, ResourceExhaustedError, UnimplementedError
from tfless.formats.signature_def import find_tensor
from tfless.inspection.calls import Call
from tfless.inspection.reach import Reach
from tfless.ir.dtypes import Array, DType, is_float, is_opaque, storage_dtype, string_array
from tfless.ir.facts import Shape, element_count
from tfless.ir.graph import Node
from tfless.ir.signatures import Ragged, Sparse, TensorSpec
from tfless.native.text.example_encoding import encode_examples
from tfless.passes.pruning import needed_nodes
from tfless.resources.tables import Table
from tfless.runtime.signature import Signature, declared_shape

_PLAIN_WORDS = [b"the", b"quick", b"brown", b"fox", b"jumps", b"over", b"a", b"lazy", b"dog", b"42"]
_TRAINING_FLAG = re.compile("train|learning_phase", re.IGNORECASE)
_MOST_WORDS = 10_000
_MOST_ELEMENTS, _MOST_GUESSED_ELEMENTS = 1 << 26, 1 << 20
_NEAR_NODES, _MOST_HINTS, _MOST_RECIPES = 40, 4, 400
_PICTURE_SIDE = 96
_SOUND_SAMPLES = 16_000


class _Recipe(NamedTuple):
    """A guess at what the signature leaves unsaid."""

    rows: int
    size: int
    """Of each open dimension after the first..."""
    length: int | None
    """...or, if this is given for those in between, of the last."""
    rank: int
    """Of an input whose rank is open."""
    lone_tensor: str | None
    """If given, the other inputs of open rank are scalars, as a dropout rate is."""
    integers: range
    text: str
    in_base64: bool


def generated_calls(signature: Signature, count: int, timeout: float) -> list[Call]:
    """Tries recipes on the model, whose state may change, and uses the first that it accepts.

    If it accepts none, the calls are from the likeliest recipe.
    """
    maker = _Maker(signature)
    recipes = maker.recipes()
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
        except (InvalidArgumentError, ResourceExhaustedError):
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
        self._reach = Reach.of_signature(self._graph, signature.definition)
        self._ops = {node.op for node in self._reach.all_nodes()}
        self._words = _known_words(signature) or [_PLAIN_WORDS]
        self._rng = np.random.default_rng(0)

    def recipes(self) -> list[_Recipe]:
        """The likeliest first."""
        specs = self._signature.inputs.values()
        shapes = [self._shape(spec) for spec in specs]
        unranked = [key for key, shape in zip(self._signature.inputs, shapes) if shape is None]
        kinds = {storage_dtype(spec.dtype).kind for spec in specs}
        usual = (64, 16) if any(map(_is_picture, shapes)) and not unranked else (16, 64)
        decoded = [kind for op, kind in _DECODERS.items() if op in self._ops]
        axes: list[Sequence[Any]] = [
            (4, 1, 256),
            list(dict.fromkeys([*usual, *_sizes_near_inputs(self._reach), 1, 224])),
            (None, 256),
            (1, 0, 2, 3, 4) if unranked else (1,),
            (None, *unranked[:_MOST_HINTS]) if unranked[1:] else (None,),
            (range(10), range(1, 3), range(1)) if kinds & set("iuO") else (range(1),),
            list(dict.fromkeys([*decoded, "words", "digits"])) if "O" in kinds else ("words",),
            (True, False) if "DecodeBase64" in self._ops else (False,),
        ]
        ranked = itertools.product(*map(enumerate, axes))
        choices = sorted(ranked, key=lambda pairs: sum(rank for rank, _ in pairs))
        return [_Recipe(*(value for _, value in choice)) for choice in choices[:_MOST_RECIPES]]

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
        shape = _settled(
            self._shape(spec), recipe if recipe.lone_tensor in (None, key) else recipe._replace(rank=0)
        )
        if shape == () and is_float(spec.dtype) and "keep_prob" in key:
            return 1.0  # the customary name of what turns dropout off
        if shape == () and spec.dtype.kind == "b" and _TRAINING_FLAG.search(key):
            return False  # in training, dropout makes every output random
        if key in self._features:
            return self._examples(self._features[key], math.prod(shape), recipe).reshape(shape)
        return self._values(spec.dtype, shape, recipe)

    def _shape(self, spec: TensorSpec) -> Shape:
        if spec.shape is not None or not isinstance(spec.name, str):
            return spec.shape
        return declared_shape(find_tensor(self._graph, spec.name))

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
            return string_array(
                list(map(base64.urlsafe_b64encode, texts)) if recipe.in_base64 else texts, shape
            )
        if dtype.kind == "b":
            return np.asarray(rng.random(shape) < 0.5)
        if dtype == np.uint8 and len(shape) >= 3:
            return rng.integers(0, 256, shape, np.uint8)
        if is_float(dtype) and not shape:
            # It is probably a rate or a scale, and one near 0 or 1 can make the work enormous.
            return np.array(rng.uniform(0.5, 0.75), dtype)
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


def _is_picture(shape: Shape) -> bool:
    """Whether the input takes pictures of any height and width."""
    return shape is not None and shape[-3:] in ((None, None, 1), (None, None, 3))


def _settled(shape: Shape, recipe: _Recipe) -> tuple[int, ...]:
    sizes = (None,) * recipe.rank if shape is None else shape
    first = recipe.size if len(sizes) == 3 and _is_picture(shape) else recipe.rows
    guesses = [first, *[recipe.length or recipe.size] * (len(sizes) - 2), recipe.size]
    settled = tuple(guess if size is None else size for size, guess in zip(sizes, guesses))
    if math.prod(settled) > (_MOST_ELEMENTS if sizes[1:].count(None) < 2 else _MOST_GUESSED_ELEMENTS):
        raise InvalidArgumentError(f"an input of shape {list(settled)} is too large to make up; pass --data")
    return settled


def _sizes_near_inputs(reach: Reach) -> list[int]:
    """An open size often has to match the first weights or the first reshape that the input meets."""
    users: dict[Node, list[Node]] = {}
    for node in reach.nodes:
        for value in node.inputs:
            users.setdefault(value.node, []).append(node)
    sizes, near = [], [value.node for value in reach.fed]
    for node in itertools.islice(near, _NEAR_NODES):
        near += [user for user in users.get(node, ()) if user not in near]
        is_product = node.op == "MatMul" or node.op.startswith("Conv")
        for source in needed_nodes(x.node for x in node.inputs[1:2] if is_product or node.op == "Reshape"):
            if is_product and source.op == "Const":
                sizes += source.attrs["value"].shape[-2:-1]
            elif is_product and source.op.startswith("Var"):
                sizes += (source.attrs["shape"] or ())[-2:-1]
            elif source.op == "Const" and source.attrs["value"].dtype.kind == "i":
                sizes += source.attrs["value"].ravel()[:4].tolist()
    return [size for size in dict.fromkeys(sizes) if size and size > 1][:_MOST_HINTS]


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
