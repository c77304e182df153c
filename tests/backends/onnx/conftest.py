import pytest

from tfless.backends.onnx import convnets


@pytest.fixture
def without_convnets(monkeypatch):
    """As on a processor for which there are no native layers."""
    monkeypatch.setattr(convnets, "LANES", 4)
