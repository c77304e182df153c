"""Train small forests with YDF, and record what TensorFlow's ops make of them, for tests/kernels/forests.

It needs the add-ons' environment: `make record-addons`.
"""

from __future__ import annotations

import io
import json
import tarfile
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
import ydf
from ydf_tf import op
from yggdrasil_decision_forests.dataset import data_spec_pb2

TARGET = Path(__file__).parents[1] / "tests/kernels/forests/recorded.tar.xz"
TRAINING_ROWS, RECORDED_ROWS = 2200, 140
Task, Semantic, Type = ydf.Task, ydf.Semantic, data_spec_pb2.ColumnType

NUMBERS = ["size", "weight", "count"]
PLAIN = [*NUMBERS, "colour", "town", "is_new"]
SETS = [*PLAIN, "words", "tags"]
SEMANTICS = {"is_new": Semantic.BOOLEAN, "words": Semantic.CATEGORICAL_SET, "tags": Semantic.CATEGORICAL_SET}
OBLIQUE = {"split_axis": "SPARSE_OBLIQUE", "sparse_oblique_weights": "CONTINUOUS"}
LOCAL = {"missing_value_policy": "LOCAL_IMPUTATION"}


def boosted(label: str, **options: Any) -> tuple[Any, dict[str, Any]]:
    options = {"num_trees": 9, "max_depth": 5, "validation_ratio": 0.0, "shrinkage": 0.4, **options}
    return ydf.GradientBoostedTreesLearner, {"label": label, **options}


def bagged(label: str, **options: Any) -> tuple[Any, dict[str, Any]]:
    options = {"num_trees": 5, "max_depth": 5, "compute_oob_performances": False, **options}
    return ydf.RandomForestLearner, {"label": label, **options}


FORESTS = {
    "binary": (PLAIN, boosted("sold")),
    "binary_logits": (PLAIN, boosted("sold", apply_link_function=False, num_trees=2)),
    "focal": (PLAIN, boosted("sold", loss="BINARY_FOCAL_LOSS", num_trees=2)),
    "classes": (PLAIN, boosted("grade", num_trees=2, multinomial_initial_class_priors=True)),
    "class_logits": (PLAIN, boosted("grade", apply_link_function=False, num_trees=1)),
    "poisson": (PLAIN, boosted("visits", task=Task.REGRESSION, loss="POISSON", num_trees=2)),
    "median": (PLAIN, boosted("price", task=Task.REGRESSION, loss="MEAN_AVERAGE_ERROR", num_trees=2)),
    "ranking": (PLAIN, boosted("visits", task=Task.RANKING, ranking_group="group", num_trees=2)),
    "discretized": (PLAIN, boosted("sold", discretize_numerical_columns=True, num_trees=3)),
    "oblique": (PLAIN, boosted("price", task=Task.REGRESSION, num_trees=3, **OBLIQUE)),
    "oblique_local": (PLAIN, boosted("price", task=Task.REGRESSION, num_trees=3, **OBLIQUE, **LOCAL)),
    "local": (PLAIN, boosted("sold", num_trees=3, **LOCAL)),
    "is_missing": (SETS, boosted("sold", allow_na_conditions=True, num_trees=5)),
    "boosted_sets": (SETS, boosted("price", task=Task.REGRESSION, num_trees=4)),
    "only_sets": (["words", "tags"], bagged("grade", num_trees=2)),
    "only_boolean": (["is_new"], bagged("sold", num_trees=2)),
    "many_categories": (["street", "shop"], bagged("price", task=Task.REGRESSION, num_trees=2, max_depth=4)),
    "votes": (PLAIN, bagged("grade")),
    "integer_label": (PLAIN, bagged("visits", num_trees=2, max_depth=3)),
    "probabilities": (SETS, bagged("sold", winner_take_all=False, num_trees=3)),
    "deep": (NUMBERS, bagged("price", task=Task.REGRESSION, num_trees=1, max_depth=20, min_examples=2)),
    "stump": (NUMBERS, bagged("sold", max_depth=1, num_trees=2)),
    "uplift": (
        NUMBERS,
        bagged("sold", task=Task.CATEGORICAL_UPLIFT, uplift_treatment="treated", num_trees=2),
    ),
    "numerical_uplift": (
        NUMBERS,
        bagged("price", task=Task.NUMERICAL_UPLIFT, uplift_treatment="treated", num_trees=2),
    ),
}


