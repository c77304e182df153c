"""A class for each supported op, made from its definition when it is first asked for.

`ops.MatMul(scope, a, b, transpose_b=True)` adds a node. `ops.pyi` has the classes' types.
"""

from tfless.builder import op_classes as _op_classes
from tfless.ir import op_defs as _op_defs
from tfless.passes import support as _support


def __getattr__(name: str) -> object:
    if name == "__all__":
        return __dir__()
    if name.startswith("_") or not _support.is_supported(name):
        raise AttributeError(f"tfless supports no op {name!r}")
    found = globals()[name] = _op_classes.op_class(_op_defs.op_def(name))
    return found


def __dir__() -> list[str]:
    return [op for op in _support.supported_ops() if not op.startswith("_") and not _op_defs.addon_of(op)]
