"""The hash map, without the ops around it."""

import sys

import numpy as np
import pytest

from tfless.ir.dtypes import INT64
from tfless.native.tables.hash_map import HashMap


@pytest.mark.parametrize("distinct", [1, 4, 5, 256, 300, 20_000])
@pytest.mark.parametrize("spell", [int, lambda number: b"%020d" % number], ids=["int64", "string"])
def test_a_large_batch_leaves_a_map_the_size_of_its_distinct_keys(spell, distinct):
    keys = np.array([spell(n % distinct) for n in range(20_000)], np.int64 if spell is int else object)
    table = HashMap(spell is not int)
    table.put(keys, np.arange(len(keys)))
    model = {key: place for place, key in enumerate(keys.tolist())}
    assert dict(zip(*(part.tolist() for part in table.export(INT64)))) == model
    assert table.find(keys, np.int64(-1)).tolist() == [model[key] for key in keys.tolist()]
    assert sys.getsizeof(table) <= sys.getsizeof(HashMap(spell is not int, distinct + 1))


@pytest.mark.parametrize("threads", [1, 2, 5])
@pytest.mark.parametrize(
    "spell", [int, lambda number: b"%d" % number * (number % 7)], ids=["int64", "string"]
)
def test_threads_share_a_large_lookup(spell, threads):
    dtype = np.int64 if spell is int else object
    model = {spell(number): number for number in range(-9000, 9000, 3)}
    wanted = [spell(number) for number in np.random.default_rng(0).integers(-9999, 9999, 30_001).tolist()]
    table, defaults = HashMap(spell is not int), np.arange(len(wanted), dtype=np.int32)
    table.put(np.array(list(model), dtype), np.array(list(model.values()), np.int32))
    found = table.find(np.array(wanted, dtype), defaults, threads)
    assert found.tolist() == [model.get(key, place) for place, key in enumerate(wanted)]
    if dtype is object:
        with pytest.raises(TypeError, match="must be bytes"):
            table.find(np.array([*wanted, "text"], object), np.int32(0), threads)
