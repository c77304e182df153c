"""Rules that add matrix products."""

from backends.dense.random_graphs.rules import at_least, rule
from backends.dense.random_graphs.sizes import broadcast, is_fixed, most, product, require

_MOST_ELEMENTS = 50_000


def factor(p, shape, dtype, depth):
    """Mostly constant weights, scaled so that sums of `depth` products stay near 1."""
    if all(map(is_fixed, shape)) and not p.chance(30):
        return p.weights(shape, dtype, max(most(depth), 1) ** -0.5)
    return p.operand(shape, dtype)


def _matrix_shape(x, is_transposed):
    rows, columns = x.shape[-2:]
    return (columns, rows) if is_transposed else (rows, columns)


def matmul(p, a, b, transpose_a=False, transpose_b=False):
    rows, depth = _matrix_shape(a, transpose_a)
    other_depth, columns = _matrix_shape(b, transpose_b)
    shape = [*broadcast(a.shape[:-2], b.shape[:-2]), rows, columns]
    require(depth == other_depth and most(product(shape)) <= _MOST_ELEMENTS)
    if a.rank == b.rank == 2:
        return p.emit("MatMul", a, b, shape=shape, transpose_a=transpose_a, transpose_b=transpose_b)
    return p.emit("BatchMatMulV2", a, b, shape=shape, adj_x=transpose_a, adj_y=transpose_b)


@rule(ranks=(2, 2, *at_least(2)), weight=8)
def matrix_product(p, x):
    transpose_x, transpose_other = p.chance(20), p.chance(25)
    rows, columns = _matrix_shape(x, transpose_x)
    batch = [1 if p.chance(20) else size for size in x.shape[p.between(0, x.rank - 2) : -2]]
    is_left = not p.chance(20)
    matrix = [columns, p.size()] if is_left else [p.size(), rows]
    require(most(product([*batch, *matrix])) <= _MOST_ELEMENTS)
    stored = matrix[::-1] if transpose_other else matrix
    other = factor(p, [*batch, *stored], x.dtype, columns if is_left else rows)
    if is_left:
        return matmul(p, x, other, transpose_x, transpose_other)
    return matmul(p, other, x, transpose_other, transpose_x)


@rule(ranks=(1, 2, 3, 4), weight=3)
def einsum(p, x):
    first = "abcd"[: x.rank]
    sizes = dict(zip(first, x.shape)) | {"y": p.size(17), "z": p.size(4)}
    shared = [label for label in first if not p.chance(45)]
    added = list("yz"[: p.between(0, 2)])
    summed = [label for label in first if p.chance(60 if label in shared else 10)]
    second = "".join(p.shuffled(shared + added))
    result = "".join(p.shuffled([label for label in [*first, *added] if label not in summed]))
    shape, other_shape = ([sizes[label] for label in labels] for labels in (result, second))
    require(len(shape) <= 5 and max(most(product(shape)), most(product(other_shape))) <= _MOST_ELEMENTS)
    other = factor(p, other_shape, x.dtype, product([sizes[label] for label in summed]))
    return p.emit("Einsum", [x, other], shape=shape, equation=f"{first},{second}->{result}")
