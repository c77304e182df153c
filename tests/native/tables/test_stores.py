"""A staging map's stores, without the ops around them."""

import weakref

import numpy as np
import pytest

from tfless.ir.dtypes import INT64
from tfless.native.tables.staging import Stores


def test_many_keys_leave_in_order():
    rng, stores, model = np.random.default_rng(1), Stores([INT64], 0, 0), set()
    for step in range(5000):
        key = int(rng.integers(-150, 150))
        if rng.random() < (0.8 if step % 1000 < 400 else 0.1):
            stores.put(key, [0], [np.int64(key)], [INT64])
            model.add(key)
        elif model:
            key = key if step % 3 else stores.smallest_key()
            assert stores.get(key, [0], [INT64], True) == ([key] if key in model else None)
            model.discard(key)
        assert stores.smallest_key() == min(model, default=None)


@pytest.mark.parametrize("ending", ["get", "clear", "drop"])
def test_a_staged_tensor_lives_just_as_long_as_the_map_holds_it(ending):
    stores, watched = Stores([INT64] * 2, 0, 0), []
    for key, index in [(0, 0), (0, 1), (5, 1), (5, 0), (7, 0)]:
        watched.append(weakref.ref(tensor := np.arange(3)))
        stores.put(key, [index], [tensor], [INT64])
    del tensor
    stores.get(0, [1], [INT64], True)
    assert [ref() is None for ref in watched] == [False, True, False, False, False]
    if ending == "get":
        stores.get(5, [0, 1], [INT64] * 2, True)
    elif ending == "clear":
        stores.clear()
    else:
        del stores
    assert [ref() is None for ref in watched] == [ending != "get", True, True, True, ending != "get"]
