import re
from pathlib import Path

from tfless import limits


def test_the_table_of_limits_matches_the_code():
    page = (Path(__file__).parents[2] / "SECURITY.md").read_text()
    rows = re.findall(r"^\| `(MAX_\w+)` \| ([\d,]+) \|", page, re.MULTILINE)
    stated = {name: int(value.replace(",", "")) for name, value in rows}
    assert stated == {name: value for name, value in vars(limits).items() if name.startswith("MAX_")}
