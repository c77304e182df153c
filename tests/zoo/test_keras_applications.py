import runpy
from pathlib import Path

TOOL = Path(__file__).parents[2] / "tools/check_keras_applications.py"


def test_the_quickest_architecture():
    assert runpy.run_path(str(TOOL))["check"]("MobileNet").faults == []
