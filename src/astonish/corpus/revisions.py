"""The source files of a git revision, as corpora."""

from collections.abc import Iterator
from pathlib import Path

from astonish.core.errors import AstonishError
from astonish.core.git import Git, GitError, decode_path
from astonish.core.limits import MAX_SOURCE_BYTES
from astonish.core.progress import Progress, shown
from astonish.corpus.discovery import Found, choose
from astonish.corpus.loading import Loaded, loaded_from
from astonish.corpus.parsed import Parsed
from astonish.corpus.reading import TOO_LARGE, Blob, Reading, name_of, parse_all
from astonish.syntax.detection import language_in, language_of, needs_content
from astonish.syntax.source import Source

_REGULAR_FILES = (b"100644", b"100755")


def tree_named(repository: Path, name: str) -> str | None:
    """The tree of a revision, or of a folder in one as in `v2.0:src`. None if there is no such thing."""
    git = Git(repository, {})
    try:
        found = git.line("rev-parse", "--verify", "--end-of-options", name)
        return git.line("rev-parse", "--verify", f"{found}^{{tree}}") if found.isalnum() else None
    except (GitError, ValueError):
        return None


def load_revision(
    repository: Path, name: str, tree: str, language: Reading, jobs: int | None, progress: Progress
) -> Loaded:
    """Read a tree from `tree_named`, as a folder with those files would be read."""
    git, blobs = Git(repository, {}), dict[str, str]()
    for line in filter(None, git.run("ls-tree", "-r", "-z", "--full-tree", tree).split(b"\0")):
        facts, _, path = line.partition(b"\t")
        mode, _, blob = facts.split()
        if mode in _REGULAR_FILES:
            blobs[decode_path(path)] = blob.decode()
    sizes = git.describe({blob for path, blob in blobs.items() if language_of(path)})
    parsed = Parsed()
    with git.serving_objects() as read:

        def content_of(path: str) -> bytes:
            if (content := read(blobs[path])) is None:
                raise AstonishError(f"this clone lacks {path} at {name}; fetch it without a filter")
            return content

        def is_too_large(path: str) -> bool:
            return sizes.get(blobs[path], ("", 0))[1] > MAX_SOURCE_BYTES

        def kind_of(path: str) -> str | None:
            kind = language_of(path)
            if kind and needs_content(kind) and not is_too_large(path):
                return language_in(Source.of(content_of(path)).text, kind) or kind
            return kind

        def files() -> Iterator[Blob]:
            chosen = choose({path: kind_of(path) for path in blobs}, name_of(language), parsed.skipped)
            for path, kind in shown(progress, f"Parsing {name}", chosen):
                if is_too_large(path):
                    parsed.skip(TOO_LARGE)
                else:
                    yield Blob(Found(Path("/", tree, path), path, name, kind, named=False), content_of(path))

        return loaded_from(parse_all(files(), language, jobs, parsed), name, name_of(language))
