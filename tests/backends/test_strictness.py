"""A crash in the compiler fails a test, and for a user falls back to the kernels."""

import numpy as np
import pytest

import tfless
from tfless import ops
from tfless.backends.dense.lowering import driver
from tfless.backends.strictness import CompilerCrash


@pytest.fixture
def run_with_broken_compiler(monkeypatch):
    scope = tfless.Scope(tfless.Graph())
    x = ops.Placeholder(scope, dtype=np.float32, shape=[None, 2])
    y = ops.Relu(scope, ops.MatMul(scope, x, np.float32([[1, -1], [2, -2]])))
    session = tfless.Session(scope.graph, compile="always")
    session.explain(y, [x])

    def crash(*args, **keywords):
        raise ValueError("a planted bug")

    # A dense region is lowered when it first runs.
    monkeypatch.setattr(driver, "lower", crash)
    return lambda: (session.run(y, {x: np.float32([[1, 1]])}), session.explain(y, [x]))


def test_a_crash_fails_the_test(run_with_broken_compiler):
    with pytest.raises(CompilerCrash, match="a planted bug"):
        run_with_broken_compiler()


def test_a_user_gets_the_answer_and_explain_shows_the_crash(run_with_broken_compiler, monkeypatch, capfd):
    monkeypatch.delenv("TFLESS_STRICT")
    result, explanation = run_with_broken_compiler()
    assert result.tolist() == [[3, 0]]
    assert "a planted bug" in explanation
    assert capfd.readouterr() == ("", "")
