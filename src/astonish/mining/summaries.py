"""What each commit's own edits say of it, found in batches that workers can take."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from astonish.core.jobs import paused_collection
from astonish.history.changes import Change, Contents, File, FileChange, pair_of
from astonish.history.git.commits import Commit
from astonish.history.opening import History, LentClone
from astonish.mining.functions import function_rows
from astonish.mining.rows import FunctionRow
from astonish.risk.features.sizes import Sizes, packed_size
from astonish.risk.labels import why_unlabelled

_FEWEST_BATCHES = 16  # so that all cores end together
_LEAST_FILES, _MOST_FILES = 100, 1000  # in a batch


class Summary(NamedTuple):
    """What one commit's edits say. The defaults are those of a commit with no change of its own."""

    functions: Sequence[FunctionRow] = ()
    lines_added: int = 0
    lines_deleted: int = 0
    is_bulk: bool = False
    skipped: Sequence[str] = ()  # why, for each file whose content was not read
    parse_errors: int = 0
    size: bytes | None = None  # a packed `SIZE`, if the commit is one that is labelled


class _Request(NamedTuple):
    """One commit's change, in a form that can be sent to a worker."""

    commit: str
    files: list[tuple[File | None, File | None]]  # the old side and the new
    is_ignored: bool
    size: bytes | None  # if the cache has it


class _Batch(NamedTuple):
    clone: LentClone
    requests: list[_Request]
    with_code: bool


class Summaries:
    """Summarises commits. Making one sets the workers going. This process joins them in `collect`."""

    def __init__(self, history: History, commits: Sequence[Commit], with_code: bool) -> None:
        self._history, self._sizes = history, Sizes(history)
        self._changes = [change for change in history.changes.of_each(commits) if change.is_own]
        self._known_sizes = self._sizes.known(self._changes)
        self._results = history.clone.crew.run(_summarise_all, self._batches(with_code))

    def collect(self) -> dict[Commit, Summary]:
        """The summary of each commit that has a change of its own, in no fixed order."""
        history, found = self._history, dict[Commit, Summary]()
        for results in self._results:
            fresh_sizes: dict[Change, bytes] = {}
            for name, summary in results.items():
                commit = history.commits[name]
                found[commit] = summary
                if summary.size and (change := history.changes.of(commit)) not in self._known_sizes:
                    fresh_sizes[change] = summary.size
            self._sizes.keep(fresh_sizes)
            history.progress("Making tables", len(found), len(self._changes))
        return found

    def _batches(self, with_code: bool) -> Iterator[_Batch]:
        clone, requests, files = self._history.clone.lent(), list[_Request](), 0
        total = sum(len(change.files) for change in self._changes)
        room = min(max(total // _FEWEST_BATCHES, _LEAST_FILES), _MOST_FILES)
        for change in self._changes:
            assert change.commit
            request = _Request(
                commit=change.commit.hash,
                files=[(file.old, file.new) for file in change.files],
                is_ignored=change.commit in self._history.ignored,
                size=self._known_sizes.get(change),
            )
            requests.append(request)
            files += len(change.files)
            if files >= room or change is self._changes[-1]:
                yield _Batch(clone, requests, with_code)
                requests, files = [], 0


def _summarise_all(batch: _Batch) -> dict[str, Summary]:
    pairs = [pair_of(old, new) for request in batch.requests for old, new in request.files]
    with batch.clone.contents(pairs) as contents, paused_collection():
        return {request.commit: _summarise(request, contents, batch.with_code) for request in batch.requests}


def _summarise(request: _Request, contents: Contents, with_code: bool) -> Summary:
    change = Change(title="", base=None, files=[FileChange(old, new, contents) for old, new in request.files])
    edits = [file.edit for file in change.files]
    is_labelled = why_unlabelled(change, request.is_ignored) is None
    return Summary(
        functions=list(function_rows(request.commit, change, with_code)),
        lines_added=sum(edit.lines_added for edit in edits),
        lines_deleted=sum(edit.lines_deleted for edit in edits),
        is_bulk=change.is_bulk,
        skipped=[edit.skipped for edit in edits if edit.skipped],
        parse_errors=sum(edit.has_error for edit in edits),
        size=(request.size or packed_size(change)) if is_labelled else None,
    )
