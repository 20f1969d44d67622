"""The one review of a change, which every command and the editor use."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from astonish.core.arrays import Array
from astonish.core.findings import (
    ChangeReview,
    Finding,
    RankedFunction,
    RankedLine,
    Standing,
    SurprisingToken,
)
from astonish.history.changes import Change
from astonish.risk.findings import (
    CANDIDATE_LINES,
    allowance,
    fingerprints,
    is_dismissed,
    names_to_fingerprint,
    risky_lines,
)
from astonish.risk.models.protocol import Ranking, RiskModel
from astonish.risk.project import Project
from astonish.risk.rules import RULES, Rule

DIGITS = 6  # of a risk
_MOST_DELETED_SHOWN = 5
FEWEST_PEERS = 10  # with fewer, nothing is said of what is usual here


def review(
    change: Change, project: Project, model: RiskModel, rules: Sequence[Rule] = RULES, top: int | None = None
) -> ChangeReview:
    """Rank a change and its functions and lines, say why, and check it against the rules.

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
        functions=_functions(change, project.lines(change).facts, ranking),
        lines=_lines(change, project, ranking, top and max(top, CANDIDATE_LINES)),
        unscored=change.unscored,
        parse_errors=[file.path for file in change.files if file.edit.has_error],
        bulk=change.is_bulk,
    )
    findings = [_placed(f, change, project, reviewed) for rule in rules for f in rule.check(change, project)]
    findings += risky_lines(reviewed, allowance(project.settings, risk, reviewed.usual_risk))
    return replace(reviewed, findings=findings)


def review_each(
    changes: Collection[Change],
    project: Project,
    model: RiskModel,
    rules: Sequence[Rule] = RULES,
    top: int | None = None,
) -> Iterator[tuple[Change, ChangeReview]]:
    """Review many changes, in the order that is quickest."""
    model.risks([*project.prepare_peers(changes), *changes], project)
    for change in project.prepare(changes):
        yield change, review(change, project, model, rules, top)


def _standing(risk: float, peers: list[float]) -> Standing:
    return Standing(len(peers), sum(other < risk for other in peers), sum(other > risk for other in peers))


def _placed(finding: Finding, change: Change, project: Project, reviewed: ChangeReview) -> Finding:
    """A rule's finding, with what it says of its change and whether it is dismissed."""
    line, files = finding.line, [file for file in change.files if file.path == finding.line.path]
    if files:
        dismissed = is_dismissed(
            project.settings, line.fingerprint, files[0].source(files[0].new), line.line - 1
        )
    else:
        dismissed = line.fingerprint.startswith(project.settings.dismissed)
    line = replace(line, dismissed=dismissed)
    return replace(
        finding, line=line, commit=reviewed.commit, change_risk=reviewed.risk, reasons=reviewed.reasons
    )


def _functions(change: Change, lines: Array, ranking: Ranking) -> list[RankedFunction]:
    found = []
    for number, file in enumerate(change.files):
        own, functions = lines[_span(lines, number)], file.edit.functions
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
            )
            for index, (_, after, *_) in enumerate(functions)
            if after
        ]
    return sorted(found, key=lambda function: (-function.risk, -function.bits))


def _lines(change: Change, project: Project, ranking: Ranking, most: int | None) -> list[RankedLine]:
    lines, marks = project.lines(change)
    chosen = np.argsort(-ranking.lines, kind="stable")[:most]
    first_mark, last_mark = (
        np.searchsorted(marks["line"], lines["written"], side) for side in ("left", "right")
    )
    found: dict[int, RankedLine] = {}
    for number in np.unique(lines["file"][chosen]).tolist():
        file, span = change.files[number], _span(lines, number)
        source = file.source(file.new)
        names = [*(function.after and function.after.name for function in file.edit.functions), None]
        functions = [names[index] for index in lines["function"][span].tolist()]
        texts = lines["text"][span] * np.where(lines["deleted"][span] > 0, -1, 1)
        stored = names_to_fingerprint(file.path, source, [*(f.after for f in file.edit.functions), None])
        prints = fingerprints(file.path, [stored[index] for index in lines["function"][span]], texts.tolist())
        old = file.source(file.old if lines["deleted"][span].any() else None)
        for index in chosen[lines["file"][chosen] == number].tolist():
            row, fingerprint = int(lines["row"][index]), prints[index - span.start]
            code = source.row(row)
            found[index] = RankedLine(
                path=file.path,
                line=row + 1,
                code=_text(code),
                function=functions[index - span.start],
                fingerprint=fingerprint,
                risk=round(float(ranking.lines[index]), DIGITS),
                bits=round(float(lines["bits"][index]), 2),
                z=round(float(ranking.z[index]), 2),
                tree_bits=round(float(lines["tree_bits"][index]), 2),
                surprising=[
                    SurprisingToken(_text(code[at : at + width]), len(_text(code[:at])) + 1, round(bits, 2))
                    for _, at, width, bits in marks[first_mark[index] : last_mark[index]].tolist()
                ],
                deleted=[
                    _text(old.row(lines["old_row"][index] + n))
                    for n in range(min(lines["deleted"][index], _MOST_DELETED_SHOWN))
                ],
                dismissed=is_dismissed(project.settings, fingerprint, source, row),
            )
    return [found[index] for index in chosen.tolist()]


def _span(lines: Array, file: int) -> slice:
    return slice(*np.searchsorted(lines["file"], [file, file + 1]).tolist())


def _text(code: bytes) -> str:
    return code.decode(errors="replace")
