"""Hash buckets and fingerprints."""

from __future__ import annotations

import math

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array, DType, is_opaque, string_array
from tfless.kernels.registry import kernel
from tfless.kernels.strings.elementwise import scalar_string
from tfless.native.text.hashing import farm_hash, murmur_hash, sip_hash

_MURMUR_SEED = 0xDECAFCAFFE


@kernel("StringToHashBucket")
def hash_bucket(strings: Array, *, num_buckets: int) -> Array:
    return murmur_hash(strings, _MURMUR_SEED, num_buckets)


@kernel("StringToHashBucketFast")
def hash_bucket_fast(strings: Array, *, num_buckets: int) -> Array:
    return farm_hash(strings, num_buckets)


def keyed_hash(strings: Array, key: list[int], buckets: int = 0) -> Array:
    if len(key) != 2:
        raise InvalidArgumentError("the key of a strong hash is two integers")
    return sip_hash(strings, key[0] % 2**64, key[1] % 2**64, buckets)


@kernel("StringToHashBucketStrong")
def hash_bucket_strong(strings: Array, *, num_buckets: int, key: list[int]) -> Array:
    return keyed_hash(strings, key, num_buckets)


def row_bytes(matrix: Array) -> Array:
    """A string for each row: its bytes in memory."""
    return string_array([row.tobytes() for row in matrix])


@kernel("Fingerprint")
def fingerprint(data: Array, method: Array, *, T: DType) -> Array:
    if scalar_string(method, "method") != b"farmhash64":
        raise InvalidArgumentError("the only method is farmhash64")
    if not data.ndim or is_opaque(T):
        raise InvalidArgumentError("the data must be numbers or strings, with a batch dimension")
    rows = data.reshape(len(data), math.prod(data.shape[1:]))
    if T.kind != "O":
        rows = row_bytes(rows)
    elif rows.shape[1] != 1:
        rows = row_bytes(farm_hash(rows))
    return farm_hash(rows).reshape(-1, 1).view(np.uint8)
