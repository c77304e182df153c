"""Reads a command line as tensorflow_model_server does, with the flags for which tfless has no use."""

from typing import Any

from typer.core import TyperCommand

from tfless.cli.common import note
from tfless.errors import InvalidArgumentError

_WITHOUT_EFFECT = {
    "--allow_version_labels_for_unavailable_models": "that is always allowed",
    "--flush_filesystem_caches": "tfless keeps none",
    "--grpc_max_threads": "--max_pending_requests bounds the threads",
    "--num_load_threads": "versions load one at a time",
    "--num_tflite_interpreters_per_pool": "tfless runs no TensorFlow Lite",
    "--num_tflite_pools": "tfless runs no TensorFlow Lite",
    "--num_unload_threads": "versions unload one at a time",
    "--remove_unused_fields_from_bundle_metagraph": "it changes no answer",
    "--rest_api_num_threads": "--max_pending_requests bounds the threads",
    "--skip_initialize_tpu": "tfless uses no TPU",
    "--tensorflow_inter_op_parallelism": "each request runs on one thread",
    "--xla_cpu_compilation_enabled": "functions that are marked for XLA always run",
}
"""Flags that change no answer, and so need not be taken out of a command line."""

_REFUSED = {
    "--enable_profiler": "tfless has no profiler service; `tfless explain` shows how a model runs",
    "--mixed_precision": "tfless computes in the model's own dtypes",
    "--per_process_gpu_memory_fraction": "tfless runs on the CPU only",
    "--platform_config_file": "tfless has one platform, which its other flags set up",
    "--prefer_tflite_model": "tfless runs no TensorFlow Lite",
    "--tensorflow_session_config_file": "tfless has no ConfigProto; use --threads and --compile",
    "--thread_pool_factory_config_file": "tfless has no pluggable thread pools; use --threads",
    "--use_alts_credentials": "tfless has no ALTS; use --ssl_config_file",
    "--xla_gpu_compilation_enabled": "tfless runs on the CPU only",
}
"""Flags that ask for what tfless lacks, unless their value is empty, false or zero."""

_SWITCHES = {
    "--allow_version_labels_for_unavailable_models",
    "--enable_profiler",
    "--flush_filesystem_caches",
    "--prefer_tflite_model",
    "--remove_unused_fields_from_bundle_metagraph",
    "--skip_initialize_tpu",
    "--use_alts_credentials",
    "--xla_cpu_compilation_enabled",
    "--xla_gpu_compilation_enabled",
}
"""Those of both tables that need no value."""

_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


class ServeCommand(TyperCommand):
    """Here `--enable_batching=false` is a way to say no, and of a repeated flag the last counts."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        parameters = {name: x for x in self.get_params(ctx) for name in (*x.opts, *x.secondary_opts)}
        kept: list[str] = []
        unused: dict[str, str] = {}
        arguments = iter(args)
        for argument in arguments:
            name, equals, value = argument.partition("=")
            if name in _WITHOUT_EFFECT or name in _REFUSED:
                if not equals:
                    value = "true" if name in _SWITCHES else next(arguments, "")
                unused[name] = value
            elif name.startswith("--") and name != "--" and name not in parameters:
                raise InvalidArgumentError(f"there is no flag {name}; see tfless serve --help")
            elif value.lower() in _BOOLEANS and getattr(parameters.get(name), "is_flag", False):
                kept += [name] if _BOOLEANS[value.lower()] else parameters[name].secondary_opts
            elif name.startswith("--") and equals and not value:
                # An empty value, as in `--ssl_config_file=`, is as good as none.
                kept = [earlier for earlier in kept if not earlier.startswith(argument)]
            else:
                kept.append(argument)
        for name, value in unused.items():
            if name in _WITHOUT_EFFECT:
                note(f"tfless: {name} has no effect: {_WITHOUT_EFFECT[name]}")
            elif not _asks_for_nothing(value):
                raise InvalidArgumentError(f"the flag {name} is not supported: {_REFUSED[name]}")
        return super().parse_args(ctx, kept)


def _asks_for_nothing(value: str) -> bool:
    return value.lower() == "false" or not value.strip("0.")
