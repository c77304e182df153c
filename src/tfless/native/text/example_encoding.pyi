from collections.abc import Iterable

from tfless.ir.dtypes import Array

def encode_examples(rows: int, features: Iterable[tuple[bytes, Array, Array]]) -> Array: ...
