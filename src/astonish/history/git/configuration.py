"""Finding a repository's settings and its tracker, in the work tree or in a commit."""

from pathlib import Path

from astonish.core.errors import AstonishError
from astonish.core.files import read_limited
from astonish.core.limits import MAX_LABEL_FILE_BYTES
from astonish.core.progress import Progress
from astonish.core.settings import OWN_FILE, SHARED_FILE, Settings, parse_settings
from astonish.history.fixes.trackers import Bugs, is_address
from astonish.history.git.repository import Repository

IGNORE_FILE = ".git-blame-ignore-revs"


def settings_at(repository: Repository, revision: str | None = None) -> Settings:
    """With no revision, those of the work tree, or of HEAD if there is none."""
    if revision is None and repository.work_tree is None and not (revision := repository.head()):
        return Settings()
    contents = _read(repository, revision, OWN_FILE, SHARED_FILE)
    found = (parse_settings(name, content, revision) for name, content in contents.items())
    return next(filter(None, found), Settings(revision=revision))


def configured_bugs(
    repository: Repository, settings: Settings, online: bool, progress: Progress
) -> Bugs | None:
    """An address is asked only with `online`; otherwise what was last fetched from it is used."""
    if not (tracker := settings.tracker):
        return None
    if is_address(tracker):
        from astonish.history.fixes.trackers.services import fetch_issues

        warnings: list[str] = []
        return Bugs.among(fetch_issues(tracker, warnings, progress, online), warnings)
    from astonish.history.fixes.trackers.exports import read_export

    name = tracker.replace("\\", "/").removeprefix("./")
    is_inside = (
        not (name.startswith("/") or {"..", ".git"} & {*name.lower().split("/")}) and name.isprintable()
    )
    if not (is_inside and (contents := _read(repository, settings.revision, name))):
        where = f"commit {settings.revision[:12]}" if settings.revision else "the work tree"
        raise AstonishError(f"the tracker in the settings, {tracker[:200]}, is not a file in {where}")
    return Bugs.among(read_export(Path(name), contents[name]), [])


def ignored_revisions(repository: Repository, settings: Settings) -> list[str]:
    """The names in `.git-blame-ignore-revs`."""
    text = kept_with_settings(repository, settings, IGNORE_FILE).decode("utf-8-sig", errors="replace")
    return [words[0] for line in text.splitlines() if (words := line.partition("#")[0].split())]


def kept_with_settings(repository: Repository, settings: Settings, name: str) -> bytes:
    """A file from where the settings came, or else from HEAD. Empty if there is none."""
    revision = settings.revision
    return (_read(repository, revision, name) or _read(repository, revision or "HEAD", name)).get(name, b"")


def _read(repository: Repository, revision: str | None, *names: str) -> dict[str, bytes]:
    """Those that exist. A link cannot lead out of the repository."""
    if revision or not repository.work_tree:
        found = repository.git.read(f"{revision}:{name}" for name in names)
        return {name: found[key] for name in names if (key := f"{revision}:{name}") in found}
    root = repository.work_tree.resolve()
    return {
        name: read_limited(file, MAX_LABEL_FILE_BYTES)
        for name in names
        if (file := root / name).is_file() and file.resolve() == file
    }
