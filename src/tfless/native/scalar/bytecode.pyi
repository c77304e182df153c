from collections.abc import Sequence

from tfless.native.scalar.frames import Code

CALL_ARGUMENTS: int
OPCODES: dict[str, int]
FUNCTIONS: dict[str, int]

class Bytecode(Code):
    def __init__(self, steps: Sequence[Sequence[int]], registers: Sequence[int]) -> None: ...
