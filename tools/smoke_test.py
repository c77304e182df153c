"""Try an installed tfless, which must have no TensorFlow beside it: python smoke_test.py EXAMPLES"""

import importlib.util
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import tfless

MODES = ("never", "python", "always", "auto")
POINTS = [[0.1, 0.2], [1.2, -0.9]]


def check_package() -> None:
    assert not importlib.util.find_spec("tensorflow")
    assert {"py.typed", "ops.pyi"} <= {path.name for path in Path(tfless.__file__).parent.iterdir()}


def check_saved_model(path: Path, mode: str) -> None:
    answer = tfless.load(path, compile=mode)(text=["a fine film", "a dull film"])
    assert answer["label"].tolist() == [b"positive", b"negative"], answer


def check_keras_file(path: Path, mode: str) -> None:
    inside, outside = np.ravel(tfless.keras.load_model(path, compile=mode).predict(POINTS))
    assert inside > 0.5 > outside, (inside, outside)


def check_snapshots(mode: str) -> None:
    """Updates in place depend on reference counts, which each version of Python keeps in its own way."""
    scope = tfless.Scope(tfless.Graph())
    rows = tfless.Variable(scope, [0, 0])
    session = tfless.Session(scope.graph, compile=mode)
    session.initialize()
    before = rows.read()
    update = tfless.ops.ResourceScatterAdd(scope.with_control_dependencies([before]), rows, [1], [5])
    assert [session.run([before, update])[0].tolist() for _ in range(3)] == [[0, 0], [0, 5], [0, 10]]


def check_scoring(model: Path, rows: Path) -> None:
    command = [Path(sys.executable).with_name("tfless"), "run", model, "--data", rows]
    scored = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    assert len(scored.splitlines()) == len(rows.read_text().splitlines()), scored


def main(examples: Path) -> None:
    sentiment, circle = examples / "sentiment/model", examples / "keras/circle.keras"
    check_package()
    for mode in MODES:
        check_saved_model(sentiment, mode)
        check_keras_file(circle, mode)
        check_snapshots(mode)
    check_scoring(sentiment, examples / "sentiment/rows.csv")
    with tempfile.TemporaryDirectory() as folder:
        points = Path(folder, "points.csv")
        np.savetxt(points, POINTS, delimiter=",", header="point_0,point_1", comments="")
        check_scoring(circle, points)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
