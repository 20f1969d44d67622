"""The report on a repository: its survey, packed into a page that unpacks only what is looked at."""

import base64
import gzip
import hashlib
import json
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

from astonish.core.findings import CommitEvidence, Finding
from astonish.core.text import printable
from astonish.core.types import StrPath
from astonish.report.pages import check_destination, render

if TYPE_CHECKING:
    from astonish.risk.hot_spots import HotSpot
    from astonish.risk.survey.repository import Survey

_COMMITS_IN_A_BLOCK = 100
_SCRIPTS = ("data", "elements", "overview", "table", "commit", "hot-spots", "record", "router")


def write_report(survey: "Survey", path: StrPath) -> None:
    """Write a survey as one HTML page that needs no other file."""
    check_destination(Path(path))
    folder = files(__package__).joinpath("templates/report")
    script = "\n".join(folder.joinpath(f"{name}.js").read_text(encoding="utf-8") for name in _SCRIPTS)
    places = range(len(survey.commits))
    render(
        "report/page.html",
        Path(path),
        title=f"Risk in {printable(survey.name)}",
        index=_packed(_index(survey)),
        blocks=[
            _packed([_detail(survey, place) for place in places[start : start + _COMMITS_IN_A_BLOCK]])
            for start in places[::_COMMITS_IN_A_BLOCK]
        ],
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _index(survey: "Survey") -> dict[str, Any]:
    """All that the lists need. Paths and functions are numbered, since the same ones come again and again."""
    numbers: dict[str, int] = {}
    commits = [  # in the order that data.js reads
        [
            row.commit,
            row.time,
            row.subject,
            row.risk,
            row.lines_added,
            row.is_fix,
            row.is_buggy,
            place in survey.diffs,
            [numbers.setdefault(n, len(numbers)) for n in row.paths + row.functions],
        ]
        for place, row in enumerate(survey.commits)
    ]
    places = {row.commit: place for place, row in enumerate(survey.commits)}

    def spot(one: "HotSpot") -> dict[str, Any]:
        known = [(places[visit.commit], visit.is_fix) for visit in one.commits if visit.commit in places]
        return {**vars(one), "commits": known}

    return {
        "tip": survey.tip,
        "commitsUrl": survey.host.commit("") if survey.host else None,
        "usualRisk": survey.usual_risk,
        "blockSize": _COMMITS_IN_A_BLOCK,
        "commits": commits,
        "names": list(numbers),
        "findings": [{"commit": at, "doneBy": by, **_finding(one)} for at, one, by in survey.findings],
        "links": survey.links,
        "hotFiles": [*map(spot, survey.hot_spots.files)],
        "hotFunctions": [*map(spot, survey.hot_spots.functions)],
        "hotCommits": survey.hot_spots.commits_read,
        "ranking": survey.track_record and asdict(survey.track_record),
        "rules": [asdict(rule) for rule in survey.rules],
        "warnings": survey.warnings,
    }


def _finding(finding: Finding) -> dict[str, Any]:
    line = finding.line
    return {
        "rule": finding.rule,
        "message": finding.message,
        "path": line.path,
        "line": line.line,
        "code": (line.deleted[0] if line.deleted else line.code).strip()[:200],
        "isDeleted": bool(line.deleted),
        "fixes": [vars(one) for one in finding.evidence if isinstance(one, CommitEvidence)],
        "evidence": [vars(one) for one in finding.evidence if not isinstance(one, CommitEvidence)],
        "suggestion": None if finding.suggestion is None else finding.suggestion.splitlines(),
        "replaces": finding.replaces and vars(finding.replaces),
    }


def _detail(survey: "Survey", place: int) -> dict[str, Any]:
    summary, diff, shading = survey.details[place], survey.diffs.get(place), survey.shadings.get(place, {})
    detail: dict[str, Any] = {name: value for name, value in vars(summary).items() if name != "findings"}
    if diff:
        listed = []
        for file in diff.files:
            tokens: dict[int, list[Any]] = {}
            for token in shading.get(file.path, ()):
                tokens.setdefault(token.row + 1, []).append(token)
            rows = [
                (mark, line, _pieces(text, tokens[line]) if mark == "+" and line in tokens else text)
                for mark, line, text in file.rows
            ]
            listed.append({"path": file.path, "note": file.note, "rows": rows})
        detail |= {"files": listed, "otherFiles": diff.other_files, "isShaded": bool(shading)}
    return detail


def _pieces(text: str, tokens: list[Any]) -> list[Any]:
    """A line as plain stretches, and tokens with their bits and what was expected."""
    pieces: list[Any] = []
    at = 0
    for token in tokens:
        pieces += [text[at : token.start], (text[token.start : token.end], token.bits, token.expected)]
        at = token.end
    return [*pieces, text[at:]]


def _packed(value: object) -> str:
    text = json.dumps(_visible(value), separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


def _visible(value: Any) -> Any:
    """Spell out each control character and change of writing direction, so that it hides nothing."""
    if isinstance(value, str):
        return value if value.isprintable() else "\t".join(map(printable, value.split("\t")))
    if isinstance(value, dict):
        return {key: _visible(item) for key, item in value.items()}
    return list(map(_visible, value)) if isinstance(value, list | tuple) else value
