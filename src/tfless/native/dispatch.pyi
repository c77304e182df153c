from collections.abc import Callable, Hashable, Sequence
from typing import Any

class Dispatcher:
    def __init__(
        self,
        ready: dict[Hashable, Callable[..., Sequence[Any]]],
        deciding: list[int],
        small: int,
        miss: Callable[[Hashable, Sequence[Any]], Sequence[Any]],
    ) -> None: ...
    def __call__(self, *tensors: Any) -> Sequence[Any]: ...
