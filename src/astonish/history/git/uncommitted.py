"""The index and the work tree, each made into a tree that only we can see."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from astonish.core.errors import AstonishError
from astonish.core.git import Git, as_lines, decode_native, decode_path, quote
from astonish.core.limits import MAX_CHANGED_FILES
from astonish.history.git.repository import Objects, Repository
from astonish.syntax.detection import SCRIPT, interpreter_of, language_of


def check_size(files: int, what: str) -> None:
    if files > MAX_CHANGED_FILES:
        raise AstonishError(
            f"{what} changes {files:,} source files, and at most {MAX_CHANGED_FILES:,} can be scored; "
            "have git ignore those that are not the project's own"
        )


def staged_tree(repository: Repository, objects: Objects) -> str:
    if repository.work_tree is None:
        raise AstonishError("--staged needs a work tree, and there is none here")
    if repository.git.run("ls-files", "--unmerged"):
        raise AstonishError("the index has unresolved conflicts; resolve them, or leave out --staged")
    return _write_tree(repository, objects, b"")


class Touched(NamedTuple):
    path: bytes
    is_tracked: bool


def touched_files(repository: Repository) -> list[Touched]:
    """What differs from HEAD in the index or the work tree, new files that git does not ignore included."""
    if repository.work_tree is None:
        return []
    options = "--porcelain", "-z", "--no-renames", "-uall", "--ignore-submodules=all"
    entries = _without_filters(repository.git).run("status", *options).split(b"\0")[:-1]
    return [Touched(entry[3:], not entry.startswith(b"??")) for entry in entries]


def work_tree(
    repository: Repository, objects: Objects, touched: Sequence[Touched], is_left_out: Callable[[str], bool]
) -> str | None:
    """The tree that `git add` would give for the touched source, but for new files that are left out.

    None if there is no such source.
    """
    if repository.work_tree is None:
        return None
    present: dict[bytes, bytes] = {}
    absent = []
    recorded = _recorded_executables(repository.git) if touched else None
    for raw_path, is_tracked in touched:
        path = decode_path(raw_path)
        file = repository.work_tree / decode_native(raw_path)
        exists = file.is_file() and not file.is_symlink()
        executable = exists and (os.access(file, os.X_OK) if recorded is None else raw_path in recorded)
        language = language_of(path, executable or not exists)
        if not language or (not is_tracked and (is_left_out(path) or not exists)):
            continue
        if not exists:
            absent.append(raw_path)
            continue
        if language == SCRIPT:
            with file.open("rb") as script:
                if not interpreter_of(script.read(200)):
                    continue  # most likely a program that was built here
        present[raw_path] = b"100755" if executable else b"100644"
    if not (present or absent):
        return None
    check_size(len(present) + len(absent), "the work tree")
    # Hashed by the user's repository, so that line ends are converted as on commit, but stored in ours.
    hashing = _without_filters(repository.git).with_environment(
        GIT_OBJECT_DIRECTORY=str(objects.folder / "objects")
    )
    blobs = hashing.run(
        "-c", "core.safecrlf=false", "hash-object", "-w", "--stdin-paths", stdin=as_lines(map(quote, present))
    ).split()
    nothing = b"0" * (64 if repository.object_format == "sha256" else 40)
    updates = [b"0 %s\t%s\0" % (nothing, path) for path in absent]
    updates += [
        b"%s %s\t%s\0" % (mode, blob, path) for (path, mode), blob in zip(present.items(), blobs, strict=True)
    ]
    return _write_tree(repository, objects, b"".join(updates))


def _recorded_executables(git: Git) -> set[bytes] | None:
    """The index's executables, where git does not trust the disk: on Windows every file looks like one."""
    if git.line("config", "--type=bool", "--default=true", "core.fileMode") == "true":
        return None
    entries = git.run("ls-files", "--stage", "-z").split(b"\0")
    return {entry.partition(b"\t")[2] for entry in entries if entry.startswith(b"100755")}


def _write_tree(repository: Repository, objects: Objects, updates: bytes) -> str:
    entries = repository.git.run("ls-files", "--stage", "-z").split(b"\0")[:-1]
    # Of a conflict, keep our side; `updates` replaces it if it is source.
    merged = [
        b"%s\t%s\0" % (facts[:-2], path)
        for facts, _, path in (entry.partition(b"\t") for entry in entries)
        if facts.endswith((b" 0", b" 2"))
    ]
    objects.writer.run("update-index", "--replace", "-z", "--index-info", stdin=b"".join(merged) + updates)
    return objects.writer.line("write-tree", "--missing-ok")


def _without_filters(git: Git) -> Git:
    """Git without the user's clean filters, which it would run to compare or hash a file."""
    names = [decode_native(name) for name in git.run("config", "--list", "--name-only", "-z").split(b"\0")]
    drivers = sorted({name.rpartition(".")[0] for name in names if name.startswith("filter.")})
    return git.without(f"{driver}.{key}" for driver in drivers for key in ("clean", "process", "required"))
