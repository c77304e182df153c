"""Files as people save them give the clean file's values, or a message that names the cause."""

import csv
import gzip
import io
import json
from random import Random

import pytest

from scoring_models import echo, identity, run, score, written

CLEAN = "name,x,n\n007,1234.5,9007199254740993\nNA,0.25,-3\nZoë 克,-3.125,12345\n"
VALUES = [
    {"name": "007", "x": 1234.5, "n": 9007199254740993},
    {"name": "NA", "x": 0.25, "n": -3},
    {"name": "Zoë 克", "x": -3.125, "n": 12345},
]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
LINES = "".join(json.dumps(row) + "\n" for row in VALUES)

SAME = {
    "clean.csv": CLEAN,
    "CAPITALS.CSV": CLEAN,
    "bom.csv": "\ufeff" + CLEAN,
    "crlf.csv": CLEAN.replace("\n", "\r\n"),
    "cr.csv": CLEAN.replace("\n", "\r"),
    "unended.csv": CLEAN.rstrip(),
    "blank.csv": "\n" + CLEAN.replace("\n", "\n\n  \n"),
    "bare.csv": CLEAN + ",,\n,,\n",
    "title.csv": "Report, final\n\n" + CLEAN,
    "padded-title.csv": "Report;;\n;;\n" + GERMAN,
    "details.csv": "Exported,today\nBy,me\n" + CLEAN,
    "header.csv": CLEAN.replace("name,x,n", "NAME , X,N "),
    "spaced.csv": CLEAN.replace(",", ", "),
    "quoted.csv": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "reversed.csv": "".join(",".join(line.split(",")[::-1]) + "\n" for line in CLEAN.splitlines()),
    "trailing.csv": CLEAN.replace("\n", ",\n"),
    "tabs.csv": CLEAN.replace(",", "\t"),
    "tabs.tsv": CLEAN.replace(",", "\t"),
    "pipes.txt": CLEAN.replace(",", "|"),
    "semicolons.csv": CLEAN.replace(",", ";"),
    "german.csv": GERMAN,
    "hint.csv": "sep=;\n" + GERMAN,
    "points.csv": GERMAN.replace("1234,5", "1.234,5"),
    "spaces.csv": GERMAN.replace("1234,5", "1\xa0234,5").replace("12345", "12\u202f345"),
    "commas.csv": CLEAN.replace("1234.5", '"1,234.5"'),
    "spellings.csv": CLEAN.replace("0.25,-3", " 2.5E-1 ,−3.0").replace("12345", "1.2345e4"),
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "clean.jsonl": LINES,
    "loose.jsonl": "\ufeff" + LINES.replace("\n", "\r\n \r\n").replace('"x"', '"X"'),
    "texts.jsonl": LINES.replace("0.25", '"0.25"').replace("12345", "12345.0"),
    "lines.json": LINES,
    "list.json": json.dumps(VALUES, indent=2),
    "request.json": json.dumps({"instances": VALUES}),
}


@pytest.mark.parametrize("name", SAME)
def test_gives_the_clean_values(tmp_path, name):
    assert score(echo(), written(tmp_path, name, SAME[name])).rows == VALUES


