"""Rebuild the named Cython modules in place: python tools/build_native.py NAME..."""

import os
import runpy
import sys
from pathlib import Path

if __name__ == "__main__":
    os.chdir(Path(__file__).parents[1])
    os.environ["TFLESS_NATIVE_ONLY"] = ",".join(sys.argv[1:])
    sys.argv[1:] = ["--quiet", "build_ext", "--inplace"]
    runpy.run_path("setup.py")
