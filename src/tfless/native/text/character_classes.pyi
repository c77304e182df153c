from collections.abc import Callable, Iterable

from tfless.ir.dtypes import Array

MOST_CLASSES: int

class CharacterClasses:
    def __init__(
        self,
        classes: list[tuple[Callable[[bytes], bool], bool]],
        keeps: Callable[[bytes], bool] | None = None,
    ) -> None: ...
    def replace(
        self, tensor: Array, around_match: list[bytes], replace_malformed: Callable[[bytes], bytes]
    ) -> Array: ...
    def split(
        self, tensor: Array, split_malformed: Callable[[bytes], Iterable[tuple[int, int]]]
    ) -> tuple[Array, Array, Array, Array]: ...
