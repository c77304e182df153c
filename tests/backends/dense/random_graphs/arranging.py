"""Rules that add ops which move values and change none."""

from backends.dense.random_graphs.program import Tensor
from backends.dense.random_graphs.rules import at_least, replaced, rule
from backends.dense.random_graphs.sizes import derive, in_call, is_fixed, least, plus, product, require
from backends.dense.random_graphs.values import ANY, FLOAT32, INT32, INT64, NUMBERS

_MOST_RANK = 5


def any_axis(p, x):
    return x.rank - 1 - p.between(0, x.rank - 1)


def _spelled(p, axis, rank):
    """Counted from either end."""
    return axis - rank if p.chance(30) else axis


def indices(p, shape, limit):
    """Below `limit`, except that now and then one is out of range."""
    require(least(limit) > 0)
    is_bad = p.chance(2)

    def draw(sizes, call):
        drawn = p.rng.integers(0, in_call(limit, call), sizes)
        if is_bad and drawn.size and call == p.calls - 1:
            drawn.flat[-1] = p.pick(-1, in_call(limit, call))
        return drawn

    return p.integers(shape, draw, p.pick(INT32, INT64))


@rule(ANY, at_least(1), weight=6)
def strided_slice(p, x):
    bounds, shape, sliced = [], [], any_axis(p, x)
    masks = {"begin_mask": 0, "end_mask": 0, "shrink_axis_mask": 0}
    for axis, size in enumerate(x.shape):
        part = slice(None, None, 1)
        if axis == sliced or p.chance(20):
            if least(size) and p.chance(25):
                index = p.between(-least(size), least(size) - 1)
                masks["shrink_axis_mask"] |= 1 << axis
                bounds.append((index, index + 1, 1))
                continue
            part = _random_slice(p, size)
        masks["begin_mask"] |= (part.start is None) << axis
        masks["end_mask"] |= (part.stop is None) << axis
        bounds.append((part.start or 0, part.stop or 0, part.step))
        shape.append(derive(lambda n, part=part: len(range(n)[part]), size))
    return p.emit("StridedSlice", x, *map(p.constant, zip(*bounds)), shape=shape, **masks)


