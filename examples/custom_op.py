"""Runs a graph that has an op of its own, with a NumPy function as the kernel: `python custom_op.py`."""

import tempfile
from pathlib import Path

import numpy as np

import tfless

# A model as it would come from a TensorFlow that had the op SoftClip loaded as a plug-in.
GRAPH = """
node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
node {
  name: "y" op: "SoftClip" input: "x"
  attr { key: "T" value { type: DT_FLOAT } }
  attr { key: "limit" value { f: 2.0 } }
}
"""


@tfless.register_kernel("SoftClip", inputs=["x: T"], outputs=["y: T"], attrs={"T": "type", "limit": "float"})
def soft_clip(x: np.ndarray, *, limit: float) -> np.ndarray:
    """Inputs come by position, and the attributes that the kernel names come as keywords."""
    return limit * np.tanh(x / limit)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "soft_clip.pbtxt")
        path.write_text(GRAPH)
        with tfless.load(path) as model:
            clip = model.signature(inputs={"x": "x:0"}, outputs={"y": "y:0"})
            print(clip(x=[-10.0, -1.0, 0.0, 1.0, 10.0])["y"])


if __name__ == "__main__":
    main()
