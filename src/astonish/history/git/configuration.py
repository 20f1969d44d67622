"""Finding a repository's settings and its tracker, in the work tree or in a commit."""

from pathlib import Path, PureWindowsPath

from astonish.core.errors import AstonishError
from astonish.core.files import read_limited
from astonish.core.git import Git, GitError
from astonish.core.limits import MAX_LABEL_FILE_BYTES
from astonish.core.progress import Progress
from astonish.core.settings import OWN_FILE, SHARED_FILE, Settings, holds_settings, parse_settings
from astonish.history.fixes.trackers import Bugs, is_address
from astonish.history.git.repository import Objects, Repository

IGNORE_FILE = ".git-blame-ignore-revs"


def settings_at(repository: Repository, revision: str | None = None) -> Settings:
    """A revision's settings. With no revision, those of the work tree, or of HEAD if there is none."""
    if revision is None and repository.work_tree is None and not (revision := repository.head()):
        return Settings()
    contents = read_files(repository, revision, OWN_FILE, SHARED_FILE)
    found = (parse_settings(name, content, revision) for name, content in contents.items())
    return next(filter(None, found), Settings(revision=revision))


def configured_bugs(
    repository: Repository, settings: Settings, online: bool, progress: Progress
) -> Bugs | None:
    """The bugs of the tracker that the settings name.

    An address is asked only with `online`; otherwise what was last fetched from it is used.
    """
    if not (tracker := settings.tracker):
        return None
    if is_address(tracker):
        from astonish.history.fixes.trackers.services import fetch_issues

        warnings: list[str] = []
        return Bugs.among(fetch_issues(tracker, warnings, progress, online), warnings)
    from astonish.history.fixes.trackers.exports import read_export
    from astonish.history.fixes.trackers.totals import shortfalls

    name = tracker.replace("\\", "/").removeprefix("./")
    is_inside = (
        not (PureWindowsPath(name).anchor or {"..", ".git"} & {*name.lower().split("/")})
        and name.isprintable()
    )
    if not (is_inside and (contents := read_files(repository, settings.revision, name))):
        where = f"commit {settings.revision[:12]}" if settings.revision else "the work tree"
        raise AstonishError(f"the tracker in the settings, {tracker[:200]}, is not a file in {where}")
    export = read_export(Path(name), contents[name])
    return Bugs.among(export.issues, list(shortfalls([export], export.issues)))


def scope_warnings(repository: Repository, is_narrowed: bool) -> list[str]:
    """What to tell someone in a subfolder, since the whole repository is read with the root's settings."""
    if not (folder := repository.subfolder):
        return []
    found = (
        []
        if is_narrowed
        else [f"{folder} is a subfolder, and the whole repository is read. `risk -- .` keeps to the folder."]
    )
    own = read_files(repository, None, f"{folder}/{OWN_FILE}", f"{folder}/{SHARED_FILE}")
    unused = [name for name, content in own.items() if holds_settings(name.rpartition("/")[2], content)]
    return found + [
        f"The settings in {name} are not used: only those at the repository's root are." for name in unused
    ]


def ignored_revisions(repository: Repository, objects: Objects, settings: Settings) -> list[str]:
    """The names in `.git-blame-ignore-revs`."""
    listed = kept_with_settings(repository, objects, settings, IGNORE_FILE)
    lines = listed.decode("utf-8-sig", errors="replace").splitlines()
    return [words[0] for line in lines if (words := line.partition("#")[0].split())]


def kept_with_settings(repository: Repository, objects: Objects, settings: Settings, name: str) -> bytes:
    """A file from where the settings came, or else from HEAD. Empty if there is none."""
    found = read_files(repository, settings.revision, name, git=objects.reader)
    if not (found or settings.revision) and (head := repository.head()):
        found = read_files(repository, head, name, git=objects.reader)
    return found.get(name, b"")


def read_files(
    repository: Repository, revision: str | None, *names: str, git: Git | None = None
) -> dict[str, bytes]:
    """The content of those that exist, in a revision or else the work tree. No link is followed.

    A file that a partial clone lacks is an error, unless `git` is the reader of borrowed objects.
    """
    if revision or not repository.work_tree:
        revision = revision or repository.head() or "HEAD"
        try:
            found = (git or repository.git).read(f"{revision}:{name}" for name in names)
        except GitError as error:
            if not repository.is_partial:
                raise
            raise AstonishError(
                f"this is a partial clone that lacks the settings of commit {revision[:12]}, and Astonish "
                "never fetches; a clone made without --filter has them"
            ) from error
        return {name: found[key] for name in names if (key := f"{revision}:{name}") in found}
    root = repository.work_tree.resolve()
    return {
        name: read_limited(file, MAX_LABEL_FILE_BYTES)
        for name in names
        if (file := root / name).is_file() and file.resolve() == file
    }
