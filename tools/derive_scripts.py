"""Write the ranges of code points that UnicodeScript needs, by asking an installed TensorFlow."""

import json
import sys
from pathlib import Path

import numpy as np
import tensorflow as tf

TARGET = Path(__file__).parents[1] / "src/tfless/kernels/strings/scripts.json"

if __name__ == "__main__":
    # One point past the last gives the range of everything invalid.
    scripts = tf.strings.unicode_script(np.arange(sys.maxunicode + 2, dtype=np.int32)).numpy()
    starts = np.flatnonzero(np.diff(scripts, prepend=-1))
    ranges = {"starts": starts.tolist(), "scripts": scripts[starts].tolist()}
    TARGET.write_text(json.dumps(ranges, separators=(",", ":")) + "\n")
