"""From a commit's measurements to its finding: the risk, the reasons, and the functions and lines to read."""

import numpy as np

from astonish.core.arrays import Array
from astonish.core.findings import Finding, FunctionFinding, LineFinding, SurprisingToken, Unscored
from astonish.history.commits import Commit
from astonish.history.edits import Edit
from astonish.history.mining import History
from astonish.risk.dismissal import fingerprints, is_marked
from astonish.risk.facts import Facts
from astonish.risk.measuring import LineFacts
from astonish.risk.norms import z_scores
from astonish.risk.paper.verdict import Verdict
from astonish.risk.reasons import explain, explain_verdict
from astonish.risk.training import Judge
from astonish.syntax.source import Source

_DIGITS = 6


def finding_for(
    facts: Facts,
    commit: Commit,
    judge: Judge,
    measures: Array,
    top: int | None,
    verdict: Verdict | None = None,
) -> Finding:
    """A verdict of the paper's predictor takes the place of the judge's."""
    history = facts.history
    change, found = facts.changes([commit]), facts.lines(commit)
    risk = float(judge.change_risk(measures, change)[0])
    share = judge.line.shares(found.lines)
    changes = history.changes(commit)
    unscored = [Unscored(v.path, v.left_out) for v in history.versions.of_commit(commit) if v.left_out]
    unscored += [Unscored(version.path, edit.skipped) for version, edit in changes if edit.skipped]
    if verdict:
        risk, line_risks = verdict.risk, verdict.line_risks(found.lines, share)
    else:
        line_risks = risk * share
    functions = _functions(history, commit, found.lines, share, risk, verdict)
    return Finding(
        commit.hash,
        commit.subject,
        round(risk, _DIGITS),
        round(judge.usual_risk, _DIGITS),
        "own" if judge.is_own or verdict else "prior",
        explain_verdict(verdict, functions)
        if verdict
        else explain(judge.change, measures, change, found.lines, bool(unscored)),
        functions[:top],
        _lines(history, found, line_risks, z_scores(found.lines, judge.norms), top),
        sorted(unscored, key=lambda file: file.path),
        [version.path for version, edit in changes if edit.has_error],
        bool(change["is_bulk"][0]),
    )


def _functions(
    history: History,
    commit: Commit,
    lines: Array,
    share: Array,
    risk: float,
    verdict: Verdict | None,
) -> list[FunctionFinding]:
    findings = []
    for version, edit in history.changes(commit):
        first, last = np.searchsorted(lines["version"], [version.id, version.id + 1])
        own = lines[first:last]
        count, shares, bits, tree_bits = (
            np.bincount(own["function"] + 1, values, len(edit.functions) + 1)[1:].tolist()
            for values in (None, share[first:last], own["bits"], own["tree_bits"])
        )
        for index, change in enumerate(edit.functions):
            if change.after is None:
                continue
            if count[index]:
                at_fault = shares[index]
            else:  # it only lost or moved lines
                at_fault = version.is_product / (len(edit.functions) + len(lines))
            own_risk = verdict.functions.get((version.id, index), 0.0) if verdict else risk * at_fault
            findings.append(
                FunctionFinding(
                    version.path,
                    *change.after,
                    round(float(own_risk), _DIGITS),
                    round(bits[index], 2),
                    round(tree_bits[index], 2),
                )
            )
    return sorted(findings, key=lambda finding: (-finding.risk, -finding.bits))


def _lines(history: History, found: LineFacts, risks: Array, z: Array, top: int | None) -> list[LineFinding]:
    lines, marks = found.lines, found.marks
    chosen = np.argsort(-risks, kind="stable")[:top].tolist()
    versions = {index: history.versions[int(lines["version"][index])] for index in chosen}
    contents = history.objects.reader.read({version.blob for version in versions.values()})
    sources = {blob: Source.of(content) for blob, content in contents.items()}
    mark_bounds = np.searchsorted(marks["line"], np.arange(len(lines) + 1))
    names, prints, findings = dict[int, str | None](), dict[int, str](), []
    for version in set(versions.values()):
        own = np.flatnonzero(lines["version"] == version.id).tolist()
        functions = function_names(history.edit(version.steps[0].edit), lines[own])
        names.update(zip(own, functions, strict=True))
        prints.update(
            zip(own, fingerprints(version.path, functions, lines["text"][own].tolist()), strict=True)
        )
    for index, version in versions.items():
        line = lines[index]
        code = sources[version.blob].row(line["row"]) if version.blob in sources else b""
        surprising = [
            SurprisingToken(
                _text(code[column : column + width]), len(_text(code[:column])) + 1, round(bits, 2)
            )
            for _, column, width, bits in marks[mark_bounds[index] : mark_bounds[index + 1]].tolist()
        ]
        findings.append(
            LineFinding(
                version.path,
                int(line["row"]) + 1,
                round(float(risks[index]), _DIGITS),
                round(float(line["bits"]), 2),
                round(float(z[index]), 2),
                round(float(line["tree_bits"]), 2),
                names[index],
                _text(code),
                surprising,
                prints[index],
                version.blob in sources and is_marked(sources[version.blob], int(line["row"])),
            )
        )
    return findings


def function_names(edit: Edit, lines: Array) -> list[str | None]:
    names = [*(change.after.name if change.after else None for change in edit.functions), None]
    return [names[index] for index in lines["function"].tolist()]


def _text(code: bytes) -> str:
    return code.decode(errors="replace")
