"""Files, patterns and folders that are the parts of one table."""

import gzip
import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import tensorflow as tf

from scoring_models import echo, example, examples, identity, run, score, written


def text_model():
    return identity((None,), "string")


def write_part(path, texts):
    if ".parquet" in path.name:
        pq.write_table(pa.table({"x": pa.array(texts, pa.string())}), path)
    elif ".tfrecord" in path.name:
        with tf.io.TFRecordWriter(str(path)) as writer:
            for text in texts:
                writer.write(example(x=[text.encode()]).SerializeToString())
    else:
        lines = [json.dumps({"x": text}) for text in texts] if ".jsonl" in path.name else ["x", *texts]
        content = "".join(line + "\n" for line in lines).encode()
        path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)


@pytest.mark.parametrize("ending", ["csv", "CSV", "csv.gz", "tsv", "jsonl", "parquet", "tfrecord-0-of-3"])
def test_parts_are_one_table(tmp_path, ending):
    (tmp_path / "more").mkdir()
    for name, texts in {"a": [], "b": ["one", "two"], "more/c": ["three"]}.items():
        write_part(tmp_path / f"{name}.{ending}", texts)
    for name in ("_SUCCESS", ".b.crc", f"_temporary/a.{ending}"):
        written(tmp_path, name, "x\nleft over\n")
    result = score(text_model(), tmp_path)
    assert (result.rows, result.err) == ([{"y": "one"}, {"y": "two"}, {"y": "three"}], "")


def test_documents_stay_one_row_a_file(tmp_path):
    for name in ("texts/a.txt", "documents/a.json", "tables/a.csv"):
        written(tmp_path, name, "x\n1\n")
    for folder, options in [("texts", []), ("documents", []), ("tables", ["--format", "files"])]:
        assert score(text_model(), tmp_path / folder, *options).column("y") == ["x\n1\n"]
    assert score(text_model(), tmp_path / "texts", "--format", "csv").column("y") == ["1"]


def test_a_mixed_folder_needs_a_format(tmp_path):
    written(tmp_path, "a.csv", "x\none\n")
    written(tmp_path, "README.txt", "notes")
    score(text_model(), tmp_path).check_error("--format csv", "--format files")
    result = score(text_model(), tmp_path, "--format", "csv")
    assert result.column("y") == ["one"]
    assert "README.txt" in result.err
    written(tmp_path, "b.png", "a picture")
    assert score(text_model(), tmp_path).column("file") == ["README.txt", "a.csv", "b.png"]


def test_parts_must_agree_but_for_the_order_of_columns(tmp_path):
    model = identity((None,))
    written(tmp_path, "a.csv", "id,x\n1,1.5\n")
    written(tmp_path, "b.csv", "x,id\n2.5,2\n")
    written(tmp_path, "c.csv", "")
    assert score(model, tmp_path, "--keep", "id").rows == [{"id": "1", "y": 1.5}, {"id": "2", "y": 2.5}]
    for content, problem in [("x\n3\n", "'id'"), ("id;x\n3;1.234\n", "--decimal"), ("3,4\n", "--no-header")]:
        written(tmp_path, "c.csv", content)
        score(model, tmp_path).check_error("c.csv", problem)


def test_parts_may_be_saved_in_different_ways(tmp_path):
    written(tmp_path, "a.csv", "id,x\n1,1.5\n")
    written(tmp_path, "b.csv", "ID;Remarks;X\n2;fine;2,5\n")
    result = score(identity((None,)), tmp_path, "--keep", "id,x")
    assert result.rows == [{"id": "1", "x": "1.5", "y": 1.5}, {"id": "2", "x": "2,5", "y": 2.5}]
    score(identity((None,)), tmp_path, "--keep", "*").check_error("'Remarks'")


def test_a_feature_that_only_a_later_part_has_is_not_dropped(tmp_path):
    written(tmp_path, "a.csv", "age\n1\n")
    written(tmp_path, "b.csv", "age,city\n2,a\n")
    score(examples(), tmp_path).check_error("'b.csv'", "'city'")


def test_a_key_may_be_absent_from_a_whole_part(tmp_path):
    written(tmp_path, "a.jsonl", '{"age": 1, "city": "a", "id": 7}\n')
    written(tmp_path, "b.jsonl", '{"age": 2}\n')
    result = score(examples(), tmp_path, "--keep", "id")
    assert (result.column("id"), result.column("city")) == ([7, None], ["a|", ""])


