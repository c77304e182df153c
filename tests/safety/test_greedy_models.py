"""Under caps on memory and time, a model that asks for too much is refused, and the session stays usable."""

import gzip
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tfless
from tfless import errors, limits, ops

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
MODEST_MB = 300


@linux_only
@pytest.mark.parametrize(
    ("name", "code", "stays_small"),
    [
        ("deep_calls", "RESOURCE_EXHAUSTED", True),
        ("exponential_calls", "DEADLINE_EXCEEDED", True),
        ("huge_constant", "RESOURCE_EXHAUSTED", True),
        ("huge_shapes", "RESOURCE_EXHAUSTED", True),
        ("large_shapes_in_an_untaken_branch", "OK", True),
        ("huge_ranks_in_an_untaken_branch", "OK", True),
        ("doubling_strings", "RESOURCE_EXHAUSTED", False),
        ("doubling_in_an_untaken_branch", "OK", False),
        ("endless_line", "RESOURCE_EXHAUSTED", False),
        ("huge_record", "RESOURCE_EXHAUSTED", True),
        ("huge_animation", "RESOURCE_EXHAUSTED", True),
        ("nested_variants", "RESOURCE_EXHAUSTED", True),
        ("long_pipeline", "RESOURCE_EXHAUSTED", True),
    ],
)
def test_outcome(name, code, stays_small):
    script = Path(__file__).with_name("greedy_models.py")
    codes, peak_mb = json.loads(subprocess.check_output([sys.executable, script, name]))
    assert set(codes) == {code}
    assert peak_mb < MODEST_MB or not stays_small


def test_a_line_of_text_is_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_DECOMPRESSED_BYTES", 100)
    scope, path = tfless.Scope(graph := tfless.Graph()), tmp_path / "lines.gz"
    lines = ops.TextLineDataset(scope, str(path), "GZIP", 0)
    (line,) = ops.DatasetToSingleElement(scope, lines, ["string"], [[]]).components
    session = tfless.Session(graph, allow_read=tmp_path)
    path.write_bytes(gzip.compress(b"a" * 100))
    assert session.run(line) == b"a" * 100
    path.write_bytes(gzip.compress(b"a" * 101))
    with pytest.raises(errors.ResourceExhaustedError, match="limit of 100"):
        session.run(line)


def test_the_count_of_ngrams_cannot_overflow():
    scope = tfless.Scope(graph := tfless.Graph())
    splits = np.zeros(2**10, np.int64)
    splits[1:] = 1
    grams, _ = ops.StringNGrams(scope, ["a"], splits, "", [2**31 - 1] * 2**10, "", "", -1, False)
    with pytest.raises(errors.ResourceExhaustedError, match="too many n-grams"):
        tfless.Session(graph).run(grams)
