from collections.abc import Callable
from typing import Any

from tfless.ir.dtypes import DType

def quick_counter(dtype: DType, limit: int, otherwise: Callable[[Any], Any]) -> Callable[[Any], Any]: ...
