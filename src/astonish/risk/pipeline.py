"""The one review of a change, which every command and the editor use."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from astonish.core.arrays import Array
from astonish.core.findings import (
    ChangeReview,
    CommitEvidence,
    Finding,
    RankedFunction,
    RankedLine,
    Standing,
    SurprisingToken,
)
from astonish.history.changes import Change
from astonish.risk.findings import fingerprints, is_dismissed, names_to_fingerprint, with_dismissal
from astonish.risk.models.protocol import Ranking, RiskModel
from astonish.risk.project import Project
from astonish.risk.risky_lines import CANDIDATE_LINES, risky_lines
from astonish.risk.rules import Rule
from astonish.syntax.functions import Function
from astonish.syntax.source import Source

DIGITS = 6  # of a risk
_MOST_DELETED_SHOWN = 5
FEWEST_PEERS = 10  # with fewer, nothing is said of what is usual here


def review(
    change: Change, project: Project, model: RiskModel, rules: Sequence[Rule] = (), top: int | None = None
) -> ChangeReview:
    """Rank a change and its functions and lines, say why, and check it against the rules given.

    With `top`, the lines after that many may be left out. No finding depends on it.
    """
    peers = project.peers(change)
    risk, *peer_risks = model.risks([change, *peers], project).round(DIGITS).tolist()
    ranking, has_peers = model.rank(change, project), len(peers) >= FEWEST_PEERS
    reviewed = ChangeReview(
        commit=change.end.hash if change.end else None,
        subject=change.title,
        risk=risk,
        usual_risk=round(float(np.mean(peer_risks)) if has_peers else model.usual_risk, DIGITS),
        standing=_standing(risk, peer_risks) if has_peers else None,
        model="own" if model.is_own else "prior",
        reasons=ranking.reasons,
        functions=_functions(change, project, ranking),
        lines=_lines(change, project, ranking, top and max(top, CANDIDATE_LINES)),
        unscored=change.unscored,
        parse_errors=[file.path for file in change.files if file.edit.has_error],
        bulk=change.is_bulk,
    )
    findings = [
        replace(finding, commit=reviewed.commit, change_risk=risk, reasons=reviewed.reasons)
        for finding in (*rule_findings(change, project, rules), *risky_lines(reviewed, project.settings))
    ]
    return replace(reviewed, findings=findings)


def rule_findings(change: Change, project: Project, rules: Sequence[Rule]) -> list[Finding]:
    """What the rules find in a change, in file order, dismissed findings included. It needs no model."""
    findings = [
        with_dismissal(finding, project.settings, source_after(change, project, finding.line.path))
        for rule in rules
        for finding in rule.check(change, project)
    ]
    return sorted(findings, key=lambda finding: (finding.line.path, finding.line.line))


def source_after(change: Change, project: Project, path: str) -> Source:
    """A file as a change leaves it, whether or not the change touches it. Empty if there is none."""
    for file in (*change.files, *change.outside, *change.renames):
        if file.path == path:
            return file.source(file.new)
    history = project.history
    blobs = [file.blob for file in history.changes.files_in(change.end or change.base) if file.path == path]
    return Source.of((history.clone.read_blob(blobs[0]) if blobs else None) or b"")


def review_each(
    changes: Collection[Change],
    project: Project,
    model: RiskModel,
    rules: Sequence[Rule] = (),
    top: int | None = None,
) -> Iterator[tuple[Change, ChangeReview]]:
    """Review many changes, in the order that is quickest."""
    model.risks([*project.prepare_peers(changes), *changes], project)
    for change in project.prepare(changes):
        yield change, review(change, project, model, rules, top)


def _standing(risk: float, peers: list[float]) -> Standing:
    return Standing(
        recent=len(peers),
        riskier_than=sum(other < risk for other in peers),
        safer_than=sum(other > risk for other in peers),
    )


def _functions(change: Change, project: Project, ranking: Ranking) -> list[RankedFunction]:
    lines, found = project.lines(change).facts, []
    for number, file in enumerate(change.files):
        own, functions = lines[_span(lines, number)], file.edit.functions
        fixes = project.past.fixes_held(change, file)
        bits, tree_bits = (
            np.bincount(own["function"] + 1, own[name], len(functions) + 1)[1:].tolist()
            for name in ("bits", "tree_bits")
        )
        found += [
            RankedFunction(
                path=file.path,
                name=after.name,
                start_line=after.start_line,
                end_line=after.end_line,
                risk=round(ranking.functions.get((number, index), 0.0), DIGITS),
                bits=round(bits[index], 2),
                tree_bits=round(tree_bits[index], 2),
                fixes=[CommitEvidence(fix.hash, fix.subject) for fix in fixes[index]],
            )
            for index, (_, after, *_) in enumerate(functions)
            if after
        ]
    return sorted(found, key=lambda function: (-function.risk, -function.bits))


def _lines(change: Change, project: Project, ranking: Ranking, most: int | None) -> list[RankedLine]:
    lines, marks = project.lines(change)
    chosen = np.argsort(-ranking.lines, kind="stable")[:most]
    first_mark = np.searchsorted(marks["line"], lines["written"], "left")
    last_mark = np.searchsorted(marks["line"], lines["written"], "right")
    found: dict[int, RankedLine] = {}
    for number in np.unique(lines["file"][chosen]).tolist():
        file, span = change.files[number], _span(lines, number)
        source = file.source(file.new)
        old = file.source(file.old if lines["deleted"][span].any() else None)
        functions = [*(function.after for function in file.edit.functions), None]  # -1 is outside them all
        prints = _fingerprints(file.path, source, functions, lines[span])
        for index in chosen[lines["file"][chosen] == number].tolist():
            line, fingerprint = lines[index], prints[index - span.start]
            row, function = int(line["row"]), functions[line["function"]]
            found[index] = RankedLine(
                path=file.path,
                line=row + 1,
                code=_text(source.row(row)),
                function=function.name if function else None,
                fingerprint=fingerprint,
                risk=round(float(ranking.lines[index]), DIGITS),
                bits=round(float(line["bits"]), 2),
                z=round(float(ranking.z[index]), 2),
                tree_bits=round(float(line["tree_bits"]), 2),
                surprising=_surprising(source.row(row), marks[first_mark[index] : last_mark[index]]),
                deleted=[
                    _text(old.row(line["old_row"] + n))
                    for n in range(min(line["deleted"], _MOST_DELETED_SHOWN))
                ],
                dismissed=is_dismissed(project.settings, fingerprint, source, row),
            )
    return [found[index] for index in chosen.tolist()]


def _fingerprints(path: str, source: Source, functions: Sequence[Function | None], lines: Array) -> list[str]:
    """The fingerprints of one file's lines. A deletion's differs from that of the same text written."""
    names = names_to_fingerprint(path, source, functions)
    texts = lines["text"] * np.where(lines["deleted"] > 0, -1, 1)
    return fingerprints(path, [names[index] for index in lines["function"]], texts.tolist())


def _surprising(code: bytes, marks: Array) -> list[SurprisingToken]:
    return [
        SurprisingToken(
            text=_text(code[at : at + width]), column=len(_text(code[:at])) + 1, bits=round(bits, 2)
        )
        for _, at, width, bits in marks.tolist()
    ]


def _span(lines: Array, file: int) -> slice:
    """Where one file's lines are among those of its change."""
    return slice(*np.searchsorted(lines["file"], [file, file + 1]).tolist())


def _text(code: bytes) -> str:
    return code.decode(errors="replace")
