from tfless.ir.dtypes import Array

WIDEST_LANES: int

def floor_mod(x: Array, divisor: int, lanes: int = ...) -> Array | None: ...