def examples(rng: np.random.Generator, rows: int) -> dict[str, Any]:
    """Made-up sales, in which every feature and its absence matter."""
    numbers = {name: rng.standard_normal(rows).astype(np.float32).round(1) + 0.5 for name in NUMBERS}
    codes = {
        name: rng.integers(0, count, rows) for name, count in [("colour", 5), ("town", 45), ("shop", 300)]
    }
    codes["street"] = np.arange(rows) % 2100
    sets = {
        name: [rng.integers(0, count, rng.integers(0, 4)) for _ in range(rows)]
        for name, count in [("words", 90), ("tags", 6)]
    }
    is_new = rng.random(rows) < 0.4
    lacks_size, lacks_colour = rng.random((2, rows)) < 0.15
    price = sum(numbers.values()) + 2 * is_new + 3 * lacks_size - 3 * lacks_colour
    price += sum(2 * (code % 3 == 0) for code in codes.values())
    price += [3 * any(words % 7 == 0) + 3 * (1 in tags) for words, tags in zip(*sets.values())]
    numbers["size"][lacks_size] = np.nan
    data = {name: np.char.add(name[0], code.astype(str)) for name, code in codes.items()}
    data["colour"][lacks_colour] = ""
    return {
        **numbers,
        **data,
        **{name: [[f"w{item}" for item in items] for items in column] for name, column in sets.items()},
        "is_new": is_new,
        "price": price.astype(np.float32),
        "sold": np.where(price > np.median(price), "yes", "no"),
        "grade": np.array(["poor", "fair", "très bien"])[np.digitize(price, np.quantile(price, [0.2, 0.7]))],
        "visits": price.clip(0, 12).astype(int) // 3,
        "group": np.arange(rows) // 10,
        "treated": rng.integers(0, 2, rows),
    }


def train(name: str, data: dict[str, Any]) -> Any:
    features, (learner, options) = FORESTS[name]
    columns = [ydf.Feature(feature, SEMANTICS.get(feature)) for feature in features]
    return learner(
        features=columns, min_vocab_frequency=1, max_vocab_count=3000, num_threads=1, **options
    ).train(data)


def op_inputs(model: Any, rng: np.random.Generator) -> list[Any]:
    """Features as the op takes them, with values that are missing, unknown, infinite or on a threshold."""
    spec, rows = model.data_spec(), RECORDED_ROWS

    def category_counts(*types: int) -> list[int]:
        columns = [spec.columns[feature.column_idx] for feature in model.input_features()]
        return [column.categorical.number_of_unique_values for column in columns if column.type in types]

    def matrix(columns: list[Any], dtype: Any) -> Any:
        return np.array(columns, dtype).T.copy() if columns else np.zeros((0, 0), dtype)

    def categories(count: int, length: int, odd: list[int]) -> Any:
        return np.where(
            rng.random(length) < 0.2, rng.choice([*odd, -7, count], length), rng.integers(0, count, length)
        )

    values = [*np.arange(-30, 50) / 20, *[np.nan] * 12, -0.0, 1e30, -1e30]
    numbers = [rng.choice(values, rows) for _ in category_counts(Type.NUMERICAL, Type.DISCRETIZED_NUMERICAL)]
    booleans = [rng.choice([0, 1, 2, np.nan], rows) for _ in category_counts(Type.BOOLEAN)]
    codes = [categories(count, rows, [-1, -1]) for count in category_counts(Type.CATEGORICAL)]
    set_counts = category_counts(Type.CATEGORICAL_SET)
    sets = [
        [-1] if rng.random() < 0.1 else categories(count, rng.integers(0, 5), [0])
        for count in set_counts * rows
    ]
    return [
        matrix(numbers, np.float32),
        matrix(booleans, np.float32),
        matrix(codes, np.int32),
        np.array([item for items in sets for item in items], np.int32),
        np.cumsum([0, *map(len, sets)]),
        np.arange(rows + 1 if sets else 1) * len(set_counts),
    ]


