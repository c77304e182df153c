"""Scores a large CSV file with `tfless run`, and with a plain pandas and TensorFlow script.

    python benchmarks/scoring.py [--rows 1000000] [--repeats 3]

Each is a whole process, timed from start to end, and their outputs are compared. A process inherits its
parent's peak memory, so everything heavy is done in children.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

NUMBERS = [f"measure_{letter}" for letter in "abcdefgh"]
CITIES = [f"city{number}" for number in range(200)]


def prepare(folder: str, rows: str) -> None:
    """A model with eight numbers, an embedded category and two hidden layers, and rows for it."""
    import numpy as np
    import pandas as pd
    import tensorflow as tf

    random, count = np.random.default_rng(0), int(rows)
    module = tf.Module()
    module.table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(CITIES, range(200)), 0)
    shapes = [(200, 8), (16, 64), (64, 64), (64, 3)]
    module.weights = [tf.Variable(random.normal(0, 0.2, shape), dtype=tf.float32) for shape in shapes]

    def serve(city, **numbers):
        embedding, first, second, last = module.weights
        measures = tf.stack([numbers[name] for name in NUMBERS], axis=1)
        x = tf.concat([measures, tf.gather(embedding, module.table.lookup(city))], axis=1)
        return {"scores": tf.nn.softmax(tf.nn.relu(tf.nn.relu(x @ first) @ second) @ last)}

    specs = {"city": tf.TensorSpec([None], tf.string), **dict.fromkeys(NUMBERS, tf.TensorSpec([None]))}
    tf.saved_model.save(module, f"{folder}/model", tf.function(serve).get_concrete_function(**specs))
    numbers = {name: random.normal(size=count).round(4) for name in NUMBERS}
    table = pd.DataFrame({"id": np.arange(count), "city": random.choice(CITIES, count), **numbers})
    table.to_csv(f"{folder}/large.csv", index=False)
    table[: count // 10].to_csv(f"{folder}/small.csv", index=False)


def plain(model: str, data: str, out: str) -> None:
    """What one would write without tfless."""
    import numpy as np
    import pandas as pd
    import tensorflow as tf

    loaded = tf.saved_model.load(model)
    serve = loaded.signatures["serving_default"]
    table = pd.read_csv(data, dtype=dict.fromkeys(NUMBERS, "float32"))
    scores = []
    for start in range(0, len(table), 65536):
        part = table[start : start + 65536]
        feeds = {name: tf.constant(part[name].to_numpy()) for name in ["city", *NUMBERS]}
        scores.append(serve(**feeds)["scores"].numpy())
    result = pd.DataFrame(np.concatenate(scores)).add_prefix("scores_")
    result.insert(0, "id", table["id"])
    result.to_csv(out, index=False)


def compare(ours: str, theirs: str) -> None:
    import pandas as pd

    pd.testing.assert_frame_equal(pd.read_csv(ours), pd.read_csv(theirs), rtol=1e-4, atol=1e-6)


def step(function, *arguments) -> list[str]:
    return [sys.executable, __file__, "--step", function.__name__, *map(str, arguments)]


def measure(command: list[str]) -> tuple[float, float, float]:
    """Seconds on the clock, seconds of CPU, and peak memory in MB."""
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    if status:
        raise SystemExit(f"failed: {command}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--step", nargs="+", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.step:
        name, *arguments = options.step
        {"prepare": prepare, "plain": plain, "compare": compare}[name](*arguments)
        return
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(step(prepare, folder, options.rows), check=True)
        model, small, large, ours, theirs = (
            str(Path(folder, name)) for name in ("model", "small.csv", "large.csv", "ours.csv", "theirs.csv")
        )
        tfless = [sys.executable, "-m", "tfless", "run", model, "--keep", "id", "--out", ours, "--data"]
        commands = {
            ("tfless run", options.rows // 10): [*tfless, small],
            ("tfless run", options.rows): [*tfless, large],
            ("pandas and TensorFlow", options.rows): step(plain, model, large, theirs),
        }
        rounds = [list(map(measure, commands.values())) for _ in range(options.repeats)]
        subprocess.run(step(compare, ours, theirs), check=True)
    print("| Program | Rows | Time | CPU time | Peak memory |\n| --- | ---: | ---: | ---: | ---: |")
    for (name, rows), results in zip(commands, zip(*rounds)):
        clock, cpu, peak = zip(*results)
        print(f"| {name} | {rows:,} | {min(clock):.1f} s | {min(cpu):.1f} s | {max(peak):.0f} MB |")


if __name__ == "__main__":
    main()
