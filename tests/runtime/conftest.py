import shutil

import pytest
from runtime import exports


@pytest.fixture(
    scope="session", params=[exports.export_counting_v1, exports.export_counting_v2], ids=["v1", "v2"]
)
def exported(request, tmp_path_factory):
    return request.param(tmp_path_factory.mktemp("exported"))


@pytest.fixture
def counting(exported, tmp_path):
    """A copy of a counting model, which the test may change."""
    return shutil.copytree(exported, tmp_path / "model")