def op_answers(model: Any, name: str, folder: Path, inputs: list[Any]) -> dict[str, Any]:
    keys = [
        "numerical_features", "boolean_features", "categorical_int_features",
        "categorical_set_int_features_values", "categorical_set_int_features_row_splits_dim_1",
        "categorical_set_int_features_row_splits_dim_2",
    ]  # fmt: skip
    features = dict(zip(keys, inputs))
    # Unlike the op for predictions, the one for leaves overlooks some items of a set that is not in order.
    items, item_splits = inputs[3:5]
    in_order = {**features, keys[3]: np.concatenate([np.sort(x) for x in np.split(items, item_splits)])}

    def loaded(*output_types: str) -> Any:
        handle = op.SimpleMLCreateModelResource(shared_name="/".join([name, *output_types]))
        session.run(
            op.SimpleMLLoadModelFromPathWithHandle(
                model_handle=handle, path=str(folder), output_types=output_types
            )
        )
        return handle

    width = len(model.label_classes()) if model.task() == Task.CLASSIFICATION else 1
    # Run eagerly, the op would keep to the first forest that it met.
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        predicted = op.SimpleMLInferenceOpWithHandle(
            **features, model_handle=loaded(), dense_output_dim=1 if name == "binary_logits" else width
        )
        reached = op.SimpleMLInferenceLeafIndexOpWithHandle(**in_order, model_handle=loaded("LEAVES"))
        (predictions, names), leaves = session.run([predicted, reached])
    return {"predictions": predictions, "names": names.astype(bytes), "leaves": leaves}


def record_saved_model(name: str, model: Any, folder: Path, data: dict[str, Any]) -> None:
    """A whole export, with some rows and YDF's own predictions for them."""
    model.to_tensorflow_saved_model(str(folder), mode="tf", feed_example_proto=False)
    rows = [
        {key: np.asarray(data[key][row]).tolist() for key in FORESTS[name][0]} for row in range(RECORDED_ROWS)
    ]
    predictions = model.predict(data)[:RECORDED_ROWS].tolist()
    folder.with_suffix(".json").write_text(json.dumps({"rows": rows, "predictions": predictions}))


def main() -> None:
    ydf.verbose(0)
    rng = np.random.default_rng(0)
    data, fresh = examples(rng, TRAINING_ROWS), examples(rng, RECORDED_ROWS)
    with tempfile.TemporaryDirectory() as temporary, tarfile.open(TARGET, "w:xz") as archive:
        root = Path(temporary)
        for name in FORESTS:
            model, folder = train(name, data), root / name
            model.set_metadata(ydf.ModelMetadata(owner="", created_date=0, uid=0))
            model.set_node_format(
                ydf.NodeFormat.BLOB_SEQUENCE_GZIP if name == "votes" else ydf.NodeFormat.BLOB_SEQUENCE
            )
            model.save(str(folder), pure_serving=True)
            inputs = op_inputs(model, rng)
            np.savez(root / f"{name}.npz", *inputs, **op_answers(model, name, folder, inputs))
            if name in ("binary", "boosted_sets"):
                record_saved_model(name, model, root / f"{name}_export", fresh)
        for path in sorted(path for path in root.rglob("*") if path.is_file()):
            member = tarfile.TarInfo(str(path.relative_to(root)))
            member.size = path.stat().st_size
            archive.addfile(member, io.BytesIO(path.read_bytes()))


if __name__ == "__main__":
    main()
