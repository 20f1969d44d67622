"""Control-flow graphs while they are drawn: nodes, edges, and the jumps that wait for their targets."""

from dataclasses import dataclass, field

from astonish.graphs.network import Kind
from astonish.syntax.constructs import To

Exits = list[tuple[int, int]]
"""Edges that have no target yet: their sources and kinds."""
NEXT, TRUE, FALSE, CASE, EXCEPTION = map(int, list(Kind)[:5])
ENTRY, EXIT = -1, -2  # labels


@dataclass(eq=False)
class Frame:
    """A construct that jumps can lead to, or, with `cleanup`, must pass through."""

    takes: dict[To, Exits] = field(default_factory=dict)
    label: bytes | None = None
    cleanup: dict[tuple[To, "Frame"], Exits] | None = None


class Sketch:
    def __init__(self) -> None:
        # For each step: its label, the tree node that gives its line, and its span of tree nodes.
        self.steps: list[tuple[int, int, int, int]] = []
        self.edges: list[int] = []  # source, target, kind, source, ...
        self.claims: dict[int, int] = {}  # the step that a subtree's variables count for
        self.binders: list[int] = []  # steps that define nothing when they fail
        self.unsupported: list[int] = []
        self.frames: list[Frame] = []
        self.thrown: Exits = []  # for the nearest handler, or for the exit
        self.is_guarded = False  # inside a `try`, where any step may throw

    def add(self, exits: Exits, label: int, anchor: int, start: int, stop: int, throws: bool = True) -> int:
        step = len(self.steps)
        self.steps.append((label, anchor, start, stop))
        for source, kind in exits:
            self.edges += (source, step, kind)
        if throws and self.is_guarded:
            self.thrown.append((step, EXCEPTION))
        return step

    def join(self, exits: Exits, step: int) -> None:
        for source, kind in exits:
            self.edges += (source, step, kind)

    def target(self, to: To, label: bytes | None) -> Frame | None:
        """Find the construct that a jump leads to. A label may be a number of levels."""
        open_to = [frame for frame in self.frames if to in frame.takes and frame.label is None]
        if label is None or label.isdigit():
            levels = int((label or b"1")[:9])
            return open_to[-levels] if 0 < levels <= len(open_to) else None
        for depth in reversed(range(len(self.frames))):
            if self.frames[depth].label == label:
                return next((frame for frame in self.frames[depth:] if to in frame.takes), None)
        return None

    def jump(self, exits: Exits, to: To, target: Frame) -> None:
        for frame in reversed(self.frames):
            if frame is target:
                frame.takes[to] += exits
                return
            if frame.cleanup is not None:
                frame.cleanup.setdefault((to, target), []).extend(exits)
                return

    def throw(self, exits: Exits) -> None:
        self.thrown += [(source, EXCEPTION if kind == NEXT else kind) for source, kind in exits]


def merged(first: Exits, second: Exits) -> Exits:
    """Join two lists of exits. The longer is reused, so a long chain of branches takes linear time."""
    if len(first) < len(second):
        first, second = second, first
    first += second
    return first
