"""Times `tfless run` on a large CSV file.

    python benchmarks/scoring.py [--rows 1000000] [--repeats 3]     against a pandas and TensorFlow script
    python benchmarks/scoring.py --jobs 2 [--rows 500000]           against one process, on a model of text
    python benchmarks/scoring.py --wide                             on ever more columns

Each is a whole process, timed from start to end, and their outputs are compared. A process inherits its
parent's peak memory, so everything heavy is done in children.
"""

import argparse
import filecmp
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

NUMBERS = [f"measure_{letter}" for letter in "abcdefgh"]
CITIES = [f"city{number}" for number in range(200)]
WIDE_CELLS = 10_000_000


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


def prepare_text(folder: str, rows: str) -> None:
    """A model that tokenises and embeds each text in a loop, so that its time is mostly Python's."""
    import numpy as np
    import tensorflow as tf

    random = np.random.default_rng(0)
    module = tf.Module()
    module.embedding = tf.Variable(random.normal(0, 0.2, (1000, 16)), dtype=tf.float32)
    module.weights = tf.Variable(random.normal(0, 0.2, (16, 3)), dtype=tf.float32)

    def embed(text):
        words = tf.strings.split(tf.strings.regex_replace(tf.strings.lower(text), "[[:punct:]]", ""))
        pairs = tf.strings.join([words[:-1], words[1:]], " ")
        ids = tf.strings.to_hash_bucket_fast(tf.concat([words, pairs], 0), 1000)
        return tf.reduce_mean(tf.gather(module.embedding, ids), 0)

    def serve(text):
        return {
            "scores": tf.nn.softmax(tf.map_fn(embed, text, fn_output_signature="float32") @ module.weights)
        }

    function = tf.function(serve).get_concrete_function(tf.TensorSpec([None], tf.string))
    tf.saved_model.save(module, f"{folder}/model", function)
    texts = (" ".join(words).capitalize() + "." for words in random.choice(CITIES, (int(rows), 8)).tolist())
    lines = (f"{number},{text}\n" for number, text in enumerate(texts))
    Path(folder, "texts.csv").write_text("id,text\n" + "".join(lines))


def prepare_wide(folder: str, columns: str, rows: str) -> None:
    """A model that sums a vector, and a file with a column for each of its values."""
    import numpy as np

    import tfless

    scope = tfless.Scope(graph := tfless.Graph())
    x = tfless.ops.Placeholder(scope, "float32", shape=[None, int(columns)])
    with tfless.Session(graph) as session:
        signature = tfless.Signature(session, {"x": x}, {"y": tfless.ops.Sum(scope, x, 1)})
        tfless.save(f"{folder}/model", session, signature)
    header = ",".join(f"x_{place}" for place in range(int(columns)))
    numbers = np.random.default_rng(0).random((int(rows), int(columns)))
    np.savetxt(f"{folder}/wide.csv", numbers, "%.3f", ",", header=header, comments="")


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


def report(commands: dict[tuple[str, int], list[str]], repeats: int) -> list[float]:
    """Run the commands in alternating rounds, print a table by their names and rows, and give their times."""
    rounds = [list(map(measure, commands.values())) for _ in range(repeats)]
    print("| Program | Rows | Time | CPU time | Peak memory |\n| --- | ---: | ---: | ---: | ---: |")
    times = []
    for (name, rows), results in zip(commands, zip(*rounds)):
        clock, cpu, peak = zip(*results)
        print(f"| {name} | {rows:,} | {min(clock):.1f} s | {min(cpu):.1f} s | {max(peak):.0f} MB |")
        times.append(min(clock))
    return times


def tfless_run(folder: Path, data: str, out: str, *options: str) -> list[str]:
    files = [str(folder / "model"), "--data", str(folder / data), "--out", str(folder / out)]
    return [sys.executable, "-m", "tfless", "run", *files, *options]


def against_tensorflow(folder: Path, rows: int, repeats: int) -> None:
    subprocess.run(step(prepare, folder, rows), check=True)
    commands = {
        ("tfless run", rows // 10): tfless_run(folder, "small.csv", "ours.csv", "--keep", "id"),
        ("tfless run", rows): tfless_run(folder, "large.csv", "ours.csv", "--keep", "id"),
        ("pandas and TensorFlow", rows): step(
            plain, folder / "model", folder / "large.csv", folder / "theirs.csv"
        ),
    }
    report(commands, repeats)
    subprocess.run(step(compare, folder / "ours.csv", folder / "theirs.csv"), check=True)


def against_one_process(folder: Path, rows: int, repeats: int, jobs: int) -> None:
    subprocess.run(step(prepare_text, folder, rows), check=True)
    commands = {
        (f"tfless run --jobs {count}", rows): tfless_run(
            folder, "texts.csv", f"{count}.csv", "--keep", "id", "--jobs", str(count)
        )
        for count in (1, jobs)
    }
    times = report(commands, repeats)
    if not filecmp.cmp(folder / "1.csv", folder / f"{jobs}.csv", shallow=False):
        raise SystemExit("the outputs differ")
    print(f"\n--jobs {jobs} scores {times[0] / times[-1]:.2f} times as many rows a second.")


def on_wide_files(folder: Path, repeats: int) -> None:
    """Every file has as many cells, so the times should be alike."""
    commands = {}
    for columns in (500, 5_000, 50_000):
        rows, own_folder = WIDE_CELLS // columns, folder / str(columns)
        subprocess.run(step(prepare_wide, own_folder, columns, rows), check=True)
        commands[f"tfless run, {columns:,} columns", rows] = tfless_run(own_folder, "wide.csv", "out.csv")
    report(commands, repeats)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", type=int)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--wide", action="store_true")
    parser.add_argument("--step", nargs="+", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.step:
        name, *arguments = options.step
        steps = {x.__name__: x for x in (prepare, prepare_text, prepare_wide, plain, compare)}
        steps[name](*arguments)
        return
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
    with tempfile.TemporaryDirectory() as folder:
        if options.jobs:
            against_one_process(Path(folder), options.rows or 500_000, options.repeats, options.jobs)
        elif options.wide:
            on_wide_files(Path(folder), options.repeats)
        else:
            against_tensorflow(Path(folder), options.rows or 1_000_000, options.repeats)


if __name__ == "__main__":
    main()
