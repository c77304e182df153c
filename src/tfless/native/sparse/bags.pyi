from tfless.ir.dtypes import Array

def sum_rows(matrix: Array, ids: Array, wrap: bool, mean: bool, threads: int = 1) -> Array: ...
def sum_bags(
    matrix: Array,
    indices: Array,
    ids: Array,
    bags: int,
    power: float,
    skip_negative: bool,
    default_id: int,
    zero_empty: bool,
) -> Array: ...
