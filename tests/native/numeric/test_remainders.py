"""Integer remainders by floating-point arithmetic, at each width of vector."""

import numpy as np
import pytest

from tfless.native.numeric.remainders import WIDEST_LANES, floor_mod


@pytest.mark.parametrize("lanes", [lanes for lanes in (4, 8, 16) if lanes <= WIDEST_LANES])
@pytest.mark.parametrize("divisor", [1, 2, 3, 7, 999_983, 2**32 + 1, 2**50 - 1, 2**50])
def test_remainders_in_floats_are_exact_up_to_their_limit(lanes, divisor):
    rng = np.random.default_rng(divisor)
    x = rng.integers(-(2**50), 2**50, 20_001) >> rng.integers(0, 50, 20_001)
    near = [x // divisor * divisor + offset for offset in (-1, 0, 1, divisor // 2, divisor // 2 + 1)]
    x = np.concatenate([[-(2**50), 2**50 - 1], x, *near]).clip(-(2**50), 2**50 - 1)
    np.testing.assert_array_equal(floor_mod(x, divisor, lanes), x % divisor)
    for place, beyond in enumerate([2**50, -(2**50) - 1, 2**63 - 1, -(2**63)] * 2):
        assert floor_mod(np.insert(x, 5000 + place, beyond), divisor, lanes) is None
