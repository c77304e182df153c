"""LLVM text to machine code. The only module that imports llvmlite."""

from __future__ import annotations

import ctypes
import os
import threading
import weakref
from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm

llvm.initialize_native_target()
llvm.initialize_native_asmprinter()

# LLVM has locks of its own, which a forked child would find held for ever: so a fork waits.
_IN_LLVM = threading.RLock()
os.register_at_fork(
    before=_IN_LLVM.acquire, after_in_parent=_IN_LLVM.release, after_in_child=_IN_LLVM._at_fork_reinit
)  # type: ignore[attr-defined]


def compile_function(text: str, *, holds_gil: bool) -> Callable[[Any], int]:
    """The function `run` of a module. Its code is freed with the object returned."""
    with _IN_LLVM:
        machine = llvm.Target.from_default_triple().create_target_machine(
            cpu=llvm.get_host_cpu_name(), features=llvm.get_host_cpu_features().flatten(), opt=3, jit=True
        )
        context = llvm.create_context()
        module = llvm.parse_assembly(text, context)
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        module.verify()
        with (
            llvm.create_pipeline_tuning_options(speed_level=2) as options,
            llvm.create_pass_builder(machine, options) as builder,
            builder.getModulePassManager() as passes,
        ):
            passes.run(module, builder)
        engine = llvm.create_mcjit_compiler(module, machine)
        engine.finalize_object()
        prototype = (ctypes.PYFUNCTYPE if holds_gil else ctypes.CFUNCTYPE)(ctypes.c_int64, ctypes.c_void_p)
        function = prototype(engine.get_function_address("run"))
    # Not at exit, when a daemon thread may still be running the code.
    weakref.finalize(function, _free, engine, context).atexit = False
    return function


def _free(engine: Any, context: Any) -> None:
    with _IN_LLVM:
        engine.close()
        context.close()
