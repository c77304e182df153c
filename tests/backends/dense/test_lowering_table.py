"""Lowerings are imported by family, when a graph first needs one."""

import importlib
import pkgutil

from tfless.backends.dense import lowering
from tfless.backends.dense.lowering import candidates
from tfless.backends.dense.lowering.table import LOWERINGS
from tfless.kernels.registry import find_kernel
from tfless.passes.rewriting import rules_by_op


def test_each_lowering_is_in_a_module_that_its_family_imports():
    rules_by_op()  # which defines the ops that only rewrites make
    for module in pkgutil.iter_modules(lowering.__path__):
        importlib.import_module(f"{lowering.__name__}.{module.name}")
    for op, entry in LOWERINGS.items():
        function = getattr(entry.function, "func", entry.function)
        assert function.__module__.rpartition(".")[2] in candidates._MODULES[find_kernel(op).family], op
