from tfless.ir.dtypes import Array

class Unigram:
    def __init__(
        self,
        pieces: list[bytes],
        scores: Array,
        unknown_id: int,
        unknown_score: float,
        byte_pieces: list[tuple[bytes, int]],
    ) -> None: ...
    def tokenize(self, texts: list[bytes]) -> tuple[Array, Array, Array, Array, Array]: ...
