"""The files behind a report: the report itself, and the sources under --source."""

import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from astonish.assist.mutants.matrix import MAX_TEXT
from astonish.core import limits
from astonish.core.errors import AstonishError
from astonish.core.files import read_limited


def read_bytes(path: Path) -> bytes:
    return read_limited(path, limits.MAX_MUTATION_REPORT_BYTES)


class Sources:
    """The files that a report names by package. A name is looked up in a listing, never opened as given."""

    def __init__(self, report: Path, folder: Path | None, wanted: Iterable[str]) -> None:
        if folder is None:
            raise AstonishError(f"{report} holds no source code; give its version's code with --source DIR")
        if not folder.is_dir():
            raise AstonishError(f"--source {folder} is not a folder")
        listing = _listing(folder)
        self._misfit = f"the code in {folder} does not fit {report}; give each report its version's --source"
        self._paths: dict[str, str] = {}
        self._lines: dict[str, list[str]] = {}
        missing = []
        for name in sorted(set(wanted)):
            parts = PurePosixPath(name).parts
            if found := listing.get(parts[-1] if parts else ""):
                best = max(found, key=lambda path: (_shared_ending(path.parts, parts), -len(path.parts)))
                self._paths[name] = best.as_posix()
                self._lines[name] = (folder / best).read_text("utf-8-sig", "replace").split("\n")
            else:
                missing.append(name)
        if missing and not self._paths:
            raise AstonishError(f"--source {folder} has none of the files in {report}, such as {missing[0]}")
        self.warnings = (
            [f"{folder} lacks {len(missing):,} of the files, such as {missing[0]}"] if missing else []
        )

    def path(self, name: str) -> str:
        return self._paths.get(name, name)

    def line(self, name: str, number: int) -> str:
        lines = self._lines.get(name, [])
        if lines and number > len(lines):
            self.warn_of_other_version()
        return lines[number - 1].strip()[:MAX_TEXT] if 0 < number <= len(lines) else ""

    def warn_of_other_version(self) -> None:
        if self._misfit not in self.warnings:
            self.warnings.append(self._misfit)


def _listing(folder: Path) -> dict[str, list[Path]]:
    inside, listing = folder.resolve(), defaultdict(list)
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for file in (Path(parent, name) for name in names):
            is_ours = file.is_file() and (not file.is_symlink() or file.resolve().is_relative_to(inside))
            if is_ours and file.stat().st_size <= limits.MAX_SOURCE_BYTES:
                listing[file.name].append(file.relative_to(folder))
    return listing


def _shared_ending(first: tuple[str, ...], second: tuple[str, ...]) -> int:
    return sum(first[-size:] == second[-size:] for size in range(1, len(second) + 1))
