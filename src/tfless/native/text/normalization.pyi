from collections.abc import Iterable

from tfless.ir.dtypes import Array

class Normalizer:
    def __init__(
        self,
        combining_classes: dict[int, int],
        decompositions: dict[str, str],
        compositions: dict[str, str],
        joins_previous: Iterable[int],
        joins_next: Iterable[int],
    ) -> None: ...
    def normalize(self, tensor: Array) -> Array: ...
    def normalize_with_changes(self, tensor: Array) -> tuple[Array, Array, Array]: ...
