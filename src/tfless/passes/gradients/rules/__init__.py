"""The gradient of each op, by family. `table.py` says how a rule is written."""
