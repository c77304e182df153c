"""Finds the loop and branch that each node of a Switch/Merge graph lies in, if they nest."""

from __future__ import annotations

from collections.abc import Iterable

from tfless.ir.control_flow import ENTERS, EXITS, MERGES, NEXT_ITERATIONS, SWITCHES
from tfless.ir.graph import Body, Node, Value
from tfless.passes.frames import Frame, assign_frames, sources


class Unstructured(Exception):
    """The graph must stay with the dataflow executor. The message says why."""


class Scope:
    """A condition under which nodes run: the root, a loop's head, or one arm of a predicate."""

    def __init__(
        self, parent: Scope | None = None, owner: Frame | Value | None = None, side: bool = False
    ) -> None:
        self.owner, self.side = owner, side
        """The frame of a head, or the predicate and side of an arm."""
        self.path: tuple[Scope, ...] = (*parent.path, self) if parent else (self,)
        self._children: dict[tuple[Frame | Value, bool], Scope] = {}

    @property
    def parent(self) -> Scope:
        return self.path[-2]

    def child(self, owner: Frame | Value, side: bool = False) -> Scope:
        if (owner, side) not in self._children:
            self._children[owner, side] = Scope(self, owner, side)
        return self._children[owner, side]

    def detach(self) -> list[Scope]:
        """Forget the other scopes. Gives those that were its children."""
        children, self._children, self.path = list(self._children.values()), {}, ()
        return children

    def encloses(self, other: Scope) -> bool:
        return len(other.path) >= len(self.path) and other.path[len(self.path) - 1] is self

    def loop_arm(self, side: bool) -> Scope:
        """One side of a loop's head: its body (True), or where its values leave (False)."""
        if not isinstance(self.owner, Frame) or self.owner.condition is None:
            raise Unstructured("a loop frame has no LoopCond")
        return self.child(Value(self.owner.condition, 0), side)


def true_predicate(value: Value) -> Value:
    """Switches test one predicate if theirs differ only by identities and enclosing switches."""
    while value.node.op == "Identity" or value.node.op in SWITCHES:
        value = value.node.inputs[0]
    return value


def is_loop_merge(node: Node) -> bool:
    return node.op in MERGES and any(value.node.op in NEXT_ITERATIONS for value in node.inputs)


def _entering_together(order: list[Node], frames: dict[Node, Frame]) -> list[Node]:
    """The nodes, each after its sources, and those of a loop after all of its Enters."""
    if not any(node.op in ENTERS for node in order):
        return order
    followers: dict[Node | Frame, list[Node | Frame]] = {}
    missing: dict[Node | Frame, int] = dict.fromkeys(order, 0)
    for node in order:
        edges: list[tuple[Node | Frame, Node | Frame]] = [(node, frames[node])] if node.op in ENTERS else []
        edges += [(frames[x] if x.op in ENTERS else x, node) for x in sources(node) if x in missing]
        for before, after in edges:
            followers.setdefault(before, []).append(after)
            missing[after] = missing.get(after, 0) + 1
    ready = [item for item, count in missing.items() if not count]
    for item in ready:
        for follower in followers.get(item, ()):
            missing[follower] -= 1
            if not missing[follower]:
                ready.append(follower)
    if len(ready) < len(missing):
        raise Unstructured("a loop must be left before all its inputs have entered")
    return [item for item in ready if isinstance(item, Node)]


