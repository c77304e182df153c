"""Build the sdist and the wheel, install each in a new environment, and try it outside the checkout.

    python tools/check_install.py [PYTHON ...]

Each PYTHON (by default this one) is tried in turn. The committed state is what gets built.
"""

from __future__ import annotations

import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MOST_MEGABYTES = 250
SMOKE_TEST = """
import importlib.util, pathlib, sys
import tfless

assert not importlib.util.find_spec("tensorflow")
assert {"py.typed", "ops.pyi"} <= {path.name for path in pathlib.Path(tfless.__file__).parent.iterdir()}
for mode in ("never", "python", "always", "auto"):
    answer = tfless.load(sys.argv[1], compile=mode)(text=["a fine film", "a dull film"])
    assert answer["label"].tolist() == [b"positive", b"negative"], answer
    scope = tfless.Scope(tfless.Graph())
    rows = tfless.Variable(scope, [0, 0])
    session = tfless.Session(scope.graph, compile=mode)
    session.initialize()
    before = rows.read()
    update = tfless.ops.ResourceScatterAdd(scope.with_control_dependencies([before]), rows, [1], [5])
    assert [session.run([before, update])[0].tolist() for _ in range(3)] == [[0, 0], [0, 5], [0, 10]]
"""


def call(*command: str | Path, cwd: Path) -> None:
    subprocess.run(command, cwd=cwd, check=True)


def check(python: str, folder: Path) -> None:
    call("git", "clone", "--quiet", ROOT, "source", cwd=folder)
    call(python, "-m", "venv", "builder", cwd=folder)
    call("builder/bin/pip", "install", "--quiet", "build", cwd=folder)
    call("builder/bin/python", "-m", "build", "--quiet", "--outdir", "dist", "source", cwd=folder)
    example = folder / "source/examples/sentiment"
    sources = {"wheel": next(folder.glob("dist/*.whl")), "sdist": next(folder.glob("dist/*.tar.gz"))}
    for name, source in {**sources, "git": f"git+{ROOT.as_uri()}"}.items():
        call(python, "-m", "venv", "--without-pip", name, cwd=folder)
        call("builder/bin/pip", "--python", f"{name}/bin/python", "install", "--quiet", source, cwd=folder)
        call(f"{name}/bin/python", "-c", SMOKE_TEST, example / "model", cwd=folder)
        call(f"{name}/bin/tfless", "run", example / "model", "--data", example / "rows.csv", cwd=folder)
        megabytes = sum(path.lstat().st_size for path in (folder / name / "lib").rglob("*")) / 1e6
        print(f"{python}, from the {name}: works, in {megabytes:.0f} MB", flush=True)
        if megabytes > MOST_MEGABYTES:
            sys.exit(f"the default install must stay under {MOST_MEGABYTES} MB")


if __name__ == "__main__":
    for interpreter in sys.argv[1:] or [sys.executable]:
        with tempfile.TemporaryDirectory() as scratch:
            check(interpreter, Path(scratch))
