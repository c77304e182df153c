"""Folders whose files are the parts of one table."""

import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import tensorflow as tf

from scoring_models import example, examples, identity, score, written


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
    result = score(identity((None,)), tmp_path, "--keep", "*")
    assert result.rows == [{"id": "1", "x": "1.5", "y": 1.5}, {"id": "2", "x": "2,5", "y": 2.5}]
    assert "'Remarks'" in result.err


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
