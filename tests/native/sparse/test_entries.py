"""The loops over sparse entries check their arguments."""

import numpy as np
import pytest

from tfless.native.sparse.entries import count_bins


@pytest.mark.parametrize(
    ("rows", "values", "weights", "message"),
    [
        ([0, 2], [1, 1], [], "no row 2"),
        ([-1], [1], [], "no row -1"),
        ([0], [1, 1], [], "a row for each value"),
        (None, [0, 1, 2], [], "no row 2"),
        (None, [0, -1], [], "negative"),
        (None, [0, 1], [1.0], "one for each value"),
        (None, [0, 1], [1j, 1j], "complex128"),
    ],
)
def test_the_native_histogram_checks_what_it_is_given(rows, values, weights, message):
    with pytest.raises(ValueError, match=message):
        count_bins(rows, 2, values, 3, np.array(weights), False)
