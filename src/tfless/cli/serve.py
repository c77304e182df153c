"""`tfless serve`: a stand-in for tensorflow_model_server, with its flags."""

import gc
import logging
import os
import resource
import signal
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tfless.cli.common import (
    AllowReadOption,
    AllowWriteOption,
    CallableOption,
    CompileOption,
    CustomObjectsOption,
    VersionOption,
    WeightsOption,
    harmless,
    open_model,
)
from tfless.cli.process import discard_standard_output, unwinding_on_signals
from tfless.errors import FailedPreconditionError, InvalidArgumentError
from tfless.resources.cores import available_cores

if TYPE_CHECKING:
    from tfless.serving.server import Server
    from tfless.serving.settings import Settings
    from tfless.serving.supervisor import Supervisor

_CHECK_INTERVAL = 0.1


def _flag(name: str, help: str, metavar: str = "N", **limits: Any) -> Any:
    return typer.Option(f"--{name}", help=help, metavar=metavar, **limits)


def _switch(name: str, help: str) -> Any:
    return typer.Option(f"--{name}/--no{name}", help=help)


def serve(
    model: Annotated[
        str | None,
        typer.Argument(metavar="MODEL", help="A model, an archive of one, or a folder of numbered versions."),
    ] = None,
    host: Annotated[
        str, _flag("host", "The address to listen on; 0.0.0.0 for all.", "ADDRESS")
    ] = "127.0.0.1",
    port: Annotated[int, _flag("port", "The gRPC port; 0 for none.", min=0, max=65535)] = 8500,
    rest_api_port: Annotated[
        int | None,
        _flag("rest_api_port", "The REST port; 0 for none. With MODEL and no TLS, 8501.", min=0, max=65535),
    ] = None,
    workers: Annotated[int, _flag("workers", "Processes that serve behind the same ports.", min=1)] = 1,
    model_name: Annotated[str | None, _flag("model_name", "The name that clients ask for.", "NAME")] = None,
    model_base_path: Annotated[
        str | None, _flag("model_base_path", "Like MODEL, but waits for a version to appear.", "FOLDER")
    ] = None,
    model_config_file: Annotated[
        Path | None, _flag("model_config_file", "Several models, with policies and labels.", "FILE")
    ] = None,
    config_poll: Annotated[
        float, _flag("model_config_file_poll_wait_seconds", "How often to read it again; 0 for never.")
    ] = 0,
    version_poll: Annotated[
        float, _flag("file_system_poll_wait_seconds", "How often to look for versions; 0 for never.")
    ] = 1,
    load_retries: Annotated[
        int, _flag("max_num_load_retries", "Retries of a broken version whose files stay the same.")
    ] = 5,
    retry_micros: Annotated[int, _flag("load_retry_interval_micros", "The wait between them.")] = 60_000_000,
    tags: Annotated[
        str | None, _flag("saved_model_tags", "Which graph of a model to use.", "TAG,...")
    ] = None,
    warmup: Annotated[bool, _switch("enable_model_warmup", "Run a version before it takes traffic.")] = True,
    warmup_iterations: Annotated[
        int, _flag("num_request_iterations_for_warmup", "The fewest replays of each warm-up request.")
    ] = 1,
    enable_batching: Annotated[bool, _switch("enable_batching", "Join concurrent requests.")] = False,
    batching_file: Annotated[
        Path | None, _flag("batching_parameters_file", "Batch sizes and waits.", "FILE")
    ] = None,
    per_model_batching: Annotated[
        bool, _switch("enable_per_model_batching_parameters", "Batch by each model's batching_params.pbtxt.")
    ] = False,
    tensor_content: Annotated[
        bool, _switch("enable_serialization_as_tensor_content", "Answer Predict in tensor_content.")
    ] = False,
    grpc_health: Annotated[bool, _switch("enable_grpc_healthcheck_service", "Serve grpc.health.v1.")] = True,
    check_method_names: Annotated[
        bool, _switch("enable_signature_method_name_check", "Classify and regress only by such signatures.")
    ] = False,
    monitoring_file: Annotated[
        Path | None, _flag("monitoring_config_file", "Moves the metrics, or turns them off.", "FILE")
    ] = None,
    ssl_config_file: Annotated[Path | None, _flag("ssl_config_file", "TLS for gRPC.", "FILE")] = None,
    grpc_socket_path: Annotated[
        Path | None, _flag("grpc_socket_path", "Also serve gRPC on this Unix socket.", "PATH")
    ] = None,
    grpc_arguments: Annotated[
        str, _flag("grpc_channel_arguments", "Options for gRPC.", "KEY=VALUE,...")
    ] = "",
    allow_reload: Annotated[
        bool, _switch("enable_reload_rpc", "Let any gRPC client replace the model config.")
    ] = False,
    allow_cors: Annotated[
        bool, _switch("rest_api_enable_cors_support", "Let any web page call the REST API.")
    ] = False,
    rest_timeout: Annotated[
        int, _flag("rest_api_timeout_in_ms", "The longest REST request; 0 for no limit.", min=0)
    ] = 30_000,
    grpc_timeout: Annotated[int, _flag("grpc_timeout_in_ms", "The longest gRPC run.", min=1)] = 600_000,
    drain_timeout: Annotated[
        int, _flag("drain_timeout_in_ms", "How long requests may go on after SIGTERM.", min=0)
    ] = 30_000,
    max_request_bytes: Annotated[int, _flag("max_request_bytes", "The largest request.", min=1)] = 256 << 20,
    max_pending_requests: Annotated[
        int, _flag("max_pending_requests", "The most requests in progress on each port.", min=1)
    ] = 1024,
    threads: Annotated[
        int,
        typer.Option(
            "--threads",
            "--tensorflow_intra_op_parallelism",
            min=0,
            metavar="N",
            help="The most threads that one op may use; 0 to share the cores among the workers.",
        ),
    ] = 0,
    session_threads: Annotated[
        int, _flag("tensorflow_session_parallelism", "Stands in for --threads if that is 0.", min=0)
    ] = 0,
    callable: CallableOption = None,
    compile: CompileOption = None,
    allow_read: AllowReadOption = None,
    allow_write: AllowWriteOption = None,
    custom_objects: CustomObjectsOption = None,
    weights: WeightsOption = None,
    version: VersionOption = False,
) -> None:
    """Serve models to TensorFlow Serving's REST and gRPC clients."""
    from tfless.serving import settings

    if bool(model) == bool(model_base_path or model_config_file):
        raise InvalidArgumentError("give either MODEL, or --model_base_path or --model_config_file")
    if batching_file and not enable_batching:
        raise InvalidArgumentError("--batching_parameters_file needs --enable_batching")
    if rest_api_port is None:
        # TLS covers only gRPC, so REST would be a way round it.
        rest_api_port = 8501 if model and not ssl_config_file else 0
    if workers > 1 and grpc_socket_path:
        raise InvalidArgumentError("workers cannot share a Unix socket; drop --grpc_socket_path or --workers")
    threads = threads or session_threads
    if workers > 1 and not threads:
        threads = max(1, available_cores() // workers)
    if not (port or rest_api_port or grpc_socket_path):
        raise InvalidArgumentError("there is no port to serve on")
    base_path = settings.local_path(model or model_base_path or "")
    name = model_name or (_name_of(base_path) if model else "default")
    batching = settings.read_batching(batching_file) if batching_file else settings.Batching()
    options = settings.Settings(
        models=[settings.ModelConfig(name.encode(errors="replace").decode(), base_path)],
        model_config_file=model_config_file,
        config_poll_interval=config_poll,
        version_poll_interval=version_poll,
        must_load=bool(model),
        load_retries=load_retries,
        load_retry_interval=retry_micros / 1e6,
        load_model=partial(
            open_model,
            tags=tags,
            compile=compile,
            threads=threads or None,
            allow_read=allow_read,
            allow_write=allow_write,
            custom_objects=custom_objects,
            weights=weights,
        ),
        callable=callable,
        warmup=warmup,
        warmup_iterations=max(1, warmup_iterations),
        batching=batching if enable_batching else None,
        per_model_batching=per_model_batching,
        check_method_names=check_method_names,
        outputs_as_tensor_content=tensor_content,
        workers=workers,
        grpc_health=grpc_health,
        host=host,
        grpc_port=port or None,
        grpc_socket_path=grpc_socket_path,
        grpc_options=[_grpc_option(text) for text in grpc_arguments.split(",") if text],
        ssl_config_file=ssl_config_file,
        allow_reload=allow_reload,
        rest_port=rest_api_port or None,
        allow_cors=allow_cors,
        metrics_path=settings.read_metrics_path(monitoring_file)
        if monitoring_file
        else settings.METRICS_PATH,
        rest_timeout=rest_timeout / 1e3 or settings.NO_TIME_LIMIT,
        grpc_timeout=grpc_timeout / 1e3,
        drain_timeout=drain_timeout / 1e3,
        max_request_bytes=max_request_bytes,
        max_pending_requests=max_pending_requests,
    )
    _run(options)


def _name_of(path: Path) -> str:
    """That of the folder, or of its parent if it is one numbered version. A file's has no suffix."""
    path = Path(os.path.normpath(path))
    if os.path.isfile(path):
        return path.stem.removesuffix(".tar")
    return (path.parent.name if path.name.isdecimal() else path.name) or "default"


def _grpc_option(text: str) -> tuple[str, str | int]:
    key, equals, value = text.partition("=")
    if not equals:
        raise InvalidArgumentError(f"a gRPC channel argument must be KEY=VALUE, not {text!r}")
    return key, int(value) if value.removeprefix("-").isdecimal() else value


def _run(settings: "Settings") -> None:
    try:
        from tfless.serving.reporting import log_to_standard_error
        from tfless.serving.server import Server
        from tfless.serving.supervisor import Supervisor
    except ModuleNotFoundError as error:
        raise FailedPreconditionError(f"serving needs {error.name}: pip install 'tfless[serve]'") from None
    log_to_standard_error()
    _raise_limit_on_open_files()
    gc.freeze()  # the collection after each unloading pauses requests, so spare it the modules
    server = Supervisor(settings) if settings.workers > 1 else Server(settings)
    # A container's first process ignores the signals that it does not handle, so handle them while loading.
    with unwinding_on_signals(), server:
        _serve_until_signal(server)
        logging.info("finishing the requests in progress")


def _serve_until_signal(server: "Server | Supervisor") -> None:
    received: list[int] = []

    def stop(number: int, frame: object) -> None:
        if received:
            os._exit(128 + number)  # a second one ends the process at once
        received.append(number)

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, stop)
    _announce(server)
    while not received:
        if problem := server.fatal_problem():
            raise problem
        time.sleep(_CHECK_INTERVAL)


def _raise_limit_on_open_files() -> None:
    """The usual soft limit of 1,024 is too few for the connections of as many requests."""
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):  # macOS has a hard limit that it does not grant
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))


def _announce(server: "Server | Supervisor") -> None:
    from tfless.serving.ports import address

    host, has_tls = server.settings.host, bool(server.settings.ssl_config_file)
    lines = []
    if server.grpc_port:
        lines.append(f"gRPC{' with TLS' if has_tls else ''} on {address(host, server.grpc_port)}")
    if server.rest_port:
        url = f"http://{address(host, server.rest_port)}"
        lines.append(f"REST{' without TLS' if has_tls else ''} on {url}; try")
        lines.extend(f"  {line}" for line in server.curl_lines(url))
    try:
        print("\n".join(map(harmless, lines)), flush=True)
    except OSError:
        discard_standard_output()  # a server needs none
