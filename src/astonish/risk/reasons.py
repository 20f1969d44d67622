"""Plain words for what moved a change's risk. Reasons speak of code, never of people."""

from collections.abc import Callable

import numpy as np

from astonish.core.arrays import Array
from astonish.core.findings import FunctionFinding
from astonish.core.limits import BULK_FILES, BULK_LINES
from astonish.core.text import counted
from astonish.risk.classifier import Classifier
from astonish.risk.features import HAZARD
from astonish.risk.paper.verdict import FLAG_ABOVE, Verdict
from astonish.risk.training import prior

_WORTH_SAYING = 0.1  # in log-odds
_MOST = 4

Measures = dict[str, float]


def _size(m: Measures) -> str:
    if not m["written"]:
        if m["removed"] or m["moved"]:
            return f"Only removes or moves code ({counted(m['removed'] + m['moved'], 'line')})"
        return "Only removes imports or separators" if m["files"] else "Changes only tests or examples"
    places = [counted(m["functions"], "function")] if m["functions"] else []
    where = " of ".join([*places, counted(m["files"], "file")])
    return f"Writes {counted(m['written'], 'line')} of code in {where}"


def _surprise(m: Measures) -> str | None:
    average = f"averages {m['capped_bits'] / m['tokens']:.1f} bits a token"
    if m["surprising_lines"]:
        return f"Surprising tokens on {counted(m['surprising_lines'], 'line')}; the new code {average}"
    return f"The new code {average}"


def _logic(m: Measures) -> str | None:
    if not m["branches"]:
        return f"Changes code nested {m['nesting']:.0f} deep in branches" if m["nesting"] > 1 else None
    depth = f", with code nested {m['nesting']:.0f} deep" if m["nesting"] > 1 else ""
    return f"Writes {counted(m['branches'], 'branch', 'branches')}{depth}"


def _past_fixes(m: Measures) -> str | None:
    if m["function_fixes"]:
        fixes = counted(m["function_fixes"], "earlier fix", "earlier fixes")
        return f"Changes a function that holds lines from {fixes}"
    return (
        f"Changes a file that was fixed {counted(m['file_fixes'], 'time')} before"
        if m["file_fixes"]
        else None
    )


_WORDS: dict[str, Callable[[Measures], str | None]] = {
    "size": _size,
    "surprise": _surprise,
    "shape": lambda m: (
        f"Syntax that is rare in this project on {counted(m['odd_shapes'], 'line')}"
        if m["odd_shapes"]
        else None
    ),
    "logic": _logic,
    "length": lambda m: f"Changes a function of {counted(m['function_lines'], 'line')}",
    "past_fixes": _past_fixes,
    "churn": lambda m: "Changes a file that has changed often lately" if m["file_heat"] > 2 else None,
    "new": lambda m: f"{m['fresh_tokens'] / m['tokens']:.0%} of the tokens on its changed lines are new",
    "rework": lambda m: f"Replaces or deletes {counted(m['lines_deleted'], 'line')}",
    "fix": lambda m: "Is a fix, and fixes often need fixing" if m["says_fix"] else None,
}
_BASELINE_WORDS: dict[str, Callable[[Measures], str | None]] = {
    "lines_added": lambda m: f"Adds {counted(m['lines_added'], 'line')} outside tests",
    "added": lambda m: f"Adds {counted(m['added'], 'line')}",
    "deleted": lambda m: f"Deletes {counted(m['deleted'], 'line')}",
    "files": lambda m: f"Changes {counted(m['files'], 'file')}",
    "directories": lambda m: f"Changes {counted(m['directories'], 'folder')}",
    "size": lambda m: f"Its files average {counted(m['size'], 'line')}",
    "changes": lambda m: f"Its files were changed {counted(m['changes'], 'time')} before",
    "age": lambda m: f"Its files last changed {counted(m['age'], 'day')} ago",
}


def explain(
    classifier: Classifier, measures: Array, change: Array, lines: Array, has_unscored: bool
) -> list[str]:
    """The groups of features that raise the risk most, strongest first; for a quiet change, its size."""
    facts, seen = _as_dict(change), _as_dict(measures)
    if not facts["changes_code"]:
        return [
            "Changes no code that could be scored"
            if has_unscored
            else "Changes no code, comments and layout aside"
        ]
    words = _WORDS if classifier.model == "default" else _BASELINE_WORDS
    has_nothing_to_explain = classifier.model == "default" and not facts["written"]
    shifts = {} if has_nothing_to_explain else attributions(classifier, measures, lines)
    ranked = sorted(shifts.items(), key=lambda item: -item[1])
    raising = [words[group](seen) for group, shift in ranked if shift >= _WORTH_SAYING and group in words]
    reasons = [reason for reason in raising if reason][:_MOST]
    if facts["is_bulk"]:
        reasons.append(
            f"A bulk change (over {BULK_FILES} files or {BULK_LINES:,} lines), so its risk is a rough guess"
        )
    return reasons or [_size(facts)]


def attributions(classifier: Classifier, measures: Array, lines: Array) -> dict[str, float]:
    """For one change: how far each group of features moves its log-odds from a typical change's.

    The hazard's part goes to the groups of the line model: each gets what would be lost if its features were
    typical on every line, and size gets the rest.
    """
    shifts = {group: float(shift[0]) for group, shift in classifier.shifts(measures).items()}
    if HAZARD in shifts:
        line_model, whole = prior(classifier.model).line, shifts.pop(HAZARD)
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


def explain_verdict(verdict: Verdict, functions: list[FunctionFinding]) -> list[str]:
    if not verdict.functions:
        return ["Changes no product function that the paper's predictor can embed"]
    flagged = sum(risk > FLAG_ABOVE for risk in verdict.functions.values())
    reasons = [
        f"The forest flags {flagged or 'none'} of its {counted(len(verdict.functions), 'changed function')}"
    ]
    return reasons + [
        f"{function.risk:.0%} of the forest's votes go against {function.name}"
        for function in functions[:3]
        if function.risk
    ]
