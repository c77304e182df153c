"""Reads from `explain` which ops ran in compiled dense code. No other test parses that text."""

import re
from collections import Counter
from typing import NamedTuple

from tfless.runtime.explanation import explanation_lines

ENGINE = "native engine"
"""The label under which `explain` lists a dense region."""

_REGION = re.compile(rf" *{ENGINE}: region .*\n.*?\((?P<ops>.*)\)\n *now: (?P<state>.*)")
_PLAIN_OP = re.compile(r"^ *([A-Z]\w*|loop|branch) ['\"]", re.MULTILINE)
_NOT_COMPILED = re.compile("in Python")
"""In a region's state: it is not compiled yet, or the compiler left all or part of it to the kernels."""
_FELL_BACK = re.compile("fell back")
"""In a region's state: an engine began a run, and the kernels had to do it."""


class Explanation(NamedTuple):
    compiled: Counter
    """The ops of the regions whose every run was in an engine."""
    elsewhere: Counter
    """All other ops, with "loop" and "branch" for control flow outside any region."""
    regions: int
    fell_back: bool
    text: str


def explained(session, fetches, feeds):
    """What has become of the plan for these tensor names, in the runs so far."""
    plan = session.prepare(tuple(feeds), tuple(fetches))
    text = "\n".join(explanation_lines(plan, whole=True))
    compiled, elsewhere = Counter(), Counter(_PLAIN_OP.findall(text))
    regions = list(_REGION.finditer(text))
    for region in regions:
        ops = Counter({op: int(count) for count, op in re.findall(r"(\d+) (\w+)", region["ops"])})
        if _NOT_COMPILED.search(region["state"]) or _FELL_BACK.search(region["state"]):
            elsewhere += ops
        else:
            compiled += ops
    fell_back = any(_FELL_BACK.search(region["state"]) for region in regions)
    return Explanation(compiled, elsewhere, len(regions), fell_back, text)


def assert_compiled(session, fetches, feeds, *ops):
    """Every node of these ops, or with none named the whole plan, has run in an engine every time."""
    found = explained(session, fetches, feeds)
    assert found.compiled, f"nothing ran compiled:\n{found.text}"
    for op in ops or found.elsewhere:
        assert op in found.compiled and op not in found.elsewhere, f"{op} did not run compiled:\n{found.text}"
