from collections.abc import Callable, Hashable, Sequence
from typing import Any

from tfless.ir.dtypes import Array, DType

STEP_KINDS: dict[str, int]
TYPES: dict[str, int]
OPERATIONS: dict[str, int]
WIDEST_LANES: int

def panel_width(lanes: int) -> int: ...

class Arenas: ...

class Program:
    arena_bytes: int
    def __init__(
        self,
        words: Array,
        inputs: Sequence[tuple[Sequence[int], DType]],
        results: Sequence[tuple[Sequence[int], DType]],
        constants: Sequence[Array],
        temporaries: Sequence[int],
        arenas: Arenas,
        check: Callable[[], None],
        threads: int,
        lanes: int,
    ) -> None: ...
    def __call__(self, *inputs: Any) -> list[Any] | None: ...
    def time(self, *inputs: Any) -> tuple[list[Any] | None, list[float]]: ...
    def fill(self, results: list[Array], *inputs: Any) -> list[Any] | None: ...

class Dispatcher:
    def __init__(
        self,
        ready: dict[Hashable, Callable[..., Sequence[Any] | None]],
        keyed: list[int],
        small: int,
        miss: Callable[[Hashable, Sequence[Any]], Callable[..., Sequence[Any] | None]],
        declined: Callable[[Sequence[Any]], Sequence[Any]],
    ) -> None: ...
    def __call__(self, *tensors: Any) -> Sequence[Any]: ...
