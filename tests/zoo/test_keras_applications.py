import runpy
from pathlib import Path

TOOL = Path(__file__).parents[2] / "tools/check_keras_applications.py"


def test_the_quickest_architecture():
    assert runpy.run_path(str(TOOL))["check"]("MobileNet").faults == []


def test_the_long_check_has_every_family():
    tool = runpy.run_path(str(TOOL))
    assert [tool["missing_families"](library) for library in tool["LIBRARIES"].values()] == [set(), set()]