class Scopes:
    """`home` is where a node is scheduled. A branch's Merge and a loop's Exit are at home inside it."""

    def __init__(self, body: Body, order: list[Node]) -> None:
        self.root = Scope()
        self.frames = assign_frames(body, order)
        self.home = dict.fromkeys(body.params, self.root)
        self.outer: dict[Node, Scope] = {}
        """For an Exit or a branch's Merge: the scope of its outputs."""
        self._heads: dict[Frame, Scope] = {}
        self._early: set[Node] = set()
        """Loop constants that are live even when their loop is dead."""
        for node in _entering_together(order, self.frames):
            self.home[node] = self._place(node)
        for node in order:
            if is_loop_merge(node):
                self._check_back_edge(node)
        if any(self._of(result) is not self.root for result in body.results):
            raise Unstructured("a fetched tensor may be dead")

    def __del__(self) -> None:
        """Scopes refer to one another, and would keep the graph's constants until a collection."""
        pending = [self.root]
        while pending:
            pending += pending.pop().detach()

    def _of(self, value: Value) -> Scope:
        node = value.node
        if node.op in SWITCHES:
            return self.home[node].child(true_predicate(node.inputs[1]), bool(value.port))
        return self._after(node)

    def _after(self, node: Node) -> Scope:
        if node.op in NEXT_ITERATIONS or (node.op in ENTERS and not node.attrs["is_constant"]):
            raise Unstructured(f"{node} feeds something other than a loop's Merge")
        return self._head(self.frames[node]) if node.op in ENTERS else self.outer.get(node) or self.home[node]

    def _head(self, frame: Frame) -> Scope:
        if frame not in self._heads:
            base = self._deepest(frame.enters[0], (self.home[enter] for enter in frame.enters))
            self._heads[frame] = base.child(frame)
            for enter in frame.enters:
                if self.home[enter] is not base:
                    if not enter.attrs["is_constant"]:
                        raise Unstructured(f"{enter} enters its loop under another condition than its peers")
                    self._early.add(enter)
        return self._heads[frame]

    def _deepest(self, node: Node, scopes: Iterable[Scope]) -> Scope:
        deepest = self.root
        for scope in scopes:
            if deepest.encloses(scope):
                deepest = scope
            elif not scope.encloses(deepest):
                raise Unstructured(f"{node} joins branches that do not nest")
        return deepest

    def _place(self, node: Node) -> Scope:
        if node.op == "ControlTrigger":
            if self.frames[node].parent is not None:
                raise Unstructured(f"{node} is inside a loop")
            return self.root
        if node.op in MERGES:
            return self._place_loop_merge(node) if is_loop_merge(node) else self._place_merge(node)
        scope = self._deepest(node, [*map(self._of, node.inputs), *map(self._after, node.controls)])
        if self._early.issuperset(before := sources(node)) and before:
            if not (node.op in ENTERS and node.attrs["is_constant"]):
                raise Unstructured(f"{node} would run even when its loop does not")
            self._early.add(node)
        if node.op in EXITS:
            self.outer[node] = self._leave_loop(node, scope)
        elif self._is_past_loop_end(scope):
            raise Unstructured(f"{node} runs between a loop's last test and its Exit")
        elif node.op == "LoopCond" and self._heads.get(self.frames[node], scope) is not scope:
            raise Unstructured(f"{node} is inside a branch")
        return scope

    def _is_past_loop_end(self, scope: Scope) -> bool:
        return self._is_loop_arm(scope) and not scope.side

    def _is_loop_arm(self, scope: Scope) -> bool:
        if not isinstance(scope.owner, Value) or not isinstance(frame := scope.parent.owner, Frame):
            return False
        return scope.owner.node is frame.condition

    def _leave_loop(self, node: Node, scope: Scope) -> Scope:
        switch = node.inputs[0].node
        leaves_variable = switch.op in SWITCHES and is_loop_merge(switch.inputs[0].node)
        if not (leaves_variable and self._is_past_loop_end(scope)):
            raise Unstructured(f"{node} does not take a loop variable at the loop's end")
        return scope.parent.parent

    def _place_loop_merge(self, node: Node) -> Scope:
        enters = [x.node for x in node.inputs if x.node.op in ENTERS and not x.node.attrs["is_constant"]]
        if len(node.inputs) != 2 or len(enters) != 1 or node.controls:
            raise Unstructured(f"{node} does not join one Enter and one NextIteration")
        return self._head(self.frames[node])

    def _place_merge(self, node: Node) -> Scope:
        arms = [self._of(value) for value in node.inputs]
        if not (
            len(arms) == 2
            and isinstance(predicate := arms[0].owner, Value)
            and arms[1] is arms[0].parent.child(predicate, not arms[0].side)
            and not self._is_loop_arm(arms[0])
            and all(self._after(control).encloses(arms[0].parent) for control in node.controls)
        ):
            raise Unstructured(f"{node} does not join the two arms of one branch")
        self.outer[node] = arms[0].parent
        return arms[0]

    def _check_back_edge(self, merge: Node) -> None:
        back_edge = next(value.node for value in merge.inputs if value.node.op in NEXT_ITERATIONS)
        if self.home[back_edge] is not self.home[merge].loop_arm(True):
            raise Unstructured(f"{back_edge} does not depend on its loop's condition alone")
