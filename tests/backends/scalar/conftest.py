import pytest

from tfless.backends.scalar import loop
from tfless.backends.scalar.loop import ScalarLoop


@pytest.fixture(params=[True, False], ids=["llvm", "bytecode"])
def has_llvm(request, monkeypatch):
    """Runs a test with the `jit` extra, and as if without."""
    if not request.param:
        monkeypatch.setattr(loop, "find_spec", lambda name: None)
    return request.param


@pytest.fixture
def statuses(monkeypatch):
    """The status of each turn that a native loop takes during the test."""
    seen, run = [], ScalarLoop._run

    def recorded(self, words):
        seen.append(run(self, words))
        return seen[-1]

    monkeypatch.setattr(ScalarLoop, "_run", recorded)
    return seen
