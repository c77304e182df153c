from collections.abc import Sequence

from tfless.ir.dtypes import Array

WIDEST_LANES: int

class PackedCell:
    multiplications: int
    def __init__(
        self,
        kind: str,
        kernels: Sequence[Array],
        biases: Sequence[Array],
        recurrents: Sequence[Array],
        recurrent_biases: Sequence[Array],
        threads: int,
        lanes: int = ...,
    ) -> None: ...
    def run(self, x: Array, mask: Array | None, h: Array, c: Array, y: Array | None) -> None: ...
