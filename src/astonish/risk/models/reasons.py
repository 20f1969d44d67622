"""Plain words for what moved a change's risk. Reasons speak of code, never of people."""

from collections.abc import Callable

import numpy as np

from astonish.core.arrays import Array
from astonish.core.limits import BULK_FILES, BULK_LINES
from astonish.core.text import counted
from astonish.history.changes import Change
from astonish.risk.models.classifier import Classifier
from astonish.risk.models.features import HAZARD
from astonish.risk.models.prior import hazard_model
from astonish.risk.project import Project

_WORTH_SAYING = 0.1  # in log-odds
_MOST = 3

Measures = dict[str, float]


def _size(m: Measures) -> str:
    places = [counted(m["functions"], "function")] if m["functions"] else []
    where = " of ".join([*places, counted(m["files"], "file")])
    if m["displaced"] and m["displaced"] == m["written"]:
        return f"Moves {counted(m['displaced'], 'line')} to another place in {where}"
    if m["written"]:
        deletes = f", and deletes {counted(m['deleted'], 'line')} outright" if m["deleted"] else ""
        return f"Writes {counted(m['written'], 'line')} of code in {where}{deletes}"
    if m["deleted"]:
        return f"Deletes {counted(m['deleted'], 'line')} of code from {where}"
    verbs = [
        verb for verb, name in (("removes", "removed"), ("moves", "moved"), ("renames", "renamed")) if m[name]
    ]
    if verbs:
        return (
            f"Only {' and '.join(verbs)} code ({counted(m['removed'] + m['moved'] + m['renamed'], 'line')})"
        )
    return "Only removes imports or separators" if m["files"] else "Changes only tests or examples"


def _logic(m: Measures) -> str | None:
    if not m["branches"]:
        return f"Changes code nested {m['nesting']:.0f} deep in branches" if m["nesting"] > 1 else None
    depth = f", with code nested {m['nesting']:.0f} deep" if m["nesting"] > 1 else ""
    return f"Writes {counted(m['branches'], 'branch', 'branches')}{depth}"


_WORDS: dict[str, Callable[[Measures], str | None]] = {
    "size": _size,
    "logic": _logic,
    "length": lambda m: (
        f"Changes a function of {counted(m['function_lines'], 'line')}" if m["function_lines"] else None
    ),
    "rework": lambda m: f"Replaces or deletes {counted(m['removed'], 'line')}" if m["written"] else None,
    "fix": lambda m: "Is a fix, and fixes often need fixing" if m["is_fix"] else None,
    "lines_added": lambda m: f"Adds {counted(m['lines_added'], 'line')} outside tests",
    "kamei_added": lambda m: f"Adds {counted(m['added'], 'line')}",
    "kamei_deleted": lambda m: f"Deletes {counted(m['deleted'], 'line')}",
    "kamei_files": lambda m: f"Changes {counted(m['files'], 'file')}",
    "kamei_directories": lambda m: f"Changes {counted(m['directories'], 'folder')}",
    "kamei_size": lambda m: f"Its files average {counted(m['size'], 'line')}",
    "kamei_changes": lambda m: f"Its files were changed {counted(m['changes'], 'time')} before",
    "kamei_age": lambda m: f"Its files last changed {counted(m['age'], 'day')} ago",
}


def explain(classifier: Classifier, measures: Array, change: Change, project: Project) -> list[str]:
    """The groups of features that raise the risk most, or else the size; then the fixes that it builds on."""
    size = _as_dict(project.sizes([change]))
    if not size["changes_code"]:
        if change.unscored:
            return ["Changes no code that could be scored"]
        if not change.files and change.outside:
            return ["Changes no source in these paths"]
        return ["Changes no code, comments and layout aside"]
    reasons = []
    if size["written"] or size["deleted"]:
        shifts = attributions(classifier, measures, project.lines(change).facts)
        reasons = _strongest(shifts, _as_dict(measures))
    reasons = reasons or [_size(size)]
    if (size["deleted"] or size["displaced"]) and _size(size) not in reasons:
        reasons.insert(0, _size(size))
    if most := project.lines(change).facts["function_fixes"].max(initial=0):
        reasons.append(
            f"Changes a function that holds lines from {counted(most, 'earlier fix', 'earlier fixes')}"
        )
    if change.is_bulk:
        reasons.append(
            f"A bulk change (over {BULK_FILES} files or {BULK_LINES:,} lines), so its risk is a rough guess"
        )
    return reasons


def _strongest(shifts: dict[str, float], measures: Measures) -> list[str]:
    """Words for the groups that raise the risk most, strongest first."""
    raising = [group for group, shift in shifts.items() if shift >= _WORTH_SAYING and group in _WORDS]
    sentences = (_WORDS[group](measures) for group in sorted(raising, key=lambda group: -shifts[group]))
    return [sentence for sentence in sentences if sentence][:_MOST]


def attributions(classifier: Classifier, measures: Array, lines: Array) -> dict[str, float]:
    """For one change: how far each group of features moves its log-odds from a typical change's.

    The hazard's part goes to the groups of the hazard model: each gets what would be lost if its features
    were typical on every line, and size gets the rest.
    """
    shifts = {group: float(shift[0]) for group, shift in classifier.shifts(measures).items()}
    if HAZARD in shifts:
        line_model, whole = hazard_model(), shifts.pop(HAZARD)
        shifts["size"] += whole
        for group, less in line_model.shifts(lines).items():
            if group != "size":
                without = measures.copy()
                without[HAZARD] = line_model.hazards(lines, np.zeros(len(lines), np.intp), 1, less)
                part = whole - float(classifier.shifts(without)[HAZARD][0])
                shifts[group], shifts["size"] = shifts.get(group, 0) + part, shifts["size"] - part
    return shifts


def _as_dict(record: Array) -> Measures:
    return dict(zip(record.dtype.names or (), record[0].tolist(), strict=True))