REFUSED = {
    "word.csv": (CLEAN.replace("0.25", "about 1"), "line 3, column 'x'", "'about 1'"),
    "hole.csv": (CLEAN.replace("0.25", ""), "line 3, column 'x'", "needs a value"),
    "na.csv": (CLEAN.replace("0.25", "n/a"), "line 3", "'n/a'"),
    "underscore.csv": (CLEAN.replace("12345", "2024_01"), "line 4", "'2024_01'"),
    "accounts.csv": (CLEAN.replace("-3.125", "(3.125)"), "line 4", "-1234.5"),
    "fraction.csv": (CLEAN.replace("12345", "1.5"), "line 4, column 'n'", "whole"),
    "overflow.csv": (CLEAN.replace("12345", "9223372036854775808"), "line 4", "int64"),
    "huge.csv": (CLEAN.replace("0.25", "1e39"), "line 3", "float32"),
    "huger.csv": (CLEAN.replace("0.25", "1e999"), "line 3", "float32"),
    "rounded.csv": (CLEAN.replace("12345", "1.23457E+15"), "line 4", "last digits"),
    "thousand.csv": (CLEAN.replace("12345", '"12,345"'), "line 4", "'12,345'", "--decimal"),
    "thousand-int.csv": (CLEAN.replace("12345", "12.000"), "line 4", "--decimal"),
    "thousand-german.csv": (GERMAN.replace("0,25", "1.250"), "line 3", "'1.250'", "--decimal"),
    "undecided.csv": ("name;x;n\na;1.250;1\n", "line 2", "1.250 with --decimal point", "1250"),
    "mixed.csv": (GERMAN.replace("0,25", "0.25"), "line 2", "'1234,5'", "--decimal comma"),
    "long.csv": (CLEAN.replace("0.25", "0,25"), "line 3", "into 4, not 3", "quotes"),
    "short.csv": (CLEAN.replace(",0.25", ""), "line 3", "into 2, not 3"),
    "after-break.csv": (CLEAN.replace("007,", '"a\nb",').replace("0.25", "?"), "line 4, column 'x'"),
    "unclosed.csv": (CLEAN.replace("NA", '"NA'), "line 3", "--no-quotes"),
    "joined.tsv": ('name\tx\tn\n"a\t1\t1\nb"\t2\t2\n', "line 2", "--no-quotes"),
    "again.csv": (CLEAN + CLEAN, "line 5", "header appears again"),
    "units.csv": (CLEAN.replace("n\n", "n\n,kg,pieces\n"), "line 2", "not a number"),
    "twice.csv": ("name,x,x,n\na,1,2,3\n", "two columns are called 'x'"),
    "alike.csv": ("Name,NAME,x,n\na,b,2,3\n", "'Name', 'NAME'"),
    "lacking.csv": ("name,xs,n\na,1,2\n", "'x'", "--column x=xs"),
    "headless.csv": ("a,1,2\nb,3,4\n", "line 1", "--no-header"),
    "two-headers.csv": ("a,b,c\n" + CLEAN, "line 2", "--header-line"),
    "empty.csv": ("", "is empty"),
    "latin.csv": ("name,x,n\nZoë,1,2\n".encode("cp1252"), "Zo\\xeb", "--encoding"),
    "wide.csv": (CLEAN.encode("utf-16"), "--encoding"),
    "cut.csv.gz": (gzip.compress(CLEAN.encode())[:-12], "cut short"),
    "book.xlsx": ("PK", "save its sheet as CSV"),
    "rows.dat": (CLEAN, "--format"),
    "null.jsonl": (LINES.replace("0.25", "null"), "line 2, column 'x'"),
    "keyless.jsonl": (LINES.replace('"name": "NA", ', ""), "line 2, column 'name'"),
    "number.jsonl": (LINES.replace('"NA"', "1.10"), "line 2", "not text"),
    "float.jsonl": (LINES.replace("993", "993.0").replace("9007", "19007"), "line 1", "last digits"),
    "twice.jsonl": (LINES.replace('"n": -3', '"x": 1, "n": -3'), "line 2", "'x' appears twice"),
    "broken.jsonl": (LINES.replace("-3}", "-3,}"), "line 2", "not JSON"),
    "cut.json": (json.dumps(VALUES, indent=2)[:-1], "line 17", "the end"),
    "two.json": (json.dumps(VALUES) * 2, "more follows"),
    "empty.jsonl": ("", "no rows"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_names_the_cause(tmp_path, name):
    content, *parts = REFUSED[name]
    out = tmp_path / "out.csv"
    run(echo().path, "--data", written(tmp_path, name, content), "--out", out).check_error(*parts)
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("name;x;n\na;1.250;2.000\n", ["--decimal", "comma"], ["a", 1250, 2000]),
        ("name;x;n\na;1.250;2,000\n", ["--decimal", "point"], ["a", 1.25, 2000]),
        ("name,x,n\nZoë,1,2\n".encode("cp1252"), ["--encoding", "cp1252"], ["Zoë", 1, 2]),
        ("name\tx\tn\nZoë\t1\t2\n".encode("utf-16"), ["--encoding", "utf-16"], ["Zoë", 1, 2]),
        ("a,b,c\nname,x,n\na,1,2\n", ["--header-line", "2"], ["a", 1, 2]),
        ('name,x,n\n"a,1,2\n', ["--no-quotes"], ['"a', 1, 2]),
        ("name:x:n\na:1:2\n", ["--delimiter", ":"], ["a", 1, 2]),
        ("a,1,2\n", ["--no-header", "--column=name=1", "--column=x=3", "--column=n=2"], ["a", 2, 1]),
        ('name,x,n\n" a\r\n[""b""] ",1,2\n', [], [' a\r\n["b"] ', 1, 2]),
        ("name,x,n\n,1,true\n", [], ["", 1, 1]),
    ],
)
def test_options_settle_what_is_in_doubt(tmp_path, content, options, expected):
    (row,) = score(echo(), written(tmp_path, "in.csv", content), *options).rows
    assert [row["name"], row["x"], row["n"]] == expected


def test_text_columns_do_not_decide_the_decimal_mark(tmp_path):
    score(echo(), written(tmp_path, "in.csv", "name;x;n\n1,5;1,250;1\n")).check_error("--decimal")


