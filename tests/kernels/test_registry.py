import subprocess
import sys

import pytest

from tfless.kernels.registry import FAMILIES, all_kernels

LIST_FAMILIES = """
import importlib, sys
for name in sys.argv[1:]:
    importlib.import_module(f"tfless.kernels.{name}")
import tfless.passes.rules.array
from tfless.kernels.registry import all_kernels
for op, entry in all_kernels().items():
    print(op, entry.family)
"""


@pytest.mark.parametrize("order", [FAMILIES, FAMILIES[::-1]], ids=["forwards", "backwards"])
def test_an_ops_family_does_not_depend_on_the_order_of_imports(order):
    listing = subprocess.check_output([sys.executable, "-c", LIST_FAMILIES, *order], text=True)
    families = dict(line.split() for line in listing.splitlines())
    assert [families[op] for op in ("Neg", "Relu", "ScatterNd", "_ConcatV2")] == [
        "math",
        "nn",
        "array",
        "None",
    ]
    assert {op: name for op, name in families.items() if name != "None"} == {
        op: entry.family for op, entry in all_kernels().items() if entry.family
    }
