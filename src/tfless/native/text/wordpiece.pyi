from tfless.ir.dtypes import Array
from tfless.native.text.vocabulary import Vocabulary

class Wordpiece:
    def __init__(
        self,
        suffix: bytes,
        unknown: bytes | None,
        most_word_bytes: int,
        most_token_characters: int,
        split_unknown: bool,
    ) -> None: ...
    def tokenize(self, tensor: Array, vocabulary: Vocabulary) -> tuple[Array, Array, Array, Array]: ...
