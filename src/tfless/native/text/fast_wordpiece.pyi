from tfless.ir.dtypes import Array

class FastWordpiece:
    def __init__(
        self,
        *,
        trie: Array,
        failures: Array,
        pops: Array,
        bare_suffix_tokens: Array,
        kinds: Array | None,
        suffix: bytes,
        unknown: bytes,
        suffix_root: int,
        punctuation_link: int,
        unknown_id: int,
        most_word_bytes: int,
    ) -> None: ...
    def tokenize(self, tensor: Array) -> tuple[Array, Array, Array, Array, Array]: ...
