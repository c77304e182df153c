import os
import signal

import pytest

# A crash in the compiler fails the test, here and in subprocesses, and is not hidden by a fallback.
os.environ["TFLESS_STRICT"] = "1"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# TensorFlow turns oneDNN on for some processors. Its plain kernels are the oracle on all of them.
os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"
# PySpark forks to start Java, and the fork handlers that a gRPC test leaves behind can abort the child.
os.environ["GRPC_ENABLE_FORK_SUPPORT"] = "0"


@pytest.fixture
def ctrl_c():
    """SIGINT raises KeyboardInterrupt, also in a background job, which starts with it ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)
