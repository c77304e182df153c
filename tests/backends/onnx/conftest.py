import pytest

from oracle import no_tapes
from tfless.backends.onnx import convnets, region
from tfless.native.convnet import WIDEST_LANES


@pytest.fixture(params=[lanes for lanes in (8, 16) if lanes <= WIDEST_LANES])
def lanes(request, monkeypatch):
    monkeypatch.setattr(convnets, "LANES", request.param)
    monkeypatch.setattr(region, "_THREADED_SECONDS", 0)
    return request.param


@pytest.fixture
def without_convnets(monkeypatch):
    """As on a processor for which there are no native layers."""
    monkeypatch.setattr(convnets, "LANES", 4)


@pytest.fixture
def without_tapes():
    with no_tapes():
        yield


@pytest.fixture(params=["tapes", "no tapes"])
def tapes_or_not(request):
    if request.param == "no tapes":
        request.getfixturevalue("without_tapes")
