"""A copy of the package whose native modules are built under AddressSanitizer. Needs GCC on Linux."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np

PACKAGE = Path(__file__).parents[2] / "src" / "tfless"
_FLAGS = ["-shared", "-fPIC", "-Og", "-g1", "-fwrapv", "-fsanitize=address", "-fno-omit-frame-pointer"]


def build(folder: Path) -> None:
    """Bring the copy in `folder` up to date. The package's own build products are left alone."""
    products = shutil.ignore_patterns("*.so", "__pycache__")
    native = shutil.copytree(PACKAGE, folder / "tfless", ignore=products, dirs_exist_ok=True) / "native"
    dependencies = [*native.rglob("*.pxd"), *native.rglob("*.[ch]")]
    includes = [f"-I{path}" for path in (np.get_include(), sysconfig.get_path("include"))]
    for source in sorted(native.rglob("*.pyx")):
        generated, module = folder / "generated.c", source.with_suffix(".so")
        newest = max(path.stat().st_mtime for path in (source, *dependencies))
        if not module.exists() or module.stat().st_mtime < newest:
            print(f"building {source.name}", flush=True)
            subprocess.run(
                [sys.executable, "-m", "cython", "-3", source, "-o", generated], cwd=folder, check=True
            )
            sources = [generated, *source.parent.glob("*.c")]
            subprocess.run(
                ["gcc", *_FLAGS, *includes, f"-I{source.parent}", *sources, "-o", module], check=True
            )


def environment(folder: Path, memory_mb: int) -> dict[str, str]:
    """For a Python process that is to use the copy."""
    # The sanitizer must find C++'s `throw` when it starts, or the first one in RE2 aborts.
    libraries = [
        subprocess.check_output(["gcc", f"-print-file-name={name}"], text=True).strip()
        for name in ("libasan.so", "libstdc++.so")
    ]
    options = {
        "detect_leaks": 0,
        "malloc_context_size": 0,
        "quarantine_size_mb": 64,
        # Its shadow memory rules out a limit on the address space, so it keeps the cap itself.
        "allocator_may_return_null": 1,
        "max_allocation_size_mb": memory_mb // 8,
        "soft_rss_limit_mb": memory_mb,
    }
    return {
        **os.environ,
        "LD_PRELOAD": " ".join(libraries),
        "ASAN_OPTIONS": ":".join(f"{name}={value}" for name, value in options.items()),
        # Python's own allocator would hide a read past the end of a small bytes object.
        "PYTHONMALLOC": "malloc",
        "PYTHONPATH": str(folder),
    }
