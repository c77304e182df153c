import enum

from tfless.ir.dtypes import Array, DType

NODE: DType
TEST: DType
TERM: DType

class Kind(enum.IntEnum):
    OBLIQUE = ...
    CATEGORY_IN_LIST = ...
    CATEGORY_IN_BITMAP = ...
    SET_MEETS_LIST = ...
    SET_MEETS_BITMAP = ...

def number_keys(numbers: Array) -> Array: ...
def lay_out(is_split: Array) -> tuple[Array, Array, Array]: ...

class Trees:
    def __init__(
        self,
        *,
        nodes: Array,
        roots: Array,
        bits: Array,
        tests: Array,
        terms: Array,
        lists: Array,
        bitmaps: Array,
        leaf_values: Array,
        leaf_columns: Array,
        initial: Array,
        number_count: int,
        category_counts: Array,
        item_counts: Array,
        most_lanes: int = ...,
    ) -> None: ...
    def sums(
        self, numbers: Array, categories: Array, items: Array, item_splits: Array, rows: int, threads: int
    ) -> Array: ...
    def leaves(
        self, numbers: Array, categories: Array, items: Array, item_splits: Array, rows: int, threads: int
    ) -> Array: ...
