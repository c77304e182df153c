from collections.abc import Callable
from typing import Any, TypeVar

from numpy.typing import NDArray

_T = TypeVar("_T")

def call_flushing(function: Callable[..., _T], /, *args: Any) -> _T: ...
def may_have_met_denormals(operand: NDArray[Any], product: NDArray[Any], depth: int) -> bool: ...
