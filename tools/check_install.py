"""Install what `make dist` built, and the committed repository, in new environments, and try each there."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
UV = Path(sys.executable).with_name("uv")
MOST_MEGABYTES = 250
EXTRAS = ("arrow", "jax", "jit", "science", "serve", "text")


def call(*command: str | Path, cwd: Path, path: str | None = None) -> None:
    environment = os.environ if path is None else os.environ | {"PATH": path}
    subprocess.run(command, cwd=cwd, env=environment, check=True)


def install(folder: Path, python: str, *arguments: str | Path, path: str | None = None) -> None:
    call(python, "-m", "venv", "--without-pip", folder, cwd=folder.parent)
    call(
        UV,
        "pip",
        "install",
        "--quiet",
        "--compile-bytecode",
        "--python",
        folder,
        *arguments,
        cwd=folder,
        path=path,
    )


def smoke_test(folder: Path) -> None:
    call("bin/python", ROOT / "tools/smoke_test.py", ROOT / "examples", cwd=folder, path="")


def check_default_install(folder: Path, python: str, source: str | Path, path: str | None = None) -> None:
    install(folder, python, source, path=path)
    smoke_test(folder)
    megabytes = sum(file.lstat().st_size for file in (folder / "lib").rglob("*")) / 1e6
    print(f"{folder.name}: works, in {megabytes:.0f} MB", flush=True)
    if megabytes > MOST_MEGABYTES:
        sys.exit(f"the default install must stay under {MOST_MEGABYTES} MB")


def check_conformance(folder: Path, suites: Path) -> None:
    if not suites.is_dir():
        print(f"{folder.name}: no conformance suites were replayed, as {suites} is absent", flush=True)
        return
    call("bin/python", ROOT / "tools/check_conformance.py", suites, "--mode", "always", cwd=folder)
    print(f"{folder.name}: holds the conformance floor", flush=True)


def check_oldest_dependencies(folder: Path, wheel: Path, suites: Path) -> None:
    """Only the requirements that uv is handed count as direct, so it reads them from pyproject.toml."""
    extras = [f"--extra={extra}" for extra in EXTRAS]
    requirements = ["--requirements", ROOT / "pyproject.toml", *extras]
    install(folder, sys.executable, "--resolution", "lowest-direct", *requirements, wheel)
    smoke_test(folder)
    check_conformance(folder, suites)


def check_newest_python(folder: Path, python: str, sdist: Path, suites: Path) -> None:
    install(folder, python, f"{sdist}[{','.join(EXTRAS)}]")
    smoke_test(folder)
    check_conformance(folder, suites)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--newest-python", required=True)
    parser.add_argument("--conformance", type=Path, required=True)
    args = parser.parse_args()
    (wheel,), (sdist,) = ROOT.glob("dist/*.whl"), ROOT.glob("dist/*.tar.gz")
    suites = args.conformance.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        # With an empty PATH, no compiler can be found.
        check_default_install(Path(scratch, "wheel"), sys.executable, wheel, path="")
        check_default_install(Path(scratch, "sdist"), sys.executable, sdist)
        check_default_install(Path(scratch, "git"), sys.executable, f"git+{ROOT.as_uri()}")
        check_oldest_dependencies(Path(scratch, "oldest"), wheel, suites)
        check_newest_python(Path(scratch, "newest"), args.newest_python, sdist, suites)


if __name__ == "__main__":
    main()