def _random_slice(p, size):
    step = p.pick(1, 1, 1, 2, -1, 3, -2)
    if step < 0:
        return slice(p.pick(None, -1, -2, 99), p.pick(None, None, 0), step)
    start = p.between(0, least(size) // 2)
    return slice(start or None, p.pick(None, start + 1, start + 2, -1, 99), step)


@rule(ANY, at_least(1))
def plain_slice(p, x):
    starts = [p.between(0, least(size) // 2) for size in x.shape]
    counts = [p.pick(-1, (least(size) - start + 1) // 2) for size, start in zip(x.shape, starts)]
    shape = [plus(size, -start) if n < 0 else n for size, start, n in zip(x.shape, starts, counts)]
    return p.emit("Slice", x, p.integers([x.rank], lambda *_: starts), p.constant(counts), shape=shape)


@rule(ANY, at_least(2), weight=4)
def transpose(p, x):
    return p.transpose(x, p.shuffled(reversed(range(x.rank))))


@rule(ANY, at_least(1))
def reverse(p, x):
    return p.emit("ReverseV2", x, p.constant(list({any_axis(p, x), any_axis(p, x)})), shape=x.shape)


@rule(ANY, at_least(1), weight=3)
def reshape(p, x):
    axis = any_axis(p, x)
    size = x.shape[axis]
    factors = [n for n in (2, 3, 4) if derive(lambda size, n=n: size % n, size) == 0]
    if factors and x.rank < _MOST_RANK and p.chance(50):
        factor = p.pick(*factors)
        shape = replaced(x.shape, axis, derive(lambda size: size // factor, size), factor)
    elif p.chance(20):
        shape = x.shape[::-1]
    else:
        shape = [*x.shape[:axis], product(x.shape[axis : axis + 2]), *x.shape[axis + 2 :]]
    asked = replaced(shape, axis, -1) if least(product(shape)) and p.chance(50) else shape
    return p.emit("Reshape", x, p.vector(asked), shape=shape)


@rule(ANY, (0, 1, 2, 3, 4))
def expand_dims(p, x):
    axis = p.between(0, x.rank)
    shape = [*x.shape[:axis], 1, *x.shape[axis:]]
    return p.emit("ExpandDims", x, p.constant(_spelled(p, axis, len(shape))), shape=shape)


@rule(ANY, at_least(1))
def squeeze(p, x):
    require(1 in x.shape)
    axis = x.shape.index(1)
    return p.emit("Squeeze", x, shape=replaced(x.shape, axis), squeeze_dims=[axis])


@rule(ANY, (0, 1, 2, 3, 4), weight=2)
def broadcast_to(p, x):
    shape = [p.size(4) if size == 1 else size for size in [1] * p.between(0, 1) + x.shape]
    return p.emit("BroadcastTo", x, p.vector(shape), shape=shape)


@rule(ANY, at_least(1))
def tile(p, x):
    counts = [1] * x.rank
    for _ in range(2):
        counts[any_axis(p, x)] = p.pick(2, 3, 1, 2, 2, 2, 0)
    return p.emit("Tile", x, p.constant(counts), shape=map(product, zip(x.shape, counts)))


@rule(ANY, at_least(1), weight=3)
def concat(p, x):
    axis = any_axis(p, x)
    parts, size = [x], x.shape[axis]
    for _ in range(p.between(1, 2)):
        added = p.pick(x.shape[axis], 1, 3, x.shape[axis], 0)
        parts.append(p.operand(replaced(x.shape, axis, added), x.dtype))
        size = plus(size, added)
    along = p.constant(_spelled(p, axis, x.rank))
    return p.emit("ConcatV2", p.shuffled(parts), along, shape=replaced(x.shape, axis, size))


@rule(ANY, (0, 1, 2, 3, 4))
def pack(p, x):
    axis = p.between(0, x.rank)
    parts = p.shuffled([x, *(p.operand(x.shape, x.dtype) for _ in range(p.between(0, 2)))])
    return p.emit("Pack", parts, shape=[*x.shape[:axis], len(parts), *x.shape[axis:]], axis=axis)


@rule(ANY, at_least(1), weight=3)
def split(p, x):
    axis = any_axis(p, x)
    size = x.shape[axis]
    if size in (1, 2, 3, 4) and p.chance(30):
        parts = [Tensor(x.dtype, replaced(x.shape, axis)) for _ in range(size)]
        p.add_step("Unpack", [x], parts, num=size, axis=axis)
    elif is_fixed(size) and size % 2 == 0 and p.chance(60):
        parts = p.split(x, axis, 2 if size % 4 else p.pick(2, 4))
    else:
        first = p.between(min(1, least(size)), least(size))
        parts = [Tensor(x.dtype, replaced(x.shape, axis, n)) for n in (first, plus(size, -first))]
        p.add_step("SplitV", [x, p.constant([first, -1]), p.constant(axis)], parts, num_split=2)
    return p.pick(*parts)


@rule(NUMBERS, at_least(1), weight=2)
def pad(p, x):
    mode = p.pick("zeros", "value", "REFLECT", "SYMMETRIC")
    margins = [[0, 0] for _ in x.shape]
    for axis in (any_axis(p, x), any_axis(p, x)):
        limit = 3 if mode.islower() else min(3, least(x.shape[axis]) - 1)
        margins[axis] = [p.between(0, max(limit, 0)) for _ in range(2)]
    shape = [plus(size, sum(margin)) for size, margin in zip(x.shape, margins)]
    if mode == "zeros":
        return p.emit("Pad", x, p.constant(margins), shape=shape)
    if mode == "value":
        return p.emit("PadV2", x, p.constant(margins), p.operand([], x.dtype), shape=shape)
    require(least(product(x.shape)))
    return p.emit("MirrorPad", x, p.constant(margins), shape=shape, mode=mode)


@rule(ANY, at_least(1), weight=3)
def gather(p, x):
    require(least(product(x.shape)))
    axis = any_axis(p, x)
    batch_dims = p.between(0, axis) if p.chance(25) else 0
    added = [p.size(5) for _ in range(p.between(0, 2 if x.rank < _MOST_RANK else 1))]
    chosen = indices(p, [*x.shape[:batch_dims], *added], x.shape[axis])
    shape = replaced(x.shape, axis, *added)
    return p.emit("GatherV2", x, chosen, p.constant(axis), shape=shape, batch_dims=batch_dims)


@rule(ANY, at_least(1))
def gather_nd(p, x):
    require(least(product(x.shape)))
    depth, count = p.between(1, x.rank), p.size(9)
    chosen = indices(p, [count, depth], min(map(least, x.shape[:depth])))
    return p.emit("GatherNd", x, chosen, shape=[count, *x.shape[depth:]])


@rule((INT32, INT64), (0, 1, 2, 3))
def one_hot(p, x):
    depth, axis = p.size(9), p.between(0, x.rank)
    on, off = p.operand([], FLOAT32), p.constant(0, FLOAT32)
    shape = [*x.shape[:axis], depth, *x.shape[axis:]]
    return p.emit("OneHot", x, p.constant(depth), on, off, shape=shape, dtype=FLOAT32, axis=axis)


@rule(NUMBERS, at_least(2))
def band_part(p, x):
    require(least(product(x.shape)))
    below, above = (p.constant(p.pick(-1, 0, 1), INT64) for _ in range(2))
    return p.emit("MatrixBandPart", x, below, above, shape=x.shape)


@rule(NUMBERS, at_least(2))
def reverse_sequence(p, x):
    batch, time = p.shuffled(range(x.rank))[:2]
    lengths = p.integers(
        [x.shape[batch]], lambda n, call: p.rng.integers(0, in_call(x.shape[time], call) + 1, n)
    )
    return p.emit("ReverseSequence", x, lengths, shape=x.shape, seq_dim=time, batch_dim=batch)


@rule(NUMBERS, (4,))
def depth_and_space(p, x):
    batch, height, width, depth = x.shape
    require(least(product(x.shape)))
    if is_fixed(depth) and depth % 4 == 0:
        shape = [batch, plus(height, height), plus(width, width), depth // 4]
        return p.emit("DepthToSpace", x, shape=shape, block_size=2)
    require(height in (2, 4, 6, 8) and width in (2, 4, 6, 8))
    return p.emit(
        "SpaceToDepth", x, shape=[batch, height // 2, width // 2, product([depth, 4])], block_size=2
    )


@rule(NUMBERS, at_least(1), weight=2)
def shape_arithmetic(p, x):
    """Uses a size as a number, as a range of positions, or to fill a tensor."""
    shape = p.emit("Shape", x, shape=[x.rank], dtype=INT32)
    last = p.emit("GatherV2", shape, p.constant(x.rank - 1), p.constant(0), shape=[])
    match p.pick("count", "size", "positions", "fill"):
        case "count":
            other = p.map(p.pick("FloorDiv", "FloorMod", "Mul", "Sub"), last, p.constant(2))
        case "size":
            other = p.emit("Size", x, shape=[], dtype=INT32)
        case "positions":
            other = p.emit("Range", p.constant(0), last, p.constant(1), shape=x.shape[-1:])
        case "fill":
            other = p.emit("Fill", shape, p.operand([], x.dtype), shape=x.shape, dtype=x.dtype)
    return p.map(p.pick("AddV2", "Mul"), x, p.cast(other, x.dtype))
