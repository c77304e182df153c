"""Builds the Cython modules; everything else is declared in pyproject.toml."""

import os
from pathlib import Path

import numpy
from Cython.Build import cythonize
from setuptools import Extension, setup

only = os.environ.get("TFLESS_NATIVE_ONLY")
extensions = [
    Extension(
        f"tfless.native.{source.stem}",
        [source.as_posix()],
        depends=[header.as_posix() for header in source.parent.glob("*.h")],
        include_dirs=[numpy.get_include()],
        define_macros=[("NPY_NO_DEPRECATED_API", "NPY_2_0_API_VERSION")],
        extra_compile_args=["-O2", "-ftree-vectorize", "-g0", "-fwrapv"],
    )
    for source in sorted(Path("src/tfless/native").glob("*.pyx"))
    if not only or source.stem in only.split(",")
]

setup(ext_modules=cythonize(extensions, language_level=3), options={"build_ext": {"parallel": 2}})
