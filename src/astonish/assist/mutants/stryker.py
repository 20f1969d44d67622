"""The JSON of mutation-testing-elements, which the Stryker tools write."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

from astonish.assist.mutants.matrix import MAX_TEXT, Entry, Fate, Mutant, Reading, Test, assemble, check_pairs
from astonish.core.errors import AstonishError
from astonish.core.limits import MAX_SOURCE_BYTES
from astonish.core.text import counted
from astonish.syntax.detection import language_of
from astonish.syntax.languages import LANGUAGES
from astonish.syntax.parsing import parse

REMEDY = 'run Stryker with "disableBail": true (--disableBail) and "coverageAnalysis": "perTest"'
_FATES = {
    "Killed": Fate.KILLED,
    "Survived": Fate.SURVIVED,
    "NoCoverage": Fate.SURVIVED,
    "Timeout": Fate.TIMED_OUT,
    **dict.fromkeys(["CompileError", "RuntimeError", "Ignored", "Pending"], Fate.UNKNOWN),
}
_BEYOND_CHANCE = 50  # so many mutants without a second killer show a bail, whatever the options say
_LINE_END = re.compile("\r\n|[\n\r\u2028\u2029]")
_Value = TypeVar("_Value")


def read_stryker(path: Path, content: bytes) -> Reading:
    document = json.loads(content)
    if not (isinstance(document, dict) and isinstance(document.get("files"), dict)):
        raise AstonishError(f'{path} has no "files", so it is not a report from Stryker\'s json reporter')
    found = [mutant for file in document["files"].values() for mutant in file["mutants"]]
    check_pairs(path, sum(len(mutant.get("coveredBy") or ()) for mutant in found))
    # A checker that rejects every mutant is how Stryker is made to stop after measuring coverage.
    has_run = any(mutant.get("status") in ("Killed", "Survived", "Timeout") for mutant in found)
    left_out = ("Ignored", "CompileError") if has_run else ("Ignored",)
    skipped = [f"with status {mutant['status']}" for mutant in found if mutant.get("status") in left_out]
    entries = [entry for name, file in document["files"].items() for entry in _entries(name, file, left_out)]
    tests = {
        str(test["id"]): Test(name.replace("\\", "/"), _checked(test["name"], str))
        for name, file in (document.get("testFiles") or {}).items()
        for test in file["tests"]
    }
    warnings = []
    if lost := sum(not entry.mutant.code for entry in entries):
        warnings.append(f"{path} lacks the code of {counted(lost, 'mutant')}; is its source complete?")
    if not tests:
        tests = {name: Test("", name) for name in sorted({t for entry in entries for t in entry.covered_by})}
        warnings.append(f'{path} has no "testFiles", so its tests are known only by their identifiers')
    is_partial = _has_bailed(found, (document.get("config") or {}).get("disableBail"))
    return Reading(assemble(path, entries, tests), REMEDY, is_partial, warnings, skipped)


def _has_bailed(mutants: list[Any], disable_bail: object) -> bool:
    """Whether the run stopped at each mutant's first killer.

    Only StrykerJS records its options. Otherwise the sign is that no mutant has a second killer.
    """
    shared = [m for m in mutants if m.get("status") == "Killed" and len(m.get("coveredBy") or ()) > 1]
    has_lone_killers = all(len(mutant.get("killedBy") or ()) <= 1 for mutant in shared)
    if disable_bail:
        return has_lone_killers and len(shared) >= _BEYOND_CHANCE
    return bool(shared) and (has_lone_killers or disable_bail is False)


def _entries(path: str, file: Any, left_out: tuple[str, ...]) -> Iterator[Entry]:
    lines = _LINE_END.split(_checked(file["source"], str))
    functions = _function_of_each_line(path, lines)
    for found in file["mutants"]:
        if (status := found.get("status", "Pending")) in left_out:
            continue
        if status not in _FATES:
            raise ValueError(f"mutant {found['id']} has the unknown status {status!r}")
        covered_by, killed_by = (
            [*map(str, _checked(found.get(key) or [], list))] for key in ("coveredBy", "killedBy")
        )
        yield Entry(_mutant(found, path, lines, functions), _FATES[status], covered_by, killed_by)


def _mutant(found: Any, path: str, lines: list[str], functions: dict[int, str]) -> Mutant:
    start, end = found["location"]["start"], found["location"]["end"]
    line, column = _checked(start["line"], int), _checked(start["column"], int)
    end_line, end_column = _checked(end["line"], int), _checked(end["column"], int)
    if line < 1:
        raise ValueError(f"mutant {found['id']} is on line {line}")
    spanned = lines[line - 1 : min(max(end_line, line), line + MAX_TEXT)] or [""]
    code = spanned[0].strip()[:MAX_TEXT]
    if len(spanned) == end_line - line + 1:
        spanned[-1] = spanned[-1][: max(end_column - 1, 0)]
    return Mutant(
        id=str(found["id"]),
        path=path.replace("\\", "/"),
        line=line,
        column=column,
        end_line=end_line,
        end_column=end_column,
        function=functions.get(line, ""),
        operator=_checked(found["mutatorName"], str),
        code=code,
        before=_short("\n".join(spanned)[max(column - 1, 0) :]),
        after=_short(found.get("replacement") or found.get("description") or ""),
        is_static=bool(found.get("static")),
    )


def _function_of_each_line(path: str, lines: list[str]) -> dict[int, str]:
    names, language = dict[int, str](), language_of(path)
    text = "\n".join(lines).encode(errors="replace")
    if language in LANGUAGES and len(text) <= MAX_SOURCE_BYTES:
        for name, start, end in parse(text, language).functions:  # outer before inner
            # Without its line number, a closure keeps its name from one version to the next.
            names |= dict.fromkeys(range(start, end + 1), re.sub(r"@[\d:]+$", "", name))
    return names


def _short(text: str) -> str:
    return " ".join(_checked(text, str).split())[:MAX_TEXT]


def _checked(value: object, kind: type[_Value]) -> _Value:
    if not isinstance(value, kind):
        raise TypeError(f"{value!r:.40} is not of type {kind.__name__}")
    return value
