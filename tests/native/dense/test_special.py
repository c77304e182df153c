"""The special functions of special.h over the range of float32, against SciPy's in float64."""

import numpy as np
import pytest
import scipy.special
from backends.dense.compiled import assert_compiled

import tfless
from tfless import ops

SPREAD = np.arange(0x00800000, 0x7F800000, 40_009, np.uint32).view(np.float32)
BELOW_ONE = 1 - 2.0 ** -np.arange(1, 25)
X = np.concatenate([SPREAD, -SPREAD, np.linspace(-5, 5, 20_001), BELOW_ONE, -BELOW_ONE]).astype(np.float32)
SPECIAL = np.float32([0, -0.0, 0.5, 1, -1, 2, -2, np.inf, -np.inf, np.nan])


def run(op, x, mode):
    scope = tfless.Scope(tfless.Graph())
    fed = ops.Placeholder(scope, dtype=np.float32)
    result = getattr(ops, op)(scope, fed)
    session = tfless.Session(scope.graph, compile=mode)
    y = session.run(result, {fed: x})
    if mode == "always":
        assert_compiled(session, [f"{op}:0"], ["Placeholder:0"])
    return y


@pytest.mark.parametrize(
    ("op", "exact", "ulps"),
    [
        ("Lgamma", scipy.special.gammaln, 1),
        ("Digamma", scipy.special.digamma, 1),
        ("Erfinv", scipy.special.erfinv, 6),
        ("Ndtri", scipy.special.ndtri, 6),
    ],
)
def test_the_whole_range(op, exact, ulps):
    with np.errstate(all="ignore"):
        want = exact(X.astype(np.float64))
    is_normal = (np.abs(want) > 2e-38) & (np.abs(want) < 3e38)
    got, want = run(op, X, "always")[is_normal], want[is_normal]
    beside_a_zero = 1e-13 if ulps == 1 else 0
    assert (np.abs(got - want) <= ulps * np.spacing(np.abs(want).astype(np.float32)) + beside_a_zero).all()
    np.testing.assert_allclose(run(op, SPECIAL, "always"), run(op, SPECIAL, "never"), rtol=1e-6)
