"""Write src/tfless/ir/NAME_op_defs.jsonl from the ops that each add-on registers with TensorFlow."""

from __future__ import annotations

import importlib

from derive_op_defs import TARGET, registered_ops, spell_ops

MODULES = {"text": "tensorflow_text", "forests": "ydf_tf"}


def main() -> None:
    for addon, module in MODULES.items():
        known = registered_ops()
        importlib.import_module(module)
        added = [op for name, op in registered_ops().items() if name not in known]
        TARGET.with_name(f"{addon}_op_defs.jsonl").write_text(spell_ops(added))


if __name__ == "__main__":
    main()
