"""Builds the Cython modules; everything else is declared in pyproject.toml."""

import os
from pathlib import Path

import numpy
from Cython.Build import cythonize
from setuptools import Extension, setup

NATIVE = Path("src/tfless/native")
NUMPY_API = "NPY_2_0_API_VERSION"
FLAGS = ["-O2", "-ftree-vectorize", "-g0", "-fwrapv", "-fvisibility=hidden", "-Wno-psabi"]


def extension(source: Path) -> Extension:
    """C files are written by hand, and belong to the one module in their folder."""
    return Extension(
        ".".join(source.relative_to("src").with_suffix("").parts),
        [path.as_posix() for path in (source, *sorted(source.parent.glob("*.c")))],
        depends=[header.as_posix() for header in NATIVE.rglob("*.h")],
        include_dirs=[numpy.get_include(), source.parent.as_posix()],
        define_macros=[("NPY_NO_DEPRECATED_API", NUMPY_API), ("NPY_TARGET_VERSION", NUMPY_API)],
        extra_compile_args=FLAGS,
    )


only = os.environ.get("TFLESS_NATIVE_ONLY")
sources = [source for source in sorted(NATIVE.rglob("*.pyx")) if not only or source.stem in only.split(",")]
setup(
    ext_modules=cythonize([extension(source) for source in sources], language_level=3, build_dir="build"),
    options={"build_ext": {"parallel": 2}},
)
