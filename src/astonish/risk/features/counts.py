"""Keeping the count models at the tree that a change builds on."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise

from astonish.core.limits import RECENT_COMMITS
from astonish.history.changes import Change, File, FileChange
from astonish.history.git.commits import Commit, Commits
from astonish.history.opening import History
from astonish.models.project import FileModel, Focus, ProjectModel
from astonish.syntax.tally import Tally


class TreeCounts:
    """Counts the product's code in one tree, and gets to another by forgetting and learning what differs.

    Unless `is_for_any_line`, the models can score only the lines that the changes wrote.
    """

    def __init__(self, history: History, is_for_any_line: bool = False) -> None:
        self._commits, self._changes, self._tallies = history.commits, history.changes, history.tallies
        self._is_for_any_line, self._focus = is_for_any_line, Focus(is_for_any_line)
        self._expected: set[Change] = set()
        self._moves: dict[tuple[Commit | None, Commit | None], Change] = {}
        self._model = ProjectModel(self._focus)
        self._tree: Commit | None = None
        # By path and blob. A file that is not there has no blob.
        self._caches: dict[tuple[str, str], int] = {}

    def model_for(self, change: Change, file: FileChange) -> FileModel:
        """The model of the change's base, as seen from one of its files. It holds until the next call."""
        if not (self._is_for_any_line or change in self._expected):
            self.prepare([change])
        self._move_to(change.base)
        if (place := _place(file.old, file.path)) not in self._caches:
            self._caches[place] = self._model.new_cache()
            if file.old:
                self._model.learn_in_cache(self._caches[place], self._tally(file.old))
        return FileModel(self._model, self._caches[place], bool(file.old and file.old.is_product))

    def prepare(self, changes: Collection[Change]) -> list[Change]:
        """Parse at once all that these changes need. Returns them in the order that is quickest to ask in."""
        ordered = in_walking_order(self._commits, changes)
        self._changes.parse(file for change in ordered for file in change.files)
        writing = {change: [file for file in change.files if len(file.edit.written)] for change in ordered}
        if not self._is_for_any_line:
            self._expect(writing)
        bases = [change.base for change in ordered if writing[change]]
        stops = list(pairwise([self._tree, *bases]))
        moves = [(here, there) for here, there in stops if here and there and here is not there]
        self._moves = dict(zip(moves, self._changes.between(moves), strict=True))
        first_seen: dict[str, File | None] = {}
        for files in writing.values():
            for file in files:
                first_seen.setdefault((file.old or file).path, file.old)
        self._changes.parse(
            file
            for move in self._moves.values()
            for file in move.files
            if file.is_product or file.path in first_seen
        )
        trees = [file for here, there in stops if not here for file in self._product_in(there)]
        self._tallies.prepare(file.content for file in (*trees, *first_seen.values()) if file)
        return ordered

    def _expect(self, writing: dict[Change, list[FileChange]]) -> None:
        fresh = [file for change, files in writing.items() if change not in self._expected for file in files]
        self._expected.update(writing)
        widened = [self._focus.widen(file.delta.written) for file in fresh]
        if any(widened):
            self._count(None)  # what was counted so far lacks the new contexts

    def _move_to(self, tree: Commit | None) -> None:
        if tree is self._tree:
            return
        if tree and self._tree:
            ends = self._tree, tree
            if (move := self._moves.pop(ends, None) or self._changes.between([ends])[0]).is_known:
                self._apply(move)
                self._tree = tree
                return
        self._count(tree)

    def _count(self, tree: Commit | None) -> None:
        self._model, self._tree, self._caches = ProjectModel(self._focus), tree, {}
        blobs = [file.content for file in self._product_in(tree)]
        self._tallies.prepare(blobs)
        for tallies in self._tallies.of(blobs):
            self._model.learn(tallies)

    def _apply(self, move: Change) -> None:
        """Forget what a change removes and learn what it adds. A file in a new role is read whole."""
        self._changes.parse(f for f in move.files if f.is_product or _place(f.old, f.path) in self._caches)
        for file in (*move.files, *move.renames):
            cache = self._caches.pop(_place(file.old, file.path), None)
            sides = [(side, times) for side, times in ((file.old, -1), (file.new, 1)) if side]
            if len({(side.language, side.is_product, side.is_vouched_for) for side, _ in sides}) > 1:
                for side, times in sides:
                    if side.is_product:
                        self._model.learn([self._tally(side)], times)
                continue
            if not file.is_only_renamed and (file.is_product or cache):
                delta = file.delta
                for tally, times in ((Tally.of(delta.forgotten), -1), (Tally.of(delta.learned), 1)):
                    if file.is_product:
                        self._model.learn([tally], times)
                    if cache:
                        self._model.learn_in_cache(cache, tally, times)
            if cache and file.new:
                self._caches[_place(file.new, file.path)] = cache

    def _product_in(self, tree: Commit | None) -> list[File]:
        return [file for file in self._changes.files_in(tree) if file.is_product]

    def _tally(self, file: File) -> Tally:
        return next(self._tallies.of([file.content]))[0]


def _place(file: File | None, path: str) -> tuple[str, str]:
    return (file.path, file.blob) if file else (path, "")


def in_walking_order(commits: Commits, changes: Collection[Change]) -> list[Change]:
    """Order changes so that each base is near the last: depth first over their first-parent links."""
    on_base: defaultdict[Commit | None, list[Change]] = defaultdict(list)
    for change in changes:
        on_base[change.base].append(change)
    children = _first_parent_tree(commits, sorted(filter(None, on_base), key=lambda c: (c.time, c.hash)))
    size: dict[Commit | None, int] = {}
    for commit in reversed(_depth_first(children)):
        size[commit] = 1 + sum(size[child] for child in children[commit])
    for siblings in children.values():
        siblings.sort(key=size.__getitem__)  # the longest branch last, so that it need not be undone
    return [change for commit in _depth_first(children) for change in on_base.get(commit, ())]


def _first_parent_tree(commits: Commits, tips: Sequence[Commit]) -> dict[Commit | None, list[Commit]]:
    """The children of each commit on the tips' first-parent lines. None is above wherever a line ends."""
    children: dict[Commit | None, list[Commit]] = {None: []}
    for tip in tips:
        commit: Commit | None = tip
        below: Iterable[Commit] = ()
        for _ in range(RECENT_COMMITS if len(tips) > 1 else 1):
            if commit is None or commit in children:
                break
            children[commit], below = list(below), [commit]
            commit = commits.parent_of(commit)
        children[commit if commit in children else None] += below
    return children


def _depth_first(children: dict[Commit | None, list[Commit]]) -> list[Commit | None]:
    order: list[Commit | None] = []
    pending: list[Commit | None] = [None]
    while pending:
        order.append(pending.pop())
        pending += reversed(children[order[-1]])
    return order
