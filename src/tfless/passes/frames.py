"""The order of a body's nodes, and the loop frame that each of them runs in."""

from __future__ import annotations

from dataclasses import dataclass, field

from tfless.errors import InternalError, InvalidArgumentError
from tfless.ir.control_flow import ENTERS, EXITS, MERGES, NEXT_ITERATIONS
from tfless.ir.graph import Body, Node


@dataclass(eq=False)
class Frame:
    parent: Frame | None = None
    parallel_iterations: int = 1
    enters: list[Node] = field(default_factory=list)
    exits: list[Node] = field(default_factory=list)
    condition: Node | None = None


def sources(node: Node) -> list[Node]:
    """The nodes that must run before this one, back edges aside."""
    if node.op in MERGES:
        return [value.node for value in node.inputs if value.node.op not in NEXT_ITERATIONS] + node.controls
    return [value.node for value in node.inputs] + node.controls


def breadth_first(body: Body) -> list[Node]:
    """The nodes, each after its sources, in the order in which they would become ready."""
    waiting: dict[Node, int] = {}
    followers: dict[Node, list[Node]] = {}
    order = list(body.params)
    for node in body.nodes.values():
        before = sources(node)
        waiting[node] = len(before)
        for source in before:
            followers.setdefault(source, []).append(node)
        if not before:
            order.append(node)
    for node in order:
        for follower in followers.get(node, ()):
            waiting[follower] -= 1
            if not waiting[follower]:
                order.append(follower)
    if stuck := next((node for node, count in waiting.items() if count), None):
        raise InvalidArgumentError(f"{stuck} depends on a cycle that is not a loop")
    return order[len(body.params) :]


def assign_frames(body: Body, order: list[Node]) -> dict[Node, Frame]:
    """The frame to which each node's outputs belong. Refuses loops that are wired wrongly."""
    root = Frame()
    by_name: dict[str, Frame] = {}
    frames = dict.fromkeys(body.params, root)
    for node in order:
        found = {frames[source] for source in sources(node)}
        if len(found) > 1:
            raise InvalidArgumentError(f"{node} has inputs from different loop frames")
        frame = found.pop() if found else root
        if node.op in ENTERS:
            frame = _enter(node, frame, by_name)
        elif node.op in EXITS or node.op in NEXT_ITERATIONS:
            if frame.parent is None:
                raise InvalidArgumentError(f"{node} is outside any loop")
            if node.op in EXITS:
                frame.exits.append(node)
                frame = frame.parent
        elif node.op == "LoopCond" and frame is not root:
            if frame.condition is not None:
                raise InvalidArgumentError(f"{node} is the second LoopCond of its loop frame")
            frame.condition = node
        frames[node] = frame
    for node in order:
        if node.op in MERGES and any(frames[value.node] is not frames[node] for value in node.inputs):
            raise InvalidArgumentError(f"{node} has inputs from different loop frames")
    for result in body.results:
        if frames[result.node] is not root:
            raise InternalError(f"{result.name!r} is inside a loop, so it cannot be fetched")
    return frames


def _enter(node: Node, parent: Frame, by_name: dict[str, Frame]) -> Frame:
    name, parallel_iterations = node.attrs["frame_name"], node.attrs["parallel_iterations"]
    if parallel_iterations < 1:
        raise InvalidArgumentError(f"parallel_iterations must be positive [in {node}]")
    frame = by_name.setdefault(name, Frame(parent, parallel_iterations))
    if frame.parent is not parent:
        raise InvalidArgumentError(f"{node} enters the loop frame {name!r} from another frame than its peers")
    frame.enters.append(node)
    return frame
