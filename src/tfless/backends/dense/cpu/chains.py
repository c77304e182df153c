"""Chains: steps that run depth first, so that what passes between them stays in the cache.

A step can be followed by the only one that reads its result, if that reads it row by row or through a flat
window. The result is then a link, of which the engine holds only a few rows at a time.

A product can also be followed by the top k of its rows. That pair is a ranking, which goes by columns.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tfless.backends.dense.cpu.epilogues import finishes_in_registers
from tfless.backends.dense.cpu.schedule import Step, all_split, longest_rows, operand_layout
from tfless.backends.dense.ir.tensors import Tensor
from tfless.ir.dtypes import FLOAT32
from tfless.ir.sizes import hint_of, same

_STAGE_OPS = frozenset({"product", "convolution", "depthwise", "pool"})
_MOST_STAGES = 8
_SMALLEST_LINK = 1 << 15
"""In floats. A smaller tensor stays in the cache as it is."""
_MOST_WEIGHTS = 1 << 17
"""In floats. Each thread goes through all of a chain's weights for each piece, so they must be cached too."""
_MOST_REPEATED = 0.1
"""The share of a stage's work that may be done twice, where the windows of two threads overlap."""
_SCORES_FOR_A_CANDIDATE = 256
"""In a ranking each thread keeps its own best k of a row. With fewer scores, that does not pay."""
_SHORTEST_ROW, _LONGEST_ROW = 8, 1 << 12


class _Chain(NamedTuple):
    stages: list[Step]
    weights: int
    repeated: float


def form_chains(steps: Sequence[Step], stored: set[Tensor], roots: set[Tensor], threads: int) -> list[Step]:
    """The same work, with each chain in the place of its last stage."""
    readers: dict[Tensor, set[Step]] = defaultdict(set)
    for step in steps:
        for x in _operands(step):
            readers[x.base].add(step)
        if step.head is not None and step.body:
            step.body = form_chains(step.body, stored, {x.base for x in step.head.inputs}, threads)

    makers: dict[Tensor, Step] = {}
    chains: dict[Step, _Chain] = {}
    for step in steps:
        chains[step] = _Chain([step], _weights_of(step), 0.0)
        for link in dict.fromkeys(x.base for x in _operands(step) if x.base in makers):
            chain = chains[makers[link]]
            if longer := _ranked(chain, step, link, stored, threads) or _extended(chain, step, link, threads):
                makers[link].link = link
                del chains[makers[link]]
                chains[step] = longer
                break
        result = _only_result(step, stored)
        if result is not None and result not in roots and len(readers[result]) == 1:
            makers[result] = step
    return [_as_step(chain.stages) for chain in chains.values()]


def _as_step(stages: list[Step]) -> Step:
    if len(stages) == 1:
        return stages[0]
    for stage in stages:
        stage.columns = _columns_of(stage)
    return Step(None, stages[-1].count, stages=stages)


def _operands(step: Step) -> Iterator[Tensor]:
    """What it reads from memory."""
    made = [step.head, *step.members] if step.head else step.members
    given = [*(x for tensor in made for x in tensor.inputs), *(store.value for store in step.stores)]
    yield from (x for x in given if not step.makes(x.base))
    for inner in (*step.body, *step.stages):
        yield from _operands(inner)


def _only_result(step: Step, stored: set[Tensor]) -> Tensor | None:
    """The one tensor that the step writes, if it could be a link."""
    results = [x for x in (step.head, *step.members) if x is not None and x in stored]
    if step.stores or len(results) != 1 or results[0] in step.narrow or results[0].dtype != FLOAT32:
        return None
    return results[0]


def _columns_of(step: Step) -> int | None:
    """How long its rows are as a stage, or None if it cannot be one."""
    head = step.head
    if head is not None and (head.op not in _STAGE_OPS or len(head.attrs.get("spans", ())) > 2):
        return None
    if step.columns is not None:
        return step.columns if hint_of(step.columns) > 1 else None
    columns = longest_rows(step)
    if hint_of(columns) > _LONGEST_ROW and step.members and step.members[-1].shape:
        columns = step.members[-1].shape[-1]
    is_suitable = _SHORTEST_ROW < hint_of(columns) <= _LONGEST_ROW and all_split(step.layouts, columns)
    return columns if is_suitable else None


def _is_batched_product(step: Step) -> bool:
    return step.head is not None and step.head.op == "product" and step.head.rank > 2


def _weights_of(step: Step) -> int:
    """Each matrix of a batch has weights of its own, which no other way of running it would read less."""
    head = step.head
    if head is None or head.op not in ("product", "convolution", "depthwise") or _is_batched_product(step):
        return 0
    return hint_of(head.inputs[1].count)


def is_top_k(step: Step) -> bool:
    return step.head is not None and step.head.op == "top_k"


def _ranked(chain: _Chain, step: Step, link: Tensor, stored: set[Tensor], threads: int) -> _Chain | None:
    scoring, *others = chain.stages
    product, top = scoring.head, step.head
    if others or product is None or top is None or (product.op, top.op) != ("product", "top_k"):
        return None
    length, k = top.inputs[0].shape[1], top.shape[1]
    fewest_scores = _SCORES_FOR_A_CANDIDATE * hint_of(k) * threads
    pays = hint_of(link.count) >= _SMALLEST_LINK and hint_of(length) >= fewest_scores
    fits = same(length, product.shape[-1]) and _reads_in_order(step, link)
    is_ranking = pays and fits and finishes_in_registers(scoring, stored)
    return chain._replace(stages=[scoring, step]) if is_ranking else None


def _extended(chain: _Chain, step: Step, link: Tensor, threads: int) -> _Chain | None:
    weights = chain.weights + _weights_of(step)
    stages = [*chain.stages, step]
    # Attention's scores grow with the square of a length, however short the first input was.
    is_attention = weights == 0 and _is_batched_product(stages[0])
    pays = is_attention or hint_of(link.count) >= max(_SMALLEST_LINK, _weights_of(step), chain.weights // 2)
    if not pays or weights > _MOST_WEIGHTS or len(stages) > _MOST_STAGES:
        return None
    if _columns_of(step) is None or _columns_of(stages[-2]) is None or not _reads_in_order(step, link):
        return None
    repeated = chain.repeated + (threads - 1) * _overlap(step)
    return _Chain(stages, weights, repeated) if repeated <= _MOST_REPEATED else None


def _reads_in_order(step: Step, link: Tensor) -> bool:
    # A loop's state must not be overwritten while an earlier stage may still read it.
    if any(store.target.op == "state" for store in step.stores):
        return False
    if step.head is not None:
        uses = sum(x.base is link for x in _operands(step))
        first = step.head.inputs[0]
        return uses == 1 and first.base is link and first.layout.is_all_of(link.count)
    users = [(member, x) for member in step.members for x in member.inputs if x.base is link]
    if any(member in step.narrow and member.op == "map" for member, _ in users):
        return False
    layouts = [operand_layout(member, x) for member, x in users]
    layouts += [store.value.layout for store in step.stores if store.value.base is link]
    return same(step.count, link.count) and all(layout.is_all_of(link.count) for layout in layouts)


def _overlap(step: Step) -> float:
    """The share of its input that is read by the windows on both sides of a cut through the result."""
    if step.head is None or "spans" not in step.head.attrs:
        return 0.0
    spans = step.head.attrs["spans"]
    span = spans[-1] if hint_of(spans[0].length) == 1 else spans[0]
    shared = max(hint_of((span.size - 1) * span.dilation) + 1 - span.stride, 0)
    return shared / math.prod(map(hint_of, (step.head.shape[0], span.length)))
