"""Dotted names for the members of objects, and values for empty cells."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from scoring_models import echo, examples, identity, run, score, written

RECORDS = [
    {"id": 1, "user": {"name": "a", "size": {"w": 1.5, "h": 2.5}}},
    {"id": 2, "user": {"name": "b", "size": {"w": 3.5, "h": 4.5}}},
]


def table_of(folder, records, kind="jsonl"):
    if kind == "parquet":
        pq.write_table(pa.Table.from_pylist(records), folder / "in.parquet")
        return folder / "in.parquet"
    return written(folder, "in.jsonl", "\n".join(map(json.dumps, records)))


@pytest.mark.parametrize("kind", ["jsonl", "parquet"])
def test_members_have_dotted_names(tmp_path, kind):
    data, model = table_of(tmp_path, RECORDS, kind), identity((None, 2))
    for choice in ("user.size.w,User.Size.H", "user.size.*"):
        assert score(model, data, "--column", f"x={choice}", "--keep", "user.name").rows == [
            {"user.name": "a", "y": [1.5, 2.5]},
            {"user.name": "b", "y": [3.5, 4.5]},
        ]
    everything = score(identity((None,)), data, "--column", "x=user.size.w", "--keep", "*")
    assert everything.rows[0] == {**RECORDS[0], "y": 1.5}
    score(echo(), data, "--column", "n=id", "--column", "x=id").check_error("--column name=user.name")


def test_a_member_may_be_absent_or_spelled_flat(tmp_path):
    records = [{"a": {"b": 1}}, {"a.b": 2}, *[{"a": None}] * 3000, {"a": {"b": 3}}]
    data, model = table_of(tmp_path, records), identity((None,))
    score(model, data, "--column", "x=a.b").check_error("line 3", "'a.b'", "--fill")
    assert score(model, data, "--column", "x=a.b", "--fill", 0).column("y") == [1, 2, *[0] * 3000, 3]


def test_a_key_that_first_appears_late_is_kept_or_refused(tmp_path):
    data, model = table_of(tmp_path, [*[{"x": 1}] * 2000, {"x": 2, "note": "late"}]), identity((None,))
    assert score(model, data, "--keep", "*").rows[-1] == {"x": 2, "note": "late", "y": 2}
    run(model.path, "--data", data, "--keep", "*").check_error("'note'", "JSON Lines")
    clashing = table_of(tmp_path, [*[{"x": 1}] * 2000, {"x": 2, "y": "late"}])
    score(model, clashing, "--keep", "*").check_error("'y'", "output")


def test_empty_cells_are_filled_for_the_model_only(tmp_path):
    data = written(tmp_path, "in.csv", "name;x;n\n;NA;\na;2,5;9007199254740993\n")
    score(echo(), data).check_error("line 2", "--fill")
    assert score(echo(), data, "--fill", "-1", "--fill", "X=1.234", "--keep", "x").rows == [
        {"x": "NA", "name": "", "output_x": 1.234, "n": -1},
        {"x": "2,5", "name": "a", "output_x": 2.5, "n": 9007199254740993},
    ]
    assert score(echo(), data, "--fill", 0, "--fill", "unknown").column("name") == ["unknown", "a"]


@pytest.mark.parametrize("kind", ["jsonl", "parquet"])
def test_nulls_are_filled_and_empty_texts_are_not(tmp_path, kind):
    data = table_of(tmp_path, [{"name": None, "x": None, "n": 1}, {"name": "", "x": 2.0, "n": None}], kind)
    assert score(echo(), data, "--fill", 0, "--fill", "name=007").rows == [
        {"name": "007", "x": 0, "n": 1},
        {"name": "", "x": 2, "n": 0},
    ]


def test_a_vector_is_filled(tmp_path):
    model = identity((None, 2))
    packed = written(tmp_path, "a.csv", "x_0,x_1\n,1\n2,\n")
    assert score(model, packed, "--fill", "x=7", "--fill", "x_1=8").column("y") == [[7, 1], [2, 8]]
    listed = written(tmp_path, "b.csv", "id,x\n1,\n2,[1 2]\n")
    assert score(model, listed, "--fill", 7).column("y") == [[7, 7], [1, 2]]
    assert score(model, listed, "--fill", "x=[7, 8]").column("y") == [[7, 8], [1, 2]]


def test_a_features_default_gives_way_only_to_its_own_fill(tmp_path):
    data = written(tmp_path, "in.csv", "age,pair,city,ids\n,,,NA\n1,[1 2],a,5\n")
    assert score(examples(), data, "--fill", 3).rows[0] == {"age": 3, "pair": [7, 8], "city": "", "ids": 0}
    result = score(examples(), data, "--fill", 3, "--fill", "pair=0", "--fill", "city=none")
    assert result.rows[0] == {"age": 3, "pair": [0, 0], "city": "none|", "ids": 0}


def test_an_empty_row_among_the_data_is_filled(tmp_path):
    data = written(tmp_path, "in.csv", "x\n1\n\n\n2\n" + "3\n" * 2000 + "\n\n")
    result = score(identity((None,)), data, "--fill", 0)
    assert (result.column("y"), result.err) == ([1, 0, 0, 2, *[3] * 2000], "")


def test_a_fill_that_cannot_be_meant(tmp_path):
    data = written(tmp_path, "in.csv", "name,x,n\na,1,2\n")
    score(echo(), data, "--fill", "z=1").check_error("'z'")
    score(echo(), data, "--fill", "x=none").check_error("--fill", "not a number")
    score(echo(), data, "--fill", "n=0.5").check_error("--fill", "whole")
    score(echo(), data, "--fill", 0, "--fill", 1).check_error("both")