def test_a_bad_row_is_named_with_its_part(tmp_path):
    model, side = identity((None,)), tmp_path / "bad.jsonl"
    written(tmp_path, "parts/a.csv", "x\n1\n")
    folder = written(tmp_path, "parts/b.csv", "x\noops\n2\n3,4\n").parent
    score(model, folder).check_error("line 2 of 'b.csv'")
    assert score(model, folder, "--bad-rows", side).rows == [
        {"part": "a.csv", "line": 2, "y": 1},
        {"part": "b.csv", "line": 3, "y": 2},
    ]
    bad = map(json.loads, side.read_text().splitlines())
    assert [(row["part"], row["line"]) for row in bad] == [("b.csv", 2), ("b.csv", 4)]


def test_parts_without_rows(tmp_path):
    written(tmp_path, "a.csv", "")
    score(text_model(), tmp_path).check_error("empty")
    written(tmp_path, "b.csv", "x\n")
    assert score(text_model(), tmp_path).rows == []


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Path()


def test_files_folders_and_patterns_are_read_in_the_order_given(here):
    for name in ("z", "in/b", "in/a", "in/deep/c", "in/_temporary/d", "in/.e", "other/f", "odd[1]"):
        written(here, f"{name}.csv", f"x\n{name[-1]}\n")
    written(here, "in/_SUCCESS", "")
    assert score(text_model(), "z.csv", "--data", "other", "--data", "in/*.csv").column("y") == list("zfab")
    for pattern in ("in/**/*.csv", "in/**", "in/*", "i?"):
        assert score(text_model(), pattern).column("y") == list("abc")
    assert score(text_model(), "odd[1].csv").column("y") == ["]"]
    numbered = score(text_model(), "other/*.csv", "--bad-rows", "bad.jsonl")
    assert numbered.rows == [{"part": "other/f.csv", "line": 2, "y": "f"}]


def test_a_pattern_of_files_gives_one_row_a_file(here):
    for name in ("a/1.png", "b/1.png", "b/2.txt"):
        written(here, name, name)
    assert score(text_model(), "*/*.png").rows == [{"file": x, "y": x} for x in ("a/1.png", "b/1.png")]


def test_several_paths_that_cannot_be_read_together(here):
    written(here, "a.csv", "x\n1\n")
    written(here, "b.jsonl", '{"x": "1"}\n')
    score(text_model(), "a.csv", "--data", "b.jsonl").check_error("different formats")
    score(text_model(), "a.csv", "--data", "-").check_error("standard input")
    score(text_model(), "a.csv", "--data", "*.tsv").check_error("'*.tsv'", "nothing matches")
    score(text_model(), "a.csv", "b.jsonl").check_error("'b.jsonl'", "in quotes")
    run(text_model().path, "--data", "*.csv", "--out", "a.csv").check_error("not overwritten")


def test_hive_partitions_are_columns(here):
    table = {
        "name": ["a", "b", "c"],
        "x": [1.5, 2.5, 3.5],
        "n": [7, 8, 8],
        "_city": ["Köln/Süd", None, "007"],
    }
    pq.write_to_dataset(pa.table(table), "table", partition_cols=["n", "_city"])
    expected = sorted(pa.table(table).to_pylist(), key=str)
    for data in ("table", "table/*/*/*.parquet", "table/n=*"):
        rows = score(echo(), data, "--keep", "_city").rows
        assert sorted(rows, key=lambda row: row["name"]) == expected
    assert score(echo(), "table/n=7").column("n") == [7]


def test_partitions_are_not_taken_for_a_models_only_input(here):
    written(here, "table/day=1/a.csv", "1,2\n")
    assert score(identity((None, None)), "table", "--no-header", "--keep", "day").rows == [
        {"day": "1", "y": [1, 2]}
    ]
    assert score(identity((None, None)), "table", "--no-header").column("y") == [[1, 2]]


def test_a_files_own_column_comes_before_its_partition(here):
    written(here, "table/x=1/a.csv", "X\n01\n")
    assert score(text_model(), "table").column("y") == ["01"]


def test_parts_must_be_partitioned_alike(here):
    written(here, "table/day=1/a.jsonl", '{"x": "a"}\n')
    written(here, "table/b.jsonl", '{"x": "b"}\n')
    score(text_model(), "table").check_error("partitioned", "'day'")
