"""Rewrite the table of ops in docs/supported-ops.md from the registries."""

from __future__ import annotations

from pathlib import Path

from tfless.backends.dense import lowered_ops as dense_ops
from tfless.backends.promotion import ENGINE
from tfless.backends.scalar import lowered_ops as scalar_ops
from tfless.ir.control_flow import CALLS, CASES, EXITS, IFS, MERGES, NEXT_ITERATIONS, WHILES
from tfless.ir.op_defs import addon_of, tensorflow_op_names
from tfless.kernels.core.basics import IDENTITIES
from tfless.kernels.registry import all_kernels
from tfless.passes.gradients.table import CONSTANT_OPS, all_rules
from tfless.passes.support import supported_ops

TARGET = Path(__file__).parents[1] / "docs/supported-ops.md"
MARKER = "<!-- From here on, written by tools/generate_ops_doc.py. -->\n"
DISSOLVED = IDENTITIES | {"Const", "IdentityN", "NoOp", "Placeholder", "VarHandleOp"}
"""The compiler leaves nothing of these, so they hinder no back end."""


def generate() -> str:
    kernels, backends = all_kernels(), {ENGINE: dense_ops(), "LLVM": scalar_ops()}
    own = set(tensorflow_op_names())
    ops = [op for op in supported_ops() if op in own or addon_of(op)]
    lines = [
        f"\n{len(ops)} ops are supported.\n",
        "| Op | Family | Back ends | Gradient |",
        "| --- | --- | --- | --- |",
    ]
    differentiable = {*all_rules(), *CALLS, *IFS, *CASES, *WHILES, *MERGES, *EXITS, *NEXT_ITERATIONS}
    for op in ops:
        gradient = "yes" if op in differentiable else "stops" if op in CONSTANT_OPS else ""
        if op not in kernels:
            lines.append(
                f"| {op} | control flow | executor{'' if op == 'For' else ', compiler'} | {gradient} |"
            )
            continue
        extra = ["compiler"] if op in DISSOLVED else [name for name, taken in backends.items() if op in taken]
        lines.append(f"| {op} | {kernels[op].family} | {', '.join(['NumPy', *extra])} | {gradient} |")
    return TARGET.read_text().partition(MARKER)[0] + MARKER + "\n".join(lines) + "\n"


if __name__ == "__main__":
    TARGET.write_text(generate())
