"""LLVM text to machine code. The only module that imports llvmlite."""

from __future__ import annotations

import threading
import weakref
from typing import Any

import llvmlite.binding as llvm
from llvmlite.binding.newpassmanagers import NewPassManager

from tfless.native.scalar.frames import Function
from tfless.resources.forks import delays_fork

llvm.initialize_native_target()
llvm.initialize_native_asmprinter()

_IN_LLVM = threading.RLock()


class MachineCode(Function):
    """The function `run` of a module. It is freed with this object."""

    @delays_fork
    def __init__(self, text: str) -> None:
        with _IN_LLVM:
            context = llvm.create_context()
            engine = _compile(llvm.parse_assembly(text, context))
            super().__init__(engine.get_function_address("run"))
        # Not at exit, when a daemon thread may still be running the code.
        weakref.finalize(self, _free, engine, context).atexit = False


def _compile(module: Any) -> Any:
    machine = llvm.Target.from_default_triple().create_target_machine(
        cpu=llvm.get_host_cpu_name(), features=llvm.get_host_cpu_features().flatten(), opt=2, jit=True
    )
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    with llvm.create_pipeline_tuning_options(speed_level=2) as options:
        options.loop_unrolling = False
        with llvm.create_pass_builder(machine, options) as builder:
            passes = builder.getModulePassManager()
            passes.run(module, builder)
            # `close` finds another base class's empty method first, and so leaks 80 kB.
            NewPassManager._dispose(passes)
            passes.detach()
    engine = llvm.create_mcjit_compiler(module, machine)
    engine.finalize_object()
    return engine


@delays_fork
def _free(engine: Any, context: Any) -> None:
    with _IN_LLVM:
        engine.close()
        context.close()
