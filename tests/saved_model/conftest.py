import functools

import pytest
from saved_model.examples import EXAMPLES


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """From an example's name to its path and program."""

    @functools.cache
    def save(name):
        path = tmp_path_factory.mktemp(name) / "model"
        return path, EXAMPLES[name](path)

    return save
