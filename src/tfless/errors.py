"""One exception class for each of TensorFlow's status codes."""

from typing import ClassVar


class OpError(Exception):
    """The base of all errors from loading, building or running a graph.

    `node` and `op` name the node that failed, where one did.
    """

    code: ClassVar[str] = "UNKNOWN"
    node: str | None = None
    op: str | None = None

    @property
    def message(self) -> str:
        return str(self)


class CancelledError(OpError):
    """The session was closed, or the resource that an op waited on."""

    code = "CANCELLED"


class UnknownError(OpError):
    """An error with no better code."""

    code = "UNKNOWN"


class InvalidArgumentError(OpError):
    """An input, attribute or graph is wrong, whatever the state."""

    code = "INVALID_ARGUMENT"


class DeadlineExceededError(OpError):
    """The run's time-out ended it."""

    code = "DEADLINE_EXCEEDED"


class NotFoundError(OpError):
    """A file, tensor or resource does not exist."""

    code = "NOT_FOUND"


class AlreadyExistsError(OpError):
    """Something to be created is there already."""

    code = "ALREADY_EXISTS"


class PermissionDeniedError(OpError):
    """A file lies outside what the model may read or write."""

    code = "PERMISSION_DENIED"


class ResourceExhaustedError(OpError):
    """Memory ran out, or a stated limit was passed."""

    code = "RESOURCE_EXHAUSTED"


class FailedPreconditionError(OpError):
    """State is not ready, such as an uninitialised variable or table."""

    code = "FAILED_PRECONDITION"


class AbortedError(OpError):
    """An op gave up because of the state that it found."""

    code = "ABORTED"


class OutOfRangeError(OpError):
    """A counter, iterator or queue has reached its end."""

    code = "OUT_OF_RANGE"


class UnimplementedError(OpError):
    """An op or attribute value is not supported."""

    code = "UNIMPLEMENTED"


class InternalError(OpError):
    """An invariant was broken."""

    code = "INTERNAL"


class UnavailableError(OpError):
    """A service cannot answer now."""

    code = "UNAVAILABLE"


class DataLossError(OpError):
    """A file is truncated or corrupt."""

    code = "DATA_LOSS"


class UnauthenticatedError(OpError):
    """A request lacks valid credentials."""

    code = "UNAUTHENTICATED"
