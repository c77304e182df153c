"""What must hold both on a Spark master and on Spark Connect."""

import pyarrow as pa

from scoring_models import identity, wav, written
from tfless.spark import predict


def check_members_fills_and_sounds(spark, folder):
    users = spark.createDataFrame(pa.table({"user": [{"id": 1, "age": 2.5}, {"id": 2, "age": None}]}))
    options = {"columns": {"x": "user.age"}, "keep": ["user.id"], "fill": {"x": -1}}
    scored = predict(users.coalesce(1), identity((None,)).path, **options)
    assert scored.toArrow().to_pylist() == [{"user.id": 1, "y": 2.5}, {"user.id": 2, "y": -1}]

    written(folder, "a.wav", wav([8192], 8000))
    written(folder, "b.wav", wav([8192], 16000))
    paths = spark.createDataFrame(pa.table({"x": ["a.wav", "b.wav"]})).coalesce(1)
    first, second = predict(paths, identity((None, 1)).path, files_in=folder, error_column="error").collect()
    assert first.y == [0.25]
    assert "not 8000" in second.error
