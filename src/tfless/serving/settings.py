"""What the server is told, and the files in which TensorFlow Serving is told the same."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from tfless.errors import InvalidArgumentError, UnimplementedError
from tfless.formats.protos import Message
from tfless.loading import load
from tfless.resources.cores import available_cores
from tfless.runtime.model import Model
from tfless.serving import messages

METRICS_PATH = "/monitoring/prometheus/metrics"
NO_TIME_LIMIT = 365 * 24 * 3600.0
"""Seconds. Timers and locks cannot wait for infinity."""


@dataclass(frozen=True)
class ModelConfig:
    name: str
    base_path: Path
    """A folder of numbered versions, or a lone model in any form."""
    latest: int | None = 1
    """How many of the highest versions are served. None for all, or for those in `specific`."""
    specific: tuple[int, ...] = ()
    labels: Mapping[str, int] = field(default_factory=dict)

    def wanted(self, found: Iterable[int]) -> list[int]:
        """The versions to serve, highest first."""
        return sorted(self.specific or found, reverse=True)[: self.latest]


@dataclass(frozen=True)
class Batching:
    max_batch_size: int = 1000
    batch_timeout_micros: int = 0
    max_enqueued_batches: int = 10
    num_batch_threads: int = field(default_factory=available_cores)
    allowed_batch_sizes: tuple[int, ...] = ()


@dataclass(frozen=True)
class Settings:
    """Times are in seconds. A port of None is off, and one of 0 is any that is free."""

    models: Sequence[ModelConfig] = ()
    model_config_file: Path | None = None
    config_poll_interval: float = 0
    version_poll_interval: float = 1
    must_load: bool = False
    """Whether to give up at once if a model has no version to serve at the start."""
    load_retries: int = 5
    load_retry_interval: float = 60
    load_model: Callable[[Path], Model] = load
    callable: str | None = None
    """The path of a saved function to serve as the default signature."""
    warmup: bool = True
    warmup_iterations: int = 1
    warmup_time: float = 0.25
    """Work moves to a faster back end once it has taken long enough, so warming up goes on this long."""
    batching: Batching | None = None
    per_model_batching: bool = False
    """Whether each version's own file says how it is batched, if at all."""
    check_method_names: bool = False
    outputs_as_tensor_content: bool = False

    workers: int = 1
    host: str = "127.0.0.1"
    grpc_port: int | None = None
    grpc_socket_path: Path | None = None
    grpc_options: Sequence[tuple[str, str | int]] = ()
    ssl_config_file: Path | None = None
    allow_reload: bool = False
    grpc_health: bool = True
    rest_port: int | None = None
    allow_cors: bool = False
    metrics_path: str | None = METRICS_PATH

    rest_timeout: float = 30
    grpc_timeout: float = 600
    drain_timeout: float = 30
    max_request_bytes: int = 256 << 20
    max_pending_requests: int = 1024
    max_connections: int = 65_536
    grpc_stall_timeout: float = 10
    """How long a gRPC client may stay silent with no call, or in a call whose place another could use."""


def read_model_configs(path: Path) -> list[ModelConfig]:
    return model_configs(messages.read_text("ModelServerConfig", path))


def model_configs(server_config: Message) -> list[ModelConfig]:
    if server_config.HasField("custom_model_config"):
        raise UnimplementedError("custom_model_config is not supported")
    # A file that is being rewritten is empty for a moment, which must not unload every model.
    if not server_config.HasField("model_config_list"):
        raise InvalidArgumentError("the config has no model_config_list")
    configs: dict[str, ModelConfig] = {}
    for config in map(_model_config, server_config.model_config_list.config):
        if configs.setdefault(config.name, config) is not config:
            raise InvalidArgumentError(f"the config lists the model {config.name!r} twice")
    return list(configs.values())


def _model_config(proto: Message) -> ModelConfig:
    if not proto.name or not proto.base_path:
        raise InvalidArgumentError("each model in the config needs a name and a base_path")
    if proto.model_platform not in ("", "tensorflow"):
        raise UnimplementedError(f"the model_platform {proto.model_platform!r} is not supported")
    if proto.HasField("logging_config"):
        raise UnimplementedError(f"the logging_config of the model {proto.name!r} is not supported")
    policy = proto.model_version_policy
    specific = tuple(sorted(set(policy.specific.versions)))
    if policy.HasField("specific") and not specific:
        raise InvalidArgumentError(f"the specific policy of the model {proto.name!r} lists no versions")
    latest = None if specific or policy.HasField("all") else max(policy.latest.num_versions, 1)
    return ModelConfig(proto.name, local_path(proto.base_path), latest, specific, dict(proto.version_labels))


def local_path(text: str) -> Path:
    if "://" in text.removeprefix("file://") or "\0" in text:
        raise UnimplementedError(f"{text!r} is not a local path; copy or mount the models first")
    return Path(text.removeprefix("file://")).absolute()


def read_batching(path: Path) -> Batching:
    proto = messages.read_text("BatchingParameters", path)
    least = {
        "max_batch_size": 1,
        "max_execution_batch_size": 1,
        "batch_timeout_micros": 0,
        "max_enqueued_batches": 1,
        "num_batch_threads": 1,
    }
    given = {name: getattr(proto, name).value for name in least if proto.HasField(name)}
    for name, value in given.items():
        if value < least[name]:
            raise InvalidArgumentError(f"{name} must be at least {least[name]}, not {value}")
    execution_size = given.pop("max_execution_batch_size", 0)
    sizes = tuple(proto.allowed_batch_sizes)
    batching = Batching(**given, allowed_batch_sizes=sizes)
    ends = {batching.max_batch_size}
    if execution_size and proto.enable_large_batch_splitting.value:
        batching = replace(batching, max_batch_size=execution_size)
        ends.add(execution_size)
    if sizes and (list(sizes) != sorted(set(sizes)) or sizes[-1] not in ends):
        choices = " or ".join(map(str, sorted(ends)))
        raise InvalidArgumentError(f"allowed_batch_sizes must rise, and end in {choices}")
    return batching


def read_metrics_path(path: Path) -> str | None:
    prometheus = messages.read_text("MonitoringConfig", path).prometheus_config
    return (prometheus.path or METRICS_PATH) if prometheus.enable else None
