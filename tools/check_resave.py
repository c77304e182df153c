"""Check that every model of a conformance folder gives the recorded answers after load, save, load.

python tools/check_resave.py CONFORMANCE_FOLDER [-k SUBSTRING] [--engine tensorflow]
"""

from __future__ import annotations

import argparse
import importlib
import sys
import tempfile
from pathlib import Path
from typing import Any

import tfless


def check(case: dict[str, Any], root: Path, engine: str) -> str | None:
    """Why the case fails on a saved copy of its model, or None."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            with tfless.load(root / case["model"], tags=case.get("tags")) as model:
                tfless.save(Path(folder, "copy"), model.session, model.signatures, tags="serve")
            copy = case | {"model": "copy", "tags": ["serve"]}
            return importlib.import_module("run").replay(copy, engine, Path(folder))
        except Exception as error:
            return f"{type(error).__name__}: {error}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="the folder with run.py, suites/ and models/")
    parser.add_argument("-k", default="", help="only cases whose name contains this")
    parser.add_argument("--engine", choices=["tfless", "tensorflow"], default="tfless", help="loads the copy")
    args = parser.parse_args()
    sys.path.insert(0, str(args.root))
    read_suite = importlib.import_module("cases").read_suite
    suites = sorted(args.root.glob("suites/models-*.jsonl.xz"))
    cases = [case for suite in suites for case in read_suite(suite) if args.k in case["name"]]
    failed = 0
    for case in cases:
        if (why := check(case, args.root, args.engine)) is not None:
            failed += 1
            print(f"FAIL {case['name']}: {' '.join(why.split())[:300]}", flush=True)
    print(f"load, save, load: {len(cases) - failed} passed, {failed} failed")
    return 1 if failed or not cases else 0


if __name__ == "__main__":
    sys.exit(main())
