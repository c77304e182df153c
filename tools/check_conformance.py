"""Replay the conformance suites in every compile mode, and fail if a count is below its floor.

The floor only rises: --raise-floor records the counts of a run that passed.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

FLOOR = Path(__file__).with_name("conformance_floor.json")
MODES = ("always", "auto", "python", "never")


def replay(folder: Path, mode: str) -> tuple[dict[str, int], str]:
    """The number of cases passed in each suite, and the runner's report."""
    command = [sys.executable, str(folder / "run.py"), "-v"]
    environment = os.environ | {"TFLESS_COMPILE": mode, "TFLESS_STRICT": "1", "OPENBLAS_NUM_THREADS": "1"}
    report = subprocess.run(command, env=environment, capture_output=True, text=True).stdout
    return {
        name: int(count) for name, count in re.findall(r"^(\S+) +(\d+) / \d+$", report, re.MULTILINE)
    }, report


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder that holds run.py and suites/")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--raise-floor", action="store_true")
    choice.add_argument("--mode", choices=MODES, help="replay in this mode only")
    args = parser.parse_args()
    modes = [args.mode] if args.mode else MODES
    floor: dict[str, int] = json.loads(FLOOR.read_text())
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        runs = dict(zip(modes, pool.map(partial(replay, args.folder), modes)))
    short = []
    for mode, (counts, report) in runs.items():
        print(f"compile={mode}\n{report}")
        short += [f"{suite} in {mode}" for suite, least in floor.items() if counts.get(suite, 0) < least]
    if short:
        print("below the floor:", ", ".join(short))
    elif args.raise_floor:
        lowest = {suite: min(counts[suite] for counts, _ in runs.values()) for suite in runs["never"][0]}
        FLOOR.write_text(json.dumps(lowest, indent=2) + "\n")
    return bool(short)


if __name__ == "__main__":
    sys.exit(main())