def test_what_is_skipped_or_odd_is_said(tmp_path):
    result = score(echo(), written(tmp_path, "in.csv", "Title\nname,x,n\na,1,2\n,,\nb,1,2\nTotal,2,4\n"))
    assert result.column("name") == ["a", "b", "Total"]
    assert all(part in result.err for part in ("header is on line 2", "from line 4", "line 6 looks like"))


@pytest.mark.parametrize("text", [" Zo\xeb ", "Zoe\u0308"])
def test_unseen_differences_in_text_are_kept_and_said(tmp_path, text):
    data = written(tmp_path, "in.csv", "name,x,n\n" + "a,1,2\n" * 1100 + f"{text},1,2\n")
    exact, tidy = score(echo(), data), score(echo(), data, "--tidy-text")
    assert (exact.column("name")[-1], tidy.column("name")[-1], tidy.err) == (text, "Zo\xeb", "")
    assert "line 1102" in exact.err


def test_a_single_column(tmp_path):
    model = identity((None,), "string")
    assert score(model, written(tmp_path, "a.csv", 'x\na; b\n""\nx\n')).column("y") == ["a; b", "", "x"]
    renamed = written(tmp_path, "b.csv", "review\ngood\n")
    score(model, renamed).check_error("--column x=review", "--no-header")
    for options in (["--keep", "review"], ["--header-line", 1], ["--column", "x=review"]):
        assert score(model, renamed, *options).column("y") == ["good"]
    assert score(model, renamed, "--no-header").column("y") == ["review", "good"]
    numbers = score(identity((None,)), written(tmp_path, "e.csv", "weight\n2\n"))
    assert (numbers.column("y"), numbers.err) == ([2], "")
    score(identity((None,)), written(tmp_path, "f.csv", "true\nfalse\n")).check_error("--no-header")
    sentences = written(tmp_path, "c.txt", 'It is "good"\n\nbad, very\n')
    score(model, sentences).check_error("--format")
    assert score(model, sentences, "--format", "lines").column("y") == ['It is "good"', "", "bad, very"]
    score(model, written(tmp_path, "d.csv", "review\ngood\nx\nbad\n")).check_error("--header-line")


def test_values_that_straddle_reads_of_a_long_json_list(tmp_path):
    numbers = [10**15 + 7 * i for i in range(20_000)]
    assert (
        score(identity((None,), "int64"), written(tmp_path, "a.json", json.dumps(numbers))).column("y")
        == numbers
    )
    texts = ["é\\" * (i % 50) for i in range(3000)]
    rows = json.dumps([{"x": text} for text in texts])
    assert score(identity((None,), "string"), written(tmp_path, "b.json", rows)).column("y") == texts


@pytest.mark.parametrize("seed", range(4))
def test_odd_rows_anywhere_among_regular_ones(tmp_path, seed):
    """Stretches are split in three ways, and a quoted cell may straddle two of them."""
    random = Random(seed)
    odd = {1023 + seed // 2: "a\nb\nc", 3100: 'say "a", b', random.randrange(4200, 6000): "a\r\n"}
    names, lines, text = [odd.get(i, f"n{i}") for i in range(7000)], [], io.StringIO(newline="")
    writer, line = csv.writer(text, lineterminator="\r\n"), 2
    writer.writerow(["name", "x", "n"])
    for i, name in enumerate(names):
        if i == 6500:
            line += text.write("\n")
        writer.writerow([name, i / 8, i])
        lines.append(line)
        line += name.count("\n") + 1
    result = score(echo(), written(tmp_path, "in.csv", text.getvalue()), "--bad-rows", tmp_path / "bad.csv")
    assert result.rows == [{"line": lines[i], "name": names[i], "x": i / 8, "n": i} for i in range(7000)]


def test_a_table_of_many_columns(tmp_path):
    width = 50_000
    header = ",".join(f"x_{place}" for place in range(width))
    numbers = list(range(width))
    lines = [header, ",".join(map(str, numbers)), ",".join(["?"] * width)]
    data = written(tmp_path, "in.csv", "\n".join(lines))
    result = score(identity((None, width)), data, "--keep", "*", "--bad-rows", tmp_path / "bad.csv")
    assert (result.column("y"), result.column("x_49999")) == ([numbers], ["49999"])
    assert "1 bad" in result.err


def test_labels_lose_their_outer_spaces(tmp_path):
    labels = written(tmp_path, "labels.txt", "cat \r\nbig dog\t\r\n  \r\n")
    result = score(identity((None, 2)), written(tmp_path, "in.json", "[[2, 1], [1, 2]]"), "--labels", labels)
    assert result.column("top_class") == ["cat", "big dog"]
