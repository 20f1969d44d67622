"""Reading any tool's report, and refusing one that cannot serve."""

import codecs
from pathlib import Path
from xml.etree.ElementTree import ParseError

from astonish.assist.mutants.files import read_bytes
from astonish.assist.mutants.major import LOG, is_major, read_major
from astonish.assist.mutants.matrix import UNKNOWN, Reading
from astonish.assist.mutants.pit import read_pit
from astonish.assist.mutants.stryker import read_stryker
from astonish.core.errors import AstonishError

_USUAL_NAMES = ("mutation.json", "mutation-report.json", "mutations.xml", "killMap.csv", LOG)


def read_plan(path: Path, source: Path | None = None) -> Reading:
    """A report that has mutants and coverage, with or without results."""
    try:
        reading = _read(_report_in(path) if path.is_dir() else path, source)
    except OSError as error:
        raise AstonishError(f"cannot read {error.filename}: {error.strerror}") from error
    except KeyError as error:
        raise AstonishError(f"{path} is not a valid mutation report: {error} is missing") from error
    except (ValueError, TypeError, AttributeError, LookupError, ParseError, RecursionError) as error:
        raise AstonishError(f"{path} is not a valid mutation report: {error}") from error
    if not reading.report.plan.mutants:
        raise AstonishError(f"{path} has no mutants")
    if not len(reading.report.kills):
        raise AstonishError(f"{path} does not say which tests cover which mutants; {reading.remedy}")
    return reading


def read_matrix(path: Path, source: Path | None = None) -> Reading:
    """A report in which every covering test was run against each mutant."""
    reading = read_plan(path, source)
    if reading.is_partial or (reading.report.kills == UNKNOWN).all():
        raise AstonishError(f"{path} has no full kill matrix; {reading.remedy}")
    return reading


def _report_in(folder: Path) -> Path:
    for name in _USUAL_NAMES:
        if (folder / name).is_file():
            return folder / name
    raise AstonishError(f"{folder} holds none of {', '.join(_USUAL_NAMES)}; name the report's file")


def _read(path: Path, source: Path | None) -> Reading:
    if is_major(path) and path.is_file():
        return read_major(path, source)
    content = read_bytes(path)
    start = content[:1000].removeprefix(codecs.BOM_UTF8).lstrip()
    if start.startswith(b"{"):
        return read_stryker(path, content)
    if start.startswith(b"<") and not start.lower().startswith((b"<!doctype html", b"<html")):
        return read_pit(path, content, source)
    raise AstonishError(
        f"{path} is not Stryker's JSON, PIT's mutations.xml or Major's killMap.csv, in UTF-8 and uncompressed"
    )
