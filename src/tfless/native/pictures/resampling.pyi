from tfless.ir.dtypes import Array

class Axis:
    length: int
    outputs: int
    taps: int
    def __init__(self, indices: Array, weights: Array, length: int) -> None: ...

def resample(images: Array, rows: Axis, columns: Axis, as_bilinear: bool = False) -> Array: ...
def crop_and_resize(
    images: Array, boxes: Array, owners: Array, rows: int, columns: int, nearest: bool, outside: float, /
) -> Array: ...
