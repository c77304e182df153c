import pytest

from tfless.inspection import calls


@pytest.fixture
def brief_timing(monkeypatch):
    """`explain` and `verify` repeat a call only as often as they must."""
    monkeypatch.setattr(calls, "_WARMING_SECONDS", 0)
    monkeypatch.setattr(calls, "_TIMING_SECONDS", 0)
