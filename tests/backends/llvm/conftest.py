import pytest

from tfless.backends.llvm.loop import LlvmLoop


@pytest.fixture
def statuses(monkeypatch):
    """The status of each turn that machine code takes during the test."""
    seen, run = [], LlvmLoop._run

    def recorded(self, words):
        seen.append(run(self, words))
        return seen[-1]

    monkeypatch.setattr(LlvmLoop, "_run", recorded)
    return seen
