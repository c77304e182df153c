from collections.abc import Sequence
from typing import Any

from tfless.ir.dtypes import Array

WIDEST_LANES: int

def panel_width(lanes: int) -> int: ...

class Network:
    scratch_size: int
    def __init__(
        self, layers: list[dict[str, Any]], sizes: Sequence[int], threads: int, lanes: int = ...
    ) -> None: ...
    def run(self, buffers: list[Array], scratch: Array) -> bool: ...
