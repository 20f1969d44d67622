"""The graph of a whole history: order, depth and descent. Asking about a commit reads all its ancestors."""

from collections.abc import Iterable
from dataclasses import dataclass

from astonish.history.git.commits import Commit, Commits


@dataclass(slots=True)
class _Node:
    commit: Commit
    number: int
    rank: tuple[int, int, str]  # see `in_time_order`
    depth: int
    parent: "_Node | None"
    jump: "_Node | None"  # skew-binary jump pointers find any first-parent ancestor in logarithmic time


class Ancestry:
    def __init__(self, commits: Commits) -> None:
        self._commits = commits
        self._nodes: dict[str, _Node] = {}

    def behind(self, *tips: Commit) -> list[Commit]:
        """The tips and all that they descend from, in time order."""
        self._place(tips)
        return self.in_time_order(self._reach(tips, 0))

    def in_time_order(self, commits: Iterable[Commit]) -> list[Commit]:
        """Sort commits by their time, oldest first.

        A commit dated before one of its ancestors still comes after it.
        """
        self._place(distinct := set(commits))
        return sorted(distinct, key=lambda commit: self._nodes[commit.hash].rank)

    def number(self, commit: Commit) -> int:
        """A number above those of its ancestors. No result may depend on more than that."""
        return self._node(commit).number

    def depth(self, commit: Commit) -> int:
        """How many first parents lie between it and a root."""
        return self._node(commit).depth

    def at_depth(self, commit: Commit, depth: int) -> Commit:
        """Its first-parent ancestor at that depth, or itself if it is no deeper."""
        node = self._node(commit)
        while node.depth > depth and node.jump and node.parent:
            node = node.jump if node.jump.depth >= depth else node.parent
        return node.commit

    def is_on_main_line(self, commit: Commit, tip: Commit) -> bool:
        """Whether it is the tip, or one of the tip's first-parent ancestors."""
        return self.at_depth(tip, self.depth(commit)) is commit

    def is_ancestor(self, commit: Commit, tip: Commit) -> bool:
        self._node(tip)
        return commit.hash in self._nodes and commit in self._reach([tip], self.number(commit))

    def _reach(self, tips: Iterable[Commit], lowest: int) -> set[Commit]:
        found = set(tips)
        pending = list(found)
        while pending:
            for name in pending.pop().parents:
                if (node := self._nodes[name]).commit not in found and node.number >= lowest:
                    found.add(node.commit)
                    pending.append(node.commit)
        return found

    def _node(self, commit: Commit) -> _Node:
        if commit.hash not in self._nodes:
            self._place([commit])
        return self._nodes[commit.hash]

    def _place(self, tips: Iterable[Commit]) -> None:
        pending = [tip for tip in tips if tip.hash not in self._nodes]
        if pending and not self._nodes:
            self._commits.read_all_behind(pending)
        while pending:
            commit = pending[-1]
            if unplaced := [name for name in commit.parents if name not in self._nodes]:
                pending += [self._commits[name] for name in reversed(unplaced)]
            elif pending.pop().hash not in self._nodes:
                self._nodes[commit.hash] = self._new_node(commit)

    def _new_node(self, commit: Commit) -> _Node:
        parents = [self._nodes[name] for name in commit.parents]
        time, step, _ = max([parent.rank for parent in parents], default=(-1, 0, ""))
        rank = (commit.time, 0, commit.hash) if commit.time > time else (time, step + 1, commit.hash)
        if not parents:
            return _Node(commit, len(self._nodes), rank, depth=0, parent=None, jump=None)
        parent = parents[0]
        far = parent.jump or parent
        farther = far.jump or far
        jump = farther if parent.depth - far.depth == far.depth - farther.depth else parent
        return _Node(commit, len(self._nodes), rank, depth=parent.depth + 1, parent=parent, jump=jump)
